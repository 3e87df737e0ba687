//! A tournament's draws and results, and what follows from them. Entrants are numbered by their
//! place in the tournament's list.
//!
//! ```
//! use matchfarm_core::tournament::competition::{Competition, GameScore, Plan};
//! use matchfarm_core::{referee::played::Reason, rules::game::Winner};
//!
//! let mut competition = Competition::new(Plan {
//!     format: "round-robin".into(),
//!     games: Some(1),
//!     alternate: true,
//!     seed: 1,
//!     ratings: vec![None; 2],
//! })?;
//! let table = competition.next_tables().remove(0);
//! let game = table.key.match_key(0).game(0);
//! competition.add_table(table);
//! let score = GameScore { winner: Some(Winner::Second), reason: Reason::Rules, swapped: false };
//! competition.record(game, score);
//! assert_eq!(competition.standings()[0].entrant, 1);
//! # Ok::<(), matchfarm_core::tournament::competition::PlanError>(())
//! ```

mod admission;
mod format;
mod history;
#[doc(hidden)]
pub mod league;
mod ranking;
mod results;
mod seating;
mod standings;
mod table;
mod table_results;
mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeBounds;
use std::sync::{Arc, OnceLock};

pub(crate) use admission::Setup;
pub(crate) use format::{Format, Layout, RankBy, RemainingGames, USUAL_GAMES};
#[doc(hidden)]
pub use history::Total;
pub use history::{Results, Trace};
pub(crate) use league::LeagueGoal;
pub(crate) use ranking::{Placing, Scores, TieBreaks};
pub use seating::{Fixture, Seating};
pub(crate) use seating::{MatchSettings, TESTED};
pub use standings::{Meeting, Standing, TableView};
#[doc(hidden)]
pub use standings::{Row, TableRows};
pub use table::Table;
pub(crate) use table::{Combinations, Lineup, Pairing, Schedule, only_table, stage_keys};
use table_results::{Counts, TableResults};
pub use tally::{GameScore, Tally};

use super::ratings::ladder::Rating;
use super::ratings::sprt::SprtStatus;
use crate::key::TableKey;
use crate::limits::MAX_STATS;
use crate::random::{SeededRng, derive_seed};

/// All that the draws depend on, besides results.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// A format's spec, or `imported` for games that were played elsewhere.
    pub format: String,
    pub games: Option<u32>,
    pub alternate: bool,
    pub seed: u64,
    /// The stored rating of each entrant. One without is seeded as a newcomer to the ladder.
    pub ratings: Vec<Option<Rating>>,
}

/// Why a plan can't be played, as a sentence for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlanError(pub String);

/// The state of a tournament: its entrants, the tables drawn so far, and their results.
#[derive(Debug, Clone)]
pub struct Competition {
    format: Arc<dyn Format>,
    settings: MatchSettings,
    seed: u64,
    entrants: Vec<Entrant>,
    results: BTreeMap<TableKey, TableResults>,
    open: BTreeSet<TableKey>,
    counts: Counts,
    keeps_surplus: bool,
    league: Option<league::League>,
    /// A cache. It is cleared when a table is added, an entrant withdraws, or games become due or
    /// run out.
    remaining_games: OnceLock<RemainingGames>,
}

#[derive(Debug, Clone, Default)]
struct Entrant {
    /// 0 for the top seed.
    seed: u32,
    tables: BTreeSet<TableKey>,
    withdrawn_from: Option<u32>,
}

impl Entrant {
    fn takes_part_in(&self, stage: u32) -> bool {
        self.withdrawn_from.is_none_or(|from| stage < from)
    }
}

/// Seeds by rating, and at random among equal ratings.
fn seed_entrants(ratings: &[Option<Rating>], seed: u64) -> Vec<Entrant> {
    let mut order: Vec<usize> = (0..ratings.len()).collect();
    SeededRng::new(derive_seed(seed, "seeding", &[])).shuffle(&mut order);
    let rating = |entrant: usize| ratings[entrant].unwrap_or_default().rating;
    order.sort_by(|&one, &other| rating(other).total_cmp(&rating(one)));
    let mut entrants = vec![Entrant::default(); ratings.len()];
    for (seed, entrant) in (0..).zip(order) {
        entrants[entrant].seed = seed;
    }
    entrants
}

impl Competition {
    /// `setup` has the format that the plan names.
    pub(crate) fn with_setup(setup: Setup, plan: Plan) -> Result<Self, PlanError> {
        let settings = setup.admit(&plan).map_err(PlanError)?;
        let entrants = seed_entrants(&plan.ratings, plan.seed);
        Ok(Self::undrawn(setup.format, settings, plan.seed, entrants))
    }

