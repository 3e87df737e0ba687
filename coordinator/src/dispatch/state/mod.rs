//! What the dispatcher keeps in memory about its tournaments and workers. Nothing here depends on
//! the dispatcher itself.

pub(super) mod active_tournament;
pub(crate) mod dial_ins;
pub(super) mod failures;
pub(super) mod fit;
pub(super) mod game_timing;
pub(super) mod ids;
pub(crate) mod league;
mod opening_choice;
pub(super) mod queue;
mod referee;
mod tuning;
pub(super) mod workers;
