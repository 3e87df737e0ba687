//! The worker's handle on a program and all its descendants, which it controls through a
//! supervisor.

pub(crate) mod affinity;
mod handle;
pub(crate) mod hogs;
mod idle;
mod usage;

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal};

pub(crate) use self::handle::TreeHandle;
use self::usage::UsageLog;
use super::files::forbids_running;
use super::machine::is_exhaustion;
use super::sandbox::Confinement;
use super::supervisor::SUPERVISE_COMMAND;
use super::supervisor::messages::{ControlSocket, FromSupervisor, ToSupervisor};
use super::{poll, procfs};
use crate::os::launch::{Launch, Role, StartError, Termination};

/// A supervisor gets this many waits of a tenth of a second to answer. Counting waits, rather than
/// reading a clock, leaves out any time for which the worker is suspended.
const ANSWER_WAITS: usize = 300;

/// A program's standard input and output.
pub(crate) struct Pipes {
    pub(super) input: PipeWriter,
    pub(super) output: PipeReader,
}

impl Pipes {
    /// Closes the program's input.
    pub(crate) fn into_output(self) -> impl Read + Send {
        self.output
    }

    /// The program's input and output, for use by threads that may block.
    pub(crate) fn into_blocking(self) -> io::Result<(impl Write + Send, impl Read + Send)> {
        rustix::io::ioctl_fionbio(&self.input, false)?;
        Ok((self.input, self.output))
    }
}

/// Dropping it ends every process of the tree, and waits until they are gone. An `io::Error` from
/// a method means that the supervisor cannot be reached.
pub(crate) struct ProcessTree {
    supervisor: Child,
    control: ControlSocket,
    termination: Option<Termination>,
    usage: UsageLog,
}

impl ProcessTree {
    pub(crate) fn start(
        launch: &Launch,
        confinement: Option<&Confinement>,
    ) -> Result<(Self, Pipes), StartError> {
        let (mut tree, pipes) = Self::start_supervisor().map_err(StartError::Machine)?;
        if launch.cores.threads > 0 && launch.role != Role::Build {
            hogs::watch(tree.supervisor.id(), launch.cores.threads);
        }
        let sent = tree.control.send(&(launch, confinement));
        let answer = sent.and_then(|()| tree.receive());
        match answer.map_err(StartError::SupervisorLost)? {
            FromSupervisor::Failed(why) => Err(StartError::Machine(io::Error::other(why))),
            FromSupervisor::Refused(libc::EACCES) if forbids_running(&launch.folder) => {
                Err(StartError::NoExec)
            }
            FromSupervisor::Refused(errno) => Err(match io::Error::from_raw_os_error(errno) {
                error if is_exhaustion(&error) => StartError::Machine(error),
                error => StartError::Refused(error),
            }),
            _ => Ok((tree, pipes)),
        }
    }

    fn start_supervisor() -> io::Result<(Self, Pipes)> {
        let (ours, theirs) = UnixStream::pair()?;
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        rustix::io::ioctl_fionbio(&input, true)?;
        let libraries = std::env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH");
        // This path still leads to the running program after an upgrade has replaced its file.
        let supervisor = Command::new("/proc/self/exe")
            .arg0("brain-keeper")
            .arg(SUPERVISE_COMMAND)
            .env_clear()
            .envs(libraries)
            .process_group(0)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(OwnedFd::from(theirs))
            .spawn()?;
        affinity::unpin_child(Pid::from_child(&supervisor));
        let tree = Self {
            supervisor,
            control: ControlSocket::new(ours),
            termination: None,
            usage: UsageLog::default(),
        };
        Ok((tree, Pipes { input, output }))
    }

    /// Makes `handle` refer to this tree.
    pub(crate) fn attach(&self, handle: &TreeHandle) {
        handle.set(self.supervisor.id());
    }

