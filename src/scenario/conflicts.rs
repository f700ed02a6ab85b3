//! Refuses settings that are each sound, but cannot hold together.

use super::Point;
use super::draft::Draft;
use crate::cluster::{Barrier, Cluster, Kind};
use crate::error::{Error, Result};

type Condition = fn(&Cluster) -> bool;

/// Each key that acts only under a condition, with that condition and the key that meets it.
const DEPENDENT: [(&str, Condition, &str, &str); 6] = [
    ("uplink", |cluster| cluster.network.racks > 1, "in a cluster of one rack", "racks"),
    ("uplink_limiter", |cluster| cluster.network.racks > 1, "in a cluster of one rack", "racks"),
    ("core_backbone", |cluster| cluster.network.racks > 1, "in a cluster of one rack", "racks"),
    ("slowdown", |cluster| cluster.faults.slow_nodes > 0, "without slow nodes", "slow_nodes"),
    ("noise_distribution", |cluster| cluster.faults.noise > 0.0, "without noise", "noise"),
    (
        "barrier_service",
        |cluster| matches!(cluster.network.barrier, Barrier::Central | Barrier::ZooKeeper),
        "unless the barrier is central or zookeeper",
        "barrier",
    ),
];

impl Draft {
    pub fn refuse_conflicts(&self, points: &[Point]) -> Result<()> {
        self.refuse_idle_keys(points)?;
        self.refuse_keys_of_other_shapes(points)?;
        self.refuse_shares_of_g()?;
        self.refuse_grouped_counts(&points[0])
    }

    /// Whether the user varies `key` now. What stored results vary has already been run.
    fn is_varied(&self, key: &str) -> bool {
        self.is_asked(key) && (self.stored.is_none() || self.is_set(key))
    }

    fn refuse_idle_keys(&self, points: &[Point]) -> Result<()> {
        for (file, key) in self.replaced_by_files() {
            if self.is_varied(&key) {
                return Err(Error::setting(&key, format!("`{key}` has no effect beside `{file}`"))
                    .help(format!(
                        "it describes generated input; leave out one of `{key}` and `{file}`"
                    )));
            }
        }
        for (name, acts, unmet, needed) in DEPENDENT {
            let (key, needed) = (format!("cluster.{name}"), format!("cluster.{needed}"));
            // The others may stand in a file to be switched on later, but an uplink is hardware.
            let written =
                name == "uplink" && self.stored.is_none() && !self.values(&key).is_empty();
            let meant = (written || self.is_varied(&key)) && !self.is_set(&needed);
            if meant && !points.iter().any(|point| acts(&point.cluster)) {
                return Err(Error::setting(&key, format!("`{key}` has no effect {unmet}"))
                    .help(format!("set `{needed}` too, or leave this key out")));
            }
        }
        Ok(())
    }

    /// A shape that is chosen by `--set` may leave the file's keys idle, but not those set with it.
    fn refuse_keys_of_other_shapes(&self, points: &[Point]) -> Result<()> {
        for (kind, name) in
            Kind::ALL.iter().flat_map(|kind| kind.keys().iter().map(move |name| (kind, name)))
        {
            let key = format!("cluster.{name}");
            let chosen = self.is_set("cluster.topology") || self.is_set("cluster.model");
            let written = self.stored.is_none()
                && !chosen
                && self.values(&key).iter().any(|value| value.as_integer() != Some(1));
            let is_read =
                points.iter().any(|point| point.cluster.shape.topology.keys().contains(name));
            if (written || self.is_varied(&key)) && !is_read {
                let message = format!(
                    "`{key}` has no effect on a {}",
                    points[0].cluster.shape.topology.name()
                );
                return Err(Error::setting(&key, message)
                    .help(format!("set topology = \"{}\", or leave this key out", kind.name())));
            }
        }
        Ok(())
    }

    fn refuse_shares_of_g(&self) -> Result<()> {
        let gives = |key: &str| !self.values(key).is_empty();
        if self.is_swept("cluster.g") && self.is_swept("cluster.bandwidth") {
            return Err(Error::setting(
                "cluster.g",
                "`g` and `bandwidth` both set the link's rate",
            )
            .help("keep one of them"));
        }
        for (key, neutral) in [("cluster.efficiency", 1.0), ("cluster.acknowledgements", 0.0)] {
            let differs =
                self.values(key).iter().any(|value| value.to_string().parse() != Ok(neutral));
            let g_holds = gives("cluster.g") && !self.is_swept("cluster.bandwidth");
            if g_holds && differs && self.stored.is_none() && !self.is_asked(key) {
                return Err(Error::setting(
                    key,
                    format!("`g` is the whole cost of a byte, which `{key}` would change"),
                )
                .help("leave it out, or give `bandwidth` in place of `g`"));
            }
        }
        Ok(())
    }

    /// To TOML `4.000` is 4, but half the world writes four thousand so.
    fn refuse_grouped_counts(&self, point: &Point) -> Result<()> {
        let counts = point.program.keys.iter().filter(|(_, value)| value.is_integer());
        let mut keys =
            counts.map(|(name, _)| format!("kernel.{name}")).chain(["processors".into()]);
        let grouped = keys.find(|key| {
            let set = self.overrides.iter().rfind(|set| set.key == *key);
            let typed = set.map(|set| set.argument.as_str()).or(self.document.typed(key));
            typed.is_some_and(|typed| typed.ends_with(".000"))
        });
        grouped.map_or(Ok(()), |key| {
            Err(Error::setting(&key, format!("`{key}` may have a thousands separator"))
                .help("write a count without a point: 4, 4000 or 4_000"))
        })
    }
}
