//! Anneals whole tasks of unequal cost into the balance rule, which flows meet only in fractions.

use super::dice::{Dice, schedule};
use super::tally::Tally;
use crate::kernels::atac::plan::{Node, Plan};
use crate::kernels::atac::problem::Problem;

/// Stages of one annealing, between which the temperature and the penalty change.
const STAGES: u64 = 50;
/// Above this many tasks for each copy, no chain of single moves will free a copy.
const FEW_TASKS_PER_COPY: usize = 6;

/// Moves tasks until the loads meet the rule, adding as little storage as it can. Where the rule is
/// out of reach, no node ends later than a greedy plan does.
pub(super) fn settle(problem: &Problem, owners: Vec<Node>, disk: u64, dice: &mut Dice) -> Plan {
    let rounded = Plan::local(problem, owners);
    let copies: usize = rounded.stored.iter().map(Vec::len).sum();
    let coarse = problem.tasks() < FEW_TASKS_PER_COPY * copies;
    if !coarse && rounded.is_balanced(problem) {
        return rounded;
    }
    let moves = (problem.tasks() as u64 * 200).clamp(20_000, 2_000_000);
    let mut attempt = |owners: &[Node], caps: &[u128], heat: f64| {
        let found = Annealer::new(problem, owners, caps, disk).run(moves, heat, dice);
        found.map(|owners| Plan::local(problem, owners))
    };
    let mut best_under = |caps: &[u128]| {
        let heats: &[f64] = if coarse { &[0.02, 0.15, 0.3] } else { &[0.02] };
        let plans = heats.iter().filter_map(|&heat| attempt(&rounded.owners, caps, heat));
        plans
            .min_by_key(|plan| (plan.fullest(problem).max(disk), plan.storage(problem)))
            .or_else(|| attempt(&largest_first(problem), caps, 0.2))
    };
    best_under(&problem.caps())
        .or_else(|| best_under(&relaxed_caps(problem)))
        .expect("the largest-first assignment is within the relaxed caps")
}

/// Evens out the loads of `plan` without changing what it stores.
pub(super) fn settle_in_place(problem: &Problem, plan: &mut Plan) {
    if problem.equal_sizes() || plan.is_balanced(problem) {
        return;
    }
    let (caps, dice) = (problem.caps(), &mut Dice::new(0));
    let mut annealer = Annealer::new(problem, &plan.owners, &caps, u64::MAX);
    for (node, files) in plan.stored.iter().enumerate() {
        files.iter().for_each(|&file| annealer.tally.keep(node, file));
    }
    for _ in 0..(problem.tasks() * 200).clamp(2_000, 500_000) {
        annealer.step(f64::MIN_POSITIVE, 0.0, dice);
        if annealer.overload == 0 {
            break;
        }
    }
    plan.owners = annealer.tally.owners;
}

/// The loads that end when `largest_first` does, and within each node's share plus the largest task.
fn relaxed_caps(problem: &Problem) -> Vec<u128> {
    let loads = Tally::new(problem, largest_first(problem)).loads;
    let nodes = || loads.iter().zip(problem.speeds());
    let end = nodes().map(|(&load, speed)| load as f64 / speed).fold(0.0, f64::max);
    let largest = problem.largest_task() as f64;
    let cap = |((&load, speed), share): ((&u128, &f64), f64)| {
        load.max((end * speed).min(share + largest) as u128)
    };
    nodes().zip(problem.shares()).map(cap).collect()
}

/// Gives each task, roughly from the largest down, to the node that is furthest below its share.
fn largest_first(problem: &Problem) -> Vec<Node> {
    let mut room = problem.shares();
    let mut owners = vec![0; problem.tasks()];
    for (a, b) in problem.pairs_by_size() {
        let node = (0..room.len()).max_by(|&x, &y| room[x].total_cmp(&room[y])).unwrap_or(0);
        room[node] -= problem.task_cost(a, b) as f64;
        owners[problem.task(a, b)] = node as Node;
    }
    owners
}

struct Annealer<'a> {
    problem: &'a Problem,
    tally: Tally<'a>,
    caps: &'a [u128],
    disk: u64,
    overload: u128,
    overfill: u64,
}

