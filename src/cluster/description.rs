//! The keys of a model. Their comments are also the help that editors show.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Barrier;
use crate::error::{Error, Result};
use crate::limits;
use crate::trace::Operation;
use crate::units::{Bytes, PerByte, Rate, Seconds, grouped, significant};

/// The time that each counted operation takes at `speed = 1`.
pub(crate) type OperationCosts = BTreeMap<Operation, Seconds>;

/// The modelled cluster.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cluster {
    /// A preset, or the path of a model file. The other keys override it.
    #[serde(skip_serializing)]
    pub model: Option<String>,
    /// The number of nodes. Left out, there are as many as the processors need.
    pub nodes: Option<usize>,
    /// The cores of a node, which share its link, memory bus and disk.
    pub cores_per_node: usize,
    /// The most processors on each core: Valiant's parallel slackness.
    pub slackness: usize,
    /// How many times as fast a core is as the host (timed) or the `operations` table (counted).
    pub speed: f64,
    /// The relative speeds of the first nodes, which kernels can see; the rest have 1.
    #[serde(default)]
    pub speeds: Vec<f64>,
    /// The line rate of a node's link, in each direction.
    pub bandwidth: Rate,
    /// The textbook's cost per byte or word, in place of `bandwidth`.
    #[serde(skip_serializing)]
    pub g: Option<PerByte>,
    /// The share of the line rate that is payload.
    pub efficiency: f64,
    /// The load that a flow puts on its reverse path, as a share of its own.
    pub acknowledgements: f64,
    /// The one-way time from node to node, which messages in flight together pay once.
    pub latency: Seconds,
    /// The time that a processor spends on each message between nodes.
    pub overhead: Seconds,
    /// Further one-way time that depends on a message's size, in pieces of ascending `from`.
    #[serde(default)]
    pub curve: Vec<Piece>,
    /// The number of racks, over which the nodes are spread evenly.
    pub racks: usize,
    /// The line rate of each rack's link to the core. Left out, it equals `bandwidth`.
    pub uplink: Option<Rate>,
    /// The line rate of one link that all traffic between nodes shares, if there is one.
    pub backbone: Option<Rate>,
    /// An algorithm, a fixed time L, or Valiant's periodic check such as "every 1 ms".
    pub barrier: Barrier,
    /// The time that the master of a central or zookeeper barrier takes over each request.
    pub barrier_service: Seconds,
    /// The rate at which a processor can send to, or receive from, others on its node.
    pub local_bandwidth: Rate,
    /// The one-way time inside a node.
    pub local_latency: Seconds,
    /// The time that a processor spends on each message inside its node.
    pub local_overhead: Seconds,
    /// The rate of the memory bus that a node's cores share.
    pub memory_bandwidth: Rate,
    /// The rate at which a node's disk reads.
    pub disk_read: Rate,
    /// The rate at which a node's disk writes.
    pub disk_write: Rate,
    /// The time that a disk takes to open or create a file.
    pub disk_per_file: Seconds,
    /// The mean delay that noise adds to a processor's work, as a share of that work.
    pub noise: f64,
    /// The distribution of that delay.
    pub noise_distribution: Noise,
    /// How many nodes, from the first, are slow without the kernel or the formula knowing.
    pub slow_nodes: usize,
    /// How many times as long work takes on a slow node.
    pub slowdown: f64,
    /// One node's mean time between failures. Left out, nodes never fail at random.
    pub mtbf: Option<Seconds>,
    /// The time from a failure until the job can read its checkpoint.
    pub restart: Seconds,
    /// The time that each counted operation takes at `speed = 1`.
    pub operations: OperationCosts,
}

/// One piece of the curve of extra one-way time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Piece {
    /// The smallest message that the piece covers.
    pub from: Bytes,
    /// The extra time of a message of that size.
    #[serde(default)]
    pub extra: Seconds,
    /// How the extra time grows beyond that size.
    #[serde(default)]
    pub per_byte: PerByte,
}

