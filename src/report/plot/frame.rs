//! What surrounds a plot's data: the title, the legend and the axes.

use plotters::prelude::{DrawingBackend, RGBColor};
use plotters::style::text_anchor::HPos;

use super::SIZE;
use super::canvas::{Canvas, GREY, INK, Pixel, RULE, TEXT, fitted, width};
use super::ticks::Ruler;
use crate::error::Result;
use crate::results::chart::{Chart, Stroke};

const MARGIN: i32 = 40;
const RIGHT: i32 = SIZE.0 as i32 - MARGIN;
const ROW: i32 = 42;
const SAMPLE: i32 = 70;
/// A longer legend shows an even choice of its entries.
const MOST_ENTRIES: usize = 16;

/// One entry of the legend; without a stroke it shows a patch of colour.
pub(super) struct Entry {
    pub label: String,
    pub colour: RGBColor,
    pub stroke: Option<Stroke>,
    /// Whether its points have markers.
    pub marked: bool,
}

/// The part of the canvas that holds the data.
pub(super) struct Frame {
    pub x: Ruler,
    pub y: Ruler,
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Frame {
    /// Draws all but the data. `below` pixels stay free between the x axis and its ticks' labels.
    pub fn draw(
        canvas: &Canvas<'_, impl DrawingBackend>,
        chart: &Chart,
        legend: &[Entry],
        [x, y]: [Ruler; 2],
        below: i32,
    ) -> Result<Self> {
        canvas.text(
            &fitted(&chart.title, 46, RIGHT - MARGIN),
            (MARGIN, 50),
            HPos::Left,
            46,
            INK,
        )?;
        canvas.text(
            &fitted(&chart.caption, 28, RIGHT - MARGIN),
            (MARGIN, 100),
            HPos::Left,
            28,
            GREY,
        )?;
        let top = draw_legend(canvas, legend)? + ROW;
        let widest =
            y.ticks.iter().map(|(_, label)| width(label, TEXT)).max().unwrap_or(0).min(320);
        let frame = Self {
            x,
            y,
            left: MARGIN + 55 + widest,
            right: RIGHT - 45,
            top,
            bottom: SIZE.1 as i32 - 120 - below,
        };
        frame.draw_y(canvas, chart, widest)?;
        frame.draw_x(canvas, chart, below)?;
        canvas.line(&[(frame.left, top), (frame.left, frame.bottom)], GREY, 2)?;
        canvas.line(&[(frame.left, frame.bottom), (frame.right, frame.bottom)], GREY, 2)?;
        Ok(frame)
    }

    pub fn column(&self, x: f64) -> Option<i32> {
        Some(self.left + (self.x.share(x)? * f64::from(self.right - self.left)).round() as i32)
    }

    pub fn row(&self, y: f64) -> Option<i32> {
        Some(self.bottom - (self.y.share(y)? * f64::from(self.bottom - self.top)).round() as i32)
    }

    pub fn pixel(&self, x: f64, y: f64) -> Option<Pixel> {
        self.column(x).zip(self.row(y))
    }

    fn draw_y(
        &self,
        canvas: &Canvas<'_, impl DrawingBackend>,
        chart: &Chart,
        room: i32,
    ) -> Result<()> {
        let stride = (self.y.ticks.len() * (TEXT as usize + 4))
            .div_ceil((self.bottom - self.top) as usize)
            .max(1);
        for (tick, label) in self.y.ticks.iter().step_by(stride) {
            let Some(row) = self.row(*tick) else { continue };
            if chart.y.names.is_empty() {
                canvas.line(&[(self.left, row), (self.right, row)], RULE, 2)?;
            }
            canvas.text(
                &fitted(label, TEXT, room),
                (self.left - 14, row),
                HPos::Right,
                TEXT,
                INK,
            )?;
        }
        canvas.upright_text(
            &fitted(&chart.y.label, TEXT, self.bottom - self.top),
            (MARGIN + 8, self.top.midpoint(self.bottom)),
        )
    }

    fn draw_x(
        &self,
        canvas: &Canvas<'_, impl DrawingBackend>,
        chart: &Chart,
        below: i32,
    ) -> Result<()> {
        let slot = (self.right - self.left) / self.x.ticks.len().max(1) as i32;
        let widest = self
            .x
            .ticks
            .iter()
            .take(64)
            .chain(self.x.ticks.last())
            .map(|(_, label)| width(label, TEXT))
            .max()
            .unwrap_or(0);
        // A few long names shrink to fit; many labels are thinned out.
        let few = self.x.ticks.len() <= 12;
        let size = if few && widest + 16 > slot {
            (TEXT as i32 * (slot - 16) / widest).max(20) as u32
        } else {
            TEXT
        };
        let stride = if few { 1 } else { (widest + 24) / slot.max(1) + 1 };
        for (tick, label) in self.x.ticks.iter().step_by(stride as usize) {
            let Some(column) = self.column(*tick) else { continue };
            if chart.x.names.is_empty() {
                canvas.line(&[(column, self.top), (column, self.bottom)], RULE, 2)?;
            }
            canvas.text(
                &fitted(label, size, slot.max(1) * stride - 6),
                (column, self.bottom + below + 30),
                HPos::Center,
                size,
                INK,
            )?;
        }
        let label = fitted(&chart.x.label, TEXT, self.right - self.left);
        canvas.text(
            &label,
            (self.left.midpoint(self.right), self.bottom + below + 80),
            HPos::Center,
            TEXT,
            INK,
        )
    }
}

/// Returns the height of the legend's last row.
fn draw_legend(canvas: &Canvas<'_, impl DrawingBackend>, entries: &[Entry]) -> Result<i32> {
    let (mut x, mut y) = (MARGIN, if entries.is_empty() { 110 } else { 155 });
    // Grey entries say what the kinds of line mean, so they always stay.
    let (keys, coloured): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| entry.colour == GREY);
    let shown = coloured.len().min(MOST_ENTRIES);
    let chosen = (0..shown).map(|at| coloured[at * (coloured.len() - 1) / (shown - 1).max(1)]);
    for Entry { label, colour, stroke, marked } in chosen.chain(keys) {
        let label = fitted(label, TEXT, if shown > 8 { 620 } else { 1300 });
        let sample = if stroke.is_some() { SAMPLE } else { 30 };
        let needed = sample + 12 + width(&label, TEXT);
        if x + needed > RIGHT {
            (x, y) = (MARGIN, y + ROW);
        }
        match *stroke {
            Some(stroke) => {
                canvas.stroke(&[(x, y), (x + sample, y)], stroke, *colour)?;
                if *marked {
                    canvas.marker((x + sample / 2, y), stroke, *colour)?;
                }
            }
            None => canvas.fill([(x, y - 13), (x + sample, y + 13)], *colour)?,
        }
        canvas.text(&label, (x + sample + 12, y), HPos::Left, TEXT, INK)?;
        x += needed + 40;
    }
    Ok(y)
}

/// A patch of colour for each of `labels`.
pub(super) fn patches(labels: &[String]) -> Vec<Entry> {
    let entry = |(index, label): (usize, &String)| Entry {
        label: label.clone(),
        colour: super::canvas::colour(index, labels.len()),
        stroke: None,
        marked: false,
    };
    labels.iter().enumerate().map(entry).collect()
}
