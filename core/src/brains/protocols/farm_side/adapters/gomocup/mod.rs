//! The Gomocup protocol for gomoku, renju and caro, with its Swap2 opening.

mod lines;
mod messages;

use std::time::Duration;

use super::common::times::{millis, nodes_or_depth};
use crate::brains::protocols::farm_side::channel::{Channel, Signature};
use crate::brains::protocols::farm_side::failures::{illegal_move, protocol_error, wrong_game};
use crate::brains::protocols::farm_side::protocol::{Answer, BrainSetup, Description, Protocol};
use crate::brains::protocols::farm_side::search_notes::SearchNotes;
use crate::brains::protocols::syntax::{excerpt, first_word, is_one_of, value};
use crate::referee::player::{Action, Failure, NewGame, Turn};
use crate::rules::capabilities::Dialect;
use crate::rules::game::{Game, Side};
use lines::{LineKind, Point, kind, name_in};

pub(super) const DESCRIPTION: Description = Description {
    dialects: Some(&[Dialect::Gomocup]),
    usual_for: &[Dialect::Gomocup],
    unsupported_limit: nodes_or_depth,
    has_options: true,
    has_swap2: true,
    quit: "END",
    is_move: |line| Point::read(line).is_some(),
    signature: Signature {
        greeting: "START 15",
        is_answer: |line| line.eq_ignore_ascii_case("OK") || line.starts_with("ERROR "),
        is_refusal: |line| {
            first_word(line).0 == "UNKNOWN" || line.starts_with("ERROR Unknown command")
        },
    },
    open: |setup| {
        Box::new(Gomocup {
            setup,
            about: None,
            games: 0,
            has_changed_options: false,
            needs_board: false,
        })
    },
};

/// How long to wait for the answer to a command that a brain may pass over in silence.
const OPTIONAL_WAIT: Duration = Duration::from_millis(500);
/// `time_left` when the game has no limit.
const UNLIMITED: u64 = i32::MAX as u64;
/// The keys of `INFO` that are sent again for each game.
const SENT_EACH_GAME: [&str; 3] = ["rule", "timeout_turn", "timeout_match"];
const A_MOVE: &str = "a move such as \"7,7\"";

struct Gomocup {
    setup: BrainSetup,
    /// The brain's answer to ABOUT. The protocol has no ping, so ABOUT is sent again to learn when
    /// all earlier commands are done.
    about: Option<String>,
    games: u64,
    /// A tune has changed the options since the first game.
    has_changed_options: bool,
    /// The brain has missed some stones, so its next turn needs BOARD and not TURN.
    needs_board: bool,
}

fn say_time_left(channel: &mut Channel, turn: &Turn) {
    let clock = turn.own_clock();
    let left = clock.map_or(UNLIMITED, |clock| millis(clock.remaining).min(UNLIMITED));
    channel.say(format_args!("INFO time_left {left}"));
}

impl Gomocup {
    fn game(&self) -> &dyn Game {
        &*self.setup.game
    }

    /// The value of `INFO rule`.
    fn rule_number(&self) -> Result<u32, Failure> {
        let rule = self.game().gomoku_rule().ok_or_else(wrong_game)?;
        Ok(rule.gomocup_number())
    }

    /// Lists the stones in the order of play. If `owned`, the mover's have a 1 and the others a 2.
    fn say_stones(
        &self,
        channel: &mut Channel,
        command: &str,
        moves: &[String],
        owned: bool,
    ) -> Result<(), Failure> {
        channel.say(command);
        for (ply, text) in moves.iter().enumerate() {
            let point = Point::of_move(self.game(), text)?;
            match owned {
                true => channel.say(format_args!("{point},{}", 1 + (moves.len() - ply) % 2)),
                false => channel.say(point),
            }
        }
        channel.say("DONE");
        Ok(())
    }

    fn start(&self, channel: &mut Channel) -> Result<(), Failure> {
        let size = self.setup.game.board_size();
        channel.say(format_args!("START {size}"));
        channel.ask("\"OK\" after START")?;
        loop {
            let line = channel.line()?;
            match kind(line) {
                LineKind::Ok => return Ok(()),
                LineKind::Error | LineKind::Unknown => {
                    let line = excerpt(line);
                    return Err(protocol_error(format!(
                        "it answered \"START {size}\" with \"{line}\""
                    )));
                }
                LineKind::Comment => {}
                LineKind::Suggest | LineKind::Other => channel.mark_unrecognised(),
            }
        }
    }

