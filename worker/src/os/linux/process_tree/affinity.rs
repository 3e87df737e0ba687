//! Choosing cores for brains that are held to them, and pinning a slot's thread and its brains to one
//! core. `play::held_cores` and `play::pinning` decide when.

use std::cell::RefCell;
use std::os::unix::net::UnixDatagram;

use rustix::process::{Pid, getpid};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::handle::TreeHandle;
use crate::os::linux::{machine, procfs};

struct Pin {
    /// Keeps other slots on this machine off the core, unless a [`CoreClaim`] does.
    _claim: Option<UnixDatagram>,
    /// The trees that were moved. Those that are held to the core were there already.
    trees: Vec<TreeHandle>,
    /// The trees' supervisors when they were pinned. A brain that restarts gets another.
    supervisors: Vec<u32>,
}

thread_local! {
    /// The kernel keeps affinity for each thread, so the pin is kept for each thread too.
    static PIN: RefCell<Option<Pin>> = const { RefCell::new(None) };
}

/// The cores that the worker was given, for example by a batch queue.
fn allowed() -> Option<CpuSet> {
    sched_getaffinity(Some(getpid())).ok()
}

/// Sorted, so that the order of the brains does not matter.
fn supervisors(trees: &[TreeHandle]) -> Vec<u32> {
    let mut found: Vec<_> = trees.iter().filter_map(TreeHandle::supervisor).collect();
    found.sort_unstable();
    found
}

fn threads_below(supervisors: &[u32]) -> Vec<u32> {
    let processes = supervisors.iter().copied().flat_map(procfs::descendants);
    processes.flat_map(procfs::threads).collect()
}

/// Restricts `threads` and the calling thread to `cores`. A thread that has ended is skipped.
fn restrict(threads: &[u32], cores: &CpuSet) {
    let pid = |&thread: &u32| Pid::from_raw(thread as i32);
    for thread in threads.iter().filter_map(pid).map(Some).chain([None]) {
        let _ = sched_setaffinity(thread, cores);
    }
}

fn claim(core: usize) -> Option<UnixDatagram> {
    machine::claim(&format!("matchfarm core {core}")).ok()
}

/// The worker's cores, beginning with this thread's. The kernel put it there, so that one is likely
/// to be idle.
fn candidates() -> Vec<usize> {
    let (allowed, here) = (allowed().unwrap_or_default(), sched_getcpu());
    let all = (here..CpuSet::MAX_CPU).chain(0..here);
    all.filter(|&core| allowed.is_set(core)).collect()
}

/// Cores that the other slots on this machine keep off, as long as there are others.
#[derive(Default)]
pub(crate) struct CoreClaim {
    pub cores: Vec<usize>,
    claims: Vec<UnixDatagram>,
}

impl CoreClaim {
    /// Takes `count` cores, or all that the worker has. Once no core is free, a core gets a second
    /// claimant, and so on, which spreads the slots evenly.
    pub(crate) fn take(count: usize) -> Self {
        const MOST_CLAIMANTS: usize = 16;
        let (mut taken, candidates) = (Self::default(), candidates());
        for claimants in 0..=MOST_CLAIMANTS {
            for &core in &candidates {
                if taken.cores.len() < count && !taken.cores.contains(&core) {
                    let claim = claim(core + claimants * CpuSet::MAX_CPU);
                    if claim.is_some() || claimants == MOST_CLAIMANTS {
                        taken.cores.push(core);
                        taken.claims.extend(claim);
                    }
                }
            }
        }
        taken.cores.sort_unstable();
        taken
    }
}

fn try_pin(mut trees: Vec<TreeHandle>) -> Option<Pin> {
    allowed().filter(|cores| cores.count() > 1)?;
    let mut held = Vec::from_iter(trees.iter().flat_map(|tree| tree.share().held_to));
    held.dedup();
    let (core, _claim) = match held[..] {
        [] => (candidates().into_iter()).find_map(|core| Some((core, Some(claim(core)?))))?,
        [core] => (core, None),
        _ => return None,
    };
    let supervisors = supervisors(&trees);
    let threads = threads_below(&supervisors);
    let mut stats = threads.iter().copied().filter_map(procfs::thread_stat);
    if threads.is_empty() || stats.any(|stat| procfs::is_runnable(&stat)) {
        return None;
    }
    restrict(&threads, &machine::core_set(&[core]));
    trees.retain(|tree| tree.share().held_to.is_empty());
    Some(Pin {
        _claim,
        trees,
        supervisors,
    })
}

