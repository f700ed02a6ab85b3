//! Shortest paths from one source: Bellman and Ford's relaxation, against Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Settings;
use super::algorithm::{Algorithm, Solution};
use super::forecast::Forecast;
use super::input::Input;
use crate::bsp::vertex::{Adjacency, Graph, Program, Vertex};
use crate::trace::Operation;

pub(super) struct Sssp {
    source: u32,
}

impl Program for Sssp {
    type Value = f64;
    type Message = f64;
    const SUPERSTEP: &'static str = "relax";
    const COMBINER: Option<fn(f64, f64) -> f64> = Some(f64::min);

    fn initial(&self, _id: u32) -> f64 {
        f64::INFINITY
    }

    fn compute(&self, vertex: &mut Vertex<Self>) {
        let start = if vertex.id() == self.source { 0.0 } else { f64::INFINITY };
        let distance = vertex.mail().fold(start, f64::min);
        if distance < vertex.value {
            vertex.value = distance;
            for edge in vertex.edges() {
                vertex.send(edge.to, distance + edge.weight);
            }
        }
        vertex.vote_to_halt();
    }
}

impl Algorithm for Sssp {
    const NAME: &'static str = "sssp";
    const WEIGHTED: bool = true;

    fn new(_settings: &Settings, _vertices: u64, source: u32) -> Self {
        Self { source }
    }

    fn number(distance: f64) -> f64 {
        distance
    }

    fn sequential(&self, graph: &Adjacency) -> Solution {
        let mut values = vec![f64::INFINITY; graph.vertices() as usize];
        values[self.source as usize] = 0.0;
        let (mut visits, mut comparisons) = (values.len() as u64, 0);
        // Floats that are not negative have the order of their bits.
        let mut heap = BinaryHeap::from([Reverse((0, self.source))]);
        while let Some(Reverse((bits, vertex))) = heap.pop() {
            // One for each level of the heap, since the library's own count may change.
            comparisons += u64::from((heap.len() + 1).ilog2());
            let distance = f64::from_bits(bits);
            if distance > values[vertex as usize] {
                continue;
            }
            visits += 1 + graph.degree(vertex) as u64;
            for edge in graph.edges(vertex) {
                let through = distance + edge.weight;
                if through < values[edge.to as usize] {
                    values[edge.to as usize] = through;
                    heap.push(Reverse((through.to_bits(), edge.to)));
                }
            }
        }
        let operations = vec![(Operation::Edge, visits), (Operation::Compare, comparisons)];
        Solution { values, operations }
    }

    fn forecast(&self, input: &Input) -> Forecast {
        let mut forecast = Forecast::search(input, self.source);
        let comparisons = forecast.senders() * libm::log2(forecast.widest().max(1.0));
        forecast.sequential.push((Operation::Compare, comparisons));
        forecast.assumption += ", and that the first path to reach a vertex is its shortest";
        forecast
    }
}
