//! Tests a brain at a referee game, by playing it as a tournament would.
//!
//! An entrant reads the report. It therefore holds the dialogue of one seat only, and nothing that
//! the referee wrote to its standard error.

use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::brains::protocols::{NO_LINE_END, STILL_COMPUTING};
use matchfarm_core::referee::Void;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::program::protocol::Referee;
use matchfarm_core::referee::program::{Fault, Observer, test_game_seed};
use matchfarm_core::rules::capabilities::RefereeSpec;

use super::seats::{Plan, Seen, TestGame, TestSeats};
use crate::check::advice::{FLUSH, THINK_LESS};
use crate::check::report::{Report, Status, Step};
use crate::check::subject::{ATTEMPTS, SEED, Subject};
use crate::check::time_use::TimeUse;
use crate::play::referee::{ProbeError, RunningReferee};

/// A step for each game. The brain takes the first seat, the last, and then one between.
const GAMES: [&str; 3] = ["first game", "second game", "third game"];
/// After this long a game has tested enough.
const GAME_TIME: Duration = Duration::from_secs(2);

/// Why a check could not be made. It is no fault of the brain.
#[derive(Debug)]
pub struct Unchecked {
    pub cause: String,
    /// For the referee's author, and never for an entrant.
    pub referee_stderr: String,
}

struct Checker<'a> {
    subject: &'a Subject<'a>,
    spec: &'a RefereeSpec,
    referee: Option<RunningReferee>,
    seats: TestSeats,
    /// The referee gives no legal answers, so copies of the brain take the other seats.
    plays_itself: bool,
    /// The brain's process may be that of an earlier game.
    is_reused: bool,
    /// The brain has given an answer, so it does flush its output.
    has_answered: bool,
    time_use: TimeUse,
    warnings: Warnings,
}

pub(super) struct Warnings(pub Vec<String>);

impl Observer for Warnings {
    fn notice(&mut self, text: &str) {
        if !self.0.iter().any(|known| known == text) {
            self.0.push(text.to_owned());
        }
    }
}

pub(in crate::check) fn examine(
    subject: &Subject,
    spec: &RefereeSpec,
    watcher: &mut dyn FnMut(&Step),
) -> Result<Report, Unchecked> {
    let mut checker = Checker {
        subject,
        spec,
        referee: None,
        seats: TestSeats::new(
            subject.host,
            &subject.game,
            &subject.conditions,
            &subject.abort,
        ),
        plays_itself: false,
        is_reused: false,
        has_answered: false,
        time_use: TimeUse::default(),
        warnings: Warnings(Vec::new()),
    };
    let mut steps: Vec<Step> = Vec::new();
    let has_failed = |steps: &[Step]| steps.iter().any(|step| step.status == Status::Failed);
    let seats = [0, spec.seats - 1, (spec.seats - 1) / 2];
    for (number, (name, seat)) in (0..).zip(GAMES.into_iter().zip(seats)) {
        let step = match has_failed(&steps) {
            true => Step::new(name, Status::Skipped, "an earlier game failed"),
            false => checker.game_step(name, seat, test_game_seed(SEED, number))?,
        };
        watcher(&step);
        steps.push(step);
    }
    let time_use = checker.time_use.step(subject.conditions.margin);
    watcher(&time_use);
    steps.push(time_use);
    Ok(Report {
        brain: subject.brain.name.clone(),
        game: subject.game.spec(),
        protocol: subject.brain.protocol,
        passed: !has_failed(&steps),
        steps,
        warnings: checker.warnings.0,
    })
}

