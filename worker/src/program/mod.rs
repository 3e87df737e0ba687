//! Running a brain's program: fetching and building its files, starting it, talking to it, and
//! explaining why it failed.
//!
//! `launcher` leads from a program's description to a `connection`.

mod bridge;
mod command;
pub(crate) mod connection;
mod definitions;
mod diagnosis;
mod entry_point;
pub(crate) mod fault;
pub(crate) mod files;
pub(crate) mod launcher;
pub(crate) mod process;
pub(crate) mod python;
pub(crate) mod relay;
mod runtimes;
mod stderr_cause;
pub(crate) mod tcp;
pub(crate) mod toolchains;

pub use self::bridge::{Bridge, BridgeOutcome};
pub use self::files::{UnusableCache, check_cache};
#[doc(hidden)]
pub use self::python::identify as identify_python;
