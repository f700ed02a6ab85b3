//! The pieces of a terminal report: grids, paragraphs and figures.

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};
use serde_json::Value;

use crate::doubt::Doubt;
use crate::results::plain;
use crate::units::{Bytes, PerByte, Seconds, grouped, percent, significant};

const WRAP: usize = 100;

/// `rows` under `header`, right-aligned but for the first `left` columns.
pub(crate) fn grid(
    header: Vec<String>,
    rows: impl IntoIterator<Item = Vec<String>>,
    left: usize,
) -> String {
    let mut table = Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─').junction('─')));
    table.set_header(header).add_rows(
        rows.into_iter().map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()),
    );
    table
        .column_iter_mut()
        .skip(left)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt() + "\n"
}

/// A user's text without the control characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `text` broken into lines, with a newline at its end.
pub(crate) fn paragraph(text: &str) -> String {
    let (mut wrapped, mut column) = (String::new(), 0);
    for word in printable(text).split_whitespace() {
        let length = word.chars().count();
        if column > 0 {
            let fits = column + 1 + length <= WRAP;
            wrapped.push(if fits { ' ' } else { '\n' });
            column = if fits { column + 1 } else { 0 };
        }
        wrapped += word;
        column += length;
    }
    wrapped + "\n"
}

/// The doubts, and then the verdict that they weaken.
pub(crate) fn conclusion(doubts: &[Doubt], verdict: &[String]) -> String {
    let doubts = doubts.iter().map(|doubt| paragraph(&format!("Doubt: {doubt}")) + "\n");
    doubts.chain([paragraph(&verdict.join(" "))]).collect()
}

/// A fact's name in words, and the unit that ends it.
pub(super) fn fact_name(key: &str) -> (String, &str) {
    let unit =
        ["_s_per_byte", "_s", "_bytes"].into_iter().find(|unit| key.ends_with(unit)).unwrap_or("");
    (key[..key.len() - unit.len()].replace('_', " "), unit)
}

pub(super) fn fact(key: &str, value: &Value) -> String {
    match (fact_name(key).1, value.as_u64(), value.as_f64()) {
        ("_s_per_byte", _, Some(number)) => PerByte(number).to_string(),
        ("_s", _, Some(number)) => Seconds(number).to_string(),
        ("_bytes", _, Some(number)) => Bytes(number).to_string(),
        (_, Some(count), _) => grouped(count),
        (_, _, Some(number)) if (0.1..10.0).contains(&number.abs()) => format!("{number:.3}"),
        (_, _, Some(number)) => significant(number),
        _ => plain(value),
    }
}

/// `difference` as a signed share of `base`.
pub(crate) fn signed_percent(difference: f64, base: f64) -> String {
    match difference / base {
        share if !share.is_finite() => "-".to_owned(),
        share if share.abs() < 5e-4 => "0.0%".to_owned(),
        share => format!("{}{}", if share > 0.0 { "+" } else { "" }, percent(share)),
    }
}

/// A time with half the width of its confidence interval, if it has one.
pub(super) fn with_error(seconds: f64, ci95: f64) -> String {
    let error = (ci95 > 0.0).then(|| format!(" ±{}", percent(ci95 / seconds)));
    format!("{}{}", Seconds(seconds), error.unwrap_or_default())
}
