//! The time per frame in plots: against the deadline, and broken down.

use super::pace::{PARTS, Pace};
use crate::chart::{Axis, BarGroup, Body, Chart, Mark, Scale, Series, Stroke, Unit};
use crate::units::{Seconds, counted};

/// The order of `PARTS` that gives compute, send and read the colours of work, communication and disks.
const STACKED: [usize; PARTS.len()] = [3, 2, 4, 1, 0, 5, 6, 7];

pub(super) fn deadline(curves: &[Vec<Pace>]) -> Chart {
    let mut series = Vec::new();
    for (colour, curve) in curves.iter().enumerate() {
        let line = |label: String, stroke, time: fn(&Pace) -> Seconds| {
            let points = curve.iter().map(|pace| (pace.run.processors as f64, time(pace).0));
            Series::new(label, Some(colour), stroke, points)
        };
        let (measured, predicted) = match curves.len() {
            1 => ("measured".to_owned(), "predicted".to_owned()),
            _ => (curve[0].label(), String::new()),
        };
        series.push(Series {
            group: curve[0].run.group(),
            ..line(measured, Stroke::Measured, |pace| pace.measured)
        });
        series.push(line(predicted, Stroke::Predicted, |pace| pace.predicted));
    }
    let first = &curves[0][0];
    series.extend(first.published.map(|published| {
        let point = (published.processors as f64, published.per_frame.0);
        Series::new(
            format!("published, on {}", counted(published.nodes, "node")),
            None,
            Stroke::Real,
            [point],
        )
    }));
    let mut deadlines: Vec<f64> = curves.iter().map(|curve| curve[0].deadline.0).collect();
    deadlines.sort_by(f64::total_cmp);
    deadlines.dedup();
    let marks = deadlines
        .into_iter()
        .map(|time| Mark::Y(time, format!("deadline, {}", Seconds(time))))
        .collect();
    Chart {
        name: "deadline".to_owned(),
        title: "Time per frame against the deadline".to_owned(),
        caption: "A cluster below the deadline keeps up with the telescope.".to_owned(),
        x: Axis::processors(),
        y: Axis::new("time per frame", Scale::Log10, Unit::Seconds),
        body: Body::Lines { series, marks },
    }
}

/// A bar for each p of a lone curve, or else for each curve's largest p.
pub(super) fn breakdown(curves: &[Vec<Pace>]) -> Chart {
    let (axis, bars): (_, Vec<(String, &Pace)>) = match curves {
        [curve] => (
            "processors p",
            curve.iter().map(|pace| (pace.run.processors.to_string(), pace)).collect(),
        ),
        _ => (
            "at the largest p",
            curves.iter().map(|curve| (curve[0].label(), &curve[curve.len() - 1])).collect(),
        ),
    };
    let bars: Vec<_> = bars.into_iter().map(|(label, pace)| (label, pace.breakdown())).collect();
    let group = |(label, parts): (String, [f64; PARTS.len()])| BarGroup {
        label,
        bars: vec![(String::new(), STACKED.map(|part| parts[part]).to_vec())],
    };
    Chart {
        name: "frame-breakdown".to_owned(),
        title: "Where a frame's time goes".to_owned(),
        caption: "Measured, with the barriers. What a pipeline reads, sends and writes at once is \"overlapped\".".to_owned(),
        x: Axis::new(axis, Scale::Linear, Unit::None),
        y: Axis::new("time per frame", Scale::Linear, Unit::Seconds),
        body: Body::Bars {
            parts: STACKED.map(|part| PARTS[part].to_owned()).to_vec(),
            groups: bars.into_iter().map(group).collect(),
        },
    }
}
