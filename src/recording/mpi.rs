//! Makes a schedule of an MPI program's files: handles become communicators and requests.

use std::collections::VecDeque;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::Totals;
use super::calls::{Header, Reader, Record, Symbols};
use super::manifest::Entry;
use crate::error::Result;
use crate::trace::Collective::{self, *};
use crate::trace::schedule::{
    Action, Arguments, BLOCKING, DETACHED, Mode, Receive, Request, Send, Site, Sizes,
};
use crate::trace::{Schedule, Trace};

const KINDS: [Collective; 14] = [
    Barrier,
    Bcast,
    Reduce,
    Allreduce,
    Gather,
    Gatherv,
    Scatter,
    Scatterv,
    Allgather,
    Allgatherv,
    Alltoall,
    Alltoallv,
    ReduceScatter,
    Scan,
];
/// The request of the two halves of an `MPI_Sendrecv`.
const PAIRED: Request = crate::trace::schedule::FIRST_REQUEST;
/// Less than this between two calls is the recorder's own time.
const OWN_NANOSECONDS: u64 = 100;

/// A communicator is known on every rank by its members, and by how many with those came before it.
type Identities = FxHashMap<(Vec<u32>, u32), u32>;

struct Rank<'a> {
    reader: Reader,
    rank: usize,
    schedule: &'a mut Schedule,
    totals: &'a mut Totals,
    site: Site,
    /// By handle: the communicator's number, and the ranks that a peer's number names.
    groups: FxHashMap<u64, (u32, Vec<u32>)>,
    persistent: FxHashMap<u64, (Action, u64)>,
    /// By handle, what is under way. Libraries give one handle to all sends that complete at once.
    started: FxHashMap<u64, Started>,
    unused: Vec<Request>,
    requests: Request,
    /// Calls wait here until the receives among them are complete, since only then are those known.
    held: VecDeque<(Site, Option<Action>, bool)>,
    released: usize,
    /// The communicator and the source that a probe from any source has found, and if any tag would do.
    probed: Option<[u64; 3]>,
}

struct Started {
    request: Request,
    /// Of a receive: its place among the rank's calls, and its communicator's handle.
    receive: Option<(usize, u64)>,
}

pub(super) fn read(folder: &Path, run: &Entry) -> Result<(Trace, Totals, Header)> {
    let (processors, symbols) = (run.processors, &run.symbols);
    let (mut schedule, mut totals, mut header) =
        (Schedule::new(processors), Totals::default(), Header::default());
    let mut identities = Identities::from_iter([((Vec::from_iter(0..processors as u32), 0), 0)]);
    for rank in (0..processors).rev() {
        let mut own = Rank {
            reader: Reader::open(folder.join(run.file_name(rank)))?,
            rank,
            schedule: &mut schedule,
            totals: &mut totals,
            site: Site::default(),
            groups: FxHashMap::default(),
            persistent: FxHashMap::default(),
            started: FxHashMap::default(),
            unused: Vec::new(),
            requests: PAIRED,
            held: VecDeque::new(),
            released: 0,
            probed: None,
        };
        own.read(&mut identities, symbols)?;
        own.reader.header.sites.append(&mut header.sites);
        header = own.reader.header;
    }
    schedule.library = header.library;
    Ok((schedule.into(), totals, header))
}

