//! The brains that are open for play, and the tournaments that hold people's games.

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::tournament::formats::{HUMAN, IMPORTED};
use matchfarm_proto::v1;
use rusqlite::params;

use crate::error::Result;
use crate::store::{Entrant, Store, TournamentId, from_json, from_word};

/// A tournament's brain that people may play.
pub(crate) struct OpenedBrain {
    pub tournament: TournamentId,
    pub tournament_name: String,
    pub brain: Brain,
    /// The tournament's limits on a brain, with this brain's time control against people.
    pub conditions: Conditions,
}

impl OpenedBrain {
    pub(crate) fn key(&self) -> v1::BrainOfTournament {
        v1::BrainOfTournament {
            tournament_id: self.tournament,
            name: self.brain.name.clone(),
        }
    }
}

impl Entrant {
    /// Why people cannot play this brain. The text follows the brain's name in a sentence.
    pub(crate) fn why_unplayable(&self) -> Option<&'static str> {
        match &self.brain.source {
            _ if self.withdrawn_stage.is_some() => Some("has withdrawn"),
            Source::Broken(_) => Some("has no program that can run"),
            _ if self.brain.dial_in().is_some() => Some("plays from its entrant's own machine"),
            Source::Remote(remote) if !remote.reconnect => Some("accepts only one connection"),
            _ => None,
        }
    }
}

impl Store {
    pub(crate) fn open_brain(
        &self,
        id: TournamentId,
        number: u32,
        time: Option<TimeControl>,
    ) -> Result<()> {
        let row = params![id, number, time.map(String::from)];
        self.execute("REPLACE INTO opened_brains VALUES (?, ?, ?)", row)
    }

    pub(crate) fn close_brain(&self, id: TournamentId, number: u32) -> Result<()> {
        let sql = "DELETE FROM opened_brains WHERE (tournament, number) = (?, ?)";
        self.execute(sql, params![id, number])
    }

    /// The brains open for play, newest tournament first. It leaves out any that a correction has
    /// made unplayable.
    pub(crate) fn opened_brains(&self) -> Result<Vec<OpenedBrain>> {
        let sql = "SELECT tournament, definition, withdrawn_stage, time
                   FROM opened_brains JOIN entrants USING (tournament, number)
                   ORDER BY tournament DESC, name";
        let rows = self.all(sql, [], |row| {
            let entrant = Entrant {
                withdrawn_stage: row.get(2)?,
                ..from_json::<Brain>(&row.get::<_, String>(1)?)?.into()
            };
            if entrant.why_unplayable().is_some() {
                return Ok(None);
            }
            let (header, mut brain) = (self.header(row.get(0)?)?, entrant.brain);
            let own = header.definition.conditions;
            let time: Option<String> = row.get(3)?;
            let time = time.as_deref().map(from_word).transpose()?;
            let conditions = Conditions {
                time: time.or(brain.time.take()).unwrap_or(own.time),
                margin: own.margin,
                startup: own.startup,
                memory: own.memory,
                freeze: own.freeze,
                ..Conditions::new(own.game)
            };
            Ok(Some(OpenedBrain {
                tournament: header.id,
                tournament_name: header.definition.name,
                brain,
                conditions,
            }))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// Whether a brain of this name has been entered in a tournament that was played here.
    pub(crate) fn has_entered(&self, name: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM entrants JOIN tournaments ON id = tournament
                   WHERE entrants.name = ? AND tournaments.definition ->> 'format' NOT IN (?, ?)";
        self.exists(sql, [name, IMPORTED, HUMAN])
    }

    /// The specs of the games that tournaments have used, most recent first.
    pub(crate) fn games_in_use(&self) -> Result<Vec<String>> {
        let sql = "SELECT definition ->> '$.conditions.game' AS game FROM tournaments
                   WHERE listed AND visible GROUP BY game ORDER BY max(id) DESC";
        self.column(sql, [])
    }

    /// The unlisted tournament of this game that has fewer than `most` games.
    pub(crate) fn unlisted_with_room(&self, game: &str, most: u32) -> Result<Option<TournamentId>> {
        let sql = "SELECT id FROM tournaments
                   WHERE NOT listed AND state = 'finished' AND attempt = 0 AND games_played < ?
                       AND definition ->> '$.conditions.game' = ?";
        self.value(sql, params![most, game])
    }
}
