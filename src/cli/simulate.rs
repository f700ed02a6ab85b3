//! `superstep simulate`: predicted against measured.

use super::scenario_args::ScenarioArgs;
use super::terminal::{self, Progress};
use crate::error::Result;
use crate::experiment::{self, Options};
use crate::kernels::Kind;
use crate::report;

/// Run a scenario's kernel on a modelled cluster, and compare it with w + hg + L
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  superstep simulate psrs.toml --set \"cluster.bandwidth=10 Gbps\""
)]
pub(super) struct Args {
    #[command(flatten)]
    common: ScenarioArgs,
}

pub(super) fn run(Args { common }: Args, kinds: &[Kind]) -> Result<()> {
    let scenario = common.read(kinds)?;
    let out = common.out(&scenario)?;
    let product = out.join("output");
    let results = {
        let bar = Progress::new();
        let progress = |done, total, next: &str| bar.show(done, total, next);
        experiment::simulate(
            &scenario,
            Options {
                threads: common.threads(),
                output: Some(&product),
                progress: Some(&progress),
            },
        )?
    };
    results.warnings.iter().for_each(|warning| terminal::tell(format_args!("warning: {warning}")));

    let files = report::simulation(&results)?;
    report::folder::replace(&out, "simulate", &files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::table::simulation(&results))
    }?;

    let saved = if scenario.points[0].save && product.is_dir() { ", output/" } else { "" };
    let other = if results.focus().cluster.bandwidth.0 < 1e9 { "10 Gbps" } else { "1 Gbps" };
    let next = format!(
        "look at speedup.png, or try: superstep simulate {} --set \"cluster.bandwidth={other}\"",
        terminal::argument(&common.scenario)
    );
    terminal::close(&(terminal::listing(&out, &files) + saved), &next, common.json)
}
