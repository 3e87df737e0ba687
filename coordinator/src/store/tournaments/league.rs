//! A league's versions, the sums of its closed matches, and its ratings.
//!
//! A league is loaded from those sums and from its few open matches. The draws and tallies of closed
//! matches stay in the store, but only a correction reads them again.

use std::collections::{BTreeSet, HashMap};

use matchfarm_core::tournament::competition::league::{ClosedMatch, Rating, Version, table_key};
use matchfarm_core::tournament::competition::{Competition, Results, Table};
use matchfarm_core::tournament::formats;
use matchfarm_core::tournament::ratings::league::{Fitted, Pair};
use matchfarm_proto::v1;
use rusqlite::params;

use super::tuning::{pack, unpack};
use crate::error::{Error, Result, ensure};
use crate::store::{
    GameSelection, LoadedTournament, Store, TournamentHeader, TournamentId, from_json, to_json,
};

fn rating_numbers(Rating { fitted, games }: &Rating) -> [f64; 4] {
    let [elo, error, in_field] =
        fitted.map_or([f64::NAN; 3], |it| [it.elo, it.error, it.error_in_field]);
    [elo, error, in_field, *games as f64]
}

fn rating_of(&[elo, error, error_in_field, games]: &[f64; 4]) -> Rating {
    Rating {
        fitted: (!elo.is_nan()).then_some(Fitted {
            elo,
            error,
            error_in_field,
        }),
        games: games as u64,
    }
}

impl TournamentHeader {
    pub(crate) fn is_league(&self) -> bool {
        formats::is_league(&self.definition.format)
    }

    pub(crate) fn ensure_league(&self) -> Result<()> {
        let (id, format) = (self.id, &self.definition.format);
        ensure(self.is_league(), || {
            format!("tournament {id} is {format}, not a league")
        })
    }
}

impl LoadedTournament {
    pub(crate) fn is_retired(&self, number: u32) -> bool {
        self.competition.is_retired(number)
    }

    /// The entrant and, in a league, its earlier versions, newest first.
    pub(crate) fn versions_of(&self, number: u32) -> impl Iterator<Item = u32> {
        let versions = self.competition.versions();
        std::iter::successors(Some(number), |&it| versions.get(it as usize)?.predecessor)
    }

    /// Which version of its name the entrant is, from 1.
    pub(crate) fn version(&self, number: u32) -> u32 {
        self.versions_of(number).count() as u32
    }
}

impl Store {
    /// Gives a league its versions, and the draws of its open matches.
    pub(super) fn load_league(&self, loaded: &mut LoadedTournament) -> Result<()> {
        let id = loaded.header.id;
        let mut versions = vec![Version::default(); loaded.entrants.len()];
        let sql = "SELECT number, anchor, record FROM league_versions WHERE tournament = ?";
        self.each(sql, [id], |row| {
            let version = versions.get_mut(row.get::<_, usize>(0)?);
            let version = version.ok_or_else(|| Error::damaged("a version has no entrant"))?;
            version.anchor = row.get(1)?;
            version.record = from_json(&row.get::<_, String>(2)?)?;
            Ok(())
        })?;
        let mut current = HashMap::new();
        for (number, (entrant, version)) in (0..).zip(loaded.entrants.iter().zip(&mut versions)) {
            version.predecessor = current.insert(&entrant.brain.name, number);
        }
        let sql = "SELECT numbers FROM league_ratings WHERE tournament = ?";
        let numbers = self.value(sql, [id])?.map_or(Vec::new(), unpack);
        for (version, numbers) in versions.iter_mut().zip(numbers.as_chunks().0) {
            version.rating = rating_of(numbers);
        }
        let sql = "SELECT table_number + 1 FROM draws WHERE tournament = ? AND stage = 1
                   ORDER BY table_number DESC LIMIT 1";
        let next_table = self.value(sql, [id])?.unwrap_or(0);
        loaded.competition.restore_league(versions, next_table);
        for (name, number) in current {
            (loaded.competition).set_version_extras(number, loaded.header.extras.of_brain(name));
        }
        let sql = "SELECT table_number FROM league_open_matches WHERE tournament = ?";
        for number in self.column(sql, [id])? {
            loaded.competition.add_table(self.league_draw(id, number)?);
        }
        Ok(())
    }

    fn league_draw(&self, id: TournamentId, number: u32) -> Result<Table> {
        let sql =
            "SELECT definition FROM draws WHERE (tournament, stage, table_number) = (?, 1, ?)";
        let text: Option<String> = self.value(sql, params![id, number])?;
        from_json(&text.ok_or_else(|| Error::damaged("a league's match has no draw"))?)
    }

    pub(crate) fn insert_league_match(&self, id: TournamentId, table: &Table) -> Result<()> {
        self.insert_draw(id, table)?;
        let sql = "INSERT INTO league_open_matches VALUES (?, ?)";
        self.execute(sql, params![id, table.key.number])
    }

