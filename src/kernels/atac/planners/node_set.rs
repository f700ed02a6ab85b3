//! Sets of nodes as bits.

use std::ops::{BitAnd, BitOr, Sub};

/// A set of nodes numbered below `64 * W`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeSet<const W: usize>([u64; W]);

/// Calls a function that is generic over the width of its sets, with a width that fits the nodes.
macro_rules! with_width {
    ($nodes:expr, $function:ident($($argument:expr),*)) => {
        match $nodes {
            0..=64 => $function::<1>($($argument),*),
            65..=192 => $function::<3>($($argument),*),
            _ => $function::<16>($($argument),*),
        }
    };
}
pub(super) use with_width;

impl<const W: usize> NodeSet<W> {
    pub const EMPTY: Self = Self([0; W]);

    pub fn with(mut self, node: usize) -> Self {
        self.0[node / 64 % W] |= 1 << (node % 64);
        self
    }

    pub fn without(mut self, node: usize) -> Self {
        self.0[node / 64 % W] &= !(1 << (node % 64));
        self
    }

    pub fn contains(self, node: usize) -> bool {
        self.0[node / 64 % W] >> (node % 64) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// Whether there are two nodes or more.
    pub fn has_several(self) -> bool {
        self.first().is_some_and(|node| !self.without(node).is_empty())
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.first().inspect(|&node| self = self.without(node)))
    }
}

impl<const W: usize> FromIterator<usize> for NodeSet<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(nodes: I) -> Self {
        nodes.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl<const W: usize> BitAnd for NodeSet<W> {
    type Output = Self;
    fn bitand(mut self, other: Self) -> Self {
        (0..W).for_each(|word| self.0[word] &= other.0[word]);
        self
    }
}

impl<const W: usize> BitOr for NodeSet<W> {
    type Output = Self;
    fn bitor(mut self, other: Self) -> Self {
        (0..W).for_each(|word| self.0[word] |= other.0[word]);
        self
    }
}

impl<const W: usize> Sub for NodeSet<W> {
    type Output = Self;
    fn sub(mut self, other: Self) -> Self {
        (0..W).for_each(|word| self.0[word] &= !other.0[word]);
        self
    }
}