impl Rank<'_> {
    fn read(&mut self, identities: &mut Identities, symbols: &Symbols) -> Result<()> {
        let (mut names, mut made, mut call) = (FxHashMap::default(), FxHashMap::default(), 0);
        while let Some(record) = self.reader.next()? {
            match record {
                Record::Call => {
                    let [name, address, work] = self.reader.numbers()?;
                    let named =
                        || self.schedule.add_name(&self.reader.site_name(name, address, symbols));
                    (self.site.name, call) =
                        (*names.entry([name, address]).or_insert_with(named), name);
                    self.totals.calls += 1;
                    if work > OWN_NANOSECONDS {
                        self.totals.work_s += 1e-9 * work as f64;
                        self.push(Action::Work(1e-9 * work as f64), false);
                    }
                }
                Record::Send => {
                    let [how, handle, group, to, tag, bytes, mode] = self.reader.numbers()?;
                    let mode =
                        [Mode::Standard, Mode::Synchronous, Mode::Buffered][mode as usize % 3];
                    let send = Send {
                        to: self.peer(group, to)?,
                        tag: tag as u32,
                        communicator: self.group(group)?.0,
                        bytes,
                        mode,
                    };
                    self.post(Action::Send(send, BLOCKING), how, handle, group);
                }
                Record::Receive => self.receive()?,
                Record::Collective => self.collective()?,
                Record::Done => self.done()?,
                Record::Start => {
                    let handle = self.reader.number()?;
                    if let Some(&(action, group)) = self.persistent.get(&handle) {
                        self.post(action, 1, handle, group);
                    }
                }
                Record::Free => {
                    let handle = self.reader.number()?;
                    self.persistent.remove(&handle);
                    if let Some(Started { receive: Some((place, _)), .. }) =
                        self.started.remove(&handle)
                    {
                        self.held[place - self.released].2 = false;
                    }
                }
                Record::Group => self.define(identities, &mut made)?,
                Record::Probe => self.probed = Some(self.reader.numbers()?),
                Record::Join => self.push(Action::Wait(PAIRED), false),
                Record::Other => {
                    let bytes = self.reader.number()?;
                    let [calls, moved] = self
                        .totals
                        .unmodelled
                        .entry(self.reader.call_name(call).to_owned())
                        .or_default();
                    (*calls, *moved) = (*calls + 1, moved.saturating_add(bytes));
                }
                Record::Put | Record::Get | Record::Sync => return Err(self.reader.damaged()),
            }
        }
        // A receive that was never completed must not take another's message.
        self.held
            .iter_mut()
            .filter(|(.., open)| *open)
            .for_each(|(_, action, open)| (*action, *open) = (None, false));
        self.release();
        Ok(())
    }

    fn group(&self, handle: u64) -> Result<&(u32, Vec<u32>)> {
        self.groups.get(&handle).ok_or_else(|| {
            let error = self
                .reader
                .damaged()
                .context("a call uses a communicator that the recorder did not see being made");
            error.help("programs that spawn processes, or use sessions, cannot be recorded")
        })
    }

    fn peer(&self, group: u64, number: u64) -> Result<u32> {
        self.group(group)?.1.get(number as usize).copied().ok_or_else(|| self.reader.damaged())
    }

    fn define(
        &mut self,
        identities: &mut Identities,
        made: &mut FxHashMap<Vec<u32>, u32>,
    ) -> Result<()> {
        let (handle, local, remote) =
            (self.reader.number()?, self.reader.list()?, self.reader.list()?);
        if local.iter().chain(&remote).any(|&member| member >= self.schedule.ranks() as u64) {
            return Err(self.reader.damaged());
        }
        let [local, remote] = [local, remote]
            .map(|members| Vec::from_iter(members.into_iter().map(|member| member as u32)));
        let members = [(&local).min(&remote).as_slice(), (&local).max(&remote)].concat();
        let earlier = made.entry(members.clone()).and_modify(|count| *count += 1).or_default();
        let communicators = &mut self.schedule.communicators;
        let number = *identities.entry((members, *earlier)).or_insert_with_key(|(members, _)| {
            communicators.push(members.as_slice().into());
            communicators.len() as u32 - 1
        });
        self.groups.insert(handle, (number, if remote.is_empty() { local } else { remote }));
        Ok(())
    }

    fn receive(&mut self) -> Result<()> {
        let [how, handle, group, mut any_source, mut any_tag, from, tag] = self.reader.numbers()?;
        if let Some([.., open_tag]) = self.probed.take_if(|probed| probed[..2] == [group, from]) {
            (any_source, any_tag) = (1, open_tag);
        }
        let receive = Receive {
            from: from.checked_sub(1).map(|from| self.peer(group, from)).transpose()?,
            tag: tag.checked_sub(1).map(|tag| tag as u32),
            communicator: self.group(group)?.0,
            any_source: any_source > 0,
            // From a given source, messages come in order, so the tag that matched will match again.
            any_tag: any_tag > 0 && any_source > 0,
        };
        self.post(Action::Receive(receive, BLOCKING), how, handle, group);
        Ok(())
    }

    fn collective(&mut self) -> Result<()> {
        let [how, handle, group, kind, root, element, custom] = self.reader.numbers()?;
        let (listed, kind) = (self.reader.list()?, KINDS[kind as usize % KINDS.len()]);
        let (communicator, size) =
            self.group(group).map(|(number, members)| (*number, members.len()))?;
        let sizes = if listed.is_empty() {
            Sizes::Equal(self.reader.number()?)
        } else {
            self.schedule.add_sizes(&listed)
        };
        let most = if let Sizes::Equal(bytes) = sizes {
            bytes
        } else {
            listed.iter().copied().fold(0, u64::max)
        };
        if root >= size as u64
            || most > 1 << 40
            || ![0, size << u8::from(kind == Alltoallv)].contains(&listed.len())
        {
            return Err(self.reader.damaged());
        }
        let arguments = Arguments {
            kind,
            communicator,
            root: root as u32,
            sizes,
            element: element as u32,
            custom: custom > 0,
        };
        self.post(Action::Collective(arguments, BLOCKING), how, handle, group);
        Ok(())
    }

    /// `how` is blocking, immediate, persistent or paired, from 0.
    fn post(&mut self, mut action: Action, how: u64, handle: u64, group: u64) {
        let is_open = how == 1 && matches!(action, Action::Receive(..));
        let own = match how {
            0 => BLOCKING,
            1 => {
                let started = self.started.entry(handle).or_insert_with(|| {
                    self.requests += u32::from(self.unused.is_empty());
                    Started { request: self.unused.pop().unwrap_or(self.requests), receive: None }
                });
                let place = is_open.then_some((self.released + self.held.len(), group));
                if let Some((earlier, _)) = started.receive.filter(|_| is_open) {
                    self.held[earlier - self.released].2 = false;
                }
                started.receive = place.or(started.receive);
                started.request
            }
            2 => {
                self.persistent.insert(handle, (action, group));
                return;
            }
            _ => PAIRED,
        };
        if let Action::Send(Send { bytes, .. }, _) = action {
            (self.totals.messages, self.totals.bytes) =
                (self.totals.messages + 1, self.totals.bytes.saturating_add(bytes));
        }
        if let Action::Send(_, request)
        | Action::Receive(_, request)
        | Action::Collective(_, request) = &mut action
        {
            *request = own;
        }
        self.push(action, is_open);
    }

    fn done(&mut self) -> Result<()> {
        let [handle, cancelled, source, tag] = self.reader.numbers()?;
        let Some(Started { request, receive }) = self.started.remove(&handle) else {
            return Ok(());
        };
        if let Some((place, group)) = receive {
            let from = source.checked_sub(1).and_then(|source| self.peer(group, source).ok());
            let (_, action, open) = &mut self.held[place - self.released];
            if let Some(Action::Receive(receive, _)) = action {
                (receive.from, receive.tag) = (
                    receive.from.or(from),
                    receive.tag.or(tag.checked_sub(1).map(|tag| tag as u32)),
                );
            }
            (*action, *open) = (action.filter(|_| cancelled == 0), false);
        }
        self.unused.push(request.max(DETACHED));
        self.push(Action::Wait(request), false);
        Ok(())
    }

    fn push(&mut self, action: Action, open: bool) {
        self.held.push_back((self.site, Some(action), open));
        self.release();
    }

    fn release(&mut self) {
        while let Some((site, action, _)) = self.held.pop_front_if(|(.., open)| !*open) {
            action.into_iter().for_each(|action| self.schedule.push(self.rank, site, action));
            self.released += 1;
        }
    }
}
