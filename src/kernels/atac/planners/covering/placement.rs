//! Bundles of files on sets of nodes: what the search changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::kernels::atac::planners::node_set::NodeSet;
use crate::kernels::atac::problem::Problem;

/// Files that move together, and the nodes that hold each such bundle.
#[derive(Clone)]
pub(super) struct Placement<const W: usize> {
    /// Each bundle's files, from the largest down.
    pub bundles: Vec<Vec<usize>>,
    pub sets: Vec<NodeSet<W>>,
}

impl<const W: usize> Placement<W> {
    /// Deals the files out evenly among `sets`. With few files, the last sets get none.
    pub fn blow_up(problem: &Problem, sets: &[NodeSet<W>]) -> Self {
        let bundles = deal(problem, &problem.by_size(), sets.len());
        Self { sets: sets[..bundles.len()].to_vec(), bundles }
    }

    /// The same placement with each bundle cut into as many as `parts`.
    pub fn split(&self, problem: &Problem, parts: usize) -> Self {
        let pieces = self.bundles.iter().zip(&self.sets).flat_map(|(files, &set)| {
            deal(problem, files, parts).into_iter().map(move |piece| (piece, set))
        });
        let (bundles, sets) = pieces.unzip();
        Self { bundles, sets }
    }

    pub fn sizes(&self, problem: &Problem) -> Vec<u64> {
        let size = |files: &Vec<usize>| files.iter().map(|&file| problem.sizes()[file]).sum();
        self.bundles.iter().map(size).collect()
    }

    /// The size of the files on each node.
    pub fn disk_use(&self, problem: &Problem) -> Vec<u64> {
        let mut used = vec![0; problem.nodes()];
        for (size, set) in self.sizes(problem).into_iter().zip(&self.sets) {
            set.iter().for_each(|node| used[node] += size);
        }
        used
    }

    /// Moves what each node holds to the node `to(node)`.
    pub fn renumber(&mut self, to: impl Fn(usize) -> usize) {
        self.sets.iter_mut().for_each(|set| *set = set.iter().map(&to).collect());
    }

    /// The nodes of each file.
    pub fn holders(&self) -> Vec<NodeSet<W>> {
        let mut holders = vec![NodeSet::EMPTY; self.bundles.iter().map(Vec::len).sum()];
        for (files, &set) in self.bundles.iter().zip(&self.sets) {
            files.iter().for_each(|&file| holders[file] = set);
        }
        holders
    }
}

/// Puts each of `files`, which come largest first, on the lightest of at most `parts` heaps.
fn deal(problem: &Problem, files: &[usize], parts: usize) -> Vec<Vec<usize>> {
    let mut heaps = vec![Vec::new(); parts.min(files.len())];
    let mut lightest: BinaryHeap<_> = (0..heaps.len()).map(|heap| Reverse((0, heap))).collect();
    for &file in files {
        if let Some(mut top) = lightest.peek_mut() {
            let Reverse((size, heap)) = &mut *top;
            *size += problem.sizes()[file];
            heaps[*heap].push(file);
        }
    }
    heaps
}
