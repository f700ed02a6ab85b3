//! The lines of a graph file, and the cells of a line.

use std::net::Ipv4Addr;

use crate::error::Result;
use crate::files::number;
use crate::files::text::Text;

/// `line` without its comment, if it holds anything else.
pub(super) fn content(line: &str) -> Option<&str> {
    let line = line.trim();
    let bare = comment(line).is_none().then(|| without_remark(line));
    bare.filter(|line| !line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c)))
}

/// The words of `line`, if all of it is a comment.
pub(super) fn comment(line: &str) -> Option<&str> {
    let words = line.trim_start().strip_prefix(['#', '%'])?;
    let first = line.trim_start().split([' ', '\t', ',', ';', '|']).next().unwrap_or_default();
    (!is_failed(first)).then(|| words.trim_start_matches(['#', '%']).trim())
}

/// Whether `cell` is what a spreadsheet shows for a formula that failed, such as `#DIV/0!`.
pub(super) fn is_failed(cell: &str) -> bool {
    cell.starts_with('#')
        && !cell.contains(char::is_lowercase)
        && (cell.len() > 3 && cell.ends_with(['!', '?'])
            || cell.starts_with("#N/")
            || cell == "#NV")
}

fn without_remark(line: &str) -> &str {
    // Setting up the search for two characters takes longer than reading an edge.
    if !line.contains('#') {
        return line;
    }
    let remark = line.find("# ").filter(|&at| line[..at].ends_with(char::is_whitespace));
    remark.map_or(line, |at| line[..at].trim_end())
}

/// Visits each line with its number, which any error gets too.
pub(super) fn each_line(
    text: &Text,
    visit: &mut dyn FnMut(usize, &str) -> Result<()>,
) -> Result<()> {
    text.lines(|number, line| visit(number, line).map_err(|e| e.at_line(text.path(), number)))
}

/// As `each_line`, for the `content` alone.
pub(super) fn each_content(
    text: &Text,
    visit: &mut dyn FnMut(usize, &str) -> Result<()>,
) -> Result<()> {
    each_line(text, &mut |number, line| content(line).map_or(Ok(()), |line| visit(number, line)))
}

/// Whether `cell` names a vertex, and is not a number in some spelling.
pub(super) fn is_name(cell: &str) -> bool {
    let scientific = || cell.contains(['+', '-']) && is_number(cell);
    cell.contains(char::is_alphabetic) && !scientific()
        || cell.starts_with('(') && cell.contains(',')
        || cell.parse::<Ipv4Addr>().is_ok()
}

pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok() || number::fortran(cell).is_some()
}

/// What separates the cells of `line`; `None` for blanks.
pub(super) fn delimiter(line: &str) -> Option<char> {
    let line = without_attributes(line).0;
    let by = |mark: char| pieces(line, &|c| c == mark, "\"");
    [';', '\t', '|', ','].into_iter().find(|&mark| match (mark, &by(mark)[..]) {
        (_, [] | [_]) => false,
        // Numbers have no spaces in them, so tabs between them are blanks like any other.
        ('\t', cells) => cells.iter().any(|cell| is_name(cell.trim())),
        (';', _) => !line.contains('\t') || !line.split('\t').any(is_name),
        (',', [first, second, ..]) => {
            let digit = |c: char| c.is_ascii_digit();
            let spaced = [first, second].iter().any(|cell| cell.trim().contains([' ', '\t']));
            !(spaced && first.ends_with(digit) && second.starts_with(digit))
        }
        _ => true,
    })
}

/// The cells of `line`, without padding, quotes, and empty ones at the end.
pub(super) fn split<'a>(line: &'a str, delimiter: Option<char>) -> Vec<&'a str> {
    let mut cells = Vec::with_capacity(4);
    let plain = || line.bytes().all(|byte| matches!(byte, b'\t' | b' ' | b'-'..=b'9'));
    let bare = |cell: &'a str| cell.trim().trim_matches('"');
    match delimiter {
        None if plain() => cells.extend(line.split_ascii_whitespace()),
        None => {
            let words = pieces(line, &char::is_whitespace, "\"").into_iter();
            cells.extend(words.filter(|word| !word.is_empty()).map(bare));
        }
        Some(mark) if line.bytes().any(|byte| matches!(byte, b'"' | b'(')) => {
            cells.extend(pieces(line, &|c| c == mark, "\"").into_iter().map(bare));
        }
        Some(mark) => cells.extend(line.split(mark).map(str::trim)),
    }
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The cells of `line` by its own delimiter, without any attributes.
pub(super) fn cells(line: &str) -> Vec<&str> {
    split(without_attributes(line).0, delimiter(line))
}

/// Cuts `line` at each separator outside `quotes` and brackets, or at all if those do not pair up.
fn pieces<'a>(line: &'a str, separates: &dyn Fn(char) -> bool, quotes: &str) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth, mut open) = (Vec::with_capacity(4), 0, 0, None);
    for (at, c) in line.char_indices() {
        match c {
            _ if open.is_some() => open = open.filter(|&quote| quote != c),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            '"' | '\'' if quotes.contains(c) => open = Some(c),
            _ if depth == 0 && separates(c) => {
                pieces.push(&line[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    pieces.push(&line[start..]);
    if depth == 0 && open.is_none() { pieces } else { line.split(separates).collect() }
}

/// Parts `line` from the inside of the Python dictionary with which NetworkX ends it.
pub(super) fn without_attributes(line: &str) -> (&str, Option<&str>) {
    let parts = line.strip_suffix('}').and_then(|line| line.split_once('{'));
    let parts = parts.filter(|(_, inside)| inside.is_empty() || inside.contains(": "));
    parts.map_or((line, None), |(before, inside)| (before, Some(inside)))
}

/// The keys and values inside such a dictionary.
pub(super) fn attributes(inside: &str) -> impl Iterator<Item = (&str, &str)> {
    pieces(inside, &|c| c == ',', "'\"").into_iter().filter_map(|pair| {
        let (key, value) = pair.split_once(": ")?;
        // NumPy 2 prints its numbers as `np.float64(2.5)`.
        let wrapped = value.strip_suffix(')').and_then(|value| value.split_once('('));
        let value =
            wrapped.filter(|(maker, _)| !maker.is_empty()).map_or(value, |(_, value)| value);
        Some((key.trim().trim_matches(['\'', '"']), value.trim_matches(['\'', '"'])))
    })
}
