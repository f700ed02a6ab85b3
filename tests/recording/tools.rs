//! Builds the programs in `programs/`, and records them.

use std::process::Command;

use serde_json::Value;

use crate::common::Folder;

pub fn source(name: &str) -> String {
    format!("{}/tests/recording/programs/{name}", env!("CARGO_MANIFEST_DIR"))
}

impl Folder {
    /// With the BSPlib program `steps`.
    pub fn with_steps() -> Self {
        let folder = Self::new();
        folder.ok(&["cc", "-O1", "-o", "steps", &source("steps.c")]);
        folder
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(""));
        command
    }

    /// What `record` says on standard error.
    pub fn record(&self, processors: &str, words: &[&str]) -> String {
        let outcome = self.run(&[&["record", "--processors", processors], words].concat());
        assert_eq!(outcome.status, 0, "{words:?}: {}", outcome.stderr);
        outcome.stderr
    }

    /// The results of the recording `name`.
    pub fn replay(&self, name: &str, sets: &[&str]) -> Value {
        self.simulate(&self.read(&format!("{name}.toml")), sets)
    }
}
