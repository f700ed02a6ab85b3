//! Which links exist, which of them a message crosses, and how much traffic loads the busiest.
//!
//! A cable is two links, one in each direction: 2k forwards and 2k + 1 backwards. Like cables form
//! a level. Routes are worked out when asked for, so a topology takes no memory to speak of.

mod crowd;
mod dragonfly;
mod fat_tree;
mod grid;
mod hypercube;
mod level;
mod limiters;
mod mesh;
mod ring_traffic;
mod sizing;
#[cfg(test)]
mod tests;
mod torus;
mod tree;

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use crowd::Crowd;
pub(crate) use level::{End, Level, Part};

use super::{Cluster, Kind, Network, Shape};
use crate::bsp::Layout;
use crate::error::Result;
use crate::limits;
use crate::units::grouped;

use super::keys::Keys;

/// Is told a level, and the flows that cross one of its cables forwards and backwards.
pub(crate) type Tally<'a> = &'a mut dyn FnMut(usize, [f64; 2]);

/// What each shape answers. Its nodes, levels and each level's cables count from 0.
trait Routing: Debug + Send + Sync {
    /// Puts the cables between two different nodes on `path`.
    fn route(&self, from: usize, to: usize, path: &mut Path<'_>);

    /// How many links that route has beyond the route between the nearest nodes.
    fn further_links(&self, from: usize, to: usize) -> usize;

    /// With one flow from each sender to each receiver, tallies each level's busiest cables.
    fn all_pairs(&self, senders: Crowd, receivers: Crowd, tally: Tally<'_>);

    /// The same with one flow from each of the first `nodes` to the next in a ring, and `back`
    /// flows to the one before. Returns false if the shape leaves that to a count of routes.
    fn ring(&self, _nodes: usize, _back: f64, _tally: Tally<'_>) -> bool {
        false
    }

    /// How many switches on each tier, from tier 1 up, a `limiter` holds back.
    fn limited_switches(&self) -> Vec<usize> {
        Vec::new()
    }

    /// As `all_pairs`, tells the tier and the flows of the busiest places that pass messages on.
    fn passing(&self, _senders: Crowd, _receivers: Crowd, _pass: &mut dyn FnMut(usize, f64)) {}

    /// Where a cable leads from and to, forwards.
    fn ends(&self, level: usize, cable: usize) -> [End; 2];

    /// The name of an end that is no node.
    fn switch(&self, end: End) -> String {
        format!("router {}", end.index)
    }
}

/// A route being written.
struct Path<'a> {
    levels: &'a [Level],
    links: &'a mut Vec<u32>,
}

impl Path<'_> {
    fn cross(&mut self, level: usize, cable: usize, backwards: bool) {
        self.links.push((self.levels[level].first + 2 * cable + usize::from(backwards)) as u32);
    }
}

/// The links of a cluster with processors on it.
#[derive(Debug, Clone)]
pub(crate) struct Topology {
    routing: Arc<dyn Routing>,
    /// Those between nodes, then the processors' own and the memory buses.
    pub levels: Vec<Level>,
    /// The levels of the limiters, by tier.
    limiters: Range<usize>,
    /// How the places for nodes are grouped, from the smallest group up. They multiply to all places.
    pub sizes: Vec<usize>,
    pub switches: usize,
    /// The most links on any route.
    pub diameter: usize,
    /// The line rate, in one direction, across the narrowest cut into halves.
    pub bisection: f64,
}

impl Topology {
    /// Wires `nodes` nodes. What the keys of the shape leave open is sized for them.
    pub(super) fn between(nodes: usize, cluster: &Cluster, keys: Keys<'_>) -> Result<Self> {
        let Cluster { network, shape, .. } = cluster;
        let mut topology = match shape.topology {
            Kind::Tree => tree::wire(nodes, network),
            Kind::FatTree => fat_tree::wire(nodes, shape, network, keys)?,
            Kind::Ring => torus::wire(vec![nodes], network),
            Kind::Torus => torus::wire(grid::sides(nodes, shape, keys)?, network),
            Kind::Mesh => mesh::wire(grid::sides(nodes, shape, keys)?, network),
            Kind::Hypercube => hypercube::wire(nodes, network),
            Kind::Dragonfly => dragonfly::wire(nodes, shape, network, keys)?,
        };
        if network.limiter.is_some() {
            topology.add_limiters(network);
        }
        if topology.levels.iter().map(|level| level.cables as f64).sum::<f64>()
            > limits::CABLES as f64
        {
            let what =
                format!("would have more than the limit of {} links", grouped(limits::CABLES));
            return keys.refuse("topology", &what, "give its switches fewer links to one another");
        }
        Ok(topology)
    }

    /// Adds the links inside the nodes, and numbers them all.
    pub(super) fn holding(mut self, layout: &Layout, network: &Network) -> Self {
        let shared = usize::from(layout.nodes() < layout.processors());
        self.levels.extend([
            Level::inside(Part::Copy, shared * layout.processors(), network.local_bandwidth),
            Level::inside(Part::Bus, shared * layout.nodes(), network.memory_bandwidth),
        ]);
        let mut links = 0;
        for level in &mut self.levels {
            (level.first, links) = (links, links + 2 * level.cables);
        }
        self
    }

