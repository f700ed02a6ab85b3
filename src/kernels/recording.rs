//! A user's own program, as it was recorded. Nothing runs: its trace is read.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kind::resolve;
use super::{AnyKernel, Findings, Kind, Loaded, Reference, Verified};
use crate::bsp::Layout;
use crate::cost::Formula;
use crate::engine::{Job, Timer};
use crate::error::{Error, Result};
use crate::files::typed::typed;
use crate::recording::{Recording, Totals, Unsure};
use crate::trace::{Operation, Resource, Role, Store, Trace, Usage};
use crate::units::{Bytes, counted};

/// Replays a recorded MPI or BSPlib program.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The folder that `superstep record` wrote, or SimGrid's time-independent trace or its index.
    input: PathBuf,
}

pub(super) const KIND: Kind = Kind {
    name: "recording",
    size: None,
    files: &[("input", &[])],
    saves: &[],
    plots: &[],
    is_recording: true,
    is_untimed: |_| true,
    unfit: |_, _| None,
    grows: |_| false,
    resolve: resolve::<Settings>,
    load: |keys, context| {
        let Settings { input } = typed(keys, "kernel")?;
        let recording = Recording::open(&context.path(input))
            .map_err(|error| error.or_setting("kernel.input"))?;
        Ok(Loaded {
            processors: recording.counts(),
            kernel: Box::new(recording),
            most_supersteps: 0,
            assumption: None,
        })
    },
    schema: Some(Settings::json_schema),
};

impl AnyKernel for Recording {
    fn run_verified(&self, job: &Job, _: &mut Store, _: Option<&Reference>) -> Result<Verified> {
        if job.timer == Timer::Wall {
            return Err(cannot_run());
        }
        let (processors, counts) = (job.layout.processors(), self.counts());
        let (trace, totals) = self.at(processors).ok_or_else(|| {
            Error::setting(
                "processors",
                format!("the recording has no run on {}", counted(processors, "processor")),
            )
            .help(format!("choose from {counts:?}, or record it again with --processors"))
        })??;
        Ok(Verified { trace, wall: Vec::new(), findings: findings(self, &totals) })
    }

    #[cfg(feature = "mpi")]
    fn run_on_mpi(&self, _: &Job) -> Result<Option<Verified>> {
        Err(cannot_run())
    }

    fn run_sequential(&self, _: &Job, store: &mut Store) -> Result<(Trace, Reference)> {
        let (seconds, flops) = self.least_work();
        let usage = [(Resource::Stated, seconds), (Resource::Counted(Operation::Flop), flops)];
        let usage = usage.map(|(resource, amount)| Usage { processor: 0, resource, amount });
        Ok((
            Trace::new(1, vec![store.step("work", Role::Ordinary, &usage, &[])]),
            Reference(Box::new(())),
        ))
    }

    fn formulas(&self, _: &Layout) -> Result<Vec<Formula>> {
        Ok(Vec::new())
    }

    fn sequential_formulas(&self) -> Result<Vec<Formula>> {
        Ok(Vec::new())
    }

    fn probe(&self) -> Option<Box<dyn AnyKernel>> {
        None
    }

    fn memory(&self, _: &Layout) -> Bytes {
        Bytes(0.0)
    }
}

fn cannot_run() -> Error {
    Error::setting("kernel.name", "a recording cannot be run, only simulated")
        .help("time the program itself, and give `simulate --real` a table of processors,seconds")
}

fn findings(recording: &Recording, totals: &Totals) -> Findings {
    let mut findings = Findings::new()
        .unverified()
        .fact("calls", totals.calls)
        .fact("sent_messages", totals.messages)
        .fact("sent_bytes", totals.bytes);
    findings = match recording.is_timed() {
        true => findings.fact("work_s", totals.work_s),
        false => findings.fact("flops", totals.flops),
    };
    if !totals.unmodelled.is_empty() {
        let as_facts = totals.unmodelled.iter().map(|(name, [calls, bytes])| {
            (name.clone(), serde_json::json!({ "calls": calls, "bytes": bytes }))
        });
        findings = findings.fact("unmodelled", serde_json::Map::from_iter(as_facts));
    }
    if let [fewest @ (2..), ..] = recording.counts()[..] {
        findings = findings.note(format!("No run on one processor is recorded, so speedup is against all the work at p = {fewest}."));
    }
    if !recording.is_timed() {
        findings = findings.note("Work is the trace's flops at the model's `operations.flop`.");
    }
    findings.unsure = Some(Unsure {
        is_timed: recording.is_timed(),
        lost: totals.lost.clone(),
        unpriced: totals.unmodelled.clone(),
        work_growth: if recording.is_timed() {
            totals.work_s / recording.least_work().0
        } else {
            1.0
        },
    });
    findings
}
