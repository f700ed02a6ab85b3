//! Replayed times against hand calculation, and against the superstep path.

use proptest::prelude::*;

use crate::network::tests::{MB, assert_seconds, cluster, random_flows};
use crate::network::{Simulator, Timing, Watch};
use crate::testing::seeded;
use crate::trace::Collective::{self, *};
use crate::trace::schedule::*;
use crate::trace::{Flow, Resource, Role, Store, Trace, Usage};

fn trace(ranks: &[Vec<Action>]) -> Trace {
    let mut schedule = Schedule::new(ranks.len());
    for (rank, calls) in ranks.iter().enumerate() {
        calls.iter().for_each(|&call| schedule.push(rank, Site::default(), call));
    }
    schedule.into()
}

fn attempt(keys: &str, ranks: &[Vec<Action>]) -> crate::Result<f64> {
    Simulator::new(&cluster(keys).place(ranks.len())?).seconds(&trace(ranks), 1, 0)
}

fn send(to: u32, bytes: u64, request: Request) -> Action {
    Action::Send(Send { to, tag: 0, communicator: WORLD, bytes, mode: Mode::Standard }, request)
}

fn receive(from: u32, request: Request) -> Action {
    Action::Receive(Receive::exactly(from, 0, WORLD), request)
}

#[test]
fn a_large_message_waits_for_its_receive_and_a_small_one_does_not() {
    let late = |bytes| {
        [
            vec![send(1, bytes, BLOCKING), Action::Work(10.0)],
            vec![Action::Work(5.0), receive(0, BLOCKING)],
        ]
    };
    assert_seconds(attempt("latency = '1 s'", &late(1000)).unwrap(), 10.0);
    // The answer to the handshake takes 1 s, and the data 2 s.
    assert_seconds(attempt("latency = '1 s'", &late(2 * MB)).unwrap(), 5.0 + 1.0 + 2.0 + 10.0);
}

#[test]
fn transfers_overlap_work_and_overhead_runs_beside_the_wire() {
    let overlapped = [
        vec![send(1, 2 * MB, 2), Action::Work(3.0), Action::Wait(2)],
        vec![receive(0, 2), Action::Work(1.0), Action::Wait(2)],
    ];
    assert_seconds(attempt("", &overlapped).unwrap(), 3.0);
    let stream = [vec![send(1, 1000, BLOCKING); 100], vec![receive(0, BLOCKING); 100]];
    assert_seconds(attempt("overhead = '0.5 ms'", &stream).unwrap(), 0.1005);
    assert_seconds(attempt("overhead = '3 ms'", &stream).unwrap(), 0.301);
    assert_seconds(attempt("message_rate = 10", &stream).unwrap(), 9.9);
}

#[test]
fn in_a_collective_only_the_late_rank_is_blamed() {
    let sizes = Sizes::Equal(0);
    let barrier =
        Arguments { kind: Barrier, communicator: WORLD, root: 0, sizes, element: 1, custom: false };
    let ranks = [0.0, 0.0, 0.0, 5.0]
        .map(|work| vec![Action::Work(work), Action::Collective(barrier, BLOCKING)]);
    let cluster = cluster("");
    let priced =
        Simulator::new(&cluster.place(4).unwrap()).price(&trace(&ranks), 1, 0, Watch::Nobody);
    let late = priced.unwrap().replayed.unwrap().1.late;
    assert_eq!(Vec::from_iter(late.keys().map(|key| key.0)), [3]);
    assert_seconds(late.values().sum(), 15.0);
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let swap =
        |bytes| [1, 0].map(|peer| vec![send(peer, bytes, BLOCKING), receive(peer, BLOCKING)]);
    assert!(attempt("", &swap(10)).is_ok());
    let error = attempt("", &swap(MB)).unwrap_err().to_string();
    assert!(
        error.contains("rank 1 waits in start for rank 0 to receive its 1,000,000 bytes"),
        "{error}"
    );
}

#[test]
fn a_farm_gives_each_task_to_whoever_asks_first() {
    // It was recorded with worker 1 taking all four tasks of 1 s.
    let any = |from| {
        Action::Receive(Receive { any_source: true, ..Receive::exactly(from, 0, WORLD) }, BLOCKING)
    };
    let master = [1, 1, 1, 1, 1, 2]
        .into_iter()
        .flat_map(|worker| [any(worker), send(worker, 0, BLOCKING)])
        .collect();
    let ask = [send(0, 0, BLOCKING), receive(0, BLOCKING)];
    let busy = [[&ask[..], &[Action::Work(1.0)]].concat().repeat(4), ask.to_vec()].concat();
    assert_seconds(attempt("", &[master, busy, ask.to_vec()]).unwrap(), 2.0);
}

