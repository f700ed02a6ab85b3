//! Graph files: edge lists as SNAP publishes or a spreadsheet saves them, and Hama's lines.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Listing};
use crate::error::{Error, Result, quoted};
use crate::files::number;
use crate::files::table::Table;
use crate::files::text::Text;

/// What a header may call the columns, in lower case.
#[rustfmt::skip]
const FROM: &[&str] = &[
    "from", "source", "src", "fromnodeid", "from_id", "source_id", "start", "from_node", "start_node",
    "node1", "node_1", "id1", "id_1",
];
#[rustfmt::skip]
const TO: &[&str] = &[
    "to", "target", "dst", "dest", "destination", "tonodeid", "to_id", "target_id", "end", "to_node",
    "end_node", "node2", "node_2", "id2", "id_2",
];
/// A first column that numbers the edges.
const INDEX: &[&str] = &["", "id", "edge", "edge_id", "edgeid", "index", "row"];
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

/// Adds the file's vertices and edges to `listing`.
pub(super) fn parse(text: Text, format: Option<Format>, mut listing: Listing) -> Result<Listing> {
    let head = text.head()?;
    if head.starts_with("%%MatrixMarket") {
        return Err(Error::input("a Matrix Market file's line of sizes would be read as an edge")
            .at_line(text.path(), 1)
            .help("remove this line and the line of sizes"));
    }
    match (format, header(&head)) {
        (Some(Format::Adjacency), _) => adjacency(&text, &mut listing)?,
        (_, Some(columns)) => table(text, &columns, &mut listing)?,
        (_, None) => edges(&text, format.is_some(), &mut listing)?,
    }
    listing.settle();
    Ok(listing)
}

/// `line` without its comment, if it holds anything else.
fn content(line: &str) -> Option<&str> {
    let line = line.trim();
    let failed_cell = || ["#N/A", "#REF!", "#VALUE!"].iter().any(|cell| line.starts_with(cell));
    let bare = (!line.starts_with(['#', '%']) || failed_cell()).then(|| without_remark(line));
    bare.filter(|line| !line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c)))
}

/// Visits the `content` of each line with the line's number, which any error gets too.
fn for_each(text: &Text, mut visit: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
    text.lines(|number, line| {
        let read = content(line).map_or(Ok(()), |line| visit(number, line));
        read.map_err(|error| error.at_line(text.path(), number))
    })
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

/// The cells of `line`, without padding, quotes, and empty ones at the end.
fn split<'a>(line: &'a str, delimiter: Option<char>) -> Vec<&'a str> {
    let bare = |cell: &'a str| cell.trim().trim_matches('"');
    let mut cells = Vec::with_capacity(3);
    match delimiter {
        Some(mark) => cells.extend(line.split(mark).map(bare)),
        None if line.bytes().all(|byte| matches!(byte, b'\t' | b' ' | b'-'..=b'9')) => {
            cells.extend(line.split_ascii_whitespace());
        }
        None => cells.extend(line.split_whitespace().map(bare)),
    }
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The columns of the ends and, if there is one, of the weight, as a header names them.
fn header(head: &str) -> Option<Vec<String>> {
    head.lines().filter_map(content).take(HEADER_WITHIN).find_map(|line| {
        let line = line.to_lowercase();
        let cells = split(&line, delimiter(&line));
        let named = |names: &[&str]| cells.iter().find(|cell| names.contains(cell));
        let (from, to) = (named(FROM)?, named(TO)?);
        let third = cells.get(2).filter(|cell| cells.len() == 3 && ![from, to].contains(cell));
        let columns = [Some(from), Some(to), named(WEIGHT).or(third)];
        Some(columns.into_iter().flatten().map(|&name| name.to_owned()).collect())
    })
}

fn table(text: Text, names: &[String], listing: &mut Listing) -> Result<()> {
    let table = Table::parse(text, &[&names[0], &names[1]])?;
    let [from, to] = table.columns([&names[0], &names[1]]);
    let weight = names.get(2).and_then(|name| table.column(name));
    listing.note = (names.get(2).filter(|name| !WEIGHT.contains(&name.as_str())))
        .map(|name| format!("The column {} was taken for the weights.", quoted(name)));
    table.for_each(|row| {
        let weight = weight.map(|column| row.text(column));
        add_edge(listing, row.text(from), row.text(to), weight).map_err(|e| row.locate(e))
    })
}

/// An edge list without named columns. Only if it is `declared` one may some lines lack a weight.
fn edges(text: &Text, declared: bool, listing: &mut Listing) -> Result<()> {
    let (mut title, mut above, mut first_edge) = (None, String::new(), None);
    for_each(text, |number, line| {
        if first_edge.is_none() && is_title(line) {
            title.get_or_insert_with(|| (number, quoted(line)));
            line.clone_into(&mut above);
            return Ok(());
        }
        if first_edge.is_none() {
            listing.note = by_position(&above, line)?;
        }
        let (first_number, delimiter, usual) = *first_edge
            .get_or_insert_with(|| (number, delimiter(line), split(line, delimiter(line)).len()));
        let cells = split(line, delimiter);
        match cells[..] {
            [_, _] | [_, _, _] if cells.len() != usual && !declared => Err(Error::input(format!(
                "this line has {} numbers, but line {first_number} has {usual}",
                cells.len()
            ))
            .help(format!("if a missing weight is 1, set format = \"edges\"; {TRY_ADJACENCY}"))),
            [from, to] if !to.bytes().any(|byte| byte == b':') => add_edge(listing, from, to, None),
            [from, to, weight] if !to.contains(':') => add_edge(listing, from, to, Some(weight)),
            _ => Err(Error::input(format!("{} is not an edge", quoted(line))).help(format!(
                "write `from to` or `from to weight`, with no decimal comma or thousands separator; {TRY_ADJACENCY}"
            ))),
        }
    })?;
    title.filter(|_| first_edge.is_none()).map_or(Ok(()), |(number, line)| {
        Err(Error::input(format!("{line} is no edge between whole numbers"))
            .at_line(text.path(), number)
            .help(format!("write each edge as `from to`; {TRY_ADJACENCY}, which allows names")))
    })
}

