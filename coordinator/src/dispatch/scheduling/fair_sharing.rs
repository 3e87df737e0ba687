//! Sharing the workers between tournaments, by weighted fair queueing on slot time.
//!
//! The next lease comes from the tournament that has used the least slot time, divided by its
//! priority. Idle slots are served first, and then each worker gets a short queue. A worker that is
//! still idle steals work: a lease is recalled from another worker's queue.
//!
//! All of that happens within a level. A tournament gets a lease only if none of a higher level has one
//! for that worker, and its queued games are recalled when one has.

use matchfarm_core::key::GameKey;
use matchfarm_core::random::derive_seed;
use matchfarm_core::referee::Seats;
use matchfarm_proto::v1::coordinator_message::Kind;
use matchfarm_proto::v1::{self, RecallScope};

use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::dispatch::state::game_timing::FULL_SLOT;
use crate::dispatch::state::ids::WorkerId;
use crate::dispatch::state::workers::{Streak, Worker};
use crate::store::{Store, TournamentId, WorkerRowId};

fn has_idle_slot(worker: &Worker) -> bool {
    worker.takes_work() && worker.load.slots < worker.hello.slots
}

fn has_room(worker: &Worker) -> bool {
    worker.takes_work() && worker.fill_per_slot() < FULL_SLOT.into()
}

impl Dispatcher {
    pub(crate) fn assign_games(&mut self) {
        let still_idle = self.lease_in_rounds(has_idle_slot);
        self.displace_lower_levels();
        self.lease_in_rounds(has_room);
        for worker in still_idle {
            self.recall_for(worker);
        }
    }

    /// Gives one lease a round to each worker that `wants` one. Returns those for which there was
    /// none.
    fn lease_in_rounds(&mut self, wants: fn(&Worker) -> bool) -> Vec<WorkerId> {
        let mut wanting = Vec::new();
        if self.running_tournaments().next().is_none() {
            return wanting;
        }
        let mut workers: Vec<&Worker> = self.workers.all().filter(|worker| wants(worker)).collect();
        workers.sort_by_key(|worker| worker.fill_per_slot());
        let mut workers: Vec<WorkerId> = workers.iter().map(|worker| worker.id).collect();
        while !workers.is_empty() {
            workers.retain(|&worker| {
                let served = self.lease_next(worker, i32::MIN).is_some();
                if !served {
                    wanting.push(worker);
                }
                served && self.workers.get(worker).is_some_and(wants)
            });
        }
        wanting
    }

    /// Recalls the games that wait in a worker's queue, if a higher level has games for that worker.
    /// Those are leased at once, so that they get the first slot that comes free.
    fn displace_lower_levels(&mut self) {
        let levels = || self.running_tournaments().map(ActiveTournament::level);
        if levels().min() == levels().max() {
            return;
        }
        let has_queue = |it: &&Worker| it.takes_work() && it.load.slots > it.hello.slots;
        for worker in Vec::from_iter(self.workers.all().filter(has_queue).map(|it| it.id)) {
            let leases = self.recallable_leases(worker);
            let lowest = leases.iter().map(|&(_, level)| level).min();
            if let Some(served) = lowest.and_then(|it| self.lease_next(worker, it + 1)) {
                for (ticket, _) in leases.into_iter().filter(|&(_, level)| level < served) {
                    self.recall(ticket, RecallScope::Unstarted);
                }
            }
        }
    }

    /// The ticket and the level of each lease whose games the worker may still begin.
    fn recallable_leases(&self, worker: WorkerId) -> Vec<(u64, i32)> {
        let tickets = self
            .workers
            .get(worker)
            .into_iter()
            .flat_map(|it| &it.tickets);
        let with_level = |&ticket: &u64| {
            let lease = self.leases.get(&ticket)?;
            let is_open = !lease.pending.is_empty() && lease.recall < Some(RecallScope::Unstarted);
            let level = self.tournaments.get(&lease.tournament)?.level();
            is_open.then_some((ticket, level))
        };
        tickets.filter_map(with_level).collect()
    }

