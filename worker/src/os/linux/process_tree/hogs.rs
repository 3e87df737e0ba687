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
    (declared.into_iter()).any(|(supervisor, threads)| is_hogging(supervisor, threads))
}

/// A thread that has hardly ever run does not count. It may only have been woken by a suspension.
fn is_hogging(supervisor: u32, declared: usize) -> bool {
    let processes = procfs::descendants(supervisor);
    let own = procfs::runnable_threads(&processes).filter(|it| !procfs::is_runtime_thread(it));
    let mut busy = own.filter(|it| it.utime + it.stime > 0);
    busy.nth(declared).is_some()
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn a_hog_has_more_busy_processes_than_it_declared() {
        let script = "spin() { while :; do :; done; }; spin & one=$!; spin & two=$!; \
                      sleep 600 & read -r line; kill $one $two $!";
        let mut shell = Command::new("/bin/sh");
        let shell = shell.args(["-c", script]).stdin(Stdio::piped());
        let (mut shell, began) = (shell.spawn().unwrap(), Instant::now());
        while !is_hogging(shell.id(), 1) {
            assert!(began.elapsed() < Duration::from_secs(60), "it was not seen");
        }
        assert!(!is_hogging(shell.id(), 2));
        // Waiting closes the shell's input.
        shell.wait().unwrap();
    }
}
