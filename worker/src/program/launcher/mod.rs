//! Turns a [`Program`] into a running process: its files, its build, its sandbox and its start.

mod bench;
mod build;
mod packages;
mod wine;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Program, Source};
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::player::Failure;

pub(crate) use self::bench::BenchRun;
use super::command::{ResolvedCommand, Resolver};
use super::connection::{Connection, Transport};
use super::definitions::only_defines;
use super::entry_point::entry_point;
use super::fault::{StartFailure, cannot, no_start};
use super::files::{Cache, Scratch, digest_of};
use super::process::Process;
use super::tcp;
use super::toolchains::Toolchains;
use crate::abort::Abort;
use crate::clock::Stopwatch;
use crate::os::{self, Launch, Pipes, ReservedPort, Role, Sandbox, SandboxNeeds};
use crate::sync::locked;

const PORT: &str = "{port}";
/// A compiler may need much more memory than the brain that it makes.
const BUILD_MEMORY: u64 = 4 << 30;
/// The least start-up time for a Windows program, because Wine may have to set up a new Windows
/// folder first.
const WINDOWS_STARTUP: Duration = Duration::from_secs(120);

static TOOLCHAINS: LazyLock<Toolchains> = LazyLock::new(Toolchains::discover);

pub(crate) struct Launcher {
    pub cache: Arc<Cache>,
    pub sandbox: Sandbox,
    /// The command that runs Windows programs; empty if there is none.
    pub exe_runner: Vec<String>,
    /// Preparing a Wine prefix has failed, so Wine makes one for each process.
    cannot_share_prefix: AtomicBool,
    build_time: Duration,
    /// Each failed build by its key, with the tournament for which it failed. It is tried again
    /// once that tournament has ended, since the operator may have installed what was missing.
    failed_builds: Mutex<HashMap<String, (String, StartFailure)>>,
    /// The digests of programs installed on this machine, so that each is hashed only once.
    digests: Mutex<HashMap<os::files::Version, String>>,
}

/// One start of a brain's program.
pub(crate) struct StartRequest<'a> {
    pub tournament: &'a str,
    pub program: &'a Program,
    pub memory: u64,
    pub startup: Duration,
    pub stopwatch: &'a Stopwatch,
    pub abort: &'a Abort,
}

pub(crate) struct Started {
    pub connection: Connection,
    /// The program's digest, if it is installed on this machine rather than shipped.
    pub digest: Option<String>,
    /// What the submitter should know of its build.
    pub notices: Vec<String>,
    pub is_windows: bool,
}

/// A program that is built and ready to be started.
struct Prepared {
    scratch: Scratch,
    command: ResolvedCommand,
    /// The command before it was resolved.
    words: Vec<String>,
    port: Option<ReservedPort>,
    notices: Vec<String>,
}

/// How long `brain` may take to start.
pub(crate) fn startup_of(brain: &Brain, conditions: &Conditions) -> Duration {
    match &brain.source {
        Source::Program(program) if program.platform.as_deref() == Some("windows") => {
            conditions.startup.max(WINDOWS_STARTUP)
        }
        _ => conditions.startup,
    }
}

impl Launcher {
    pub(crate) fn new(
        cache: Cache,
        sandbox: Sandbox,
        exe_runner: Vec<String>,
        build_time: Duration,
    ) -> Self {
        Self {
            cache: Arc::new(cache),
            cannot_share_prefix: AtomicBool::default(),
            sandbox,
            exe_runner,
            build_time,
            failed_builds: Mutex::default(),
            digests: Mutex::default(),
        }
    }

    /// Finds a program that is installed on this machine.
    pub(crate) fn find(program: &str) -> Option<PathBuf> {
        TOOLCHAINS.find(program)
    }

    pub(crate) fn forget(&self, tournament: &str) {
        locked(&self.failed_builds).retain(|_, (failed_for, _)| failed_for != tournament);
    }

    /// Starts the program and connects to it.
    pub(crate) fn start(&self, request: &StartRequest) -> Result<Started, StartFailure> {
        self.start_with(request, &[])
    }

    /// Like [`Self::start`], with `arguments` after those of the program's command.
    pub(crate) fn start_with(
        &self,
        request: &StartRequest,
        arguments: &[&str],
    ) -> Result<Started, StartFailure> {
        let (stopwatch, abort) = (request.stopwatch, request.abort);
        let Prepared {
            scratch,
            command,
            words,
            port,
            notices,
        } = self.prepare_command(request, arguments)?;
        let number = port.as_ref().map(|port| port.number);
        let digest = command.is_local.then(|| self.digest(&command.program));

        let is_windows = command.uses_exe_runner;
        let role = number.map_or(Role::Piped, |_| Role::Listener);
        let if_it_exits = only_defines(&scratch.work(), &words);
        let (mut process, pipes) = self.run(request, command, &scratch, role, number)?;
        process.if_it_exits = if_it_exits;
        process.scratch = Some(scratch);
        process.tree.attach(&stopwatch.tree());
        let transport = match port {
            None => Transport::Pipes(pipes),
            Some(port) => {
                stopwatch.begin(request.startup, false);
                let stream =
                    tcp::dial_local(port.number, &mut process, request.startup, stopwatch, abort);
                stopwatch.end(false);
                Transport::Port {
                    stream: stream.map_err(|failure| with_log(failure, &mut process))?,
                    _pipes: pipes,
                    _port: port,
                }
            }
        };
        Ok(Started {
            connection: Connection::new(transport, Some(process), stopwatch, abort),
            digest: digest.flatten(),
            notices,
            is_windows,
        })
    }

