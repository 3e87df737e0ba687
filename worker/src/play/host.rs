//! What all of a worker's slots share: the launcher, rules, tablebases and persistent connections.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Remote, Source};
use matchfarm_core::brains::protocols::Engine;
use matchfarm_core::extras::SyzygyRule;
use matchfarm_core::referee::player::Failure;
use matchfarm_core::referee::{Conditions, Tablebase};
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games::{self, stored};
use matchfarm_proto::FileSource;

use super::persistent_connections::PersistentConnections;
use super::proofs::Proofs;
use super::tablebase::Syzygy;
use crate::abort::Abort;
use crate::clock::Stopwatch;
use crate::os::{self, Sandbox, SandboxMode, ulimits_in_force};
use crate::program::connection::{Connection, RemoteSocket, Transport};
use crate::program::files::Cache;
use crate::program::launcher::Launcher;
use crate::program::relay::{Relay, relay_broke};
use crate::program::tcp;
use crate::sync::locked;

/// The lowest default memory cap, however many slots share the machine.
const LEAST_SHARE: u64 = 256 << 20;
/// Enough for a program's pipes, socket and supervisor.
const DESCRIPTORS_PER_PROGRAM: u64 = 4;
/// Enough for two brains, and as much again for the files that are open while one starts.
const DESCRIPTORS_PER_SLOT: u64 = 4 * DESCRIPTORS_PER_PROGRAM;
/// Enough for the connection to the coordinator, and an embedded coordinator's database.
const DESCRIPTORS_BESIDES: u64 = 32;

#[derive(Debug, Clone)]
pub struct HostOptions {
    /// How many games to play at once. The host may allow fewer.
    pub slots: usize,
    /// The folder for brains' files and working folders. It is made when a brain first needs it.
    pub cache: PathBuf,
    pub cache_size: u64,
    pub sandbox: SandboxMode,
    pub allow_read: Vec<PathBuf>,
    /// The command that runs Windows programs, such as `wine`.
    pub exe_runner: Option<String>,
    /// Folders that brains may never read, such as the data folder.
    pub hidden: Vec<PathBuf>,
    /// How long a brain's `build` may take.
    pub build_time: Duration,
}

impl HostOptions {
    pub const DEFAULT_CACHE_SIZE: u64 = 10 << 30;
    pub const DEFAULT_BUILD_TIME: Duration = Duration::from_secs(600);
}

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("--sandbox require cannot be met: this kernel lacks {0}")]
    NoSandbox(&'static str),
    #[error("only {limit} files may be open, and one slot needs {needed}; raise `ulimit -n`")]
    Descriptors { limit: u64, needed: u64 },
    #[error("--exe-runner {0:?} is not a program on this machine")]
    NoExeRunner(String),
    #[error("--allow-read {}: {error}", path.display())]
    AllowRead {
        path: PathBuf,
        error: std::io::Error,
    },
}

pub struct Host {
    pub(crate) slots: usize,
    /// The bytes of memory that all brains together may use.
    pub(crate) memory: u64,
    /// The number of cores that this process may use.
    pub(crate) cores: usize,
    /// How many files it may have open.
    descriptors: u64,
    /// Sentences that say how this machine restricts brains or fails to confine them.
    shortcomings: Vec<String>,
    pub(super) launcher: Launcher,
    pub(super) proofs: Proofs,
    /// Those of board games, each with the state of the protocol that is spoken on it.
    pub(super) connections: PersistentConnections<Box<Engine<Connection>>>,
    /// Those of referee programs' games.
    pub(super) plain_connections: PersistentConnections<Connection>,
    pub(crate) relay: OnceLock<Box<dyn Relay>>,
    source: Arc<dyn FileSource>,
    tablebases: Mutex<HashMap<String, Syzygy>>,
}

fn descriptors_for(slots: usize) -> u64 {
    let in_slots = DESCRIPTORS_PER_SLOT.saturating_mul(slots as u64);
    in_slots.saturating_add(DESCRIPTORS_BESIDES)
}

fn slots_within(descriptors: u64) -> usize {
    let slots = descriptors.saturating_sub(DESCRIPTORS_BESIDES) / DESCRIPTORS_PER_SLOT;
    usize::try_from(slots).unwrap_or(usize::MAX)
}

fn fit_slots(wanted: usize, limit: u64) -> Result<usize, HostError> {
    let slots = wanted.min(slots_within(limit));
    if slots == 0 && wanted > 0 {
        let needed = descriptors_for(1);
        return Err(HostError::Descriptors { limit, needed });
    }
    if slots < wanted {
        let needed = descriptors_for(wanted);
        tracing::warn!(
            "using {slots} slots, not {wanted}: only {limit} files may be open; \
             raise `ulimit -n` to {needed}"
        );
    }
    Ok(slots)
}

fn exe_runner(command: String) -> Result<Vec<String>, HostError> {
    let mut words = shlex::split(&command).unwrap_or_default();
    let found = words.first().and_then(|name| Launcher::find(name));
    let found = found.ok_or(HostError::NoExeRunner(command))?;
    words[0] = found.to_string_lossy().into_owned();
    Ok(words)
}