/// Moves this thread, which must not be pinned yet, and `trees` to one core. It does nothing if
/// other slots have claimed every core, or if one of the brains is running.
pub(crate) fn pin(trees: Vec<TreeHandle>) {
    PIN.set(try_pin(trees));
}

pub(crate) fn is_pinned() -> bool {
    PIN.with_borrow(Option::is_some)
}

/// Whether this thread is pinned together with exactly the processes of `trees`.
pub(crate) fn is_pinned_with(trees: &[TreeHandle]) -> bool {
    let holds_them = |pin: &Pin| pin.supervisors == supervisors(trees);
    PIN.with_borrow(|pin| pin.as_ref().is_some_and(holds_them))
}

/// Gives this thread and its brains all of the worker's cores again.
pub(crate) fn unpin() {
    if let Some(pin) = PIN.take()
        && let Some(cores) = allowed()
    {
        restrict(&threads_below(&supervisors(&pin.trees)), &cores);
    }
}

/// Gives all of the worker's cores to a new process, which has inherited this thread's pin.
pub(super) fn unpin_child(process: Pid) {
    if let Some(cores) = allowed().filter(|_| is_pinned()) {
        let _ = sched_setaffinity(Some(process), &cores);
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use matchfarm_core::referee::played::{PlayedGame, Reason, Verdict};
    use matchfarm_core::rules::game::Winner;

    use super::*;
    use crate::play::pinning::Pinning;

    /// A shell that acts as a supervisor, with a brain below it. Both end when its input closes.
    struct FakeTree(Child);

    impl FakeTree {
        fn start(brain: &str) -> Self {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", &format!("({brain}) & read -r line; kill $!")]);
            let brain = Self(shell.stdin(Stdio::piped()).spawn().unwrap());
            while brain.cores().is_empty() {
                std::thread::yield_now();
            }
            brain
        }

        /// How many cores each of the brain's threads may use.
        fn cores(&self) -> Vec<u32> {
            let cores = |thread| {
                Some(
                    sched_getaffinity(Pid::from_raw(thread as i32))
                        .ok()?
                        .count(),
                )
            };
            threads_below(&[self.0.id()])
                .into_iter()
                .filter_map(cores)
                .collect()
        }

        fn play(&self, pinning: &mut Pinning, each_move: Duration) {
            let played = PlayedGame {
                start: None,
                moves: vec!["a1".into()],
                opening_plies: 0,
                times: vec![each_move],
                evaluations: Vec::new(),
                verdict: Verdict {
                    winner: Some(Winner::Draw),
                    reason: Reason::MoveLimit,
                },
                incidents: Vec::new(),
                swapped: false,
                dialogues: None,
            };
            let tree = TreeHandle::default();
            tree.set(self.0.id());
            pinning.after_game(&played, Some(vec![tree]));
        }
    }

    impl Drop for FakeTree {
        fn drop(&mut self) {
            // Waiting closes the shell's input.
            self.0.wait().unwrap();
        }
    }

    #[test]
    fn quick_games_are_pinned_until_one_is_slow() {
        let (brain, all) = (
            FakeTree::start("exec sleep 600"),
            allowed().unwrap().count(),
        );
        let mut pinning = Pinning::default();
        // The brain may still be starting, and a worker on this machine may hold the cores for now.
        let began = std::time::Instant::now();
        while brain.cores() != [1] {
            assert!(began.elapsed().as_secs() < 120, "it was never pinned");
            brain.play(&mut pinning, Duration::ZERO);
        }
        assert_eq!(sched_getaffinity(None).unwrap().count(), 1);
        brain.play(&mut pinning, Duration::from_millis(1));
        assert_eq!(
            (brain.cores(), sched_getaffinity(None).unwrap().count()),
            (vec![all], all)
        );
    }

    #[test]
    fn a_brain_that_thinks_out_of_turn_is_never_pinned() {
        let brain = FakeTree::start("while :; do :; done");
        let mut pinning = Pinning::default();
        for _ in 0..20 {
            brain.play(&mut pinning, Duration::ZERO);
            assert!(!is_pinned());
        }
    }

    #[test]
    fn a_core_has_one_claimant_at_a_time() {
        let core = 100 * CpuSet::MAX_CPU + std::process::id() as usize;
        let first = claim(core);
        assert!(first.is_some() && claim(core).is_none());
    }
}
