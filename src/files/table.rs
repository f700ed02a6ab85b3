//! Tables with named columns, as people and spreadsheets save them.

use std::io::{BufRead, Read};
use std::path::Path;

use csv::StringRecord;

use super::text::Text;
use crate::error::{Error, Result, quoted};
use crate::limits;

/// How far down the header may stand, below titles and notes.
const HEADER_WITHIN: usize = 100;
const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// Columns in which people write no numbers, and whose cell a typed row may leave out.
const SPARE_COLUMNS: [&str; 7] = ["", "note", "notes", "comment", "comments", "remark", "remarks"];
const NO_COMMA: &str = "a decimal comma or a thousands separator splits a number in two: write plain digits, as in 1234.5";

/// A table whose header has been found.
pub(crate) struct Table {
    text: Text,
    delimiter: u8,
    header: Vec<String>,
    header_line: usize,
}

/// One row below the header.
pub(crate) struct Row<'a> {
    path: &'a Path,
    cells: &'a StringRecord,
    /// The row's line in its file, from 1.
    pub line: usize,
}

impl Table {
    /// Reads the table at `path`. Its header is the first row that has all the `required` columns.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self> {
        Self::parse(Text::open(path, limits::DATA_FILE)?, required)
    }

    /// As `read`, for text that is already open.
    pub fn parse(text: Text, required: &[&str]) -> Result<Self> {
        let head = text.head()?;
        for (index, line) in head.lines().take(HEADER_WITHIN).enumerate() {
            // A lone column fits under any delimiter, so the one that splits the header most is meant.
            let fitting = DELIMITERS
                .map(|delimiter| (delimiter, header_cells(line, delimiter)))
                .into_iter()
                .filter(|(_, header)| {
                    required.iter().all(|name| header.contains(&column_key(name)))
                })
                .filter(|(delimiter, _)| *delimiter != b' ' || required.len() > 1)
                .min_by_key(|(delimiter, header)| (*delimiter == b' ', usize::MAX - header.len()));
            if let Some((delimiter, header)) = fitting {
                let table = Self { text, delimiter, header, header_line: index + 1 };
                return table.without_twins(required);
            }
        }
        let first = head.lines().enumerate().find(|(_, line)| !line.trim().is_empty());
        let (index, found) = first.map_or((0, "it is empty".to_owned()), |(index, line)| {
            (index, format!("it starts with {}", quoted(line)))
        });
        Err(Error::input(format!(
            "the file has no header with the columns {}: {found}",
            required.join(", ")
        ))
        .at_line(text.path(), index + 1)
        .help(format!("put the line `{}` above the data", required.join(","))))
    }

    fn without_twins(self, required: &[&str]) -> Result<Self> {
        let twice =
            |name: &&&str| self.header.iter().filter(|cell| **cell == column_key(name)).count() > 1;
        match required.iter().find(twice) {
            Some(name) => Err(self
                .locate(Error::input(format!("two columns are named `{name}`")))
                .help("rename or remove one of them")),
            None => Ok(self),
        }
    }

    /// The position of the column `name`, whatever its letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        let key = column_key(name);
        self.header.iter().position(|cell| *cell == key)
    }

    /// The columns' names, in lower case and with `_` between words.
    pub fn names(&self) -> &[String] {
        &self.header
    }

    /// The header's line in its file, from 1.
    pub fn header_line(&self) -> usize {
        self.header_line
    }

    /// Points `error` at the header.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(self.text.path(), self.header_line)
    }

    /// The positions of columns that were required when the table was read.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> [usize; N] {
        names.map(|name| self.column(name).expect("a required column is in the header"))
    }

    /// Visits each row, passing over empty ones, `#` comments and repeats of the header.
    pub fn for_each(&self, mut visit: impl FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
        let (path, mut body) = (self.text.path(), self.text.reader()?);
        for _ in 0..self.header_line {
            body.skip_until(b'\n').map_err(|cause| self.text.unreadable(&cause))?;
        }
        let mut reader = reader(body.chain(&b"\n"[..]), self.delimiter);
        let mut cells = StringRecord::new();
        let is_spare = |&column: &usize| SPARE_COLUMNS.contains(&self.header[column].as_str());
        let spare: Vec<usize> =
            (1..self.header.len()).filter(|_| self.delimiter == b',').filter(is_spare).collect();
        while reader
            .read_record(&mut cells)
            .map_err(|cause| Error::input(cause.to_string()).in_file(path))?
        {
            // A record's own position lies before any empty lines, so count back from its end.
            let earliest = cells.position().map_or(1, csv::Position::line) as usize;
            let breaks = cells.as_slice().bytes().filter(|&byte| byte == b'\n').count();
            let line =
                self.header_line + earliest.max(reader.position().line() as usize - 1 - breaks);
            if self.delimiter == b' ' {
                cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
            }
            let row = Row { path, cells: &cells, line };
            if self.is_filler(&row) {
                continue;
            }
            if (self.header.len()..cells.len()).any(|column| !row.text(column).is_empty()) {
                return Err(row
                    .locate(Error::input(format!(
                        "this row has {} cells, but the header has {}",
                        cells.len(),
                        self.header.len()
                    )))
                    .help(NO_COMMA));
            }
            if let Some(&column) = spare.iter().find(|&&column| row.continues_number(column)) {
                let both = quoted(&format!("{},{}", row.text(column - 1), row.text(column)));
                let message = format!("{both} could be one number or two cells");
                return Err(row.locate(Error::input(message)).help(format!(
                    "{NO_COMMA}; if it is two, name the second column after what it holds"
                )));
            }
            visit(&row)?;
        }
        Ok(())
    }

    fn is_filler(&self, row: &Row<'_>) -> bool {
        let first = row.text(0);
        // `#N/A` and its kin are a spreadsheet's failed cells, which must not vanish as comments.
        let spaced = first.starts_with("# ") || first == "#" && self.delimiter == b' ';
        let comment = spaced || first.starts_with('#') && row.cells.len() != self.header.len();
        let failed_cell = first == "#N/A" || first.ends_with(['!', '?']) && !first.contains(' ');
        let repeated_header = !first.starts_with(|c: char| c.is_ascii_digit())
            && row.cells.iter().map(column_key).eq(self.header.iter().cloned());
        comment && !failed_cell
            || repeated_header
            || row.cells.iter().all(|cell| cell.trim().is_empty())
    }
}

