//! On which node each rank ran, and whether on its GPU, where a launcher's chatter tells it.

use std::collections::{BTreeMap, BTreeSet};

use super::foreign::ON_GPUS;
use super::line::Line;
use crate::calibration::reading::{Finding, Reading, Spread};

/// What one MPI job has said of its ranks so far.
#[derive(Default)]
pub(super) struct Hosts {
    of_rank: BTreeMap<usize, String>,
    only_shared_memory: bool,
    on_gpus: bool,
}

/// The rank and the host in a line of `I_MPI_DEBUG`, `--report-bindings` or `--cpu-bind=verbose`.
fn rank_and_host<'a>(line: &'a Line<'_>) -> Option<(usize, &'a str)> {
    let (rank, host) = match *line.cells() {
        ["mpi", "startup():", rank, pid, host, ..] if pid.parse::<u32>().is_ok() => (rank, host),
        [from, "mcw", "rank", rank, ..] | [from, "rank", rank, "bound", ..] => {
            (rank, from.strip_prefix('[')?.split_once(':')?.0)
        }
        [bind, "-", host, "task", rank, ..] if bind.starts_with("cpu") => (rank, host),
        _ => return None,
    };
    Some((rank.parse().ok()?, host))
}

impl Hosts {
    pub fn listen(&mut self, lines: &[Line<'_>]) {
        for line in lines {
            if line.text.contains("mpi_finalize") {
                *self = Self::default();
            }
            self.only_shared_memory |= line.text.ends_with(": shm data transfer mode");
            // IMB-MPI1-GPU repeats its command line, and its buffers are on the device by default.
            if line.text.contains("imb-") && line.text.contains("-gpu") {
                let mut choice =
                    line.cells().into_iter().skip_while(|word| *word != "-mem_alloc_type");
                self.on_gpus = !matches!(choice.nth(1), Some("cpu" | "host"));
            }
            if let Some((rank, host)) = rank_and_host(line) {
                self.of_rank.insert(rank, host.to_owned());
            }
        }
    }

    /// Gives `reading` its ranks and nodes. A benchmark on fewer ranks than its job uses the first.
    pub fn place(&self, reading: &mut Reading) {
        if self.on_gpus && reading.name.starts_with("IMB") {
            reading.finding = Finding::Unusable(ON_GPUS.to_owned());
        }
        let listed = self.of_rank.len();
        let ranks = match reading.finding {
            Finding::PingPong(_) | Finding::Stream(_) => 2,
            Finding::Collective(..) => reading.ranks.unwrap_or(listed),
            _ => return,
        };
        let is_whole = self.of_rank.keys().copied().eq(0..listed) && (2..=listed).contains(&ranks);
        if is_whole {
            let dealt = reading.spread == Spread::Dealt;
            let hosts: BTreeSet<_> =
                self.of_rank.values().take(if dealt { listed } else { ranks }).collect();
            reading.ranks = Some(ranks);
            reading.spread = Spread::Nodes(hosts.len().min(ranks));
        } else if self.only_shared_memory {
            reading.spread = Spread::Nodes(1);
        }
    }
}
