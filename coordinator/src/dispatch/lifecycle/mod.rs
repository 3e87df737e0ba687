//! A tournament's life: created, drawn, paused, resumed, and finished or stopped.

pub(super) mod amendments;
pub(super) mod corrections;
pub(super) mod entering;
mod extensions;
mod from_start;
mod open;
mod overruling;
pub(super) mod replacements;

use std::time::Duration;

use matchfarm_core::extras::Extras;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::TournamentState;
use matchfarm_proto::v1::{self, RecallScope};
use tracing::{info, warn};

use super::state::active_tournament::ActiveTournament;
use super::state::failures::Failures;
use super::state::league::fit_now;
use super::{Dispatcher, Drawn, WorkResult};
use crate::cause::Cause;
use crate::error::{Error, Result, ensure};
use crate::ladder;
use crate::store::{GameSelection, Setting, TournamentHeader, TournamentId};
use crate::views::interrupted;

impl Dispatcher {
    /// Stores and starts a tournament that has passed [`crate::admission::admit`].
    pub(crate) fn create(
        &mut self,
        uuid: &str,
        tournament: Tournament,
        extras: Extras,
        origin: Option<v1::Origin>,
    ) -> Result<TournamentId> {
        ensure(!extras.open || self.local_tournaments.is_none(), || {
            "an open tournament needs a coordinator for entrants to upload to; start \
             `matchfarm coordinator` first"
        })?;
        let count = tournament.brains.len();
        info!("tournament {:?} has {count} brains", tournament.name);
        let (store, now_ms) = (&self.store, self.now.wall_ms);
        let id = store.insert_tournament(uuid, tournament, TournamentState::Running, now_ms)?;
        if let Some(origin) = &origin {
            store.save_origin(id, origin)?;
        }
        let header = TournamentHeader {
            extras,
            ..store.header(id)?
        };
        store.save_definition(&header)?;
        self.activate(header)?;
        Ok(id)
    }

    /// Loads a tournament into memory, where it stays until it ends.
    pub(super) fn activate(&mut self, header: TournamentHeader) -> Result<()> {
        let id = header.id;
        if self.tournaments.contains_key(&id) {
            return Ok(());
        }
        let mut active = ActiveTournament::load(&self.store, &self.files, header)?;
        if active.has_remotes() {
            self.store.set(Setting::PermitsOut, Some(""))?;
        }
        self.mark_stale_after_restart(&active)?;
        active.loaded.header.waiting = None;
        self.tournaments.insert(id, active);
        self.align_usage(id);
        if let Some(local_tournaments) = &mut self.local_tournaments {
            local_tournaments.insert(id);
        }
        self.note_change();
        self.seed_if_greeted(id)
    }

    /// Notes why a running tournament is not being played: a local run plays only its own.
    pub(super) fn mark_interrupted(&mut self, mut header: TournamentHeader) -> Result<()> {
        if header.state == TournamentState::Running {
            (header.waiting, header.expected_end_ms) = (Some(interrupted(header.id)), None);
            self.store.save_header(&header)?;
        }
        Ok(())
    }

    pub(super) fn note_change(&mut self) {
        self.output.states_changed = true;
        self.next_forecast = Duration::ZERO;
    }

    /// Finds a tournament to be changed, by its number or name. An empty text is refused.
    pub(super) fn find(&self, text: &str) -> Result<TournamentHeader> {
        let advice = "name the tournament, by its number or its name";
        ensure(!text.is_empty(), || advice)?;
        let stored = self.store.find_tournament(text)?;
        let active = self.tournaments.get(&stored.id);
        Ok(active.map_or(stored, |active| active.loaded.header.clone()))
    }

    fn set_state(&mut self, id: TournamentId, state: TournamentState, cause: Option<Cause>) {
        if let Some(active) = self.tournaments.get_mut(&id) {
            let header = &mut active.loaded.header;
            (header.state, header.pause_cause) = (state, cause);
            self.note_change();
        }
    }

    pub(crate) fn pause(&mut self, tournament: &str) -> Result<TournamentId> {
        let header = self.find(tournament)?;
        let id = header.id;
        ensure(!header.state.has_ended(), || {
            format!("tournament {id} is {} already", header.state)
        })?;
        self.activate(header)?;
        self.set_paused(id, None);
        Ok(id)
    }

    /// Pauses a tournament because the farm cannot go on with it.
    pub(super) fn pause_with_cause(&mut self, id: TournamentId, cause: Cause) {
        self.set_paused(id, Some(cause));
    }

    fn set_paused(&mut self, id: TournamentId, cause: Option<Cause>) {
        if self.tournaments.get(&id).is_some_and(|it| it.is_running()) {
            match &cause {
                Some(cause) => warn!("tournament {id} is paused: {cause}"),
                None => info!("tournament {id} is paused"),
            }
            self.set_state(id, TournamentState::Paused, cause);
            self.recall_where(RecallScope::Unstarted, |lease| lease.tournament == id);
        }
    }