    fn restart(&self, channel: &mut Channel) -> Result<(), Failure> {
        channel.say("RESTART");
        channel.send()?;
        let until = channel.deadline_in(OPTIONAL_WAIT);
        while let Some(line) = channel.optional_line(until)? {
            match kind(line) {
                LineKind::Ok => return Ok(()),
                LineKind::Error | LineKind::Unknown => break,
                _ => {}
            }
        }
        match self.setup.remote {
            true => self.start(channel),
            false => Err(protocol_error("it does not answer RESTART with \"OK\"")),
        }
    }

    /// Waits until the brain has dealt with the queued INFO lines, and returns its last ERROR.
    fn synchronise(&self, channel: &mut Channel) -> Result<Option<String>, Failure> {
        if self.about.is_some() {
            channel.say("ABOUT");
        }
        channel.send()?;
        // An answer without `name=` may have been unrelated output that will not be repeated, so it
        // is awaited only briefly.
        let until = match self.about.as_deref().and_then(name_in) {
            Some(_) => channel.deadline(),
            None => channel.deadline_in(OPTIONAL_WAIT),
        };
        let mut error = None;
        while let Some(line) = channel.optional_line(until)? {
            if self.about.as_deref() == Some(line) || name_in(line).is_some() {
                break;
            }
            if kind(line) == LineKind::Error {
                error = Some(excerpt(line).into_owned());
            }
        }
        Ok(error)
    }

    fn say_limits(&self, channel: &mut Channel, new: &NewGame) {
        let game_time = new.time.clock.map(|clock| clock.base);
        // `timeout_turn` is never 0, which some brains read as "move at once" and others as "no
        // limit".
        let turn_time = new.time.per_move.or(game_time).unwrap_or_default();
        let turn_time = millis(turn_time).min(UNLIMITED);
        channel.say(format_args!("INFO timeout_turn {turn_time}"));
        let game_time = game_time.map_or(0, millis).min(UNLIMITED);
        channel.say(format_args!("INFO timeout_match {game_time}"));
    }

    fn set_up_first_game(&self, channel: &mut Channel, new: &NewGame) -> Result<(), Failure> {
        let rule = self.rule_number()?;
        channel.say(format_args!("INFO rule {rule}"));
        // A brain that ignores `INFO rule` plays freestyle, so only other rules are checked for an
        // ERROR.
        if rule != 0
            && let Some(error) = self.synchronise(channel)?
        {
            let game = self.setup.game.spec();
            return Err(protocol_error(format!(
                "it does not play {game}: it answered \"INFO rule {rule}\" with \"{error}\""
            )));
        }
        self.say_limits(channel, new);
        // Engines reallocate their hash table for each `max_memory`, so ours is left out if the
        // user gave one.
        if self.setup.option("max_memory").is_none() {
            let bytes = self.setup.memory.unwrap_or(0);
            channel.say(format_args!("INFO max_memory {bytes}"));
        }
        channel.say("INFO game_type 1");
        for (name, value) in &self.setup.options {
            channel.say(format_args!("INFO {name} {value}"));
        }
        if self.about.is_some()
            && let Some(error) = self.synchronise(channel)?
        {
            let warning = format!("it answered an INFO line with \"{error}\"");
            match self.setup.options.is_empty() {
                true => channel.warn(warning),
                false => {
                    channel.notify(format!("{warning}; see that it knows each of its options"))
                }
            }
        }
        Ok(())
    }

    /// The stones in the answer to SWAP2BOARD, and whether an ERROR came before them.
    fn swap2_answer(&self, channel: &mut Channel) -> Result<(Vec<Point>, bool), Failure> {
        channel.ask("an answer to SWAP2BOARD")?;
        let (mut errors, mut unknown) = (false, 0);
        loop {
            let line = channel.line()?;
            if line.eq_ignore_ascii_case("SWAP") {
                return Ok((Vec::new(), errors));
            }
            if let Some(points) = line.split_whitespace().map(Point::read).collect() {
                return Ok((points, errors));
            }
            match kind(line) {
                LineKind::Comment => continue,
                LineKind::Error => errors = true,
                LineKind::Unknown => unknown += 1,
                _ => {}
            }
            // One UNKNOWN may answer an INFO line. A brain without Swap2 sends two: for SWAP2BOARD
            // and for DONE.
            if unknown > 1 && self.games == 1 {
                return Err(protocol_error(
                    "it cannot play Swap2: it does not know SWAP2BOARD",
                ));
            }
            channel.mark_unrecognised();
        }
    }
}

