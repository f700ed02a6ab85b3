//! What a planner is given: files, nodes, the cost of a pair, and the rule of balance.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::units::grouped;

/// Files in one comparison: 200 million pairs.
pub(crate) const MOST_FILES: usize = 20_000;
/// Nodes in one plan.
pub(crate) const MOST_NODES: usize = 1024;
/// All sizes together, so that every load fits in 128 bits with room to spare.
const MOST_BYTES: u128 = 1_000_000_000_000_000;

/// What comparing two files costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cost {
    /// The sum of their sizes, as when both are read once.
    Sum,
    /// The product of their sizes, as when a whole alignment table is filled.
    Product,
}

/// Files to compare pair by pair, and nodes to do it.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    sizes: Vec<u64>,
    speeds: Vec<f64>,
    cost: Cost,
    equal: bool,
    work: u128,
}

impl Problem {
    /// Sizes and speeds are above 0, and there is at least one of each.
    pub fn new(sizes: Vec<u64>, speeds: Vec<f64>, cost: Cost) -> Result<Self> {
        check_count(sizes.len(), MOST_FILES, "files")?;
        check_count(speeds.len(), MOST_NODES, "nodes")?;
        let total: u128 = sizes.iter().map(|&size| u128::from(size)).sum();
        if total > MOST_BYTES {
            return Err(Error::input("the files add up to more than the limit of 1 PB")
                .help("give the sizes in a larger unit"));
        }
        let files = sizes.len() as u128;
        let equal = sizes.iter().all(|&size| size == sizes[0]);
        let squares = || sizes.iter().map(|&size| u128::from(size).pow(2)).sum::<u128>();
        let work = match cost {
            _ if equal => files * (files - 1) / 2,
            Cost::Sum => (files - 1) * total,
            Cost::Product => (total * total - squares()) / 2,
        };
        Ok(Self { sizes, speeds, cost, equal, work })
    }

    /// The same files on other nodes.
    pub fn on(&self, speeds: Vec<f64>) -> Self {
        Self { speeds, ..self.clone() }
    }

    /// The problem that is left when `node` fails. Later nodes move down by one.
    pub fn without(&self, node: usize) -> Self {
        let mut speeds = self.speeds.clone();
        speeds.remove(node);
        self.on(speeds)
    }

    pub fn files(&self) -> usize {
        self.sizes.len()
    }

    pub fn nodes(&self) -> usize {
        self.speeds.len()
    }

    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    pub fn speeds(&self) -> &[f64] {
        &self.speeds
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// Whether all files have one size. Each task then costs 1.
    pub fn equal_sizes(&self) -> bool {
        self.equal
    }

    pub fn equal_speeds(&self) -> bool {
        self.speeds.iter().all(|&speed| speed == self.speeds[0])
    }

    /// The size of one copy of everything.
    pub fn total_size(&self) -> u64 {
        self.sizes.iter().sum()
    }

    /// The cost of all tasks.
    pub fn work(&self) -> u128 {
        self.work
    }

    pub fn tasks(&self) -> usize {
        self.files() * (self.files() - 1) / 2
    }

    /// The pairs of files in task order: (0, 1), (0, 2), ..., (1, 2), ...
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let files = self.files();
        (0..files).flat_map(move |a| (a + 1..files).map(move |b| (a, b)))
    }

    /// The place of two different files' pair in task order.
    pub fn task(&self, a: usize, b: usize) -> usize {
        let (a, b) = (a.min(b), a.max(b));
        a * (2 * self.files() - a - 1) / 2 + b - a - 1
    }

    pub fn task_cost(&self, a: usize, b: usize) -> u128 {
        let (a, b) = (u128::from(self.sizes[a]), u128::from(self.sizes[b]));
        match self.cost {
            _ if self.equal => 1,
            Cost::Sum => a + b,
            Cost::Product => a * b,
        }
    }

    /// The files from the largest to the smallest.
    pub fn by_size(&self) -> Vec<usize> {
        let mut files: Vec<usize> = (0..self.files()).collect();
        files.sort_by_key(|&file| std::cmp::Reverse(self.sizes[file]));
        files
    }

    /// All pairs, roughly from the costliest down.
    pub fn pairs_by_size(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let order = self.by_size();
        self.pairs().map(move |(a, b)| (order[a], order[b]))
    }

    pub fn largest_task(&self) -> u128 {
        match self.by_size()[..] {
            [a, b, ..] => self.task_cost(a, b),
            _ => 0,
        }
    }

    /// The loads at which all nodes would finish together.
    pub fn shares(&self) -> Vec<f64> {
        let speed: f64 = self.speeds.iter().sum();
        self.speeds.iter().map(|own| self.work as f64 * own / speed).collect()
    }

    /// The balance rule: the loads that each node may have. With equal sizes that is its share,
    /// rounded either way. Otherwise it must finish within 1% of the earliest conceivable end.
    pub fn allowed_loads(&self) -> Vec<RangeInclusive<u128>> {
        if self.equal {
            // A whole share must stay whole, whatever rounding did to the speeds.
            let rounded = |share: f64| (share + 1e-6) as u128..=(share - 1e-6).ceil() as u128;
            return self.shares().into_iter().map(rounded).collect();
        }
        let (nodes, largest) = (self.nodes() as u128, self.largest_task());
        if self.equal_speeds() {
            return vec![0..=101 * self.work.max(nodes * largest) / (100 * nodes); self.nodes()];
        }
        let fastest = self.speeds.iter().copied().fold(0.0, f64::max);
        let end =
            (self.work as f64 / self.speeds.iter().sum::<f64>()).max(largest as f64 / fastest);
        self.speeds.iter().map(|speed| 0..=(1.01 * end * speed) as u128).collect()
    }

    /// The most load that the balance rule allows each node.
    pub fn caps(&self) -> Vec<u128> {
        self.allowed_loads().iter().map(|allowed| *allowed.end()).collect()
    }

    /// Whole loads within one of the shares that add up to the work. For equal sizes.
    pub fn quotas(&self) -> Vec<u128> {
        let shares = self.shares();
        let mut quotas: Vec<u128> = self.allowed_loads().iter().map(|load| *load.start()).collect();
        let mut nodes: Vec<usize> = (0..self.nodes()).collect();
        let remainder = |node: usize| shares[node] - quotas[node] as f64;
        nodes.sort_by(|&a, &b| remainder(b).total_cmp(&remainder(a)));
        let left = self.work - quotas.iter().sum::<u128>();
        nodes.iter().take(left as usize).for_each(|&node| quotas[node] += 1);
        quotas
    }
}

/// Refuses a `count` of files or nodes that is 0 or above `most`.
pub(crate) fn check_count(count: usize, most: usize, what: &str) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    Err(Error::input(format!("cannot plan for {} {what}", grouped(count)))
        .help(format!("use from 1 to {} {what}", grouped(most))))
}
