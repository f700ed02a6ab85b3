//! The four supersteps of Parallel Sorting by Regular Sampling (Shi and Schaeffer, 1992).

use bytemuck::{Pod, Zeroable};

use super::sort;
use crate::bsp::Bsp;
use crate::trace::Operation;

const KEY: u64 = size_of::<f64>() as u64;

/// A key with its place among all the locally sorted blocks, which breaks ties between equal keys.
#[derive(Clone, Copy, PartialEq, PartialOrd, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    key: f64,
    place: u64,
}

/// Sorts `keys`, this processor's even share of `n`, and returns its part of the sorted whole.
///
/// The last superstep, the merge, is left open for the caller to name and end.
pub(super) async fn psrs(bsp: &mut Bsp, mut keys: Vec<f64>, n: u64) -> Vec<f64> {
    let (pid, p) = (bsp.pid(), bsp.nprocs());

    bsp.superstep("sort");
    local_sort(bsp, &mut keys);
    if !keys.is_empty() {
        bsp.send(0, &(0..p).map(|j| keys[j * keys.len() / p]).collect::<Vec<_>>());
    }
    bsp.sync().await;

    bsp.superstep("pivots");
    if pid == 0 && n > 0 {
        let pivots = choose_pivots(bsp, n);
        (0..p).for_each(|to| bsp.send(to, &pivots));
    }
    bsp.sync().await;

    bsp.superstep("exchange");
    let cuts = cut(bsp, &keys, bsp.share(n).start);
    let piece = |to: usize| &keys[cuts[to]..cuts[to + 1]];
    (0..p).filter(|&to| to != pid && !piece(to).is_empty()).for_each(|to| bsp.send(to, piece(to)));
    let own = piece(pid);
    count_copy(bsp, keys.len() - own.len());
    bsp.sync().await;

    let mut runs: Vec<&[f64]> = bsp.messages().map(|message| message.data).collect();
    if runs.is_empty() && own.len() == keys.len() {
        return keys;
    }
    runs.push(own);
    let (merged, moves) = sort::merge(&runs);
    bsp.count(Operation::Merge, moves);
    bsp.stream(2 * KEY * merged.len() as u64);
    merged
}

pub(super) fn local_sort(bsp: &Bsp, keys: &mut [f64]) {
    bsp.count(Operation::Compare, sort::sort(keys));
    bsp.stream(2 * KEY * keys.len() as u64);
}

pub(super) fn count_copy(bsp: &Bsp, keys: usize) {
    bsp.count(Operation::Copy, keys as u64);
    bsp.stream(2 * KEY * keys as u64);
}

/// Sorts the samples and takes every p-th, starting half a stride in.
fn choose_pivots(bsp: &Bsp, n: u64) -> Vec<Sample> {
    let p = bsp.nprocs();
    let mut samples = Vec::new();
    for message in bsp.messages::<f64>() {
        let block = bsp.layout().share(n, message.from);
        let place = |j: usize| block.start + j as u64 * (block.end - block.start) / p as u64;
        samples.extend(
            message.data.iter().enumerate().map(|(j, &key)| Sample { key, place: place(j) }),
        );
    }
    bsp.count(Operation::Compare, sort::sort(&mut samples));
    let stride = samples.len() / p;
    (1..p).map(|k| samples[k * stride + stride / 2 - 1]).collect()
}

/// Where each processor's piece of `keys` starts, and last their count. `first` is their first place.
fn cut(bsp: &Bsp, keys: &[f64], first: u64) -> Vec<usize> {
    let mut cuts = vec![0];
    let mut comparisons = 0;
    for pivot in bsp.messages::<Sample>().flat_map(|message| message.data) {
        let (mut low, mut high) = (cuts[cuts.len() - 1], keys.len());
        while low < high {
            let middle = low.midpoint(high);
            comparisons += 1;
            match (Sample { key: keys[middle], place: first + middle as u64 }) <= *pivot {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        cuts.push(low);
    }
    bsp.count(Operation::Compare, comparisons);
    cuts.resize(bsp.nprocs() + 1, keys.len());
    cuts
}
