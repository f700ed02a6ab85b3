//! Draws a chart as SVG and as PNG, at a size and weight fit for a lecture slide.

mod bars;
mod canvas;
mod frame;
mod grid;
mod lines;
mod ticks;

use std::sync::Once;

use plotters::prelude::{
    BitMapBackend, DrawingBackend, FontStyle, IntoDrawingArea, SVGBackend, WHITE,
};

use crate::error::{Error, Result};
use crate::results::chart::{Body, Chart};
use canvas::Canvas;
pub(crate) use canvas::is_ideograph;

const SIZE: (u32, u32) = (1600, 1000);

pub(crate) fn svg(chart: &Chart) -> Result<String> {
    let mut text = String::new();
    draw(chart, SVGBackend::with_string(&mut text, SIZE), false)?;
    Ok(text)
}

pub(crate) fn png(chart: &Chart) -> Result<Vec<u8>> {
    let mut pixels = vec![0; 3 * (SIZE.0 * SIZE.1) as usize];
    draw(chart, BitMapBackend::with_buffer(&mut pixels, SIZE), true)?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIZE.0, SIZE.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .map_err(undrawable)?;
    Ok(file)
}

fn draw(chart: &Chart, backend: impl DrawingBackend, bitmap: bool) -> Result<()> {
    static FONT: Once = Once::new();
    FONT.call_once(|| {
        drop(plotters::style::register_font(
            "sans-serif",
            FontStyle::Normal,
            dejavu::sans::regular(),
        ))
    });
    let area = backend.into_drawing_area();
    area.fill(&WHITE).map_err(undrawable)?;
    let canvas = Canvas { area: &area, bitmap };
    match &chart.body {
        Body::Lines { series, marks } => lines::draw(&canvas, chart, series, marks),
        Body::Bars { parts, groups } => bars::draw(&canvas, chart, parts, groups),
        Body::Grid { cells, legend } => grid::draw(&canvas, chart, cells, legend),
    }?;
    area.present().map_err(undrawable)
}

fn undrawable(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot draw a plot: {cause}"))
}
