//! From the traces of one run's repeats to its entry in the results.

use super::timeline::{self, Bands, Slices};
use super::{Study, doubts, laws, matching, verdict, waiting};
use crate::cluster::{OperationCosts, Placement, Synchrony};
use crate::cost::{self, Formula, Predictor};
use crate::error::{Error, Result};
use crate::network::{Priced, Simulator, Timing, Watch, utilisation};
use crate::results::Gap;
use crate::results::{Basis, Detail, Facts, Prediction, Run, WhatIf, speedup};
use crate::scenario::Point;
use crate::statistics::Estimate;
use crate::trace::Trace;

/// A program as it ran on one layout.
pub(super) struct Recorded {
    /// One for each repeat under the timed clock, otherwise one.
    pub traces: Vec<Trace>,
    pub formulas: Vec<Formula>,
    pub facts: Facts,
    pub verified: bool,
    pub unsure: Option<crate::recording::Unsure>,
}

/// What all the runs of one sweep point share.
pub(super) struct Pricing<'a> {
    index: usize,
    point: &'a Point,
    costs: OperationCosts,
    baseline: Estimate,
    baseline_work: f64,
    predicted_baseline: f64,
    baseline_what_if: WhatIf,
}

impl<'a> Pricing<'a> {
    /// `probed` replaces the model's costs of operations in the prediction.
    pub fn new(
        index: usize,
        point: &'a Point,
        probed: &OperationCosts,
        baseline: &Recorded,
    ) -> Result<Self> {
        let mut costs = point.cluster.operations.clone();
        costs.extend(probed);
        let steady = point.cluster.steady();
        let placement = steady.place(1)?;
        let Simulated { whole: measured, priced: Priced { timings, .. }, .. } =
            simulate(point, &placement, &baseline.traces, false)?;
        let baseline_work = timings.iter().map(|timing| timing.work).sum();
        let disk_s = measured.mean - baseline_work;
        let own = Prediction {
            repeat: 1,
            w_s: baseline_work,
            work: [baseline_work, 0.0],
            disk_s,
            ..Prediction::default()
        };
        let steps = |costs| match baseline.formulas.is_empty() {
            true => Ok(vec![own.clone()]),
            false => cost::alone(&baseline.formulas, &point.cluster, costs),
        };
        let predicted_baseline = Prediction::sum(&steps(&costs)?, |step| step.terms(0.0)).total();
        let baseline_what_if = WhatIf::of(&steps(&point.cluster.operations)?, &point.cluster);
        Ok(Self {
            index,
            point,
            costs,
            baseline: measured,
            baseline_work,
            predicted_baseline,
            baseline_what_if,
        })
    }

    pub fn point(&self) -> &'a Point {
        self.point
    }

    pub fn run(&self, recorded: &Recorded, most_rows: usize, detailed: bool) -> Result<Run> {
        let trace = &recorded.traces[0];
        let placement = self.point.cluster.place(trace.processors)?;
        let (cluster, settings) = (&self.point.cluster, &self.point.settings);
        let mut predictor = Predictor::new(&placement, settings.cost_model);
        let (machine, formulas) =
            (predictor.machine, predictor.steps(&recorded.formulas, &self.costs)?);
        // The sliders stand for `predict`, which probes nothing.
        let mut what_if =
            WhatIf::of(&predictor.steps(&recorded.formulas, &cluster.operations)?, cluster);
        let Simulated { whole: measured, priced, first_s, detail } =
            simulate(self.point, &placement, &recorded.traces, detailed)?;
        let waiting = priced.replayed.map(|(schedule, replayed)| waiting::of(&schedule, &replayed));
        let barrierless = priced.cut.is_some() || cluster.messaging.sync == Synchrony::Neighbours;
        let (trace, timings) = (priced.cut.as_ref().unwrap_or(trace), priced.timings);
        let supersteps = matching::supersteps(
            &trace.steps,
            &timings,
            &formulas,
            &mut predictor,
            barrierless,
            most_rows,
            |own| what_if.add(own, cluster),
        );
        what_if.shorten();
        let (bottleneck, network) = utilisation(&placement, trace, settings.seed, first_s);
        let predicted_s = supersteps.iter().map(|step| step.predicted_s).sum();
        let measured_speedup = speedup(self.baseline.mean, measured.mean);
        let mut gap = Gap::default();
        supersteps.iter().for_each(|step| gap += step.gap);
        let mut run = Run {
            processors: trace.processors,
            sweep: self.point.sweep.clone(),
            verified: recorded.verified,
            facts: Study::of(self.point).timed_facts(&recorded.facts, measured.mean),
            predicted_s,
            textbook_s: supersteps.iter().map(|step| step.textbook_s).sum(),
            efficiency: measured_speedup / trace.processors as f64,
            karp_flatt: (trace.processors > 1 && self.baseline.mean > 0.0)
                .then(|| laws::amdahl_fraction(measured_speedup, trace.processors as f64)),
            bottleneck: Some(bottleneck),
            network: Some(network),
            waiting,
            measured_s: measured.mean,
            measured_ci95_s: measured.ci95,
            doubts: Vec::new(),
            remedies: Vec::new(),
            measured_baseline_ci95_s: self.baseline.ci95,
            predicted_speedup: speedup(self.predicted_baseline, predicted_s),
            measured_speedup,
            measured_speedup_ci95: measured_speedup
                * libm::hypot(measured.relative_error(), self.baseline.relative_error()),
            predicted_baseline_s: self.predicted_baseline,
            measured_baseline_s: self.baseline.mean,
            prediction: if formulas.is_empty() { Basis::OwnRun } else { Basis::Formulas },
            g_s_per_byte: machine.g,
            l_s: machine.l,
            predicted: supersteps.iter().map(|step| step.predicted).sum(),
            measured: supersteps.iter().map(|step| step.measured).sum(),
            gap,
            verdict: Vec::new(),
            supersteps,
            measured_baseline_w_s: self.baseline_work,
            point: self.index,
            cluster: Some(self.point.cluster.clone().into()),
            nodes: placement.layout.nodes(),
            what_if: [what_if, self.baseline_what_if.clone()],
            formulas,
            detail,
        };
        run.facts.extend((Study::of(self.point).analyse)(&run).facts);
        run.doubts = doubts::of_run(self.point, &run, recorded.unsure.as_ref());
        run.verdict = verdict::of_run(&run);
        Ok(run)
    }
}

