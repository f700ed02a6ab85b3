//! Each format as its program prints it, and as files reach us: joined, cut and full of chatter.

use std::path::Path;

use proptest::prelude::*;

use super::parse;
use crate::calibration::reading::{Call, Finding, Platform, Point, Reading, Spread, peak_rate};
use crate::calibration::{Calibration, Shape, calibrate, read_file};
use crate::testing::seeded;
use crate::units::{Rate, Seconds};

const OSU_LATENCY: &str = "\
# OSU MPI Latency Test v7.3
# Size          Latency (us)
# Datatype: MPI_CHAR.
1                      20.00
1024                   28.25
1048576              8408.50
";
const OSU_BW: &str = "\
# OSU MPI Bandwidth Test v5.9
# Size      Bandwidth (MB/s)
2                       0.50
1048576               125.00
";
const IMB: &str = "\
#---------------------------------------------------
# Benchmarking PingPong
# #processes = 2
#---------------------------------------------------
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         5.00         0.00
         4096         1000        10.00       390.62
      8388608 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over

# Benchmarking Multi-Barrier
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         7.00         7.50         7.25

# Benchmarking Barrier
# #processes = 8
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000        30.00        34.00        32.00
";
const NETPIPE_2: &str =
    "0.000050 0.152588 8 1 0.000000\n0.001000 500.000000 524288 65536 0.000001\n";
const NETPIPE_3: &str = "       1 0.152588   0.00005000\n   65536 500.000000   0.00100000\n";
const NETPIPE_5: &str = "1 0.000 0.000 0.000 50.00\n65536 0.524 0.501 0.530 1000.00\n";
const NETPIPE_3_CONSOLE: &str = "\
Now starting the main loop
  0:       1 bytes   2000 times -->      0.15 Mbps in      50.00 usec
  1:   65536 bytes    100 times -->    500.00 Mbps in    1000.00 usec
";
const NETPIPE_5_CONSOLE: &str = "\
  1: \u{1b}[32m      1  B\u{1b}[0m      5000 times -->  160.000 Kbps  in   50.000 usecs
  2:  65.536 KB       250 times -->  524.288 Mbps  in    1.000 msecs
";
const IPERF: &str = "\
Connecting to host node2, port 5201
[ ID] Interval           Transfer     Bitrate         Retr  Cwnd
[  5]   0.00-1.00   sec  57.2 MBytes   480 Mbits/sec    0    300 KBytes
[SUM]   0.00-1.00   sec   114 MBytes   960 Mbits/sec    0
- - - - - - - - - - - - - - - - - - - - - - - - -
[  5]   0.00-1.00   sec  56.0 MBytes   470 Mbits/sec                  receiver
[SUM]   0.00-1.00   sec   114 MBytes   960 Mbits/sec    0             sender
[SUM]   0.00-1.00   sec   112 MBytes   936 Mbits/sec                  receiver
";
const IPERF_JSON: &str = r#"{
	"start":	{ "test_start": { "protocol": "TCP" } },
	"end":	{
		"sum_sent":	{ "bits_per_second": 9.6e8 },
		"sum_received":	{ "bits_per_second": 9.36e8 }
	}
}
"#;
const PING: &str = "\
PING node2 (192.0.2.2) 56(84) bytes of data.
64 bytes from node2 (192.0.2.2): icmp_seq=1 ttl=64 time=2.90 ms
64 bytes from node2 (192.0.2.2): icmp_seq=2 ttl=64 time=0.200 ms
64 bytes from node2 (192.0.2.2): icmp_seq=3 ttl=64 time=0.190 ms
3 packets transmitted, 3 received, 0% packet loss, time 2003ms
rtt min/avg/max/mdev = 0.190/1.097/2.900/1.275 ms
";
const CLUSTER: &str =
    r#"id="a" prefix="n" suffix="" radical="0-5,8,9" speed="2Gf" bw="1Gbps" lat="1E-5s""#;

fn platform_text(body: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"simgrid.dtd\">\n<platform version=\"4.1\">\n{body}\n</platform>\n"
    )
}

