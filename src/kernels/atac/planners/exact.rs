//! Branch and bound over the files' sets of nodes, with a flow to test for balance.

use super::Request;
use super::assign::assign;
use super::demand::{Demand, Mass};
use super::flow::Flow;
use super::node_set::NodeSet;
use crate::kernels::atac::bound;
use crate::kernels::atac::plan::{Node, Plan};
use crate::kernels::atac::problem::Problem;

/// The time limit is counted in steps, about this many to a second, so that plans repeat.
const STEPS_PER_SECOND: f64 = 5e8;
/// With more files or nodes than this, the search could not get anywhere.
const MOST: usize = 63;

type Set = NodeSet<1>;

/// The best plan found from `known` on, and whether it is proved that none stores less.
pub(super) fn improve(problem: &Problem, known: Plan, request: &Request) -> (Plan, bool) {
    let disk = request.disk.unwrap_or(u64::MAX);
    let valid = known.is_balanced(problem) && known.fullest(problem) <= disk;
    let least = if valid { known.storage(problem) } else { u64::MAX };
    let proved = least <= bound::least_storage(problem);
    if proved || problem.files().max(problem.nodes()) > MOST {
        return (known, proved);
    }
    let demand = Demand::new(problem);
    let order = problem.by_size();
    // Unequal sizes are rounded for the flow, which must not refuse what the exact rule allows.
    let allowance = if problem.equal_sizes() { 1.0 } else { 1.0 + 1e-5 };
    let caps: Vec<i64> =
        problem.caps().iter().map(|&cap| demand.scaled(cap as f64 * allowance)).collect();
    let fewest = |load: &std::ops::RangeInclusive<u128>| bound::files_for(*load.start());
    let mut search = Search {
        problem,
        masses: order.iter().map(|&file| demand.mass(&[file])).collect(),
        sizes: order.iter().map(|&file| problem.sizes()[file]).collect(),
        needs: problem
            .allowed_loads()
            .iter()
            .map(|load| fewest(load) * problem.sizes()[0])
            .collect(),
        demand,
        order,
        disk,
        sets: Vec::new(),
        disk_use: vec![0; problem.nodes()],
        flow: Flow::new(&caps),
        most_steps: (request.time_limit.0 * STEPS_PER_SECOND) as u64,
        best: known,
        least,
    };
    let alike =
        (1..problem.nodes()).filter(|&node| problem.speeds()[node] == problem.speeds()[node - 1]);
    search.branch(alike.fold(0, |bits, node| bits | 1 << node), 1);
    let proved = search.least < u64::MAX && search.has_time();
    (search.best, proved)
}

struct Search<'a> {
    problem: &'a Problem,
    demand: Demand<'a>,
    /// The files from the largest down, with their masses and sizes, and the sets chosen so far.
    order: Vec<usize>,
    masses: Vec<Mass>,
    sizes: Vec<u64>,
    sets: Vec<Set>,
    disk: u64,
    disk_use: Vec<u64>,
    /// What each node must store to reach the floor of the balance rule.
    needs: Vec<u64>,
    flow: Flow<1>,
    most_steps: u64,
    best: Plan,
    least: u64,
}

