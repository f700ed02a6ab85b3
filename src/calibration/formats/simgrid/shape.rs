//! Clusters that are a torus, a fat tree or a dragonfly.

use super::element::Element;
use super::units;
use crate::calibration::reading::Platform;
use crate::error::{Result, quoted};
use crate::units::Seconds;

/// SimGrid builds no backbone in these shapes, and each link of a route has the same latency.
pub(super) fn read(platform: &mut Platform, element: &Element<'_>) -> Result<()> {
    let lists: Vec<Vec<usize>> = element.required("topo_parameters", |text| {
        text.split(';').map(|list| list.split(',').map(units::count).collect()).collect()
    })?;
    let lists: Vec<&[usize]> = lists.iter().map(Vec::as_slice).collect();
    let list = |numbers: &[usize]| format!("{numbers:?}");
    let (name, nearest, sizes, keys) = match (element.word("topology").as_str(), lists.as_slice()) {
        ("TORUS", [sides]) => ("torus", 1.0, sides.to_vec(), vec![("dimensions", list(sides))]),
        ("FAT_TREE", [[levels], children, parents, cables])
            if lists[1..].iter().all(|list| list.len() == *levels) =>
        {
            let keys = [("children", children), ("parents", parents), ("cables", cables)];
            (
                "fat-tree",
                2.0,
                children.to_vec(),
                keys.map(|(key, numbers)| (key, list(numbers))).to_vec(),
            )
        }
        ("DRAGONFLY", [[groups, blue], [chassis, black], [routers, green], [nodes]])
            if groups <= routers =>
        {
            let sizes = [*groups, *chassis, *routers, *nodes];
            let keys = ["groups", "chassis", "routers", "nodes_per_router"]
                .into_iter()
                .zip(sizes.map(|size| size.to_string()));
            (
                "dragonfly",
                2.0,
                sizes.to_vec(),
                keys.chain([("router_cables", list(&[*green, *black, *blue]))]).collect(),
            )
        }
        ("TORUS" | "FAT_TREE" | "DRAGONFLY", _) => {
            return Err(element.error("`topo_parameters` do not fit this topology").help(
                "write 4,4,2 for a torus, 2;4,4;1,2;1,2 for a fat tree, or 3,4;4,3;5,1;2 for a dragonfly, with no more groups than routers",
            ));
        }
        (other, _) => {
            return Err(element
                .beyond_the_model(&format!("the {} topology", quoted(&other.to_lowercase()))));
        }
    };
    let places = sizes.into_iter().fold(1, usize::saturating_mul);
    if places != platform.nodes {
        let message =
            format!("the {name} has {places} nodes, but `radical` names {}", platform.nodes);
        return Err(element.error(message).help("make the two agree"));
    }
    (platform.backbone, platform.flow_limit) = (None, None);
    platform.latency = Seconds(nearest * platform.link_latency.0);
    platform.shape = [vec![("topology", format!("{name:?}"))], keys].concat();
    Ok(())
}
