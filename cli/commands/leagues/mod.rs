//! The commands that only a league takes.

pub(super) mod enter;
pub(super) mod r#final;
