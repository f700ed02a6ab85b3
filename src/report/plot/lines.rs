//! Curves, with their markers, error bars and bands.

use plotters::element::ErrorBar;
use plotters::prelude::*;

use super::area::{Plot, ink};
use super::sheet::{Drawn, Pixel};
use crate::chart::{Point, Series, Stroke};
use crate::report::figure::{Panel, Style};

type Place = (f64, f64);

/// How strong a band's colour is.
const SHADE: f64 = 0.18;
const DOT: u32 = 8;

/// Returns the pixels that each curve passes through.
pub(super) fn draw(plot: &mut Plot<'_>, panel: &Panel, all: &[Series]) -> Drawn<Vec<Vec<Pixel>>> {
    let styled = || all.iter().zip(&panel.styles);
    for (series, style) in styled() {
        band(plot, &series.band, style.joined, ink(series.colour, panel.colours))?;
    }
    let mut paths = Vec::new();
    for (series, &style) in styled() {
        let colour = ink(series.colour, panel.colours);
        let on_axes = |point: &&Point| panel.x.share(point.x).and(panel.y.share(point.y)).is_some();
        let shown = || series.points.iter().filter(on_axes);
        let pen = colour.filled().stroke_width(3);
        plot.draw_series(shown().filter(|point| point.error > 0.0).map(
            |&Point { x, y, error }| {
                ErrorBar::new_vertical(x, y - error, y, y + error, pen, 2 * DOT + 1)
            },
        ))?;
        let mut path = Vec::from_iter(shown().map(|point| (point.x, point.y)));
        path.dedup_by_key(|place| plot.backend_coord(place));
        curve(plot, &path, &path, style, colour)?;
        paths.push(pixels(plot, &path));
    }
    Ok(paths)
}

fn pixels(plot: &Plot<'_>, path: &[Place]) -> Vec<Pixel> {
    path.iter().map(|place| plot.backend_coord(place)).collect()
}

/// Shades from the low to the high value at each x, and between them if they are `joined`.
pub(super) fn band(
    plot: &mut Plot<'_>,
    ranges: &[[f64; 3]],
    joined: bool,
    colour: RGBColor,
) -> Drawn {
    let shade = colour.mix(SHADE);
    if !joined {
        let bar = |&[x, low, high]: &[f64; 3]| {
            PathElement::new([(x, low), (x, high)], shade.stroke_width(5 * DOT))
        };
        plot.draw_series(ranges.iter().map(bar))?;
    } else if !ranges.is_empty() {
        let lows = ranges.iter().map(|&[x, low, _]| (x, low));
        let highs = ranges.iter().rev().map(|&[x, _, high]| (x, high));
        plot.draw_series([Polygon::new(Vec::from_iter(lows.chain(highs)), shade)])?;
    }
    Ok(())
}

/// Joins `path` and marks `points`, as far as `style` does either.
pub(super) fn curve(
    plot: &mut Plot<'_>,
    path: &[Place],
    points: &[Place],
    style: Style,
    colour: RGBColor,
) -> Drawn {
    let (thickness, pattern) = match style.stroke {
        Stroke::Measured | Stroke::Dots => (5, None),
        Stroke::Real | Stroke::Fitted => (2, None),
        Stroke::Predicted | Stroke::Forecast => (4, Some([18, 12])),
        Stroke::Reference => (3, Some([5, 9])),
    };
    let pen = colour.stroke_width(thickness);
    match pattern {
        _ if !style.joined || path.len() < 2 => {}
        None => _ = plot.draw_series(LineSeries::new(path.iter().copied(), pen))?,
        Some(pattern) => {
            let sheet = plot.plotting_area().use_screen_coord();
            for dash in dashes(&pixels(plot, path), pattern) {
                sheet.draw(&PathElement::new(dash, pen))?;
            }
        }
    }
    let points = points.iter().copied().filter(|_| style.marked);
    let diamond = |size: i32, colour: RGBColor| {
        Polygon::new([(0, -size), (size, 0), (0, size), (-size, 0)], colour)
    };
    match style.stroke {
        Stroke::Real => {
            plot.draw_series(points.map(|at| EmptyElement::at(at) + diamond(13, colour)))
        }
        Stroke::Fitted => plot.draw_series(
            points.map(|at| EmptyElement::at(at) + diamond(16, colour) + diamond(10, WHITE)),
        ),
        Stroke::Predicted | Stroke::Forecast => {
            plot.draw_series(points.map(|at| Circle::new(at, 12, colour.stroke_width(2))))
        }
        _ => plot.draw_series(points.map(|at| Circle::new(at, DOT, colour.filled()))),
    }?;
    Ok(())
}

/// The stretches of `path` that are drawn. A dash goes on round a corner. Plotters' own dashes
/// take the system's `hypot`, which is not the same on every machine.
fn dashes(path: &[Pixel], [dash, space]: [u32; 2]) -> Vec<Vec<Pixel>> {
    let (mut stretches, mut left) = (vec![path[..1].to_vec()], f64::from(dash));
    for pair in path.windows(2) {
        let (across, down) = (f64::from(pair[1].0 - pair[0].0), f64::from(pair[1].1 - pair[0].1));
        let (length, mut done) = (libm::hypot(across, down), 0.0);
        while done < length {
            let step = left.min(length - done);
            (done, left) = (done + step, left - step);
            let part = |whole: f64| (whole * done / length).round() as i32;
            let at = (pair[0].0 + part(across), pair[0].1 + part(down));
            stretches.last_mut().into_iter().for_each(|stretch| stretch.push(at));
            if left <= 0.0 {
                left = f64::from([dash, space][stretches.len() % 2]);
                stretches.push(vec![at]);
            }
        }
    }
    stretches.into_iter().step_by(2).filter(|stretch| stretch.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dash_goes_on_round_a_corner() {
        let found = super::dashes(&[(0, 0), (8, 0), (8, 4)], [4, 2]);
        assert_eq!(found, [vec![(0, 0), (4, 0)], vec![(6, 0), (8, 0), (8, 2)]]);
    }
}
