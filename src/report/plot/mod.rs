//! Draws a chart with plotters as SVG and as PNG, at a size and weight fit for a lecture slide.

mod area;
mod axes;
mod bars;
mod block;
mod diagram;
mod font;
mod layout;
mod lines;
mod marks;
mod sheet;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use plotters::prelude::{BitMapBackend, SVGBackend};

use super::figure::Figure;
use crate::chart::{Body, Chart};
use crate::error::{Error, Result};
pub(crate) use font::is_ideograph;
use sheet::{Drawn, Sheet};

thread_local! {
    /// Kept from plot to plot, since fresh memory takes longer to get than to draw on.
    static PIXELS: Cell<Vec<u8>> = Cell::default();
}

pub(crate) fn svg(chart: &Chart) -> Result<String> {
    let mut text = String::new();
    draw(chart, |figure, size| {
        text.clear();
        layout::draw(figure, Sheet::Svg(SVGBackend::with_string(&mut text, size)))
    })?;
    Ok(text)
}

pub(crate) fn png(chart: &Chart) -> Result<Vec<u8>> {
    let (mut pixels, mut file) = (PIXELS.take(), Vec::new());
    let (width, height) = draw(chart, |figure, size| {
        pixels.resize(3 * (size.0 * size.1) as usize, 0);
        layout::draw(figure, Sheet::Bitmap(BitMapBackend::with_buffer(&mut pixels, size)))
    })?;
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    // That filter is twice as fast as the next, but would make a grid's file four times as large.
    if matches!(chart.body, Body::Grid { .. }) {
        encoder.set_filter(png::Filter::Paeth);
    }
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .map_err(undrawable)?;
    PIXELS.set(pixels);
    Ok(file)
}

/// Draws on a sheet of the usual height, and on a taller one if the labels turn out to need it.
fn draw(
    chart: &Chart,
    mut on_sheet: impl FnMut(&Figure, (u32, u32)) -> Drawn<u32>,
) -> Result<(u32, u32)> {
    let figure = Figure::of(chart);
    let usual = layout::size(&figure);
    let needed = (usual.0, on_sheet(&figure, usual).map_err(undrawable)?);
    if needed != usual {
        on_sheet(&figure, needed).map_err(undrawable)?;
    }
    Ok(needed)
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot draw a plot: {cause}"))
}
