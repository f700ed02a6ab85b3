//! Lower bounds on the storage of any balanced plan whose reads are all local.

use super::problem::{Cost, Problem};

/// No such plan stores less than this. The bound counts only; it is seldom reached.
pub(crate) fn least_storage(problem: &Problem) -> u64 {
    match problem.tasks() {
        0 => 0,
        _ if problem.equal_sizes() => least_copies(problem) * problem.sizes()[0],
        _ => least_unequal(problem).max(problem.total_size()),
    }
}

/// The fewest files that make `tasks` pairs.
pub(crate) fn files_for(tasks: u128) -> u64 {
    let near = (2 * tasks).isqrt();
    (near..).find(|files| files * files.saturating_sub(1) / 2 >= tasks).unwrap_or(near) as u64
}

fn least_copies(problem: &Problem) -> u64 {
    let allowed = problem.allowed_loads();
    let floors: u128 = allowed.iter().map(|load| load.start()).sum();
    // The tasks left over go where one more needs the fewest further files.
    let mut further: Vec<u64> = allowed
        .iter()
        .filter(|load| load.start() < load.end())
        .map(|load| files_for(*load.end()) - files_for(*load.start()))
        .collect();
    further.sort_unstable();
    allowed.iter().map(|load| files_for(*load.start())).sum::<u64>()
        + further.iter().take((problem.work() - floors) as usize).sum::<u64>()
}

/// A node's least storage is concave in its load, so the total is least with the largest nodes full.
fn least_unequal(problem: &Problem) -> u64 {
    let smallest = problem.sizes().iter().copied().min().unwrap_or(1) as f64;
    let factor = if problem.cost() == Cost::Product { 2.0 } else { smallest };
    let mut caps = problem.caps();
    caps.sort_unstable_by(|a, b| b.cmp(a));
    let (mut left, mut storage) = (problem.work(), 0.0);
    for cap in caps {
        let load = cap.min(left);
        left -= load;
        if load > 0 {
            storage += (smallest + (smallest * smallest + 4.0 * factor * load as f64).sqrt()) / 2.0;
        }
    }
    (storage * (1.0 - 1e-12)).ceil() as u64
}
