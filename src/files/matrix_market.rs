//! Matrix Market files, as NIST's "The Matrix Market Exchange Formats: Initial Design" has them.

use super::number;
use super::text::Text;
use crate::error::{Error, Result, quoted};

const BANNER: &str = "write a line such as `%%MatrixMarket matrix coordinate real general`";

/// A matrix whose banner and sizes have been read.
pub(crate) struct MatrixMarket<'a> {
    text: &'a Text,
    pub rows: u64,
    pub columns: u64,
    /// Whether it lists every value, column by column, in place of coordinates.
    pub dense: bool,
    /// Whether it gives only the places of its entries, which then count as 1.
    pub pattern: bool,
    /// If only one triangle is stored, the factor that gives the other.
    pub mirror: Option<f64>,
    stored: u64,
    sizes_line: usize,
}

/// Whether a file that starts with `head` says that it is one.
pub(crate) fn announced(head: &str) -> bool {
    head.lines().take(100).any(|line| banner(line).is_some())
}

/// What follows the format's name. Some collections write only one `%` before it.
fn banner(line: &str) -> Option<String> {
    let line = line.trim().strip_prefix('%')?.trim_start_matches(['%', ' ']).to_lowercase();
    line.strip_prefix("matrixmarket").map(str::to_owned)
}

fn is_data(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('%')
}

impl<'a> MatrixMarket<'a> {
    pub fn open(text: &'a Text) -> Result<Self> {
        let head = text.head()?;
        let mut lines = (1..).zip(head.lines());
        let at = |line, error: Error| error.at_line(text.path(), line);
        let (line, words) = (lines.find_map(|(number, line)| Some((number, banner(line)?))))
            .ok_or_else(|| at(1, Error::input("this is no Matrix Market file").help(BANNER)))?;
        let (dense, pattern, mirror) = qualifiers(&words).map_err(|error| at(line, error))?;
        let (sizes_line, sizes) = lines.find(|(_, line)| is_data(line)).unwrap_or((line, ""));
        let numbers: Result<Vec<u64>> = sizes.split_whitespace().map(number::whole).collect();
        let (rows, columns, stored) = match (numbers.as_deref(), dense, mirror) {
            (Ok(&[rows, columns, stored]), false, _) => (rows, columns, stored),
            (Ok(&[rows, columns]), true, None) => (rows, columns, rows.saturating_mul(columns)),
            (Ok(&[rows, columns]), true, Some(factor)) => {
                let below = rows.saturating_mul(rows.saturating_sub(1)) / 2;
                (rows, columns, below.saturating_add(if factor > 0.0 { rows } else { 0 }))
            }
            _ => {
                let entries = if dense { "" } else { " ENTRIES" };
                let error = Error::input("the matrix's line of sizes is missing or damaged");
                return Err(at(sizes_line, error.help(format!("write `ROWS COLUMNS{entries}`"))));
            }
        };
        let matrix = Self { text, rows, columns, dense, pattern, mirror, stored, sizes_line };
        if mirror.is_some() {
            matrix.require_square("a symmetric matrix")?;
        }
        Ok(matrix)
    }

    /// Refuses any other shape, for the sake of `what`.
    pub fn require_square(&self, what: &str) -> Result<()> {
        let Self { rows, columns, .. } = self;
        if rows == columns {
            return Ok(());
        }
        Err(Error::input(format!("{what} must be square, but this one is {rows} by {columns}"))
            .at_line(self.text.path(), self.sizes_line)
            .help("give a matrix with as many rows as columns"))
    }

    /// Visits each entry's row and column, from 0, and its value, in both triangles.
    pub fn entries(&self, visit: &mut dyn FnMut(u64, u64, f64) -> Result<()>) -> Result<()> {
        let top = |column: u64| self.mirror.map_or(0, |factor| column + u64::from(factor < 0.0));
        let (mut found, mut next) = (0, (top(0), 0));
        let mut read = |line: &str| {
            found += 1;
            if found > self.stored {
                return Ok(());
            }
            let mut cells = line.split_whitespace();
            let mut cell = || cells.next().unwrap_or("");
            let (row, column) = if self.dense {
                let (row, column) = next;
                next = if row + 1 < self.rows {
                    (row + 1, column)
                } else {
                    (top(column + 1), column + 1)
                };
                (row, column)
            } else {
                (index(cell(), self.rows)?, index(cell(), self.columns)?)
            };
            let value = if self.pattern { 1.0 } else { number::real(cell())? };
            if !cell().is_empty() {
                let message = format!("{} has more numbers than the banner allows", quoted(line));
                return Err(Error::input(message).help("correct the line or the banner"));
            }
            visit(row, column, value)?;
            let mirror = self.mirror.filter(|_| row != column);
            mirror.map_or(Ok(()), |factor| visit(column, row, factor * value))
        };
        self.text.lines(|number, line| match number > self.sizes_line && is_data(line) {
            true => read(line).map_err(|error| error.at_line(self.text.path(), number)),
            false => Ok(()),
        })?;
        if found == self.stored {
            return Ok(());
        }
        Err(Error::input(format!("the sizes promise {} entries, but {found} follow", self.stored))
            .at_line(self.text.path(), self.sizes_line)
            .help("check that the file is whole, or correct this line"))
    }
}

