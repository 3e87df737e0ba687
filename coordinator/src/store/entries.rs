//! Entrants' uploads, and the brains of tournaments that came from them.

use matchfarm_core::brains::brain::{Brain, ShippedFile};
use matchfarm_proto::{EntryState, StepStatus, v1};
use prost::Message;
use rusqlite::{Params, Row, params};

use super::{Store, TournamentId, from_json, to_json};
use crate::error::{Error, Result};

/// An upload whose files are still kept.
pub(crate) struct StoredEntry {
    pub id: u64,
    pub token: u64,
    pub game: String,
    pub folder: String,
    pub brain: Brain,
    /// The open tournament that it was uploaded for.
    pub tournament: Option<TournamentId>,
}

/// What is stored of an upload besides its brain.
pub(crate) struct EntryDetails {
    pub label: String,
    pub warnings: Vec<String>,
    /// The files as they were sent. Empty if they are the brain's.
    pub originals: Vec<ShippedFile>,
    pub sender: Option<String>,
}

/// How many of an entrant's passing uploads for an open tournament keep their files, since an
/// extension or a new deadline may choose another of them.
const PASSED_KEPT: usize = 3;

const LISTING: &str = "
    SELECT entries.id, token, name, game, protocol, label, size, uploaded_at_ms, state, cause,
        entries.id IN current_entries, tournament,
        (SELECT name FROM tournaments WHERE id = tournament), late,
        folder NOT NULL AND definition -> '$.source.remote' IS NULL, sender,
        definition -> '$.source.remote' NOT NULL
    FROM entries JOIN tokens ON tokens.id = token";

/// Each token's latest passing entry for each bare game, apart from brains that dial in.
const LATEST_UPLOADS: &str = "
    SELECT max(id) FROM entries
    WHERE state = 'passed' AND tournament IS NULL AND definition -> '$.source.remote' IS NULL
    GROUP BY token, game";

/// The `FROM` clause for the games of the token `?1`, and its place in each: a seat in a referee's
/// game, and otherwise the index of a side. In a league they are those of all its versions.
const OWN_GAMES: &str = "
    enrolments JOIN entrants AS enrolled USING (tournament, number)
    JOIN entrants AS own ON (own.name, own.tournament) = (enrolled.name, enrolled.tournament)
    JOIN games ON games.tournament = enrolments.tournament
    LEFT JOIN referee_seats ON first < 0 AND game = games.id AND brain = own.number
    WHERE token = ?1 AND (own.number IN (first, second) OR seat NOT NULL)
        AND (SELECT visible FROM tournaments WHERE id = enrolments.tournament)";
const OWN_PLACE: &str = "coalesce(seat, own.number != first)";

fn read_entry(row: &Row<'_>) -> Result<v1::Entry> {
    Ok(v1::Entry {
        id: row.get(0)?,
        token_id: row.get(1)?,
        entrant: row.get(2)?,
        game: row.get(3)?,
        protocol: row.get(4)?,
        label: row.get(5)?,
        size: row.get(6)?,
        uploaded_at_ms: row.get(7)?,
        state: row.get(8)?,
        cause: row.get(9)?,
        current: row.get(10)?,
        report: None,
        tournament_id: row.get(11)?,
        tournament_name: row.get(12)?,
        late: row.get(13)?,
        has_files: row.get(14)?,
        sender: row.get(15)?,
        dialled_in: row.get(16)?,
    })
}

/// Clamps an id to SQLite's signed integers. No row has a larger id.
fn row_id(id: u64) -> i64 {
    i64::try_from(id).unwrap_or(i64::MAX)
}

