//! One brain as this machine runs or reaches it, from game to game.

use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::brain::{Brain, Source};
use matchfarm_core::builtin;
use matchfarm_core::game::{Game, Side};
use matchfarm_core::played::{Reason, Verdict};
use matchfarm_core::player::{Evidence, Failure, NewGame, Player, Reply, Swap2Reply, Turn};
use matchfarm_core::protocols::{Engine, EngineSettings};
use matchfarm_core::tournament::Conditions;
use matchfarm_core::units::duration_text;

use super::abort::Abort;
use super::connection::{Carrier, Connection, Remote};
use super::fault::{StartFailure, no_start};
use super::host::Host;
use super::launcher::Request;
use super::process::Process;
use super::slot::Job;
use super::supervisor::messages::Order;
use super::timing::{Stopwatch, Thinker};
use super::{kept, tcp};

/// How long a brain that has been told to quit may take before it is killed.
const GRACE: Duration = Duration::from_millis(500);
/// A brain is metered after a move this long, in which it could have taken much memory.
const LONG_MOVE: Duration = Duration::from_millis(10);

enum Mind {
    Builtin(Box<dyn Player + Send>),
    Engine(Box<Engine<Connection>>),
}

/// Any brain as a [`Player`]. It starts at its first game, and again after a failure.
pub struct LocalPlayer {
    host: Arc<Host>,
    brain: Arc<Brain>,
    game: Arc<dyn Game>,
    conditions: Arc<Conditions>,
    tournament: String,
    abort: Abort,
    stopwatch: Stopwatch,
    mind: Option<Mind>,
    /// The connection that is borrowed from the host.
    loan: Option<kept::Key>,
    has_played: bool,
    has_failed: bool,
    is_frozen: bool,
    /// A broken limit that was noticed during set-up, where it would pass for `no-start`.
    pending: Option<Failure>,
    /// What a program wrote that never got as far as a connection.
    start_log: String,
    digest: Option<String>,
    restart_cause: Option<Failure>,
}

struct BuiltinClock(Stopwatch, Abort);

impl builtin::Clock for BuiltinClock {
    fn now(&self) -> Duration {
        self.0.now()
    }

    fn interrupted(&self) -> bool {
        self.1.is_triggered()
    }
}

impl LocalPlayer {
    pub fn new(
        host: &Arc<Host>,
        brain: Arc<Brain>,
        game: Arc<dyn Game>,
        conditions: Arc<Conditions>,
    ) -> Self {
        let thinker = match brain.source {
            Source::Builtin(_) => Thinker::Builtin,
            _ => Thinker::Apart {
                cores: host.cores().min(brain.threads.max(1) as usize),
            },
        };
        Self {
            host: host.clone(),
            brain,
            game,
            conditions,
            tournament: String::new(),
            abort: Abort::default(),
            stopwatch: Stopwatch::new(thinker),
            mind: None,
            loan: None,
            has_played: false,
            has_failed: false,
            is_frozen: false,
            pending: None,
            start_log: String::new(),
            digest: None,
            restart_cause: None,
        }
    }

    /// Starts the brain and shakes hands, unless that is done. Returns the name that it gives.
    pub fn greet(&mut self) -> Result<Option<String>, Failure> {
        self.set_up(|mind| match mind {
            Mind::Builtin(_) => Ok(None),
            Mind::Engine(engine) => engine.greet(),
        })
    }

    /// False for a greeted brain that cannot be given an opening.
    pub fn takes_openings(&self) -> bool {
        self.engine().is_none_or(Engine::takes_openings)
    }

    /// What the brain's author should know, although the brain can play.
    pub fn warnings(&self) -> &[String] {
        self.engine().map_or(&[], Engine::warnings)
    }

    /// Why the process or connection of the game before could not begin this one and was replaced.
    pub fn restart_cause(&self) -> Option<&Failure> {
        self.restart_cause.as_ref()
    }

    /// Tells a program to quit and ends its input, or leaves a remote brain. False if the program
    /// was still running after `grace`, and had to be killed.
    pub fn quit(&mut self, grace: Duration) -> bool {
        // If this fails the supervisor is gone, and the brain with it.
        let _ = self.set_frozen(false);
        self.stopwatch.watch(None);
        self.has_played = false;
        self.has_failed = false;
        let engine = match self.mind.take() {
            Some(Mind::Engine(engine)) => Some(engine),
            Some(Mind::Builtin(_)) | None => None,
        };
        if let Some(key) = self.loan.take() {
            self.host.kept.give_back(&key, engine);
            return true;
        }
        engine.is_none_or(|mut engine| {
            if !self.is_remote() {
                engine.quit();
            }
            engine.into_wire().close(grace)
        })
    }

    /// Ends the brain, without waiting for one that has failed or whose game was called off.
    fn end(&mut self) {
        let is_in_order = !self.has_failed && !self.abort.is_triggered();
        self.quit(if is_in_order { GRACE } else { Duration::ZERO });
    }

