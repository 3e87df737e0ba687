//! Views of part of a tournament: one entrant's matches, and a sequential test's LLR over time.

use super::tally::Recorded;
use super::{Competition, GameScore, Lineup, Tally, only_table};
use crate::key::{MatchKey, TableKey};
use crate::referee::Outcome;

/// A trace keeps between half this many points and this many.
const MOST_POINTS: usize = 400;

/// An entrant's results against one opponent in one match. With more than two seats, they count
/// the games in which it finished above, level with and below that opponent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Results {
    pub opponent: u32,
    pub wins: u64,
    pub draws: u64,
    /// Includes games that neither brain started.
    pub losses: u64,
    pub forfeits: u64,
}

/// An entrant's results in a whole tournament.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Total {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
}

/// The history of a sequential test. It is thinned out as it grows, so its size is bounded.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    tally: Tally,
    /// The tally after every `1 << thinnings` samples.
    points: Vec<Tally>,
    thinnings: u32,
}

impl Trace {
    /// The games that it covers.
    pub fn games(&self) -> u32 {
        self.tally.settled()
    }
}

impl Competition {
    /// The matches of a table in which all of `entrants` play.
    pub fn matches_of(&self, table: TableKey, entrants: &[u32]) -> Vec<MatchKey> {
        let sits_at = |&entrant: &u32| self.entrants[entrant as usize].tables.contains(&table);
        let Some(table) = self.table(table).filter(|_| entrants.iter().all(sits_at)) else {
            return Vec::new();
        };
        let has_all = |met: &Lineup| entrants.iter().all(|it| met.entrants.contains(it));
        let lineups = table.lineups().filter(has_all);
        lineups.map(|met| table.key.match_key(met.number)).collect()
    }

    /// The entrant's results against each opponent, in each of its matches that count.
    pub fn results_of(&self, entrant: u32) -> Vec<Results> {
        let mut results = Vec::new();
        for (lineup, own, tally) in self.tallies_of(entrant) {
            let forfeits = tally.of_brain(own).forfeits;
            for (other, opponent) in lineup.entrants.into_iter().enumerate() {
                let versus = tally.versus(own, other);
                results.extend((other != own && versus.games() > 0).then_some(Results {
                    opponent,
                    wins: versus.wins,
                    draws: versus.draws,
                    losses: versus.losses + versus.unstarted,
                    forfeits: forfeits.min(versus.games()),
                }));
            }
        }
        results
    }

    /// The entrant's results in its matches that count, with each game counted once.
    #[doc(hidden)]
    pub fn total_of(&self, entrant: u32) -> Total {
        let mut sum = self.closed_tally(entrant);
        for (_, own, tally) in self.tallies_of(entrant) {
            sum += &*tally.of_brain(own);
        }
        Total {
            wins: sum.wins,
            draws: sum.draws,
            losses: sum.losses,
            forfeits: sum.forfeits,
        }
    }

    /// Each match of the entrant that counts, with its position there and all results.
    fn tallies_of(&self, entrant: u32) -> impl Iterator<Item = (Lineup, usize, &Tally)> {
        let tables = self.entrants[entrant as usize].tables.iter();
        let played = tables.flat_map(|key| self.results[key].played(self.present_in(key.stage)));
        played.filter_map(move |(lineup, state)| {
            let own = lineup
                .position(entrant)
                .filter(|_| !lineup.repeats_a_brain())?;
            let tally = state.all_games(self.settings, &lineup);
            Some((lineup, own, tally))
        })
    }

    /// The one match of a sequential test.
    pub fn tested_match() -> MatchKey {
        only_table(1).match_key(0)
    }

    /// Adds the tested match's next game to `trace`.
    pub fn extend_trace(&self, trace: &mut Trace, score: GameScore) {
        self.add_to_trace(trace, Recorded::of_score(score, self.settings));
    }

    /// Like [`Competition::extend_trace`], for any number of seats.
    #[doc(hidden)]
    pub fn extend_trace_with(&self, trace: &mut Trace, outcome: &Outcome) {
        self.add_to_trace(trace, Recorded::of_outcome(outcome, self.settings));
    }

    fn add_to_trace(&self, trace: &mut Trace, game: Option<Recorded>) {
        let (Some(game), Some(lineup)) = (game, self.lineup(Self::tested_match())) else {
            return;
        };
        let (index, sample) = (trace.games(), self.settings.sample_games());
        trace.tally.add(&game, self.settings, &lineup, index);
        trace.tally.forget_rank_counts();
        if trace.games().is_multiple_of(sample << trace.thinnings) {
            trace.points.push(trace.tally.clone());
        }
        if trace.points.len() == MOST_POINTS {
            trace.thinnings += 1;
            let step = sample << trace.thinnings;
            (trace.points).retain(|point| point.settled().is_multiple_of(step));
        }
    }

    /// The LLR after each of some numbers of games, from none to all of `trace`. Empty if the
    /// format is not a sequential test.
    pub fn llr_curve(&self, trace: &Trace) -> Vec<(u32, f64)> {
        let mut replay = self.clone();
        let earlier = trace.points.iter().filter(|point| **point != trace.tally);
        let start = (trace.games() > 0).then(Tally::default);
        let tallies = start.iter().chain(earlier).chain([&trace.tally]);
        let point = |tally: &Tally| {
            replay.restore_match(Self::tested_match(), tally.clone());
            Some((tally.settled(), replay.sprt()?.llr))
        };
        tallies.map_while(point).collect()
    }
}
