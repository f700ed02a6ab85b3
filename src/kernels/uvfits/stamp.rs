//! Beijing time to the nanosecond: in frames, in file names and as users type it.

use std::fmt;

use sofars::cal::{cal2jd, jd2cal};
use toml::value::{Datetime, Offset};

use crate::error::{Error, Result, quoted};

pub(super) const SECOND: i64 = 1_000_000_000;
pub(super) const HOUR: i64 = 3600 * SECOND;
pub(super) const DAY: i64 = 24 * HOUR;
const AHEAD_OF_UTC: i64 = 8 * HOUR;
/// The Julian date at which 1 January 2000 begins.
const DAY_ZERO: f64 = 2_451_544.5;
/// A frame's time from bit 0 up: 20 ns ticks, µs, ms, second, minute, hour, day, month, year.
const FIELD_BITS: [u32; 9] = [6, 10, 10, 6, 6, 5, 5, 4, 12];

/// A calendar day, counted from 1 January 2000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Day(pub i64);

impl Day {
    /// `None` for a day that no calendar has, or beyond the Sun's ephemeris, which ends in 2100.
    fn new(year: i64, month: i64, day: i64) -> Option<Self> {
        let (origin, days) = cal2jd(year as i32, month as i32, day as i32).ok()?;
        (2000..2100).contains(&year).then_some(Self((origin + days - DAY_ZERO) as i64))
    }

    pub fn julian_date(self) -> f64 {
        DAY_ZERO + self.0 as f64
    }

    /// Year, month and day.
    pub fn civil(self) -> (i32, i32, i32) {
        let (year, month, day, _) = jd2cal(self.julian_date(), 0.0).expect("a day near 2000");
        (year, month, day)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = self.civil();
        write!(out, "{year}-{month:02}-{day:02}")
    }
}

/// Nanoseconds since 2000 began in Beijing. A Julian date in one `f64` resolves only 40 µs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(pub i64);

impl Stamp {
    fn new(day: Day, [hour, minute, second, nanos]: [i64; 4]) -> Option<Self> {
        let possible = hour < 24 && minute < 60 && second < 60;
        possible
            .then_some(Self(day.0 * DAY + hour * HOUR + (60 * minute + second) * SECOND + nanos))
    }

    /// Reads a frame's time. `None` if there is no such time.
    pub fn unpack(mut word: u64) -> Option<Self> {
        let [ticks, micros, millis, second, minute, hour, day, month, year] =
            FIELD_BITS.map(|bits| {
                let field = word & ((1 << bits) - 1);
                word >>= bits;
                field as i64
            });
        if micros > 999 || millis > 999 {
            return None;
        }
        let nanos = 1_000_000 * millis + 1000 * micros + if ticks < 50 { 20 * ticks } else { 0 };
        Self::new(Day::new(2000 + year, month, day)?, [hour, minute, second, nanos])
    }

    /// The time as a frame holds it, rounded down to 20 ns.
    pub fn pack(self) -> u64 {
        let (year, month, day) = self.day().civil();
        let [hour, minute, second, nanos] = self.clock();
        let (ticks, micros, millis) = (nanos % 1000 / 20, nanos / 1000 % 1000, nanos / 1_000_000);
        let [day, month, year] = [day, month, year - 2000].map(i64::from);
        let fields = [ticks, micros, millis, second, minute, hour, day, month, year];
        fields.iter().zip(FIELD_BITS).rfold(0, |word, (&field, bits)| word << bits | field as u64)
    }

    /// Reads a time as typed. One without a date is on `today`; one without a zone is in Beijing.
    pub fn parse(text: &str, today: Day) -> Result<Self> {
        let read = || {
            let Datetime { date, time, offset } = text.trim().parse().ok()?;
            let day = date.map_or(Some(today), |date| {
                Day::new(date.year.into(), date.month.into(), date.day.into())
            })?;
            let clock = time.map_or([0; 4], |time| {
                let (second, nanos) = (time.second.unwrap_or(0), time.nanosecond.unwrap_or(0));
                [time.hour.into(), time.minute.into(), second.into(), nanos.into()]
            });
            let to_beijing = match offset {
                None => 0,
                Some(Offset::Z) => AHEAD_OF_UTC,
                Some(Offset::Custom { minutes }) => AHEAD_OF_UTC - i64::from(minutes) * 60 * SECOND,
            };
            Some(Self(Self::new(day, clock)?.0 + to_beijing))
        };
        read().ok_or_else(|| {
            Error::input(format!("{} is not a time between 2000 and 2099", quoted(text)))
                .help("write Beijing time as \"2015-11-22 12:50:00.025\" or \"12:50:00.025\"")
        })
    }

