//! Where the Sun stands, and the antennas' u, v and w towards it, by the IAU's SOFA algorithms.
//!
//! The ephemeris and nutation cost more than all the rest of a file, and change slowly. They are
//! computed on the whole hours of UTC and interpolated, which is right to a milliarcsecond and
//! makes a file depend on its own time alone. The Earth's rotation is computed for every file.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use sofars::{eph, erst, pnp, ts};

use super::array::{self, ANTENNAS, LIGHT_METRES_PER_SECOND, LONGITUDE, Vector};
use super::stamp::{DAY, Day, HOUR, Stamp};

const LIGHT_AU_PER_DAY: f64 = 173.144_632_7;
const TT_MINUS_TAI_SECONDS: f64 = 32.184;
const DAY_SECONDS: f64 = 86_400.0;

/// What changes slowly.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sky {
    /// The Sun's direction in J2000 coordinates.
    sun: Vector,
    /// Its apparent direction, and the J2000 pole, in the coordinates of date.
    apparent: Vector,
    pole: Vector,
    /// The Earth rotation angle less sidereal time.
    equation_of_origins: f64,
}

impl Sky {
    /// The sky at `fraction` of the UTC `day`.
    fn at(day: Day, fraction: f64) -> Self {
        let date = day.julian_date();
        let tt = fraction + (leap_seconds(day) + TT_MINUS_TAI_SECONDS) / DAY_SECONDS;
        let ([from_sun, _], [_, velocity]) = eph::epv00(date, tt).expect("stamps end with 2099");
        let sun = unit(from_sun.map(|part| -part));
        let aberrated = from_fn(|axis| sun[axis] + velocity[axis] / LIGHT_AU_PER_DAY);
        let to_date = pnp::pnm06a(date, tt);
        let (x, y) = pnp::bpn2xy(&to_date);
        Self {
            sun,
            apparent: unit(to_date.map(|row| dot(row, aberrated))),
            pole: to_date.map(|row| row[2]),
            equation_of_origins: pnp::eors(&to_date, pnp::s06(date, tt, x, y)),
        }
    }

    fn towards(&self, later: &Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + share * (to - from);
        let direction = |from: Vector, to: Vector| unit(from_fn(|axis| mix(from[axis], to[axis])));
        Self {
            sun: direction(self.sun, later.sun),
            apparent: direction(self.apparent, later.apparent),
            pole: direction(self.pole, later.pole),
            equation_of_origins: mix(self.equation_of_origins, later.equation_of_origins),
        }
    }
}

/// All that the files of one hour of UTC need to know of the sky.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hour {
    number: i64,
    ends: [Sky; 2],
    midnight_sidereal_degrees: f64,
    /// One more on a day with a leap second.
    day_seconds: f64,
}

impl Hour {
    pub fn number_of(time: Stamp) -> i64 {
        time.utc().div_euclid(HOUR)
    }

    pub fn new(number: i64) -> Self {
        let (day, hour) = (Day(number.div_euclid(24)), number.rem_euclid(24));
        let (date, leap) = (day.julian_date(), leap_seconds(day));
        let midnight = erst::gst06a(date, 0.0, date, (leap + TT_MINUS_TAI_SECONDS) / DAY_SECONDS);
        Self {
            number,
            ends: [hour, hour + 1].map(|hour| Sky::at(day, hour as f64 / 24.0)),
            midnight_sidereal_degrees: midnight.to_degrees(),
            day_seconds: DAY_SECONDS + leap_seconds(Day(day.0 + 1)) - leap,
        }
    }
}

/// The geometry of one file. Angles are in degrees.
pub(super) struct Pointing {
    /// The day in UTC, and how much of it has passed.
    pub day: Day,
    pub day_fraction: f64,
    /// Greenwich apparent sidereal time as the day began.
    pub midnight_sidereal: f64,
    /// The Sun's right ascension and declination.
    pub j2000: [f64; 2],
    pub apparent: [f64; 2],
    /// Each antenna's u, v and w in seconds, with v towards the J2000 pole.
    pub uvw: [Vector; ANTENNAS],
}

