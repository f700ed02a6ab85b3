//! The laws of scaling, drawn over a simulation: Amdahl, Gustafson, Karp–Flatt and isoefficiency.

use super::forecast::isoefficiency;
use crate::chart::{Axis, Body, COLOURS, Chart, Scale, Series, Stroke, Unit};
use crate::results::{Results, Run, speedup};
use crate::scenario::Scenario;
use crate::units::{percent, significant};

/// The efficiencies that get a curve of sizes.
const EFFICIENCIES: [f64; 2] = [0.5, 0.8];

/// The serial fraction with which Amdahl's law gives this `speedup` on `p` processors.
pub(super) fn amdahl_fraction(speedup: f64, p: f64) -> f64 {
    without_rounding((p / speedup - 1.0) / (p - 1.0))
}

fn without_rounding(fraction: f64) -> f64 {
    if fraction.abs() < 1e-9 { 0.0 } else { fraction }
}

/// The share of the work that is not divided among the processors, from w alone.
fn serial_fraction(run: &Run, scaled: bool) -> f64 {
    let (p, by_work) =
        (run.processors as f64, speedup(run.measured_baseline_w_s, run.measured.w_s));
    if scaled { without_rounding((p - by_work) / (p - 1.0)) } else { amdahl_fraction(by_work, p) }
        .clamp(0.0, 1.0)
}

/// Adds the plots and a sentence for the curve in focus, if it has enough points to be a curve.
pub(super) fn add(scenario: &Scenario, results: &mut Results) {
    let (last, scaled) = (results.focus(), results.scaled);
    let runs = Vec::from_iter(results.runs.iter().filter(|run| run.point == last.point));
    if runs.len() < 3 || last.measured_baseline_w_s == 0.0 {
        return;
    }
    let serial = serial_fraction(last, scaled);
    let over_p =
        |value: &dyn Fn(&Run, f64) -> Option<f64>| {
            Vec::from_iter(runs.iter().filter_map(|run| {
                Some((run.processors as f64, value(run, run.processors as f64)?))
            }))
        };
    let chart = |name: &str, caption: &str, y, series| Chart {
        name: name.to_owned(),
        title: results.title.clone(),
        caption: [caption, &last.label()].join("; ").trim_end_matches("; ").to_owned(),
        x: Axis::processors(),
        y,
        body: Body::Lines { series, marks: Vec::new() },
    };
    // The measured curve keeps the colour that it has among the others.
    let own = if results.curves().count() <= COLOURS { last.point } else { 0 };
    let other = |colour: usize| Some(if colour == own { 0 } else { colour });
    let amdahl = over_p(&|_, p| Some(1.0 / (serial + (1.0 - serial) / p)));
    let laws = vec![
        Series::new(
            "measured",
            Some(own),
            Stroke::Measured,
            over_p(&|run, _| Some(run.measured_speedup)),
        ),
        Series::new("Amdahl: the problem stays", other(1), Stroke::Predicted, amdahl),
        Series::new(
            "Gustafson: it grows with p",
            other(2),
            Stroke::Reference,
            over_p(&|_, p| Some(p - serial * (p - 1.0))),
        ),
    ];
    let y = Axis::new(if scaled { "scaled speedup" } else { "speedup" }, Scale::Log2, Unit::None);
    let caption =
        format!("the laws for the run's own serial fraction, {}%", significant(100.0 * serial));
    let mut charts = vec![chart("laws", &caption, y, laws)];
    let mut note = format!(
        "At p = {} the work is shared as if {}% of it could not be divided: that is its serial fraction.",
        last.processors,
        significant(100.0 * serial)
    );
    if !scaled {
        let fraction = last.karp_flatt.unwrap_or(0.0);
        let meaning = match fraction {
            ..0.0 => "; below 0 means a speedup above p",
            0.0..=1.0 => "",
            _ => "; above 100% means that the run is slower than one processor",
        };
        note += &format!(
            " If communication and barriers count too, it is {}% (the Karp–Flatt metric{meaning}).",
            significant(100.0 * fraction)
        );
        let series = vec![
            Series::new(
                "from the measured speedup",
                Some(own),
                Stroke::Measured,
                over_p(&|run, _| run.karp_flatt),
            ),
            Series::new(
                "from the work alone",
                other(1),
                Stroke::Measured,
                over_p(&|run, p| (p > 1.0).then(|| serial_fraction(run, false))),
            ),
        ];
        let caption = "Karp–Flatt: a level curve means serial work, a rising one overhead";
        charts.push(chart(
            "karp-flatt",
            caption,
            Axis::new("serial fraction", Scale::Linear, Unit::Share),
            series,
        ));
    }
    let (point, counts) = (
        &scenario.points[last.point],
        Vec::from_iter(runs.iter().map(|run| run.processors).filter(|&p| p > 1)),
    );
    let sizes = |(colour, efficiency): (usize, f64)| {
        let sizes = isoefficiency(scenario, point, &counts, efficiency);
        let points = sizes.iter().map(|at| (at.estimate.processors as f64, at.n as f64));
        (!sizes.is_empty()).then(|| {
            Series::new(
                format!("{} efficiency", percent(efficiency)),
                Some(colour),
                Stroke::Predicted,
                points,
            )
        })
    };
    if let Some((key, _)) = point.program.size() {
        let series = Vec::from_iter(EFFICIENCIES.into_iter().enumerate().filter_map(sizes));
        let y = Axis::new(&format!("least {key}"), Scale::Log10, Unit::None);
        charts.extend((!series.is_empty()).then(|| {
            chart(
                "isoefficiency",
                "isoefficiency by the formulas: how large the problem must be",
                y,
                series,
            )
        }));
    }
    results.notes.push(note);
    results.charts.extend(charts);
}
