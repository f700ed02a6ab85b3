//! Where searches begin: a design with about the right number of nodes, made to fit.

use super::Goal;
use super::designs::{self, Design};
use super::placement::Placement;
use crate::kernels::atac::planners::dice::Dice;
use crate::kernels::atac::planners::node_set::NodeSet;

/// The designs worth starting from, the most promising first.
pub(super) fn designs(goal: &Goal<'_>, dice: &mut Dice) -> Vec<Design> {
    let nodes = goal.problem().nodes();
    let tries = (10 * nodes * nodes).min(2_000_000 / nodes);
    if goal.survive {
        let near = [nodes, nodes + 1, nodes.max(3) - 1, nodes + 2];
        return near.map(|nodes| designs::cyclic(nodes, 2, 4 * tries, dice)).to_vec();
    }
    let fits = |order: &usize| designs::plane_size(*order) <= nodes;
    let mut below: Vec<usize> = designs::plane_orders().take_while(fits).collect();
    let above = designs::plane_orders().find(|order| !fits(order));
    let mut found: Vec<Design> = below.pop().into_iter().chain(above).map(designs::plane).collect();
    // A larger plane has many ways to lose nodes, so it gets a second turn.
    found.push(found[1].clone());
    if goal.problem().equal_speeds() {
        found.push(designs::cyclic(nodes, 1, tries, dice));
    } else {
        found.extend(below.pop().map(designs::plane));
    }
    found
}

/// A placement of about `bundles` bundles that follows `design`.
pub(super) fn start<const W: usize>(
    goal: &Goal<'_>,
    design: &Design,
    bundles: usize,
    dice: &mut Dice,
) -> Placement<W> {
    let problem = goal.problem();
    let mut sets = shrink(design, problem.nodes(), goal.survive, dice);
    dice.shuffle(&mut sets);
    let mut placement =
        Placement::blow_up(problem, &sets).split(problem, bundles.div_ceil(sets.len()));
    // The fullest nodes of the design become the fastest ones; the slowest are the spares.
    let used = placement.disk_use(problem);
    let mut ranked: Vec<usize> = (0..problem.nodes()).collect();
    ranked.sort_by_key(|&node| std::cmp::Reverse(used[node]));
    let mut fastest: Vec<usize> = (0..problem.nodes()).collect();
    fastest.sort_by_key(|&node| std::cmp::Reverse(goal.capacities[node]));
    let mut new_number = vec![0; problem.nodes()];
    ranked.iter().zip(&fastest).for_each(|(&old, &new)| new_number[old] = new);
    placement.renumber(|node| new_number[node]);
    let spares = &fastest[used.iter().filter(|&&size| size > 0).count()..];
    fill(goal, &mut placement, spares, dice);
    placement
}

/// A way out of a local optimum: merges two nodes, and fills the one that this frees afresh.
pub(super) fn kick<const W: usize>(goal: &Goal<'_>, placement: &mut Placement<W>, dice: &mut Dice) {
    let nodes = goal.problem().nodes();
    let (freed, kept) = dice.two_below(nodes);
    placement.renumber(|node| if node == freed { kept } else { node });
    match dice.below(nodes) {
        twin if twin != freed && twin != kept => {
            let sets = placement.sets.iter_mut().filter(|set| set.contains(twin));
            sets.for_each(|set| *set = set.with(freed));
        }
        _ => fill(goal, placement, &[freed], dice),
    }
}

/// Takes nodes out of `design` until `nodes` are left. Each one is merged into another, or else
/// goes together with all its sets but one, as when a projective plane becomes an affine one.
fn shrink<const W: usize>(
    design: &Design,
    nodes: usize,
    only_merge: bool,
    dice: &mut Dice,
) -> Vec<NodeSet<W>> {
    let mut sets = design.sets.clone();
    let mut alive: Vec<usize> = (0..design.nodes).collect();
    dice.shuffle(&mut alive);
    // Taking the nodes of one set first leaves the others most even.
    if dice.below(2) == 0 {
        alive.sort_by_key(|node| sets[0].contains(node));
    }
    let mut drops = if only_merge { 0 } else { dice.below(3) };
    let mut merged = vec![0; design.nodes];
    while alive.len() > nodes {
        let gone = alive.remove(alive.len() - 1);
        if drops > 0 {
            drops -= 1;
            let mut first = true;
            sets.retain(|set| !set.contains(&gone) || std::mem::take(&mut first));
        } else if let Some(&kept) = alive.iter().min_by_key(|&&node| merged[node]) {
            merged[kept] += 1;
            sets.iter_mut().flatten().filter(|node| **node == gone).for_each(|node| *node = kept);
        }
    }
    let mut number = vec![None; design.nodes];
    alive.iter().enumerate().for_each(|(new, &old)| number[old] = Some(new));
    sets.iter().map(|set| set.iter().filter_map(|&node| number[node]).collect()).collect()
}

/// Gives each of the empty `spares` enough bundles, from all over the design, to carry its share.
fn fill<const W: usize>(
    goal: &Goal<'_>,
    placement: &mut Placement<W>,
    spares: &[usize],
    dice: &mut Dice,
) {
    let mut order: Vec<usize> = (0..placement.sets.len()).collect();
    for &node in spares {
        dice.shuffle(&mut order);
        // Bundles with few copies come first, so that two spares seldom offer the same pair.
        order.sort_by_key(|&bundle| placement.sets[bundle].len());
        let mut files = Vec::new();
        for &bundle in &order {
            if goal.demand.within(goal.demand.mass(&files)) >= goal.capacities[node] {
                break;
            }
            files.extend(&placement.bundles[bundle]);
            placement.sets[bundle] = placement.sets[bundle].with(node);
        }
    }
}
