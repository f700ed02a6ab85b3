//! `superstep advise`: what to buy.

use std::path::Path;

use super::destination::Destination;
use super::scenario_args::ScenarioArgs;
use super::terminal::{self, Progress};
use crate::error::Result;
use crate::experiment::{self, Options};
use crate::kernels::Kind;
use crate::report::{self, Contents};
use crate::results::advice::Advice;
use crate::results::plain;

/// Rank what to buy for a budget or a deadline or, without prices, what is worth doubling
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  superstep new advise\n  superstep advise advise.toml --set advise.budget=8000"
)]
pub(super) struct Args {
    #[command(flatten)]
    common: ScenarioArgs,
}

pub(super) fn run(Args { common }: Args, kinds: &[Kind]) -> Result<()> {
    let scenario = common.read(kinds)?;
    let destination = Destination::claim(&common, &scenario, &Contents::advice(), &[])?;
    let advice = {
        let bar = Progress::new();
        let progress = |done, total, next: &str| bar.show(done, total, next);
        let options =
            Options { threads: common.threads(), progress: Some(&progress), ..Options::default() };
        experiment::advise(&scenario, options)?
    };
    let files = report::advice::files(&advice)?;
    let wrote = destination.commit(&files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::advice::text(&advice))
    }?;
    terminal::close(&wrote, &next(&common, &advice), common.json)
}

/// The command that shows the winner in full.
fn next(common: &ScenarioArgs, advice: &Advice) -> String {
    let (winner, which) =
        (&advice.ranking[0], if advice.decided { "winner" } else { "first choice" });
    let own = common.set.iter().filter(|set| !set.starts_with("advise.")).cloned();
    let changes = winner.changes.iter().map(|(key, value)| format!("{key}={}", plain(value)));
    let sets =
        own.chain(changes).map(|set| format!(" --set {}", terminal::argument(Path::new(&set))));
    let command = if winner.measured_s.is_some() { "simulate" } else { "predict" };
    let scenario = terminal::argument(&common.scenario);
    let look = terminal::offer(&format!("{command} {scenario}{}", sets.collect::<String>()));
    format!("look at the {which}: {look}")
}
