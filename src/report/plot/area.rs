//! A part of the sheet, and the chart that plotters makes of it.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::block::Block;
use super::sheet::{Drawn, Pixel, Sheet};
use crate::chart::Axis;
use crate::report::figure::{Ruler, colour};

pub(super) const INK: RGBColor = RGBColor(30, 30, 30);
pub(super) const GREY: RGBColor = RGBColor(105, 105, 105);
pub(super) const RULE: RGBColor = RGBColor(226, 226, 226);

/// Colour `index` of `count`.
pub(super) fn ink(index: Option<usize>, count: usize) -> RGBColor {
    index.map(|index| colour(index, count)).map_or(GREY, |[r, g, b]| RGBColor(r, g, b))
}

pub(super) fn lettering(size: i32, colour: RGBColor) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&colour)
}

pub(super) type Plot<'a> = ChartContext<'a, Sheet<'a>, Cartesian2d<Ruler, Ruler>>;

/// Plotters' own axes take the system's logarithm, which is not the same on every machine.
impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(self.within(*value)).unwrap_or(0.0) * f64::from(to - from)).round()
            as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).take(hint.max_num_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.within(f64::MIN)..self.within(f64::MAX)
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map_or(String::new(), |tick| tick.1.clone())
    }
}

/// Its edges may lie below a sheet that is yet too short.
#[derive(Clone)]
pub(super) struct Area<'a> {
    pub sheet: DrawingArea<Sheet<'a>, Shift>,
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
    /// The size of the text in it.
    pub text: i32,
}

impl<'a> Area<'a> {
    pub fn width(&self) -> i32 {
        self.right - self.left
    }

    /// Writes `block` with its middle at the height of `at`.
    pub fn write(&self, block: &Block, at: Pixel, side: HPos, colour: RGBColor) -> Drawn {
        let style = lettering(block.size, colour).pos(Pos::new(side, VPos::Center));
        self.sheet.draw_text(&block.text, &style, at)
    }

    /// Writes `text` at the top, which moves below it.
    pub fn heading(&mut self, text: &str, size: i32, colour: RGBColor) -> Drawn {
        let block = Block::fitted(text, size, self.width());
        let middle = self.top + block.height() / 2;
        self.top += block.height() * 9 / 8;
        self.write(&block, (self.left, middle), HPos::Left, colour)
    }

    /// A chart that fills the area, with so much room for labels `beside` and `under` it.
    pub fn plot(&self, [x, y]: [Ruler; 2], beside: i32, under: i32) -> Drawn<Plot<'a>> {
        let (width, height) = self.sheet.dim_in_pixel();
        let (right, bottom) = (width as i32 - self.right, height as i32 - self.bottom);
        ChartBuilder::on(&self.sheet.margin(self.top, bottom, self.left, right))
            .y_label_area_size(beside)
            .x_label_area_size(under)
            .build_cartesian_2d(x, y)
    }

    /// A chart without axes, from 0 to 1 either way.
    pub fn square(&self) -> Drawn<Plot<'a>> {
        let side = Ruler::new(&Axis::default(), [1.0].into_iter());
        self.plot([side.clone(), side], 0, 0)
    }
}
