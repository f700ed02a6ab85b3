//! The times or speedups of a program other than ours, from a table.

use std::path::Path;

use super::mean;
use crate::error::{Error, Result};
use crate::files::number;
use crate::files::table::Table;
use crate::files::text::Text;
use crate::limits;
use crate::results::real::{Curve, RealPoint};
use crate::results::{Results, Run};
use crate::units::percent;

pub(super) struct Outside {
    label: String,
    in_seconds: bool,
    rows: Vec<(usize, f64)>,
}

impl Outside {
    /// The first comment above the header is the curve's label.
    pub fn parse(text: String, path: &Path) -> Result<Self> {
        let table = Table::parse(Text::new(&text, path), &["processors", "seconds"])
            .or_else(|error| {
                Table::parse(Text::new(&text, path), &["processors", "speedup"]).map_err(|_| error)
            })
            .map_err(|error| {
                error.help(
                    "put the line `processors,seconds` or `processors,speedup` above the data",
                )
            })?;
        let comment = text
            .lines()
            .take(table.header_line() - 1)
            // A spreadsheet quotes the comment, and pads it with empty cells.
            .find_map(|line| line.trim_matches([',', ';', '\t', ' ', '"']).strip_prefix('#'));
        let label = comment.map_or_else(
            || format!("real ({})", path.file_stem().unwrap_or_default().display()),
            |line| line.trim().to_owned(),
        );
        let in_seconds = table.column("seconds").is_some();
        let [processors, value] =
            table.columns(["processors", if in_seconds { "seconds" } else { "speedup" }]);
        let mut rows = Vec::new();
        table.for_each(|row| {
            match (row.read(processors, number::whole)?, row.read(value, number::non_negative)?) {
                (p @ 1.., value @ 1e-18..1e18) if p <= limits::PROCESSORS as u64 => {
                    rows.push((p as usize, value));
                    Ok(())
                }
                _ => Err(row.locate(
                    Error::input("no run has this processor count and result")
                        .help("give numbers above 0"),
                )),
            }
        })?;
        if rows.is_empty() {
            return Err(Error::input("the table has no rows")
                .in_file(path)
                .help("add one for each processor count"));
        }
        rows.sort_by_key(|row| row.0);
        let rows = rows
            .chunk_by(|a, b| a.0 == b.0)
            .map(|repeats| (repeats[0].0, mean(repeats.iter().map(|row| row.1))))
            .collect();
        Ok(Self { label, in_seconds, rows })
    }

    pub fn apply(&self, results: &mut Results) {
        let baseline = match self.rows[0] {
            (1, seconds) => seconds,
            _ => results.focus().measured_baseline_s,
        };
        if self.in_seconds && self.rows[0].0 != 1 {
            results.notes.push(format!("\"{}\" has no time for one processor, so its speedups are against the simulated baseline.", self.label));
        }
        let point = |&(processors, value): &(usize, f64)| RealPoint {
            processors,
            real_s: self.in_seconds.then_some(value),
            real_speedup: if self.in_seconds { baseline / value } else { value },
        };
        let curve = Curve {
            label: self.label.clone(),
            point: None,
            points: self.rows.iter().map(point).collect(),
        };
        results.notes.extend(nearest_curves(results, &curve));
        results.real.push(curve);
    }
}

/// Ranks the sweep's curves by how near their measured speedups come to those of `curve`.
fn nearest_curves(results: &Results, curve: &Curve) -> Option<String> {
    let distance = |runs: &[Run]| {
        let at = |point: &RealPoint| {
            runs.iter().find(|run| run.processors == point.processors && run.processors > 1)
        };
        let errors: Vec<f64> = curve
            .points
            .iter()
            .filter_map(|point| {
                Some((at(point)?.measured_speedup / point.real_speedup - 1.0).abs())
            })
            .collect();
        (!errors.is_empty()).then(|| (mean(errors.into_iter()), runs[0].label()))
    };
    let mut distances: Vec<(f64, String)> = results.curves().filter_map(distance).collect();
    distances.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ranking: Vec<String> = distances
        .iter()
        .take(8)
        .map(|(error, label)| format!("{label}: {}", percent(*error)))
        .collect();
    (distances.len() > 1).then(|| {
        format!(
            "The measured speedups differ from \"{}\" on average by {}.",
            curve.label,
            ranking.join("; ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_label_survives_a_spreadsheet() {
        for (text, label) in [
            ("# mine, on 4 processors\nprocessors,speedup\n2,1.5", "mine, on 4 processors"),
            ("sep=;\n\n# mine;\nProcessors;Speedup\n2;1.5", "mine"),
            ("\"# mine, new\",\nprocessors,speedup\n2,1.5", "mine, new"),
            ("# processors speedup\n2 1.5", "real (t)"),
            ("speedup processors\n# later\n1.5 2", "real (t)"),
        ] {
            assert_eq!(Outside::parse(text.to_owned(), Path::new("t.csv")).unwrap().label, label);
        }
    }
}