    /// Checks the tree against its limits now, ends it if it breaks one, and says how it has ended.
    pub(crate) fn meter(&mut self) -> io::Result<Option<Termination>> {
        self.request(ToSupervisor::Meter)?;
        Ok(self.termination)
    }

    /// Suspends or resumes every process.
    pub(crate) fn set_frozen(&mut self, frozen: bool) -> io::Result<()> {
        self.request(ToSupervisor::SetFrozen(frozen)).map(drop)
    }

    /// Moves a tree that was started on some cores to others.
    pub(crate) fn move_to(&mut self, cores: Vec<usize>) -> io::Result<()> {
        self.request(ToSupervisor::MoveTo(cores)).map(drop)
    }

    /// Whether any of its threads is running or waiting for a core.
    pub(crate) fn is_computing(&self) -> bool {
        let processes = procfs::descendants(self.supervisor.id());
        procfs::runnable_threads(&processes).next().is_some()
    }

    /// The end of the program's standard error, or nothing if that cannot be had.
    pub(crate) fn log(&mut self) -> String {
        match self.request(ToSupervisor::SendLog) {
            Ok(FromSupervisor::Log(text)) => text,
            _ => String::new(),
        }
    }

    /// How the program ended, if it has or does so within `timeout`.
    pub(crate) fn termination(&mut self, timeout: Duration) -> io::Result<Option<Termination>> {
        if self.termination.is_none() && self.control.has_message(timeout)? {
            self.receive()?;
        }
        Ok(self.termination)
    }

    /// Whether the program's end has already been reported, so that waiting for it would miss it.
    pub(crate) fn has_pending_end(&self) -> bool {
        self.termination.is_some() || self.control.has_buffered()
    }

    /// Whether the program can do nothing more until it gets input. False when in doubt.
    pub(crate) fn is_waiting_for_input(&self) -> bool {
        idle::waits_for_input(self.supervisor.id())
    }

    /// Whether the program probably does nothing more until it gets input.
    pub(crate) fn seems_idle(&self) -> bool {
        idle::seems_idle(self.supervisor.id())
    }

    /// Blocks until the program has ended or the peer of `socket` has stopped sending.
    pub(crate) fn wait_for_end_or_close(&self, socket: &TcpStream) -> io::Result<()> {
        let mut descriptors = [
            PollFd::new(socket, PollFlags::RDHUP),
            PollFd::new(&self.control, PollFlags::IN),
        ];
        while !self.has_pending_end() && !descriptors.iter().any(poll::is_ready) {
            poll::wait(&mut descriptors, Duration::MAX)?;
        }
        Ok(())
    }

    /// Becomes readable when the program ends.
    pub(super) fn descriptor(&self) -> BorrowedFd<'_> {
        self.control.as_fd()
    }

    /// Sends a request and waits for its answer.
    fn request(&mut self, request: ToSupervisor) -> io::Result<FromSupervisor> {
        self.control.send(&request)?;
        loop {
            match self.receive()? {
                FromSupervisor::Ended(_) => {}
                answer => return Ok(answer),
            }
        }
    }

    fn receive(&mut self) -> io::Result<FromSupervisor> {
        self.await_message()?;
        let message = self.control.receive()?;
        if let FromSupervisor::Ended(termination) = message {
            self.termination = Some(termination);
        }
        Ok(message)
    }

    fn await_message(&self) -> io::Result<()> {
        for _ in 0..ANSWER_WAITS {
            if self.control.has_message(Duration::from_millis(100))? {
                return Ok(());
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        hogs::forget(self.supervisor.id());
        let _ = self.control.close();
        // A supervisor that has been stopped would never end the tree.
        let _ = rustix::process::kill_process(Pid::from_child(&self.supervisor), Signal::CONT);
        loop {
            if self.await_message().is_err() {
                let _ = self.supervisor.kill();
                break;
            }
            if self.control.receive::<FromSupervisor>().is_err() {
                break;
            }
        }
        let _ = self.supervisor.wait();
    }
}
