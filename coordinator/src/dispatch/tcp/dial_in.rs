//! Scheduling around brains that dial in: who may call one, and what happens while it is absent.
//!
//! A league does not pair an absent brain. Any other tournament holds its games back for a while,
//! and then lets it forfeit them.

use std::collections::BTreeSet;
use std::time::Duration;

use matchfarm_core::brains::brain::Remote;
use matchfarm_core::brains::dial_in::DEFAULT_WAIT;
use matchfarm_core::input::list::named;
use matchfarm_core::input::units::duration_text;
use matchfarm_proto::v1::{self, RecallScope};
use matchfarm_proto::{EntryState, required};
use tokio::sync::mpsc::UnboundedSender;
use tonic::Status;

use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::dispatch::state::dial_ins::{DialIns, Session, Signal, Stage};
use crate::entries::open::admits_brains;
use crate::error::{Error, Result};
use crate::store::TournamentId;

const NOT_CONNECTED: &str = "its entrant's machine is not connected";
/// How much longer a tournament waits for a brain that has returned, and is being checked. It has a
/// limit, since an entrant can stay connected after a failed check, or connect ever new programs.
const CHECK_WAIT: Duration = Duration::from_secs(300);

/// What a worker's call to a dialled-in brain comes to.
pub(crate) enum Reach {
    Present(UnboundedSender<Signal>),
    /// The brain forfeits the game, for this reason.
    Forfeits(String),
    /// The game or the check is put off.
    Absent,
}

impl ActiveTournament {
    /// How long it waits for an absent brain. `None` in a league, which plays on without it.
    fn dial_in_wait(&self) -> Option<Duration> {
        let header = &self.loaded.header;
        let wait = header.extras.dial_in_wait.unwrap_or(DEFAULT_WAIT);
        (!header.is_league()).then_some(wait)
    }

    fn waited(&self, brain: u32) -> Duration {
        self.waited_for.get(&brain).copied().unwrap_or_default()
    }

    /// How much longer it waits for this brain.
    fn wait_left(&self, brain: u32, dial_ins: &DialIns) -> Option<Duration> {
        let wait = match dial_ins.lacks(self.brain(brain), Stage::Checking) {
            true => self.dial_in_wait()?,
            false => self.dial_in_wait()?.saturating_add(CHECK_WAIT),
        };
        Some(wait.saturating_sub(self.waited(brain)))
    }

    fn has_given_up_on(&self, brain: u32, dial_ins: &DialIns) -> bool {
        self.wait_left(brain, dial_ins) == Some(Duration::ZERO)
    }

    /// The absent brains that have games whose turn has come.
    fn holding_up(&self) -> BTreeSet<u32> {
        if self.absent.is_empty() || self.dial_in_wait().is_none() || !self.is_running() {
            return BTreeSet::new();
        }
        let competition = &self.loaded.competition;
        let seatings = (self.queue.held_back(competition)).filter_map(|it| competition.seating(it));
        let brains = seatings.flat_map(|seating| seating.entrants);
        brains.filter(|brain| self.absent.contains(brain)).collect()
    }

    /// Names the brains that it waits for.
    pub(crate) fn awaited_brains(&self, dial_ins: &DialIns) -> Option<String> {
        let left = |brain: u32| {
            let left = self.wait_left(brain, dial_ins);
            Some((brain, left.filter(|it| !it.is_zero())?))
        };
        let awaited = Vec::from_iter(self.holding_up().into_iter().filter_map(left));
        let soonest = awaited.iter().map(|(_, left)| left).min()?;
        let minutes = Duration::from_secs(soonest.as_secs().div_ceil(60).max(1) * 60);
        let names = awaited
            .iter()
            .map(|&(it, _)| self.loaded.name(it).to_owned());
        Some(format!(
            "{} must dial in with `matchfarm connect`; an absent brain's games are forfeited \
             within {}",
            named("brain", &Vec::from_iter(names)),
            duration_text(minutes)
        ))
    }
}

impl Dispatcher {
    /// Makes `session` the one at `address`, and ends any earlier one.
    pub(crate) fn dial_in(&mut self, address: &str, session: Session) {
        session.signal(Signal::News);
        if let Some(earlier) = self.dial_ins.at(address).session.replace(session) {
            let why = "another `matchfarm connect` with this token and game has taken over";
            earlier.signal(Signal::End(Status::already_exists(why)));
        }
    }

    /// The farm cannot keep a copy of the program that a tournament took. If `entry` is another one
    /// and will play in its place, this tells the tournament, and returns the entrant's warnings.
    pub(crate) fn note_other_program(
        &self,
        address: &str,
        program: &str,
        entry: u64,
    ) -> Result<Vec<String>> {
        let entry = required(self.store.entry(entry)?, "entry")?;
        let mut warnings = Vec::new();
        for (&id, active) in &self.tournaments {
            let header = &active.loaded.header;
            let is_new_version =
                entry.tournament_id == Some(id) && !entry.late && admits_brains(header);
            let is_other =
                |it: &Remote| it.dial_in() == Some(address) && !it.address.contains(program);
            let current = active
                .playing_brains()
                .filter(|&it| !active.loaded.is_retired(it));
            let mut brains = current.map(|it| active.brain(it));
            if let Some(brain) =
                brains.find(|it| !is_new_version && it.remote().is_some_and(is_other))
            {
                let note = format!(
                    "{} dialled in with another program than it had entered",
                    brain.name
                );
                self.store.add_note(id, &Cause::public(note))?;
                warnings.push(format!(
                    "{} took an earlier program of yours; this one plays in its place, and the \
                     standings say that it has changed",
                    header.definition.name
                ));
            }
        }
        Ok(warnings)
    }

