//! The stated limits. Each lies well above real use and is checked before any work is done.

use sysinfo::System;

use crate::error::{Error, Result};
use crate::units::Bytes;

/// Processors in one run.
pub(crate) const PROCESSORS: usize = 1 << 22;
/// Messages in one superstep.
pub(crate) const MESSAGES: usize = 1 << 25;
/// Supersteps in one run.
pub(crate) const SUPERSTEPS: u64 = 10_000_000;
/// Runs in one scenario: sweep points times processor counts.
pub(crate) const RUNS: usize = 10_000;
/// Repeats of one run.
pub(crate) const REPEATS: u32 = 1_000;
/// Bytes of a scenario, a model or any other file that people type.
pub(crate) const TYPED_FILE: u64 = 16_000_000;
/// Bytes of a text file of data.
pub(crate) const DATA_FILE: u64 = 8_000_000_000;
/// Bytes from a pipe or a device.
pub(crate) const STREAM: u64 = 250_000_000;

/// Refuses a job, described by `what`, that needs more memory than this process can get.
pub(crate) fn check_memory(needed: Bytes, what: &str) -> Result<()> {
    // Asking the system costs more than a small job does.
    if needed.0 < 16e6 {
        return Ok(());
    }
    let available = available_memory();
    if needed <= available {
        return Ok(());
    }
    Err(Error::input(format!(
        "{what} needs about {needed} of memory, but only {available} is available"
    ))
    .help("use a smaller input or fewer processors; `superstep predict` handles any size"))
}

fn available_memory() -> Bytes {
    let mut system = System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    // On macOS, `available_memory` falls to 0 once enough memory is compressed.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let bounds = [Some(unused), container, address_space_left()];
    Bytes(bounds.into_iter().flatten().min().unwrap_or(u64::MAX) as f64)
}

/// What `ulimit -v` leaves once the program, its stacks and the allocator's arenas are mapped.
#[cfg(unix)]
fn address_space_left() -> Option<u64> {
    const MAPPED: u64 = 200_000_000;
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    Some(limit.saturating_sub(MAPPED))
}

#[cfg(not(unix))]
fn address_space_left() -> Option<u64> {
    None
}
