//! Which dialled-in brains are present, by their addresses. None of this is stored: after a restart
//! each entrant's machine dials again.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use matchfarm_core::brains::brain::Brain;
use tokio::sync::mpsc::UnboundedSender;
use tonic::Status;

/// How many games are remembered for an entrant that has not been told of them.
const MOST_UNTOLD: usize = 100;

/// What the stream to an entrant's machine must do.
pub(crate) enum Signal {
    /// Have the brain started for this call.
    Call(u64),
    /// Ask the dispatcher for the entry's state and new games.
    News,
    End(Status),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Checking,
    Playing,
    /// It finishes the game in play, and begins no other.
    Leaving,
}

/// One run of `matchfarm connect`, until its stream ends.
pub(crate) struct Session {
    pub token: u64,
    pub entry: u64,
    pub stage: Stage,
    pub signals: UnboundedSender<Signal>,
}

#[derive(Default)]
pub(crate) struct DialIn {
    pub session: Option<Session>,
    pub untold_games: VecDeque<u64>,
    /// It has left a call unanswered since its last game.
    pub has_missed_call: bool,
}

#[derive(Default)]
pub(crate) struct DialIns {
    by_address: HashMap<String, DialIn>,
    counted_at: Duration,
}

impl Session {
    pub(crate) fn signal(&self, signal: Signal) {
        // If the stream has ended, the session already counts as absent.
        let _ = self.signals.send(signal);
    }
}

impl DialIns {
    pub(crate) fn at(&mut self, address: &str) -> &mut DialIn {
        self.by_address.entry(address.to_owned()).or_default()
    }

    pub(crate) fn session(&self, address: &str, stage: Stage) -> Option<&Session> {
        let session = self.by_address.get(address)?.session.as_ref();
        session.filter(|it| it.stage == stage && !it.signals.is_closed())
    }

    /// Whether it is a dialled-in brain whose machine is not there for this stage.
    pub(crate) fn lacks(&self, brain: &Brain, stage: Stage) -> bool {
        (brain.dial_in()).is_some_and(|address| self.session(address, stage).is_none())
    }

    /// The time since this was last called, when absences were last counted.
    pub(crate) fn time_since_count(&mut self, now: Duration) -> Duration {
        now.saturating_sub(std::mem::replace(&mut self.counted_at, now))
    }

    pub(crate) fn note_game(&mut self, address: &str, game: u64) {
        let dial_in = self.at(address);
        dial_in.has_missed_call = false;
        if dial_in.untold_games.len() == MOST_UNTOLD {
            dial_in.untold_games.pop_front();
        }
        dial_in.untold_games.push_back(game);
        (dial_in.session.iter()).for_each(|session| session.signal(Signal::News));
    }

    /// One of the token's checks has ended.
    pub(crate) fn note_check(&self, token: u64) {
        let sessions = self
            .by_address
            .values()
            .filter_map(|it| it.session.as_ref());
        (sessions.filter(|it| it.token == token)).for_each(|it| it.signal(Signal::News));
    }
}
