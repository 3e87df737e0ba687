//! Open tournaments: their entrants' deadlines, and which uploads are late.

use matchfarm_proto::v1;
use rusqlite::params;

use crate::error::Result;
use crate::store::{Store, TournamentHeader, TournamentId};

impl TournamentHeader {
    /// The open tournament whose uploads play here: this one, or the league that it concludes.
    pub(crate) fn uploads_of(&self) -> Option<TournamentId> {
        self.extras
            .open
            .then_some(self.id)
            .or(self.extras.uploads.league)
    }
}

impl Store {
    /// The tournaments that take uploads, or took them, newest first.
    pub(crate) fn open_headers(&self) -> Result<Vec<TournamentHeader>> {
        self.select_headers("WHERE visible AND extras ->> '$.open' ORDER BY id DESC", [])
    }

    /// The extensions of valid tokens.
    pub(crate) fn extensions(&self, id: TournamentId) -> Result<Vec<v1::Extension>> {
        let sql = "SELECT token, until_ms FROM extensions JOIN tokens ON tokens.id = token
                   WHERE tournament = ? AND NOT revoked";
        self.all(sql, [id], |row| {
            let (token_id, until_ms) = row.try_into()?;
            Ok(v1::Extension { token_id, until_ms })
        })
    }

    /// When the latest of those ends.
    pub(crate) fn last_extension(&self, id: TournamentId) -> Result<Option<i64>> {
        Ok(self.extensions(id)?.iter().map(|it| it.until_ms).max())
    }

    pub(crate) fn set_extension(
        &self,
        id: TournamentId,
        token: u64,
        until_ms: Option<i64>,
    ) -> Result<()> {
        match until_ms {
            Some(until) => self.execute(
                "REPLACE INTO extensions VALUES (?, ?, ?)",
                params![id, token, until],
            ),
            None => self.execute(
                "DELETE FROM extensions WHERE (tournament, token) = (?, ?)",
                [id, token],
            ),
        }
    }

    /// Marks the uploads of one token, or of all, as late or on time.
    pub(crate) fn mark_late(&self, header: &TournamentHeader, token: Option<u64>) -> Result<()> {
        let sql = "UPDATE entries SET late = ?2 NOT NULL AND uploaded_at_ms > ?2 AND NOT EXISTS
                (SELECT 1 FROM extensions WHERE tournament = ?1 AND token = entries.token
                    AND uploaded_at_ms <= until_ms)
            WHERE tournament = ?1 AND (?3 IS NULL OR token = ?3)";
        self.execute(sql, params![header.id, header.extras.deadline, token])
    }

    /// How many uploads that were on time still wait for their reports.
    pub(crate) fn awaited_checks(&self, id: TournamentId) -> Result<u64> {
        let sql = "SELECT count(*) FROM entries JOIN tokens ON tokens.id = token
                   WHERE tournament = ? AND state = 'waiting' AND NOT late AND NOT revoked";
        Ok(self.value(sql, [id])?.unwrap_or(0))
    }
}
