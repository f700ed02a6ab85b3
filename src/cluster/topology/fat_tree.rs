//! Levels of switches in which each has several parents, perhaps over parallel cables. Routes go up
//! by the receiver's number, as in SimGrid ("d mod k").

use std::sync::Arc;

use super::{Crowd, End, Level, Part, Path, Routing, Tally, Topology, sizing};
use crate::cluster::keys::Keys;
use crate::cluster::{Network, Shape};
use crate::error::Result;

const RADIX: usize = 32;

/// The cables from one tier up to the next.
///
/// Below them the nodes fall into subtrees. Each subtree has `width` cables, and a message leaves it
/// on the one numbered receiver mod `width`.
#[derive(Debug, Clone, Copy)]
struct Stage {
    children: usize,
    cables: usize,
    /// The nodes of a subtree.
    nodes: usize,
    /// The switches at the top of a subtree, and those above them.
    below: usize,
    above: usize,
    width: usize,
}

#[derive(Debug)]
struct FatTree(Vec<Stage>);

/// The children, parents and cables of each level, for switches of `radix` ports.
fn by_radix(nodes: usize, shape: &Shape, keys: Keys<'_>) -> Result<Vec<[usize; 3]>> {
    let (radix, ratio) = (shape.radix.unwrap_or(RADIX), shape.oversubscription.unwrap_or(1.0));
    let up = (radix as f64 / (1.0 + ratio) + 1e-9) as usize;
    if up == 0 {
        let fitting =
            format!("oversubscription = {}, or radix = {}", radix - 1, ratio.ceil() + 1.0);
        return keys.refuse(
            "oversubscription",
            &format!("leaves no uplink on a switch of {radix} ports"),
            &format!("the nearest that fit are {fitting}"),
        );
    }
    // Only the lowest switches are oversubscribed, and the top ones turn all their ports down.
    let (mut levels, mut left, mut parents) = (Vec::new(), nodes, 1);
    let mut ports = ((up as f64 * ratio + 1e-9) as usize, up);
    while left > radix {
        levels.push([ports.0, parents, 1]);
        (left, parents, ports) = (left.div_ceil(ports.0), ports.1, (radix / 2, radix / 2));
    }
    levels.push([left, parents, 1]);
    Ok(levels)
}

/// The same from the lists. Without `parents`, each switch has as many as it has children.
fn by_lists(children: &[usize], shape: &Shape) -> Vec<[usize; 3]> {
    let level = |at: usize| {
        let full = at.checked_sub(1).map_or(1, |below| children[below]);
        let given = |list: &Option<Vec<usize>>, usual| list.as_ref().map_or(usual, |list| list[at]);
        [children[at], given(&shape.parents, full), given(&shape.cables, 1)]
    };
    (0..children.len()).map(level).collect()
}

pub(super) fn wire(
    nodes: usize,
    shape: &Shape,
    network: &Network,
    keys: Keys<'_>,
) -> Result<Topology> {
    let lists = match &shape.children {
        Some(children) => {
            sizing::must_fit("children", children, nodes, keys)?;
            by_lists(children, shape)
        }
        None => by_radix(nodes, shape, keys)?,
    };
    let sizes: Vec<usize> = lists.iter().map(|level| level[0]).collect();
    let places = sizing::product(&sizes);
    let (mut stages, mut levels, mut nodes, mut below) = (Vec::new(), Vec::new(), 1, 1usize);
    let (mut switches, mut diameter, mut cut) = (0usize, 0, f64::INFINITY);
    for (tier, [children, parents, cables]) in lists.into_iter().enumerate() {
        let above = below.saturating_mul(parents);
        let (width, subtrees) = (above.saturating_mul(cables), places / nodes);
        let count = subtrees.saturating_mul(width);
        levels.push(match tier {
            0 => Level::new(Part::Port, "port", count, network),
            _ => Level {
                rank: Some(("level", tier)),
                ..Level::new(Part::Uplink, "uplink", count, network)
            },
        });
        switches = switches.saturating_add((subtrees / children).saturating_mul(above));
        if subtrees > 1 {
            diameter += 2;
            cut = cut.min((places / 2) as f64 / nodes as f64 * width as f64);
        }
        stages.push(Stage { children, cables, nodes, below, above, width });
        (nodes, below) = (nodes * children, above);
    }
    let bisection = if places > 1 { cut * network.bandwidth.0 } else { 0.0 };
    Ok(Topology {
        routing: Arc::new(FatTree(stages)),
        levels,
        limiters: 0..0,
        sizes,
        switches,
        diameter,
        bisection,
    })
}

