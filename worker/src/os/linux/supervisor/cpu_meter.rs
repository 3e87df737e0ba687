//! Counts a tree's processor time and its busy threads, and keeps a held tree to its share.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use procfs_core::process::Stat;
use rustix::process::{Pid, setpriority_process};
use rustix::thread::sched_setaffinity;

use super::messages::Reading;
use crate::os::launch::CoreShare;
use crate::os::linux::clocks::{children_cpu, own_children_cpu, process_cpu};
use crate::os::linux::{machine, procfs};

/// Reading a thread's state is slow, and this many already show that there are too many.
const MOST_COUNTED: usize = 128;
/// So many busy threads beyond the declared ones are no coincidence, even in a single sample.
const CLEAR_EXCESS: usize = 6;
/// A tree is called a hog only once its extra threads have wanted this much time in all.
const LEAST_EXCESS_TIME: Duration = Duration::from_millis(250);
/// A runtime's own threads come and go, so this many extra ones do not lower a tree's priority.
const SPARE_THREADS: usize = 2;
/// What a tree may use while it is suspended, since a thread stops only after its system call.
const FROZEN_ALLOWANCE: Duration = Duration::from_millis(50);
/// Each step of niceness divides a thread's weight in the scheduler by this.
const WEIGHT_STEP: f64 = 1.25;
const NICEST: i32 = 19;

pub(super) struct CpuMeter {
    share: CoreShare,
    total: Duration,
    processes: Vec<(u32, Duration)>,
    sampled: Instant,
    was_runnable: HashSet<i32>,
    /// For how long the tree has computed, and for how long with too many threads.
    busy: Duration,
    crowded: Duration,
    /// The time that its extra threads have wanted.
    excess: Duration,
    /// The total when it was first sampled in its present suspension.
    frozen_at: Option<Duration>,
    niceness: i32,
}

fn each_thread(action: impl Fn(Pid)) {
    let processes = procfs::descendants(std::process::id()).into_iter();
    let threads = processes.flat_map(procfs::threads);
    threads
        .filter_map(|id| Pid::from_raw(id.cast_signed()))
        .for_each(action);
}

impl CpuMeter {
    pub(super) fn new(share: CoreShare) -> Self {
        Self {
            share,
            total: Duration::ZERO,
            processes: Vec::new(),
            sampled: Instant::now(),
            was_runnable: HashSet::new(),
            busy: Duration::ZERO,
            crowded: Duration::ZERO,
            excess: Duration::ZERO,
            frozen_at: None,
            niceness: 0,
        }
    }

    pub(super) fn reading(&self) -> Reading {
        Reading {
            cpu: self.total,
            processes: self.processes.clone(),
            has_hogged: self.excess >= LEAST_EXCESS_TIME && 2 * self.crowded > self.busy,
            ..Reading::default()
        }
    }

    pub(super) fn move_to(&mut self, cores: Vec<usize>) {
        self.share.held_to = cores;
        self.restrict();
    }

    pub(super) fn note_thaw(&mut self) {
        self.frozen_at = None;
    }

    /// `processes` are all that the tree has now.
    pub(super) fn sample(&mut self, processes: &[u32], is_frozen: bool) {
        let (mut total, mut threads) = (own_children_cpu(), 0);
        self.processes.clear();
        for &process in processes {
            if let Some((stat, cpu)) = procfs::process_stat(process).zip(process_cpu(process)) {
                total += cpu + children_cpu(&stat);
                threads += stat.num_threads as usize;
                self.processes.push((process, cpu));
            }
        }
        // The sum dips if a child is waited for while it is being made.
        let used = total.saturating_sub(self.total);
        self.total += used;
        let gap = std::mem::replace(&mut self.sampled, Instant::now()).elapsed();
        if is_frozen {
            let frozen_at = *self.frozen_at.get_or_insert(self.total);
            if self.total > frozen_at + FROZEN_ALLOWANCE && self.is_held() {
                self.put_last(processes);
            }
        } else if used > gap / 50 {
            self.busy += gap;
            if self.share.threads > 0 && threads > self.share.threads {
                let runnable = procfs::runnable_threads(processes).take(MOST_COUNTED);
                let runnable = Vec::from_iter(runnable);
                self.count(&runnable, gap);
                self.hold(&runnable);
            }
        }
    }

    fn is_held(&self) -> bool {
        !self.share.held_to.is_empty()
    }

    /// On a busy machine, threads that only pass on a message are often found waiting for a core.
    /// So a few extra threads count only if they were runnable in the last sample too.
    fn count(&mut self, runnable: &[Stat], gap: Duration) {
        let own = runnable.iter().filter(|it| !procfs::is_runtimes(it));
        let now = HashSet::from_iter(own.map(|thread| thread.pid));
        let busy = match now.len() >= self.share.threads + CLEAR_EXCESS {
            true => now.len(),
            false => now.intersection(&self.was_runnable).count(),
        };
        self.was_runnable = now;
        if busy > self.share.threads {
            self.crowded += gap;
            self.excess += gap * (busy - self.share.threads) as u32;
        }
    }

    fn hold(&mut self, runnable: &[Stat]) {
        if !self.is_held() {
            return;
        }
        // Without seccomp, a thread can choose other cores.
        let mut cores = runnable.iter().filter_map(|thread| thread.processor);
        if cores.any(|core| !self.share.held_to.contains(&(core as usize))) {
            self.restrict();
        }
        // If it has to share a core, its threads together then weigh as much as the declared ones.
        if runnable.len() > self.share.threads + SPARE_THREADS {
            let ratio = runnable.len() as f64 / self.share.threads as f64;
            self.lower_priority(ratio.log(WEIGHT_STEP).round() as i32);
        }
    }

    fn restrict(&self) {
        let cores = machine::core_set(&self.share.held_to);
        // The thread may have just ended.
        each_thread(|thread| _ = sched_setaffinity(Some(thread), &cores));
    }

    /// This lasts, since only root can raise a priority again.
    fn lower_priority(&mut self, niceness: i32) {
        let niceness = niceness.min(NICEST);
        if niceness > self.niceness {
            self.niceness = niceness;
            each_thread(|thread| _ = setpriority_process(Some(thread), niceness));
        }
    }

    /// For a tree that keeps resuming itself, which a timer that sends SIGCONT can do. Where Linux
    /// schedules by session, only the session's niceness counts against other programs.
    fn put_last(&mut self, processes: &[u32]) {
        self.lower_priority(NICEST);
        if let Some(process) = processes.first() {
            let _ = fs::write(format!("/proc/{process}/autogroup"), NICEST.to_string());
        }
    }
}
