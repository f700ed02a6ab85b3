//! Sorting and merging that count their steps.
//!
//! The library's sort would do, but its comparisons change with the compiler's version, and
//! counted results must not.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

/// Pieces up to this length go through a sorting network, which has no branch to mispredict.
const SHORT: usize = 16;

/// For each length, the pairs of places that Batcher's merge exchange puts in order.
static NETWORKS: LazyLock<Vec<Vec<[u8; 2]>>> =
    LazyLock::new(|| (0..=SHORT).map(merge_exchange).collect());

/// Sorts `items`, none of which is NaN, and returns the comparisons made.
pub(super) fn sort<T: Copy + PartialOrd>(items: &mut [T]) -> u64 {
    let ascending = items.windows(2).take_while(|pair| pair[0] <= pair[1]).count();
    let mut comparisons = ascending as u64;
    if ascending + 1 < items.len() {
        quicksort(items, None, 2 * items.len().ilog2(), &mut comparisons);
    }
    comparisons
}

/// No item is less than `floor`. After `levels` splits the pivots are taken to be hopeless.
fn quicksort<T: Copy + PartialOrd>(
    mut items: &mut [T],
    mut floor: Option<T>,
    mut levels: u32,
    comparisons: &mut u64,
) {
    while items.len() > SHORT {
        if levels == 0 {
            return heapsort(items, comparisons);
        }
        levels -= 1;
        let middle = rough_median(items, 0, items.len(), comparisons);
        items.swap(0, middle);
        let pivot = items[0];
        *comparisons += items.len() as u64;
        // A pivot at the floor is a repeated key: all its copies are set aside in one pass.
        if floor.is_some_and(|floor| pivot <= floor) {
            let equal = partition(items, |item| item <= pivot);
            items = &mut items[equal..];
            continue;
        }
        let less = partition(&mut items[1..], |item| item < pivot);
        items.swap(0, less);
        let (left, right) = items.split_at_mut(less);
        quicksort(left, floor, levels, comparisons);
        (items, floor) = (&mut right[1..], Some(pivot));
    }
    *comparisons += sort_short(items);
}

/// Moves what `goes_left` to the front, without a branch that random keys would mispredict.
fn partition<T: Copy>(items: &mut [T], goes_left: impl Fn(T) -> bool) -> usize {
    let mut left = 0;
    for index in 0..items.len() {
        let item = items[index];
        items.swap(index, left);
        left += usize::from(goes_left(item));
    }
    left
}

/// The place of a median of medians of three, over about √length of the items from `start`.
fn rough_median<T: PartialOrd>(
    items: &[T],
    start: usize,
    length: usize,
    comparisons: &mut u64,
) -> usize {
    let eighth = length / 8;
    let [a, b, c] = [0, 4, 7].map(|eighths| match start + eighths * eighth {
        start if eighth >= 8 => rough_median(items, start, eighth, comparisons),
        start => start,
    });
    *comparisons += 3;
    let (ab, ac, bc) = (items[a] < items[b], items[a] < items[c], items[b] < items[c]);
    if ab != ac {
        a
    } else if ab == bc {
        b
    } else {
        c
    }
}

/// Algorithm 5.2.2M of Knuth's The Art of Computer Programming.
fn merge_exchange(length: usize) -> Vec<[u8; 2]> {
    let halvings = |from: usize| {
        std::iter::successors(Some(from), |bit| Some(bit / 2)).take_while(|&bit| bit > 0)
    };
    let top = length.next_power_of_two() / 2;
    let mut pairs = Vec::new();
    for bit in halvings(top) {
        let later_passes =
            halvings(top).take_while(|&high| high > bit).map(|high| (high - bit, bit));
        for (distance, wanted) in [(bit, 0)].into_iter().chain(later_passes) {
            let firsts = (0..length - distance).filter(|first| first & bit == wanted);
            pairs.extend(firsts.map(|first| [first as u8, (first + distance) as u8]));
        }
    }
    pairs
}

fn sort_short<T: Copy + PartialOrd>(items: &mut [T]) -> u64 {
    let network = &NETWORKS[items.len()];
    for [first, second] in network.iter().map(|pair| pair.map(usize::from)) {
        let (a, b) = (items[first], items[second]);
        items[first] = select_unpredictable(b < a, b, a);
        items[second] = select_unpredictable(b < a, a, b);
    }
    network.len() as u64
}

