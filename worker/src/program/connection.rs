//! The pipes or socket to one brain, as a [`Wire`] that blocks the slot's thread.

use std::io::{self, ErrorKind, Read};
use std::net::TcpStream;
use std::time::Duration;

use matchfarm_core::brains::wire::{Wire, WireError};
use matchfarm_core::referee::player::Failure;

use super::fault::cannot;
use super::process::Process;
use super::relay::RelayedSocket;
use super::tcp;
use crate::abort::{Abort, SLICE};
use crate::clock::{QUICK_MOVE, Stopwatch};
use crate::os::{Direction, Pipes, ProcessTree, ReservedPort, Stream};
use crate::os::{QUICK_READ_TIMEOUT, is_exhaustion};

/// The room in bytes that is reserved for one read.
const CHUNK: usize = 32 << 10;
/// How many slices a program gets to exit after closing its output, so that its exit status can be
/// reported.
const EXIT_SLICES: usize = 30;

pub(crate) enum Transport {
    Pipes(Pipes),
    /// A socket to a local program. Its standard input stays open, since many programs exit when
    /// that ends.
    Port {
        stream: TcpStream,
        _pipes: Pipes,
        _port: ReservedPort,
    },
    Remote(RemoteSocket),
    Relayed(RelayedSocket),
}

/// A socket that is closed gracefully when it is dropped.
pub(crate) struct RemoteSocket(pub TcpStream);

impl Drop for RemoteSocket {
    fn drop(&mut self) {
        tcp::close_gracefully(&self.0);
    }
}

impl Transport {
    fn stream(&self) -> Stream<'_> {
        match self {
            Transport::Pipes(pipes) => Stream::Pipes(pipes),
            Transport::Port { stream, .. } | Transport::Remote(RemoteSocket(stream)) => {
                Stream::Socket(stream)
            }
            Transport::Relayed(relayed) => Stream::Socket(&relayed.socket),
        }
    }

    fn is_pipes(&self) -> bool {
        matches!(self, Transport::Pipes(_))
    }

    /// Closes everything except a pipe from the brain, which is returned. Closing that too would
    /// kill a brain that writes something as it exits.
    fn close_input(self) -> Option<Box<dyn Read + Send>> {
        match self {
            Transport::Pipes(pipes) => Some(Box::new(pipes.into_output())),
            Transport::Port { .. } | Transport::Remote(_) | Transport::Relayed(_) => None,
        }
    }
}

/// A brain whose input has ended. Dropping it ends its process.
pub(crate) struct Exiting {
    process: Option<Process>,
    _output: Option<Box<dyn Read + Send>>,
}

impl Exiting {
    /// Says whether its process exits within `grace`.
    pub(crate) fn await_exit(mut self, grace: Duration) -> bool {
        (self.process.as_mut()).is_none_or(|it| matches!(it.termination(grace), Ok(Some(_))))
    }
}

pub(crate) struct Connection {
    /// It is declared before `transport`, so that the program has ended before its port is
    /// released.
    pub process: Option<Process>,
    transport: Transport,
    pub stopwatch: Stopwatch,
    pub abort: Abort,
    /// An error has shown that the brain did not read the last request.
    missed_request: bool,
    /// The last bytes came so soon that the next are worth reading without a poll first.
    is_quick: bool,
}

impl Connection {
    pub(crate) fn new(
        transport: Transport,
        process: Option<Process>,
        stopwatch: &Stopwatch,
        abort: &Abort,
    ) -> Self {
        Self {
            process,
            transport,
            stopwatch: stopwatch.clone(),
            abort: abort.clone(),
            missed_request: false,
            is_quick: false,
        }
    }

    /// Whether a brain that has gone had not read the last request.
    pub(crate) fn left_before_request(&self) -> bool {
        self.missed_request || self.transport.stream().has_unread_input()
    }

    /// Whether a local brain has read all that it was sent, and has probably written all it will.
    pub(crate) fn seems_idle(&self) -> bool {
        !self.stream().has_unread_input()
            && (self.process.as_ref()).is_some_and(|it| it.tree.seems_idle())
    }

