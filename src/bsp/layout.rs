//! All that a kernel may know of the cluster.

use std::ops::Range;

/// How many processors there are, on which nodes they sit, and how fast those nodes are.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    processors: usize,
    per_node: usize,
    /// Of the first nodes; the rest have speed 1.
    speeds: Vec<f64>,
}

impl Layout {
    pub(crate) fn new(processors: usize, per_node: usize, speeds: &[f64]) -> Self {
        let per_node = per_node.min(processors);
        let speeds = speeds.iter().copied().take(processors.div_ceil(per_node)).collect();
        Self { processors, per_node, speeds }
    }

    /// Equal processors, each on a node of its own.
    pub(crate) fn flat(processors: usize) -> Self {
        Self::new(processors, 1, &[])
    }

    /// The number of processors, p.
    pub fn processors(&self) -> usize {
        self.processors
    }

    /// The number of nodes that have a processor.
    pub fn nodes(&self) -> usize {
        self.processors.div_ceil(self.per_node)
    }

    /// The node that `processor` sits on.
    pub fn node(&self, processor: usize) -> usize {
        processor / self.per_node
    }

    /// The processors on `node`. Only the last node can have fewer than the first.
    pub fn on_node(&self, node: usize) -> Range<usize> {
        node * self.per_node..((node + 1) * self.per_node).min(self.processors)
    }

    /// The speed of `processor` relative to the cluster's usual one.
    pub fn speed(&self, processor: usize) -> f64 {
        self.speeds.get(self.node(processor)).copied().unwrap_or(1.0)
    }

    /// The speeds of all processors together.
    pub(crate) fn total_speed(&self) -> f64 {
        let listed = self.processors.min(self.speeds.len() * self.per_node);
        let on_node = |(node, speed): (usize, &f64)| speed * self.on_node(node).len() as f64;
        self.speeds.iter().enumerate().map(on_node).sum::<f64>() + (self.processors - listed) as f64
    }

    /// The part of `0..items` that falls to `processor` in an even split into blocks.
    pub fn share(&self, items: u64, processor: usize) -> Range<u64> {
        let edge = |at: usize| (u128::from(items) * at as u128 / self.processors as u128) as u64;
        edge(processor)..edge(processor + 1)
    }
}
