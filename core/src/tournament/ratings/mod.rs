//! Elo from results: a tournament's fit, the ladder, and the sequential test.
//!
//! A's expected score against B is `1 / (1 + 10^((rB − rA) / 400))`, and a draw is half a point.

mod cholesky;
mod fit;
#[doc(hidden)]
pub mod gap;
mod intervals;
pub mod ladder;
#[doc(hidden)]
pub mod league;
mod ranked;
pub mod roster;
mod scatter;
mod selection_bias;
mod solver;
pub mod sprt;
#[cfg(test)]
mod tests;

pub(crate) use fit::fit;
pub use fit::{Estimate, Mark};
#[doc(hidden)]
pub use ranked::Rankings;
pub(crate) use ranked::{Order, RankCounts};
pub(crate) use selection_bias::allow_for_selection;

/// Elo in one unit of log-odds, which is what the solvers work in.
pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// Standard deviations on each side of a 95% interval.
const Z_95: f64 = 1.959964;

/// Results between two brains. The same two may have several encounters, in either order.
///
/// It is stored as JSON, so a new field needs a default and none may be renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Encounter {
    pub first: u32,
    pub second: u32,
    /// From the side of `first`.
    pub samples: Samples,
}

/// Counts of independent results, indexed by the half points that were scored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Samples {
    /// Pairs of games from one opening: the pentanomial counts.
    pub pairs: [u64; 5],
    /// Games on their own: losses, draws and wins.
    pub singles: [u64; 3],
}

impl Samples {
    pub fn games(&self) -> u64 {
        2 * self.pairs.iter().sum::<u64>() + self.singles.iter().sum::<u64>()
    }

    fn points(&self) -> f64 {
        self.kinds().map(|(count, _, points)| count * points).sum()
    }

    /// Each kind of sample: how many there are, and the games and points of one.
    fn kinds(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let pairs = self.pairs.into_iter().zip(0..).map(|kind| (kind, 2.0));
        let singles = self.singles.into_iter().zip(0..).map(|kind| (kind, 1.0));
        pairs.chain(singles).map(|((count, half_points), games)| {
            (count as f64, games, f64::from(half_points) / 2.0)
        })
    }
}

impl Encounter {
    /// A brain's games against itself say nothing about its strength.
    fn is_informative(&self) -> bool {
        self.first != self.second && self.samples.games() > 0
    }
}

/// The expected score of a brain that is `lead` log-odds ahead.
pub(crate) fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-lead))
}
