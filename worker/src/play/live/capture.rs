//! A buffer in which one slot records its game for spectators.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use matchfarm_core::referee::GameInProgress;
use matchfarm_core::referee::program::RefereeGame;
use matchfarm_proto::v1::{self, LivePhase};

use crate::play::Task;
use crate::sync::locked;

#[derive(Default)]
pub(crate) struct Capture {
    is_on: AtomicBool,
    captured: Mutex<Captured>,
}

#[derive(Default)]
struct Captured {
    /// The tournament of the slot's present or last game.
    tournament: String,
    in_play: Option<v1::LiveGame>,
    /// Whether spectators have seen `in_play`, and so should see how it ends.
    is_seen: bool,
    ended: Option<v1::LiveGame>,
    /// That of the present game, without which spectators would see the wrong clocks.
    scale_factor: Option<f64>,
}

/// A finished game without what its brains wrote, and with only its last frame.
fn for_spectators(played: &v1::PlayedGame) -> v1::PlayedGame {
    let mut shown = played.clone();
    (shown.incidents, shown.dialogues, shown.packed_searches) = Default::default();
    if let Some(game) = &mut shown.referee_game {
        game.answers = Vec::new();
        game.frames = game.frames.pop().into_iter().collect();
    }
    shown
}

impl Capture {
    fn captured(&self) -> MutexGuard<'_, Captured> {
        locked(&self.captured)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    pub(crate) fn begin(&self, task: &Task) {
        let mut captured = self.captured();
        if captured.tournament != task.job.tournament {
            self.is_on.store(false, Relaxed);
            captured.tournament.clone_from(&task.job.tournament);
        }
        captured.is_seen = false;
        captured.in_play = Some(v1::LiveGame {
            key: Some(task.game),
            ..v1::LiveGame::default()
        });
    }

    pub(crate) fn set_scale_factor(&self, factor: Option<f64>) {
        self.captured().scale_factor = factor;
    }

    /// Adds the moves that have not been recorded yet.
    pub(crate) fn record(
        &self,
        task: &Task,
        so_far: &GameInProgress<'_>,
        phase: LivePhase,
        turn_begins: Duration,
    ) {
        let captured = &mut *self.captured();
        if let Some(game) = &mut captured.in_play {
            let played = game.played.get_or_insert_with(|| v1::PlayedGame {
                start: task.job.opening.start.clone(),
                scale_factor: captured.scale_factor,
                ..v1::PlayedGame::default()
            });
            played.catch_up(so_far);
            game.set_phase(phase);
            game.turn_begins_ms = turn_begins.as_millis() as i64;
        }
    }

    /// Records the latest frame of a referee program's game.
    pub(crate) fn record_frame(
        &self,
        so_far: &RefereeGame,
        phase: LivePhase,
        turn_begins: Duration,
    ) {
        let Some(game) = &mut self.captured().in_play else {
            return;
        };
        let shown = game.played.get_or_insert_default();
        let shown = shown.referee_game.get_or_insert_default();
        (shown.seed, shown.public) = (so_far.seed, so_far.public);
        shown
            .seats
            .resize_with(so_far.seats.len(), Default::default);
        for (shown, seat) in shown.seats.iter_mut().zip(so_far.seats.iter()) {
            shown.team = seat.team;
            shown.forfeit = seat.fault.as_ref().map(|fault| fault.reason.to_string());
        }
        let latest = so_far.frames.last();
        if shown.frames.last().map(|it| it.turn) != latest.map(|it| it.turn) {
            shown.frames = latest.cloned().into_iter().map(Into::into).collect();
        }
        game.set_phase(phase);
        game.turn_begins_ms = turn_begins.as_millis() as i64;
    }

    /// Records the end of the game. `played` is `None` if it was void.
    pub(crate) fn end(&self, played: Option<&v1::PlayedGame>) {
        let mut captured = self.captured();
        if let (Some(game), Some(played), true) =
            (captured.in_play.take(), played, captured.is_seen)
        {
            captured.ended = Some(v1::LiveGame {
                key: game.key,
                played: Some(for_spectators(played)),
                phase: LivePhase::Ended.into(),
                ..v1::LiveGame::default()
            });
        }
    }

    /// Turns recording on if the slot is playing a game of this tournament, and says whether it is.
    pub(crate) fn turn_on(&self, tournament: &str) -> bool {
        let captured = self.captured();
        let fits = captured.in_play.is_some() && captured.tournament == tournament;
        self.is_on.store(fits, Relaxed);
        fits
    }

    pub(crate) fn turn_off(&self) {
        let mut captured = self.captured();
        self.is_on.store(false, Relaxed);
        (captured.is_seen, captured.ended) = (false, None);
        // The moves are dropped, since they would go out of date.
        if let Some(game) = &mut captured.in_play {
            *game = v1::LiveGame {
                key: game.key,
                ..v1::LiveGame::default()
            };
        }
    }

    /// The end of the game that spectators last saw, if it has ended, or else the game in play.
    pub(crate) fn snapshot(&self) -> Option<v1::LiveGame> {
        let mut captured = self.captured();
        captured.ended.take().or_else(|| {
            captured.is_seen = self.is_on();
            captured.in_play.clone().filter(|_| captured.is_seen)
        })
    }
}
