//! A league: versions that come and retire, and matches that are drawn one at a time.
//!
//! Each version is an entrant, and each match is a table of stage 1. A league may play millions of
//! matches, so a competition holds only those that are under way. When one is over it is *closed*: its
//! results move into each version's [`Record`] and each two versions' [`Pair`], and the table is
//! dropped.

mod pairing;
mod standings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::tally::BrainTally;
use super::{Competition, Entrant, Results};
use crate::extras::BrainExtras;
use crate::key::TableKey;
use crate::tournament::ratings::Rankings;
use crate::tournament::ratings::league::{self, Fitted, Pair, Rated};

/// How many of a version's latest lost matches are remembered.
const KEPT_LOSSES: usize = 5;

/// When a version has played enough.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LeagueGoal {
    /// The half-width in Elo that its interval should reach.
    pub error: f64,
    /// It asks for no more games than this, but may still be another's opponent.
    pub max: u32,
}

#[derive(Debug, Clone)]
pub(super) struct League {
    goal: LeagueGoal,
    versions: Vec<Version>,
    /// The versions that have not retired, in order.
    current: Vec<u32>,
    /// The games of the closed matches, each counted once for each seat.
    pub(super) closed_seats: u64,
    next_table: u32,
    /// A retired version may still have a table.
    has_retirements: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Version {
    /// The Elo at which it is pinned.
    pub anchor: Option<f64>,
    /// Every version that is not a baseline must play it, to be graded against it.
    pub is_baseline: bool,
    pub record: Record,
    pub rating: Rating,
    /// The version that it replaced.
    pub predecessor: Option<u32>,
}

/// The sum of a version's closed matches.
///
/// It is stored as JSON, so a new field needs a default and none may be renamed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    tally: BrainTally,
    /// The numbers of the last tables at which it lost a game, in order.
    lost_at: Vec<u32>,
    /// Its games with each baseline.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    with_baselines: BTreeMap<u32, u64>,
}

/// What the last fit said of a version.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rating {
    /// `None` without a rated game.
    pub fitted: Option<Fitted>,
    /// The games that it had then.
    pub games: u64,
}

/// What closing a match adds to the league's sums, or what opening it again takes away.
#[derive(Debug, Clone)]
pub struct ClosedMatch {
    pub table: TableKey,
    /// Those whose record has changed.
    pub versions: Vec<u32>,
    /// Each pair with the wins, draws and losses of its first end, rated or not.
    pub pairs: Vec<(Pair, [i64; 3])>,
}

/// A copy of what the ratings depend on besides the pairs, for another thread.
#[derive(Debug, Clone)]
pub struct Fit {
    versions: Vec<Rated>,
    games: Vec<u64>,
    seats: usize,
}

impl Fit {
    /// A rating for each version. `pairs` must have been merged.
    pub fn run(&self, pairs: &[Pair]) -> Vec<Rating> {
        let fitted = league::fit(&self.versions, pairs, self.seats).into_iter();
        let rating = |(fitted, &games)| Rating { fitted, games };
        fitted.zip(&self.games).map(rating).collect()
    }
}

impl League {
    pub(super) fn new(goal: LeagueGoal, size: usize) -> Self {
        Self {
            goal,
            versions: vec![Version::default(); size],
            current: (0..size as u32).collect(),
            closed_seats: 0,
            next_table: 0,
            has_retirements: false,
        }
    }

    fn is_current(&self, version: u32) -> bool {
        self.current.binary_search(&version).is_ok()
    }

    fn retire(&mut self, version: u32) {
        self.current.retain(|&it| it != version);
        self.has_retirements = true;
    }
}

/// The key of a league's table.
pub fn table_key(number: u32) -> TableKey {
    TableKey { stage: 1, number }
}

/// In any other format these methods do nothing, and find no versions.
#[doc(hidden)]
impl Competition {
    pub fn is_league(&self) -> bool {
        self.league.is_some()
    }

    /// By entrant.
    pub fn versions(&self) -> &[Version] {
        self.league.as_ref().map_or(&[], |it| &it.versions)
    }

    /// Whether a later version has taken the entrant's place.
    pub fn is_retired(&self, entrant: u32) -> bool {
        (self.league.as_ref()).is_some_and(|it| !it.is_current(entrant))
    }

    /// Takes in the stored versions, one for each entrant, and the number of the next table.
    pub fn restore_league(&mut self, versions: Vec<Version>, next_table: u32) {
        let Some(league) = &mut self.league else {
            return;
        };
        let mut is_retired = vec![false; versions.len()];
        for predecessor in versions.iter().filter_map(|it| it.predecessor) {
            is_retired[predecessor as usize] = true;
        }
        league.current.retain(|&it| !is_retired[it as usize]);
        league.closed_seats = versions.iter().map(|it| it.record.tally.games()).sum();
        (league.versions, league.next_table) = (versions, next_table);
        league.has_retirements = true;
    }

    /// Adds an entrant, and retires its predecessor.
    pub fn add_version(&mut self, predecessor: Option<u32>) {
        let number = self.size();
        let Some(league) = &mut self.league else {
            return;
        };
        predecessor.into_iter().for_each(|it| league.retire(it));
        league.current.push(number);
        league.versions.push(Version {
            predecessor,
            ..Version::default()
        });
        self.entrants.push(Entrant {
            seed: number,
            ..Entrant::default()
        });
    }

    /// Gives a version its anchor, and makes it a baseline if it has a pass mark.
    pub fn set_version_extras(&mut self, version: u32, extras: &BrainExtras) {
        if let Some(league) = &mut self.league {
            let version = &mut league.versions[version as usize];
            (version.anchor, version.is_baseline) = (extras.anchor, extras.pass.is_some());
        }
    }