    /// Makes [`Self::insert_league_match`] fail until the next rollback.
    #[cfg(test)]
    pub(crate) fn break_league_matches(&self) {
        let sql = "CREATE TRIGGER broken BEFORE INSERT ON league_open_matches
                   BEGIN SELECT raise(ABORT, 'full'); END";
        self.execute(sql, []).unwrap();
    }

    /// Stores the sums without the `closed` matches' tables. Their tallies must have been saved.
    pub(crate) fn close_league_matches(
        &self,
        loaded: &LoadedTournament,
        closed: &[ClosedMatch],
    ) -> Result<()> {
        let sql = "DELETE FROM league_open_matches WHERE (tournament, table_number) = (?, ?)";
        for one in closed {
            self.execute(sql, params![loaded.header.id, one.table.number])?;
        }
        self.save_sums(loaded.header.id, &loaded.competition, closed)
    }

    /// Takes the closed matches of these games out of the sums, so that the games can be corrected.
    /// The tournament must be loaded again afterwards. It does nothing in any other format.
    pub(crate) fn reopen_league_matches(
        &self,
        loaded: &mut LoadedTournament,
        games: GameSelection,
    ) -> Result<()> {
        if !loaded.competition.is_league() {
            return Ok(());
        }
        let (id, mut reopened) = (loaded.header.id, Vec::new());
        let sql = format!(
            "SELECT DISTINCT table_number FROM games WHERE {}",
            games.condition(id)
        );
        for number in self.column(&sql, [])? {
            let key = table_key(number);
            if loaded.competition.table(key).is_none() {
                loaded.competition.add_table(self.league_draw(id, number)?);
                self.load_match(loaded, key.match_key(0))?;
                reopened.push(loaded.competition.reopen_match(key));
                let sql = "INSERT INTO league_open_matches VALUES (?, ?)";
                self.execute(sql, params![id, number])?;
            }
        }
        self.save_sums(id, &loaded.competition, &reopened)
    }

    fn save_sums(
        &self,
        id: TournamentId,
        league: &Competition,
        changes: &[ClosedMatch],
    ) -> Result<()> {
        for (pair, [wins, draws, losses]) in changes.iter().flat_map(|it| &it.pairs) {
            let ([low, high], [g, h, gg, gh, hh]) = (pair.ends, pair.sums);
            self.execute(
                "INSERT INTO league_pairs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
                 ON CONFLICT DO UPDATE SET g = g + ?4, h = h + ?5, gg = gg + ?6, gh = gh + ?7,
                     hh = hh + ?8, wins = wins + ?9, draws = draws + ?10, losses = losses + ?11",
                params![id, low, high, g, h, gg, gh, hh, wins, draws, losses],
            )?;
        }
        let changed = BTreeSet::from_iter(changes.iter().flat_map(|it| &it.versions));
        (changed.into_iter()).try_for_each(|&number| self.save_version(id, league, number))
    }

    pub(crate) fn save_version(
        &self,
        id: TournamentId,
        league: &Competition,
        number: u32,
    ) -> Result<()> {
        let version = &league.versions()[number as usize];
        let row = params![id, number, version.anchor, to_json(&version.record)?];
        self.execute("REPLACE INTO league_versions VALUES (?, ?, ?, ?)", row)
    }

    /// In the order of their ends.
    pub(crate) fn league_pairs(&self, id: TournamentId) -> Result<Vec<Pair>> {
        let sql = "SELECT low, high, g, h, gg, gh, hh FROM league_pairs
                   WHERE tournament = ? AND g > 0 ORDER BY low, high";
        self.all(sql, [id], |row| {
            let (low, high, g, h, gg, gh, hh) = row.try_into()?;
            let (ends, sums) = ([low, high], [g, h, gg, gh, hh]);
            Ok(Pair { ends, sums })
        })
    }

