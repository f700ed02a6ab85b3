//! Adds copies, greedily, until a placement is feasible.

use super::Goal;
use super::placement::Placement;
use super::state::{Prices, State};
use crate::kernels::atac::planners::demand::Demand;
use crate::kernels::atac::planners::node_set::NodeSet;

/// Makes every two bundles meet, and every node's work fit.
pub(super) fn repair<const W: usize>(state: &mut State<'_, W>) {
    let nodes: NodeSet<W> = (0..state.roles.len()).collect();
    for (a, b) in (0..state.sets.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let (small, large) = if state.sizes[a] < state.sizes[b] { (a, b) } else { (b, a) };
        while state.goal.usable(state.sets[a] & state.sets[b]).is_empty() {
            let (small_set, large_set) = (state.sets[small], state.sets[large]);
            let choice = [(small, large_set - small_set), (large, nodes - large_set)]
                .into_iter()
                .find_map(|(bundle, nodes)| Some((bundle, state.flow.roomiest(nodes)?)));
            let (bundle, node) = choice.expect("a surviving plan has two nodes or more");
            add_copy(state, bundle, node);
        }
    }
    while state.flow.balance() > 0 {
        let full = state.flow.bottleneck();
        let node = state.flow.roomiest(nodes - full).expect("the nodes have room for all the work");
        add_copy(state, most_relief(state, full, node), node);
    }
}

/// Adds copies until the work also fits on the other nodes, whichever one fails.
pub(super) fn repair_failures<const W: usize>(goal: &Goal<'_>, placement: &mut Placement<W>) {
    for failed in 0..goal.problem().nodes() {
        let problem = goal.problem().without(failed);
        let demand = Demand::new(&problem);
        let rest = Goal { capacities: demand.capacities(), demand, survive: false, ..*goal };
        let mut left = placement.clone();
        left.sets.iter_mut().for_each(|set| *set = set.without(failed));
        left.renumber(|node| node - usize::from(node > failed));
        let mut state = State::new(&rest, &left);
        repair(&mut state);
        for (set, repaired) in placement.sets.iter_mut().zip(state.sets) {
            *set = *set | repaired.iter().map(|node| node + usize::from(node >= failed)).collect();
        }
    }
}

fn add_copy<const W: usize>(state: &mut State<'_, W>, bundle: usize, node: usize) {
    let set = state.sets[bundle].with(node);
    state.try_move(&[(bundle, set)], Prices { overload: 1.0, gap: 0.0 }, f64::INFINITY);
}

/// The bundle whose copy on `node` takes most work, for its size, off the `full` nodes.
fn most_relief<const W: usize>(state: &State<'_, W>, full: NodeSet<W>, node: usize) -> usize {
    let (held, absent): (Vec<usize>, Vec<usize>) =
        (0..state.sets.len()).partition(|&bundle| state.sets[bundle].contains(node));
    let best_with = |partners: &[usize]| {
        let relief = |&bundle: &usize| {
            let stuck = |other: &&usize| (state.sets[bundle] & state.sets[**other]).is_within(full);
            let work = partners.iter().chain([&bundle]).filter(stuck);
            let work: i64 = work.map(|&other| state.work(bundle, other)).sum();
            (work.min(state.flow.room(node)) as f64 / state.sizes[bundle] as f64, bundle)
        };
        absent.iter().map(relief).filter(|relief| relief.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    // Where no single copy helps, the first of two is the one with most to gain from a second.
    let best = best_with(&held).or_else(|| best_with(&absent));
    best.expect("work that is stuck lacks a file on every other node").1
}
