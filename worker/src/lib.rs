//! Takes games from a coordinator, runs their brains and referees them.

pub mod brains;
pub mod tablebase;
