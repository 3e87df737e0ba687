//! Annulling and overruling games, and the audit trail of corrections.

use std::collections::BTreeMap;

use matchfarm_core::key::{GameKey, MatchKey};
use matchfarm_core::rules::game::Winner;
use matchfarm_proto::v1;
use rusqlite::params;

use super::GAME_PARTS;
use crate::error::Result;
use crate::store::{Store, TournamentId, WorkerRowId, key_at};

#[derive(Debug, Clone, Copy)]
pub(crate) enum GameSelection {
    Game(u64),
    Worker(WorkerRowId),
    Brain {
        number: u32,
        from_stage: u32,
    },
    /// The games of this entrant, and of every other version of its name in a league.
    Versions(u32),
    /// This game and the later ones of its match.
    From(GameKey),
    /// Every stage but the first.
    LaterStages,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Annulment {
    /// Only a ticket of this attempt or a later one may report the game again.
    pub attempt: u32,
    pub worker: Option<WorkerRowId>,
}

impl GameSelection {
    /// The selection as an SQL condition. It is safe to splice in, since it holds only numbers.
    pub(in crate::store) fn condition(self, id: TournamentId) -> String {
        let selected = match self {
            Self::Game(game) => format!("id = {game}"),
            Self::Worker(worker) => format!("worker = {worker}"),
            Self::Brain { number, from_stage } => format!(
                "stage >= {from_stage}
                 AND id IN (SELECT game FROM seats WHERE tournament = {id} AND brain = {number})"
            ),
            Self::LaterStages => "stage > 1".to_owned(),
            Self::Versions(number) => format!(
                "id IN (SELECT game FROM seats WHERE tournament = {id} AND brain IN (
                     SELECT own.number FROM entrants AS own JOIN entrants AS named USING (tournament, name)
                     WHERE tournament = {id} AND named.number = {number}))"
            ),
            Self::From(key) => {
                let [stage, table, number, index] = key.parts();
                format!(
                    "(stage, table_number, match_number) = ({stage}, {table}, {number})
                     AND game_index >= {index}"
                )
            }
        };
        format!("tournament = {id} AND {selected}")
    }
}

impl Store {
    pub(crate) fn has_games(&self, id: TournamentId, selection: GameSelection) -> Result<bool> {
        let condition = selection.condition(id);
        self.exists(&format!("SELECT 1 FROM games WHERE {condition}"), [])
    }

    /// Moves games to `annulled_games`, and returns how many.
    pub(crate) fn annul(
        &self,
        id: TournamentId,
        selection: GameSelection,
        attempt: u32,
    ) -> Result<usize> {
        let condition = selection.condition(id);
        let sql = format!(
            "SELECT DISTINCT stage, table_number, match_number, 0 FROM games WHERE {condition}"
        );
        for key in self.all(&sql, [], |row| Ok(key_at(row, 0)?.of_match))? {
            self.forget_tally(id, key)?;
        }
        let sql = format!("INSERT INTO annulled_games SELECT ?, * FROM games WHERE {condition}");
        self.execute(&sql, [attempt])?;
        self.count_changes(&format!("DELETE FROM games WHERE {condition}"), [])
    }

    /// Deletes games that turned out not to be needed, with their logs.
    pub(crate) fn discard(&self, id: TournamentId, selection: GameSelection) -> Result<()> {
        let games = format!("FROM games WHERE {}", selection.condition(id));
        for table in GAME_PARTS.into_iter().chain(["incidents"]) {
            let sql = format!("DELETE FROM {table} WHERE game IN (SELECT id {games})");
            self.execute(&sql, [])?;
        }
        self.execute(&format!("DELETE {games}"), [])
    }

    /// The annulled games that have not been played again.
    pub(crate) fn open_annulments(&self, id: TournamentId) -> Result<BTreeMap<GameKey, Annulment>> {
        let sql = "SELECT stage, table_number, match_number, game_index, max(attempt), worker
                   FROM annulled_games AS annulled WHERE tournament = ?1 AND NOT EXISTS (
                       SELECT 1 FROM games WHERE (tournament, stage, table_number, match_number, game_index)
                           = (?1, annulled.stage, annulled.table_number, annulled.match_number, annulled.game_index))
                   GROUP BY 1, 2, 3, 4";
        let open = self.all(sql, [id], |row| {
            let (attempt, worker) = (row.get(4)?, row.get(5)?);
            Ok((key_at(row, 0)?, Annulment { attempt, worker }))
        })?;
        Ok(open.into_iter().collect())
    }

    /// A referee's game has no `winner` unless it has two seats. Overrule its seats first.
    pub(crate) fn overrule(
        &self,
        id: TournamentId,
        game: u64,
        key: MatchKey,
        winner: Option<Winner>,
    ) -> Result<()> {
        self.forget_tally(id, key)?;
        let sql = "UPDATE games SET winner = ?, reason = 'adjudication' WHERE id = ?";
        self.execute(sql, params![winner.map(|it| it.to_string()), game])?;
        self.refresh_fingerprint(game)
    }

    pub(crate) fn insert_correction(
        &self,
        id: TournamentId,
        attempt: u32,
        entry: &v1::Correction,
    ) -> Result<()> {
        let row = params![
            id,
            attempt,
            entry.at_ms,
            entry.by,
            entry.action,
            entry.detail,
            entry.note
        ];
        self.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    }

    pub(crate) fn corrections(&self, id: TournamentId) -> Result<Vec<v1::Correction>> {
        let sql = "SELECT at_ms, token_name, action, detail, note FROM corrections
                   WHERE tournament = ? ORDER BY attempt";
        self.all(sql, [id], |row| {
            let (at_ms, by, action, detail, note) = row.try_into()?;
            Ok(v1::Correction {
                at_ms,
                by,
                action,
                detail,
                note,
                public_note: None,
            })
        })
    }
}
