//! Families of node sets in which every two sets meet: projective planes and cyclic covers.

use crate::kernels::atac::planners::dice::Dice;

/// Sets of the nodes below `nodes`.
#[derive(Clone)]
pub(super) struct Design {
    pub nodes: usize,
    pub sets: Vec<Vec<usize>>,
}

/// The orders of the planes that `plane` builds, rising: 0, 1 and the prime powers.
pub(super) fn plane_orders() -> impl Iterator<Item = usize> {
    (0..).filter(|&order| order < 2 || is_power_of(order, least_factor(order)))
}

/// The number of points, and of lines, in a plane.
pub(super) fn plane_size(order: usize) -> usize {
    order * order + order + 1
}

/// The projective plane of `order`: for each point, its `order + 1` lines. Two points share one.
pub(super) fn plane(order: usize) -> Design {
    let field = Field::new(order);
    // The line y = ax + b is number a * order + b; the vertical lines and that at infinity follow.
    let (vertical, infinity) = (order * order, order * order + order);
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for (x, y) in (0..order).flat_map(|x| (0..order).map(move |y| (x, y))) {
        let sloped = (0..order).map(|a| a * order + field.subtract(y, field.multiply(a, x)));
        sets.push(sloped.chain([vertical + x]).collect());
    }
    sets.extend((0..=order).map(|a| (a * order..(a + 1) * order).chain([infinity]).collect()));
    Design { nodes: plane_size(order), sets }
}

/// The rotations of a small set modulo `nodes`, any two of which share at least `shared` nodes.
pub(super) fn cyclic(nodes: usize, shared: usize, tries: usize, dice: &mut Dice) -> Design {
    let base = (1..nodes)
        .filter(|size| size * (size - 1) >= shared * (nodes - 1))
        .find_map(|size| difference_cover(nodes, size, shared, tries, dice))
        .unwrap_or_else(|| (0..nodes).collect());
    let rotation = |by: usize| base.iter().map(|node| (node + by) % nodes).collect();
    Design { nodes, sets: (0..nodes).map(rotation).collect() }
}

/// Searches for `size` residues among whose differences every residue occurs `shared` times.
fn difference_cover(
    modulus: usize,
    size: usize,
    shared: usize,
    tries: usize,
    dice: &mut Dice,
) -> Option<Vec<usize>> {
    // The first `size` residues are the chosen ones.
    let mut residues: Vec<usize> = (0..modulus).collect();
    dice.shuffle(&mut residues);
    let mut counts = vec![0; modulus];
    let mut lacking = |chosen: &[usize]| {
        counts.fill(0);
        for (a, b) in chosen.iter().flat_map(|&a| chosen.iter().map(move |&b| (a, b))) {
            counts[if a >= b { a - b } else { a + modulus - b }] += 1;
        }
        counts.iter().map(|&count| shared.saturating_sub(count)).sum::<usize>() as f64
    };
    let mut lack = lacking(&residues[..size]);
    for _ in 0..tries {
        if lack == 0.0 {
            break;
        }
        let (out, into) = (dice.below(size), size + dice.below(modulus - size));
        residues.swap(out, into);
        match lacking(&residues[..size]) {
            new if new <= lack + dice.tolerance(1.0) => lack = new,
            _ => residues.swap(out, into),
        }
    }
    (lack == 0.0).then(|| residues[..size].to_vec())
}

fn least_factor(number: usize) -> usize {
    (2..number).find(|&factor| number.is_multiple_of(factor)).unwrap_or(number)
}

fn is_power_of(number: usize, base: usize) -> bool {
    base.pow(number.ilog(base)) == number
}

/// A finite field. An element's digits in base `prime` are the coefficients of a polynomial.
struct Field {
    prime: usize,
    /// The powers of a generator, which are all the elements but 0.
    powers: Vec<usize>,
}

impl Field {
    fn new(order: usize) -> Self {
        let mut field = Self { prime: least_factor(order), powers: Vec::new() };
        // Try each polynomial as the modulus until the powers of x run through the whole field.
        for modulus in 1..order {
            let times_x = |&element: &usize| {
                let (carry, rest) = (element * field.prime / order, element * field.prime % order);
                Some((0..carry).fold(rest, |rest, _| field.subtract(rest, modulus)))
            };
            let powers: Vec<usize> = std::iter::successors(Some(1), times_x).take(order).collect();
            if powers[1..].iter().position(|&power| power == 1) == Some(order - 2) {
                field.powers = powers[..order - 1].to_vec();
                break;
            }
        }
        field
    }

    fn subtract(&self, a: usize, b: usize) -> usize {
        if b == 0 {
            return a;
        }
        let prime = self.prime;
        (a % prime + prime - b % prime) % prime + prime * self.subtract(a / prime, b / prime)
    }

    fn multiply(&self, a: usize, b: usize) -> usize {
        let log = |element| self.powers.iter().position(|&power| power == element);
        log(a).zip(log(b)).map_or(0, |(a, b)| self.powers[(a + b) % self.powers.len()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlaps(design: &Design) -> Vec<usize> {
        let mut overlaps = Vec::new();
        for (index, a) in design.sets.iter().enumerate() {
            let shared = |b: &Vec<usize>| a.iter().filter(|node| b.contains(node)).count();
            overlaps.extend(design.sets[..index].iter().map(shared));
        }
        overlaps
    }

    #[test]
    fn two_points_of_a_plane_share_exactly_one_line() {
        let orders: Vec<usize> = plane_orders().take(12).collect();
        assert_eq!(orders, [0, 1, 2, 3, 4, 5, 7, 8, 9, 11, 13, 16]);
        for order in orders {
            let plane = plane(order);
            assert_eq!(plane.sets.len(), plane_size(order));
            assert!(plane.sets.iter().all(|lines| lines.len() == order + 1));
            assert!(overlaps(&plane).iter().all(|&shared| shared == 1), "order {order}");
        }
    }

    #[test]
    fn the_search_finds_the_biplane_on_eleven_nodes() {
        let biplane = cyclic(11, 2, 1000, &mut Dice::new(1));
        assert_eq!(biplane.sets[0].len(), 5);
        assert!(overlaps(&biplane).iter().all(|&shared| shared == 2));
    }
}
