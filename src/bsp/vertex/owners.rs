//! From a vertex to its owner and its slot there, and back, without a table.

use super::Partition;

/// A partition of n vertices over p processors.
///
/// The hash deals out each run of p consecutive vertices from a hashed starting processor. Unlike
/// `hash(id) % p` that can be inverted, so a processor lists its vertices without trying them all.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Owners {
    partition: Partition,
    vertices: u32,
    processors: u32,
}

impl Owners {
    pub fn new(partition: Partition, vertices: u32, processors: usize) -> Self {
        Self { partition, vertices, processors: processors as u32 }
    }

    pub fn vertices(self) -> u32 {
        self.vertices
    }

    /// The most vertices that any processor has.
    pub fn slots(self) -> usize {
        self.vertices.div_ceil(self.processors) as usize
    }

    pub fn owner(self, vertex: u32) -> u32 {
        let p = self.processors;
        match self.partition {
            Partition::Hash => wrap(vertex % p + self.first_dealt(vertex / p), p),
            Partition::Range => {
                (((u64::from(vertex) + 1) * u64::from(p) - 1) / u64::from(self.vertices)) as u32
            }
        }
    }

    /// For the vertices of `owner`, the position of each among them.
    pub fn slot_on(self, owner: u32) -> impl Fn(u32) -> u32 {
        let start = self.block_start(owner);
        move |vertex| match self.partition {
            Partition::Hash => vertex / self.processors,
            Partition::Range => vertex - start,
        }
    }

    /// The vertices of `owner`, in ascending order, which is that of their slots.
    pub fn owned_by(self, owner: u32) -> Vec<u32> {
        let p = self.processors;
        match self.partition {
            Partition::Hash => (0..self.slots() as u32)
                .filter_map(|run| (run * p).checked_add(wrap(owner + p - self.first_dealt(run), p)))
                .filter(|&vertex| vertex < self.vertices)
                .collect(),
            Partition::Range => (self.block_start(owner)..self.block_start(owner + 1)).collect(),
        }
    }

    fn block_start(self, owner: u32) -> u32 {
        (u64::from(self.vertices) * u64::from(owner) / u64::from(self.processors)) as u32
    }

    fn first_dealt(self, run: u32) -> u32 {
        let spread = u64::from(run).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (spread ^ spread >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32;
        ((hash * u64::from(self.processors)) >> 32) as u32
    }
}

/// `value % p` for a value below 2p.
fn wrap(value: u32, p: u32) -> u32 {
    value.min(value.wrapping_sub(p))
}
