//! Giving work to workers: games, checks of brains, and brains that play against people.

pub(super) mod activity;
pub(super) mod checks;
pub(super) mod fair_sharing;
pub(super) mod forecast;
pub(super) mod human_games;
mod league_matches;
pub(super) mod leases;
pub(super) mod ticket_seal;
