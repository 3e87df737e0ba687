//! Erasing tournaments from the database in small steps, and finding which files are still in use.

use std::collections::HashSet;
use std::time::Duration;

use matchfarm_core::rules::games::stored;
use matchfarm_proto::TournamentState;
use rusqlite::{Params, params};

use super::games::GAME_PARTS;
use super::open::BUSY_TIMEOUT;
use super::{Store, TournamentId, to_json};
use crate::error::Result;

/// The rows or pages erased in one step. It is small, since a game can have megabytes of dialogue.
const STEP: u32 = 64;
/// The steps between two commits at start-up, when nothing waits for the database.
const STEPS_AT_ONCE: usize = 256;
const DIGEST_LENGTH: usize = 64;

/// The tables whose rows are erased with their tournament, each with its key.
const CHILD_TABLES: [(&str, &str); 21] = [
    // The folders of these uploads are deleted when the coordinator next starts.
    ("entries", "rowid"),
    ("extensions", "rowid"),
    ("opened_brains", "rowid"),
    ("enrolments", "token, tournament"),
    ("incidents", "rowid"),
    ("matches", "tournament, stage, table_number, match_number"),
    ("draws", "rowid"),
    ("league_history", "tournament, number, games"),
    ("league_open_matches", "tournament, table_number"),
    ("league_pairs", "tournament, low, high"),
    ("league_ratings", "rowid"),
    ("league_versions", "tournament, number"),
    ("entrants", "rowid"),
    ("corrections", "rowid"),
    ("notes", "rowid"),
    ("notices", "rowid"),
    ("older_workers", "rowid"),
    ("origins", "rowid"),
    ("set_aside_games", "rowid"),
    ("tunes", "rowid"),
    ("tuning_pairs", "rowid"),
];
/// The tables of games. They are erased too, with the [`GAME_PARTS`] that refer to their ids.
const GAMES: [&str; 2] = ["games", "annulled_games"];
/// Further tables that are not searched for digests. Every table that is in none of these
/// lists is searched, so a new table protects its files without further work.
const WITHOUT_FILES: [&str; 6] = [
    // An entry's files are in a folder of their own.
    "entries",
    "tournaments",
    // A referee's files count only for the tournaments and entries that name it.
    "rules",
    "fingerprints",
    "ratings",
    "removed_tournaments",
];

