//! A shared reference to a brain's processes, for measuring, pinning and suspending them.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, kill_process};

use crate::os::launch::CoreShare;
use crate::os::linux::supervisor::FREEZE_SIGNAL;
use crate::sync::locked;

/// Refers to the process tree that a brain has at present, if any. Clones share their state, so a
/// clone still refers to the brain after it has been restarted.
#[derive(Debug, Clone, Default)]
pub(crate) struct TreeHandle(Arc<State>);

#[derive(Debug, Default)]
struct State {
    supervisor: AtomicU32,
    share: Mutex<CoreShare>,
    /// It must make way if another brain thinks for long, and has not been asked to yet.
    may_interrupt: AtomicBool,
    is_frozen: AtomicBool,
}

impl TreeHandle {
    pub(crate) fn clear(&self) {
        self.set(0);
    }

    pub(super) fn set(&self, supervisor: u32) {
        self.0.supervisor.store(supervisor, Relaxed);
        self.allow_interruption(false);
        self.note_frozen(false);
    }

    /// The process ID of the tree's supervisor.
    pub(in crate::os::linux) fn supervisor(&self) -> Option<u32> {
        Some(self.0.supervisor.load(Relaxed)).filter(|&id| id != 0)
    }

    /// The share with which the brain's processes are started.
    pub(crate) fn share(&self) -> CoreShare {
        locked(&self.0.share).clone()
    }

    pub(crate) fn set_share(&self, share: CoreShare) {
        *locked(&self.0.share) = share;
    }

    pub(crate) fn allow_interruption(&self, is_allowed: bool) {
        self.0.may_interrupt.store(is_allowed, Relaxed);
    }

    pub(crate) fn may_interrupt(&self) -> bool {
        self.0.may_interrupt.load(Relaxed)
    }

    /// Records whether the tree is suspended, and returns whether it was.
    pub(crate) fn note_frozen(&self, is_frozen: bool) -> bool {
        self.0.is_frozen.swap(is_frozen, Relaxed)
    }

    /// Suspends the tree, if that is allowed. It waits for nothing, since a clock is running.
    pub(crate) fn interrupt(&self) {
        if self.0.may_interrupt.swap(false, Relaxed)
            && let Some(supervisor) = self.supervisor().and_then(|id| Pid::from_raw(id as i32))
            && !self.note_frozen(true)
        {
            let _ = kill_process(supervisor, FREEZE_SIGNAL);
        }
    }
}