    /// Every link's number is below this.
    pub fn links(&self) -> usize {
        self.levels.last().map_or(0, |level| level.first + 2 * level.cables)
    }

    /// The index of the level of `link`.
    pub fn level(&self, link: u32) -> usize {
        self.levels.partition_point(|level| level.first <= link as usize) - 1
    }

    /// Payload bytes a second.
    pub fn capacity(&self, link: u32) -> f64 {
        self.levels[self.level(link)].capacity
    }

    /// The link whose data is acknowledged over `link`. Inside a node there is none.
    pub fn reverse(&self, link: u32) -> Option<u32> {
        match self.levels[self.level(link)].part {
            Part::Copy | Part::Bus => None,
            Part::Backbone | Part::Limiter => Some(link),
            _ => Some(link ^ 1),
        }
    }

    /// The indices of the level of the processors' own links, and of the memory buses.
    pub fn inside(&self) -> [usize; 2] {
        [self.levels.len() - 2, self.levels.len() - 1]
    }

    /// Appends the links between two processors.
    pub(super) fn route(&self, layout: &Layout, from: usize, to: usize, links: &mut Vec<u32>) {
        let (source, target) = (layout.node(from), layout.node(to));
        let mut path = Path { levels: &self.levels, links };
        if source != target {
            return self.route_nodes(source, target, &mut path);
        }
        let [own, buses] = self.inside();
        path.cross(own, from, false);
        path.cross(buses, source, false);
        path.cross(own, to, true);
    }

    fn route_nodes(&self, from: usize, to: usize, path: &mut Path<'_>) {
        let start = path.links.len();
        self.routing.route(from, to, path);
        if !self.limiters.is_empty() {
            self.pass_limiters(path, start, to);
        }
    }

    /// How many links lie between two nodes, beyond those between the nearest nodes.
    pub fn further_links(&self, from: usize, to: usize) -> usize {
        if from == to { 0 } else { self.routing.further_links(from, to) }
    }

    /// With one flow from each sender to each other processor among the receivers, tallies some
    /// cables, among which are the busiest of each level.
    pub fn all_pairs(&self, senders: Crowd, receivers: Crowd, tally: Tally<'_>) {
        self.routing.all_pairs(senders, receivers, tally);
        if !self.limiters.is_empty() {
            self.limited_pairs(senders, receivers, tally);
        }
        let (sending, receiving) = (senders.on(0..1), receivers.on(0..1));
        let both = sending.min(receiving);
        let others = |own: f64, all: f64| if own > both { all } else { all - 1.0 };
        let [own, buses] = self.inside();
        tally(own, [others(sending, receiving), others(receiving, sending)]);
        tally(buses, [sending * receiving - both, 0.0]);
    }

    /// Where a link between nodes leads from and to.
    pub fn ends(&self, link: u32) -> [End; 2] {
        let level = self.level(link);
        let cable = (link as usize - self.levels[level].first) / 2;
        if self.limiters.contains(&level) {
            return [End { tier: level - self.limiters.start, index: cable }; 2];
        }
        let [from, to] = self.routing.ends(level, cable);
        if link.is_multiple_of(2) { [from, to] } else { [to, from] }
    }

    /// A link in words, such as "node 3's port (incoming)".
    pub fn name(&self, link: u32) -> String {
        let Level { part, noun, first, cables, .. } = self.levels[self.level(link)];
        let (cable, way) =
            ((link as usize - first) / 2, ["outgoing", "incoming"][link as usize % 2]);
        let place = |end: End| match end.tier {
            0 => format!("node {}", end.index),
            _ => self.routing.switch(end),
        };
        match part {
            Part::Port => format!("{}'s {noun} ({way})", place(self.ends(link & !1)[0])),
            Part::Copy => format!("processor {cable}'s {noun} ({way})"),
            Part::Bus => format!("node {cable}'s {noun}"),
            Part::Backbone if cables == 1 => format!("the {noun}"),
            Part::Backbone | Part::Limiter => {
                format!("the {noun} of {}", place(self.ends(link)[0]))
            }
            _ => {
                let [from, to] = self.ends(link).map(place);
                format!("the {noun} from {from} to {to}")
            }
        }
    }
}

/// The number of nodes, if the keys of `shape` settle it.
pub(super) fn settled_nodes(shape: &Shape) -> Option<usize> {
    let sizes = match shape.topology {
        Kind::FatTree => shape.children.clone()?,
        Kind::Torus | Kind::Mesh => shape.dimensions.as_ref()?.sides()?.to_vec(),
        Kind::Dragonfly => dragonfly::given_sizes(shape)?.to_vec(),
        Kind::Tree | Kind::Ring | Kind::Hypercube => return None,
    };
    Some(sizing::product(&sizes))
}