    pub fn day(self) -> Day {
        Day(self.0.div_euclid(DAY))
    }

    /// Hour, minute, second and nanosecond.
    fn clock(self) -> [i64; 4] {
        let nanos = self.0.rem_euclid(DAY);
        [nanos / HOUR, nanos / SECOND / 60 % 60, nanos / SECOND % 60, nanos % SECOND]
    }

    /// Nanoseconds since 2000 began in UTC, without leap seconds.
    pub fn utc(self) -> i64 {
        self.0 - AHEAD_OF_UTC
    }

    /// Rounds down.
    pub fn midway_to(self, later: Self) -> Self {
        Self(self.0 + (later.0 - self.0) / 2)
    }

    /// The observatory's way of naming a file after its time.
    pub fn file_stem(self) -> String {
        let (year, month, day) = self.day().civil();
        let [hour, minute, second, nanos] = self.clock();
        format!("{year}{month:02}{day:02}-{hour:02}{minute:02}{second:02}_{nanos:09}")
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [hour, minute, second, nanos] = self.clock();
        write!(out, "{} {hour:02}:{minute:02}:{second:02}.{nanos:09}", self.day())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const WORD: u64 = u64::from_le_bytes([0xd5, 0x5d, 0x09, 0x00, 0x32, 0xb3, 0xfb, 0x00]);

    #[test]
    fn a_frames_time_names_its_file() {
        let stamp = Stamp::unpack(WORD).unwrap();
        assert_eq!(stamp.file_stem(), "20151122-125000_009375420");
        assert_eq!(stamp.day().julian_date(), 2_457_348.5);
        assert_eq!(stamp.pack(), WORD);
        assert_eq!(Stamp::unpack(WORD | 63).unwrap().file_stem(), "20151122-125000_009375000");
    }

    #[test]
    fn impossible_times_are_refused() {
        let with = |shift: u32, bits: u32, value: u64| {
            WORD & !(((1 << bits) - 1) << shift) | value << shift
        };
        let fields = [(6, 10, 1000), (16, 10, 1000), (26, 6, 60), (32, 6, 60), (38, 5, 24)];
        let dates = [(43, 5, 31), (43, 5, 0), (48, 4, 13), (52, 12, 100)];
        for (shift, bits, value) in fields.into_iter().chain(dates) {
            assert_eq!(Stamp::unpack(with(shift, bits, value)), None, "{value} at bit {shift}");
        }
    }

    #[test]
    fn typed_times_are_beijing_time_unless_they_name_a_zone() {
        let today = Stamp::unpack(WORD).unwrap().day();
        for text in [
            "2015-11-22 12:50:00.025",
            " 2015-11-22T12:50:00.025000000",
            "12:50:00.025",
            "2015-11-22T04:50:00.025Z",
            "2015-11-21 23:50:00.025-05:00",
        ] {
            let stamp = Stamp::parse(text, today).unwrap();
            assert_eq!(stamp.to_string(), "2015-11-22 12:50:00.025000000", "{text}");
        }
        for text in ["", "noon", "11/12/2015", "2015-02-30", "12:50:00,5", "9999-01-01"] {
            assert!(Stamp::parse(text, today).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn times_survive_packing_and_printing(ticks in 0..36_525 * DAY / 20) {
            let stamp = Stamp(20 * ticks);
            prop_assert_eq!(Stamp::unpack(stamp.pack()), Some(stamp));
            prop_assert_eq!(Stamp::parse(&stamp.to_string(), Day(0)).unwrap(), stamp);
        }

        #[test]
        fn damaged_times_never_panic(text in "(2015-11-22)?[-0-9T :.Z+é]{0,20}", word: u64) {
            let stamps = Stamp::parse(&text, Day(0)).ok().into_iter().chain(Stamp::unpack(word));
            for stamp in stamps {
                prop_assert_eq!(stamp.file_stem().len(), 25);
            }
        }
    }
}