impl FatTree {
    /// The stages that a message climbs.
    fn between(&self, from: usize, to: usize) -> impl Iterator<Item = &Stage> {
        self.0.iter().take_while(move |stage| from / stage.nodes != to / stage.nodes)
    }
}

impl Stage {
    /// The flows up and down one cable of a subtree, with one from each sender to each receiver.
    fn flows(&self, subtree: usize, cable: usize, senders: Crowd, receivers: Crowd) -> [f64; 2] {
        let inside = || subtree * self.nodes..(subtree + 1) * self.nodes;
        let outside = |crowd: Crowd, residue, modulus| {
            crowd.on_every(residue, modulus, 0..usize::MAX)
                - crowd.on_every(residue, modulus, inside())
        };
        [
            senders.on(inside()) * outside(receivers, cable, self.width),
            outside(senders, cable / self.above, self.cables)
                * receivers.on_every(cable % self.above, self.above, inside()),
        ]
    }
}

impl Routing for FatTree {
    fn route(&self, from: usize, to: usize, path: &mut Path<'_>) {
        for (level, &Stage { cables, nodes, above, width, .. }) in
            self.between(from, to).enumerate()
        {
            path.cross(level, from / nodes * width + to % width, false);
            path.cross(level, to / nodes * width + from % cables * above + to % above, true);
        }
    }

    fn further_links(&self, from: usize, to: usize) -> usize {
        2 * (self.between(from, to).count() - 1)
    }

    /// Subtrees repeat once their first node has the same residue again. Within one, the load
    /// changes only at the residues where it, or the receivers, begin and end.
    fn all_pairs(&self, senders: Crowd, receivers: Crowd, tally: Tally<'_>) {
        let used = senders.nodes().max(receivers.nodes());
        for (level, stage) in self.0.iter().enumerate() {
            let last = (used - 1) / stage.nodes;
            let again = |subtree: &usize| (subtree * stage.nodes).is_multiple_of(stage.width);
            for subtree in (0..=(1..last).find(again).unwrap_or(last)).chain([last]) {
                let (first, end) = (subtree * stage.nodes, receivers.nodes());
                for edge in [0, 1, first, first + stage.nodes, end - 1, end] {
                    for parallel in 0..stage.cables {
                        let cable = parallel * stage.above + edge % stage.above;
                        tally(level, stage.flows(subtree, cable, senders, receivers));
                    }
                }
            }
        }
    }

    fn limited_switches(&self) -> Vec<usize> {
        let places = self.0.last().map_or(1, |top| top.nodes * top.children);
        let above =
            |stage: &Stage| (places / stage.nodes / stage.children).saturating_mul(stage.above);
        self.0.iter().map(above).collect()
    }

    /// A switch passes the flows to its own residue that have an end below it, and not both under
    /// one child.
    fn passing(&self, senders: Crowd, receivers: Crowd, pass: &mut dyn FnMut(usize, f64)) {
        for (tier, &Stage { children, nodes, above, .. }) in (1..).zip(&self.0) {
            let (below, end) = (children * nodes, receivers.nodes());
            for edge in [0, 1, nodes, below, end - 1, end] {
                let to = |nodes| receivers.on_every(edge % above, above, nodes);
                let child = |at| senders.in_group(at, nodes) * to(at * nodes..(at + 1) * nodes);
                let inside = senders.on(0..below);
                let touching = inside * to(0..usize::MAX) + (senders.all() - inside) * to(0..below);
                pass(tier, touching - (0..children).map(child).sum::<f64>());
            }
        }
    }

    fn ends(&self, tier: usize, cable: usize) -> [End; 2] {
        let Stage { children, below, above, width, .. } = self.0[tier];
        let (subtree, own) = (cable / width, cable % width);
        [
            End { tier, index: subtree * below + own % below },
            End { tier: tier + 1, index: subtree / children * above + own % above },
        ]
    }

    fn switch(&self, end: End) -> String {
        format!("switch {} of level {}", end.index, end.tier)
    }
}
