//! Many processors, many flows and many supersteps.

use std::fmt::Write;

use crate::harness::{Bench, SUPERSTEP};

fn halo(processors: u32, supersteps: u64) -> String {
    format!(
        "processors = {processors}\nclock = 'counted'\nrepeats = 1\n[kernel]\nname = 'exchange'\npattern = 'halo'\nsize = '1 kB'\nsupersteps = {supersteps}"
    )
}

/// The time that one more cluster adds to a sweep on one thread is the time to price the trace.
fn pricing(bench: &mut Bench) {
    let mut matrix = "from,to,bytes\n".to_owned();
    for (from, to) in (0..1024u64).flat_map(|from| (0..1024).map(move |to| (from, to))) {
        let scrambled = (from << 10 | to)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .swap_bytes()
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let _ = writeln!(matrix, "{from},{to},{}", (scrambled >> 48) * (1 + to % 3));
    }
    bench.write("uneven.csv", matrix);
    let [one, three] = ["'1 Gbps'", "'1 Gbps', '2 Gbps', '3 Gbps'"].map(|rates| {
        bench.write("s.toml", format!("[kernel]\nname = 'exchange'\nmatrix = 'uneven.csv'\n[sweep]\n'cluster.bandwidth' = [{rates}]"));
        bench.median(&[SUPERSTEP, "simulate", "s.toml", "--threads", "1"]).seconds
    });
    bench.at_most("pricing an uneven all-to-all among 1,024, seconds", (three - one) / 2.0, 1.0);
}

pub fn run(bench: &mut Bench) {
    let neighbours = bench.simulate(&halo(65_536, 100));
    bench.at_most("65,536 processors, 100 neighbour exchanges, seconds", neighbours.seconds, 5.0);
    bench.at_most("the same, MB", neighbours.megabytes, 500.0);
    let million = bench.simulate(
        "processors = 1048576\nclock = 'counted'\nrepeats = 1\n[kernel]\nname = 'inner-product'\nlength = 16777216\nalgorithm = 'tree'",
    );
    bench.at_most("1,048,576 processors, inner product by a tree, seconds", million.seconds, 30.0);
    bench.at_most("the same, MB", million.megabytes, 2000.0);
    pricing(bench);
    bench.tenfold("supersteps", 5_000, |supersteps| halo(256, supersteps));
}
