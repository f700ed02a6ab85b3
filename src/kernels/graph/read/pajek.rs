//! Pajek's networks: `*Vertices n` with any labels, then `*Arcs` one way, `*Edges` both ways, or a `*Matrix`.

use super::cells::{content, is_number, split};
use super::network::{self, Link, Network};
use super::{Head, Reader};
use crate::error::{Error, Result, quoted};
use crate::files::number;
use crate::files::text::Text;

/// What a project file holds beside its network. Each has a `*Vertices` line of its own.
const OTHER_DATA: [&str; 5] = ["*partition", "*vector", "*permutation", "*cluster", "*hierarchy"];

/// If the file is one: the line of `*Vertices`, which any text may precede, and their number. A
/// network of two modes also gives the number in the first.
fn vertices(head: &Head<'_>) -> Option<(usize, u64, Option<usize>)> {
    head.lines.iter().filter(|(_, line)| line.starts_with('*')).find_map(|&(number, line)| {
        let line = line.to_lowercase();
        let mut counts = line.strip_prefix("*vertices")?.split_whitespace();
        let all = counts.next()?.parse().ok()?;
        Some((number, all, counts.next().and_then(|first| first.parse().ok())))
    })
}

pub(super) fn announced(head: &Head<'_>) -> bool {
    vertices(head).is_some()
}

pub(super) fn read(reader: &mut Reader<'_>, text: &Text, head: &Head<'_>) -> Result<()> {
    let (whole, (start, count, first_mode)) =
        (network::whole(text)?, vertices(head).unwrap_or_default());
    reader.check_size(count)?;
    let ids: Vec<String> = (1..=count).map(|id| id.to_string()).collect();
    let vertices = ids.iter().map(|id| (id.as_str(), None)).collect();
    let (mut network, mut section) =
        (Network { vertices, edges: Vec::new() }, "*vertices".to_owned());
    // A matrix of two modes has a row for each vertex of the first, and a column for each of the second.
    let modes = first_mode
        .and_then(|first| ids.split_at_checked(first))
        .filter(|modes| !modes.0.is_empty());
    let (rows, columns) = modes.unwrap_or((&ids, &ids));
    // The rows of a matrix that are still to come.
    let mut due = [].iter();
    let (mut lines, mut last) = (whole.lines().skip(start).filter_map(content), &whole[..]);
    let refuse =
        |place: &str, error: Error| error.at_line(text.path(), network::line_of(place, &whole));
    while let Some(place) = lines.next().filter(|line| due.len() == 0 || !line.starts_with('*')) {
        let cells = split(place, None);
        last = place;
        if place.starts_with('*') {
            let name = cells[0].split(':').next().unwrap_or_default().to_lowercase();
            let is_other = OTHER_DATA.contains(&&*section) && name == "*vertices";
            if !is_other && ["*network", "*vertices"].contains(&&*name) {
                return Err(refuse(
                    place,
                    Error::input("cannot read a second network")
                        .help("save each in a file of its own"),
                ));
            }
            section = if is_other { section } else { name };
            due = if section == "*matrix" { rows.iter() } else { [].iter() };
            continue;
        }
        let two_way = section.starts_with("*edges") || section == "*matrix" && modes.is_some();
        let link = |ends, weight: Option<_>| {
            let attributes = weight.map(|cell| ("weight", cell)).into_iter().collect();
            Link { place, ends, two_way, attributes }
        };
        let position = |id: &str| id.parse().ok().filter(|id| (1..=ids.len()).contains(id));
        // A line may start with the number of its relation, as in `2:`.
        let cells = &cells[usize::from(cells.first().is_some_and(|cell| cell.ends_with(':')))..];
        match (section.as_str(), cells) {
            ("*vertices", [id, rest @ ..]) if let Some(id) = position(id) => {
                network.vertices[id - 1].1 = rest.first().copied();
            }
            ("*arcs" | "*edges", [from, to, rest @ ..]) => {
                // Words about its looks may follow an edge, with or without a weight.
                let is_weight =
                    |cell: &&str| is_number(cell) || !cell.starts_with(char::is_alphabetic);
                network.edges.push(link([from, to], rest.first().copied().filter(is_weight)));
            }
            ("*arcslist" | "*edgeslist", [from, neighbours @ ..]) => {
                network.edges.extend(neighbours.iter().map(|to| link([from, to], None)));
            }
            ("*matrix", _)
                if cells.len() == columns.len()
                    && let Some(from) = due.next() =>
            {
                for (to, &cell) in columns.iter().zip(cells) {
                    if number::real(cell).map_err(|error| refuse(place, error))? != 0.0 {
                        network.edges.push(link([from, to], Some(cell)));
                    }
                }
            }
            ("*matrix", _) => return Err(refuse(place, misshapen(rows, columns))),
            (other, _) if OTHER_DATA.contains(&other) => {}
            _ => {
                let error = Error::input(format!(
                    "cannot read {} under {}",
                    quoted(place),
                    quoted(&section)
                ));
                return Err(refuse(place, error.help("list the vertices 1 to n under `*Vertices`, and then `*Arcs`, `*Edges` or a `*Matrix`")));
            }
        }
    }
    if due.len() > 0 {
        return Err(refuse(last, misshapen(rows, columns)));
    }
    network.list(reader, &whole)
}

fn misshapen(rows: &[String], columns: &[String]) -> Error {
    Error::input(format!(
        "the matrix is not {} by {}, as `*Vertices` has it",
        rows.len(),
        columns.len()
    ))
    .help("write each row on one line, and check that the file is whole")
}
