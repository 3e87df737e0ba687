//! The [`Wire`] trait: a byte stream to a brain, and the clock that times its answers.

use std::time::Duration;

use crate::referee::player::Failure;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WireError {
    /// The deadline passed.
    TimedOut,
    /// The brain is gone. The text says how, as in "it exited with status 3".
    Closed(String),
    /// A failure that the wire itself has classified, such as too much memory or a fault of the
    /// farm.
    Failed(Failure),
}

/// Pipes or a socket on a worker, and a script in tests. Times count from any fixed moment.
pub trait Wire {
    fn now(&self) -> Duration;

    /// Writes all of `bytes`.
    fn send(&mut self, bytes: &[u8], deadline: Duration) -> Result<(), WireError>;

    /// Writes some of `bytes`, and returns how many. While there is no room it may instead append
    /// output to `into`, so that two ends that both write do not block each other.
    #[doc(hidden)]
    fn send_some(
        &mut self,
        bytes: &[u8],
        _into: &mut Vec<u8>,
        deadline: Duration,
    ) -> Result<usize, WireError> {
        self.send(bytes, deadline).map(|()| bytes.len())
    }

    /// Waits for some bytes, appends them, and returns the time at which they were readable.
    /// Bytes that are already waiting are returned even if the deadline has passed.
    fn receive(&mut self, into: &mut Vec<u8>, deadline: Duration) -> Result<Duration, WireError>;

    /// Whether the brain has read all that it was sent and is blocked waiting for more, so that it
    /// will never answer. False where that cannot be seen.
    fn is_waiting_for_input(&mut self) -> bool {
        false
    }

    /// Whether the brain is running or waiting for a core. False where that cannot be seen.
    #[doc(hidden)]
    fn is_computing(&mut self) -> bool {
        false
    }
}
