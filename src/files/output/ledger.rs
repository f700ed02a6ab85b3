//! A folder's hidden list of the files that superstep wrote there, and for which job.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Inherits, Job, Obstacle, PRODUCT, Subject, is_product};
use crate::host::IN_BROWSER;

pub(super) const FILE: &str = ".superstep.json";
const LOCK: &str = ".superstep.lock";

#[derive(Serialize, Deserialize)]
struct Entry {
    /// None for a kernel's product, which may be gathered over many runs and so is never stale.
    command: Option<String>,
    /// A name, or a file's path from this folder, so that both can be moved together.
    subject: String,
    digest: u64,
}

pub(super) struct Ledger<'a> {
    job: &'a Job,
    subject: String,
    inputs: Vec<PathBuf>,
    entries: BTreeMap<String, Entry>,
    /// The lists of format 1 that have been taken over.
    pub inherited: Vec<String>,
}

impl<'a> Ledger<'a> {
    /// Waits for other runs to leave `folder`. A file system without locks cannot tell of any.
    pub fn lock(folder: &Path, create: bool) -> Option<fs::File> {
        let file = fs::File::options().write(true).create(create).open(folder.join(LOCK)).ok()?;
        file.lock().ok().map(|()| file)
    }

    /// A list that is missing or damaged is empty, which protects every file.
    pub fn read(job: &'a Job) -> Self {
        let subject = match &job.subject {
            Subject::Named(name) => name.clone(),
            Subject::File(path) => {
                relative(path, &job.folder).unwrap_or(path.display().to_string())
            }
        };
        let mut ledger = Self {
            job,
            subject,
            inputs: job.inputs.iter().filter_map(|input| input.canonicalize().ok()).collect(),
            entries: stored(&job.folder.join(FILE)).unwrap_or_default(),
            inherited: Vec::new(),
        };
        if job.inherits != Inherits::Nothing {
            ledger.inherit("");
        }
        if let Inherits::ListedAlsoIn(subfolder) = job.inherits {
            ledger.inherit(&format!("{subfolder}/"));
        }
        ledger
    }

    /// Takes over the list of format 1: one for each command, of names and digests.
    fn inherit(&mut self, prefix: &str) {
        let (job, name) = (self.job, format!("{prefix}.superstep-{}.json", self.job.command));
        let list = job.folder.join(&name);
        let Some(mut listed) = stored::<u64>(&list) else {
            return;
        };
        self.inherited.push(name);
        if job.inherits == Inherits::ListedAndProduct {
            // The product was written just before the list, so a later file has been edited.
            let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
            let saved = files_under(&job.folder.join(PRODUCT)).into_iter();
            listed.extend(saved.filter(|(_, path)| modified(path) <= modified(&list)).filter_map(
                |(name, path)| Some((format!("{PRODUCT}/{name}"), digest(&path).ok()?)),
            ));
        }
        listed
            .into_iter()
            .for_each(|(name, digest)| self.record(&format!("{prefix}{name}"), digest));
    }

    pub fn obstacle(&self, name: &str) -> Option<Obstacle> {
        let path = self.job.folder.join(name);
        let Ok(found) = path.symlink_metadata() else {
            return path.ancestors().any(Path::is_file).then_some(Obstacle::Stranger);
        };
        if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
            return Some(Obstacle::Input);
        }
        match self.entries.get(name).filter(|_| found.is_file()) {
            None => Some(Obstacle::Stranger),
            Some(entry) if !self.is_own(entry) => Some(Obstacle::OtherJob(entry.subject.clone())),
            Some(entry) => (digest(&path).ok() != Some(entry.digest)).then_some(Obstacle::Edited),
        }
    }

    /// A file that has moved is still the same subject, but not its namesake in another folder.
    fn is_own(&self, entry: &Entry) -> bool {
        let moved = |now: &Path| {
            let then = self.job.folder.join(&entry.subject);
            then.file_name() == now.file_name() && !then.exists()
        };
        // The playground keeps no results, so nobody could move them out of a run's way.
        IN_BROWSER
            || entry.subject == self.subject
            || matches!(&self.job.subject, Subject::File(now) if moved(now))
    }

    /// Strikes out and names the files of this job's last run that may be removed.
    pub fn retire(&mut self) -> BTreeSet<String> {
        // A list that came with someone else's folder must not reach outside it.
        let inside = |name: &str| {
            let folder = self.job.folder.canonicalize().unwrap_or_default();
            folder.join(name).canonicalize().is_ok_and(|path| path.starts_with(&folder))
        };
        let own = self.entries.iter().filter(|(name, entry)| {
            entry.command.as_ref() == Some(&self.job.command)
                && inside(name)
                && self.obstacle(name).is_none()
        });
        let mut retired: BTreeSet<String> = own.map(|(name, _)| name.clone()).collect();
        self.entries
            .retain(|name, _| !retired.contains(name) && self.job.folder.join(name).exists());
        retired.extend(self.inherited.drain(..));
        retired
    }

    pub fn record(&mut self, name: &str, digest: u64) {
        let command = (!is_product(name)).then(|| self.job.command.clone());
        self.entries
            .insert(name.to_owned(), Entry { command, subject: self.subject.clone(), digest });
    }

    pub fn bytes(&self) -> Vec<u8> {
        serde_json::to_vec(&self.entries).expect("the keys are text")
    }
}

fn stored<T: serde::de::DeserializeOwned>(list: &Path) -> Option<BTreeMap<String, T>> {
    serde_json::from_slice(&fs::read(list).ok()?).ok()
}

/// The way from `folder` to `path`, if both exist.
fn relative(path: &Path, folder: &Path) -> Option<String> {
    let (path, folder) = (path.canonicalize().ok()?, folder.join(".").canonicalize().ok()?);
    let (up, below) = folder
        .ancestors()
        .enumerate()
        .find_map(|(up, common)| Some((up, path.strip_prefix(common).ok()?)))?;
    Some("../".repeat(up) + &with_slashes(below))
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The name from `folder`, and the path, of every file in it or below.
pub(super) fn files_under(folder: &Path) -> Vec<(String, PathBuf)> {
    let (mut found, mut open) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(next) = open.pop() {
        for entry in fs::read_dir(next).into_iter().flatten().flatten() {
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.push((with_slashes(path.strip_prefix(folder).unwrap_or(&path)), path));
            } else if !super::staging::is_staging(&path) {
                open.push(path);
            }
        }
    }
    found.sort();
    found
}

pub(crate) fn digest(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher, mut block) =
        (fs::File::open(path)?, Xxh3Default::new(), [0; 1 << 16]);
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hasher.digest()),
            length => hasher.update(&block[..length]),
        }
    }
}
