//! The one rule for writing users' files.
//!
//! A command claims its files before it starts work, and commits them together when it is done.
//! A file is replaced only if superstep wrote it for the same job, nobody has changed it since,
//! and the command does not read it. A commit changes all of its files or none.

#[cfg(posix)]
mod interrupt;
mod ledger;
mod staging;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::unwritable;
use crate::error::{Error, Result};
use crate::parallel;
#[cfg(posix)]
pub(crate) use interrupt::tidy_on_interrupt;
use ledger::Ledger;
pub(crate) use ledger::digest;
pub(crate) use staging::{Staging, abandon_all, move_all};

/// A file's name within its folder, with `/` after any subfolder, and its content.
pub(crate) type File = (String, Vec<u8>);

/// The subfolder for what a kernel saves.
pub(crate) const PRODUCT: &str = "output";

/// What a job is about. Two commands do the same job if they have the same subject.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    /// A user's file, such as a scenario.
    File(PathBuf),
    /// Something with a name, such as "the lab 1-sync".
    Named(String),
}

/// What a job inherits from a folder of format 1, whose list of files names no job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Inherits {
    Nothing,
    Listed,
    /// Also what a kernel saved with the listed files.
    ListedAndProduct,
    /// Also the files of this subfolder, which has a list of its own.
    ListedAlsoIn(&'static str),
}

/// A command's wish to write into a folder.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub folder: PathBuf,
    /// Files that this command wrote for this subject, and does not write again, are removed.
    pub command: String,
    pub subject: Subject,
    /// Everything that the command reads.
    pub inputs: Vec<PathBuf>,
    pub inherits: Inherits,
}

/// Why a file must stay as it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Obstacle {
    Input,
    Stranger,
    Edited,
    OtherJob(String),
}

impl Job {
    pub fn new(folder: &Path, command: &str, subject: Subject, inputs: Vec<PathBuf>) -> Self {
        let folder = folder.to_owned();
        Self { folder, command: command.to_owned(), subject, inputs, inherits: Inherits::Nothing }
    }

    /// The first of `names` that may not be written, and why.
    pub fn obstacle<'a>(&self, names: &'a [impl AsRef<str>]) -> Option<(&'a str, Obstacle)> {
        // Another run's commit would look like an edit.
        let _lock = Ledger::lock(&self.folder, false);
        let ledger = Ledger::read(self);
        names.iter().map(AsRef::as_ref).find_map(|name| match ledger.obstacle(name)? {
            // Format 1 listed no product. The commit lets it go if the new one is the same.
            Obstacle::Stranger
                if self.inherits == Inherits::ListedAndProduct
                    && !ledger.inherited.is_empty()
                    && is_product(name) =>
            {
                None
            }
            obstacle => Some((name, obstacle)),
        })
    }

    /// Refuses the job now unless the folder can be written, and `names` in it.
    ///
    /// A file whose name is known only after the work is checked by the commit.
    pub fn claim(self, names: &[impl AsRef<str>]) -> Result<Claim> {
        if let Some((name, obstacle)) = self.obstacle(names) {
            return Err(self.refusal(name, &obstacle));
        }
        Ok(Claim { product: None, staging: Staging::new(&self.folder)?, job: self })
    }

    fn refusal(&self, name: &str, obstacle: &Obstacle) -> Error {
        let why = match obstacle {
            Obstacle::Input => "this command reads it".to_owned(),
            Obstacle::Stranger => "superstep has no record of writing it".to_owned(),
            Obstacle::Edited => "it was changed after superstep wrote it".to_owned(),
            Obstacle::OtherJob(subject) => format!("it was written for {subject}"),
        };
        let path = self.folder.join(name);
        let remedy = if *obstacle == Obstacle::Input { "" } else { ", or move that file away" };
        Error::input(format!("{} is left as it is, and nothing is written: {why}", path.display()))
            .help(format!("choose another place with --out{remedy}"))
    }
}

fn is_product(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, _)| folder == PRODUCT)
}

/// The right to write a job's files. Dropped without a commit, it leaves the folder as it was.
pub(crate) struct Claim {
    job: Job,
    /// Its own, since `output/` may be a link to a larger disk. It is dropped first.
    product: Option<Staging>,
    staging: Staging,
}

