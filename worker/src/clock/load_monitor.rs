//! Watches a game's load during one long wait, to find how long other programs starved the brain.
//!
//! Measurements are infrequent while the brain gets the processor time that it wants, or while the
//! system's counters explain why it does not. Otherwise sampling begins, and goes on for the rest
//! of the wait.

use std::time::{Duration, Instant};

use super::load::{GameTrees, Scope};
use super::sampling::{self, Samples, TICK};
use crate::os::{self, Load, PageFaults, thread_cpu};

/// Until sampling begins, the pause between measurements doubles from this up to `LONGEST_PAUSE`.
const FIRST_PAUSE: Duration = Duration::from_millis(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(120);
/// A pause is at least this many times as long as a measurement took. Measuring a brain with many
/// threads is slow.
const PAUSE_PER_COST: u32 = 10;

pub(super) struct LoadMonitor {
    began: Instant,
    first: Load,
    latest: Load,
    measured: Instant,
    pause: Duration,
    /// For each [`Scope`], the page faults of the processes that were seen and have ended since.
    ended_faults: [u64; 2],
    /// For how long those processes could have run after their counters were last read.
    ended_unseen: [Duration; 2],
    sampling: Option<Sampling>,
    /// Whether sampling has found clearly more starvation than the counters did.
    pub has_needed_samples: bool,
}

struct Sampling {
    samples: Samples,
    /// For each [`Scope`], its processor time and the brain's starvation before the first sample.
    used_before: [Duration; 2],
    starved_before: [Duration; 2],
}

impl LoadMonitor {
    pub(super) fn begin(trees: &GameTrees, with_samples: bool) -> Self {
        let first = Load::measure(trees);
        let now = Instant::now();
        let mut monitor = Self {
            began: now,
            latest: first.clone(),
            first,
            measured: now,
            pause: FIRST_PAUSE,
            ended_faults: [0; 2],
            ended_unseen: [Duration::ZERO; 2],
            sampling: None,
            has_needed_samples: false,
        };
        if with_samples {
            monitor.begin_sampling([Duration::ZERO; 2]);
            monitor.pause = sampling::INTERVAL;
        }
        monitor
    }

    pub(super) fn until_next(&self) -> Duration {
        self.pause.saturating_sub(self.measured.elapsed())
    }

    /// Whether to measure now. While the brain's output is being read, measuring would delay it, so
    /// it is put off.
    pub(super) fn is_due(&self, is_reading: bool) -> bool {
        self.measured.elapsed() >= self.pause * if is_reading { 2 } else { 1 }
    }

    pub(super) fn measure(&mut self, trees: &GameTrees, cores: usize) {
        let (cpu, own_core) = (thread_cpu(), os::current_core());
        let earlier = std::mem::replace(&mut self.latest, Load::measure(trees));
        let before = std::mem::replace(&mut self.measured, Instant::now());
        let gap = self.measured - before;
        for (process, faults) in &earlier.processes {
            if !self.latest.processes.contains_key(process) {
                for scope in Scope::BOTH.into_iter().filter(|&it| is_in(it, faults)) {
                    self.ended_faults[scope as usize] += faults.own.max(1);
                    self.ended_unseen[scope as usize] += gap + TICK;
                }
            }
        }
        self.latest.remember(earlier);

        if let Some(sampling) = &mut self.sampling {
            let runnable: Vec<_> = self.latest.runnable.values().copied().collect();
            sampling.samples.add(gap, &runnable, own_core);
        } else if self.has_unexplained_shortfall(cores) {
            self.begin_sampling(Scope::BOTH.map(|scope| self.counted(cores, scope)));
        }
        let pause = match self.sampling {
            // The times are random, so that the samples cannot fall into step with a cycle in the
            // brain.
            Some(_) => sampling::INTERVAL.mul_f64(rand::random_range(0.5..1.5)),
            None => (2 * self.pause).min(LONGEST_PAUSE),
        };
        self.pause = pause.max(PAUSE_PER_COST * thread_cpu().saturating_sub(cpu));
    }

    /// Whether the brain wants to run, yet its running and queueing add up to clearly less than the
    /// time that has passed.
    fn has_unexplained_shortfall(&self, cores: usize) -> bool {
        let wanted_cores = self.latest.runnable.len().min(cores) as u32;
        let used = self.latest.used_since(&self.first, Scope::Brain);
        let counted = self.counted(cores, Scope::Brain);
        let ran = used.checked_div(wanted_cores);
        let elapsed = self.measured - self.began;
        ran.is_some_and(|ran| ran + counted + TICK / 2 < elapsed - elapsed / 10)
    }

    fn begin_sampling(&mut self, starved_before: [Duration; 2]) {
        self.sampling = Some(Sampling {
            samples: Samples::new(self.latest.runnable.len(), os::idle_times()),
            used_before: Scope::BOTH.map(|scope| self.latest.used_since(&self.first, scope)),
            starved_before,
        });
    }

    /// Waits until the brain's queued threads have reached a core, since the kernel counts their
    /// wait only then.
    pub(super) fn await_queued_threads(&mut self, trees: &GameTrees, cores: usize) {
        const TIMEOUT: Duration = Duration::from_secs(1);
        let (start, before) = (Instant::now(), self.latest.own_threads.clone());
        let mut queued: Vec<u32> = self.latest.runnable.keys().copied().collect();
        while !queued.is_empty() && start.elapsed() < TIMEOUT {
            std::thread::sleep(sampling::INTERVAL / 2);
            self.measure(trees, cores);
            let now = &self.latest;
            queued.retain(|thread| {
                now.runnable.contains_key(thread)
                    && now.own_threads.get(thread) == before.get(thread)
            });
        }
    }

    /// The most processor time that the processes in `scope` may have used.
    pub(super) fn used(&self, scope: Scope) -> Duration {
        let reaped = |load: &Load, process| Some(load.processes.get(process)?.children);
        let have_reaped = (self.latest.processes.iter())
            .filter(|(_, faults)| is_in(scope, faults))
            .filter(|&(it, _)| reaped(&self.latest, it) > reaped(&self.first, it).or(Some(0)));
        let rounding = TICK * have_reaped.count() as u32;
        // A parent that waits for a child inherits the child's processor time and page faults. If
        // the ended processes' faults are missing from their parents, then so is their time. That
        // happens when a parent ignores SIGCHLD.
        let [before, now] = [&self.first, &self.latest].map(|load| {
            let inherited = load.processes.values().filter(|it| is_in(scope, it));
            inherited.map(|it| it.children).sum::<u64>()
        });
        let unrecorded = match 2 * now.saturating_sub(before) < self.ended_faults[scope as usize] {
            true => self.ended_unseen[scope as usize],
            false => Duration::ZERO,
        };
        self.latest.used_since(&self.first, scope) + rounding + unrecorded
    }

    /// The starvation that the counters show, without sampling.
    fn counted(&self, cores: usize, scope: Scope) -> Duration {
        self.latest
            .starved_since(&self.first, self.used(scope), cores)
    }

    /// For how long a brain that is entitled to `cores` has waited for programs outside each
    /// [`Scope`].
    pub(super) fn starved(&mut self, cores: usize) -> [Duration; 2] {
        let counted = Scope::BOTH.map(|scope| self.counted(cores, scope));
        let Some(sampling) = &self.sampling else {
            return counted;
        };
        let idle_times = os::idle_times();
        let sampled = Scope::BOTH.map(|scope| {
            let used = (self.used(scope)).saturating_sub(sampling.used_before[scope as usize]);
            let sampled = sampling.samples.starved(used, cores, &idle_times);
            sampling.starved_before[scope as usize] + sampled
        });
        self.has_needed_samples = (0..2).any(|it| sampled[it] > counted[it] + counted[it] / 4);
        [0, 1].map(|scope| counted[scope].max(sampled[scope]))
    }
}

fn is_in(scope: Scope, process: &PageFaults) -> bool {
    scope == Scope::Game || process.is_brains
}
