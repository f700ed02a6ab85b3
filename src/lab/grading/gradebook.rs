//! The grades of a class, and the files that a teacher gets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::roster::Roster;
use crate::error::Result;
use crate::files;
use crate::lab::judge::earned;
use crate::lab::{Edition, Lab, Verdict, report};
use crate::report::folder::{self, File};
use crate::report::text::{grid, printable};

/// One submission, or a student who made none.
pub(super) struct Entry {
    pub student: String,
    submission: String,
    /// What the teacher should look into.
    pub remarks: Vec<String>,
    /// Empty if there was nothing to judge.
    pub verdicts: Vec<Verdict>,
}

impl Entry {
    pub fn new(student: &str, submission: &str) -> Self {
        let (student, submission) = (student.to_owned(), submission.to_owned());
        Self { student, submission, remarks: Vec::new(), verdicts: Vec::new() }
    }

    fn status(&self) -> String {
        if self.remarks.is_empty() { "ok".to_owned() } else { self.remarks.join("; ") }
    }
}

pub(crate) struct Gradebook {
    lab: Lab,
    entries: Vec<Entry>,
    names: BTreeMap<String, String>,
}

impl Gradebook {
    pub(super) fn new(lab: Lab, mut entries: Vec<Entry>, roster: Option<Roster>) -> Self {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        entries.iter().for_each(|entry| *uses.entry(entry.student.clone()).or_default() += 1);
        for entry in entries.iter_mut().filter(|entry| !entry.student.is_empty()) {
            match uses[&entry.student] {
                1 => {}
                2 => entry.remarks.push("id used twice".to_owned()),
                times => entry.remarks.push(format!("id used {times} times")),
            }
            if roster.as_ref().is_some_and(|roster| !roster.0.contains_key(&entry.student)) {
                entry.remarks.push("not on the roster".to_owned());
            }
        }
        let names = roster.map(|roster| roster.0).unwrap_or_default();
        let missing = names.keys().filter(|id| !uses.contains_key(*id));
        entries.extend(
            missing.map(|id| Entry { remarks: vec!["missing".to_owned()], ..Entry::new(id, "") }),
        );
        entries.sort_by(|a, b| a.student.cmp(&b.student));
        Self { lab, entries, names }
    }

    fn total(&self, entry: &Entry) -> u32 {
        earned(&self.lab, &entry.verdicts).iter().sum()
    }

    pub fn table(&self) -> String {
        let header = ["student", "submission", "status", "points"].map(String::from).to_vec();
        let row = |entry: &Entry| {
            vec![
                entry.student.clone(),
                entry.submission.clone(),
                entry.status(),
                self.total(entry).to_string(),
            ]
        };
        let title = format!(
            "{}: {}, {} points",
            self.lab.name,
            self.lab.definition.title,
            self.lab.points()
        );
        format!("{}\n\n{}", printable(&title), grid(header, self.entries.iter().map(row), 3))
    }

    pub fn write(&self, out: &Path) -> Result<()> {
        folder::replace(&out.join("feedback"), "grade", &self.feedback())?;
        let explanations = ("explanations.txt".to_owned(), self.explanations().into_bytes());
        folder::replace(
            out,
            "grade",
            &[("grades.csv".to_owned(), self.spreadsheet()), explanations],
        )
    }

    fn spreadsheet(&self) -> Vec<u8> {
        let scored = || self.lab.tasks().iter().enumerate().filter(|(_, task)| task.points() > 0);
        let names = scored().map(|(_, task)| task.name.as_str());
        let header = ["student", "name"].into_iter().chain(names).chain([
            "total",
            "out_of",
            "status",
            "submission",
        ]);
        let row = |entry: &Entry| {
            let points = earned(&self.lab, &entry.verdicts);
            let points = scored().map(|(at, _)| points.get(at).copied().unwrap_or(0));
            let points =
                points.chain([self.total(entry), self.lab.points()]).map(|it| it.to_string());
            let who = [
                entry.student.clone(),
                self.names.get(&entry.student).cloned().unwrap_or_default(),
            ];
            who.into_iter()
                .chain(points)
                .chain([entry.status(), entry.submission.clone()])
                .collect()
        };
        let header: Vec<String> = header.map(String::from).collect();
        files::csv_bytes([header].into_iter().chain(self.entries.iter().map(row)), b',')
    }

    fn feedback(&self) -> Vec<File> {
        let mut taken = BTreeSet::new();
        let file = |entry: &Entry| {
            let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
            let stem: String = entry.student.chars().map(safe).take(50).collect();
            let stem = if stem.is_empty() { "unknown".to_owned() } else { stem };
            let (mut name, mut copies) = (format!("{stem}.txt"), 1);
            while !taken.insert(name.clone()) {
                copies += 1;
                name = format!("{stem}.{copies}.txt");
            }
            let mut text = report(&Edition::new(&self.lab, &entry.student, &[]), &entry.verdicts);
            text.extend(
                entry.remarks.iter().map(|remark| format!("Note: {}\n", printable(remark))),
            );
            (name, text.into_bytes())
        };
        self.entries.iter().map(file).collect()
    }

    /// Task by task, so that the teacher reads all the answers to one question together.
    fn explanations(&self) -> String {
        let mut text = String::new();
        for (at, task) in self.lab.tasks().iter().enumerate() {
            let written = self.entries.iter().filter_map(|entry| match entry.verdicts.get(at) {
                Some(Verdict::Written(words)) => Some((entry, words)),
                _ => None,
            });
            for (index, (entry, words)) in written.enumerate() {
                if index == 0 {
                    text += &format!("Task {}, {}: {}\n\n", at + 1, task.name, task.title);
                }
                let words = if words.is_empty() { "(nothing written)" } else { words };
                let who = printable(&format!("{} ({})", entry.student, entry.submission));
                text += &format!("{who}\n    {}\n\n", words.replace('\n', "\n    "));
            }
        }
        text
    }
}
