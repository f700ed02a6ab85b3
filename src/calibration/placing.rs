//! Works out where each benchmark ran, when neither the user nor its output says.

use super::Shape;
use super::reading::{Finding, Point, Reading, Spread, least_time, peak_rate};
use crate::units::{Rate, Seconds};

/// No network carries a message between two MPI ranks as fast as this.
const FASTEST_NETWORK: f64 = 0.5e-6;
/// No working node takes this long. A rank that waits for its core loses a millisecond or more.
const SLOWEST_NODE: f64 = 250e-6;
/// Times, or rates, of one path differ by less than this ratio from benchmark to benchmark.
const ALIKE: f64 = 2.0;

/// A rate may exceed the link's by this ratio, through rounding and a clock's error.
const WITHIN_LINK: f64 = 1.1;

/// The rounds of a dissemination barrier.
pub(super) fn rounds(ranks: usize) -> f64 {
    f64::from(ranks.next_power_of_two().ilog2())
}

/// Why a ping-pong inside a node cannot be true, if its least time is `seconds`.
pub(super) fn too_slow_for_a_node(seconds: f64) -> Option<String> {
    (seconds > SLOWEST_NODE).then(|| {
        format!("{} inside one node means that the ranks waited for a core", Seconds(seconds))
    })
}

/// Marks what ran inside one node, and gives each usable collective its ranks and nodes.
pub(super) fn place(readings: &mut [Reading], shape: Shape) {
    for reading in readings.iter_mut() {
        let is_collective = matches!(reading.finding, Finding::Collective(..));
        if reading.inside_node() && !reading.given_inside && !is_collective {
            move_inside(reading, "its own output shows".to_owned());
        }
        let Finding::PingPong(points) = &reading.finding else { continue };
        let least = least_time(points);
        if reading.spread == Spread::Unknown && least < FASTEST_NETWORK {
            move_inside(reading, format!("no network is as fast as {}", Seconds(least)));
        } else if let Some(why) = too_slow_for_a_node(least).filter(|_| reading.inside_node()) {
            reading.finding = Finding::Unusable(format!("{why}; run it again on an idle node"));
        }
    }
    if let Some(link) = shape.link {
        readings.iter_mut().for_each(|reading| hold_against(link, reading));
    }
    // The least time and the peak rate of the ping-pongs on each side.
    let [between, inside] = [false, true].map(|inside_node| {
        let figures = readings.iter().filter_map(|reading| match &reading.finding {
            Finding::PingPong(points) if reading.inside_node() == inside_node => {
                Some((least_time(points), peak_rate(points), reading.given_inside))
            }
            _ => None,
        });
        figures.min_by(|a, b| a.0.total_cmp(&b.0))
    });
    // With no run between nodes to go by, a run is like the one that it came with.
    let companion = inside.filter(|&(.., given_inside)| between.is_none() && !given_inside);
    for reading in readings {
        let unknown = reading.spread == Spread::Unknown;
        match &reading.finding {
            Finding::Stream(points) => {
                let rate = peak_rate(points);
                if unknown && companion.is_some_and(|(_, peak, _)| ALIKE * rate > peak) {
                    move_inside(reading, "it is as fast as the ping-pong inside one".to_owned());
                }
            }
            Finding::Collective(_, points) => {
                let (least, rounds) = (least_time(points), reading.ranks.map_or(1.0, rounds));
                let crossing = match between {
                    Some((one_way, ..)) => one_way / ALIKE,
                    None => rounds * companion.map_or(FASTEST_NETWORK, |inside| ALIKE * inside.0),
                };
                if unknown && least < crossing {
                    move_inside(reading, format!("{} is too short for a network", Seconds(least)));
                }
                if let Err(why) = place_collective(reading, shape) {
                    reading.finding = Finding::Unusable(why.to_owned());
                }
            }
            _ => {}
        }
    }
}

/// Sets aside a run between nodes whose largest messages are faster than their `link`.
fn hold_against(link: Rate, reading: &mut Reading) {
    let rate = match &reading.finding {
        _ if reading.inside_node() => return,
        // Smaller messages can pass a shaped link in a burst.
        Finding::PingPong(points) | Finding::Stream(points) | Finding::Crossing(points) => {
            points.iter().max_by(|a, b| a.bytes.total_cmp(&b.bytes)).map_or(0.0, Point::rate)
        }
        Finding::Throughput(rate) => rate.0,
        _ => return,
    };
    if rate > WITHIN_LINK * link.0 {
        reading.finding = Finding::Unusable(format!(
            "it reaches {}, so it did not cross the stated link of {link} ({}); if it ran inside \
             one node, give it with --local",
            Rate(rate),
            link.in_bits()
        ));
    }
}

fn move_inside(reading: &mut Reading, why: String) {
    reading.spread = Spread::Nodes(1);
    reading.remarks.push(format!("it is taken for a run inside one node, as {why}"));
}

fn place_collective(reading: &mut Reading, shape: Shape) -> Result<(), &'static str> {
    let whole = match reading.inside_node() {
        true => shape.cores_per_node,
        false => shape.nodes.map(|nodes| nodes.saturating_mul(shape.cores_per_node.unwrap_or(1))),
    };
    let ranks = (reading.ranks.or(whole))
        .filter(|ranks| (2..=crate::limits::PROCESSORS).contains(ranks))
        .ok_or("it names no rank count; give --nodes and --cores-per-node")?;
    let nodes = match (reading.spread, shape.nodes, shape.cores_per_node) {
        (Spread::Nodes(nodes), ..) => nodes,
        (Spread::Dealt, Some(nodes), _) | (_, Some(nodes), None) => nodes.clamp(2, ranks),
        (.., cores) => ranks.div_ceil(cores.unwrap_or(1)).max(2),
    };
    (reading.ranks, reading.spread) = (Some(ranks), Spread::Nodes(nodes));
    Ok(())
}
