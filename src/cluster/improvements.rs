//! Each part of a cluster made twice as good, as the very keys that do so.

use toml::Value;

use super::{Barrier, Cluster};
use crate::units::{PerByte, Rate, Seconds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Improvement {
    Speed,
    Links,
    Uplinks,
    Backbone,
    Disks,
    Memory,
    Latency,
    Barrier,
    Copies,
    LocalLatency,
    Failures,
    Noise,
    SlowNodes,
}

impl Improvement {
    pub const ALL: [Self; 13] = [
        Self::Speed,
        Self::Links,
        Self::Uplinks,
        Self::Backbone,
        Self::Disks,
        Self::Memory,
        Self::Latency,
        Self::Barrier,
        Self::Copies,
        Self::LocalLatency,
        Self::Failures,
        Self::Noise,
        Self::SlowNodes,
    ];

    /// In words, and in the few letters that fit under a bar.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::Speed => ["twice the CPU speed", "2× CPU"],
            Self::Links => ["twice the link speed", "2× link"],
            Self::Uplinks => ["twice the uplink speed", "2× uplink"],
            Self::Backbone => ["twice the backbone speed", "2× backbone"],
            Self::Disks => ["twice the disk speed", "2× disk"],
            Self::Memory => ["twice the memory speed", "2× memory"],
            Self::Latency => ["half the latency", "½ latency"],
            Self::Barrier => ["half the barrier's time", "½ barrier"],
            Self::Copies => ["twice the speed of copies inside a node", "2× copies"],
            Self::LocalLatency => ["half the latency inside a node", "½ local latency"],
            Self::Failures => ["nodes that fail half as often", "½ failures"],
            Self::Noise => ["half the noise", "½ noise"],
            Self::SlowNodes => ["replacing the slow nodes", "no slow nodes"],
        }
    }

    /// The dotted keys that make it on `cluster`, with their values. A cluster that lacks the part has none.
    pub fn changes(self, cluster: &Cluster) -> Vec<(String, Value)> {
        let Cluster { nodes, network, disks, faults, .. } = cluster;
        // Links are sold in bits and all else in bytes, so those units are used where they are exact.
        let doubled = |rate: Rate, written: fn(Rate) -> String| {
            let rate = Rate(2.0 * rate.0);
            let usual = Some(written(rate)).filter(|text| text.parse().ok() == Some(rate));
            Some(Value::from(usual.unwrap_or_else(|| rate.exact())))
        };
        let link = |rate| doubled(rate, Rate::in_bits);
        let twice = |rate| doubled(rate, |rate| rate.to_string());
        let half =
            |time: Seconds| (time.0 > 0.0).then(|| Value::from(Seconds(time.0 / 2.0).exact()));
        let shared = nodes.per_node() > 1;
        let changes = match self {
            Self::Speed => vec![("speed", Some((2.0 * nodes.speed).into()))],
            Self::Links => vec![
                match network.g {
                    Some(g) => ("g", Some(PerByte(g.0 / 2.0).exact().into())),
                    None => ("bandwidth", link(network.bandwidth)),
                },
                ("flow_limit", network.flow_limit.and_then(link)),
                ("limiter", network.limiter.and_then(link)),
            ],
            Self::Uplinks if network.racks > 1 => vec![
                ("uplink", link(network.uplink())),
                ("uplink_limiter", network.uplink_limiter.and_then(link)),
            ],
            Self::Uplinks => Vec::new(),
            Self::Backbone => vec![
                ("backbone", network.backbone.and_then(link)),
                ("rack_backbone", network.rack_backbone.and_then(link)),
                (
                    "core_backbone",
                    network.core_backbone.and_then(link).filter(|_| network.racks > 1),
                ),
            ],
            Self::Disks => vec![
                ("disk_read", twice(disks.read)),
                ("disk_write", twice(disks.write)),
                ("disk_per_file", half(disks.per_file)),
            ],
            Self::Memory => {
                vec![("memory_bandwidth", twice(network.memory_bandwidth).filter(|_| shared))]
            }
            Self::Latency => vec![
                ("latency", half(network.latency)),
                ("overhead", half(network.overhead)),
                ("hop_latency", half(network.hop_latency)),
                ("barrier_signal", network.barrier_signal.and_then(half)),
            ],
            Self::Barrier => vec![match network.barrier {
                Barrier::Fixed(time) => ("barrier", half(time)),
                Barrier::Periodic(time) => {
                    ("barrier", Some(format!("every {}", Seconds(time.0 / 2.0).exact()).into()))
                }
                Barrier::Central | Barrier::ZooKeeper => {
                    ("barrier_service", half(network.barrier_service))
                }
                Barrier::Dissemination | Barrier::Tree => ("barrier", None),
            }],
            Self::Copies if shared => vec![("local_bandwidth", twice(network.local_bandwidth))],
            Self::LocalLatency if shared => vec![
                ("local_latency", half(network.local_latency)),
                ("local_overhead", half(network.local_overhead)),
                ("local_barrier_signal", network.local_barrier_signal.and_then(half)),
            ],
            Self::Copies | Self::LocalLatency => Vec::new(),
            Self::Failures => {
                vec![("mtbf", faults.mtbf.map(|time| Seconds(2.0 * time.0).exact().into()))]
            }
            Self::Noise => {
                vec![("noise", (faults.noise > 0.0).then(|| (faults.noise / 2.0).into()))]
            }
            Self::SlowNodes => vec![("slow_nodes", (faults.slow_nodes > 0).then(|| 0.into()))],
        };
        changes
            .into_iter()
            .filter_map(|(key, value)| Some((format!("cluster.{key}"), value?)))
            .collect()
    }
}
