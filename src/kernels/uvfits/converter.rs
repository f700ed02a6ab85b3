//! The steps from frames to a file, and the buffers that they reuse.

use super::encode::encode;
use super::frame::{self, Frame, Header};
use super::fringes;
use super::plan::Product;
use super::sun::Hour;
use super::template::TEMPLATE;
use super::visibilities::{Spectrum, Sum, Visibilities};
use crate::error::{Error, Result};

pub(super) struct Converter {
    visibilities: Visibilities,
    file: Vec<u8>,
}

impl Converter {
    pub fn new() -> Self {
        Self { visibilities: Visibilities::new(), file: TEMPLATE.bytes.clone() }
    }

    /// Decodes `frame` and stops its fringes.
    pub fn correct(&mut self, frame: &Frame) -> Result<&[Spectrum]> {
        let header = Header::read(frame).map_err(|fault| {
            Error::failed(format!("the raw file changed during the conversion: {fault}"))
                .help("run again once nothing else writes to it")
        })?;
        frame::decode(frame, &mut self.visibilities);
        if header.stop_fringes {
            fringes::stop(frame, header.tuning, &mut self.visibilities);
        }
        Ok(self.visibilities.spectra())
    }

    /// Takes the next `frame` of `product`, whose earlier ones are in `sum`. The last yields the file.
    pub fn take(
        &mut self,
        frame: &Frame,
        product: &Product,
        sum: &mut Sum,
        hours: &[Hour],
    ) -> Result<Option<&[u8]>> {
        let corrected = self.correct(frame)?;
        if product.frames == 1 {
            return Ok(Some(self.encode(product, hours)));
        }
        sum.add(corrected, 1);
        Ok(self.finish(product, sum, hours))
    }

    /// The file of `product`, if `sum` holds all its frames. The sum then starts again.
    pub fn finish(&mut self, product: &Product, sum: &mut Sum, hours: &[Hour]) -> Option<&[u8]> {
        (sum.frames() == product.frames as usize).then(|| {
            sum.take(sum.frames(), &mut self.visibilities);
            self.encode(product, hours)
        })
    }

    fn encode(&mut self, product: &Product, hours: &[Hour]) -> &[u8] {
        encode(product, &self.visibilities, hours, &mut self.file);
        &self.file
    }
}
