//! The messages between a worker and a supervisor, each one line of JSON.
//!
//! The worker's first message is a `Launch` with its `Confinement`. All its later ones are
//! [`ToSupervisor`].

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::os::launch::Termination;
use crate::os::linux::poll;

/// Each gets one answer. When the worker closes the socket, the supervisor ends the brain.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToSupervisor {
    /// Meter the tree now.
    Meter,
    SetFrozen(bool),
    SendLog,
    /// Meter the tree now, and send a [`Reading`].
    Read,
    /// Hold the tree to these cores from now on.
    MoveTo(Vec<usize>),
}

/// What a tree has used.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// Its processor time since it started.
    pub cpu: Duration,
    /// Its living processes, each with the time on its own processor clock.
    pub processes: Vec<(u32, Duration)>,
    pub memory: u64,
    /// The most memory since the last reading.
    pub peak_memory: u64,
    /// It has mostly run more busy threads than it declared.
    pub has_hogged: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FromSupervisor {
    Started,
    /// The kernel would not run the program, with this error number.
    Refused(i32),
    /// The supervisor itself failed.
    Failed(String),
    Done,
    Log(String),
    Reading(Reading),
    /// Sent once, without a request, when the last of the brain's processes has ended.
    Ended(Termination),
}

pub(crate) struct ControlSocket(BufReader<UnixStream>);

impl ControlSocket {
    pub(crate) fn new(socket: UnixStream) -> Self {
        Self(BufReader::with_capacity(1024, socket))
    }

    pub(crate) fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.get_ref().write_all(&line)
    }

    /// Whether a message has been read ahead, so that polling the socket would miss it.
    pub(crate) fn has_buffered(&self) -> bool {
        !self.0.buffer().is_empty()
    }

    pub(crate) fn has_message(&self, timeout: Duration) -> io::Result<bool> {
        Ok(self.has_buffered() || poll::readable(self, timeout)?)
    }

    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = String::new();
        if self.0.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        serde_json::from_str(&line).map_err(|_| io::Error::other(line.trim().to_owned()))
    }

    pub(crate) fn close(&self) -> io::Result<()> {
        self.0.get_ref().shutdown(std::net::Shutdown::Write)
    }
}

impl AsFd for ControlSocket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.get_ref().as_fd()
    }
}
