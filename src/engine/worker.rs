//! One thread's processors: polls each as far as its next sync, and notes what it used.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Once};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::clock::{READING_COST, Timer, wall_seconds};
use super::{Job, Program};
use crate::bsp::port::{Outbox, Port};
use crate::bsp::post::{Post, Word};
use crate::bsp::{Abort, Bsp};
use crate::error::{Error, Result};
use crate::trace::{Resource, Usage};

/// What a worker's processors did between two deliveries.
#[derive(Default)]
pub(super) struct Round {
    pub outbox: Outbox,
    pub usage: Vec<Usage>,
    /// The first processor that reached a sync, the first that ended, and the first that failed.
    pub synced: Option<u32>,
    pub ended: Option<u32>,
    pub failure: Option<Failure>,
    /// Wall-clock seconds of work.
    pub busy: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub processor: u32,
    /// Whether it came from a put of the previous superstep.
    pub landing: bool,
    pub error: Error,
}

type Task<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

pub(super) struct Worker<'a, T> {
    port: Rc<Port>,
    timer: Timer,
    tasks: Vec<(u32, Task<'a, T>)>,
    /// What the processors that have ended returned, in their order.
    pub outputs: Vec<T>,
    /// Earlier payloads, whose pages are cheaper to use again than fresh ones.
    spent: Vec<Arc<Vec<Word>>>,
}

impl<'a, T> Worker<'a, T> {
    pub fn new(
        job: &Job,
        processors: impl Iterator<Item = usize>,
        program: &'a impl Program<T>,
    ) -> Self {
        silence_kernel_panics();
        let port =
            Rc::new(Port::new(job.layout.clone(), job.output.clone(), job.timer.stopwatch()));
        let start = |pid: usize| -> (u32, Task<'a, T>) {
            let mut bsp = Bsp::new(pid, port.clone());
            (pid as u32, Box::pin(async move { program(&mut bsp).await }))
        };
        let tasks = processors.map(start).collect();
        Self { port, timer: job.timer, tasks, outputs: Vec::new(), spent: Vec::new() }
    }

    /// Makes `post` readable. `own` is the payload in it that came from this worker.
    pub fn deliver(&mut self, post: Arc<Post>, own: usize) {
        if let Some(older) = self.spent.pop().and_then(Arc::into_inner) {
            let payload = &mut self.port.outbox.borrow_mut().payload;
            *payload = older;
            payload.clear();
        }
        self.spent.extend(post.payloads.get(own).cloned());
        self.port.inbox.replace(Some(Rc::new(post)));
    }

    pub fn advance(&mut self) -> Round {
        let mut round = Round::default();
        let started = wall_seconds();
        IN_KERNEL.set(true);
        for (pid, task) in &mut self.tasks {
            let before = self
                .port
                .stopwatch
                .filter(|_| self.timer == Timer::Cpu)
                .map(|watch| (watch.now, (watch.now)()));
            let polled = poll(task, &self.port);
            let (excused, spells) = self.port.excused.take();
            if let Some((now, before)) = before {
                let readings = f64::from(spells + 1) * *READING_COST;
                self.port.charge(Resource::Cpu, (now() - before - excused - readings).max(0.0));
            }
            round.busy -= excused;
            for (resource, amount) in self.port.tally.borrow_mut().drain(..) {
                if resource == Resource::Stated && self.timer == Timer::Wall {
                    std::thread::sleep(
                        Duration::try_from_secs_f64(amount).unwrap_or(Duration::MAX),
                    );
                }
                round.usage.push(Usage { processor: *pid, resource, amount });
            }
            match polled {
                Ok(None) => round.synced = round.synced.or(Some(*pid)),
                Ok(Some(output)) => {
                    round.ended = round.ended.or(Some(*pid));
                    self.outputs.push(output);
                }
                Err(error) => {
                    round.failure =
                        Some(Failure { processor: *pid, landing: self.port.landing.get(), error });
                    break;
                }
            }
        }
        IN_KERNEL.set(false);
        round.busy += wall_seconds() - started;
        self.port.inbox.take();
        round.outbox = self.port.outbox.take();
        round
    }
}

/// Runs a processor until it syncs (`None`) or ends.
fn poll<T>(task: &mut Task<'_, T>, port: &Port) -> Result<Option<T>> {
    port.in_sync.set(false);
    let polled = panic::catch_unwind(AssertUnwindSafe(|| {
        task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }));
    match polled.map_err(explain_unwind)? {
        Poll::Ready(output) => output.map(Some),
        Poll::Pending if port.in_sync.get() => Ok(None),
        Poll::Pending => Err(Error::failed("the kernel waits for something other than `sync`")
            .help("await only `sync` and the collectives")),
    }
}

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// A kernel's panic becomes an error, so it is noted rather than printed. Other panics print as ever.
fn silence_kernel_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match IN_KERNEL.get() {
            true => LAST_PANIC.set(panic.to_string().replacen('\n', " ", 1)),
            false => usual(panic),
        }));
    });
}

fn explain_unwind(payload: Box<dyn Any + Send>) -> Error {
    match payload.downcast::<Abort>() {
        Ok(abort) => Error::failed(abort.0),
        Err(_) => Error::failed(format!("the kernel {}", LAST_PANIC.take())),
    }
}
