//! Brains that play from their entrants' own machines. Each is a [`Remote`] whose address is not a
//! host's: workers reach it through the coordinator.

use std::time::Duration;

use super::brain::{Brain, Remote};

/// No host has a name with a space in it.
pub const ADDRESS_PREFIX: &str = "dialled in";
/// How long a tournament other than a league waits for an absent brain, unless it sets its own time.
pub const DEFAULT_WAIT: Duration = Duration::from_secs(300);

/// What all the programs that one entrant connects for one game have in common.
pub fn address(token: u64, game: &str) -> String {
    let game = blake3::hash(game.as_bytes()).to_hex();
    format!("{ADDRESS_PREFIX} {token}/{}", &game[..16])
}

impl Remote {
    /// `program` tells apart the entries at one [`address`].
    #[doc(hidden)]
    pub fn dialled_in(address: &str, program: &str) -> Self {
        Self {
            address: format!("{address}#{program}"),
            capacity: 1,
            reconnect: true,
            machine: None,
            ask_name: false,
        }
    }

    /// Its [`address`], if it is a dialled-in brain.
    #[doc(hidden)]
    pub fn dial_in(&self) -> Option<&str> {
        let is_dialled_in = self.address.starts_with(ADDRESS_PREFIX);
        self.address.split('#').next().filter(|_| is_dialled_in)
    }
}

impl Brain {
    /// Its [`address`], if it plays from its entrant's own machine.
    #[doc(hidden)]
    pub fn dial_in(&self) -> Option<&str> {
        self.remote()?.dial_in()
    }

    /// Where it listens, if workers dial it themselves.
    #[doc(hidden)]
    pub fn listener(&self) -> Option<&Remote> {
        self.remote().filter(|remote| remote.dial_in().is_none())
    }
}
