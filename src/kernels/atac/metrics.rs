//! How good a plan is.

use super::bound;
use super::plan::Plan;
use super::problem::Problem;

/// A plan's figures.
#[derive(Clone, Debug)]
pub(crate) struct Metrics {
    /// The size of all copies.
    pub storage: u64,
    pub copies: usize,
    /// No balanced plan with local reads stores less.
    pub lower_bound: u64,
    /// The share of a full copy on every node that is not stored.
    pub saving: f64,
    /// The share of the bytes that a node needs which it also stores, averaged over the busy nodes.
    pub locality: f64,
    /// The size of the files on the node that holds most.
    pub fullest: u64,
    /// The latest finish, over the time at which all nodes would finish together.
    pub load_ratio: f64,
    /// The publication's grade: `perfect`, `approximate` (within one task) or `unbalanced`.
    pub balance: &'static str,
    /// Whether the loads meet the balance rule.
    pub balanced: bool,
}

impl Metrics {
    pub fn of(problem: &Problem, plan: &Plan) -> Self {
        let (storage, loads) = (plan.storage(problem), plan.loads(problem));
        Self {
            storage,
            copies: plan.stored.iter().map(Vec::len).sum(),
            lower_bound: bound::least_storage(problem),
            saving: saving(problem, storage),
            locality: locality(problem, plan),
            fullest: plan.fullest(problem),
            load_ratio: load_ratio(problem, &loads),
            balance: grade(problem, &loads),
            balanced: plan.is_balanced(problem),
        }
    }
}

/// What `storage` saves over a full copy on every node.
pub(crate) fn saving(problem: &Problem, storage: u64) -> f64 {
    1.0 - storage as f64 / (problem.nodes() as f64 * problem.total_size() as f64)
}

/// The largest of `loads` relative to its node's share; 1 if there is no work.
pub(crate) fn load_ratio(problem: &Problem, loads: &[u128]) -> f64 {
    let busy = loads.iter().zip(problem.shares()).filter(|(load, _)| **load > 0);
    busy.map(|(&load, share)| load as f64 / share).fold(1.0, f64::max)
}

fn grade(problem: &Problem, loads: &[u128]) -> &'static str {
    let beyond = || loads.iter().zip(problem.shares()).map(|(&load, share)| load as f64 - share);
    let spread = beyond().fold(f64::MIN, f64::max) - beyond().fold(f64::MAX, f64::min);
    match spread - 1e-6 {
        ..0.0 => "perfect",
        spread if spread <= problem.largest_task() as f64 => "approximate",
        _ => "unbalanced",
    }
}

fn locality(problem: &Problem, plan: &Plan) -> f64 {
    let size = |file: &usize| problem.sizes()[*file] as f64;
    let local = |(needed, stored): (&Vec<usize>, &Vec<usize>)| {
        let missing = needed.iter().filter(|file| stored.binary_search(file).is_err());
        1.0 - missing.map(size).sum::<f64>() / needed.iter().map(size).sum::<f64>()
    };
    let needed = plan.needed(problem);
    let busy = needed.iter().zip(&plan.stored).filter(|(needed, _)| !needed.is_empty());
    let shares: Vec<f64> = busy.map(local).collect();
    if shares.is_empty() { 1.0 } else { shares.iter().sum::<f64>() / shares.len() as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::atac::problem::Cost;

    #[test]
    fn figures_match_a_hand_calculation() {
        // Node 0 compares (0, 1) and (0, 2), for 3 + 4; node 1 compares (1, 2), for 5, without file 2.
        let problem = Problem::new(vec![1, 2, 3], vec![1.0; 2], Cost::Sum).unwrap();
        let plan = Plan { owners: vec![0, 0, 1], stored: vec![vec![0, 1, 2], vec![1]] };
        let metrics = Metrics::of(&problem, &plan);
        assert_eq!((metrics.storage, metrics.copies, metrics.fullest), (8, 4, 6));
        assert_eq!(metrics.saving, 1.0 - 8.0 / 12.0);
        assert_eq!(metrics.locality, (1.0 + 2.0 / 5.0) / 2.0);
        assert_eq!(metrics.load_ratio, 7.0 / 6.0);
        assert_eq!((metrics.balance, metrics.balanced), ("approximate", false));
    }
}
