//! Decides how a chart looks: its panels, ranges, ticks, keys and markers.
//!
//! The plot files and the page both only render the result.

mod colours;
mod panels;
mod ruler;

use serde::{Serialize, Serializer};

use crate::chart::{Axis, Body, Chart, Mark, Point, Scale, Series, Stroke, Unit};
pub(crate) use colours::colour;
pub(crate) use ruler::Ruler;

/// A curve with more points than this is drawn without markers.
const MOST_MARKERS: usize = 40;
/// The rows and columns of a grid are numbered, so of more than this some may go unnamed.
const FEW_NUMBERS: usize = 12;

pub(crate) struct Figure {
    pub name: String,
    pub title: String,
    pub caption: String,
    pub panels: Vec<Panel>,
}

#[derive(Serialize)]
pub(crate) struct Panel {
    /// Empty if it is the only one.
    pub heading: String,
    pub x: Ruler,
    pub y: Ruler,
    pub keys: Vec<Key>,
    /// How many colours it tells apart. The page gets the colours themselves.
    #[serde(serialize_with = "in_css")]
    pub colours: usize,
    pub body: Body,
    /// One for each series.
    pub styles: Vec<Style>,
}

fn in_css<S: Serializer>(count: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    colours::in_css(*count).serialize(serializer)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Style {
    pub stroke: Stroke,
    pub joined: bool,
    pub marked: bool,
}

/// One entry of a legend. Without a style it is a patch of colour.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Key {
    pub label: String,
    pub colour: Option<usize>,
    pub style: Option<Style>,
}

impl Figure {
    pub fn of(chart: &Chart) -> Self {
        let mut caption = chart.caption.clone();
        let patched = |[x, y]: [Ruler; 2], labels: &[String], keyed: &dyn Fn(usize) -> bool| {
            let key = |at: usize| Key { label: labels[at].clone(), colour: Some(at), style: None };
            let keys =
                (0..labels.len()).filter(|&at| labels.len() > 1 && keyed(at)).map(key).collect();
            let (heading, body) = (String::new(), chart.body.clone());
            vec![Panel { heading, x, y, keys, colours: labels.len(), body, styles: Vec::new() }]
        };
        let panels = match &chart.body {
            Body::Grid { legend, .. } | Body::Diagram { legend, .. } => {
                let mut rulers = [&chart.x, &chart.y].map(|axis| Ruler::new(axis, [].into_iter()));
                rulers.iter_mut().for_each(|ruler| ruler.whole &= ruler.ticks.len() <= FEW_NUMBERS);
                patched(rulers, legend, &|_| true)
            }
            Body::Bars { parts, groups } => {
                let x =
                    Axis::named(&chart.x.label, groups.iter().map(|it| it.label.clone()).collect());
                let stacks = || groups.iter().flat_map(|group| &group.bars).map(|bar| &bar.1);
                // Rounded shares of a whole may add up to a little more.
                let heights = stacks().map(|values| match values.iter().sum() {
                    1.0..1.005 if chart.y.unit == Unit::Share => 1.0,
                    height => height,
                });
                let keyed = |part: usize| {
                    !x.names.contains(&parts[part])
                        && stacks().any(|values| values.get(part).is_some_and(|&value| value > 0.0))
                };
                patched(
                    [Ruler::new(&x, [].into_iter()), Ruler::new(&chart.y, heights)],
                    parts,
                    &keyed,
                )
            }
            Body::Lines { series, marks } => {
                let (rulers, (parts, remark)) =
                    (rulers(chart, series, marks), panels::split(series));
                caption.extend(remark);
                parts
                    .into_iter()
                    .map(|(heading, series)| curves(heading, rulers.clone(), series, marks))
                    .collect()
            }
        };
        let x = &panels[0].x;
        if x.whole && x.ticks.len() < x.axis.names.len() {
            caption += &format!("; {} of {} names are shown", x.ticks.len(), x.axis.names.len());
        }
        Self { name: chart.name.clone(), title: chart.title.clone(), caption, panels }
    }

    /// Whether its caption, a legend, an axis or a bar uses the word.
    pub fn says_measured(&self) -> bool {
        let mut texts = vec![&self.caption];
        for Panel { y, keys, body, .. } in &self.panels {
            texts.extend(keys.iter().map(|key| &key.label).chain([&y.axis.label]));
            if let Body::Bars { groups, .. } = body {
                texts.extend(groups.iter().flat_map(|group| &group.bars).map(|bar| &bar.0));
            }
        }
        texts.iter().any(|text| text.to_lowercase().contains("measured"))
    }
}

fn rulers(chart: &Chart, series: &[Series], marks: &[Mark]) -> [Ruler; 2] {
    let points = || series.iter().flat_map(|series| &series.points);
    let marked = |on_x: bool| {
        marks.iter().filter_map(move |mark| match *mark {
            Mark::X(value, _) => on_x.then_some(value),
            Mark::Y(value, _) => (!on_x).then_some(value),
        })
    };
    // On a logarithmic axis an error bar that nears 0 would stretch it without end.
    let floor = |y: f64| if chart.y.scale == Scale::Linear { y.min(0.0) } else { y / 2.0 };
    let ends = |&Point { y, error, .. }: &Point| [(y - error).max(floor(y)), y + error];
    let bands =
        series.iter().flat_map(|series| &series.band).flat_map(|&[_, low, high]| [low, high]);
    [
        Ruler::new(&chart.x, points().map(|point| point.x).chain(marked(true))),
        Ruler::new(&chart.y, points().flat_map(ends).chain(bands).chain(marked(false))),
    ]
}

fn curves(heading: String, [x, y]: [Ruler; 2], mut series: Vec<Series>, marks: &[Mark]) -> Panel {
    for Series { band, .. } in &mut series {
        band.retain(|range| x.share(range[0]).is_some());
        band.iter_mut().flat_map(|range| &mut range[1..]).for_each(|end| *end = y.within(*end));
    }
    let style = |&Series { stroke, ref points, .. }: &Series| {
        let apart = matches!(stroke, Stroke::Dots | Stroke::Fitted);
        let joined = x.axis.names.is_empty() && points.len() > 1 && !apart;
        let dashed = matches!(stroke, Stroke::Predicted | Stroke::Forecast);
        let few = points.len() <= MOST_MARKERS && !dashed;
        Style { stroke, joined, marked: stroke != Stroke::Reference && (few || !joined) }
    };
    let labelled = || series.iter().filter(|one| !one.label.is_empty());
    let key = |label: &str, colour, like: &Series| Key {
        label: label.to_owned(),
        colour,
        style: Some(style(like)),
    };
    let mut keys: Vec<Key> = labelled().map(|one| key(&one.label, one.colour, one)).collect();
    // A series without a label has the colour of one with, so grey keys tell their strokes apart.
    for one in series.iter().filter(|one| one.label.is_empty()) {
        for like in labelled().find(|twin| twin.colour == one.colour).into_iter().chain([one]) {
            let name = match like.stroke {
                Stroke::Predicted => "predicted",
                Stroke::Forecast => "forecast",
                Stroke::Real => "real",
                Stroke::Fitted => "real, fitted to",
                Stroke::Measured | Stroke::Dots | Stroke::Reference => "measured",
            };
            if !keys.iter().any(|key| key.label == name) {
                keys.push(key(name, None, like));
            }
        }
    }
    let colours = series.iter().filter_map(|one| one.colour).max().map_or(0, |last| last + 1);
    let styles = series.iter().map(style).collect();
    Panel {
        heading,
        x,
        y,
        keys,
        colours,
        styles,
        body: Body::Lines { series, marks: marks.to_vec() },
    }
}