impl Search<'_> {
    fn has_time(&self) -> bool {
        self.flow.steps < self.most_steps
    }

    /// Tries each set, from `bits` on, for the next file. A node in `twins` is so far no different
    /// from the one before it, and is used only together with that one. Files of one size take their
    /// sets in rising order. Both rules only leave out renumberings of other placements.
    fn branch(&mut self, twins: u64, mut bits: u64) {
        let (rank, nodes) = (self.sets.len(), self.problem.nodes());
        let Some(&size) = self.sizes.get(rank) else { return self.try_leaf() };
        let alike = self.sizes[rank..].iter().filter(|&&other| other == size).count();
        let floor =
            self.disk_use.iter().sum::<u64>() + self.sizes[rank + alike..].iter().sum::<u64>();
        while bits < 1 << nodes
            && self.has_time()
            && floor + u64::from(bits.count_ones()) * alike as u64 * size < self.least
        {
            self.flow.steps += 4;
            if bits & twins & !(bits << 1) == 0 {
                let set: Set = (0..nodes).filter(|node| bits >> node & 1 == 1).collect();
                self.flow.steps += (nodes + rank) as u64;
                if self.sets.iter().all(|other| other.meets(set)) {
                    self.enter(set);
                    if self.is_promising() {
                        self.branch(twins & !(bits ^ bits << 1), if alike > 1 { bits } else { 1 });
                    }
                    self.leave(set);
                }
            }
            bits = next_set(bits, nodes);
        }
    }

    fn enter(&mut self, set: Set) {
        let rank = self.sets.len();
        for (&other, &mass) in self.sets.iter().zip(&self.masses) {
            self.flow.add(set & other, self.demand.between(self.masses[rank], mass));
        }
        set.iter().for_each(|node| self.disk_use[node] += self.sizes[rank]);
        self.sets.push(set);
    }

    fn leave(&mut self, set: Set) {
        self.sets.pop();
        let rank = self.sets.len();
        for (&other, &mass) in self.sets.iter().zip(&self.masses) {
            self.flow.remove(set & other, self.demand.between(self.masses[rank], mass));
        }
        set.iter().for_each(|node| self.disk_use[node] -= self.sizes[rank]);
    }

    fn is_promising(&mut self) -> bool {
        let left: u64 = self.sizes[self.sets.len()..].iter().sum();
        let nodes = || self.disk_use.iter().zip(&self.needs);
        nodes().all(|(&used, &need)| used <= self.disk && used + left >= need)
            && nodes().map(|(&used, &need)| used.max(need)).sum::<u64>() < self.least
            && self.flow.balance() == 0
    }

    fn try_leaf(&mut self) {
        let problem = self.problem;
        let mut holders = self.sets.clone();
        self.order.iter().zip(&self.sets).for_each(|(&file, &set)| holders[file] = set);
        self.flow.steps += 200 * problem.tasks() as u64;
        let mut plan = Plan::local(problem, assign(problem, &holders));
        // With equal sizes the flow is exact. Otherwise whole tasks may fit in some other way.
        if !problem.equal_sizes() && !plan.is_balanced(problem) {
            let mut pairs: Vec<_> = problem.pairs_by_size().collect();
            pairs.sort_by_key(|&(a, b)| (holders[a] & holders[b]).has_several());
            self.pack(&pairs, &holders, &mut problem.caps(), &mut plan.owners);
            plan = Plan::local(problem, plan.owners);
        }
        if plan.is_balanced(problem) && plan.storage(problem) < self.least {
            (self.least, self.best) = (plan.storage(problem), plan);
        }
    }

    /// Tries every way to fit `pairs` into the `room` on their common nodes, until one works.
    fn pack(
        &mut self,
        pairs: &[(usize, usize)],
        holders: &[Set],
        room: &mut [u128],
        owners: &mut [Node],
    ) -> bool {
        let Some((&(a, b), rest)) = pairs.split_first() else { return true };
        let cost = self.problem.task_cost(a, b);
        (holders[a] & holders[b]).iter().any(|node| {
            self.flow.steps += 4;
            if room[node] < cost || !self.has_time() {
                return false;
            }
            room[node] -= cost;
            owners[self.problem.task(a, b)] = node as Node;
            let fits = self.pack(rest, holders, room, owners);
            room[node] += cost;
            fits
        })
    }
}

/// The set after `bits` in order of size, then of value (Gosper's step).
fn next_set(bits: u64, nodes: usize) -> u64 {
    let carried = bits + (bits & bits.wrapping_neg());
    match carried | (bits ^ carried) >> 2 >> bits.trailing_zeros() {
        next if next < 1 << nodes => next,
        _ => u64::MAX >> (63 - bits.count_ones()),
    }
}
