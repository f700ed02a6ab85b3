//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, or a kernel or check that failed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Error(Box<Details>);

#[derive(Clone, Serialize, Deserialize)]
struct Details {
    status: u8,
    message: String,
    place: Option<Place>,
    setting: Option<String>,
    help: Option<String>,
    /// A text that the place will hold, and the bytes of it that are at fault.
    part: Option<(String, Range<usize>)>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Place {
    Named(String),
    Line { origin: String, line: usize },
    Excerpt { origin: String, line: usize, text: String, span: Range<usize> },
}

impl Error {
    fn new(status: u8, message: String) -> Self {
        let (place, setting, help, part) = (None, None, None, None);
        Self(Box::new(Details { status, message, place, setting, help, part }))
    }

    /// Something that the user gave is wrong. The command exits with 2.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(2, message.into())
    }

    /// A kernel or a check failed. The command exits with 1.
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(1, message.into())
    }

    /// The scenario's `key`, such as `kernel.keys`, has a bad value. The error points at its line.
    pub fn setting(key: impl Into<String>, message: impl Into<String>) -> Self {
        let mut error = Self::input(message);
        error.0.setting = Some(key.into());
        error
    }

    /// Adds the remedy.
    #[must_use]
    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        self.0.help = Some(remedy.into());
        self
    }

    /// Names the file at fault.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display().to_string())
    }

    /// Names the file at fault and its line, counted from 1.
    #[must_use]
    pub fn at_line(mut self, path: &Path, line: usize) -> Self {
        let origin = path.display().to_string();
        if self.0.part.is_some() {
            return self.at(format!("{origin}:{line}"));
        }
        self.0.place = Some(Place::Line { origin, line });
        self
    }

    /// Names a place that is no file, such as a command-line argument.
    pub(crate) fn at(mut self, place: String) -> Self {
        if let Some((text, span)) = self.0.part.take() {
            return self.at_span(&place, &text, span);
        }
        self.0.place = Some(Place::Named(place));
        self
    }

    /// Narrows the place that is given later to the bytes `span` of the `text` that it holds.
    pub(crate) fn within(mut self, text: &str, span: Range<usize>) -> Self {
        self.0.part = Some((text.to_owned(), span));
        self
    }

    /// Underlines the bytes `span` of `text`, which came from `origin`.
    pub(crate) fn at_span(mut self, origin: &str, text: &str, span: Range<usize>) -> Self {
        let narrowed = self.0.part.take().and_then(|(part, inner)| {
            let start = span.start + text.get(span.clone())?.rfind(&part)?;
            Some(start + inner.start..start + inner.end)
        });
        let span = narrowed.unwrap_or(span);
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(span.end.clamp(start, line_end));
        self.0.place = Some(Place::Excerpt {
            origin: origin.to_owned(),
            line: text[..start].matches('\n').count() + 1,
            text: text[line_start..line_end].to_owned(),
            span: start - line_start..end - line_start,
        });
        self
    }

    /// Suggests the nearest of `known` to the misspelt `word`, or else lists them all.
    pub(crate) fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let lower = word.to_lowercase();
        let distance = |name: &str| strsim::damerau_levenshtein(&lower, &name.to_lowercase());
        match known.iter().min_by_key(|name| distance(name)) {
            Some(name) if distance(name) <= (word.len() / 3).max(1) => {
                self.help(format!("did you mean `{name}`?"))
            }
            Some(_) => self.help(format!("use one of: {}", known.join(", "))),
            None => self,
        }
    }

    /// Passes on how a user's program ended, as a shell would.
    pub(crate) fn with_status(mut self, status: std::process::ExitStatus) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&status);
        #[cfg(not(unix))]
        let signal: Option<i32> = None;
        self.0.status =
            status.code().or(signal.map(|signal| 128 + signal)).map_or(1, |code| code as u8).max(1);
        self
    }

    /// Says in which circumstances the error arose.
    pub(crate) fn context(mut self, circumstance: impl fmt::Display) -> Self {
        self.0.message = format!("{circumstance}: {}", self.0.message);
        self
    }

    /// Blames the scenario's `key`, unless the error already has a line to point at.
    pub(crate) fn or_setting(mut self, key: &str) -> Self {
        self.0.setting.get_or_insert_with(|| key.to_owned());
        self
    }

    /// Blames the scenario's `key`, whichever was blamed before.
    pub(crate) fn for_setting(mut self, key: &str) -> Self {
        self.0.setting = Some(key.to_owned());
        self
    }

    /// The scenario key whose line is still to be found.
    pub(crate) fn unplaced_setting(&self) -> Option<&str> {
        self.0.setting.as_deref().filter(|_| self.0.place.is_none())
    }

    /// What went wrong, without the place and the remedy.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn remedy(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The origin and the number of the line at fault, if one is.
    pub(crate) fn line(&self) -> Option<(&str, usize)> {
        match self.0.place.as_ref()? {
            Place::Line { origin, line } | Place::Excerpt { origin, line, .. } => {
                Some((origin, *line))
            }
            Place::Named(_) => None,
        }
    }

    /// 2 for bad input, 1 for a failed kernel or check.
    pub fn exit_status(&self) -> u8 {
        self.0.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, place, help, .. } = &*self.0;
        match place {
            Some(Place::Excerpt { origin, line, text, span }) => {
                let excerpt = Snippet::source(text.as_str())
                    .path(origin.as_str())
                    .line_start(*line)
                    .annotation(AnnotationKind::Primary.span(span.clone()));
                let report = Level::ERROR.primary_title(message.as_str()).element(excerpt);
                write!(out, "{}", Renderer::plain().render(&[report]))?;
            }
            Some(Place::Named(place)) => write!(out, "error: {message}\n --> {place}")?,
            Some(Place::Line { origin, line }) => {
                write!(out, "error: {message}\n --> {origin}:{line}")?;
            }
            None => write!(out, "error: {message}")?,
        }
        help.iter().try_for_each(|remedy| write!(out, "\nhelp: {remedy}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

/// The start of a user's `text`, in backticks and safe to print in a message.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown: String =
        text.chars().take(SHOWN).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    format!("`{shown}`")
}
