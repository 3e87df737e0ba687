//! Standings and cross tables, as they are shown.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::ranking::Scores;
use super::{Competition, Placing, TieBreaks};
use crate::key::TableKey;
use crate::referee::Seats;
use crate::tournament::points::half_points_in_a_point;
use crate::tournament::ratings::{self, Encounter, Estimate, Mark, Rankings, Samples, gap};

#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    /// From 1. Only brains that never started can share a rank.
    pub rank: u32,
    pub entrant: u32,
    pub points: f64,
    pub wins: u64,
    pub draws: u64,
    /// Includes games that neither brain started.
    pub losses: u64,
    pub forfeits: u64,
    pub byes: u32,
    /// `None` without a rated game.
    pub elo: Option<Estimate>,
    /// Only the seeding separates this place from a neighbouring one.
    pub by_seed: bool,
    pub withdrawn: bool,
}

/// A [`Standing`] with the means over its games, which are `None` without any.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub standing: Standing,
    pub mean_score: Option<f64>,
    pub mean_rank: Option<f64>,
    /// The mean of each of the referee's figures, over the games that have it.
    pub stats: BTreeMap<String, f64>,
}

/// A [`TableView`] whose standings have their means.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq)]
pub struct TableRows {
    pub stage: u32,
    pub name: String,
    pub rows: Vec<Row>,
    pub meetings: Vec<Meeting>,
}

impl From<TableRows> for TableView {
    fn from(table: TableRows) -> Self {
        Self {
            stage: table.stage,
            name: table.name,
            standings: table.rows.into_iter().map(|row| row.standing).collect(),
            meetings: table.meetings,
        }
    }
}

/// A table with the results of its own games.
#[derive(Debug, Clone, PartialEq)]
pub struct TableView {
    pub stage: u32,
    pub name: String,
    pub standings: Vec<Standing>,
    /// One for each two brains that are drawn to meet, by row and then column. In a table of more
    /// than 100,000 matches, only those with a result.
    pub meetings: Vec<Meeting>,
}

/// A cell of the cross table above its diagonal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Meeting {
    /// Indices into the table's standings.
    pub row: u32,
    pub column: u32,
    /// The games in which the row finished above the column, level with it and below it.
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// Games that neither started. They are not among the losses.
    pub unstarted: u64,
}

const MOST_EMPTY_CELLS: u32 = 100_000;

impl Competition {
    /// Every entrant, best first, with the totals of the whole tournament.
    pub fn standings(&self) -> Vec<Standing> {
        self.rows().into_iter().map(|row| row.standing).collect()
    }

    /// Like [`Competition::standings`], with the means.
    #[doc(hidden)]
    pub fn rows(&self) -> Vec<Row> {
        if self.is_league() {
            let mut rows = self.version_rows();
            rows.retain(|row| !self.is_retired(row.standing.entrant));
            return rows;
        }
        let scores = self.scores();
        let elo = self.estimates(&scores);
        let mut places = self.format.places(self, &scores, &elo);
        // A brain that cannot start may get a bye, or advance from a group of others that cannot.
        // It must still rank below every brain that plays. Those that withdrew in the first stage
        // stay last.
        places.sort_by_key(|&Placing { entrant, .. }| {
            let left_at_once = self.stages_completed(entrant) == 0;
            (
                left_at_once,
                scores.rows[entrant as usize].tally.never_started(),
            )
        });
        self.list(&places, &scores, &elo, u32::MAX)
    }

    /// `None` if there is no such table.
    pub fn table_view(&self, key: TableKey) -> Option<TableView> {
        self.table_rows(key).map(TableView::from)
    }

    /// Like [`Competition::table_view`], with only the meetings of the standings' rows in `window`.
    /// It leaves out Elo, whose fit takes most of the time.
    pub fn table_window(&self, key: TableKey, window: Range<u32>) -> Option<TableView> {
        self.table_rows_in(key, window).map(TableView::from)
    }

    /// Like [`Competition::table_view`], with the means.
    #[doc(hidden)]
    pub fn table_rows(&self, key: TableKey) -> Option<TableRows> {
        let fit = |it: &Scores| ratings::fit(it.rows.len(), &it.encounters(), &it.rankings());
        self.view(key, 0..u32::MAX, fit)
    }

    /// Like [`Competition::table_window`], with the means.
    #[doc(hidden)]
    pub fn table_rows_in(&self, key: TableKey, window: Range<u32>) -> Option<TableRows> {
        self.view(key, window, |scores| vec![None; scores.rows.len()])
    }

    fn view(
        &self,
        key: TableKey,
        window: Range<u32>,
        estimate: impl Fn(&Scores) -> Vec<Option<Estimate>>,
    ) -> Option<TableRows> {
        let table = self.table(key)?;
        let scores = self.scores_at(key);
        let elo = estimate(&scores);
        let places = scores.ranking(TieBreaks::Usual, key.stage);
        Some(TableRows {
            stage: key.stage,
            name: table.name.clone(),
            rows: self.list(&places, &scores, &elo, key.stage),
            meetings: self.meetings(key, &places, window),
        })
    }

