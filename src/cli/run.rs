//! `superstep run`: a scenario's kernel, for real.

use std::path::Path;

use super::product::Product;
use super::scenario_args::ScenarioArgs;
use super::terminal;
use crate::error::Result;
use crate::kernels::Kind;
use crate::results::real::RealResults;
use crate::scenario::Scenario;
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
    let product = Product::within(&out);
    let results = experiment::run_on_threads(&scenario, common.threads(), &product.folder)?;
    present(&common, &scenario, &out, &product, &results)
}

#[cfg(feature = "mpi")]
pub(super) fn run_on_mpi(
    Args { common }: Args,
    kinds: &[Kind],
    world: &crate::engine::mpi::World,
) -> Result<()> {
    let scenario = world.agree(common.read(kinds))?;
    let out = world.agree(common.out(&scenario))?;
    let product = Product::within(&out);
    let results = experiment::run_on_mpi(&scenario, world, &product.folder)?;
    results.map_or(Ok(()), |results| present(&common, &scenario, &out, &product, &results))
}

fn present(
    common: &ScenarioArgs,
    scenario: &Scenario,
    out: &Path,
    product: &Product,
    results: &RealResults,
) -> Result<()> {
    let files = [("real.json".to_owned(), report::json(results))];
    report::folder::replace(out, "run", &files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::table::real(results))
    }?;

    let saved = product.close(scenario);
    let next = format!(
        "superstep simulate {} --real {}",
        common.repeated(),
        terminal::argument(&out.join("real.json"))
    );
    terminal::close(&(terminal::listing(out, &files) + saved), &next, common.json)
}
