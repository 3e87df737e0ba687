//! The socket to a brain that has dialled in, whose bytes the coordinator relays.

use std::net::TcpStream;
use std::sync::{Arc, OnceLock};

use matchfarm_core::brains::wire::WireError;
use matchfarm_core::referee::player::Failure;

use crate::abort::Abort;
use crate::clock::RelayDelay;

/// Why a relayed socket was closed.
#[derive(Debug, Clone)]
pub(crate) enum CallEnd {
    /// The brain ended, or its machine left.
    Brain(String),
    /// The worker lost the coordinator.
    Farm(String),
}

pub(crate) struct RelayedSocket {
    pub socket: TcpStream,
    /// It is set before the other end of the socket is closed.
    pub end: Arc<OnceLock<CallEnd>>,
    pub delay: Arc<RelayDelay>,
}

/// Reaches dialled-in brains. Only a worker that has a coordinator has one.
pub(crate) trait Relay: Send + Sync {
    /// Has the brain's machine start it. This blocks.
    fn call(&self, address: &str, abort: &Abort) -> Result<RelayedSocket, Failure>;
}

impl RelayedSocket {
    pub(super) fn explain_end(&self) -> WireError {
        match self.end.get().cloned() {
            Some(CallEnd::Brain(how)) => WireError::Closed(how),
            Some(CallEnd::Farm(why)) => WireError::Failed(relay_broke(&why)),
            None => WireError::Failed(relay_broke("the worker is stopping")),
        }
    }
}

pub(crate) fn relay_broke(why: &str) -> Failure {
    Failure::Void(format!("the relay to a dialled-in brain broke: {why}"))
}
