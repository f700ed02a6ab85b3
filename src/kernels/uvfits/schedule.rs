//! Who converts which frames in which round, and which stages share a superstep.
//!
//! A frame is known by its position in the plan: product t has those from tN to (t + 1)N.

use super::extent::Extent;
use super::settings::{Medium, Settings, Strategy};

pub(super) const ROOT: usize = 0;

/// The frames in a round, and for one processor in a round, unless `batch` says otherwise.
const ROUND_FRAMES: usize = 128;
const BATCH_FRAMES: usize = 16;
/// A round grows up to so many frames to hold whole integrations. Longer ones span rounds.
const LARGEST_ROUND: usize = 512;

/// What happens to the frames of a round, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Read,
    Send,
    Compute,
    /// Stands for `Compute` when integrations are split: frames become partial sums.
    Decode,
    /// The partial sums travel to the processor that makes their file.
    Reduce,
    /// That processor adds them up.
    Combine,
    Collect,
    Write,
}

impl Stage {
    pub fn superstep(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Send => "send",
            Self::Compute | Self::Decode => "compute",
            Self::Combine => "combine",
            Self::Reduce => "reduce",
            Self::Collect => "collect",
            Self::Write => "write",
        }
    }
}

/// The pipeline's stages, each with the supersteps by which it lags behind the reading.
/// The oldest round goes first, which frees each buffer before it is filled again.
pub(super) const PIPELINE: [(Stage, usize); 5] = [
    (Stage::Write, 3),
    (Stage::Compute, 2),
    (Stage::Collect, 2),
    (Stage::Send, 1),
    (Stage::Read, 0),
];
pub(super) const PIPELINE_LAG: usize = PIPELINE[0].1;

#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub strategy: Strategy,
    pub processors: usize,
    /// The frames that a processor takes in a round.
    pub batch: usize,
    pub integrate: usize,
    pub files: usize,
    source: Medium,
    sink: Medium,
}

impl Schedule {
    pub fn new(extent: Extent, settings: &Settings, strategy: Strategy, processors: usize) -> Self {
        let Extent { integrate, files, .. } = extent;
        // An integration of one frame cannot be split.
        let unsplit = strategy == Strategy::SplitIntegration && integrate == 1;
        let strategy = if unsplit { Strategy::Master } else { strategy };
        let usual = (ROUND_FRAMES / processors).clamp(1, BATCH_FRAMES);
        let usual =
            if integrate * processors <= LARGEST_ROUND { usual.max(integrate) } else { usual };
        let batch = settings.batch.map_or(usual, |batch| batch as usize);
        let batch = if batch >= integrate { batch - batch % integrate } else { batch };
        let (source, sink) = (settings.source, settings.sink);
        let schedule = Self { strategy, processors, batch, integrate, files, source, sink };
        Self { batch: batch.min(schedule.frames_on(1)), ..schedule }
    }

    /// Whether all frames start from processor 0, and all files end there.
    pub fn has_root(&self) -> bool {
        self.strategy != Strategy::Staged
    }

    pub fn splits(&self) -> bool {
        self.strategy == Strategy::SplitIntegration
    }

    pub fn stages(&self) -> &'static [Stage] {
        use Stage::*;
        match self.strategy {
            Strategy::Staged => &[Read, Compute, Write],
            Strategy::Master | Strategy::Pipelined => &[Read, Send, Compute, Collect, Write],
            Strategy::SplitIntegration => &[Read, Send, Decode, Reduce, Combine, Collect, Write],
        }
    }

    /// Reading and writing cost nothing, not even a superstep, where memory stands for the disk.
    pub fn takes_time(&self, stage: Stage) -> bool {
        match stage {
            Stage::Read => self.source == Medium::Disk,
            Stage::Write => self.sink == Medium::Disk,
            _ => true,
        }
    }

    pub fn rounds(&self) -> usize {
        self.frames_on(1).div_ceil(self.batch)
    }

    /// The files that the first `processors` make between them. Files are dealt out in turn.
    pub fn files_on(&self, processors: usize) -> usize {
        self.dealt(self.files, processors)
    }

    /// The frames that the first `processors` decode between them.
    pub fn frames_on(&self, processors: usize) -> usize {
        match self.splits() {
            true => self.dealt(self.files * self.integrate, processors),
            false => self.files_on(processors) * self.integrate,
        }
    }

    fn dealt(&self, items: usize, to_first: usize) -> usize {
        items / self.processors * to_first + (items % self.processors).min(to_first)
    }

    /// The processor that makes the file of `product`.
    pub fn maker(&self, product: usize) -> usize {
        product % self.processors
    }

    /// The positions of the frames that `processor` decodes in `round`, ascending.
    pub fn frames(self, round: usize, processor: usize) -> impl Iterator<Item = usize> + Clone {
        let together = if self.splits() { 1 } else { self.integrate };
        (round * self.batch..(round + 1) * self.batch)
            .map(move |n| (n / together * self.processors + processor) * together + n % together)
            .take_while(move |&position| position < self.files * self.integrate)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, prop_assert_eq, proptest};

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_frame_is_dealt_once_and_the_closed_counts_hold(
            (processors, batch, integrate, files) in (1..12_usize, 1..9_usize, 1..7_usize, 1..40_usize),
            splits in any::<bool>(),
        ) {
            let strategy = if splits { Strategy::SplitIntegration } else { Strategy::Master };
            let (source, sink) = (Medium::Disk, Medium::Disk);
            let schedule = Schedule { strategy, processors, batch, integrate, files, source, sink };
            let mut dealt = Vec::new();
            for processor in 0..processors {
                for position in (0..schedule.rounds()).flat_map(|round| schedule.frames(round, processor)) {
                    prop_assert!(splits || schedule.maker(position / integrate) == processor);
                    dealt.push(position);
                }
                prop_assert_eq!(dealt.len(), schedule.frames_on(processor + 1));
            }
            dealt.sort_unstable();
            prop_assert!(dealt.into_iter().eq(0..files * integrate));
        }
    }
}
