//! Who the others wait for in a replayed run.

use crate::network::Replayed;
use crate::results::{Cause, CriticalPath, LateSender, Run, Waiting};
use crate::trace::Schedule;
use crate::units::Seconds;

const LISTED: usize = 10;

pub(super) fn of(schedule: &Schedule, replayed: &Replayed) -> Waiting {
    let mut late = Vec::from_iter(&replayed.late);
    late.sort_by(|a, b| b.1.total_cmp(a.1));
    let sender = |(&(rank, name), &waited_s): (&(u32, u32), &f64)| LateSender {
        rank,
        call: schedule.names()[name as usize].to_string(),
        waited_s,
    };
    let path = replayed.path;
    Waiting {
        late_senders: late.into_iter().take(LISTED).map(sender).collect(),
        critical_path: CriticalPath {
            transfer_s: (replayed.seconds() - path.work_s - path.latency_s).max(0.0),
            ..path
        },
        half_latency_s: None,
        twice_bandwidth_s: None,
        in_recorded_order: replayed.pinned,
    }
}

pub(super) fn sentences(run: &Run) -> Vec<String> {
    let Some(waiting) = run.waiting.as_ref().filter(|_| run.processors > 1) else {
        return Vec::new();
    };
    let CriticalPath { work_s, latency_s, transfer_s, .. } = waiting.critical_path;
    let whole = work_s + latency_s + transfer_s;
    let text = format!(
        "At {} the critical path, the chain of work and messages that ends last, has {} of work, {} of transfers and {} of latency.",
        run.place(),
        Seconds(work_s),
        Seconds(transfer_s),
        Seconds(latency_s)
    );
    let late = waiting.late_senders.iter().take(3).filter(|late| late.waited_s > 1e-3 * whole);
    let late =
        Vec::from_iter(late.map(|late| {
            format!("rank {} in {} ({})", late.rank, late.call, Seconds(late.waited_s))
        }));
    let late = (!late.is_empty()).then(|| format!("Late senders: the others wait longest for {}. Each time is summed over those who wait.", late.join(", ")));
    let slower = (run.gap.overlap > 1e-3 * (run.measured_s - run.gap.overlap)).then(|| {
        let why = Cause::Overlap.meaning(run.gap.overlap);
        format!("This takes {} longer than with barriers, because {why}.", Seconds(run.gap.overlap))
    });
    [text].into_iter().chain(slower).chain(late).collect()
}