impl Host {
    /// Raises the limit on open files, and lowers the number of slots if that is not enough.
    pub fn new(options: HostOptions, source: Arc<dyn FileSource>) -> Result<Arc<Self>, HostError> {
        let descriptors = os::raise_descriptor_limit();
        let slots = fit_slots(options.slots, descriptors)?;
        let real = |path: PathBuf| {
            let real = path.canonicalize();
            real.map_err(|error| HostError::AllowRead { path, error })
        };
        let allow_read = options.allow_read.into_iter().map(real);
        let allow_read = allow_read.collect::<Result<_, _>>()?;
        let hidden = [options.hidden, vec![options.cache.clone()]].concat();
        let sandbox =
            Sandbox::new(options.sandbox, allow_read, hidden).map_err(HostError::NoSandbox)?;
        let mut shortcomings = sandbox.shortcomings();
        for shortcoming in &shortcomings {
            tracing::warn!("{shortcoming}");
        }
        let advise = |limit| format!("{limit}, so a brain that needs more cannot play there");
        shortcomings.extend(ulimits_in_force().map(advise));
        let exe_runner = options.exe_runner.map(exe_runner).transpose()?;
        let exe_runner = exe_runner.unwrap_or_default();
        let cache = Cache::new(options.cache, options.cache_size, source.clone());
        Ok(Arc::new(Self {
            slots,
            memory: os::memory(),
            cores: os::cores(),
            descriptors,
            shortcomings,
            launcher: Launcher::new(cache, sandbox, exe_runner, options.build_time),
            proofs: Proofs::default(),
            source,
            connections: PersistentConnections::new(),
            plain_connections: PersistentConnections::new(),
            relay: OnceLock::new(),
            tablebases: Mutex::default(),
        }))
    }

    /// The sandbox in use, such as `landlock v6, seccomp, rlimits`, or `off`.
    pub(crate) fn sandbox_description(&self) -> String {
        self.launcher.sandbox.description()
    }

    /// The kinds of shipped binary that run here.
    pub(crate) fn platforms(&self) -> Vec<String> {
        let windows = !self.launcher.exe_runner.is_empty();
        let windows = windows.then(|| "windows".to_owned());
        [os::platform()].into_iter().chain(windows).collect()
    }

    /// One brain's memory cap. The default is an equal share for so many `programs` in every slot.
    pub(super) fn memory_cap(&self, conditions: &Conditions, programs: usize) -> u64 {
        let share = self.memory / (programs * self.slots.max(1)) as u64;
        conditions.memory.unwrap_or(share.max(LEAST_SHARE))
    }

    /// The cores of a game that fills `slots`, with its share of those that no slot has.
    pub(super) fn cores_for(&self, slots: usize) -> usize {
        slots.max(self.cores * slots / self.slots.max(1))
    }

    /// A warning if the slots could not all run so many `programs` at once.
    pub(super) fn descriptor_warning(&self, programs: usize) -> Option<String> {
        let in_slots = DESCRIPTORS_PER_PROGRAM * (programs as u64 + 2) * self.slots as u64;
        let (limit, needed) = (self.descriptors, in_slots + DESCRIPTORS_BESIDES);
        (limit < needed).then(|| {
            format!(
                "on its worker only {limit} files may be open, so games with this many seats may \
                 be void; raise `ulimit -n` to {needed}"
            )
        })
    }

    /// What the submitter should know of this machine, if `brain` runs on it as a program.
    pub(super) fn notices_for(&self, brain: &Brain) -> impl Iterator<Item = String> {
        let is_program = matches!(brain.source, Source::Program(_));
        let shortcomings = self.shortcomings.iter().filter(move |_| is_program);
        shortcomings.map(|it| format!("on its worker, {it}"))
    }

    /// The game that `spec` names. The first use of a rules file blocks while it is fetched and
    /// compiled.
    pub(crate) fn game(&self, spec: &str) -> Result<Arc<dyn Game>, String> {
        if let Some(digest) = stored::missing_digest(spec) {
            let mut bytes = Vec::new();
            let fetched = self.source.fetch(&digest, &mut bytes);
            fetched.map_err(|why| format!("cannot fetch the rules {digest}: {why}"))?;
            // A damaged download has another digest, so parsing the spec below still fails.
            stored::learn(&String::from_utf8_lossy(&bytes)).map_err(|error| error.to_string())?;
        }
        games::parse(spec).map_err(|error| error.to_string())
    }

    /// Makes a new connection to a brain that runs elsewhere. This blocks.
    pub(super) fn connect(
        &self,
        remote: &Remote,
        startup: Duration,
        stopwatch: &Stopwatch,
        abort: &Abort,
    ) -> Result<Connection, Failure> {
        let transport = match (remote.dial_in(), self.relay.get()) {
            (None, _) => {
                Transport::Remote(RemoteSocket(tcp::dial(&remote.address, startup, abort)?))
            }
            (Some(address), Some(relay)) => {
                let relayed = relay.call(address, abort)?;
                stopwatch.set_relay(&relayed.delay);
                Transport::Relayed(relayed)
            }
            (Some(_), None) => return Err(relay_broke("only a farm's worker can call one")),
        };
        Ok(Connection::new(transport, None, stopwatch, abort))
    }

    /// The tournaments for which the host keeps connections to brains that cannot be dialled again.
    pub(crate) fn hosting(&self) -> Vec<String> {
        [
            self.connections.tournaments(),
            self.plain_connections.tournaments(),
        ]
        .concat()
    }

    /// Drops what was kept for a tournament that has ended. Slots stop its brains themselves.
    pub(crate) fn forget(&self, tournament: &str) {
        self.connections.forget(tournament);
        self.plain_connections.forget(tournament);
        self.launcher.forget(tournament);
        self.proofs.forget(tournament);
        // Tablebases that are in use stay open. The next tournament opens them anew, and so finds
        // any tables added meanwhile.
        locked(&self.tablebases).clear();
    }

    pub(super) fn tablebase(
        &self,
        paths: &str,
        rule: SyzygyRule,
    ) -> Result<Arc<dyn Tablebase>, String> {
        let mut open = locked(&self.tablebases);
        if let Some(tables) = open.get(paths) {
            return Ok(tables.with_rule(rule));
        }
        let tables = Syzygy::open(paths)?;
        Ok(open
            .entry(paths.to_owned())
            .or_insert(tables)
            .with_rule(rule))
    }
}
