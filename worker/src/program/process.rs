//! A running program, and whose fault it is when it fails to start or ends.

use std::io;
use std::time::Duration;

use matchfarm_core::input::units::size_text;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::player::Failure;

use super::fault::{cannot, no_start};
use super::files::Scratch;
use super::runtimes::has_filled_heap;
use super::{diagnosis, stderr_cause};
use crate::os::{
    self, Confinement, Launch, MAX_PROCESSES, MAX_THREADS, Pipes, ProcessTree, StartError,
    Termination,
};

/// After a move this long the brain's memory is checked, since it had time to allocate a lot.
pub(crate) const LONG_MOVE: Duration = Duration::from_millis(10);

/// Dropping it ends the program and its descendants, and waits until they are gone.
pub(crate) struct Process {
    pub tree: ProcessTree,
    memory: u64,
    is_confined: bool,
    /// The explanation for an exit with status 0, if its source shows one.
    pub if_it_exits: Option<String>,
    /// The names of the course's packages, if it has them.
    pub packages: Option<Vec<String>>,
    /// It is declared after `tree`, so that the folder is removed only once the processes are gone.
    pub scratch: Option<Scratch>,
}

fn lost(error: io::Error) -> Failure {
    cannot("reach a brain's supervisor", error)
}

/// Fails as the worker's fault if a program died of a limit that the worker was started under.
pub(crate) fn check_ulimits(ending: Termination, log: &str) -> Result<(), Failure> {
    os::ulimit_behind(ending, log).map_or(Ok(()), |limit| Err(cannot("run this brain", limit)))
}

impl Process {
    pub(crate) fn start(
        launch: &Launch,
        confinement: Option<&Confinement>,
    ) -> Result<(Self, Pipes), Failure> {
        let started = ProcessTree::start(launch, confinement);
        let (tree, pipes) = started.map_err(|error| match error {
            StartError::Refused(error) => no_start(diagnosis::refusal(&error)),
            StartError::NoExec => cannot("run programs in its cache", "the disk is mounted noexec"),
            StartError::Machine(error) => cannot("start a process", error),
            StartError::SupervisorLost(error) => lost(error),
        })?;
        let process = Self {
            tree,
            memory: launch.memory,
            is_confined: confinement.is_some(),
            if_it_exits: None,
            packages: None,
            scratch: None,
        };
        Ok((process, pipes))
    }

    pub(crate) fn set_frozen(&mut self, frozen: bool) -> Result<(), Failure> {
        self.tree.set_frozen(frozen).map_err(lost)
    }

    /// The end of the program's standard error.
    pub(crate) fn log(&mut self) -> String {
        match (self.tree.log(), &self.scratch) {
            (text, Some(scratch)) => diagnosis::tidied(&text, &scratch.work()),
            (text, None) => text,
        }
    }

    /// How the program ended, if it has or does so within `timeout`.
    pub(crate) fn termination(
        &mut self,
        timeout: Duration,
    ) -> Result<Option<Termination>, Failure> {
        self.tree.termination(timeout).map_err(lost)
    }

    /// Checks the program against its limits now, and fails if it has broken one.
    pub(crate) fn meter(&mut self) -> Result<(), Failure> {
        let ending = self.tree.meter().map_err(lost)?;
        ending.map_or(Ok(()), |ending| self.judge(ending).map(drop))
    }

    /// How the program exited or crashed, if it has. This quotes none of its output, so anyone may
    /// read it.
    pub(crate) fn how_it_ended(&mut self) -> Option<String> {
        match self.termination(Duration::ZERO).ok()?? {
            Termination::Exited(status) => Some(diagnosis::exit_with(status)),
            Termination::Killed(code) => Some(os::describe_kill(code)),
            _ => None,
        }
    }

    /// Describes how the program ended. It fails instead if the program broke a limit, or if the
    /// worker was to blame.
    pub(crate) fn judge(&mut self, ending: Termination) -> Result<String, Failure> {
        let over_limit = |message| Err(Failure::forfeit(Reason::Memory, message));
        let how = match ending {
            Termination::Exited(status) => diagnosis::exit_with(status),
            Termination::Killed(code) => os::describe_kill(code),
            Termination::TooMuchMemory { used } => {
                let [used, limit] = [used, self.memory].map(size_text);
                return over_limit(format!("it used {used} of memory; the limit is {limit}"));
            }
            Termination::TooManyProcesses => {
                let excess = format!("it ran more than {MAX_PROCESSES} processes at once");
                return over_limit(excess);
            }
            Termination::TooManyThreads => {
                return over_limit(format!("it ran more than {MAX_THREADS} threads at once"));
            }
            Termination::WorkerStopped => {
                let cause = "the worker's processes were told to terminate";
                return Err(Failure::Void(cause.to_owned()));
            }
        };
        if let (Termination::Exited(0), Some(why)) = (ending, &self.if_it_exits) {
            return Ok(why.clone());
        }
        let log = self.log();
        if ending != Termination::Exited(0) {
            if has_filled_heap(&log) {
                let limit = size_text(self.memory);
                return over_limit(format!(
                    "it filled the heap of its runtime; the limit on all its memory is {limit}"
                ));
            }
            check_ulimits(ending, &log)?;
        }
        let entries = (self.scratch.as_ref()).and_then(|it| it.work().read_dir().ok());
        let is_one_file = entries.is_some_and(|entries| entries.take(2).count() == 1);
        let lacking = (self.packages.as_ref()).and_then(|it| stderr_cause::not_in_course(&log, it));
        match lacking.or_else(|| stderr_cause::cause_in(&log, self.is_confined, is_one_file)) {
            Some(cause) => Ok(format!("{how}: {cause}")),
            None => Ok(how),
        }
    }
}
