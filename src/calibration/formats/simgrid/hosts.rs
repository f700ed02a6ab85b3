//! The elements that give like hosts with their links: clusters, cabinets and hosts with a `host_link`.

use std::collections::{HashMap, HashSet};

use super::element::Element;
use super::{shape, units};
use crate::calibration::reading::Platform;
use crate::error::Result;
use crate::limits;
use crate::units::{Rate, Seconds};

/// The hosts of one element.
#[derive(Clone)]
pub(super) struct Hosts<'a> {
    pub element: Element<'a>,
    /// What routes lead to: the cluster itself, or the zone around the element.
    pub zone: Element<'a>,
    pub platform: Platform,
}

impl Hosts<'_> {
    /// Batsim marks the hosts that run no jobs with a role, or by this name.
    pub fn computes(&self) -> bool {
        let mut roles = self.element.all(&["prop"]).filter(|prop| prop.text("id") == "role");
        let is_master =
            ["prefix", "id"].iter().any(|key| self.element.text(key).starts_with("master_host"));
        !is_master && !roles.any(|role| matches!(role.text("value"), "master" | "storage"))
    }
}

/// `links` are the platform's, by their ids.
pub(super) fn all<'a>(
    root: Element<'a>,
    links: &HashMap<&str, Element<'a>>,
) -> Result<Vec<Hosts<'a>>> {
    let by_id: HashMap<_, _> = root.all(&["host"]).map(|host| (host.text("id"), host)).collect();
    let around = |element: &Element<'a>| Element {
        node: element.node.parent().unwrap_or(root.node),
        ..root
    };
    let backbones: HashMap<_, _> =
        root.all(&["backbone"]).map(|link| (around(&link).node.id(), link)).collect();
    let mut taken = HashSet::new();
    if let Some(second) = root.all(&["host_link"]).find(|host| !taken.insert(host.text("up"))) {
        return Err(second.beyond_the_model("hosts that share one link"));
    }
    let read = |element: Element<'a>| {
        let zone = around(&element);
        let (element, mut platform) = match element.node.tag_name().name() {
            "cluster" => return Ok(Hosts { element, zone: element, platform: cluster(&element)? }),
            "cabinet" => (element, cluster(&element)?),
            _ => linked_host(&element, &by_id, links)?,
        };
        if let Some(link) = backbones.get(&zone.node.id()) {
            platform.backbone = Some(Rate(link.required("bandwidth", units::bandwidth)?));
            platform.latency.0 += link.optional("latency", units::time)?.unwrap_or(0.0);
        }
        Ok(Hosts { element, zone, platform })
    };
    root.all(&["cluster", "cabinet", "host_link"]).map(read).collect()
}

fn linked_host<'a>(
    element: &Element<'a>,
    hosts: &HashMap<&str, Element<'a>>,
    links: &HashMap<&str, Element<'a>>,
) -> Result<(Element<'a>, Platform)> {
    let unknown = || {
        element.error("this names a host or a link that the platform lacks").help("check its ids")
    };
    let figures = |key: &str| {
        let id = element.text(key);
        let whole = || links.get(id.strip_suffix("_UP").or(id.strip_suffix("_DOWN"))?);
        let link = links.get(id).or_else(whole).ok_or_else(unknown)?;
        if link.word("sharing_policy") == "FATPIPE" {
            return Err(link.beyond_the_model("a single host's FATPIPE link"));
        }
        let latency = link.optional("latency", units::time)?.unwrap_or(0.0);
        Ok((link.required("bandwidth", units::bandwidth)?, latency))
    };
    let (host, (rate, latency)) =
        (hosts.get(element.text("id")).ok_or_else(unknown)?, figures("up")?);
    if figures("down")? != (rate, latency) {
        return Err(element.beyond_the_model("a host whose links up and down differ"));
    }
    let platform = Platform {
        clusters: 1,
        nodes: 1,
        cores_per_node: host.optional("core", units::count)?.unwrap_or(1),
        flops: host.required("speed", units::speed)?,
        bandwidth: Rate(rate),
        half_duplex: element.text("up") == element.text("down"),
        link_latency: Seconds(latency),
        latency: Seconds(2.0 * latency),
        ..Platform::default()
    };
    Ok((*host, platform))
}

/// A cabinet has some of the same attributes.
fn cluster(element: &Element<'_>) -> Result<Platform> {
    let link_latency = element.required("lat", units::time)?;
    let backbone_latency = element.optional("bb_lat", units::time)?.unwrap_or(0.0);
    let backbone = element.optional("bb_bw", units::bandwidth)?.map(Rate);
    let loopback_latency = Seconds(element.optional("loopback_lat", units::time)?.unwrap_or(0.0));
    let speed = if element.node.has_attribute("power") { "power" } else { "speed" };
    let mut platform = Platform {
        clusters: 1,
        nodes: element.required("radical", units::radical)?,
        cores_per_node: element.optional("core", units::count)?.unwrap_or(1),
        flops: element.required(speed, units::speed)?,
        bandwidth: Rate(element.required("bw", units::bandwidth)?),
        half_duplex: element.word("sharing_policy") == "SHARED",
        link_latency: Seconds(link_latency),
        latency: Seconds(2.0 * link_latency + backbone_latency),
        racks: None,
        shape: Vec::new(),
        backbone: backbone.filter(|_| element.word("bb_sharing_policy") != "FATPIPE"),
        flow_limit: None,
        limiter: element.optional("limiter_link", units::bandwidth)?.map(Rate),
        loopback: element
            .optional("loopback_bw", units::bandwidth)?
            .map(|rate| (Rate(rate), loopback_latency)),
    };
    if platform.nodes > limits::PROCESSORS {
        return Err(element.too_large());
    }
    let is_fat = |policy| element.word(policy) == "FATPIPE";
    let mut pipes = Vec::from_iter(backbone.filter(|_| is_fat("bb_sharing_policy")));
    if is_fat("sharing_policy") {
        pipes.push(platform.bandwidth);
        // Room for a flow between each of a node's cores and every other core.
        platform.bandwidth.0 *= platform.nodes as f64 * (platform.cores_per_node as f64).powi(2);
    }
    let slowest = pipes.into_iter().map(|rate| rate.0).reduce(f64::min).map(Rate);
    platform.flow_limit = slowest.filter(|limit| *limit < platform.bandwidth);
    if !matches!(element.word("topology").as_str(), "" | "FLAT") {
        if is_fat("sharing_policy") {
            return Err(element.beyond_the_model("FATPIPE links in a cluster that is not flat"));
        }
        shape::read(&mut platform, element)?;
    }
    Ok(platform)
}