    pub(super) fn in_tournament(mut self, tournament: &str) -> Self {
        tournament.clone_into(&mut self.tournament);
        self
    }

    pub(super) fn plays(&self, job: &Job, brain: &Arc<Brain>) -> bool {
        self.tournament == job.tournament
            && self.brain == *brain
            && self.conditions == job.conditions
    }

    pub(super) fn is_remote(&self) -> bool {
        self.brain.remote().is_some()
    }

    pub(super) fn digest(&self) -> Option<&str> {
        self.digest.as_deref()
    }

    /// Joins a game on a slot.
    pub(super) fn sit_down(&mut self, opponent: &LocalPlayer, abort: &Abort) {
        self.stopwatch.face(&opponent.stopwatch);
        self.abort = abort.clone();
        if let Some(Mind::Engine(engine)) = &mut self.mind {
            engine.wire_mut().abort = abort.clone();
        }
    }

    /// Leaves a game on a slot. Only a brain that can play the next one stays running.
    pub(super) fn stand_up(&mut self, was_finished: bool) {
        self.has_failed |= !was_finished;
        let stays = self.loan.is_none() && self.is_reusable() && self.set_frozen(true).is_ok();
        if !stays {
            self.end();
        }
    }

    fn engine(&self) -> Option<&Engine<Connection>> {
        match &self.mind {
            Some(Mind::Engine(engine)) => Some(engine),
            _ => None,
        }
    }

    fn process(&mut self) -> Option<&mut Process> {
        match &mut self.mind {
            Some(Mind::Engine(engine)) => engine.wire_mut().process.as_mut(),
            _ => None,
        }
    }

    fn is_reusable(&self) -> bool {
        !self.has_failed && self.engine().is_some_and(Engine::is_reusable)
    }

    fn has_died(&mut self) -> bool {
        let ending = self.process().map(|process| process.ending(Duration::ZERO));
        !matches!(ending, None | Some(Ok(None)))
    }

    fn set_frozen(&mut self, frozen: bool) -> Result<(), Failure> {
        if !self.conditions.freeze || std::mem::replace(&mut self.is_frozen, frozen) == frozen {
            return Ok(());
        }
        let order = if frozen { Order::Freeze } else { Order::Thaw };
        self.process()
            .map_or(Ok(()), |it| it.order(order).map(drop))
    }

    fn open(&mut self) -> Result<Mind, StartFailure> {
        let (brain, conditions) = (self.brain.clone(), &self.conditions);
        let connection = match &brain.source {
            Source::Broken(cause) => return Err(no_start(cause).into()),
            Source::Builtin(spec) => {
                let clock = BuiltinClock(self.stopwatch.clone(), self.abort.clone());
                let player = builtin::player(spec, Arc::new(clock));
                return Ok(Mind::Builtin(
                    player.map_err(|it| Failure::Void(it.to_string()))?,
                ));
            }
            Source::Program(program) => {
                let (connection, digest) = self.host.launcher.start(&Request {
                    tournament: &self.tournament,
                    program,
                    memory: self.host.memory_under(conditions),
                    startup: conditions.startup,
                    stopwatch: &self.stopwatch,
                    abort: &self.abort,
                })?;
                self.digest = digest;
                connection
            }
            Source::Remote(remote) => {
                let startup = conditions.startup;
                if !remote.reconnect
                    && let Some(engine) = self.borrow(&remote.address)?
                {
                    return Ok(Mind::Engine(engine));
                }
                let carrier =
                    Carrier::Remote(Remote(tcp::dial(&remote.address, startup, &self.abort)?));
                Connection::new(carrier, None, &self.stopwatch, &self.abort)
            }
        };
        let settings = EngineSettings {
            startup: self.conditions.startup,
            memory: self.conditions.memory,
            log_dialogue: self.conditions.log_dialogue,
            time: self.conditions.time_for(&brain),
        };
        let engine = Engine::new(connection, &brain, self.game.clone(), settings);
        Ok(Mind::Engine(Box::new(engine)))
    }

    /// The connection that the host keeps to this brain, if it has one that is still good.
    fn borrow(&mut self, address: &str) -> Result<Option<Box<Engine<Connection>>>, Failure> {
        let key = (self.tournament.clone(), address.to_owned());
        let kept = self.host.kept.borrow(&key, &self.abort)?;
        self.loan = Some(key);
        Ok(kept.and_then(|mut engine| {
            let connection = engine.wire_mut();
            connection.abort = self.abort.clone();
            self.stopwatch = connection.stopwatch.clone();
            self.stopwatch.adopt();
            (engine.recover() || self.abort.is_triggered()).then_some(engine)
        }))
    }

