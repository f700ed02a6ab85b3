//! Why a figure may be wrong, by how much, and what would settle it. A doubt travels with its figure.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A smaller share of the time is not worth a sentence.
const NOTABLE: f64 = 0.01;
/// Times within this share of each other count as the same.
const TIE: f64 = 5e-3;

/// A reason why the real time may differ from the simulated one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub(crate) kind: Kind,
    /// What is doubted.
    pub sentence: String,
    /// The share of the time that is in doubt, where that is known.
    pub share: Option<f64>,
    /// What would settle it.
    pub remedy: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// Calls that the replay gives no time.
    Unpriced,
    /// Work that the recording machine made longer.
    Crowded,
    /// What SimGrid's trace does not tell.
    Lost,
    /// Work too short for the clock.
    Brief,
    /// The recording has too few processor counts for the question.
    Range,
    /// Wildcards that had to match as they were recorded.
    Order,
    /// Cores that may slow one another on their memory bus.
    MemoryBus,
    /// Figures that the model assumes rather than measures.
    Assumed,
    /// Links faster than those that the simulator was held against.
    Unvalidated,
    /// What formulas leave out, or take for granted.
    Formulas,
    /// Choices that `advise` did not simulate.
    Search,
    /// A real run that sent other messages than the simulated one.
    Mismatch,
}

impl Kind {
    /// How much of its share the real time may lie below and above the simulated one. A kind that
    /// only says what a figure rests on has neither.
    fn reach(self) -> [f64; 2] {
        match self {
            Self::Unpriced | Self::MemoryBus => [0.0, 1.0],
            Self::Crowded => [-1.0, 0.0],
            Self::Brief => [-1.0, 1.0],
            _ => [0.0; 2],
        }
    }
}

impl Doubt {
    pub(crate) fn new(kind: Kind, sentence: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { kind, sentence: sentence.into(), share: None, remedy: remedy.into() }
    }

    /// The doubt with its `share` of the time, unless that is too small to matter.
    pub(crate) fn sized(self, share: f64) -> Option<Self> {
        (share >= NOTABLE && share.is_finite()).then_some(Self { share: Some(share), ..self })
    }

    /// A verdict's words for a `question` that this doubt leaves open.
    pub(crate) fn leaves_open(&self, question: &str) -> String {
        let subject = match self.kind {
            Kind::Unpriced => "calls that take no time",
            Kind::MemoryBus => "the memory bus",
            _ => "the timing of the work",
        };
        let remedy = &self.remedy;
        format!(
            "This simulation cannot tell {question}: the doubt about {subject} is too large. To settle it, {remedy}."
        )
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.share.map_or(String::new(), |share| {
            let (amount, times) =
                (crate::units::percent(share), crate::units::significant(1.0 + share));
            match self.kind.reach() {
                [0.0, 0.0] => format!(" That bears on {amount} of the time."),
                [0.0, _] if share >= 1.0 => format!(" The run may take {times} times as long."),
                [0.0, _] => format!(" The run may take {amount} longer."),
                [_, 0.0] => format!(" The run may take {amount} less."),
                _ => format!(" The time may be {amount} off."),
            }
        });
        write!(out, "{}{size} To settle it, {}.", self.sentence, self.remedy)
    }
}

/// The largest of each kind, and of equals the first. Kinds that weigh most come first.
pub(crate) fn once<'a>(doubts: impl IntoIterator<Item = &'a Doubt>) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(doubts);
    let size = |doubt: &Doubt| doubt.share.unwrap_or(0.0);
    doubts.sort_by(|a, b| a.kind.cmp(&b.kind).then(size(b).total_cmp(&size(a))));
    // Those without a size do not stand for one another.
    doubts.dedup_by(|a, b| a.kind == b.kind && (b.share.is_some() || a.sentence == b.sentence));
    doubts.into_iter().cloned().collect()
}

/// A time with all that is unsure about it.
#[derive(Clone, Copy)]
pub(crate) struct Timed<'a> {
    pub seconds: f64,
    pub ci95: f64,
    pub doubts: &'a [Doubt],
}

/// How two times stand to each other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order<'a> {
    Faster,
    Slower,
    /// They are equal, or their intervals overlap.
    Tie,
    /// This doubt could turn them round.
    Open(&'a Doubt),
}

impl<'a> Timed<'a> {
    /// The least and the most that it takes if `doubt` holds. A doubt of one kind has one cause,
    /// so it moves all times that have it the same way, each by its own share.
    pub fn if_so(&self, doubt: &Doubt) -> [f64; 2] {
        let own = self.doubts.iter().find(|own| own.kind == doubt.kind);
        let share = own.and_then(|own| own.share).unwrap_or(0.0);
        doubt.kind.reach().map(|reach| self.seconds * (1.0 + reach * share).max(0.0))
    }

    pub fn against(&self, other: &Self) -> Order<'a> {
        let lead = other.seconds - self.seconds;
        if lead.abs() <= (self.ci95 + other.ci95).max(TIE * self.seconds) {
            return Order::Tie;
        }
        let turns = |doubt: &&Doubt| {
            self.if_so(doubt)
                .iter()
                .zip(other.if_so(doubt))
                .any(|(own, its)| (its - own) * lead <= 0.0)
        };
        match self.doubts.iter().chain(other.doubts).find(turns) {
            Some(doubt) => Order::Open(doubt),
            None if lead > 0.0 => Order::Faster,
            None => Order::Slower,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubt(kind: Kind, share: f64) -> Vec<Doubt> {
        Vec::from_iter(Doubt::new(kind, "", "").sized(share))
    }

    #[test]
    fn a_lead_counts_only_beyond_the_intervals_and_the_doubts() {
        let timed = |seconds, ci95, doubts| Timed { seconds, ci95, doubts };
        let (small, large) = (doubt(Kind::Unpriced, 0.1), doubt(Kind::Unpriced, 0.3));
        let slower = timed(12.0, 0.0, &[]);
        assert!(timed(10.0, 1.9, &[]).against(&slower) == Order::Faster);
        assert!(timed(10.0, 2.1, &[]).against(&slower) == Order::Tie);
        assert!(timed(10.0, 0.0, &small).against(&slower) == Order::Faster);
        assert!(timed(10.0, 0.0, &large).against(&slower) == Order::Open(&large[0]));
        // 13 against 13.2: the same cause lengthens both.
        assert!(timed(10.0, 0.0, &large).against(&timed(12.0, 0.0, &small)) == Order::Faster);
        let assumed = doubt(Kind::Assumed, 0.9);
        assert!(slower.against(&timed(10.0, 0.0, &assumed)) == Order::Slower);
    }

    #[test]
    fn each_kind_is_shown_once_and_only_if_it_matters() {
        let all = [doubt(Kind::Brief, 0.1), doubt(Kind::Unpriced, 0.001), doubt(Kind::Brief, 0.2)];
        assert_eq!(once(all.iter().flatten()), doubt(Kind::Brief, 0.2));
    }
}
