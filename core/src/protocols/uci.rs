//! The Universal Chess Interface.

use std::fmt;

use super::channel::Channel;
use super::options::{Declared, OptionKind};
use super::times::millis;
use super::words::{first_word, given_name};
use super::{Choice, Description, Protocol, Setup, broken, play};
use crate::game::Side;
use crate::played::{Evaluation, Score};
use crate::player::{Failure, NewGame, Turn};
use crate::time_control::TimeControl;

pub(super) const DESCRIPTION: Description = Description {
    games: Some(&["chess", "chess960"]),
    usual_for: &["chess", "chess960"],
    unsupported_limit: |_| None,
    has_options: true,
    has_swap2: false,
    quit: "quit",
    is_move: |line| first_word(line).0 == "bestmove",
    open: |setup| {
        Box::new(Uci {
            time: setup.time,
            setup,
            position: String::new(),
            plies: 0,
        })
    },
};

struct Uci {
    setup: Setup,
    time: TimeControl,
    /// The `position` command, which grows with the game.
    position: String,
    /// The moves that are in `position`.
    plies: usize,
}

/// Reads the words after `option`: the name and its kind.
fn declaration(words: &str) -> Option<(String, OptionKind)> {
    let mut words = words
        .split_whitespace()
        .skip_while(|word| *word != "name")
        .skip(1);
    let name: Vec<&str> = words.by_ref().take_while(|word| *word != "type").collect();
    let kind = match words.next() {
        Some("button") => OptionKind::Button,
        Some("check") => OptionKind::Switch,
        _ => OptionKind::Value,
    };
    (!name.is_empty()).then(|| (name.join(" "), kind))
}

/// Reads the words after `info`, if they score the best line.
fn evaluation(info: &str) -> Option<Evaluation> {
    let mut words = info.split_ascii_whitespace();
    let (mut score, mut depth) = (None, 0);
    while let Some(word) = words.next() {
        match word {
            "string" => break,
            "multipv" if words.next()? != "1" => return None,
            "depth" => depth = words.next()?.parse().unwrap_or(0),
            "score" => {
                score = match (words.next()?, words.next()?.parse::<i32>().ok()?) {
                    ("cp", centipawns) => Some(Score::Centi(centipawns)),
                    ("mate", moves) => Some(Score::mate_in_moves(moves)),
                    _ => None,
                }
            }
            _ => {}
        }
    }
    Some(Evaluation {
        score: score?,
        depth,
    })
}

/// Waits until the engine has dealt with all that came before, and drops whatever it said.
fn synchronise(channel: &mut Channel) -> Result<(), Failure> {
    channel.say("isready");
    channel.ask("\"readyok\"")?;
    loop {
        match first_word(channel.line()?) {
            ("readyok", _) => return Ok(()),
            ("registration", "error") => {
                channel.say("register later");
                channel.send()?;
            }
            ("copyprotection", "error") => return Err(broken("its copy protection failed")),
            _ => {}
        }
    }
}

impl Uci {
    fn set_options(&self, channel: &mut Channel, declared: &Declared) -> Result<(), Failure> {
        if self.setup.game.name() == "chess960" {
            let Some(option) = declared.find("UCI_Chess960") else {
                return Err(broken(
                    "it does not play chess960: it has no option UCI_Chess960",
                ));
            };
            channel.say(format_args!("setoption name {} value true", option.name));
        }
        if let Some((option, threads)) = declared.threads("Threads", &self.setup) {
            channel.say(format_args!("setoption name {option} value {threads}"));
        }
        for (typed, value) in &self.setup.options {
            let name = declared.spell(channel, typed);
            if declared
                .find(name)
                .is_some_and(|option| option.kind == OptionKind::Button)
            {
                channel.say(format_args!("setoption name {name}"));
            } else {
                let value = if value.is_empty() { "<empty>" } else { value };
                channel.say(format_args!("setoption name {name} value {value}"));
            }
        }
        Ok(())
    }

    fn write_go(&self, line: &mut fmt::Formatter, turn: &Turn) -> fmt::Result {
        line.write_str("go")?;
        if let Some(own) = turn.own_clock() {
            let [white, black] = turn.clocks.map(|clock| clock.unwrap_or(own));
            let (wtime, btime) = (millis(white.remaining), millis(black.remaining));
            write!(line, " wtime {wtime} btime {btime}")?;
            let (winc, binc) = (white.increment.as_millis(), black.increment.as_millis());
            if winc + binc > 0 {
                write!(line, " winc {winc} binc {binc}")?;
            }
            if let Some(moves) = own.moves_to_go {
                write!(line, " movestogo {moves}")?;
            }
        }
        if self.time.per_move.is_some() {
            write!(line, " movetime {}", millis(turn.limit))?;
        }
        if let Some(nodes) = self.time.nodes {
            write!(line, " nodes {nodes}")?;
        }
        if let Some(depth) = self.time.depth {
            write!(line, " depth {depth}")?;
        }
        Ok(())
    }
}

impl Protocol for Uci {
    fn greet(&mut self, channel: &mut Channel, _seat: Side) -> Result<Option<String>, Failure> {
        channel.say("uci");
        channel.ask("\"uciok\"")?;
        let mut name = None;
        let mut declared = Declared::default();
        loop {
            match first_word(channel.line()?) {
                ("uciok", _) => break,
                ("id", rest) => {
                    if let ("name", given) = first_word(rest) {
                        name = given_name(given);
                    }
                }
                ("option", rest) => {
                    if let Some((name, kind)) = declaration(rest) {
                        declared.add(&name, kind);
                    }
                }
                _ => channel.pass_over(),
            }
        }
        self.set_options(channel, &declared)?;
        synchronise(channel)?;
        Ok(name)
    }

    fn new_game(&mut self, channel: &mut Channel, new: &NewGame) -> Result<(), Failure> {
        self.time = new.time;
        self.plies = 0;
        self.position.clear();
        match &new.opening.start {
            Some(fen) => self.position.extend(["position fen ", fen]),
            None => self.position.push_str("position startpos"),
        }
        channel.say("ucinewgame");
        synchronise(channel)
    }

    fn choose(&mut self, channel: &mut Channel, turn: &Turn) -> Result<Choice, Failure> {
        for text in turn.moves.iter().skip(self.plies) {
            self.position
                .extend([if self.plies == 0 { " moves " } else { " " }, text]);
            self.plies += 1;
        }
        channel.say(&self.position);
        channel.say(fmt::from_fn(|line| self.write_go(line, turn)));
        channel.ask("\"bestmove\"")?;
        let mut latest = None;
        loop {
            match first_word(channel.line()?) {
                ("info", rest) => latest = evaluation(rest).or(latest),
                ("bestmove", "") => return Err(broken("it sent \"bestmove\" without a move")),
                ("bestmove", rest) => {
                    return Ok((play(turn.position, first_word(rest).0)?, latest));
                }
                _ => channel.pass_over(),
            }
        }
    }
}
