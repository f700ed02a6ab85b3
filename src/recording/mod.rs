//! Users' own programs: builds the recorders, launches a program under one, and reads recordings.

mod arguments;
mod calls;
mod command;
mod compiler;
mod folder;
mod input;
mod launch;
mod manifest;
mod mpi;
mod session;
mod shelf;
mod simgrid;
mod supersteps;

use std::collections::BTreeMap;

pub(crate) use compiler::compile_bsplib;
pub(crate) use folder::Recording;
pub(crate) use session::{Session, record};

/// What a program did at one processor count, besides its trace.
#[derive(Debug, Default, Clone)]
pub(crate) struct Totals {
    pub calls: u64,
    pub work_s: f64,
    pub flops: f64,
    /// Of point-to-point calls.
    pub messages: u64,
    pub bytes: u64,
    /// The number and the bytes of each call that is not modelled, by its name.
    pub unmodelled: BTreeMap<String, [u64; 2]>,
    /// What SimGrid's trace does not tell, and what was taken for it.
    pub lost: Vec<&'static str>,
}

/// What a recording knows of its own limits at one processor count.
#[derive(Debug, Clone)]
pub(crate) struct Unsure {
    /// Whether its work was timed on a real processor, rather than stated in flops.
    pub is_timed: bool,
    /// As `Totals::unmodelled`.
    pub unpriced: BTreeMap<String, [u64; 2]>,
    /// As `Totals::lost`.
    pub lost: Vec<&'static str>,
    /// How many times the work of the smallest count it has in all.
    pub work_growth: f64,
}