/// A note on how three columns with unknown names, on the line `above` the first `edge`, are read.
fn by_position(above: &str, edge: &str) -> Result<Option<String>> {
    let [names, cells] = [above, edge].map(|line| split(line, delimiter(line)));
    let ([first, second, third], 3) = (&names[..], cells.len()) else { return Ok(None) };
    if INDEX.contains(&first.to_lowercase().as_str()) {
        return Err(Error::input(format!(
            "the header {} does not say which columns are the ends",
            quoted(above)
        ))
        .help("name them `from` and `to`, and any weights `weight`"));
    }
    let [from, to, weight] = [first, second, third].map(|name| quoted(name));
    Ok(Some(format!("Edges were read as going from {from} to {to}, with the weight {weight}.")))
}

/// Whether `line` is words above the edges, rather than an edge with a slip in it.
fn is_title(line: &str) -> bool {
    let cells = split(line, delimiter(line));
    // pandas leaves its index column without a name.
    cells
        .iter()
        .skip_while(|cell| cell.is_empty())
        .take(2)
        .all(|cell| cell.starts_with(char::is_alphabetic))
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
fn adjacency(text: &Text, listing: &mut Listing) -> Result<()> {
    let (mut tabs, mut mark, mut first_name) = (None, None, None);
    text.lines(|_, line| {
        tabs = tabs.or(line.contains('\t').then_some('\t'));
        mark = mark.or_else(|| content(line).and_then(delimiter));
        Ok(())
    })?;
    let delimiter = tabs.or(mark);
    for_each(text, |number, line| {
        // Numbers have no spaces in them, whatever else separates them.
        let numeric = !line.contains(char::is_alphabetic) && delimiter == tabs;
        add_row(listing, &split(line, delimiter.filter(|_| !numeric)))?;
        if listing.names() > 0 {
            first_name.get_or_insert_with(|| (number, quoted(line)));
        }
        Ok(())
    })?;
    if let Some(name) = listing.name_made_of_names() {
        let error = Error::input(format!("{} could be one vertex or several", quoted(name)))
            .help("separate all the vertices of a line by tabs, or all by blanks");
        return for_each(
            text,
            |_, line| if line.contains(name) { Err(error.clone()) } else { Ok(()) },
        );
    }
    // A title or a slip among numbers must not become a vertex.
    let stray = first_name.filter(|_| 2 * listing.names() <= listing.vertices());
    stray.map_or(Ok(()), |(number, line)| {
        Err(Error::input(format!("{line} has a name, but most vertices are numbers"))
            .at_line(text.path(), number)
            .help("write a whole number, or start a title with `#`"))
    })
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
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn listed(text: &str, format: Option<Format>, listing: Listing) -> Result<Listing> {
        parse(Text::new(text, Path::new("g.txt")), format, listing)
    }

    fn read(text: &str, format: Option<Format>) -> Result<String> {
        let (ids, edges) = listed(text, format, Listing::default())?.sorted();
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
    fn a_guess_at_the_columns_is_told() {
        let note = |text| listed(text, None, Listing::default()).unwrap().note.unwrap_or_default();
        assert!(note("source,target,year\n1,2,1999").contains("`year` was taken for the weights"));
        assert!(note("a b c\n1 2 3").contains("from `a` to `b`, with the weight `c`"));
        assert_eq!(note("from,to,cost\n1,2,3"), "");
        assert_eq!(read(",node_1,node_2\n0,5,6", None).unwrap(), "5>6:1");
    }

    #[test]
    fn edges_keep_their_order_whatever_their_ids() {
        let id = |n: i128| if n % 1500 == 7 { -n } else { (n % 900) << (n % 1201 / 1200 * 70) };
        let (text, shown): (String, Vec<String>) = (0..4000)
            .map(|n| (id(n), id(n + 3)))
            .map(|(from, to)| (format!("{from} {to}\n"), format!("{from}>{to}:1")))
            .unzip();
        assert_eq!(read(&text, None).unwrap(), shown.join(" "));
        let (ids, _) = listed(&text, None, Listing::default()).unwrap().sorted();
        assert!(ids.is_sorted_by(|a, b| a < b));
        assert_eq!(listed("7 7.0", None, Listing::default()).unwrap().sorted().0.len(), 1);
    }

    #[test]
    fn a_second_reading_keeps_only_the_wanted_edges() {
        let text = "30 20 1\n20 10 2\n40 40 3\n10 30 4\n";
        let mut listing = listed(text, None, Listing::of_vertices()).unwrap();
        listing.restart(|position| position == 0);
        let listing = listed(text, None, listing).unwrap();
        assert_eq!((listing.tally().edges, listing.tally().loops), (4, 1));
        assert_eq!(listing.sorted().1, [(1, 0, 2.0), (0, 2, 4.0)]);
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
            ("edge,userA,userB\n0,5,6", None, 2, "name them `from` and `to`"),
            (",a,b\n0,5,6", None, 2, "name them `from` and `to`"),
            ("c\ta\na\tb c\nb\ta", Some(Format::Adjacency), 2, "`b c` could be one vertex"),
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
