//! XBoard's Chess Engine Communication Protocol, versions 1 and 2.

mod features;
mod lines;

use std::time::Duration;

use shakmaty::{Color, Position as _};

use super::channel::Channel;
use super::options::OptionKind;
use super::times::{node_limit, whole_seconds};
use super::transcript::excerpt;
use super::words::{first_word, pairs};
use super::{Choice, Description, Protocol, Setup, broken, wrong_game};
use crate::game::{Position, Side, Winner};
use crate::games::chess::{Chess, ChessPosition};
use crate::games::downcast_game;
use crate::played::Verdict;
use crate::player::{Action, Failure, NewGame, Turn};
use crate::time_control::{BACKSTOP, TimeControl};
use features::Features;
use lines::{claim, evaluation, is_routine, move_in, objection, read_move, refused_move, thinking};

pub(super) const DESCRIPTION: Description = Description {
    games: Some(&["chess", "chess960"]),
    usual_for: &[],
    unsupported_limit: |time| {
        let both = time.per_move.and(time.clock);
        node_limit(time).or(both.map(|_| "a limit for each move on top of a game clock"))
    },
    has_options: true,
    has_swap2: false,
    quit: "quit",
    is_move: |line| move_in(line).is_some() || line == "resign",
    open: |setup| {
        Box::new(Xboard {
            setup,
            features: Features::default(),
            depth_command: None,
            castles_by_name: false,
            pings: 0,
            game: None,
        })
    },
};

/// The protocol's wait for features, here counted from the engine's first sign of life.
const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// How long an engine without `ping` gets to object to a command.
const OBJECTION_WAIT: Duration = Duration::from_millis(300);
/// Megabytes for an engine that asks for `memory`, unless an option says otherwise.
const DEFAULT_MEMORY: u64 = 64;

struct Xboard {
    setup: Setup,
    features: Features,
    /// `sd` or `depth`, once it is known which of them the engine takes.
    depth_command: Option<&'static str>,
    /// In chess960 it takes `O-O`, and not the king moving onto its rook.
    castles_by_name: bool,
    pings: u64,
    game: Option<EnginesGame>,
}

/// The game as the engine knows it.
struct EnginesGame {
    position: ChessPosition,
    plies: usize,
    /// It has had `go`, and now answers each move unasked.
    is_playing: bool,
}

/// Times go in whole seconds, which is all that some engines can read.
fn say_time_control(channel: &mut Channel, time: &TimeControl) {
    match (time.clock, time.per_move.unwrap_or(BACKSTOP).as_secs()) {
        (Some(clock), _) => {
            let (moves, increment) = (clock.moves.unwrap_or(0), clock.increment.as_secs());
            let base = whole_seconds(clock.base);
            match (base / 60, base % 60) {
                (minutes, 0) => channel.say(format_args!("level {moves} {minutes} {increment}")),
                (minutes, seconds) => channel.say(format_args!(
                    "level {moves} {minutes}:{seconds:02} {increment}"
                )),
            }
        }
        // `st 1` would promise too much. A game clock that `time` keeps at the limit does not.
        (None, 0) => channel.say("level 0 0:01 0"),
        (None, seconds) => channel.say(format_args!("st {seconds}")),
    }
}

impl Xboard {
    fn collect_features(&mut self, channel: &mut Channel) -> Result<(), Failure> {
        let mut until = None;
        while self.features.done != Some(true) {
            let line = match self.features.done {
                Some(_) => channel.line()?,
                None => match channel.optional_line(until.unwrap_or(channel.deadline()))? {
                    Some(line) => line,
                    None => {
                        channel
                            .warn("it does not send \"feature done=1\", which delays each start");
                        break;
                    }
                },
            };
            if let ("feature", list) = first_word(line) {
                let list = list.to_owned();
                self.take_features(channel, &list)?;
            }
            // Giving up early on a feature that the game needs would fail an engine that is only slow.
            if !self.lacks_chess960() {
                until.get_or_insert(channel.patience(FEATURE_WAIT));
            }
        }
        Ok(())
    }

    fn lacks_chess960(&self) -> bool {
        self.is_chess960() && !(self.features.chess960 && self.features.setboard)
    }

    fn take_features(&mut self, channel: &mut Channel, list: &str) -> Result<(), Failure> {
        for (key, value) in pairs(list) {
            match self.features.set(key, value) {
                true => channel.say(format_args!("accepted {key}")),
                false => channel.say(format_args!("rejected {key}")),
            }
        }
        channel.send()
    }

