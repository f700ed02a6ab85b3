//! The bytes of a raw frame: its header, its delays and its cross-correlations.

use std::fmt;

use super::array::{ANTENNAS, PAIRS, Tuning};
use super::stamp::{DAY, Stamp};
use super::visibilities::{LANES, Spectrum, Visibilities};

/// The size of one raw frame.
pub const FRAME_BYTES: usize = 100_000;

pub(super) type Frame = [u8; FRAME_BYTES];

/// The start of a frame that holds all of its header.
pub(super) const HEADER_BYTES: usize = TUNING_AT + 1;
pub(super) const SYNC: [u8; 28] = [0x55; 28];
pub(super) const TIME_AT: usize = 32;
pub(super) const WIDTH_AT: usize = 172;
pub(super) const FRINGE_AT: usize = 184;
const FIXED_POLARISATION_AT: usize = 188;
const FIXED_BAND_AT: usize = 190;
const TARGET_AT: usize = 192;
const ARRAY_AT: usize = 194;
pub(super) const TUNING_AT: usize = 208;

pub(super) const WIDTH_25_MHZ: [u8; 4] = [0x33; 4];
pub(super) const STOP_FRINGES: [u8; 4] = [0xCC; 4];
const FIXED_BANDS: [u16; 4] = [0x3333, 0x7777, 0xBBBB, 0xCCCC];
const MUSER_II: u16 = 0x4E4E;
/// 1 May 2015. Earlier frames have another layout, which does not give their polarisation.
const FIRST_OF_THIS_LAYOUT: Stamp = Stamp(5599 * DAY);

/// Each block holds an even channel and the odd one after it.
const FIRST_BLOCK_AT: usize = 2944;
const BLOCK_BYTES: usize = 12_128;
const RECORD_BYTES: usize = 12;
/// The correlator has four inputs more than there are antennas.
const INPUTS: usize = 44;
/// The last block ends in one group for every four inputs.
const DELAY_GROUPS_AT: usize = FIRST_BLOCK_AT + 7 * BLOCK_BYTES + 11_392;
/// A delay's fraction counts in these parts of a nanosecond.
pub(super) const DELAY_PARTS: i32 = 10_000;

/// Why a stretch of a raw file cannot be converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The file ends, or the next frame starts, before this frame is complete.
    CutOff,
    /// No frame starts where one should.
    LostSync,
    /// The frame's end is not where it should be: bytes were lost or added inside it.
    Shifted,
    /// The frame's time is on no calendar or clock, or after 2099.
    ImpossibleDate,
    /// The frame names no band and polarisation that exists.
    ImpossibleBand,
    /// Another frame has the same time, band and polarisation.
    Repeated,
    /// The frame is from before May 2015, when the layout was another.
    OldLayout,
    /// The channels are not 25 MHz wide.
    OtherWidth,
    /// The antennas were not pointing at the Sun.
    OtherTarget,
    /// The frame is from MUSER-II.
    OtherArray,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::CutOff => "the frame is cut off",
            Self::LostSync => "the sync word is lost",
            Self::Shifted => "bytes were lost or added inside the frame",
            Self::ImpossibleDate => "the date or time is impossible",
            Self::ImpossibleBand => "the band and polarisation code is impossible",
            Self::Repeated => "the time, band and polarisation repeat an earlier frame's",
            Self::OldLayout => "the date is before May 2015, when frames had another layout",
            Self::OtherWidth => "the channels are not 25 MHz wide",
            Self::OtherTarget => "the target is not the Sun",
            Self::OtherArray => "the array is MUSER-II, not MUSER-I",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Header {
    pub time: Stamp,
    pub tuning: Tuning,
    /// The receiver has left delay compensation and fringe stopping to software.
    pub stop_fringes: bool,
}

impl Header {
    /// Reads the header that `bytes` start with.
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        require(bytes.iter().zip(SYNC).all(|(&byte, sync)| byte == sync), Fault::LostSync)?;
        require(bytes.len() >= HEADER_BYTES, Fault::CutOff)?;
        let time = Stamp::unpack(u64::from_le_bytes(field(bytes, TIME_AT)));
        let time = time.ok_or(Fault::ImpossibleDate)?;
        require(time >= FIRST_OF_THIS_LAYOUT, Fault::OldLayout)?;
        require(word(bytes, ARRAY_AT) != MUSER_II, Fault::OtherArray)?;
        require(field(bytes, WIDTH_AT) == WIDTH_25_MHZ, Fault::OtherWidth)?;
        require(word(bytes, TARGET_AT) == 0, Fault::OtherTarget)?;
        let code = match FIXED_BANDS.iter().position(|&code| code == word(bytes, FIXED_BAND_AT)) {
            Some(band) => 2 * band as u8 + u8::from(word(bytes, FIXED_POLARISATION_AT) != 0x3333),
            None => bytes[TUNING_AT],
        };
        require(usize::from(code) < Tuning::COUNT, Fault::ImpossibleBand)?;
        Ok(Self {
            time,
            tuning: Tuning(code),
            stop_fringes: field(bytes, FRINGE_AT) == STOP_FRINGES,
        })
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes[at..at + N].try_into().expect("the slice has N bytes")
}

fn word(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes(field(bytes, at))
}

/// Where an antenna's delay lies: its whole nanoseconds, and its fraction.
pub(super) fn delay_at(antenna: usize) -> (usize, usize) {
    let at = DELAY_GROUPS_AT + 64 * (antenna / 4) + 2 * (antenna % 4);
    (at + 48, at + 40)
}

