//! A trace in, seconds out: work on the nodes, flows on the links, disks, barriers and failures.

mod agenda;
mod barrier;
mod collectives;
mod failures;
mod lanes;
mod links;
mod nodes;
mod queues;
mod replay;
#[cfg(test)]
mod shape_tests;
mod sharing;
#[cfg(test)]
mod tests;
mod utilisation;
mod wire;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub(crate) use lanes::Lanes;
use links::{Links, Transfer};
pub(crate) use replay::{Doing, Event, Replayed};
use sharing::Method;
pub(crate) use utilisation::utilisation;

use crate::cluster::{Placement, Synchrony};
use crate::error::Result;
use crate::trace::{Flow, Role, Schedule, Trace, Volume};

/// A recording's work is never the same twice, so only so many supersteps' are remembered.
const MOST_LOADS: usize = 1024;

/// The simulated time of one superstep, in seconds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Timing {
    pub volume: Volume,
    /// Until the slowest processor reaches the sync.
    pub work: f64,
    /// The transfers, were there no latency and no cost per message.
    pub on_links: f64,
    /// The transfers.
    pub communication: f64,
    /// The busiest disk, which works beside the transfers.
    pub disk: f64,
    pub barrier: f64,
    /// Lost to failures.
    pub faults: f64,
    /// What it takes without waiting for the slowest, less what it takes with.
    pub overlap: f64,
    reread: f64,
}

impl Timing {
    pub fn total(&self) -> f64 {
        self.work + self.communication.max(self.disk) + self.barrier + self.faults + self.overlap
    }

    /// Moves each time towards that of `other` by the share `weight`, for a running mean.
    pub fn blend(&mut self, other: &Self, weight: f64) {
        self.work += (other.work - self.work) * weight;
        self.on_links += (other.on_links - self.on_links) * weight;
        self.communication += (other.communication - self.communication) * weight;
        self.disk += (other.disk - self.disk) * weight;
        self.barrier += (other.barrier - self.barrier) * weight;
        self.overlap += (other.overlap - self.overlap) * weight;
        self.faults += (other.faults - self.faults) * weight;
    }
}

/// When each group of processors finishes each part of a superstep.
pub(crate) struct Progress<'a> {
    pub work: &'a Lanes,
    pub transfer: &'a Lanes,
    pub disk: &'a Lanes,
    /// The same three, were nothing shared with another processor.
    pub alone: [&'a Lanes; 3],
}

/// A run with its times.
pub(crate) struct Priced {
    /// A schedule, cut into supersteps.
    pub cut: Option<Trace>,
    pub timings: Vec<Timing>,
    /// The schedule that was replayed, if any was, and what that showed.
    pub replayed: Option<(Arc<Schedule>, Replayed)>,
}

type StepWatcher<'a> = &'a mut dyn FnMut(usize, &Timing, Progress<'_>);

/// Who is shown a run as it is priced.
pub(crate) enum Watch<'a> {
    Nobody,
    /// The first is shown each superstep under `bulk`, and the second a replay's events.
    Either(StepWatcher<'a>, &'a mut dyn FnMut(Event)),
    /// Even `bulk` is replayed for it.
    Events(&'a mut dyn FnMut(Event)),
}

/// Prices traces on one cluster. Flows that several supersteps share are simulated once.
pub(crate) struct Simulator<'a> {
    placement: &'a Placement<'a>,
    links: Links<'a>,
    barrier: f64,
    /// By the address of the flows, which the `Arc` keeps from being used again.
    transfers: HashMap<*const Flow, (Arc<[Flow]>, Transfer)>,
}

impl<'a> Simulator<'a> {
    pub fn new(placement: &'a Placement<'a>) -> Self {
        Self {
            placement,
            links: Links::new(placement),
            barrier: barrier::simulate(placement),
            transfers: HashMap::new(),
        }
    }

