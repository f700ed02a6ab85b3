//! Decides which choices to simulate, and ranks them.
//!
//! The formulas only propose. Each round of simulation shows how far off they are, and whatever
//! could still win at that error goes into the next round, until nothing can or the allowance ends.

use std::collections::BTreeMap;

use super::candidate::{CASES, Candidate};
use super::catalogue::{Catalogue, Purchase};
use super::goal::{Bid, Goal};
use crate::error::Result;

/// The families that open the search for being best by prediction.
const LEADERS: usize = 3;
/// The choices in each later round.
const ROUND: usize = 6;
/// A choice may beat its formula by this much more than any simulated one has.
const LUCK: f64 = 0.95;

pub(super) struct Search {
    pub goal: Goal,
    pub candidates: Vec<Candidate>,
    /// Indices of those simulated, ascending.
    pub simulated: Vec<usize>,
}

impl Search {
    /// Simulates at most `allowance` candidates, a round at a time.
    pub fn confirm(
        &mut self,
        catalogue: &Catalogue<'_>,
        allowance: usize,
        mut simulate: impl FnMut(Vec<&mut Candidate>) -> Result<()>,
    ) -> Result<()> {
        let mut round = match self.candidates.len() {
            few if few <= allowance => (0..few).collect(),
            _ => self.openers(catalogue),
        };
        loop {
            round.truncate(allowance - self.simulated.len());
            if round.is_empty() {
                return Ok(());
            }
            self.simulated.extend(&round);
            self.simulated.sort_unstable();
            // Earlier choices with one of these counts go again, so that no timing noise parts them.
            let counts: Vec<usize> =
                round.iter().map(|&index| self.candidates[index].purchase.processors).collect();
            let due = self.candidates.iter_mut().enumerate().filter(|(index, candidate)| {
                self.simulated.binary_search(index).is_ok()
                    && counts.contains(&candidate.purchase.processors)
            });
            simulate(due.map(|(_, candidate)| candidate).collect())?;
            round = self.next_round();
        }
    }

    /// The best by prediction, doing nothing, and each kind of purchase made alone.
    fn openers(&self, catalogue: &Catalogue<'_>) -> Vec<usize> {
        let ranked = self.ranking().into_iter().map(|bid| bid.index).enumerate();
        let candidate = |index: usize| &self.candidates[index];
        let alone = |index| catalogue.builds[candidate(index).purchase.build].upgrades.len() <= 1;
        let mut openers: Vec<_> =
            ranked.filter(|&(rank, index)| rank < LEADERS || alone(index)).collect();
        openers.sort_by_key(|&(rank, index)| (rank > 0, candidate(index).family > 0));
        openers.into_iter().map(|(_, index)| index).collect()
    }

    /// Challengers of the winner, in any case, or of doing nothing; then those within a family.
    fn next_round(&self) -> Vec<usize> {
        let under_errors = (1..CASES.len()).map(|case| (case, None));
        let questions = [(0, None), (0, Some(0))].into_iter().chain(under_errors);
        let answers = questions.map(|(case, family)| self.challengers(case, family));
        // Those that are expected to win come before those that only might.
        let urgent =
            answers.filter(|(_, round)| !round.is_empty()).min_by_key(|(likely, _)| !likely);
        let within_families = || {
            let families = self.ranking().into_iter().map(|bid| self.candidates[bid.index].family);
            let answers = families.map(|family| self.challengers(0, Some(family)));
            answers.filter(|(likely, _)| *likely).map(|(_, round)| round[0]).collect()
        };
        urgent.map_or_else(within_families, |(_, round)| round)
    }

    /// The likeliest of those not simulated that could win, and whether the first is expected to.
    fn challengers(&self, case: usize, family: Option<usize>) -> (bool, Vec<usize>) {
        let within =
            |index: usize| family.is_none_or(|family| self.candidates[index].family == family);
        let field: Vec<Bid> =
            self.field(case).into_iter().filter(|bid| within(bid.index)).collect();
        let Some(holder) = self.goal.best(&field) else { return (false, Vec::new()) };
        let ratios = self.simulated.iter().filter_map(|&index| self.ratio(index, case));
        let least = ratios.reduce(f64::min).unwrap_or(1.0);
        let open = (0..self.candidates.len())
            .filter(|&index| within(index) && self.candidates[index].measured.is_none())
            .filter(|&index| self.goal.prefers(self.scaled(index, case, LUCK * least), holder))
            .map(|index| {
                self.scaled(index, case, self.nearest_ratio(index, case).unwrap_or(least))
            });
        let round: Vec<Bid> = self.goal.ranked(open.collect()).take(ROUND).collect();
        let likely = round.first().is_some_and(|&first| self.goal.prefers(first, holder));
        (likely, round.iter().map(|bid| bid.index).collect())
    }

    /// Whether the allowance ended while a choice that was not simulated could still win.
    pub fn cut_short(&self) -> bool {
        !self.simulated.is_empty() && !self.challengers(0, None).1.is_empty()
    }

    /// Measured over predicted time.
    fn ratio(&self, index: usize, case: usize) -> Option<f64> {
        let Candidate { predicted, measured, .. } = self.candidates[index];
        Some(measured?.0[case] / predicted?[case]).filter(|ratio| ratio.is_finite())
    }

    /// The ratio of the simulated choice that is most like this one. The error follows p most.
    fn nearest_ratio(&self, index: usize, case: usize) -> Option<f64> {
        let own = self.candidates[index].purchase;
        let distance = |&&other: &&usize| {
            let Purchase { processors, nodes, build, .. } = self.candidates[other].purchase;
            (processors.abs_diff(own.processors), nodes.abs_diff(own.nodes), build != own.build)
        };
        self.ratio(*self.simulated.iter().min_by_key(distance)?, case)
    }

    /// The measured time if there is one, and otherwise the predicted one times `factor`.
    fn scaled(&self, index: usize, case: usize, factor: f64) -> Bid {
        let Candidate { purchase, predicted, measured, .. } = self.candidates[index];
        let guess = predicted.map_or(0.0, |times| factor * times[case]);
        Bid {
            index,
            cost: purchase.cost,
            seconds: measured.map_or(guess, |(times, _)| times[case]),
        }
    }

    pub fn bid(&self, index: usize, case: usize) -> Bid {
        self.scaled(index, case, 1.0)
    }

    /// Those that can win: the simulated or, while there are none, all.
    pub fn field(&self, case: usize) -> Vec<Bid> {
        match self.simulated.as_slice() {
            [] => (0..self.candidates.len()).map(|index| self.bid(index, case)).collect(),
            simulated => simulated.iter().map(|&index| self.bid(index, case)).collect(),
        }
    }

    /// The winner, and then the best of each other family, from best to worst.
    pub fn ranking(&self) -> Vec<Bid> {
        let field = self.field(0);
        let winner = self.goal.best(&field).expect("a search has candidates");
        let mut families: BTreeMap<usize, Vec<Bid>> = BTreeMap::new();
        for bid in field {
            families.entry(self.candidates[bid.index].family).or_default().push(bid);
        }
        families.remove(&self.candidates[winner.index].family);
        let others = families.values().filter_map(|bids| self.goal.best(bids));
        std::iter::once(winner).chain(self.goal.ranked(others.collect())).collect()
    }
}
