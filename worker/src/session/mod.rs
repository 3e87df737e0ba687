//! The worker's side of its conversation with the coordinator.
//!
//! The [`ledger`] decides what to play and what to send, and does no I/O. `coordinator_connection`
//! joins it to gRPC, and `slot_threads` to the threads that play.

pub(crate) mod broadcast;
pub(crate) mod coordinator_connection;
pub(crate) mod download;
mod errands;
pub(crate) mod error;
pub(crate) mod hello;
mod human_game;
pub mod ledger;
mod person_seat;
pub(crate) mod relay;
pub(crate) mod shared_ledger;
pub(crate) mod slot_threads;
