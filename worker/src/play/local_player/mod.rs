//! A brain as a player on this machine. This file starts, reuses and ends the brain.

mod lasting;
mod notices;
mod playing;
mod searches;
mod tuning;

use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::brains::builtin;
use matchfarm_core::brains::protocols::{Engine, EngineSettings, SearchFault};
use matchfarm_core::extras::BrainExtras;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::details::Usage;
use matchfarm_core::referee::player::{Failure, Player};
use matchfarm_core::rules::game::Game;

use self::playing::GameStart;
use super::cpu_account::CpuAccount;
use super::held_cores::{HeldCores, held_threads};
use super::host::Host;
use super::job::Job;
use super::persistent_connections;
use crate::abort::Abort;
use crate::clock::{RunsOn, Stopwatch};
use crate::os::TreeHandle;
use crate::program::connection::Connection;
use crate::program::fault::{StartFailure, no_start};
use crate::program::launcher::{StartRequest, startup_of};
use crate::program::process::Process;

/// How long a brain that has been told to quit may take before it is killed.
const GRACE: Duration = Duration::from_millis(500);

enum Backend {
    Builtin(Box<dyn Player + Send>),
    Engine(Box<Engine<Connection>>),
}

fn process_of(backend: &mut Option<Backend>) -> Option<&mut Process> {
    match backend {
        Some(Backend::Engine(engine)) => engine.wire_mut().process.as_mut(),
        _ => None,
    }
}

/// Any brain as a [`Player`]. It starts at its first game, and again after a failure.
pub struct LocalPlayer {
    host: Arc<Host>,
    brain: Arc<Brain>,
    game: Arc<dyn Game>,
    conditions: Arc<Conditions>,
    tournament: String,
    /// The options that a tune adds to the brain's own.
    tuned: Vec<(String, String)>,
    extras: BrainExtras,
    keeps_pv: bool,
    lasting_limit: Option<u64>,
    abort: Abort,
    stopwatch: Stopwatch,
    backend: Option<Backend>,
    /// Identifies the persistent connection that it has borrowed from the host, if any.
    loan: Option<persistent_connections::Key>,
    has_played: bool,
    /// The brain has refused or ignored a second game. It is now restarted for every game, which
    /// saves waiting for the same failure.
    plays_once: bool,
    has_failed: bool,
    cpu: CpuAccount,
    /// The cores of an upload that plays outside a slot's games, as in its check.
    own_cores: HeldCores,
    /// A memory forfeit found during set-up. It is reported at the first move, because the referee
    /// calls every failure in set-up `no-start`.
    deferred_forfeit: Option<Failure>,
    /// How the present game began. It is kept until a reused brain has answered once, so that
    /// the game can be set up again if the brain turns out to have exited.
    game_start: Option<GameStart>,
    /// The output of a program that failed before it was connected.
    start_log: String,
    pub(super) digest: Option<String>,
    /// Why the brain had to be restarted or dialled again for the present game, if it did.
    pub(crate) restart_cause: Option<Failure>,
    /// The notices and the name from the brain's earlier processes or connections.
    earlier_notices: Vec<String>,
    earlier_faults: Vec<(SearchFault, String)>,
    earlier_name: Option<String>,
}

