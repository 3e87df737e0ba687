//! Adding up results and breaking ties.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::table_results::TableResults;
use super::tally::{BrainTally, Stats};
use super::{Competition, Tally};
use crate::key::TableKey;
use crate::referee::Seats;
use crate::tournament::ratings::{Encounter, Rankings};

/// An entrant in an order of merit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Placing {
    pub entrant: u32,
    /// Only the seeding separates it from a neighbour.
    pub by_seed: bool,
}

/// The Swiss system adds Buchholz, after the games among the tied and before Sonneborn-Berger.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TieBreaks {
    Usual,
    WithBuchholz,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    pub entrant: u32,
    pub byes: u32,
    /// Its half points include those for byes.
    pub tally: BrainTally,
}

/// The results of some tables, added up.
pub(crate) struct Scores<'a> {
    competition: &'a Competition,
    /// A row for each member.
    pub rows: Vec<Totals>,
    /// The rows of each match by position, and its tally.
    matches: Vec<(Seats<u32>, &'a Tally)>,
}

impl Competition {
    /// The whole tournament, with a row for each entrant as listed.
    pub(crate) fn scores(&self) -> Scores<'_> {
        let everyone: Vec<u32> = (0..self.size()).collect();
        self.add_up(&everyone, self.results.values(), |entrant| entrant as usize)
    }

    /// One table, with a row for each of its members.
    pub(crate) fn scores_at(&self, key: TableKey) -> Scores<'_> {
        let results = self.results.get(&key);
        let members = results.map_or(&[][..], |results| &results.table.members);
        let rows: HashMap<u32, usize> = members.iter().copied().zip(0..).collect();
        self.add_up(members, results.into_iter(), |entrant| rows[&entrant])
    }

    fn add_up<'a>(
        &'a self,
        members: &[u32],
        results: impl Iterator<Item = &'a TableResults>,
        row_of: impl Fn(u32) -> usize,
    ) -> Scores<'a> {
        let blank = |&entrant| Totals {
            entrant,
            ..Totals::default()
        };
        let mut rows: Vec<Totals> = members.iter().map(blank).collect();
        let mut matches = Vec::new();
        for results in results {
            let present = self.present_in(results.table.key.stage);
            for &entrant in results.table.byes.iter().filter(|&&it| present(it)) {
                let row = &mut rows[row_of(entrant)];
                row.byes += 1;
                row.tally.half_points += self.format.bye_half_points(self.settings);
            }
            for (lineup, state) in results.played(&present) {
                if lineup.repeats_a_brain() {
                    continue;
                }
                let tally = state.all_games(self.settings, &lineup);
                let mut match_rows = lineup.entrants;
                for (position, entrant) in match_rows.iter_mut().enumerate() {
                    let row = row_of(*entrant);
                    rows[row].tally += &*tally.of_brain(position);
                    *entrant = row as u32;
                }
                matches.push((match_rows, tally));
            }
        }
        Scores {
            competition: self,
            rows,
            matches,
        }
    }
}

/// A sort key that orders numbers as they are ordered. `None` comes first.
pub(super) fn sort_key(number: Option<f64>) -> Option<i64> {
    // Adding 0 turns −0 into 0.
    let bits = (number? + 0.0).to_bits() as i64;
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// What decides an entrant's rank before the seed does, in order of importance. More is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    stages_completed: u32,
    /// The [`Scores::level`], or `None` for all if total points come first.
    level: Option<i64>,
    half_points: u64,
    /// Wins minus losses against the tied entrants. Points would favour one that met more of them.
    among_the_tied: i64,
    buchholz: u128,
    sonneborn_berger: u128,
    wins: u64,
}

impl Merit {
    fn is_tied_with(&self, other: &Self) -> bool {
        let level = |it: &Self| (it.stages_completed, it.level, it.half_points);
        level(self) == level(other)
    }
}

