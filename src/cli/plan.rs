//! `superstep plan`: plans an all-to-all comparison for a real cluster.

use std::path::{Path, PathBuf};

use super::terminal;
use crate::error::{Error, Result};
use crate::kernels::atac::{self, Cost, Inventory, Planned, Planner, Problem, Request, export};
use crate::report::text::paragraph;
use crate::units::{Bytes, Seconds, grouped, percent};
use crate::{files, limits};

/// Plan an all-to-all comparison: which node stores which files and compares which pairs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  superstep plan genomes.fasta --nodes 8 --out plan.csv")]
pub(super) struct Args {
    /// A FASTA file, a folder of any files, or a CSV file with the columns name,size
    file: PathBuf,
    /// The number of nodes
    #[arg(long, value_name = "N", allow_negative_numbers = true,
          value_parser = clap::value_parser!(u16).range(1..=atac::MOST_NODES as i64))]
    nodes: u16,
    /// Where the pairs' nodes go; the list of each node's files goes beside it
    #[arg(long, value_name = "PLAN.csv", default_value = "plan.csv")]
    out: PathBuf,
    /// What comparing two files costs
    #[arg(long, value_enum, ignore_case = true, default_value = "product")]
    cost: Cost,
    /// How to plan
    #[arg(long, value_enum, ignore_case = true, default_value = "covering")]
    planner: Planner,
    /// The relative speed of each node, as in 1,1,2.5
    #[arg(long, value_delimiter = ',', allow_negative_numbers = true)]
    speeds: Vec<f64>,
    /// The most that one node may store, as in "500 GB"
    #[arg(long, value_name = "SIZE")]
    disk: Option<Bytes>,
    /// Store every pair on two nodes, so that any one node may fail
    #[arg(long)]
    survive: bool,
    /// With --survive: give the pairs to the other nodes, now that this one has failed
    #[arg(long, value_name = "NODE", requires = "survive")]
    failed: Option<usize>,
    /// Scales the length of the covering search
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    effort: f64,
    /// How long branch-and-bound may search
    #[arg(long, value_name = "TIME", default_value = "1 s")]
    time_limit: Seconds,
    /// The same seed gives the same plan
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print the plan's figures as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let list = args.out.with_extension("files.csv");
    args.check(&list)?;
    let Inventory { names, sizes } = Inventory::read(&args.file)?;
    let nodes = usize::from(args.nodes);
    let speeds = if args.speeds.is_empty() { vec![1.0; nodes] } else { args.speeds.clone() };
    let problem = Problem::new(sizes, speeds, args.cost)?;
    limits::check_memory(Bytes(32.0 * problem.tasks() as f64), "the plan")?;
    let Args { planner, seed, effort, time_limit, survive, .. } = args;
    let disk = args.disk.map(|disk| disk.0 as u64);
    let planned =
        Planned::new(problem, &Request { planner, seed, effort, time_limit, disk, survive })?;
    terminal::tell(format_args!("planning took {}", planned.took));

    let (problem, plan) = (&planned.problem, &planned.outcome.plan);
    let pairs = match args.failed {
        Some(failed) => {
            let renumbered = |(a, b, node)| (a, b, node + usize::from(node >= failed));
            export::plan_csv(
                atac::after_failure(problem, plan, failed).tasks(problem).map(renumbered),
            )
        }
        None => export::plan_csv(plan.tasks(problem)),
    };
    // Both are staged first, so that a full disk cannot leave one plan's pairs beside another's files.
    let pairs = files::stage(&args.out, &pairs)?;
    let copies = files::stage(&list, &export::files_csv(problem, plan, &names))?;
    files::commit(pairs, &args.out)?;
    files::commit(copies, &list)?;

    terminal::print(match args.json {
        true => format!("{:#}\n", serde_json::Value::Object(planned.findings().facts)),
        false => describe(&planned),
    })?;
    let (out, list) = (args.out.display(), list.display());
    let next = match args.failed {
        Some(failed) => format!("run the pairs without node {failed}; no file has to move"),
        None => "copy the files to their nodes, or simulate the run: superstep new atac".to_owned(),
    };
    terminal::close(
        &format!("{out} (each pair's node), {list} (each node's files)"),
        &next,
        args.json,
    )
}

impl Args {
    fn check(&self, list: &Path) -> Result<()> {
        let nodes = usize::from(self.nodes);
        let refuse = |option: &str, message: &str, remedy: &str| {
            Err(Error::input(message).at(format!("--{option}")).help(remedy))
        };
        let input = self.file.canonicalize().ok();
        let is_input = |path: &Path| input.is_some() && path.canonicalize().ok() == input;
        let folder = self.out.parent().filter(|folder| *folder != Path::new(""));
        if !self.speeds.is_empty() && self.speeds.len() != nodes {
            let message = format!("there are {} speeds for {nodes} nodes", self.speeds.len());
            refuse("speeds", &message, "give one for each node, with decimal points: 1,1,2.5")
        } else if self.speeds.iter().any(|speed| !(1e-6..=1e6).contains(speed)) {
            refuse("speeds", "a speed is out of range", "use from 0.000001 to 1000000")
        } else if self.survive && nodes == 1 {
            refuse("survive", "a single node cannot survive its own loss", "use two nodes or more")
        } else if self.failed.is_some_and(|failed| failed >= nodes) {
            refuse("failed", "there is no such node", &format!("they run from 0 to {}", nodes - 1))
        } else if is_input(&self.out) || is_input(list) || self.out.is_dir() {
            refuse("out", "the plan would replace the input, or a folder", "name another file")
        } else if is_input(folder.unwrap_or(Path::new("."))) {
            refuse("out", "the plan would become one of the files to compare", "put it elsewhere")
        } else {
            Ok(())
        }
    }
}

fn describe(planned: &Planned) -> String {
    let Planned { problem, outcome, metrics, .. } = planned;
    let size = |bytes: u64| format!("{} B", grouped(bytes));
    let (findings, planner) = (planned.findings(), planned.planner.name());
    let first_phase = findings.facts.get("first_phase_saving").and_then(|saving| saving.as_f64());
    let ratio = |ratio: f64| format!("the busiest node has {ratio:.3} times its share");
    let rule = if metrics.balanced { "met" } else { "not met" };
    let rows = [
        ("files", Some(grouped(problem.files()))),
        ("pairs", Some(grouped(problem.tasks()))),
        ("nodes", Some(grouped(problem.nodes()))),
        ("planner", Some(planner)),
        (
            "storage",
            Some(format!("{} in {} copies", size(metrics.storage), grouped(metrics.copies))),
        ),
        ("lower bound", Some(size(metrics.lower_bound))),
        (
            "proved optimal",
            outcome.proved.map(|proved| if proved { "yes" } else { "no" }.to_owned()),
        ),
        ("fullest node", Some(size(metrics.fullest))),
        ("saving", Some(format!("{} of a full copy on every node", percent(metrics.saving)))),
        ("after phase 1", first_phase.map(percent)),
        ("locality", Some(percent(metrics.locality))),
        ("balance rule", Some(format!("{rule}: {}", ratio(metrics.load_ratio)))),
        ("published grade", Some(metrics.balance.to_owned())),
        (
            "after a failure",
            planned.after_failure.map(|worst| format!("at worst, {}", ratio(worst))),
        ),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<17}{}\n", value?)));
    rows.chain(findings.notes.iter().map(|note| format!("\n{}", paragraph(note)))).collect()
}
