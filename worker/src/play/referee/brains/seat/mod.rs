//! One seat's brain: starting it, or keeping it from the last game.

mod leaving;
mod stale_output;

use std::sync::Arc;
use std::time::{Duration, Instant};

use matchfarm_core::brains::brain::{Brain, Remote, Source};
use matchfarm_core::brains::protocols::PlainChannel;
use matchfarm_core::random::{SeededRng, derive_seed};
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::player::{Evidence, Failure};

use super::random;
use crate::abort::Abort;
use crate::clock::{RunsOn, Stopwatch};
use crate::os::TreeHandle;
use crate::play::cpu_account::CpuAccount;
use crate::play::host::Host;
use crate::play::persistent_connections;
use crate::program::connection::{Connection, Exiting};
use crate::program::fault::{StartFailure, no_start};
use crate::program::launcher::{StartRequest, startup_of};
use crate::program::process::Process;

/// What all the seats of a game share.
#[derive(Clone)]
pub(super) struct Place {
    pub host: Arc<Host>,
    pub tournament: String,
    pub conditions: Arc<Conditions>,
}

pub(super) struct SeatBrain {
    place: Arc<Place>,
    pub brain: Arc<Brain>,
    pub stopwatch: Stopwatch,
    pub connection: Option<Connection>,
    pub channel: PlainChannel,
    /// For a built-in brain.
    pub rng: SeededRng,
    abort: Abort,
    /// The referee and a brain for each seat, which share the slot's memory.
    programs: usize,
    /// Identifies the persistent connection that it has borrowed from the host, if any.
    loan: Option<persistent_connections::Key>,
    /// It stays running after this game.
    is_kept: bool,
    pub cpu: CpuAccount,
    /// Its process has not answered yet, and so has the start-up allowance.
    pub is_new: bool,
    /// It was sent lines after its last answer.
    pub has_unanswered_lines: bool,
    /// What a process from an earlier game has been sent in this one, until it answers. If it turns
    /// out to have exited, a new process is sent the same.
    pub sent_so_far: Option<String>,
    /// Its process, with the moment at which it is killed.
    exiting: Option<(Exiting, Instant)>,
    outstays_grace: bool,
    unseen_rests: u32,
    /// The output of a program that failed before it was connected.
    start_log: String,
    pub digest: Option<String>,
    build_notices: Vec<String>,
}

fn process_of(connection: &mut Option<Connection>) -> Option<&mut Process> {
    connection.as_mut()?.process.as_mut()
}

impl SeatBrain {
    pub(super) fn new(place: &Arc<Place>, brain: Arc<Brain>) -> Self {
        let cores = place.host.cores.min(brain.threads.max(1) as usize);
        let stopwatch = Stopwatch::new(RunsOn::Processes { cores });
        Self {
            place: place.clone(),
            cpu: CpuAccount::new(&brain, &stopwatch, place.conditions.freeze),
            stopwatch,
            connection: None,
            channel: PlainChannel::new(brain.line_ending, place.conditions.log_dialogue),
            brain,
            rng: SeededRng::new(0),
            abort: Abort::default(),
            programs: 1,
            loan: None,
            is_kept: false,
            is_new: true,
            has_unanswered_lines: false,
            sent_so_far: None,
            exiting: None,
            outstays_grace: false,
            unseen_rests: 0,
            start_log: String::new(),
            digest: None,
            build_notices: Vec::new(),
        }
    }

    pub(super) fn join_game(
        &mut self,
        seat: usize,
        opponents: Vec<TreeHandle>,
        cores: Vec<usize>,
        seed: u64,
        abort: &Abort,
    ) {
        self.cpu.hold(cores, process_of(&mut self.connection));
        self.cpu.begin_game();
        self.programs = opponents.len() + 2;
        self.stopwatch.set_opponents(opponents);
        self.stopwatch.new_game();
        self.rng = SeededRng::new(derive_seed(seed, "seat", &[seat as u32]));
        self.abort = abort.clone();
        if let Some(connection) = &mut self.connection {
            connection.abort = abort.clone();
        }
    }

    /// The cores of this machine that it fills while it thinks.
    pub(super) fn cores(&self) -> usize {
        match self.brain.source {
            Source::Program(_) => self.brain.threads.max(1) as usize,
            _ => 0,
        }
    }

