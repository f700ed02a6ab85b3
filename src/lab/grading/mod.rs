//! Grades a class: every submission against one lab, held against a roster.

mod child;
mod gradebook;
mod roster;
mod submission;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(crate) use child::Limits;
pub(crate) use gradebook::Gradebook;

use super::answers::ANSWERS;
use super::edition::{student_id, temporary_folder};
use super::{Lab, Verdict, Work};
use crate::error::{Error, Result, quoted};
use gradebook::Entry;
use roster::Roster;

/// What `lab grade` is given.
pub(crate) struct Class<'a> {
    pub paths: &'a [PathBuf],
    pub lab: Option<&'a Path>,
    pub roster: Option<&'a Path>,
    /// Where the grades go, which is no submission.
    pub out: &'a Path,
    pub limits: Limits,
}

/// `progress` is called as each submission is done, with the number of them all.
pub(crate) fn grade(class: &Class<'_>, progress: &(dyn Fn(usize) + Sync)) -> Result<Gradebook> {
    let roster = class.roster.map(Roster::read).transpose()?;
    let paths = submission::find(class.paths, class.out)?;
    let lab = class.lab.map_or_else(|| commonest_lab(&paths), Lab::open)?;
    let one = |path: &PathBuf| {
        let entry = grade_one(&lab, path, roster.as_ref(), class.limits);
        progress(paths.len());
        entry
    };
    let entries = paths.par_iter().map(one).collect::<Result<_>>()?;
    Ok(Gradebook::new(lab, entries, roster))
}

/// The built-in lab that most submissions name.
fn commonest_lab(paths: &[PathBuf]) -> Result<Lab> {
    let mut votes: BTreeMap<String, usize> = BTreeMap::new();
    for path in paths {
        let copy = temporary_folder()?;
        let work = submission::copy(path, &[ANSWERS], None, copy.path())
            .and_then(|_| Work::open(copy.path()));
        work.iter().for_each(|work| *votes.entry(work.lab_name().to_owned()).or_default() += 1);
    }
    let name = votes.into_iter().max_by_key(|(_, count)| *count).map(|(name, _)| name);
    name.and_then(|name| Lab::built_in(&name).ok()).ok_or_else(|| {
        Error::input("the submissions name no built-in lab")
            .help("give the lab with --lab NAME, or your own with --lab FOLDER")
    })
}

fn grade_one(lab: &Lab, path: &Path, roster: Option<&Roster>, limits: Limits) -> Result<Entry> {
    let named = roster.and_then(|roster| roster.id_in(path));
    let mut entry = Entry::new(named.unwrap_or(""), &path.display().to_string());
    let copy = temporary_folder()?;
    let wanted: Vec<&str> =
        lab.tasks().iter().filter_map(|task| task.file()).chain([ANSWERS]).collect();
    let opened =
        submission::copy(path, &wanted, Some(&lab.name), copy.path()).and_then(|left_out| {
            entry.remarks.extend(left_out);
            Work::open(copy.path())
        });
    let work = match opened {
        Ok(work) => work,
        Err(error) => {
            let cause = error.message().replace(&copy.path().display().to_string(), "it");
            entry.remarks.push(format!("unreadable: {cause}"));
            return Ok(entry);
        }
    };
    let student = student_id(work.student());
    match named {
        _ if student.is_empty() => entry.remarks.push("no student id".to_owned()),
        Some(named) if named != student => {
            entry.remarks.push(format!("handed in under the name of {named}"))
        }
        _ => {}
    }
    if !student.is_empty() {
        entry.student = student;
    }
    if !work.lab_name().is_empty() && !work.lab_name().eq_ignore_ascii_case(&lab.name) {
        entry.remarks.push(format!("started as the lab {}", quoted(work.lab_name())));
    }
    for task in 0..lab.tasks().len() {
        let verdict = child::judge(lab, copy.path(), task, limits).unwrap_or_else(|error| {
            entry.remarks.push(error.message().to_owned());
            Verdict::Failed("This could not be checked; ask your teacher.".to_owned())
        });
        entry.verdicts.push(verdict);
    }
    Ok(entry)
}
