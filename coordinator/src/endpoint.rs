//! The identity of a TCP brain's listening socket.

use matchfarm_core::brains::brain::Remote;

/// Where a TCP brain listens. All spellings of one machine's loopback address give the same value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Endpoint(String);

impl Endpoint {
    pub(crate) fn of(remote: &Remote) -> Self {
        match (&remote.machine, remote.address.rsplit_once(':')) {
            (Some(machine), Some((_, port))) => Self(format!("{machine} {port}")),
            _ => Self(remote.dial_in().unwrap_or(&remote.address).to_lowercase()),
        }
    }
}
