//! The size of a conversion, which is all that its schedule and its formulas need.

use super::array::{FRAME_NANOS, Tuning};
use super::plan::{self, Plan, Selection};
use super::stamp::HOUR;
use super::synthetic;
use crate::error::Result;

const FRAMES_AN_HOUR: usize = (HOUR / FRAME_NANOS) as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    pub files: usize,
    /// Frames in each file.
    pub integrate: usize,
    /// The hours of UTC that the files lie in.
    pub hours: usize,
}

impl Extent {
    pub fn of(plan: &Plan) -> Self {
        let hours = plan.hour_numbers().len();
        Self { files: plan.products.len(), integrate: plan.integrate, hours }
    }

    /// That of the plan for so many synthetic `frames`, without listing them.
    pub fn of_synthetic(frames: usize, selection: &Selection) -> Result<Self> {
        let integrate = selection.frames_per_file()?;
        let time_of = |frame| synthetic::header(frame as u64).time;
        let inside = plan::window(frames, time_of, selection)?;
        // The tunings take turns, so each cycle makes one file of each.
        let cycle = Tuning::COUNT * integrate;
        let last_turn = (inside.len() % cycle).saturating_sub(cycle - Tuning::COUNT);
        let files = inside.len() / cycle * Tuning::COUNT + last_turn;
        if files == 0 {
            return Err(plan::incomplete(integrate, inside.len().div_ceil(Tuning::COUNT)));
        }
        let lead = (time_of(0).utc().rem_euclid(HOUR) / FRAME_NANOS) as usize;
        let hour_of = |file: usize| {
            let first = inside.start + file / Tuning::COUNT * cycle + file % Tuning::COUNT;
            (lead + first + (cycle - Tuning::COUNT) / 2) / FRAMES_AN_HOUR
        };
        let spanned = hour_of(files - 1) - hour_of(0) + 1;
        // Cycles of over an hour leave hours out. Each is then taken to have its files in one.
        let hours = if cycle > FRAMES_AN_HOUR { files.div_ceil(Tuning::COUNT) } else { spanned };
        Ok(Self { files, integrate, hours })
    }
}

#[cfg(test)]
mod tests {
    use super::super::input::Input;
    use super::*;

    fn assert_as_planned(frames: usize, integrate: u32, window: [&str; 2]) {
        let [start, end] = window.map(|text| (!text.is_empty()).then(|| text.to_owned()));
        let selection = Selection { integrate, start, end };
        let index = Input::Synthetic { seed: 0, frames: frames as u64 }.index().unwrap();
        let planned = Plan::new(index, &selection).map(|plan| Extent::of(&plan));
        assert_eq!(
            Extent::of_synthetic(frames, &selection).map_err(|error| error.to_string()),
            planned.map_err(|error| error.to_string()),
            "{frames} frames, {selection:?}"
        );
    }

    #[test]
    fn the_closed_counts_and_refusals_are_the_plans() {
        for window in [["", ""], ["12:50:00.01", ""], ["12:50:00.00625", "12:50:00.2"]] {
            for (frames, integrate) in (1..90).flat_map(|frames| (0..5).map(move |n| (frames, n))) {
                assert_as_planned(frames, integrate, window);
            }
        }
        // Frame 192,000 is the first after 13:00.
        for (frames, integrate) in [(192_000, 1), (192_001, 1), (192_016, 3), (192_024, 3)] {
            assert_as_planned(frames, integrate, ["12:59:59.99", ""]);
        }
    }
}