impl Claim {
    pub fn folder(&self) -> &Path {
        &self.job.folder
    }

    pub fn job(&self) -> &Job {
        &self.job
    }

    /// An empty folder for a kernel to save in. The commit moves what it holds to `output/`.
    pub fn product(&mut self) -> Result<PathBuf> {
        Ok(self.product.insert(Staging::new(&self.job.folder.join(PRODUCT))?).incoming())
    }

    /// Puts `files` and the product in place, and returns how many files the product has.
    pub fn commit(self, files: &[File]) -> Result<usize> {
        let Self { job, product, staging } = &self;
        let mut incoming = Vec::new();
        for (name, content) in files {
            incoming.push((name.clone(), staging.add(name, content)?));
        }
        if let Some(product) = product {
            let saved = ledger::files_under(&product.incoming()).into_iter();
            incoming.extend(saved.map(|(name, path)| (format!("{PRODUCT}/{name}"), path)));
        }

        let _lock = Ledger::lock(&job.folder, true);
        let mut ledger = Ledger::read(job);
        let check = |(name, staged): &(String, PathBuf)| {
            let path = job.folder.join(name);
            let new = digest(staged).map_err(|cause| unwritable(&path, &cause))?;
            match ledger.obstacle(name) {
                Some(Obstacle::Stranger)
                    if !path.is_symlink() && path.is_file() && digest(&path).ok() == Some(new) =>
                {
                    Ok(new)
                }
                Some(obstacle) => Err(job.refusal(name, &obstacle)),
                None => Ok(new),
            }
        };
        let digests = parallel::try_map(&incoming, check)?;

        let mut outgoing: BTreeSet<String> = ledger.retire();
        for ((name, _), digest) in incoming.iter().zip(digests) {
            outgoing.insert(name.clone());
            ledger.record(name, digest);
        }
        let list = staging.add(ledger::FILE, &ledger.bytes())?;

        // In this order the folder never holds files of two runs, or a file that its list
        // disowns, even if the power fails.
        let mut moves = Vec::new();
        for name in outgoing.iter().map(String::as_str).chain([ledger::FILE]) {
            let near = product.as_ref().filter(|_| is_product(name)).unwrap_or(staging);
            let path = job.folder.join(name);
            if path.exists() {
                moves.push((path, near.outgoing(moves.len())));
            }
        }
        moves.push((list, job.folder.join(ledger::FILE)));
        moves.extend(incoming.iter().map(|(name, staged)| (staged.clone(), job.folder.join(name))));
        move_all(&moves)?;
        Ok(incoming.len() - files.len())
    }
}

/// Keeps other runs from committing to `folder` while the result is held.
pub(crate) fn lock(folder: &Path) -> impl Sized {
    Ledger::lock(folder, true)
}

/// Writes files that are the user's from then on, such as a starter, unless any of them exists.
pub(crate) fn create(folder: &Path, files: &[File]) -> Result<()> {
    let mut paths = files.iter().map(|(name, _)| folder.join(name));
    if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} exists already, so nothing is written", path.display());
        return Err(Error::input(message).help("move it away, or use another folder"));
    }
    let staging = Staging::new(folder)?;
    let stage = |(name, content): &File| Ok((staging.add(name, content)?, folder.join(name)));
    move_all(&files.iter().map(stage).collect::<Result<Vec<_>>>()?)
}

/// A folder whose files a program that calls the library has asked to have replaced.
pub(crate) struct Overwrite(PathBuf, Staging);

impl Overwrite {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self(folder.to_owned(), Staging::new(folder)?))
    }

    /// Writes one file, whole or not at all.
    pub fn replace(&self, name: &str, content: &[u8]) -> Result<()> {
        let staged = self.1.incoming().join(name);
        put(&staged, content)?;
        move_all(&[(staged, self.0.join(name))])
    }
}

/// Writes into a folder that only this run knows: a claim's product, or a temporary one.
pub(crate) fn put(path: &Path, content: &[u8]) -> Result<()> {
    fs::write(path, content).map_err(|cause| unwritable(path, &cause))
}
