//! SimGrid platforms of like hosts in clusters or cabinets. What a model cannot hold is refused or named.

mod element;
mod hosts;
mod racks;
mod shape;
mod units;

use std::collections::HashMap;

use self::element::Element;
use self::hosts::Hosts;
use super::Sign;
use super::line::{self, Line};
use crate::calibration::reading::{Finding, Platform, Reading};
use crate::error::Result;
use crate::limits;
use crate::units::counted;

const END: &str = "</platform>";

pub(super) fn sign(line: &Line<'_>) -> Option<Sign> {
    line.text.contains("<platform").then_some(Sign::Title)
}

pub(super) fn read(lines: &[Line<'_>]) -> Result<Vec<Reading>> {
    let head = &lines[0];
    let text = line::document(lines);
    let start = text.find("<platform").unwrap_or(0);
    let text = &text[start..text.rfind(END).map_or(text.len(), |end| end + END.len()).max(start)];
    let document = element::parse(text, head)?;
    let root = Element { node: document.root_element(), head };
    let links: HashMap<_, _> = root.all(&["link"]).map(|link| (link.text("id"), link)).collect();
    let mut all = hosts::all(root, &links)?;
    let nodes = |all: &[Hosts<'_>]| all.iter().map(|hosts| hosts.platform.nodes).sum::<usize>();
    let single =
        root.all(&["host", "peer"]).count().saturating_sub(root.all(&["host_link"]).count());
    let listed = nodes(&all) + single;
    keep_compute_nodes(&mut all);
    let Some(first) = all.first() else {
        return Err(root.beyond_the_model("a platform of single hosts, with no cluster or cabinet"));
    };
    let is_unlike =
        |other: &&Hosts<'_>| !are_alike(first, other) || !other.platform.shape.is_empty();
    if let Some(other) = all[1..].iter().find(is_unlike) {
        return Err((other.element)
            .beyond_the_model("several clusters or cabinets unless they are flat and alike")
            .help("keep one of them in a copy of the file"));
    }
    let mut platform = Platform { nodes: nodes(&all), ..first.platform.clone() };
    if platform.nodes.saturating_mul(platform.cores_per_node) > limits::PROCESSORS {
        return Err(first.element.too_large());
    }
    let mut remarks = Vec::new();
    if listed > platform.nodes {
        let others = counted(listed - platform.nodes, "host");
        remarks.push(format!("the model leaves out {others} beside the compute nodes"));
    }
    if all.iter().any(|hosts| hosts.platform.flops != platform.flops) {
        remarks.push("its hosts differ in speed, and the model's do not; set `speeds`".to_owned());
    }
    let zones = all.chunk_by(|a, b| a.zone.node == b.zone.node);
    let zones = Vec::from_iter(zones.map(|same| (same[0].zone, nodes(same))));
    if zones.len() > 1 {
        remarks.extend(racks::join(&mut platform, &zones, root, &links)?);
    }
    Ok(vec![Reading { remarks, ..head.reading("SimGrid", Finding::Platform(Box::new(platform))) }])
}

fn are_alike(one: &Hosts<'_>, other: &Hosts<'_>) -> bool {
    let Platform { nodes, flops, .. } = other.platform;
    other.platform == Platform { nodes, flops, ..one.platform.clone() }
}

/// Drops masters and file servers, and lone hosts that are unlike those of the largest cluster.
fn keep_compute_nodes(all: &mut Vec<Hosts<'_>>) {
    if all.iter().any(Hosts::computes) {
        all.retain(Hosts::computes);
    }
    let largest = all.iter().max_by_key(|hosts| hosts.platform.nodes);
    if let Some(largest) = largest.filter(|hosts| hosts.platform.nodes > 1).cloned() {
        all.retain(|hosts| hosts.platform.nodes > 1 || are_alike(&largest, hosts));
    }
}
