//! Games that are set aside while their stages are drawn again, and that may come back.

use matchfarm_core::key::GameKey;
use matchfarm_core::tournament::competition::Seating;
use rusqlite::params;

use super::corrections::GameSelection;
use crate::error::Result;
use crate::store::{Store, TournamentId, WorkerRowId, key_at, to_json};

impl Store {
    /// The ids and keys of the games after the first stage that could count again: those without
    /// any of the `changed` brains. It leaves out the games of older workers, since the standings'
    /// warning of those does not outlive their annulment.
    pub(crate) fn later_games_without(
        &self,
        id: TournamentId,
        changed: &[u32],
    ) -> Result<Vec<(u64, GameKey)>> {
        let sql = "SELECT id, stage, table_number, match_number, game_index FROM games
                   WHERE tournament = ?1 AND stage > 1
                   AND id NOT IN (SELECT game FROM seats
                       WHERE tournament = ?1 AND brain IN (SELECT value FROM json_each(?2)))
                   AND NOT EXISTS (SELECT 1 FROM older_workers AS older
                       WHERE older.tournament = ?1 AND older.worker = games.worker
                           AND games.id <= last_game)";
        self.all(sql, params![id, to_json(&changed)?], |row| {
            Ok((row.get(0)?, key_at(row, 1)?))
        })
    }

    /// Marks a game that is about to be annulled as one that may come back.
    pub(crate) fn set_aside(&self, id: TournamentId, game: u64, seating: &Seating) -> Result<()> {
        let brains = to_json(&&seating.entrants[..])?;
        let row = params![game, id, brains, seating.opening];
        self.execute("INSERT INTO set_aside_games VALUES (?, ?, ?, ?)", row)
    }

    /// Annuls the games after the first stage, and deletes the draws that they belonged to.
    pub(crate) fn undraw_later_stages(&self, id: TournamentId, attempt: u32) -> Result<()> {
        self.annul(id, GameSelection::LaterStages, attempt)?;
        for table in ["matches", "draws"] {
            let sql = format!("DELETE FROM {table} WHERE tournament = ? AND stage > 1");
            self.execute(&sql, [id])?;
        }
        Ok(())
    }

    pub(crate) fn has_games_set_aside(&self, id: TournamentId) -> Result<bool> {
        self.exists("SELECT 1 FROM set_aside_games WHERE tournament = ?", [id])
    }

    /// Makes a game with this seating count again under `key`, and says whether there was one. With
    /// `needs_key`, it must have had that key before.
    pub(crate) fn bring_back(
        &self,
        id: TournamentId,
        key: GameKey,
        seating: &Seating,
        needs_key: bool,
    ) -> Result<bool> {
        let [stage, table, number, index] = key.parts();
        let sql = "SELECT game FROM (
                       SELECT game, (stage, table_number, match_number, game_index)
                           = (?4, ?5, ?6, ?7) AS has_key
                       FROM set_aside_games AS aside CROSS JOIN annulled_games ON id = game
                       WHERE aside.tournament = ?1 AND brains = ?2 AND opening = ?3)
                   WHERE has_key OR NOT ?8 ORDER BY has_key DESC, game LIMIT 1";
        let (brains, opening) = (to_json(&&seating.entrants[..])?, seating.opening);
        let row = params![id, brains, opening, stage, table, number, index, needs_key];
        let Some(game) = self.value::<u64>(sql, row)? else {
            return Ok(false);
        };
        self.execute(
            "UPDATE annulled_games SET (stage, table_number, match_number, game_index) = (?, ?, ?, ?)
             WHERE id = ?",
            params![stage, table, number, index, game],
        )?;
        let sql = "SELECT name FROM pragma_table_info('games')";
        let columns = self.column::<String>(sql, [])?.join(", ");
        let sql = format!("INSERT INTO games SELECT {columns} FROM annulled_games WHERE id = ?");
        self.execute(&sql, [game])?;
        self.execute("DELETE FROM annulled_games WHERE id = ?", [game])?;
        self.execute("DELETE FROM set_aside_games WHERE game = ?", [game])?;
        Ok(true)
    }

    /// Makes sure that no game of a brain's earlier program comes back.
    pub(crate) fn give_up_games_of_brain(&self, id: TournamentId, brain: u32) -> Result<()> {
        let sql = "DELETE FROM set_aside_games
                   WHERE tournament = ? AND ? IN (SELECT value FROM json_each(brains))";
        self.execute(sql, params![id, brain])
    }

    pub(crate) fn give_up_games_of_worker(
        &self,
        id: TournamentId,
        worker: WorkerRowId,
    ) -> Result<()> {
        let sql = "DELETE FROM set_aside_games WHERE game IN
                       (SELECT id FROM annulled_games WHERE tournament = ? AND worker = ?)";
        self.execute(sql, params![id, worker])
    }

    /// How many games have any of these brains, from a stage on.
    pub(crate) fn count_games_of(
        &self,
        id: TournamentId,
        brains: &[u32],
        from_stage: u32,
    ) -> Result<u64> {
        let sql = "SELECT count(*) FROM games WHERE tournament = ?1 AND stage >= ?3
                   AND id IN (SELECT game FROM seats
                       WHERE tournament = ?1 AND brain IN (SELECT value FROM json_each(?2)))";
        let count = self.value(sql, params![id, to_json(&brains)?, from_stage])?;
        Ok(count.unwrap_or(0))
    }

    pub(crate) fn count_games_from(&self, id: TournamentId, stage: u32) -> Result<u64> {
        let sql = "SELECT count(*) FROM games WHERE tournament = ? AND stage >= ?";
        Ok(self.value(sql, params![id, stage])?.unwrap_or(0))
    }
}