pub(super) struct BuiltinClock(pub Stopwatch, pub Abort);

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
        let runs_on = match brain.source {
            Source::Builtin(_) => RunsOn::ThisThread,
            _ => RunsOn::Processes {
                cores: host.cores.min(brain.threads.max(1) as usize),
            },
        };
        let stopwatch = Stopwatch::new(runs_on);
        Self {
            cpu: CpuAccount::new(&brain, &stopwatch, conditions.freeze),
            host: host.clone(),
            brain,
            game,
            conditions,
            tournament: String::new(),
            tuned: Vec::new(),
            extras: BrainExtras::default(),
            keeps_pv: false,
            lasting_limit: None,
            abort: Abort::default(),
            stopwatch,
            backend: None,
            loan: None,
            has_played: false,
            plays_once: false,
            has_failed: false,
            own_cores: HeldCores::default(),
            deferred_forfeit: None,
            game_start: None,
            start_log: String::new(),
            digest: None,
            restart_cause: None,
            earlier_notices: Vec::new(),
            earlier_faults: Vec::new(),
            earlier_name: None,
        }
    }

    /// Lets `abort` cancel a player that is used outside a slot. Call it before the player starts.
    pub(crate) fn with_abort(mut self, abort: &Abort) -> Self {
        self.abort = abort.clone();
        self
    }

    pub(super) fn with_extras(mut self, extras: &BrainExtras) -> Self {
        self.extras = extras.clone();
        self.cpu.ponders = extras.ponder;
        self
    }

    /// Starts the brain and shakes hands, unless that is done. Returns the name that it gives.
    pub(crate) fn greet(&mut self) -> Result<Option<String>, Failure> {
        self.set_up(|backend| match backend {
            Backend::Builtin(_) => Ok(None),
            Backend::Engine(engine) => engine.greet(),
        })
    }

    /// The protocol that the brain turned out to speak, if its handshake failed for that reason.
    pub(crate) fn spoken_protocol(&self) -> Option<ProtocolKind> {
        self.engine()?.spoken_protocol()
    }

    /// False if the handshake showed that the brain cannot be given an opening.
    pub(crate) fn takes_openings(&self) -> bool {
        self.engine().is_none_or(Engine::takes_openings)
    }

    /// What the brain's author should know, although the brain can play.
    pub(crate) fn warnings(&self) -> &[String] {
        self.engine().map_or(&[], Engine::warnings)
    }

    /// How its process exited or crashed, if it has, in words that anyone may read.
    pub(crate) fn how_it_ended(&mut self) -> Option<String> {
        self.process()?.how_it_ended()
    }

    /// Tells a program to quit and closes its input, or disconnects from a remote brain. Returns
    /// false if the program was still running after `grace` and had to be killed.
    pub(crate) fn quit(&mut self, grace: Duration) -> bool {
        // If this fails the supervisor is gone, and the brain with it.
        let _ = self.set_frozen(false);
        self.cpu.forget_process();
        self.has_played = false;
        self.has_failed = false;
        self.keep_notices();
        let engine = match self.backend.take() {
            Some(Backend::Engine(engine)) => Some(engine),
            Some(Backend::Builtin(_)) | None => None,
        };
        if let Some(key) = self.loan.take() {
            self.host.connections.give_back(&key, engine);
            return true;
        }
        engine.is_none_or(|mut engine| {
            if self.brain.listener().is_none() {
                engine.quit();
            }
            engine.into_wire().close(grace)
        })
    }

    /// Ends the brain. It gets no time to quit if it has failed or its game was cancelled.
    fn end(&mut self) {
        let is_in_order = !self.has_failed && !self.abort.is_triggered();
        self.quit(if is_in_order { GRACE } else { Duration::ZERO });
    }

    pub(super) fn in_tournament(mut self, tournament: &str) -> Self {
        tournament.clone_into(&mut self.tournament);
        self
    }

    /// Whether this player can be reused for `brain` in `job`.
    pub(super) fn plays(&self, job: &Job, brain: &Arc<Brain>) -> bool {
        self.tournament == job.tournament
            && self.brain == *brain
            && self.conditions == job.conditions
    }

    pub(super) fn is_remote(&self) -> bool {
        self.brain.remote().is_some()
    }

    pub(super) fn tree(&self) -> TreeHandle {
        self.stopwatch.tree()
    }

    /// The brain's processes, unless it is remote, ponders or has several threads, and so must not be
    /// pinned.
    pub(super) fn pinnable(&self) -> Option<TreeHandle> {
        (self.brain.threads == 1 && !self.is_remote() && !self.extras.ponder).then(|| self.tree())
    }

    /// What its program has used in this game so far. This also brings its notices up to date.
    pub(crate) fn usage(&mut self) -> Option<Usage> {
        self.cpu
            .count(process_of(&mut self.backend), &self.stopwatch);
        self.cpu.usage()
    }

    /// Joins a game on a slot. Unless `cores` is empty, it is held to them.
    pub(super) fn join_game(
        &mut self,
        opponents: Vec<TreeHandle>,
        cores: Vec<usize>,
        abort: &Abort,
    ) {
        self.cpu.hold(cores, process_of(&mut self.backend));
        self.cpu.begin_game();
        self.stopwatch.set_opponents(opponents);
        self.abort = abort.clone();
        if let Some(connection) = self.connection() {
            connection.abort = abort.clone();
        }
    }

    /// Leaves a game on a slot. Only a brain that can play the next one stays running.
    pub(super) fn leave_game(&mut self, was_finished: bool) {
        self.has_failed |= !was_finished;
        let stays = self.loan.is_none() && self.is_reusable() && self.set_frozen(true).is_ok();
        if !stays {
            self.end();
        }
    }

    fn startup(&self) -> Duration {
        startup_of(&self.brain, &self.conditions)
    }

    fn engine(&self) -> Option<&Engine<Connection>> {
        match &self.backend {
            Some(Backend::Engine(engine)) => Some(engine),
            _ => None,
        }
    }

    fn connection(&mut self) -> Option<&mut Connection> {
        match &mut self.backend {
            Some(Backend::Engine(engine)) => Some(engine.wire_mut()),
            _ => None,
        }
    }

    fn process(&mut self) -> Option<&mut Process> {
        process_of(&mut self.backend)
    }

    fn is_reusable(&self) -> bool {
        !self.has_failed && !self.plays_once && self.engine().is_some_and(Engine::is_reusable)
    }

    fn set_frozen(&mut self, frozen: bool) -> Result<(), Failure> {
        self.cpu.set_off_move(frozen, process_of(&mut self.backend))
    }

    fn open(&mut self) -> Result<Backend, StartFailure> {
        let (mut brain, conditions) = (self.tuned_brain(), &self.conditions.clone());
        let startup = self.startup();
        let connection = match &brain.clone().source {
            Source::Broken(cause) => return Err(no_start(cause).into()),
            Source::Builtin(spec) => {
                let clock = BuiltinClock(self.stopwatch.clone(), self.abort.clone());
                let player = builtin::player(spec, Arc::new(clock)).map_err(Failure::void)?;
                return Ok(Backend::Builtin(player));
            }
            Source::Program(program) => {
                if self.cpu.cores().is_empty() {
                    let cores = self.own_cores.deal(&[held_threads(&brain, false)], 0);
                    self.cpu.hold(cores.concat(), None);
                }
                let mut started = self.host.launcher.start(&StartRequest {
                    tournament: &self.tournament,
                    program,
                    memory: self.host.memory_cap(conditions, 2),
                    startup,
                    stopwatch: &self.stopwatch,
                    abort: &self.abort,
                })?;
                self.digest = started.digest;
                self.keep_build_notices(started.notices);
                self.give_lasting_folder(&mut started.connection, &mut brain, started.is_windows)?;
                started.connection
            }
            Source::Remote(remote) => {
                if !remote.reconnect
                    && let Some(engine) = self.borrow(&remote.address)?
                {
                    return Ok(Backend::Engine(engine));
                }
                (self.host).connect(remote, startup, &self.stopwatch, &self.abort)?
            }
        };
        let memory = match brain.source {
            Source::Program(_) => Some(self.host.memory_cap(conditions, 2)),
            _ => conditions.memory,
        };
        let settings = EngineSettings {
            startup,
            memory,
            log_dialogue: conditions.log_dialogue,
            time: conditions.time_for(&brain),
        };
        let game = self.game.clone();
        let mut engine = Engine::with_conditions(connection, &brain, game, settings, conditions);
        engine.say_first(&self.extras.init);
        Ok(Backend::Engine(Box::new(engine)))
    }

    /// Borrows the host's persistent connection to this brain, if there is one and it still works.
    fn borrow(&mut self, address: &str) -> Result<Option<Box<Engine<Connection>>>, Failure> {
        let key = (self.tournament.clone(), address.to_owned());
        let borrowed = self.host.connections.borrow(&key, &self.abort)?;
        self.loan = Some(key);
        Ok(borrowed.and_then(|mut engine| {
            let connection = engine.wire_mut();
            connection.abort = self.abort.clone();
            self.stopwatch = connection.stopwatch.clone();
            self.stopwatch.move_to_this_thread();
            (engine.recover() || self.abort.is_triggered()).then_some(engine)
        }))
    }
}

impl Drop for LocalPlayer {
    fn drop(&mut self) {
        self.end();
    }
}
