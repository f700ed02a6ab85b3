//! The choices that change what a vertex program costs, but not what it computes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which processor owns a vertex. Either way all own equally many, to within one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Partition {
    /// Scattered without regard to the edges, so that about (p − 1)/p of them cross processors.
    #[default]
    Hash,
    /// In blocks of consecutive vertices, which keeps whatever locality the numbering has.
    Range,
}

/// How the vertices' mail is packed into messages, each of which pays the network's overhead.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Bundling {
    /// Not at all: each piece of mail is a message.
    None,
    /// One message for each processor that gets mail.
    #[default]
    Processor,
    /// One message for each other node, where a processor deals it out after a further barrier.
    Host,
}

/// A node that fails once, and loses all that its processors hold in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Failure {
    /// The vertices' superstep in which it fails, from 0.
    pub superstep: u64,
    /// The node, from 0. If there are fewer, the last one fails.
    pub node: usize,
}

/// How to [`run`](super::run) a program. Start from `Options::default()`, and set fields.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// By default, by hash.
    pub partition: Partition,
    /// By default, per processor.
    pub bundling: Bundling,
    /// Whether to use the program's combiner, if it has one. By default, yes.
    pub combiner: bool,
    /// The most supersteps that the vertices compute. By default there is no limit.
    pub cap: Option<u64>,
    /// The supersteps from one checkpoint to the next. The default, 0, takes none.
    pub checkpoint_every: u64,
    /// A failure to inject. All then go back to the last checkpoint, or else to the start.
    pub failure: Option<Failure>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            partition: Partition::default(),
            bundling: Bundling::default(),
            combiner: true,
            cap: None,
            checkpoint_every: 0,
            failure: None,
        }
    }
}