impl Row<'_> {
    /// The trimmed text in `column`; empty if the row is short.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("").trim()
    }

    /// Whether the cell in `column` is digits, with only a comma between them and more digits.
    fn continues_number(&self, column: usize) -> bool {
        let (before, cell) = (self.text(column - 1), self.cells.get(column).unwrap_or(""));
        before.parse::<i64>().is_ok()
            && cell.starts_with(|c: char| c.is_ascii_digit())
            && cell.trim().parse::<f64>().is_ok()
    }

    /// The cell in `column` as `parse` reads it, with this row's line on any error.
    pub fn read<T>(&self, column: usize, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.text(column)).map_err(|error| self.locate(error))
    }

    /// Refuses a spreadsheet's row of totals, where its first cell would not otherwise be read.
    pub fn refuse_totals(&self) -> Result<()> {
        let label = self.text(0).trim_end_matches(':');
        if ["total", "totals", "sum", "grand total"]
            .iter()
            .any(|word| label.eq_ignore_ascii_case(word))
        {
            return Err(self.locate(
                Error::input("this looks like a row of totals")
                    .help("remove it or, if it is data, rename it"),
            ));
        }
        Ok(())
    }

    /// Points `error` at this row.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(self.path, self.line)
    }
}

fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

fn header_cells(line: &str, delimiter: u8) -> Vec<String> {
    // numpy and gnuplot write the header as a comment, whose sign is no column.
    let line = if delimiter == b' ' { line.trim_start_matches(['#', ' ']) } else { line };
    let record = reader(line.as_bytes(), delimiter)
        .records()
        .next()
        .and_then(std::result::Result::ok)
        .unwrap_or_default();
    record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty()).map(column_key).collect()
}

/// A column's name without what people vary: case, padding, a comment sign, word separators.
fn column_key(name: &str) -> String {
    name.trim().trim_matches(['#', '"', ' ']).to_lowercase().replace([' ', '-'], "_")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::files::number;
    use crate::testing::{scratch_file, seeded};

    fn pairs(bytes: &[u8]) -> Result<Vec<(u64, u64)>> {
        let (_folder, path) = scratch_file("t.csv", bytes);
        let table = Table::read(&path, &["from", "to"])?;
        let [from, to] = table.columns(["from", "to"]);
        let mut rows = Vec::new();
        table.for_each(|row| {
            rows.push((row.read(from, number::whole)?, row.read(to, number::whole)?));
            Ok(())
        })?;
        Ok(rows)
    }

    #[test]
    fn saved_forms_give_the_clean_table() {
        for text in [
            "from,to\n1,2\n3,4",
            "\u{feff}From;To\r\n1;2\r\n;\r\n3;4\r\n",
            "Traffic, May\n\nsep=\t\nto\tnote\tfrom\n2\tx\t1\n\n# rest\n4\t\t3\t\n",
            "\"from\", \"to\"\r\"1\", 2\rfrom,to\r3,4\r",
            "from   to\n  1   2\n3 4\n",
            "# from to bytes\n1 2 9\n# second run\n3 4 9\n",
        ] {
            assert_eq!(pairs(text.as_bytes()).unwrap(), [(1, 2), (3, 4)], "{text:?}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        for (text, cause) in [
            ("from,to\n1,2\n\n\n3,x\n", "t.csv:5"),
            ("Title\r\nfrom,to,note\r\n1,2,\"a\r\nb\"\r\n\r\n3,x,\"c\r\nd\"", "t.csv:6"),
            ("from,to\n1,2\n\"3,4\n5,6\n", "t.csv:3"),
            ("from,to\n1,2,500\n", "thousands separator"),
            ("from,to,\n1,2,500\n", "`2,500` could be one number"),
            ("from,to,Note\n1,2,5,\n", "`2,5` could be one number"),
            ("from,to\n#N/A,2\n", "t.csv:2"),
            ("1,2\n", "no header"),
            ("from,to,to\n", "two columns"),
        ] {
            let message = pairs(text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{text:?}: {message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn damaged_tables_are_read_or_refused_with_a_line(body in "[0-9,;\"\n\r é#.]{0,40}") {
            if let Err(error) = pairs(format!("from,to\n{body}").as_bytes()) {
                prop_assert!(error.to_string().contains("t.csv:"));
            }
        }
    }
}