    pub(super) fn startup(&self) -> Duration {
        startup_of(&self.brain, &self.place.conditions)
    }

    pub(super) fn process(&mut self) -> Option<&mut Process> {
        process_of(&mut self.connection)
    }

    /// Adds what its process has used to this game's figures.
    pub(super) fn count_usage(&mut self) {
        self.cpu
            .count(process_of(&mut self.connection), &self.stopwatch);
    }

    pub(super) fn set_frozen(&mut self, frozen: bool) -> Result<(), Failure> {
        self.cpu
            .set_off_move(frozen, process_of(&mut self.connection))
    }

    pub(super) fn start(&mut self, reuse: bool) -> Result<(), Failure> {
        self.abort.check()?;
        self.is_kept = reuse && !self.brain.restart;
        if self.is_kept && self.connection.is_some() {
            self.await_rest()?;
            if self.drop_stale_output() {
                self.sent_so_far = Some(String::new());
                return self.set_frozen(true);
            }
        }
        self.restart()
    }

    /// Ends any process or connection, and makes a new one.
    pub(super) fn restart(&mut self) -> Result<(), Failure> {
        self.stop();
        self.channel =
            PlainChannel::new(self.brain.line_ending, self.place.conditions.log_dialogue);
        (self.is_new, self.has_unanswered_lines) = (true, false);
        self.start_log.clear();
        self.open().map_err(|failed| {
            self.start_log = failed.log;
            failed.failure
        })?;
        self.set_frozen(true)
    }

    fn open(&mut self) -> Result<(), StartFailure> {
        let Place {
            host,
            tournament,
            conditions,
        } = &*self.place;
        match &self.brain.clone().source {
            Source::Broken(cause) => return Err(no_start(cause).into()),
            Source::Builtin(spec) => random::admit(spec)?,
            Source::Remote(remote) => self.connect(remote)?,
            Source::Program(program) => {
                let started = host.launcher.start(&StartRequest {
                    tournament,
                    program,
                    memory: host.memory_cap(conditions, self.programs),
                    startup: self.startup(),
                    stopwatch: &self.stopwatch,
                    abort: &self.abort,
                })?;
                (self.digest, self.build_notices) = (started.digest, started.notices);
                self.connection = Some(started.connection);
            }
        }
        Ok(())
    }

    fn connect(&mut self, remote: &Remote) -> Result<(), Failure> {
        if !remote.reconnect {
            let key = (self.place.tournament.clone(), remote.address.clone());
            self.connection = self
                .place
                .host
                .plain_connections
                .borrow(&key, &self.abort)?;
            self.loan = Some(key);
            if let Some(connection) = &mut self.connection {
                connection.abort = self.abort.clone();
                connection.stopwatch = self.stopwatch.clone();
                if self.drop_stale_output() {
                    return Ok(());
                }
                self.connection = None;
            }
        }
        let (host, startup) = (&self.place.host, self.startup());
        self.connection = Some(host.connect(remote, startup, &self.stopwatch, &self.abort)?);
        Ok(())
    }

    /// Writes what there is room for. What a brain can no longer read is dropped, since its answer
    /// may be waiting all the same.
    pub(super) fn write_now(&mut self) {
        let unsent = self.channel.unsent();
        if let (Some(connection), false) = (&mut self.connection, unsent.is_empty()) {
            let count = connection.write_now(unsent).unwrap_or(unsent.len());
            self.channel.note_sent(count);
        }
    }

    pub(super) fn evidence(&mut self) -> Evidence {
        let stderr = self.process().map(Process::log);
        Evidence {
            dialogue: self.channel.tail(self.stopwatch.now()),
            stderr: stderr.unwrap_or_else(|| self.start_log.clone()),
        }
    }

    pub(super) fn notices(&self) -> Vec<String> {
        let own = self
            .build_notices
            .iter()
            .cloned()
            .chain(self.channel.notice());
        let is_persistent = self.brain.remote().is_some_and(|it| !it.reconnect);
        let never_fresh = (is_persistent && !self.is_kept).then(|| {
            "it accepts only one connection, so nothing tells it when a new game begins".to_owned()
        });
        own.chain(never_fresh)
            .chain(self.cpu.notice())
            .chain(self.place.host.notices_for(&self.brain))
            .collect()
    }
}

impl Drop for SeatBrain {
    fn drop(&mut self) {
        self.stop();
    }
}
