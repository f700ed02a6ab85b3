//! A placement with its storage and its flow of work, kept up to date as bundles move.

use super::Goal;
use super::placement::Placement;
use crate::kernels::atac::planners::flow::Flow;
use crate::kernels::atac::planners::node_set::NodeSet;

/// Bottlenecks remembered. Each gives a bound that refuses most bad moves without a flow.
const CUTS: usize = 4;
/// The charge for a byte above a node's disk, in bytes of storage.
const OVERFILL: f64 = 3.0;

/// What a search charges, in bytes of storage, for what is still wrong with a placement.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    /// For a unit of work that finds no room.
    pub overload: f64,
    /// For each byte of the smaller of two bundles that do not meet.
    pub gap: f64,
}

/// The parts of a placement's score that need no flow.
#[derive(Clone, Copy, Default)]
struct Totals {
    storage: i64,
    overfill: i64,
    /// Over the pairs of bundles that do not meet: the smaller one's size, and their work.
    gaps: i64,
    stranded: i64,
}

/// Work whose choice of nodes a move changes.
struct Shift<const W: usize> {
    from: NodeSet<W>,
    to: NodeSet<W>,
    amount: i64,
}

/// A set of nodes, and by how much the work that only they can do exceeds their capacity.
type Cut<const W: usize> = (NodeSet<W>, i64);

/// A placement under search.
pub(super) struct State<'a, const W: usize> {
    pub goal: &'a Goal<'a>,
    pub sets: Vec<NodeSet<W>>,
    pub sizes: Vec<i64>,
    pub flow: Flow<W>,
    /// The node whose capacity each node has at present.
    pub roles: Vec<usize>,
    /// The work between every two bundles, and within each, row by row.
    work: Vec<i64>,
    disk_use: Vec<i64>,
    totals: Totals,
    overload: i64,
    cuts: Vec<Cut<W>>,
    shifts: Vec<Shift<W>>,
}

impl<'a, const W: usize> State<'a, W> {
    pub fn new(goal: &'a Goal<'a>, placement: &Placement<W>) -> Self {
        let (problem, demand) = (goal.problem(), &goal.demand);
        let masses: Vec<_> = placement.bundles.iter().map(|files| demand.mass(files)).collect();
        let signed = |sizes: Vec<u64>| sizes.iter().map(|&size| size as i64).collect();
        let mut state = Self {
            goal,
            sets: placement.sets.clone(),
            sizes: signed(placement.sizes(problem)),
            flow: Flow::new(&goal.capacities),
            roles: (0..problem.nodes()).collect(),
            work: Vec::with_capacity(masses.len() * masses.len()),
            disk_use: signed(placement.disk_use(problem)),
            totals: Totals::default(),
            overload: 0,
            cuts: Vec::new(),
            shifts: Vec::new(),
        };
        for (a, b) in (0..masses.len()).flat_map(|a| (0..masses.len()).map(move |b| (a, b))) {
            let work = if a == b {
                demand.within(masses[a])
            } else {
                demand.between(masses[a], masses[b])
            };
            state.work.push(work);
            let common = goal.usable(state.sets[a] & state.sets[b]);
            if b <= a && common.is_empty() {
                state.totals.gaps += state.sizes[a].min(state.sizes[b]);
                state.totals.stranded += work;
            } else if b <= a {
                state.flow.add(common, work);
            }
        }
        state.totals.storage = state.disk_use.iter().sum();
        state.totals.overfill = state.disk_use.iter().map(|&used| goal.overfill(used)).sum();
        state.overload = state.flow.balance();
        state
    }

    pub fn work(&self, a: usize, b: usize) -> i64 {
        self.work[a * self.sets.len() + b]
    }

    /// Whether every pair can run locally within the nodes' capacities.
    pub fn is_feasible(&self) -> bool {
        self.overload == 0 && self.totals.gaps == 0
    }

    pub fn score(&self, prices: Prices) -> f64 {
        self.totals.score(self.overload, prices)
    }

    /// Gives bundles new sets, unless that raises the score by more than `tolerance`.
    pub fn try_move(
        &mut self,
        moves: &[(usize, NodeSet<W>)],
        prices: Prices,
        tolerance: f64,
    ) -> bool {
        let limit = self.score(prices) + tolerance;
        let before = self.totals;
        let grown = |&(bundle, set): &(usize, NodeSet<W>)| {
            self.sizes[bundle] * (set.len() as i64 - self.sets[bundle].len() as i64)
        };
        if (before.storage + moves.iter().map(grown).sum::<i64>()) as f64 > limit {
            return false;
        }
        self.shifts.clear();
        let mut old = [NodeSet::EMPTY; 2];
        for (index, &(bundle, set)) in moves.iter().enumerate() {
            self.note_shifts(bundle, set);
            old[index] = self.place(bundle, set);
        }
        let allowed = (limit - self.totals.score(0, prices)) / prices.overload;
        let accepted = allowed >= 0.0 && self.try_shifts(allowed);
        if !accepted {
            for (&(bundle, _), set) in moves.iter().zip(old) {
                self.place(bundle, set);
            }
            self.totals = before;
        }
        accepted
    }