    /// The rated results of the whole tournament, if its game has two seats.
    pub fn encounters(&self) -> Vec<Encounter> {
        self.scores().encounters()
    }

    /// The rated results of the whole tournament, if its game has more than two seats.
    #[doc(hidden)]
    pub fn rankings(&self) -> Vec<Rankings> {
        match self.settings.seats > 2 {
            true => self.scores().rankings(),
            false => Vec::new(),
        }
    }

    /// The rated results of the first entrant against the second, if there are no others.
    #[doc(hidden)]
    pub fn head_to_head(&self) -> Option<Samples> {
        let is_match = self.size() == 2 && self.settings.seats == 2 && !self.is_league();
        is_match.then(|| gap::samples_of(0, &self.encounters()))
    }

    /// Each entrant's Elo by the `scores` of the whole tournament.
    pub(crate) fn estimates(&self, scores: &Scores) -> Vec<Option<Estimate>> {
        let (encounters, rankings) = (scores.encounters(), scores.rankings());
        let mut estimates = ratings::fit(scores.rows.len(), &encounters, &rankings);
        if self.last_stage() > 1 {
            ratings::allow_for_selection(&mut estimates, &encounters, &rankings);
        }
        estimates
    }

    fn list(
        &self,
        places: &[Placing],
        scores: &Scores,
        elo: &[Option<Estimate>],
        stage: u32,
    ) -> Vec<Row> {
        let shown_stats = scores.stats();
        let entrants = scores.rows.iter().map(|row| row.entrant);
        let rows: HashMap<u32, usize> = entrants.zip(0..).collect();
        let standing = |(rank, &Placing { entrant, by_seed })| {
            let row = rows[&entrant];
            let totals = &scores.rows[row].tally;
            // The fit ignores games that never started, but the totals count them. Do not mark a
            // brain as "all wins" or "all losses" if its totals say otherwise.
            let fitting = |mark| match mark {
                Mark::AllWins if totals.losses > 0 => Mark::Unconnected,
                Mark::AllLosses if totals.wins > 0 => Mark::Unconnected,
                mark => mark,
            };
            let standing = Standing {
                rank,
                entrant,
                points: totals.half_points as f64 / half_points_in_a_point(self.settings.seats),
                wins: totals.wins,
                draws: totals.draws,
                losses: totals.losses,
                forfeits: totals.forfeits,
                byes: scores.rows[row].byes,
                elo: elo[row].map(|estimate| Estimate {
                    mark: estimate.mark.map(fitting),
                    ..estimate
                }),
                by_seed,
                withdrawn: self.stages_completed(entrant) < stage,
            };
            Row {
                standing,
                mean_score: totals.mean_score(),
                mean_rank: totals.mean_rank(),
                stats: totals.stats.means(&shown_stats),
            }
        };
        let mut list: Vec<Row> = (1..).zip(places).map(standing).collect();
        let never_started = |it: &Row| {
            scores.rows[rows[&it.standing.entrant]]
                .tally
                .never_started()
        };
        let unstarted = list.chunk_by_mut(|a, b| never_started(a) && never_started(b));
        for sharing in unstarted.filter(|sharing| sharing.len() > 1) {
            let rank = sharing[0].standing.rank;
            for Row { standing, .. } in sharing {
                (standing.rank, standing.by_seed) = (rank, false);
            }
        }
        list
    }

    fn meetings(&self, key: TableKey, places: &[Placing], window: Range<u32>) -> Vec<Meeting> {
        let results = &self.results[&key];
        let entrants = places.iter().map(|place| place.entrant);
        let rows: HashMap<u32, u32> = entrants.zip(0..).collect();
        let present = self.present_in(key.stage);
        let drawn = results.table.match_count();
        let empty = (results.table.lineups())
            .take_while(|_| drawn <= MOST_EMPTY_CELLS)
            .filter(|lineup| lineup.all(&present))
            .map(|lineup| (None, lineup));
        let played = (results.played(&present))
            .map(|(lineup, state)| (Some(state.all_games(self.settings, &lineup)), lineup));

        let mut cells = BTreeMap::new();
        for (tally, lineup) in empty.chain(played).filter(|it| !it.1.repeats_a_brain()) {
            let places: Seats<u32> = lineup.entrants.iter().map(|it| rows[it]).collect();
            let pairs = (0..places.len()).flat_map(|other| (0..other).map(move |one| [one, other]));
            for mut pair in pairs.filter(|&pair| self.settings.can_meet(pair)) {
                pair.sort_by_key(|&position| places[position]);
                let [row, column] = pair.map(|position| places[position]);
                if !window.contains(&row) && !window.contains(&column) {
                    continue;
                }
                let cell = cells.entry((row, column)).or_insert(Meeting {
                    row,
                    column,
                    ..Meeting::default()
                });
                if let Some(versus) = tally.map(|tally| tally.versus(pair[0], pair[1])) {
                    cell.wins += versus.wins;
                    cell.draws += versus.draws;
                    cell.losses += versus.losses;
                    cell.unstarted += versus.unstarted;
                }
            }
        }
        cells.into_values().collect()
    }
}
