//! Tournaments, their entrants and their origins.

pub(super) mod human;
mod league;
mod open;
pub(super) mod rules;
pub(super) mod standings;
mod tuning;
pub(super) mod warnings;

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::suggest;
use matchfarm_core::tournament::Tournament;
use matchfarm_core::tournament::formats::HUMAN;
use matchfarm_core::tournament::ratings::ladder::Rating;
use matchfarm_proto::{TournamentState, v1};
use prost::Message;
use rusqlite::{Params, Row, params};

use super::{Setting, Store, from_json, from_word, to_json};
use crate::cause::Cause;
use crate::error::{Error, Result};

pub(crate) type TournamentId = u64;

/// Tournaments that hold people's games get ids above this, so that the listed ids have no gaps.
const HUMAN_NUMBERS: TournamentId = 1_000_000_000;

/// A tournament's row in the `tournaments` table: its settings, state and progress.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TournamentHeader {
    pub id: TournamentId,
    pub uuid: String,
    /// Its `brains` are empty. Each brain is stored as an [`Entrant`].
    pub definition: Tournament,
    pub extras: Extras,
    pub state: TournamentState,
    pub pause_cause: Option<Cause>,
    /// The entrants have their final names and their ratings, so the first draw may be made.
    pub seeded: bool,
    /// The number of corrections so far. Each ticket carries the value from when it was granted.
    pub attempt: u32,
    pub games_played: u64,
    pub games_total: Option<u64>,
    /// Why no game is being played although the tournament is running.
    pub waiting: Option<String>,
    pub expected_end_ms: Option<i64>,
    pub created_at_ms: i64,
    pub finish_order: Option<u64>,
}

impl TournamentHeader {
    /// What a tournament's row would hold if it were created now.
    pub(crate) fn unstored(definition: Tournament, now_ms: i64) -> Self {
        Self {
            id: 0,
            uuid: String::new(),
            definition,
            extras: Extras::default(),
            state: TournamentState::Running,
            pause_cause: None,
            seeded: false,
            attempt: 0,
            games_played: 0,
            games_total: None,
            waiting: None,
            expected_end_ms: None,
            created_at_ms: now_ms,
            finish_order: None,
        }
    }
}

/// One brain of a tournament, with what has been learnt of it and done to it there.
#[derive(Debug, Clone)]
pub(crate) struct Entrant {
    pub brain: Brain,
    pub rating: Option<Rating>,
    pub withdrawn_stage: Option<u32>,
    /// Tickets from an earlier attempt are void for this brain, since a correction touched it.
    pub since_attempt: u32,
    /// For a program that is installed on the workers: its digest, and the first worker that ran
    /// it.
    pub engine: Option<(String, String)>,
    /// The name that it first gave in a handshake.
    pub given_name: Option<String>,
}

impl From<Brain> for Entrant {
    fn from(brain: Brain) -> Self {
        Self {
            brain,
            rating: None,
            withdrawn_stage: None,
            since_attempt: 0,
            engine: None,
            given_name: None,
        }
    }
}

const HEADER: &str =
    "SELECT id, uuid, definition, state, pause_cause, seeded, attempt, games_played,
    games_total, waiting, expected_end_ms, created_at_ms, finish_order, pause_detail, extras
    FROM tournaments";

fn read_header(row: &Row<'_>) -> Result<TournamentHeader> {
    let (public, detail): (Option<String>, _) = (row.get(4)?, row.get(13)?);
    Ok(TournamentHeader {
        id: row.get(0)?,
        uuid: row.get(1)?,
        definition: from_json(&row.get::<_, String>(2)?)?,
        extras: from_json(&row.get::<_, String>(14)?)?,
        state: from_word(&row.get::<_, String>(3)?)?,
        pause_cause: public.map(|public| Cause { public, detail }),
        seeded: row.get(5)?,
        attempt: row.get(6)?,
        games_played: row.get(7)?,
        games_total: row.get(8)?,
        waiting: row.get(9)?,
        expected_end_ms: row.get(10)?,
        created_at_ms: row.get(11)?,
        finish_order: row.get(12)?,
    })
}

