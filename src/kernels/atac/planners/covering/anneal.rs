//! Simulated annealing over the bundles' sets of nodes.

use super::Goal;
use super::placement::Placement;
use super::repair::repair;
use super::state::{Prices, State};
use crate::kernels::atac::planners::dice::{Dice, schedule};
use crate::kernels::atac::planners::node_set::NodeSet;

/// Stages of one annealing, between which the temperature and the prices change.
const STAGES: u64 = 32;
/// The steps that it takes to think of a move.
const STEPS_PER_MOVE: u64 = 40;

/// How one annealing runs. Each pair holds a first and a last value.
#[derive(Clone, Copy)]
pub(super) struct Cooling {
    /// In copies of a mean bundle.
    pub temperature: (f64, f64),
    /// In copies for the work that one copy can serve. Below 2, one node would take everything.
    pub overload: (f64, f64),
    pub gap: (f64, f64),
}

/// Anneals `placement` for about `steps`, and returns its score. It may still be infeasible.
pub(super) fn explore<const W: usize>(
    goal: &Goal<'_>,
    placement: &mut Placement<W>,
    cooling: Cooling,
    steps: u64,
    dice: &mut Dice,
) -> f64 {
    let mut state = State::new(goal, placement);
    let prices = anneal(&mut state, cooling, steps, dice, |_| {});
    placement.sets = state.numbered_sets();
    state.score(prices)
}

/// Anneals `placement`, and leaves it the best feasible one that was seen. Returns its score.
pub(super) fn finish<const W: usize>(
    goal: &Goal<'_>,
    placement: &mut Placement<W>,
    cooling: Cooling,
    steps: u64,
    dice: &mut Dice,
) -> f64 {
    let mut state = State::new(goal, placement);
    let mut best = f64::INFINITY;
    let mut keep_best = |state: &State<'_, W>| {
        let score = state.score(Prices { overload: 0.0, gap: 0.0 });
        if state.is_feasible() && score < best {
            best = score;
            placement.sets = state.numbered_sets();
        }
    };
    repair(&mut state);
    keep_best(&state);
    anneal(&mut state, cooling, steps, dice, &mut keep_best);
    repair(&mut state);
    keep_best(&state);
    best
}

fn anneal<const W: usize>(
    state: &mut State<'_, W>,
    cooling: Cooling,
    steps: u64,
    dice: &mut Dice,
    mut moved: impl FnMut(&State<'_, W>),
) -> Prices {
    let problem = state.goal.problem();
    let size = problem.total_size() as f64;
    // A node holds about 1/√n of the files, and its work grows with the square of what it holds.
    let copy_per_work =
        size * (problem.nodes() as f64).sqrt() / (2.0 * state.goal.demand.total() as f64);
    let prices_at = |progress: f64| Prices {
        overload: copy_per_work * schedule(cooling.overload, progress),
        gap: schedule(cooling.gap, progress),
    };
    let begun = state.flow.steps;
    for stage in 1..=STAGES {
        let progress = stage as f64 / STAGES as f64;
        let prices = prices_at(progress);
        let temperature = size / state.sets.len() as f64 * schedule(cooling.temperature, progress);
        while state.flow.steps < begun + steps * stage / STAGES {
            state.flow.steps += STEPS_PER_MOVE;
            if try_random_move(state, prices, dice.tolerance(temperature), dice) == Some(true) {
                moved(state);
            }
        }
    }
    prices_at(1.0)
}

/// Says whether the move was taken, unless the one that was drawn does not exist.
fn try_random_move<const W: usize>(
    state: &mut State<'_, W>,
    prices: Prices,
    tolerance: f64,
    dice: &mut Dice,
) -> Option<bool> {
    let (a, b) = dice.two_below(state.sets.len());
    let (own, other) = (state.sets[a], state.sets[b]);
    let kind = dice.below(32);
    let moves: &[(usize, NodeSet<W>)] = match kind {
        0..6 => &[(a, own.without(dice.one_of(own)?))],
        6..11 => &[(a, own.with(dice.below(state.roles.len())))],
        11..14 => &[(a, own.without(dice.one_of(own)?).with(dice.one_of(other - own)?))],
        14..19 => &[(a, reroute(state, a, own.without(dice.one_of(own)?), own, dice)?)],
        19..22 => &[(a, other)],
        22..24 => &[(a, reroute(state, a, other.without(dice.one_of(other)?), other, dice)?)],
        24..27 => {
            let given = dice.one_of(own - other)?;
            &[(a, own.without(given)), (b, other.with(given))]
        }
        27..30 => {
            let (given, taken) = (dice.one_of(own - other)?, dice.one_of(other - own)?);
            &[(a, own.without(given).with(taken)), (b, other.without(taken).with(given))]
        }
        30 if state.sizes[a] != state.sizes[b] => &[(a, other), (b, own)],
        _ => {
            let (first, second) = dice.two_below(state.roles.len());
            return Some(state.try_roles(first, second, prices, tolerance));
        }
    };
    (moves[0].1 != own).then(|| state.try_move(moves, prices, tolerance))
}

/// Adds one or two nodes to `set`, none of them `barred`, so that `bundle` meets more of the others.
fn reroute<const W: usize>(
    state: &mut State<'_, W>,
    bundle: usize,
    mut set: NodeSet<W>,
    barred: NodeSet<W>,
    dice: &mut Dice,
) -> Option<NodeSet<W>> {
    let count = state.sets.len();
    for _ in 0..2 {
        state.flow.steps += 2 * count as u64;
        let start = dice.below(count);
        let missed = (start..count)
            .chain(0..start)
            .filter(|&other| {
                other != bundle && state.goal.usable(set & state.sets[other]).is_empty()
            })
            .map(|other| state.sets[other] - barred - set);
        match missed.reduce(|shared, next| if shared.meets(next) { shared & next } else { shared })
        {
            Some(shared) => set = set.with(dice.one_of(shared)?),
            None => break,
        }
    }
    Some(set)
}
