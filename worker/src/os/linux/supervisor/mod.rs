//! The supervisor: a small process above each brain that enforces its limits and ends its
//! processes.
//!
//! The supervisor's standard input and output are the brain's pipes. It hands them on, so no move
//! passes through it. Its standard error is a socket to the worker. The kernel closes that socket
//! however the worker ends, and the supervisor then ends the brain. It also keeps reading the
//! brain's standard error, so that the brain never blocks on writing to it.

mod busy_threads;
mod cpu_meter;
mod descendants;
mod log_buffer;
mod memory_cap;
pub(crate) mod messages;
mod signal_queue;
mod spawn;

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use self::cpu_meter::CpuMeter;
use self::descendants::Descendants;
use self::log_buffer::LogBuffer;
use self::messages::{ControlSocket, FromSupervisor, Reading, ToSupervisor};
pub(super) use self::signal_queue::FREEZE_SIGNAL;
use self::signal_queue::{SignalQueue, TERMINATING};
use super::sandbox::Confinement;
use super::{poll, procfs};
use crate::os::launch::{Launch, Role, Termination};

/// The hidden subcommand by which this program runs [`supervise`].
pub const SUPERVISE_COMMAND: &str = "supervise";

/// A brain is metered this often while its memory grows. Otherwise the interval doubles.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const LONGEST_INTERVAL: Duration = Duration::from_millis(80);
const GROWTH: u64 = 1 << 20;
/// When a whole job is signalled, the supervisor's signal may arrive this long after the brain's.
const SIGNAL_SPREAD: Duration = Duration::from_millis(100);

/// Runs as a supervisor for the worker that started this process. The process must have only one
/// thread.
pub fn supervise() -> io::Result<()> {
    let socket = io::stderr().as_fd().try_clone_to_owned()?;
    if rustix::net::sockopt::socket_type(&socket).is_err() {
        return Err(io::Error::other("only a worker can start a supervisor"));
    }
    let mut control = ControlSocket::new(socket.into());
    let (launch, confinement): (Launch, Option<Confinement>) = control.receive()?;
    // With another name it survives `killall matchfarm`, and so can still end the brain.
    rustix::thread::set_name(c"brain-keeper")?;
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let signals = SignalQueue::open()?;

    let (stderr, stderr_writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&stderr, true)?;
    let log = LogBuffer::new(launch.role == Role::Build);
    let cpu = CpuMeter::new(launch.cores.clone());
    let tree = match spawn::spawn(launch, confinement, stderr_writer) {
        Ok(tree) => tree,
        Err(failure) => return control.send(&failure),
    };
    control.send(&FromSupervisor::Started)?;
    let mut supervisor = Supervisor {
        control,
        signals,
        tree: Some(tree),
        stderr: Some(stderr),
        log,
        is_frozen: false,
        cpu,
        used: 0,
        peak: 0,
        interval: SHORTEST_INTERVAL,
        metered: Instant::now(),
    };
    loop {
        match supervisor.serve() {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            outcome => outcome?,
        }
    }
}

struct Supervisor {
    control: ControlSocket,
    signals: SignalQueue,
    tree: Option<Descendants>,
    stderr: Option<PipeReader>,
    log: LogBuffer,
    is_frozen: bool,
    cpu: CpuMeter,
    used: u64,
    /// The most memory since the last [`Reading`].
    peak: u64,
    interval: Duration,
    metered: Instant,
}

impl Supervisor {
    /// Waits for one event and deals with it.
    fn serve(&mut self) -> io::Result<()> {
        let mut descriptors = vec![
            PollFd::new(&self.control, PollFlags::IN),
            PollFd::new(&self.signals, PollFlags::IN),
        ];
        descriptors.extend(self.stderr.iter().map(|fd| PollFd::new(fd, PollFlags::IN)));
        let timeout = match (self.control.has_buffered(), &self.tree) {
            (true, _) => Duration::ZERO,
            (false, Some(_)) => self.interval.saturating_sub(self.metered.elapsed()),
            (false, None) => Duration::MAX,
        };
        poll::wait(&mut descriptors, timeout)?;
        let ready = |index| descriptors.get(index).is_some_and(poll::is_ready);
        let [has_request, has_signal, has_output] = [0, 1, 2].map(ready);

        if has_output {
            self.drain();
        }
        if has_signal {
            self.take_signals()?;
        }
        if has_request || self.control.has_buffered() {
            let request = self.control.receive()?;
            let answer = self.carry_out(request)?;
            self.control.send(&answer)?;
        }
        if self.metered.elapsed() >= self.interval {
            self.meter()?;
        }
        Ok(())
    }

