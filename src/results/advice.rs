//! What to buy: the content of `advice.json`.

use serde::Serialize;

use super::{Facts, Provenance, Terms};
use crate::cluster::Kind;
use crate::doubt::Doubt;
use crate::units::grouped;

/// The label of the choice that buys nothing.
pub(crate) const DO_NOTHING: &str = "do nothing";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Advice {
    pub format: u32,
    pub title: String,
    pub kernel: String,
    pub clock: &'static str,
    /// Every setting as resolved, with the price list.
    pub scenario: toml::Table,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Without prices, the choices are the doubling of each resource.
    pub priced: bool,
    pub budget: Option<f64>,
    pub deadline_s: Option<f64>,
    /// How many choices the budget allows.
    pub searched: usize,
    /// The largest of each kind among the choices that are ranked.
    pub doubts: Vec<Doubt>,
    /// Whether the winner is clear of every doubt, and of the clock's noise.
    pub decided: bool,
    pub verdict: Vec<String>,
    pub notes: Vec<String>,
    /// The best number of nodes for each kind of hardware, the winner first.
    pub ranking: Vec<Choice>,
    /// Whether the winner also wins under each of `errors`.
    pub robust: bool,
    pub errors: Vec<Upset>,
    /// Every choice that was simulated.
    pub simulated: Vec<Choice>,
    /// The winner's nodes on other shapes of network.
    pub shapes: Vec<Wiring>,
    pub shapes_verdict: Option<String>,
    /// For each entry of `ranking`, its hardware at every number of nodes.
    #[serde(skip)]
    pub families: Vec<Family>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Choice {
    pub label: String,
    /// The same in the few letters that fit under a bar.
    #[serde(skip)]
    pub short: String,
    /// Whether it buys nothing.
    #[serde(skip)]
    pub idle: bool,
    pub cost: f64,
    /// The nodes in use, which may be fewer than those owned.
    pub nodes: usize,
    pub processors: usize,
    /// The keys to `--set` for this choice.
    pub changes: Facts,
    /// Missing if the kernel has no formulas.
    pub predicted_s: Option<f64>,
    pub measured_s: Option<f64>,
    pub measured_ci95_s: Option<f64>,
    pub doubts: Vec<Doubt>,
    /// The terms of the measured time.
    pub measured: Option<Terms>,
    /// How many times as fast it is as doing nothing, if anything is owned.
    pub gain: Option<f64>,
    pub meets_deadline: Option<bool>,
    /// Whether the links that it uses are no faster than those the simulator was checked on.
    pub validated: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Wiring {
    pub topology: Kind,
    pub radix: Option<usize>,
    pub oversubscription: Option<f64>,
    pub links: usize,
    pub switch_ports: usize,
    pub predicted_s: Option<f64>,
    pub measured_s: Option<f64>,
}

impl Wiring {
    pub fn seconds(&self) -> Option<f64> {
        self.measured_s.or(self.predicted_s)
    }

    pub fn label(&self) -> String {
        match (self.topology, self.radix.zip(self.oversubscription)) {
            (Kind::Tree, _) => "one switch".to_owned(),
            (_, Some((radix, ratio))) => format!("a fat tree at {ratio}:1 (radix {radix})"),
            (kind, None) => format!("a {}", kind.name()),
        }
    }
}

/// Who wins if the model is wrong in one way.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Upset {
    pub error: &'static str,
    pub survives: bool,
    /// What the winner of the ranking then takes.
    pub winner_s: f64,
    pub best: String,
    pub best_cost: f64,
    pub best_s: f64,
}

/// Pairs of cost and time.
#[derive(Debug, Clone)]
pub(crate) struct Family {
    pub label: String,
    /// How many upgrades it has, besides nodes.
    pub upgrades: usize,
    pub predicted: Vec<(f64, f64)>,
    pub measured: Vec<(f64, f64)>,
}

impl Choice {
    /// The time that it is ranked by.
    pub fn seconds(&self) -> f64 {
        self.measured_s.or(self.predicted_s).unwrap_or_default()
    }
}

/// An amount in whatever currency the prices are in.
pub(crate) fn money(amount: f64) -> String {
    match (amount * 100.0).round() as u64 {
        cents if cents % 100 == 0 => grouped(cents / 100),
        cents => format!("{}.{:02}", grouped(cents / 100), cents % 100),
    }
}