    /// Closes the matches that are over, and those of retired versions as far as they have got.
    pub fn close_matches(&mut self) -> Vec<ClosedMatch> {
        let Some(league) = &mut self.league else {
            return Vec::new();
        };
        if !std::mem::take(&mut league.has_retirements) && self.open.len() == self.results.len() {
            return Vec::new();
        }
        let is_over = |table: &&super::Table| {
            !self.is_open(table.key) || table.members.iter().any(|&it| self.is_retired(it))
        };
        let over = Vec::from_iter(self.tables().filter(is_over).map(|table| table.key));
        let close = |key| {
            let closed = self.count_match(key, true);
            if let Some(results) = self.results.remove(&key) {
                self.counts -= results.counts;
                for member in results.table.members {
                    self.entrants[member as usize].tables.remove(&key);
                }
            }
            self.open.remove(&key);
            closed
        };
        over.into_iter().map(close).collect()
    }

    /// Takes a closed match out of the sums, so that it can be corrected. Add its table and its results
    /// again first.
    pub fn reopen_match(&mut self, table: TableKey) -> ClosedMatch {
        self.count_match(table, false)
    }

    fn count_match(&mut self, table: TableKey, adds: bool) -> ClosedMatch {
        let mut closed = ClosedMatch {
            table,
            versions: Vec::new(),
            pairs: Vec::new(),
        };
        let played = self.results.get(&table).and_then(|results| {
            let (lineup, state) = results.played(self.present_in(1)).next()?;
            let tally = state.all_games(self.settings, &lineup).clone();
            Some((lineup.entrants, tally))
        });
        let (Some((entrants, tally)), Some(league)) = (played, &mut self.league) else {
            return closed;
        };
        let baselines = entrants
            .iter()
            .filter(|&&it| league.versions[it as usize].is_baseline);
        let baselines = Vec::from_iter(baselines.copied());
        for (position, &version) in entrants.iter().enumerate() {
            let own = tally.of_brain(position);
            let record = &mut league.versions[version as usize].record;
            league.closed_seats -= record.tally.games();
            record.lost_at.retain(|&it| it != table.number);
            for &baseline in &baselines {
                let games = record.with_baselines.entry(baseline).or_default();
                *games = if adds {
                    *games + own.games()
                } else {
                    games.saturating_sub(own.games())
                };
            }
            if adds {
                record.tally += &*own;
                record
                    .lost_at
                    .extend((own.losses > 0).then_some(table.number));
                record.lost_at.sort_unstable();
                (record.lost_at).drain(..record.lost_at.len().saturating_sub(KEPT_LOSSES));
            } else {
                record.tally.take_away(&own);
            }
            league.closed_seats += record.tally.games();
            closed.versions.push(version);
        }
        let rankings = tally.rank_counts().map(|counts| Rankings {
            brains: (0..entrants.len() as u32).collect(),
            counts: counts.clone(),
        });
        let pairwise = rankings.map_or(Vec::new(), |it| it.pairwise());
        let sign = if adds { 1 } else { -1 };
        for (one, other) in (0..entrants.len()).flat_map(|it| (0..it).map(move |one| (one, it))) {
            let ends = [entrants[one], entrants[other]];
            let mut met = pairwise.iter();
            let met = met.find(|it| [it.first, it.second] == [one as u32, other as u32]);
            let mut pair = match entrants.len() {
                2 => Pair::of_samples(ends, tally.samples()),
                _ => Pair::of_block(ends, met.map(|it| it.samples).unwrap_or_default()),
            };
            pair.sums = pair.sums.map(|sum| sign * sum);
            let versus = match ends == pair.ends {
                true => tally.versus(one, other),
                false => tally.versus(other, one),
            };
            let results = [versus.wins, versus.draws, versus.losses];
            closed
                .pairs
                .push((pair, results.map(|it| sign * it as i64)));
        }
        closed
    }

    /// The next fit, of the closed matches.
    pub fn league_fit(&self) -> Fit {
        let rated = |(number, version): (u32, &Version)| Rated {
            anchor: version.anchor.filter(|_| self.is_active(number)),
            is_current: !self.is_retired(number),
            elo: self.guess_elo(number),
        };
        let versions = self.versions().iter();
        Fit {
            versions: (0..).zip(versions.clone()).map(rated).collect(),
            games: versions.map(|it| it.record.tally.games()).collect(),
            seats: self.seats(),
        }
    }

    /// Takes in a fit. Versions may have been added since it began.
    pub fn set_ratings(&mut self, ratings: &[Rating]) {
        let versions = self.league.iter_mut().flat_map(|it| &mut it.versions);
        (versions.zip(ratings)).for_each(|(version, &rating)| version.rating = rating);
    }

    /// The version's Elo, or that of its predecessor while it has none.
    fn guess_elo(&self, version: u32) -> Option<f64> {
        let elo = |it: &Version| it.anchor.or(it.rating.fitted.map(|fitted| fitted.elo));
        let own = &self.versions()[version as usize];
        elo(own).or_else(|| elo(&self.versions()[own.predecessor? as usize]))
    }
}

impl Results {
    /// The sum of a league's closed matches against one opponent. Their forfeits are not kept.
    #[doc(hidden)]
    pub fn of_league(opponent: u32, [wins, draws, losses]: [u64; 3]) -> Self {
        Self {
            opponent,
            wins,
            draws,
            losses,
            forfeits: 0,
        }
    }
}
