//! Counts processors on sets of nodes, without listing them.

use std::ops::Range;

/// The first `processors` processors, on nodes that hold `per_node` each.
///
/// No node has more of them than an earlier one, which is why a shape finds its busiest cables
/// among its first few.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crowd {
    pub processors: usize,
    pub per_node: usize,
}

impl Crowd {
    pub(super) fn all(self) -> f64 {
        self.processors as f64
    }

    /// The nodes that have any.
    pub(super) fn nodes(self) -> usize {
        self.processors.div_ceil(self.per_node)
    }

    pub(super) fn on(self, nodes: Range<usize>) -> f64 {
        let below = |node: usize| node.saturating_mul(self.per_node).min(self.processors);
        (below(nodes.end) - below(nodes.start)) as f64
    }

    /// Those on the `index`-th run of `size` nodes.
    pub(super) fn in_group(self, index: usize, size: usize) -> f64 {
        self.on(index * size..(index + 1) * size)
    }

    /// Those on the `nodes` whose number leaves `residue` when divided by `modulus`.
    pub(super) fn on_every(self, residue: usize, modulus: usize, nodes: Range<usize>) -> f64 {
        let (full, rest) = (self.processors / self.per_node, self.processors % self.per_node);
        let below = |end: usize| {
            (end.min(full) + modulus - 1 - residue) / modulus * self.per_node
                + if full < end && full % modulus == residue { rest } else { 0 }
        };
        (below(nodes.end) - below(nodes.start)) as f64
    }
}

/// The flows that stay on their node, among `nodes`.
pub(super) fn local(senders: Crowd, receivers: Crowd, nodes: Range<usize>) -> f64 {
    let last = senders.nodes().min(receivers.nodes()) - 1;
    let on = |node| senders.in_group(node, 1) * receivers.in_group(node, 1);
    let full = (nodes.start..nodes.end.min(last)).len();
    full as f64 * on(0) + if nodes.contains(&last) { on(last) } else { 0.0 }
}

/// The flows between any two nodes.
pub(super) fn between_nodes(senders: Crowd, receivers: Crowd) -> f64 {
    senders.all() * receivers.all() - local(senders, receivers, 0..usize::MAX)
}

/// The flows out of `nodes` and into them, with one from each sender to each receiver.
pub(super) fn crossing(senders: Crowd, receivers: Crowd, nodes: Range<usize>) -> [f64; 2] {
    let (sending, receiving) = (senders.on(nodes.clone()), receivers.on(nodes));
    [sending * (receivers.all() - receiving), (senders.all() - sending) * receiving]
}
