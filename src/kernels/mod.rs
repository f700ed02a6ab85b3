//! The kernels: one module each, and one line each in the list below.

mod kernel;
mod kind;

mod psrs;
pub mod uvfits;

use kernel::BuiltIn;
pub use kernel::{Context, Kernel};
pub(crate) use kind::{AnyKernel, Kind, Loaded, Reference, Verified};

#[rustfmt::skip]
pub(crate) const BUILT_IN: &[Kind] = &[
    Kind::built_in::<psrs::Psrs>(),
    Kind::built_in::<uvfits::Uvfits>(),
];
