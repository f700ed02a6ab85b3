//! What every UVFITS file shares: the primary header and the antenna, frequency and source tables.

use std::sync::LazyLock;

use super::array::{self, ARRAY, BAND_HZ, BASELINES, CHANNEL_HZ, CHANNELS};
use super::fits::Value::{Integer, Real, Text, True};
use super::fits::{Builder, Card, Cell, Column, cell_at};

/// The size of every UVFITS file.
pub(super) const FILE_BYTES: usize = 210_240;

/// One `f32` resolves a day to about a millisecond, so the date takes two.
pub(super) const PARAMETERS: [&str; 9] =
    ["UU", "VV", "WW", "DATE", "DATE", "BASELINE", "SOURCE", "FREQSEL", "INTTIM"];
/// A baseline's parameters, then each channel's real part, imaginary part and weight.
pub(super) const GROUP_WORDS: usize = PARAMETERS.len() + 3 * CHANNELS;

/// A file with blanks, and the places of those blanks.
pub(super) struct Template {
    pub bytes: Vec<u8>,
    pub groups_at: usize,
    pub dates: [Card; 2],
    pub frequencies: [Card; 2],
    pub julian_date: Card,
    pub stokes: Card,
    pub right_ascension: Card,
    pub declination: Card,
    pub midnight_sidereal: Card,
    /// The source table's two pairs of coordinates.
    pub j2000_at: usize,
    pub apparent_at: usize,
}

pub(super) static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
    let mut file = Builder::default();
    let groups_at = primary(&mut file);
    antenna_table(&mut file);
    frequency_table(&mut file);
    let (j2000_at, apparent_at) = source_table(&mut file);
    assert_eq!(file.bytes.len(), FILE_BYTES);
    Template {
        groups_at,
        dates: [file.find("DATE-OBS"), file.find("RDATE")],
        frequencies: [file.find("CRVAL4"), file.find("FREQ")],
        julian_date: file.find("PZERO4"),
        stokes: file.find("CRVAL3"),
        right_ascension: file.find("CRVAL6"),
        declination: file.find("CRVAL7"),
        midnight_sidereal: file.find("GSTIA0"),
        j2000_at,
        apparent_at,
        bytes: file.bytes,
    }
});

/// There is no RADESYS card: pyuvdata refuses a file whose RADESYS is ICRS.
fn primary(file: &mut Builder) -> usize {
    let axes = [
        ("COMPLEX", 3, 1.0),
        ("STOKES", 1, -1.0),
        ("FREQ", CHANNELS as i64, CHANNEL_HZ),
        ("IF", 1, 1.0),
        ("RA", 1, 1.0),
        ("DEC", 1, 1.0),
    ];
    file.cards(&[
        ("SIMPLE", True),
        ("BITPIX", Integer(-32)),
        ("NAXIS", Integer(7)),
        ("NAXIS1", Integer(0)),
    ]);
    for (n, (_, length, _)) in (2..).zip(axes) {
        file.cards(&[(&format!("NAXIS{n}"), Integer(length))]);
    }
    file.cards(&[
        ("EXTEND", True),
        ("GROUPS", True),
        ("PCOUNT", Integer(PARAMETERS.len() as i64)),
        ("GCOUNT", Integer(BASELINES as i64)),
        ("BSCALE", Real(1.0)),
        ("BZERO", Real(0.0)),
        ("BUNIT", Text("UNCALIB")),
        ("OBJECT", Text("SUN")),
        ("TELESCOP", Text("MUSER")),
        ("INSTRUME", Text("MUSER-I")),
        ("DATE-OBS", Text("")),
        ("EPOCH", Real(2000.0)),
    ]);
    for (n, (name, _, step)) in (2..).zip(axes) {
        file.cards(&[
            (&format!("CTYPE{n}"), Text(name)),
            (&format!("CRVAL{n}"), Real(1.0)),
            (&format!("CDELT{n}"), Real(step)),
            (&format!("CRPIX{n}"), Real(1.0)),
            (&format!("CROTA{n}"), Real(0.0)),
        ]);
    }
    for (n, name) in (1..).zip(PARAMETERS) {
        file.cards(&[
            (&format!("PTYPE{n}"), Text(name)),
            (&format!("PSCAL{n}"), Real(1.0)),
            (&format!("PZERO{n}"), Real(0.0)),
        ]);
    }
    file.data(&vec![0; BASELINES * GROUP_WORDS * size_of::<f32>()])
}

