//! Delay compensation and fringe stopping, which in software are one rotation of phase.

use std::f64::consts::TAU;

use bytemuck::Zeroable;

use super::array::{ANTENNAS, ARRAY, CHANNEL_HZ, CHANNELS, PAIRS, Tuning};
use super::frame::{self, DELAY_PARTS, Frame};
use super::visibilities::{Spectrum, Visibilities};

/// The first channel's intermediate frequency, for the Sun.
const FIRST_INTERMEDIATE_GHZ: f64 = 0.0625;

/// Corrects the `visibilities` decoded from `frame`.
pub(super) fn stop(frame: &Frame, tuning: Tuning, visibilities: &mut Visibilities) {
    let phases = antenna_phases(frame, tuning);
    for (&(i, j), spectrum) in PAIRS.iter().zip(visibilities.spectra_mut()) {
        spectrum.rotate(&phases[i], &phases[j]);
    }
}

/// For each antenna with delay d, exp(2πi (f_rf d - f_if trunc d)) in every channel.
///
/// A baseline's phase is the difference of its antennas', and an antenna's grows evenly from
/// channel to channel. So 80 sines and cosines serve all 12,480 visibilities.
pub(super) fn antenna_phases(frame: &Frame, tuning: Tuning) -> [Spectrum; ANTENNAS] {
    let turn = |turns: f64| libm::sincos(TAU * (turns - turns as i64 as f64));
    std::array::from_fn(|antenna| {
        // In integers, because rounding could change the whole nanoseconds.
        let parts = frame::delay(frame, antenna) - ARRAY[antenna].cable_nanos * DELAY_PARTS;
        let whole = f64::from(parts / DELAY_PARTS);
        let delay = f64::from(parts) / f64::from(DELAY_PARTS);
        let (mut sin, mut cos) =
            turn(tuning.first_channel_hz() / 1e9 * delay - FIRST_INTERMEDIATE_GHZ * whole);
        let (step_sin, step_cos) = turn(CHANNEL_HZ / 1e9 * (delay - whole));
        let mut phases = Spectrum::zeroed();
        for channel in 0..CHANNELS {
            phases.set_channel(channel, (cos as f32, sin as f32));
            (cos, sin) = (cos * step_cos - sin * step_sin, cos * step_sin + sin * step_cos);
        }
        phases
    })
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::synthetic_frame;
    use super::*;

    #[test]
    fn the_rotation_is_the_observatorys_formula_even_for_negative_delays() {
        let mut frame: Frame = synthetic_frame(1, 0).try_into().unwrap();
        // Antenna 3 has 902 ns of cable, so 100.25 ns leaves -801.75.
        let (whole, fraction) = frame::delay_at(3);
        frame[whole..whole + 2].copy_from_slice(&100_u16.to_le_bytes());
        frame[fraction..fraction + 2].copy_from_slice(&2500_u16.to_le_bytes());
        let delay =
            |a: usize| f64::from(frame::delay(&frame, a)) / 1e4 - f64::from(ARRAY[a].cable_nanos);
        assert_eq!(delay(3), -801.75);

        let mut visibilities = Visibilities::new();
        for spectrum in visibilities.spectra_mut() {
            *spectrum = Spectrum { re: [[3.0; 8]; 2], im: [[4.0; 8]; 2] };
        }
        stop(&frame, Tuning(7), &mut visibilities);
        for (&(i, j), spectrum) in PAIRS.iter().zip(visibilities.spectra()) {
            for channel in 0..CHANNELS {
                let above = 0.025 * channel as f64;
                let turns = (1.6125 + above) * (delay(j) - delay(i))
                    - (0.0625 + above) * (delay(j).trunc() - delay(i).trunc());
                let (sin, cos) = libm::sincos(-TAU * turns);
                let (re, im) = spectrum.channel(channel);
                assert!((f64::from(re) - (3.0 * cos - 4.0 * sin)).abs() < 3e-6);
                assert!((f64::from(im) - (3.0 * sin + 4.0 * cos)).abs() < 3e-6);
            }
        }
    }
}