impl Scores<'_> {
    /// The rated results of games for two, between rows.
    pub(crate) fn encounters(&self) -> Vec<Encounter> {
        let encounters = self.matches.iter().filter_map(|(rows, tally)| {
            let [first, second] = rows[..] else {
                return None;
            };
            let samples = tally.samples();
            Some(Encounter {
                first,
                second,
                samples,
            })
        });
        encounters.filter(|e| e.samples.games() > 0).collect()
    }

    /// The rated results of games for more than two, between rows.
    pub(crate) fn rankings(&self) -> Vec<Rankings> {
        let rankings = self.matches.iter().filter_map(|(rows, tally)| {
            let counts = tally.rank_counts()?.clone();
            let brains = rows.to_vec();
            Some(Rankings { brains, counts })
        });
        match self.competition.settings.is_handed_in {
            true => Rankings::join_seatings(rankings),
            false => rankings.collect(),
        }
    }

    /// The referee's figures of all rows together.
    pub(super) fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        self.rows.iter().for_each(|row| stats += &row.tally.stats);
        stats
    }

    /// A sort key for how well a row did, by which it can be compared with rows of other tables.
    pub(crate) fn level(&self, row: usize) -> Option<i64> {
        let (settings, tally) = (self.competition.settings, &self.rows[row].tally);
        if settings.by_score {
            sort_key(tally.mean_score())
        } else if settings.seats == 2 {
            Some(tally.half_points as i64)
        } else {
            // One more brain in a group multiplies its games.
            sort_key(Some(tally.half_points as f64 / tally.games().max(1) as f64))
        }
    }

    /// The members, best first. Those that withdrew in `stage` or earlier come last.
    pub(crate) fn ranking(&self, tie_breaks: TieBreaks, stage: u32) -> Vec<Placing> {
        let merits = self.merits(tie_breaks, stage);
        let entrants = self.rows.iter().map(|row| row.entrant);
        self.competition.rank_by(entrants.zip(merits).collect())
    }

    fn merits(&self, tie_breaks: TieBreaks, stage: u32) -> Vec<Merit> {
        // In a test against opponents, those play other numbers of games than the tested brains.
        let settings = self.competition.settings;
        let by_means = settings.by_score || settings.test_measure().is_some();
        let merit = |(number, row): (usize, &Totals)| Merit {
            stages_completed: self.competition.stages_completed(row.entrant).min(stage),
            level: self.level(number).filter(|_| by_means),
            half_points: row.tally.half_points,
            wins: row.tally.wins,
            ..Merit::default()
        };
        let mut merits: Vec<Merit> = self.rows.iter().enumerate().map(merit).collect();
        for (rows, tally) in &self.matches {
            let size = rows.len();
            let pairs = (0..size).flat_map(|own| (0..size).map(move |other| (own, other)));
            for (own, other) in pairs.filter(|(own, other)| own != other) {
                let versus = tally.versus(own, other);
                let opponent = merits[rows[other] as usize];
                let own = &mut merits[rows[own] as usize];
                if own.is_tied_with(&opponent) {
                    own.among_the_tied += versus.half_points() as i64 - versus.games() as i64;
                }
                if tie_breaks == TieBreaks::WithBuchholz && versus.games() > 0 {
                    own.buchholz += u128::from(opponent.half_points);
                }
                own.sonneborn_berger +=
                    u128::from(versus.half_points()) * u128::from(opponent.half_points);
            }
        }
        merits
    }
}

impl Competition {
    /// The number of stages before the entrant withdrew, or `u32::MAX` if it has not.
    pub(crate) fn stages_completed(&self, entrant: u32) -> u32 {
        let from = self.entrants[entrant as usize].withdrawn_from;
        from.map_or(u32::MAX, |from| from.saturating_sub(1))
    }

    /// Orders entrants by merit, the greatest first, and then by seed.
    pub(crate) fn rank_by<M: Ord + Copy>(&self, mut merits: Vec<(u32, M)>) -> Vec<Placing> {
        merits.sort_by_key(|&(entrant, merit)| (Reverse(merit), self.seed_of(entrant)));
        let ties = merits.chunk_by(|one, other| one.1 == other.1);
        ties.flat_map(|tied| {
            let by_seed = tied.len() > 1;
            tied.iter()
                .map(move |&(entrant, _)| Placing { entrant, by_seed })
        })
        .collect()
    }
}