    /// Lets two nodes trade capacities, unless that raises the score by more than `tolerance`.
    pub fn try_roles(&mut self, a: usize, b: usize, prices: Prices, tolerance: f64) -> bool {
        let gain = self.goal.capacities[self.roles[b]] - self.goal.capacities[self.roles[a]];
        if gain == 0 {
            return false;
        }
        self.flow.widen(a, gain);
        self.flow.widen(b, -gain);
        let overload = self.flow.balance();
        if (overload - self.overload) as f64 * prices.overload > tolerance {
            self.flow.widen(a, -gain);
            self.flow.widen(b, gain);
            return false;
        }
        self.overload = overload;
        self.roles.swap(a, b);
        self.cuts.clear();
        true
    }

    /// The sets, with each node under the number whose capacity it has.
    pub fn numbered_sets(&self) -> Vec<NodeSet<W>> {
        self.sets.iter().map(|set| set.iter().map(|node| self.roles[node]).collect()).collect()
    }

    fn place(&mut self, bundle: usize, set: NodeSet<W>) -> NodeSet<W> {
        let old = std::mem::replace(&mut self.sets[bundle], set);
        for node in ((old - set) | (set - old)).iter() {
            let change = if set.contains(node) { self.sizes[bundle] } else { -self.sizes[bundle] };
            self.totals.storage += change;
            self.totals.overfill -= self.goal.overfill(self.disk_use[node]);
            self.disk_use[node] += change;
            self.totals.overfill += self.goal.overfill(self.disk_use[node]);
        }
        old
    }

    fn note_shifts(&mut self, bundle: usize, new: NodeSet<W>) {
        let old = self.sets[bundle];
        let changed = (old - new) | (new - old);
        let noted = self.shifts.len();
        for other in 0..self.sets.len() {
            let set = if other == bundle { old | new } else { self.sets[other] };
            if !set.meets(changed) {
                continue;
            }
            let (from, to) = (self.goal.usable(old & set), self.goal.usable(new & set));
            let amount = self.work(bundle, other);
            let opened = i64::from(to.is_empty()) - i64::from(from.is_empty());
            self.totals.gaps += opened * self.sizes[bundle].min(self.sizes[other]);
            self.totals.stranded += opened * amount;
            self.shifts.push(Shift { from, to, amount });
        }
        self.flow.steps += (self.sets.len() + 6 * (self.shifts.len() - noted)) as u64;
    }

    /// Applies the noted shifts to the flow, unless they leave more overload than is `allowed`.
    fn try_shifts(&mut self, allowed: f64) -> bool {
        let mut excesses = [0; CUTS];
        for (index, &(nodes, excess)) in self.cuts.iter().enumerate() {
            excesses[index] = excess + self.shifted_into(nodes);
            if excesses[index] as f64 > allowed {
                self.cuts[..=index].rotate_right(1);
                return false;
            }
        }
        for shift in &self.shifts {
            self.flow.remove(shift.from, shift.amount);
            self.flow.add(shift.to, shift.amount);
        }
        self.flow.steps += 16 * self.shifts.len() as u64;
        let overload = self.flow.balance();
        if overload as f64 <= allowed {
            self.overload = overload;
            self.cuts.iter_mut().zip(excesses).for_each(|(cut, excess)| cut.1 = excess);
            return true;
        }
        let nodes = self.flow.bottleneck();
        self.cuts.truncate(CUTS - 1);
        self.cuts.insert(0, (nodes, overload - self.shifted_into(nodes)));
        // The flow is left out of balance: the next move has to balance it anyway.
        for shift in self.shifts.iter().rev() {
            self.flow.remove(shift.to, shift.amount);
            self.flow.add(shift.from, shift.amount);
        }
        false
    }

    /// How much more work only `nodes` can do after the noted shifts.
    fn shifted_into(&self, nodes: NodeSet<W>) -> i64 {
        let confined = |set: NodeSet<W>| i64::from(!set.is_empty() & set.is_within(nodes));
        self.shifts
            .iter()
            .map(|shift| (confined(shift.to) - confined(shift.from)) * shift.amount)
            .sum()
    }
}

impl Totals {
    fn score(&self, overload: i64, prices: Prices) -> f64 {
        self.storage as f64
            + OVERFILL * self.overfill as f64
            + prices.gap * self.gaps as f64
            + prices.overload * (overload + self.stranded) as f64
    }
}
