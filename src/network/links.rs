//! The cluster's links, and the time that one superstep's flows take over them.

use super::lanes::Lanes;
use super::queues::Queues;
use super::sharing::{self, Method, Routed};
use crate::cluster::{Loads, Placement};
use crate::error::Result;
use crate::limits;
use crate::trace::{Flow, PerProcessor, Volume};
use crate::units::Bytes;

/// The time of one superstep's messages.
#[derive(Debug, Clone)]
pub(super) struct Transfer {
    pub volume: Volume,
    /// Until the last byte has crossed, were there no latency and no cost per message.
    pub on_links: f64,
    /// Until the last message has arrived.
    pub total: f64,
    /// Until each group of processors is done.
    pub lanes: Lanes,
    /// The same, were no link shared with another processor.
    pub alone: Lanes,
}

/// What the solver holds for each link of each route.
const MEMORY_PER_HOP: f64 = 12.0;

pub(super) struct Links<'a> {
    placement: &'a Placement<'a>,
    loads: Loads<'a>,
}

impl<'a> Links<'a> {
    pub fn new(placement: &'a Placement<'a>) -> Self {
        Self { placement, loads: Loads::new(placement) }
    }

    fn check_memory(&self, flows: &[Flow]) -> Result<()> {
        let Placement { layout, topology, .. } = self.placement;
        if flows.len() * topology.diameter < limits::MESSAGES {
            return Ok(());
        }
        let hops = |flow: &Flow| {
            2 + topology
                .further_links(layout.node(flow.from as usize), layout.node(flow.to as usize))
        };
        let hops = flows.iter().map(hops).sum::<usize>();
        let needed = if hops > u32::MAX as usize / 2 { 1e15 } else { MEMORY_PER_HOP * hops as f64 };
        limits::check_memory(Bytes(needed), "holding every message's route")
            .map_err(|error| error.or_setting("processors"))
    }

    /// When each flow's last byte has crossed.
    fn finish_times(&mut self, flows: &[Flow], method: Method) -> Vec<f64> {
        let Self { placement, loads } = self;
        let (network, mut routed) = (&placement.cluster.network, Routed::default());
        // `flow_limit` is a link that each flow has to itself. Those come first.
        let own = if network.flow_limit.is_some() { flows.len() } else { 0 };
        loads.clear();
        for (index, flow) in flows.iter().enumerate() {
            let (from, to) = (flow.from as usize, flow.to as usize);
            let bytes = placement.channel(from, to).load(flow.bytes as f64, flow.messages as f64);
            let limit = (own > 0 && !placement.is_local(from, to)).then_some(index as u32);
            routed.add(
                loads.send(from, to, bytes).iter().map(|slot| slot + own as u32).chain(limit),
                bytes,
            );
        }
        let mut capacity =
            vec![network.flow_limit.map_or(0.0, |limit| network.payload(limit)); own];
        capacity.extend(loads.links().iter().map(|&link| placement.topology.capacity(link)));
        // Acknowledgements are too small to be held to a fair share, but they take room from the
        // data that runs the other way: a link's last flow cannot end before both have crossed.
        let mut least = vec![0.0; own];
        least.extend(loads.links().iter().map(|&link| loads.seconds(link)));
        sharing::finish_times(&capacity, &least, routed, method)
    }

    pub fn transfer(&mut self, flows: &[Flow], method: Method) -> Result<Transfer> {
        self.check_memory(flows)?;
        let processors = self.placement.processors();
        let volume = Volume::of(flows, processors);
        let mut transfer = Transfer {
            volume,
            on_links: 0.0,
            total: 0.0,
            lanes: Lanes::new(processors),
            alone: Lanes::new(processors),
        };
        if flows.is_empty() {
            return Ok(transfer);
        }
        let (placement, mut queues) = (self.placement, Queues::new(self.placement, flows.len()));
        // Each processor's time on the wire as a sender and a receiver, and its longest message out.
        let mut own = PerProcessor::<[f64; 3]>::new(processors, flows.len());
        for flow in flows {
            let (from, to, bytes) = (flow.from as usize, flow.to as usize, flow.bytes as f64);
            let channel = placement.channel(from, to);
            own.at(from)[0] += bytes / channel.rate;
            own.at(to)[1] += bytes / channel.rate;
            if channel.crossing > 0.0 {
                own.at(from)[2] = own.at(from)[2].max(channel.alone(bytes, flow.messages as f64));
            }
        }
        for (flow, crossed) in flows.iter().zip(self.finish_times(flows, method)) {
            let (from, to, bytes, messages) =
                (flow.from as usize, flow.to as usize, flow.bytes as f64, flow.messages as f64);
            let channel = placement.channel(from, to);
            let mut delay = channel.delay(bytes / messages) + placement.hop_delay(from, to);
            if channel.crossing > 0.0 {
                delay += channel.crossing * channel.alone(bytes, messages).min(own.at(to)[2]);
            }
            let [_, handled] = queues.pass(placement, [from, to], messages, 0.0);
            let arrived = handled.max(crossed + channel.overhead) + delay;
            transfer.alone.raise(from, handled.max(own.at(from)[0] + channel.overhead) + delay);
            transfer.alone.raise(to, handled.max(own.at(to)[1] + channel.overhead) + delay);
            transfer.on_links = transfer.on_links.max(crossed);
            transfer.total = transfer.total.max(arrived);
            transfer.lanes.raise(from, arrived);
            transfer.lanes.raise(to, arrived);
        }
        Ok(transfer)
    }
}
