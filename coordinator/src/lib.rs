//! matchfarm's coordinator: it schedules games, stores their results and serves the gRPC API. It
//! knows nothing of how a brain is run.
//!
//! [`Coordinator::start`] runs one on a locked [`DataFolder`]. A call enters through `server` and
//! `access`, and reaches one of the `services`. A call that reads goes to `views`. A call that
//! changes something goes to `dispatch`, which also hands games to workers. Both use `store`, which
//! has all the SQL.
//!
//! `entries` has entrants' uploads, `human` people's games, and `live` the boards of games in play.
//! `data` has the files beside the database, and `os` the system calls.

#![warn(unreachable_pub)]

mod access;
mod admission;
mod backup;
mod cause;
mod compat;
mod data;
mod dispatch;
mod endpoint;
mod entries;
mod error;
mod finals;
mod human;
mod import;
mod ladder;
mod live;
mod os;
mod pseudonyms;
mod referee_games;
mod server;
mod services;
#[cfg(test)]
mod simulation;
mod store;
mod views;

pub use access::{Role, new_secret};
pub use backup::{Destination, Transfer};
pub use compat::{conceal, discretion};
pub use data::folder::{DataFolder, Lock, Notice};
pub use data::tls::Identity;
pub use error::Error;
pub use human::{HumanLimits, Swap2Choice, network};
pub use server::address::tidy_advertised;
pub use server::listener::Accepted;
pub use server::{Coordinator, DEFAULT_ADDRESS, DEFAULT_WEB_ADDRESS, Mode, Options};
