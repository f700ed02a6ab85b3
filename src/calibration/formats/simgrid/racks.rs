//! Like clusters become racks, and the links on the routes between them uplinks or a core backbone.

use std::collections::{BTreeMap, HashMap};

use super::element::Element;
use super::units;
use crate::calibration::reading::{Platform, Racks};
use crate::error::{Result, quoted};
use crate::units::{Rate, Seconds};

const APPROXIMATE: &str = "its clusters are not joined alike through one core, so each rack gets \
    the slowest of the links between them as its uplink, and times differ from SimGrid's";

/// The racks at the two ends, if they are any, and the ids of the links.
type Route<'a> = ([Option<usize>; 2], Vec<&'a str>);

fn is_direct((ends, _): &Route<'_>) -> bool {
    ends.iter().all(Option::is_some)
}

/// The routes between `zones` or, if those do not reach them all, also those to routers.
fn routes<'a>(zones: &[(Element<'a>, usize)], root: Element<'a>) -> Vec<Route<'a>> {
    // The rack inside each element, or `None` if it has several.
    let mut racks = HashMap::new();
    for (rack, (zone, _)) in zones.iter().enumerate() {
        for id in zone.node.ancestors().filter_map(|around| around.attribute("id")) {
            racks.entry(id).and_modify(|only| *only = None).or_insert(Some(rack));
        }
    }
    let has_hosts =
        |zone: &Element<'a>| zone.all(&["cluster", "cabinet", "host", "peer"]).next().is_some();
    let hubs = root.all(&["zone", "AS", "router"]).filter(|zone| !has_hosts(zone));
    racks.extend(hubs.map(|hub| (hub.text("id"), None)));
    let route = |route: Element<'a>| {
        let [from, to] = ["src", "dst"].map(|end| racks.get(route.text(end)).copied());
        Some(([from?, to?], route.all(&["link_ctn"]).map(|hop| hop.text("id")).collect()))
    };
    let mut routes: Vec<Route<'a>> =
        root.all(&["zoneRoute", "ASroute"]).filter_map(route).collect();
    if routes.iter().filter(|route| is_direct(route)).count() >= zones.len() * (zones.len() - 1) / 2
    {
        routes.retain(is_direct);
    }
    routes
}

/// Makes a rack of each of `zones`, which come with their nodes. Returns what is approximated.
pub(super) fn join<'a>(
    platform: &mut Platform,
    zones: &[(Element<'a>, usize)],
    root: Element<'a>,
    links: &HashMap<&str, Element<'a>>,
) -> Result<Option<String>> {
    let routes = routes(zones, root);
    let (mut of_rack, mut crossing) = (vec![0; zones.len()], BTreeMap::<_, Vec<_>>::new());
    for (ends, ids) in &routes {
        ends.iter().flatten().for_each(|&rack| of_rack[rack] += 1);
        ids.iter().for_each(|id| crossing.entry(*id).or_default().push(*ends));
    }
    if crossing.is_empty() {
        return Err((zones[0].0)
            .beyond_the_model("several clusters with no route between them")
            .help("keep one of them in a copy of the file"));
    }
    // The slowest links of each rack alone: with a rate in each direction, and with one for both.
    let mut own = vec![[f64::INFINITY; 2]; zones.len()];
    let (mut core, mut others, mut latency) = (f64::INFINITY, f64::INFINITY, 0.0);
    for (id, ends) in crossing {
        let link = links.get(id).ok_or_else(|| {
            root.error(format!("a route crosses the link {}, which is missing", quoted(id)))
                .help("declare it with <link>")
        })?;
        let rate = link.required("bandwidth", units::bandwidth)?;
        // A message crosses two routes that end at a router.
        let halves = |ends: &[Option<usize>; 2]| if ends.contains(&None) { 2.0 } else { 1.0 };
        let share = ends.iter().map(halves).sum::<f64>() / routes.len() as f64;
        latency += share * link.optional("latency", units::time)?.unwrap_or(0.0);
        let policy = link.word("sharing_policy");
        let shared = matches!(&*policy, "" | "SHARED");
        let has_all = |rack: &usize| {
            ends.len() == of_rack[*rack] && ends.iter().all(|ends| ends.contains(&Some(*rack)))
        };
        let owners = Vec::from_iter(ends[0].into_iter().flatten().filter(has_all));
        if policy == "FATPIPE" {
            if rate < platform.flow_limit.unwrap_or(platform.bandwidth).0 {
                return Err(link.beyond_the_model("a FATPIPE that slows only some routes"));
            }
        } else if shared && ends.len() == routes.len() {
            core = core.min(rate);
        } else if owners.is_empty() {
            others = others.min(rate);
        } else {
            for rack in owners {
                let slowest = &mut own[rack][usize::from(shared)];
                *slowest = slowest.min(rate);
            }
        }
    }
    let is_whole =
        routes.len() >= zones.len() * (zones.len() - 1) / 2 && routes.iter().all(is_direct);
    let is_star = of_rack.iter().all(|&routes| routes == 1) && !routes.iter().any(is_direct);
    let bypassed = root.all(&["bypassZoneRoute", "bypassASroute", "bypassRoute"]).next().is_some();
    let is_exact = others.is_infinite()
        && (is_whole || is_star)
        && !bypassed
        && own.iter().all(|at| *at == own[0]);
    let slowest = |kind: usize| own.iter().map(|rack| rack[kind]).fold(f64::INFINITY, f64::min);
    let given = |rate: f64| rate.is_finite().then_some(Rate(rate));
    let ample = Rate(platform.bandwidth.0 * platform.nodes as f64);
    // A route between racks crosses one more of their backbones than a route within one.
    let backbone_latency = platform.latency.0 - 2.0 * platform.link_latency.0;
    platform.clusters = zones.len();
    platform.racks = Some(Racks {
        nodes: zones.iter().map(|zone| zone.1).collect(),
        uplink: given(slowest(0).min(others)).unwrap_or(ample),
        uplink_limiter: given(slowest(1)),
        core_backbone: given(core),
        further_latency: Seconds(latency + backbone_latency),
    });
    Ok((!is_exact).then(|| APPROXIMATE.to_owned()))
}
