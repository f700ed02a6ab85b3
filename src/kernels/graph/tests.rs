//! The kernels against naive programs that work on a list of edges.

use std::collections::BTreeSet;

use proptest::prelude::*;
use tempfile::TempDir;

use super::algorithm::Algorithm;
use super::bfs::Bfs;
use super::kernel::Digest;
use super::pagerank::PageRank;
use super::sssp::Sssp;
use super::{GraphKernel, Settings};
use crate::bsp::vertex::{Bundling, Partition};
use crate::bsp::{Bsp, Layout};
use crate::engine::{Finished, Job};
use crate::kernels::{Context, Kernel};
use crate::testing::{scratch_file, seeded};
use crate::trace::{Role, Store};

type Edges = Vec<(usize, usize, f64)>;

/// The graph as a file with large ids, and its edges between the vertices' positions.
fn on_file(edges: &[(usize, usize, f64)], settings: Settings) -> (TempDir, Settings, Edges) {
    let id = |vertex: usize| vertex as i64 * 1_000_000_000_000_000 - 7;
    let lines =
        edges.iter().map(|&(from, to, weight)| format!("{} {} {weight}\n", id(from), id(to)));
    let (folder, path) = scratch_file("g.txt", lines.collect::<String>());
    let present: BTreeSet<usize> = edges.iter().flat_map(|edge| [edge.0, edge.1]).collect();
    let position = |vertex| present.range(..vertex).count();
    let dense = edges.iter().map(|&(from, to, weight)| (position(from), position(to), weight));
    (folder, Settings { input: Some(path), ..settings }, dense.collect())
}

fn vertices(edges: &Edges) -> usize {
    edges.iter().map(|edge| edge.0.max(edge.1) + 1).max().unwrap()
}

fn distances(edges: &Edges, length: fn(f64) -> f64) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; vertices(edges)];
    distances[0] = 0.0;
    for &(from, to, weight) in edges.iter().cycle().take(edges.len() * vertices(edges)) {
        distances[to] = distances[to].min(distances[from] + length(weight));
    }
    distances
}

/// Solves x = 1 + 0.85 Ax, leaving out dangling rank, which changes only the scale.
fn ranks(edges: &Edges) -> Vec<f64> {
    let degree = |vertex| edges.iter().filter(|edge| edge.0 == vertex).count() as f64;
    let shares: Vec<_> =
        edges.iter().map(|&(from, to, _)| (from, to, 0.85 / degree(from))).collect();
    let mut ranks = vec![1.0; vertices(edges)];
    for _ in 0..250 {
        let before = std::mem::replace(&mut ranks, vec![1.0; vertices(edges)]);
        shares.iter().for_each(|&(from, to, share)| ranks[to] += share * before[from]);
    }
    let total: f64 = ranks.iter().sum();
    ranks.iter().map(|rank| rank / total).collect()
}

fn open<A: Algorithm>(settings: &Settings, rank: Option<(usize, usize)>) -> GraphKernel<A> {
    GraphKernel::new(settings.clone(), &Context { rank, ..Context::default() }).unwrap()
}

/// Runs processor i on `kernels[i]`, or all on the only one.
fn run<A: Algorithm>(kernels: &[GraphKernel<A>], layout: &Layout) -> Finished<Digest> {
    let job = Job { threads: 1, ..Job::new(layout.clone()) };
    let program = async |bsp: &mut Bsp| kernels[bsp.pid() % kernels.len()].run(bsp).await;
    job.run(&mut Store::default(), program).unwrap()
}

/// The values, and whether any superstep ran because of a failure.
fn values<A: Algorithm>(settings: &Settings, layout: &Layout) -> (Vec<f64>, bool) {
    let kernel = [open::<A>(settings, None)];
    let finished = run(&kernel, layout);
    drop(kernel[0].verify(&finished.outputs, None).unwrap());
    let recovered = finished.trace.steps.iter().any(|step| step.role == Role::Recovery);
    (kernel[0].values(&finished.outputs).unwrap(), recovered)
}

