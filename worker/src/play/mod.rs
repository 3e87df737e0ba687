//! Playing one game: from a [`Job`] to its result.
//!
//! A [`Host`] holds what a worker's slots share. Each [`Slot`] is driven by one thread, which
//! blocks on the brain that is to move. A ply therefore costs one write, one read and at most one
//! poll.

mod board;
mod cpu_account;
mod genfens;
mod greeting;
mod held_cores;
mod host;
mod job;
mod kit_line;
pub(crate) mod live;
mod local_player;
mod persistent_connections;
#[doc(hidden)]
pub mod person;
pub(crate) mod pinning;
mod proofs;
#[doc(hidden)]
pub mod referee;
mod slot;
pub mod tablebase;

#[doc(hidden)]
pub use self::genfens::genfens;
pub(crate) use self::greeting::greet;
pub use self::host::{Host, HostError, HostOptions};
pub use self::job::Entrant;
pub(crate) use self::job::Hold;
#[doc(hidden)]
pub use self::job::{Finished, Job, SeatReport, Task, Voided};
pub use self::local_player::LocalPlayer;
pub use self::slot::Slot;
