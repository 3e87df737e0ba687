//! Queries whose cost does not grow with the archive.

use matchfarm_core::key::MatchKey;
use matchfarm_proto::v1;
use rusqlite::params;

use super::{Store, TournamentId};
use crate::error::Result;

/// Selects the `most` highest game ids that lie strictly between `above` and `below`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct IdRange {
    pub above: u64,
    pub below: u64,
    pub most: usize,
}

impl Store {
    /// The entrants of a game, by seat.
    pub(crate) fn seated_brains(&self, game: u64) -> Result<Vec<u32>> {
        self.column(
            "SELECT brain FROM seats WHERE game = ? ORDER BY seat",
            [game],
        )
    }

    /// Up to `most` games of a tournament that were stored after the game `after`, oldest first.
    pub(crate) fn games_after(&self, id: TournamentId, after: u64, most: u32) -> Result<Vec<u64>> {
        let sql = "SELECT id FROM games WHERE tournament = ? AND id > ? ORDER BY id LIMIT ?";
        self.column(sql, params![id, after.min(i64::MAX as u64), most])
    }

    /// Games of one tournament or of all, newest first.
    pub(crate) fn newest_games(
        &self,
        id: Option<TournamentId>,
        range: IdRange,
    ) -> Result<Vec<u64>> {
        self.newest_of("games", "id", id, range)
    }

    /// The games with an incident, newest first. That includes forfeits that were overruled.
    pub(crate) fn newest_incidents(
        &self,
        id: Option<TournamentId>,
        range: IdRange,
    ) -> Result<Vec<u64>> {
        self.newest_of("incidents", "game", id, range)
    }

    fn newest_of(
        &self,
        table: &str,
        column: &str,
        id: Option<TournamentId>,
        range: IdRange,
    ) -> Result<Vec<u64>> {
        let scope = id.map_or("?1 IS NULL", |_| "tournament = ?1");
        let sql = format!(
            "SELECT DISTINCT {column} FROM {table} WHERE {scope} AND {column} > ?2 AND {column} < ?3
             ORDER BY {column} DESC LIMIT ?4"
        );
        let row = params![id, range.above, range.below, range.most];
        self.column(&sql, row)
    }

    /// All the games of a match that lie in the range's bounds, in no order.
    pub(crate) fn games_of_match(
        &self,
        id: TournamentId,
        key: MatchKey,
        range: IdRange,
    ) -> Result<Vec<u64>> {
        // The unary plus stops SQLite from using the index on id, which would read the whole
        // tournament.
        let sql = "SELECT id FROM games WHERE (tournament, stage, table_number, match_number)
                       = (?, ?, ?, ?) AND +id > ? AND +id < ?";
        let (stage, table) = (key.table.stage, key.table.number);
        let row = params![id, stage, table, key.number, range.above, range.below];
        self.column(sql, row)
    }

    /// The tournaments that a brain has entered, newest first.
    pub(crate) fn tournaments_of(
        &self,
        brain: &str,
        with_people: bool,
    ) -> Result<Vec<TournamentId>> {
        let sql = "SELECT DISTINCT id FROM entrants JOIN tournaments ON id = tournament
                   WHERE entrants.name = ? AND visible AND (listed OR ?)
                   ORDER BY created_at_ms DESC, id DESC";
        self.column(sql, params![brain, with_people])
    }

    /// The names of a tournament's entrants, by number.
    pub(crate) fn entrant_names(&self, id: TournamentId) -> Result<Vec<String>> {
        let sql = "SELECT name FROM entrants WHERE tournament = ? ORDER BY number";
        self.column(sql, [id])
    }

    /// How many entrants, stages and corrections a tournament has.
    pub(crate) fn sizes(&self, id: TournamentId) -> Result<(u32, u32, u32)> {
        let sql = "SELECT (SELECT count(DISTINCT name) FROM entrants WHERE tournament = ?1),
                       (SELECT coalesce(max(stage), 0) FROM draws WHERE tournament = ?1),
                       (SELECT count(*) FROM corrections WHERE tournament = ?1)";
        let sizes = self.one(sql, [id], |row| row.try_into())?;
        Ok(sizes.unwrap_or_default())
    }

    /// Games stored in each of the last `minutes`, oldest first.
    pub(crate) fn games_by_minute(&self, now_ms: i64, minutes: usize) -> Result<Vec<u64>> {
        let mut games = vec![0; minutes];
        let sql = "SELECT max(? - second, 0) / 60, sum(games) FROM throughput GROUP BY 1";
        self.each(sql, [now_ms / 1000], |row| {
            if let Some(count) = games.iter_mut().nth_back(row.get(0)?) {
                *count = row.get(1)?;
            }
            Ok(())
        })?;
        Ok(games)
    }

    /// Every ladder and game, or only those in which `brain` is rated. The last to change comes
    /// first.
    pub(crate) fn ladders(&self, brain: Option<&str>) -> Result<Vec<v1::Ladder>> {
        let sql = "SELECT ladder, game, count(DISTINCT brain) FROM ratings
                   WHERE ?1 IS NULL OR brain = ?1
                   GROUP BY ladder, game ORDER BY max(finish_order) DESC";
        self.all(sql, [brain], |row| {
            let (name, game, brains) = row.try_into()?;
            Ok(v1::Ladder { name, game, brains })
        })
    }
}