    fn carry_out(&mut self, request: ToSupervisor) -> io::Result<FromSupervisor> {
        match request {
            ToSupervisor::Meter => {
                self.take_signals()?;
                self.meter()?;
            }
            ToSupervisor::SetFrozen(frozen) => {
                // A signal that was sent before this request must not take effect after it.
                self.take_signals()?;
                self.set_frozen(frozen);
            }
            ToSupervisor::MoveTo(cores) => self.cpu.move_to(cores),
            ToSupervisor::Read => {
                self.meter()?;
                return Ok(FromSupervisor::Reading(Reading {
                    memory: self.used,
                    peak_memory: std::mem::take(&mut self.peak).max(self.used),
                    ..self.cpu.reading()
                }));
            }
            ToSupervisor::SendLog => {
                self.drain();
                return Ok(FromSupervisor::Log(self.log.text()));
            }
        }
        Ok(FromSupervisor::Done)
    }

    fn set_frozen(&mut self, frozen: bool) {
        self.is_frozen = frozen;
        if frozen {
            self.tree.iter().for_each(Descendants::freeze);
        } else {
            self.tree.iter().for_each(Descendants::thaw);
            self.cpu.note_thaw();
        }
    }

    /// Reads at most one pipeful of standard error, so that a flood of output cannot delay
    /// metering.
    fn drain(&mut self) {
        let mut buffer = [0; 64 << 10];
        match self.stderr.as_mut().map(|pipe| pipe.read(&mut buffer)) {
            Some(Ok(0)) => self.stderr = None,
            Some(Ok(count)) => self.log.push(&buffer[..count]),
            Some(Err(_)) | None => {}
        }
    }

    fn take_signals(&mut self) -> io::Result<()> {
        let requests = self.signals.take();
        if requests.terminate {
            return self.end(Termination::WorkerStopped);
        }
        if requests.freeze {
            self.set_frozen(true);
        }
        let Some(ending) = self.tree.as_ref().and_then(Descendants::reap) else {
            return Ok(());
        };
        // Shells and Java pass on a signal as a status above 128.
        let ended_by = |signal: i32| {
            ending == Termination::Killed(signal) || ending == Termination::Exited(128 + signal)
        };
        if TERMINATING.into_iter().any(ended_by) {
            std::thread::sleep(SIGNAL_SPREAD);
        }
        match self.signals.take().terminate {
            true => self.end(Termination::WorkerStopped),
            false => self.end(ending),
        }
    }

    fn meter(&mut self) -> io::Result<()> {
        let Some(tree) = &self.tree else {
            return Ok(());
        };
        if self.is_frozen {
            // Freezing is repeated, since a program can set a timer that sends it SIGCONT.
            tree.freeze();
        }
        let processes = procfs::descendants(std::process::id());
        let used = match tree.meter(&processes) {
            Ok(used) => used,
            Err(ending) => return self.end(ending),
        };
        self.cpu.sample(&processes, self.is_frozen);
        self.peak = self.peak.max(used);
        self.interval = match used > self.used + GROWTH {
            true => SHORTEST_INTERVAL,
            false => (2 * self.interval).min(LONGEST_INTERVAL),
        };
        self.used = used;
        self.metered = Instant::now();
        Ok(())
    }

    fn end(&mut self, ending: Termination) -> io::Result<()> {
        let Some(tree) = self.tree.take() else {
            return Ok(());
        };
        drop(tree);
        self.cpu.sample(&[], false);
        if let Termination::TooMuchMemory { used } = ending {
            self.peak = self.peak.max(used);
        }
        self.control.send(&FromSupervisor::Ended(ending))
    }
}
