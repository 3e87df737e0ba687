//! Tests a brain against its protocol, by playing it as a tournament would.

mod advice;
mod brain_under_test;
mod opponent;
mod referee;
mod report;
mod subject;
mod time_use;

use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::books::random_opening;
use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::brains::protocols;
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::played::PlayedGame;
use matchfarm_core::referee::player::{Evidence, Failure, Player};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::referee::{Conditions, GameSetup, Void};
use matchfarm_core::rules::game::Side;
use matchfarm_core::rules::opening::Opening;

use self::advice::BrainFault;
use self::brain_under_test::BrainUnderTest;
use self::opponent::Opponent;
#[doc(hidden)]
pub use self::referee::{PictureTest, RefereeReport, Sample, SeatsSummary, Trial, Unchecked};
pub use self::report::{Report, Status, Step};
pub use self::subject::Subject;
use self::subject::{ATTEMPTS, SEED};
use self::time_use::TIME_USE;

const HANDSHAKE: &str = "handshake";
const SIDES: [&str; 2] = ["first side", "second side"];
const SECOND_GAME: &str = "second game";
const OPENING: &str = "opening";
const QUIT: &str = "quit";
const STEPS: [&str; 7] = [
    HANDSHAKE,
    SIDES[0],
    SIDES[1],
    SECOND_GAME,
    OPENING,
    TIME_USE,
    QUIT,
];

/// The number is odd, so that the second side moves first after the opening.
const OPENING_PLIES: u32 = 3;
const QUIT_TIME: Duration = Duration::from_secs(3);

/// Takes the brain through every step, and passes each result to `watcher`. An error means that
/// this machine could not give the brain a fair test.
pub fn examine(subject: &Subject, watcher: &mut dyn FnMut(&Step)) -> Result<Report, Void> {
    examine_in_full(subject, watcher).map_err(|unchecked| Void(unchecked.cause))
}

/// Like [`examine`], with the standard error of a referee program that failed.
#[doc(hidden)]
pub fn examine_in_full(
    subject: &Subject,
    watcher: &mut dyn FnMut(&Step),
) -> Result<Report, Unchecked> {
    match subject.game.referee() {
        Some(spec) => referee::examine(subject, spec, watcher),
        None => examine_at_board(subject, watcher).map_err(|Void(cause)| Unchecked {
            cause,
            referee_stderr: String::new(),
        }),
    }
}

fn examine_at_board(subject: &Subject, watcher: &mut dyn FnMut(&Step)) -> Result<Report, Void> {
    let mut checker = Checker {
        subject,
        tested: BrainUnderTest::new(subject.player(subject.brain.clone())),
        watcher,
        steps: Vec::new(),
        warnings: Vec::new(),
        protocol_is_certain: true,
    };
    checker.run()?;
    for name in &STEPS[checker.steps.len()..] {
        checker.note(Step::new(name, Status::Skipped, "the handshake failed"));
    }
    Ok(Report {
        brain: subject.brain.name.clone(),
        game: subject.game.spec(),
        protocol: subject.brain.protocol,
        passed: !checker.has_failed(),
        steps: checker.steps,
        warnings: checker.warnings,
    })
}

/// The length in plies of a game that the brain played without fault, or else its fault.
type GameResult = Result<usize, BrainFault>;

struct Checker<'a> {
    subject: &'a Subject<'a>,
    tested: BrainUnderTest,
    watcher: &'a mut dyn FnMut(&Step),
    steps: Vec<Step>,
    warnings: Vec<String>,
    protocol_is_certain: bool,
}