impl Store {
    /// Stores an entry as waiting for its check, and returns its number.
    pub(crate) fn insert_entry(
        &self,
        entry: &StoredEntry,
        details: &EntryDetails,
        now_ms: i64,
    ) -> Result<u64> {
        let brain = &entry.brain;
        let size: u64 = brain.files().iter().map(|file| file.size).sum();
        let (protocol, definition) = (brain.protocol.to_string(), to_json(brain)?);
        let warnings = to_json(&details.warnings)?;
        self.execute(
            "INSERT INTO entries
                 (token, game, protocol, label, size, uploaded_at_ms, folder, definition, warnings,
                  tournament, originals, sender, state)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'waiting')",
            params![
                entry.token,
                entry.game,
                protocol,
                details.label,
                size,
                now_ms,
                entry.folder,
                definition,
                warnings,
                entry.tournament,
                to_json(&details.originals)?,
                details.sender
            ],
        )?;
        Ok(self.0.last_insert_rowid() as u64)
    }

    pub(crate) fn report_on_entry(&self, id: u64, report: &v1::CheckReport) -> Result<()> {
        let state = match report.passed {
            true => EntryState::Passed,
            false => EntryState::Failed,
        };
        let has_failed = |step: &&v1::CheckStep| step.status() == Some(StepStatus::Failed);
        let failure = report.steps.iter().find(has_failed);
        let cause = failure.map(|step| format!("{:.300}", step.detail));
        let sql = "UPDATE entries SET state = ?, cause = ?, report = ? WHERE id = ?";
        self.execute(sql, (state.to_string(), cause, report.encode_to_vec(), id))
    }

    pub(crate) fn give_up_entry(&self, id: u64, cause: &str) -> Result<()> {
        let sql = "UPDATE entries SET state = 'unchecked', cause = ? WHERE id = ?";
        self.execute(sql, params![cause, id])
    }

    /// One token's entries, or those of all valid tokens, newest first. With `latest`, only each
    /// token's newest entry and its current one for each game or open tournament.
    pub(crate) fn entries(&self, token: Option<u64>, latest: bool) -> Result<Vec<v1::Entry>> {
        let sql = format!(
            "{LISTING} WHERE NOT revoked AND (?1 IS NULL OR token = ?1) AND (NOT ?2
                 OR entries.id IN current_entries
                 OR entries.id IN (SELECT max(id) FROM entries GROUP BY token, game, tournament))
             ORDER BY entries.id DESC"
        );
        self.all(&sql, params![token, latest], read_entry)
    }

    /// One entry, with its report.
    pub(crate) fn entry(&self, id: u64) -> Result<Option<v1::Entry>> {
        let sql = format!("{LISTING} WHERE entries.id = ?");
        let Some(mut entry) = self.all(&sql, [row_id(id)], read_entry)?.pop() else {
            return Ok(None);
        };
        let sql = "SELECT report, warnings FROM entries WHERE id = ? AND report NOT NULL";
        let stored: Option<(Vec<u8>, String)> = self.one(sql, [id], |row| row.try_into())?;
        if let Some((bytes, warnings)) = stored {
            let mut report = v1::CheckReport::decode(&*bytes).map_err(Error::damaged)?;
            let of_upload: Vec<String> = from_json(&warnings)?;
            report.warnings.splice(..0, of_upload);
            entry.report = Some(report);
        }
        Ok(Some(entry))
    }

    fn stored_entries(&self, condition: &str, params: impl Params) -> Result<Vec<StoredEntry>> {
        let sql = format!(
            "SELECT entries.id, token, game, folder, definition, tournament
             FROM entries JOIN tokens ON tokens.id = token
             WHERE NOT revoked AND {condition} ORDER BY entries.id"
        );
        self.all(&sql, params, |row| {
            Ok(StoredEntry {
                id: row.get(0)?,
                token: row.get(1)?,
                game: row.get(2)?,
                folder: row.get(3)?,
                brain: from_json(&row.get::<_, String>(4)?)?,
                tournament: row.get(5)?,
            })
        })
    }

    /// The entries of valid tokens that wait for their check, oldest first.
    pub(crate) fn pending_entries(&self) -> Result<Vec<StoredEntry>> {
        self.stored_entries("state = 'waiting'", [])
    }

    /// Each valid token's latest passing entry for the game.
    pub(crate) fn current_entries(&self, game: &str) -> Result<Vec<StoredEntry>> {
        let condition = "game = ? AND tournament IS NULL AND entries.id IN current_entries";
        self.stored_entries(condition, [game])
    }

    /// Like [`Self::current_entries`], for a tournament that takes no brains that dial in.
    pub(crate) fn current_uploads(&self, game: &str) -> Result<Vec<StoredEntry>> {
        self.stored_entries(
            &format!("game = ? AND entries.id IN ({LATEST_UPLOADS})"),
            [game],
        )
    }

    pub(crate) fn entry_brain(&self, id: u64) -> Result<Option<Brain>> {
        let sql = "SELECT definition FROM entries WHERE id = ?";
        let definition: Option<String> = self.value(sql, [id])?;
        definition.map(|it| from_json(&it)).transpose()
    }

    /// The uploads for an open tournament that should play there, and are not among its brains yet.
    pub(crate) fn entries_due(&self, id: TournamentId) -> Result<Vec<StoredEntry>> {
        let condition = "tournament = ? AND NOT entered AND entries.id IN current_entries";
        self.stored_entries(condition, [id])
    }

    /// For each entrant without a brain in an open tournament: the latest upload that passed and
    /// is on time.
    pub(crate) fn entries_left_out(&self, id: TournamentId) -> Result<Vec<StoredEntry>> {
        let condition = "entries.id IN (SELECT max(id) FROM entries
                WHERE tournament = ?1 AND state = 'passed' AND NOT late AND folder NOT NULL GROUP BY token)
            AND token NOT IN (SELECT token FROM enrolments WHERE tournament = ?1)";
        self.stored_entries(condition, [id])
    }

    /// Records that an upload has become one of its open tournament's brains.
    pub(crate) fn mark_entered(&self, entry: u64) -> Result<()> {
        self.execute("UPDATE entries SET entered = 1 WHERE id = ?", [entry])
    }

    /// Fails an upload that passed its check, but that its league refuses.
    pub(crate) fn keep_out(&self, id: u64, cause: &str) -> Result<()> {
        let sql = "UPDATE entries SET state = 'failed', cause = ? WHERE id = ?";
        self.execute(sql, params![cause, id])
    }

    /// An entry's folder and its files as they were sent, if they are still kept.
    pub(crate) fn sent_files(&self, id: u64) -> Result<Option<(String, Vec<ShippedFile>)>> {
        let sql =
            "SELECT folder, originals, definition FROM entries WHERE id = ? AND folder NOT NULL";
        let row: Option<(String, String, String)> =
            self.one(sql, [row_id(id)], |row| row.try_into())?;
        let Some((folder, originals, brain)) = row else {
            return Ok(None);
        };
        let mut files: Vec<ShippedFile> = from_json(&originals)?;
        if files.is_empty() {
            files = from_json::<Brain>(&brain)?.files().to_vec();
        }
        Ok(Some((folder, files)))
    }

    /// Detaches the folders of a token's entries that can no longer play, and returns them for
    /// deletion. It deletes the rows of those entries too, except among the token's `listed`
    /// newest. For an open tournament, the newest upload and the newest on time stay to be graded,
    /// even if they failed.
    pub(crate) fn retire_entries(&self, token: u64, listed: usize) -> Result<Vec<String>> {
        const LATER: &str = "token = ?1 AND tournament = entries.tournament AND id > entries.id
            AND late <= entries.late";
        let spent = format!(
            "token = ?1 AND state != 'waiting' AND id NOT IN current_entries
             AND id NOT IN ({LATEST_UPLOADS})
             AND (tournament IS NULL OR EXISTS (SELECT 1 FROM entries AS later WHERE {LATER})
                 AND (state != 'passed' OR {PASSED_KEPT} <=
                     (SELECT count(*) FROM entries AS later WHERE {LATER} AND state = 'passed')))"
        );
        let sql = format!("SELECT folder FROM entries WHERE {spent} AND folder NOT NULL");
        let folders = self.column(&sql, [token])?;
        let sql = format!("UPDATE entries SET folder = NULL WHERE {spent} AND folder NOT NULL");
        self.execute(&sql, [token])?;
        let sql = format!(
            "DELETE FROM entries WHERE {spent} AND id NOT IN
                 (SELECT id FROM entries WHERE token = ?1 ORDER BY id DESC LIMIT ?2)"
        );
        self.execute(&sql, params![token, listed])?;
        Ok(folders)
    }

    /// The folders that entries refer to.
    pub(crate) fn entry_folders(&self) -> Result<Vec<String>> {
        let sql = "SELECT folder FROM entries WHERE folder NOT NULL";
        self.column(sql, [])
    }

    pub(crate) fn enrol(&self, token: u64, tournament: TournamentId, number: usize) -> Result<()> {
        let sql = "INSERT INTO enrolments VALUES (?, ?, ?)";
        self.execute(sql, params![token, tournament, number])
    }

    /// The places that the token's entry had in a game, as [`OWN_GAMES`] counts them.
    pub(crate) fn own_places(&self, token: u64, game: u64) -> Result<Vec<usize>> {
        let sql = format!("SELECT {OWN_PLACE} FROM {OWN_GAMES} AND games.id = ?2");
        self.column(&sql, [token, game])
    }

    /// The ids of the token's games below `before`, newest first, each with its first place there.
    pub(crate) fn own_games(
        &self,
        token: u64,
        before: u64,
        limit: u32,
    ) -> Result<Vec<(u64, usize)>> {
        let sql = format!(
            "SELECT games.id, min({OWN_PLACE}) FROM {OWN_GAMES} AND games.id < ?2
             GROUP BY games.id ORDER BY games.id DESC LIMIT ?3"
        );
        self.all(&sql, params![token, row_id(before), limit], |row| {
            Ok(row.try_into()?)
        })
    }
}
