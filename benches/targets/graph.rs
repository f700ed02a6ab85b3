//! Breadth-first search: 10 million edges, ten times the edges, and files with large ids.

use std::fmt::Write;

use crate::harness::{Bench, say};

const EDGES: u64 = 10_000_000;
const DEGREE: u64 = 10;

fn scenario(graph: &str) -> String {
    format!("processors = 64\nrepeats = 1\n[kernel]\nname = 'bfs'\n{graph}\n")
}

fn generated(edges: u64) -> String {
    scenario(&format!("vertices = {}\ndegree = {DEGREE}", edges / DEGREE))
}

/// Writes an edge list whose ids lie `spacing` apart, and returns its scenario.
fn from_file(bench: &Bench, spacing: u64) -> String {
    let (vertices, mut text) = (EDGES / DEGREE, String::new());
    for edge in 0..EDGES {
        let to = xxhash_rust::xxh3::xxh3_64(&edge.to_le_bytes()) % vertices;
        let _ = writeln!(text, "{:16}\t{:16}", edge / DEGREE * spacing, to * spacing);
    }
    bench.write("edges.txt", text);
    scenario("input = 'edges.txt'")
}

pub fn run(bench: &mut Bench) {
    let whole = bench.simulate(&generated(EDGES));
    bench.at_most("10 million edges at p = 64, with making them, seconds", whole.seconds, 5.0);
    bench.at_most("10 million edges at p = 64, MB", whole.megabytes, 1000.0);
    bench.tenfold("edges", 2_000_000, generated);

    // Both files have lines of one length, so that only the ids' values differ. They are large
    // because the peak of one command varies by a few MB from run to run.
    let [small, large] = [1, 1_000_000_000].map(|spacing| {
        let scenario = from_file(bench, spacing);
        bench.simulate(&scenario)
    });
    say(&format!(
        "  a file of 10 million edges: {:.2} s, {:.0} MB",
        small.seconds, small.megabytes
    ));
    let ratio = large.megabytes / small.megabytes;
    bench.at_most("ids up to 10^15 over ids up to 10^6, memory ratio", ratio, 1.05);
}