impl Protocol for Gomocup {
    fn greet(&mut self, channel: &mut Channel, _seat: Side) -> Result<Option<String>, Failure> {
        self.start(channel)?;
        channel.say("ABOUT");
        channel.send()?;
        let until = channel.deadline_in(OPTIONAL_WAIT);
        while let Some(line) = channel.optional_line(until)? {
            let line = line.to_owned();
            match kind(&line) {
                LineKind::Comment => {}
                LineKind::Error | LineKind::Unknown if channel.take_foreign_greeting() => {}
                _ => return Ok(name_in(self.about.insert(line))),
            }
        }
        channel.warn("it does not answer ABOUT, which delays each start; answer name=\"…\"");
        Ok(None)
    }

    /// They are sent after RESTART, in case the brain forgets them there.
    fn change_options(
        &mut self,
        _: &mut Channel,
        options: &[(String, String)],
    ) -> Result<(), Failure> {
        self.setup.replace_options(options);
        self.has_changed_options = true;
        Ok(())
    }

    fn new_game(&mut self, channel: &mut Channel, new: &NewGame) -> Result<(), Failure> {
        self.games += 1;
        self.needs_board = !new.opening.moves.is_empty();
        if self.games == 1 {
            return self.set_up_first_game(channel, new);
        }
        self.restart(channel)?;
        channel.say(format_args!("INFO rule {}", self.rule_number()?));
        self.say_limits(channel, new);
        // An option that replaced one of these in the first game must do so in every game.
        for (name, value) in &self.setup.options {
            if self.has_changed_options || is_one_of(name, &SENT_EACH_GAME) {
                channel.say(format_args!("INFO {name} {value}"));
            }
        }
        Ok(())
    }

    fn version(&self) -> Option<&str> {
        Some(value(self.about.as_deref()?, "version")?.trim_end_matches(','))
    }

    fn choose(
        &mut self,
        channel: &mut Channel,
        turn: &Turn,
        notes: &mut SearchNotes,
    ) -> Result<Answer, Failure> {
        say_time_left(channel, turn);
        match (std::mem::take(&mut self.needs_board), turn.moves.last()) {
            (true, _) => self.say_stones(channel, "BOARD", turn.moves, true)?,
            (false, Some(last)) => {
                channel.say(format_args!("TURN {}", Point::of_move(self.game(), last)?))
            }
            (false, None) => channel.say("BEGIN"),
        }
        channel.ask(A_MOVE)?;
        let mut latest = None;
        loop {
            let line = channel.line()?;
            if let Some(point) = Point::read(line) {
                let text = point.to_move(self.game())?;
                return match turn.position.parse_move(&text) {
                    Ok(legal) => Ok((Action::Play(legal), latest)),
                    Err(error) => Err(illegal_move(format!("it played {point}, and {error}"))),
                };
            }
            // An ERROR may be about an INFO line, with the move still to come.
            match (kind(line), Point::read(first_word(line).1)) {
                (LineKind::Comment, _) => {
                    let (word, message) = first_word(line);
                    if word.eq_ignore_ascii_case("MESSAGE")
                        && let Some(evaluation) = messages::evaluation(message)
                    {
                        latest = Some(evaluation);
                        messages::note_search(message, notes);
                    }
                }
                (LineKind::Suggest, Some(point)) => {
                    channel.say(format_args!("PLAY {point}"));
                    channel.ask(A_MOVE)?;
                }
                _ => channel.mark_unrecognised(),
            }
        }
    }

    fn swap2(&mut self, channel: &mut Channel, turn: &Turn) -> Result<Vec<String>, Failure> {
        self.needs_board = true;
        say_time_left(channel, turn);
        self.say_stones(channel, "SWAP2BOARD", turn.moves, false)?;
        let (mut points, errors) = self.swap2_answer(channel)?;
        // Rapfi needs each stone's owner. Without it, Rapfi reports errors and answers as if the
        // board were empty.
        if errors && points.len() == 3 && !turn.moves.is_empty() {
            self.say_stones(channel, "SWAP2BOARD", turn.moves, true)?;
            (points, _) = self.swap2_answer(channel)?;
        }
        if points.len() > 3 {
            let why = format!("it answered SWAP2BOARD with {} stones", points.len());
            return Err(protocol_error(why));
        }
        let game = self.game();
        points.iter().map(|point| point.to_move(game)).collect()
    }
}
