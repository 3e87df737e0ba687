//! Finds out whether any of this worker's brains runs more busy threads than it declared.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::os::linux::procfs;
use crate::sync::locked;

/// The declared threads of each running brain, by its supervisor.
static DECLARED: Mutex<BTreeMap<u32, usize>> = Mutex::new(BTreeMap::new());

pub(super) fn watch(supervisor: u32, threads: usize) {
    locked(&DECLARED).insert(supervisor, threads);
}

pub(super) fn forget(supervisor: u32) {
    locked(&DECLARED).remove(&supervisor);
}

/// It leaves out the brain of `except`, and reads the state of every other brain's threads.
pub(crate) fn is_any_hogging(except: &super::TreeHandle) -> bool {
    let mut declared = locked(&DECLARED).clone();
    declared.retain(|&supervisor, _| Some(supervisor) != except.supervisor());
    declared.into_iter().any(|(supervisor, threads)| {
        let processes = procfs::descendants(supervisor);
        let mut busy = procfs::runnable_threads(&processes).filter(|it| !procfs::is_runtimes(it));
        busy.nth(threads).is_some()
    })
}
