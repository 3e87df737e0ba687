//! A league's table, from the closed matches and those under way.

use std::cmp::Reverse;

use super::{KEPT_LOSSES, table_key};
use crate::key::MatchKey;
use crate::tournament::competition::ranking::{Totals, sort_key};
use crate::tournament::competition::tally::{BrainTally, Stats};
use crate::tournament::competition::{Competition, Row, Standing};
use crate::tournament::points::half_points_in_a_point;
use crate::tournament::ratings::{Estimate, Mark};

impl Competition {
    /// The sum of a version's closed matches. It is empty in any other format.
    pub(in crate::tournament::competition) fn closed_tally(&self, version: u32) -> BrainTally {
        let version = self.versions().get(version as usize);
        version
            .map(|it| it.record.tally.clone())
            .unwrap_or_default()
    }

    fn estimate(&self, number: u32, tally: &BrainTally) -> Option<Estimate> {
        let version = &self.versions()[number as usize];
        let (elo, error) = match version.anchor {
            _ if !self.is_active(number) => return None,
            Some(anchor) => (anchor, 0.0),
            None => version.rating.fitted.map(|it| (it.elo, it.error))?,
        };
        let mark = match version.anchor {
            None if tally.wins == tally.games() => Some(Mark::AllWins),
            None if tally.half_points == 0 => Some(Mark::AllLosses),
            _ => None,
        };
        Some(Estimate { elo, error, mark })
    }

    /// A league's current versions, best first, and then the retired ones, which have rank 0.
    #[doc(hidden)]
    pub fn version_rows(&self) -> Vec<Row> {
        let (mut totals, mut stats) = (self.scores().rows, Stats::default());
        for total in &mut totals {
            total.tally += &self.closed_tally(total.entrant);
            stats += &total.tally.stats;
        }
        totals.sort_by_cached_key(|total| {
            let (number, tally) = (total.entrant, &total.tally);
            let merit = match self.ranks_by_score() {
                true => sort_key(tally.mean_score()),
                false => self.estimate(number, tally).map(Estimate::merit),
            };
            let is_withdrawn = !self.is_active(number);
            let is_out = [self.is_retired(number), is_withdrawn, tally.never_started()];
            (is_out, Reverse(merit))
        });
        let row = |(rank, total): (u32, Totals)| {
            let (entrant, tally) = (total.entrant, total.tally);
            Row {
                standing: Standing {
                    rank: if self.is_retired(entrant) { 0 } else { rank },
                    entrant,
                    points: tally.half_points as f64 / half_points_in_a_point(self.seats()),
                    wins: tally.wins,
                    draws: tally.draws,
                    losses: tally.losses,
                    forfeits: tally.forfeits,
                    byes: 0,
                    elo: self.estimate(entrant, &tally),
                    by_seed: false,
                    withdrawn: !self.is_active(entrant),
                },
                mean_score: tally.mean_score(),
                mean_rank: tally.mean_rank(),
                stats: tally.stats.means(&stats),
            }
        };
        (1..).zip(totals).map(row).collect()
    }

    /// The latest closed matches in which a league's version lost a game, newest first.
    #[doc(hidden)]
    pub fn lost_matches(&self, version: u32) -> Vec<MatchKey> {
        let record = self.versions().get(version as usize).map(|it| &it.record);
        let tables = record.into_iter().flat_map(|it| it.lost_at.iter().rev());
        let matches = tables.map(|&number| table_key(number).match_key(0));
        matches.take(KEPT_LOSSES).collect()
    }
}
