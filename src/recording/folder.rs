//! A recording as it is stored: the folder that `record` writes, or SimGrid's trace.

use std::path::{Path, PathBuf};

use super::calls::Header;
use super::manifest::{Entry, MANIFEST, Manifest};
use super::{Totals, mpi, simgrid, supersteps};
use crate::error::Result;
use crate::trace::Trace;

pub(crate) struct Recording(Source);

enum Source {
    Folder(PathBuf, Manifest),
    SimGrid(Trace, Totals),
}

pub(super) fn read_run(
    folder: &Path,
    run: &Entry,
    bsplib: bool,
) -> Result<(Trace, Totals, Header)> {
    run.check(folder)?;
    if bsplib { supersteps::read(folder, run) } else { mpi::read(folder, run) }
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(MANIFEST) } else { path.to_owned() };
        let Some(folder) = file.parent().filter(|_| file.ends_with(MANIFEST)) else {
            return simgrid::read(path)
                .map(|(schedule, totals)| Self(Source::SimGrid(schedule.into(), totals)));
        };
        Ok(Self(Source::Folder(folder.to_owned(), Manifest::read(folder)?)))
    }

    /// Whether its work was timed on a real processor, rather than stated in flops.
    pub fn is_timed(&self) -> bool {
        matches!(self.0, Source::Folder(..))
    }

    /// The processor counts that it holds, ascending.
    pub fn counts(&self) -> Vec<usize> {
        match &self.0 {
            Source::Folder(_, manifest) => manifest.counts(),
            Source::SimGrid(trace, _) => vec![trace.processors],
        }
    }

    /// The seconds and the flops of all work at the smallest count.
    pub fn least_work(&self) -> (f64, f64) {
        match &self.0 {
            Source::Folder(_, manifest) => (manifest.runs[0].work_s, 0.0),
            Source::SimGrid(_, totals) => (totals.work_s, totals.flops),
        }
    }

    /// `None` if it does not hold this count.
    pub fn at(&self, processors: usize) -> Option<Result<(Trace, Totals)>> {
        match &self.0 {
            Source::Folder(folder, manifest) => {
                let mut runs = manifest.runs.iter().filter(|run| run.processors == processors);
                let latest = runs.next_back()?;
                let read = runs
                    .try_for_each(|run| run.check(folder))
                    .and_then(|()| read_run(folder, latest, manifest.bsplib));
                Some(read.map(|(trace, totals, _)| (trace, totals)))
            }
            Source::SimGrid(trace, totals) => {
                (trace.processors == processors).then(|| Ok((trace.clone(), totals.clone())))
            }
        }
    }
}