    fn set_options(&self, channel: &mut Channel) {
        let features = &self.features;
        let share = self
            .setup
            .memory
            .map_or(u64::MAX, |bytes| (bytes >> 21).max(1));
        let mut memory = share.min(DEFAULT_MEMORY).to_string();
        let mut cores = self.setup.threads.to_string();
        let mut own = Vec::new();
        // `Hash` and `Threads` mean the same as in UCI, so that one setting fits a mixed field.
        for (name, value) in &self.setup.options {
            match (name.to_lowercase().as_str(), features.options.find(name)) {
                ("memory" | "hash", None) => memory.clone_from(value),
                ("cores" | "threads", None) => cores.clone_from(value),
                _ => own.push((name, value)),
            }
        }
        if features.memory {
            channel.say(format_args!("memory {memory}"));
        }
        if features.smp {
            channel.say(format_args!("cores {cores}"));
        }
        for (typed, value) in own {
            let name = features.options.spell(channel, typed);
            match (
                features.options.find(name).map(|option| option.kind),
                value.as_str(),
            ) {
                (Some(OptionKind::Button), _) => channel.say(format_args!("option {name}")),
                (Some(OptionKind::Switch), "true") => channel.say(format_args!("option {name}=1")),
                (Some(OptionKind::Switch), "false") => channel.say(format_args!("option {name}=0")),
                _ => channel.say(format_args!("option {name}={value}")),
            }
        }
    }

    /// Waits until the engine has dealt with the queued commands, and returns its first objection
    /// to something that `matters`.
    fn synchronise(
        &mut self,
        channel: &mut Channel,
        matters: impl Fn(&str) -> bool,
    ) -> Result<Option<String>, Failure> {
        // Each ping has a new number, since some engines answer twice.
        self.pings += 1;
        if self.features.ping {
            channel.say(format_args!("ping {}", self.pings));
        }
        channel.ask("\"pong\"")?;
        let until = channel.patience(OBJECTION_WAIT);
        let mut found = None;
        while let Some(line) = match self.features.ping {
            true => Some(channel.line()?),
            false => channel.optional_line(until)?,
        } {
            if matches!(first_word(line), ("pong", number) if number.parse() == Ok(self.pings)) {
                break;
            }
            if found.is_none() && objection(line).is_some_and(&matters) {
                found = Some(line.to_owned());
            }
            // GNU Chess holds its features back until more input comes.
            if let ("feature", list) = first_word(line) {
                let (list, had_ping) = (list.to_owned(), self.features.ping);
                self.take_features(channel, &list)?;
                if self.features.ping && !had_ping {
                    channel.say(format_args!("ping {}", self.pings));
                    channel.send()?;
                }
            }
        }
        Ok(found)
    }

    /// Tries `depth` only after `sd` is refused, because an unknown command ends HoiChess.
    fn limit_depth(&mut self, channel: &mut Channel, depth: u32) -> Result<(), Failure> {
        if let Some(command) = self.depth_command {
            channel.say(format_args!("{command} {depth}"));
            return Ok(());
        }
        for command in ["sd", "depth"] {
            channel.say(format_args!("{command} {depth}"));
            if self
                .synchronise(channel, |subject| first_word(subject).0 == command)?
                .is_none()
            {
                self.depth_command = Some(command);
                return Ok(());
            }
        }
        Err(broken(
            "it takes no limit on depth: it refused both \"sd\" and \"depth\"",
        ))
    }

    /// Whether the engine takes `O-O` in chess960, as the protocol says and Fairy-Stockfish does not.
    fn try_castling(&mut self, channel: &mut Channel) -> Result<bool, Failure> {
        for command in ["new", "variant fischerandom", "force"] {
            channel.say(command);
        }
        channel.say("setboard 4k3/p7/8/8/8/8/8/4K2R w K - 0 1");
        self.say_move(channel, "O-O");
        let objection = self.synchronise(channel, |subject| subject == "O-O")?;
        Ok(objection.is_none())
    }

    fn set_position(&self, channel: &mut Channel, position: &ChessPosition) {
        if self.features.setboard {
            return channel.say(format_args!("setboard {}", position.fen()));
        }
        channel.warn(
            "it lacks setboard, so openings given as FEN lose castling and en passant rights",
        );
        // `edit` keeps the side to move.
        if position.to_move() == Side::Second {
            self.say_move(channel, if self.features.san { "a3" } else { "a2a3" });
        }
        channel.say("edit");
        for (colour, heading) in [(Color::White, "#"), (Color::Black, "c")] {
            channel.say(heading);
            for (square, piece) in position.shakmaty().board() {
                if piece.color == colour {
                    channel.say(format_args!("{}{square}", piece.role.upper_char()));
                }
            }
        }
        channel.say(".");
    }

    fn say_move(&self, channel: &mut Channel, text: &str) {
        let prefix = if self.features.usermove {
            "usermove "
        } else {
            ""
        };
        channel.say(format_args!("{prefix}{text}"));
    }

    /// Passes on the moves that the engine has not seen, and returns them as they were spelled.
    fn catch_up(
        &self,
        channel: &mut Channel,
        game: &mut EnginesGame,
        moves: &[String],
    ) -> Result<Vec<String>, Failure> {
        let mut sent = Vec::new();
        for text in moves.iter().skip(game.plies) {
            let legal = game.position.parse_move(text).map_err(Failure::void)?;
            let san = (self.features.san || self.castles_by_name).then(|| game.position.san(legal));
            let spelled = match san {
                Some(san) if self.features.san => san,
                Some(san) if san.starts_with("O-O") => san.replace(['+', '#'], ""),
                _ => text.clone(),
            };
            self.say_move(channel, &spelled);
            sent.push(spelled);
            game.position.play(legal);
            game.plies += 1;
        }
        Ok(sent)
    }

