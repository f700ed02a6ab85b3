//! Small multiples: more curves than an eye can tell apart go to several panels.

use std::collections::BTreeMap;

use crate::chart::{COLOURS, Series};

const MOST_PANELS: usize = 6;

/// Each panel's heading and series, and an end for the caption if some curves are left out.
pub(super) fn split(series: &[Series]) -> (Vec<(String, Vec<Series>)>, Option<String>) {
    let mut by_colour: BTreeMap<usize, Vec<Series>> = BTreeMap::new();
    for (colour, one) in series.iter().filter_map(|one| Some((one.colour?, one))) {
        by_colour.entry(colour).or_default().push(one.clone());
    }
    let mut curves: Vec<Vec<Series>> = by_colour.into_values().collect();
    let all = curves.len();
    if all <= COLOURS {
        return (vec![(String::new(), series.to_vec())], None);
    }
    let heading = |curve: &Vec<Series>| curve[0].group.as_ref().map(|[heading, _]| heading.clone());
    let sizes = Vec::from_iter(curves.chunk_by(|a, b| heading(a) == heading(b)).map(<[_]>::len));
    let grouped = sizes.len() <= MOST_PANELS && sizes.iter().all(|&size| size <= COLOURS);
    let shown = if grouped { all } else { all.min(MOST_PANELS * MOST_PANELS) };
    curves =
        (0..shown).map(|at| std::mem::take(&mut curves[at * (all - 1) / (shown - 1)])).collect();
    let parts: Vec<&[Vec<Series>]> = match grouped {
        true => curves.chunk_by(|a, b| heading(a) == heading(b)).collect(),
        false => curves.chunks(shown.div_ceil(shown.div_ceil(MOST_PANELS))).collect(),
    };
    let panel = |part: &[Vec<Series>]| {
        let mut own = Vec::new();
        for (colour, curve) in part.iter().enumerate() {
            own.extend(curve.iter().map(|one| {
                let short = one.group.as_ref().filter(|_| grouped).map(|[_, label]| label);
                Series {
                    colour: Some(colour),
                    label: short.unwrap_or(&one.label).clone(),
                    ..one.clone()
                }
            }));
        }
        own.extend(series.iter().filter(|one| one.colour.is_none()).cloned());
        (heading(&part[0]).filter(|_| grouped).unwrap_or_default(), own)
    };
    (
        parts.into_iter().map(panel).collect(),
        (shown < all).then(|| format!("; {shown} of {all} curves are drawn")),
    )
}
