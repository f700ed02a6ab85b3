//! Text broken into lines.

use super::font::{pitch, width};

/// No real label is longer.
const MOST_LETTERS: usize = 300;

pub(super) struct Block {
    pub text: String,
    pub size: i32,
}

/// The pieces of `text` between which a line may end.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive("::").flat_map(|part| part.split_inclusive([' ', '-', '_', '/']))
}

impl Block {
    /// Breaks between words or, failing that, anywhere, so that no line exceeds `room`.
    pub fn wrapped(text: &str, size: i32, room: i32) -> Self {
        let printable =
            |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
        let text: String = text.chars().take(MOST_LETTERS).map(printable).collect();
        let (mut rest, mut lines) = (text.as_str(), Vec::new());
        while !rest.is_empty() {
            let fits = |end: &usize| width(rest[..*end].trim_end(), size) <= room;
            let letters = || rest.char_indices().map(|(at, letter)| at + letter.len_utf8());
            let words = words(rest).scan(0, |end, word| {
                *end += word.len();
                Some(*end)
            });
            let end = Some(rest.len())
                .filter(fits)
                .or_else(|| words.take_while(fits).last())
                .or_else(|| letters().take_while(fits).last().or(letters().next()));
            let (line, later) = rest.split_at(end.unwrap_or(rest.len()));
            lines.push(line.trim_end());
            rest = later;
        }
        Self { text: lines.join("\n"), size }
    }

    /// On fewer lines if a quarter less of `size` allows that.
    pub fn fitted(text: &str, size: i32, room: i32) -> Self {
        let [large, small] = [size, size * 3 / 4].map(|size| Self::wrapped(text, size, room));
        if small.lines() < large.lines() { small } else { large }
    }

    pub fn lines(&self) -> i32 {
        self.text.lines().count() as i32
    }

    pub fn width(&self) -> i32 {
        self.text.lines().map(|line| width(line, self.size)).max().unwrap_or(0)
    }

    pub fn height(&self) -> i32 {
        self.lines() * pitch(self.size)
    }
}
