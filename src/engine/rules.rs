//! The rules that processors must keep between them, checked at every sync.

use serde::{Deserialize, Serialize};

use super::worker::{Failure, Round};
use crate::error::{Error, Result};
use crate::limits;
use crate::trace::{Resource, Role};
use crate::units::grouped;

/// The part of a round that concerns all processors. Those of several workers fold into one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Status {
    name: Option<(u32, String)>,
    pub role: Role,
    synced: Option<u32>,
    ended: Option<u32>,
    failure: Option<Failure>,
    first_sender: Option<u32>,
    messages: usize,
    registrations: Vec<(u32, u64)>,
    /// Whether any processor counted work or used a disk.
    counted: bool,
}

/// What follows a round that broke no rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Superstep,
    /// All have ended, after work that makes a last superstep.
    End,
    /// All have ended straight after a sync.
    EndUnseen,
}

impl Status {
    pub fn of(round: &mut Round) -> Self {
        Self {
            name: round.outbox.name.take(),
            role: round.outbox.role,
            synced: round.synced,
            ended: round.ended,
            failure: round.failure.take(),
            first_sender: round.outbox.envelopes.first().map(|envelope| envelope.from),
            messages: round.outbox.envelopes.len(),
            registrations: std::mem::take(&mut round.outbox.registrations),
            counted: round.usage.iter().any(|usage| usage.resource != Resource::Cpu),
        }
    }

    /// The lowest processor speaks for all, so that errors do not depend on scheduling.
    pub fn merge(mut self, other: Self) -> Self {
        fn first<T>(a: Option<T>, b: Option<T>, processor: fn(&T) -> u32) -> Option<T> {
            a.into_iter().chain(b).min_by_key(processor)
        }
        self.registrations.extend(other.registrations);
        Self {
            name: first(self.name, other.name, |name| name.0),
            role: self.role.max(other.role),
            synced: first(self.synced, other.synced, |pid| *pid),
            ended: first(self.ended, other.ended, |pid| *pid),
            failure: first(self.failure, other.failure, |failure| failure.processor),
            first_sender: first(self.first_sender, other.first_sender, |pid| *pid),
            messages: self.messages + other.messages,
            registrations: self.registrations,
            counted: self.counted || other.counted,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|(_, name)| name.as_str())
    }

    /// Judges the round as part of superstep `index`, of at most `most`.
    pub fn judge(&mut self, processors: usize, index: usize, most: u64) -> Result<Next> {
        let landing = self.failure.as_ref().is_some_and(|failure| failure.landing);
        self.breach(processors, index, most).map_err(|(processor, error)| {
            let name =
                self.name().filter(|_| !landing).map_or(String::new(), |name| format!(" ({name})"));
            let index = index - usize::from(landing);
            error.context(format_args!("processor {processor}, superstep {index}{name}"))
        })
    }

    fn breach(&mut self, processors: usize, index: usize, most: u64) -> Result<Next, (u32, Error)> {
        let broken = |processor, what: String, remedy: &str| {
            Err((processor, Error::failed(what).help(remedy)))
        };
        if let Some(failure) = self.failure.take() {
            return Err((failure.processor, failure.error));
        }
        match (self.synced, self.ended, self.first_sender) {
            (Some(synced), Some(ended), _) => broken(
                ended,
                format!("it ended while processor {synced} called sync"),
                "every processor must sync the same number of times",
            ),
            (None, _, Some(sender)) => broken(
                sender,
                "it sent data after its last sync, so nobody can receive it".to_owned(),
                "sync once more, on every processor",
            ),
            (None, ..) if self.name.is_some() || self.counted || index == 0 => Ok(Next::End),
            (None, ..) => Ok(Next::EndUnseen),
            (Some(synced), ..) if index as u64 >= most => broken(
                synced,
                format!("it is still syncing after {} supersteps", grouped(most)),
                "look for a loop that never ends, or raise `max_supersteps` in the scenario",
            ),
            (_, _, Some(sender)) if self.messages > limits::MESSAGES => broken(
                sender,
                format!("a superstep may have at most {} messages", grouped(limits::MESSAGES)),
                "send fewer and larger messages",
            ),
            _ => match self.odd_registration(processors) {
                Some(processor) => broken(
                    processor,
                    "its registrations differ from those of processor 0".to_owned(),
                    "all processors must register and deregister the same types in the same order",
                ),
                None => Ok(Next::Superstep),
            },
        }
    }

    fn odd_registration(&mut self, processors: usize) -> Option<u32> {
        self.registrations.sort_unstable();
        let &(first, calls) = self.registrations.first()?;
        if first != 0 {
            return Some(first);
        }
        (0..processors as u32)
            .find(|&pid| self.registrations.get(pid as usize) != Some(&(pid, calls)))
    }
}
