//! Writes the trace as the rounds go by.

use super::rules::{Next, Status};
use super::{Job, WallTimes, router};
use crate::bsp::post::Post;
use crate::error::Result;
use crate::trace::{Flow, Role, Step, Store, Usage};

/// The name of a superstep that no processor has named.
pub(super) const UNNAMED: &str = "superstep";

pub(super) struct Recorder<'a> {
    job: &'a Job,
    store: &'a mut Store,
    pub steps: Vec<Step>,
    pub wall: Vec<WallTimes>,
    /// The latest superstep stays open, since the next round may still belong to it.
    open: Option<OpenStep>,
    /// Whether the next round only answers gets.
    answering: bool,
}

#[derive(Default)]
struct OpenStep {
    name: String,
    role: Role,
    usage: Vec<Usage>,
    flows: Vec<Flow>,
    wall: WallTimes,
}

impl<'a> Recorder<'a> {
    pub fn new(job: &'a Job, store: &'a mut Store) -> Self {
        Self { job, store, steps: Vec::new(), wall: Vec::new(), open: None, answering: false }
    }

    /// Takes in what the processors did. Returns whether they wait for a delivery.
    pub fn round(
        &mut self,
        mut status: Status,
        usage: impl Iterator<Item = Usage>,
    ) -> Result<bool> {
        let index = self.steps.len() + usize::from(self.open.is_some() && !self.answering);
        let next = status.judge(self.job.layout.processors(), index, self.job.max_supersteps)?;
        if !self.answering && next != Next::EndUnseen {
            self.close();
            let name = status.name().unwrap_or(UNNAMED).to_owned();
            self.open = Some(OpenStep { name, role: status.role, ..OpenStep::default() });
        }
        self.open.get_or_insert_default().usage.extend(usage);
        Ok(next == Next::Superstep)
    }

    pub fn delivery(&mut self, post: &Post) {
        router::add_flows(&mut self.open.get_or_insert_default().flows, post);
        self.answering = post.gets;
    }

    pub fn wall_times(&mut self) -> &mut WallTimes {
        &mut self.open.get_or_insert_default().wall
    }

    pub fn close(&mut self) {
        if let Some(mut step) = self.open.take() {
            step.usage.sort_by_key(|usage| usage.processor);
            self.steps.push(self.store.step(&step.name, step.role, &step.usage, &step.flows));
            self.wall.push(step.wall);
        }
    }
}
