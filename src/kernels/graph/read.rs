//! Graph files: edge lists as SNAP publishes or a spreadsheet saves them, and Hama's lines.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Listing};
use crate::error::{Error, Result, quoted};
use crate::files::number;
use crate::files::table::Table;

/// What a header may call the columns, in lower case.
const FROM: &[&str] = &["from", "source", "src", "fromnodeid", "from_id", "source_id", "start"];
const TO: &[&str] =
    &["to", "target", "dst", "dest", "destination", "tonodeid", "to_id", "target_id", "end"];
const WEIGHT: &[&str] = &["weight", "cost", "distance", "length"];
/// How far down a header may stand.
const HEADER_WITHIN: usize = 100;

const TRY_ADJACENCY: &str = "for lines of a vertex and its neighbours, set format = \"adjacency\"";

/// What a line of a graph file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    /// `from to`, and perhaps a weight, as in SNAP's files.
    Edges,
    /// A vertex and then its neighbours, each perhaps with `:weight`, as in Hama's files.
    #[serde(alias = "hama")]
    Adjacency,
}

pub(super) fn parse(text: String, path: &Path, format: Option<Format>) -> Result<Listing> {
    if text.starts_with("%%MatrixMarket") {
        return Err(Error::input("a Matrix Market file's line of sizes would be read as an edge")
            .at_line(path, 1)
            .help("remove this line and the line of sizes"));
    }
    if format == Some(Format::Adjacency) {
        return adjacency(&text, path);
    }
    match header(&text) {
        Some(columns) => table(text, path, &columns),
        None => edges(&text, path, format.is_some()),
    }
}

/// The lines that hold anything, with their numbers and without their comments.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let failed_cell = |line: &str| ["#N/A", "#REF!", "#VALUE!"].iter().any(|s| line.starts_with(s));
    let lines = text.lines().map(str::trim).zip(1..);
    lines
        .filter(move |(line, _)| !line.starts_with(['#', '%']) || failed_cell(line))
        .map(|(line, number)| (number, without_remark(line)))
        .filter(|(_, line)| !line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c)))
}

fn without_remark(line: &str) -> &str {
    // Setting up the search for two characters takes longer than reading an edge.
    if !line.contains('#') {
        return line;
    }
    let remark = line.find("# ").filter(|&at| line[..at].ends_with(char::is_whitespace));
    remark.map_or(line, |at| line[..at].trim_end())
}

/// What separates the cells of `line`; `None` for blanks.
fn delimiter(line: &str) -> Option<char> {
    let by_comma = line.split(',').take(2).all(|cell| !cell.trim().contains(char::is_whitespace));
    [';', '|', ','].into_iter().find(|&mark| line.contains(mark) && (mark != ',' || by_comma))
}

/// Fills `cells` with those of `line`, without padding, quotes, and empty ones at the end.
fn split<'a>(line: &'a str, delimiter: Option<char>, cells: &mut Vec<&'a str>) {
    let bare = |cell: &'a str| cell.trim().trim_matches('"');
    cells.clear();
    match delimiter {
        Some(mark) => cells.extend(line.split(mark).map(bare)),
        None if line.bytes().all(|byte| matches!(byte, b'\t' | b' ' | b'-'..=b'9')) => {
            cells.extend(line.split_ascii_whitespace());
        }
        None => cells.extend(line.split_whitespace().map(bare)),
    }
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
}

/// The columns of the ends and, if there is one, of the weight, as a header names them.
fn header(text: &str) -> Option<Vec<String>> {
    content(text).take(HEADER_WITHIN).find_map(|(_, line)| {
        let (line, mut cells) = (line.to_lowercase(), Vec::new());
        split(&line, delimiter(&line), &mut cells);
        let named = |names: &[&str]| cells.iter().find(|cell| names.contains(cell));
        let (from, to) = (named(FROM)?, named(TO)?);
        let third = cells.get(2).filter(|cell| cells.len() == 3 && ![from, to].contains(cell));
        let columns = [Some(from), Some(to), named(WEIGHT).or(third)];
        Some(columns.into_iter().flatten().map(|&name| name.to_owned()).collect())
    })
}

fn table(text: String, path: &Path, names: &[String]) -> Result<Listing> {
    let table = Table::parse(text, path, &[&names[0], &names[1]])?;
    let [from, to] = table.columns([&names[0], &names[1]]);
    let weight = names.get(2).and_then(|name| table.column(name));
    let mut listing = Listing::default();
    table.for_each(|row| {
        let weight = weight.map(|column| row.text(column));
        add_edge(&mut listing, row.text(from), row.text(to), weight).map_err(|e| row.locate(e))
    })?;
    Ok(listing)
}