    /// Starts the brain unless it runs, and takes it through a step that has the start-up allowance.
    fn set_up<T>(&mut self, step: impl Fn(&mut Mind) -> Result<T, Failure>) -> Result<T, Failure> {
        self.abort.check()?;
        self.set_frozen(false)?;
        let mind = match self.mind.take() {
            Some(mind) => mind,
            None => {
                self.end();
                self.start_log.clear();
                self.open().map_err(|failed| {
                    self.start_log = failed.log;
                    failed.failure
                })?
            }
        };
        // A start that the farm delayed is just given the time back, since no move suffers from it.
        self.stopwatch.begin(self.conditions.startup, false);
        let outcome = step(self.mind.insert(mind));
        self.stopwatch.end(false);
        let is_new = !self.has_played;
        self.settle(outcome, is_new)
    }

    /// Ends an exchange. A brain that has broken a limit fails for that, whatever else it did.
    fn settle<T>(&mut self, outcome: Result<T, Failure>, meter: bool) -> Result<T, Failure> {
        let settled = (|| {
            let is_forfeit = outcome.as_ref().is_err_and(|it| it.reason().is_some());
            if meter || is_forfeit {
                self.process().map_or(Ok(()), Process::meter)?;
            }
            let value = outcome?;
            self.set_frozen(true)?;
            Ok(value)
        })();
        self.has_failed |= settled.is_err();
        settled
    }

    /// Asks for something on the brain's clock. `took` finds the time in the answer.
    fn ask<T>(
        &mut self,
        turn: &Turn<'_>,
        question: impl FnOnce(&mut dyn Player) -> Result<T, Failure>,
        took: impl FnOnce(&mut T) -> &mut Duration,
    ) -> Result<T, Failure> {
        self.pending.take().map_or(Ok(()), Err)?;
        self.set_frozen(false)?;
        let Some(mind) = &mut self.mind else {
            return Err(Failure::Void("a move was asked for before the game".into()));
        };
        let allowance = turn.limit.saturating_add(turn.margin);
        let clock = turn.clocks[turn.position.to_move().index()];
        let is_rest_of_game = clock.is_some_and(|clock| clock.remaining <= turn.limit);
        self.stopwatch.begin(allowance, is_rest_of_game);
        let outcome = question(mind.player());
        let delay = self.stopwatch.end(clock.is_some());

        let mut is_long = false;
        let outcome = outcome.and_then(|mut answer| {
            let took = took(&mut answer);
            let was_in_time = *took <= allowance;
            *took += delay;
            is_long = *took >= LONG_MOVE;
            match was_in_time && *took > allowance {
                true => Err(self.delayed_by(delay)),
                false => Ok(answer),
            }
        });
        self.settle(outcome, is_long)
    }

    fn delayed_by(&self, delay: Duration) -> Failure {
        let delay = duration_text(Duration::from_millis(delay.as_millis() as u64 + 1));
        Failure::Void(format!(
            "{} was late because the worker was suspended or its machine busy for {delay}; \
             if that is usual, give the worker fewer slots or the tournament a wider margin",
            self.brain.name
        ))
    }
}

impl Mind {
    fn player(&mut self) -> &mut dyn Player {
        match self {
            Mind::Builtin(player) => player.as_mut(),
            Mind::Engine(engine) => engine.as_mut(),
        }
    }
}

impl Player for LocalPlayer {
    fn new_game(&mut self, new: &NewGame<'_>) -> Result<(), Failure> {
        self.pending = None;
        self.restart_cause = None;
        if !self.is_reusable() || self.has_died() {
            self.end();
        }
        let begin = |mind: &mut Mind| mind.player().new_game(new);
        let may_retry = self.has_played && self.loan.is_none();
        let mut outcome = self.set_up(begin);
        if may_retry && outcome.is_err() {
            // Many brains play only one game in their life, which is no fault.
            self.restart_cause = outcome.err();
            self.end();
            outcome = self.set_up(begin);
        }
        self.has_played = true;
        self.stopwatch.new_game();
        match outcome {
            Err(failure) if failure.reason() == Some(Reason::Memory) => {
                self.pending = Some(failure);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn choose(&mut self, turn: &Turn<'_>) -> Result<Reply, Failure> {
        self.ask(turn, |player| player.choose(turn), |it| &mut it.took)
    }

    fn swap2(&mut self, turn: &Turn<'_>) -> Result<Swap2Reply, Failure> {
        self.ask(turn, |player| player.swap2(turn), |it| &mut it.took)
    }

    fn game_over(&mut self, side: Side, verdict: Verdict) {
        if let Some(mind) = &mut self.mind {
            mind.player().game_over(side, verdict);
        }
    }

    fn evidence(&mut self) -> Evidence {
        let evidence = self.mind.as_mut().map(|mind| mind.player().evidence());
        let stderr = self.process().map(Process::log);
        Evidence {
            stderr: stderr.unwrap_or_else(|| self.start_log.clone()),
            ..evidence.unwrap_or_default()
        }
    }

    fn take_dialogue(&mut self) -> Option<String> {
        self.mind.as_mut()?.player().take_dialogue()
    }
}

impl Drop for LocalPlayer {
    fn drop(&mut self) {
        self.end();
    }
}
