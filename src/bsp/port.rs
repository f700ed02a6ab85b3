//! The narrow back end of the handle. An engine empties its outbox and fills its inbox.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::Layout;
use super::post::{Envelope, Post, Word};
use crate::trace::{Resource, Role};

/// What the processors of one port have handed in since the last sync.
#[derive(Default)]
pub(crate) struct Outbox {
    pub payload: Vec<Word>,
    /// In order of sender, then sending.
    pub envelopes: Vec<Envelope>,
    /// The superstep's name, and the first processor to give one.
    pub name: Option<(u32, String)>,
    pub role: Role,
    /// Each processor that registered or deregistered, with a hash of its calls.
    pub registrations: Vec<(u32, u64)>,
}

/// The `Rc` spares each processor an atomic update of a count that other threads use too.
pub(crate) type Inbox = Rc<Arc<Post>>;

/// How an engine times work, so that the handle can leave things out of it.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch {
    /// Seconds since some fixed moment.
    pub now: fn() -> f64,
    /// Whether the run is real, so that the host's disk and the engine's own upkeep count too.
    pub real: bool,
}

/// Shared by all the processors that one thread runs, one after another.
pub(crate) struct Port {
    pub layout: Layout,
    pub output: Option<PathBuf>,
    pub stopwatch: Option<Stopwatch>,
    pub outbox: RefCell<Outbox>,
    pub inbox: RefCell<Option<Inbox>>,
    /// What the running processor has used.
    pub tally: RefCell<Vec<(Resource, f64)>>,
    /// Seconds that the running processor has spent off the clock, and in how many spells.
    pub excused: Cell<(f64, u32)>,
    /// Whether the running processor stopped in `sync`.
    pub in_sync: Cell<bool>,
    /// Whether it is writing puts: a fault then belongs to the superstep that has just ended.
    pub landing: Cell<bool>,
}

impl Port {
    pub fn new(layout: Layout, output: Option<PathBuf>, stopwatch: Option<Stopwatch>) -> Self {
        Self {
            layout,
            output,
            stopwatch,
            outbox: RefCell::default(),
            inbox: RefCell::default(),
            tally: RefCell::default(),
            excused: Cell::default(),
            in_sync: Cell::default(),
            landing: Cell::default(),
        }
    }

    pub fn charge(&self, resource: Resource, amount: f64) {
        if amount == 0.0 {
            return;
        }
        let mut tally = self.tally.borrow_mut();
        match tally.iter_mut().find(|(known, _)| *known == resource) {
            Some((_, total)) => *total += amount,
            None => tally.push((resource, amount)),
        }
    }

    /// Runs `action` on the clock in a real run, and off it in a simulated one.
    pub fn excuse_if_simulated<R>(&self, action: impl FnOnce() -> R) -> R {
        if self.stopwatch.is_some_and(|stopwatch| stopwatch.real) {
            action()
        } else {
            self.excuse(action)
        }
    }

    pub fn excuse<R>(&self, action: impl FnOnce() -> R) -> R {
        let Some(Stopwatch { now, .. }) = self.stopwatch else { return action() };
        let (seconds, spells) = self.excused.get();
        let start = now();
        let result = action();
        self.excused.set((seconds + now() - start, spells + 1));
        result
    }
}
