//! What a process tree has used in each game.

use std::time::{Duration, Instant};

use matchfarm_core::referee::details::Usage;

use super::ProcessTree;
use crate::os::linux::clocks::process_cpu;
use crate::os::linux::supervisor::messages::{FromSupervisor, Reading, ToSupervisor};

/// Asking the supervisor takes as long as a very quick game. So after a game that is shorter than
/// this, only the clocks of the processes that it last named are read.
const QUICK_GAME: Duration = Duration::from_millis(20);
/// Among such games, it is asked this often.
const READING_LIFE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct UsageLog {
    reading: Reading,
    read_at: Option<Instant>,
    taken_at: Option<Instant>,
    /// The processor time that has been counted towards games.
    counted: Duration,
}

impl ProcessTree {
    /// What it has used since the last call. `None` if the supervisor cannot be reached.
    pub(crate) fn take_usage(&mut self) -> Option<Usage> {
        let now = Instant::now();
        let was_quick = (self.usage.taken_at.replace(now)).is_some_and(|it| now - it < QUICK_GAME);
        let is_fresh = was_quick && (self.usage.read_at).is_some_and(|it| now - it < READING_LIFE);
        let (cpu, peak_memory) = if is_fresh && self.termination.is_none() {
            let reading = &self.usage.reading;
            let since = |&(process, then)| Some(process_cpu(process)?.saturating_sub(then));
            let since: Duration = reading.processes.iter().filter_map(since).sum();
            (reading.cpu + since, reading.memory)
        } else {
            let Ok(FromSupervisor::Reading(reading)) = self.request(ToSupervisor::Read) else {
                return None;
            };
            (self.usage.reading, self.usage.read_at) = (reading, Some(now));
            (self.usage.reading.cpu, self.usage.reading.peak_memory)
        };
        let cpu = cpu.saturating_sub(self.usage.counted);
        self.usage.counted += cpu;
        Some(Usage { cpu, peak_memory })
    }

    /// Whether, until [`Self::take_usage`] was last called, it mostly ran more busy threads than it
    /// declared.
    pub(crate) fn has_hogged(&self) -> bool {
        self.usage.reading.has_hogged
    }
}