fn samples() -> Vec<String> {
    let texts = [
        OSU_LATENCY,
        NETPIPE_3,
        OSU_BW,
        NETPIPE_5,
        IMB,
        NETPIPE_2,
        IPERF,
        NETPIPE_3_CONSOLE,
        IPERF_JSON,
        PING,
        NETPIPE_5_CONSOLE,
    ];
    let tree =
        format!(r#"<cluster {CLUSTER} topology="FAT_TREE" topo_parameters="2;4,2;1,2;1,1"/>"#);
    texts.into_iter().map(str::to_owned).chain([platform_text(&tree)]).collect()
}

fn read(text: &str) -> Vec<Reading> {
    parse(text, Path::new("run.txt")).unwrap()
}

fn findings(text: &str) -> Vec<Finding> {
    read(text).into_iter().map(|reading| reading.finding).collect()
}

fn refusal(text: &str) -> String {
    parse(text, Path::new("run.txt")).unwrap_err().to_string()
}

/// The first finding's sizes, with times in whole nanoseconds.
fn table(text: &str) -> Vec<(u64, u64)> {
    let points = match findings(text).remove(0) {
        Finding::PingPong(points) | Finding::Stream(points) => points,
        Finding::Ping(point) => vec![point],
        other => panic!("{other:?}"),
    };
    points.iter().map(|at| (at.bytes as u64, (at.seconds * 1e9).round() as u64)).collect()
}

fn is_set_aside(text: &str, cause: &str) -> bool {
    matches!(&findings(text)[..], [Finding::Unusable(why)] if why.contains(cause))
}

fn platform(body: &str) -> Platform {
    match findings(&platform_text(body)).remove(0) {
        Finding::Platform(platform) => *platform,
        other => panic!("{other:?}"),
    }
}

#[test]
fn osu_goes_by_the_title() {
    assert_eq!(table(OSU_LATENCY), [(1, 20_000), (1024, 28_250), (1_048_576, 8_408_500)]);
    assert_eq!(table(OSU_BW), [(2, 4_000), (1_048_576, 8_388_608)]);
    assert!(matches!(
        findings(&OSU_BW.replace("MPI B", "MPI Bi-Directional B"))[..],
        [Finding::TwoWay(_)]
    ));
    for other in [
        "MPI Allgatherv Latency",
        "MPI Multi Latency",
        "MPI_Put Latency",
        "MPI Non-blocking Barrier Latency",
    ] {
        assert!(is_set_aside(&OSU_LATENCY.replace("MPI Latency", other), "neither"), "{other}");
    }
}

#[test]
fn imb_gives_each_section_with_the_slowest_rank_s_time() {
    assert_eq!(table(IMB), [(0, 5_000), (4096, 10_000)]);
    let readings = read(IMB);
    assert_eq!(readings[0].remarks, ["1 size(s) report `time-out`"]);
    assert_eq!(readings[1].label(), "IMB Multi-Barrier (run.txt:10)");
    assert!(matches!(readings[1].finding, Finding::Unusable(_)));
    let barrier =
        Finding::Collective(Call::Barrier, vec![Point { bytes: 0.0, seconds: 34.0 * 1e-6 }]);
    assert_eq!((&readings[2].finding, readings[2].ranks), (&barrier, Some(8)));
}

#[test]
fn imb_s_other_headers_are_understood() {
    let mapped = IMB.replace("= 8\n", "= 8; rank order (rowwise): \n#    0    4\n\n#    1    5\n");
    assert_eq!((read(&mapped)[2].ranks, read(&mapped)[2].spread), (Some(8), Spread::Dealt));
    let ping_pong = IMB.split("\n\n").next().unwrap();
    assert!(is_set_aside(&ping_pong.replace("= 2", "= 16"), "8 pairs"));
    let waiting = "= 2\n# ( 14 additional processes waiting in MPI_Barrier)";
    assert_eq!(table(&ping_pong.replace("= 2", waiting)), table(IMB));
    assert_eq!(table(&IMB.replace("PingPong", "PingPongSpecificSource")), table(IMB));
    let stencil =
        read(&format!("{ping_pong}\n{}", ping_pong.replace("PingPong", "Stencil2D (2 x 2)")));
    assert_eq!((&stencil[0].finding, &*stencil[1].name), (&findings(IMB)[0], "IMB Stencil2D"));
}

#[test]
fn a_launcher_s_list_of_hosts_places_the_run_below_it() {
    for line in [
        "[0] MPI startup(): RANK   4277   HOST   {0,1}\n",
        "[HOST:10829] MCW rank RANK bound to socket 0[core 0[hwt 0]]: [B/.]\n",
        "[HOST:10829] Rank RANK bound to package[0][core:0]\n",
        "cpu-bind=MASK - HOST, task  RANK  0 [8685]: mask 0x1 set\n",
    ] {
        let on = |hosts: &str| -> String {
            let row = |(rank, host): (usize, &str)| {
                line.replace("RANK", &rank.to_string()).replace("HOST", host)
            };
            hosts.split(' ').enumerate().map(row).collect()
        };
        let spreads = |text: String| read(&text).iter().map(|run| run.spread).collect::<Vec<_>>();
        let joined = on("a a") + OSU_LATENCY + OSU_BW + &on("a b") + OSU_BW;
        assert_eq!(spreads(joined), [Spread::Nodes(1), Spread::Unknown, Spread::Nodes(2)]);
        let suite = on("a a a a b b b b") + IMB;
        assert_eq!(spreads(suite), [Spread::Nodes(1), Spread::Unknown, Spread::Nodes(2)]);
        let barrier =
            on("a b c") + "# OSU MPI Barrier Latency Test v7.3\n# Avg Latency(us)\n41.14\n";
        assert_eq!(read(&barrier)[0].ranks_and_nodes(), Some((3, 3)));
    }
    assert!(read(&format!("[0] MPI startup(): shm data transfer mode\n{IMB}"))[0].inside_node());
    assert!(
        !read(&format!("[0] MPI startup(): shm and tcp data transfer modes\n{IMB}"))[0]
            .inside_node()
    );
}

#[test]
fn other_benchmarks_are_named_and_join_no_table() {
    for (text, name) in [
        (" #bytes #iterations BW peak[MB/sec] BW average[MB/sec]\n 2 5000 8.00 8.00\n", "perftest"),
        (
            " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 0.81 9.1 0.85\n",
            "perftest",
        ),
        (
            "MIGRATED TCP STREAM TEST from 0.0.0.0 port 0 AF_INET to n2\n87380 16384 16384 10.00 941.2\n",
            "netperf",
        ),
        ("tcp_bw:\n    bw  =  118 MB/sec\n", "qperf"),
    ] {
        assert!(is_set_aside(text, "run osu_latency and osu_bw"), "{text}");
        let joined = read(&format!("{OSU_BW}{text}"));
        assert_eq!((&joined[0].finding, &*joined[1].name), (&findings(OSU_BW)[0], name));
    }
}

#[test]
fn every_netpipe_version_gives_the_same_times() {
    for text in [NETPIPE_2, NETPIPE_3, NETPIPE_5, NETPIPE_3_CONSOLE, NETPIPE_5_CONSOLE] {
        assert_eq!(table(text), [(1, 50_000), (65_536, 1_000_000)], "{text}");
        assert_eq!(findings(&text.repeat(2)).len(), 2);
    }
    let clamped = "1 0.032 0.031 0.008 0.25\n8192 51.441 49.943 52.491 1.27\n";
    assert_eq!(table(clamped), [(1, 250), (8192, 1270)]);
    assert!(is_set_aside(&NETPIPE_5.replace('\n', "     1.20 GFlops\n"), "--workload"));
    let doubled = "2 0.305176 0.00005000\n4 0.610352 0.00005000\n6 0.915527 0.00005000\n";
    assert!(is_set_aside(doubled, "both directions"));
    assert!(is_set_aside(&NETPIPE_3_CONSOLE.replace(" 500.00", "1000.00"), "both directions"));
}

#[test]
fn iperf_gives_the_receiver_s_sum() {
    let expected = [Finding::Throughput(Rate(117e6))];
    assert_eq!(findings(IPERF), expected);
    assert_eq!(findings(IPERF_JSON), expected);
    let in_bytes = "[  5]   0.00-1.00   sec   100 MBytes   100 MBytes/sec     receiver\n";
    assert_eq!(findings(in_bytes), [Finding::Throughput(Rate(104_857_600.0))]);
    assert!(is_set_aside(&IPERF.replace("Retr  Cwnd", "Total Datagrams"), "UDP"));
    assert!(is_set_aside(&IPERF_JSON.replace("TCP", "UDP"), "UDP"));
    assert!(is_set_aside(&IPERF.replace("[SUM]", "[SUM][TX-C]"), "both directions"));
    assert!(is_set_aside(&format!("{in_bytes}{}", in_bytes.replace("5]", "7]")), "[SUM]"));
    assert!(refusal(&IPERF_JSON[..80]).contains("cut short"));
}

#[test]
fn iperf_s_other_forms_give_the_same_rate() {
    let single: String =
        IPERF.lines().filter(|line| !line.contains("SUM")).collect::<Vec<_>>().join("\n");
    for text in [IPERF, &single] {
        for prefix in ["Sat Dec 26 12:53:18 2026 ", "[12:53:18] ", "lab:  "] {
            let line = |(index, line): (usize, &str)| {
                format!("{}{line}\n", prefix.replace('8', &index.to_string()))
            };
            let stamped: String = text.lines().enumerate().map(line).collect();
            assert_eq!(findings(&stamped), findings(text), "{stamped}");
        }
    }
    let server = IPERF.replace("Connecting to host", "Accepted connection from");
    let quoted =
        IPERF_JSON.replace("\t}\n}", &format!("\t}},\n\t\"server_output_text\": {server:?}\n}}"));
    let events = r#"{"event":"start","data":{"test_start":{"protocol":"TCP"}}}
{"event":"interval","data":{"sum":{"bits_per_second":1e8}}}
{"event":"end","data":{"sum_received":{"bits_per_second":9.36e8}}}"#;
    let one_line = quoted.replace(['\n', '\t'], "");
    for text in [&format!("{IPERF}Server output:\n{server}"), &quoted, &one_line, events] {
        assert_eq!(findings(text), findings(IPERF), "{text}");
    }
}

#[test]
fn a_run_that_reached_its_cap_is_set_aside() {
    let json = |cap: &str| IPERF_JSON.replace("\"TCP\"", &format!("\"TCP\", {cap}"));
    for text in [
        json(r#""target_bitrate": 9.4e8"#),
        json(r#""fqrate": 4.7e8, "num_streams": 2"#),
        format!("$ iperf3 -c node2 -b 940M\n{IPERF}"),
        IPERF.replace("[ ID]", "      Target Bitrate: 940000000\n[ ID]"),
    ] {
        assert!(is_set_aside(&text, "capped it at 936 Mbps"), "{text}");
    }
    for text in [json(r#""target_bitrate": 1e10"#), format!("$ iperf3 -c node2 -b 0\n{IPERF}")] {
        assert_eq!(findings(&text), findings(IPERF));
    }
}

#[test]
fn a_quiet_ping_has_its_size_in_its_title() {
    for (title, bytes) in [
        ("PING n2 (192.0.2.2) 8972(9000) bytes of data.", 8980),
        ("PING n2 (192.0.2.2) from 192.0.2.1 eth0: 1472(1500) bytes of data.", 1480),
        ("PING n2 (192.0.2.2): 1000 data bytes", 1008),
        ("PING6(1048=40+8+1000 bytes) 2001:db8::1 --> 2001:db8::2", 1008),
        ("Pinging 192.0.2.2 with 4000 bytes of data:", 4000),
    ] {
        let text = format!("{title}\nrtt min/avg/max/mdev = 0.190/0.200/0.260/0.010 ms\n");
        assert_eq!(table(&text), [(bytes, 100_000)], "{title}");
    }
    let stamped = "[1700000000.5] 1008 bytes from 192.0.2.2: icmp_seq=1 ttl=64 time=0.200 ms\n";
    assert_eq!(table(stamped), [(1008, 100_000)]);
}

#[test]
fn a_fat_pipe_limits_each_flow() {
    let backbone =
        platform(&format!(r#"<cluster {CLUSTER} bb_bw="10MBps" bb_sharing_policy="FATPIPE"/>"#));
    assert_eq!((backbone.backbone, backbone.flow_limit), (None, Some(Rate(10e6))));
    let links = platform(&format!(r#"<cluster {CLUSTER} sharing_policy="FATPIPE"/>"#));
    assert_eq!((links.bandwidth, links.flow_limit), (Rate(8.0 * 125e6), Some(Rate(125e6))));
}

#[test]
fn ping_gives_half_the_median_round_trip() {
    assert_eq!(table(PING), [(64, 100_000)]);
    assert_eq!(
        table("round-trip min/avg/max/stddev = 0.311/0.400/0.512/0.070 ms\n"),
        [(64, 200_000)]
    );
    let windows = "Pinging 192.0.2.2 with 32 bytes of data:\nReply from 192.0.2.2: bytes=32 time=6ms TTL=128\n";
    assert_eq!(table(windows), [(32, 3_000_000)]);
    assert_eq!(table("Antwort von 192.0.2.2: Bytes=32 Zeit=6ms TTL=128\n"), [(32, 3_000_000)]);
    assert!(is_set_aside(&windows.replace("=6ms", "<1ms"), "under 1 ms"));
    assert!(is_set_aside(
        "PING node2 (192.0.2.2): 56 data bytes\nRequest timeout for icmp_seq 0\n",
        "no reply"
    ));
    assert!(read(&PING.replace("192.0.2.2", "127.0.0.1"))[0].inside_node());
}

#[test]
fn a_simgrid_route_crosses_two_links_and_the_backbone() {
    let flat = platform(&format!(r#"<cluster {CLUSTER} core="4" bb_bw="1GiBps" bb_lat="5us"/>"#));
    assert_eq!((flat.nodes, flat.cores_per_node, flat.bandwidth), (8, 4, Rate(125e6)));
    assert_eq!((flat.backbone, flat.flops), (Some(Rate(1_073_741_824.0)), 2e9));
    assert!((flat.latency.0 - 25e-6).abs() < 1e-15);
    let tree = platform(&format!(
        r#"<cluster {CLUSTER} topology="FAT_TREE" topo_parameters="2;4,2;1,2;1,1"/>"#
    ));
    assert_eq!((tree.racks, tree.latency), (None, Seconds(20e-6)));
    assert!(tree.shape.contains(&("children", "[4, 2]".to_owned())), "{:?}", tree.shape);
}

/// Flat clusters `a`, `b`, ... with so many nodes, and a route over `links` between each two.
fn joined(nodes: &[usize], declared: &str, links: impl Fn(char, char) -> String) -> String {
    let mut body = declared.to_owned();
    for (id, nodes) in ('a'..).zip(nodes) {
        body += &format!(
            r#"<cluster id="{id}" radical="1-{nodes}" speed="1Gf" bw="1GBps" lat="1us" bb_bw="3GBps" bb_lat="2us"/>"#
        );
        for other in 'a'..id {
            let hops = links(other, id);
            let hops =
                String::from_iter(hops.split(' ').map(|id| format!(r#"<link_ctn id="{id}"/>"#)));
            body += &format!(r#"<zoneRoute src="{other}" dst="{id}">{hops}</zoneRoute>"#);
        }
    }
    body
}

fn link(id: &str, rate: &str, policy: &str) -> String {
    format!(r#"<link id="{id}" bandwidth="{rate}" latency="3us" sharing_policy="{policy}"/>"#)
}

fn model(body: &str) -> Calibration {
    calibrate(read(&platform_text(body)), Shape::default()).unwrap()
}

#[test]
fn joined_clusters_keep_their_sizes_and_backbones() {
    let common = model(&joined(&[6, 2, 3], &link("l", "5GBps", "SHARED"), |_, _| "l".into()));
    let network = &common.cluster.network;
    assert_eq!((network.racks, &*network.rack_nodes, network.backbone), (3, &[6, 2, 3][..], None));
    assert_eq!([network.rack_backbone, network.core_backbone], [Some(Rate(3e9)), Some(Rate(5e9))]);
    // A route between racks crosses a second backbone of 2 µs and the link of 3 µs.
    assert_eq!((network.hop_latency, common.warnings.len()), (Seconds(2.5e-6), 0));
    let own = |id: char| {
        link(&format!("up-{id}"), "2GBps", "SPLITDUPLEX")
            + &link(&id.to_string(), "2.5GBps", "SHARED")
    };
    let declared = String::from_iter(('a'..='c').map(own));
    let star = joined(&[2, 2, 2], &declared, |a, b| format!("up-{a} {a} {b} up-{b}"));
    let Calibration { cluster, warnings, .. } = model(&star);
    let network = &cluster.network;
    assert_eq!([network.uplink, network.uplink_limiter], [Some(Rate(2e9)), Some(Rate(2.5e9))]);
    assert_eq!(
        (network.core_backbone, network.hop_latency, warnings.len()),
        (None, Seconds(7e-6), 0)
    );
    let uneven = model(&star.replacen("2.5GBps", "1GBps", 1));
    assert!(uneven.warnings[0].contains("not joined alike"));
}

#[test]
fn a_master_is_no_rack() {
    let body = joined(&[8, 1], &link("l", "5GBps", "SHARED"), |_, _| "l".into());
    let master = r#"radical="1-1" speed="1Gf" bw="1GBps" lat="1us" bb_bw="3GBps" bb_lat="2us"/>"#;
    for lone in [
        master.replace("/>", r#"><prop id="role" value="master"/></cluster>"#),
        master.replace("/>", r#" prefix="master_host"/>"#),
        master.replace("1GBps", "1MBps"),
    ] {
        let Calibration { cluster, warnings, .. } = model(&body.replace(master, &lone));
        assert_eq!((cluster.nodes.count, cluster.network.racks), (Some(8), 1));
        assert_eq!(cluster.network.backbone, Some(Rate(3e9)));
        assert!(warnings[0].contains("leaves out 1 host"), "{warnings:?}");
    }
    assert_eq!(model(&body).cluster.network.rack_nodes, [8, 1]);
}

#[test]
fn cabinets_and_linked_hosts_share_their_zone_s_backbone() {
    let cabinet = r#"<cabinet id="c" radical="1-3" speed="1Gf" bw="8Gbps" lat="3us"/>"#;
    let zone = platform(&format!(
        r#"<zone id="z" routing="Cluster">{cabinet}{cabinet}<host id="h" speed="1Gf"/>{}
        <host_link id="h" up="l_UP" down="l_DOWN"/><backbone id="b" bandwidth="2GBps" latency="10us"/></zone>"#,
        link("l", "1GBps", "SPLITDUPLEX")
    ));
    assert_eq!((zone.nodes, zone.bandwidth, zone.backbone), (7, Rate(1e9), Some(Rate(2e9))));
    assert!(zone.racks.is_none() && (zone.latency.0 - 16e-6).abs() < 1e-15);
}

#[test]
fn a_limiter_link_is_kept_in_every_shape() {
    for shape in ["", r#"topology="TORUS" topo_parameters="4,2""#] {
        let model = model(&format!(r#"<cluster {CLUSTER} {shape} limiter_link="150MBps"/>"#));
        assert_eq!(model.cluster.network.limiter, Some(Rate(150e6)));
    }
}

#[test]
fn runs_between_gpus_are_set_aside() {
    let on = |library: &str, from: &str, to: &str| {
        let buffers = format!("# Send Buffer on {from} and Receive Buffer on {to}\n# Size");
        OSU_LATENCY.replace("MPI L", &format!("{library} L")).replace("# Size", &buffers)
    };
    for text in [
        on("MPI-CUDA", "DEVICE (D)", "DEVICE (D)"),
        on("MPI-ROCM", "HOST (H)", "DEVICE (D)"),
        on("MPI", "MANAGED (MH)", "HOST (H)"),
        on("NCCL", "DEVICE (D)", "DEVICE (D)"),
        OSU_LATENCY.replace("MPI L", "MPI-OPENACC Allreduce L"),
    ] {
        assert!(is_set_aside(&text, "between GPUs"), "{text}");
    }
    assert_eq!(table(&on("MPI-CUDA", "HOST (H)", "HOST (H)")), table(OSU_LATENCY));
    let imb = |options| format!("# IMB-MPI1-GPU {options}\n{}", IMB.split("\n\n").next().unwrap());
    assert!(is_set_aside(&imb("PingPong -mem_alloc_type device"), "between GPUs"));
    assert_eq!(table(&imb("-mem_alloc_type cpu")), table(IMB));
}

#[test]
fn a_run_faster_than_the_stated_link_is_set_aside() {
    // The samples reach 117 to 125 MB/s.
    let stated = |rate| Shape { link: Some(Rate(rate)), ..Shape::default() };
    for text in [OSU_LATENCY, OSU_BW, IPERF] {
        let message = calibrate(read(text), stated(12.5e6)).err().unwrap().to_string();
        assert!(message.contains("did not cross the stated link"), "{message}");
        assert!(calibrate(read(text), stated(125e6)).unwrap().tells("bandwidth"));
        let slow = platform_text(&format!("<cluster {}/>", CLUSTER.replace("1Gbps", "100Mbps")));
        let model = calibrate(read(&(slow + text)), Shape::default()).unwrap();
        assert_eq!((model.cluster.network.bandwidth, model.set_aside.len()), (Rate(12.5e6), 1));
    }
}

#[test]
fn a_latency_that_the_overhead_leaves_nothing_of_is_not_called_measured() {
    let slow_stream = OSU_BW.replace("0.50", "0.05");
    let model = calibrate(read(&format!("{OSU_LATENCY}{slow_stream}")), Shape::default()).unwrap();
    assert!(model.cluster.network.latency == Seconds(0.0) && !model.tells("latency"));
}

#[test]
fn what_a_model_cannot_represent_is_refused_by_name_and_line() {
    for (body, cause) in [
        (format!(r#"<cluster {CLUSTER} topology="DRAGONFLY"/>"#), "topo_parameters"),
        (joined(&[2, 2], &link("l", "1Mbps", "FATPIPE"), |_, _| "l".into()), "FATPIPE"),
        (r#"<host_link id="h" up="l" down="l"/>"#.repeat(2), "share one link"),
        (format!(r#"<cluster {CLUSTER} bb_bw="1,5GBps"/>"#), "`1,5GBps`"),
        (format!(r#"<cluster {CLUSTER}/><cluster {CLUSTER} core="2"/>"#), "alike"),
        (format!(r#"<cluster {CLUSTER}/><cluster {CLUSTER}/>"#), "no route"),
    ] {
        let message = refusal(&platform_text(&body));
        assert!(message.contains(cause) && message.contains("run.txt:4"), "{message}");
    }
    assert!(refusal(&platform_text(&"<zone>".repeat(100_000))).contains("deep"));
}

#[test]
fn joined_outputs_give_what_each_gives_alone() {
    let apart: Vec<Finding> = samples().iter().flat_map(|text| findings(text)).collect();
    assert_eq!(findings(&samples().concat()), apart);
}

#[test]
fn chatter_and_rank_labels_change_nothing() {
    for text in [OSU_LATENCY, OSU_BW, IMB, NETPIPE_3, NETPIPE_3_CONSOLE, IPERF, PING] {
        let chatter =
            "\n[0] MPI startup(): 1 4277 node-1\n2 more processes have sent help message\n";
        assert_eq!(findings(&text.replace('\n', chatter)), findings(text));
        for label in ["[1,0]<stdout>:", "[0] ", " 0: "] {
            let labelled: String = text.lines().map(|line| format!("{label}{line}\n")).collect();
            assert_eq!(findings(&labelled), findings(text), "{labelled}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_never_gives_a_wrong_time() {
    for text in [OSU_LATENCY, OSU_BW, IMB, NETPIPE_2, NETPIPE_3, NETPIPE_5, NETPIPE_3_CONSOLE] {
        let whole = table(text);
        for cut in (0..text.len()).map(|end| &text[..end]) {
            let first =
                parse(cut, Path::new("run.txt")).map(|mut readings| readings.remove(0).finding);
            if matches!(first, Ok(Finding::PingPong(_) | Finding::Stream(_))) {
                assert!(whole.starts_with(&table(cut)), "{cut}");
            }
        }
    }
}

#[test]
fn what_a_cut_left_behind_is_named() {
    let cut_then_joined = OSU_LATENCY.replace("8408.50", "84") + OSU_BW;
    assert_eq!(table(&cut_then_joined), [(1, 20_000), (1024, 28_250)]);
    assert_eq!(read(&cut_then_joined)[0].remarks, ["line 6 is cut short and was left out"]);
    assert!(read(&format!("1024 28.25\n{OSU_BW}"))[0].remarks[0].contains("line 1, have no title"));
}

#[test]
fn damage_is_refused_with_its_line() {
    for (text, cause) in [
        (OSU_LATENCY.replace("28.25", "28,25"), "decimal comma"),
        (OSU_LATENCY.replace("1024 ", "1,024"), "separator"),
        (OSU_LATENCY.replace("1024 ", "1 024"), "damaged"),
        (OSU_LATENCY.replace("28.25", "-28.25"), "negative"),
        (OSU_LATENCY.replace("28.25", "nan"), "not a number"),
        (OSU_LATENCY.replace("28.25", ""), "missing"),
        (OSU_LATENCY.replace("1024 ", "# Size Bandwidth (MB/s)\n1"), "no title"),
        (format!("\n\n\n{}", NETPIPE_3.replace("0.00100000", "0.1\n9 9 9")), "fit together"),
        ("\n\n\n# Size Latency (us)\n1 20.00\n".to_owned(), "no benchmark's title"),
    ] {
        let message = refusal(&text);
        assert!(message.contains(cause) && message.contains("run.txt:5"), "{message}");
    }
}

#[test]
fn a_csv_of_one_way_times_is_read() {
    assert_eq!(
        table("My runs\nSeconds;Bytes\n2e-5;8\n0.001;65536\n"),
        [(8, 20_000), (65_536, 1_000_000)]
    );
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_output_is_refused_or_gives_a_valid_model(
        text in prop::sample::select(samples()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[-0-9.,e <>\"=/#\\[\nµ]{0,4}"), 1..4),
    ) {
        let mut text = text;
        for (at, removed, inserted) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), &inserted);
        }
        match parse(&text, Path::new("run.txt")).and_then(|readings| calibrate(readings, Shape::default())) {
            Ok(model) => prop_assert!(model.cluster.network.channel(false).delay(1e9).is_finite() && model.cluster.network.curve.len() <= 6),
            Err(error) => prop_assert!(error.exit_status() == 2 && error.to_string().contains("run.txt"), "{error}"),
        }
    }
}

/// The reading of `file` that `expected.csv` calls `kind` and `quantity`.
fn quantity(readings: &[Reading], kind: &str, quantity: &str) -> Option<f64> {
    let named = |reading: &&Reading| {
        reading.name.to_lowercase().replace(' ', "_") == kind.trim_end_matches('3')
    };
    let Reading { finding, ranks, .. } = readings.iter().find(named)?;
    let points: &[Point] = match finding {
        Finding::PingPong(points) | Finding::Stream(points) | Finding::TwoWay(points) => points,
        Finding::Collective(_, points) => points,
        _ => &[],
    };
    Some(match (quantity, finding) {
        // IMB's row for 0 bytes times no all-to-all, and is left out.
        ("rows", _) if kind == "imb_alltoall" => points.len() as f64 + 1.0,
        ("rows", _) => points.len() as f64,
        ("min_bytes", _) => points.first()?.bytes,
        ("max_bytes", _) => points.last()?.bytes,
        ("latency_us", _) => points.first()?.seconds * 1e6,
        ("time_at_max_us", _) => points.last()?.seconds * 1e6,
        ("peak_bytes_per_s", _) => peak_rate(points),
        ("ranks", _) => (*ranks)? as f64,
        ("barrier_us", _) => points.first()?.seconds * 1e6,
        ("clusters", Finding::Platform(platform)) => platform.clusters as f64,
        ("nodes", Finding::Platform(platform)) => platform.nodes as f64,
        ("cores_per_node", Finding::Platform(platform)) => platform.cores_per_node as f64,
        ("flops", Finding::Platform(platform)) => platform.flops,
        ("link_bytes_per_s", Finding::Platform(platform)) => platform.bandwidth.0,
        ("link_latency_us", Finding::Platform(platform)) => platform.link_latency.0 * 1e6,
        ("backbone_bytes_per_s", Finding::Platform(platform)) => platform.backbone?.0,
        _ => return None,
    })
}

#[test]
#[ignore = "needs ../shared"]
fn real_files_give_the_expected_readings() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bsp/data");
    let expected = std::fs::read_to_string(folder.join("expected.csv")).unwrap();
    let rows: Vec<Vec<&str>> =
        expected.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert!(rows.len() > 100);
    for row in &rows {
        let [file, kind, name, value] = row[..] else { panic!("{row:?}") };
        let readings = read_file(&folder.join(file));
        if kind == "hand_table" {
            assert!(readings.unwrap_err().message().contains("merged by hand"));
            continue;
        }
        let readings = readings.unwrap();
        let of_file =
            |name: &str| rows.iter().find(|row| row[0] == file && row[2] == name).map(|row| row[3]);
        let (found, value) = match (name, &readings[0].finding) {
            ("topology", Finding::Platform(platform)) => {
                let shape = format!("{:?}", value.to_lowercase().replace('_', "-"));
                assert!(platform.shape.contains(&("topology", shape)), "{:?}", platform.shape);
                continue;
            }
            // A platform keeps the latency of a whole route.
            ("backbone_latency_us", Finding::Platform(platform)) => {
                let figure = |name| of_file(name).unwrap().parse::<f64>().unwrap();
                (platform.latency.0 * 1e6, 2.0 * figure("link_latency_us") + figure(name))
            }
            _ => (quantity(&readings, kind, name).unwrap(), value.parse().unwrap()),
        };
        let tolerance =
            if name.ends_with("_us") || name.ends_with("_per_s") { 1e-3 } else { 1e-12 };
        assert!((found - value).abs() <= tolerance * value, "{row:?}: {found}");
    }
}
