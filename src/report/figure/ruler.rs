//! An axis's range, and round values along it.

use serde::Serialize;

use crate::chart::{Axis, Scale, Unit};
use crate::units::{Bytes, Rate, Seconds, grouped, significant};

/// The most ticks on an axis.
const TICKS: f64 = 9.0;
/// The most categories that are all named.
const NAMES: usize = 120;

/// An axis fitted to its values.
#[derive(Clone, Serialize)]
pub(crate) struct Ruler {
    #[serde(flatten)]
    pub axis: Axis,
    /// The ends, after any logarithm.
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
    /// Whether every tick must be shown, since its neighbours do not tell what it is.
    pub whole: bool,
}

impl Ruler {
    /// Covers all the `values` that the axis can show. Any values at all give a proper range.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Self {
        if !axis.names.is_empty() {
            let ticks = axis
                .names
                .iter()
                .enumerate()
                .step_by(axis.names.len().div_ceil(NAMES))
                .map(|(index, name)| (index as f64, name.clone()))
                .collect();
            return Self {
                axis: Axis { scale: Scale::Linear, ..axis.clone() },
                low: -0.5,
                high: axis.names.len() as f64 - 0.5,
                ticks,
                whole: true,
            };
        }
        let shown = values.filter(|&value| shows(axis.scale, value));
        let range = shown.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = range.unwrap_or((1.0, 1.0));
        // Links are round in bits, not in bytes.
        let round = if axis.unit == Unit::LinkRate { 8.0 } else { 1.0 };
        let (ends, ticks) = match axis.scale {
            Scale::Linear => linear(least.min(0.0) * round, most * round),
            Scale::Log2 => logarithmic(least * round, most * round, 2.0),
            Scale::Log10 => logarithmic(least * round, most * round, 10.0),
        };
        let [low, high] = ends.map(|end| stretch(axis.scale, end / round));
        let ticks =
            ticks.into_iter().map(|tick| (tick / round, label(axis, tick / round))).collect();
        Self { axis: axis.clone(), low, high, ticks, whole: false }
    }

    /// A logarithmic axis with a tick at every power, of which a slider's plot shows a part.
    pub fn ladder(axis: &Axis, powers: std::ops::RangeInclusive<i32>) -> Self {
        let base = if axis.scale == Scale::Log2 { 2.0 } else { 10.0 };
        let ticks = powers.map(|power| libm::pow(base, power.into()));
        Self {
            ticks: ticks.map(|tick| (tick, label(axis, tick))).collect(),
            ..Self::new(axis, [].into_iter())
        }
    }

    /// How far along the axis `value` lies, from 0 to 1, if it lies on it.
    pub fn share(&self, value: f64) -> Option<f64> {
        let share = (stretch(self.axis.scale, value) - self.low) / (self.high - self.low);
        (-1e-9..=1.0 + 1e-9).contains(&share).then_some(share)
    }

    /// `value`, or the end of the axis that it lies beyond.
    pub fn within(&self, value: f64) -> f64 {
        let linear = self.axis.scale == Scale::Linear;
        let [low, high] =
            [self.low, self.high].map(|end| if linear { end } else { libm::exp2(end) });
        value.max(low).min(high)
    }

    /// Keeps one tick in every `stride`.
    pub fn thin(&mut self, stride: i32) {
        self.ticks = self.ticks.drain(..).step_by(stride as usize).collect();
    }
}

fn shows(scale: Scale, value: f64) -> bool {
    value.abs() < 1e200 && (scale == Scale::Linear || value > 1e-200)
}

fn stretch(scale: Scale, value: f64) -> f64 {
    if scale == Scale::Linear { value } else { libm::log2(value) }
}

fn linear(least: f64, most: f64) -> ([f64; 2], Vec<f64>) {
    let most = if most - least > 1e-200 { most } else { least + 1.0 };
    let rough = (most - least) / (TICKS - 1.0);
    let decade = libm::exp10(libm::log10(rough).floor());
    let step = [1.0, 2.0, 5.0]
        .map(|multiple| multiple * decade)
        .into_iter()
        .find(|step| *step >= rough)
        .unwrap_or(10.0 * decade);
    let (first, last) = ((least / step).floor() as i32, (most / step - 1e-9).ceil() as i32);
    (
        [first, last].map(|end| f64::from(end) * step),
        (first..=last).map(|tick| f64::from(tick) * step).collect(),
    )
}

fn logarithmic(least: f64, most: f64, base: f64) -> ([f64; 2], Vec<f64>) {
    let power = |value: f64| libm::log2(value) / libm::log2(base);
    let (first, last) = ((power(least) + 1e-9).floor() as i32, (power(most) - 1e-9).ceil() as i32);
    let multiples: &[f64] =
        if base == 10.0 && power(most) - power(least) < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let stride = (f64::from(last - first) / (TICKS + 2.0)).ceil().max(1.0) as usize;
    let decades =
        (first..=last + stride as i32).step_by(stride).map(|power| libm::pow(base, power.into()));
    let ticks: Vec<f64> = decades
        .flat_map(|decade| multiples.iter().map(move |multiple| multiple * decade))
        .collect();
    let low = ticks.iter().rposition(|&tick| tick <= least * (1.0 + 1e-6)).unwrap_or(0);
    let high =
        ticks.iter().position(|&tick| tick >= most * (1.0 - 1e-6)).unwrap_or(ticks.len() - 1);
    // The margin keeps markers off the frame, and gives a single value some room.
    let margin = libm::pow(ticks[high] / ticks[low], 0.025).max(1.02);
    ([ticks[low] / margin, ticks[high] * margin], ticks[low..=high].to_vec())
}

fn label(axis: &Axis, value: f64) -> String {
    match axis.unit {
        Unit::Seconds => Seconds(value).to_string(),
        Unit::Bytes => Bytes(value).to_string(),
        Unit::LinkRate => Rate(value).in_bits(),
        Unit::Share => format!("{}%", significant(100.0 * value)),
        Unit::None if axis.scale == Scale::Log2 && value < 0.99 => {
            format!("1/{}", significant(1.0 / value))
        }
        Unit::None if value >= 1e7 => format!("{:e}", significant(value).parse().unwrap_or(value)),
        Unit::None if value >= 1000.0 => grouped(value.round()),
        Unit::None => significant(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, unit: Unit, values: &[f64]) -> Vec<String> {
        let ruler = Ruler::new(&Axis::new("", scale, unit), values.iter().copied());
        assert!(ruler.ticks.iter().all(|(tick, _)| ruler.share(*tick).is_some()));
        ruler.ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_carry_units() {
        assert_eq!(labels(Scale::Log2, Unit::None, &[0.6, 4.0]), ["1/2", "1", "2", "4"]);
        assert_eq!(
            labels(Scale::Linear, Unit::Seconds, &[0.0017]),
            ["0 s", "500 µs", "1 ms", "1.5 ms", "2 ms"]
        );
        assert_eq!(
            labels(Scale::Log10, Unit::LinkRate, &[125e6, 625e6]),
            ["1 Gbps", "2 Gbps", "5 Gbps"]
        );
    }

    #[test]
    fn any_values_give_a_short_axis() {
        for scale in [Scale::Linear, Scale::Log2, Scale::Log10] {
            for values in [&[][..], &[0.0], &[-1.0], &[f64::NAN, f64::INFINITY], &[1e-150, 1e150]] {
                assert!(
                    (1..=14).contains(&labels(scale, Unit::None, values).len()),
                    "{scale:?} {values:?}"
                );
            }
        }
    }
}
