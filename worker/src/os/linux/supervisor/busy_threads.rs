//! Judges from samples of a tree's runnable threads whether it has more busy ones than it declared.

use std::collections::HashSet;
use std::time::Duration;

/// So many busy threads beyond the declared ones are no coincidence, even in a single sample.
const CLEAR_EXCESS: usize = 6;
/// A tree is called a hog only once its extra threads have wanted this much time in all.
const LEAST_EXCESS_TIME: Duration = Duration::from_millis(250);
/// A runtime's own threads come and go, so this many extra ones do not make a tree heavy.
const SPARE_THREADS: usize = 2;
/// Nor do more of them, unless they are seen in this many samples in a row.
const HEAVY_SAMPLES: u32 = 3;

#[derive(Default)]
pub(super) struct BusyThreads {
    declared: usize,
    was_runnable: HashSet<i32>,
    /// For how long the tree has computed, and for how long with too many threads.
    busy: Duration,
    crowded: Duration,
    /// The time that its extra threads have wanted.
    excess: Duration,
    heavy_samples: u32,
}

impl BusyThreads {
    pub(super) fn new(declared: usize) -> Self {
        Self {
            declared,
            ..Self::default()
        }
    }

    /// Adds a sample that stands for `gap` of computing. `own` are the runnable threads, apart from
    /// so many `of_runtime`.
    ///
    /// On a busy machine, threads that only pass on a message are often found waiting for a core.
    /// So a few extra threads count only if they were runnable in the last sample too.
    pub(super) fn add(&mut self, own: HashSet<i32>, of_runtime: usize, gap: Duration) {
        let busy = match own.len() >= self.declared + CLEAR_EXCESS {
            true => own.len(),
            false => own.intersection(&self.was_runnable).count(),
        };
        self.busy += gap;
        if busy > self.declared {
            self.crowded += gap;
            self.excess += gap * (busy - self.declared) as u32;
        }
        self.heavy_samples = match self.are_too_many(own.len() + of_runtime) {
            true => self.heavy_samples.saturating_add(1),
            false => 0,
        };
        self.was_runnable = own;
    }

    pub(super) fn are_too_many(&self, runnable: usize) -> bool {
        runnable > self.declared + SPARE_THREADS
    }

    /// Whether it has had too many for most of the time that it computed.
    pub(super) fn has_hogged(&self) -> bool {
        self.excess >= LEAST_EXCESS_TIME && 2 * self.crowded > self.busy
    }

    /// Whether it now takes much more than its part of a core that it shares.
    pub(super) fn is_heavy(&self) -> bool {
        self.heavy_samples >= HEAVY_SAMPLES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample has so many threads of the brain's own, and of its runtime's.
    fn judged(samples: &[(i32, usize)]) -> (bool, bool) {
        let (mut threads, mut was_heavy) = (BusyThreads::new(1), false);
        for &(own, of_runtime) in samples {
            threads.add((0..own).collect(), of_runtime, Duration::from_millis(80));
            was_heavy |= threads.is_heavy();
        }
        (threads.has_hogged(), was_heavy)
    }

    #[test]
    fn only_a_lasting_crowd_of_threads_counts() {
        assert_eq!(judged(&[(32, 0); 3]), (true, true));
        assert_eq!(judged(&[(2, 0); 9]), (true, false));
        assert_eq!(judged(&[(1, 2); 9]), (false, false));
        assert_eq!(judged(&[(1, 31); 9]), (false, true));
        assert_eq!(judged(&[(1, 0), (15, 2), (1, 0), (4, 0)]), (false, false));
    }
}
