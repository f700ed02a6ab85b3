//! The sequences to compare: the user's, or relatives of one random ancestor.

use std::borrow::Cow;

use rand::Rng;

use super::inventory::Inventory;
use crate::random;

const BASES: [u8; 4] = *b"ACGT";

/// Where the letters come from.
pub(super) enum Letters {
    Read(Vec<Vec<u8>>),
    /// Any two sequences differ in about the share `divergence` of their letters.
    Generated {
        seed: u64,
        divergence: f64,
    },
}

impl Letters {
    /// The sequence number `file`, which has `length` letters.
    pub fn of(&self, file: usize, length: u64) -> Cow<'_, [u8]> {
        match *self {
            Self::Read(ref sequences) => Cow::Borrowed(&sequences[file]),
            Self::Generated { seed, divergence } => {
                let mut ancestor = random::stream(seed, 0);
                let mut own = random::stream(seed, 2 + file as u64);
                let letter = |_| {
                    let mutates = random::open_unit(&mut own) < divergence / 2.0;
                    let change = if mutates { 1 + own.next_u32() % 3 } else { 0 };
                    BASES[(ancestor.next_u32().wrapping_add(change) % 4) as usize]
                };
                Cow::Owned((0..length).map(letter).collect())
            }
        }
    }
}

/// Names and lengths for generated sequences, within the share `spread` of `length` either way.
pub(super) fn generated(files: usize, length: u64, spread: f64, seed: u64) -> Inventory {
    let mut generator = random::stream(seed, 1);
    let mut factor = || 1.0 + spread * (2.0 * random::open_unit(&mut generator) - 1.0);
    Inventory {
        names: (0..files).map(|file| format!("seq{file}")).collect(),
        sizes: (0..files).map(|_| ((length as f64 * factor()).round() as u64).max(1)).collect(),
    }
}
