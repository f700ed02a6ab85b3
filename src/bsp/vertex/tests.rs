//! The semantics of the vertex model, on programs small enough to follow by hand.

use proptest::prelude::*;

use super::*;
use crate::engine::spmd;
use crate::testing::seeded;

/// Every vertex's value, and how processor 0 saw the job end.
fn outcome<P>(program: &P, vertices: u32, options: &Options) -> (Vec<P::Value>, u64, bool)
where
    P: Program<Value: Send> + Sync,
{
    let graph = Adjacency::new(vertices, &[]);
    let outcomes = spmd(3, async |bsp| run(bsp, program, &graph, options).await).unwrap();
    let mut values: Vec<_> = outcomes.iter().flat_map(|share| share.values.clone()).collect();
    values.sort_by_key(|(id, _)| *id);
    (
        values.into_iter().map(|(_, value)| value).collect(),
        outcomes[0].supersteps,
        outcomes[0].capped,
    )
}

/// Sets bit s of its value when it runs in superstep s. Vertex 0 stays awake until superstep 2,
/// and then writes to the vertex given.
struct Diary(u32);

impl Program for Diary {
    type Value = u8;
    type Message = ();

    fn initial(&self, _id: u32) -> u8 {
        0
    }

    fn compute(&self, vertex: &mut Vertex<Self>) {
        vertex.value |= 1 << vertex.superstep();
        match (vertex.id(), vertex.superstep()) {
            (0, 0 | 1) => return,
            (0, 2) => vertex.send(self.0, ()),
            _ => {}
        }
        vertex.vote_to_halt();
    }
}

#[test]
fn a_vertex_runs_when_awake_or_woken_by_mail() {
    assert_eq!(outcome(&Diary(2), 3, &Options::default()), (vec![0b111, 0b1, 0b1001], 4, false));
}

#[test]
fn the_cap_cuts_short_only_a_job_that_would_go_on() {
    let capped = |cap| outcome(&Diary(2), 3, &Options { cap: Some(cap), ..Options::default() });
    assert_eq!(capped(2), (vec![0b11, 0b1, 0b1], 2, true));
    assert_eq!(capped(4), (vec![0b111, 0b1, 0b1001], 4, false));
}

#[test]
fn a_failure_changes_neither_the_values_nor_how_the_job_ends() {
    for (superstep, checkpoint_every) in (0..6).flat_map(|at| (0..5).map(move |k| (at, k))) {
        let failure = Some(Failure { superstep, node: 0 });
        let options = Options { cap: Some(4), checkpoint_every, failure, ..Options::default() };
        assert_eq!(outcome(&Diary(2), 3, &options), (vec![0b111, 0b1, 0b1001], 4, false));
    }
}

#[test]
fn mail_for_no_vertex_stops_the_run() {
    let graph = Adjacency::new(3, &[]);
    let failed = spmd(2, async |bsp| run(bsp, &Diary(3), &graph, &Options::default()).await);
    assert!(failed.unwrap_err().message().contains("mail for vertex 3, but there are only 3"));
}

/// Keeps the totals that it last saw, and contributes its id times the superstep.
struct Census;

impl Program for Census {
    type Value = [f64; 3];
    type Message = ();
    const AGGREGATORS: &'static [Aggregator] = &[Aggregator::Sum, Aggregator::Min, Aggregator::Max];

    fn initial(&self, _id: u32) -> [f64; 3] {
        [0.0; 3]
    }

    fn compute(&self, vertex: &mut Vertex<Self>) {
        for index in 0..3 {
            vertex.value[index] = vertex.aggregated(index);
            vertex.aggregate(index, f64::from(vertex.id() + 1) * vertex.superstep() as f64);
        }
    }

    fn finished(&self, _superstep: u64, totals: &[f64]) -> bool {
        totals[0] >= 30.0
    }
}

#[test]
fn totals_are_seen_one_superstep_later_and_can_end_the_job() {
    // 1 + 2 + 3 + 4 times the superstep reaches 30 in superstep 3, which sees superstep 2's totals.
    assert_eq!(outcome(&Census, 4, &Options::default()), (vec![[20.0, 2.0, 8.0]; 4], 4, false));
}

#[test]
fn a_graph_without_vertices_takes_one_superstep() {
    for partition in [Partition::Hash, Partition::Range] {
        let options = Options { partition, ..Options::default() };
        assert_eq!(outcome(&Diary(0), 0, &options), (vec![], 1, false));
    }
}

#[test]
fn hashing_cuts_the_share_of_edges_that_chance_would() {
    let owners = Owners::new(Partition::Hash, 100_000, 8);
    for stride in [8, 64, 1000] {
        let cut = (0..90_000).filter(|&from| owners.owner(from) != owners.owner(from + stride));
        assert!((cut.count() as f64 / 90_000.0 - 7.0 / 8.0).abs() < 0.015, "{stride}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn each_vertex_has_one_slot_on_one_owner(vertices in 0..200u32, p in 1..40usize, hash: bool) {
        let owners = Owners::new(if hash { Partition::Hash } else { Partition::Range }, vertices, p);
        let mut all = Vec::new();
        for owner in 0..p as u32 {
            let owned = owners.owned_by(owner);
            prop_assert!((vertices as usize / p..=owners.slots()).contains(&owned.len()));
            for (slot, &vertex) in (0..).zip(&owned) {
                prop_assert_eq!((owners.owner(vertex), owners.slot_on(owner)(vertex)), (owner, slot));
            }
            all.extend(owned);
        }
        all.sort_unstable();
        prop_assert_eq!(all, Vec::from_iter(0..vertices));
    }
}
