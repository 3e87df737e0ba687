//! A referee game as it is exported, imported and rated.

use super::format::{Format, WriteError};
use super::formats::seat_lines;
use super::record::{Imported, ReportedResult};
use super::settings::Settings;
use super::writer::file_name;
use crate::key::GameKey;
use crate::referee::details::{GameDetails, Usage};
use crate::referee::played::Reason;
use crate::referee::program::RefereeGame;
use crate::rules::games::stored;

/// A referee's description is repeated on every line up to this many bytes, so that any selection
/// of the lines can be imported.
const REPEATED_RULES: usize = 2048;

/// A finished referee game and who played it.
#[derive(Debug, Clone, PartialEq)]
pub struct RefereeRecord {
    /// The game's canonical spec.
    pub game: String,
    /// By seat.
    pub brains: Vec<String>,
    pub played: RefereeGame,
    /// Milliseconds since 1970.
    pub finished_at_ms: Option<i64>,
}

/// A referee game of the archive, with everything that an export includes.
#[derive(Debug, Clone, PartialEq)]
pub struct ArchivedRefereeGame {
    pub record: RefereeRecord,
    pub id: u64,
    pub tournament: String,
    pub key: GameKey,
    pub worker: String,
    /// By seat. Empty if unknown.
    pub time_controls: Vec<String>,
    /// What the worker multiplied them by, if the tournament scales them.
    pub scale_factor: Option<f64>,
    /// By seat, or empty.
    pub usage: Vec<Option<Usage>>,
    /// This reader may not see its seed, answers and frames yet.
    pub is_withheld: bool,
}

/// A game from a file.
#[derive(Debug, Clone, PartialEq)]
pub enum AnyImported {
    Board(Imported, GameDetails),
    /// No referee has checked it. `line` and `label` are as in [`Imported`].
    Referee {
        record: RefereeRecord,
        /// By seat, or empty.
        usage: Vec<Option<Usage>>,
        line: u64,
        label: String,
    },
}

/// Who played a game and how it ended, as the file says.
#[derive(Debug, Clone, PartialEq)]
pub enum AnyResult {
    Sides(ReportedResult),
    Seats {
        seats: Vec<ReportedSeat>,
        seed: Option<u64>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct ReportedSeat {
    pub brain: String,
    /// One more than the number of seats that finished above it.
    pub rank: u32,
    pub score: Option<f64>,
    pub forfeit: Option<Reason>,
}

impl ArchivedRefereeGame {
    /// The game as one line of a JSON export.
    pub fn to_json(&self) -> serde_json::Value {
        seat_lines::write(self)
    }

    /// Like [`Format::write_in_full`]. Only JSON lines can hold such a game.
    pub fn write(
        &self,
        format: Format,
        settings: Option<&Settings>,
        with_rules: bool,
    ) -> Result<String, WriteError> {
        let spec = &self.record.game;
        if format != Format::Jsonl {
            return Err(WriteError::Unfit {
                format,
                game: spec.clone(),
                fitting: Format::Jsonl.to_string(),
            });
        }
        let mut line = self.to_json();
        if let Some(settings) = settings.filter(|_| !self.time_controls.is_empty()) {
            line["settings"] = settings.to_json(&self.record.brains, &self.time_controls);
        }
        let rules = stored::text_for(spec);
        if let Some(text) = rules.filter(|text| with_rules || text.len() <= REPEATED_RULES) {
            line["rules"] = (*text).into();
        }
        Ok(format!("{line}\n"))
    }

    /// Like [`Archived::file_name`](super::Archived::file_name).
    pub fn file_name(&self, place: u64, format: Format) -> String {
        file_name(place, &self.record.brains, self.id, format)
    }
}
