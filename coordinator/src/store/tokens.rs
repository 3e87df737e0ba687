//! Tokens, of which only hashes are kept.

use matchfarm_proto::v1;
use rusqlite::params;

use super::{Store, from_json, to_json};
use crate::access::Role;
use crate::error::Result;

impl Store {
    /// Every entrant's token, also those that are revoked, and those of teams and their members.
    pub(crate) fn entrant_tokens(&self) -> Result<Vec<v1::Token>> {
        let tokens = self.tokens()?.into_iter().map(|(token, _)| token);
        let is_entrants = |it: &v1::Token| it.role.parse() == Ok(Role::Entrant);
        Ok(tokens.filter(is_entrants).collect())
    }

    /// The valid tokens to which uploads belong: a team's, and not those of its members.
    pub(crate) fn uploading_tokens(&self) -> Result<Vec<v1::Token>> {
        let mut tokens = self.entrant_tokens()?;
        tokens.retain(|it| !it.revoked && it.team.is_none());
        Ok(tokens)
    }

    /// Stores a token. Without a name it is called after its role and id. A taken name gets `-2`
    /// added.
    pub(crate) fn insert_token(
        &self,
        name: Option<&str>,
        role: &str,
        hash: &str,
        now_ms: i64,
    ) -> Result<v1::Token> {
        let sql = "INSERT INTO tokens (name, role, hash, created_at_ms) VALUES ('', ?, ?, ?)";
        self.execute(sql, params![role, hash, now_ms])?;
        let id = self.0.last_insert_rowid() as u64;
        let mut name = name.map_or_else(|| format!("{role}-{id}"), str::to_owned);
        while self.has_valid_token(&name)? {
            name.push_str("-2");
        }
        self.execute("UPDATE tokens SET name = ? WHERE id = ?", params![name, id])?;
        Ok(v1::Token {
            id,
            name,
            role: role.to_owned(),
            created_at_ms: now_ms,
            ..v1::Token::default()
        })
    }

    /// Stores an entrant's team and IDs.
    pub(crate) fn save_student(&self, token: &v1::Token) -> Result<()> {
        let ids = Vec::from_iter(token.ids.iter().map(|it| (&it.name, &it.value)));
        let sql = "UPDATE tokens SET team = ?, ids = ? WHERE id = ?";
        self.execute(sql, params![token.team_id, to_json(&ids)?, token.id])
    }

    /// Gives an entrant's token what revoked tokens of the same name have in open tournaments that
    /// have not ended, and in their finals. Another course-site ID means another person. Returns
    /// the number of uploads.
    pub(crate) fn take_over_uploads(&self, token: u64) -> Result<u64> {
        const INHERITED: &str = "
            token IN (SELECT old.id FROM tokens AS old JOIN tokens AS new USING (name, role)
                WHERE new.id = ?1 AND old.revoked
                    AND coalesce(old.ids ->> '$[0][1]' = new.ids ->> '$[0][1]', true))
            AND tournament IN (SELECT id FROM tournaments
                WHERE coalesce(extras ->> '$.uploads.league', id) IN (SELECT id FROM tournaments
                    WHERE state IN ('running', 'paused') AND extras ->> '$.open'))";
        for table in ["extensions", "enrolments"] {
            let sql = format!("UPDATE OR IGNORE {table} SET token = ?1 WHERE {INHERITED}");
            self.execute(&sql, [token])?;
        }
        // The address of a brain that dials in belongs to the old token.
        let sql = format!(
            "UPDATE entries SET token = ?1 WHERE {INHERITED} AND definition -> '$.source.remote' IS NULL"
        );
        self.execute(&sql, [token])?;
        Ok(self.0.changes())
    }

    pub(crate) fn find_team(&self, name: &str) -> Result<Option<u64>> {
        let sql = "SELECT id FROM tokens
                   WHERE name = ? AND NOT revoked AND id IN (SELECT team FROM tokens)";
        self.value(sql, [name])
    }

    pub(crate) fn has_valid_token(&self, name: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM tokens WHERE name = ? AND NOT revoked";
        self.exists(sql, [name])
    }

    /// Each token with its hash, oldest first.
    pub(crate) fn tokens(&self) -> Result<Vec<(v1::Token, String)>> {
        let sql = "SELECT id, name, role, created_at_ms, revoked, hash, team,
                (SELECT name FROM tokens WHERE id = own.team), ids
            FROM tokens AS own ORDER BY id";
        self.all(sql, [], |row| {
            let (id, name, role, created_at_ms, revoked, hash, team_id, team, ids) =
                row.try_into()?;
            let ids: String = ids;
            let ids = from_json::<Vec<_>>(&ids)?.into_iter();
            let token = v1::Token {
                id,
                name,
                role,
                created_at_ms,
                revoked,
                team_id,
                team,
                ids: ids
                    .map(|(name, value)| v1::Setting { name, value })
                    .collect(),
            };
            Ok((token, hash))
        })
    }

    /// Revoking a team revokes its members.
    pub(crate) fn revoke_token(&self, id: u64) -> Result<()> {
        self.execute("UPDATE tokens SET revoked = 1 WHERE ? IN (id, team)", [id])
    }
}