    fn undrawn(
        format: Arc<dyn Format>,
        settings: MatchSettings,
        seed: u64,
        entrants: Vec<Entrant>,
    ) -> Self {
        Self {
            league: (format.league_goal()).map(|goal| league::League::new(goal, entrants.len())),
            format,
            settings,
            seed,
            entrants,
            results: BTreeMap::new(),
            open: BTreeSet::new(),
            counts: Counts::default(),
            keeps_surplus: false,
            remaining_games: OnceLock::new(),
        }
    }

    /// The one table of an `imported` plan. In each `(first, second, games)`, `first` begins every game.
    pub fn imported(entrants: u32, matches: &[(u32, u32, u32)]) -> Table {
        let pairing =
            |&(first, second, games): &(u32, u32, u32)| Pairing::new(first, second, games);
        let schedule = Schedule::Listed(matches.iter().map(pairing).collect());
        let members = (0..entrants).collect();
        Table::new(only_table(1), "Imported games".into(), members, schedule)
    }

    /// Like [`Competition::imported`], for any number of seats. Each match is its entrants by seat,
    /// and its number of games.
    #[doc(hidden)]
    pub fn imported_seatings(entrants: u32, matches: &[(Vec<u32>, u32)]) -> Table {
        let for_two = |(seats, games): &(Vec<u32>, u32)| match seats[..] {
            [first, second] => Some((first, second, *games)),
            _ => None,
        };
        match matches.iter().map(for_two).collect::<Option<Vec<_>>>() {
            Some(matches) => Self::imported(entrants, &matches),
            None => Table {
                schedule: Schedule::Lineups(matches.to_vec()),
                ..Self::imported(entrants, &[])
            },
        }
    }

    /// The tables that can be drawn now and have not been added. Store and add all of them or
    /// none. This may take seconds in a large field.
    pub fn next_tables(&self) -> Vec<Table> {
        let mut tables = self.format.draw(self);
        tables.retain(|table| !self.results.contains_key(&table.key));
        tables.sort_by_key(|table| table.key);
        tables
    }

    /// Adds a table from [`Competition::next_tables`], or from the store. A second table under the
    /// same key is ignored, so a draw stands even if the results that it came from are corrected.
    pub fn add_table(&mut self, table: Table) {
        if !self.results.contains_key(&table.key) {
            self.add_results(TableResults::new(table));
        }
    }

    fn add_results(&mut self, mut results: TableResults) {
        let key = results.table.key;
        for &member in &results.table.members {
            self.entrants[member as usize].tables.insert(key);
        }
        results.counts = Counts::default();
        self.results.insert(key, results);
        self.recount(key);
    }

