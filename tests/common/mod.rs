//! Runs the real binary in an empty folder.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("no signal ends it"), stdout, stderr }
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_superstep"));
        command.current_dir(self.0.path()).args(arguments).output().unwrap().into()
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, arguments: &[&str]) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{arguments:?}: {}", outcome.stderr);
        outcome.stdout
    }

    /// The results of `scenario`, saved as `s.toml`, with each of `sets` as a `--set`.
    pub fn simulate(&self, scenario: &str, sets: &[&str]) -> Value {
        self.write("s.toml", scenario);
        let mut arguments = vec!["simulate", "s.toml", "--json"];
        arguments.extend(sets.iter().flat_map(|set| ["--set", set]));
        serde_json::from_str(&self.ok(&arguments)).unwrap()
    }

    /// The message with which `simulate` refuses `scenario` as bad input.
    pub fn refusal(&self, scenario: &str) -> String {
        let outcome = self.write("s.toml", scenario).run(&["simulate", "s.toml"]);
        assert_eq!(outcome.status, 2, "{scenario}\n{}{}", outcome.stdout, outcome.stderr);
        outcome.stderr
    }
}

pub fn runs(results: &Value) -> &[Value] {
    results["runs"].as_array().unwrap()
}

pub fn supersteps(run: &Value) -> &[Value] {
    run["supersteps"].as_array().unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{found} is not within {share} of {expected}"
    );
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    let unwrapped = text.replace('\n', " ");
    for part in parts {
        assert!(unwrapped.contains(part), "`{part}` is not in:\n{text}");
    }
}
