//! Curves, with error bars and marked values.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, GREY, INK, colour, fitted, width};
use super::frame::{Entry, Frame};
use super::ticks::Ruler;
use crate::error::Result;
use crate::results::chart::{Chart, Mark, Point, Scale, Series, Stroke};

/// A curve with more points than this is drawn without markers.
const MOST_MARKERS: usize = 40;
const MARK_TEXT: u32 = 26;

pub(super) fn draw(
    canvas: &Canvas<'_, impl DrawingBackend>,
    chart: &Chart,
    series: &[Series],
    marks: &[Mark],
) -> Result<()> {
    let colours = series.iter().filter_map(|series| series.colour).max().map_or(0, |last| last + 1);
    let colour_of = |series: &Series| series.colour.map_or(GREY, |index| colour(index, colours));
    let legend: Vec<Entry> = series
        .iter()
        .filter(|series| !series.label.is_empty())
        .map(|series| Entry {
            label: series.label.clone(),
            colour: colour_of(series),
            stroke: Some(series.stroke),
        })
        .collect();
    let points = || series.iter().flat_map(|series| &series.points);
    let marked = |on_x: bool| {
        marks.iter().filter_map(move |mark| match *mark {
            Mark::X(value, _) => on_x.then_some(value),
            Mark::Y(value, _) => (!on_x).then_some(value),
        })
    };
    // On a logarithmic axis a bar that nears 0 would stretch it without end.
    let lowest = |point: &Point| {
        (point.y - point.error).max(if chart.y.scale == Scale::Linear {
            point.y.min(0.0)
        } else {
            point.y / 2.0
        })
    };
    let x = Ruler::new(&chart.x, points().map(|point| point.x).chain(marked(true)));
    let y = Ruler::new(
        &chart.y,
        points().flat_map(|point| [lowest(point), point.y + point.error]).chain(marked(false)),
    );
    let frame = Frame::draw(canvas, chart, &legend, [x, y], 0)?;

    for series in series {
        let colour = colour_of(series);
        let mut path: Vec<_> =
            series.points.iter().filter_map(|point| frame.pixel(point.x, point.y)).collect();
        path.dedup();
        if chart.x.names.is_empty() {
            canvas.stroke(&path, series.stroke, colour)?;
        }
        for point in series.points.iter().filter(|point| point.error > 0.0) {
            let Some((column, top)) = frame.pixel(point.x, point.y + point.error) else { continue };
            let bottom = frame.row(point.y - point.error).unwrap_or(frame.bottom);
            canvas.line(&[(column, top), (column, bottom)], colour, 3)?;
            [top, bottom].iter().try_for_each(|&row| {
                canvas.line(&[(column - 10, row), (column + 10, row)], colour, 3)
            })?;
        }
        let unjoined =
            path.len() == 1 || !chart.x.names.is_empty() || series.stroke == Stroke::Dots;
        if unjoined || path.len() <= MOST_MARKERS && series.stroke != Stroke::Predicted {
            path.iter().try_for_each(|&at| canvas.marker(at, series.stroke, colour))?;
        }
    }
    marks
        .iter()
        .enumerate()
        .try_for_each(|(index, mark)| draw_mark(canvas, &frame, mark, index as i32))
}

fn draw_mark(
    canvas: &Canvas<'_, impl DrawingBackend>,
    frame: &Frame,
    mark: &Mark,
    index: i32,
) -> Result<()> {
    match mark {
        Mark::X(value, label) => {
            let Some(column) = frame.column(*value) else { return Ok(()) };
            let label = fitted(label, MARK_TEXT, (frame.right - frame.left) / 2);
            let fits_right = column + 10 + width(&label, MARK_TEXT) < frame.right;
            let (shift, align) = if fits_right { (10, HPos::Left) } else { (-10, HPos::Right) };
            canvas.line(&[(column, frame.top), (column, frame.bottom)], GREY, 2)?;
            canvas.text(
                &label,
                (column + shift, frame.top + 20 + 32 * index),
                align,
                MARK_TEXT,
                INK,
            )
        }
        Mark::Y(value, label) => {
            let Some(row) = frame.row(*value) else { return Ok(()) };
            let label = fitted(label, MARK_TEXT, frame.right - frame.left);
            canvas.line(&[(frame.left, row), (frame.right, row)], GREY, 2)?;
            canvas.text(&label, (frame.right - 6, row - 18), HPos::Right, MARK_TEXT, INK)
        }
    }
}
