//! The keys to sort: generated from a seed, or read from the user's file.

use std::ops::Range;
use std::path::Path;

use rand_chacha::ChaCha8Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bsp::Layout;
use crate::error::{Error, Result, quoted};
use crate::files::number;
use crate::files::table::Table;
use crate::files::text::Text;
use crate::limits;
use crate::random::{generate, open_unit};

/// Below this an f64 holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// How generated keys are spread.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Distribution {
    /// Evenly between 0 and 1.
    #[default]
    Uniform,
    /// With mean 0 and deviation 1.
    Normal,
    /// Whole numbers from 1 to n, where k comes up in proportion to 1/k.
    Zipf,
    /// Already ascending.
    Sorted,
    /// Descending.
    Reversed,
    /// One value throughout.
    #[serde(alias = "equal", alias = "all_equal", alias = "all equal")]
    AllEqual,
}

pub(super) enum Keys {
    Generated {
        distribution: Distribution,
        seed: u64,
    },
    /// The keys from number `first` on: all of them, or under MPI this process's share.
    Read {
        first: u64,
        keys: Vec<f64>,
    },
}

impl Keys {
    /// The keys numbered `range`, of `count` in all.
    pub fn slice(&self, range: Range<u64>, count: u64) -> Vec<f64> {
        match *self {
            Self::Generated { distribution, seed } => {
                generate(seed, range, |index, generator| distribution.draw(index, count, generator))
            }
            Self::Read { first, ref keys } => {
                keys[(range.start - first) as usize..(range.end - first) as usize].to_vec()
            }
        }
    }
}

impl Distribution {
    fn draw(self, index: u64, count: u64, generator: &mut ChaCha8Rng) -> f64 {
        let mut unit = || open_unit(generator);
        match self {
            Self::Uniform => unit(),
            Self::Normal => {
                (-2.0 * libm::log(unit())).sqrt() * libm::cos(std::f64::consts::TAU * unit())
            }
            // The floor of a log-uniform draw has weight ln(1 + 1/k); rejection corrects that to 1/k.
            Self::Zipf => loop {
                let k = libm::pow(count as f64 + 1.0, unit()).floor();
                if unit() * k * libm::log1p(1.0 / k) <= std::f64::consts::LN_2 {
                    break k;
                }
            },
            Self::Sorted => index as f64,
            Self::Reversed => (count - index) as f64,
            Self::AllEqual => 1.0,
        }
    }
}

/// A file of keys, read.
pub(super) struct Loaded {
    pub keys: Keys,
    /// In the whole file.
    pub count: u64,
    /// On any heading that was passed over, and any key that was rounded.
    pub notes: Vec<String>,
}

/// The numbers in a file: one a line, or those in `column` of a table. One `rank` of several
/// counts them first, and then keeps only its share.
pub(super) fn read(
    path: &Path,
    column: Option<&str>,
    rank: Option<(usize, usize)>,
) -> Result<Loaded> {
    let open = || Text::open_shared(path, limits::DATA_FILE, rank.map_or(1, |(_, ranks)| ranks));
    let scan = |visit: &mut dyn FnMut(f64, &str)| match column {
        Some(name) => scan_column(open()?, name, visit).map(|()| None),
        None => scan_lines(&open()?, visit),
    };
    let mut share = 0..u64::MAX;
    if let Some((rank, ranks)) = rank {
        let mut count = 0;
        scan(&mut |_, _| count += 1)?;
        share = Layout::flat(ranks).share(count, rank);
    }
    let (mut keys, mut count, mut rounded) = (Vec::new(), 0, None);
    let heading = scan(&mut |key, cell| {
        if key.abs() >= EXACT && cell.parse().is_ok_and(|whole: i128| whole != key as i128) {
            rounded.get_or_insert_with(|| {
                format!("Keys are f64, which rounds whole numbers as long as {}.", quoted(cell))
            });
        }
        keys.extend(share.contains(&count).then_some(key));
        count += 1;
    })?;
    let empty =
        (count == 0).then(|| "The input file has no keys, so nothing is sorted.".to_owned());
    let notes = heading.into_iter().chain(rounded).chain(empty).collect();
    Ok(Loaded { keys: Keys::Read { first: share.start, keys }, count, notes })
}

fn key(cell: &str) -> Result<f64> {
    // Adding 0 turns -0 into 0, whose order would otherwise depend on p.
    number::real(cell).map(|key| key + 0.0)
}

fn scan_column(text: Text, name: &str, mut visit: impl FnMut(f64, &str)) -> Result<()> {
    let table = Table::parse(text, &[name])?;
    let [column] = table.columns([name]);
    table.for_each(|row| {
        row.refuse_totals()?;
        row.read(column, key).map(|key| visit(key, row.text(column)))
    })
}

