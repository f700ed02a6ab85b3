//! Shows from small digests that the output is the sorted permutation of the input.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Stands for a collection of keys, whatever their order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bag {
    count: u64,
    /// The sum of a hash of each key.
    sum: u64,
}

impl Bag {
    pub fn of(keys: &[f64]) -> Self {
        let hash = |key: &f64| xxhash_rust::xxh3::xxh3_64(&key.to_le_bytes());
        Self { count: keys.len() as u64, sum: keys.iter().map(hash).fold(0, u64::wrapping_add) }
    }

    fn join(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum.wrapping_add(other.sum) }
    }
}

/// One stretch of the output.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Stretch {
    bag: Bag,
    ascending: bool,
    ends: Option<(f64, f64)>,
    /// Empty unless the run saves.
    pub keys: Vec<f64>,
}

impl Stretch {
    pub fn of(keys: &[f64], keep: bool) -> Self {
        Self {
            bag: Bag::of(keys),
            ascending: keys.is_sorted(),
            ends: keys.first().copied().zip(keys.last().copied()),
            keys: if keep { keys.to_vec() } else { Vec::new() },
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Digest {
    pub(super) input: Bag,
    /// The keys that this processor merged.
    pub(super) merged: u64,
    /// What it holds at the end: after a gather, all or nothing.
    pub(super) output: Vec<Stretch>,
}

pub(super) fn sorted_permutation(
    digests: &[Digest],
    sequential: Option<&Digest>,
    n: u64,
) -> Result<()> {
    let stretches = || digests.iter().flat_map(|digest| &digest.output);
    let input = digests.iter().map(|digest| digest.input).fold(Bag::default(), Bag::join);
    let output = stretches().map(|stretch| stretch.bag).fold(Bag::default(), Bag::join);
    let ends =
        stretches().filter_map(|stretch| stretch.ends).flat_map(|(first, last)| [first, last]);
    if input.count != n || sequential.is_some_and(|sequential| sequential.input != input) {
        Err(Error::failed("the processors' shares do not make up the input"))
    } else if output != input {
        Err(Error::failed("its keys are not those of the input"))
    } else if !stretches().all(|stretch| stretch.ascending) || !ends.is_sorted() {
        Err(Error::failed("its keys are out of order"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(outputs: [&[f64]; 2]) -> Result<()> {
        let digest = |input: &[f64], output| Digest {
            input: Bag::of(input),
            merged: 0,
            output: vec![Stretch::of(output, false)],
        };
        sorted_permutation(
            &[digest(&[3.0, 1.0], outputs[0]), digest(&[2.0, 2.0], outputs[1])],
            None,
            4,
        )
    }

    #[test]
    fn only_the_sorted_permutation_passes() {
        assert!(check([&[1.0], &[2.0, 2.0, 3.0]]).is_ok());
        assert!(
            check([&[1.0, 1.0], &[3.0, 3.0]])
                .unwrap_err()
                .message()
                .contains("not those of the input")
        );
        assert!(
            check([&[1.0, 2.0], &[3.0]]).unwrap_err().message().contains("not those of the input")
        );
        assert!(check([&[1.0, 3.0], &[2.0, 2.0]]).unwrap_err().message().contains("out of order"));
        assert!(
            check([&[], &[1.0, 3.0, 2.0, 2.0]]).unwrap_err().message().contains("out of order")
        );
    }
}
