//! A plan: which node stores which files, and which node compares which pair.

use super::problem::Problem;

/// The number of a node, kept small because there is one for every pair.
pub(crate) type Node = u16;

/// A planner's answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    /// The node of each task, in task order.
    pub owners: Vec<Node>,
    /// The files that each node stores, in rising order.
    pub stored: Vec<Vec<usize>>,
}

impl Plan {
    /// The plan in which each node stores just the files that its tasks use.
    pub fn local(problem: &Problem, owners: Vec<Node>) -> Self {
        Self { stored: needed(problem, &owners), owners }
    }

    /// The files that each node's tasks use, in rising order.
    pub fn needed(&self, problem: &Problem) -> Vec<Vec<usize>> {
        needed(problem, &self.owners)
    }

    /// Each pair of files with its node, in task order.
    pub fn tasks(&self, problem: &Problem) -> impl Iterator<Item = (usize, usize, usize)> {
        problem.pairs().zip(&self.owners).map(|((a, b), &node)| (a, b, usize::from(node)))
    }

    /// The cost of each node's tasks.
    pub fn loads(&self, problem: &Problem) -> Vec<u128> {
        let mut loads = vec![0; problem.nodes()];
        self.tasks(problem).for_each(|(a, b, node)| loads[node] += problem.task_cost(a, b));
        loads
    }

    /// Whether the loads meet the balance rule.
    pub fn is_balanced(&self, problem: &Problem) -> bool {
        let allowed = problem.allowed_loads();
        self.loads(problem).iter().zip(allowed).all(|(load, allowed)| allowed.contains(load))
    }

    /// The size of the files on each node.
    pub fn disk_use(&self, problem: &Problem) -> Vec<u64> {
        let size = |files: &Vec<usize>| files.iter().map(|&file| problem.sizes()[file]).sum();
        self.stored.iter().map(size).collect()
    }

    /// The size of all copies on all nodes.
    pub fn storage(&self, problem: &Problem) -> u64 {
        self.disk_use(problem).iter().sum()
    }

    /// The size of the files on the node that holds most.
    pub fn fullest(&self, problem: &Problem) -> u64 {
        self.disk_use(problem).into_iter().max().unwrap_or(0)
    }
}

fn needed(problem: &Problem, owners: &[Node]) -> Vec<Vec<usize>> {
    let mut used = vec![vec![false; problem.files()]; problem.nodes()];
    for ((a, b), &node) in problem.pairs().zip(owners) {
        used[usize::from(node)][a] = true;
        used[usize::from(node)][b] = true;
    }
    used.iter().map(|used| (0..used.len()).filter(|&file| used[file]).collect()).collect()
}
