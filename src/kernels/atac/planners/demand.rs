//! A problem's work in the whole units that flows use, between groups of files.

use crate::kernels::atac::problem::{Cost, Problem};

/// Sizes are scaled to about this total, so that any sum of their products fits in 63 bits.
const SCALED_TOTAL: f64 = (1u64 << 30) as f64;

/// Measures the work among files, and the nodes' capacity for it, on one scale.
pub(super) struct Demand<'a> {
    pub problem: &'a Problem,
    weights: Vec<i64>,
}

/// What the work of a group of files depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Mass {
    count: i64,
    weight: i64,
    squares: i64,
}

impl<'a> Demand<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let scale = SCALED_TOTAL / problem.total_size() as f64;
        let weight = |&size: &u64| ((size as f64 * scale).round() as i64).max(1);
        let weights = if problem.equal_sizes() {
            vec![1; problem.files()]
        } else {
            problem.sizes().iter().map(weight).collect()
        };
        Self { problem, weights }
    }

    pub fn mass(&self, files: &[usize]) -> Mass {
        let weights = || files.iter().map(|&file| self.weights[file]);
        Mass {
            count: files.len() as i64,
            weight: weights().sum(),
            squares: weights().map(|weight| weight * weight).sum(),
        }
    }

    fn is_sum(&self) -> bool {
        self.problem.cost() == Cost::Sum && !self.problem.equal_sizes()
    }

    /// The work of the pairs with one file in each of two groups.
    pub fn between(&self, a: Mass, b: Mass) -> i64 {
        if self.is_sum() { a.count * b.weight + b.count * a.weight } else { a.weight * b.weight }
    }

    /// The work of the pairs inside a group.
    pub fn within(&self, group: Mass) -> i64 {
        if self.is_sum() {
            (group.count - 1) * group.weight
        } else {
            (group.weight * group.weight - group.squares) / 2
        }
    }

    pub fn total(&self) -> i64 {
        self.within(self.mass(&self.problem.by_size()))
    }

    /// A `load` of the problem on this scale.
    pub fn scaled(&self, load: f64) -> i64 {
        (load * (self.total() as f64 / self.problem.work() as f64)).ceil() as i64
    }

    /// What a flow may put on each node. Flows split tasks, so with unequal sizes they stay a little
    /// under the balance rule, and leave room to make the tasks whole again.
    pub fn capacities(&self) -> Vec<i64> {
        let problem = self.problem;
        if problem.equal_sizes() {
            return problem.quotas().iter().map(|&quota| quota as i64).collect();
        }
        let scale = self.total() as f64 / problem.work() as f64;
        let mean_task = problem.work() as f64 / problem.tasks() as f64;
        let capacity = |(cap, share): (u128, f64)| {
            let slack = (cap as f64 - share).max(0.0);
            let margin = (10.0 * mean_task).clamp(0.05 * slack, 0.5 * slack);
            ((share * (1.0 + 1e-12) + slack - margin) * scale).ceil() as i64
        };
        problem.caps().into_iter().zip(problem.shares()).map(capacity).collect()
    }
}
