//! One input on one cluster, priced by the kernel's formulas at any p.

use crate::bsp::Layout;
use crate::cluster::Cluster;
use crate::cost::{self, Formula, Machine, Prediction};
use crate::error::{Error, Result};
use crate::kernels::AnyKernel;
use crate::results::forecast::Estimate;
use crate::results::speedup;
use crate::scenario::{Baseline, Point};

pub(crate) struct Estimator<'a> {
    kernel: &'a dyn AnyKernel,
    cluster: &'a Cluster,
    baseline_s: f64,
}

impl<'a> Estimator<'a> {
    pub fn new(kernel: &'a dyn AnyKernel, point: &'a Point) -> Result<Self> {
        let formulas = match point.settings.baseline {
            Baseline::Sequential => kernel.sequential_formulas()?,
            Baseline::OneProcessor => kernel.formulas(&Layout::flat(1))?,
        };
        let steps = price(&formulas, &point.cluster.steady(), 1)?;
        let baseline_s = Prediction::sum(&steps, Machine::default()).total();
        Ok(Self { kernel, cluster: &point.cluster, baseline_s })
    }

    pub fn at(&self, processors: usize) -> Result<Estimate> {
        self.with_supersteps(processors).map(|(estimate, _)| estimate)
    }

    pub fn with_supersteps(&self, processors: usize) -> Result<(Estimate, Vec<Prediction>)> {
        let placement = self.cluster.place(processors)?;
        let formulas = self.kernel.formulas(&placement.layout)?;
        if formulas.is_empty() {
            return Err(Error::setting(
                "kernel.name",
                "this kernel has no formulas to predict from",
            )
            .help("`superstep simulate` runs it, and applies w + hg + L to its own w and h"));
        }
        let (steps, machine) =
            (price(&formulas, self.cluster, processors)?, Machine::of(&placement));
        let predicted = Prediction::sum(&steps, machine);
        let predicted_speedup = speedup(self.baseline_s, predicted.total());
        let estimate = Estimate {
            processors,
            predicted_s: predicted.total(),
            predicted_speedup,
            predicted_efficiency: predicted_speedup / processors as f64,
            predicted_baseline_s: self.baseline_s,
            g_s_per_byte: machine.g,
            l_s: machine.l,
            predicted,
        };
        Ok((estimate, steps))
    }
}

fn price(formulas: &[Formula], cluster: &Cluster, processors: usize) -> Result<Vec<Prediction>> {
    cost::predict(formulas, &cluster.place(processors)?, &cluster.operations)
}
