//! Renders results: the table, the plots, and the files of a report.

pub(crate) mod advice;
pub(crate) mod charts;
pub(crate) mod folder;
pub(crate) mod forecast;
pub(crate) mod page;
pub(crate) mod plot;
mod spreadsheet;
pub(crate) mod table;
pub(crate) mod text;

use rayon::prelude::*;
use serde::Serialize;

use crate::error::Result;
use crate::results::Results;
use crate::results::chart::Chart;
use folder::File;

/// Every file that `simulate` writes, `results.json` first.
pub(crate) fn simulation(results: &Results) -> Result<Vec<File>> {
    let mut all =
        vec![charts::speedup(results), charts::time(results), charts::supersteps(results)];
    all.extend(results.charts.iter().cloned());
    let data = || {
        vec![
            ("results.json".to_owned(), json(results)),
            ("supersteps.csv".to_owned(), spreadsheet::supersteps(results)),
        ]
    };
    let ((mut files, page), plots) =
        rayon::join(|| rayon::join(data, || page::html(results)), || plots(&all));
    files.extend(plots?);
    files.push((page::FILE.to_owned(), page?));
    Ok(files)
}

/// Each chart as an SVG and a PNG file.
pub(crate) fn plots(charts: &[Chart]) -> Result<Vec<File>> {
    let both = |chart: &Chart| {
        Ok([
            (format!("{}.svg", chart.name), plot::svg(chart)?.into_bytes()),
            (format!("{}.png", chart.name), plot::png(chart)?),
        ])
    };
    Ok(charts.par_iter().map(both).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub(crate) fn json(value: &impl Serialize) -> Vec<u8> {
    let mut text = serde_json::to_vec_pretty(value).expect("results have only text for keys");
    text.push(b'\n');
    text
}
