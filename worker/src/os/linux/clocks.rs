//! The kernel's clocks, and its counters of the processor time that threads get and wait for.

use std::collections::HashMap;
use std::time::Duration;

use procfs_core::process::{Schedstat, Stat};
use rustix::time::{ClockId, clock_gettime};

use super::process_tree::TreeHandle;
use super::procfs;
use crate::os::load::{Load, PageFaults, ThreadTimes};

/// A monotonic clock that keeps running while the machine sleeps, as the coordinator's does.
pub(crate) fn uptime() -> Duration {
    Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default()
}

/// The processor time that this thread has used.
pub(crate) fn thread_cpu() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// How long this thread has waited for a core since it began.
pub(crate) fn thread_queued() -> Duration {
    procfs::own_schedstat().map_or(Duration::ZERO, |it| thread_times(it).queued)
}

pub(crate) fn current_core() -> usize {
    rustix::thread::sched_getcpu()
}

/// For how long each core has been idle since the machine started.
///
/// `procfs_core::KernelStats` cannot serve here. It drops the cores' numbers, which have gaps when
/// a core is offline.
pub(crate) fn idle_times() -> HashMap<usize, Duration> {
    let idle_time = |line: &str| {
        let mut fields = line.strip_prefix("cpu")?.split(' ');
        let core = fields.next()?.parse().ok()?;
        // The fourth and fifth figures are the time spent idle, without and with I/O under way.
        let ticks = fields.skip(3).take(2).flat_map(str::parse::<u64>).sum();
        Some((core, from_ticks(ticks)))
    };
    let text = procfs::read("/proc/stat").unwrap_or_default();
    text.lines().filter_map(idle_time).collect()
}

/// Adds a tree's counters to `load`. `is_own` says that the tree is the timed brain's.
pub(crate) fn add_load(load: &mut Load, tree: &TreeHandle, is_own: bool) {
    if let Some(supervisor) = tree.supervisor() {
        // The supervisor's second thread is the sandbox's broker. It counts as the brain's, since
        // it works only while the brain waits for it.
        add_process(load, supervisor, is_own, Some(supervisor));
        procfs::visit_descendants(supervisor, |process| {
            add_process(load, process, is_own, None)
        });
    }
}

/// The thread `except` never counts as the brain's own.
fn add_process(load: &mut Load, process: u32, is_own: bool, except: Option<u32>) {
    let Some(stat) = procfs::process_stat(process) else {
        return;
    };
    let cpu = process_cpu(process).unwrap_or_default() + children_cpu(&stat);
    load.cpu += cpu;
    if is_own {
        load.own_cpu += cpu;
    }
    let (own, children) = (stat.minflt, stat.cminflt);
    load.processes.insert(
        process,
        PageFaults {
            own,
            children,
            is_brains: is_own,
        },
    );
    let mut main_thread = Some(stat);
    for thread in procfs::threads(process) {
        let times = procfs::schedstat(thread).map(|it| (thread, thread_times(it)));
        if !is_own || except == Some(thread) {
            load.other_threads.extend(times);
            continue;
        }
        load.own_threads.extend(times);
        let stat = main_thread.take_if(|_| thread == process);
        let stat = stat.or_else(|| procfs::thread_stat(thread));
        let core = stat.filter(procfs::is_runnable).and_then(|it| it.processor);
        load.runnable
            .extend(core.map(|core| (thread, core as usize)));
    }
}

/// The processor time of the children that a process has waited for.
pub(super) fn children_cpu(stat: &Stat) -> Duration {
    from_ticks(stat.cutime.saturating_add(stat.cstime).unsigned_abs())
}

/// The same for this process, without rounding to ticks.
pub(super) fn own_children_cpu() -> Duration {
    let mut usage = libc::rusage::default();
    // SAFETY: the call writes only to the variable that it is given.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage) };
    let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    time(usage.ru_utime) + time(usage.ru_stime)
}

/// The processor time of a process, including its threads that have ended.
pub(super) fn process_cpu(process: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: each call writes only to the variable that it is given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(process.cast_signed(), &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn thread_times(stat: Schedstat) -> ThreadTimes {
    ThreadTimes {
        ran: Duration::from_nanos(stat.sum_exec_runtime),
        queued: Duration::from_nanos(stat.run_delay),
    }
}

fn from_ticks(ticks: u64) -> Duration {
    Duration::from_millis(ticks.saturating_mul(1000) / rustix::param::clock_ticks_per_second())
}
