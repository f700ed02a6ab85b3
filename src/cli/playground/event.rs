//! What a command tells the page while it runs: a line of JSON for each event.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Error;
use crate::host::IN_BROWSER;

/// The page's worker provides it.
const DEVICE: &str = "/dev/page";

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub(in crate::cli) enum Event<'a> {
    Progress {
        done: usize,
        total: usize,
        next: &'a str,
    },
    /// Files that are the user's from now on. All else that a command writes is a result.
    Sources {
        paths: Vec<PathBuf>,
    },
    /// The arguments of a command to try next.
    Next {
        command: &'a str,
    },
    Error {
        message: &'a str,
        help: Option<&'a str>,
        file: Option<&'a str>,
        line: Option<usize>,
    },
}

impl<'a> Event<'a> {
    pub fn sources(folder: &Path, names: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        Self::Sources { paths: names.into_iter().map(|name| folder.join(name)).collect() }
    }

    pub fn error(error: &'a Error) -> Self {
        let (file, line) = error.line().unzip();
        Self::Error { message: error.message(), help: error.remedy(), file, line }
    }

    pub fn send(&self) {
        if IN_BROWSER
            && let Ok(line) = serde_json::to_string(self)
            && let Ok(mut page) = File::options().write(true).open(DEVICE)
        {
            let _ = writeln!(page, "{line}");
        }
    }
}
