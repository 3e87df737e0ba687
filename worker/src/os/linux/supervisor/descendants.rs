//! The supervisor's view of a program and all its descendants, and the limits on their number. The
//! supervisor is a subreaper, so orphans become its children and none can escape.

use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};

use super::memory_cap::MemoryCap;
use crate::os::launch::{MAX_PROCESSES, MAX_THREADS, Termination};
use crate::os::linux::cgroup::Cgroup;
use crate::os::linux::procfs;

/// Dropping it ends every process.
pub(crate) struct Descendants {
    /// The program's first process.
    pub leader: Pid,
    pub cgroup: Option<Cgroup>,
    pub memory_cap: MemoryCap,
}

fn signal(process: u32, signal: Signal) {
    if let Some(process) = Pid::from_raw(process.cast_signed()) {
        // It may have just ended.
        let _ = kill_process(process, signal);
    }
}

impl Descendants {
    /// Reaps the processes that have ended. If the program's first process is among them, says how
    /// it ended.
    pub(crate) fn reap(&self) -> Option<Termination> {
        let mut ending = None;
        while let Ok(Some((process, status))) = wait(WaitOptions::NOHANG) {
            if process == self.leader {
                let signalled = status.terminating_signal().map(Termination::Killed);
                ending = signalled.or(status.exit_status().map(Termination::Exited));
            }
        }
        let ending = ending?;
        let killed_at = self.cgroup.as_ref().and_then(Cgroup::killed_at);
        Some(killed_at.map_or(ending, |used| Termination::TooMuchMemory { used }))
    }

    /// The memory in use, or the limit that the tree has broken. Between two calls, a fork bomb is
    /// held back by the sandbox's `RLIMIT_NPROC`, and by the brain's cgroup if it has one.
    pub(crate) fn meter(&self, processes: &[u32]) -> Result<u64, Termination> {
        if processes.len() > MAX_PROCESSES {
            return Err(Termination::TooManyProcesses);
        }
        let statuses: Vec<_> = processes.iter().copied().map(procfs::status).collect();
        let threads = |status: &String| procfs::number(status, "Threads:");
        if statuses.iter().filter_map(threads).sum::<u64>() > MAX_THREADS {
            return Err(Termination::TooManyThreads);
        }
        self.memory_cap.check(processes, &statuses)
    }

    pub(crate) fn freeze(&self) {
        procfs::visit_descendants(std::process::id(), |process| signal(process, Signal::STOP));
    }

    pub(crate) fn thaw(&self) {
        // Children first, so that no parent finds its child stopped.
        for process in procfs::descendants(std::process::id()).into_iter().rev() {
            signal(process, Signal::CONT);
        }
    }
}

impl Drop for Descendants {
    fn drop(&mut self) {
        if let Some(cgroup) = &self.cgroup {
            cgroup.kill();
        }
        // This kills a whole process group at once, however fast it forks. The loop below finds the
        // processes that have left the group.
        let _ = kill_process_group(self.leader, Signal::KILL);
        loop {
            procfs::visit_descendants(std::process::id(), |process| signal(process, Signal::KILL));
            loop {
                match wait(WaitOptions::NOHANG) {
                    Ok(Some(_)) | Err(Errno::INTR) => {}
                    Ok(None) => break,
                    Err(_) => return,
                }
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
