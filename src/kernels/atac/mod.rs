//! All-to-all comparison (ATAC): the edit distance of every pair of files, by a plan that copies little.

mod bound;
mod charts;
mod distance;
pub(crate) mod export;
mod fasta;
mod formulas;
mod input;
mod inventory;
mod metrics;
mod plan;
mod planned;
mod planners;
mod problem;
mod program;
mod settings;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rapidfuzz::distance::levenshtein;
use serde::{Deserialize, Serialize};

use super::{BuiltIn, Context, Kernel};
use crate::bsp::{Bsp, Layout};
use crate::cost::Formula;
use crate::error::{Error, Result};
use crate::files;
use crate::results::{Findings, Results};
use crate::units::Bytes;
use formulas::Shape;
use input::Letters;
pub(crate) use inventory::Inventory;
pub(crate) use planned::Planned;
pub(crate) use planners::{Planner, Request, after_failure};
pub(crate) use problem::{Cost, MOST_NODES, Problem};
use program::{Orders, Shelf};
use settings::Settings;

/// Pairs that every run also has another implementation compare.
const SPOT_CHECKS: usize = 4;

pub(crate) struct Atac {
    names: Vec<String>,
    letters: Letters,
    /// The problem on one node.
    problem: Problem,
    request: Request,
    divergence: f64,
    /// The latest plan, which the repeats of a run share.
    latest: Mutex<Option<Arc<(Planned, Orders)>>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Digest {
    speed: f64,
    /// On processor 0, all distances in task order.
    distances: Vec<u32>,
}

impl Atac {
    fn planned(&self, speeds: Vec<f64>) -> Result<Arc<(Planned, Orders)>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = latest().clone().filter(|known| known.0.problem.speeds() == speeds) {
            return Ok(known);
        }
        problem::check_count(speeds.len(), MOST_NODES, "processors")
            .map_err(|error| error.or_setting("processors"))?;
        // One processor is the baseline, and has the input already.
        let disk = self.request.disk.filter(|_| speeds.len() > 1);
        let planned = Planned::new(self.problem.on(speeds), &Request { disk, ..self.request })?;
        let orders = Orders::new(&planned.problem, &planned.outcome.plan);
        Ok(latest().insert(Arc::new((planned, orders))).clone())
    }

    fn planned_for(&self, layout: &Layout) -> Result<Arc<(Planned, Orders)>> {
        self.planned((0..layout.processors()).map(|processor| layout.speed(processor)).collect())
    }

    fn planned_in(&self, digests: &[Digest]) -> Result<Arc<(Planned, Orders)>> {
        self.planned(digests.iter().map(|digest| digest.speed).collect())
    }

    /// All files on processor 0, and none elsewhere.
    fn originals(&self, bsp: &Bsp) -> Shelf<'_> {
        let sizes = self.problem.sizes().iter().enumerate().filter(|_| bsp.pid() == 0);
        bsp.off_clock(|| sizes.map(|(file, &size)| (file, self.letters.of(file, size))).collect())
    }

    fn shape(&self) -> Shape {
        let (files, bytes) = (self.problem.files() as f64, self.problem.total_size() as f64);
        Shape { files, bytes, divergence: self.divergence }
    }

    fn check(&self, distances: &[u32], sequential: Option<&Digest>) -> Result<()> {
        let letters = |file: usize| self.letters.of(file, self.problem.sizes()[file]).into_owned();
        let hint = levenshtein::Args::default().score_hint(64);
        let stride = self.problem.tasks().div_ceil(SPOT_CHECKS);
        for (task, (a, b)) in self.problem.pairs().enumerate() {
            let found = distances.get(task).filter(|&&found| found != u32::MAX);
            let second = || levenshtein::distance_with_args(letters(a), letters(b), &hint) as u32;
            if found.is_none_or(|&found| task % stride == 0 && found != second())
                || sequential.is_some_and(|digest| digest.distances.get(task) != found)
            {
                let (a, b) = (&self.names[a], &self.names[b]);
                return Err(Error::failed(format!(
                    "the distance of {a} and {b} is wrong or missing"
                )));
            }
        }
        Ok(())
    }
}

impl Kernel for Atac {
    const NAME: &'static str = "atac";
    type Settings = Settings;
    type Digest = Digest;