    /// Ends the brain's input, and says whether its process then exits within `grace`.
    pub(crate) fn close(self, grace: Duration) -> bool {
        self.close_input().await_exit(grace)
    }

    /// Ends the brain's input without waiting, so that several brains can exit at once.
    pub(crate) fn close_input(self) -> Exiting {
        Exiting {
            _output: self.transport.close_input(),
            process: self.process,
        }
    }

    /// For a caller that waits for several connections at once.
    pub(crate) fn stream(&self) -> Stream<'_> {
        self.transport.stream()
    }

    /// Writes what there is room for, and returns how much. `None` if the brain takes no more input.
    pub(crate) fn write_now(&mut self, bytes: &[u8]) -> Option<usize> {
        match self.stream().write(bytes) {
            Ok(count) => {
                self.stream().expect_reply();
                Some(count)
            }
            Err(error) if is_temporary(&error) => Some(0),
            Err(_) => {
                self.missed_request = true;
                None
            }
        }
    }

    /// Reads a stream that was found ready. An error means that the brain's output has ended, which
    /// [`Self::explain_end`] then explains.
    pub(crate) fn read_ready(&mut self, into: &mut Vec<u8>) -> io::Result<usize> {
        into.reserve(CHUNK);
        match self.stream().read(into) {
            Ok(0) => Err(ErrorKind::BrokenPipe.into()),
            Err(error) if is_temporary(&error) => Ok(0),
            Err(error) => {
                // A socket that is closed with input unread is reset.
                self.missed_request = error.kind() == ErrorKind::ConnectionReset;
                Err(error)
            }
            read => read,
        }
    }

    /// This may wait for the process to exit.
    pub(crate) fn explain_end(&mut self, error: io::Error) -> WireError {
        self.broken(error, "output")
    }

    /// Reads without polling first, and returns the time if bytes came. Anything else, including
    /// the end of the pipe, is left for [`Self::read_when_ready`] to find.
    fn read_quickly(&self, into: &mut Vec<u8>) -> Option<Duration> {
        let has_read = self.transport.stream().read_quickly(into);
        let now = self.stopwatch.woke(QUICK_READ_TIMEOUT, has_read);
        has_read.then_some(now)
    }

    fn read_when_ready(
        &mut self,
        into: &mut Vec<u8>,
        deadline: Duration,
    ) -> Result<Duration, WireError> {
        loop {
            let readable_at = self.wait(Direction::Read, deadline)?;
            match self.read_ready(into) {
                Ok(0) => {}
                Ok(_) => return Ok(readable_at),
                Err(error) => return Err(self.explain_end(error)),
            }
        }
    }

    /// Waits until the transport is ready in `direction`, and returns the time at which it was.
    fn wait(&mut self, direction: Direction, deadline: Duration) -> Result<Duration, WireError> {
        let mut now = self.stopwatch.now();
        // Most answers come within the first slice. The process is watched only after that, since
        // watching it makes every ply slower.
        let mut watches_process = now >= deadline;
        loop {
            self.abort.check().map_err(WireError::Failed)?;
            let tree = self.process.as_ref().map(|process| &process.tree);
            let had_ended = tree.is_some_and(ProcessTree::has_pending_end);
            let slice = match had_ended {
                true => Duration::ZERO,
                false => self.stopwatch.slice(now, deadline),
            };
            let watched = tree.filter(|_| watches_process);
            let stream = self.transport.stream();
            let found = stream.wait(direction, watched, slice).map_err(fault)?;
            watches_process = true;
            let was_overdue = now >= deadline;
            now = self.stopwatch.woke(slice, found.is_ready);
            if found.is_ready {
                return Ok(now);
            }
            if had_ended || found.has_tree_ended {
                return Err(self.explain_close("it ended"));
            }
            // Only a wait that began after the deadline proves that nothing came before the
            // deadline.
            if was_overdue && now >= deadline {
                return Err(WireError::TimedOut);
            }
        }
    }

    /// Finds out why the pipe or socket has closed. If the brain is still running, `symptom` is the
    /// whole explanation.
    fn explain_close(&mut self, symptom: &str) -> WireError {
        let abort = &self.abort;
        let ending = |process: &mut Process| -> Result<Option<String>, Failure> {
            for _ in 0..EXIT_SLICES {
                abort.check()?;
                if process.termination(SLICE)?.is_some() {
                    break;
                }
            }
            process.meter()?;
            let ending = process.termination(Duration::ZERO)?;
            ending.map(|ending| process.judge(ending)).transpose()
        };
        match self.process.as_mut().map_or(Ok(None), ending) {
            Ok(how) => WireError::Closed(how.unwrap_or_else(|| symptom.to_owned())),
            Err(failure) => WireError::Failed(failure),
        }
    }

    fn broken(&mut self, error: io::Error, pipe: &str) -> WireError {
        if let Transport::Relayed(relayed) = &self.transport {
            return relayed.explain_end();
        }
        match error.kind() {
            _ if is_exhaustion(&error) => fault(error),
            _ if self.transport.is_pipes() => {
                self.explain_close(&format!("it closed its standard {pipe}"))
            }
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
                self.explain_close("it closed the connection")
            }
            _ => self.explain_close(&format!("its connection broke: {error}")),
        }
    }
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock)
}

