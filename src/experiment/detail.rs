//! The timeline and the traffic matrix of one run, at a size that can be drawn.

use std::collections::HashMap;

use crate::network::{Lanes, Progress, Timing};
use crate::results::{Band, Detail};
use crate::trace::Trace;

/// The most stretches of a timeline.
const BANDS: usize = 40;

impl Detail {
    /// The traffic of `trace`, with an empty timeline.
    pub(super) fn of(trace: &Trace) -> Self {
        let Lanes { width, seconds } = Lanes::new(trace.processors);
        let mut repeats = HashMap::new();
        for step in &trace.steps {
            *repeats.entry(step.flows.as_ptr()).or_insert(0.0) += 1.0;
        }
        let mut traffic = vec![seconds.clone(); seconds.len()];
        for step in &trace.steps {
            let Some(times) = repeats.remove(&step.flows.as_ptr()) else { continue };
            for flow in step.flows.iter() {
                traffic[flow.from as usize / width][flow.to as usize / width] +=
                    flow.bytes as f64 * times;
            }
        }
        Self { lane_width: width, timeline: Vec::new(), traffic }
    }

    /// Adds superstep `index` of `trace` to the timeline.
    pub(super) fn add(
        &mut self,
        trace: &Trace,
        index: usize,
        timing: &Timing,
        progress: &Progress<'_>,
    ) {
        let name = &*trace.steps[index].name;
        if index.is_multiple_of(trace.steps.len().div_ceil(BANDS)) {
            self.timeline.push(Band {
                name: name.to_owned(),
                first: index,
                count: 0,
                lanes: vec![[0.0; 4]; self.traffic.len()],
            });
        }
        let Some(band) = self.timeline.last_mut() else { return };
        band.count += 1;
        if band.name != name {
            "several".clone_into(&mut band.name);
        }
        for (lane, parts) in band.lanes.iter_mut().enumerate() {
            let work = progress.work.seconds[lane];
            let transfer = progress.transfer.seconds[lane].max(progress.disk.seconds[lane]);
            let added = [
                work,
                timing.work - work,
                transfer,
                (timing.total() - timing.work - transfer).max(0.0),
            ];
            parts.iter_mut().zip(added).for_each(|(part, added)| *part += added);
        }
    }
}
