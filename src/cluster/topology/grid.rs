//! What a torus, a mesh and a hypercube share: nodes with coordinates, and routes that correct one
//! coordinate after another. The first coordinate varies fastest and is corrected first.

use std::sync::Arc;

use super::crowd::{between_nodes, crossing};
use super::{Crowd, End, Level, Part, Path, Routing, Tally, Topology, sizing};
use crate::cluster::keys::Keys;
use crate::cluster::{Dimensions, Network, Shape};
use crate::error::Result;

/// The nodes that differ in one coordinate only. Cable i joins places i and i + 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    pub side: usize,
    pub cables: usize,
    /// Given the side and a place, how many steps a message goes forwards from there at most.
    pub reach: fn(usize, usize) -> usize,
}

/// Each dimension's line, with the difference in number between neighbours on it.
#[derive(Debug)]
struct Grid(Vec<(Line, usize)>);

/// The sides that `dimensions` gives, or asks for.
pub(super) fn sides(nodes: usize, shape: &Shape, keys: Keys<'_>) -> Result<Vec<usize>> {
    match &shape.dimensions {
        None => Ok(sizing::near_cube(nodes, 2)),
        Some(Dimensions::Count(count)) => Ok(sizing::near_cube(nodes, *count)),
        Some(Dimensions::Sides(sides)) => {
            sizing::must_fit("dimensions", sides, nodes, keys).map(|()| sides.clone())
        }
    }
}

pub(super) fn wire(
    sizes: Vec<usize>,
    line: fn(usize) -> Line,
    noun: &'static str,
    network: &Network,
) -> Topology {
    let (places, mut stride) = (sizing::product(&sizes), 1);
    let (mut lines, mut levels, mut diameter, mut cut) = (Vec::new(), Vec::new(), 0, usize::MAX);
    for (dimension, &side) in sizes.iter().enumerate().filter(|(_, side)| **side > 1) {
        let line = line(side);
        let level = Level::new(Part::Link, noun, places / side * line.cables, network);
        levels.push(Level { rank: Some(("dimension", dimension + 1)), ..level });
        diameter += (line.reach)(side, 0);
        cut = cut.min(places / side * (2 + line.cables - side));
        lines.push((line, stride));
        stride *= side;
    }
    let bisection = if places > 1 { cut as f64 * network.bandwidth.0 } else { 0.0 };
    Topology {
        routing: Arc::new(Grid(lines)),
        levels,
        limiters: 0..0,
        sizes,
        switches: 0,
        diameter,
        bisection,
    }
}

impl Line {
    /// The steps from one place to another, and whether they go backwards.
    fn way(&self, from: usize, to: usize) -> (usize, bool) {
        let ahead = if to < from { to + self.side - from } else { to - from };
        if ahead <= (self.reach)(self.side, from) {
            (ahead, false)
        } else {
            (self.side - ahead, true)
        }
    }
}

/// The flows from place i to i + 1, if each sender has one to each receiver within `reach`.
fn forwards(senders: &[f64], receivers: &[f64], reach: impl Fn(usize) -> usize) -> Vec<f64> {
    // The line is laid out twice, so that nothing wraps. `before` counts receivers before a place.
    let side = senders.len();
    let mut before = vec![0.0; 2 * side + 1];
    (0..2 * side).for_each(|place| before[place + 1] = before[place] + receivers[place % side]);
    // A sender puts before[end + 1] − before[i + 1] flows on each cable i from its own to `end`.
    let mut changes = vec![(0.0, 0.0); 2 * side];
    for (place, &sending) in senders.iter().enumerate() {
        let end = place + reach(place);
        for (at, sending) in [(place, sending), (end, -sending)] {
            changes[at].0 += sending * before[end + 1];
            changes[at].1 += sending;
        }
    }
    let (mut flows, mut reached, mut sending) = (vec![0.0; side], 0.0, 0.0);
    for (cable, change) in changes.into_iter().enumerate() {
        (reached, sending) = (reached + change.0, sending + change.1);
        flows[cable % side] += reached - sending * before[cable + 1];
    }
    flows
}

impl Grid {
    /// The flows on the line through node 0: forwards, and backwards from its far end.
    fn busiest_line(&self, level: usize, senders: Crowd, receivers: Crowd) -> [Vec<f64>; 2] {
        let (Line { side, reach, .. }, stride) = self.0[level];
        let headed = |place| receivers.on_every(place * stride, side * stride, 0..usize::MAX);
        let mut from: Vec<f64> = (0..side).map(|at| senders.in_group(at, stride)).collect();
        let mut to: Vec<f64> = (0..side).map(headed).collect();
        let ahead = forwards(&from, &to, |place| reach(side, place));
        from.reverse();
        to.reverse();
        [ahead, forwards(&from, &to, |place| side - 1 - reach(side, side - 1 - place))]
    }
}

impl Routing for Grid {
    fn route(&self, from: usize, to: usize, path: &mut Path<'_>) {
        for (level, &(line, stride)) in self.0.iter().enumerate() {
            // The lower coordinates are already the target's, and the higher still the source's.
            let first = to % stride + from / (stride * line.side) * stride * line.cables;
            let mut place = from / stride % line.side;
            let (steps, backwards) = line.way(place, to / stride % line.side);
            for _ in 0..steps {
                let next = place + if backwards { line.side - 1 } else { 1 };
                let next = if next < line.side { next } else { next - line.side };
                path.cross(level, first + stride * if backwards { next } else { place }, backwards);
                place = next;
            }
        }
    }

    fn further_links(&self, from: usize, to: usize) -> usize {
        let steps = |&(line, stride): &(Line, usize)| {
            line.way(from / stride % line.side, to / stride % line.side).0
        };
        self.0.iter().map(steps).sum::<usize>() - 1
    }

    /// In each dimension the line through node 0 is the busiest.
    fn all_pairs(&self, senders: Crowd, receivers: Crowd, tally: Tally<'_>) {
        for (level, &(Line { side, cables, .. }, _)) in self.0.iter().enumerate() {
            let [ahead, back] = self.busiest_line(level, senders, receivers);
            (0..cables).for_each(|at| tally(level, [ahead[at], back[(2 * side - 2 - at) % side]]));
        }
    }

    /// A node's own flows and the most that arrive in each dimension. If some places are empty or
    /// one node sends, no node may have all of these, and it is a bound.
    fn passing(&self, senders: Crowd, receivers: Crowd, pass: &mut dyn FnMut(usize, f64)) {
        let arriving = self.0.iter().enumerate().map(|(level, &(Line { side, .. }, _))| {
            let [ahead, back] = self.busiest_line(level, senders, receivers);
            let at = |place: usize| {
                ahead[(place + side - 1) % side] + back[(2 * side - 2 - place) % side]
            };
            (0..side).map(at).fold(0.0, f64::max)
        });
        let flows = crossing(senders, receivers, 0..1)[0] + arriving.sum::<f64>();
        pass(0, flows.min(between_nodes(senders, receivers)));
    }

    fn ends(&self, level: usize, cable: usize) -> [End; 2] {
        let (Line { side, cables, .. }, stride) = self.0[level];
        let (first, place) =
            (cable % stride + cable / (stride * cables) * stride * side, cable / stride % cables);
        [place, (place + 1) % side].map(|place| End { tier: 0, index: first + place * stride })
    }
}
