//! One Lua state, with limits on its instructions and memory.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{FromLuaMulti, HookTriggers, IntoLuaMulti, Lua, Table, Thread, VmState};

use super::library;
use super::plain::Plain;
use crate::units::{Bytes, grouped};

/// Instructions between two calls of the hook that counts them.
pub(super) const TICK: u64 = 100;
/// What any state may use, however many there are, so that a root can gather from them all.
const LEAST_MEMORY: f64 = 16e6;

/// What all the states of a kernel have in common.
pub(super) struct Setup {
    pub seed: u64,
    pub parameters: Plain,
    pub max_instructions: u64,
    pub max_memory: Bytes,
}

/// Counts a processor's instructions against its limit.
pub(super) struct Meter {
    used: Cell<u64>,
    limit: u64,
}

impl Meter {
    pub fn used(&self) -> u64 {
        self.used.get()
    }

    pub fn charge(&self, instructions: usize) -> mlua::Result<()> {
        self.used.set(self.used.get() + instructions as u64);
        if self.used.get() <= self.limit {
            return Ok(());
        }
        Err(mlua::Error::runtime(format!(
            "the script is still running after {} instructions; look for a loop that never ends, or raise `kernel.max_instructions`",
            grouped(self.limit)
        )))
    }
}

pub(super) struct State {
    pub lua: Lua,
    pub meter: Rc<Meter>,
    /// The bytes that it may use.
    pub memory: usize,
    /// The parts of the library that scripts cannot reach.
    pub private: Table,
}

impl State {
    /// A state of a run on `processors`, which shares the memory with `peers` − 1 others.
    pub fn new(setup: &Setup, processors: usize, peers: usize) -> mlua::Result<Self> {
        let meter = Rc::new(Meter { used: Cell::new(0), limit: setup.max_instructions });
        let (lua, private) = library::open(&meter)?;
        let memory = (setup.max_memory.0 / peers as f64).max(LEAST_MEMORY) as usize;
        lua.set_memory_limit(memory)?;
        lua.globals().set("nprocs", processors)?;
        lua.globals().set("parameters", &setup.parameters)?;
        Ok(Self { lua, meter, memory, private })
    }

    /// Runs `thread` until it yields or ends. The count to the next tick starts afresh.
    pub fn resume<R: FromLuaMulti>(
        &self,
        thread: &Thread,
        arguments: impl IntoLuaMulti,
    ) -> mlua::Result<R> {
        let meter = self.meter.clone();
        thread.set_hook(
            HookTriggers::new().every_nth_instruction(TICK as u32),
            move |lua, _| {
                match meter.charge(TICK as usize) {
                    // An error from a hook has no traceback of its own.
                    Err(mlua::Error::RuntimeError(message)) => Err(mlua::Error::runtime(
                        lua.traceback(Some(&message), 0)?.to_string_lossy(),
                    )),
                    charged => charged.map(|()| VmState::Continue),
                }
            },
        )?;
        thread.resume(arguments)
    }
}