/// Positions are geocentric and the array's centre is zero: with any other centre, CASA and
/// pyuvdata disagree by kilometres.
fn antenna_table(file: &mut Builder) {
    const EQUATORIAL_MOUNT: i32 = 1;
    let positions = array::geocentric_positions();
    let row = |antenna: usize| -> Vec<Column> {
        vec![
            ("ANNAME", "", Cell::Text(ARRAY[antenna].name, 8)),
            ("STABXYZ", "METERS", Cell::Doubles(&positions[antenna])),
            ("ORBPARM", "", Cell::Doubles(&[])),
            ("NOSTA", "", Cell::Integer(antenna as i32 + 1)),
            ("MNTSTA", "", Cell::Integer(EQUATORIAL_MOUNT)),
            ("STAXOF", "METERS", Cell::Singles(&[0.0])),
            ("POLTYA", "", Cell::Text("R", 1)),
            ("POLAA", "DEGREES", Cell::Singles(&[0.0])),
            ("POLCALA", "", Cell::Singles(&[])),
            ("POLTYB", "", Cell::Text("L", 1)),
            ("POLAB", "DEGREES", Cell::Singles(&[0.0])),
            ("POLCALB", "", Cell::Singles(&[])),
            ("DIAMETER", "METERS", Cell::Singles(&[4.5])),
        ]
    };
    let cards = [
        ("ARRAYX", Real(0.0)),
        ("ARRAYY", Real(0.0)),
        ("ARRAYZ", Real(0.0)),
        ("GSTIA0", Real(0.0)),
        ("DEGPDY", Real(360.985_647_366_3)),
        ("FREQ", Real(0.0)),
        ("RDATE", Text("")),
        ("POLARX", Real(0.0)),
        ("POLARY", Real(0.0)),
        ("UT1UTC", Real(0.0)),
        ("DATUTC", Real(0.0)),
        ("TIMSYS", Text("UTC")),
        ("ARRNAM", Text("MUSER")),
        ("XYZHAND", Text("RIGHT")),
        ("FRAME", Text("ITRF")),
        ("NUMORB", Integer(0)),
        ("NO_IF", Integer(1)),
        ("NOPCAL", Integer(0)),
        ("POLTYPE", Text("APPROX")),
        ("FREQID", Integer(1)),
    ];
    file.table("AIPS AN", &(0..ARRAY.len()).map(row).collect::<Vec<_>>(), &cards);
}

fn frequency_table(file: &mut Builder) {
    let row = vec![
        ("FRQSEL", "", Cell::Integer(1)),
        ("IF FREQ", "HZ", Cell::Doubles(&[0.0])),
        ("CH WIDTH", "HZ", Cell::Singles(&[CHANNEL_HZ as f32])),
        ("TOTAL BANDWIDTH", "HZ", Cell::Singles(&[BAND_HZ as f32])),
        ("SIDEBAND", "", Cell::Integer(1)),
    ];
    file.table("AIPS FQ", &[row], &[("NO_IF", Integer(1))]);
}

/// Returns where the J2000 and the apparent coordinates lie.
fn source_table(file: &mut Builder) -> (usize, usize) {
    let (single, double) = (Cell::Singles(&[0.0]), Cell::Doubles(&[0.0]));
    let row = vec![
        ("ID. NO.", "", Cell::Integer(1)),
        ("SOURCE", "", Cell::Text("SUN", 20)),
        ("QUAL", "", Cell::Integer(0)),
        ("CALCODE", "", Cell::Text("", 4)),
        ("IFLUX", "JY", single),
        ("QFLUX", "JY", single),
        ("UFLUX", "JY", single),
        ("VFLUX", "JY", single),
        ("FREQOFF", "HZ", double),
        ("BANDWIDTH", "HZ", Cell::Doubles(&[BAND_HZ])),
        ("RAEPO", "DEGREES", double),
        ("DECEPO", "DEGREES", double),
        ("EPOCH", "YEARS", Cell::Doubles(&[2000.0])),
        ("RAAPP", "DEGREES", double),
        ("DECAPP", "DEGREES", double),
        ("LSRVEL", "M/SEC", double),
        ("RESTFREQ", "HZ", double),
        ("PMRA", "DEG/DAY", double),
        ("PMDEC", "DEG/DAY", double),
    ];
    let cards = [
        ("NO_IF", Integer(1)),
        ("FREQID", Integer(1)),
        ("VELTYP", Text("TOPOCENT")),
        ("VELDEF", Text("RADIO")),
    ];
    let (j2000, apparent) = (cell_at(&row, "RAEPO"), cell_at(&row, "RAAPP"));
    let row_at = file.table("AIPS SU", &[row], &cards);
    (row_at + j2000, row_at + apparent)
}
