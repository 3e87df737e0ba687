//! The SQLite database. All SQL is in this module.

mod browsing;
mod entries;
mod games;
mod metrics;
mod migrations;
mod open;
mod pseudonyms;
mod ratings;
mod readers;
mod removal;
mod students;
mod tokens;
mod tournaments;
mod workers;

use std::str::FromStr;

use matchfarm_core::key::GameKey;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use browsing::IdRange;
pub(crate) use entries::{EntryDetails, StoredEntry};
pub(crate) use games::NewGame;
pub(crate) use games::corrections::{Annulment, GameSelection};
pub(crate) use games::fingerprints::{Fingerprint, fingerprint};
pub(crate) use games::search::{GameFilter, ResultFilter};
pub(crate) use ratings::{LadderEntry, LadderKey, RatedBrain, RatedResults};
pub(crate) use readers::Readers;
pub(crate) use tournaments::human::OpenedBrain;
pub(crate) use tournaments::standings::LoadedTournament;
pub(crate) use tournaments::{Entrant, TournamentHeader, TournamentId};
pub(crate) use workers::WorkerRowId;
pub(crate) use workers::older::Participation;

use crate::error::{Error, Result};

/// One connection to the database. The other modules here each add the queries of one subject.
pub(crate) struct Store(Connection);

/// The keys of the `settings` table.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Setting {
    /// The key that seals tickets.
    SealKey,
    /// The address and the fingerprint that the last standing coordinator put in join URLs.
    Address,
    Fingerprint,
    /// The URL of that coordinator's dashboard. Empty if it served none.
    Dashboard,
    /// Present while workers may hold connections to TCP brains.
    PermitsOut,
    /// The highest game id in `fingerprints`.
    LastIndexedGame,
    /// The highest id ever given to a tournament, and to one that holds people's games.
    LastTournament,
    LastHumanTournament,
}

impl Store {
    /// Starts a transaction unless one is open. It costs no disk access unless something is written.
    pub(crate) fn begin(&self) -> Result<()> {
        if self.0.is_autocommit() {
            self.execute("BEGIN", [])?;
        }
        Ok(())
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.execute("COMMIT", [])
    }

    /// Rolls back any open transaction. SQLite may have done so by itself, as it does on a full
    /// disk.
    pub(crate) fn roll_back(&self) -> Result<()> {
        if !self.0.is_autocommit() {
            self.execute("ROLLBACK", [])?;
        }
        Ok(())
    }

    pub(crate) fn setting(&self, setting: Setting) -> Result<Option<String>> {
        let name: &str = setting.into();
        self.value("SELECT value FROM settings WHERE name = ?", [name])
    }

    pub(crate) fn set(&self, setting: Setting, value: Option<&str>) -> Result<()> {
        let name: &str = setting.into();
        match value {
            Some(value) => self.execute("REPLACE INTO settings VALUES (?, ?)", [name, value]),
            None => self.execute("DELETE FROM settings WHERE name = ?", [name]),
        }
    }

    /// A setting that holds a number, and 0 until it is set.
    fn counter(&self, setting: Setting) -> Result<u64> {
        self.setting(setting)?.as_deref().map_or(Ok(0), from_word)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.count_changes(sql, params).map(drop)
    }

    /// Executes a statement, and returns how many rows it changed.
    fn count_changes(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.0.prepare_cached(sql)?.exists(params)?)
    }

    /// The first column of the first row, if there is a row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.one(sql, params, |row| row.get(0))
    }

    /// The first column of every row.
    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| Ok(row.get(0)?))
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_row(params, read).optional()?)
    }

    fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.each(sql, params, |row| read(row).map(|value| values.push(value)))?;
        Ok(values)
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::damaged)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::damaged)
}

fn from_word<T: FromStr>(word: &str) -> Result<T> {
    word.parse()
        .map_err(|_| Error::Damaged(format!("unknown word {word:?}")))
}

/// Reads a game's key from four consecutive columns: stage, table, match and index.
fn key_at(row: &Row<'_>, column: usize) -> Result<GameKey> {
    let part = |offset| row.get(column + offset);
    let parts = [part(0)?, part(1)?, part(2)?, part(3)?];
    Ok(GameKey::from_parts(parts))
}
