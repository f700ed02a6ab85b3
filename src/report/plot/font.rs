//! Measures and draws a line of text in the embedded font.

use std::cell::RefCell;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont};
use rustc_hash::FxHashMap;

static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is valid")
});

/// The pixels that a glyph touches, and how much of each it covers.
type Cover = Vec<((i32, i32), f64)>;

thread_local! {
    static COVERS: RefCell<FxHashMap<(GlyphId, i32), Cover>> = RefCell::default();
}

/// Whether `letter` is Chinese, Japanese or beyond, which the embedded font lacks.
pub(crate) fn is_ideograph(letter: char) -> bool {
    letter >= '\u{2e80}'
}

/// The distance from one line to the next.
pub(super) fn pitch(size: i32) -> i32 {
    size * 6 / 5
}

/// Tells `each` glyph of `text` and where it starts, and returns the line's length.
fn set(text: &str, size: i32, mut each: impl FnMut(GlyphId, i32)) -> i32 {
    let (font, mut last, mut length) = (FONT.as_scaled(size as f32), None, 0.0);
    for letter in text.chars() {
        let id = font.glyph_id(letter);
        length += last.replace(id).map_or(0.0, |last| font.kern(last, id));
        each(id, (length + 0.5) as i32);
        // A viewer of the SVG draws an ideograph a full em wide.
        length += if is_ideograph(letter) { 0.85 * size as f32 } else { font.h_advance(id) };
    }
    length as i32
}

pub(super) fn width(text: &str, size: i32) -> i32 {
    set(text, size, |_, _| ())
}

/// Gives `put` the pixels of `text`, counted from the middle of its left end.
pub(super) fn draw(text: &str, size: i32, mut put: impl FnMut((i32, i32), f64)) {
    COVERS.with_borrow_mut(|covers| {
        set(text, size, |id, start| {
            for &((x, y), share) in &*covers.entry((id, size)).or_insert_with(|| cover(id, size)) {
                put((start + x, y), share);
            }
        })
    });
}

fn cover(id: GlyphId, size: i32) -> Cover {
    let (font, mut pixels) = (FONT.as_scaled(size as f32), Vec::new());
    let baseline = ((font.ascent() + font.descent()) / 2.0).round();
    if let Some(glyph) =
        FONT.outline_glyph(id.with_scale_and_position(size as f32, (0.0, baseline)))
    {
        let corner = glyph.px_bounds().min;
        glyph.draw(|x, y, share| {
            let at = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
            pixels.extend((share > 0.004).then(|| (at, share.min(1.0).into())));
        });
    }
    pixels
}
