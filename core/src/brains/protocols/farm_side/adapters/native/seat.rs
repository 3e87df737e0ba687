//! The native protocol at one seat of a game that the built-in referee plays.

use std::fmt::{Display, Write};
use std::time::Duration;

use super::exchange::{self, Dialogue, Extension, Extensions};
use crate::brains::brain::Brain;
use crate::brains::protocols::farm_side::failures::{illegal_move, protocol_error};
use crate::brains::protocols::farm_side::search_notes::SearchNotes;
use crate::brains::protocols::syntax::{excerpt, first_word};
use crate::input::units::duration_text;
use crate::referee::Conditions;
use crate::referee::played::Reason;
use crate::referee::player::{Failure, TimeLeft};
use crate::referee::program::protocol::Extent;
use crate::referee::program::{Brains, Queued, RESIGN, Reply, Request};
use crate::referee::time_control::TimeControl;
use crate::rules::game::Game;
use crate::rules::multi::find_move;

/// Lines that a brain may send until it has answered. Those that are waiting already take no time,
/// so the clock alone would not end a flood.
const MOST_LINES: u32 = 100_000;

pub(crate) struct NativeSeat {
    seat: usize,
    name: String,
    time: TimeControl,
    startup: Duration,
    is_remote: bool,
    extensions: Extensions,
    /// Lines that go out with the next request.
    unsent: String,
    pub warnings: Vec<String>,
}

/// Talks with one brain, for no longer than `limit` in all.
struct SeatDialogue<'a> {
    brains: &'a mut dyn Brains,
    seat: usize,
    limit: Duration,
    margin: Duration,
    unsent: String,
    awaited: &'static str,
    lines_read: u32,
    /// The latest line, and the time that all of them took.
    reply: Reply,
    warnings: Vec<String>,
}

impl SeatDialogue<'_> {
    fn late(&self) -> Failure {
        let (awaited, limit) = (self.awaited, duration_text(self.limit));
        let message = format!("it did not send {awaited} within {limit}");
        Failure::forfeit(Reason::Time, message)
    }
}

impl Dialogue for SeatDialogue<'_> {
    fn say(&mut self, line: impl Display) {
        _ = writeln!(self.unsent, "{line}");
    }

    fn ask(&mut self, awaited: &'static str) -> Result<(), Failure> {
        self.awaited = awaited;
        Ok(())
    }

    fn line(&mut self) -> Result<&str, Failure> {
        loop {
            self.lines_read += 1;
            if self.lines_read > MOST_LINES {
                let awaited = self.awaited;
                let why = format!("it sent over {MOST_LINES} lines, but not {awaited}");
                return Err(protocol_error(why));
            }
            let Some(left) = (self.limit + self.margin).checked_sub(self.reply.took) else {
                return Err(self.late());
            };
            let margin = self.margin.min(left);
            let request = Request {
                seat: self.seat,
                queued: Queued {
                    text: std::mem::take(&mut self.unsent),
                    ..Queued::default()
                },
                extent: &Extent::Lines(1),
                limit: left - margin,
                margin,
                clock: None,
            };
            let reply = request.ask_alone(self.brains)?;
            self.reply.took += reply.took;
            let line = reply.lines.concat();
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                self.reply.lines = vec![line.to_owned()];
                return Ok(&self.reply.lines[0]);
            }
        }
    }

    fn warn(&mut self, text: String) {
        self.warnings.push(text);
    }
}

impl NativeSeat {
    pub(crate) fn new(seat: usize, brain: &Brain, conditions: &Conditions) -> Self {
        Self {
            seat,
            name: brain.name.clone(),
            time: conditions.time_for(brain),
            startup: conditions.startup,
            is_remote: brain.listener().is_some(),
            extensions: Extensions::new(),
            unsent: String::new(),
            warnings: Vec::new(),
        }
    }

    fn dialogue<'a>(
        &mut self,
        brains: &'a mut dyn Brains,
        limit: Duration,
        margin: Duration,
    ) -> SeatDialogue<'a> {
        SeatDialogue {
            brains,
            seat: self.seat,
            limit,
            margin,
            unsent: std::mem::take(&mut self.unsent),
            awaited: "an answer",
            lines_read: 0,
            reply: Reply::default(),
            warnings: Vec::new(),
        }
    }

    fn wants(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension)
    }

    /// Makes the handshake, and announces the game.
    pub(crate) fn greet(
        &mut self,
        brains: &mut dyn Brains,
        game: &dyn Game,
    ) -> Result<(), Failure> {
        let mut dialogue = self.dialogue(brains, self.startup, Duration::ZERO);
        (self.extensions, _) = exchange::greet(&mut dialogue, &self.name, game, self.seat)?;
        exchange::say_new_game(&mut dialogue, &self.extensions, game, &self.time);
        (self.unsent, self.warnings) = (dialogue.unsent, dialogue.warnings);
        Ok(())
    }

    /// Reports the moves that others have `played`, and asks for one. `left` is its own clock and
    /// the opponents' shortest. The reply's line is the bare move.
    pub(crate) fn choose(
        &mut self,
        brains: &mut dyn Brains,
        request: &Request<'_>,
        played: &[&str],
        left: [Option<TimeLeft>; 2],
    ) -> Result<Reply, Failure> {
        let legal = &request.queued.legal;
        let mut dialogue = self.dialogue(brains, request.limit, request.margin);
        let last = exchange::say_played(&mut dialogue, &self.extensions, played);
        if self.wants(Extension::Clock) {
            exchange::say_clock(&mut dialogue, left, request.limit);
        }
        if self.wants(Extension::Legal) {
            dialogue.say(format_args!("legal {}", legal.join(" ")));
        }
        let is_legal = |text: &str| find_move(legal, text).is_some();
        let read = |text: &str| match is_legal(text) || text.eq_ignore_ascii_case(RESIGN) {
            false if !self.wants(Extension::Legal) && !self.wants(Extension::Played) => {
                Err(illegal_move(format_args!(
                    "\"{}\" is illegal; to follow this game a brain needs the extension legal or \
                     played, as in \"com ok legal played\"",
                    excerpt(text)
                )))
            }
            _ => Ok(text.to_owned()),
        };
        let unkept = &mut SearchNotes::default();
        let (answer, _) = exchange::ask_move(&mut dialogue, last, unkept, is_legal, read)?;
        Ok(Reply {
            lines: vec![answer],
            ..dialogue.reply
        })
    }

    /// What the brain is sent when its part is over, given the referee's last lines for it.
    pub(crate) fn last_lines(&mut self, from_referee: &str) -> String {
        let mut lines = std::mem::take(&mut self.unsent);
        let is_result = |line: &&str| first_word(line).0 == "result";
        let result = from_referee.lines().find(is_result);
        let result = result.filter(|_| self.wants(Extension::Result));
        let quit = (!self.is_remote).then_some(super::DESCRIPTION.quit);
        lines.extend(result.into_iter().chain(quit).flat_map(|it| [it, "\n"]));
        lines
    }
}
