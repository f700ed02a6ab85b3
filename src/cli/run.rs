//! `superstep run`: a scenario's kernel, for real.

use super::scenario_args::ScenarioArgs;
use super::terminal;
use crate::error::Result;
use crate::kernels::Kind;
use crate::{experiment, report};

/// Run a scenario's kernel once for real, on this machine's threads or under mpiexec
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  superstep run psrs.toml --set processors=2 --set kernel.save=true\n  mpiexec -n 8 superstep run psrs.toml"
)]
pub(super) struct Args {
    #[command(flatten)]
    common: ScenarioArgs,
}

pub(super) fn run(Args { common }: Args, kinds: &[Kind]) -> Result<()> {
    let scenario = common.read(kinds)?;
    let out = common.out(&scenario)?;
    let product = out.join("output");
    let results = experiment::run_on_threads(&scenario, common.threads(), &product)?;

    let files = [("real.json".to_owned(), report::json(&results))];
    report::folder::replace(&out, "run", &files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::table::real(&results))
    }?;

    let saved = if scenario.points[0].save && product.is_dir() { ", output/" } else { "" };
    let real = terminal::argument(&out.join("real.json"));
    let next =
        format!("superstep simulate {real} --real {real} --out {}", terminal::argument(&out));
    terminal::close(&(terminal::listing(&out, &files) + saved), &next, common.json)
}
