//! What a slot is given to play, and what it gives back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::brains::protocols::SearchFault;
use matchfarm_core::extras::Extras;
use matchfarm_core::referee::details::GameDetails;
use matchfarm_core::referee::played::PlayedGame;
use matchfarm_core::referee::player::Failure;
use matchfarm_core::referee::{Conditions, Seats, Void};
use matchfarm_core::rules::opening::Opening;
use matchfarm_proto::v1;

use crate::abort::Abort;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entrant {
    /// Its place in the tournament's list.
    pub number: u32,
    pub brain: Arc<Brain>,
}

/// One game: a seed, and a brain for each seat.
#[derive(Debug, Clone)]
pub struct Job {
    /// The tournament's UUID.
    pub tournament: String,
    pub conditions: Arc<Conditions>,
    pub extras: Arc<Extras>,
    pub seats: Seats<Entrant>,
    /// The brain whose bench measures this worker's speed, if clocks are scaled.
    pub measured: Option<Entrant>,
    /// In a tune, each seat's options for this game. Otherwise empty.
    pub tuned: Vec<Vec<(String, String)>>,
    pub opening: Opening,
    /// For the built-in brains.
    pub seed: u64,
    /// For a referee program.
    pub referee_seed: u32,
    /// How many of the worker's slots it fills.
    pub slots: u32,
}

/// A job, with the lease that it belongs to.
pub struct Task {
    pub ticket: u64,
    pub game: v1::GameKey,
    pub job: Job,
    pub abort: Abort,
    pub hold: Hold,
    /// The game has a TCP brain, so the slot must close its connections before it leaves the lease.
    pub connects: bool,
}

/// The flag by which the coordinator pauses a paced game between moves. Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct Hold(Arc<AtomicBool>);

impl Hold {
    pub(crate) fn set(&self, is_held: bool) {
        self.0.store(is_held, Relaxed);
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A game that was played to its end.
#[derive(Debug, Clone)]
pub struct Finished {
    /// The referee's record, from which the coordinator works out the outcome again.
    pub played: PlayedGame,
    pub details: GameDetails,
    pub seats: Seats<SeatReport>,
}

/// Why a game counts for nothing.
#[derive(Debug, Clone)]
pub struct Voided {
    pub cause: String,
    /// If a referee program was at fault, the end of its standard error.
    pub referee_stderr: Option<String>,
    /// Present if a brain could not be built, or its bench was wrong.
    pub unproved: Option<v1::Unproved>,
}

impl From<Void> for Voided {
    fn from(Void(cause): Void) -> Self {
        Self {
            cause,
            referee_stderr: None,
            unproved: None,
        }
    }
}

impl From<Failure> for Voided {
    fn from(failure: Failure) -> Self {
        Void(failure.to_string()).into()
    }
}

/// What the worker learnt of one seat's brain, besides how it played.
#[derive(Debug, Clone, Default)]
pub struct SeatReport {
    /// Its place in the tournament's list.
    pub brain: u32,
    /// The digest of its program, if that was found on this machine rather than shipped.
    pub engine_digest: Option<String>,
    /// The name that it gave in its handshake.
    pub given_name: Option<String>,
    /// What the tournament's submitter should know, such as that an option is out of its range.
    pub notices: Vec<String>,
    pub search_faults: Vec<(SearchFault, String)>,
    /// After a crash, how its process ended, in words that anyone may read.
    pub ending: Option<String>,
}

/// The ticket, the game's key and its duration are left for the caller to fill in.
impl From<Finished> for v1::Report {
    fn from(
        Finished {
            played,
            details,
            seats,
        }: Finished,
    ) -> Self {
        let mut message = v1::PlayedGame::from(&played);
        message.set_details(details);
        message.pack_searches();
        for (sent, incident) in message.incidents.iter_mut().zip(&played.incidents) {
            let seat = seats.get(played.seat_of(incident.side));
            sent.public_message = seat.and_then(|seat| seat.ending.clone());
        }
        report(message, seats)
    }
}

/// A game's report, with what was learnt of its brains.
pub(super) fn report(played: v1::PlayedGame, seats: Seats<SeatReport>) -> v1::Report {
    let mut report = v1::Report {
        played: Some(played),
        ..v1::Report::default()
    };
    for seat in seats {
        let digest = seat.engine_digest.map(|digest| (seat.brain, digest));
        report.engine_digests.extend(digest);
        if seat.given_name.is_some() || !seat.notices.is_empty() || !seat.search_faults.is_empty() {
            let faults = seat.search_faults.into_iter();
            report.brains.push(v1::BrainReport {
                brain: seat.brain,
                given_name: seat.given_name,
                notices: seat.notices,
                search_faults: faults
                    .map(|(kind, text)| (kind.to_string(), text))
                    .collect(),
            });
        }
    }
    report
}
