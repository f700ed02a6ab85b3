//! What a processor's vertices carry from one superstep to the next, and its checkpoints.

use super::master::Ruling;
use super::program::Output;
use super::{Adjacency, Aggregator, Graph, Letter, Owners, Program, Vertex, mail};
use crate::bsp::Bsp;
use crate::trace::Operation;

/// One processor's part of the graph, by slot.
#[derive(Default)]
pub(super) struct Share {
    pub ids: Vec<u32>,
    rows: Adjacency,
}

impl Share {
    pub fn load(bsp: &Bsp, graph: &impl Graph, owners: Owners) -> Self {
        bsp.off_clock(|| {
            let ids = owners.owned_by(bsp.pid() as u32);
            Self { rows: Adjacency::rows_of(graph, ids.iter().copied()), ids }
        })
    }
}

/// All that changes as a job runs, as it stands before `superstep`.
pub(super) struct State<P: Program> {
    pub superstep: u64,
    pub values: Vec<P::Value>,
    /// The slots of the vertices that have not voted to halt, in ascending order.
    pub awake: Vec<u32>,
    pub inbox: Vec<Letter<P::Message>>,
    pub totals: Vec<f64>,
    /// What the master has yet to announce.
    pub ruling: Option<Ruling>,
}

impl<P: Program> State<P> {
    /// The state before superstep 0 of the vertices `ids`.
    pub fn initial(program: &P, ids: &[u32]) -> Self {
        Self {
            superstep: 0,
            values: ids.iter().map(|&id| program.initial(id)).collect(),
            awake: (0..ids.len() as u32).collect(),
            inbox: Vec::new(),
            totals: Aggregator::empty(P::AGGREGATORS),
            ruling: None,
        }
    }

    /// Runs each vertex that is awake or has mail. Those asleep cost nothing.
    pub fn compute(
        &mut self,
        bsp: &Bsp,
        program: &P,
        share: &Share,
        owners: Owners,
    ) -> Output<P::Message> {
        let mut inbox = std::mem::take(&mut self.inbox);
        let slot = owners.slot_on(bsp.pid() as u32);
        let mut piles = mail::group(bsp, &mut inbox, share.ids.len(), slot).into_iter().peekable();
        let mut awake = std::mem::take(&mut self.awake).into_iter().peekable();
        let mut output =
            Output { letters: Vec::new(), contributions: Aggregator::empty(P::AGGREGATORS) };
        let mut computed = 0;
        while let Some(slot) =
            piles.peek().map(|pile| pile.0).into_iter().chain(awake.peek().copied()).min()
        {
            awake.next_if_eq(&slot);
            let mut vertex = Vertex {
                value: self.values[slot as usize],
                id: share.ids[slot as usize],
                slot,
                superstep: self.superstep,
                halted: false,
                rows: &share.rows,
                mail: piles.next_if(|pile| pile.0 == slot).map_or(&[], |pile| &inbox[pile.1]),
                totals: &self.totals,
                output: &mut output,
            };
            program.compute(&mut vertex);
            self.values[slot as usize] = vertex.value;
            if !vertex.halted {
                self.awake.push(slot);
            }
            computed += 1;
        }
        bsp.count(Operation::Edge, (computed + inbox.len() + output.letters.len()) as u64);
        output
    }

    /// Writes a checkpoint to this node's disk.
    pub fn save(&self, bsp: &Bsp) -> Checkpoint {
        let parts: [&[u8]; 4] = [
            bytemuck::cast_slice(&self.values),
            bytemuck::cast_slice(&self.awake),
            bytemuck::cast_slice(&self.inbox),
            bytemuck::cast_slice(&self.totals),
        ];
        let bytes = parts.iter().map(|part| part.len() as u64).sum();
        let parts = bsp.write_disk(bytes, 1, || parts.map(<[u8]>::to_vec));
        Checkpoint { superstep: self.superstep, ruling: self.ruling.clone(), bytes, parts }
    }

    pub fn restore(bsp: &Bsp, checkpoint: &Checkpoint) -> Self {
        let [values, awake, inbox, totals] = &checkpoint.parts;
        bsp.read_disk(checkpoint.bytes, 1, || Self {
            superstep: checkpoint.superstep,
            values: bytemuck::pod_collect_to_vec(values),
            awake: bytemuck::pod_collect_to_vec(awake),
            inbox: bytemuck::pod_collect_to_vec(inbox),
            totals: bytemuck::pod_collect_to_vec(totals),
            ruling: checkpoint.ruling.clone(),
        })
    }
}

/// Stands for a file, which outlives the failure of its node.
pub(super) struct Checkpoint {
    pub superstep: u64,
    ruling: Option<Ruling>,
    bytes: u64,
    parts: [Vec<u8>; 4],
}
