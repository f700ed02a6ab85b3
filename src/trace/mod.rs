//! The record of a run: what each processor did, and who sent how many bytes to whom.
//!
//! A trace holds no payload and no network time, so one serves any number of clusters.

mod collective;
mod operation;
pub(crate) mod schedule;
mod store;
mod supersteps;
mod tally;
mod usage;

pub(crate) use collective::{Collective, Library};
pub use operation::Operation;
pub(crate) use schedule::Schedule;
pub(crate) use store::Store;
pub(crate) use supersteps::{Flow, Role, Step, Trace, Volume};
pub(crate) use tally::PerProcessor;
pub(crate) use usage::{Resource, Usage};
