//! The random choices of the planners.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::node_set::NodeSet;
use crate::random;

/// A seeded source of choices.
#[derive(Clone)]
pub(super) struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(random::stream(seed, u64::MAX))
    }

    /// Dice for a search that runs beside this one.
    pub fn fork(&mut self) -> Self {
        Self::new(self.0.next_u64())
    }

    /// A number below `bound`, which is from 1 to 2^32.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    /// Two different numbers below `bound`, which is 2 or more.
    pub fn two_below(&mut self, bound: usize) -> (usize, usize) {
        let (first, second) = (self.below(bound), self.below(bound - 1));
        (first, second + usize::from(second >= first))
    }

    pub fn unit(&mut self) -> f64 {
        random::open_unit(&mut self.0)
    }

    /// How much worse a move may be and still be taken by an annealer at `temperature`.
    pub fn tolerance(&mut self, temperature: f64) -> f64 {
        -temperature * libm::log(self.unit())
    }

    pub fn one_of<const W: usize>(&mut self, nodes: NodeSet<W>) -> Option<usize> {
        nodes.iter().nth(self.below(nodes.len().max(1)))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

/// The value at `progress`, from 0 to 1, of a geometric schedule.
pub(super) fn schedule((first, last): (f64, f64), progress: f64) -> f64 {
    first * libm::pow(last / first, progress)
}
