//! Raw frames of the MUSER-I radioheliograph in, UVFITS files out.

mod array;
mod convert;
mod converter;
mod encode;
mod fits;
mod frame;
mod fringes;
mod input;
mod plan;
mod scan;
mod stamp;
mod sun;
mod synthetic;
mod template;
mod visibilities;

pub use convert::convert;
pub use frame::{FRAME_BYTES, Fault};
pub use plan::{Account, Selection};
pub use scan::Skipped;
pub use synthetic::synthetic_frame;
