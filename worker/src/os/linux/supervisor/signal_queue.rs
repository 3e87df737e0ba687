//! The supervisor's signals, read from a `signalfd`.
//!
//! They are blocked instead of handled, because a handler could run on the broker's thread and
//! interrupt it while it answers a brain's system call.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};

use rustix::process::Signal;

use crate::os::linux::signals::change_mask;

/// The signals by which a service manager or batch queue ends all the processes of a job.
pub(crate) const TERMINATING: [i32; 3] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

/// By this the worker has a tree suspended without waiting for an answer.
pub(crate) const FREEZE_SIGNAL: Signal = Signal::USR1;

/// What the signals that have arrived ask for.
#[derive(Default)]
pub(super) struct Requests {
    pub terminate: bool,
    pub freeze: bool,
}

/// A signal that the worker's parent ignored would otherwise stay ignored, in the brain too.
fn reset_actions(signals: &[i32]) {
    for &signal in signals {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Lets a forked child receive every signal in the usual way.
pub(crate) fn restore_signals() {
    reset_actions(&[libc::SIGXFSZ, libc::SIGXCPU]);
    change_mask(libc::SIG_SETMASK, &[]);
}

pub(crate) struct SignalQueue(OwnedFd);

impl SignalQueue {
    /// Blocks `SIGCHLD`, [`FREEZE_SIGNAL`] and [`TERMINATING`], so that they arrive here.
    pub(crate) fn open() -> io::Result<Self> {
        let signals = [&TERMINATING[..], &[libc::SIGCHLD, FREEZE_SIGNAL.as_raw()]].concat();
        reset_actions(&signals);
        let set = change_mask(libc::SIG_BLOCK, &signals);
        // SAFETY: the call only reads the set.
        let descriptor =
            unsafe { libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, and nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor) }))
    }

    /// Takes the pending signals.
    pub(super) fn take(&self) -> Requests {
        let mut record = [0; size_of::<libc::signalfd_siginfo>()];
        let mut requests = Requests::default();
        while rustix::io::read(&self.0, &mut record).is_ok() {
            let signal = i32::from_ne_bytes([record[0], record[1], record[2], record[3]]);
            requests.terminate |= TERMINATING.contains(&signal);
            requests.freeze |= signal == FREEZE_SIGNAL.as_raw();
        }
        requests
    }
}

impl AsFd for SignalQueue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