impl Pointing {
    /// The geometry at `time`, which lies in one of the sorted `hours`. UT1 is taken for UTC.
    pub fn at(time: Stamp, hours: &[Hour]) -> Self {
        let hour = &hours[hours.partition_point(|hour| hour.number < Hour::number_of(time))];
        let share = time.utc().rem_euclid(HOUR) as f64 / HOUR as f64;
        let sky = hour.ends[0].towards(&hour.ends[1], share);
        let day = Day(time.utc().div_euclid(DAY));
        let seconds = time.utc().rem_euclid(DAY) as f64 / 1e9;
        let rotation = erst::era00(day.julian_date(), seconds / DAY_SECONDS);
        let local_sidereal = rotation - sky.equation_of_origins + LONGITUDE;

        let u = unit(cross(sky.pole, sky.apparent));
        let axes = [u, cross(sky.apparent, u), sky.apparent];
        let axes = axes.map(|axis| array::about_pole(axis, -local_sidereal));
        Self {
            day,
            day_fraction: seconds / hour.day_seconds,
            midnight_sidereal: hour.midnight_sidereal_degrees,
            j2000: coordinates(sky.sun),
            apparent: coordinates(sky.apparent),
            uvw: array::equatorial_offsets()
                .map(|offset| axes.map(|axis| dot(axis, offset) / LIGHT_METRES_PER_SECOND)),
        }
    }
}

fn leap_seconds(day: Day) -> f64 {
    let (year, month, day) = day.civil();
    ts::dat(year, month, day, 0.0).expect("the day is on the calendar")
}

fn coordinates([x, y, z]: Vector) -> [f64; 2] {
    [libm::atan2(y, x).to_degrees().rem_euclid(360.0), libm::asin(z).to_degrees()]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn unit(vector: Vector) -> Vector {
    let length = dot(vector, vector).sqrt();
    vector.map(|part| part / length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn pointing(text: &str) -> Pointing {
        let time = Stamp::parse(text, Day(0)).unwrap();
        Pointing::at(time, &[Hour::new(Hour::number_of(time))])
    }

    fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], within: f64) {
        let near =
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < within);
        assert!(near, "{found:?} is not {expected:?}");
    }

    /// The expected values come from ERFA, called for that very instant.
    #[test]
    fn the_sun_and_the_baselines_are_where_erfa_puts_them() {
        let found = pointing("2015-11-22 12:50:00");
        assert_near(found.j2000, [237.131_521, -20.007_124], 1e-6);
        assert_near(found.apparent, [237.356_161, -20.051_398], 1e-6);
        assert_near([found.midnight_sidereal], [60.664_589], 1e-6);
        let metres = |i: usize, j: usize| -> Vector {
            from_fn(|axis| (found.uvw[i][axis] - found.uvw[j][axis]) * LIGHT_METRES_PER_SECOND)
        };
        assert_near(metres(0, 39), [-1772.411, 290.458, 6.551], 1e-3);
        assert_near(metres(13, 26), [477.798, 1423.151, -2924.750], 1e-3);
        let position = array::geocentric_positions()[39];
        assert_near(position, [-2_020_355.039, 4_279_544.788, 4_263_709.328], 1e-3);
    }

    #[test]
    fn a_beijing_morning_is_the_day_before_in_utc_and_may_hold_a_leap_second() {
        let found = pointing("2017-01-01 07:00:00");
        assert_eq!(found.day.to_string(), "2016-12-31");
        assert_eq!(found.day_fraction, 23.0 * 3600.0 / 86_401.0);
        assert_eq!(pointing("2099-12-31 23:00:00").day_fraction, 15.0 / 24.0);
    }

    proptest! {
        #![proptest_config(seeded(50))]

        #[test]
        fn interpolation_is_right_to_a_milliarcsecond(hour in 0..24 * 36_524_i64) {
            let ends = Hour::new(hour).ends;
            let between = ends[0].towards(&ends[1], 0.5);
            let exact = Sky::at(Day(hour / 24), ((hour % 24) as f64 + 0.5) / 24.0);
            let milliarcsecond = (1e-3_f64 / 3600.0).to_radians();
            assert_near::<10>(bytemuck::cast(between), bytemuck::cast(exact), milliarcsecond);
        }
    }
}
