//! Sets real runs beside a simulation: `real.json` files, and tables from other programs.

mod outside;

use std::path::PathBuf;

use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::results::real::{Curve, RealPoint, RealResults, RealRun};
use crate::results::{Results, Run, read_json, speedup};
use crate::scenario::{Point, Scenario};
use crate::units::grouped;
use crate::{files, limits};
use outside::Outside;

/// The files given with `--real`, checked against a scenario.
#[derive(Default)]
pub(crate) struct Overlay {
    /// Each run with its sweep point and its back end.
    runs: Vec<(usize, String, RealRun)>,
    tables: Vec<Outside>,
}

impl Overlay {
    /// Reads `paths`. Processor counts that were run but that `scenario` lacks are added to it.
    pub fn read(paths: &[PathBuf], scenario: &mut Scenario) -> Result<Self> {
        let mut overlay = Self::default();
        for path in paths {
            let text = files::read_text(path, limits::DATA_FILE)?;
            if !text.trim_start().starts_with('{') {
                overlay.tables.push(Outside::parse(text, path)?);
                continue;
            }
            let real: RealResults = read_json(path)
                .map_err(|error| error.help("give a real.json from `superstep run`"))?;
            for run in real.runs {
                let index = matching_point(scenario, &real.scenario, &run)
                    .map_err(|error| error.in_file(path))?;
                scenario.points[index].further_processors.push(run.processors);
                overlay.runs.push((index, real.back_end.clone(), run));
            }
        }
        overlay.runs.sort_by(|a, b| (a.0, &a.1, a.2.processors).cmp(&(b.0, &b.1, b.2.processors)));
        Ok(overlay)
    }