fn fault(error: io::Error) -> WireError {
    WireError::Failed(cannot("talk to a brain", error))
}

impl Wire for Connection {
    fn now(&self) -> Duration {
        self.stopwatch.now()
    }

    fn is_waiting_for_input(&mut self) -> bool {
        let has_read_all = self.transport.is_pipes() && !self.transport.stream().has_unread_input();
        has_read_all && (self.process.as_ref()).is_some_and(|it| it.tree.is_waiting_for_input())
    }

    fn is_computing(&mut self) -> bool {
        (self.process.as_ref()).is_some_and(|it| it.tree.is_computing())
    }

    fn send(&mut self, mut bytes: &[u8], deadline: Duration) -> Result<(), WireError> {
        while !bytes.is_empty() {
            match self.transport.stream().write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.wait(Direction::Write, deadline)?;
                }
                Err(error) => {
                    self.missed_request = true;
                    return Err(self.broken(error, "input"));
                }
            }
        }
        self.transport.stream().expect_reply();
        Ok(())
    }

    fn send_some(
        &mut self,
        bytes: &[u8],
        into: &mut Vec<u8>,
        deadline: Duration,
    ) -> Result<usize, WireError> {
        loop {
            match self.write_now(bytes) {
                Some(0) => {}
                Some(count) => return Ok(count),
                None => {
                    return Err(match &self.transport {
                        Transport::Relayed(relayed) => relayed.explain_end(),
                        _ => WireError::Closed("it closed its input".to_owned()),
                    });
                }
            }
            self.abort.check().map_err(WireError::Failed)?;
            let now = self.stopwatch.now();
            if now >= deadline {
                return Err(WireError::TimedOut);
            }
            let slice = self.stopwatch.slice(now, deadline);
            let both = [Direction::Read, Direction::Write].map(|it| (self.stream(), it));
            let ready = Stream::wait_for_any(both, slice).map_err(fault)?;
            self.stopwatch.woke(slice, ready.contains(&true));
            if ready[0] {
                let read = self.read_ready(into).map(|_| 0);
                return read.map_err(|error| self.explain_end(error));
            }
        }
    }

    fn receive(&mut self, into: &mut Vec<u8>, deadline: Duration) -> Result<Duration, WireError> {
        into.reserve(CHUNK);
        self.abort.check().map_err(WireError::Failed)?;
        let began = self.stopwatch.now();
        let may_block = self.is_quick
            && self.transport.is_pipes()
            && self.stopwatch.slice(began, deadline) >= QUICK_READ_TIMEOUT;
        let read_at = match may_block.then(|| self.read_quickly(into)).flatten() {
            Some(time) => time,
            None => self.read_when_ready(into, deadline)?,
        };
        self.is_quick = read_at.saturating_sub(began) < QUICK_MOVE;
        Ok(read_at)
    }
}
