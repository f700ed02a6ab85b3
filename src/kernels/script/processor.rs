//! Drives one processor's script from sync to sync, and hands its requests to the engine.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use mlua::{Function, Thread, Value};
use serde::{Deserialize, Serialize};

use super::calls::{Desk, Request};
use super::log::Log;
use super::packet::{self, Packet};
use super::plain::Plain;
use super::source::Source;
use super::state::{Setup, State, TICK};
use crate::bsp::{Array, Bsp};
use crate::error::{Error, Result};
use crate::trace::Operation;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Digest {
    /// What the script returned.
    pub(super) result: Plain,
    pub(super) instructions: u64,
    pub(super) syncs: u64,
}

struct Processor<'a> {
    source: &'a Source,
    thread: Thread,
    desk: Rc<RefCell<Desk>>,
    /// The engine's copy of each registered list.
    arrays: Vec<Array<u64>>,
    state: State,
}

pub(super) async fn run(
    bsp: &mut Bsp,
    source: &Source,
    setup: &Setup,
    input: Plain,
    log: &Log,
) -> Result<Digest> {
    let explain = |cause| source.explain(&cause);
    let mut processor =
        bsp.off_clock(|| Processor::new(bsp, source, setup, input, log)).map_err(explain)?;
    let mut digest = Digest::default();
    loop {
        let before = processor.state.meter.used();
        let stopped = processor.state.resume::<Value>(&processor.thread, ());
        log.add(digest.syncs, bsp.pid(), take(&mut processor.desk.borrow_mut().lines));
        let value = stopped.map_err(explain)?;
        let seen = processor.state.meter.used() - before;
        if seen > 0 {
            // The instructions since the last tick went unseen; on average they are half a tick.
            let instructions = seen + TICK / 2;
            bsp.count(Operation::Instruction, instructions);
            digest.instructions += instructions;
        }
        if !processor.thread.is_resumable() {
            processor.end(bsp, seen > 0)?;
            let room = processor.state.memory;
            digest.result = bsp.off_clock(|| Plain::copy(&value, room)).map_err(explain)?;
            bsp.off_clock(|| drop(processor));
            return Ok(digest);
        }
        let lists = processor.hand_in(bsp)?;
        bsp.sync().await;
        processor.collect(bsp, &lists).map_err(explain)?;
        digest.syncs += 1;
    }
}

impl<'a> Processor<'a> {
    fn new(
        bsp: &Bsp,
        source: &'a Source,
        setup: &Setup,
        input: Plain,
        log: &Log,
    ) -> mlua::Result<Self> {
        let (pid, p) = (bsp.pid(), bsp.nprocs());
        let state = State::new(setup, p, p)?;
        state.lua.globals().set("pid", pid)?;
        state.lua.globals().set("input", input)?;
        state.private.get::<Function>("randomseed")?.call::<()>((setup.seed as i64, pid))?;
        let desk = Desk::install(&state, p, log.wanted(p))?;
        let thread = state.lua.create_thread(source.load(&state.lua)?)?;
        Ok(Self { source, thread, desk, arrays: Vec::new(), state })
    }

    /// Passes on all that the script has asked for. Returns the registered lists as they stand.
    fn hand_in(&mut self, bsp: &mut Bsp) -> Result<Vec<Vec<u64>>> {
        let lists = bsp.off_clock(|| self.registered_words())?;
        for (number, words) in lists.iter().enumerate() {
            match self.arrays.get(number) {
                Some(&array) => bsp.local_mut(array).copy_from_slice(words),
                None => self.arrays.push(bsp.register(words)),
            }
        }
        let mut desk = self.desk.borrow_mut();
        let by_line = desk.line.map_or("sync".to_owned(), |line| format!("sync at line {line}"));
        bsp.superstep(&desk.name.take().unwrap_or(by_line));
        for request in take(&mut desk.requests) {
            match request {
                Request::Send { to, packet } => bsp.send_tagged(to, packet.tag, &packet.bytes),
                Request::Put { to, list, at, words } => bsp.put(to, self.arrays[list], at, &words),
                Request::Get { from, list, range, into, at } => {
                    bsp.get(from, self.arrays[list], range, self.arrays[into], at);
                }
            }
        }
        (desk.queued, desk.reachable) = (0, lists.len());
        Ok(lists)
    }

    fn registered_words(&self) -> Result<Vec<Vec<u64>>> {
        let desk = self.desk.borrow();
        let words = desk.lists.iter().enumerate().map(|(number, registered)| {
            let words = packet::words(&Value::Table(registered.list.clone())).ok();
            words.filter(|words| words.len() == registered.length).ok_or_else(|| {
                let (number, length) = (number + 1, registered.length);
                let error = Error::failed(format!(
                    "registered list {number} no longer holds {length} numbers"
                ));
                self.source.point_at(desk.line, error.help("change its items, but not its length"))
            })
        });
        words.collect()
    }

    /// Takes in the messages, and what puts and gets have changed since `before`.
    fn collect(&self, bsp: &Bsp, before: &[Vec<u64>]) -> mlua::Result<()> {
        let mut desk = self.desk.borrow_mut();
        let packets = bsp.messages::<u8>().map(|message| {
            (message.from, Packet { tag: message.tag, bytes: message.data.to_vec() })
        });
        desk.inbox = packets.collect();
        for ((registered, &array), before) in desk.lists.iter().zip(&self.arrays).zip(before) {
            let words = bsp.local(array).iter().zip(before).enumerate();
            for (at, (&word, _)) in words.filter(|(_, (now, before))| now != before) {
                registered.list.raw_set(at + 1, packet::number(word))?;
            }
        }
        Ok(())
    }

    fn end(&self, bsp: &Bsp, worked: bool) -> Result<()> {
        let mut desk = self.desk.borrow_mut();
        if !desk.requests.is_empty() {
            let error = Error::failed("no sync follows this line, so its data never arrives");
            return Err(self
                .source
                .point_at(desk.line, error.help("call sync() on every processor")));
        }
        if worked {
            bsp.superstep(&desk.name.take().unwrap_or("end".to_owned()));
        }
        Ok(())
    }
}
