//! One brain's clock, which is set back by the time that the machine took from the brain.
//!
//! When a brain has not answered by its deadline, nobody knows yet how late it will be, so its
//! lateness cannot be compared with the machine's delay. The clock is therefore set back by that
//! delay, and the wait goes on. If the answer now comes in time, the machine was to blame and the
//! game is void. Otherwise the brain has lost on time.
//!
//! Time that other brains took is treated differently. It is never charged, and the game goes on,
//! since a brain could otherwise have games played again until their tournament paused.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use super::load::{GameTrees, Scope};
use super::load_monitor::LoadMonitor;
use super::relay_delay::RelayDelay;
use super::sampling;
use crate::abort::SLICE;
use crate::os::{self, TreeHandle, thread_cpu};
use crate::sync::locked;

/// Moves that take less than this are worth a quick read, and their games are worth pinning.
pub(crate) const QUICK_MOVE: Duration = Duration::from_micros(200);
/// A move that takes longer than this unpins its game.
const SLOW_MOVE: Duration = Duration::from_millis(1);
/// Delays shorter than this are the ordinary cost of waking a thread.
const NOISE: Duration = Duration::from_millis(1);
/// A delay shorter than this in one move is not carried over to excuse a later move.
const WORTH_CARRYING: Duration = Duration::from_millis(10);
/// This thread's time in the run queue is read again once the last reading is this old.
const QUEUE_READING_AGE: Duration = Duration::from_millis(100);

/// Where a brain does its thinking.
#[derive(Debug, Clone, Copy)]
pub(crate) enum RunsOn {
    /// On the thread that reads the clock, as a built-in brain does.
    ThisThread,
    /// In its own processes, which are entitled to this many cores, or on another machine.
    Processes { cores: usize },
}

/// One brain's monotonic clock. Clones share their state.
#[derive(Clone)]
pub(crate) struct Stopwatch(Arc<Mutex<State>>);

struct State {
    epoch: Instant,
    runs_on: RunsOn,
    trees: GameTrees,
    /// Set while the brain's bytes pass through the coordinator.
    relay: Weak<RelayDelay>,
    /// The total by which the clock has been set back.
    set_back: Duration,
    /// The time that the machine took from the brain in earlier moves of this game.
    carried: Duration,
    /// When this thread's time in the run queue was last read, and what it was.
    queue_reading: (Duration, Duration),
    /// The brain's last long wait needed sampling, so the next one is sampled from its start.
    needs_samples: bool,
    wait: Option<Wait>,
    /// What other brains took from it in the last wait.
    taken: Duration,
    /// The length of all the waits in this game.
    on_move: Duration,
}

/// One wait for a brain. Its times are real ones, which are never set back.
#[derive(Default)]
struct Wait {
    start: Duration,
    allowance: Duration,
    carried: Duration,
    set_back: Duration,
    /// How long the wait may last before the load is first measured.
    unmeasured: Duration,
    /// It is boxed because it is large, and a `Wait` is moved several times in each ply.
    monitor: Option<Box<LoadMonitor>>,
    /// This thread's processor time at the start; only for a built-in brain.
    cpu: Duration,
    /// When this thread was last seen running.
    seen: Duration,
    reviewed: Duration,
    /// How late this thread was the last time that it woke and found nothing to do.
    overslept: Duration,
    /// The longest that a request or an answer may have waited for this thread.
    unattended: Duration,
    /// Time in which this thread neither ran, slept nor queued for a core.
    suspended: Duration,
    /// How long the wait had lasted when `monitor` began.
    before_monitor: Duration,
    /// The time that other brains took from it.
    taken: Duration,
    /// Another brain was seen to take much, so every delay of this wait is put down to that.
    has_met_hog: bool,
}

impl Wait {
    /// Time spent on other work is not a suspension, but an answer may have been waiting during it.
    fn note_busy_until(&mut self, real: Duration) {
        let busy = real - std::mem::replace(&mut self.seen, real);
        if busy > NOISE {
            self.overslept = self.overslept.max(busy);
        }
    }
}

