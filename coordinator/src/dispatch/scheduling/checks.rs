//! Scheduling checks, in which a worker tests one brain against its protocol.
//!
//! An admin's check goes first. Entrants take turns with the checks of their uploads.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_proto::v1::checked::Outcome;
use matchfarm_proto::v1::coordinator_message::Kind;
use matchfarm_proto::{EntryState, v1};
use prost::Message;
use tokio::sync::oneshot;

use crate::dispatch::Dispatcher;
use crate::dispatch::state::dial_ins::Stage;
use crate::dispatch::state::fit::GameNeeds;
use crate::dispatch::state::ids::WorkerId;

use crate::dispatch::state::workers::{Load, Worker};
use crate::endpoint::Endpoint;
use crate::entries::open;
use crate::error::{Error, Result};
use crate::store::{Setting, StoredEntry, TournamentId};

/// A check is given up after this many attempts that ended in a fault or a lost worker.
const ATTEMPTS: usize = 5;
/// While a tournament runs, entrants' checks get one slot in this many on each worker.
const SLOTS_PER_ENTRY_CHECK: u32 = 4;
/// In bytes. A worker's real report, with a log for every step, stays well below this.
const LONGEST_REPORT: usize = 512 << 10;
/// The tournament id under which checks and human games take permits. Real ids count from 1.
pub(crate) const NO_TOURNAMENT: TournamentId = 0;

/// The conditions of a check for a bare game, which are the defaults of `matchfarm check`.
pub(crate) fn check_conditions(game: String) -> Conditions {
    Conditions {
        time: "1s/move".parse::<TimeControl>().unwrap_or_default(),
        ..Conditions::new(game)
    }
}

/// Whether one of the brain's files has this digest.
pub(super) fn has_file(brain: &Brain, digest: &str) -> bool {
    brain.files().iter().any(|file| file.digest == digest)
}

/// Who gets a check's report.
enum Requester {
    /// An admin's check stores nothing, so its answer need not wait for a commit.
    Admin(oneshot::Sender<Result<v1::CheckReport>>),
    Entry {
        id: u64,
        token: u64,
        folder: String,
        tournament: Option<TournamentId>,
    },
    /// The check has been cancelled, and its worker has not confirmed that yet.
    Cancelled,
}

struct Check {
    requester: Requester,
    brain: Brain,
    conditions: Conditions,
    needs: GameNeeds,
    /// The workers on which earlier attempts failed.
    tried: Vec<WorkerId>,
}

/// A check that is under way on a worker.
struct Attempt {
    check: Check,
    worker: WorkerId,
    load: Load,
    began: Duration,
}

#[derive(Default)]
pub(crate) struct Checks {
    waiting: Vec<Check>,
    /// By the id that the worker was given, which is new for each attempt.
    attempts: BTreeMap<u64, Attempt>,
    /// The number of attempts on each worker.
    held: HashMap<WorkerId, u32>,
    /// When each entrant's last check began.
    served: HashMap<u64, Duration>,
    /// For a worker with one slot: until when that slot is reserved for tournaments.
    reserved_until: HashMap<WorkerId, Duration>,
}

impl Check {
    fn is_for_entry(&self, entry: u64) -> bool {
        matches!(self.requester, Requester::Entry { id, .. } if id == entry)
    }

    fn entrant(&self) -> Option<u64> {
        match self.requester {
            Requester::Entry { token, .. } => Some(token),
            Requester::Admin(_) | Requester::Cancelled => None,
        }
    }

    fn is_abandoned(&self) -> bool {
        matches!(&self.requester, Requester::Admin(reply) if reply.is_closed())
    }

    fn fits(&self, worker: &Worker) -> bool {
        self.needs
            .fits(&worker.hello, &self.brain, &self.conditions)
    }
}

