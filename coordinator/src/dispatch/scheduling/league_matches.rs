//! Drawing a league's next match at the moment when a worker has room for it.

use matchfarm_core::key::GameKey;

use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::dispatch::state::ids::WorkerId;
use crate::dispatch::state::workers::Worker;
use crate::store::TournamentId;

impl Dispatcher {
    /// The worker's next games. A league draws a new match for a version that has had none, and
    /// otherwise only if the worker can play none of those that it has drawn.
    pub(super) fn take_or_draw(
        &mut self,
        id: TournamentId,
        worker: WorkerId,
    ) -> Option<Vec<GameKey>> {
        let (active, taker) = (self.tournaments.get(&id)?, self.workers.get(worker)?);
        let competition = &active.loaded.competition;
        if !competition.is_league() {
            return self.take_games(id, worker);
        }
        let has_newcomer = competition.has_unmatched_version(|it| self.can_pair(active, taker, it));
        (has_newcomer.then(|| self.draw_for(id, worker)).flatten())
            .or_else(|| self.take_games(id, worker))
            .or_else(|| self.draw_for(id, worker))
    }

    fn can_pair(&self, active: &ActiveTournament, worker: &Worker, version: u32) -> bool {
        let brains = [version];
        let others = self.alternatives(active, worker, &brains);
        !active.absent.contains(&version)
            && active.fits(worker, &brains)
            && self.has_permits(active, &brains)
            && !(active.failures).deserves_second_opinion(&brains, worker.row, others)
    }

    /// Draws a match, and takes its first block.
    fn draw_for(&mut self, id: TournamentId, worker: WorkerId) -> Option<Vec<GameKey>> {
        let (active, taker) = (self.tournaments.get(&id)?, self.workers.get(worker)?);
        if !active.loaded.header.seeded
            || active.failures.is_backing_off(taker.row, self.now.elapsed)
        {
            return None;
        }
        let table =
            (active.loaded.competition).next_match(|it| self.can_pair(active, taker, it))?;
        // Two versions may share one address, which has no connection for both.
        if !self.has_permits(active, table.members()) {
            return None;
        }
        Some(self.tournaments.get_mut(&id)?.begin_match(table))
    }
}