    /// In playing order.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables_in(..)
    }

    /// The tables with games still due. The tournament is finished when there are none, and
    /// [`Competition::next_tables`] is empty too.
    pub fn open_tables(&self) -> impl Iterator<Item = &Table> {
        self.open.iter().filter_map(|&key| self.table(key))
    }

    pub fn table(&self, key: TableKey) -> Option<&Table> {
        self.results.get(&key).map(|results| &results.table)
    }

    /// The last stage in which `entrant` is drawn, or 1 before any.
    pub fn current_stage(&self, entrant: u32) -> u32 {
        let entrant = self.entrants.get(entrant as usize);
        let last = entrant.and_then(|entrant| entrant.tables.last());
        last.map_or(1, |key| key.stage)
    }

    /// Annuls the entrant's matches from a stage on, and leaves it out of later draws. It ranks
    /// last among the entrants that reached that stage.
    pub fn withdraw(&mut self, entrant: u32, from_stage: u32) {
        let Some(entrant) = self.entrants.get_mut(entrant as usize) else {
            return;
        };
        if entrant.takes_part_in(from_stage) {
            entrant.withdrawn_from = Some(from_stage);
            self.remaining_games.take();
            for key in entrant.tables.clone() {
                self.recount(key);
            }
        }
    }

    pub fn games_played(&self) -> u64 {
        let closed = self.league.as_ref().map_or(0, |it| it.closed_seats);
        self.counts.settled + self.counts.waiting + closed / self.settings.seats as u64
    }

    /// The games that are drawn and have no result yet.
    pub fn games_wanted(&self) -> u64 {
        let played = self.counts.settled + self.counts.waiting;
        (self.counts.due + self.counts.surplus).saturating_sub(played)
    }

    /// The games of the whole tournament, as far as is known now. `None` if that cannot be
    /// estimated.
    pub fn games_total(&self) -> Option<u64> {
        let undrawn = self.remaining_games().undrawn_games?;
        Some(undrawn.saturating_add(self.counts.due + self.counts.surplus))
    }

    /// What a reader of the standings should know, such as why the tournament ended early.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.remaining_games().note.clone());
        if self.settings.has_scores && self.scores().stats().has_dropped {
            notes.push(format!(
                "The referee gave figures under more than {MAX_STATS} names. The standings show \
                 the first {MAX_STATS} in alphabetical order, and each game has all of its own."
            ));
        }
        notes
    }

    /// The state of the sequential test, if the tournament is one.
    pub fn sprt(&self) -> Option<SprtStatus> {
        self.format.sprt(self)
    }

    /// The names of the tables that would be drawn differently from the present results. This
    /// repeats every draw, so it takes as long as they did.
    pub fn outdated_draws(&self) -> Vec<String> {
        let entrants = self.entrants.iter().map(|entrant| Entrant {
            seed: entrant.seed,
            ..Entrant::default()
        });
        let format = Arc::clone(&self.format);
        let mut replay = Self::undrawn(format, self.settings, self.seed, entrants.collect());
        let mut outdated = Vec::new();
        for stage in 1..=self.last_stage() {
            let results = self.results.range(stage_keys(stage));
            if stage > 1 {
                let fresh = replay.next_tables();
                for (key, TableResults { table, .. }) in results.clone() {
                    let differs = match fresh.binary_search_by_key(key, |table| table.key) {
                        Ok(found) => fresh[found] != *table,
                        // The table was not drawn this time. That proves nothing while voided games
                        // are due.
                        Err(_) => replay.is_all_played(),
                    };
                    if differs {
                        outdated.push(table.name.clone());
                    }
                }
            }
            results.for_each(|(_, results)| replay.add_results(results.clone()));
            for (number, entrant) in (0..).zip(&self.entrants) {
                if !entrant.takes_part_in(stage) {
                    replay.withdraw(number, stage);
                }
            }
        }
        outdated
    }

    fn remaining_games(&self) -> &RemainingGames {
        self.remaining_games
            .get_or_init(|| self.format.remaining_games(self))
    }
}

/// The methods that formats use to make their draws.
impl Competition {
    pub(crate) fn layout(&self) -> Layout {
        self.format.layout()
    }

    pub(crate) fn settings(&self) -> MatchSettings {
        self.settings
    }

    pub(crate) fn size(&self) -> u32 {
        self.entrants.len() as u32
    }

    /// 0 for the top seed.
    pub(crate) fn seed_of(&self, entrant: u32) -> u32 {
        self.entrants[entrant as usize].seed
    }

    pub(crate) fn is_active(&self, entrant: u32) -> bool {
        self.entrants[entrant as usize].withdrawn_from.is_none()
    }

    /// The entrants that have not withdrawn, as listed.
    pub(crate) fn active(&self) -> Vec<u32> {
        (0..self.size()).filter(|&e| self.is_active(e)).collect()
    }

    /// The stage of the latest table, or 0 before any.
    pub(crate) fn last_stage(&self) -> u32 {
        self.results.keys().next_back().map_or(0, |key| key.stage)
    }

    /// Whether every game drawn so far has been played.
    pub(crate) fn is_all_played(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn is_open(&self, table: TableKey) -> bool {
        self.open.contains(&table)
    }

    /// For each entrant, the games that it has been drawn to begin minus those that it has not. All
    /// are 0 unless [`MatchSettings::needs_balance`].
    pub(crate) fn first_move_balances(&self) -> Vec<i64> {
        let mut balances = vec![0; self.entrants.len()];
        if self.settings.needs_balance() {
            self.tables()
                .for_each(|table| table.add_first_move_balances(&mut balances));
        }
        balances
    }

    /// A random stream for one table's draw, independent of every other.
    pub(crate) fn rng(&self, table: TableKey) -> SeededRng {
        SeededRng::new(derive_seed(self.seed, "draw", &[table.stage, table.number]))
    }

    pub(crate) fn tables_in(
        &self,
        keys: impl RangeBounds<TableKey>,
    ) -> impl Iterator<Item = &Table> {
        self.results.range(keys).map(|(_, results)| &results.table)
    }

    fn present_in(&self, stage: u32) -> impl Fn(u32) -> bool {
        move |entrant| self.entrants[entrant as usize].takes_part_in(stage)
    }
}
