//! Plotters' two back ends as one, with text of several lines in the embedded font.
//!
//! In WebAssembly plotters measures text through a web page, which a worker does not have.

use std::io;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{BackendColor, BackendStyle, BackendTextStyle, DrawingErrorKind};

use super::font;

pub(super) type Pixel = (i32, i32);
pub(super) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;
type Done = Result<(), DrawingErrorKind<io::Error>>;

pub(super) enum Sheet<'a> {
    Svg(SVGBackend<'a>),
    Bitmap(BitMapBackend<'a>),
}

macro_rules! forward {
    ($sheet:ident.$($call:tt)*) => {
        match $sheet {
            Sheet::Svg(svg) => svg.$($call)*,
            Sheet::Bitmap(bitmap) => bitmap
                .$($call)*
                .map_err(|cause| DrawingErrorKind::DrawingError(io::Error::other(cause))),
        }
    };
}

impl DrawingBackend for Sheet<'_> {
    type ErrorType = io::Error;

    fn get_size(&self) -> (u32, u32) {
        match self {
            Self::Svg(svg) => svg.get_size(),
            Self::Bitmap(bitmap) => bitmap.get_size(),
        }
    }

    fn ensure_prepared(&mut self) -> Done {
        Ok(())
    }

    fn present(&mut self) -> Done {
        forward!(self.present())
    }

    fn draw_pixel(&mut self, at: Pixel, colour: BackendColor) -> Done {
        forward!(self.draw_pixel(at, colour))
    }

    fn draw_rect<S: BackendStyle>(&mut self, from: Pixel, to: Pixel, pen: &S, fill: bool) -> Done {
        forward!(self.draw_rect(from, to, pen, fill))
    }

    fn draw_circle<S: BackendStyle>(&mut self, at: Pixel, size: u32, pen: &S, fill: bool) -> Done {
        forward!(self.draw_circle(at, size, pen, fill))
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = Pixel>>(
        &mut self,
        corners: I,
        pen: &S,
    ) -> Done {
        forward!(self.fill_polygon(corners, pen))
    }

    fn draw_line<S: BackendStyle>(&mut self, from: Pixel, to: Pixel, pen: &S) -> Done {
        self.draw_path([from, to], pen)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = Pixel>>(
        &mut self,
        path: I,
        pen: &S,
    ) -> Done {
        let (path, thick) = (Vec::from_iter(path), pen.stroke_width() as i32);
        let (before, after) = (thick / 2, thick / 2 + 1 + thick % 2);
        // A level or upright line is filled far faster as a box, of the width that plotters gives it.
        match (&*self, path.as_slice()) {
            (Self::Bitmap(_), &[(x0, y0), (x1, y1)]) if y0 == y1 => {
                self.draw_rect((x0, y0 - before), (x1, y0 + after), pen, true)
            }
            (Self::Bitmap(_), &[(x0, y0), (x1, y1)]) if x0 == x1 => {
                self.draw_rect((x0 - before, y0), (x0 + after, y1), pen, true)
            }
            _ => forward!(self.draw_path(path, pen)),
        }
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): Pixel) -> Done {
        let (size, anchor, turn) = (style.size() as i32, style.anchor(), style.transform());
        let (pitch, color) = (font::pitch(size), style.color());
        let height = pitch * text.lines().count() as i32;
        let top = match anchor.v_pos {
            VPos::Top => 0,
            VPos::Center => -height / 2,
            VPos::Bottom => -height,
        };
        for (line, index) in text.lines().zip(0..).filter(|(line, _)| !line.is_empty()) {
            let place = |along: i32, down: i32| {
                let (right, down) = turn.transform(along, top + pitch * index + pitch / 2 + down);
                (x + right, y + down)
            };
            match self {
                Self::Svg(svg) => {
                    let font = ("sans-serif", size).into_font().transform(turn.clone());
                    let pos = Pos::new(anchor.h_pos, VPos::Center);
                    svg.draw_text(line, &TextStyle { font, color, pos }, place(0, 0))?;
                }
                Self::Bitmap(bitmap) => {
                    let start = match anchor.h_pos {
                        HPos::Left => 0,
                        HPos::Center => -font::width(line, size) / 2,
                        HPos::Right => -font::width(line, size),
                    };
                    font::draw(line, size, |(along, down), alpha| {
                        // A bitmap in memory refuses no pixel.
                        let _ = bitmap.draw_pixel(
                            place(start + along, down),
                            BackendColor { alpha, ..color },
                        );
                    });
                }
            }
        }
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(
        &self,
        text: &str,
        style: &S,
    ) -> Result<(u32, u32), DrawingErrorKind<io::Error>> {
        Ok((font::width(text, style.size() as i32) as u32, style.size() as u32))
    }
}