    /// Adds the real curves, each superstep's error, and a warning for any difference in traffic.
    pub fn apply(&self, results: &mut Results) {
        for curve in self.runs.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
            let (point, back_end) =
                (curve[0].0, if curve[0].1 == "mpi" { "MPI" } else { &curve[0].1 });
            let mut label = format!("real ({back_end})");
            let mut points = Vec::new();
            for repeats in curve.chunk_by(|a, b| a.2.processors == b.2.processors) {
                let repeats: Vec<&RealRun> = repeats.iter().map(|(_, _, run)| run).collect();
                let processors = repeats[0].processors;
                let Some(run) = results
                    .runs
                    .iter_mut()
                    .find(|run| (run.point, run.processors) == (point, processors))
                else {
                    continue;
                };
                let real_s = mean(repeats.iter().map(|real| real.real_s));
                points.push(RealPoint {
                    processors,
                    real_s: Some(real_s),
                    real_speedup: speedup(run.measured_baseline_s, real_s),
                });
                let differences =
                    Vec::from_iter(repeats.iter().find_map(|real| traffic_difference(run, real)));
                results.warnings.extend(differences.clone());
                results
                    .notes
                    .extend(differences.iter().map(|difference| format!("Warning: {difference}.")));
                add_superstep_times(run, &repeats);
                if !run.sweep.is_empty() {
                    label = format!("real ({back_end}), {}", run.label());
                }
            }
            results.real.push(Curve { label, point: Some(point), points });
        }
        if !self.runs.is_empty() {
            results.notes.push(
                "Real speedups are against the same baseline as the measured ones.".to_owned(),
            );
        }
        self.tables.iter().for_each(|table| table.apply(results));
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The sweep point with the run's kernel settings and seed; of several, that with its swept values.
fn matching_point(scenario: &Scenario, settings: &Table, run: &RealRun) -> Result<usize> {
    if !(1..=limits::PROCESSORS).contains(&run.processors) || !(0.0..1e18).contains(&run.real_s) {
        return Err(Error::input("the run has an impossible time or processor count")
            .help("give the file as superstep wrote it"));
    }
    let fitting = scenario
        .points
        .iter()
        .enumerate()
        .filter(|(_, point)| setting_difference(point, settings).is_none());
    let agreements = |point: &Point| {
        let stored =
            |key: &str| key.split_once('.').and_then(|(table, key)| settings.get(table)?.get(key));
        let agrees = |(key, value): &(&String, &serde_json::Value)| {
            run.sweep.get(*key) == Some(value)
                || stored(key).is_some_and(|stored| {
                    serde_json::to_value(stored).is_ok_and(|stored| stored == **value)
                })
        };
        point.sweep.iter().filter(agrees).count()
    };
    fitting
        .min_by_key(|(_, point)| std::cmp::Reverse(agreements(point)))
        .map(|(index, _)| index)
        .ok_or_else(|| {
            let difference = setting_difference(&scenario.points[0], settings).unwrap_or_default();
            Error::input(format!("this is a run of other settings: {difference}"))
                .help("run the scenario again as it is now, or match it with --set")
        })
}

/// The cluster is not compared: how well it describes the real one is the question.
fn setting_difference(point: &Point, stored: &Table) -> Option<String> {
    let own = point.resolved("", &[]);
    let keys = |settings: &Table| {
        let kernel = settings.get("kernel").and_then(Value::as_table).cloned().unwrap_or_default();
        let kernel = kernel
            .into_iter()
            .filter(|(key, _)| key != "save")
            .map(|(key, value)| (format!("kernel.{key}"), value));
        kernel
            .chain(settings.get("seed").map(|seed| ("seed".to_owned(), seed.clone())))
            .collect::<Table>()
    };
    let (here, there) = (keys(&own), keys(stored));
    let key = here.keys().chain(there.keys()).find(|key| here.get(*key) != there.get(*key))?;
    let shown = |keys: &Table| keys.get(key).map_or("not set".to_owned(), Value::to_string);
    Some(format!("`{key}` is {} there and {} in the scenario", shown(&there), shown(&here)))
}

fn traffic_difference(run: &Run, real: &RealRun) -> Option<String> {
    let simulated = run.supersteps.iter().filter(|step| step.count > 0);
    let count: u64 = simulated.clone().map(|step| step.count).sum();
    if count != real.supersteps.len() as u64 {
        return Some(format!(
            "at {} the real run has {} supersteps and the simulation {count}",
            run.place(),
            real.supersteps.len()
        ));
    }
    let own = simulated.map(|step| (step.bytes, step.messages));
    let theirs = real.supersteps.iter().map(|step| (step.bytes, step.messages));
    let total = |a: (u64, u64), b: (u64, u64)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
    let (place, (own, theirs)) = match run.supersteps.iter().all(|step| step.count <= 1) {
        true => own
            .zip(theirs)
            .enumerate()
            .find(|(_, (a, b))| a != b)
            .map(|(index, pair)| (format!("superstep {index}"), pair))?,
        false => Some((
            "the whole run".to_owned(),
            (own.fold((0, 0), total), theirs.fold((0, 0), total)),
        ))
        .filter(|(_, (a, b))| a != b)?,
    };
    let traffic = |(bytes, messages): (u64, u64)| {
        format!("{} bytes in {} messages", grouped(bytes), grouped(messages))
    };
    Some(format!(
        "at {} the traffic of {place} differs: {} for real, {} simulated",
        run.place(),
        traffic(theirs),
        traffic(own)
    ))
}

fn add_superstep_times(run: &mut Run, repeats: &[&RealRun]) {
    let rows = run.supersteps.iter().filter(|step| step.count > 0).count();
    if repeats.iter().all(|real| real.supersteps.len() == rows) {
        for (index, step) in run.supersteps[..rows].iter_mut().enumerate() {
            let real_s = mean(repeats.iter().map(|real| real.supersteps[index].real_s));
            (step.real_s, step.real_error) =
                (Some(real_s), (real_s > 0.0).then(|| step.measured_s / real_s - 1.0));
        }
    }
}
