//! Suggests how to fix a brain that failed a step of its check.

use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, LineEnding, ProtocolKind};
use matchfarm_core::brains::protocols;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::player::Evidence;

use super::report::{Status, Step};
use super::subject::Subject;
use crate::play::LocalPlayer;

/// How long a brain gets to answer a handshake in a protocol that is only a guess.
const GUESS: Duration = Duration::from_secs(3);

pub(super) const FLUSH: &str = "end each answer with a newline and flush it: print(…, flush=True) in Python, \
                     fflush(stdout) in C, std::endl in C++, System.out.flush() in Java";

pub(super) const THINK_LESS: &str = "make it think for less long, for example by searching less \
                                     deep, and look for a loop that never ends";

pub(super) struct BrainFault {
    pub reason: Reason,
    pub message: String,
    pub evidence: Evidence,
    /// It happened before the first move of a game.
    pub in_set_up: bool,
    pub protocol: ProtocolKind,
}

impl BrainFault {
    pub(crate) fn into_step(self, name: &'static str, advice: Option<String>) -> Step {
        Step {
            cure: advice.or_else(|| self.likely_advice()),
            dialogue: self.evidence.dialogue,
            stderr: self.evidence.stderr,
            ..Step::new(name, Status::Failed, self.message)
        }
    }

    fn likely_advice(&self) -> Option<String> {
        let last_line = self.evidence.dialogue.lines().last()?;
        let is_unflushed =
            !last_line.starts_with('<') || last_line.ends_with(protocols::NO_LINE_END);
        let slow = match self.in_set_up {
            true => "start sooner, or raise startup",
            false => "answer within the time that the brain is told, or raise time or margin",
        };
        let is_binary =
            last_line.contains(char::REPLACEMENT_CHARACTER) || last_line.contains("\\x");
        let page = match self.protocol {
            ProtocolKind::Native => "docs/native-protocol.md",
            _ => "docs/engines.md",
        };
        let compare = format!(
            "its lines, marked <, must be those of the protocol ({page}), \
             so write anything else to standard error"
        );
        Some(match self.reason {
            Reason::Time | Reason::Protocol if is_binary => {
                "it writes bytes that are not text, so it may need a flag \
                to choose the protocol, as gnugo needs --mode gtp"
                    .to_owned()
            }
            Reason::Protocol if self.in_set_up => format!(
                "{compare}; an answer may also decline the game, its size or rule, or an option"
            ),
            Reason::Time if self.message.contains(protocols::STILL_COMPUTING) => match self.in_set_up {
                true => slow.to_owned(),
                false => THINK_LESS.to_owned(),
            },
            Reason::Time if is_unflushed => format!("{FLUSH}. If it does that already, {slow}"),
            Reason::Time => slow.to_owned(),
            Reason::IllegalMove => "write moves as the protocol does (`matchfarm rules GAME` shows \
                the board), and compare its board with the dialogue: it must record its own moves too"
                .to_owned(),
            Reason::Crash if !self.evidence.stderr.is_empty() => {
                "look for the cause at the end of its standard error".to_owned()
            }
            Reason::Crash => "run it yourself, in a debugger if need be, and type the lines marked >; \
                it must keep reading until it is told to quit, and pass over lines that it does not know"
                .to_owned(),
            Reason::Memory => "use less memory, or raise memory".to_owned(),
            _ => compare,
        })
    }
}

/// Tries the other line ending and the game's other protocols on a brain that failed its handshake.
pub(super) fn by_experiment(subject: &Subject) -> Option<String> {
    let (brain, game) = (&*subject.brain, &*subject.game);
    let conditions = Arc::new(Conditions {
        startup: subject.conditions.startup.min(GUESS),
        ..(*subject.conditions).clone()
    });
    let answers = |brain: Brain| {
        let protocol = brain.protocol;
        let game = subject.game.clone();
        LocalPlayer::new(subject.host, Arc::new(brain), game, conditions.clone())
            .with_abort(&subject.abort)
            .greet()
            .is_ok_and(|name| shows_protocol(protocol, name.as_deref()))
    };
    let mut others = protocols::all_for(game).filter(|&other| other != brain.protocol);
    let speaks = |&protocol: &ProtocolKind| {
        answers(Brain {
            protocol,
            options: Vec::new(),
            ..brain.clone()
        })
    };
    let (other_ending, ending_name) = match brain.line_ending {
        Some(LineEnding::Crlf) => (LineEnding::Lf, "LF"),
        _ => (LineEnding::Crlf, "CRLF"),
    };
    if answers(Brain {
        line_ending: Some(other_ending),
        ..brain.clone()
    }) {
        return Some(format!(
            "it understands only lines that end in {ending_name}: make it accept both LF and CRLF, \
             or use --line-ending {other_ending} (line_ending = \"{other_ending}\" in a file)"
        ));
    }
    (others.find(speaks)).map(|spoken| protocols::wrong_protocol_advice(spoken, brain.protocol))
}

/// Whether a successful handshake proves that the brain speaks `protocol`. XBoard's handshake
/// succeeds even if the brain says nothing.
pub(super) fn shows_protocol(protocol: ProtocolKind, given_name: Option<&str>) -> bool {
    protocol != ProtocolKind::Xboard || given_name.is_some()
}
