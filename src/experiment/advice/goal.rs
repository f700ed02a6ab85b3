//! What makes one choice better than another.

/// Times this close to the fastest count as equal to it, so that nothing is bought for less.
const TIE: f64 = 1.01;

/// A choice by its index, with its cost and time.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bid {
    pub index: usize,
    pub cost: f64,
    pub seconds: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Goal {
    pub deadline: Option<f64>,
}

impl Goal {
    /// Whether a run of so many `seconds` meets the deadline, if there is one.
    pub fn in_time(self, seconds: f64) -> Option<bool> {
        self.deadline.map(|deadline| seconds <= deadline)
    }

    /// The cheapest that meets the deadline or, failing that, that ties with the fastest.
    pub fn best(self, bids: &[Bid]) -> Option<Bid> {
        let fastest = bids.iter().map(|bid| bid.seconds).reduce(f64::min)?;
        let limit = self.deadline.filter(|&deadline| fastest <= deadline).unwrap_or(fastest * TIE);
        let in_time = bids.iter().copied().filter(|bid| bid.seconds <= limit);
        in_time.min_by(|a, b| a.cost.total_cmp(&b.cost).then(a.seconds.total_cmp(&b.seconds)))
    }

    /// The best, then the best of the rest, and so on.
    pub fn ranked(self, mut bids: Vec<Bid>) -> impl Iterator<Item = Bid> {
        std::iter::from_fn(move || {
            let best = self.best(&bids)?;
            bids.retain(|bid| bid.index != best.index);
            Some(best)
        })
    }

    pub fn prefers(self, challenger: Bid, holder: Bid) -> bool {
        self.best(&[holder, challenger]).is_some_and(|best| best.index == challenger.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(deadline: Option<f64>) -> Vec<usize> {
        let offers = [(0.0, 9.0), (100.0, 5.0), (500.0, 2.01), (900.0, 2.0), (100.0, 4.0)];
        let bids =
            offers.iter().enumerate().map(|(index, &(cost, seconds))| Bid { index, cost, seconds });
        Goal { deadline }.ranked(bids.collect()).map(|bid| bid.index).collect()
    }

    #[test]
    fn half_a_percent_is_not_worth_buying() {
        assert_eq!(order(None), [2, 3, 4, 1, 0]);
    }

    #[test]
    fn a_deadline_goes_to_the_cheapest_in_time_or_else_to_the_fastest() {
        assert_eq!(order(Some(5.0)), [4, 1, 2, 3, 0]);
        assert_eq!(order(Some(1.0)), order(None));
    }
}