    /// The session at `address`, unless another has taken the place of the one with these signals.
    fn own_session(
        &mut self,
        address: &str,
        signals: &UnboundedSender<Signal>,
    ) -> Option<&mut Session> {
        let session = self.dial_ins.at(address).session.as_mut();
        session.filter(|it| it.signals.same_channel(signals))
    }

    pub(crate) fn let_leave(&mut self, address: &str, signals: &UnboundedSender<Signal>) {
        if let Some(session) = self.own_session(address, signals) {
            session.stage = Stage::Leaving;
        }
    }

    /// The session's entry, and the games that it has not been told of. It may play from the moment
    /// that its entry is seen to have passed.
    pub(crate) fn dial_in_news(
        &mut self,
        address: &str,
        signals: &UnboundedSender<Signal>,
    ) -> Result<Option<(v1::Entry, Vec<u64>)>> {
        let Some(id) = self.own_session(address, signals).map(|it| it.entry) else {
            return Ok(None);
        };
        let mut entry = required(self.store.entry(id)?, "entry")?;
        self.describe_check(&mut entry);
        let dial_in = self.dial_ins.at(address);
        if let Some(session) = &mut dial_in.session
            && session.stage == Stage::Checking
            && entry.state() == Some(EntryState::Passed)
        {
            session.stage = Stage::Playing;
            self.next_forecast = Duration::ZERO;
        }
        Ok(Some((entry, dial_in.untold_games.drain(..).collect())))
    }

    /// The leases that workers with this token hold for the brain at `address`: each one's ticket and
    /// tournament, and the brain's number there.
    fn leases_on(&self, token: u64, address: &str) -> Vec<(u64, TournamentId, u32)> {
        let workers = self.workers.all().filter(|worker| worker.token == token);
        let with_brain = |&ticket: &u64| {
            let lease = self.leases.get(&ticket)?;
            let active = self.tournaments.get(&lease.tournament)?;
            let is_it = |&&brain: &&u32| active.brain(brain).dial_in() == Some(address);
            Some((ticket, lease.tournament, *lease.brains.iter().find(is_it)?))
        };
        let tickets = workers.flat_map(|worker| &worker.tickets);
        tickets.filter_map(with_brain).collect()
    }

    /// Decides a call from a worker with this token. `was_missed` says that the entrant's machine
    /// has just failed to answer it.
    pub(crate) fn reach(&mut self, token: u64, address: &str, was_missed: bool) -> Result<Reach> {
        let leases = self.leases_on(token, address);
        let stage = match (self.checks_dial_in(token, address), leases.is_empty()) {
            (true, _) => Stage::Checking,
            (false, false) => Stage::Playing,
            (false, true) => return Err(Error::Denied("the worker has no game of it".into())),
        };
        if let Some(session) = self
            .dial_ins
            .session(address, stage)
            .filter(|_| !was_missed)
        {
            return Ok(Reach::Present(session.signals.clone()));
        }
        // A machine that has lost its network misses one call. One that dials in but never answers
        // would otherwise hold up its tournament for ever.
        if was_missed && std::mem::replace(&mut self.dial_ins.at(address).has_missed_call, true) {
            let why = "its entrant's machine did not answer, twice in a row";
            return Ok(Reach::Forfeits(why.into()));
        }
        for (ticket, id, brain) in leases {
            let active = &self.tournaments[&id];
            if let Some(wait) = active
                .dial_in_wait()
                .filter(|_| active.has_given_up_on(brain, &self.dial_ins))
            {
                let wait = duration_text(wait);
                let why = format!("{NOT_CONNECTED}, and the tournament has waited {wait}");
                return Ok(Reach::Forfeits(why));
            }
            // The lease's games go back to the queue, and none counts as void.
            self.recall(ticket, RecallScope::Everything);
        }
        Ok(Reach::Absent)
    }

    /// Whether a game of these brains must wait for one that has not dialled in.
    pub(crate) fn awaits_dial_in(&self, active: &ActiveTournament, brains: &[u32]) -> bool {
        brains.iter().any(|&brain| {
            self.dial_ins.lacks(active.brain(brain), Stage::Playing)
                && !active.has_given_up_on(brain, &self.dial_ins)
        })
    }

    /// Brings each tournament's absent brains up to date, and how long it has waited for them.
    pub(crate) fn note_absences(&mut self) {
        let period = self.dial_ins.time_since_count(self.now.elapsed);
        for active in self.tournaments.values_mut() {
            for brain in active.holding_up() {
                let left = active.wait_left(brain, &self.dial_ins).unwrap_or_default();
                *active.waited_for.entry(brain).or_default() += period.min(left);
            }
            let is_absent = |&it: &u32| self.dial_ins.lacks(active.brain(it), Stage::Playing);
            let absent = active.playing_brains().filter(is_absent).collect();
            active.draw_due |= active.absent != absent && active.dial_in_wait().is_none();
            active.absent = absent;
        }
    }

    /// Tells the dialled-in brains of a game that has been stored. `starts` has each seat's brain,
    /// and whether it started.
    pub(crate) fn tell_dial_ins(
        &mut self,
        id: TournamentId,
        game: u64,
        starts: impl Iterator<Item = (u32, bool)>,
    ) {
        let Some(active) = self.tournaments.get_mut(&id) else {
            return;
        };
        for (brain, has_started) in starts {
            if let Some(address) = active.brain(brain).dial_in() {
                self.dial_ins.note_game(address, game);
                if has_started {
                    active.waited_for.remove(&brain);
                }
            }
        }
    }
}
