//! Counting the games that wait, are leased and are in play, for the metrics.

use matchfarm_proto::v1::Activity;

use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;

/// The most games at once that the capacities of its TCP brains allow, if they set a limit.
fn connection_limit(active: &ActiveTournament) -> Option<u64> {
    let (mut connections, mut local) = (0, 0);
    for brain in active.playing_brains() {
        match active.brain(brain).remote() {
            Some(remote) => connections += u64::from(remote.capacity),
            None => local += 1,
        }
    }
    let in_each_game = (active.needs.seats as u64).saturating_sub(local);
    connections.checked_div(in_each_game)
}

impl Dispatcher {
    pub(crate) fn activity(&self) -> Activity {
        let running = self.running_tournaments();
        let mut activity = Activity {
            queue_depth: running.map(|it| self.startable(it)).sum(),
            ..Activity::default()
        };
        for worker in self.workers.all() {
            activity.games_leased += u64::from(worker.load.games);
            let mut free = worker.hello.slots;
            for lease in worker.tickets.iter().filter_map(|id| self.leases.get(id)) {
                let filled = lease.load().slots.min(free);
                activity.games_in_play += u64::from(filled.div_ceil(lease.slots_per_game.max(1)));
                free -= filled;
            }
            activity.slots_busy += u64::from(worker.hello.slots - free);
        }
        activity
    }

    /// How many of the tournament's games could start now if there were workers for them.
    fn startable(&self, active: &ActiveTournament) -> u64 {
        if !active.loaded.header.seeded {
            // Nothing is drawn until a worker has greeted the TCP brains. Count that as one waiting
            // game, so that an autoscaler starts a worker.
            return u64::from(active.handshake.is_none());
        }
        let (id, mut leases, mut leased) = (active.loaded.header.id, 0, 0);
        for lease in self.leases.values().filter(|lease| lease.tournament == id) {
            leases += 1;
            leased += lease.pending.len() as u64;
        }
        let wanted = active.loaded.competition.games_wanted();
        let free = wanted.saturating_sub(leased) + active.loaded.competition.league_demand();
        connection_limit(active).map_or(free, |limit| free.min(limit.saturating_sub(leases)))
    }
}
