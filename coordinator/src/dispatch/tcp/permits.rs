//! Permits: a counting semaphore on the connections to each TCP brain, across workers and
//! tournaments.

use std::collections::HashMap;
use std::time::Duration;

use matchfarm_core::brains::brain::Remote;

use crate::endpoint::Endpoint;
use crate::store::TournamentId;

#[derive(Default)]
pub(crate) struct Permits {
    open: HashMap<Endpoint, u32>,
    /// Connections that stay open between games, and for which tournament.
    kept: HashMap<Endpoint, TournamentId>,
    withheld_until: Duration,
}

impl Permits {
    /// Grants no permits until `time`. After a restart, workers that have not reconnected yet may
    /// still be connected to brains.
    pub(crate) fn withhold_until(&mut self, time: Duration) {
        self.withheld_until = time;
    }

    pub(crate) fn are_withheld(&self, now: Duration) -> bool {
        now < self.withheld_until
    }

    pub(crate) fn are_all_back(&self, now: Duration) -> bool {
        self.open.is_empty() && self.kept.is_empty() && !self.are_withheld(now)
    }

    /// Whether `tournament` may open one connection to each of `remotes`.
    pub(crate) fn allow(
        &self,
        tournament: TournamentId,
        remotes: &[&Remote],
        now: Duration,
    ) -> bool {
        let endpoints: Vec<Endpoint> = remotes.iter().map(|remote| Endpoint::of(remote)).collect();
        remotes.iter().zip(&endpoints).all(|(remote, endpoint)| {
            let wanted = endpoints.iter().filter(|other| *other == endpoint).count() as u32;
            let capacity = if remote.reconnect { remote.capacity } else { 1 };
            // A restart ends every call to a dialled-in brain, so none can still be open.
            (remote.dial_in().is_some() || !self.are_withheld(now))
                && self.open.get(endpoint).unwrap_or(&0) + wanted <= capacity
                && !self.is_kept_from(tournament, remote)
        })
    }

    /// Whether another tournament keeps the brain's only connection open.
    pub(crate) fn is_kept_from(&self, tournament: TournamentId, remote: &Remote) -> bool {
        let keeper = self.kept.get(&Endpoint::of(remote));
        keeper.is_some_and(|keeper| *keeper != tournament)
    }

    pub(crate) fn take(&mut self, endpoint: Endpoint) {
        *self.open.entry(endpoint).or_default() += 1;
    }

    pub(crate) fn give_back(&mut self, endpoint: &Endpoint) {
        match self.open.get_mut(endpoint) {
            Some(open @ 2..) => *open -= 1,
            _ => drop(self.open.remove(endpoint)),
        }
    }

    pub(crate) fn keep(&mut self, endpoint: Endpoint, tournament: TournamentId) {
        self.kept.insert(endpoint, tournament);
    }

    pub(crate) fn release_kept(&mut self, tournament: TournamentId) {
        self.kept.retain(|_, keeper| *keeper != tournament);
    }
}
