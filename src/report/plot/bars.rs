//! Groups of stacked bars.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, GREY, colour, fitted, width};
use super::frame::{Frame, patches};
use super::ticks::Ruler;
use crate::error::Result;
use crate::results::chart::{Axis, BarGroup, Chart};

/// The share of a group's slot that its bars fill.
const FILLED: f64 = 0.84;
const WIDEST_BAR: i32 = 170;

pub(super) fn draw(
    canvas: &Canvas<'_, impl DrawingBackend>,
    chart: &Chart,
    parts: &[String],
    groups: &[BarGroup],
) -> Result<()> {
    let bars = || groups.iter().flat_map(|group| &group.bars);
    let x = Axis::named(&chart.x.label, groups.iter().map(|group| group.label.clone()).collect());
    let heights = bars().map(|(_, values)| values.iter().sum());
    let rulers = [Ruler::new(&x, std::iter::empty()), Ruler::new(&chart.y, heights)];
    let labelled = bars().any(|(label, _)| !label.is_empty());
    let legend = if parts.len() > 1 { patches(parts) } else { Vec::new() };
    let frame = Frame::draw(
        canvas,
        &Chart { x, ..chart.clone() },
        &legend,
        rulers,
        if labelled { 34 } else { 0 },
    )?;

    let slot = FILLED * f64::from(frame.right - frame.left) / groups.len() as f64;
    let fullest = groups.iter().map(|group| group.bars.len()).max().unwrap_or(1).max(1);
    let pitch = (slot as i32 / fullest as i32).clamp(1, WIDEST_BAR);
    let longest = bars().map(|(label, _)| width(label, 24)).max().unwrap_or(0).max(1);
    let size = (24 * (pitch - 6) / longest).clamp(16, 24) as u32;
    for (index, group) in groups.iter().enumerate() {
        let Some(centre) = frame.column(index as f64) else { continue };
        let start = centre - pitch * group.bars.len() as i32 / 2;
        for (left, (label, values)) in (start..).step_by(pitch as usize).zip(&group.bars) {
            let (mut total, mut floor) = (0.0, frame.bottom);
            for (part, value) in values.iter().enumerate() {
                total += value;
                if let Some(row) = frame.row(total).filter(|&row| row < floor) {
                    canvas.fill(
                        [(left + pitch / 20, row), (left + pitch - pitch / 20, floor)],
                        colour(part, parts.len()),
                    )?;
                    floor = row;
                }
            }
            canvas.text(
                &fitted(label, size, pitch),
                (left + pitch / 2, frame.bottom + 22),
                HPos::Center,
                size,
                GREY,
            )?;
        }
    }
    Ok(())
}
