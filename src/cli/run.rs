//! `superstep run`: a scenario's kernel, for real.

use super::destination::Destination;
use super::scenario_args::ScenarioArgs;
use super::terminal;
use crate::error::Result;
use crate::experiment;
use crate::kernels::Kind;
use crate::report::{self, Contents};
use crate::results::real::RealResults;
use crate::scenario::Scenario;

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
    let destination = Destination::claim(&common, &scenario, &Contents::real(), &[])?;
    let product = destination.product.as_deref();
    let results = experiment::run_on_threads(&scenario, common.threads(), product)?;
    present(&common, &scenario, destination, &results)
}

#[cfg(feature = "mpi")]
pub(super) fn run_on_mpi(
    Args { common }: Args,
    kinds: &[Kind],
    world: &crate::engine::mpi::World,
) -> Result<()> {
    let read = if world.rank() == 0 { ScenarioArgs::read } else { ScenarioArgs::read_quietly };
    let scenario = world.agree(read(&common, kinds))?;
    let claim = |wanted: bool| {
        let claim = || Destination::claim(&common, &scenario, &Contents::real(), &[]);
        world.agree(wanted.then(claim).transpose())
    };
    let product = |of: &Option<Destination>| of.as_ref().and_then(|of| of.product.clone());
    let first = claim(world.rank() == 0)?;
    let shared = world.gather(&product(&first), world.size())?.swap_remove(0);
    // A rank that cannot see the first one's folder saves on its own disk.
    let own = claim(shared.as_ref().is_some_and(|shared| !shared.is_dir()))?;
    let results = experiment::run_on_mpi(&scenario, world, product(&own).or(shared).as_deref())?;
    world.agree(own.map(|own| own.claim.commit(&[])).transpose())?;
    first
        .zip(results)
        .map_or(Ok(()), |(first, results)| present(&common, &scenario, first, &results))
}

fn present(
    common: &ScenarioArgs,
    scenario: &Scenario,
    destination: Destination,
    results: &RealResults,
) -> Result<()> {
    let files = [("real.json".to_owned(), report::json(results))];
    let wrote = destination.commit(&files)?;
    if common.json {
        terminal::print(&files[0].1)
    } else {
        terminal::print(report::table::real(results))
    }?;
    let real = terminal::argument(&common.out(scenario).join(&files[0].0));
    let next = terminal::offer(&format!("simulate {} --real {real}", common.repeated()));
    terminal::close(&wrote, &next, common.json)
}
