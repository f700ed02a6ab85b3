//! The master, processor 0, which totals the aggregators and detects the end.

use bytemuck::{Pod, Zeroable};

use super::{Aggregator, Program};
use crate::bsp::Bsp;

const MASTER: usize = 0;

/// One processor's contribution to an aggregator. Types keep the kinds of message apart.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Contribution(f64);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Total(f64);

/// What the master has decided about a superstep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    GoOn,
    Done,
    Capped,
}

/// The master's word to all.
#[derive(Clone)]
pub(super) struct Ruling {
    pub verdict: Verdict,
    pub totals: Vec<f64>,
}

/// Tells the master whether vertices are awake here or have sent mail. Silence says no.
pub(super) fn report(bsp: &Bsp, busy: bool, contributions: &[f64]) {
    if busy || !contributions.is_empty() {
        bsp.send_tagged::<Contribution>(MASTER, busy.into(), bytemuck::cast_slice(contributions));
    }
}

/// On the master, rules on the reports of `superstep`, if the others need to hear anything.
pub(super) fn rule<P: Program>(
    bsp: &Bsp,
    program: &P,
    superstep: u64,
    cap: Option<u64>,
) -> Option<Ruling> {
    if bsp.pid() != MASTER {
        return None;
    }
    let (mut busy, mut totals) = (false, Aggregator::empty(P::AGGREGATORS));
    for report in bsp.messages::<Contribution>() {
        busy |= report.tag != 0;
        for ((aggregator, total), part) in P::AGGREGATORS.iter().zip(&mut totals).zip(report.data) {
            aggregator.add(total, part.0);
        }
    }
    let verdict = if !busy || !totals.is_empty() && program.finished(superstep, &totals) {
        Verdict::Done
    } else if cap.is_some_and(|cap| superstep + 1 >= cap) {
        Verdict::Capped
    } else {
        Verdict::GoOn
    };
    (verdict != Verdict::GoOn || !totals.is_empty()).then_some(Ruling { verdict, totals })
}

impl Ruling {
    pub fn announce(&self, bsp: &Bsp) {
        for to in 0..bsp.nprocs() {
            bsp.send_tagged::<Total>(to, self.verdict as u32, bytemuck::cast_slice(&self.totals));
        }
    }

    /// What was announced in the previous superstep.
    pub fn heard(bsp: &Bsp) -> Option<Self> {
        bsp.messages::<Total>().next().map(|message| Self {
            verdict: [Verdict::GoOn, Verdict::Done, Verdict::Capped][message.tag as usize],
            totals: bytemuck::cast_slice(message.data).to_vec(),
        })
    }
}