impl Checker<'_> {
    fn run(&mut self) -> Result<(), Void> {
        let handshake = self.handshake()?;
        if !self.note(handshake) {
            return Ok(());
        }
        let first = self.play(Side::First, &Opening::default(), false)?;
        let first = self.side_step(Side::First, first);
        let first_passed = self.note(first);
        let (second, again) = self.second_game(first_passed)?;
        let second_passed = self.note(second);
        let again_passed = self.note(again);
        let opening = match first_passed && second_passed && again_passed {
            true => self.opening()?,
            false => Step::new(OPENING, Status::Skipped, "a game without one failed"),
        };
        self.note(opening);
        self.note(self.tested.time_use.step(self.subject.conditions.margin));
        let quit = self.quit();
        self.note(quit);
        Ok(())
    }

    /// Records a step, and returns false if it failed.
    fn note(&mut self, step: Step) -> bool {
        // Notices are kept after a process has ended, and may explain why it failed.
        let player = &self.tested.player;
        let notices = player.engine_notices();
        for warning in (player.warnings().iter())
            .chain(&notices)
            .chain(&player.cpu_notice())
        {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        (self.watcher)(&step);
        let got_through = step.status != Status::Failed;
        self.steps.push(step);
        got_through
    }

    fn has_failed(&self) -> bool {
        self.steps.iter().any(|step| step.status == Status::Failed)
    }

    fn end_process(&mut self) {
        self.tested.player.quit(Duration::ZERO);
    }

    fn handshake(&mut self) -> Result<Step, Void> {
        let protocol = self.subject.brain.protocol;
        match self.tested.player.greet() {
            Ok(name) => {
                self.protocol_is_certain = advice::shows_protocol(protocol, name.as_deref());
                let detail = name.map_or(String::new(), |name| format!("it calls itself {name}"));
                Ok(Step::new(HANDSHAKE, Status::Passed, detail))
            }
            Err(Failure::Void(why)) => Err(Void(why)),
            Err(Failure::Forfeit { reason, message }) => {
                let evidence = self.tested.evidence();
                let was_spoken_to = !evidence.dialogue.is_empty();
                let spoken = self.tested.player.spoken_protocol();
                self.end_process();
                let advice = match spoken {
                    Some(spoken) => Some(protocols::wrong_protocol_advice(spoken, protocol)),
                    None if was_spoken_to => advice::by_experiment(self.subject),
                    None => None,
                };
                let fault = BrainFault {
                    reason,
                    message,
                    evidence,
                    in_set_up: true,
                    protocol,
                };
                Ok(fault.into_step(HANDSHAKE, advice))
            }
        }
    }

    fn side_step(&mut self, side: Side, outcome: GameResult) -> Step {
        let name = SIDES[side.index()];
        match outcome {
            Ok(plies) => {
                let colour = self.subject.game.side_names()[side.index()];
                Step::new(name, Status::Passed, format!("{plies} plies as {colour}"))
            }
            Err(fault) if !std::mem::replace(&mut self.protocol_is_certain, true) => {
                self.end_process();
                fault.into_step(name, advice::by_experiment(self.subject))
            }
            Err(fault) if self.steps.iter().any(|step| step.detail == fault.message) => {
                Step::new(name, Status::Failed, fault.message)
            }
            Err(fault) => fault.into_step(name, None),
        }
    }

    /// Plays the second side on the process that played the first. If that fails, a new process
    /// tries it too, to show whether the side or the second game is the problem.
    fn second_game(&mut self, first_passed: bool) -> Result<(Step, Step), Void> {
        let mut outcome = self.play(Side::Second, &Opening::default(), false)?;
        let restart_cause = self.tested.player.restart_cause.clone();
        let again = match (&outcome, restart_cause) {
            _ if !first_passed => Step::new(SECOND_GAME, Status::Skipped, "the first one failed"),
            (_, Some(cause)) => {
                let detail = format!("it had to be started afresh, because {cause}");
                Step::new(SECOND_GAME, Status::Warning, detail)
                    .with_advice("let it play one game after another, or set restart = true")
            }
            (Ok(_), None) => Step::new(SECOND_GAME, Status::Passed, ""),
            (Err(_), None) => {
                let fresh = self.play(Side::Second, &Opening::default(), false)?;
                match (std::mem::replace(&mut outcome, fresh), &outcome) {
                    (Err(fault), Ok(_)) => {
                        let advice = "it plays well when started afresh: make it clear its board \
                                    and all else when a new game begins, or set restart = true";
                        fault.into_step(SECOND_GAME, Some(advice.to_owned()))
                    }
                    _ => Step::new(SECOND_GAME, Status::Skipped, "it fails in a first game too"),
                }
            }
        };
        Ok((self.side_step(Side::Second, outcome), again))
    }

    fn opening(&mut self) -> Result<Step, Void> {
        let (game, swap2) = (&*self.subject.game, self.subject.conditions.swap2);
        let opening = match swap2 {
            true => Opening::default(),
            false => random_opening(game, OPENING_PLIES, SEED, 0),
        };
        if !self.tested.player.takes_openings() {
            // A game that starts from a random position has an opening every time.
            let status = match opening.start {
                Some(_) => Status::Failed,
                None => Status::Warning,
            };
            let step = Step::new(OPENING, status, "it cannot be given an opening");
            let advice = "answer \"com ok setup\" and read \"setup\" (docs/native-protocol.md)";
            return Ok(step.with_advice(advice));
        }
        // Both sides are tested, because protocols send an opening differently to the side that
        // moves next.
        for side in Side::BOTH {
            if let Err(fault) = self.play(side, &opening, swap2)? {
                return Ok(fault.into_step(OPENING, None));
            }
        }
        let detail = match swap2 {
            true => "Swap2, on both sides".to_owned(),
            false => format!("{}, on both sides", opening.moves.join(" ")),
        };
        Ok(Step::new(OPENING, Status::Passed, detail))
    }

    fn quit(&mut self) -> Step {
        let Source::Program(program) = &self.subject.brain.source else {
            self.tested.player.quit(QUIT_TIME);
            return Step::new(QUIT, Status::Skipped, "only a program is told to quit");
        };
        if self.has_failed() {
            return Step::new(QUIT, Status::Skipped, "an earlier step failed");
        }
        if self.tested.player.quit(QUIT_TIME) {
            return Step::new(QUIT, Status::Passed, "");
        }
        // A server may be meant to wait for its next connection.
        let listens = program.command.iter().any(|word| word.contains("{port}"));
        let status = match listens {
            true => Status::Warning,
            false => Status::Failed,
        };
        let command = protocols::quit_command(self.subject.brain.protocol);
        let waited = duration_text(QUIT_TIME);
        let detail = format!("it still ran {waited} after it was told to quit");
        let advice = format!("exit on \"{command}\", and at the end of its input");
        Step {
            dialogue: format!("> {command}\n"),
            ..Step::new(QUIT, status, detail).with_advice(advice)
        }
    }

    fn play(&mut self, side: Side, opening: &Opening, swap2: bool) -> Result<GameResult, Void> {
        let mut attempts = 1..ATTEMPTS;
        let played = loop {
            match self.referee(side, opening, swap2) {
                Err(_) if attempts.next().is_some() => self.end_process(),
                outcome => break outcome?,
            }
        };
        let side = if played.swapped { side.other() } else { side };
        let Some(incident) = played.incidents.into_iter().find(|it| it.side == side) else {
            return Ok(Ok(played.moves.len()));
        };
        let set_up_failure = self.tested.set_up_failure;
        Ok(Err(BrainFault {
            reason: set_up_failure.unwrap_or(played.verdict.reason),
            message: incident.message,
            evidence: Evidence {
                dialogue: incident.dialogue,
                stderr: incident.stderr,
            },
            in_set_up: set_up_failure.is_some(),
            protocol: self.subject.brain.protocol,
        }))
    }

    fn referee(&mut self, side: Side, opening: &Opening, swap2: bool) -> Result<PlayedGame, Void> {
        let subject = self.subject;
        let random = Brain::new("random", Source::Builtin("random".to_owned()));
        let mut opponent = Opponent::new(subject.player(Arc::new(random)));
        let mut players: [&mut dyn Player; 2] = [&mut self.tested, &mut opponent];
        let mut times = [
            subject.conditions.time_for(&subject.brain),
            TimeControl::default(),
        ];
        players.rotate_left(side.index());
        times.rotate_left(side.index());
        let setup = GameSetup {
            game: &subject.game,
            conditions: &Conditions {
                swap2,
                ..(*subject.conditions).clone()
            },
            times,
            opening,
            seed: SEED,
            tablebase: None,
        };
        matchfarm_core::referee::play(&setup, players, &mut ())
    }
}
