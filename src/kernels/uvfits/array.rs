//! MUSER-I itself: its site, antennas and channels.
//!
//! The figures are those of the observatory's reader, `astronomical-data-processing/museros2020`.

pub(super) const ANTENNAS: usize = 40;
pub(super) const BASELINES: usize = ANTENNAS * (ANTENNAS - 1) / 2;
pub(super) const CHANNELS: usize = 16;
pub(super) const CHANNEL_HZ: f64 = 25e6;
pub(super) const BAND_HZ: f64 = CHANNELS as f64 * CHANNEL_HZ;
/// From one frame to the next.
pub(super) const FRAME_NANOS: i64 = 3_125_000;
pub(super) const LIGHT_METRES_PER_SECOND: f64 = 299_792_458.0;

/// Where the first antenna stands on the WGS84 ellipsoid.
pub(super) const LONGITUDE: f64 = 115.2505_f64.to_radians();
const LATITUDE: f64 = 42.211_833_333_f64.to_radians();
const HEIGHT_METRES: f64 = 1365.0;

pub(super) type Vector = [f64; 3];

pub(super) struct Antenna {
    pub name: &'static str,
    /// Metres east, north and up from the first antenna.
    pub place: Vector,
    pub cable_nanos: i32,
}

const fn antenna(name: &'static str, place: Vector, cable_nanos: i32) -> Antenna {
    Antenna { name, place, cable_nanos }
}

pub(super) static ARRAY: [Antenna; ANTENNAS] = [
    antenna("IA0", [0.0, 0.0, 0.0], 50),
    antenna("IA1", [-0.022, 7.988, 0.0], 0),
    antenna("IA2", [-6.426, 19.456, 0.0], 17),
    antenna("IA3", [-21.025, 28.661, 0.0], 902),
    antenna("IA4", [-44.371, 31.799, 0.0], 21),
    antenna("IA5", [-79.806, -0.535, 0.1], 67),
    antenna("IA6", [-92.243, -67.981, 0.0], -13),
    antenna("IA7", [-49.823, -156.924, 0.0], 459),
    antenna("IA8", [75.111, -226.202, 0.0], 3),
    antenna("IA9", [283.605, -203.226, 0.0], 32),
    antenna("IA10", [517.111, 3.454, 0.0], -675),
    antenna("IA11", [624.882, 459.903, 0.0], 29),
    antenna("IA12", [356.229, 1120.404, 5.5], 345),
    antenna("IA13", [-286.46, 1817.53, 10.0], -65),
    antenna("IB1", [-6.884, -4.112, 0.0], -33),
    antenna("IB2", [-13.559, -15.394, 0.0], 57),
    antenna("IB3", [-14.214, -32.499, 0.0], -9),
    antenna("IB4", [-5.365, -54.364, 0.0], 61),
    antenna("IB5", [40.334, -68.776, 0.0], -62),
    antenna("IB6", [105.005, -45.994, 0.0], 13),
    antenna("IB7", [160.745, 35.21, 0.0], 12),
    antenna("IB8", [158.353, 178.005, 0.0], 26),
    antenna("IB9", [34.311, 347.22, 0.0], 16),
    antenna("IB10", [-261.386, 446.416, 5.5], 27),
    antenna("IB11", [-710.941, 311.107, 10.0], 7),
    antenna("IB12", [-1148.753, -251.691, 10.0], 53),
    antenna("IB13", [-1194.157, -1342.201, 10.0], -5),
    antenna("IC1", [6.966, -3.99, 0.0], 63),
    antenna("IC2", [20.1, -4.2, 0.0], 342),
    antenna("IC3", [35.379, 3.976, 0.0], 37),
    antenna("IC4", [50.088, 26.883, 0.0], 30),
    antenna("IC5", [39.461, 69.25, 0.0], 313),
    antenna("IC6", [-12.702, 113.93, 0.0], 655),
    antenna("IC7", [-110.987, 121.621, 2.0], 12),
    antenna("IC8", [-233.431, 47.856, 2.0], -30),
    antenna("IC9", [-317.836, -143.928, 2.0], 48),
    antenna("IC10", [-255.74, -449.563, 2.0], -16),
    antenna("IC11", [86.093, -771.081, 0.0], 14),
    antenna("IC12", [792.346, -868.716, 10.0], -6),
    antenna("IC13", [1759.184, -362.106, -0.1], -1665),
];

/// The pairs of antennas i < j, in the order of a file's groups.
pub(super) static PAIRS: [(usize, usize); BASELINES] = {
    let mut pairs = [(0, 1); BASELINES];
    let mut baseline = 1;
    while baseline < BASELINES {
        let (i, j) = pairs[baseline - 1];
        pairs[baseline] = if j + 1 < ANTENNAS { (i, j + 1) } else { (i + 1, i + 2) };
        baseline += 1;
    }
    pairs
};

/// Each antenna's offset in metres, with z towards the pole and x in the site's meridian.
pub(super) fn equatorial_offsets() -> [Vector; ANTENNAS] {
    let (sin, cos) = libm::sincos(LATITUDE);
    std::array::from_fn(|antenna| {
        let [east, north, up] = ARRAY[antenna].place;
        [up * cos - north * sin, east, up * sin + north * cos]
    })
}

/// Each antenna's position from the centre of the Earth, in metres.
pub(super) fn geocentric_positions() -> [Vector; ANTENNAS] {
    const WGS84: i32 = 1;
    let site = sofars::coords::gd2gc(WGS84, LONGITUDE, LATITUDE, HEIGHT_METRES)
        .expect("the site is on the Earth");
    equatorial_offsets().map(|offset| {
        let turned = about_pole(offset, LONGITUDE);
        std::array::from_fn(|axis| site[axis] + turned[axis])
    })
}

/// Turns a vector eastwards by `angle`.
pub(super) fn about_pole([x, y, z]: Vector, angle: f64) -> Vector {
    let (sin, cos) = libm::sincos(angle);
    [x * cos - y * sin, x * sin + y * cos, z]
}

/// One of the four bands in one of the two polarisations: 2 x band + polarisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tuning(pub u8);

impl Tuning {
    pub const COUNT: usize = 8;

    pub fn band(self) -> u8 {
        self.0 / 2
    }

    /// The centre of the band's first channel.
    pub fn first_channel_hz(self) -> f64 {
        BAND_HZ * f64::from(1 + self.band()) + CHANNEL_HZ / 2.0
    }

    pub fn polarisation(self) -> &'static str {
        ["LL", "RR"][usize::from(self.0 % 2)]
    }

    /// The polarisation as AIPS numbers it.
    pub fn stokes(self) -> f64 {
        f64::from(self.0 % 2) - 2.0
    }
}
