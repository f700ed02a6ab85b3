//! The arguments that every command on a scenario takes.

use std::path::{Path, PathBuf};

use super::terminal;
use crate::error::{Error, Result};
use crate::files::embedded;
use crate::host::IN_BROWSER;
use crate::kernels::Kind;
use crate::scenario::Scenario;

#[derive(clap::Args)]
pub(super) struct ScenarioArgs {
    /// A scenario file, or a results.json to repeat
    pub scenario: PathBuf,
    /// The folder to write to [default: reports/<scenario name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Change a key of the scenario, such as kernel.keys=1000000
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Print the results as JSON in place of the table
    #[arg(long)]
    pub json: bool,
    /// How many of this machine's threads to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ScenarioArgs {
    /// Reads the scenario, and tells what the user should know of how it was read.
    pub fn read(&self, kinds: &[Kind]) -> Result<Scenario> {
        let scenario = self.read_quietly(kinds)?;
        scenario.remarks().iter().for_each(|remark| terminal::tell(format_args!("note: {remark}")));
        if IN_BROWSER && self.threads.is_some_and(|threads| threads > 1) {
            terminal::tell("note: a browser has one thread, which gives the same results");
        }
        Ok(scenario)
    }

    pub fn read_quietly(&self, kinds: &[Kind]) -> Result<Scenario> {
        if !self.scenario.exists() {
            let stem = self.scenario.file_stem().unwrap_or_default();
            let example =
                embedded::toml_in("scenarios/").map(|(name, _)| name).find(|name| stem == *name);
            return Err(Error::input(format!(
                "there is no scenario file {}",
                self.scenario.display()
            ))
            .help(match example {
                Some(name) => format!("`superstep new {name}` writes {name}.toml in this folder"),
                None => "check the path; `superstep new` lists examples to start from".to_owned(),
            }));
        }
        self.threads().into_iter().for_each(crate::parallel::limit);
        // A recorded program and its recording lie beside their scenario.
        let beside = self.scenario.with_extension("toml");
        let is_other = self.scenario.extension().is_none_or(|ending| ending == "trace");
        Scenario::read(&self.scenario, &self.set, kinds).map_err(|error| {
            match is_other && beside.is_file() {
                true => error.help(format!("did you mean {}?", beside.display())),
                false => error,
            }
        })
    }

    /// The scenario and its `--set` arguments, for a command that the user can paste.
    pub fn repeated(&self) -> String {
        let sets =
            self.set.iter().map(|set| format!(" --set {}", terminal::argument(Path::new(set))));
        [terminal::argument(&self.scenario)].into_iter().chain(sets).collect()
    }

    pub fn threads(&self) -> Option<usize> {
        self.threads.filter(|_| !IN_BROWSER).map(usize::from)
    }

    /// The report's folder.
    pub fn out(&self, scenario: &Scenario) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("reports").join(&scenario.name))
    }
}
