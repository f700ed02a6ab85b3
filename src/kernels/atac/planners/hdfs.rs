//! The Hadoop baseline: replicas are placed with no regard to the tasks, which then chase them.

use super::dice::Dice;
use crate::kernels::atac::plan::{Node, Plan};
use crate::kernels::atac::problem::Problem;

const REPLICAS: usize = 3;

/// Each task goes to the node with spare load that holds most of its bytes.
pub(super) fn plan(problem: &Problem, dice: &mut Dice) -> Plan {
    let mut nodes: Vec<usize> = (0..problem.nodes()).collect();
    let mut stored = vec![Vec::new(); nodes.len()];
    let mut replicas = Vec::new();
    for file in 0..problem.files() {
        dice.shuffle(&mut nodes);
        replicas.push(nodes[..REPLICAS.min(nodes.len())].to_vec());
        replicas[file].iter().for_each(|&node| stored[node].push(file));
    }
    let caps = if problem.equal_sizes() { problem.quotas() } else { problem.caps() };
    let mut room: Vec<i128> = caps.iter().map(|&cap| cap as i128).collect();
    let mut owners = vec![0; problem.tasks()];
    for (a, b) in problem.pairs_by_size() {
        let cost = problem.task_cost(a, b) as i128;
        let held = |node: usize, file: usize| {
            if replicas[file].contains(&node) { problem.sizes()[file] } else { 0 }
        };
        let node = (replicas[a].iter().chain(&replicas[b]).copied())
            .filter(|&node| room[node] >= cost)
            .max_by_key(|&node| (held(node, a) + held(node, b), room[node]))
            .or_else(|| (0..room.len()).max_by_key(|&node| room[node]))
            .unwrap_or(0);
        room[node] -= cost;
        owners[problem.task(a, b)] = node as Node;
    }
    Plan { owners, stored }
}