    /// Times each superstep. Noise and failures follow `seed` and `repeat`.
    pub fn price(
        &mut self,
        trace: &Trace,
        seed: u64,
        repeat: u64,
        watch: Watch<'_>,
    ) -> Result<Priced> {
        let (placement, noise) = (self.placement, nodes::noise(seed, repeat));
        let in_bulk = placement.cluster.messaging.sync == Synchrony::Bulk
            && !matches!(watch, Watch::Events(_));
        let (steps, events): (StepWatcher<'_>, &mut dyn FnMut(Event)) = match watch {
            Watch::Nobody => (&mut |_, _, _| (), &mut |_| ()),
            Watch::Either(steps, events) => (steps, events),
            Watch::Events(events) => (&mut |_, _, _| (), events),
        };
        let (mut cut, mut replayed) = (None, None);
        if let Some(schedule) = &trace.schedule {
            let mut outcome = replay::replay(schedule, placement, &noise, true, events)?;
            cut = Some(Trace::new(trace.processors, std::mem::take(&mut outcome.steps)));
            replayed = Some((schedule.clone(), outcome));
        }
        let (trace, is_watched) = (cut.as_ref().unwrap_or(trace), in_bulk && cut.is_none());
        let mut timings = self.in_bulk(trace, seed, repeat, |index, timing, progress| {
            if is_watched {
                steps(index, timing, progress);
            }
        })?;
        if !in_bulk && replayed.is_none() {
            let schedule = replay::lower(trace, placement, &timings, &noise)?;
            let outcome = replay::replay(&schedule, placement, &noise, false, events)?;
            replayed = Some((Arc::new(schedule), outcome));
        }
        let mut start = 0.0;
        for (timing, &end) in
            timings.iter_mut().zip(replayed.iter().flat_map(|(_, outcome)| &outcome.ends))
        {
            timing.overlap =
                end - std::mem::replace(&mut start, end) - (timing.total() - timing.faults);
        }
        failures::charge(placement, &trace.steps, &mut timings, seed, repeat)?;
        Ok(Priced { cut, timings, replayed })
    }

    /// The time of one repeat of `trace`, by the shortest way.
    pub fn seconds(&mut self, trace: &Trace, seed: u64, repeat: u64) -> Result<f64> {
        match trace.schedule.as_ref().filter(|_| self.placement.cluster.faults.mtbf.is_none()) {
            Some(schedule) => {
                let noise = nodes::noise(seed, repeat);
                Ok(replay::replay(schedule, self.placement, &noise, false, &mut |_| ())?.seconds())
            }
            None => Ok(self
                .price(trace, seed, repeat, Watch::Nobody)?
                .timings
                .iter()
                .map(Timing::total)
                .sum()),
        }
    }

    /// The superstep path: all transfers start when the slowest processor has arrived.
    fn in_bulk(
        &mut self,
        trace: &Trace,
        seed: u64,
        repeat: u64,
        mut watch: impl FnMut(usize, &Timing, Progress<'_>),
    ) -> Result<Vec<Timing>> {
        let cluster = self.placement.cluster;
        let mut noise = nodes::noise(seed, repeat);
        let mut loads = HashMap::new();
        let mut timings = Vec::with_capacity(trace.steps.len());
        for (index, step) in trace.steps.iter().enumerate() {
            let (_, transfer) = match self.transfers.entry(step.flows.as_ptr()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let method = Method::fitting(step.flows.len());
                    new.insert((step.flows.clone(), self.links.transfer(&step.flows, method)?))
                }
            };
            if cluster.faults.noise > 0.0 || trace.timed || loads.len() > MOST_LOADS {
                loads.clear();
            }
            let load = loads.entry(step.usage.as_ptr()).or_insert_with(|| {
                nodes::load(self.placement, &step.usage, trace.timed, &mut noise, &mut |_| ())
            });
            let mut timing = Timing {
                volume: transfer.volume,
                work: load.work.longest(),
                on_links: transfer.on_links,
                communication: transfer.total,
                disk: load.disk.longest(),
                reread: load.reread,
                ..Timing::default()
            };
            timing.barrier = barrier::wait(self.placement, self.barrier, timing.total());
            if step.role == Role::Recovery
                && (index == 0 || trace.steps[index - 1].role != Role::Recovery)
            {
                timing.faults = cluster.faults.restart.0;
            }
            watch(
                index,
                &timing,
                Progress {
                    work: &load.work,
                    transfer: &transfer.lanes,
                    disk: &load.disk,
                    alone: [&load.alone[0], &transfer.alone, &load.alone[1]],
                },
            );
            timings.push(timing);
        }
        Ok(timings)
    }
}