/// Returns a note on any heading that was passed over.
fn scan_lines(text: &Text, mut visit: impl FnMut(f64, &str)) -> Result<Option<String>> {
    let (path, mut heading, mut begun) = (text.path(), None, false);
    text.lines(|number, line| {
        let cell = line.trim().trim_end_matches([',', ';', '\t']).trim_matches('"');
        // A spreadsheet's failed cell, or one too narrow for its number, is no comment.
        let overflow = begun && cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
        let failed = || cell.starts_with("#N/A") || cell.ends_with(['!', '?']) || overflow;
        let comment = cell.starts_with('#') && !failed();
        match key(cell) {
            Ok(key) => {
                begun = true;
                visit(key, cell);
            }
            Err(_) if cell.is_empty() || comment => {}
            Err(_) if !begun && is_heading(cell) => heading = Some((number, quoted(cell))),
            Err(error) if cell.contains([',', ';', '\t', ' ']) => {
                return Err(error.at_line(path, number).help(
                    "put one number on each line, with a decimal point and no grouping; for a table, set `kernel.column` to a column's name",
                ));
            }
            Err(error) => return Err(error.at_line(path, number)),
        }
        Ok(())
    })?;
    match heading {
        Some((line, _)) if !begun => Err(Error::input(
            "the file has text, but no line with just a number",
        )
        .at_line(path, line)
        .help("put one number on each line; for a table, set `kernel.column` to a column's name")),
        _ => Ok(heading.map(|(line, cell)| {
            format!("The keys start below line {line}, {cell}, which was taken for a heading.")
        })),
    }
}

fn is_heading(cell: &str) -> bool {
    let missing_value =
        ["nan", "na", "n/a", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    cell.starts_with(char::is_alphabetic) && !missing_value
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{scratch_file, seeded};

    fn read_text(text: &str, column: Option<&str>) -> Result<Vec<f64>> {
        let (_folder, path) = scratch_file("keys.txt", text);
        read(&path, column, None).map(|file| file.keys.slice(0..file.count, file.count))
    }

    #[test]
    fn only_a_whole_number_that_changes_gets_a_note() {
        let (_folder, path) = scratch_file("k", "1e30\n9007199254740992\n9007199254740993\n");
        let notes = read(&path, None, None).unwrap().notes;
        assert!(matches!(&notes[..], [note] if note.contains("9007199254740993")), "{notes:?}");
    }

    #[test]
    fn an_empty_file_gets_a_note() {
        let (_folder, path) = scratch_file("k", "\n");
        let notes = read(&path, None, None).unwrap().notes;
        assert!(matches!(&notes[..], [note] if note.contains("no keys")), "{notes:?}");
    }

    #[test]
    fn a_rank_holds_only_its_share() {
        let (_folder, path) = scratch_file("keys.txt", "key\n10\n11\n\n12\n13\n14\n15\n");
        for column in [None, Some("key")] {
            let file = read(&path, column, Some((1, 3))).unwrap();
            assert_eq!(file.count, 6);
            assert!(matches!(file.keys, Keys::Read { first: 2, keys } if keys == [12.0, 13.0]));
        }
    }

    #[test]
    fn saved_forms_give_the_same_keys() {
        for (text, column) in [
            ("2.5\n-inf\n1e3", None),
            ("\u{feff}My keys\r\n\r\nkey\r\n\"2.5\",\r\n# low\r\n-Infinity\r\n 1000 \r\n", None),
            ("id;Price\n1;2.5\n2;-inf\n;\n3;1000\n", Some("price")),
        ] {
            assert_eq!(read_text(text, column).unwrap(), [2.5, f64::NEG_INFINITY, 1e3], "{text:?}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        for (text, line) in [
            ("NaN\n1\n", 1),
            ("1\n\nx\n", 3),
            ("1\n2,5\n", 2),
            ("1\n#DIV/0!\n", 2),
            ("#####\n1\n#####\n", 3),
            ("a,b\n1,2\n", 2),
        ] {
            let message = read_text(text, None).unwrap_err().to_string();
            assert!(message.contains(&format!("keys.txt:{line}")), "{text:?}: {message}");
        }
    }

    #[test]
    fn a_spreadsheets_total_is_not_sorted_with_the_keys() {
        let message = read_text("id,price\n1,2\nTotal,2\n", Some("price")).unwrap_err().to_string();
        assert!(message.contains("keys.txt:3") && message.contains("totals"), "{message}");
    }

    #[test]
    fn generated_keys_do_not_depend_on_the_split() {
        let keys = Keys::Generated { distribution: Distribution::Zipf, seed: 3 };
        assert_eq!(
            keys.slice(0..900, 900),
            [keys.slice(0..301, 900), keys.slice(301..900, 900)].concat()
        );
    }

    #[test]
    fn zipf_draws_1_twice_as_often_as_2() {
        let keys = Keys::Generated { distribution: Distribution::Zipf, seed: 1 }
            .slice(0..200_000, 200_000);
        let times = |value| keys.iter().filter(|&&key| key == value).count() as f64;
        assert!((times(1.0) / times(2.0) - 2.0).abs() < 0.08);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn damaged_files_never_yield_nan(text in "([-0-9.,e\"# ]{0,5}|nan|inf|é)(\n([-0-9.,e\"# ]{0,5}|nan|inf)){0,4}") {
            prop_assert!(read_text(&text, None).unwrap_or_default().iter().all(|key| !key.is_nan()));
        }
    }
}