impl Store {
    pub(crate) fn insert_tournament(
        &self,
        uuid: &str,
        mut tournament: Tournament,
        state: TournamentState,
        now_ms: i64,
    ) -> Result<TournamentId> {
        let brains = std::mem::take(&mut tournament.brains);
        self.keep_rules(&tournament.conditions.game)?;
        let is_listed = tournament.format != HUMAN;
        let (counter, base) = match is_listed {
            true => (Setting::LastTournament, 0),
            false => (Setting::LastHumanTournament, HUMAN_NUMBERS),
        };
        let id = self.counter(counter)?.max(base) + 1;
        self.set(counter, Some(&id.to_string()))?;
        let (name, definition) = (&tournament.name, to_json(&tournament)?);
        let state = state.to_string();
        self.execute(
            "INSERT INTO tournaments (id, uuid, name, definition, state, listed, created_at_ms)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![id, uuid, name, definition, state, is_listed, now_ms],
        )?;
        for (number, brain) in (0..).zip(brains) {
            self.save_entrant(id, number, &brain.into())?;
        }
        Ok(id)
    }

    /// Writes the parts of a header that change while the tournament runs.
    pub(crate) fn save_header(&self, header: &TournamentHeader) -> Result<()> {
        let cause = header.pause_cause.as_ref();
        self.execute(
            "UPDATE tournaments SET state = ?, pause_cause = ?, pause_detail = ?, seeded = ?,
                 attempt = ?, games_played = ?, games_total = ?, waiting = ?, expected_end_ms = ?
             WHERE id = ?",
            params![
                header.state.to_string(),
                cause.map(|cause| &cause.public),
                cause.map(|cause| &cause.detail),
                header.seeded,
                header.attempt,
                header.games_played,
                header.games_total,
                header.waiting,
                header.expected_end_ms,
                header.id,
            ],
        )
    }

    /// Writes the settings again, after an amendment.
    pub(crate) fn save_definition(&self, header: &TournamentHeader) -> Result<()> {
        let sql = "UPDATE tournaments SET definition = ?, extras = ? WHERE id = ?";
        let (definition, extras) = (to_json(&header.definition)?, to_json(&header.extras)?);
        self.execute(sql, params![definition, extras, header.id])
    }

    /// Records when the tournament first finished, which fixes its position in the ladder's
    /// history.
    pub(crate) fn mark_finished(&self, id: TournamentId, now_ms: i64) -> Result<()> {
        self.execute(
            "UPDATE tournaments SET finished_at_ms = ?,
                 finish_order = (SELECT coalesce(max(finish_order), 0) + 1 FROM finished_tournaments)
             WHERE id = ? AND finish_order IS NULL",
            params![now_ms, id],
        )
    }

    /// The headers that `clauses` select. They follow the query's `FROM` clause.
    fn select_headers(&self, clauses: &str, params: impl Params) -> Result<Vec<TournamentHeader>> {
        self.all(&format!("{HEADER} {clauses}"), params, read_header)
    }

    pub(crate) fn header(&self, id: TournamentId) -> Result<TournamentHeader> {
        let found = self.select_headers("WHERE id = ?", [id])?.pop();
        found.ok_or_else(|| Error::NotFound(format!("there is no tournament {id}")))
    }

    /// The listed tournaments, newest first.
    pub(crate) fn headers(&self) -> Result<Vec<TournamentHeader>> {
        self.select_headers("WHERE visible AND listed ORDER BY id DESC", [])
    }

    /// Like [`Self::headers`], but with the tournaments that hold people's games too.
    pub(crate) fn archive_headers(&self) -> Result<Vec<TournamentHeader>> {
        self.select_headers("WHERE visible ORDER BY id DESC", [])
    }

    /// The running and paused tournaments, newest first.
    pub(crate) fn active_headers(&self) -> Result<Vec<TournamentHeader>> {
        let clauses = "WHERE state IN ('running', 'paused') AND listed ORDER BY id DESC";
        self.select_headers(clauses, [])
    }

    /// A page of the finished and stopped tournaments, newest first, and their total number.
    pub(crate) fn ended_headers(
        &self,
        offset: u32,
        limit: u32,
    ) -> Result<(Vec<TournamentHeader>, u64)> {
        let ended = "WHERE state IN ('finished', 'stopped') AND listed";
        let clauses = format!("{ended} ORDER BY id DESC LIMIT ? OFFSET ?");
        let page = self.select_headers(&clauses, [limit, offset])?;
        let sql = format!("SELECT count(*) FROM tournaments {ended}");
        Ok((page, self.value(&sql, [])?.unwrap_or(0)))
    }

