//! Shaking hands with TCP brains before the draw, since their names may decide the seeding.

use std::collections::HashMap;

use matchfarm_proto::v1;
use matchfarm_proto::v1::coordinator_message::Kind;
use tracing::info;

use crate::admission::tidy_name;
use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::dispatch::state::ids::WorkerId;
use crate::dispatch::state::workers::Worker;
use crate::endpoint::Endpoint;
use crate::error::Result;
use crate::ladder;
use crate::store::TournamentId;

/// One worker greets this many brains at a time.
const BATCH: usize = 64;

fn ungreeted(active: &ActiveTournament) -> impl Iterator<Item = u32> {
    active.playing_brains().filter(|&brain| {
        active.brain(brain).listener().is_some() && !active.greetings.contains_key(&brain)
    })
}

/// Gives TCP brains the names that they gave in their handshakes. If two want the same name, each
/// gets its provisional name, which is its address, added in brackets.
fn apply_names(active: &mut ActiveTournament) {
    let mut wanted = Vec::new();
    for brain in active.all_brains() {
        let asks = active.brain(brain).remote().is_some_and(|it| it.ask_name);
        let answer = active.greetings.get(&brain).filter(|_| asks);
        wanted.push(answer.and_then(|answer| tidy_name(answer.name.as_deref()?)));
    }
    let (entrants, extras) = (
        &mut active.loaded.entrants,
        &mut active.loaded.header.extras,
    );
    let mut uses: HashMap<String, u32> = HashMap::new();
    let present = entrants.iter().map(|entrant| &entrant.brain.name);
    for name in present.chain(wanted.iter().flatten()) {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for (entrant, name) in entrants.iter_mut().zip(wanted) {
        let (Some(name), provisional) = (name, &mut entrant.brain.name) else {
            continue;
        };
        let qualified = format!("{name} ({provisional})");
        let own_extras = extras.brains.remove(provisional);
        if uses[&name] == 1 {
            *provisional = name;
        } else if name != *provisional && !uses.contains_key(&qualified) {
            *provisional = qualified;
        }
        extras.set_brain(provisional, own_extras.unwrap_or_default());
    }
}

impl Dispatcher {
    pub(crate) fn request_greetings(&mut self) {
        let due = self.tournaments.iter().filter(|(_, active)| {
            active.is_running()
                && !active.awaits_uploads()
                && !active.loaded.header.seeded
                && active.handshake.is_none()
        });
        for id in due.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some((worker, brains)) = self.choose_greeter(&self.tournaments[&id]) else {
                continue;
            };
            let ticket = self.grant(id, worker, brains, Vec::new());
            if let Some(active) = self.tournaments.get_mut(&id) {
                active.handshake = ticket.as_ref().map(|ticket| ticket.id);
            }
            self.workers.send(worker, Kind::Greet(v1::Greet { ticket }));
        }
    }

    /// Prefers the worker that fits the most brains, since it may have to keep the connections.
    fn choose_greeter(&self, active: &ActiveTournament) -> Option<(WorkerId, Vec<u32>)> {
        let batch = |worker: &Worker| {
            let mut brains = Vec::new();
            for brain in ungreeted(active).filter(|&brain| active.fits(worker, &[brain])) {
                brains.push(brain);
                if !self.has_permits(active, &brains) {
                    brains.pop();
                }
                if brains.len() == BATCH {
                    break;
                }
            }
            brains
        };
        let fitting = |worker: &Worker| {
            let brains = active.all_brains();
            brains.filter(|&it| active.fits(worker, &[it])).count()
        };
        let workers = self.workers.all().filter(|worker| worker.takes_work());
        let offers = workers
            .map(|worker| (worker, batch(worker)))
            .filter(|(_, brains)| !brains.is_empty());
        let (worker, brains) = offers.max_by_key(|(worker, _)| fitting(worker))?;
        Some((worker.id, brains))
    }

    pub(crate) fn take_greetings(&mut self, worker: WorkerId, greeted: v1::Greeted) -> Result<()> {
        let lease = self.leases.get(&greeted.ticket);
        let lease = lease.filter(|it| it.worker == worker);
        // After a full recall the answers are out of date: a brain may have been replaced.
        let Some(lease) = lease.filter(|it| it.recall != Some(v1::RecallScope::Everything)) else {
            return Ok(());
        };
        let id = lease.tournament;
        if let Some(active) = self.tournaments.get_mut(&id) {
            let answers = greeted.greetings.into_iter();
            for answer in answers.filter(|it| lease.brains.contains(&it.brain)) {
                if let Some(remote) = active.brain(answer.brain).remote() {
                    let answered = answer.failure.is_none();
                    self.stale_connections
                        .note(remote, answered, self.now.elapsed);
                }
                active.greetings.insert(answer.brain, answer);
            }
        }
        self.seed_if_greeted(id)
    }

    /// Once every TCP brain has been greeted, fixes the names and copies the ratings from the
    /// ladder. The first draw can then be made.
    pub(crate) fn seed_if_greeted(&mut self, id: TournamentId) -> Result<()> {
        let active = self
            .tournaments
            .get_mut(&id)
            .filter(|it| !it.awaits_uploads());
        let Some(active) = active
            .filter(|active| !active.loaded.header.seeded && ungreeted(active).next().is_none())
        else {
            return Ok(());
        };
        apply_names(active);
        for (&brain, answer) in &active.greetings {
            let name = active.loaded.name(brain);
            match &answer.failure {
                None => info!("{name:?} is connected"),
                Some(failure) => {
                    let public = format!("{name} did not answer its greeting");
                    let note = Cause::with_detail(public, format!("{failure:.500}"));
                    self.store.add_note(id, &note)?;
                }
            }
        }
        let loaded = &mut active.loaded;
        let origin = self.store.origin(id)?.unwrap_or_default();
        let definition = &loaded.header.definition;
        ladder::copy_ratings(&self.store, definition, &origin, &mut loaded.entrants)?;
        for (number, entrant) in (0..).zip(&loaded.entrants) {
            self.store.save_entrant(id, number, entrant)?;
        }
        self.store.save_definition(&loaded.header)?;
        loaded.header.seeded = true;
        active.reload(&self.store)
    }

    /// Notes that a reconnecting worker holds the connections to the brains that accept only one.
    pub(crate) fn find_host(&mut self, id: TournamentId, worker: WorkerId) {
        let Some(active) = self.tournaments.get_mut(&id) else {
            return;
        };
        active.host.get_or_insert(worker);
        for remote in active.all_remotes().filter(|remote| !remote.reconnect) {
            self.permits.keep(Endpoint::of(remote), id);
        }
    }

    /// Pauses the tournaments whose single connections a departed worker held. Those brains cannot
    /// be dialled again, and must not forfeit for the worker's sake.
    pub(crate) fn lose_host(&mut self, worker: WorkerId, name: &str) {
        let all = self.tournaments.iter_mut();
        let hosted =
            all.filter_map(|(&id, active)| active.host.take_if(|host| *host == worker).map(|_| id));
        for id in hosted.collect::<Vec<_>>() {
            self.permits.release_kept(id);
            let cause = format!(
                "worker {name} is gone, and it held the only connections to the brains with \
                 reconnect = false; start those again, then resume"
            );
            self.pause_with_cause(id, Cause::public(cause));
        }
    }
}
