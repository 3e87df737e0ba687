//! A local player's exchanges with its brain, and whose fault it is when one fails.

use std::time::Duration;

use matchfarm_core::referee::played::{Reason, Score, Verdict};
use matchfarm_core::referee::player::{
    Evidence, Failure, NewGame, Player, Reply, Swap2Reply, Turn,
};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::game::Side;
use matchfarm_core::rules::opening::Opening;

use super::{Backend, LocalPlayer};
use crate::program::fault::delayed;
use crate::program::process::{LONG_MOVE, Process};

/// What is needed to set up the present game again.
pub(crate) struct GameStart {
    side: Side,
    opening: Opening,
    time: TimeControl,
    seed: u64,
}

fn forfeit_reason<T>(outcome: &Result<T, Failure>) -> Option<Reason> {
    outcome.as_ref().err()?.reason()
}

/// The score that was meant by an engine whose signs are the other way round. Mating takes an odd
/// number of plies, and being mated an even one.
fn opposite(score: Score) -> Score {
    match score {
        Score::Centi(centi) => Score::Centi(centi.saturating_neg()),
        Score::Mate(0) => score,
        Score::Mate(plies) => Score::Mate(-1 - plies),
    }
}

impl Backend {
    fn player(&mut self) -> &mut dyn Player {
        match self {
            Backend::Builtin(player) => player.as_mut(),
            Backend::Engine(engine) => engine.as_mut(),
        }
    }
}

impl LocalPlayer {
    /// Starts the brain if it is not running, and runs `step` within the time allowed for start-up.
    pub(super) fn set_up<T>(
        &mut self,
        step: impl Fn(&mut Backend) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.abort.check()?;
        self.set_frozen(false)?;
        let backend = match self.backend.take() {
            Some(backend) => backend,
            None => {
                self.end();
                self.start_log.clear();
                self.open().map_err(|failed| {
                    self.start_log = failed.log;
                    failed.failure
                })?
            }
        };
        // If the machine delays a start, the brain simply gets that time back. No move is affected,
        // so the game is not void.
        self.stopwatch.begin(self.startup(), false);
        let outcome = step(self.backend.insert(backend));
        self.stopwatch.end(false);
        let is_new = !self.has_played;
        self.settle(outcome, is_new)
    }

    /// Restarts the brain and sets up the game. Many brains play only one game, and that is no
    /// fault.
    fn restart(&mut self, new: &NewGame<'_>, cause: Option<Failure>) -> Result<(), Failure> {
        self.end();
        let outcome = self.new_game(new);
        self.restart_cause = cause;
        outcome
    }

    /// Finishes an exchange, checking the limits if `meter` is set or the brain has failed. A
    /// broken limit takes precedence over any other outcome.
    pub(super) fn settle<T>(
        &mut self,
        outcome: Result<T, Failure>,
        meter: bool,
    ) -> Result<T, Failure> {
        let metered = match meter || forfeit_reason(&outcome).is_some() {
            true => self.process().map_or(Ok(()), Process::meter),
            false => Ok(()),
        };
        let settled = metered.and(outcome);
        let settled = settled.and_then(|value| self.set_frozen(true).map(|()| value));
        self.has_failed |= settled.is_err();
        settled
    }

    /// Asks the brain a question while its clock runs. `took` picks the time taken out of the
    /// answer.
    ///
    /// In some protocols a game's set-up needs no answer. The first question may then reveal that a
    /// reused brain had already exited after its last game. It is restarted and asked again.
    fn ask<T>(
        &mut self,
        turn: &Turn<'_>,
        question: impl Fn(&mut dyn Player) -> Result<T, Failure>,
        took: fn(&mut T) -> &mut Duration,
    ) -> Result<T, Failure> {
        let outcome = self.ask_once(turn, &question, took);
        let Some(start) = self.game_start.take() else {
            return outcome;
        };
        let has_crashed = forfeit_reason(&outcome) == Some(Reason::Crash);
        if !has_crashed || !self.connection().is_some_and(|it| it.left_before_request()) {
            return outcome;
        }
        let new = NewGame {
            game: &self.game.clone(),
            side: start.side,
            opening: &start.opening,
            time: start.time,
            seed: start.seed,
        };
        self.restart(&new, outcome.err())
            .map_err(|failure| match failure {
                Failure::Forfeit { message, .. } => {
                    Failure::forfeit(Reason::Crash, format!("it did not start again: {message}"))
                }
                void => void,
            })?;
        self.ask_once(turn, &question, took)
    }

