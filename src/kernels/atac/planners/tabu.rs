//! The two-phase tabu search of Deng, Li, Gao, Yang and Wang: first balance, then storage.
//!
//! The publication's parameter values were not available; the constants here are our reading.
//! On nodes of unequal speed, "load" becomes the time to finish, and "mean" each node's share.

use std::collections::{HashSet, VecDeque};

use super::dice::Dice;
use super::tally::Tally;
use crate::kernels::atac::plan::Node;
use crate::kernels::atac::problem::Problem;

/// Moves drawn in each iteration.
const NEIGHBOURS: usize = 100;
/// Iterations for which something stays tabu.
const TENURE: usize = 10;
/// A phase ends after this many iterations without a new best, or after `MOST_ITERATIONS`.
const PATIENCE: usize = 2000;
const MOST_ITERATIONS: usize = 100_000;
/// Draws for one iteration's moves, in case that few exist.
const MOST_DRAWS: usize = 20 * NEIGHBOURS;

type Pair = (usize, usize);

/// Phase 1: moves tasks from nodes above the mean to nodes below it, to even out the loads.
pub(super) fn balance(problem: &Problem, dice: &mut Dice) -> Vec<Node> {
    let (tasks, nodes) = (problem.tasks(), problem.nodes());
    if problem.equal_sizes() && problem.equal_speeds() && tasks.is_multiple_of(nodes) {
        return (1..=tasks).map(|task| (task % nodes) as Node).collect();
    }
    let tally = Tally::new(problem, (0..tasks).map(|_| dice.below(nodes) as Node).collect());
    let shares = problem.shares();
    let deviation = |loads: &[u128]| -> f64 {
        loads.iter().zip(&shares).map(|(&load, share)| (load as f64 - share).abs()).sum()
    };
    let mut walk = Walk::new(deviation(&tally.loads), tally);
    let mut recent = VecDeque::from([walk.best]);
    while walk.goes_on() {
        let beyond: Vec<f64> = walk
            .tally
            .loads
            .iter()
            .zip(&shares)
            .map(|(&load, share)| load as f64 - share)
            .collect();
        let below: Vec<usize> = (0..nodes).filter(|&node| beyond[node] < 0.0).collect();
        if below.is_empty() {
            break;
        }
        let moves = distinct(NEIGHBOURS.min(tasks), || {
            let pair = draw_pair(problem, dice);
            (beyond[walk.tally.owner(pair)] > 0.0).then(|| (pair, below[dice.below(below.len())]))
        });
        let now = deviation(&walk.tally.loads);
        let scored = ranked(moves, |(pair, to)| {
            let cost = problem.task_cost(pair.0, pair.1) as f64;
            let (from, to) = (beyond[walk.tally.owner(pair)], beyond[to]);
            now + (from - cost).abs() - from.abs() + (to + cost).abs() - to.abs()
        });
        // The tabu list holds values of the objective. Rounding must not make equal ones differ.
        let noise = 1e-12 * problem.work() as f64;
        let allowed = |score: f64| {
            recent.iter().any(|old| score < *old)
                && recent.iter().all(|old| (score - old).abs() > noise)
        };
        let chosen = scored.iter().find(|(score, _)| *score < walk.best - noise || allowed(*score));
        if let Some(&(score, (pair, to))) = chosen {
            walk.take(&[(pair, to)], score);
            recent.push_front(score);
            recent.truncate(TENURE);
        }
    }
    walk.into_best()
}

