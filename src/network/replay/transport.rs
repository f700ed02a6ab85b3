//! How long one message takes: its queues, its place on the wire, and its latency.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::cluster::Placement;
use crate::network::queues::Queues;
use crate::network::wire::Wire;

/// What the sockets between two ranks hold. A sender of more waits until it has crossed.
pub(super) const BUFFER: u64 = 65_536;

/// A message as the network sees it. Its ends are processors.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Parcel {
    pub ends: [usize; 2],
    pub bytes: f64,
    pub messages: f64,
    /// When the sender's core is done with it, and when every queue is.
    pub handled: [f64; 2],
    /// When it would be under way if it were alone.
    pub alone: [f64; 2],
}

pub(super) struct Transport<'a> {
    placement: &'a Placement<'a>,
    pub wire: Wire,
    pub queues: Queues,
    /// Two ranks have one connection. These are the messages behind the one that is on it.
    waiting: FxHashMap<[usize; 2], VecDeque<(u32, f64)>>,
    /// When each processor's latest message was under way.
    sending: Vec<[f64; 2]>,
    route: Vec<u32>,
}

impl<'a> Transport<'a> {
    pub fn new(placement: &'a Placement<'a>) -> Self {
        let topology = &placement.topology;
        let links = (0..topology.links() as u32)
            .map(|link| (topology.capacity(link), topology.reverse(link)));
        Self {
            placement,
            wire: Wire::new(links, placement.cluster.network.acknowledgements),
            queues: Queues::new(placement, usize::MAX),
            waiting: FxHashMap::default(),
            sending: vec![[0.0; 2]; placement.processors()],
            route: Vec::new(),
        }
    }

    pub fn post(&mut self, now: f64, ends: [usize; 2], bytes: u64, messages: u64) -> Parcel {
        let (bytes, messages) = (bytes as f64, messages as f64);
        let handled = if ends[0] == ends[1] {
            [now; 2]
        } else {
            self.queues.pass(self.placement, ends, messages, now)
        };
        Parcel { ends, bytes, messages, handled, alone: [now; 2] }
    }

    /// Puts the message `id` on the wire. Returns when it will have crossed, if that is known now.
    pub fn start(&mut self, now: f64, id: u32, parcel: &mut Parcel, may_pass: bool) -> Option<f64> {
        let Parcel { ends: [from, to], bytes, messages, .. } = *parcel;
        let channel = self.placement.channel(from, to);
        if channel.crossing > 0.0 {
            parcel.alone = [now, now + channel.alone(bytes, messages)];
            self.sending[from] = parcel.alone;
        }
        if from == to || bytes == 0.0 {
            return Some(now);
        }
        let load = channel.load(bytes, messages);
        if let Some(behind) = self.waiting.get_mut(&parcel.ends) {
            behind.push_back((id, load));
            return None;
        }
        self.route.clear();
        self.placement.route(from, to, &mut self.route);
        if may_pass && let Some(crossed) = self.wire.pass(now, &self.route, load) {
            return Some(crossed.max(now + load / self.ceiling(parcel.ends)));
        }
        self.waiting.insert(parcel.ends, VecDeque::new());
        self.wire.join(now, &self.route, load, self.ceiling(parcel.ends), id);
        None
    }

    fn ceiling(&self, [from, to]: [usize; 2]) -> f64 {
        let network = &self.placement.cluster.network;
        let limit = network.flow_limit.filter(|_| !self.placement.is_local(from, to));
        limit.map_or(f64::INFINITY, |limit| network.payload(limit))
    }

    /// Gives a connection to its next message, once the wire has finished one.
    pub fn release(&mut self, now: f64, ends: [usize; 2]) {
        let Some((id, load)) = self.waiting.get_mut(&ends).and_then(VecDeque::pop_front) else {
            return drop(self.waiting.remove(&ends));
        };
        self.route.clear();
        self.placement.route(ends[0], ends[1], &mut self.route);
        self.wire.join(now, &self.route, load, self.ceiling(ends), id);
    }

    /// The time in flight, apart from queues and the wire.
    pub fn delay(&self, [from, to]: [usize; 2], bytes: f64) -> f64 {
        if from == to {
            0.0
        } else {
            self.placement.channel(from, to).delay(bytes) + self.placement.hop_delay(from, to)
        }
    }

    /// One way of a rendezvous. A measured curve of times holds it already.
    pub fn handshake(&self, ends: [usize; 2]) -> f64 {
        let channel = self.placement.channel(ends[0], ends[1]);
        if channel.curve.is_empty() { channel.overhead + self.delay(ends, 0.0) } else { 0.0 }
    }

    /// When the sender of a message that has `crossed` may go on, if it did not wait for all of it.
    pub fn buffered(&self, parcel: &Parcel, crossed: f64) -> f64 {
        parcel.handled[0].max(
            crossed - BUFFER as f64 / self.placement.channel(parcel.ends[0], parcel.ends[1]).rate,
        )
    }

    /// When the receiver has a message whose last byte has `crossed`, and its time in flight.
    pub fn arrival(&self, parcel: &Parcel, crossed: f64) -> (f64, f64) {
        let Parcel { ends: [from, to], bytes, messages, handled, alone, .. } = *parcel;
        if from == to {
            return (crossed, 0.0);
        }
        let (channel, delay) =
            (self.placement.channel(from, to), self.delay(parcel.ends, bytes / messages));
        let both_ways =
            (alone[1].min(self.sending[to][1]) - alone[0].max(self.sending[to][0])).max(0.0);
        (handled[1].max(crossed + channel.overhead) + delay + channel.crossing * both_ways, delay)
    }
}
