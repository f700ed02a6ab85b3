//! One processor's course through a job: compute, send, sync, checkpoint and recover.

use super::mail::{self, Sender};
use super::master::{self, Ruling, Verdict};
use super::state::{Checkpoint, Share, State};
use super::{Failure, Graph, Options, Owners, Program};
use crate::bsp::Bsp;
use crate::trace::Role;

pub(crate) const AGGREGATE: &str = "aggregate";
pub(crate) const RELAY: &str = "relay";
pub(crate) const HALT: &str = "halt";
pub(crate) const CHECKPOINT: &str = "checkpoint";
const RESTORE: &str = "restore";

/// How a job ended, as one processor sees it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome<V> {
    /// This processor's vertices, in ascending order, each with its value.
    pub values: Vec<(u32, V)>,
    /// The supersteps that the vertices computed, without those that ran again.
    pub supersteps: u64,
    /// Whether [`Options::cap`] cut the job short.
    pub capped: bool,
    /// The superstep that the job went back to, if a node failed.
    pub resumed_from: Option<u64>,
}

/// Runs `program` on `graph`. All processors call it together, with the same arguments.
///
/// Each of the vertices' supersteps costs one barrier. It costs a second one, named `aggregate` or
/// `relay`, if the program has aggregators or mail is bundled per host; otherwise the master's
/// word that the job is over takes one last superstep, `halt`. Each `checkpoint` is a superstep
/// too. Loading the graph is free.
pub async fn run<P: Program>(
    bsp: &mut Bsp,
    program: &P,
    graph: &impl Graph,
    options: &Options,
) -> Outcome<P::Value> {
    const { assert!(size_of::<P::Value>() > 0, "a vertex needs a value") };
    let owners = Owners::new(options.partition, graph.vertices(), bsp.nprocs());
    let share = Share::load(bsp, graph, owners);
    let mut peer = Peer {
        state: bsp.off_clock(|| State::initial(program, &share.ids)),
        sender: Sender::new(owners, options),
        relays: mail::relays(options.bundling, bsp.layout()),
        bsp,
        program,
        options,
        owners,
        share,
        checkpoint: None,
        redo_before: 0,
    };
    let (mut failure, mut resumed_from) = (options.failure, None);
    let (verdict, supersteps) = loop {
        peer.checkpoint_if_due().await;
        if let Some(failure) = failure.take_if(|due| due.superstep == peer.state.superstep) {
            peer.fail_and_recover(failure, graph).await;
            resumed_from = Some(peer.state.superstep);
        }
        if let Some(end) = peer.superstep().await {
            break end;
        }
    };
    let Peer { bsp, share, state, .. } = peer;
    let values = bsp.off_clock(move || share.ids.into_iter().zip(state.values).collect());
    Outcome { values, supersteps, capped: verdict == Verdict::Capped, resumed_from }
}

struct Peer<'a, P: Program> {
    bsp: &'a mut Bsp,
    program: &'a P,
    options: &'a Options,
    owners: Owners,
    relays: bool,
    sender: Sender,
    share: Share,
    state: State<P>,
    checkpoint: Option<Checkpoint>,
    /// The supersteps before this one run for the second time.
    redo_before: u64,
}

impl<P: Program> Peer<'_, P> {
    /// One superstep of the vertices. At the end, returns why, and how many there have been.
    async fn superstep(&mut self) -> Option<(Verdict, u64)> {
        let superstep = self.state.superstep;
        // Without a second barrier the ruling comes a superstep late, in which no vertex computes.
        if let Some(ruling) = self.state.ruling.take() {
            self.bsp.superstep(HALT);
            ruling.announce(self.bsp);
        }
        self.compute();
        self.sync(P::SUPERSTEP).await;
        if let Some(ruling) = Ruling::heard(self.bsp) {
            return Some((ruling.verdict, superstep));
        }
        self.state.inbox = mail::collect(self.bsp);
        self.state.ruling = master::rule(self.bsp, self.program, superstep, self.options.cap);
        if self.relays || !P::AGGREGATORS.is_empty() {
            match self.second_barrier().await {
                Verdict::GoOn => {}
                verdict => return Some((verdict, superstep + 1)),
            }
        }
        self.state.superstep += 1;
        None
    }

    fn compute(&mut self) {
        if self.options.cap.is_some_and(|cap| self.state.superstep >= cap) {
            return master::report(self.bsp, true, &[]);
        }
        let output = self.state.compute(self.bsp, self.program, &self.share, self.owners);
        let busy = !(self.state.awake.is_empty() && output.letters.is_empty());
        master::report(self.bsp, busy, &output.contributions);
        self.sender.send::<P>(self.bsp, output.letters);
    }

    /// The master announces its ruling, and gateways pass mail on to their node's processors.
    async fn second_barrier(&mut self) -> Verdict {
        if let Some(ruling) = self.state.ruling.take() {
            ruling.announce(self.bsp);
        }
        if self.relays {
            self.sender.send::<P>(self.bsp, std::mem::take(&mut self.state.inbox));
        }
        self.sync(if self.relays { RELAY } else { AGGREGATE }).await;
        let Ruling { verdict, totals } = Ruling::heard(self.bsp)
            .unwrap_or(Ruling { verdict: Verdict::GoOn, totals: Vec::new() });
        self.state.totals = totals;
        if self.relays && verdict == Verdict::GoOn {
            self.state.inbox = mail::collect(self.bsp);
        }
        verdict
    }

    async fn checkpoint_if_due(&mut self) {
        let last = self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.superstep);
        let every = self.options.checkpoint_every;
        if every > 0 && self.state.superstep - last == every {
            self.checkpoint = Some(self.state.save(self.bsp));
            self.bsp.mark(Role::Checkpoint);
            self.sync(CHECKPOINT).await;
        }
    }

    /// Loses the current superstep to `failure`, and takes everyone back to the last checkpoint.
    async fn fail_and_recover(&mut self, failure: Failure, graph: &impl Graph) {
        let layout = self.bsp.layout();
        let struck = layout.node(self.bsp.pid()) == failure.node.min(layout.nodes() - 1);
        if struck {
            (self.share, self.state) = (Share::default(), State::initial(self.program, &[]));
        } else {
            self.compute();
        }
        self.redo_before = failure.superstep + 1;
        self.sync(P::SUPERSTEP).await;

        if struck {
            self.share = Share::load(self.bsp, graph, self.owners);
        }
        self.state = match &self.checkpoint {
            Some(checkpoint) => State::restore(self.bsp, checkpoint),
            None => self.bsp.off_clock(|| State::initial(self.program, &self.share.ids)),
        };
        self.sync(RESTORE).await;
        self.redo_before = failure.superstep;
    }

    async fn sync(&mut self, name: &str) {
        if self.state.superstep < self.redo_before {
            self.bsp.mark(Role::Recovery);
        }
        if self.bsp.pid() == 0 {
            self.bsp.superstep(name);
        }
        self.bsp.sync().await;
    }
}