    /// Fills a scratch folder, and finds the program's command in it.
    fn prepare_command(
        &self,
        request: &StartRequest,
        arguments: &[&str],
    ) -> Result<Prepared, StartFailure> {
        let (program, scratch) = (request.program, self.prepare(request)?);
        let resolver = Resolver {
            folder: &scratch.work(),
            toolchains: &TOOLCHAINS,
            exe_runner: &self.exe_runner,
        };
        let notice = (program.build.as_ref()).and_then(|_| build::build_notice(resolver.folder));
        let mut notices = Vec::from_iter(notice);
        let mut words = program.command.clone();
        if words.is_empty() {
            let entry = entry_point(resolver.folder, &program.files)?;
            words = entry.command;
            notices.extend(entry.notice);
        }
        let port = words.iter().any(|word| word.contains(PORT));
        let port = port.then(ReservedPort::reserve).transpose();
        let port = port.map_err(|error| cannot("find a free port", error))?;
        if let Some(port) = &port {
            for word in &mut words {
                *word = word.replace(PORT, &port.number.to_string());
            }
        }
        let mut command = resolver.resolve(&words).map_err(|failure| {
            let lacks_tool = resolver.lacks_tool(&words);
            let failure = match failure {
                Failure::Forfeit { message, .. } if program.build.is_some() && !lacks_tool => {
                    no_start(format!("after its build, {message}"))
                }
                other => other,
            };
            StartFailure {
                lacks_tool,
                ..failure.into()
            }
        })?;
        (command.arguments).extend(arguments.iter().map(|&word| word.into()));
        Ok(Prepared {
            scratch,
            command,
            words,
            port,
            notices,
        })
    }

    fn run(
        &self,
        request: &StartRequest,
        mut command: ResolvedCommand,
        scratch: &Scratch,
        role: Role,
        port: Option<u16>,
    ) -> Result<(Process, Pipes), Failure> {
        let (mut memory, mut packages) = (request.memory, Vec::new());
        if role == Role::Build {
            memory = memory.max(BUILD_MEMORY);
            let linked = TOOLCHAINS.link_packages(scratch);
            packages = linked.map_err(|error| self.cache.fault(error))?;
        }
        let mut environment = TOOLCHAINS.environment(scratch, memory, &request.program.env);
        let installed = self.packages(request)?;
        if let Some(installed) = &installed {
            installed.add_to(&mut environment, &mut command.arguments);
        }
        if command.uses_exe_runner && role != Role::Build {
            environment.extend(self.wine_prefix(request, scratch)?);
        }
        let mut executables = [vec![command.program.clone()], command.interpreters].concat();
        // The sandbox lets a program read the installation around each executable. An untrusted
        // brain could name any installation in a link or a `#!` line, so it gets only those on
        // PATH.
        if request.program.untrusted && !command.uses_exe_runner {
            executables.retain(|path| {
                let name = path.file_name().and_then(|name| name.to_str());
                name.and_then(Self::find).as_ref() == Some(path)
            });
        }
        let cores = request.stopwatch.tree().share();
        let needs = SandboxNeeds {
            is_held: !cores.held_to.is_empty(),
            packages,
            installed: installed.as_ref().map(|it| it.folder.clone()),
            scratch: scratch.folder.clone(),
            port,
            unix_sockets: command.uses_exe_runner,
        };
        let (sandbox, toolchains) = (&self.sandbox, &TOOLCHAINS.readable);
        let confinement = sandbox.confine(&command.program, toolchains, &executables, needs);
        let launch = Launch {
            program: command.program,
            arguments: command.arguments,
            environment,
            folder: scratch.work(),
            role,
            memory,
            cores,
        };
        let (mut process, pipes) = Process::start(&launch, confinement.as_ref())?;
        process.packages = installed.map(|it| Vec::from_iter(it.names));
        Ok((process, pipes))
    }

    fn digest(&self, program: &Path) -> Option<String> {
        let file = File::open(program).ok()?;
        let version = os::files::version(&file.metadata().ok()?);
        if let Some(digest) = locked(&self.digests).get(&version) {
            return Some(digest.clone());
        }
        let digest = digest_of(file).ok()?;
        locked(&self.digests).insert(version, digest.clone());
        Some(digest)
    }
}

fn with_log(failure: Failure, process: &mut Process) -> StartFailure {
    StartFailure {
        log: process.log(),
        ..failure.into()
    }
}