    /// The entrant's results against its opponents, in any format. An opponent may come up several
    /// times. In a league, both are versions.
    pub(crate) fn results_of(
        &self,
        loaded: &LoadedTournament,
        number: u32,
    ) -> Result<Vec<Results>> {
        let sql = "SELECT * FROM (
                SELECT high, wins, draws, losses FROM league_pairs WHERE (tournament, low) = (?1, ?2)
                UNION ALL SELECT low, losses, draws, wins
                    FROM league_pairs INDEXED BY league_pairs_by_high WHERE (tournament, high) = (?1, ?2)
            ) WHERE wins + draws + losses > 0";
        let mut results = self.all(sql, params![loaded.header.id, number], |row| {
            let (opponent, wins, draws, losses) = row.try_into()?;
            Ok(Results::of_league(opponent, [wins, draws, losses]))
        })?;
        results.extend(loaded.competition.results_of(number));
        Ok(results)
    }

    /// Stores a fit, and gives it to the league.
    pub(crate) fn save_league_ratings(
        &self,
        loaded: &mut LoadedTournament,
        ratings: &[Rating],
        now_ms: i64,
    ) -> Result<()> {
        let id = loaded.header.id;
        let step = |rating: &Rating| (rating.games as f64).log(1.25) as u32;
        for (number, (version, new)) in loaded
            .competition
            .versions()
            .iter()
            .zip(ratings)
            .enumerate()
        {
            if let Some(fitted) = new.fitted.filter(|_| step(new) > step(&version.rating)) {
                let row = params![id, number, new.games, now_ms, fitted.elo, fitted.error];
                self.execute("REPLACE INTO league_history VALUES (?, ?, ?, ?, ?, ?)", row)?;
            }
        }
        loaded.competition.set_ratings(ratings);
        let numbers = Vec::from_iter(ratings.iter().flat_map(rating_numbers));
        let sql = "REPLACE INTO league_ratings VALUES (?, ?)";
        self.execute(sql, params![id, pack(&numbers)])
    }

    /// The history of the entrant `number`, which is that `version` of its name.
    pub(crate) fn league_history(
        &self,
        id: TournamentId,
        number: u32,
        version: u32,
    ) -> Result<Vec<v1::RatingPoint>> {
        let sql = "SELECT at_ms, games, elo, error FROM league_history
                   WHERE (tournament, number) = (?, ?) ORDER BY at_ms, games";
        self.all(sql, params![id, number], |row| {
            let (at_ms, games, elo, elo_error) = row.try_into()?;
            Ok(v1::RatingPoint {
                version,
                at_ms,
                games,
                elo,
                elo_error,
            })
        })
    }

    /// The name of the version that the token's uploads replace, if it has one in this league.
    pub(crate) fn enrolled_name(&self, token: u64, id: TournamentId) -> Result<Option<String>> {
        let sql = "SELECT name FROM enrolments JOIN entrants USING (tournament, number)
                   WHERE (token, tournament) = (?, ?)";
        self.value(sql, [token, id])
    }

    /// Each entrant token of the tournament, with the number of its brain.
    pub(crate) fn owners(&self, id: TournamentId) -> Result<Vec<(u64, u32)>> {
        let sql = "SELECT token, number FROM enrolments WHERE tournament = ?";
        self.all(sql, [id], |row| Ok(row.try_into()?))
    }

    /// Gives a new version its predecessor's owner, and opens it to people if that was open.
    pub(crate) fn hand_over(&self, id: TournamentId, old: u32, new: u32) -> Result<()> {
        for table in ["enrolments", "opened_brains"] {
            let sql = format!("UPDATE {table} SET number = ? WHERE (tournament, number) = (?, ?)");
            self.execute(&sql, params![new, id, old])?;
        }
        self.forget_notices(id, old)
    }

    /// A board game's latest games that were started, and how many of those differ.
    pub(crate) fn different_games(&self, id: TournamentId, most: u32) -> Result<(u32, u32)> {
        let sql = "SELECT coalesce(sum(copies), 0), count(*) FROM (SELECT count(*) AS copies FROM (
                       SELECT first, second, start, moves, reason FROM games WHERE tournament = ?
                       ORDER BY id DESC LIMIT ?
                   ) WHERE first >= 0 AND reason != 'no-start' GROUP BY first, second, start, moves)";
        let counts = self.one(sql, params![id, most], |row| row.try_into())?;
        Ok(counts.unwrap_or_default())
    }

    /// The entrants of a game: by side in a board game, and by seat in any other.
    pub(crate) fn entrants_of_game(&self, game: u64) -> Result<Vec<u32>> {
        let sql = "SELECT brain FROM (
                       SELECT 0 AS place, first AS brain FROM games WHERE id = ?1
                       UNION ALL SELECT 1, second FROM games WHERE id = ?1
                       UNION ALL SELECT seat, brain FROM referee_seats WHERE game = ?1
                   ) WHERE brain >= 0 ORDER BY place";
        self.column(sql, [game])
    }

    /// Which version of its name each of a league's game's brains is.
    pub(in crate::store) fn versions_in_game(&self, game: &v1::StoredGame) -> Result<Vec<u32>> {
        let sql = "SELECT count(*) FROM entrants INDEXED BY entrants_by_name
                   WHERE tournament = ?1 AND number <= ?2
                       AND name = (SELECT name FROM entrants WHERE (tournament, number) = (?1, ?2))";
        let version = |it| {
            Ok(self
                .value(sql, params![game.tournament_id, it])?
                .unwrap_or(1))
        };
        self.entrants_of_game(game.id)?
            .into_iter()
            .map(version)
            .collect()
    }
}
