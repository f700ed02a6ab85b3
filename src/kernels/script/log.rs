//! What scripts print, shown on standard error in an order that does not depend on scheduling.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

const LONGEST_LINE: usize = 400;
/// The lines of one run, which its processors share equally.
const LINES: usize = 100_000;
const LINES_OF_A_PROCESSOR: usize = 20;

/// `text`, cut short and without what a terminal would obey.
pub(super) fn one_line(text: &str) -> String {
    let shown = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line: String = shown.take(LONGEST_LINE).collect();
    line.extend(text.chars().nth(LONGEST_LINE).map(|_| '…'));
    line
}

/// What a processor is to note down.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub prints: bool,
    pub messages: bool,
    pub lines: usize,
}

pub(super) struct Log {
    prints: bool,
    messages: bool,
    /// Under MPI no process sees the others' lines, so none waits for them.
    at_once: bool,
    book: Mutex<Book>,
}

#[derive(Default)]
struct Book {
    processors: usize,
    /// The processor counts that have had their say, so that repeats are silent.
    heard: BTreeSet<usize>,
    /// The superstep, the processor and the text.
    lines: Vec<(u64, usize, String)>,
}

impl Log {
    pub fn new(prints: bool, messages: bool, at_once: bool) -> Self {
        Self { prints, messages, at_once, book: Mutex::default() }
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, processors: usize) {
        self.book().processors = processors;
    }

    pub fn wanted(&self, processors: usize) -> Wanted {
        let first = !self.book().heard.contains(&processors);
        Wanted {
            prints: first && self.prints,
            messages: first && self.messages,
            lines: (LINES / processors).max(LINES_OF_A_PROCESSOR),
        }
    }

    pub fn add(&self, superstep: u64, pid: usize, lines: Vec<String>) {
        if lines.is_empty() {
            return;
        }
        let mut book = self.book();
        book.lines.extend(lines.into_iter().map(|line| (superstep, pid, line)));
        if self.at_once {
            book.show(false);
        }
    }

    /// Forgets the lines of a run that nobody asked for.
    pub fn discard(&self) {
        self.book().lines.clear();
    }

    pub fn finish(&self) {
        let mut book = self.book();
        book.show(true);
        let processors = book.processors;
        book.heard.insert(processors);
    }
}

impl Book {
    fn show(&mut self, heading: bool) {
        if self.lines.is_empty() {
            return;
        }
        self.lines.sort_by_key(|&(superstep, pid, _)| (superstep, pid));
        let mut text = if heading { format!("p = {}:\n", self.processors) } else { String::new() };
        for (superstep, pid, line) in self.lines.drain(..) {
            text += &format!("[processor {pid}, superstep {superstep}] {line}\n");
        }
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// The lines of a run that failed are the ones most wanted.
impl Drop for Log {
    fn drop(&mut self) {
        self.book().show(true);
    }
}
