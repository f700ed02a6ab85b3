//! Readings of machines whose parameters are known, and what the model makes of them.

use proptest::prelude::*;

use super::*;
use crate::statistics::median;
use crate::testing::seeded;

fn sizes(largest_power: u32, time: impl Fn(f64) -> f64) -> Vec<Point> {
    let sizes = (0..=largest_power).map(|power| f64::from(1 << power));
    sizes.map(|bytes| Point { bytes, seconds: time(bytes) }).collect()
}

fn ping_pong(largest_power: u32, time: impl Fn(f64) -> f64) -> Finding {
    Finding::PingPong(sizes(largest_power, time))
}

fn ethernet(bytes: f64) -> f64 {
    30e-6 + bytes / 100e6
}

fn model(findings: impl IntoIterator<Item = Finding>) -> Calibration {
    let readings: Vec<Reading> =
        findings.into_iter().map(|finding| Reading::new("test", "here", finding)).collect();
    calibrate(readings, Shape::default()).unwrap()
}

fn one_way(cluster: &Cluster, bytes: f64) -> f64 {
    in_flight(cluster, 2, 1, bytes)
}

/// The simulated time of each of `messages` between two ranks on `nodes` nodes.
fn in_flight(cluster: &Cluster, nodes: usize, messages: u64, bytes: f64) -> f64 {
    checks::per_message(cluster, nodes, messages, &[Point { bytes, seconds: 1.0 }]).unwrap()[0]
        .simulated
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected}");
}

#[test]
fn a_straight_link_gives_back_its_parameters() {
    let stream = Finding::Stream(sizes(22, |bytes| 4e-6 + bytes / 100e6));
    let Calibration { cluster, .. } = model([ping_pong(22, ethernet), stream]);
    assert_near(cluster.network.payload(cluster.network.bandwidth), 100e6);
    assert_near(cluster.network.overhead.0, 4e-6);
    assert_near(cluster.network.latency.0, 26e-6);
    assert_near(cluster.network.half_performance_size().0, 3000.0);
    assert_eq!(cluster.network.curve, []);
}

#[test]
fn a_handshake_moves_the_half_performance_size() {
    let handshake = |bytes: f64| ethernet(bytes) + if bytes >= 2048.0 { 60e-6 } else { 0.0 };
    assert_near(
        model([ping_pong(22, handshake)]).cluster.network.half_performance_size().0,
        9000.0,
    );
}

#[test]
fn ping_and_iperf_make_a_link_together_and_each_alone_is_half_assumed() {
    let ping = Finding::Ping(Point { bytes: 64.0, seconds: 100e-6 });
    let iperf = Finding::Throughput(Rate(1e9));
    let both = model([ping.clone(), iperf.clone()]);
    assert_near(one_way(&both.cluster, 1e6), 100e-6 + 1e-3);
    assert!(both.tells("latency") && both.tells("bandwidth"));
    assert!(!model([ping]).tells("bandwidth") && !model([iperf]).tells("latency"));
}

#[test]
fn a_few_noisy_small_sizes_tell_no_bandwidth() {
    let noisy =
        model([ping_pong(3, |bytes| if bytes == 1.0 { 140e-6 } else { 25e-6 + bytes * 1e-7 })]);
    assert!(!noisy.tells("bandwidth") && noisy.warnings[0].contains("warm-up"));
    assert!((8e-3..9e-3).contains(&one_way(&noisy.cluster, 1e6)));
}

#[test]
fn gigabit_stays_until_the_times_rule_it_out() {
    let rate = |finding| {
        let cluster = model([finding]).cluster;
        cluster.network.payload(cluster.network.bandwidth)
    };
    assert_near(rate(Finding::Ping(Point { bytes: 60_000.0, seconds: 600e-6 })), 117.625e6);
    assert_near(rate(ping_pong(12, |_| 160e-6)), 117.625e6);
    assert_near(rate(Finding::Ping(Point { bytes: 60_000.0, seconds: 60e-6 })), 1e9);
    assert!(rate(ping_pong(10, |_| 1e-6)) > 1e9);
}

#[test]
fn a_burst_allowance_is_not_taken_for_the_link_s_rate() {
    for in_burst in [5e9, 200e6] {
        let shaped = |bytes: f64| 10e-6 + (bytes / in_burst).max((bytes - 65_536.0) / 100e6);
        let Calibration { cluster, .. } = model([ping_pong(23, shaped)]);
        assert!(
            (cluster.network.bandwidth.0 / 100e6 - 1.0).abs() < 0.01,
            "{}",
            cluster.network.bandwidth
        );
    }
}

