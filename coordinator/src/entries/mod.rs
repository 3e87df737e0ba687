//! Entrants' uploads: what may be uploaded, and how uploads enter a tournament.

pub(crate) mod dial_in;
pub(crate) mod enrolment;
pub(crate) mod open;
pub(crate) mod rules;
