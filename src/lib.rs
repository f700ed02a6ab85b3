//! A simulated cluster and cost-model explorer for bulk synchronous parallel programs.

mod error;
mod files;
mod limits;
mod random;
#[cfg(test)]
mod testing;
mod units;

pub use error::{Error, Result};
pub use units::{Bytes, PerByte, Rate, Seconds};
