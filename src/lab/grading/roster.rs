//! The list of students who should hand in.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Error, Result, quoted};
use crate::files::table::Table;
use crate::lab::edition::student_id;

/// The headings that the column of ids may have, in order of preference.
const ID_COLUMNS: [&str; 5] = ["id", "student id", "student_id", "id number", "student"];

/// Each id with its student's name, which may be empty.
pub(super) struct Roster(pub BTreeMap<String, String>);

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let open = |heading| Table::read(path, &[heading]).map(|table| (table, heading));
        let found = ID_COLUMNS.into_iter().find_map(|heading| open(heading).ok());
        let (table, heading) = found.map_or_else(|| open("id"), Ok)?;
        let ([ids], names) = (table.columns([heading]), table.column("name"));
        let mut students = BTreeMap::new();
        table.for_each(|row| {
            let (id, name) = (student_id(row.text(ids)), names.map_or("", |at| row.text(at)));
            let fault = match students.insert(id.clone(), name.to_owned()) {
                _ if id.is_empty() => "this student has no id".to_owned(),
                Some(earlier) if earlier != name => {
                    format!("two students have the id {}", quoted(&id))
                }
                _ => return Ok(()),
            };
            Err(row.locate(Error::input(fault).help("give every student an id of their own")))
        })?;
        Ok(Self(students))
    }

    /// The one id that stands as a word in the innermost part of `path` that has any.
    pub fn id_in(&self, path: &Path) -> Option<&str> {
        let words = |text: &str| {
            format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "))
        };
        let ids_in = |part: &std::ffi::OsStr| {
            let part = words(&part.to_string_lossy());
            self.0.keys().filter(|id| part.contains(&words(id))).collect::<Vec<_>>()
        };
        match path.iter().rev().take(2).map(ids_in).find(|ids| !ids.is_empty())?[..] {
            [id] => Some(id),
            _ => None,
        }
    }
}