impl Stopwatch {
    pub(crate) fn new(runs_on: RunsOn) -> Self {
        Self(Arc::new(Mutex::new(State {
            epoch: Instant::now(),
            runs_on,
            trees: GameTrees::default(),
            relay: Weak::new(),
            set_back: Duration::ZERO,
            carried: Duration::ZERO,
            queue_reading: (Duration::ZERO, os::thread_queued()),
            needs_samples: false,
            wait: None,
            taken: Duration::ZERO,
            on_move: Duration::ZERO,
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.0)
    }

    /// The handle through which the brain's processes are measured.
    pub(crate) fn tree(&self) -> TreeHandle {
        self.state().trees.own.clone()
    }

    /// Names the other brains in the game. Load from them never voids it.
    pub(crate) fn set_opponents(&self, opponents: Vec<TreeHandle>) {
        self.state().trees.opponents = opponents;
    }

    /// Counts the relay's delay as the machine's.
    pub(crate) fn set_relay(&self, relay: &Arc<RelayDelay>) {
        self.state().relay = Arc::downgrade(relay);
    }

    /// Forgets the delays of the last game.
    pub(crate) fn new_game(&self) {
        let mut state = self.state();
        (state.carried, state.on_move) = (Duration::ZERO, Duration::ZERO);
    }

    /// For how long the brain has been waited for in this game, its start included.
    pub(crate) fn on_move(&self) -> Duration {
        self.state().on_move
    }

    /// The part of the last wait that must not be charged, because other brains took it.
    pub(crate) fn taken(&self) -> Duration {
        self.state().taken
    }

    /// Call this when another thread used the stopwatch last, since queueing is counted by thread.
    pub(crate) fn move_to_this_thread(&self) {
        self.state().read_queue();
    }

    /// Begins a wait of at most `allowance`. `is_rest_of_game` says that the allowance is all that
    /// is left of the brain's time for the game. Delays in earlier moves have then shortened it, so
    /// they excuse the brain too.
    pub(crate) fn begin(&self, allowance: Duration, is_rest_of_game: bool) {
        let mut state = self.state();
        if state.epoch.elapsed() > state.queue_reading.0 + QUEUE_READING_AGE {
            state.read_queue();
        }
        let unmeasured = match state.needs_samples {
            true => sampling::INTERVAL,
            false => SLICE,
        };
        let mut wait = Wait {
            allowance,
            unmeasured: (allowance / 10).clamp(NOISE, unmeasured),
            start: state.epoch.elapsed(),
            ..Wait::default()
        };
        wait.seen = wait.start;
        if is_rest_of_game {
            wait.carried = state.carried;
        }
        if let RunsOn::ThisThread = state.runs_on {
            wait.cpu = thread_cpu();
        }
        state.wait = Some(wait);
    }

    /// Ends the wait, and returns by how much the clock was set back during it. With `carry`, its
    /// delays are remembered for the rest of the game.
    pub(crate) fn end(&self, carry: bool) -> Duration {
        let mut state = self.state();
        state.taken = Duration::ZERO;
        let Some(mut wait) = state.wait.take() else {
            return Duration::ZERO;
        };
        if carry && wait.seen - wait.start >= WORTH_CARRYING {
            let delay = state.delay(&mut wait, false);
            if delay >= WORTH_CARRYING {
                state.carried += delay;
            }
        }
        if let Some(monitor) = &wait.monitor {
            state.needs_samples = monitor.has_needed_samples;
        }
        state.on_move += wait.seen - wait.start;
        if !wait.set_back.is_zero() || wait.taken >= WORTH_CARRYING {
            state.taken = wait.taken;
        }
        wait.set_back
    }

    pub(crate) fn now(&self) -> Duration {
        self.woke(Duration::ZERO, true)
    }

    /// How long the caller may sleep at the time `now`, when it is waiting until `deadline`.
    pub(crate) fn slice(&self, now: Duration, deadline: Duration) -> Duration {
        let state = self.state();
        let mut longest = state.wait.as_ref().map_or(SLICE, |wait| {
            let until_next = wait.monitor.as_deref().map(LoadMonitor::until_next);
            until_next.unwrap_or(wait.unmeasured).clamp(NOISE, SLICE)
        });
        // A pinned game wakes sooner, so that it notices a slow move and unpins. So does one in
        // which an opponent must then be suspended.
        let may_interrupt = || state.trees.opponents.iter().any(TreeHandle::may_interrupt);
        if os::is_pinned() || state.wait.is_some() && may_interrupt() {
            longest = longest.min(os::QUICK_READ_TIMEOUT);
        }
        deadline.saturating_sub(now).min(longest)
    }

    /// Returns the time. Call it after each sleep of at most `slice`, so that oversleeping is
    /// noticed. `found_work` says that the sleep ended because the brain's pipe or socket was
    /// ready.
    pub(crate) fn woke(&self, slice: Duration, found_work: bool) -> Duration {
        self.woke_at(Instant::now(), slice, found_work)
    }

    /// Returns the time, after this thread has attended to other brains that think at once. That
    /// was no suspension, but this brain's answer may have been waiting meanwhile.
    pub(crate) fn resume(&self) -> Duration {
        let mut state = self.state();
        let real = state.epoch.elapsed();
        if let Some(wait) = &mut state.wait {
            wait.note_busy_until(real);
        }
        real - state.set_back
    }

    /// Like [`Self::woke`], for one of several brains that were waited for until `moment`.
    pub(crate) fn woke_at(&self, moment: Instant, slice: Duration, found_work: bool) -> Duration {
        let mut state = self.state();
        let real = moment - state.epoch;
        if let Some(mut wait) = state.wait.take() {
            let late = real.saturating_sub(wait.seen + slice);
            match state.runs_on {
                RunsOn::Processes { .. } => state.note_lateness(&mut wait, late, found_work),
                RunsOn::ThisThread if late > SLICE => state.hide_suspension(&mut wait, real),
                RunsOn::ThisThread => {}
            }
            if real - wait.start > SLOW_MOVE {
                os::unpin();
            }
            if real - wait.start >= os::QUICK_READ_TIMEOUT {
                state.trees.opponents.iter().for_each(TreeHandle::interrupt);
            }
            wait.seen = real;
            state.review(&mut wait, real, found_work);
            state.wait = Some(wait);
        }
        real - state.set_back
    }
}

impl State {
    /// This thread's time in the run queue since that was last read.
    fn queued(&self) -> Duration {
        os::thread_queued().saturating_sub(self.queue_reading.1)
    }

    fn read_queue(&mut self) -> Duration {
        let reading = (self.epoch.elapsed(), os::thread_queued());
        let (_, before) = std::mem::replace(&mut self.queue_reading, reading);
        reading.1.saturating_sub(before)
    }

    fn note_lateness(&mut self, wait: &mut Wait, late: Duration, found_work: bool) {
        let late = if late > NOISE { late } else { Duration::ZERO };
        if !late.is_zero() || wait.seen > self.queue_reading.0 + QUEUE_READING_AGE {
            wait.suspended += late.saturating_sub(self.read_queue());
        }
        if found_work {
            wait.unattended = wait.unattended.max(late).max(wait.overslept);
        } else {
            wait.overslept = late;
        }
    }

    /// Sets the clock back at once by the time for which the worker was suspended. Otherwise a
    /// built-in brain would cut a search to a fixed depth short, and its move would not be
    /// reproducible.
    fn hide_suspension(&mut self, wait: &mut Wait, real: Duration) {
        let accounted_for = thread_cpu().saturating_sub(wait.cpu) + self.queued();
        self.set_back_by(wait, (real - wait.start).saturating_sub(accounted_for));
    }

    fn set_back_by(&mut self, wait: &mut Wait, in_all: Duration) {
        let more = in_all.saturating_sub(wait.set_back);
        wait.set_back += more;
        self.set_back += more;
    }

    /// Starts measuring the load once the wait is long, and sets the clock back once it is overdue.
    fn review(&mut self, wait: &mut Wait, real: Duration, found_work: bool) {
        let waited = real - wait.start;
        let is_overdue = waited.saturating_sub(wait.set_back) >= wait.allowance;
        if is_overdue && real >= wait.reviewed + NOISE {
            let delay = self.delay(wait, true);
            let excuse = (wait.carried + delay + wait.taken).min(waited);
            self.set_back_by(wait, excuse);
            wait.reviewed = self.epoch.elapsed();
            wait.seen = wait.reviewed;
        }
        let is_builtin = matches!(self.runs_on, RunsOn::ThisThread);
        // While the brain's output is being read, measuring would add to its time, so it is put
        // off.
        let is_due = |after| waited >= after && (!found_work || is_builtin || waited >= 2 * after);
        match (&mut wait.monitor, self.runs_on) {
            (None, _) if is_due(wait.unmeasured) => {
                wait.before_monitor = waited;
                wait.monitor = Some(LoadMonitor::begin(&self.trees, self.needs_samples).into());
            }
            (Some(monitor), RunsOn::Processes { cores }) if monitor.is_due(found_work) => {
                monitor.measure(&self.trees, cores);
                wait.note_busy_until(self.epoch.elapsed());
            }
            _ => {}
        }
    }

    /// The time that the worker or other programs have taken from the brain during `wait`. What
    /// other brains have taken goes into `wait.taken` instead.
    fn delay(&self, wait: &mut Wait, is_waiting: bool) -> Duration {
        let (by_machine, by_opponents) = self.measure_delays(wait, is_waiting);
        let waited = wait.seen - wait.start;
        let is_much = |delay: Duration| delay > NOISE.max(waited / 10);
        // Looking for a hog reads every other brain's threads, which is too slow for each move.
        let may_be_hog = is_much(by_machine) || is_waiting && by_machine > NOISE;
        wait.has_met_hog = wait.has_met_hog
            || is_much(by_opponents)
            || may_be_hog && os::is_any_hogging(&self.trees.own);
        let (by_machine, taken) = match wait.has_met_hog {
            // It was probably starved before anything was measured, too.
            true if is_much(by_opponents + by_machine) => (
                Duration::ZERO,
                by_opponents + by_machine + wait.before_monitor,
            ),
            true => (Duration::ZERO, by_opponents + by_machine),
            false => (by_machine, by_opponents),
        };
        wait.taken = wait.taken.max(taken).min(waited);
        by_machine
    }

    /// What the machine has taken from the brain during `wait`, and what its opponents have.
    fn measure_delays(&self, wait: &mut Wait, is_waiting: bool) -> (Duration, Duration) {
        let monitor = wait.monitor.as_mut();
        match self.runs_on {
            RunsOn::ThisThread => {
                let thought = thread_cpu().saturating_sub(wait.cpu);
                let opponent = monitor.map(|monitor| {
                    monitor.measure(&self.trees, 1);
                    monitor.used(Scope::Game)
                });
                let lost = (wait.seen - wait.start).saturating_sub(thought);
                let by_opponents = opponent.unwrap_or_default().min(self.queued()).min(lost);
                (lost - by_opponents, by_opponents)
            }
            RunsOn::Processes { cores } => {
                let starved = monitor.map(|monitor| {
                    monitor.measure(&self.trees, cores);
                    if is_waiting {
                        monitor.await_queued_threads(&self.trees, cores);
                    }
                    monitor.starved(cores)
                });
                let [by_machine, by_all] = starved.unwrap_or_default();
                let relayed = (self.relay.upgrade())
                    .map(|relay| relay.longest(self.epoch + wait.start, Instant::now()));
                let kept_waiting = wait.unattended.max(wait.suspended);
                let by_worker = kept_waiting.max(relayed.unwrap_or_default());
                (by_worker + by_machine, by_all.saturating_sub(by_machine))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread::sleep;

    use super::*;

    const ALLOWANCE: Duration = Duration::from_millis(40);
    const BOTH_KINDS: [RunsOn; 2] = [RunsOn::ThisThread, RunsOn::Processes { cores: 1 }];

    /// Imitates a suspension: the stopwatch treats any sleep that it was not told of as one.
    fn stall() {
        sleep(5 * ALLOWANCE);
    }

    #[test]
    fn a_stall_past_the_deadline_sets_the_clock_back() {
        for runs_on in BOTH_KINDS {
            let stopwatch = Stopwatch::new(runs_on);
            stopwatch.begin(ALLOWANCE, false);
            let start = stopwatch.now();
            stall();
            assert!(stopwatch.now() < start + ALLOWANCE, "{runs_on:?}");
            assert!(stopwatch.end(false) > 4 * ALLOWANCE, "{runs_on:?}");
        }
    }

    #[test]
    fn before_the_deadline_a_stall_is_hidden_only_from_a_builtin_brain() {
        let set_back = BOTH_KINDS.map(|runs_on| {
            let stopwatch = Stopwatch::new(runs_on);
            stopwatch.begin(Duration::from_secs(3600), false);
            stall();
            stopwatch.now();
            !stopwatch.end(false).is_zero()
        });
        assert_eq!(set_back, [true, false]);
    }

    #[test]
    fn a_builtin_brain_is_not_excused_its_own_thinking() {
        let stopwatch = Stopwatch::new(RunsOn::ThisThread);
        let start = stopwatch.now();
        stopwatch.begin(ALLOWANCE, false);
        let cpu = thread_cpu();
        while thread_cpu() < cpu + 2 * ALLOWANCE {}
        assert!(stopwatch.now() > start + ALLOWANCE);
    }

    #[test]
    fn a_stall_in_an_earlier_move_excuses_only_the_clock_of_that_game() {
        let excused = |is_rest_of_game, is_same_game: bool| {
            let stopwatch = Stopwatch::new(RunsOn::Processes { cores: 1 });
            stopwatch.begin(Duration::from_secs(3600), true);
            stall();
            stopwatch.now();
            stopwatch.end(true);
            if !is_same_game {
                stopwatch.new_game();
            }
            stopwatch.begin(ALLOWANCE, is_rest_of_game);
            sleep(2 * ALLOWANCE);
            stopwatch.woke(Duration::from_secs(3600), true);
            !stopwatch.end(true).is_zero()
        };
        assert!(excused(true, true));
        assert!(!excused(false, true));
        assert!(!excused(true, false));
    }
}
