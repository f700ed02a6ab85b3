//! The life of a message: posted, matched, started, across, delivered.

use super::matching::{ANY, COLLECTIVE, Envelope, FARM, Side};
use super::threads::{Cause, State, Thread};
use super::transport::{BUFFER, Parcel};
use super::{Doing, Due, Event, Replay};
use crate::results::CriticalPath;
use crate::trace::schedule::{Calls, DETACHED, Mode, Receive, Request, Send};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Until its receive is posted.
    Rendezvous,
    /// Likewise, but it then needs no handshake.
    Unexpected,
    /// Until then, or until the receiver is inside any call.
    Held,
    Started,
    Crossed(f64),
}

pub(super) struct Message {
    pub parcel: Parcel,
    stage: Stage,
    /// Whether it fits the buffers, so that its sender need not wait for the wire.
    short: bool,
    /// Whether it shares links fairly however short it is, as a superstep's flows do.
    fluid: bool,
    /// The thread that sent it, and its slot until that is completed.
    pub thread: u32,
    pub sender: Option<u32>,
    receiver: Option<u32>,
    /// The sender's rank and time, and those of whichever end let it start.
    posted: (u32, f64),
    released: (u32, f64),
    path: CriticalPath,
    /// The superstep in which its receiver goes on.
    step: u32,
}

