//! A value for each processor, at a cost that follows how many are touched and not how many there are.

use rustc_hash::FxHashMap;

pub(crate) enum PerProcessor<T> {
    Dense(Vec<T>),
    Sparse(FxHashMap<usize, T>),
}

impl<T: Copy + Default> PerProcessor<T> {
    /// For so many `processors`, and about so many `uses`.
    pub fn new(processors: usize, uses: usize) -> Self {
        match uses < processors / 32 {
            true => Self::Sparse(FxHashMap::default()),
            false => Self::Dense(vec![T::default(); processors]),
        }
    }

    #[inline]
    pub fn at(&mut self, processor: usize) -> &mut T {
        match self {
            Self::Dense(values) => &mut values[processor],
            Self::Sparse(values) => values.entry(processor).or_default(),
        }
    }
}
