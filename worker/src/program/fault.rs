//! Makes the two kinds of failure to start: the brain's fault, which forfeits the game, and the
//! worker's fault, which voids it.

use std::fmt::Display;
use std::time::Duration;

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::player::Failure;

/// A failed start, with what the program or its compiler wrote.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StartFailure {
    pub failure: Failure,
    pub log: String,
    /// It needs an interpreter or a compiler that this machine lacks.
    pub lacks_tool: bool,
}

impl From<Failure> for StartFailure {
    fn from(failure: Failure) -> Self {
        Self {
            failure,
            log: String::new(),
            lacks_tool: false,
        }
    }
}

/// The brain's fault: it forfeits the game.
pub(crate) fn no_start(message: impl Into<String>) -> Failure {
    Failure::forfeit(Reason::NoStart, message)
}

/// The worker's fault: an answer would have been in time but for the machine's `delay`.
pub(crate) fn delayed(brain: &Brain, delay: Duration) -> Failure {
    let delay = duration_text(Duration::from_millis(delay.as_millis() as u64 + 1));
    let cause = match brain.dial_in() {
        Some(_) => "the worker or the coordinator held its lines up",
        None => "the worker was suspended or its machine busy",
    };
    let brain = &brain.name;
    Failure::Void(format!(
        "{brain} was late because {cause} for {delay}; \
         if that is usual, give the worker fewer slots or widen the margin with \
         `matchfarm amend TOURNAMENT --margin DURATION`"
    ))
}

/// The worker's fault: it failed to do `what`.
pub(crate) fn cannot(what: impl Display, error: impl Display) -> Failure {
    Failure::Void(format!("the worker cannot {what}: {error}"))
}