fn find_digests(bytes: &[u8], found: &mut HashSet<String>) {
    let runs = bytes.split(|byte| !matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    for digest in runs.flat_map(|run| run.windows(DIGEST_LENGTH)) {
        found.insert(String::from_utf8_lossy(digest).into_owned());
    }
}

impl Store {
    /// The ended tournaments with no start, end, game or correction after `time_ms`, oldest first.
    /// It leaves out any with a brain that people may play.
    pub(crate) fn ended_before(&self, time_ms: i64) -> Result<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments AS old WHERE state IN ('finished', 'stopped')
            AND max(created_at_ms, coalesce(finished_at_ms, 0)) <= ?1
            AND NOT EXISTS (SELECT 1 FROM corrections WHERE tournament = old.id AND at_ms > ?1)
            AND NOT EXISTS (SELECT 1 FROM games WHERE (worker IS NOT NULL OR NOT listed)
                AND finished_at_ms > ?1 AND id = (SELECT max(id) FROM games WHERE tournament = old.id))
            AND id NOT IN (SELECT tournament FROM opened_brains)
            ORDER BY id";
        self.column(sql, [time_ms])
    }

    /// The tournaments of this name, oldest first.
    pub(crate) fn namesakes(&self, name: &str) -> Result<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments WHERE name = ? AND visible ORDER BY id";
        self.column(sql, [name])
    }

    fn search(&self, sql: &str, params: impl Params, found: &mut HashSet<String>) -> Result<()> {
        self.each(sql, params, |row| {
            for column in 0..row.as_ref().column_count() {
                find_digests(row.get_ref(column)?.as_bytes().unwrap_or_default(), found);
            }
            Ok(())
        })
    }

    /// Adds the digests in the text that a game's spec names, which are those of a referee's files.
    fn search_referee(&self, spec: &str, found: &mut HashSet<String>) -> Result<()> {
        let sql = "SELECT text FROM rules WHERE digest = ?";
        self.search(sql, [stored::digest_in(spec)], found)
    }

    /// Every digest that the tournament, its referee or one of its brains mentions.
    pub(crate) fn digests_of(&self, id: TournamentId) -> Result<HashSet<String>> {
        let mut found = HashSet::new();
        self.search("SELECT * FROM tournaments WHERE id = ?", [id], &mut found)?;
        let sql = "SELECT definition FROM entrants WHERE tournament = ?";
        self.search(sql, [id], &mut found)?;
        let sql = "SELECT definition ->> '$.conditions.game' FROM tournaments WHERE id = ?";
        if let Some(spec) = self.value::<String>(sql, [id])? {
            self.search_referee(&spec, &mut found)?;
        }
        Ok(found)
    }

    fn tables(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table'";
        self.column(sql, [])
    }

    /// Every digest that is mentioned anywhere but in these tournaments.
    pub(crate) fn digests_outside(
        &self,
        leaving: &HashSet<TournamentId>,
    ) -> Result<HashSet<String>> {
        let mut found = HashSet::new();
        let ids = self.column("SELECT id FROM tournaments", [])?;
        for id in ids.into_iter().filter(|id| !leaving.contains(id)) {
            found.extend(self.digests_of(id)?);
        }
        let sql = "SELECT DISTINCT game FROM entries JOIN tokens ON tokens.id = token
                   WHERE NOT revoked AND folder NOT NULL";
        for spec in self.column::<String>(sql, [])? {
            self.search_referee(&spec, &mut found)?;
        }
        let children = CHILD_TABLES.map(|(table, _)| table);
        let passed_over = [&children[..], &GAMES, &GAME_PARTS, &WITHOUT_FILES].concat();
        for table in self.tables()? {
            if !passed_over.contains(&&*table) {
                self.search(&format!("SELECT * FROM \"{table}\""), [], &mut found)?;
            }
        }
        Ok(found)
    }

    /// The folders of the entries whose tokens are revoked, which can never play again.
    pub(crate) fn orphaned_entry_folders(&self) -> Result<Vec<String>> {
        let sql = "SELECT folder FROM entries JOIN tokens ON tokens.id = token
                   WHERE revoked AND folder NOT NULL";
        self.column(sql, [])
    }

    pub(crate) fn forget_entry_folders(&self, folders: &[String]) -> Result<()> {
        let sql =
            "UPDATE entries SET folder = NULL WHERE folder IN (SELECT value FROM json_each(?))";
        self.execute(sql, [to_json(&folders)?])
    }

    /// Hides a tournament from readers, so that it can be erased.
    pub(crate) fn hide(&self, id: TournamentId) -> Result<()> {
        self.execute("DELETE FROM opened_brains WHERE tournament = ?", [id])?;
        let sql = "UPDATE tournaments SET state = ?, finish_order = NULL WHERE id = ?";
        self.execute(sql, params![TournamentState::Removing.to_string(), id])
    }

    /// The tournaments that are being imported or removed, or whose import or removal was
    /// interrupted.
    pub(crate) fn hidden_tournaments(&self) -> Result<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments WHERE NOT visible";
        self.column(sql, [])
    }

    /// Erases all hidden tournaments at start-up. No transaction may be open.
    pub(crate) fn erase_hidden(&self) -> Result<()> {
        for id in self.hidden_tournaments()? {
            let mut is_gone = false;
            while !is_gone {
                self.begin()?;
                for _ in 0..STEPS_AT_ONCE {
                    is_gone = is_gone || self.erase_some(id)?;
                }
                self.commit()?;
            }
        }
        Ok(())
    }

    /// Deletes some rows of a hidden tournament, and says whether it is gone.
    pub(crate) fn erase_some(&self, id: TournamentId) -> Result<bool> {
        let deletion = |table: &str, key: &str| {
            format!(
                "DELETE FROM {table} WHERE ({key}) IN
                     (SELECT {key} FROM {table} WHERE tournament = ? LIMIT {STEP})"
            )
        };
        for table in GAMES {
            let sql = deletion(table, "rowid") + " RETURNING id";
            let games: Vec<u64> = self.column(&sql, [id])?;
            if !games.is_empty() {
                for part in GAME_PARTS {
                    let sql = format!(
                        "DELETE FROM {part} WHERE game IN (SELECT value FROM json_each(?))"
                    );
                    self.execute(&sql, [to_json(&games)?])?;
                }
                return Ok(false);
            }
        }
        for (table, key) in CHILD_TABLES {
            if self.count_changes(&deletion(table, key), [id])? > 0 {
                return Ok(false);
            }
        }
        self.execute("DELETE FROM tournaments WHERE id = ?", [id])?;
        Ok(true)
    }

    /// Deletes the fingerprints that begin with this byte and whose games are gone.
    pub(crate) fn erase_fingerprints(&self, first: u8) -> Result<()> {
        let mut last = [u8::MAX; size_of::<super::Fingerprint>()];
        last[0] = first;
        let sql = "DELETE FROM fingerprints WHERE fingerprint BETWEEN ? AND ?
                   AND NOT EXISTS (SELECT 1 FROM games WHERE id = game)";
        self.execute(sql, params![[first], last])
    }

    fn count_of(&self, pragma: &str) -> Result<u64> {
        Ok(self.0.pragma_query_value(None, pragma, |row| row.get(0))?)
    }

    /// Cuts some free pages off the file, and returns their bytes. 0 means that none are left.
    pub(crate) fn shrink_some(&self) -> Result<u64> {
        let before = self.count_of("page_count")?;
        let sql = format!("PRAGMA incremental_vacuum({STEP})");
        self.each(&sql, [], |_| Ok(()))?;
        Ok(before.saturating_sub(self.count_of("page_count")?) * self.count_of("page_size")?)
    }

    /// Checkpoints and truncates the write-ahead log. The database file shrinks only then. No
    /// transaction may be open. If a slow reader is in the way, SQLite finishes the checkpoint
    /// later.
    pub(crate) fn empty_log(&self) -> Result<()> {
        self.0.busy_timeout(Duration::from_millis(200))?;
        let emptied = self.each("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        self.0.busy_timeout(BUSY_TIMEOUT)?;
        emptied
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_with_a_tournament_column_is_erased() {
        let store = Store::in_memory().unwrap();
        let erased = [&CHILD_TABLES.map(|(table, _)| table)[..], &GAMES].concat();
        for table in store.tables().unwrap() {
            let sql = "SELECT 1 FROM pragma_table_info(?) WHERE name = 'tournament'";
            let has_column = store.one(sql, [&table], |_| Ok(())).unwrap().is_some();
            assert_eq!(has_column, erased.contains(&&*table), "{table}");
        }
    }

    #[test]
    fn an_annulled_game_keeps_every_column() {
        let store = Store::in_memory().unwrap();
        let [games, annulled] = GAMES.map(|table| {
            let sql = "SELECT name || ' ' || type FROM pragma_table_info(?) ORDER BY cid";
            let columns = store.all(sql, [table], |row| Ok(row.get::<_, String>(0)?));
            columns.unwrap()
        });
        assert_eq!(annulled[1..], games);
    }

    #[test]
    fn a_new_table_keeps_the_files_that_it_names() {
        let store = Store::in_memory().unwrap();
        let [in_text, in_blob] = ["a", "b"].map(|digit| digit.repeat(64));
        store
            .execute("CREATE TABLE novel (n INTEGER, t TEXT, b BLOB)", [])
            .unwrap();
        let row = (
            format!("[\"{in_text}\"]"),
            format!("@{in_blob}2").into_bytes(),
        );
        store
            .execute("INSERT INTO novel VALUES (1, ?, ?)", row)
            .unwrap();
        let found = store.digests_outside(&HashSet::new()).unwrap();
        assert!(found.contains(&in_text) && found.contains(&in_blob));
    }
}
