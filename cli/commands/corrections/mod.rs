//! Commands that change a tournament after it has begun. Each change goes in its audit trail.

pub(super) mod amend;
pub(super) mod audit;
pub(super) mod correct;
pub(super) mod extend;
pub(super) mod replace;
mod replay;
