//! The machine of one run, coloured by load: a small one link by link, a large one level by level.

use std::f64::consts::TAU;

use crate::chart::{Axis, BarGroup, Body, Chart, Place, Scale, Unit, Wire};
use crate::cluster::{End, Kind, Part, Survey};
use crate::results::Run;
use crate::units::{Rate, counted, percent};

/// Loads are coloured in this many equal classes.
const CLASSES: usize = 10;

/// There is nothing to draw on one node.
pub(super) fn chart(run: &Run, title: &str) -> Option<Chart> {
    let survey = run.network.as_ref().filter(|_| run.nodes > 1)?;
    let legend = (1..=CLASSES).map(|class| format!("≤ {}%", 100 * class / CLASSES)).collect();
    let body = match survey.cables.is_empty() {
        true => Body::Bars { parts: legend, groups: levels(survey) },
        false => diagram(survey, legend),
    };
    Some(Chart {
        name: "machine".to_owned(),
        title: title.to_owned(),
        caption: format!(
            "{}. The colour is the share of the measured time for which a link is busy at {}.",
            figures(survey),
            run.place()
        ),
        x: Axis::default(),
        y: Axis::new("share of the time", Scale::Linear, Unit::Share),
        body,
    })
}

pub(super) fn figures(survey: &Survey) -> String {
    format!(
        "A {} with a diameter of {}, a bisection bandwidth of {}, {} and {}",
        survey.shape.name(),
        counted(survey.diameter, "link"),
        Rate(survey.bisection_bytes_per_s).in_bits(),
        counted(survey.links, "link"),
        counted(
            survey.switch_ports,
            if survey.switches > 0 { "switch port" } else { "router port" }
        ),
    )
}

fn class(share: f64) -> Option<usize> {
    ((share * CLASSES as f64).ceil() as usize).min(CLASSES).checked_sub(1)
}

fn levels(survey: &Survey) -> Vec<BarGroup> {
    let bar = |name: &str, share: f64| {
        (
            name.to_owned(),
            (0..CLASSES).map(|at| if class(share) == Some(at) { share } else { 0.0 }).collect(),
        )
    };
    let groups = survey.levels.iter().map(|level| BarGroup {
        label: level.name.clone(),
        bars: vec![bar("busiest", level.busiest_share), bar("mean", level.mean_share)],
    });
    groups.collect()
}

fn diagram(survey: &Survey, legend: Vec<String>) -> Body {
    let mut counts = Vec::new();
    for End { tier, index } in survey.cables.iter().flat_map(|cable| cable.ends) {
        counts.resize(counts.len().max(tier + 1), 0);
        counts[tier] = counts[tier].max(index + 1);
    }
    let at = |end| position(survey, &counts, end);
    let on_grid = matches!(survey.shape, Kind::Torus | Kind::Mesh | Kind::Hypercube);
    let name =
        |End { tier, index }| format!("{} {index}", if tier == 0 { "node" } else { "switch" });
    let wires = survey.cables.iter().map(|cable| {
        let (level, [from, to]) = (&survey.levels[cable.level], cable.ends);
        let path = match level.kind {
            Part::Backbone => [-0.2, 0.2].map(|shift| [at(from)[0] + shift, at(from)[1]]).to_vec(),
            // Any other link of a grid would pass through nodes.
            _ if on_grid && (cable.level > 1 || to.index < from.index) => bow(at(from), at(to)),
            _ => vec![at(from), at(to)],
        };
        let [there, back] = cable.busy_share;
        let label = format!(
            "{} to {}: {}, and {} back",
            name(from),
            name(to),
            percent(there),
            percent(back)
        );
        Wire {
            path: path.into_iter().map(|at| at.map(short)).collect(),
            category: class(there.max(back)),
            label,
        }
    });
    let mut wires: Vec<Wire> = wires.collect();
    // The busiest lie on top.
    wires.sort_by_key(|wire| wire.category);
    let ends = counts
        .iter()
        .enumerate()
        .flat_map(|(tier, &count)| (0..count).map(move |index| End { tier, index }));
    Body::Diagram {
        places: ends.map(|end| Place { at: at(end).map(short), is_switch: end.tier > 0 }).collect(),
        wires,
        legend,
    }
}

fn short(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

/// `counts` are the places on each tier.
fn position(survey: &Survey, counts: &[usize], End { tier, index }: End) -> [f64; 2] {
    let along = (index as f64 + 0.5) / counts[tier] as f64;
    let round = |turn: f64, radius: f64| {
        [0.5 + radius * libm::sin(TAU * turn), 0.5 - radius * libm::cos(TAU * turn)]
    };
    match survey.shape {
        Kind::Tree | Kind::FatTree => [along, 1.0 - tier as f64 / (counts.len() - 1) as f64],
        Kind::Dragonfly => {
            // Each group keeps to its own arc.
            let groups = survey.sizes[3] as f64;
            let (group, within) = ((along * groups).floor(), (along * groups).fract());
            round((group + 0.1 + 0.8 * within) / groups, if tier == 0 { 0.5 } else { 0.4 })
        }
        Kind::Ring => round(along, 0.5),
        // Further dimensions repeat the picture sideways and downwards in turn.
        Kind::Torus | Kind::Mesh | Kind::Hypercube => {
            let (mut rest, mut place, mut extent) = (index, [0.0; 2], [0.0; 2]);
            for (dimension, &side) in survey.sizes.iter().filter(|&&side| side > 1).enumerate() {
                let (axis, gap) = (dimension % 2, 1.0 + 0.4 * (dimension / 2) as f64);
                place[axis] += (rest % side) as f64 * (extent[axis] + gap);
                extent[axis] += (side - 1) as f64 * (extent[axis] + gap);
                rest /= side;
            }
            [0, 1].map(|axis| {
                if extent[axis] > 0.0 { 0.05 + 0.9 * place[axis] / extent[axis] } else { 0.5 }
            })
        }
    }
}

fn bow([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Vec<[f64; 2]> {
    let point = |step: u8| {
        let along = f64::from(step) / 8.0;
        let aside = 0.2 * along * (1.0 - along);
        [x0 + (x1 - x0) * along + (y1 - y0) * aside, y0 + (y1 - y0) * along - (x1 - x0) * aside]
    };
    (0..=8).map(point).collect()
}
