//! Pictures of a plan, and of several planners side by side.

use super::plan::Plan;
use super::problem::Problem;
use crate::results::chart::{Axis, BarGroup, Body, Chart, Scale, Unit};
use crate::results::{Findings, Results, Run};
use crate::units::percent;

/// With more files, an even sample of them is drawn.
const FILES_DRAWN: usize = 128;
/// With more nodes, the colours could not be told apart, so neighbours share one.
const COLOURS: usize = 16;

/// Which node stores which file, and which node compares which pair.
pub(super) fn of_plan(problem: &Problem, plan: &Plan, planner: &str) -> [Chart; 2] {
    // Files with the same nodes stand together, which shows the plan's structure.
    let mut files: Vec<usize> =
        (0..problem.files()).step_by(problem.files().div_ceil(FILES_DRAWN)).collect();
    let has = |list: &Vec<usize>, file: usize| list.binary_search(&file).is_ok();
    files.sort_by_cached_key(|&file| Vec::from_iter(plan.stored.iter().map(|own| !has(own, file))));
    let numbered = |label, numbers: &[usize]| {
        Axis::named(label, numbers.iter().map(usize::to_string).collect())
    };
    let nodes: Vec<usize> = (0..problem.nodes()).collect();
    let chart = |name: &str, title: &str, y: Axis, cells, legend| Chart {
        name: name.to_owned(),
        title: title.to_owned(),
        caption: format!(
            "{planner}, p = {}; {} of {} files, sorted by their nodes",
            nodes.len(),
            files.len(),
            problem.files()
        ),
        x: numbered("file", &files),
        y,
        body: Body::Grid { cells, legend },
    };

    let copies = |(stored, needed): (&Vec<usize>, &Vec<usize>)| {
        let kinds = [(true, true), (false, true), (true, false)];
        let kind =
            |&file| kinds.iter().position(|&kind| kind == (has(stored, file), has(needed, file)));
        files.iter().map(kind).collect()
    };
    let copies = plan.stored.iter().zip(&plan.needed(problem)).map(copies).collect();
    let kinds = ["stored and used", "fetched", "stored, not used"].map(str::to_owned).to_vec();

    let shared = nodes.len().div_ceil(COLOURS);
    let colour = |a, b| (a != b).then(|| usize::from(plan.owners[problem.task(a, b)]) / shared);
    let pairs = files.iter().map(|&a| files.iter().map(|&b| colour(a, b)).collect()).collect();
    let name = |group: &[usize]| match group {
        [first, .., last] => format!("nodes {first}-{last}"),
        _ => format!("node {}", group[0]),
    };
    let owners = nodes.chunks(shared).map(name).collect();
    [
        chart("placement", "The files on each node", numbered("node", &nodes), copies, kinds),
        chart("pairs", "The node that compares each pair", numbered("file", &files), pairs, owners),
    ]
}

/// Compares the sweep's points at their largest p: planners in bars, and seeds of `tabu` in words.
pub(super) fn summary(results: &Results) -> Findings {
    let last: Vec<&Run> = results.curves().filter_map(<[Run]>::last).collect();
    let swept = |key: &str| last.len() > 1 && last[0].sweep.contains_key(key);
    let mut findings = Findings::new();
    if swept("kernel.planner") {
        let storage = |run: &Run| fact(run, "storage_bytes");
        let speedup = |run: &Run| Some(run.measured_speedup);
        findings = findings
            .chart(bars(&last, "storage", "storage on all nodes", Unit::Bytes, storage))
            .chart(bars(&last, "speedup", "measured speedup", Unit::None, speedup));
    }
    if swept("seed") {
        findings.notes.extend(spreads(&results.runs));
    }
    findings
}

fn fact(run: &Run, name: &str) -> Option<f64> {
    run.facts.get(name)?.as_f64()
}

fn bars(
    runs: &[&Run],
    name: &str,
    what: &str,
    unit: Unit,
    value: fn(&Run) -> Option<f64>,
) -> Chart {
    let group = |run: &&Run| {
        let values = run.sweep.values().map(|v| v.as_str().map_or(v.to_string(), str::to_owned));
        let label = values.collect::<Vec<_>>().join(", ");
        BarGroup { label, bars: vec![(String::new(), vec![value(run).unwrap_or(0.0)])] }
    };
    Chart {
        name: format!("planners-{name}"),
        title: format!("The planners' {name}"),
        caption: format!("at p = {}", runs[0].processors),
        x: Axis::named("planner", Vec::new()),
        y: Axis::new(what, Scale::Linear, unit),
        body: Body::Bars { parts: vec![what.to_owned()], groups: runs.iter().map(group).collect() },
    }
}

/// For each setting that was run with several seeds, the range of the saving after each phase.
fn spreads(runs: &[Run]) -> Vec<String> {
    let setting = |run: &Run| (run.label_without(Some("seed")), run.processors);
    let mut runs: Vec<&Run> = runs.iter().filter(|run| run.processors > 1).collect();
    runs.sort_by_cached_key(|run| setting(run));
    let sentence = |seeds: &[&Run]| {
        let range = |name: &str| {
            let values = || seeds.iter().filter_map(|run| fact(run, name));
            let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
            let points = 100.0 * (most - least);
            Some(format!(
                "{} to {} (a spread of {points:.1} points)",
                percent(least),
                percent(most)
            ))
        };
        let (label, processors) = setting(seeds[0]);
        let label = if label.is_empty() { label } else { format!(", {label}") };
        let first = range("first_phase_saving").map(|range| format!("{range} after phase 1 and "));
        Some(format!(
            "Over {} seeds at p = {processors}{label}, the saving is {}{} in the end.",
            seeds.len(),
            first.unwrap_or_default(),
            range("saving")?
        ))
    };
    runs.chunk_by(|a, b| setting(a) == setting(b)).filter_map(sentence).collect()
}
