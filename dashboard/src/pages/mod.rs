//! The request handlers, by the part of the site that they serve. `routes.rs` gives their URLs.

pub(crate) mod api;
pub(crate) mod entries;
pub(crate) mod grades;
pub(crate) mod help;
pub(crate) mod live_boards;
pub(crate) mod metrics;
pub(crate) mod new_tournament;
pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod results;
pub(crate) mod sign_in;
pub(crate) mod static_site;
pub(crate) mod tournament;
