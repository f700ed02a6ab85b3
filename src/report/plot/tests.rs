//! What the files hold, as an XML reader and a PNG reader find it.

use super::{png, svg};
use crate::chart::{Axis, BarGroup, Body, Chart, Scale, Series, Stroke, Unit};

const BLUE: &str = "#0072B2";
const ORANGE: &str = "#D55E00";

fn chart(y: Axis, body: Body) -> Chart {
    let (name, title, caption) = Default::default();
    Chart { name, title, caption, x: Axis::processors(), y, body }
}

fn lines(series: Vec<Series>) -> Chart {
    chart(Axis::default(), Body::Lines { series, marks: Vec::new() })
}

fn bars(unit: Unit, parts: &[&str], all: impl Iterator<Item = (String, Vec<f64>)>) -> Chart {
    let group = |(label, values)| BarGroup { label, bars: vec![(String::new(), values)] };
    let parts = parts.iter().map(|&part| part.to_owned()).collect();
    chart(
        Axis::new("", Scale::Linear, unit),
        Body::Bars { parts, groups: all.map(group).collect() },
    )
}

/// The numbers in the `attributes` of each `tag` that has this `colour`.
fn shapes(chart: &Chart, tag: &str, colour: &str, attributes: &[&str]) -> Vec<Vec<i32>> {
    let text = svg(chart).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let found = document.descendants().filter(|node| {
        node.has_tag_name(tag) && node.attributes().any(|attribute| attribute.value() == colour)
    });
    let numbers = |node: roxmltree::Node<'_, '_>| {
        let values = attributes.iter().map(|name| node.attribute(*name).unwrap());
        values.flat_map(|it| it.trim().split([' ', ','])).map(|it| it.parse().unwrap()).collect()
    };
    found.map(numbers).collect()
}

fn texts(chart: &Chart) -> Vec<String> {
    let text = svg(chart).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let found = document.descendants().filter(|node| node.has_tag_name("text"));
    found.map(|node| node.text().unwrap().trim().to_owned()).collect()
}

