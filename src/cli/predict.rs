//! `superstep predict`: the formulas alone.

use super::destination::Destination;
use super::scenario_args::ScenarioArgs;
use super::terminal;
use crate::error::Result;
use crate::experiment;
use crate::kernels::Kind;
use crate::report::{self, Contents};

/// Find the best p and how a scenario scales, from its formulas alone and for any size
#[derive(clap::Args)]
#[command(after_help = "Example:\n  superstep predict psrs.toml --set kernel.keys=1e12")]
pub(super) struct Args {
    #[command(flatten)]
    common: ScenarioArgs,
    /// The efficiency to hold, such as 0.8 or 80%
    #[arg(long, value_name = "SHARE", default_value = "50%")]
    #[arg(value_parser = share, allow_negative_numbers = true)]
    efficiency: f64,
    /// Draw no plots, which take most of the time
    #[arg(long)]
    no_plots: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().map(|number| number / whole);
    share
        .ok()
        .filter(|share| (0.001..=1.0).contains(share))
        .ok_or("give a share from 0.001 to 1, such as 0.8, or a percentage, such as 80%")
}

pub(super) fn run(Args { common, efficiency, no_plots }: Args, kinds: &[Kind]) -> Result<()> {
    let scenario = common.read(kinds)?;
    let destination = Destination::claim(&common, &scenario, &Contents::forecast(!no_plots), &[])?;
    let forecast = experiment::forecast(&scenario, efficiency)?;
    let files = report::forecast::files(&forecast, !no_plots)?;
    let wrote = destination.commit(&files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::forecast::text(&forecast))
    }?;
    let simulate = terminal::offer(&format!("simulate {}", terminal::argument(&common.scenario)));
    let next = format!("see whether the formulas hold: {simulate}");
    terminal::close(&wrote, &next, common.json)
}
