//! The steps from frames to a file, which every strategy and the library call share.

use super::encode::encode;
use super::frame::{self, Frame, Header};
use super::fringes;
use super::plan::Product;
use super::sun::Hour;
use super::visibilities::{Spectrum, Sum, Visibilities};
use crate::error::{Error, Result};

pub(super) struct Converter<'a> {
    hours: &'a [Hour],
    visibilities: Visibilities,
}

impl<'a> Converter<'a> {
    pub fn new(hours: &'a [Hour]) -> Self {
        Self { hours, visibilities: Visibilities::new() }
    }

    /// The visibilities last worked on.
    pub fn spectra(&self) -> &[Spectrum] {
        self.visibilities.spectra()
    }

    /// Decodes `frame` and stops its fringes.
    pub fn correct(&mut self, frame: &Frame) -> Result<()> {
        let header = Header::read(frame).map_err(|fault| {
            Error::failed(format!("the raw file changed during the conversion: {fault}"))
                .help("run again once nothing else writes to it")
        })?;
        frame::decode(frame, &mut self.visibilities);
        if header.stop_fringes {
            fringes::stop(frame, header.tuning, &mut self.visibilities);
        }
        Ok(())
    }

    /// Adds `frame` to the earlier ones in `sum`. Returns whether `product` is ready to `encode`.
    pub fn integrate(&mut self, frame: &Frame, product: &Product, sum: &mut Sum) -> Result<bool> {
        self.correct(frame)?;
        if product.frames == 1 {
            return Ok(true);
        }
        sum.add(self.spectra(), 1);
        Ok(self.average(product, sum))
    }

    /// Takes the mean out of `sum` if that holds all frames of `product`, and says whether it did.
    pub fn average(&mut self, product: &Product, sum: &mut Sum) -> bool {
        let complete = sum.frames() == product.frames as usize;
        if complete {
            self.divide(sum, sum.frames());
        }
        complete
    }

    /// Takes `sum` over `divisor` as its visibilities, and empties the sum.
    pub fn divide(&mut self, sum: &mut Sum, divisor: usize) {
        sum.take(divisor, &mut self.visibilities);
    }

    /// Turns `file`, which is the template or an earlier file, into that of `product`.
    pub fn encode(&self, product: &Product, file: &mut [u8]) {
        encode(product, &self.visibilities, self.hours, file);
    }
}
