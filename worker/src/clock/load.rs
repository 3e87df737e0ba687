//! Works out from the system's counters how long other programs kept a brain from the processor.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use crate::os::{self, Load, ThreadTimes, TreeHandle};

/// The processes of one game, as seen from one of its brains.
#[derive(Debug, Default)]
pub(crate) struct GameTrees {
    pub own: TreeHandle,
    pub opponents: Vec<TreeHandle>,
}

/// Whose use of the processor is set against a brain's waiting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Its own and its opponents'. What remains is the machine's fault.
    Game,
    /// Only its own.
    Brain,
}

impl Scope {
    pub(super) const BOTH: [Self; 2] = [Self::Game, Self::Brain];
}

impl Load {
    pub(crate) fn measure(trees: &GameTrees) -> Self {
        let mut load = Self::default();
        os::add_load(&mut load, &trees.own, true);
        for opponent in &trees.opponents {
            os::add_load(&mut load, opponent, false);
        }
        load
    }

    /// Keeps the last readings of the threads that have ended since `earlier`.
    pub(crate) fn remember(&mut self, earlier: Self) {
        let living = std::mem::replace(&mut self.own_threads, earlier.own_threads);
        self.own_threads.extend(living);
        let living = std::mem::replace(&mut self.other_threads, earlier.other_threads);
        self.other_threads.extend(living);
    }

    /// The processor time that the processes in `scope` have used since `earlier`.
    pub(super) fn used_since(&self, earlier: &Self, scope: Scope) -> Duration {
        let ran = |now, earlier| changes(now, earlier).map(|it| it.ran).sum::<Duration>();
        let own = ran(&self.own_threads, &earlier.own_threads);
        match scope {
            Scope::Brain => own.max(self.own_cpu.saturating_sub(earlier.own_cpu)),
            Scope::Game => {
                let by_threads = own + ran(&self.other_threads, &earlier.other_threads);
                by_threads.max(self.cpu.saturating_sub(earlier.cpu))
            }
        }
    }

    /// How long the brain has been starved since `earlier`: ready to run, but waiting for programs
    /// outside the game. It is entitled to `cores`, and the game has `used` this much processor
    /// time.
    ///
    /// Everything else that the game ran is assumed to have been in the brain's way. So the result
    /// is a lower bound, and the game's own brains cannot raise it by making load.
    pub(crate) fn starved_since(&self, earlier: &Self, used: Duration, cores: usize) -> Duration {
        let mut threads: Vec<_> = changes(&self.own_threads, &earlier.own_threads).collect();
        threads.sort_by_key(|thread| Reverse(thread.queued));
        let mut in_the_way = used;
        let mut queued = Duration::ZERO;
        let mut starved = Duration::ZERO;
        for (thread, count) in threads.iter().take(cores).zip(1..) {
            queued += thread.queued;
            in_the_way = in_the_way.saturating_sub(thread.ran);
            starved = starved.max(queued.saturating_sub(in_the_way) / count);
        }
        starved
    }
}

fn changes(
    now: &HashMap<u32, ThreadTimes>,
    earlier: &HashMap<u32, ThreadTimes>,
) -> impl Iterator<Item = ThreadTimes> {
    now.iter().map(|(thread, now)| {
        let earlier = earlier.get(thread).copied().unwrap_or_default();
        ThreadTimes {
            ran: now.ran.saturating_sub(earlier.ran),
            queued: now.queued.saturating_sub(earlier.queued),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes threads from the milliseconds for which each ran and queued.
    fn threads(times: &[(u64, u64)]) -> HashMap<u32, ThreadTimes> {
        let scheduled = times.iter().map(|&(ran, queued)| ThreadTimes {
            ran: Duration::from_millis(ran),
            queued: Duration::from_millis(queued),
        });
        (1..).zip(scheduled).collect()
    }

    #[test]
    fn an_opponent_starves_a_brain_but_its_own_threads_do_not() {
        let shared = [(250, 750); 4];
        for (own, expected) in [(1, 750), (2, 500), (4, 0)] {
            let load = Load {
                own_threads: threads(&shared[..own]),
                other_threads: threads(&shared[own..]),
                ..Load::default()
            };
            let start = Load::default();
            let starved = load.starved_since(&start, load.used_since(&start, Scope::Brain), 1);
            assert_eq!(starved, Duration::from_millis(expected), "{own}");
        }
    }

    #[test]
    fn only_other_programs_starve_a_brain() {
        let shared = [(250, 750); 4];
        let none = &[][..];
        for (case, own, opponent, ended_cpu, cores, expected) in [
            ("asleep", &[(1, 2)][..], none, 0, 1, 2),
            ("a busy machine", &[(250, 750)], none, 0, 1, 750),
            ("its own threads", &shared, none, 0, 1, 0),
            ("its opponent", &shared[..1], &shared[1..], 0, 1, 0),
            ("children that ended", &shared[..1], none, 1020, 1, 0),
            ("four busy cores", &shared, none, 0, 4, 750),
            ("one thread of four", &[(250, 750), (0, 0)], none, 0, 4, 750),
            ("half and half", &shared[..1], &shared[..1], 0, 1, 500),
        ] {
            let load = Load {
                own_threads: threads(own),
                other_threads: threads(opponent),
                cpu: Duration::from_millis(ended_cpu),
                ..Load::default()
            };
            let starved_since =
                |earlier| load.starved_since(earlier, load.used_since(earlier, Scope::Game), cores);
            let start = Load::default();
            assert_eq!(
                starved_since(&start),
                Duration::from_millis(expected),
                "{case}"
            );
            assert_eq!(starved_since(&load), Duration::ZERO, "{case}");
        }
    }
}