fn heapsort<T: PartialOrd>(items: &mut [T], comparisons: &mut u64) {
    let mut sift = |heap: &mut [T], mut parent: usize| {
        while 2 * parent + 1 < heap.len() {
            let left = 2 * parent + 1;
            let child = left + usize::from(left + 1 < heap.len() && heap[left] < heap[left + 1]);
            *comparisons += 2;
            if heap[parent] >= heap[child] {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
    };
    (0..items.len() / 2).rev().for_each(|parent| sift(items, parent));
    for end in (1..items.len()).rev() {
        items.swap(0, end);
        sift(&mut items[..end], 0);
    }
}

/// Merges sorted `runs` in a balanced tree. Also returns how often a key went through a merge.
pub(super) fn merge(runs: &[&[f64]]) -> (Vec<f64>, u64) {
    let length = runs.iter().map(|run| run.len()).sum();
    let (mut merged, mut scratch) =
        (vec![0.0; length], vec![0.0; if runs.len() > 2 { length } else { 0 }]);
    let moves = merge_into(runs, &mut merged, &mut scratch);
    (merged, moves)
}

fn merge_into(runs: &[&[f64]], merged: &mut [f64], scratch: &mut [f64]) -> u64 {
    match runs {
        [] => {}
        [run] => merged.copy_from_slice(run),
        [left, right] => merge_two(left, right, merged),
        _ => {
            let (left, right) = runs.split_at(runs.len() / 2);
            let middle = left.iter().map(|run| run.len()).sum();
            let ((left_half, right_half), (left_spare, right_spare)) =
                (scratch.split_at_mut(middle), merged.split_at_mut(middle));
            let moves = merge_into(left, left_half, left_spare)
                + merge_into(right, right_half, right_spare);
            merge_two(left_half, right_half, merged);
            return moves + merged.len() as u64;
        }
    }
    if runs.len() == 2 { merged.len() as u64 } else { 0 }
}

/// Works from both ends at once, as two chains of steps keep the processor twice as busy.
fn merge_two(mut left: &[f64], mut right: &[f64], mut merged: &mut [f64]) {
    while !left.is_empty() && !right.is_empty() {
        let steps = left.len().min(right.len());
        let (mut left_front, mut right_front, mut left_back, mut right_back) =
            (0, 0, left.len(), right.len());
        let (front, rest) = merged.split_at_mut(steps);
        let (middle, back) = rest.split_at_mut(rest.len() - steps);
        for (low, high) in front.iter_mut().zip(back.iter_mut().rev()) {
            let (a, b) = (left[left_front], right[right_front]);
            *low = if b < a { b } else { a };
            left_front += usize::from(a <= b);
            right_front += usize::from(b < a);
            let (a, b) = (left[left_back - 1], right[right_back - 1]);
            *high = if b < a { a } else { b };
            left_back -= usize::from(b < a);
            right_back -= usize::from(a <= b);
        }
        (left, right, merged) =
            (&left[left_front..left_back], &right[right_front..right_back], middle);
    }
    merged.copy_from_slice(if left.is_empty() { right } else { left });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn ordered(mut keys: Vec<f64>) -> Vec<f64> {
        keys.sort_by(f64::total_cmp);
        keys
    }

    fn keys(most: usize) -> impl Strategy<Value = Vec<f64>> {
        prop::collection::vec(
            prop_oneof![(1..9).prop_map(f64::from), -1e3..1e3, Just(f64::INFINITY)],
            0..most,
        )
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn sorts_as_the_library_does(keys in keys(600)) {
            let (mut quick, mut heap) = (keys.clone(), keys.clone());
            sort(&mut quick);
            heapsort(&mut heap, &mut 0);
            prop_assert_eq!(&quick, &ordered(keys));
            prop_assert_eq!(quick, heap);
        }

        #[test]
        fn merges_as_the_library_sorts(runs in prop::collection::vec(keys(30).prop_map(ordered), 0..9)) {
            let slices: Vec<&[f64]> = runs.iter().map(Vec::as_slice).collect();
            prop_assert_eq!(merge(&slices).0, ordered(runs.concat()));
        }
    }
}
