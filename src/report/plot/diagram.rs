//! Nodes and switches, joined by coloured wires.

use plotters::prelude::*;

use super::area::{Area, INK, RULE, ink};
use super::sheet::Drawn;
use crate::chart::{Place, Wire};

const MARGIN: i32 = 30;

pub(super) fn draw(area: &Area<'_>, places: &[Place], wires: &[Wire], colours: usize) -> Drawn {
    let (left, right) = (area.left + MARGIN, area.right - MARGIN);
    let (top, bottom) = (area.top + MARGIN, area.bottom - MARGIN);
    let mut plot = Area { left, right, top, bottom, ..area.clone() }.square()?;
    let upwards = |&[x, y]: &[f64; 2]| (x, 1.0 - y);
    for wire in wires {
        let colour = wire.category.map_or(RULE, |_| ink(wire.category, colours));
        let pen = colour.stroke_width(if wires.len() > 64 { 4 } else { 7 });
        plot.draw_series(LineSeries::new(wire.path.iter().map(upwards), pen))?;
    }
    let size = if places.len() > 40 { 7 } else { 13 };
    let those = |switches: bool| {
        places.iter().filter(move |place| place.is_switch == switches).map(|it| upwards(&it.at))
    };
    let square = |size: i32, colour: RGBColor| {
        Rectangle::new([(-size, -size), (size, size)], colour.filled())
    };
    plot.draw_series(those(false).map(|at| Circle::new(at, size, INK.filled())))?;
    plot.draw_series(
        those(true).map(|at| EmptyElement::at(at) + square(size + 4, INK) + square(size, WHITE)),
    )?;
    Ok(())
}