/// An edge list without named columns. Only if it is `declared` one may some lines lack a weight.
fn edges(text: &str, path: &Path, declared: bool) -> Result<Listing> {
    let mut lines = content(text).peekable();
    let first = lines.peek().copied();
    while lines.next_if(|(_, line)| is_title(line)).is_some() {}
    let mut listing = Listing::default();
    let Some(&(first_number, first_edge)) = lines.peek() else {
        return first.map_or(Ok(listing), |(number, line)| {
            Err(Error::input(format!("{} is no edge between whole numbers", quoted(line)))
                .at_line(path, number)
                .help(format!("write each edge as `from to`; {TRY_ADJACENCY}, which allows names")))
        });
    };
    let (delimiter, mut cells) = (delimiter(first_edge), Vec::new());
    split(first_edge, delimiter, &mut cells);
    let usual = cells.len();
    for (number, line) in lines {
        split(line, delimiter, &mut cells);
        let added = match cells[..] {
            [_, _] | [_, _, _] if cells.len() != usual && !declared => Err(Error::input(format!(
                "this line has {} numbers, but line {first_number} has {usual}",
                cells.len()
            ))
            .help(format!("if a missing weight is 1, set format = \"edges\"; {TRY_ADJACENCY}"))),
            [from, to] if !to.bytes().any(|byte| byte == b':') => add_edge(&mut listing, from, to, None),
            [from, to, weight] if !to.contains(':') => add_edge(&mut listing, from, to, Some(weight)),
            _ => Err(Error::input(format!("{} is not an edge", quoted(line))).help(format!(
                "write `from to` or `from to weight`, with no decimal comma or thousands separator; {TRY_ADJACENCY}"
            ))),
        };
        added.map_err(|error| error.at_line(path, number))?;
    }
    Ok(listing)
}

/// Whether `line` is words above the edges, rather than an edge with a slip in it.
fn is_title(line: &str) -> bool {
    let mut cells = Vec::new();
    split(line, delimiter(line), &mut cells);
    cells.iter().take(2).all(|cell| cell.starts_with(char::is_alphabetic))
}

fn add_edge(listing: &mut Listing, from: &str, to: &str, weight: Option<&str>) -> Result<()> {
    let weight = || weight.map_or(Ok(1.0), read_weight);
    if let (Ok(from), Ok(to)) = (from.parse(), to.parse()) {
        listing.join_words(from, to, weight()?);
    } else {
        let (from, to) = (listing.vertex(Id::number(from)?), listing.vertex(Id::number(to)?));
        listing.join(from, to, weight()?);
    }
    Ok(())
}

fn read_weight(cell: &str) -> Result<f64> {
    number::non_negative(cell).map_err(|error| error.context("bad weight"))
}

/// Tabs separate the vertices, so that names may have spaces; in a file without tabs, blanks do.
fn adjacency(text: &str, path: &Path) -> Result<Listing> {
    let tabs = text.contains('\t').then_some('\t');
    let delimiter = tabs.or_else(|| content(text).find_map(|(_, line)| delimiter(line)));
    let (mut listing, mut cells, mut first_name) = (Listing::default(), Vec::new(), None);
    for (number, line) in content(text) {
        // Numbers have no spaces in them, whatever else separates them.
        let numeric = !line.contains(char::is_alphabetic) && delimiter == tabs;
        split(line, delimiter.filter(|_| !numeric), &mut cells);
        add_row(&mut listing, &cells).map_err(|error| error.at_line(path, number))?;
        first_name = first_name.or((listing.names() > 0).then_some((number, line)));
    }
    // A title or a slip among numbers must not become a vertex.
    match first_name.filter(|_| 2 * listing.names() <= listing.vertices()) {
        None => Ok(listing),
        Some((number, line)) => {
            Err(Error::input(format!("{} has a name, but most vertices are numbers", quoted(line)))
                .at_line(path, number)
                .help("write a whole number, or start a title with `#`"))
        }
    }
}