    fn ask_once<T>(
        &mut self,
        turn: &Turn<'_>,
        question: impl Fn(&mut dyn Player) -> Result<T, Failure>,
        took: fn(&mut T) -> &mut Duration,
    ) -> Result<T, Failure> {
        self.deferred_forfeit.take().map_or(Ok(()), Err)?;
        self.set_frozen(false)?;
        let Some(backend) = &mut self.backend else {
            return Err(Failure::Void("a move was asked for before the game".into()));
        };
        let allowance = turn.limit.saturating_add(turn.margin);
        let clock = turn.clocks[turn.position.to_move().index()];
        let is_rest_of_game = clock.is_some_and(|clock| clock.remaining <= turn.limit);
        self.stopwatch.begin(allowance, is_rest_of_game);
        let outcome = question(backend.player());
        let delay = self.stopwatch.end(clock.is_some());

        let mut is_long = false;
        let outcome = outcome.and_then(|mut answer| {
            let took = took(&mut answer);
            let was_in_time = *took <= allowance;
            *took = (*took + delay).saturating_sub(self.stopwatch.taken());
            is_long = *took >= LONG_MOVE;
            match was_in_time && *took > allowance {
                true => Err(delayed(&self.brain, delay)),
                false => Ok(answer),
            }
        });
        self.settle(outcome, is_long)
    }
}

impl Player for LocalPlayer {
    fn new_game(&mut self, new: &NewGame<'_>) -> Result<(), Failure> {
        self.deferred_forfeit = None;
        self.restart_cause = None;
        self.stopwatch.new_game();
        if !self.is_reusable() {
            self.end();
        }
        let is_reused = self.has_played && self.loan.is_none();
        self.game_start = is_reused.then(|| GameStart {
            side: new.side,
            opening: new.opening.clone(),
            time: new.time,
            seed: new.seed,
        });
        let (keeps_pv, ponders) = (self.keeps_pv, self.extras.ponder);
        let outcome = self.set_up(|backend| {
            backend.set_searching(keeps_pv, ponders);
            backend.player().new_game(new)
        });
        if is_reused && outcome.is_err() {
            self.plays_once = forfeit_reason(&outcome) == Some(Reason::Protocol);
            return self.restart(new, outcome.err());
        }
        if outcome.is_ok() && !self.has_played {
            self.check_tuned_options()?;
        }
        self.has_played = true;
        if forfeit_reason(&outcome) == Some(Reason::Memory) {
            self.deferred_forfeit = outcome.err();
            return Ok(());
        }
        outcome
    }

    fn choose(&mut self, turn: &Turn<'_>) -> Result<Reply, Failure> {
        if self.extras.ponder {
            self.end_pondering(turn)?;
        }
        let mut reply = self.ask(turn, |player| player.choose(turn), |it| &mut it.took)?;
        if self.extras.white_pov
            && turn.position.to_move() == Side::Second
            && let Some(evaluation) = &mut reply.evaluation
        {
            evaluation.score = opposite(evaluation.score);
        }
        Ok(reply)
    }

    fn swap2(&mut self, turn: &Turn<'_>) -> Result<Swap2Reply, Failure> {
        self.ask(turn, |player| player.swap2(turn), |it| &mut it.took)
    }

    fn game_over(&mut self, side: Side, verdict: Verdict) {
        if let Some(backend) = &mut self.backend {
            backend.player().game_over(side, verdict);
        }
    }

    fn evidence(&mut self) -> Evidence {
        let evidence = self.backend.as_mut().map(|it| it.player().evidence());
        let stderr = self.process().map(Process::log);
        Evidence {
            stderr: stderr.unwrap_or_else(|| self.start_log.clone()),
            ..evidence.unwrap_or_default()
        }
    }

    fn take_dialogue(&mut self) -> Option<String> {
        self.backend.as_mut()?.player().take_dialogue()
    }
}
