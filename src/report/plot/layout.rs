//! Shares the sheet among the title, the legends, the panels and the footnote.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::area::{Area, GREY, INK, ink};
use super::block::Block;
use super::sheet::{Drawn, Sheet};
use super::{axes, bars, diagram, lines, marks};
use crate::chart::{Body, Stroke};
use crate::report::figure::{Figure, Key, Panel};

/// A plot is larger only if its labels need the room.
const WIDTH: i32 = 1600;
const HEIGHT: i32 = 1000;
const MARGIN: i32 = 30;
/// The least width of a name that stands upright, and of what lies beside the names.
const NAME: i32 = 22;
const BESIDE: i32 = 220;

/// A plot is shown without the report that would say so.
const FOOTNOTE: &str = "“Measured” means measured on a simulated cluster, not on a real one.";

fn abreast(panels: &[Panel]) -> usize {
    if panels.len() == 4 { 2 } else { panels.len().min(3) }
}

/// The figure's width, and its least height.
pub(super) fn size(Figure { panels, .. }: &Figure) -> (u32, u32) {
    let names = if panels[0].x.whole { panels[0].x.ticks.len() as i32 } else { 0 };
    let needed = MARGIN + abreast(panels) as i32 * (BESIDE + NAME * names);
    (WIDTH.max(needed) as u32, HEIGHT as u32)
}

/// Returns the height that the sheet should have.
pub(super) fn draw(figure: &Figure, sheet: Sheet<'_>) -> Drawn<u32> {
    let Figure { title, caption, panels, .. } = figure;
    let (right, sheet) = (sheet.get_size().0 as i32 - MARGIN, sheet.into_drawing_area());
    let foot = if figure.says_measured() { MARGIN + 16 } else { MARGIN };
    sheet.fill(&WHITE)?;
    let mut page =
        Area { sheet, left: MARGIN, right, top: MARGIN, bottom: HEIGHT - foot, text: 30 };
    page.heading(title, 46, INK)?;
    page.heading(caption, 28, GREY)?;
    let is_shared = |key: &&Key| panels.iter().all(|panel| panel.keys.contains(key));
    legend(&mut page, panels[0].keys.iter().filter(is_shared), panels[0].colours)?;

    let abreast = abreast(panels);
    let wide = (page.width() + MARGIN) / abreast as i32;
    let tall = (page.bottom - page.top) / panels.len().div_ceil(abreast) as i32;
    let text = [30, 24, 22][abreast - 1];
    for row in panels.chunks(abreast) {
        let mut areas = Vec::new();
        for (panel, left) in row.iter().zip((MARGIN..).step_by(wide as usize)) {
            let (right, bottom) = (left + wide - MARGIN, page.top + tall);
            let mut area = Area { left, right, bottom, text, ..page.clone() };
            area.heading(&panel.heading, text + 4, INK)?;
            legend(&mut area, panel.keys.iter().filter(|key| !is_shared(key)), panel.colours)?;
            areas.push(area);
        }
        let top = areas.iter().map(|area| area.top).max().unwrap_or(0);
        for (panel, mut area) in row.iter().zip(areas) {
            area.top = top;
            body(&mut area, panel)?;
            page.top = page.top.max(area.bottom);
        }
    }
    let height = HEIGHT.max(page.top + foot);
    if foot > MARGIN {
        let note = Block::wrapped(FOOTNOTE, 24, page.width());
        page.write(&note, (MARGIN, height - 26), HPos::Left, GREY)?;
    }
    page.sheet.present()?;
    Ok(height as u32)
}

fn body(area: &mut Area<'_>, panel: &Panel) -> Drawn {
    match &panel.body {
        Body::Lines { series, marks } => {
            let mut plot = axes::draw(area, panel)?;
            let paths = lines::draw(&mut plot, panel, series)?;
            marks::draw(&mut plot, area, marks, &paths)
        }
        Body::Bars { groups, .. } => {
            bars::bars(&mut axes::draw(area, panel)?, area, groups, panel.colours)
        }
        Body::Grid { cells, .. } => bars::grid(&mut axes::draw(area, panel)?, cells, panel.colours),
        Body::Diagram { places, wires, .. } => {
            area.bottom = area.bottom.max(area.top + HEIGHT / 2);
            diagram::draw(area, places, wires, panel.colours)
        }
    }
}

/// Puts `keys` in rows at the top of `area`, which moves below them. Each sample is a tiny chart,
/// since plotters' own legend measures its text past the back end, and so fails in a worker.
fn legend<'k>(area: &mut Area<'_>, keys: impl Iterator<Item = &'k Key>, colours: usize) -> Drawn {
    let (text, mut left, mut height) = (area.text, area.left, 0);
    for key in keys {
        let sample = if key.style.is_some() { 7 * text / 3 } else { text };
        let label = Block::wrapped(&key.label, text, area.width() - sample - 12);
        if left + sample + 12 + label.width() > area.right {
            (left, area.top, height) = (area.left, area.top + height, 0);
        }
        let tall = label.height().max(text) + text / 5;
        let (right, middle) = (left + sample, area.top + tall / 2);
        let (top, bottom) = (middle - text / 2 + 2, middle + text / 2 - 2);
        let mut plot = Area { left, right, top, bottom, ..area.clone() }.square()?;
        let colour = ink(key.colour, colours);
        match key.style {
            Some(style) => {
                if style.stroke == Stroke::Forecast {
                    lines::band(&mut plot, &[[0.0, 0.0, 1.0], [1.0, 0.0, 1.0]], true, colour)?;
                }
                lines::curve(&mut plot, &[(0.0, 0.5), (1.0, 0.5)], &[(0.5, 0.5)], style, colour)?;
            }
            None => plot.plotting_area().fill(&colour)?,
        }
        area.write(&label, (right + 12, middle), HPos::Left, INK)?;
        (left, height) = (right + 12 + label.width() + 4 * text / 3, height.max(tall));
    }
    area.top += height;
    Ok(())
}