    fn new(settings: Settings, context: &Context) -> Result<Self> {
        settings.check()?;
        let Settings { files, length, length_spread, divergence, cost, .. } = settings;
        let seed = context.seed();
        let (Inventory { names, sizes }, letters, divergence) = match &settings.input {
            Some(path) => {
                let records = fasta::read(&context.path(path))?;
                let inventory = Inventory::of_records(&records);
                let sequences = records.into_iter().map(|record| record.letters).collect();
                (inventory, Letters::Read(sequences), divergence)
            }
            None => (
                input::generated(files, length, length_spread, seed),
                Letters::Generated { seed, divergence },
                // Two lengths differ by two thirds of the spread, on average.
                divergence + length_spread * 2.0 / 3.0,
            ),
        };
        let request = settings.request(seed);
        request.check(sizes.len(), 1)?;
        let problem = Problem::new(sizes, vec![1.0], cost)?;
        Ok(Self { names, letters, problem, request, divergence, latest: Mutex::default() })
    }

    fn prepare(&self, layout: &Layout) -> Result<()> {
        self.planned_for(layout).map(drop)
    }

    async fn run(&self, bsp: &mut Bsp) -> Result<Digest> {
        let planned = bsp.off_clock(|| self.planned_for(bsp.layout()))?;
        let (shelf, fetch) = (self.originals(bsp), self.request.planner == Planner::Hdfs);
        let distances = program::compare_all(bsp, &self.problem, &planned.1, fetch, shelf).await;
        Ok(Digest { speed: bsp.layout().speed(bsp.pid()), distances })
    }

    async fn sequential(&self, bsp: &mut Bsp) -> Result<Digest> {
        let shelf = self.originals(bsp);
        bsp.superstep(program::COMPARE);
        Ok(Digest { speed: 1.0, distances: program::compare(bsp, self.problem.pairs(), &shelf) })
    }

    fn verify(&self, digests: &[Digest], sequential: Option<&Digest>) -> Result<Findings> {
        let distances = &digests[0].distances;
        self.check(distances, sequential)?;
        let (planned, _) = &*self.planned_in(digests)?;
        let total: u64 = distances.iter().map(|&distance| u64::from(distance)).sum();
        let length = self.problem.total_size() as f64 / self.problem.files() as f64;
        let mut findings = (planned.findings().fact("distance_sum", total))
            .fact("divergence", total as f64 / distances.len().max(1) as f64 / length);
        let (name, p) = (planned.planner.name(), digests.len());
        if p > 1 {
            findings.remarks.push(format!("planning by {name} at p = {p} took {}", planned.took));
        }
        let charts = charts::of_plan(&planned.problem, &planned.outcome.plan, &name);
        Ok(charts.into_iter().fold(findings, Findings::chart))
    }

    fn formulas(&self, layout: &Layout) -> Result<Vec<Formula>> {
        Ok(self.shape().parallel(layout, self.request.planner, self.request.survive))
    }

    fn sequential_formulas(&self) -> Result<Vec<Formula>> {
        Ok(self.shape().sequential())
    }

    fn probe(&self) -> Option<Self> {
        let length = (self.problem.total_size() / self.problem.files() as u64).min(4000);
        let divergence = self.divergence.min(1.0);
        let settings = Settings { files: 16, length, divergence, ..Settings::default() };
        Self::new(Settings { planner: Planner::FullCopy, ..settings }, &Context::default()).ok()
    }

    fn memory(&self, layout: &Layout) -> Bytes {
        let p = layout.processors() as f64;
        let copies = match self.request.planner {
            Planner::Covering | Planner::BranchAndBound => p.min(1.0 + (2.0 * p).sqrt()),
            _ => p,
        };
        // Each copy is in flight and on a shelf; each pair has a node, an order and three distances.
        Bytes((1.0 + 2.0 * copies) * self.shape().bytes + 24.0 * self.problem.tasks() as f64)
    }

    fn save(&self, digests: &[Digest], folder: &Path) -> Result<()> {
        let (Planned { problem, outcome, .. }, _) = &*self.planned_in(digests)?;
        let write = |name: &str, bytes: Vec<u8>| files::write_whole(&folder.join(name), &bytes);
        write("distances.tsv", export::distances_tsv(problem, &self.names, &digests[0].distances))?;
        write("plan.csv", export::plan_csv(outcome.plan.tasks(problem)))?;
        write("plan.files.csv", export::files_csv(problem, &outcome.plan, &self.names))
    }
}

impl BuiltIn for Atac {
    const SIZE: Option<&'static str> = Some("files");

    fn summary(results: &Results) -> Findings {
        charts::summary(results)
    }
}
