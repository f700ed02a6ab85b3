//! How programs use the network: when they wait, and what their MPI library does.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::Keys;
use crate::error::Result;
use crate::trace::{Collective, Library};
use crate::units::Bytes;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Messaging {
    /// What a kernel's processors wait for in each superstep.
    #[serde(default)]
    pub sync: Synchrony,
    /// Whose rules choose a collective's algorithm. Left out, the recorded library's, or MPICH's.
    pub mpi: Option<Library>,
    /// The algorithm for a collective, whatever the library's rules say.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub collectives: BTreeMap<Collective, Algorithm>,
    /// A larger message of a recording waits for its receive, and pays for a handshake. Left
    /// out, it is 64 KiB, or without limit for a program recorded under MPICH.
    pub eager_limit: Option<Bytes>,
    /// The most messages that a node can send, or receive, in a second.
    pub message_rate: Option<f64>,
}

/// What a kernel's processors wait for in each superstep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Synchrony {
    /// Transfers start when the slowest processor has arrived, and a barrier follows.
    #[default]
    Bulk,
    /// Each processor sends when its own work ends, and a barrier follows.
    Early,
    /// Each sends when its own work ends, and waits only for what it sends and receives.
    #[serde(alias = "neighbors")]
    Neighbours,
}

/// A way to carry out a collective.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Algorithm {
    Linear,
    Chain,
    Binary,
    Binomial,
    Knomial,
    Dissemination,
    #[serde(alias = "recursive-doubling", alias = "recursive_doubling")]
    Doubling,
    #[serde(alias = "recursive-halving", alias = "recursive_halving")]
    Halving,
    Rabenseifner,
    Ring,
    Bruck,
    Neighbour,
    Pairwise,
    Scattered,
    ScatterDoubling,
    ScatterRing,
    Rooted,
}

impl fmt::Display for Algorithm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl Algorithm {
    /// Those that can carry out `collective`.
    pub fn of(collective: Collective) -> &'static [Self] {
        use Algorithm::*;
        use Collective::*;
        match collective {
            Barrier => &[Dissemination, Doubling, Binomial, Linear],
            Bcast => &[Binomial, ScatterDoubling, ScatterRing, Binary, Knomial, Chain, Linear],
            Reduce => &[Binomial, Rabenseifner, Binary, Chain, Linear],
            Allreduce => &[Doubling, Rabenseifner, Ring, Rooted, Linear],
            Gather | Scatter => &[Binomial, Linear],
            Gatherv | Scatterv => &[Linear],
            Allgather | Allgatherv => &[Doubling, Bruck, Ring, Neighbour, Rooted],
            Alltoall => &[Bruck, Scattered, Pairwise, Linear],
            Alltoallv => &[Scattered, Pairwise, Linear],
            ReduceScatter => &[Halving, Pairwise, Ring, Rooted],
            Scan => &[Doubling, Chain, Linear],
        }
    }
}

impl Messaging {
    pub(super) fn validate(&self, keys: Keys<'_>) -> Result<()> {
        if let Some(rate) = self.message_rate.filter(|rate| !(1e-3..=1e15).contains(rate)) {
            let remedy = "give a number of messages a second, such as 5e6";
            return keys.refuse("message_rate", &format!("cannot be {rate}"), remedy);
        }
        for (&collective, algorithm) in &self.collectives {
            let known = Algorithm::of(collective);
            if !known.contains(algorithm) {
                let names: Vec<String> = known.iter().map(Algorithm::to_string).collect();
                return keys.refuse(
                    &format!("collectives.{collective}"),
                    &format!("cannot be \"{algorithm}\""),
                    &format!("use one of: {}", names.join(", ")),
                );
            }
        }
        Ok(())
    }
}