    /// Puts a tournament that is new to its level beside the others there, so that it does not take
    /// every slot or wait for them to catch up.
    pub(crate) fn align_usage(&mut self, id: TournamentId) {
        let level = self.tournaments.get(&id).map(ActiveTournament::level);
        let is_peer =
            |it: &&ActiveTournament| Some(it.level()) == level && it.loaded.header.id != id;
        let usages = self
            .running_tournaments()
            .filter(is_peer)
            .map(|it| it.usage);
        let least = usages.reduce(f64::min).unwrap_or(0.0);
        if let Some(active) = self.tournaments.get_mut(&id) {
            active.usage = least;
        }
    }

    /// Leases the worker's next games, and returns their level, which is at least `least_level`. They
    /// come from the highest level that has any for it, and there from the tournament with the lowest
    /// usage.
    fn lease_next(&mut self, worker: WorkerId, least_level: i32) -> Option<i32> {
        let place = |it: &ActiveTournament| {
            (
                it.level(),
                it.usage + it.expected_usage,
                it.loaded.header.id,
            )
        };
        let candidates = self
            .running_tournaments()
            .filter(|it| it.level() >= least_level);
        let mut order: Vec<_> = candidates.map(place).collect();
        order.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
        for (level, _, id) in order {
            if let Some(games) = self.take_or_draw(id, worker) {
                let usage = self.tournaments[&id].usage;
                // Raise the usage of idle tournaments. Otherwise one could save up time and later
                // take every slot.
                for other in self.tournaments.values_mut() {
                    if other.level() == level && !other.queue.has_games_out() {
                        other.usage = other.usage.max(usage);
                    }
                }
                return self.lease(id, worker, games).then_some(level);
            }
        }
        None
    }

    pub(super) fn take_games(
        &mut self,
        id: TournamentId,
        worker: WorkerId,
    ) -> Option<Vec<GameKey>> {
        let mut queue = std::mem::take(&mut self.tournaments.get_mut(&id)?.queue);
        let active = &self.tournaments[&id];
        let taker = self.workers.get(worker);
        let taker =
            taker.filter(|taker| !active.failures.is_backing_off(taker.row, self.now.elapsed));
        // Skip a worker that fits too few brains for one game. The queue would otherwise search the
        // whole schedule in vain, at every turn of the event loop.
        let taker = taker.filter(|taker| {
            let mut fitting = (active.all_brains()).filter(|&it| active.fits(taker, &[it]));
            fitting.nth(active.needs.seats - 1).is_some()
        });
        let taken = taker.and_then(|taker| {
            let streak = taker
                .streak
                .filter(|streak| streak.tournament == id && streak.blocks_left > 0);
            let warm = streak.map(|streak| streak.of_match);
            let games = queue.take(&active.loaded.competition, warm, |game| {
                let brains = entrants(active, game);
                self.is_suitable(active, taker, game, &brains) && self.has_permits(active, &brains)
            })?;
            let of_match = games[0].of_match;
            let blocks_left = match streak.filter(|streak| streak.of_match == of_match) {
                Some(streak) => streak.blocks_left - 1,
                None => active.timing.streak(games.len()) * taker.hello.slots,
            };
            let streak = Streak {
                tournament: id,
                of_match,
                blocks_left,
            };
            Some((games, streak))
        });
        self.tournaments.get_mut(&id)?.queue = queue;
        let (games, streak) = taken?;
        self.workers.get_mut(worker)?.streak = Some(streak);
        Some(games)
    }

    pub(crate) fn has_permits(&self, active: &ActiveTournament, brains: &[u32]) -> bool {
        let remotes: Vec<_> = active.remotes(brains).collect();
        let now = self.now.elapsed;
        self.permits.allow(active.loaded.header.id, &remotes, now)
            && (remotes.is_empty() || !self.awaits_dial_in(active, brains))
            && (remotes.iter()).all(|remote| self.stale_connections.may_dial(remote, now))
    }

