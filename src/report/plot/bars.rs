//! Groups of stacked bars, and maps of cells.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::area::{Area, GREY, Plot, ink};
use super::block::Block;
use super::font::width;
use super::sheet::Drawn;
use crate::chart::BarGroup;

/// The share of a group's slot that its bars fill.
const FILLED: f64 = 0.84;
const WIDEST_BAR: f64 = 170.0;

pub(super) fn bars(
    plot: &mut Plot<'_>,
    area: &Area<'_>,
    groups: &[BarGroup],
    colours: usize,
) -> Drawn {
    let slot = f64::from(plot.plotting_area().dim_in_pixel().0) / groups.len() as f64;
    let fullest = groups.iter().map(|group| group.bars.len()).max().unwrap_or(1);
    let pitch = (FILLED / fullest as f64).min(WIDEST_BAR / slot);
    let room = (pitch * slot) as i32;
    let longest = groups.iter().flat_map(|group| &group.bars).map(|bar| width(&bar.0, 24)).max();
    let size = (24 * (room - 6) / longest.unwrap_or(0).max(1)).clamp(12, 24);
    for (index, group) in groups.iter().enumerate() {
        for (place, (label, values)) in group.bars.iter().enumerate() {
            let x = index as f64 + pitch * (place as f64 + 0.5 - group.bars.len() as f64 / 2.0);
            let mut total = 0.0;
            let parts = values.iter().enumerate().filter(|(_, value)| **value > 0.0);
            plot.draw_series(parts.map(|(part, value)| {
                let corners = [(x - 0.45 * pitch, total), (x + 0.45 * pitch, total + value)];
                total += value;
                Rectangle::new(corners, ink(Some(part), colours).filled())
            }))?;
            let (column, floor) = plot.backend_coord(&(x, 0.0));
            area.write(
                &Block::wrapped(label, size, room),
                (column, floor + 24),
                HPos::Center,
                GREY,
            )?;
        }
    }
    Ok(())
}

pub(super) fn grid(plot: &mut Plot<'_>, cells: &[Vec<Option<usize>>], colours: usize) -> Drawn {
    let [(left, bottom), (right, top)] = [-0.5, 0.5].map(|at| plot.backend_coord(&(at, at)));
    let gap = u32::from(right - left > 8 && bottom - top > 8);
    for (row, y) in cells.iter().zip((0..).map(f64::from)) {
        let filled = row.iter().zip((0..).map(f64::from)).filter(|(cell, _)| cell.is_some());
        plot.draw_series(filled.map(|(&category, x)| {
            let corners = [(x - 0.5, y + 0.5), (x + 0.5, y - 0.5)];
            let mut cell = Rectangle::new(corners, ink(category, colours).filled());
            cell.set_margin(gap, gap, gap, gap);
            cell
        }))?;
    }
    Ok(())
}
