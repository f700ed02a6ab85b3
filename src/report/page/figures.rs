//! The page's charts: the curves of every simulation and the kernel's own, thinned to fit.

use serde::Serialize;

use super::compact::{Budget, LABEL, SENTENCE, clip, short, spread};
use crate::report::charts;
use crate::results::chart::{Axis, Body, Chart, Point, Scale, Series, Unit};
use crate::results::{Results, Run};

/// The most colours and points of one chart, and the most charts of a kernel.
const COLOURS: usize = 100;
const POINTS: usize = 4000;
const OWN_CHARTS: usize = 24;

#[derive(Serialize)]
pub(super) struct Figures {
    curves: Vec<Figure>,
    own: Vec<Figure>,
}

#[derive(Serialize)]
struct Figure {
    name: String,
    title: String,
    caption: String,
    /// The chart, unless it is too large for the page.
    json: Option<String>,
}

pub(super) fn of(results: &Results, bytes: usize) -> Figures {
    let mut budget = Budget(bytes);
    let mut figure = |chart: Chart| {
        let mut chart = thinned(chart);
        // On a slide a plot carries the scenario's title, which the page has at its top already.
        if chart.title == results.title {
            chart.title = chart.name.replace('-', " ");
        }
        chart.title = clip(&chart.title, 2 * LABEL);
        chart.caption = clip(&chart.caption, SENTENCE / 3);
        let json = budget.admit(&chart);
        Figure { name: chart.name, title: chart.title, caption: chart.caption, json }
    };
    Figures {
        curves: curves(results).into_iter().map(&mut figure).collect(),
        own: results.charts.iter().take(OWN_CHARTS).cloned().map(figure).collect(),
    }
}

/// Speedup and efficiency or, where there is no work to speed up, the times.
fn curves(results: &Results) -> Vec<Chart> {
    let captioned = |chart, caption: &str| Chart { caption: caption.to_owned(), ..chart };
    if !results.runs.iter().any(Run::has_speedup) {
        let time = captioned(charts::time(results), "There is no work to speed up.");
        let curve = (results.runs.len() > 1).then_some(time);
        return curve.into_iter().chain([charts::supersteps(results)]).collect();
    }
    let mut speedup = charts::speedup(results);
    "speedup".clone_into(&mut speedup.y.label);
    let efficiency = efficiency(speedup.clone(), results.focus().processors);
    vec![
        captioned(speedup, "How many times as fast as one processor."),
        captioned(efficiency, "Speedup divided by p: the share of the processors that pays off."),
    ]
}

/// `processors` is the count of every point, if the chart is not drawn against p.
fn efficiency(mut speedup: Chart, processors: usize) -> Chart {
    let against_p = speedup.x == Axis::processors();
    if let Body::Lines { series, marks } = &mut speedup.body {
        marks.clear();
        for point in series.iter_mut().flat_map(|series| &mut series.points) {
            let p = if against_p { point.x } else { processors as f64 };
            (point.y, point.error) = (point.y / p, point.error / p);
        }
    }
    let y = Axis::new("efficiency", Scale::Linear, Unit::Share);
    Chart { name: "efficiency".to_owned(), y, ..speedup }
}

/// Leaves out curves and points evenly, where there are more than an eye can tell apart.
fn thinned(mut chart: Chart) -> Chart {
    let Body::Lines { series, .. } = &mut chart.body else { return chart };
    let size = |series: &[Series]| series.iter().map(|series| series.points.len()).sum::<usize>();
    let whole = size(series);
    let colours = series.iter().filter_map(|series| series.colour).max().map_or(1, |last| last + 1);
    let stride = colours.div_ceil(COLOURS);
    series.retain(|series| series.colour.is_none_or(|colour| colour.is_multiple_of(stride)));
    series.iter_mut().for_each(|series| series.points.dedup());
    let stride = size(series).div_ceil(POINTS).max(1);
    for series in series.iter_mut() {
        let kept = spread(&series.points, (series.points.len() / stride).max(2));
        let shorten = |&Point { x, y, error }| Point { x, y: short(y), error: short(error) };
        series.points = kept.map(shorten).collect();
        series.label = clip(&series.label, LABEL);
    }
    if stride > 1 || colours > COLOURS {
        chart.caption += &format!(" About one point in {} is drawn.", whole.div_ceil(size(series)));
    }
    chart
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::chart::Stroke;

    fn chart(series: Vec<Series>) -> Chart {
        Chart {
            name: String::new(),
            title: String::new(),
            caption: String::new(),
            x: Axis::processors(),
            y: Axis::default(),
            body: Body::Lines { series, marks: Vec::new() },
        }
    }

    #[test]
    fn efficiency_is_speedup_over_p() {
        let curve = |points| vec![Series::new("", None, Stroke::Measured, points)];
        let speedup = chart(curve([(2.0, 1.5), (8.0, 2.0)]));
        let against_bandwidth = Chart { x: Axis::default(), ..speedup.clone() };
        assert_eq!(efficiency(speedup, 8).body, chart(curve([(2.0, 0.75), (8.0, 0.25)])).body);
        assert_eq!(
            efficiency(against_bandwidth, 4).body,
            chart(curve([(2.0, 0.375), (8.0, 0.5)])).body
        );
    }

    #[test]
    fn a_crowded_chart_is_thinned_and_says_so() {
        let points = || (1..=80).map(|p| (f64::from(p), 1.0));
        let all = (0..200).map(|colour| Series::new("", Some(colour), Stroke::Measured, points()));
        let thin = thinned(chart(all.collect()));
        let Body::Lines { series, .. } = thin.body else { panic!("lines stay lines") };
        assert_eq!((series.len(), series[0].points.len()), (100, 40));
        assert_eq!(series[0].points[39].x, 80.0);
        assert!(thin.caption.contains("one point in 4"), "{}", thin.caption);
    }
}
