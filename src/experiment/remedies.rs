//! Finds the change that would help a run most, by simulating the run with it.

use super::pricing::{self, Recorded};
use crate::cluster::{Barrier, Improvement};
use crate::error::Result;
use crate::results::{Remedy, Run, Terms};
use crate::scenario::{Point, Scenario};

/// A smaller saving is no reason to change anything.
const LEAST_SAVING: f64 = 0.005;

/// The most seconds that `improvement` can save, so that a hopeless one need not be simulated.
fn at_most(improvement: Improvement, run: &Run) -> f64 {
    use Improvement::*;
    let Terms { w_s, hg_s, l_s, disk_s, faults_s } = run.measured;
    if faults_s > 0.0 || matches!(run.cluster().network.barrier, self::Barrier::Periodic(_)) {
        return run.measured_s;
    }
    // Without barriers, only what lies on the critical path holds the run up.
    let [work, transfer, latency] = match &run.waiting {
        Some(waiting) => {
            let path = waiting.critical_path;
            [path.work_s, path.transfer_s, path.latency_s + path.transfer_s]
        }
        None => [w_s, hg_s, l_s + run.gap.messages.max(0.0)],
    };
    let crosses = f64::from(run.nodes > 1);
    match improvement {
        Speed => work / 2.0,
        Noise | SlowNodes => work,
        Links | Uplinks | Backbone => crosses * transfer / 2.0,
        Latency => crosses * latency / 2.0,
        Copies => transfer / 2.0,
        LocalLatency => latency / 2.0,
        Memory => (work + transfer) / 2.0,
        Barrier => l_s / 2.0,
        Disks => disk_s,
        Failures => 0.0,
    }
}

/// Gives `run` the changes that were simulated and help, the best first. None that was left out can
/// beat that.
pub(super) fn add(
    scenario: &Scenario,
    point: &Point,
    recorded: &Recorded,
    run: &mut Run,
) -> Result<()> {
    let mut hopes = Improvement::ALL.map(|improvement| (improvement, at_most(improvement, run)));
    hopes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut best = LEAST_SAVING * run.measured_s;
    for (improvement, hope) in hopes {
        let reported = run.waiting.as_mut().and_then(|waiting| match improvement {
            Improvement::Latency => Some(&mut waiting.half_latency_s),
            Improvement::Links => Some(&mut waiting.twice_bandwidth_s),
            _ => None,
        });
        let changes = improvement.changes(&point.cluster);
        if hope <= best && reported.is_none() || changes.is_empty() {
            continue;
        }
        // A value at the limit of its key cannot be improved.
        let Ok(changed) = scenario.changed(point, &changes) else { continue };
        let measured_s = pricing::seconds(&changed, recorded)?;
        reported.into_iter().for_each(|time| *time = Some(measured_s));
        best = best.max(run.measured_s - measured_s);
        run.remedies.push(Remedy::new(
            improvement.names()[0],
            &changes,
            measured_s,
            run.measured_s,
        ));
    }
    run.remedies.retain(|remedy| remedy.saving >= LEAST_SAVING);
    run.remedies.sort_by(|a, b| b.saving.total_cmp(&a.saving));
    Ok(())
}
