//! Text, lines and markers at pixel positions, in the plots' colours.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::undrawable;
use crate::error::Result;
use crate::results::chart::Stroke;

pub(super) type Pixel = (i32, i32);

pub(super) const INK: RGBColor = RGBColor(30, 30, 30);
pub(super) const GREY: RGBColor = RGBColor(105, 105, 105);
pub(super) const RULE: RGBColor = RGBColor(226, 226, 226);
pub(super) const TEXT: u32 = 30;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(200, 190, 40),
];

/// Colour `index` of `count`. More than the palette has are spread over viridis, which is as safe.
pub(super) fn colour(index: usize, count: usize) -> RGBColor {
    match count <= PALETTE.len() {
        true => PALETTE[index % PALETTE.len()],
        false => ViridisRGB::get_color(0.92 * index as f32 / (count - 1) as f32),
    }
}

fn font(size: u32) -> FontDesc<'static> {
    ("sans-serif", size).into_font()
}

/// Whether `letter` is Chinese, Japanese or beyond, which the embedded font lacks.
pub(crate) fn is_ideograph(letter: char) -> bool {
    letter >= '\u{2e80}'
}

pub(super) fn width(text: &str, size: u32) -> i32 {
    // A viewer of the SVG draws these a full em wide.
    let wide = text.chars().filter(|&c| is_ideograph(c)).count() as u32 * size / 3;
    font(size).box_size(text).map_or(0, |(width, _)| (width + wide) as i32)
}

/// `text` on one line of at most `room` pixels, cut short if need be.
pub(super) fn fitted(text: &str, size: u32, room: i32) -> String {
    let printable =
        |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    let mut text: String = text.chars().take(250).map(printable).collect();
    if width(&text, size) > room {
        while width(&text, size) + size as i32 > room && text.pop().is_some() {}
        text.push('…');
    }
    text
}

pub(super) struct Canvas<'a, B: DrawingBackend> {
    pub area: &'a DrawingArea<B, Shift>,
    pub bitmap: bool,
}

impl<B: DrawingBackend> Canvas<'_, B> {
    /// Writes `text` centred on the height of `at`.
    pub fn text(
        &self,
        text: &str,
        at: Pixel,
        align: HPos,
        size: u32,
        colour: RGBColor,
    ) -> Result<()> {
        let style = font(size).color(&colour).pos(Pos::new(align, VPos::Center));
        // In a bitmap, plotters sets centred text a sixth of its size too high.
        let drop = if self.bitmap { size as i32 / 6 } else { 0 };
        self.area.draw_text(text, &style, (at.0, at.1 + drop)).map_err(undrawable)
    }

    /// Writes `text` upwards, centred on `at`.
    pub fn upright_text(&self, text: &str, at: Pixel) -> Result<()> {
        let style = font(TEXT)
            .transform(FontTransform::Rotate270)
            .color(&INK)
            .pos(Pos::new(HPos::Center, VPos::Center));
        self.area.draw_text(text, &style, at).map_err(undrawable)
    }

    pub fn line(&self, path: &[Pixel], colour: RGBColor, thickness: u32) -> Result<()> {
        self.area.draw(&PathElement::new(path, colour.stroke_width(thickness))).map_err(undrawable)
    }

    pub fn fill(&self, corners: [Pixel; 2], colour: RGBColor) -> Result<()> {
        self.area.draw(&Rectangle::new(corners, colour.filled())).map_err(undrawable)
    }

    pub fn stroke(&self, path: &[Pixel], stroke: Stroke, colour: RGBColor) -> Result<()> {
        let dashed = |dash: u32, space: u32, thickness: u32| {
            let element =
                DashedPathElement::new(path.to_vec(), dash, space, colour.stroke_width(thickness));
            self.area.draw(&element).map_err(undrawable)
        };
        match stroke {
            _ if path.len() < 2 => Ok(()),
            Stroke::Measured => self.line(path, colour, 5),
            Stroke::Real => self.line(path, colour, 2),
            Stroke::Predicted => dashed(18, 12, 4),
            Stroke::Reference => dashed(5, 9, 3),
            Stroke::Dots => Ok(()),
        }
    }

    pub fn marker(&self, (x, y): Pixel, stroke: Stroke, colour: RGBColor) -> Result<()> {
        let diamond = |size: i32| vec![(x, y - size), (x + size, y), (x, y + size), (x - size, y)];
        let drawn = match stroke {
            Stroke::Measured | Stroke::Dots => {
                self.area.draw(&Circle::new((x, y), 8, colour.filled()))
            }
            Stroke::Predicted => self.area.draw(&Circle::new((x, y), 12, colour.stroke_width(2))),
            Stroke::Real => self
                .area
                .draw(&Polygon::new(diamond(16), colour))
                .and_then(|()| self.area.draw(&Polygon::new(diamond(9), WHITE))),
            Stroke::Reference => Ok(()),
        };
        drawn.map_err(undrawable)
    }
}
