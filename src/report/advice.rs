//! Advice as text, a plot and files. No name here is one that `simulate` writes.

use super::text::{conclusion, grid, paragraph, printable};
use crate::chart::{Axis, BarGroup, Body, Chart, Mark, Scale, Series, Stroke, Unit};
use crate::error::Result;
use crate::files::output::File;
use crate::results::Terms;
use crate::results::advice::{Advice, Choice, DO_NOTHING, money};
use crate::units::{Seconds, grouped, significant};

/// The families that get a curve, besides those that upgrade nothing.
const CURVES: usize = 4;

/// Every file that `advise` writes, `advice.json` first.
pub(crate) fn files(advice: &Advice) -> Result<Vec<File>> {
    let mut files = vec![("advice.json".to_owned(), super::json(advice))];
    files.extend(super::plots(&[if advice.priced { costs(advice) } else { doublings(advice) }])?);
    Ok(files)
}

/// `label`, with a star if `choice` has links beyond those validated.
fn marked(label: &str, choice: &Choice) -> String {
    format!("{label}{}", if choice.validated { "" } else { " *" })
}

/// A column's heading, and its cell for a choice. One with no cells is left out.
type Column<'a> = (&'static str, &'a dyn Fn(&Choice) -> Option<String>);

pub(crate) fn text(advice: &Advice) -> String {
    let time = |seconds: Option<f64>| seconds.map(|seconds| Seconds(seconds).to_string());
    let columns: [Column<'_>; 8] = [
        ("choice", &|choice| Some(marked(&choice.label, choice))),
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
        conclusion(&advice.doubts, &advice.verdict),
    ];
    parts.extend((advice.decided && !advice.robust).then(|| upsets(advice)));
    parts.extend(advice.shapes_verdict.iter().map(|verdict| {
        let header =
            ["the winner's nodes on", "links", "ports", "predicted\ntime", "measured\ntime"];
        let rows = advice.shapes.iter().map(|shape| {
            let times =
                [shape.predicted_s, shape.measured_s].map(|at| time(at).unwrap_or("-".to_owned()));
            [vec![shape.label(), grouped(shape.links), grouped(shape.switch_ports)], times.to_vec()]
                .concat()
        });
        grid(header.map(String::from).to_vec(), rows, 1) + &paragraph(verdict)
    }));
    parts.extend(advice.notes.iter().map(|note| paragraph(note)));
    parts.join("\n")
}

/// What would be best under each error that the winner does not survive.
fn upsets(advice: &Advice) -> String {
    let header = ["with", "the best choice is", "its time", "the winner's time"].map(String::from);
    let rows = advice.errors.iter().filter(|upset| !upset.survives).map(|upset| {
        let price =
            if advice.priced { format!(" for {}", money(upset.best_cost)) } else { String::new() };
        let [best, own] = [upset.best_s, upset.winner_s].map(|time| Seconds(time).to_string());
        vec![upset.error.to_owned(), format!("{}{price}", upset.best), best, own]
    });
    grid(header.to_vec(), rows, 2)
}

fn caption(advice: &Advice) -> String {
    let (searched, simulated) = (grouped(advice.searched), grouped(advice.simulated.len()));
    format!(
        "{}, {} clock; choices: {searched} searched, {simulated} simulated",
        advice.kernel, advice.clock
    )
}

fn chart(advice: &Advice, x: &str, scale: Scale, body: Body) -> Chart {
    let starred = advice.ranking.iter().any(|choice| !choice.validated);
    Chart {
        name: "advice".to_owned(),
        title: advice.title.clone(),
        caption: caption(advice) + if starred { "; * not validated" } else { "" },
        x: Axis::new(x, Scale::Linear, Unit::None),
        y: Axis::new("time of the whole run", scale, Unit::Seconds),
        body,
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
    let entries = advice.ranking.iter().zip(&advice.families);
    let (idle, bought): (Vec<_>, Vec<_>) = entries.partition(|(choice, _)| choice.idle);
    let shown = bought
        .iter()
        .enumerate()
        .filter(|(rank, (_, family))| *rank < CURVES || family.upgrades == 0);
    let mut series = Vec::new();
    for (colour, (_, (choice, family))) in shown.enumerate() {
        let label = marked(&family.label, choice);
        series.push(Series::new("", Some(colour), Stroke::Predicted, within(&family.predicted)));
        series.push(Series::new(label, Some(colour), Stroke::Dots, within(&family.measured)));
    }
    let mut marks = vec![Mark::X(winner.cost, format!("best: {}", money(winner.cost)))];
    marks.retain(|_| advice.decided);
    marks.extend(idle.iter().map(|(choice, _)| Mark::Y(choice.seconds(), DO_NOTHING.to_owned())));
    marks.extend(advice.deadline_s.map(|deadline| Mark::Y(deadline, "deadline".to_owned())));
    let x = advice.budget.map_or("cost".into(), |budget| {
        format!("cost as nodes are added, up to {}", money(budget))
    });
    chart(advice, &x, Scale::Log10, Body::Lines { series, marks })
}

/// The time with each resource doubled, from best to worst, split into its terms if simulated.
fn doublings(advice: &Advice) -> Chart {
    let group = |choice: &Choice| {
        let values = |terms: Terms| terms.named().map(|(_, seconds)| seconds).to_vec();
        let bar = (String::new(), choice.measured.map_or(vec![choice.seconds()], values));
        BarGroup { label: marked(&choice.short, choice), bars: vec![bar] }
    };
    let names = |terms: Terms| terms.named().map(|(name, _)| name.to_owned()).to_vec();
    let parts = advice.ranking[0].measured.map_or(vec!["predicted".to_owned()], names);
    let groups = advice.ranking.iter().map(group).collect();
    let mut chart =
        chart(advice, "change to the cluster", Scale::Linear, Body::Bars { parts, groups });
    let basis = if advice.ranking[0].measured.is_some() { "measured " } else { "predicted " };
    chart.y.label.insert_str(0, basis);
    chart
}