#[test]
fn repeats_are_pooled_and_another_network_is_set_aside() {
    let run = |factor: f64| ping_pong(22, move |bytes| factor * ethernet(bytes));
    let pooled = model([run(0.1), run(0.95), run(1.0), run(1.2)]);
    assert_near(one_way(&pooled.cluster, 1e6), ethernet(1e6));
    assert!(matches!(&pooled.set_aside[..], [(0, why)] if why.contains("12-fold")));
}

#[test]
fn two_way_rates_and_all_to_alls_shape_nothing() {
    let others = [
        Finding::TwoWay(sizes(22, |bytes| bytes / 200e6)),
        Finding::Collective(Call::Alltoall, sizes(22, ethernet)),
    ];
    let alone = model([ping_pong(22, ethernet)]);
    assert_eq!(model(others.clone().into_iter().chain([ping_pong(22, ethernet)])).text, alone.text);
    let readings = others.map(|finding| Reading::new("test", "here", finding));
    assert!(
        calibrate(readings.into(), Shape::default())
            .is_err_and(|error| error.message().contains("both directions"))
    );
}

fn barrier_on(ranks: Option<usize>, seconds: f64) -> Reading {
    let finding = Finding::Collective(Call::Barrier, vec![Point { bytes: 0.0, seconds }]);
    Reading { ranks, ..Reading::new("barrier", "here", finding) }
}

fn shaped(readings: impl Into<Vec<Reading>>, nodes: Option<usize>, cores: usize) -> Calibration {
    calibrate(readings.into(), Shape { nodes, cores_per_node: Some(cores), ..Shape::default() })
        .unwrap()
}

fn l(cluster: &Cluster, p: usize) -> f64 {
    checks::barrier(cluster, p, p.div_ceil(cluster.nodes.cores_per_node)).unwrap()
}

#[test]
fn l_grows_with_p_from_a_barrier_on_any_number_of_ranks() {
    let latency = Reading::new("test", "here", ping_pong(22, ethernet));
    for (ranks, rounds) in [(2, 1.0), (5, 3.0), (64, 6.0)] {
        let barrier = barrier_on(Some(ranks), rounds * 70e-6);
        let Calibration { cluster, .. } = shaped([latency.clone(), barrier], None, 1);
        assert_near(l(&cluster, 2), 70e-6);
        assert_near(l(&cluster, 1024), 700e-6);
    }
    // Two ranks took too long to have shared a node, whose own signals take 0.5 µs.
    let Calibration { cluster, .. } =
        shaped([latency.clone(), barrier_on(Some(2), 70e-6)], None, 4);
    assert_near(l(&cluster, 4), 1e-6);
    // Of ten rounds the first two cross a border once, and cost one more overhead.
    assert_near(l(&cluster, 1024), 9.0 * 70e-6 + 4.5e-6);
    // osu_barrier prints no rank count, so the shape must tell it.
    let runs = [latency, barrier_on(None, 41e-6)];
    assert_near(l(&shaped(runs.clone(), Some(2), 4).cluster, 8), 41e-6);
    assert!(shaped(runs, None, 4).set_aside[0].1.contains("no rank count"));
}

#[test]
fn a_suite_s_barriers_on_few_ranks_are_one_node_s() {
    let latency = Reading::new("test", "here", ping_pong(22, ethernet));
    let [two, four, eight] =
        [(2, 2e-6), (4, 4e-6), (8, 90e-6)].map(|(ranks, time)| barrier_on(Some(ranks), time));
    let Calibration { cluster, .. } = shaped([latency, two, four, eight], Some(2), 4);
    assert_near(l(&cluster, 2), 2e-6);
    assert_near(l(&cluster, 4), 4e-6);
    assert_near(l(&cluster, 8), 90e-6);
}

/// 10 GB/s up to 64 KiB, and 2 GB/s for what no longer fits in a cache.
fn falling(bytes: f64) -> f64 {
    bytes / if bytes <= 65_536.0 { 10e9 } else { 2e9 }
}

