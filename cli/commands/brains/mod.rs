//! Commands that run a single brain on this machine, mostly for the brain's author.

mod bench_step;
pub(super) mod book;
pub(super) mod brain;
pub(super) mod bridge;
pub(super) mod check;
pub(super) mod connect;
pub(super) mod evidence;
pub(super) mod play;
mod tcp_server;
