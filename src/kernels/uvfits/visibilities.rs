//! A frame's complex visibilities, and their sum over an integration.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, zeroed_vec};

use super::array::{BASELINES, CHANNELS};

/// Even channels, or odd ones, in a spectrum.
pub(super) const LANES: usize = CHANNELS / 2;
/// The visibilities in one frame.
pub(super) const VISIBILITIES: usize = BASELINES * CHANNELS;
/// The size of one frame's visibilities, in memory or in a message.
pub(super) const VISIBILITY_BYTES: usize = BASELINES * size_of::<Spectrum>();

/// A complex number for each channel: the even channels and then the odd, as frames pair them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Spectrum {
    pub re: [[f32; LANES]; 2],
    pub im: [[f32; LANES]; 2],
}

impl Spectrum {
    pub fn channel(&self, channel: usize) -> (f32, f32) {
        (self.re[channel % 2][channel / 2], self.im[channel % 2][channel / 2])
    }

    pub fn set_channel(&mut self, channel: usize, (re, im): (f32, f32)) {
        self.re[channel % 2][channel / 2] = re;
        self.im[channel % 2][channel / 2] = im;
    }

    /// Multiplies each channel by `first` and by the conjugate of `second`.
    #[inline(always)]
    pub fn rotate(&mut self, first: &Self, second: &Self) {
        let (res, ims) = (self.re.as_flattened_mut(), self.im.as_flattened_mut());
        let (a, b) = (first.re.as_flattened(), first.im.as_flattened());
        let (c, d) = (second.re.as_flattened(), second.im.as_flattened());
        for n in 0..CHANNELS {
            let (cos, sin) = (a[n] * c[n] + b[n] * d[n], b[n] * c[n] - a[n] * d[n]);
            (res[n], ims[n]) = (res[n] * cos - ims[n] * sin, res[n] * sin + ims[n] * cos);
        }
    }
}

/// A spectrum for each baseline.
pub(super) struct Visibilities(Vec<Spectrum>);

impl Visibilities {
    pub fn new() -> Self {
        Self(zeroed_vec(BASELINES))
    }

    pub fn spectra(&self) -> &[Spectrum] {
        &self.0
    }

    pub fn spectra_mut(&mut self) -> &mut [Spectrum] {
        &mut self.0
    }
}

/// A running sum of visibilities, in `f64` so that long integrations lose no digits.
#[derive(Default)]
pub(super) struct Sum {
    totals: Vec<f64>,
    frames: usize,
}

impl Sum {
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Adds `spectra`, which are themselves the sum of so many `frames`.
    pub fn add(&mut self, spectra: &[Spectrum], frames: usize) {
        let values = cast_slice::<_, f32>(spectra).iter().map(|&value| f64::from(value));
        if self.frames == 0 {
            self.totals.clear();
            self.totals.extend(values);
        } else {
            self.totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
        }
        self.frames += frames;
    }

    /// Moves the sum, divided by `divisor`, into `quotient`, and starts again.
    pub fn take(&mut self, divisor: usize, quotient: &mut Visibilities) {
        let scale = 1.0 / divisor as f64;
        let values = cast_slice_mut::<_, f32>(quotient.spectra_mut());
        values
            .iter_mut()
            .zip(&self.totals)
            .for_each(|(value, total)| *value = (total * scale) as f32);
        self.frames = 0;
    }
}