fn pixel(chart: &Chart, x: i32, y: i32) -> [u8; 3] {
    let file = std::io::Cursor::new(png(chart).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let line = reader.next_frame(&mut pixels).unwrap().line_size;
    [0, 1, 2].map(|part| pixels[line * y as usize + 3 * x as usize + part])
}

#[test]
fn a_forecast_is_dashed_in_a_band_of_its_curves_colour() {
    let measured = Series::new("measured", Some(1), Stroke::Measured, [(1.0, 1.0), (2.0, 2.0)]);
    let forecast = measured.continued("", [(2.0, [2.0; 3]), (4.0, [1.0, 3.0, 7.0])]);
    let chart = lines(vec![measured, forecast]);
    let dots = shapes(&chart, "circle", ORANGE, &["cx", "cy"]);
    let [_, one, two] = &dots[..] else { panic!("a key and two points: {dots:?}") };
    let (end, step) = (2 * two[0] - one[0], one[1] - two[1]);
    let bands = shapes(&chart, "polygon", ORANGE, &["points"]);
    let right = [two[0], two[1], end, one[1], end, one[1] - 6 * step, two[0], two[1]];
    assert!(bands[0].iter().zip(right).all(|(a, b)| (a - b).abs() <= 6), "{bands:?} {right:?}");
    assert!(shapes(&chart, "polyline", ORANGE, &["points"]).len() > 20);
    // 18% of the way from white to 213, 94, 0.
    assert_eq!(pixel(&chart, end - 20, two[1] - 5 * step / 2), [248, 227, 210]);
    assert_eq!(texts(&chart)[..2], ["measured", "forecast"]);
}

#[test]
fn times_that_were_fitted_to_are_hollow_diamonds_and_other_real_ones_solid() {
    for (stroke, middle, strokes) in
        [(Stroke::Fitted, [255; 3], 0), (Stroke::Real, [0, 114, 178], 2)]
    {
        let chart = lines(vec![Series::new("a", Some(0), stroke, [(1.0, 1.0), (2.0, 3.0)])]);
        let diamonds = shapes(&chart, "polygon", BLUE, &["points"]);
        let [x, top, right, y, ..] = diamonds[2][..] else { panic!("{diamonds:?}") };
        assert_eq!((right - x, pixel(&chart, x, y)), (y - top, middle));
        assert_eq!(pixel(&chart, x, top + 3), [0, 114, 178]);
        assert_eq!(shapes(&chart, "polyline", BLUE, &["points"]).len(), strokes);
    }
}

#[test]
fn sixteen_stacks_of_shares_fill_an_axis_that_ends_at_100_percent() {
    let counts = || (0..16).map(|power| crate::units::grouped(32 << power));
    // Rounded shares add up to a little more than 1.
    let chart = bars(Unit::Share, &["a", "b"], counts().map(|p| (p, vec![0.25, 0.7501])));
    let found = texts(&chart);
    assert!(counts().all(|p| found.contains(&p)), "{found:?}");
    assert!(found.contains(&"100%".to_owned()) && !found.contains(&"120%".to_owned()));
    let [low, high] = [BLUE, ORANGE].map(|it| shapes(&chart, "rect", it, &["x", "y", "height"]));
    assert_eq!((low.len(), high.len()), (17, 17));
    for (low, high) in low.iter().zip(&high).skip(1) {
        assert_eq!((high[0], high[1] + high[2]), (low[0], low[1]));
        assert!((high[2] - 3 * low[2]).abs() <= 3);
    }
}

#[test]
fn every_category_is_named_whole() {
    for (count, name) in [(7, "branch-and-bound"), (9, &*"W".repeat(80)), (30, "a b"), (120, "x")] {
        let names = || (0..count).map(|index| format!("{name} {index}."));
        let chart = bars(Unit::None, &["a"], names().map(|name| (name, vec![1.0])));
        let found = texts(&chart).concat().replace(' ', "");
        assert!(names().all(|name| found.contains(&name.replace(' ', ""))), "{found}");
    }
    let crowd = bars(Unit::None, &["a"], (0..300).map(|index| (index.to_string(), vec![1.0])));
    assert!(texts(&crowd)[0].contains("100 of 300 names"));
}

#[test]
fn a_part_keeps_its_colour_when_another_is_absent() {
    let chart = bars(Unit::None, &["absent", "b"], [("x".to_owned(), vec![0.0, 1.0])].into_iter());
    assert_eq!([BLUE, ORANGE].map(|it| shapes(&chart, "rect", it, &[]).len()), [0, 2]);
    assert!(!texts(&chart).contains(&"absent".to_owned()));
}

#[test]
fn a_plot_that_says_measured_says_that_it_is_simulated() {
    for (label, noted) in [("measured", true), ("predicted", false)] {
        let chart = lines(vec![Series::new(label, Some(0), Stroke::Dots, [(1.0, 1.0)])]);
        assert_eq!(texts(&chart).concat().contains("simulated cluster"), noted);
    }
}

#[test]
fn any_values_are_drawn_and_leave_no_trace_in_the_next_plot() {
    let plain = lines(vec![Series::new("a", Some(0), Stroke::Measured, [(1.0, 1.0), (2.0, 3.0)])]);
    let first = png(&plain).unwrap();
    for value in [0.0, -1.0, 1e300, f64::NAN, f64::INFINITY] {
        let odd = Series::new("a", Some(0), Stroke::Measured, [(1.0, value), (value, 1.0)]);
        let forecast = odd.continued("", [(1.0, [value, 1.0, value]), (2.0, [-value, value, 1.0])]);
        png(&Chart { y: Axis::processors(), ..lines(vec![odd, forecast]) }).unwrap();
        png(&bars(Unit::Share, &["a"], [("W".repeat(200), vec![value])].into_iter())).unwrap();
    }
    png(&bars(Unit::None, &[], [].into_iter())).unwrap();
    assert!(first == png(&plain).unwrap());
}
