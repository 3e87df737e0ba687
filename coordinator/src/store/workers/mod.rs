//! The workers that have ever joined, one row for each name.

mod balances;
pub(super) mod older;

use matchfarm_core::input::suggest;
use matchfarm_proto::{WorkerState, v1};
use rusqlite::params;

use super::{Store, from_json, to_json};
use crate::error::{Error, Result};

/// Identifies a worker's name in the store. It stays the same when the worker restarts.
pub(crate) type WorkerRowId = i64;

impl Store {
    pub(crate) fn register_worker(&self, name: &str, hello: &v1::Hello) -> Result<WorkerRowId> {
        let sql =
            "INSERT INTO workers (name, state, slots, sandbox, speed, labels, platforms, version,
                                  python)
                   VALUES (?1, 'online', ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
                   SET (state, slots, sandbox, speed, labels, platforms, version, python)
                       = ('online', ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                   RETURNING id";
        let row = params![
            name,
            hello.slots,
            hello.sandbox,
            hello.speed,
            to_json(&hello.labels)?,
            to_json(&hello.platforms)?,
            hello.version,
            hello.python.as_ref().filter(|it| !it.is_empty()),
        ];
        Ok(self.0.query_row(sql, row, |row| row.get(0))?)
    }

    pub(crate) fn set_worker_state(
        &self,
        worker: WorkerRowId,
        state: WorkerState,
        leased: u32,
    ) -> Result<()> {
        let sql = "UPDATE workers SET state = ?, leased = ?,
                       changed_at_ms = round(1000 * unixepoch('subsec')) WHERE id = ?";
        self.execute(sql, params![state.to_string(), leased, worker])
    }

    pub(crate) fn add_worker_games(
        &self,
        worker: WorkerRowId,
        games: u32,
        forfeits: u32,
    ) -> Result<()> {
        let sql = "UPDATE workers SET games = games + ?, forfeits = forfeits + ? WHERE id = ?";
        self.execute(sql, params![games, forfeits, worker])
    }

    /// Marks every connected worker as lost, for a coordinator that has just started. Returns how
    /// many.
    pub(crate) fn lose_all_workers(&self) -> Result<usize> {
        let sql =
            "UPDATE workers SET state = 'lost', leased = 0, changed_at_ms = round(1000 * unixepoch('subsec'))
             WHERE state IN ('online', 'draining')";
        self.count_changes(sql, [])
    }

    pub(crate) fn find_worker(&self, name: &str) -> Result<WorkerRowId> {
        let sql = "SELECT id FROM workers WHERE name = ?";
        if let Some(worker) = self.value(sql, [name])? {
            return Ok(worker);
        }
        let workers = self.workers()?;
        let names: Vec<&str> = workers.iter().map(|worker| &*worker.name).collect();
        let hint = suggest::hint(name, &names);
        let why = format!("there is no worker {name:?}; {hint}");
        Err(Error::NotFound(why))
    }

    /// Every worker, starting with the one whose state changed last.
    pub(crate) fn workers(&self) -> Result<Vec<v1::Worker>> {
        let sql =
            "SELECT name, state, slots, games, sandbox, leased, speed, forfeits, labels, version,
                       platforms, python FROM workers ORDER BY changed_at_ms DESC, id DESC";
        self.all(sql, [], |row| {
            Ok(v1::Worker {
                name: row.get(0)?,
                state: row.get(1)?,
                slots: row.get(2)?,
                games: row.get(3)?,
                sandbox: row.get(4)?,
                leased: row.get(5)?,
                speed: row.get(6)?,
                forfeits: row.get(7)?,
                flags: Vec::new(),
                labels: from_json(&row.get::<_, String>(8)?)?,
                version: row.get(9)?,
                platforms: from_json(&row.get::<_, String>(10)?)?,
                python: row.get(11)?,
            })
        })
    }
}
