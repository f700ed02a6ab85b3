//! The kernel's keys in a scenario.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::planners::{Planner, Request};
use super::problem::{Cost, MOST_FILES, check_count};
use crate::error::{Error, Result};
use crate::units::{Bytes, Seconds};

const LONGEST: u64 = 1_000_000_000;

/// All-to-all comparison: the edit distance of every pair of sequences, by a plan that copies little.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// How many sequences to generate.
    pub files: usize,
    /// Their mean length in letters.
    pub length: u64,
    /// How far a length may lie from the mean, as a share of it.
    pub length_spread: f64,
    /// The share of letters in which two sequences differ. With `input`, only the prediction uses it.
    pub divergence: f64,
    /// A FASTA file to compare instead, or a folder of them. They may be gzipped.
    pub input: Option<PathBuf>,
    /// Who decides which processor gets which files and pairs.
    pub planner: Planner,
    /// What the planner takes a pair to cost.
    pub cost: Cost,
    /// Scales the length of the `covering` search.
    pub effort: f64,
    /// How long `branch-and-bound` may search. It is counted in steps, so that plans repeat.
    pub time_limit: Seconds,
    /// The most that the plan may store on one processor, when there are several.
    pub disk: Option<Bytes>,
    /// Whether every pair must be able to run without any one processor.
    pub survive: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            files: 32,
            length: 2000,
            length_spread: 0.0,
            divergence: 0.1,
            input: None,
            planner: Planner::Covering,
            cost: Cost::Product,
            effort: 1.0,
            time_limit: Seconds(1.0),
            disk: None,
            survive: false,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        // The formulas take any number of files, so the upper limit waits for a run.
        check_count(self.files.min(MOST_FILES), MOST_FILES, "files")
            .map_err(|e| e.or_setting("kernel.files"))?;
        for (key, value, least, most) in [
            ("length", self.length as f64, 1.0, LONGEST as f64),
            ("length_spread", self.length_spread, 0.0, 1.0),
            ("divergence", self.divergence, 0.0, 1.0),
        ] {
            if !(least..=most).contains(&value) {
                return Err(Error::setting(
                    format!("kernel.{key}"),
                    format!("`{key}` is out of range"),
                )
                .help(format!("use from {least} to {most}")));
            }
        }
        Ok(())
    }

    pub(super) fn request(&self, seed: u64) -> Request {
        let Self { planner, effort, time_limit, survive, .. } = *self;
        let disk = self.disk.map(|disk| disk.0 as u64);
        Request { planner, seed, effort, time_limit, disk, survive }
    }
}
