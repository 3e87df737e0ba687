//! Counts a tree's processor time and its busy threads, and keeps a held tree to its share.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::time::{Duration, Instant};

use procfs_core::process::Stat;
use rustix::process::{Pid, setpriority_process};
use rustix::thread::{sched_getaffinity, sched_setaffinity};

use super::busy_threads::BusyThreads;
use super::messages::Reading;
use crate::os::launch::CoreShare;
use crate::os::linux::clocks::{children_cpu, own_children_cpu, process_cpu};
use crate::os::linux::{machine, procfs};

/// Reading a thread's state is slow, and this many already show that there are too many.
const MOST_COUNTED: usize = 128;
/// Resuming a process wakes all its threads, so for this long even idle ones may be runnable.
const WAKING: Duration = Duration::from_millis(20);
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
    thawed: Option<Instant>,
    busy_threads: BusyThreads,
    /// The total when it was first sampled in its present suspension.
    frozen_at: Option<Duration>,
    niceness: i32,
    lowered_sessions: HashSet<i32>,
}

fn each_thread(action: impl Fn(Pid)) {
    let processes = procfs::descendants(std::process::id()).into_iter();
    let threads = processes.flat_map(procfs::threads);
    threads
        .filter_map(|id| Pid::from_raw(id.cast_signed()))
        .for_each(action);
}

/// Where Linux schedules by session, only a session's niceness counts against other programs. An
/// ordinary user can set that only ten times a second.
fn set_session_niceness(member: i32, niceness: i32) -> bool {
    fs::write(format!("/proc/{member}/autogroup"), niceness.to_string()).is_ok()
}

impl CpuMeter {
    pub(super) fn new(share: CoreShare) -> Self {
        Self {
            busy_threads: BusyThreads::new(share.threads),
            share,
            total: Duration::ZERO,
            processes: Vec::new(),
            sampled: Instant::now(),
            thawed: None,
            frozen_at: None,
            niceness: 0,
            lowered_sessions: HashSet::new(),
        }
    }

    pub(super) fn reading(&self) -> Reading {
        Reading {
            cpu: self.total,
            processes: self.processes.clone(),
            has_hogged: self.busy_threads.has_hogged(),
            ..Reading::default()
        }
    }

    pub(super) fn move_to(&mut self, cores: Vec<usize>) {
        self.share.held_to = cores;
        self.restrict();
    }

    pub(super) fn note_thaw(&mut self) {
        (self.frozen_at, self.thawed) = (None, Some(Instant::now()));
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
        } else if used > gap / 50 && self.thawed.is_none_or(|it| it.elapsed() > WAKING) {
            let runnable = match (1..threads).contains(&self.share.threads) {
                true => Vec::from_iter(procfs::runnable_threads(processes).take(MOST_COUNTED)),
                false => Vec::new(),
            };
            let own = runnable.iter().filter(|it| !procfs::is_runtime_thread(it));
            let own = HashSet::from_iter(own.map(|thread| thread.pid));
            let of_runtime = runnable.len() - own.len();
            self.busy_threads.add(own, of_runtime, gap);
            if self.is_held() {
                self.hold(&runnable);
            }
        }
    }

    fn is_held(&self) -> bool {
        !self.share.held_to.is_empty()
    }

    fn hold(&mut self, runnable: &[Stat]) {
        // Without seccomp, a thread can choose other cores.
        let cores = machine::core_set(&self.share.held_to);
        let mut threads = runnable.iter().filter_map(|it| Pid::from_raw(it.pid));
        if threads.any(|thread| sched_getaffinity(Some(thread)).is_ok_and(|it| it != cores)) {
            self.restrict();
        }
        if !self.busy_threads.is_heavy() {
            return;
        }
        self.lower_priority(self.fair_niceness(runnable.len()));
        let sessions = HashMap::<_, _>::from_iter(runnable.iter().map(|it| (it.session, it.pid)));
        if self.busy_threads.are_too_many(sessions.len()) {
            let niceness = self.fair_niceness(sessions.len());
            for (session, member) in sessions {
                if !self.lowered_sessions.contains(&session)
                    && set_session_niceness(member, niceness)
                {
                    self.lowered_sessions.insert(session);
                }
            }
        }
    }

    /// The niceness at which `count` threads or sessions together weigh as much as the declared ones.
    fn fair_niceness(&self, count: usize) -> i32 {
        let ratio = count as f64 / self.share.threads as f64;
        NICEST.min(ratio.log(WEIGHT_STEP).round() as i32)
    }

    fn restrict(&self) {
        let cores = machine::core_set(&self.share.held_to);
        // The thread may have just ended.
        each_thread(|thread| _ = sched_setaffinity(Some(thread), &cores));
    }

    /// This lasts, since only root can raise a priority again.
    fn lower_priority(&mut self, niceness: i32) {
        if niceness > self.niceness {
            self.niceness = niceness;
            each_thread(|thread| _ = setpriority_process(Some(thread), niceness));
        }
    }

    /// For a tree that keeps resuming itself, which a timer that sends SIGCONT can do.
    fn put_last(&mut self, processes: &[u32]) {
        self.lower_priority(NICEST);
        if let Some(process) = processes.first() {
            set_session_niceness(process.cast_signed(), NICEST);
        }
    }
}
