//! TCP brains that a lost worker may still be connected to.
//!
//! A worker that is suspended or cut off cannot close its connections. A brain that serves one
//! connection at a time then answers nobody else. That is the farm's fault, so the brain must not
//! forfeit.

use std::collections::HashMap;
use std::time::Duration;

use matchfarm_core::brains::brain::Remote;
use tracing::warn;

use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::endpoint::Endpoint;
use crate::error::Result;
use crate::store::TournamentId;

/// How long such a brain may fail to answer before its tournament pauses.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// The pause between tries. A busy brain may refuse at once, which would otherwise make a tight
/// loop.
const REDIAL_PAUSE: Duration = Duration::from_secs(1);

enum EndpointState {
    /// The brain failed to answer while no worker was lost, so its failures are its own.
    Absent,
    Stale(Stale),
}

struct Stale {
    /// Describes the lost worker. It completes the sentence "... may still be connected to".
    holder: String,
    failing_since: Option<Duration>,
    redial_at: Duration,
}

/// A brain that answers normally has no entry.
#[derive(Default)]
pub(crate) struct StaleConnections(HashMap<Endpoint, EndpointState>);

impl StaleConnections {
    /// Notes that `holder` had a permit for the endpoint and never returned it.
    pub(crate) fn mark_stale(&mut self, endpoint: &Endpoint, holder: &str, now: Duration) {
        if !matches!(self.0.get(endpoint), Some(EndpointState::Absent)) {
            let stale = Stale {
                holder: holder.to_owned(),
                failing_since: None,
                redial_at: now,
            };
            self.0.insert(endpoint.clone(), EndpointState::Stale(stale));
        }
    }

    fn get(&self, remote: &Remote) -> Option<&Stale> {
        match self.0.get(&Endpoint::of(remote))? {
            EndpointState::Stale(stale) => Some(stale),
            EndpointState::Absent => None,
        }
    }

    pub(crate) fn may_dial(&self, remote: &Remote, now: Duration) -> bool {
        self.get(remote).is_none_or(|stale| now >= stale.redial_at)
    }

    /// Notes whether the brain answered a handshake.
    pub(crate) fn note(&mut self, remote: &Remote, answered: bool, now: Duration) {
        let endpoint = Endpoint::of(remote);
        match (self.0.get_mut(&endpoint), answered) {
            (Some(EndpointState::Stale(stale)), false) => {
                stale.failing_since.get_or_insert(now);
                stale.redial_at = now + REDIAL_PAUSE;
            }
            // The brain answered on one connection, but the lost worker may still block another.
            (Some(EndpointState::Stale(stale)), true)
                if remote.capacity > 1 && now < stale.redial_at + LONGEST_WAIT =>
            {
                stale.failing_since = None;
            }
            (_, true) => drop(self.0.remove(&endpoint)),
            (_, false) => drop(self.0.insert(endpoint, EndpointState::Absent)),
        }
    }

    pub(crate) fn forget(&mut self, remote: &Remote) {
        self.0.remove(&Endpoint::of(remote));
    }

    /// If a lost worker may explain why the brain does not answer: that explanation, and the time
    /// of the first failure.
    fn excuse(&self, active: &ActiveTournament, brain: u32) -> Option<(String, Duration)> {
        let brain = active.brain(brain);
        let stale = self.get(brain.listener()?)?;
        let since = stale.failing_since?;
        let (name, holder) = (&brain.name, &stale.holder);
        let cause = format!("{name} does not answer, and may still be connected to {holder}");
        Some((cause, since))
    }

    pub(crate) fn why_blocked(&self, active: &ActiveTournament) -> Option<String> {
        let mut brains = active.all_brains();
        let (cause, _) = brains.find_map(|brain| self.excuse(active, brain))?;
        Some(cause)
    }
}

impl Dispatcher {
    /// Marks a reloaded tournament's TCP brains as stale where a worker may still be connected. The
    /// store does not say which workers were.
    pub(crate) fn mark_stale_after_restart(&mut self, active: &ActiveTournament) -> Result<()> {
        let (header, now) = (&active.loaded.header, self.now.elapsed);
        for brain in active.all_brains().filter(|_| header.seeded) {
            if let Some(remote) = active.brain(brain).listener()
                && (self.permits.are_withheld(now) || !remote.reconnect)
                && !self.store.failed_its_last_start(header.id, brain)?
            {
                self.stale_connections
                    .mark_stale(&Endpoint::of(remote), "an earlier worker", now);
            }
        }
        Ok(())
    }

    /// Notes which of a game's brains started. Returns true if a stale connection may explain a
    /// failure, so that the result must not count.
    pub(crate) fn excuses_start(
        &mut self,
        id: TournamentId,
        starts: impl Iterator<Item = (u32, bool)>,
    ) -> bool {
        let (Some(active), now) = (self.tournaments.get(&id), self.now.elapsed) else {
            return false;
        };
        let mut excuse = None;
        for (brain, started) in starts {
            if let Some(remote) = active.brain(brain).listener() {
                self.stale_connections.note(remote, started, now);
                excuse = excuse.or_else(|| self.stale_connections.excuse(active, brain));
            }
        }
        let Some((cause, since)) = excuse else {
            return false;
        };
        if since == now {
            warn!("{cause}; its games wait");
        } else if now > since + LONGEST_WAIT {
            let advice = "end or wake that worker, or restart the brain, then resume";
            self.pause_with_cause(id, Cause::public(format!("{cause}; {advice}")));
        }
        true
    }
}
