//! The gap between measured and predicted time, by cause.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// A reason why a superstep does not take what the formula says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Work,
    Volume,
    Links,
    Messages,
    Barrier,
    Disk,
    Faults,
    Steps,
    Overlap,
}

impl Cause {
    /// In the order in which the formula's assumptions are replaced.
    pub const ALL: [Self; 9] = [
        Self::Work,
        Self::Volume,
        Self::Links,
        Self::Messages,
        Self::Barrier,
        Self::Disk,
        Self::Faults,
        Self::Steps,
        Self::Overlap,
    ];

    pub fn name(self) -> &'static str {
        ["work", "volume", "links", "messages", "barrier", "disk", "faults", "steps", "overlap"]
            [self as usize]
    }

    /// What it means when this cause adds `seconds`, which may be negative.
    pub fn meaning(self, seconds: f64) -> &'static str {
        let [longer, shorter] = match self {
            Self::Work => [
                "the slowest processor works longer than the formula's share",
                "the processors get through their work sooner than the formula expects",
            ],
            Self::Volume => [
                "the busiest processor moves more bytes than the formula's h",
                "the busiest processor moves fewer bytes than the formula's h",
            ],
            Self::Links => [
                "the flows crowd shared links more than the traffic that g assumes",
                "the flows share links less than in the traffic that g assumes",
            ],
            Self::Messages => ["messages pay latency and a cost each, which hg leaves out"; 2],
            Self::Barrier => ["the barrier takes longer than L", "the barrier takes less than L"],
            Self::Disk => [
                "the busiest disk works longer than foreseen",
                "the busiest disk finishes sooner than foreseen",
            ],
            Self::Overlap => [
                "processors that run ahead send messages that hold up more urgent ones on a link",
                "processors go on without waiting for the slowest or for a barrier",
            ],
            Self::Faults => ["nodes fail, and lost supersteps run again"; 2],
            Self::Steps => [
                "the run has supersteps that the formulas do not foresee",
                "supersteps that the formulas foresee never run",
            ],
        };
        if seconds >= 0.0 { longer } else { shorter }
    }
}

/// Measured less predicted seconds, by cause. The causes add up to the whole difference.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual explains each cause")]
pub struct Gap {
    pub work: f64,
    pub volume: f64,
    pub links: f64,
    pub messages: f64,
    pub barrier: f64,
    pub disk: f64,
    pub faults: f64,
    pub steps: f64,
    #[serde(default)]
    pub overlap: f64,
}

impl Gap {
    pub(crate) fn by_cause(&self) -> [(Cause, f64); 9] {
        let Self { work, volume, links, messages, barrier, disk, faults, steps, overlap } = *self;
        let seconds = [work, volume, links, messages, barrier, disk, faults, steps, overlap];
        Cause::ALL.map(|cause| (cause, seconds[cause as usize]))
    }

    /// The cause of the greatest size, whatever its sign.
    pub(crate) fn largest(&self) -> (Cause, f64) {
        let causes = self.by_cause();
        causes
            .into_iter()
            .fold(causes[0], |best, cause| if cause.1.abs() > best.1.abs() { cause } else { best })
    }
}

impl AddAssign for Gap {
    fn add_assign(&mut self, other: Self) {
        self.work += other.work;
        self.volume += other.volume;
        self.links += other.links;
        self.messages += other.messages;
        self.barrier += other.barrier;
        self.disk += other.disk;
        self.faults += other.faults;
        self.steps += other.steps;
        self.overlap += other.overlap;
    }
}
