//! What a benchmark found, as plain data, whichever file or program it came from.

use crate::cluster::OperationCosts;
pub(crate) use crate::trace::Collective as Call;
use crate::units::{Bytes, Rate, Seconds};

/// The time that belongs to one message size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Point {
    pub bytes: f64,
    pub seconds: f64,
}

impl Point {
    /// Bytes per second.
    pub fn rate(&self) -> f64 {
        self.bytes / self.seconds
    }
}

/// The highest rate among `points`, in bytes per second.
pub(super) fn peak_rate(points: &[Point]) -> f64 {
    points.iter().map(Point::rate).fold(0.0, f64::max)
}

pub(super) fn least_time(points: &[Point]) -> f64 {
    points.iter().map(|at| at.seconds).fold(f64::INFINITY, f64::min)
}

/// How a benchmark's ranks sat on nodes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    Unknown,
    /// Over as many nodes as possible, as with IMB's `-map`.
    Dealt,
    Nodes(usize),
}

/// The result of one benchmark.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    /// One-way times of single messages.
    PingPong(Vec<Point>),
    /// Times per message while many are in flight in one direction.
    Stream(Vec<Point>),
    /// As `Stream`, but with both directions summed. Never a link's bandwidth.
    TwoWay(Vec<Point>),
    /// The times of two messages that cross.
    Crossing(Vec<Point>),
    /// The most messages a second that all the pairs of two nodes reached.
    MessageRate(f64),
    /// The payload rate of a long transfer in one direction.
    Throughput(Rate),
    /// Half of an ICMP round trip.
    Ping(Point),
    /// The times of a collective, by the bytes of one block. A barrier has one time.
    Collective(Call, Vec<Point>),
    /// A machine that is described, not measured.
    Platform(Box<Platform>),
    /// What one node can do by itself.
    Node(NodeRates),
    /// Output that was recognised but cannot be used, and why.
    Unusable(String),
}

/// The rates of one node. What was not measured is left empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct NodeRates {
    pub operations: OperationCosts,
    pub disk_read: Option<Rate>,
    pub disk_write: Option<Rate>,
    pub disk_per_file: Option<Seconds>,
}

/// A SimGrid platform in the terms of a model.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Platform {
    pub clusters: usize,
    pub nodes: usize,
    pub cores_per_node: usize,
    pub flops: f64,
    pub bandwidth: Rate,
    /// Whether the two directions of a node's link share its bandwidth.
    pub half_duplex: bool,
    pub link_latency: Seconds,
    /// The keys of its topology with their values, unless it is flat.
    pub shape: Vec<(&'static str, String)>,
    /// Of a whole route between the nearest nodes.
    pub latency: Seconds,
    pub racks: Option<Racks>,
    /// Of each cluster.
    pub backbone: Option<Rate>,
    /// The slowest `FATPIPE` on a route, which every flow has to itself.
    pub flow_limit: Option<Rate>,
    pub limiter: Option<Rate>,
    pub loopback: Option<(Rate, Seconds)>,
}

/// Several clusters, and what joins them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Racks {
    pub nodes: Vec<usize>,
    pub uplink: Rate,
    pub uplink_limiter: Option<Rate>,
    pub core_backbone: Option<Rate>,
    /// What a route between two takes beyond a route within one.
    pub further_latency: Seconds,
}

/// A finding with its origin.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reading {
    /// The benchmark, such as `osu_latency`.
    pub name: String,
    /// Where it came from, such as `latency.txt:3`.
    pub origin: String,
    pub finding: Finding,
    pub ranks: Option<usize>,
    pub spread: Spread,
    /// Whether the user said that it ran inside one node.
    pub given_inside: bool,
    /// What the user should know about how it was read.
    pub remarks: Vec<String>,
}

impl Reading {
    pub fn new(name: impl Into<String>, origin: impl Into<String>, finding: Finding) -> Self {
        let (name, origin) = (name.into(), origin.into());
        let (ranks, spread, remarks) = (None, Spread::Unknown, Vec::new());
        Self { name, origin, finding, ranks, spread, given_inside: false, remarks }
    }

    /// The same reading, on the user's word that it ran inside one node.
    pub fn inside(mut self) -> Self {
        if matches!(self.spread, Spread::Nodes(2..)) {
            let why = "its own log shows several nodes; give it without --local";
            self.finding = Finding::Unusable(why.to_owned());
        }
        Self { spread: Spread::Nodes(1), given_inside: true, ..self }
    }

    pub fn inside_node(&self) -> bool {
        self.spread == Spread::Nodes(1)
    }

    pub fn ranks_and_nodes(&self) -> Option<(usize, usize)> {
        let Spread::Nodes(nodes) = self.spread else { return None };
        Some((self.ranks?, nodes))
    }

    /// The benchmark and its place.
    pub fn label(&self) -> String {
        format!("{} ({})", self.name, self.origin)
    }

    /// The label, with the figures if there are any.
    pub fn described(&self) -> String {
        match self.finding {
            Finding::Unusable(_) => self.label(),
            _ => format!("{}, {}", self.label(), self.figures()),
        }
    }

    /// The raw figures in a few words.
    pub fn figures(&self) -> String {
        let on = self.ranks.map_or(String::new(), |ranks| format!(" on {ranks} ranks"));
        let at = |point: Option<&Point>| {
            point.map_or(String::new(), |at| {
                format!("{} at {}", Seconds(at.seconds), Bytes(at.bytes))
            })
        };
        let peak = |points: &[Point]| format!("peak {}", Rate(peak_rate(points)));
        match &self.finding {
            Finding::MessageRate(rate) => {
                format!("{} messages a second", crate::units::grouped(rate.round()))
            }
            Finding::PingPong(points) | Finding::Crossing(points) => {
                format!("{} sizes, {}, {}", points.len(), at(points.first()), peak(points))
            }
            Finding::Stream(points) | Finding::TwoWay(points) => {
                format!("{} sizes, {}", points.len(), peak(points))
            }
            Finding::Throughput(rate) => format!("{rate} ({})", rate.in_bits()),
            Finding::Ping(point) => format!("{}, one way", at(Some(point))),
            Finding::Collective(Call::Barrier, points) => {
                format!("{}{on}", Seconds(least_time(points)))
            }
            Finding::Collective(_, points) => {
                format!("{} sizes{on}, {}", points.len(), at(points.last()))
            }
            Finding::Platform(platform) => {
                let Platform { nodes, cores_per_node, clusters, bandwidth, link_latency, .. } =
                    **platform;
                let backbone = platform.backbone.map(|rate| format!(", a backbone of {rate}"));
                let limit = platform.flow_limit.map(|rate| format!(", {rate} for each flow"));
                let limiter = platform.limiter.map(|rate| format!(", limiters of {rate}"));
                format!(
                    "{nodes} nodes of {cores_per_node} core(s) in {clusters} cluster(s), \
                     links of {bandwidth} and {link_latency}{}{}{}",
                    backbone.unwrap_or_default(),
                    limit.unwrap_or_default(),
                    limiter.unwrap_or_default()
                )
            }
            Finding::Node(rates) => format!("{} kinds of operation", rates.operations.len()),
            Finding::Unusable(_) => String::new(),
        }
    }
}
