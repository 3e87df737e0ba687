//! Readings of the system's counters of processor time. `clock` draws the conclusions from them.

use std::collections::HashMap;
use std::time::Duration;

/// Identifies a thread or process from one reading to the next, and serves no other purpose.
type Key = u32;

/// The counters of everything that belongs to one game, at one moment, as seen from one brain.
#[derive(Debug, Default, Clone)]
pub(crate) struct Load {
    /// The brain's threads.
    pub own_threads: HashMap<Key, ThreadTimes>,
    /// The threads of its opponents and of the supervisors.
    pub other_threads: HashMap<Key, ThreadTimes>,
    /// The core of each of the brain's threads that is running or ready to run.
    pub runnable: HashMap<Key, usize>,
    /// All of the game's processes, including the supervisors.
    pub processes: HashMap<Key, PageFaults>,
    /// Their processor time. It includes threads that have ended, and children that were waited
    /// for.
    pub cpu: Duration,
    /// The part of it that is the brain's and its supervisor's.
    pub own_cpu: Duration,
}

/// A process's page faults, which reveal whether the time of its ended children was counted.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PageFaults {
    pub own: u64,
    /// Those of the children that it has waited for.
    pub children: u64,
    /// The process is the brain's or its supervisor, and not an opponent's.
    pub is_brains: bool,
}

/// The scheduler's totals for one thread since it began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ThreadTimes {
    pub ran: Duration,
    /// Time spent ready to run while another thread had the core. A wait is added only when it
    /// ends.
    pub queued: Duration,
}
