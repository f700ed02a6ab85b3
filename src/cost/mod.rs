//! The prediction w + hg + L from a kernel's formulas, and why measurement differs from it.

mod formula;
mod gap;
mod machine;

pub use formula::Formula;
pub(crate) use formula::{Prediction, Terms, predict};
pub(crate) use gap::{Cause, Gap, Observed};
pub(crate) use machine::Machine;
