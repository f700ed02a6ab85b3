//! The folder of a kernel's product, in which a run replaces files but removes none.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::terminal;
use crate::scenario::Scenario;
use crate::units::counted;

pub(super) struct Product {
    pub folder: PathBuf,
    /// What lay there before the run, and when it was written.
    earlier: Vec<(PathBuf, SystemTime)>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Product {
    /// To be called before the run that reports to `out`.
    pub fn within(out: &Path) -> Self {
        let folder = out.join("output");
        let paths = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let earlier = paths.filter_map(|path| modified(&path).map(|time| (path, time))).collect();
        Self { folder, earlier }
    }

    /// Warns of files that could pass for this run's, and returns the end of the list of what it wrote.
    pub fn close(&self, scenario: &Scenario) -> &'static str {
        let left = self.earlier.iter().filter(|(path, time)| modified(path) == Some(*time)).count();
        if left > 0 {
            let (folder, files) = (terminal::argument(&self.folder), counted(left, "file"));
            terminal::tell(format_args!(
                "warning: {folder} still holds {files} from before this run"
            ));
        }
        if scenario.points[0].save && self.folder.is_dir() { ", output/" } else { "" }
    }
}
