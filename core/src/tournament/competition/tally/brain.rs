//! One brain's part of a tally.
//!
//! These types are stored as JSON, so a new field needs a default and none may be renamed.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::limits::MAX_STATS;
use crate::referee::Outcome;
use crate::tournament::points::Finish;
use crate::tournament::sum::Sum;

/// The sum of some of one brain's games.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BrainTally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
    /// Two for each seat that it finished above, and one for each that it tied with.
    pub half_points: u64,
    pub(super) has_started: bool,
    pub(super) scores: Sum,
    pub(super) ranks: u64,
    pub stats: Stats,
}

/// A referee's figures. Only the first [`MAX_STATS`] names of the alphabet are kept. A name that
/// has been dropped can never come back, so those that are kept have all of their values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stats {
    /// For each name, the sum of its values and their number.
    sums: BTreeMap<String, (Sum, u64)>,
    pub has_dropped: bool,
}

impl BrainTally {
    pub(crate) fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// Whether it has had games, and started none of them.
    pub(crate) fn never_started(&self) -> bool {
        self.games() > 0 && !self.has_started
    }

    pub(crate) fn mean_score(&self) -> Option<f64> {
        self.scores.mean(self.games())
    }

    pub(crate) fn mean_rank(&self) -> Option<f64> {
        Sum::from(self.ranks as f64).mean(self.games())
    }

    /// Takes away some games that were added.
    pub(crate) fn take_away(&mut self, other: &Self) {
        self.wins -= other.wins;
        self.draws -= other.draws;
        self.losses -= other.losses;
        self.forfeits -= other.forfeits;
        self.half_points -= other.half_points;
        self.has_started &= self.games() > 0;
        self.scores += -other.scores.get();
        self.ranks -= other.ranks;
        for (name, &(sum, count)) in &other.stats.sums {
            if let Some(known) = self.stats.sums.get_mut(name) {
                known.0 += -sum.get();
                known.1 -= count;
            }
        }
    }

    pub(super) fn add(&mut self, game: &Outcome, seat: usize) {
        let own = game.seats[seat];
        match game.finish(seat) {
            Finish::Win => self.wins += 1,
            Finish::Draw => self.draws += 1,
            Finish::Loss => self.losses += 1,
        }
        self.forfeits += u64::from(own.forfeit.is_some());
        self.half_points += game.half_points(seat);
        self.has_started |= own.started();
        self.scores += own.score;
        self.ranks += u64::from(own.rank);
        for (name, &value) in game.stats.get(seat).into_iter().flatten() {
            self.stats.add(name, value, 1);
        }
    }
}

impl AddAssign<&Self> for BrainTally {
    fn add_assign(&mut self, other: &Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.forfeits += other.forfeits;
        self.half_points += other.half_points;
        self.has_started |= other.has_started;
        self.scores += other.scores.get();
        self.ranks += other.ranks;
        self.stats += &other.stats;
    }
}

impl Stats {
    /// The mean of each figure that `shown` has kept too.
    pub(crate) fn means(&self, shown: &Self) -> BTreeMap<String, f64> {
        let sums = (self.sums.iter()).filter(|(name, _)| shown.sums.contains_key(*name));
        let means = sums.filter_map(|(name, (sum, count))| Some((name.clone(), sum.mean(*count)?)));
        means.collect()
    }

    fn add(&mut self, name: &str, sum: f64, count: u64) {
        if let Some(known) = self.sums.get_mut(name) {
            known.0 += sum;
            known.1 += count;
            return;
        }
        self.sums.insert(name.to_owned(), (sum.into(), count));
        if self.sums.len() > MAX_STATS {
            self.sums.pop_last();
            self.has_dropped = true;
        }
    }
}

impl AddAssign<&Self> for Stats {
    fn add_assign(&mut self, other: &Self) {
        self.has_dropped = self.has_dropped || other.has_dropped;
        for (name, &(sum, count)) in &other.sums {
            self.add(name, sum.get(), count);
        }
    }
}