/// Phase 2: swaps tasks between nodes to store less, never raising the largest load.
pub(super) fn shrink(problem: &Problem, owners: Vec<Node>, dice: &mut Dice) -> Vec<Node> {
    if owners.iter().all(|&node| node == owners[0]) {
        return owners;
    }
    let tally = Tally::new(problem, owners);
    let (earliest, latest) = finish_range(problem, &tally);
    // A start that is already more uneven than one task may keep its spread.
    let slowest = problem.speeds().iter().copied().fold(f64::MAX, f64::min);
    let spread = (problem.largest_task() as f64 / slowest).max(latest - earliest);
    let mut walk = Walk::new(tally.storage as f64, tally);
    let mut recent = VecDeque::new();
    while walk.goes_on() {
        let swaps = distinct(NEIGHBOURS, || {
            let (a, b) = (draw_pair(problem, dice), draw_pair(problem, dice));
            (walk.tally.owner(a) != walk.tally.owner(b)).then_some((a.max(b), a.min(b)))
        });
        let mut scored = ranked(swaps, |(a, b)| {
            swap(&mut walk.tally, a, b);
            let allowed = problem.equal_sizes() || {
                let (first, last) = finish_range(problem, &walk.tally);
                last <= latest && last - first <= spread
            };
            let storage = if allowed { walk.tally.storage as f64 } else { f64::INFINITY };
            swap(&mut walk.tally, a, b);
            storage
        });
        scored.truncate(scored.len().div_ceil(2));
        let chosen = scored.into_iter().find(|&(storage, swap)| {
            storage <= walk.best || storage.is_finite() && !recent.contains(&Some(swap))
        });
        if let Some((storage, (a, b))) = chosen {
            walk.take(&[(a, walk.tally.owner(b)), (b, walk.tally.owner(a))], storage);
        }
        recent.push_front(chosen.map(|(_, swap)| swap));
        recent.truncate(TENURE);
    }
    walk.into_best()
}

/// A search that may go uphill, and remembers the way back to its best assignment.
struct Walk<'a> {
    tally: Tally<'a>,
    best: f64,
    way_back: Vec<(Pair, usize)>,
    iterations: usize,
    best_iteration: usize,
}

impl<'a> Walk<'a> {
    fn new(score: f64, tally: Tally<'a>) -> Self {
        Self { tally, best: score, way_back: Vec::new(), iterations: 0, best_iteration: 0 }
    }

    fn goes_on(&mut self) -> bool {
        self.iterations += 1;
        self.iterations <= MOST_ITERATIONS.min(self.best_iteration + PATIENCE)
    }

    fn take(&mut self, moves: &[(Pair, usize)], score: f64) {
        for &(pair, to) in moves {
            self.way_back.push((pair, self.tally.give(pair, to)));
        }
        if score < self.best {
            (self.best, self.best_iteration) = (score, self.iterations);
            self.way_back.clear();
        }
    }

    fn into_best(mut self) -> Vec<Node> {
        for &(pair, node) in self.way_back.iter().rev() {
            self.tally.give(pair, node);
        }
        self.tally.owners
    }
}

fn draw_pair(problem: &Problem, dice: &mut Dice) -> Pair {
    let (a, b) = dice.two_below(problem.files());
    (a.min(b), a.max(b))
}

/// Up to `count` different results of `draw`, in the order drawn.
fn distinct<T: Copy + Eq + std::hash::Hash>(
    count: usize,
    mut draw: impl FnMut() -> Option<T>,
) -> Vec<T> {
    let mut seen = HashSet::with_capacity(count);
    (0..MOST_DRAWS).filter_map(|_| draw()).filter(|&drawn| seen.insert(drawn)).take(count).collect()
}

fn ranked<T: Copy>(moves: Vec<T>, mut score: impl FnMut(T) -> f64) -> Vec<(f64, T)> {
    let mut scored: Vec<_> = moves.into_iter().map(|one| (score(one), one)).collect();
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    scored
}

fn swap(tally: &mut Tally<'_>, a: Pair, b: Pair) {
    let from = tally.give(a, tally.owner(b));
    tally.give(b, from);
}

/// When the first and the last node finish.
fn finish_range(problem: &Problem, tally: &Tally<'_>) -> (f64, f64) {
    let finishes =
        tally.loads.iter().zip(problem.speeds()).map(|(&load, speed)| load as f64 / speed);
    finishes.fold((f64::MAX, 0.0), |(first, last), finish| (first.min(finish), last.max(finish)))
}