impl Dispatcher {
    /// Rebuilds the queue from the stored entries, except in a local run. Admins' checks are not
    /// stored, so their calls end with an error.
    pub(crate) fn recover_checks(&mut self) -> Result<()> {
        self.checks = Checks::default();
        if self.local_tournaments.is_none() {
            for entry in self.store.pending_entries()? {
                self.check_entry(entry)?;
            }
        }
        Ok(())
    }

    pub(crate) fn check_brain(
        &mut self,
        brain: Brain,
        conditions: Conditions,
    ) -> oneshot::Receiver<Result<v1::CheckReport>> {
        let (reply, answer) = oneshot::channel();
        self.queue_check(Requester::Admin(reply), brain, conditions);
        answer
    }

    pub(crate) fn check_entry(&mut self, entry: StoredEntry) -> Result<()> {
        let requester = Requester::Entry {
            id: entry.id,
            token: entry.token,
            folder: entry.folder,
            tournament: entry.tournament,
        };
        let (brain, conditions) = match entry.tournament {
            Some(id) => {
                let header = self.store.header(id)?;
                (
                    open::playing_brain(&header, entry.brain),
                    open::check_conditions(&header),
                )
            }
            None => (entry.brain, check_conditions(entry.game)),
        };
        self.queue_check(requester, brain, conditions);
        Ok(())
    }

    fn queue_check(&mut self, requester: Requester, brain: Brain, conditions: Conditions) {
        self.checks.waiting.push(Check {
            requester,
            brain,
            needs: GameNeeds::of(&conditions.game),
            conditions,
            tried: Vec::new(),
        });
    }

    pub(crate) fn cancel_entry_check(&mut self, entry: u64) {
        self.cancel_checks(|check| check.is_for_entry(entry));
    }

    /// Cancels the checks of an entrant whose token has been revoked.
    pub(crate) fn cancel_checks_of(&mut self, token: u64) {
        self.cancel_checks(|check| check.entrant() == Some(token));
    }

    fn cancel_checks(&mut self, condition: impl Fn(&Check) -> bool) {
        self.checks.waiting.retain(|check| !condition(check));
        for (&id, attempt) in &mut self.checks.attempts {
            if condition(&attempt.check) {
                attempt.check.requester = Requester::Cancelled;
                let cancel = Kind::CancelCheck(v1::CancelCheck { id });
                self.workers.send(attempt.worker, cancel);
            }
        }
    }

    /// Updates an entry that is stored as waiting: marks it as being checked, or says why it cannot
    /// be.
    pub(crate) fn describe_check(&self, entry: &mut v1::Entry) {
        let is_its = |check: &&Check| check.is_for_entry(entry.id);
        let mut under_way = self.checks.attempts.values().map(|attempt| &attempt.check);
        if under_way.find(is_its).is_some() {
            entry.state = EntryState::Checking.to_string();
        } else if let Some(check) = self.checks.waiting.iter().find(is_its) {
            entry.cause = self.obstacle(check);
        }
    }

    /// `Some` if a worker with this token is making a check whose brain or referee has the file. The
    /// inner value is the entry's folder if the file is part of an entrant's upload.
    pub(crate) fn checked_file(&self, token: u64, digest: &str) -> Option<Option<String>> {
        let own = self.checks.attempts.values().filter(|attempt| {
            let worker = self.workers.get(attempt.worker);
            worker.is_some_and(|worker| worker.token == token)
        });
        own.map(|it| &it.check)
            .find_map(|check| match &check.requester {
                Requester::Cancelled => None,
                _ if check.needs.has_file(digest) => Some(None),
                _ if !has_file(&check.brain, digest) => None,
                Requester::Entry { folder, .. } => Some(Some(folder.clone())),
                Requester::Admin(_) => Some(None),
            })
    }

    /// Whether a worker with this token is checking the brain that has dialled in at `address`.
    pub(crate) fn checks_dial_in(&self, token: u64, address: &str) -> bool {
        self.checks
            .attempts
            .values()
            .any(|Attempt { check, worker, .. }| {
                check.entrant().is_some()
                    && check.brain.dial_in() == Some(address)
                    && self
                        .workers
                        .get(*worker)
                        .is_some_and(|it| it.token == token)
            })
    }