/// The distribution of the delay that noise adds to work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Noise {
    /// Mostly short, now and then long.
    Exponential,
    /// From none to twice the mean.
    Uniform,
    /// A heavier tail than the exponential (sigma = 1).
    LogNormal,
}

impl Cluster {
    /// The one-way time between nodes of a message of `bytes`, apart from overhead and the wire.
    pub fn delay(&self, bytes: f64) -> f64 {
        let piece = self.curve.iter().rfind(|piece| piece.from.0 <= bytes);
        self.latency.0
            + piece.map_or(0.0, |piece| piece.extra.0 + (bytes - piece.from.0) * piece.per_byte.0)
    }

    /// The payload that a link of this line rate carries each second.
    pub fn payload(&self, line_rate: Rate) -> f64 {
        line_rate.0 * self.efficiency
    }

    pub fn uplink(&self) -> Rate {
        self.uplink.unwrap_or(self.bandwidth)
    }

    /// The time that one disk takes over these bytes and files. It does one thing at a time.
    pub fn disk_time(&self, read: f64, written: f64, files: f64) -> f64 {
        read / self.disk_read.0 + written / self.disk_write.0 + files * self.disk_per_file.0
    }

    /// The same machine without unequal nodes, noise or failures: where baselines run.
    pub fn steady(&self) -> Self {
        Self { speeds: Vec::new(), noise: 0.0, slow_nodes: 0, mtbf: None, ..self.clone() }
    }

    /// Refuses values that no cluster can have. Keys in errors start with `prefix`.
    pub(super) fn validate(&self, prefix: &str) -> Result<()> {
        let refuse = |key: &str, what: String, remedy: String| {
            let key = crate::files::document::join(prefix, key);
            Err(Error::setting(&key, format!("`{key}` {what}")).help(remedy))
        };
        let counts = [
            ("nodes", self.nodes.unwrap_or(1)),
            ("cores_per_node", self.cores_per_node),
            ("slackness", self.slackness),
            ("racks", self.racks),
        ];
        if let Some((key, count)) =
            counts.into_iter().find(|(_, count)| !(1..=limits::PROCESSORS).contains(count))
        {
            return refuse(
                key,
                format!("cannot be {count}"),
                format!("give 1 to {}", grouped(limits::PROCESSORS)),
            );
        }
        let ratios = [
            ("speed", self.speed, 1e-6, 1e6),
            ("efficiency", self.efficiency, 1e-3, 1.0),
            ("acknowledgements", self.acknowledgements, 0.0, 1.0),
            ("noise", self.noise, 0.0, 1e3),
            ("slowdown", self.slowdown, 1.0, 1e6),
        ];
        let speeds = self.speeds.iter().map(|&speed| ("speeds", speed, 1e-6, 1e6));
        for (key, value, least, most) in ratios.into_iter().chain(speeds) {
            if !(least..=most).contains(&value) {
                let remedy =
                    format!("give a ratio from {} to {}", significant(least), significant(most));
                return refuse(key, format!("cannot be {value}"), remedy);
            }
        }
        let positive = [
            ("g", self.g.map(|g| g.0)),
            ("bandwidth", Some(self.bandwidth.0)),
            ("uplink", self.uplink.map(|rate| rate.0)),
            ("backbone", self.backbone.map(|rate| rate.0)),
            ("local_bandwidth", Some(self.local_bandwidth.0)),
            ("memory_bandwidth", Some(self.memory_bandwidth.0)),
            ("disk_read", Some(self.disk_read.0)),
            ("disk_write", Some(self.disk_write.0)),
            ("mtbf", self.mtbf.map(|time| time.0)),
        ];
        if let Some((key, _)) = positive.into_iter().find(|(_, value)| *value == Some(0.0)) {
            return refuse(key, "cannot be 0".to_owned(), "give a value above 0".to_owned());
        }
        if !self.curve.is_sorted_by(|a, b| a.from < b.from) {
            return refuse(
                "curve",
                "is out of order".to_owned(),
                "list its pieces by ascending `from`".to_owned(),
            );
        }
        Ok(())
    }
}
