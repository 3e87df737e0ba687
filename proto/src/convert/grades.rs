//! The arithmetic that the coordinator and its clients share for grades.

use crate::v1;

impl v1::Score {
    /// The share of the points, with a draw as half a win. `None` without games.
    #[doc(hidden)]
    pub fn share(&self) -> Option<f64> {
        let games = self.wins + self.draws + self.losses;
        (games > 0).then(|| (self.wins as f64 + self.draws as f64 / 2.0) / games as f64)
    }
}
