//! Makes room for a panel's labels, and has plotters draw its mesh and axes.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::area::{Area, GREY, INK, Plot, RULE, lettering};
use super::block::{Block, words};
use super::font::{pitch, width};
use super::sheet::Drawn;
use crate::chart::Body;
use crate::report::figure::{Panel, Ruler};

/// Draws the axes into `area`, which grows downwards if they leave too little of it.
pub(super) fn draw<'a>(area: &mut Area<'a>, panel: &Panel) -> Drawn<Plot<'a>> {
    let (text, Panel { x, y, body, .. }) = (area.text, panel);
    let (tick, tall) = (text / 4, (area.bottom - area.top - 3 * text).max(12 * text));
    let y_title = Block::wrapped(&y.axis.label, text, tall);
    let beside = y_title.height() + widest(y, text) + text;
    let overhang = x
        .ticks
        .last()
        .filter(|_| x.axis.names.is_empty())
        .map_or(0, |tick| width(&tick.1, text) / 2);
    let (top, right) = (area.top + 2 * text / 3, area.right - text.max(overhang));
    let wide = right - area.left - beside;

    let slot = gap(x, wide);
    let (names, upright) = if x.whole { names(x, slot, text) } else { (Vec::new(), false) };
    let extent = |name: &Block| if upright { name.width() } else { name.height() };
    let label_size = names.first().map_or(text, |name| name.size);
    // The bars' own labels take the first line.
    let has_bar_labels = matches!(body, Body::Bars { groups, .. } if groups.iter().flat_map(|group| &group.bars).any(|bar| !bar.0.is_empty()));
    let skipped = if has_bar_labels { pitch(label_size) } else { 0 };
    let x_title = Block::wrapped(&x.axis.label, text, wide);
    let labels = skipped + names.iter().map(extent).max().unwrap_or(pitch(text));
    let under = 3 * tick + labels + x_title.height();
    area.bottom = area.bottom.max(top + under + y_title.width().max(10 * text));

    let mut across = x.clone();
    if !x.whole {
        across.thin((widest(x, text) + text / 2) / slot + 1);
    }
    for ((_, label), name) in across.ticks.iter_mut().zip(&names) {
        let lead = if has_bar_labels { "\n" } else { "" };
        *label = if upright { String::new() } else { format!("{lead}{}", name.text) };
    }
    let mut up = y.clone();
    up.thin(pitch(text) / gap(y, area.bottom - under - top) + 1);

    let mut plot = Area { top, right, ..area.clone() }.plot([across, up], beside, under)?;
    let mut mesh = plot.configure_mesh();
    mesh.x_labels(x.ticks.len())
        .y_labels(y.ticks.len())
        .max_light_lines(0)
        .bold_line_style(RULE.stroke_width(2))
        .axis_style(GREY.stroke_width(2))
        .set_all_tick_mark_size(tick)
        .x_label_style(lettering(label_size, INK))
        .y_label_style(lettering(text, INK))
        .axis_desc_style(lettering(text, INK))
        .x_desc(x_title.text)
        .y_desc(y_title.text);
    if !x.axis.names.is_empty() {
        mesh.disable_x_mesh();
    }
    if !y.axis.names.is_empty() {
        mesh.disable_y_mesh();
    }
    mesh.draw()?;

    // The mesh would centre an upright name on the axis.
    let hanging = lettering(label_size, INK)
        .transform(FontTransform::Rotate270)
        .pos(Pos::new(HPos::Right, VPos::Center));
    for ((at, _), name) in x.ticks.iter().zip(&names).filter(|_| upright) {
        let place = (plot.backend_coord(&(*at, 0.0)).0, area.bottom - under + 2 * tick + skipped);
        area.sheet.draw_text(&name.text, &hanging, place)?;
    }
    Ok(plot)
}

fn widest(ruler: &Ruler, size: i32) -> i32 {
    ruler.ticks.iter().map(|(_, label)| width(label, size)).max().unwrap_or(0)
}

/// The least distance between two ticks, on an axis of this `length`.
fn gap(ruler: &Ruler, length: i32) -> i32 {
    let apart = |pair: &[(f64, String)]| Some(ruler.share(pair[1].0)? - ruler.share(pair[0].0)?);
    let share = ruler.ticks.windows(2).filter_map(apart).fold(1.0, f64::min);
    ((share * f64::from(length)) as i32).max(1)
}

/// Every name within its `slot`, and whether they must stand upright for that.
fn names(ruler: &Ruler, slot: i32, text: i32) -> (Vec<Block>, bool) {
    let all = |size, room| {
        Vec::from_iter(ruler.ticks.iter().map(|(_, name)| Block::wrapped(name, size, room)))
    };
    let words = ruler.ticks.iter().flat_map(|(_, name)| words(name));
    let longest = words.map(|word| width(word, text)).max().unwrap_or(0).max(1);
    let level = (text * (slot - 14) / longest).min(text);
    if level >= 2 * text / 3 {
        return (all(level, slot - 10), false);
    }
    let size = (slot * 5 / 6).min(text * 5 / 6);
    let mut wrapped = [10, 20].into_iter().map(|ems| all(size, ems * text));
    let fitting = wrapped.find(|names| names.iter().all(|name| name.height() <= slot));
    (fitting.unwrap_or_else(|| all(size, i32::MAX)), true)
}
