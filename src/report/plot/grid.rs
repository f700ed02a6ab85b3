//! A map of cells, each coloured by its category.

use plotters::prelude::DrawingBackend;

use super::canvas::{Canvas, colour};
use super::frame::{Frame, patches};
use super::ticks::Ruler;
use crate::error::Result;
use crate::results::chart::Chart;

pub(super) fn draw(
    canvas: &Canvas<'_, impl DrawingBackend>,
    chart: &Chart,
    cells: &[Vec<Option<usize>>],
    legend: &[String],
) -> Result<()> {
    let rulers = [&chart.x, &chart.y].map(|axis| Ruler::new(axis, std::iter::empty()));
    let frame = Frame::draw(canvas, chart, &patches(legend), rulers, 0)?;
    for (row, cells) in cells.iter().enumerate() {
        for (column, category) in
            cells.iter().enumerate().filter_map(|(column, cell)| Some((column, (*cell)?)))
        {
            let corner = |dx: f64, dy: f64| frame.pixel(column as f64 + dx, row as f64 + dy);
            if let (Some((left, top)), Some((right, bottom))) =
                (corner(-0.5, 0.5), corner(0.5, -0.5))
            {
                let gap = i32::from(right - left > 8 && bottom - top > 8);
                canvas.fill(
                    [(left + gap, top + gap), (right - gap, bottom - gap)],
                    colour(category, legend.len()),
                )?;
            }
        }
    }
    Ok(())
}
