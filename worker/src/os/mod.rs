//! The interface to the operating system. The rest of the worker uses only this and the portable
//! parts of `std`.
//!
//! The lists below are the whole interface. To support another system, add a module beside `linux`
//! that exports the same names, and choose it here as `system`. The choice is made at compile time,
//! so the interface adds nothing to the cost of a move.
//!
//! A system may lack a feature. It then says so through the interface: it never pins a game, counts
//! no waiting time, or names the gap in its sandbox's shortcomings.

mod launch;
#[cfg(target_os = "linux")]
mod linux;
mod load;
mod sandbox_policy;

#[cfg(target_os = "linux")]
use self::linux as system;
#[cfg(not(target_os = "linux"))]
compile_error!("the worker runs only on Linux");

// Plain data, which is the same on every system.
pub(crate) use self::launch::{
    CoreShare, Launch, MAX_PROCESSES, MAX_THREADS, Role, StartError, Termination,
};
pub(crate) use self::load::{Load, PageFaults, ThreadTimes};
pub use self::sandbox_policy::SandboxMode;
pub(crate) use self::sandbox_policy::SandboxNeeds;

// Starting a program with limits, then metering, freezing and ending all its processes.
pub(crate) use self::system::process_tree::{Pipes, ProcessTree, TreeHandle};
pub(crate) use self::system::signals::describe_kill;
pub use self::system::supervisor::{SUPERVISE_COMMAND, supervise};

// Confining a program.
pub(crate) use self::system::sandbox::{Confinement, Sandbox, readable_for_toolchains};

// Reading and writing a brain's pipes or socket, with timeouts.
pub(crate) use self::system::stream::{Direction, QUICK_READ_TIMEOUT, Stream};
pub(crate) use self::system::stream::{ReservedPort, enable_keepalive};

// A socket within this process, for a brain whose bytes are relayed.
#[doc(hidden)]
pub use self::system::stream::socket_pair;

// Keeping a game on one core.
pub(crate) use self::system::process_tree::affinity::{is_pinned, is_pinned_with, pin, unpin};

// Holding a brain to its cores, and finding one that takes more.
pub(crate) use self::system::process_tree::affinity::CoreClaim;
pub(crate) use self::system::process_tree::hogs::is_any_hogging;

// Clocks, and the processor time that programs get.
pub(crate) use self::system::clocks::{add_load, current_core, idle_times};
pub(crate) use self::system::clocks::{thread_cpu, thread_queued, uptime};

// Facts about the machine, and the limits that the worker was started under.
pub(crate) use self::system::machine::{HOME_VARIABLE, PROGRAM_FOLDERS, SHELL, TEMP_VARIABLE};
pub use self::system::machine::{cores, raise_descriptor_limit, soften_ulimits, ulimits_in_force};
pub(crate) use self::system::machine::{is_exhaustion, memory, platform, ulimit_behind};

// Preparing a prefix for Windows programs.
pub(crate) use self::system::wine::WineInstallation;

// Permissions, links and disks. Locking files needs nothing here, since `std` has it.
pub(crate) use self::system::files;