    fn is_chess960(&self) -> bool {
        downcast_game(&*self.setup.game).is_some_and(Chess::is_chess960)
    }

    fn think(
        &self,
        channel: &mut Channel,
        game: &mut EnginesGame,
        turn: &Turn,
    ) -> Result<Choice, Failure> {
        let side = turn.position.to_move();
        if self.features.time {
            let opponent = turn.clocks[side.other().index()].map(|clock| clock.remaining);
            let centiseconds = |time: Duration| (time.as_millis() / 10).max(1);
            channel.say(format_args!("time {}", centiseconds(turn.limit)));
            channel.say(format_args!(
                "otim {}",
                centiseconds(opponent.unwrap_or(turn.limit))
            ));
        }
        let sent = self.catch_up(channel, game, turn.moves)?;
        if !std::mem::replace(&mut game.is_playing, true) {
            channel.say("go");
        }
        channel.ask("\"move\"")?;
        let mut latest = None;
        loop {
            let line = channel.line()?;
            if let Some(text) = move_in(line) {
                let legal = read_move(&game.position, text)?;
                game.position.play(legal);
                game.plies += 1;
                return Ok((Action::Play(legal), latest));
            } else if let Some((depth, score)) = thinking(line) {
                // Depth 0 is a move from the book, whose score means nothing.
                latest = (depth > 0).then(|| evaluation(depth, score));
            } else if first_word(line).0 == "resign" {
                return Ok((Action::Resign, latest));
            } else if let Some(winner) = claim(line) {
                // The referee ends a finished game itself, so a claim that gets here is false.
                if winner == side.other().into() || line.to_lowercase().contains("resign") {
                    return Ok((Action::Resign, latest));
                }
                let line = excerpt(line);
                return Err(broken(format!(
                    "it claimed \"{line}\", but the game is not over"
                )));
            } else if objection(line).is_some_and(|subject| sent.iter().any(|text| text == subject))
            {
                return Err(refused_move(line));
            } else if !is_routine(line) {
                channel.pass_over();
            }
        }
    }
}

impl Protocol for Xboard {
    fn greet(&mut self, channel: &mut Channel, _seat: Side) -> Result<Option<String>, Failure> {
        channel.say("xboard");
        channel.say("protover 2");
        channel.ask("\"feature done=1\"")?;
        self.collect_features(channel)?;
        if self.lacks_chess960() {
            return Err(broken(
                "it does not play chess960, which takes setboard=1 and the variant fischerandom",
            ));
        }
        self.set_options(channel);
        if self.is_chess960() {
            self.castles_by_name = self.try_castling(channel)?;
        }
        Ok(self.features.name.clone())
    }

    fn new_game(&mut self, channel: &mut Channel, new: &NewGame) -> Result<(), Failure> {
        let chess: &Chess = downcast_game(&*self.setup.game).ok_or_else(wrong_game)?;
        let start = new.opening.start.as_deref();
        let mut game = EnginesGame {
            position: chess.position(start).map_err(Failure::void)?,
            plies: 0,
            is_playing: false,
        };
        channel.say("new");
        if self.is_chess960() {
            channel.say("variant fischerandom");
        }
        for command in ["force", "easy", "post"] {
            channel.say(command);
        }
        say_time_control(channel, &new.time);
        if let Some(depth) = new.time.depth {
            self.limit_depth(channel, depth)?;
        }
        if start.is_some() || self.is_chess960() {
            self.set_position(channel, &game.position);
        }
        let sent = self.catch_up(channel, &mut game, &new.opening.moves)?;
        self.game = Some(game);
        match self.synchronise(channel, |subject| sent.iter().any(|text| text == subject))? {
            Some(line) => Err(refused_move(&line)),
            None => Ok(()),
        }
    }

    fn choose(&mut self, channel: &mut Channel, turn: &Turn) -> Result<Choice, Failure> {
        let mut game = self.game.take().ok_or_else(wrong_game)?;
        let choice = self.think(channel, &mut game, turn);
        self.game = Some(game);
        choice
    }

    fn game_over(&mut self, channel: &mut Channel, _side: Side, verdict: Verdict) {
        let result = match verdict.winner {
            Some(Winner::First) => "1-0",
            Some(Winner::Second) => "0-1",
            Some(Winner::Draw) => "1/2-1/2",
            None => "*",
        };
        channel.say(format_args!("result {result} {{{}}}", verdict.reason));
        channel.say("force");
    }

    /// Without `ping` there is no telling a late claim from the start of the next game.
    fn allows_another_game(&self) -> bool {
        self.features.reuse && (self.features.ping || self.setup.remote)
    }
}
