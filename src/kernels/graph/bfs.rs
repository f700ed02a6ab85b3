//! Breadth-first search, one level in each superstep.

use super::Settings;
use super::algorithm::{Algorithm, Solution};
use super::forecast::Forecast;
use super::input::Input;
use crate::bsp::vertex::{Adjacency, Graph, Program, Vertex};
use crate::trace::Operation;

pub(super) const UNREACHED: u32 = u32::MAX;

pub(super) struct Bfs {
    source: u32,
}

impl Program for Bfs {
    type Value = u32;
    type Message = u32;
    const SUPERSTEP: &'static str = "level";
    const COMBINER: Option<fn(u32, u32) -> u32> = Some(u32::min);

    fn initial(&self, _id: u32) -> u32 {
        UNREACHED
    }

    fn compute(&self, vertex: &mut Vertex<Self>) {
        let start = if vertex.id() == self.source { 0 } else { UNREACHED };
        let level = vertex.mail().fold(start, u32::min);
        if level < vertex.value {
            vertex.value = level;
            vertex.send_to_neighbours(level + 1);
        }
        vertex.vote_to_halt();
    }
}

impl Algorithm for Bfs {
    const NAME: &'static str = "bfs";

    fn new(_settings: &Settings, _vertices: u64, source: u32) -> Self {
        Self { source }
    }

    fn number(level: u32) -> f64 {
        if level == UNREACHED { f64::INFINITY } else { level.into() }
    }

    fn sequential(&self, graph: &Adjacency) -> Solution {
        let (levels, visits) = levels(graph, self.source);
        let values = levels.into_iter().map(Self::number).collect();
        Solution { values, operations: vec![(Operation::Edge, visits)] }
    }

    fn forecast(&self, input: &Input) -> Forecast {
        Forecast::search(input, self.source)
    }
}

/// Each vertex's level by a queue, and the vertices and edges visited.
pub(super) fn levels(graph: &Adjacency, source: u32) -> (Vec<u32>, u64) {
    let mut levels = vec![UNREACHED; graph.vertices() as usize];
    levels[source as usize] = 0;
    let (mut queue, mut visits) = (std::collections::VecDeque::from([source]), levels.len());
    while let Some(vertex) = queue.pop_front() {
        let (neighbours, next) = (graph.neighbours(vertex), levels[vertex as usize] + 1);
        visits += 1 + neighbours.len();
        for &neighbour in neighbours {
            if levels[neighbour as usize] == UNREACHED {
                levels[neighbour as usize] = next;
                queue.push_back(neighbour);
            }
        }
    }
    (levels, visits as u64)
}