fn add_row(listing: &mut Listing, cells: &[&str]) -> Result<()> {
    let vertex = |listing: &mut Listing, cell: &str| {
        let is_name = cell.contains(char::is_alphabetic);
        let id = if is_name { Id::Name(cell.into()) } else { Id::number(cell)? };
        Ok(listing.vertex(id))
    };
    let Some((first, neighbours)) = cells.split_first() else { return Ok(()) };
    let from = vertex(listing, first.strip_suffix(':').unwrap_or(first))?;
    for cell in neighbours.iter().filter(|cell| !cell.is_empty()) {
        // The colon of a web address is followed by a slash.
        let weighted = cell.rsplit_once(':').filter(|(_, weight)| !weight.contains('/'));
        let (to, weight) = weighted.map_or((*cell, Ok(1.0)), |(to, w)| (to, read_weight(w)));
        let to = vertex(listing, to)?;
        listing.join(from, to, weight?);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn read(text: &str, format: Option<Format>) -> Result<String> {
        let (ids, edges) = parse(text.to_owned(), Path::new("g.txt"), format)?.sorted();
        let shown = |&(from, to, weight): &(u32, u32, f64)| {
            format!("{}>{}:{weight}", ids[from as usize], ids[to as usize])
        };
        Ok(edges.iter().map(shown).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn saved_forms_give_the_clean_graph() {
        for text in [
            "7 -2 0.5\n-2 7 3",
            "# Nodes: 2\n# FromNodeId\tToNodeId\n7\t-2\t0.5\n\n% more\n  -2   7 3  # back\n",
            "7, -2, 0.5,\n,,\n\"-2\",\"7\",\"3\"\n",
            "Roads of May\nu;v;w\n7.0;-2.0;5e-1\n-2;7;3\n",
            "Roads, 2024\nWeight,Target,note,Source\n0.5,-2,x,7\n3,7,,-2\n",
            "from to km\n7 -2 0.5\n-2 7 3\n",
        ] {
            assert_eq!(read(text, None).unwrap(), "7>-2:0.5 -2>7:3", "{text:?}");
        }
        assert_eq!(read("1 2\n2 3 4", Some(Format::Edges)).unwrap(), "1>2:1 2>3:4");
        let long = "116374117927631468606 116374117927631468607";
        assert_eq!(read(long, None).unwrap(), long.replace(' ', ">") + ":1");
    }

    #[test]
    fn edges_keep_their_order_whatever_their_ids() {
        let id = |n: i128| if n % 1500 == 7 { -n } else { (n % 900) << (n % 1201 / 1200 * 70) };
        let (text, shown): (String, Vec<String>) = (0..4000)
            .map(|n| (id(n), id(n + 3)))
            .map(|(from, to)| (format!("{from} {to}\n"), format!("{from}>{to}:1")))
            .unzip();
        assert_eq!(read(&text, None).unwrap(), shown.join(" "));
        let (ids, _) = parse(text, Path::new("g.txt"), None).unwrap().sorted();
        assert!(ids.is_sorted_by(|a, b| a < b));
        assert_eq!(parse("7 7.0".into(), Path::new("g.txt"), None).unwrap().sorted().0.len(), 1);
    }

    #[test]
    fn hamas_lines_have_numbers_or_names() {
        let read = |text| read(text, Some(Format::Adjacency)).unwrap();
        for text in ["1\t2:5\t3\n3\n", "1 2:5 3\n3", "1\t2:5 3\n", "1: 2:5 3", "3\n1,2:5,3"] {
            assert_eq!(read(text), "1>2:5 1>3:1", "{text:?}");
        }
        assert_eq!(
            read("New York\tSan José:9\thttp://a.b"),
            "New York>San José:9 New York>http://a.b:1"
        );
    }

    #[test]
    fn faults_name_their_line_and_cause() {
        for (text, format, line, cause) in [
            ("1 2\n\n3 x", None, 3, "`x` is not a number"),
            ("x 2\n1 2", None, 1, "`x` is not a number"),
            ("1 2\n3", None, 2, "not an edge"),
            ("1 2\n#N/A 3", None, 2, "`#N/A`"),
            ("1 2.5", None, 1, "not a whole number"),
            ("1 1.23457E+15", None, 1, "lost digits"),
            ("1 2 1\n2 3 -4", None, 2, "weight: `-4` is negative"),
            ("1 2 nan", None, 1, "not a number"),
            ("1 2 0,5", None, 1, "decimal comma"),
            ("1,2,0,5", None, 1, "decimal comma"),
            ("1,000 2,000", None, 1, "thousands separator"),
            ("1 2\n2 3 4", None, 2, "adjacency"),
            ("1\t2:5", None, 1, "adjacency"),
            ("a b\nb c", None, 1, "allows names"),
            ("from,to,weight\n1,2,-1", None, 2, "negative"),
            ("%%MatrixMarket matrix\n3 3 1\n1 2 1", None, 1, "Matrix Market"),
            ("1\t2\n2\t3:-1", Some(Format::Adjacency), 2, "negative"),
            ("1\t2\n2\tn/a", Some(Format::Adjacency), 2, "most vertices are numbers"),
            ("1\t2:x", Some(Format::Adjacency), 1, "`x` is not a number"),
        ] {
            let message = read(text, format).unwrap_err().to_string();
            let named = message.contains(&format!("g.txt:{line}\n")) && message.contains(cause);
            assert!(named, "{text:?}: {message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn damaged_files_are_read_or_refused_with_a_line(
            text in "(from,to\n)?[0-9,;:\"\n\t é#.e-]{0,40}",
            format in prop::sample::select(&[None, Some(Format::Edges), Some(Format::Adjacency)]),
        ) {
            if let Err(error) = read(&text, format) {
                prop_assert!(error.to_string().contains("g.txt:"));
            }
        }
    }
}
