//! Storing games.

use matchfarm_core::key::{GameKey, MatchKey};
use matchfarm_proto::v1;
use rusqlite::params;

use super::packing::{pack_evaluations, pack_moves, pack_times};
use super::{Store, TournamentId, WorkerRow, key_at};
use crate::error::Result;

/// A checked game.
pub struct NewGame<'a> {
    pub tournament: TournamentId,
    pub key: GameKey,
    /// The entrants that played the first and the second side.
    pub sides: [u32; 2],
    pub worker: Option<WorkerRow>,
    pub finished_at_ms: i64,
    pub played: &'a v1::PlayedGame,
}

impl Store {
    pub fn insert_game(&self, game: &NewGame<'_>) -> Result<()> {
        let NewGame {
            tournament, played, ..
        } = *game;
        let [stage, table, number, index] = game.key.parts();
        self.execute(
            "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                tournament,
                stage,
                table,
                number,
                index,
                game.sides[0],
                game.sides[1],
                played.swapped,
                played.winner.as_deref().map(str::to_ascii_lowercase),
                played.reason.to_ascii_lowercase(),
                game.worker,
                game.finished_at_ms,
                played.start,
                played.opening_plies,
                pack_moves(&played.moves),
                pack_times(&played.times_us),
                pack_evaluations(&played.evaluations),
            ],
        )?;
        let id = self.0.last_insert_rowid();
        for incident in &played.incidents {
            let v1::Incident {
                side,
                message,
                dialogue,
                stderr,
            } = incident;
            self.execute(
                "REPLACE INTO incidents VALUES (?, lower(?), ?, ?, ?, ?)",
                params![id, side, tournament, message, dialogue, stderr],
            )?;
        }
        if let [first, second] = &played.dialogues[..] {
            self.execute(
                "INSERT INTO dialogues VALUES (?, ?, ?)",
                params![id, first, second],
            )?;
        }
        Ok(())
    }

    /// Whether the brain did not start in the last of its games to be stored.
    pub fn failed_its_last_start(&self, id: TournamentId, brain: u32) -> Result<bool> {
        let sql = "SELECT reason = 'no-start' AND winner IS NOT iif(first = ?2, 'first', 'second')
                   FROM games WHERE tournament = ?1 AND ?2 IN (first, second)
                   ORDER BY id DESC LIMIT 1";
        Ok(self.one(sql, params![id, brain], |row| row.get(0))? == Some(true))
    }

    /// Matches with at least `games` games, in schedule order.
    pub fn long_matches(&self, id: TournamentId, games: u32, limit: u32) -> Result<Vec<MatchKey>> {
        let sql = "SELECT stage, table_number, match_number, 0 FROM matches
                   WHERE tournament = ? AND settled >= ? LIMIT ?";
        self.all(sql, params![id, games, limit], |row| {
            Ok(key_at(row, 0)?.of_match)
        })
    }

    /// Of a match's first games that have moves: how many there are, and how many have a twin.
    pub fn count_twins(&self, id: TournamentId, key: MatchKey, sample: u32) -> Result<(u32, u32)> {
        let sql =
            "SELECT coalesce(sum(copies), 0), coalesce(sum(copies) FILTER (WHERE copies > 1), 0)
                   FROM (SELECT count(*) AS copies FROM games
                         WHERE (tournament, stage, table_number, match_number) = (?, ?, ?, ?)
                             AND game_index < ? AND reason != 'no-start'
                         GROUP BY first, start, moves)";
        let row = params![id, key.table.stage, key.table.number, key.number, sample];
        Ok(self
            .one(sql, row, |row| row.try_into())?
            .unwrap_or_default())
    }
}