#[track_caller]
fn assert_all_three_agree(edges: &Edges, settings: &Settings, layout: &Layout) {
    assert_eq!(values::<Bfs>(settings, layout).0, distances(edges, |_| 1.0));
    assert_eq!(values::<Sssp>(settings, layout).0, distances(edges, |weight| weight));
    let (found, expected) = (values::<PageRank>(settings, layout).0, ranks(edges));
    let error: f64 = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum();
    assert!(error < 1e-8, "{found:?} against {expected:?}");
    assert!((found.iter().sum::<f64>() - 1.0).abs() < 1e-12);
}

fn any_settings() -> impl Strategy<Value = Settings> {
    let partition = prop::sample::select(&[Partition::Hash, Partition::Range]);
    let bundling = prop::sample::select(&[Bundling::None, Bundling::Processor, Bundling::Host]);
    (partition, bundling, any::<bool>(), 0..4u64, prop::option::of(0..8u64), 0..4usize).prop_map(
        |(partition, bundling, combiner, checkpoint_every, fail_at, fail_node)| Settings {
            partition,
            bundling,
            combiner,
            checkpoint_every,
            fail_at,
            fail_node,
            ..Settings::default()
        },
    )
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn no_option_changes_the_answer(
        edges in prop::collection::vec((0..24usize, 0..24usize, prop_oneof![Just(0.0), 0.0..9.0]), 1..70),
        settings in any_settings(),
        (p, per_node) in (prop_oneof![9 => 1..10usize, 1 => Just(40)], 1..4usize),
    ) {
        let (_folder, settings, edges) = on_file(&edges, settings);
        assert_all_three_agree(&edges, &settings, &Layout::new(p, per_node, &[]));
    }
}

/// A vertex that never has mail, a self-loop, a repeated edge and a part out of reach.
const AWKWARD: [(usize, usize, f64); 8] = [
    (0, 1, 1.0),
    (1, 2, 5.0),
    (1, 2, 2.0),
    (2, 3, 1.0),
    (4, 3, 1.0),
    (2, 2, 1.0),
    (5, 6, 1.0),
    (6, 5, 1.0),
];

#[test]
fn a_node_can_fail_in_any_superstep() {
    let layout = Layout::new(5, 2, &[]);
    let (_folder, settings, edges) = on_file(&AWKWARD, Settings::default());
    let mut struck = 0;
    for fail_at in 0.. {
        let bundling = [Bundling::Processor, Bundling::Host][fail_at as usize % 2];
        let settings = |checkpoint_every| Settings {
            fail_at: Some(fail_at),
            fail_node: fail_at as usize % 3,
            checkpoint_every,
            bundling,
            ..settings.clone()
        };
        [0, 1, 3].into_iter().for_each(|k| assert_all_three_agree(&edges, &settings(k), &layout));
        if !values::<PageRank>(&settings(3), &layout).1 {
            break;
        }
        struck += 1;
    }
    assert!(struck > 20, "{struck}");
}

#[test]
fn processes_that_keep_their_share_of_a_file_send_the_same() {
    for partition in [Partition::Hash, Partition::Range] {
        let (_folder, settings, _) =
            on_file(&AWKWARD, Settings { partition, ..Settings::default() });
        let apart = [0, 1, 2].map(|rank| open::<PageRank>(&settings, Some((rank, 3))));
        let [shared, whole] =
            [&apart[..], &[open(&settings, None)]].map(|kernels| run(kernels, &Layout::flat(3)));
        let flows = |run: &Finished<Digest>| -> Vec<_> {
            run.trace.steps.iter().map(|step| step.flows.clone()).collect()
        };
        assert_eq!(flows(&shared), flows(&whole));
        assert!(apart[0].verify(&shared.outputs, None).is_ok());
    }
}

#[test]
fn the_check_finds_a_wrong_or_missing_value() {
    let (_folder, settings, _) = on_file(&AWKWARD, Settings::default());
    let kernel = [open::<PageRank>(&settings, None)];
    let mut digests = run(&kernel, &Layout::flat(1)).outputs;
    for wrong in [digests[0].values[1] + 2e-8, f64::NAN] {
        digests[0].values[1] = wrong;
        let error = kernel[0].verify(&digests, None).unwrap_err();
        assert!(error.message().contains("vertex 999999999999993 "), "{error}");
    }
    digests[0].values.pop();
    assert!(kernel[0].verify(&digests, None).unwrap_err().message().contains("lost vertices"));
}