#[test]
fn a_rate_that_falls_with_size_holds_for_one_message_and_for_many() {
    let stream = Finding::Stream(sizes(22, |bytes| 0.2e-6 + falling(bytes)));
    let alone = ping_pong(22, |bytes| 1e-6 + falling(bytes));
    for findings in [vec![stream.clone()], vec![alone.clone()], vec![stream, alone]] {
        let readings = findings.into_iter().map(|finding| Reading::new("test", "here", finding));
        for (nodes, readings) in [
            (2, readings.clone().collect()),
            (1, readings.map(Reading::inside).collect::<Vec<_>>()),
        ] {
            let Calibration { cluster, .. } = shaped(readings, None, 2);
            for (bytes, messages) in
                [(65_536.0, 64), (131_072.0, 64), (4e6, 1), (4e6, 64), (1e9, 1)]
            {
                let ratio = in_flight(&cluster, nodes, messages, bytes) / falling(bytes);
                assert!((0.99..1.07).contains(&ratio), "{messages} of {bytes} on {nodes}: {ratio}");
            }
        }
    }
}

#[test]
fn a_dip_in_the_middle_of_a_stream_is_kept() {
    let time = |bytes: f64| f64::max(4e-6, bytes / if bytes == 16_384.0 { 25e6 } else { 100e6 });
    let Calibration { cluster, .. } = model([Finding::Stream(sizes(22, time))]);
    assert_eq!(cluster.network.bandwidth_curve.len(), 3);
    for bytes in [8192.0, 16_384.0, 32_768.0] {
        assert_near(in_flight(&cluster, 2, 10_000, bytes), time(bytes));
    }
}

#[test]
fn times_too_short_for_a_network_are_one_node_s() {
    let stream = Finding::Stream(sizes(22, |bytes| 0.05e-6 + bytes / 8e9));
    let both = model([ping_pong(22, |bytes| 0.2e-6 + bytes / 8e9), stream]);
    assert_near(in_flight(&both.cluster, 1, 1, 8e6), 1e-3 + 0.2e-6);
    assert_near(both.cluster.network.local_overhead.0, 0.05e-6);
    assert!(!both.tells("bandwidth") && !both.tells("latency"));
    let busy = Reading::new("test", "here", ping_pong(22, |_| 4e-3)).inside();
    let refusal = calibrate(vec![busy], Shape::default()).err().unwrap();
    assert!(refusal.message().contains("4 ms inside one node"));
}

#[test]
fn a_node_s_own_rates_fill_their_keys() {
    let node = NodeRates { disk_write: Some(Rate(77e6)), ..NodeRates::default() };
    let live = shaped([Reading::new("test", "here", Finding::Node(node))], Some(2), 4);
    assert_eq!((live.cluster.disks.write, live.cluster.nodes.capacity()), (Rate(77e6), Some(8)));
    assert!(!live.tells("bandwidth") && !live.tells("disk_read"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn noisy_links_with_a_protocol_switch_are_fitted_within_five_percent(
        latency in 1e-6..2e-4, rate in 1e7..2e10, switch in 9..18, handshakes in 0.0..4.0, copying in 0.0..1.0,
        noise in prop::collection::vec(0.98..1.02, 23),
    ) {
        let truth = |bytes: f64| latency + bytes / rate
            + if bytes < f64::from(1 << switch) { copying * bytes / rate } else { handshakes * latency };
        let points = sizes(22, |bytes| truth(bytes) * noise[(bytes as u32).ilog2() as usize]);
        let Calibration { cluster, .. } = model([Finding::PingPong(points.clone())]);
        let errors: Vec<f64> = points.iter().map(|at| (one_way(&cluster, at.bytes) / at.seconds - 1.0).abs()).collect();
        prop_assert!(errors[22] < 0.05 && median(errors).unwrap() < 0.05);
    }

    /// `calibrate` reads its own file back, which would refuse a negative quantity.
    #[test]
    fn any_times_give_a_model_with_nothing_negative(
        rows in prop::collection::vec((0.0..24.0, -7.0..0.0), 1..40),
    ) {
        let point = |&(size, time): &(f64, f64)| Point { bytes: libm::exp2(size).floor() - 1.0, seconds: libm::exp10(time) };
        let Calibration { cluster, .. } = model([Finding::PingPong(rows.iter().map(point).collect())]);
        prop_assert!(cluster.network.latency.0 >= 0.0 && cluster.network.curve.len() <= 6);
        prop_assert!(cluster.network.half_performance_size().0.is_finite());
    }
}