    /// Why the check could not start even if a slot were free.
    fn obstacle(&self, check: &Check) -> Option<String> {
        if let Some(remote) = check.brain.remote()
            && self.permits.is_kept_from(NO_TOURNAMENT, remote)
        {
            let address = &remote.address;
            return Some(format!(
                "a tournament holds the only connection to {address}"
            ));
        }
        let (needs, workers) = (&check.needs, self.workers.staying().map(|it| &it.hello));
        if let Some(lack) = needs.lack_of_all(workers.clone()) {
            return Some(format!("no worker fits: the game {lack}"));
        }
        let mut why = "no worker is connected".to_owned();
        for worker in workers.filter(|worker| needs.lack(worker).is_none()) {
            let lack = needs.brain_lack(worker, &check.brain, &check.conditions)?;
            why = format!("no worker fits: the brain {lack}");
        }
        Some(why)
    }

    pub(crate) fn assign_checks(&mut self) -> Result<()> {
        self.cancel_checks(Check::is_abandoned);
        let mut waiting = std::mem::take(&mut self.checks.waiting);
        // Admins come first, and then the entrant who has gone longest without a check.
        let served = &self.checks.served;
        waiting.sort_by_key(|check| check.entrant().map(|token| served.get(&token).copied()));
        for check in waiting {
            if self.dial_ins.lacks(&check.brain, Stage::Checking) {
                // An open tournament would wait for it. If its machine returns, it enters again.
                self.conclude(check, Err("its entrant's machine left first".to_owned()))?;
            } else if let Some(worker) = self.choose_checker(&check) {
                self.start_check(check, worker)?;
            } else if check.entrant().is_none()
                && let Some(why) = self.obstacle(&check)
            {
                self.conclude(check, Err(why))?;
            } else {
                self.checks.waiting.push(check);
            }
        }
        Ok(())
    }

    fn choose_checker(&self, check: &Check) -> Option<WorkerId> {
        let (now, attempts) = (self.now.elapsed, || self.checks.attempts.values());
        let remotes = Vec::from_iter(check.brain.remote());
        let entrant = check.entrant();
        if !self.permits.allow(NO_TOURNAMENT, &remotes, now)
            || entrant.is_some() && attempts().any(|other| other.check.entrant() == entrant)
        {
            return None;
        }
        let gives_way =
            entrant.is_some() && self.running_tournaments().any(|it| !it.awaits_uploads());
        let has_room = |worker: &Worker| {
            let held = self.checks.held.get(&worker.id).copied().unwrap_or(0);
            let is_free =
                (self.checks.reserved_until.get(&worker.id)).is_none_or(|&until| now >= until);
            match gives_way {
                true => is_free && held < (worker.hello.slots / SLOTS_PER_ENTRY_CHECK).max(1),
                false => held < worker.hello.slots,
            }
        };
        let able = (self.workers.all())
            .filter(|worker| worker.takes_work() && check.fits(worker) && has_room(worker));
        let best = able.min_by_key(|worker| {
            let failures = check.tried.iter().filter(|&&tried| tried == worker.id);
            let is_full = worker.load.slots >= worker.hello.slots;
            (failures.count(), is_full, worker.fill_per_slot())
        });
        best.map(|worker| worker.id)
    }

    fn start_check(&mut self, check: Check, worker: WorkerId) -> Result<()> {
        let Some(holder) = self.workers.get_mut(worker) else {
            return Ok(());
        };
        if let Some(remote) = check.brain.remote() {
            self.store.set(Setting::PermitsOut, Some(""))?;
            self.permits.take(Endpoint::of(remote));
        }
        let copies = std::iter::repeat_n(&check.brain, check.needs.seats);
        let slots = check.needs.slots(&holder.hello, copies, &check.conditions);
        let load = Load::filling(0, slots);
        holder.load.replace(Load::default(), load);
        self.counter += 1;
        holder.send(Kind::Check(v1::Check {
            id: self.counter,
            brain: Some((&check.brain).into()),
            conditions: Some((&check.conditions).into()),
            slots,
        }));
        let began = self.now.elapsed;
        (self.checks.served).extend(check.entrant().map(|token| (token, began)));
        let attempt = Attempt {
            check,
            worker,
            load,
            began,
        };
        self.checks.attempts.insert(self.counter, attempt);
        *self.checks.held.entry(worker).or_default() += 1;
        Ok(())
    }

