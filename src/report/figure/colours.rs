//! The colours of the plots and of the page.

use crate::chart::COLOURS;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. The yellow is darker.
const PALETTE: [[u8; 3]; COLOURS] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
    [181, 171, 31],
];

/// Colour `index` of `count`. More than the palette has are spread over viridis, which is as safe.
pub(crate) fn colour(index: usize, count: usize) -> [u8; 3] {
    match count <= COLOURS {
        true => PALETTE[index % COLOURS],
        false => {
            colorous::VIRIDIS.eval_continuous(0.92 * index as f64 / (count - 1) as f64).into_array()
        }
    }
}

/// Each of `count` colours for the page, whose style sheet has the palette for a dark screen too.
pub(super) fn in_css(count: usize) -> Vec<String> {
    let css = |index| match (count <= COLOURS, colour(index, count)) {
        (true, _) => format!("var(--colour-{index})"),
        (false, [r, g, b]) => {
            format!("color-mix(in srgb, #{r:02x}{g:02x}{b:02x} var(--ramp), white)")
        }
    };
    (0..count).map(css).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_has_the_plots_palette() {
        for (index, [r, g, b]) in super::PALETTE.into_iter().enumerate() {
            let rule = format!("--colour-{index}: #{r:02x}{g:02x}{b:02x};");
            assert!(include_str!("../page/page.css").contains(&rule), "{rule}");
        }
    }
}