impl<'a> Annealer<'a> {
    fn new(problem: &'a Problem, owners: &[Node], caps: &'a [u128], disk: u64) -> Self {
        let tally = Tally::new(problem, owners.to_vec());
        let overload = tally.loads.iter().zip(caps).map(|(load, &cap)| load.saturating_sub(cap));
        let overfill = tally.disk_use.iter().map(|used| used.saturating_sub(disk));
        Self { problem, overload: overload.sum(), overfill: overfill.sum(), tally, caps, disk }
    }

    /// The assignment of least storage that was seen within the caps. `heat` is in mean files.
    fn run(mut self, moves: u64, heat: f64, dice: &mut Dice) -> Option<Vec<Node>> {
        let file = self.problem.total_size() as f64 / self.problem.files() as f64;
        let task = self.problem.work() as f64 / self.problem.tasks() as f64;
        let mut best: Option<(u64, Vec<Node>)> = None;
        for stage in 0..STAGES {
            let progress = stage as f64 / (STAGES - 1) as f64;
            let temperature = file * schedule((heat, 0.02), progress);
            let price = file / task * schedule((1.0, 200.0), progress * progress);
            for _ in 0..moves / STAGES {
                if self.overload == 0 && best.as_ref().is_none_or(|best| self.bytes() < best.0) {
                    best = Some((self.bytes(), self.tally.owners.clone()));
                }
                self.step(price, dice.tolerance(temperature), dice);
            }
        }
        best.map(|best| best.1)
    }

    fn bytes(&self) -> u64 {
        self.tally.storage + 4 * self.overfill
    }

    /// Tries to move one task, or to trade two, at `price` bytes for each unit of overload.
    fn step(&mut self, price: f64, tolerance: f64, dice: &mut Dice) {
        let (files, nodes) = (self.problem.files(), self.problem.nodes());
        let pair = dice.two_below(files);
        // The node of a neighbouring pair holds one of the files already.
        let third = dice.below(files);
        let near = third != pair.0 && third != pair.1;
        let to = if near { self.tally.owner((pair.0, third)) } else { dice.below(nodes) };
        let lacks = !self.tally.holds(to, pair.1);
        if to == self.tally.owner(pair) || lacks && files > 2 * nodes && dice.below(4) > 0 {
            return;
        }
        let (bytes, overload) = (self.bytes(), self.overload);
        let change = |now: &Self| {
            (i128::from(now.bytes()) - i128::from(bytes)) as f64
                + price * (now.overload as i128 - overload as i128) as f64
        };
        let from = self.give(pair, to);
        if change(self) <= tolerance {
            return;
        }
        if let Some(other) = self.counterpart(pair, from, to, dice) {
            self.give(other, from);
            if change(self) <= tolerance {
                return;
            }
            self.give(other, to);
        }
        self.give(pair, from);
    }

    /// Another pair on `to`, if possible one whose files `from` holds.
    fn counterpart(
        &self,
        moved: (usize, usize),
        from: usize,
        to: usize,
        dice: &mut Dice,
    ) -> Option<(usize, usize)> {
        let files = self.problem.files();
        let mut draw = |on_both: bool| {
            let fits = |&file: &usize| {
                self.tally.holds(to, file) && (!on_both || self.tally.holds(from, file))
            };
            let start = dice.below(files);
            (start..files).chain(0..start).take(200).find(fits)
        };
        [(true, true), (true, true), (true, false), (false, false)]
            .into_iter()
            .filter_map(|(first, second)| Some((draw(first)?, draw(second)?)))
            .filter(|&(a, b)| a != b && (a, b) != moved && (b, a) != moved)
            .find(|&pair| self.tally.owner(pair) == to)
    }

    fn give(&mut self, pair: (usize, usize), to: usize) -> usize {
        let from = self.tally.owner(pair);
        let excess = |tally: &Tally<'_>| {
            let load = |node: usize| tally.loads[node].saturating_sub(self.caps[node]);
            let fill = |node: usize| tally.disk_use[node].saturating_sub(self.disk);
            (load(from) + load(to), fill(from) + fill(to))
        };
        let before = excess(&self.tally);
        self.tally.give(pair, to);
        let after = excess(&self.tally);
        self.overload = self.overload + after.0 - before.0;
        self.overfill = self.overfill + after.1 - before.1;
        from
    }
}