/// An antenna's delay as stored, in `DELAY_PARTS` of a nanosecond.
pub(super) fn delay(frame: &Frame, antenna: usize) -> i32 {
    let (whole, fraction) = delay_at(antenna);
    i32::from(word(frame, whole)) * DELAY_PARTS + i32::from(word(frame, fraction))
}

/// Whether the delays, which are the last thing in a frame, look like delays.
pub(super) fn ends_plausibly(frame: &Frame) -> bool {
    (0..ANTENNAS).all(|antenna| i32::from(word(frame, delay_at(antenna).1)) < DELAY_PARTS)
}

/// Where the record of antennas i < j lies in `block`.
///
/// A record is three words: the low, middle and high bytes of four 24-bit numbers. From the top
/// of each word down, these are the even channel's re and im, then the odd channel's.
pub(super) fn record_at((i, j): (usize, usize), block: usize) -> usize {
    let record = i * (2 * INPUTS - 1 - i) / 2 + j - i - 1;
    FIRST_BLOCK_AT + block * BLOCK_BYTES + record * RECORD_BYTES
}

/// Unpacks the cross-correlations.
pub(super) fn decode(frame: &Frame, visibilities: &mut Visibilities) {
    for (&pair, spectrum) in PAIRS.iter().zip(visibilities.spectra_mut()) {
        let records = &frame[record_at(pair, 0)..][..(LANES - 1) * BLOCK_BYTES + RECORD_BYTES];
        let mut words = [[0; LANES]; 3];
        for block in 0..LANES {
            for (significance, words) in words.iter_mut().enumerate() {
                words[block] =
                    u32::from_le_bytes(field(records, block * BLOCK_BYTES + 4 * significance));
            }
        }
        *spectrum = Spectrum {
            re: [numbers::<3>(&words), numbers::<1>(&words)],
            im: [numbers::<2>(&words), numbers::<0>(&words)],
        };
    }
}

/// The number in byte `BYTE` of each block's words. All blocks shift alike, which vectorises.
#[inline(always)]
fn numbers<const BYTE: u32>([low, middle, high]: &[[u32; LANES]; 3]) -> [f32; LANES] {
    let mut numbers = [0.0; LANES];
    for block in 0..LANES {
        let byte = |words: &[u32; LANES]| words[block] >> (8 * BYTE) & 0xFF;
        let top_aligned = byte(high) << 24 | byte(middle) << 16 | byte(low) << 8;
        numbers[block] = (top_aligned as i32 >> 8) as f32;
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::super::synthetic::synthetic_frame;
    use super::*;

    fn header_with(changes: &[(usize, &[u8])]) -> Result<Header, Fault> {
        let mut frame = synthetic_frame(1, 5);
        for (at, bytes) in changes {
            frame[*at..at + bytes.len()].copy_from_slice(bytes);
        }
        Header::read(&frame)
    }

    #[test]
    fn fixed_mode_takes_band_and_polarisation_from_other_words() {
        assert_eq!(header_with(&[]).unwrap().tuning, Tuning(5));
        let left = header_with(&[(188, &[0x33, 0x33, 0xCC, 0xCC]), (208, &[99])]).unwrap().tuning;
        assert_eq!((left.first_channel_hz(), left.polarisation()), (1612.5e6, "LL"));
        let right = header_with(&[(188, &[0, 0, 0x77, 0x77])]).unwrap().tuning;
        assert_eq!((right.first_channel_hz(), right.polarisation()), (812.5e6, "RR"));
    }

    #[test]
    fn each_fault_of_a_header_is_named() {
        let on = |day: &str| Stamp::parse(day, Stamp(0).day()).unwrap().pack().to_le_bytes();
        assert!(header_with(&[(32, &on("2015-05-01"))]).is_ok());
        for (change, fault) in [
            ((27, &[0][..]), Fault::LostSync),
            ((32, &[0xFF; 8]), Fault::ImpossibleDate),
            ((32, &on("2015-04-30 23:59:59")), Fault::OldLayout),
            ((172, &[0x77; 4]), Fault::OtherWidth),
            ((192, &[1, 1]), Fault::OtherTarget),
            ((194, &[0x4E; 2]), Fault::OtherArray),
            ((208, &[8]), Fault::ImpossibleBand),
        ] {
            assert_eq!(header_with(&[change]), Err(fault));
        }
    }

    #[test]
    fn every_number_is_read_from_its_three_bytes() {
        let frame: Frame = synthetic_frame(3, 0).try_into().unwrap();
        let mut decoded = Visibilities::new();
        decode(&frame, &mut decoded);
        let inputs = (0..44).flat_map(|i| (i + 1..44).map(move |j| (i, j)));
        let records = inputs.enumerate().filter(|(_, (_, j))| *j < 40).map(|(record, _)| record);
        for (record, spectrum) in records.zip(decoded.spectra()) {
            for channel in 0..16 {
                let bytes = &frame[2944 + channel / 2 * 12_128 + 12 * record..];
                let number = |at: usize| {
                    f32::from(bytes[at + 8] as i8) * 65_536.0
                        + f32::from(bytes[at + 4]) * 256.0
                        + f32::from(bytes[at])
                };
                let at = if channel % 2 == 0 { 3 } else { 1 };
                assert_eq!(spectrum.channel(channel), (number(at), number(at - 1)));
            }
        }
    }
}
