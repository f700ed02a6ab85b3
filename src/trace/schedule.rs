//! The record of a run without barriers: each rank's calls, in its own order.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Collective, Library};
use crate::error::Error;

/// The communicator of all ranks.
pub(crate) const WORLD: u32 = 0;

/// Names what a rank has started and can wait for. Each rank numbers its own, and keeps
/// the numbers small by using them again. Operations that share one are waited for together.
pub(crate) type Request = u32;
/// In place of a request: the call returns when it is complete.
pub(crate) const BLOCKING: Request = 0;
/// In place of a request: nobody waits for it.
pub(crate) const DETACHED: Request = 1;
pub(crate) const FIRST_REQUEST: Request = 2;

/// When a send needs its receiver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mode {
    /// If it is large.
    Standard,
    Synchronous,
    Buffered,
    /// A flow of a superstep, made of so many messages. It waits for its receive, with no handshake.
    Flow(u64),
}

/// The bytes of a collective.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sizes {
    /// Each rank's block; in a broadcast, a reduction or a scan, the whole buffer. Ranks other
    /// than the root of a `gatherv` or a `scatterv` give their own block.
    Equal(u64),
    /// One of the schedule's lists, with a size for each member. That of an `alltoallv` has the
    /// sizes sent, then those received.
    Listed(u32),
}

/// One rank's part in a collective.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Arguments {
    pub kind: Collective,
    pub communicator: u32,
    /// A rank within the communicator.
    pub root: u32,
    pub sizes: Sizes,
    /// The bytes of one element, below which a reduction cannot be split.
    pub element: u32,
    /// Whether a reduction's operator is the user's own.
    pub custom: bool,
}

impl Arguments {
    /// On all ranks, from rank 0, in single bytes.
    pub fn new(kind: Collective, sizes: Sizes) -> Self {
        Self { kind, communicator: WORLD, root: 0, sizes, element: 1, custom: false }
    }
}

/// What a rank does. Peers are ranks of the world, whatever the communicator.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action {
    /// Seconds of work at `speed = 1`.
    Work(f64),
    Flops(f64),
    /// Seconds that pass on any machine.
    Sleep(f64),
    Send(Send, Request),
    Receive(Receive, Request),
    Collective(Arguments, Request),
    /// Returns at once if nothing is under way for the request.
    Wait(Request),
    /// Completes the request after so many seconds, as a disk does.
    Timer(f64, Request),
    /// All ranks go on so many seconds after the last has arrived.
    Gate(f64),
    /// Ends a superstep, in a schedule that was made from supersteps.
    Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Send {
    pub to: u32,
    pub tag: u32,
    pub communicator: u32,
    pub bytes: u64,
    pub mode: Mode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receive {
    /// Of a wildcard, these are what it matched when it was recorded, if that is known.
    pub from: Option<u32>,
    pub tag: Option<u32>,
    pub communicator: u32,
    pub any_source: bool,
    pub any_tag: bool,
}

impl Receive {
    pub fn exactly(from: u32, tag: u32, communicator: u32) -> Self {
        Self { from: Some(from), tag: Some(tag), communicator, any_source: false, any_tag: false }
    }
}

/// Where a call was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Site {
    /// The number of its name in the schedule.
    pub name: u32,
    /// Its line in the rank's file.
    pub line: u32,
}

/// Like a trace, it holds no payload and no network time.
#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// Each rank's calls in postcard's variable-length code: about 14 bytes a call.
    calls: Vec<Vec<u8>>,
    names: Numbered<str>,
    sizes: Numbered<[u64]>,
    /// The members of each communicator, in the order of their ranks in it.
    pub communicators: Vec<Arc<[u32]>>,
    /// Each rank's file, if the calls were read from text.
    pub files: Vec<Arc<Path>>,
    /// The MPI library that ran the program, if that is known.
    pub library: Option<Library>,
    /// Whether its `Mark`s say where supersteps end.
    pub marked: bool,
    wildcards: bool,
}

impl Schedule {
    pub fn new(ranks: usize) -> Self {
        let communicators = vec![(0..ranks as u32).collect()];
        let mut schedule =
            Self { calls: vec![Vec::new(); ranks], communicators, ..Self::default() };
        schedule.add_name("start");
        schedule
    }

    pub fn ranks(&self) -> usize {
        self.calls.len()
    }

    /// The number by which a `Site` gives `name`.
    pub fn add_name(&mut self, name: &str) -> u32 {
        self.names.number(name)
    }

    pub fn names(&self) -> &[Arc<str>] {
        &self.names.items
    }

    pub fn add_sizes(&mut self, sizes: &[u64]) -> Sizes {
        Sizes::Listed(self.sizes.number(sizes))
    }

    pub fn sizes(&self, list: u32) -> &Arc<[u64]> {
        &self.sizes.items[list as usize]
    }

    /// Whether any receive leaves its source or its tag open.
    pub fn has_wildcards(&self) -> bool {
        self.wildcards
    }

    /// Adds a call to the end of `rank`'s.
    pub fn push(&mut self, rank: usize, site: Site, action: Action) {
        self.wildcards |=
            matches!(action, Action::Receive(receive, _) if receive.any_source || receive.any_tag);
        let calls = std::mem::take(&mut self.calls[rank]);
        self.calls[rank] =
            postcard::to_extend(&(site, action), calls).expect("memory can be written");
    }

    pub fn calls(&self, rank: usize) -> Calls<'_> {
        Calls(&self.calls[rank])
    }

    /// Points `error` at a call.
    pub fn blame(&self, error: Error, rank: u32, site: Site) -> Error {
        match self.files.get(rank as usize) {
            Some(file) => error.at_line(file, site.line as usize),
            None => error,
        }
    }
}

/// The calls that a rank has still to make.
#[derive(Clone, Default)]
pub(crate) struct Calls<'a>(&'a [u8]);

impl Calls<'_> {
    /// Tells this place in a rank's calls from every other.
    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

impl Iterator for Calls<'_> {
    type Item = (Site, Action);

    fn next(&mut self) -> Option<Self::Item> {
        let (call, rest) = postcard::take_from_bytes(self.0).ok()?;
        self.0 = rest;
        Some(call)
    }
}

/// One copy of each distinct item, numbered in order of appearance.
#[derive(Debug)]
pub(crate) struct Numbered<T: ?Sized> {
    pub items: Vec<Arc<T>>,
    numbers: HashMap<Arc<T>, u32, rustc_hash::FxBuildHasher>,
}

impl<T: ?Sized> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: ?Sized + std::hash::Hash + Eq> Numbered<T> {
    pub fn number<'a>(&mut self, item: &'a T) -> u32
    where
        Arc<T>: From<&'a T>,
    {
        self.numbers.get(item).copied().unwrap_or_else(|| {
            let (item, number) = (Arc::from(item), self.items.len() as u32);
            self.items.push(Arc::clone(&item));
            self.numbers.insert(item, number);
            number
        })
    }
}