    /// Resuming a finished tournament is not an error, since it may have finished just as its run
    /// was interrupted.
    pub(crate) fn resume(&mut self, tournament: &str) -> Result<TournamentId> {
        let header = self.find(tournament)?;
        let id = header.id;
        match header.state {
            TournamentState::Finished => return Ok(id),
            TournamentState::Stopped => {
                let why = format!("tournament {id} was stopped, which is final");
                return Err(Error::Invalid(why));
            }
            _ => self.activate(header)?,
        }
        if let Some(active) = self.tournaments.get_mut(&id).filter(|it| !it.is_running()) {
            active.failures = Failures::default();
            // A new briefing makes workers try a failed build or bench again.
            self.workers.unbrief(id);
            // The organiser has seen the cause of the pause. From now on, a TCP brain that does not
            // answer forfeits.
            if active.loaded.header.pause_cause.is_some() {
                for remote in active.all_remotes() {
                    self.stale_connections.forget(remote);
                }
            }
            active.draw_due = true;
            (active.referee).reopen_book(&active.loaded.header.definition, &self.files);
        }
        self.set_state(id, TournamentState::Running, None);
        Ok(id)
    }

    pub(crate) fn stop(&mut self, tournament: &str) -> Result<TournamentId> {
        let header = self.find(tournament)?;
        let id = header.id;
        match header.state {
            TournamentState::Stopped => return Ok(id),
            TournamentState::Finished => {
                let why = format!("tournament {id} is finished already");
                return Err(Error::Invalid(why));
            }
            _ => self.activate(header)?,
        }
        self.end(id, TournamentState::Stopped)?;
        Ok(id)
    }

    /// Hides an ended tournament so that it can be erased. Its ratings stay on the ladder.
    pub(crate) fn hide_for_removal(&mut self, id: TournamentId) -> Result<()> {
        if self.tournaments.contains_key(&id) {
            return Err(Error::Invalid(format!(
                "a correction has just set tournament {id} going again, so it and any later ones stay"
            )));
        }
        ladder::keep_results(&self.store, self.store.header(id)?)?;
        self.store.hide(id)
    }

    pub(crate) fn take_draw(&mut self, drawn: Drawn) -> Result<()> {
        let id = drawn.tournament;
        let active = self.tournaments.get_mut(&id);
        let Some(active) = active.filter(|active| active.drawing == Some(drawn.number)) else {
            return Ok(());
        };
        active.drawing = None;
        let tables = match drawn.result {
            WorkResult::Draw(tables) => tables,
            WorkResult::Fit(job, ratings) => {
                if let Some(fitting) = &mut active.fitting {
                    fitting.end(job, self.now.elapsed);
                }
                if let Some(ratings) = ratings {
                    return (self.store).save_league_ratings(
                        &mut active.loaded,
                        &ratings,
                        self.now.wall_ms,
                    );
                }
                None
            }
        };
        let Some(tables) = tables else {
            let cause =
                "its next draw failed on a bug in matchfarm; the coordinator's log says where";
            self.pause_with_cause(id, Cause::public(cause));
            return Ok(());
        };
        // Draw again, since a new table may be complete at once, for example if it holds only a
        // bye.
        active.draw_due |= !tables.is_empty();
        for table in tables {
            self.store.insert_draw(id, &table)?;
            let key = table.key;
            active.loaded.competition.add_table(table);
            from_start::bring_back(&self.store, active, key)?;
        }
        let competition = &active.loaded.competition;
        if !active.draw_due && competition.open_tables().next().is_none() {
            self.end(id, TournamentState::Finished)?;
        }
        Ok(())
    }

    /// Finishes or stops a tournament. The ladder is updated in the same transaction, so that a
    /// crash cannot apply the update twice.
    pub(super) fn end(&mut self, id: TournamentId, state: TournamentState) -> Result<()> {
        self.set_state(id, state, None);
        self.recall_where(RecallScope::Everything, |lease| lease.tournament == id);
        let Some(mut active) = self.tournaments.remove(&id) else {
            return Ok(());
        };
        active.save(&self.store)?;
        fit_now(&self.store, &mut active.loaded, self.now.wall_ms)?;
        if state == TournamentState::Finished {
            let loaded = &active.loaded;
            // Remove the games that were played after their match had been decided.
            for game in self.store.unsettled_matches(id)? {
                let due = loaded.competition.games_due(game.of_match);
                let surplus = GameSelection::From(game.of_match.game(due));
                match loaded.header.attempt {
                    0 => self.store.discard(id, surplus)?,
                    // They may have counted before a correction, so keep them as annulled games.
                    attempt => {
                        self.store.annul(id, surplus, attempt)?;
                        self.store.save_match(id, game, &loaded.competition)?;
                    }
                }
            }
            if loaded.competition.surplus() > 0 {
                self.store.prune_older_workers(id)?;
                active.reload(&self.store)?;
                active.save(&self.store)?;
            }
            self.store.mark_finished(id, self.now.wall_ms)?;
            active.loaded.header = self.store.header(id)?;
        }
        let loaded = &active.loaded;
        ladder::fold_from(&self.store, loaded)?;
        self.permits.release_kept(id);
        self.workers.announce_end(id, &loaded.header.uuid);
        let games = loaded.header.games_played;
        info!("tournament {id} is {state} after {games} games");
        Ok(())
    }
}