    /// The tournaments that have ever finished, in that order, from `finish_order` on.
    pub(crate) fn finished_since(&self, finish_order: u64) -> Result<Vec<TournamentHeader>> {
        let clauses = "WHERE finish_order >= ? ORDER BY finish_order";
        self.select_headers(clauses, [finish_order])
    }

    pub(crate) fn tournaments_in(&self, state: TournamentState) -> Result<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments WHERE state = ? ORDER BY id";
        self.column(sql, [state.to_string()])
    }

    /// Finds a tournament by its number, or else the newest of that name. No text means the newest.
    pub(crate) fn find_tournament(&self, text: &str) -> Result<TournamentHeader> {
        let number = text.trim().trim_start_matches('#').parse::<i64>().ok();
        let clauses = "WHERE (id = ?1 OR name = ?2 OR ?2 = '' AND listed) AND visible
                       ORDER BY id IS ?1 DESC, id DESC LIMIT 1";
        if let Some(header) = self.select_headers(clauses, params![number, text])?.pop() {
            return Ok(header);
        }
        let sql = "SELECT name FROM tournaments WHERE visible GROUP BY name ORDER BY max(id) DESC";
        let names: Vec<String> = self.column(sql, [])?;
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        Err(Error::NotFound(match text {
            "" => "there are no tournaments yet; start one with `matchfarm run`".to_owned(),
            _ if number.is_some() => {
                format!("there is no tournament {text}; `matchfarm status` lists them")
            }
            _ => format!(
                "there is no tournament {text:?}; {}",
                suggest::hint(text, &names)
            ),
        }))
    }

    pub(crate) fn save_entrant(
        &self,
        id: TournamentId,
        number: u32,
        entrant: &Entrant,
    ) -> Result<()> {
        let (digest, worker) = entrant.engine.clone().unzip();
        self.execute(
            "REPLACE INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                id,
                number,
                entrant.brain.name,
                to_json(&entrant.brain)?,
                entrant.rating.map(|stored| stored.rating),
                entrant.rating.map(|stored| stored.deviation),
                entrant.withdrawn_stage,
                entrant.since_attempt,
                digest,
                worker,
                entrant.given_name,
            ],
        )
    }

    pub(crate) fn entrants(&self, id: TournamentId) -> Result<Vec<Entrant>> {
        let sql =
            "SELECT definition, rating, deviation, withdrawn_stage, since_attempt, engine_digest,
                       engine_worker, given_name FROM entrants WHERE tournament = ? ORDER BY number";
        self.all(sql, [id], |row| {
            let rating = Option::zip(row.get(1)?, row.get(2)?);
            Ok(Entrant {
                brain: from_json(&row.get::<_, String>(0)?)?,
                rating: rating.map(|(rating, deviation)| Rating { rating, deviation }),
                withdrawn_stage: row.get(3)?,
                since_attempt: row.get(4)?,
                engine: Option::zip(row.get(5)?, row.get(6)?),
                given_name: row.get(7)?,
            })
        })
    }

    /// The names of the brains in one tournament, or in all.
    pub(crate) fn brain_names(&self, id: Option<TournamentId>) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT name FROM entrants WHERE tournament BETWEEN ? AND ?";
        let range = [id.unwrap_or(0), id.unwrap_or(i64::MAX as u64)];
        self.column(sql, range)
    }

    /// Whether a brain has entered this tournament, or any.
    pub(crate) fn has_brain(&self, name: &str, id: Option<TournamentId>) -> Result<bool> {
        let sql = "SELECT 1 FROM entrants WHERE name = ?1 AND (?2 IS NULL OR tournament = ?2)";
        self.exists(sql, params![name, id])
    }

    pub(crate) fn save_origin(&self, id: TournamentId, origin: &v1::Origin) -> Result<()> {
        let row = params![id, origin.encode_to_vec()];
        self.execute("REPLACE INTO origins VALUES (?, ?)", row)
    }

    pub(crate) fn origin(&self, id: TournamentId) -> Result<Option<v1::Origin>> {
        let sql = "SELECT origin FROM origins WHERE tournament = ?";
        let bytes: Option<Vec<u8>> = self.value(sql, [id])?;
        let origin = bytes.map(|bytes| v1::Origin::decode(&*bytes));
        origin.transpose().map_err(Error::damaged)
    }
}
