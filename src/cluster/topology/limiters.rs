//! Caps on all that passes a node or a switch, as SimGrid's `limiter_link` is: one level for each tier.

use super::crowd::crossing;
use super::{Crowd, End, Level, Part, Path, Tally, Topology, sizing};
use crate::cluster::Network;

impl Topology {
    pub(super) fn add_limiters(&mut self, network: &Network) {
        let switches = self.routing.limited_switches();
        let nodes =
            Level::new(Part::Limiter, "node limiter", sizing::product(&self.sizes), network);
        let switches = switches.into_iter().zip(1..).map(|(count, tier)| Level {
            rank: Some(("level", tier)),
            ..Level::new(Part::Limiter, "switch limiter", count, network)
        });
        let first = self.levels.len();
        let levels = [nodes].into_iter().chain(switches);
        self.levels.extend(levels.map(|level| level.at(network.limiter, network)));
        self.limiters = first..self.levels.len();
    }

    /// Adds the limiter of each place that the links of `path`, from `start` on, leave or end at.
    pub(super) fn pass_limiters(&self, path: &mut Path<'_>, start: usize, target: usize) {
        for hop in start..path.links.len() {
            let [End { tier, index }, _] = self.ends(path.links[hop]);
            if tier < self.limiters.len() {
                path.cross(self.limiters.start + tier, index, false);
            }
        }
        path.cross(self.limiters.start, target, false);
    }

    pub(super) fn limited_pairs(&self, senders: Crowd, receivers: Crowd, tally: Tally<'_>) {
        let mut pass = |tier: usize, flows: f64| tally(self.limiters.start + tier, [flows; 2]);
        pass(0, crossing(senders, receivers, 0..1).iter().sum());
        self.routing.passing(senders, receivers, &mut pass);
    }
}