/// The rounds of latency on the longest chain, and its megabytes, for blocks of 6 MB.
fn cost(kind: Collective, algorithm: &str, p: usize) -> [f64; 2] {
    let time = |bytes, keys: &str| {
        let call = Action::Collective(Arguments::new(kind, Sizes::Equal(bytes)), BLOCKING);
        attempt(&format!("collectives.{kind} = '{algorithm}'\n{keys}"), &vec![vec![call]; p])
            .unwrap()
    };
    [time(48, "latency = '1 s'\nbandwidth = '1e15 B/s'").round(), time(6 * MB, "") / 6.0]
}

#[test]
fn each_collective_has_its_textbook_cost() {
    for (kind, algorithm, at_8, at_6) in [
        (Barrier, "dissemination", [3.0, 0.0], [3.0, 0.0]),
        (Bcast, "binomial", [3.0, 3.0], [2.0, 3.0]),
        (Bcast, "chain", [7.0, 7.0], [5.0, 5.0]),
        (Bcast, "scatter-ring", [10.0, 14.0 / 8.0], [7.0, 10.0 / 6.0]),
        (Reduce, "binomial", [3.0, 3.0], [2.0, 3.0]),
        (Allreduce, "doubling", [3.0, 3.0], [3.0, 4.0]),
        (Allreduce, "rabenseifner", [6.0, 14.0 / 8.0], [6.0, 2.0 + 6.0 / 4.0]),
        (Allreduce, "ring", [14.0, 14.0 / 8.0], [10.0, 10.0 / 6.0]),
        (Gather, "binomial", [3.0, 7.0], [2.0, 5.0]),
        (Gatherv, "linear", [1.0, 7.0], [1.0, 5.0]),
        (Scatter, "binomial", [3.0, 7.0], [2.0, 5.0]),
        (Scatterv, "linear", [1.0, 7.0], [1.0, 5.0]),
        (Allgather, "bruck", [3.0, 7.0], [3.0, 5.0]),
        (Allgatherv, "ring", [7.0, 7.0], [5.0, 5.0]),
        (Alltoall, "pairwise", [7.0, 7.0], [5.0, 5.0]),
        (Alltoall, "bruck", [3.0, 12.0], [3.0, 7.0]),
        (Alltoallv, "scattered", [1.0, 7.0], [1.0, 5.0]),
        (ReduceScatter, "pairwise", [7.0, 7.0], [5.0, 5.0]),
        (Scan, "doubling", [3.0, 3.0], [3.0, 3.0]),
    ] {
        for (p, expected) in [(8, at_8), (6, at_6)] {
            let found = cost(kind, algorithm, p);
            assert!(
                (0..2).all(|part| (found[part] - expected[part]).abs() < 1e-6),
                "{kind} by {algorithm} at {p}: {found:?}"
            );
        }
    }
}

fn supersteps(p: u32, flows: impl Fn(u64) -> Vec<Flow>, seed: u64) -> Trace {
    let mut store = Store::default();
    let step = |index: u64| {
        let work = |processor| Usage {
            processor,
            resource: Resource::Stated,
            amount: ((seed >> (processor + 5 * index as u32)) % 7) as f64 / 10.0,
        };
        let mut flows = flows(index);
        Flow::merge(&mut flows);
        store.step("step", Role::Ordinary, &Vec::from_iter((0..p).map(work)), &flows)
    };
    Trace::new(p as usize, (0..4).map(step).collect())
}

fn total(keys: &str, trace: &Trace, watch: Watch<'_>) -> f64 {
    let cluster =
        cluster(&format!("latency = '30 ms'\noverhead = '8 ms'\nbarrier = 'tree'\n{keys}"));
    let priced = Simulator::new(&cluster.place(trace.processors).unwrap())
        .price(trace, 1, 0, watch)
        .unwrap();
    priced.timings.iter().map(Timing::total).sum()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn bulk_replays_as_the_superstep_path_prices_it(p in 2..20u32, count in 1..60u32, shape in 0..5usize, seed: u64) {
        let keys = ["", "cores_per_node = 3", "racks = 2\nacknowledgements = 0.03", "topology = 'torus'\nhop_latency = '9 ms'", "message_rate = 20\nnoise = 0.5"][shape];
        let trace = supersteps(p, |index| random_flows(p, count, seed ^ index), seed);
        let (priced, replayed) = (total(keys, &trace, Watch::Nobody), total(keys, &trace, Watch::Events(&mut |_| ())));
        prop_assert!((replayed / priced - 1.0).abs() < 0.01, "{keys}: {replayed} for {priced}");
    }

    #[test]
    fn without_contention_fewer_barriers_never_cost_time(p in 2..20u32, seed: u64) {
        let shift = |_| (0..p).map(|from| Flow { from, to: (from + 1) % p, bytes: seed % MB, messages: 1 }).collect();
        let trace = supersteps(p, shift, seed);
        let [bulk, early, neighbours] = ["bulk", "early", "neighbours"].map(|sync| total(&format!("sync = '{sync}'"), &trace, Watch::Nobody));
        prop_assert!(neighbours <= early + 1e-9 && early <= bulk + 1e-9, "{neighbours} {early} {bulk}");
    }
}