/// The measured time of `recorded` at another `point`, which has the same layout.
pub(super) fn seconds(point: &Point, recorded: &Recorded) -> Result<f64> {
    let (traces, seed) = (&recorded.traces, point.settings.seed);
    let placement = point.cluster.place(traces[0].processors)?;
    let mut simulator = Simulator::new(&placement);
    let repeats = (0..).zip(traces.iter().cycle().take(repeats(point, &placement, traces)));
    let times = repeats.map(|(repeat, trace)| simulator.seconds(trace, seed, repeat));
    Ok(Estimate::of(&times.collect::<Result<Vec<_>>>()?).mean)
}

fn repeats(point: &Point, placement: &Placement<'_>, traces: &[Trace]) -> usize {
    let faults = &placement.cluster.faults;
    if faults.noise > 0.0 || faults.mtbf.is_some() {
        point.settings.repeats as usize
    } else {
        traces.len()
    }
}

/// A program's times over all its repeats.
struct Simulated {
    whole: Estimate,
    /// The first repeat, but with each superstep's mean timing.
    priced: Priced,
    first_s: f64,
    detail: Option<Detail>,
}

fn simulate(
    point: &Point,
    placement: &Placement<'_>,
    traces: &[Trace],
    detailed: bool,
) -> Result<Simulated> {
    let (seed, first, repeats) =
        (point.settings.seed, &traces[0], repeats(point, placement, traces));
    let mut simulator = Simulator::new(placement);
    let (mut bands, mut slices) = (Bands::new(&first.steps), Slices::new(first.processors));
    let mut priced = match detailed {
        true => simulator.price(
            first,
            seed,
            0,
            Watch::Either(
                &mut |index, timing, progress| bands.add(index, timing, &progress),
                &mut |event| slices.add(&event),
            ),
        ),
        false => simulator.price(first, seed, 0, Watch::Nobody),
    }?;
    let ends = priced.replayed.as_ref().map(|(_, replayed)| &replayed.ends[..]);
    let detail = detailed.then(|| {
        timeline::detail(priced.cut.as_ref().unwrap_or(first), &priced.timings, bands, slices, ends)
    });
    let total = |timings: &[Timing]| timings.iter().map(Timing::total).sum::<f64>();
    let mut totals = vec![total(&priced.timings)];
    for (repeat, trace) in traces.iter().cycle().take(repeats).enumerate().skip(1) {
        let (timings, means) = (
            simulator.price(trace, seed, repeat as u64, Watch::Nobody)?.timings,
            &mut priced.timings,
        );
        let weight = 1.0 / (repeat + 1) as f64;
        totals.push(total(&timings));
        if means.len() == timings.len() {
            means.iter_mut().zip(&timings).for_each(|(mean, timing)| mean.blend(timing, weight));
        } else if trace.schedule.is_some() {
            // Wildcards can cut a recording differently each time, so only its whole can be averaged.
            let growth = weight * (total(&timings) / total(means) - 1.0);
            means.iter_mut().for_each(|mean| mean.overlap += growth * mean.total());
        } else {
            return Err(Error::failed(format!(
                "the kernel took {} supersteps in one repeat and {} in another",
                means.len(),
                timings.len()
            ))
            .help("draw its random numbers from the scenario's seed, or set repeats = 1"));
        }
    }
    Ok(Simulated { whole: Estimate::of(&totals), priced, first_s: totals[0], detail })
}
