//! The clock that times a brain, and the measurements that excuse a brain when the machine made it
//! late.
//!
//! `stopwatch` is the clock. During a long wait its `load_monitor` finds out how long other
//! programs kept the brain from a core, from the system's counters (`load`) or by `sampling`.
//! Nothing is measured for a quick move.

mod load;
mod load_monitor;
mod relay_delay;
mod sampling;
mod stopwatch;
mod wall_clock;

pub(crate) use self::relay_delay::RelayDelay;
pub(crate) use self::stopwatch::{QUICK_MOVE, RunsOn, Stopwatch};
pub use self::wall_clock::WallClock;