    /// The other workers that could play these brains.
    pub(crate) fn alternatives<'a>(
        &'a self,
        active: &'a ActiveTournament,
        worker: &'a Worker,
        brains: &'a [u32],
    ) -> impl Iterator<Item = WorkerRowId> + 'a {
        let others = self.workers.staying().filter(|it| it.row != worker.row);
        others.filter(|it| active.fits(it, brains)).map(|it| it.row)
    }

    /// Whether to give the game to this worker. It must fit the brains. If it has voided the game
    /// or failed to start one of them, another worker is preferred.
    fn is_suitable(
        &self,
        active: &ActiveTournament,
        worker: &Worker,
        game: GameKey,
        brains: &[u32],
    ) -> bool {
        let failures = &active.failures;
        let is_doubted = |row, others| failures.deserves_second_opinion(brains, row, others);
        let has_spoilt = |row| {
            let annulled = active.annulled.get(&game);
            failures.has_voided(game, row) || annulled.is_some_and(|game| game.worker == Some(row))
        };
        // Prefer only a worker with no such failure, or two workers could each wait for the other.
        let is_better = |other| !has_spoilt(other) && failures.has_no_start_failure(brains, other);
        active.fits(worker, brains)
            && !is_doubted(worker.row, self.alternatives(active, worker, brains))
            && !(has_spoilt(worker.row) && self.alternatives(active, worker, brains).any(is_better))
    }

    fn lease(&mut self, id: TournamentId, worker: WorkerId, games: Vec<GameKey>) -> bool {
        let Some(active) = self.tournaments.get_mut(&id) else {
            return false;
        };
        let assignments = games
            .iter()
            .map(|&game| assignment(&self.store, active, game));
        let assignments = match assignments.collect() {
            Ok(assignments) => assignments,
            Err(cause) => {
                games.iter().for_each(|&game| active.queue.give_back(game));
                self.pause_with_cause(id, cause);
                return false;
            }
        };
        let brains = entrants(active, games[0]).to_vec();
        let Some(ticket) = self.grant(id, worker, brains, games) else {
            return false;
        };
        let lease = v1::Lease {
            slots: self.leases[&ticket.id].slots_per_game,
            ticket: Some(ticket),
            assignments,
        };
        self.workers.send(worker, Kind::Lease(lease));
        true
    }

    /// Work stealing: recalls a lease that waits in another worker's queue, so that `idle` can play
    /// it.
    fn recall_for(&mut self, idle: WorkerId) {
        let Some(idle) = self.workers.get(idle) else {
            return;
        };
        let is_overloaded = |worker: &&Worker| worker.load.slots > worker.hello.slots;
        let overloaded = self.workers.all().filter(is_overloaded);
        let queued = overloaded.filter_map(|worker| {
            let mut ahead = worker.load.slots;
            let newest_first = worker.tickets.iter().rev();
            let leases = newest_first.map(|ticket| (*ticket, &self.leases[ticket]));
            let mut waiting = leases.take_while(|(_, lease)| {
                ahead -= lease.load().slots;
                ahead >= worker.hello.slots
            });
            let (ticket, _) = waiting.find(|(_, lease)| {
                let active = self.tournaments.get(&lease.tournament);
                let (Some(active), Some(&game), None) =
                    (active, lease.pending.first(), lease.recall)
                else {
                    return false;
                };
                !active.failures.is_backing_off(idle.row, self.now.elapsed)
                    && self.is_suitable(active, idle, game, &entrants(active, game))
            })?;
            Some((worker.load.slots / worker.hello.slots, ticket))
        });
        if let Some((_, ticket)) = queued.max() {
            self.recall(ticket, RecallScope::Untouched);
        }
    }
}

/// The entrants of a game, by seat. Every game of its block has the same ones. Empty if the game is
/// not in the draw.
fn entrants(active: &ActiveTournament, game: GameKey) -> Seats<u32> {
    let seating = active.loaded.competition.seating(game);
    seating.map(|it| it.entrants).unwrap_or_default()
}

fn assignment(
    store: &Store,
    active: &mut ActiveTournament,
    game: GameKey,
) -> Result<v1::Assignment, Cause> {
    let undrawn = || Cause::public(format!("game {game} is not in the draw"));
    let seating = active.seating(game).ok_or_else(undrawn)?;
    let definition = &active.loaded.header.definition;
    let seed = derive_seed(definition.seed, "game", &game.parts());
    let mut assignment = active.referee.assignment(definition, &seating, seed)?;
    if let Some(tuning) = &mut active.tuning {
        let tuned = tuning.hand_out(store, game, &seating.entrants);
        assignment.tuned =
            tuned.map_err(|it| Cause::with_detail("its values cannot be read", it))?;
    }
    Ok(assignment)
}
