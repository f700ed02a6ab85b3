//! Benchmarks that look usable and are not. They are named, so that their rows join no other table.

use super::Sign;
use super::line::Line;
use crate::calibration::reading::{Finding, Reading};
use crate::error::Result;

const BELOW_MPI: &str = "it times the network without MPI's own costs";
pub(super) const ON_GPUS: &str = "it ran between GPUs, so its times include their memory and \
    their own links; run it again with both buffers on the host";
const GPUS: &str = "it times collectives between GPUs";

/// Words that one line of the output has, the benchmark's name, and why it is no use.
const KNOWN: [(&[&str], &str, &str); 7] = [
    (&["#bytes", "#iterations"], "perftest", BELOW_MPI),
    (&["# iterations", "bandwidth (mb/s)"], "ucx_perftest", BELOW_MPI),
    (&["usec/xfer"], "fi_pingpong", BELOW_MPI),
    (&["tcp", "test from", " to "], "netperf", BELOW_MPI),
    (&["_bw:"], "qperf", BELOW_MPI),
    (&["_lat:"], "qperf", BELOW_MPI),
    (&["algbw", "busbw"], "nccl-tests", GPUS),
];

fn known(line: &Line<'_>) -> Option<(&'static str, &'static str)> {
    let has = |words: &[&str]| words.iter().all(|word| line.text.contains(word));
    KNOWN.iter().find(|(words, ..)| has(words)).map(|&(_, name, why)| (name, why))
}

pub(super) fn sign(line: &Line<'_>) -> Option<Sign> {
    known(line).map(|_| Sign::Title)
}

pub(super) fn read(lines: &[Line<'_>]) -> Result<Vec<Reading>> {
    let (name, why) = known(&lines[0]).unwrap_or_default();
    let why = format!("{why}; run osu_latency and osu_bw between the same two nodes instead");
    Ok(vec![lines[0].reading(name, Finding::Unusable(why))])
}
