//! Random node failures, priced by replaying the run from its checkpoints.

use super::Timing;
use crate::cluster::Placement;
use crate::error::{Error, Result};
use crate::random::{open_unit, stream};
use crate::trace::{Role, Step};
use crate::units::Seconds;

/// One history of failures says little, so each superstep is charged its mean loss over many.
const REPLAYS: u64 = 400;
/// A stretch between checkpoints that fails this often in a row is taken never to end.
const HOPELESS: u32 = 20_000;
/// Keeps these draws apart from those of the noise.
const STREAMS: u64 = 1 << 40;

/// Adds to each superstep the time that failures during it are expected to cost.
pub(super) fn charge(
    placement: &Placement<'_>,
    steps: &[Step],
    timings: &mut [Timing],
    seed: u64,
    repeat: u64,
) -> Result<()> {
    let Some(mtbf) = placement.cluster.mtbf else { return Ok(()) };
    let mean_life = mtbf.0 / placement.layout.nodes() as f64;
    let stretches = stretches(steps, timings);
    for replay in 0..REPLAYS {
        let mut generator = stream(seed, STREAMS + repeat * REPLAYS + replay);
        let mut next_life = || -mean_life * libm::log(open_unit(&mut generator));
        let mut life = next_life();
        for Stretch { first, ends, restore } in &stretches {
            let length = ends.last().copied().unwrap_or(0.0);
            let (mut recovery, mut attempts) = (0.0, 0);
            while life < recovery + length {
                let progress = (life - recovery).max(0.0);
                let struck =
                    first + ends.partition_point(|&end| end <= progress).min(ends.len() - 1);
                timings[struck].faults += life / REPLAYS as f64;
                (recovery, life) = (placement.cluster.restart.0 + restore, next_life());
                attempts += 1;
                if attempts == HOPELESS {
                    return Err(hopeless(mean_life, recovery + length));
                }
            }
            timings[*first].faults += recovery / REPLAYS as f64;
            life -= recovery + length;
        }
    }
    Ok(())
}

/// The supersteps from one checkpoint to the end of the next.
struct Stretch {
    first: usize,
    /// When each ends, from the start of the first.
    ends: Vec<f64>,
    /// The time to read the checkpoint that it starts from.
    restore: f64,
}

fn stretches(steps: &[Step], timings: &[Timing]) -> Vec<Stretch> {
    let mut stretches = vec![Stretch { first: 0, ends: Vec::new(), restore: 0.0 }];
    for (index, (step, timing)) in steps.iter().zip(timings).enumerate() {
        if let Some(Stretch { ends, .. }) = stretches.last_mut() {
            ends.push(ends.last().unwrap_or(&0.0) + timing.total());
        }
        if step.role == Role::Checkpoint && index + 1 < steps.len() {
            stretches.push(Stretch { first: index + 1, ends: Vec::new(), restore: timing.reread });
        }
    }
    stretches
}

fn hopeless(mean_life: f64, needed: f64) -> Error {
    Error::setting(
        "cluster.mtbf",
        format!(
            "the run would never end: some node fails every {}, but {} must pass without a failure",
            Seconds(mean_life),
            Seconds(needed)
        ),
    )
    .help("take checkpoints more often, or use fewer or more reliable nodes")
}