/// What waits for a match.
pub(super) enum Posted<'a> {
    Message(u32),
    /// With its thread and its slot, and the task that it hands out.
    Receive(u32, u32, Option<(u32, Calls<'a>)>),
}

impl<'a> Replay<'a> {
    pub(super) fn send(
        &mut self,
        id: u32,
        Send { to, tag, communicator, bytes, mode }: Send,
        request: Request,
    ) {
        let sender = Some(self.begin(id, request));
        let thread = &mut self.threads[id];
        thread.sent = Some(thread.site.name);
        let Thread { rank, place, step, path, held_up_by, .. } = *thread;
        let ends = [place, self.places[to as usize] as usize];
        self.cutter.send(step, ends, bytes);
        let (count, stage) = match mode {
            Mode::Flow(count) => (count, Stage::Unexpected),
            Mode::Synchronous => (1, Stage::Rendezvous),
            Mode::Standard if bytes > self.eager_limit && ends[0] != ends[1] => {
                (1, Stage::Rendezvous)
            }
            Mode::Standard
                if bytes > BUFFER && self.threads[ends[1] as u32].state == State::Running =>
            {
                (1, Stage::Held)
            }
            Mode::Standard | Mode::Buffered => (1, Stage::Started),
        };
        let message = self.messages.add(Message {
            parcel: match stage {
                Stage::Unexpected => Parcel {
                    ends,
                    bytes: bytes as f64,
                    messages: count as f64,
                    ..Parcel::default()
                },
                _ => self.transport.post(self.now, ends, bytes, count),
            },
            stage,
            short: mode == Mode::Buffered || bytes <= BUFFER && stage == Stage::Started,
            fluid: bytes > BUFFER || matches!(mode, Mode::Flow(_)),
            thread: id,
            sender,
            receiver: None,
            posted: (held_up_by.unwrap_or(rank), self.now),
            released: (rank, self.now),
            path,
            step: step + u32::from(communicator & COLLECTIVE == 0),
        });
        match stage {
            Stage::Started => self.start(message),
            Stage::Held => self.held.entry(ends[1]).or_default().push(message),
            _ => {}
        }
        let envelope = Envelope { to, from: rank, tag, context: communicator };
        if let Some(receive) = self.matcher.pair(Side::Message, envelope, Posted::Message(message))
        {
            self.matched(message, receive);
        }
    }

    /// Sends a farm's request. The worker's next task is not known until the master takes it.
    pub(super) fn ask(&mut self, id: u32, send: Send) {
        self.threads[id].state = State::Asking(self.now);
        self.take_in(self.threads[id].place);
        self.send(id, Send { communicator: send.communicator | FARM, ..send }, DETACHED);
    }

    pub(super) fn receive(&mut self, id: u32, receive: Receive, request: Request) {
        let (slot, thread) = (self.begin(id, request), &self.threads[id]);
        let task = self.farms.tasks.get(&thread.calls.address()).filter(|_| receive.any_source);
        let open = |any: bool, recorded: Option<u32>| {
            recorded.filter(|_| !any || self.pinned).unwrap_or(ANY)
        };
        let envelope = Envelope {
            to: thread.rank,
            from: open(receive.any_source, receive.from),
            tag: open(receive.any_tag, receive.tag),
            context: receive.communicator | task.map_or(0, |_| FARM),
        };
        let posted = || Posted::Receive(id, slot, task.cloned());
        let own = posted();
        if let Some(Posted::Message(message)) = self.matcher.pair(Side::Receive, envelope, posted())
        {
            self.matched(message, own);
        }
    }

    fn matched(&mut self, id: u32, receive: Posted<'a>) {
        let Posted::Receive(receiver, slot, task) = receive else { return };
        let Thread { rank, path, .. } = self.threads[receiver];
        let message = &mut self.messages[id];
        message.receiver = Some(slot);
        let (worker, ends, stage) = (message.thread, message.parcel.ends, message.stage);
        match stage {
            Stage::Rendezvous => {
                let each_way = self.transport.handshake(ends);
                let asked = message.posted.1 + each_way;
                if asked < self.now {
                    (message.released, message.path) = ((rank, self.now), path);
                }
                message.path.latency_s += each_way * if asked < self.now { 1.0 } else { 2.0 };
                message.stage = Stage::Started;
                self.agenda.push(asked.max(self.now) + each_way, Due::Message(id));
            }
            Stage::Unexpected => {
                if message.posted.1 < self.now {
                    (message.released, message.path) = ((rank, self.now), path);
                }
                let Parcel { bytes, messages, .. } = message.parcel;
                message.parcel = self.transport.post(self.now, ends, bytes as u64, messages as u64);
                message.stage = Stage::Started;
                self.start(id);
            }
            Stage::Held => self.take_in(ends[1]),
            Stage::Started => {}
            Stage::Crossed(time) => self.deliver(id, slot, time),
        }
        if let Some((role, calls)) = task
            && let State::Asking(since) = self.threads[worker].state
        {
            self.waited(worker, since, (rank, self.now), Doing::Late);
            let thread = &mut self.threads[worker];
            (thread.rank, thread.calls, thread.state) = (role, calls, State::Running);
            self.places[role as usize] = thread.place as u32;
            self.agenda.push(self.now, Due::Thread(worker));
        }
    }

    /// Starts the messages that have waited for `processor` to make a call.
    pub(super) fn take_in(&mut self, processor: usize) {
        if self.held.is_empty() {
            return;
        }
        let Thread { rank, path, .. } = self.threads[processor as u32];
        for id in self.held.remove(&processor).unwrap_or_default() {
            let message = &mut self.messages[id];
            message.stage = Stage::Started;
            if message.posted.1 < self.now {
                (message.released, message.path) = ((rank, self.now), path);
            }
            self.start(id);
        }
    }

    pub(super) fn start(&mut self, id: u32) {
        let message = &mut self.messages[id];
        match self.transport.start(self.now, id, &mut message.parcel, !message.fluid) {
            Some(time) => self.crossed(id, time),
            None if message.short => {
                let done = message.parcel.handled[0];
                self.free_sender(id, done);
            }
            None => {}
        }
    }

    fn free_sender(&mut self, id: u32, done: f64) {
        let Message { sender, released, path, .. } = &mut self.messages[id];
        if let Some(slot) = sender.take() {
            let cause = Cause { done, peer: *released, path: *path };
            self.complete(slot, cause, 0);
        }
    }

    pub(super) fn crossed(&mut self, id: u32, time: f64) {
        let message = &mut self.messages[id];
        message.stage = Stage::Crossed(time);
        let (parcel, receiver) = (&message.parcel, message.receiver);
        let done = if message.short {
            self.transport.buffered(parcel, time)
        } else {
            time.max(parcel.handled[0])
        };
        self.free_sender(id, done);
        if let Some(slot) = receiver {
            self.deliver(id, slot, time);
        }
    }

    fn deliver(&mut self, id: u32, slot: u32, crossed: f64) {
        let Message { parcel, posted, mut path, step, .. } = self.messages[id];
        let (done, delay) = self.transport.arrival(&parcel, crossed);
        path.latency_s += delay;
        (self.watch)(Event::Message {
            ends: parcel.ends,
            times: [posted.1, done],
            bytes: parcel.bytes,
        });
        self.complete(slot, Cause { done, peer: posted, path }, step);
        self.messages.free.push(id);
    }
}
