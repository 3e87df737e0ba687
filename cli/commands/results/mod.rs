//! Commands that show standings, games and ratings.

pub(super) mod feedback;
pub(super) mod games;
pub(super) mod grades;
pub(super) mod incidents;
pub(super) mod ratings;
pub(super) mod replay;
pub(super) mod rerun;
pub(super) mod sprt;
pub(super) mod standings;
pub(super) mod tables;
pub(super) mod uploads;
