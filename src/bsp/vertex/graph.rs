//! Directed graphs, as the vertex model reads them.

use std::ops::Range;

/// An edge, seen from the vertex that it leaves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge {
    /// The vertex that it enters.
    pub to: u32,
    /// Its length; 1 in a graph without weights.
    pub weight: f64,
}

/// A directed graph on the vertices 0 to n − 1. Self-loops and repeated edges are allowed.
///
/// A processor asks only about its own vertices, so a generated graph need never exist whole.
pub trait Graph {
    /// The number of vertices, n.
    fn vertices(&self) -> u32;

    /// The number of edges that leave `vertex`.
    fn degree(&self, vertex: u32) -> usize;

    /// The edge that leaves `vertex` with this `index`, which is less than its degree.
    fn edge(&self, vertex: u32, index: usize) -> Edge;
}

/// A graph in memory, as compressed rows of neighbours.
#[derive(Debug, Clone, Default)]
pub struct Adjacency {
    /// Where each row ends in `targets`.
    ends: Vec<usize>,
    targets: Vec<u32>,
    /// Stops after the last weight that is not 1.
    weights: Vec<f64>,
}

impl Adjacency {
    /// The graph with these `edges`, each given as from, to and weight.
    ///
    /// # Panics
    ///
    /// If an edge has an end that is not below `vertices`.
    pub fn new(vertices: u32, edges: &[(u32, u32, f64)]) -> Self {
        let mut ends = vec![0; vertices as usize];
        for &(from, to, _) in edges {
            assert!(from.max(to) < vertices, "edge {from} → {to} leaves the {vertices} vertices");
            ends[from as usize] += 1;
        }
        // Each cursor begins at the start of its row, and so finishes at the end.
        ends.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        let weighted = edges.iter().any(|edge| edge.2 != 1.0);
        let mut weights = vec![1.0; if weighted { edges.len() } else { 0 }];
        let mut targets = vec![0; edges.len()];
        for &(from, to, weight) in edges {
            let cursor = &mut ends[from as usize];
            targets[*cursor] = to;
            if weighted {
                weights[*cursor] = weight;
            }
            *cursor += 1;
        }
        Self { ends, targets, weights }
    }

    /// Copies one row from `graph` for each of `vertices`.
    pub(crate) fn rows_of(graph: &impl Graph, vertices: impl Iterator<Item = u32>) -> Self {
        let mut rows = Self::default();
        for vertex in vertices {
            for Edge { to, weight } in (0..graph.degree(vertex)).map(|at| graph.edge(vertex, at)) {
                if weight != 1.0 {
                    rows.weights.resize(rows.targets.len(), 1.0);
                    rows.weights.push(weight);
                }
                rows.targets.push(to);
            }
            rows.ends.push(rows.targets.len());
        }
        rows.targets.shrink_to_fit();
        rows.weights.shrink_to_fit();
        rows
    }

    pub(crate) fn neighbours(&self, row: u32) -> &[u32] {
        &self.targets[self.span(row)]
    }

    pub(crate) fn edges(&self, row: u32) -> impl ExactSizeIterator<Item = Edge> {
        self.span(row).map(|at| self.edge_at(at))
    }

    fn span(&self, row: u32) -> Range<usize> {
        let row = row as usize;
        row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]
    }

    fn edge_at(&self, at: usize) -> Edge {
        Edge { to: self.targets[at], weight: self.weights.get(at).copied().unwrap_or(1.0) }
    }
}

impl Graph for Adjacency {
    fn vertices(&self) -> u32 {
        self.ends.len() as u32
    }

    fn degree(&self, vertex: u32) -> usize {
        self.span(vertex).len()
    }

    fn edge(&self, vertex: u32, index: usize) -> Edge {
        self.edge_at(self.span(vertex).start + index)
    }
}
