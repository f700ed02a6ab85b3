//! Numbers as they stand in data files. What could be read in two ways is refused.

use crate::error::{Error, Result, quoted};

/// Any real number, infinities included, but never NaN.
pub(crate) fn real(cell: &str) -> Result<f64> {
    let parsed = cell.parse::<f64>().or_else(|_| cell.trim().replace('\u{2212}', "-").parse());
    match parsed.ok().or_else(|| fortran(cell)) {
        Some(value) if value.is_nan() => {
            Err(Error::input(format!("{} is not a number", quoted(cell)))
                .help("remove it or give it a value"))
        }
        Some(value) if value.is_infinite() && cell.contains(|c: char| c.is_ascii_digit()) => {
            Err(Error::input(format!("{} is too large", quoted(cell)))
                .help("numbers end near 1.8e308"))
        }
        Some(value) => Ok(value),
        None => Err(refusal(cell)),
    }
}

/// Fortran's `0.125D-01`, and its `0.125-101`, which has no room for a letter. Neither `2D5` nor
/// `1.5-100` is one: Fortran writes the point, and here more than two digits after it.
pub(crate) fn fortran(cell: &str) -> Option<f64> {
    let cell = cell.trim();
    let (mantissa, exponent) = cell.split_once(['d', 'D', 'q', 'Q']).or_else(|| {
        let (mantissa, exponent) = cell.split_at_checked(cell.len().checked_sub(4)?)?;
        (exponent.starts_with(['+', '-']) && mantissa.split_once('.')?.1.len() > 2)
            .then_some((mantissa, exponent))
    })?;
    mantissa.contains('.').then(|| format!("{mantissa}e{exponent}").parse().ok())?
}

/// A finite number that is 0 or more.
pub(crate) fn non_negative(cell: &str) -> Result<f64> {
    match real(cell)? {
        value if (0.0..=1e100).contains(&value) => Ok(value.abs()),
        value if value < 0.0 => Err(negative(cell)),
        _ => {
            Err(Error::input(format!("{} is too large", quoted(cell))).help("give a finite number"))
        }
    }
}

/// A whole number that is 0 or more. A spreadsheet's `12.0` and `1.5E+06` count as whole.
pub(crate) fn whole(cell: &str) -> Result<u64> {
    let cell = cell.trim();
    if let Ok(value) = cell.parse() {
        return Ok(value);
    }
    if let Some((before, after)) = cell.split_once('.')
        && (1..=3).contains(&before.len())
        && !before.starts_with(['0', '-'])
        && after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Err(separator(cell));
    }
    match non_negative(cell)? {
        value if value > (1u64 << 53) as f64 => {
            Err(Error::input(format!("{} is too large", quoted(cell)))
                .help("write it out in plain digits, below 2^64"))
        }
        value if value.fract() == 0.0 => Ok(value as u64),
        _ => Err(Error::input(format!("{} is not a whole number", quoted(cell))).help("round it")),
    }
}

/// Whether `cell` is digits broken up by commas, points, spaces or apostrophes.
pub(crate) fn has_separators(cell: &str) -> bool {
    let digits = cell.trim().trim_start_matches(['-', '+']);
    let mantissa = digits.split(['e', 'E']).next().unwrap_or(digits);
    mantissa.starts_with(|c: char| c.is_ascii_digit())
        && mantissa.chars().all(|c| c.is_ascii_digit() || ",.'’_ \u{a0}\u{202f}".contains(c))
        && mantissa.parse::<f64>().is_err()
}

/// Whether `cell` is what a spreadsheet shows where a formula failed: `#N/A`, `#DIV/0!`, `#NV`.
pub(crate) fn is_failed_cell(cell: &str) -> bool {
    cell.strip_prefix('#').is_some_and(|word| {
        word.contains(char::is_uppercase) && !word.contains(|c: char| c.is_lowercase() || c == ' ')
    })
}

fn refusal(cell: &str) -> Error {
    if cell.trim().is_empty() {
        Error::input("a number is missing").help("fill in the empty cell, or remove the row")
    } else if has_separators(cell) {
        separator(cell)
    } else {
        Error::input(format!("{} is not a number", quoted(cell)))
            .help("write plain digits, as in 1234.5")
    }
}

fn separator(cell: &str) -> Error {
    Error::input(format!("{} has a decimal comma or a thousands separator", quoted(cell)))
        .help("write plain digits with a decimal point and no grouping, as in 1234.5")
}

fn negative(cell: &str) -> Error {
    Error::input(format!("{} is negative", quoted(cell))).help("give 0 or more")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreadsheet_spellings_are_read() {
        assert_eq!(whole(" 12.0 ").unwrap(), 12);
        assert_eq!(whole("1.5E+06").unwrap(), 1_500_000);
        assert_eq!(whole("18446744073709551615").unwrap(), u64::MAX);
        assert_eq!(real("\u{2212}2.5").unwrap(), -2.5);
        assert_eq!(real("-inf").unwrap(), f64::NEG_INFINITY);
    }

    #[test]
    fn fortran_s_exponents_are_read_and_names_and_ranges_are_not() {
        let cells = ["0.125D-01", "-0.3d+03", " 1.D2", ".5Q0", "0.1000-100", "-0.25000+101"];
        assert_eq!(
            cells.map(|cell| real(cell).unwrap()),
            [0.0125, -300.0, 100.0, 0.5, 1e-101, -2.5e100]
        );
        for cell in ["2D5", "1.5-100", "1.0D", "1.0D+999", "1.0e2D3", "é-100"] {
            assert!(real(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn separators_are_never_misread() {
        for cell in ["1,5", "1,000", "1.000", "1 000", "1'000", "1.000.000", "1,5E+06"] {
            assert!(whole(cell).unwrap_err().message().contains("separator"), "{cell}");
        }
        assert!(real("NaN").is_err());
        assert!(real("1e999").is_err());
        assert!(whole("2.5").is_err());
        assert!(whole("-1").unwrap_err().message().contains("negative"));
    }
}
