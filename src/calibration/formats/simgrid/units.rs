//! SimGrid's attribute values. Units are case-sensitive, and a bare number is in base units.

const DECIMAL: [&str; 7] = ["", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const SPELT: [&str; 7] = ["", "kilo", "mega", "giga", "tera", "peta", "exa"];

fn prefixed(prefix: &str, prefixes: [&str; 7], base: f64) -> Option<f64> {
    Some(libm::pow(base, prefixes.iter().position(|known| *known == prefix)? as f64))
}

fn quantity(text: &str, worth: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &text.trim()[number.len()..];
    let worth = if unit.is_empty() { 1.0 } else { worth(unit)? };
    Some(number.trim().parse::<f64>().ok()? * worth)
}

/// Bytes per second.
pub(super) fn bandwidth(text: &str) -> Option<f64> {
    let rate = quantity(text, |unit| {
        let bits = || Some((unit.strip_suffix("bps")?, 0.125));
        let (prefix, worth) = unit.strip_suffix("Bps").map(|prefix| (prefix, 1.0)).or_else(bits)?;
        Some(worth * prefixed(prefix, DECIMAL, 1e3).or(prefixed(prefix, BINARY, 1024.0))?)
    });
    rate.filter(|rate| (1.0..=1e15).contains(rate))
}

/// Seconds.
pub(super) fn time(text: &str) -> Option<f64> {
    let time = quantity(text, |unit| match unit {
        "m" => Some(60.0),
        "h" => Some(3_600.0),
        "d" => Some(86_400.0),
        "w" => Some(604_800.0),
        _ => prefixed(unit, ["s", "ms", "us", "ns", "ps", "fs", "as"], 1e-3),
    });
    time.filter(|time| *time == 0.0 || (1e-15..=1e6).contains(time)).map(f64::abs)
}

/// Flop/s in the first of a list of power states.
pub(super) fn speed(text: &str) -> Option<f64> {
    let speed = quantity(text.split(',').next()?, |unit| match unit.strip_suffix("flops") {
        Some(prefix) => prefixed(prefix, SPELT, 1e3),
        None => prefixed(unit.strip_suffix('f')?, DECIMAL, 1e3),
    });
    speed.filter(|speed| *speed > 0.0 && speed.is_finite())
}

/// A count from 1.
pub(super) fn count(text: &str) -> Option<usize> {
    text.trim().parse::<u32>().ok().filter(|count| *count > 0).map(|count| count as usize)
}

/// How many nodes inclusive ranges such as `0,2-4,6` name.
pub(super) fn radical(text: &str) -> Option<usize> {
    text.split([',', ';']).try_fold(0usize, |nodes, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let number = |text: &str| text.trim().parse::<usize>().ok();
        nodes.checked_add(number(last)?.checked_sub(number(first)?)?)?.checked_add(1)
    })
}