/// A banner's `dense`, `pattern` and `mirror`.
fn qualifiers(words: &str) -> Result<(bool, bool, Option<f64>)> {
    let unknown = || {
        Error::input(format!("cannot read a Matrix Market {}", quoted(words.trim()))).help(BANNER)
    };
    let ["matrix", layout, field, symmetry] = words.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(unknown());
    };
    let mirror = match symmetry {
        "general" => None,
        "symmetric" | "hermitian" => Some(1.0),
        "skew-symmetric" => Some(-1.0),
        _ => return Err(unknown()),
    };
    match (layout, field) {
        (_, "complex") => Err(Error::input("the matrix has complex entries")
            .help("save their real parts or their magnitudes")),
        ("coordinate", "pattern") => Ok((false, true, mirror)),
        ("coordinate" | "array", "real" | "double" | "integer" | "unsigned-integer") => {
            Ok((layout == "array", false, mirror))
        }
        _ => Err(unknown()),
    }
}

fn index(cell: &str, size: u64) -> Result<u64> {
    let index = number::whole(cell)?.checked_sub(1).filter(|&index| index < size);
    index.ok_or_else(|| {
        Error::input(format!("the index {} is not between 1 and {size}", quoted(cell)))
            .help("Matrix Market counts rows and columns from 1")
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn rows(banner: &str, body: &str) -> Result<String> {
        let text = Text::new(&format!("%%MatrixMarket matrix {banner}\n{body}"), Path::new("m"));
        let matrix = MatrixMarket::open(&text)?;
        let mut rows = vec![vec![0.0; matrix.columns as usize]; matrix.rows as usize];
        matrix.entries(&mut |row, column, value| {
            rows[row as usize][column as usize] += value;
            Ok(())
        })?;
        Ok(format!("{rows:?}").replace(".0", "").replace(',', ""))
    }

    #[test]
    fn every_layout_gives_the_whole_matrix() {
        for (banner, body, expected) in [
            ("coordinate real general", "% c\n\n2 3 2\n1 3 -5e-1\n\n2 1 4", "[[0 0 -0.5] [4 0 0]]"),
            ("Coordinate Pattern Symmetric", "2 2 2\n2 1\n2 2", "[[0 1] [1 1]]"),
            ("coordinate integer skew-symmetric", "2 2 1\n2 1 3", "[[0 -3] [3 0]]"),
            ("coordinate real general", " 1 2 2\n 1 1 0.125D+02\n 1 2 -0.3D+03", "[[12.5 -300]]"),
            ("array real general", "2 3\n1\n2\n3\n4\n5\n6", "[[1 3 5] [2 4 6]]"),
            ("array real symmetric", "3 3\n1\n2\n3\n4\n5\n6", "[[1 2 3] [2 4 5] [3 5 6]]"),
            ("array real skew-symmetric", "3 3\n1\n2\n3", "[[0 -1 -2] [1 0 -3] [2 3 0]]"),
        ] {
            assert_eq!(rows(banner, body).unwrap(), expected, "{banner}");
        }
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (banner, body, line, cause) in [
            ("coordinate complex general", "1 1 1\n1 1 1 1", 1, "complex"),
            ("array pattern general", "1 1", 1, "cannot read"),
            ("coordinate real general", "2 2\n1 1 1", 2, "ROWS COLUMNS ENTRIES"),
            ("coordinate real symmetric", "2 3 0", 2, "2 by 3"),
            ("coordinate real general", "2 2 2\n1 1 1", 2, "2 entries, but 1 follow"),
            ("array real general", "1 1\n1\n2", 2, "1 entries, but 2 follow"),
            ("coordinate real general", "2 2 1\n0 1 1", 3, "from 1"),
            ("coordinate real general", "2 2 1\n1 1", 3, "missing"),
            ("coordinate pattern general", "2 2 1\n1 1 7", 3, "more numbers"),
        ] {
            let message = rows(banner, body).unwrap_err().to_string();
            assert!(
                message.contains(&format!("m:{line}\n")) && message.contains(cause),
                "{message}"
            );
        }
    }
}
