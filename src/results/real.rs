//! Runs by the wall clock: what `real.json` holds, and the curves that it adds to a simulation.

use serde::{Deserialize, Serialize};

use super::Facts;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RealResults {
    pub format: u32,
    pub title: String,
    pub kernel: String,
    /// Always "real".
    pub clock: String,
    /// "threads" or "mpi".
    pub back_end: String,
    pub scenario: toml::Table,
    pub notes: Vec<String>,
    pub runs: Vec<RealRun>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RealRun {
    pub processors: usize,
    pub sweep: Facts,
    pub verified: bool,
    pub facts: Facts,
    pub real_s: f64,
    pub supersteps: Vec<RealStep>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RealStep {
    pub name: String,
    pub w_s: f64,
    pub communication_s: f64,
    pub barrier_s: f64,
    pub h_bytes: u64,
    pub bytes: u64,
    pub messages: u64,
    pub real_s: f64,
}

/// Real points beside a simulation.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Curve {
    pub label: String,
    /// The sweep point that it belongs to; `None` for an outside program, which belongs to all.
    pub point: Option<usize>,
    pub points: Vec<RealPoint>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RealPoint {
    pub processors: usize,
    /// Unknown where only the speedup was published.
    pub real_s: Option<f64>,
    pub real_speedup: f64,
}
