//! Turns supersteps into a schedule, with as many barriers as `cluster.sync` asks for.

use rand_chacha::ChaCha8Rng;

use crate::cluster::{Placement, Synchrony};
use crate::error::Result;
use crate::limits;
use crate::network::Timing;
use crate::network::nodes::{self, Used};
use crate::trace::schedule::{Action, Mode, Receive, Send, Site, WORLD};
use crate::trace::{Schedule, Trace};
use crate::units::Bytes;

/// The request of all that a processor sends and receives in a superstep.
const OWN: u32 = crate::trace::schedule::FIRST_REQUEST;
const MEMORY_PER_CALL: f64 = 24.0;

/// `timings` are the supersteps' own under `bulk`, with the same `noise`.
pub(crate) fn lower(
    trace: &Trace,
    placement: &Placement<'_>,
    timings: &[Timing],
    noise: &ChaCha8Rng,
) -> Result<Schedule> {
    let calls: usize =
        trace.steps.iter().map(|step| 4 * trace.processors + 2 * step.flows.len()).sum();
    limits::check_memory(Bytes(MEMORY_PER_CALL * calls as f64), "replaying every message")
        .map_err(|error| error.or_setting("processors"))?;
    let (sync, mut noise) = (placement.cluster.messaging.sync, noise.clone());
    let mut schedule = Schedule::new(trace.processors);
    schedule.marked = true;
    for (step, timing) in trace.steps.iter().zip(timings) {
        let site = Site { name: schedule.add_name(&step.name), line: 0 };
        // A processor is ready for a superstep's messages from its start, and no sooner. So they
        // cannot crowd out those of an earlier superstep at its port.
        for flow in step.flows.iter() {
            let receive = Receive::exactly(flow.from, 0, WORLD);
            schedule.push(flow.to as usize, site, Action::Receive(receive, OWN));
        }
        let mut disks = Vec::new();
        nodes::load(placement, &step.usage, trace.timed, &mut noise, &mut |used| match used {
            Used::Ready { processor, seconds } if seconds > 0.0 => {
                schedule.push(processor, site, Action::Sleep(seconds))
            }
            Used::Disk { node, seconds } => disks.push((node, seconds)),
            _ => {}
        });
        let everyone = |schedule: &mut Schedule, action| {
            (0..trace.processors).for_each(|rank| schedule.push(rank, site, action))
        };
        if sync == Synchrony::Bulk {
            everyone(&mut schedule, Action::Gate(0.0));
        }
        for flow in step.flows.iter() {
            let send = Send {
                to: flow.to,
                tag: 0,
                communicator: WORLD,
                bytes: flow.bytes,
                mode: Mode::Flow(flow.messages),
            };
            schedule.push(flow.from as usize, site, Action::Send(send, OWN));
        }
        for (node, seconds) in disks {
            placement
                .layout
                .on_node(node)
                .for_each(|rank| schedule.push(rank, site, Action::Timer(seconds, OWN)));
        }
        everyone(&mut schedule, Action::Wait(OWN));
        if sync != Synchrony::Neighbours {
            everyone(&mut schedule, Action::Gate(timing.barrier));
        }
        everyone(&mut schedule, Action::Mark);
    }
    Ok(schedule)
}
