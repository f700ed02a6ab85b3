//! Under `mpiexec`: measures the cluster that the ranks run on.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Instant;

use super::reading::Spread;
use super::{Call, Finding, NodeRates, Point, Reading, Shape, live};
use crate::cluster::OperationCosts;
use crate::engine::mpi::World;
use crate::error::Result;
use crate::files::unwritable;
use crate::statistics::median;
use crate::units::{Rate, Seconds};

const BLOCK: usize = 1 << 20;
const BLOCKS: usize = 64;
const PASSES: usize = 5;
const SMALL_FILES: u32 = 200;

/// The network's readings and the job's shape. They are complete on rank 0 alone.
pub(crate) fn network(world: &World) -> Result<(Vec<Reading>, Shape)> {
    let leaders = world.node_leaders();
    let nodes = leaders.iter().collect::<HashSet<_>>().len();
    let from_first = |again| world.word_of_first(again);
    let (mut readings, mut one_way) = (Vec::new(), 0.0f64);
    for inside_node in [false, true] {
        let Some(peer) = (1..world.size()).find(|&rank| (leaders[rank] == 0) == inside_node) else {
            continue;
        };
        let measure = || {
            world
                .ping_pong(peer)
                .into_iter()
                .map(|(bytes, seconds)| Point { bytes, seconds })
                .collect()
        };
        let points = world.agree(live::ping_pong(inside_node, measure, from_first))?;
        one_way = one_way.max(points.first().map_or(0.0, |at| at.seconds));
        let origin = format!("ranks 0 and {peer}");
        readings.push(Reading {
            spread: Spread::Nodes(if inside_node { 1 } else { 2 }),
            given_inside: inside_node,
            ..Reading::new("MPI ping-pong", origin, Finding::PingPong(points))
        });
    }
    if world.size() > 1 {
        let finding =
            match live::barrier(world.size(), one_way, || world.barrier_time(), from_first) {
                Ok(seconds) => {
                    Finding::Collective(Call::Barrier, vec![Point { bytes: 0.0, seconds }])
                }
                Err(why) => Finding::Unusable(why),
            };
        readings.push(Reading {
            ranks: Some(world.size()),
            spread: Spread::Nodes(nodes),
            ..Reading::new("MPI barrier", "all ranks", finding)
        });
    }
    Ok((
        readings,
        Shape {
            nodes: Some(nodes),
            cores_per_node: Some(world.size().div_ceil(nodes)),
            ..Shape::default()
        },
    ))
}

/// This node's operation rates, and those of the disk that holds `folder` through the system's cache.
pub(crate) fn first_node(operations: OperationCosts, folder: &Path) -> Result<Reading> {
    let timed = |action: &mut dyn FnMut() -> io::Result<()>| {
        let start = Instant::now();
        action().map(|()| start.elapsed().as_secs_f64())
    };
    let attempt = || {
        let scratch = tempfile::Builder::new().prefix(".superstep-").tempdir_in(folder)?;
        let (mut block, mut passes) = (vec![1; BLOCK], Vec::new());
        // The files stay, as a job's do: one that reuses the cache of a removed file is far faster.
        for pass in 0..PASSES {
            let large = scratch.path().join(format!("large-{pass}"));
            let mut file = File::create(&large)?;
            let writing = timed(&mut || (0..BLOCKS).try_for_each(|_| file.write_all(&block)))?;
            let mut file = File::open(&large)?;
            let reading = timed(&mut || (0..BLOCKS).try_for_each(|_| file.read_exact(&mut block)))?;
            passes.push([reading, writing]);
        }
        let rate = |side: usize| {
            median(passes.iter().map(|pass| (BLOCK * BLOCKS) as f64 / pass[side])).map(Rate)
        };
        let creating = timed(&mut || {
            (0..SMALL_FILES)
                .try_for_each(|name| fs::write(scratch.path().join(name.to_string()), [1]))
        })?;
        Ok(NodeRates {
            disk_read: rate(0),
            disk_write: rate(1),
            disk_per_file: Some(Seconds(creating / f64::from(SMALL_FILES))),
            operations,
        })
    };
    let rates = attempt().map_err(|cause| unwritable(folder, &cause))?;
    let mut reading = Reading::new(
        "short runs of the kernels, and files written and read",
        "rank 0",
        Finding::Node(rates),
    );
    reading.remarks.push("the system's cache is part of the disk's rates; for data larger than memory, put in the disk's own".to_owned());
    Ok(reading)
}