    pub(crate) fn take_checked(&mut self, worker: WorkerId, checked: v1::Checked) -> Result<()> {
        let attempt = self.checks.attempts.get(&checked.id);
        if attempt.is_none_or(|attempt| attempt.worker != worker) {
            return Ok(());
        }
        let outcome = match checked.outcome {
            Some(Outcome::Report(report)) if report.encoded_len() <= LONGEST_REPORT => Ok(report),
            Some(Outcome::Report(_)) => Err("its report was too long".to_owned()),
            Some(Outcome::Fault(cause)) => Err(format!("{cause:.500}")),
            None => Err("its worker handed it back".to_owned()),
        };
        self.end_attempt(checked.id, outcome)
    }

    /// Ends a worker's attempts when it is lost or reconnects. A check does not outlast its
    /// connection.
    pub(crate) fn take_back_checks(&mut self, worker: WorkerId) -> Result<()> {
        let attempts = self.checks.attempts.iter();
        let held = attempts.filter(|(_, attempt)| attempt.worker == worker);
        for id in held.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.end_attempt(id, Err("its worker was lost".to_owned()))?;
        }
        Ok(())
    }

    fn end_attempt(&mut self, id: u64, mut outcome: Result<v1::CheckReport, String>) -> Result<()> {
        let Some(attempt) = self.checks.attempts.remove(&id) else {
            return Ok(());
        };
        let (mut check, now) = (attempt.check, self.now.elapsed);
        match self.checks.held.get_mut(&attempt.worker) {
            Some(held @ 2..) => *held -= 1,
            _ => drop(self.checks.held.remove(&attempt.worker)),
        }
        if let Some(remote) = check.brain.remote() {
            self.permits.give_back(&Endpoint::of(remote));
        }
        self.checks.reserved_until.retain(|_, until| *until > now);
        if let Some(holder) = self.workers.get_mut(attempt.worker) {
            holder.load.replace(attempt.load, Load::default());
            if holder.hello.slots == 1 {
                (self.checks.reserved_until).insert(holder.id, now + (now - attempt.began));
            }
            if let Ok(report) = &mut outcome {
                report.worker.clone_from(&holder.name);
            }
        }
        check.tried.push(attempt.worker);
        let is_wanted = !matches!(check.requester, Requester::Cancelled);
        if outcome.is_err() && is_wanted && check.tried.len() < ATTEMPTS {
            self.checks.waiting.insert(0, check);
            return Ok(());
        }
        let given_up = |why| format!("the check broke off {ATTEMPTS} times, last because {why}");
        self.conclude(check, outcome.map_err(given_up))
    }

    fn conclude(&mut self, check: Check, outcome: Result<v1::CheckReport, String>) -> Result<()> {
        if let Some(token) = check.entrant() {
            self.dial_ins.note_check(token);
        }
        match (check.requester, outcome) {
            (Requester::Admin(reply), outcome) => drop(reply.send(outcome.map_err(Error::Unable))),
            (Requester::Entry { id, tournament, .. }, Ok(report)) => {
                self.store.report_on_entry(id, &report)?;
                if let Some(active) = tournament.and_then(|id| self.tournaments.get_mut(&id)) {
                    active.uploads_due = true;
                }
            }
            (Requester::Entry { id, .. }, Err(why)) => self.store.give_up_entry(id, &why)?,
            (Requester::Cancelled, _) => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
