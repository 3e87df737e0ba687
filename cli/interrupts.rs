//! Ctrl-C and SIGTERM as events that a command can wait for.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

/// The exit status that shells give a command ended by Ctrl-C.
pub const INTERRUPTED: u8 = 130;

/// From its creation on, the signals no longer end the process, and none is missed.
pub struct Interrupts {
    interrupt: Signal,
    terminate: Signal,
}

impl Interrupts {
    pub fn catch() -> io::Result<Self> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
        })
    }

    /// The outcome of `work`, or `None` if a signal comes first.
    pub async fn unless<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            outcome = work => Some(outcome),
            _ = self.interrupt.recv() => None,
            _ = self.terminate.recv() => None,
        }
    }
}
