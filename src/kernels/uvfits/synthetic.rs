//! Made-up frames in the real layout: a point source at the Sun's centre, and noise.

use rand::Rng;

use super::array::{ARRAY, FRAME_NANOS, LIGHT_METRES_PER_SECOND, PAIRS, Tuning};
use super::frame::{self, DELAY_PARTS, FRAME_BYTES, Frame, HEADER_BYTES, Header};
use super::fringes;
use super::stamp::{DAY, HOUR, SECOND, Stamp};
use super::visibilities::{LANES, Spectrum};
use crate::random;

/// 22 November 2015, 12:50.
const START: Stamp = Stamp(5804 * DAY + 12 * HOUR + 50 * 60 * SECOND);
/// The source's strength, in units of a number's high byte. The two lower bytes are noise.
const SOURCE: f32 = 64.0;

/// Frame number `index` of an endless made-up observation, which depends on `seed` and `index` alone.
///
/// The observation starts on 22 November 2015 at 12:50 Beijing time and steps through all bands
/// and polarisations. Once fringes are stopped, every visibility is 2²² plus noise.
pub fn synthetic_frame(seed: u64, index: u32) -> Vec<u8> {
    let mut frame = [0; FRAME_BYTES];
    fill(seed, index.into(), &mut frame);
    frame.to_vec()
}

pub(super) fn header(index: u64) -> Header {
    Header {
        // Only a prediction reaches the 292 years at which the clock stops.
        time: Stamp((index as i64).saturating_mul(FRAME_NANOS).saturating_add(START.0)),
        tuning: Tuning((index % Tuning::COUNT as u64) as u8),
        stop_fringes: true,
    }
}

pub(super) fn fill(seed: u64, index: u64, frame: &mut Frame) {
    noise(random::stream(seed, index).next_u64(), frame);
    let Header { time, tuning, .. } = header(index);
    frame[..HEADER_BYTES].fill(0);
    let mut put = |at: usize, bytes: &[u8]| frame[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, &frame::SYNC);
    put(frame::TIME_AT, &time.pack().to_le_bytes());
    put(frame::WIDTH_AT, &frame::WIDTH_25_MHZ);
    put(frame::FRINGE_AT, &frame::STOP_FRINGES);
    put(frame::TUNING_AT, &[tuning.0]);

    // The delays follow the Sun across the east-west extent of the array.
    let hour_angle = std::f64::consts::TAU * (time.0 % DAY - 12 * HOUR) as f64 / DAY as f64;
    let nanos_per_metre = libm::sin(hour_angle) * 1e9 / LIGHT_METRES_PER_SECOND;
    for (number, antenna) in ARRAY.iter().enumerate() {
        let nanos = 10_000.0 + f64::from(antenna.cable_nanos) - antenna.place[0] * nanos_per_metre;
        let parts = (nanos * f64::from(DELAY_PARTS)) as i32;
        let (whole, fraction) = frame::delay_at(number);
        put(whole, &((parts / DELAY_PARTS) as u16).to_le_bytes());
        put(fraction, &((parts % DELAY_PARTS) as u16).to_le_bytes());
    }
    add_source(tuning, frame);
}

/// One multiplication a word (wyrand): ChaCha would take longer than converting the frame.
fn noise(mut state: u64, frame: &mut Frame) {
    for word in frame.as_chunks_mut::<8>().0 {
        state = state.wrapping_add(0xA076_1D64_78BD_642F);
        let product = u128::from(state) * u128::from(state ^ 0xE703_7ED1_A0B4_28DB);
        *word = ((product >> 64) as u64 ^ product as u64).to_le_bytes();
    }
}

/// Writes the source into the high bytes, with the fringes that conversion will stop.
fn add_source(tuning: Tuning, frame: &mut Frame) {
    let phases = fringes::antenna_phases(frame, tuning);
    // Adding 1.5 x 2²³ leaves the nearest integer in the low bits. The noise adds a half back.
    let high_byte = |value: f32| (value - 0.5 + 12_582_912.0).to_bits() & 0xFF;
    for &(i, j) in &PAIRS {
        let mut source = Spectrum { re: [[SOURCE; LANES]; 2], im: [[0.0; LANES]; 2] };
        source.rotate(&phases[j], &phases[i]);
        let Spectrum { re: [even_re, odd_re], im: [even_im, odd_im] } = source;
        let mut words = [0; LANES];
        for (block, word) in words.iter_mut().enumerate() {
            *word = high_byte(even_re[block]) << 24
                | high_byte(even_im[block]) << 16
                | high_byte(odd_re[block]) << 8
                | high_byte(odd_im[block]);
        }
        for (block, word) in words.into_iter().enumerate() {
            frame[frame::record_at((i, j), block) + 8..][..4].copy_from_slice(&word.to_le_bytes());
        }
    }
}
