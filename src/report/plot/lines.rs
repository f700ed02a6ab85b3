//! Curves, with error bars and marked values.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, GREY, INK, Pixel, colour, fitted, width};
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
    let lone_points = !chart.x.names.is_empty() || series.iter().all(|one| one.points.len() < 2);
    let legend: Vec<Entry> = series
        .iter()
        .filter(|series| !series.label.is_empty())
        .map(|series| Entry {
            label: series.label.clone(),
            colour: colour_of(series),
            stroke: Some(series.stroke),
            marked: lone_points || series.stroke != Stroke::Predicted,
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

    let mut paths = Vec::new();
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
        paths.push(path);
    }
    marks
        .iter()
        .enumerate()
        .try_for_each(|(index, mark)| draw_mark(canvas, &frame, mark, index as i32, &paths))
}

fn draw_mark(
    canvas: &Canvas<'_, impl DrawingBackend>,
    frame: &Frame,
    mark: &Mark,
    index: i32,
    paths: &[Vec<Pixel>],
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
            let wide = width(&label, MARK_TEXT);
            let (right, left) = (frame.right - 6 - wide, frame.left + 10);
            let places = [(right, row - 18), (left, row - 18), (right, row + 20), (left, row + 20)];
            let free = |&(column, row): &Pixel| {
                let corners = [(column - 8, row - 20), (column + wide + 8, row + 20)];
                corners[1].1 < frame.bottom && !paths.iter().any(|path| crosses(path, corners))
            };
            let place = places.into_iter().find(free).unwrap_or(places[0]);
            canvas.text(&label, place, HPos::Left, MARK_TEXT, INK)
        }
    }
}

/// Whether `path` passes through the box with these corners.
fn crosses(path: &[Pixel], [(left, top), (right, bottom)]: [Pixel; 2]) -> bool {
    path.windows(2).any(|ends| {
        let [(x0, y0), (x1, y1)] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        let row_at = |x: i32| if x == x1 { y1 } else { y0 + (y1 - y0) * (x - x0) / (x1 - x0) };
        x0 <= right && x1 >= left && {
            let rows = [if x0 < left { row_at(left) } else { y0 }, row_at(x1.min(right))];
            rows[0].min(rows[1]) <= bottom && rows[0].max(rows[1]) >= top
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_crosses_a_box_even_between_its_points() {
        let diagonal = [(0, 0), (100, 100)];
        assert!(crosses(&diagonal, [(40, 45), (50, 60)]));
        assert!(!crosses(&diagonal, [(40, 55), (50, 60)]));
        assert!(!crosses(&diagonal, [(110, 90), (120, 130)]));
        assert!(crosses(&[(45, 0), (45, 100)], [(40, 45), (50, 60)]));
    }
}
