//! What this machine can offer to brains, and where it keeps its programs.

mod ulimits;

use std::io;
use std::num::NonZero;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::CpuSet;

pub(crate) use self::ulimits::ulimit_behind;
pub use self::ulimits::{soften_ulimits, ulimits_in_force};
use super::cgroup;

/// Folders in which programs are usually installed. They are searched after the worker's own PATH,
/// which is short under a service manager.
pub(crate) const PROGRAM_FOLDERS: [&str; 5] = [
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
    "/usr/local/games",
    "/usr/games",
];
/// The program that runs a command line, and the flag that goes before the line.
pub(crate) const SHELL: [&str; 2] = ["/bin/sh", "-c"];
pub(crate) const HOME_VARIABLE: &str = "HOME";
pub(crate) const TEMP_VARIABLE: &str = "TMPDIR";

/// The name by which shipped binaries are matched to workers, such as `linux-x86_64`.
pub(crate) fn platform() -> String {
    format!("linux-{}", std::env::consts::ARCH)
}

/// The number of cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub(super) fn core_set(cores: &[usize]) -> CpuSet {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    set
}

/// Raises the limit on open files as far as is allowed, and returns it.
pub fn raise_descriptor_limit() -> u64 {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    let current = maximum;
    // If this is refused, the old limit is what there is to work with.
    let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// The machine's memory, or as much of it as a container or batch queue allows this process.
pub(crate) fn memory() -> u64 {
    let system = rustix::system::sysinfo();
    let installed = u128::from(system.totalram) * u128::from(system.mem_unit);
    let installed = u64::try_from(installed).unwrap_or(u64::MAX);
    installed.min(cgroup::memory_limit().unwrap_or(u64::MAX))
}

/// Whether the machine ran out of something, which is never a brain's fault.
pub(crate) fn is_exhaustion(error: &io::Error) -> bool {
    const EXHAUSTED: [Errno; 8] = [
        Errno::MFILE,
        Errno::NFILE,
        Errno::NOMEM,
        Errno::NOBUFS,
        Errno::AGAIN,
        Errno::NOSPC,
        Errno::DQUOT,
        Errno::IO,
    ];
    Errno::from_io_error(error).is_some_and(|errno| EXHAUSTED.contains(&errno))
}

/// Takes a lock that every process on this machine sees, by binding an abstract socket name. The
/// kernel releases it when the socket closes, even if the worker is killed.
pub(super) fn claim(name: &str) -> io::Result<UnixDatagram> {
    UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(name)?)
}