impl Checker<'_> {
    fn game_step(&mut self, name: &'static str, seat: usize, seed: u32) -> Result<Step, Unchecked> {
        let was_reused = self.is_reused;
        let mut game = self.play(seat, seed)?;
        if game.seen[seat].lacked_legal {
            let detail = "the referee lists no legal answers, so a built-in brain cannot play";
            return Ok(Step::new(name, Status::Failed, detail));
        }
        let had_no_opponent = game.seen.iter().any(|seen| seen.lacked_legal);
        // A second connection to a TCP brain may be more than it takes.
        if had_no_opponent && self.subject.brain.remote().is_some() {
            self.warnings.notice(
                "the referee lists no legal answers, so the other seats failed at once and little \
                 was tested",
            );
        } else if had_no_opponent && !std::mem::replace(&mut self.plays_itself, true) {
            game = self.play(seat, seed)?;
        }
        let plays_itself = self.plays_itself;
        let own = || (0..self.spec.seats).filter(move |&it| it == seat || plays_itself);
        for number in own() {
            let Seen {
                answers,
                longest,
                overrun,
                ..
            } = game.seen[number];
            self.has_answered |= answers > 0;
            self.time_use.add(answers as u32, longest, overrun);
            for notice in self.seats.notices(number) {
                self.warnings.notice(&notice);
            }
        }
        let fault_at = |it: usize| Some((it, game.record.as_ref()?.seats[it].fault.as_ref()?));
        if let Some((seat, fault)) = own().find_map(fault_at) {
            self.time_use.was_late |= fault.reason == Reason::Time;
            let detail = format!("at seat {}: {}", seat + 1, fault.message);
            return Ok(Step {
                cure: advice(fault, &game.seen[seat], was_reused, self.has_answered),
                dialogue: fault.dialogue.clone(),
                stderr: fault.stderr.clone(),
                ..Step::new(name, Status::Failed, detail)
            });
        }
        let against = match (self.spec.seats, plays_itself) {
            (1, _) => "",
            (_, true) => " against copies of itself",
            (_, false) => " against builtin:random",
        };
        let result = match &game.record {
            Some(record) => format!("it scored {}", record.seats[seat].score),
            None => "that was enough".to_owned(),
        };
        let answers = match game.seen[seat].answers {
            1 => "1 answer".to_owned(),
            count => format!("{count} answers"),
        };
        let detail = format!("{answers} at seat {}{against}; {result}", seat + 1);
        Ok(Step::new(name, Status::Passed, detail))
    }

    fn play(&mut self, seat: usize, seed: u32) -> Result<TestGame, Unchecked> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            match self.attempt(seat, seed) {
                Err((_, false)) if attempts.next().is_some() => {}
                outcome => return outcome.map_err(|(unchecked, _)| unchecked),
            }
        }
    }

    /// An error also says whether another attempt would end in the same way.
    fn attempt(&mut self, seat: usize, seed: u32) -> Result<TestGame, (Unchecked, bool)> {
        let subject = self.subject;
        let start =
            || RunningReferee::start(subject.host, self.spec, &subject.conditions, &subject.abort);
        let referee = self.referee.take().map_or_else(start, Ok);
        let mut referee = referee.map_err(|error| {
            let unchecked = Unchecked {
                cause: error.to_string(),
                referee_stderr: match error {
                    ProbeError::Broken { stderr, .. } => stderr,
                    _ => String::new(),
                },
            };
            (unchecked, true)
        })?;
        let random = Arc::new(Brain::new("random", Source::Builtin("random".to_owned())));
        let brain = |number| match number == seat || self.plays_itself {
            true => subject.brain.clone(),
            false => random.clone(),
        };
        let brains = Vec::from_iter((0..self.spec.seats).map(brain));
        let plan = Plan {
            seed,
            enough: Some(GAME_TIME),
            ..Plan::default()
        };
        match (self.seats).play(&mut referee, &brains, plan, &mut self.warnings) {
            Ok(game) => {
                self.is_reused = game.record.is_some() && referee.handshake().reuse;
                self.referee = game.record.is_some().then_some(referee);
                Ok(game)
            }
            Err(halt) => {
                let (Void(cause), referee_stderr) = (halt.why, referee.stderr());
                let unchecked = Unchecked {
                    cause,
                    referee_stderr,
                };
                Err((unchecked, !halt.is_machines_fault))
            }
        }
    }
}

fn advice(fault: &Fault, seen: &Seen, was_reused: bool, has_answered: bool) -> Option<String> {
    let last_line = fault.dialogue.lines().last().unwrap_or_default();
    let is_unflushed = !last_line.starts_with('<') || last_line.ends_with(NO_LINE_END);
    let slow = "answer within the time limit, or raise time or margin";
    let advice = match fault.reason {
        Reason::NoStart => return None,
        Reason::Time if fault.message.contains(STILL_COMPUTING) => THINK_LESS.to_owned(),
        Reason::Time if has_answered && !last_line.ends_with(NO_LINE_END) => format!(
            "{slow}. If it is not slow, make it write a whole answer to every ask, and read only \
             as many lines as it is sent, marked >"
        ),
        Reason::Time if is_unflushed => format!(
            "{FLUSH}. Make it read only as many lines as it is sent, marked >, before it answers. \
             If it does both already, {slow}"
        ),
        Reason::Time => format!("write all the lines of an answer, and {slow}"),
        Reason::IllegalMove => {
            let legal = seen.sample.legal.first();
            let example = legal.map(|it| format!("; one legal answer to its first ask was {it:?}"));
            format!(
                "each line that it writes, marked <, is taken as an answer, so write anything else \
                 to standard error{}",
                example.unwrap_or_default()
            )
        }
        Reason::Crash if !fault.stderr.is_empty() => {
            "look for the cause at the end of its standard error".to_owned()
        }
        Reason::Crash => "run it yourself and type the lines marked >; it must keep reading and \
                          answering until its input ends"
            .to_owned(),
        Reason::Memory => "use less memory, or raise memory".to_owned(),
        _ => "keep its answers short, and write anything else to standard error".to_owned(),
    };
    let reuse = ". This referee keeps a brain running from one game to the next, so it must also \
                 start afresh when a new game begins";
    Some(advice + if was_reused { reuse } else { "" })
}
