//! Labelled lines across a plot.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::area::{Area, GREY, INK, Plot};
use super::block::Block;
use super::sheet::{Drawn, Pixel};
use crate::chart::Mark;

/// Puts each label where it meets none of the `paths` and no other label, if it can.
pub(super) fn draw(
    plot: &mut Plot<'_>,
    area: &Area<'_>,
    marks: &[Mark],
    paths: &[Vec<Pixel>],
) -> Drawn {
    let (columns, rows) = plot.plotting_area().get_pixel_range();
    let (left, right, top, bottom) = (columns.start, columns.end, rows.start, rows.end);
    let (across, up, mut taken) = (plot.x_range(), plot.y_range(), Vec::new());
    for mark in marks {
        let scales = plot.as_coord_spec();
        let (line, label, room) = match *mark {
            Mark::X(x, ref label) if scales.x_spec().share(x).is_some() => {
                ([(x, up.start), (x, up.end)], label, (right - left) / 2)
            }
            Mark::Y(y, ref label) if scales.y_spec().share(y).is_some() => {
                ([(across.start, y), (across.end, y)], label, right - left)
            }
            _ => continue,
        };
        plot.draw_series(LineSeries::new(line, GREY.stroke_width(2)))?;
        let label = Block::fitted(label, area.text * 7 / 8, room - 20);
        let ((x, y), wide, tall) = (plot.backend_coord(&line[0]), label.width(), label.height());
        let places: Vec<Pixel> = match mark {
            Mark::X(..) => (top + 4..bottom)
                .step_by(tall.max(1) as usize)
                .flat_map(|y| [(x + 10, y), (x - 10 - wide, y)])
                .collect(),
            Mark::Y(..) => [y - tall - 2, y + 4]
                .into_iter()
                .flat_map(|y| [(right - 6 - wide, y), (left + 10, y)])
                .collect(),
        };
        let boxes = places.into_iter().map(|(x, y)| [(x, y), (x + wide, y + tall)]);
        let inside = boxes.filter(|[from, to]| {
            from.0 >= left && to.0 <= right && from.1 >= top - area.text / 2 && to.1 <= bottom
        });
        let best = inside.min_by_key(|&[from, to]| {
            let covers =
                |[a, b]: &[Pixel; 2]| from.0 < b.0 && a.0 < to.0 && from.1 < b.1 && a.1 < to.1;
            let padded = [(from.0 - 8, from.1 - 4), (to.0 + 8, to.1 + 4)];
            (taken.iter().any(covers), paths.iter().filter(|path| crosses(path, padded)).count())
        });
        if let Some([(x, y), _]) = best {
            area.write(&label, (x, y + tall / 2), HPos::Left, INK)?;
        }
        taken.extend(best);
    }
    Ok(())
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
