//! A game as a file describes it, before the rules have checked it.

pub(super) mod assumption;
pub(super) mod game_hint;
pub(super) mod notation;

use std::time::Duration;

use self::assumption::Assumption;
use self::game_hint::{GameHint, NamedGame};
use self::notation::{Notation, usual_notation};
use super::error::ReadError;
use crate::referee::details::{PonderCount, Search, Usage};
use crate::referee::played::{Evaluation, Reason};
use crate::rules::game::{Side, Winner};

/// A move as a file writes it.
#[derive(Debug, Clone, Default)]
pub(crate) struct ParsedMove {
    pub text: String,
    pub line: u64,
    /// The side that plays it, in formats that say so.
    pub side: Option<Side>,
    pub is_book: bool,
    pub time: Duration,
    pub evaluation: Option<Evaluation>,
    pub search: Option<Box<Search>>,
}

impl ParsedMove {
    pub(crate) fn new(text: impl Into<String>, line: u64) -> Self {
        Self {
            text: text.into(),
            line,
            ..Self::default()
        }
    }
}

/// A game as a file describes it. Nothing in it has been checked.
#[derive(Debug)]
pub(crate) struct ParsedGame {
    /// The line of the file on which it begins.
    pub line: u64,
    pub start: Option<String>,
    pub moves: Vec<ParsedMove>,
    pub(super) game: NamedGame,
    pub(super) notation: Notation,
    pub names: [Option<String>; 2],
    /// `names` are White's and Black's, and not the first and the second side's.
    pub names_by_colour: bool,
    /// `Ok(None)` if it gives no result, and `Err` if it gives one that makes no sense.
    pub winner: Result<Option<Winner>, String>,
    pub reason: Option<Reason>,
    /// The result is a score, so nobody resigned.
    pub was_counted: bool,
    /// It was played under territory scoring, where the result depends on which stones are agreed
    /// to be dead.
    pub counts_territory: bool,
    /// The result if it gives none and the moves do not end the game either.
    pub winner_if_unfinished: Option<Winner>,
    pub assumptions: Vec<Assumption>,
    pub label: String,
    pub finished_at_ms: Option<i64>,
    pub scale_factor: Option<f64>,
    pub pondering: [PonderCount; 2],
    /// By side, or empty.
    pub usage: Vec<Option<Usage>>,
    /// Why the moves cannot be trusted. The names and the result may still be good.
    pub flaw: Option<ReadError>,
    /// The file ended in the middle of the game.
    pub is_cut_off: bool,
    /// The fields of a JSON line that gives its result by seats, and not by sides.
    pub(super) by_seats: Option<serde_json::Map<String, serde_json::Value>>,
}

impl Default for ParsedGame {
    fn default() -> Self {
        Self {
            line: 0,
            start: None,
            moves: Vec::new(),
            game: NamedGame::Hint(GameHint::default()),
            notation: usual_notation,
            names: [None, None],
            names_by_colour: false,
            was_counted: false,
            counts_territory: false,
            winner: Ok(None),
            reason: None,
            winner_if_unfinished: None,
            assumptions: Vec::new(),
            label: String::new(),
            finished_at_ms: None,
            scale_factor: None,
            pondering: Default::default(),
            usage: Vec::new(),
            flaw: None,
            is_cut_off: false,
            by_seats: None,
        }
    }
}

impl ParsedGame {
    pub(crate) fn new(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// Records a flaw in the moves, unless there is an earlier one.
    pub(super) fn note_flaw(&mut self, line: u64, why: impl ToString) {
        self.flaw.get_or_insert_with(|| ReadError::at(line, why));
    }

    pub(super) fn error(&self, message: impl ToString) -> ReadError {
        ReadError::at(self.line, message)
    }
}
