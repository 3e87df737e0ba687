//! Brains that listen on a TCP port or dial in, and accept only a limited number of connections at once.

pub(crate) mod dial_in;
pub(super) mod handshake;
pub(super) mod permits;
pub(super) mod stale_connections;
