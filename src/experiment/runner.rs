//! Runs one kernel with one input: once for each layout, whatever the number of clusters.

use std::path::Path;

use super::pricing::Recorded;
use super::probe;
use crate::bsp::Layout;
use crate::cluster::OperationCosts;
use crate::cost::Formula;
use crate::engine::{Job, Timer};
use crate::error::{Error, Result};
use crate::kernels::Findings;
use crate::kernels::{Loaded, Reference};
use crate::limits;
use crate::parallel::{self, host_threads};
use crate::scenario::{Baseline, Clock, Point};
use crate::trace::{Resource, Store, Trace};
use crate::units::{Bytes, grouped};

/// What the engine holds for each processor: its future, its handle and its part of the lists.
const PER_PROCESSOR: f64 = 1000.0;

/// Whether two points run the same program on the same input, and so can share their traces.
pub(super) fn same_runs(a: &Point, b: &Point) -> bool {
    let how = |point: &Point| {
        let settings = &point.settings;
        (
            settings.seed,
            settings.clock,
            settings.repeats,
            settings.baseline,
            settings.max_supersteps,
        )
    };
    how(a) == how(b) && a.program == b.program
}

/// Refuses a run that cannot fit in memory.
pub(super) fn check_memory(loaded: &Loaded, point: &Point, layout: &Layout) -> Result<()> {
    check_rank_memory(loaded, point, layout, 1, 1)
}

/// As `check_memory`, for one of `ranks` equal processes, of which `on_node` are on this machine.
pub(super) fn check_rank_memory(
    loaded: &Loaded,
    point: &Point,
    layout: &Layout,
    ranks: usize,
    on_node: usize,
) -> Result<()> {
    let needed = loaded.kernel.memory(layout).0 + PER_PROCESSOR * layout.processors() as f64;
    let whose = if ranks > 1 { "each rank of " } else { "" };
    let what =
        format!("{whose}{} at p = {}", point.program.kind.name, grouped(layout.processors()));
    limits::check_shared_memory(Bytes(needed / ranks as f64), on_node, &what)
        .map_err(|error| error.or_setting(&point.program.culprit))
}

/// A job that allows for the supersteps which the kernel or the scenario says it needs.
pub(super) fn job(loaded: &Loaded, point: &Point, layout: Layout, formulas: &[Formula]) -> Job {
    let mut job = Job::new(layout);
    let foreseen = formulas.iter().map(Formula::repeats).fold(0, u64::saturating_add);
    let needed = job.max_supersteps.max(foreseen.saturating_mul(4)).max(loaded.most_supersteps);
    job.max_supersteps = point.settings.max_supersteps.unwrap_or(needed.min(limits::SUPERSTEPS));
    job
}

fn states_any_work(trace: &Trace) -> bool {
    let mut usage = trace.steps.iter().flat_map(|step| step.usage.iter());
    usage.any(|usage| matches!(usage.resource, Resource::Counted(_) | Resource::Stated))
}

pub(super) struct Runner<'a> {
    loaded: &'a Loaded,
    point: &'a Point,
    threads: Option<usize>,
    reference: Option<Reference>,
}

impl<'a> Runner<'a> {
    pub fn new(loaded: &'a Loaded, point: &'a Point, threads: Option<usize>) -> Self {
        Self { loaded, point, threads, reference: None }
    }

    fn timed(&self) -> bool {
        self.point.settings.clock == Clock::Timed
    }

    fn repeats(&self) -> u32 {
        if self.timed() { self.point.settings.repeats } else { 1 }
    }

    fn job(&self, layout: Layout, formulas: &[Formula]) -> Job {
        let timer = if self.timed() { Timer::Cpu } else { Timer::None };
        Job {
            timer,
            threads: self.threads.unwrap_or(host_threads()),
            ..job(self.loaded, self.point, layout, formulas)
        }
    }

    /// The costs of operations on this machine, where the prediction needs them, and the baseline.
    ///
    /// Each takes one thread, so they run side by side, as the processors of later runs do.
    pub fn probe_and_baseline(&mut self) -> Result<(OperationCosts, Recorded)> {
        let (kernel, usual) = (&*self.loaded.kernel, &self.point.cluster.operations);
        let timed = self.timed();
        let (baseline, probed) = parallel::both(
            || self.baseline(),
            || if timed { probe::measure(kernel, usual) } else { Ok(OperationCosts::new()) },
        );
        Ok((probed?, baseline?))
    }

    /// Runs what speedup is against. Later runs are also verified against the sequential program.
    fn baseline(&mut self) -> Result<Recorded> {
        let relative = self.point.settings.baseline == Baseline::OneProcessor;
        let formulas = self.loaded.kernel.sequential_formulas()?;
        let job = self.job(Layout::flat(1), &formulas);
        let (mut traces, mut store) = (Vec::new(), Store::default());
        for _ in 0..if relative { 1 } else { self.repeats() } {
            let (trace, reference) = self.loaded.kernel.run_sequential(&job, &mut store)?;
            traces.push(trace);
            self.reference = Some(reference);
        }
        if self.point.counted_for_model
            && !self.point.program.kind.is_built_in()
            && !traces.iter().any(states_any_work)
        {
            let message = "the model has processors of its own, but the kernel counts no operations to price on them";
            return Err(Error::setting("cluster.model", message).help(
                "count them in the kernel, or time it here: --set clock=timed, and cluster.speed for how many times as fast as this machine's a core is",
            ));
        }
        if relative {
            return self.record(&job.layout, None).map(|(recorded, _)| recorded);
        }
        Ok(Recorded { traces, formulas, facts: Default::default(), verified: true, unsure: None })
    }

    /// Runs and verifies every repeat on `layout`. The first saves its product to `output`.
    pub fn record(&self, layout: &Layout, output: Option<&Path>) -> Result<(Recorded, Findings)> {
        let formulas = self.loaded.kernel.formulas(layout)?;
        let mut job =
            Job { output: output.map(Path::to_owned), ..self.job(layout.clone(), &formulas) };
        let (mut traces, mut store, mut findings) = (Vec::new(), Store::default(), Findings::new());
        for _ in 0..self.repeats() {
            let verified =
                self.loaded.kernel.run_verified(&job, &mut store, self.reference.as_ref())?;
            if traces.is_empty() {
                findings = verified.findings;
            }
            traces.push(verified.trace);
            job.output = None;
        }
        let facts = std::mem::take(&mut findings.facts);
        Ok((
            Recorded {
                traces,
                formulas,
                facts,
                verified: !findings.unverified,
                unsure: findings.unsure.take(),
            },
            findings,
        ))
    }
}
