//! Advice as text, a plot and files. No name here is one that `simulate` writes.

use super::folder::File;
use super::table::{grid, paragraph, printable};
use crate::error::Result;
use crate::results::advice::{Advice, Choice, money};
use crate::results::chart::{Axis, Body, Chart, Mark, Scale, Series, Stroke, Unit};
use crate::units::{Seconds, grouped, significant};

/// The families that get a curve, besides those that upgrade nothing.
const CURVES: usize = 5;

const UNVALIDATED: &str = "* Links over 1 Gbps are outside what the simulator was validated on. \
    Real ones are often held back by the CPU or the bus, so take these times as a best case.";

/// Every file that `advise` writes, `advice.json` first.
pub(crate) fn files(advice: &Advice) -> Result<Vec<File>> {
    let mut files = vec![("advice.json".to_owned(), super::json(advice))];
    files.extend(super::plots(&[if advice.priced { costs(advice) } else { doublings(advice) }])?);
    Ok(files)
}

fn marked(choice: &Choice) -> String {
    format!("{}{}", choice.label, if choice.validated { "" } else { " *" })
}

/// A column's heading, and its cell for a choice. One with no cells is left out.
type Column<'a> = (&'static str, &'a dyn Fn(&Choice) -> Option<String>);

pub(crate) fn text(advice: &Advice) -> String {
    let time = |seconds: Option<f64>| seconds.map(|seconds| Seconds(seconds).to_string());
    let columns: [Column<'_>; 8] = [
        ("choice", &|choice| Some(marked(choice))),
        ("cost", &|choice| advice.priced.then(|| money(choice.cost))),
        ("nodes\nin use", &|choice| Some(grouped(choice.nodes))),
        ("p", &|choice| Some(grouped(choice.processors))),
        ("predicted\ntime", &|choice| time(choice.predicted_s)),
        ("measured\ntime", &|choice| time(choice.measured_s)),
        ("gain", &|choice| choice.gain.map(|gain| format!("{}×", significant(gain)))),
        ("in\ntime", &|choice| {
            choice.meets_deadline.map(|met| if met { "yes" } else { "no" }.into())
        }),
    ];
    let shown = || columns.iter().filter(|(_, cell)| cell(&advice.ranking[0]).is_some());
    let header = shown().map(|(heading, _)| (*heading).to_owned()).collect();
    let row = |choice: &Choice| shown().map(|(_, cell)| cell(choice).unwrap_or_default()).collect();
    let mut parts = vec![
        format!("{}\n{}\n", printable(&advice.title), caption(advice)),
        grid(header, advice.ranking.iter().map(row), 1),
        paragraph(&advice.verdict.join(" ")),
    ];
    parts.extend(
        advice.ranking.iter().any(|choice| !choice.validated).then(|| paragraph(UNVALIDATED)),
    );
    parts.extend(advice.notes.iter().map(|note| paragraph(note)));
    parts.join("\n")
}

fn caption(advice: &Advice) -> String {
    let (searched, simulated) = (grouped(advice.searched), grouped(advice.simulated.len()));
    format!(
        "{}, {} clock; choices: {searched} searched, {simulated} simulated",
        advice.kernel, advice.clock
    )
}

fn chart(
    advice: &Advice,
    x: Axis,
    scale: Scale,
    series: Vec<Series>,
    mut marks: Vec<Mark>,
) -> Chart {
    let starred = advice.ranking.iter().any(|choice| !choice.validated);
    marks.extend(advice.deadline_s.map(|deadline| Mark::Y(deadline, "deadline".to_owned())));
    Chart {
        name: "advice".to_owned(),
        title: advice.title.clone(),
        caption: caption(advice) + if starred { "; * not validated" } else { "" },
        x,
        y: Axis::new("time of the whole run", scale, Unit::Seconds),
        body: Body::Lines { series, marks },
    }
}

/// Time against cost, with a curve over the number of nodes for each kind of hardware.
fn costs(advice: &Advice) -> Chart {
    let winner = &advice.ranking[0];
    // Without a budget, the far dearer choices would squeeze the rest into a corner.
    let dearest = advice.ranking.iter().map(|choice| choice.cost).fold(0.0, f64::max);
    let near = dearest.min(3.0 * winner.cost).max(1.5 * winner.cost);
    let reach = advice.budget.unwrap_or(if winner.cost > 0.0 { near } else { dearest });
    let within = |points: &[(f64, f64)]| -> Vec<_> {
        points.iter().copied().filter(|&(cost, _)| cost <= reach).collect()
    };
    let entries = advice.ranking.iter().zip(&advice.families).enumerate();
    let shown = entries.filter(|(rank, (_, family))| *rank < CURVES || family.upgrades == 0);
    let mut series = Vec::new();
    for (colour, (_, (choice, family))) in shown.enumerate() {
        let label = format!("{}{}", family.label, if choice.validated { "" } else { " *" });
        series.push(Series::new("", Some(colour), Stroke::Predicted, within(&family.predicted)));
        series.push(Series::new(label, Some(colour), Stroke::Dots, within(&family.measured)));
    }
    series.extend(
        [("measured", Stroke::Dots), ("predicted, by number of nodes", Stroke::Predicted)]
            .map(|(label, stroke)| Series::new(label, None, stroke, [])),
    );
    let mut marks = vec![Mark::X(winner.cost, format!("best: {}", money(winner.cost)))];
    marks.extend(advice.budget.map(|budget| Mark::X(budget, format!("budget: {}", money(budget)))));
    chart(advice, Axis::new("cost", Scale::Linear, Unit::None), Scale::Log10, series, marks)
}

/// The time with each resource doubled, from best to worst.
fn doublings(advice: &Advice) -> Chart {
    let short = |choice: &Choice| {
        marked(choice).replace("twice the ", "2× ").replace("half the ", "½ ").replace(" speed", "")
    };
    let series = |label: &str, colour, stroke, time: fn(&Choice) -> Option<f64>| {
        let times = advice.ranking.iter().enumerate();
        Series::new(
            label,
            Some(colour),
            stroke,
            times.filter_map(|(at, choice)| Some((at as f64, time(choice)?))),
        )
    };
    let mut series = vec![
        series("predicted", 1, Stroke::Real, |choice| choice.predicted_s),
        series("measured", 0, Stroke::Dots, |choice| choice.measured_s),
    ];
    series.retain(|series| !series.points.is_empty());
    let x = Axis::named("change to the cluster", advice.ranking.iter().map(short).collect());
    chart(advice, x, Scale::Linear, series, Vec::new())
}
