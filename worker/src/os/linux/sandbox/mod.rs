//! The sandbox, which limits the files, sockets and processes that a brain can reach.
//!
//! The worker makes a [`Confinement`] for each program, and the supervisor's child applies it just
//! before it execs. It consists of `landlock_rules`, a `seccomp` filter and resource limits. The
//! `broker` decides the calls that fixed rules cannot.

mod broker;
mod graphics;
mod landlock_rules;
mod readable_paths;
mod seccomp;
mod self_contained;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use matchfarm_proto::NO_SANDBOX;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets};
use serde::{Deserialize, Serialize};

pub(crate) use self::broker::{Broker, SharedMemory};
pub(crate) use self::readable_paths::readable_for_toolchains;
use self::self_contained::is_self_contained;
use super::{cgroup, procfs};
use crate::os::launch::{MAX_FILE_SIZE, MAX_THREADS};
use crate::os::sandbox_policy::{SandboxMode, SandboxNeeds};

/// What this kernel offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Kernel {
    /// Landlock's ABI version; 0 without it.
    landlock: i32,
    seccomp: bool,
    /// Whether seccomp can hand calls to a [`Broker`].
    broker: bool,
}

impl Kernel {
    fn probe() -> Self {
        let seccomp = seccomp::is_supported();
        Self {
            landlock: landlock_rules::version(),
            seccomp,
            broker: seccomp && broker::is_supported(),
        }
    }

    fn guards_files(self) -> bool {
        self.landlock >= 1
    }

    fn guards_truncation(self) -> bool {
        self.landlock >= 3
    }

    fn guards_ports(self) -> bool {
        self.landlock >= 4
    }

    fn guards_signals(self) -> bool {
        self.landlock >= 6
    }

    fn lacks(self) -> Option<&'static str> {
        match (self.guards_files(), self.seccomp) {
            (true, true) => None,
            (true, false) => Some("seccomp"),
            (false, true) => Some("Landlock"),
            (false, false) => Some("Landlock and seccomp"),
        }
    }

    fn describe(self, has_cgroups: bool) -> String {
        let landlock = format!("landlock v{}", self.landlock);
        let join = |parts: &[(bool, &str)]| {
            let parts = parts.iter().filter(|(applies, _)| *applies);
            parts.map(|(_, text)| *text).collect::<Vec<_>>().join(", ")
        };
        let given = join(&[
            (self.guards_files(), &landlock),
            (self.seccomp, "seccomp"),
            (true, "rlimits"),
            (has_cgroups, "cgroup"),
        ]);
        let open = join(&[
            (!self.guards_files(), "files"),
            (!self.seccomp, "network"),
            (self.seccomp && !self.guards_ports(), "listening ports"),
            (!self.seccomp && !self.guards_signals(), "signals"),
        ]);
        match open.is_empty() {
            true => given,
            false => format!("{given} (not confined: {open})"),
        }
    }
}

/// A worker's policy for all its brains.
pub(crate) struct Sandbox {
    /// `None` when the sandbox is off.
    kernel: Option<Kernel>,
    cgroups: Option<PathBuf>,
    allow_read: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

impl Sandbox {
    /// If `mode` requires a full sandbox and the kernel has none, fails with the missing features.
    pub(crate) fn new(
        mode: SandboxMode,
        allow_read: Vec<PathBuf>,
        hidden: Vec<PathBuf>,
    ) -> Result<Self, &'static str> {
        let kernel = (mode != SandboxMode::Off).then(Kernel::probe);
        if let (SandboxMode::Require, Some(lack)) = (mode, kernel.and_then(Kernel::lacks)) {
            return Err(lack);
        }
        Ok(Self {
            kernel,
            cgroups: kernel.and_then(|_| cgroup::delegated()),
            allow_read,
            hidden,
        })
    }

    /// Sentences that say where this kernel's sandbox is weaker or stricter than it should be.
    pub(crate) fn shortcomings(&self) -> Vec<String> {
        let Some(kernel) = self.kernel else {
            return Vec::new();
        };
        let description = self.description();
        let weaker = (kernel.lacks())
            .map(|lack| format!("this kernel lacks {lack}; sandbox: {description}"));
        let stricter = (kernel.seccomp && !kernel.broker).then(|| {
            "seccomp's user notifications are not available here, so Python's multiprocessing \
             and other programs that need /dev/shm or Unix sockets fail in the sandbox"
                .to_owned()
        });
        weaker.into_iter().chain(stricter).collect()
    }

    pub(crate) fn description(&self) -> String {
        match self.kernel {
            Some(kernel) => kernel.describe(self.cgroups.is_some()),
            None => NO_SANDBOX.to_owned(),
        }
    }

    /// The confinement for `program`, or `None` if the sandbox is off. It may read `toolchains`,
    /// and the installation around each of `executables`, which are the program and its
    /// interpreters.
    pub(crate) fn confine(
        &self,
        program: &Path,
        toolchains: &[PathBuf],
        executables: &[PathBuf],
        needs: SandboxNeeds,
    ) -> Option<Confinement> {
        let kernel = self.kernel?;
        let (mut devices, allowed): (Vec<_>, Vec<_>) =
            (self.allow_read.iter().cloned()).partition(|path| readable_paths::is_device(path));
        devices.extend(graphics::companions(&devices));
        // A device's driver may need the broker even if the program itself does not.
        let is_self_contained = devices.is_empty() && is_self_contained(program);
        let mut readable = [
            toolchains,
            &allowed,
            &needs.packages,
            &graphics::readable(&devices),
        ]
        .concat();
        for executable in executables {
            readable.extend(readable_paths::installation(executable, &needs.scratch));
        }
        let mut readable = readable_paths::without(readable, &self.hidden);
        readable.extend(needs.installed.clone());
        Some(Confinement {
            kernel,
            readable,
            devices,
            needs,
            is_self_contained,
            cgroups: self.cgroups.clone(),
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Confinement {
    kernel: Kernel,
    readable: Vec<PathBuf>,
    /// Devices, such as a graphics card, that the operator has opened to brains.
    devices: Vec<PathBuf>,
    needs: SandboxNeeds,
    /// Whether Landlock can judge all its file calls without the broker.
    is_self_contained: bool,
    /// The worker's cgroup, below which the program gets one of its own.
    pub cgroups: Option<PathBuf>,
}

impl Confinement {
    /// The broker for the listener that [`Self::apply`] returns, if this kernel allows one.
    pub(crate) fn broker(&self) -> Option<Broker> {
        let broker = || Broker::new(self.needs.scratch.clone(), self.devices.clone());
        self.kernel.broker.then(broker)
    }

    /// Confines this process and its descendants permanently. If it returns a listener, calls that
    /// go to the broker block until a broker serves that listener.
    pub(crate) fn apply(&self) -> io::Result<Option<OwnedFd>> {
        limit_resources(self.needs.is_held)?;
        rustix::thread::set_no_new_privs(true)?;
        if self.kernel.guards_files() {
            landlock_rules::enforce(self).map_err(io::Error::other)?;
        }
        drop_capabilities()?;
        match self.kernel.seccomp {
            true => seccomp::enforce(self.kernel, &self.needs, self.is_self_contained),
            false => Ok(None),
        }
    }
}

fn limit_resources(is_held: bool) -> io::Result<()> {
    let lower = |resource, limit: u64| {
        let old = getrlimit(resource).current;
        let current = Some(old.map_or(limit, |old| old.min(limit)));
        let maximum = current;
        setrlimit(resource, Rlimit { current, maximum })
    };
    lower(Resource::Core, 0)?;
    lower(Resource::Fsize, MAX_FILE_SIZE)?;
    if is_held {
        // Some accounts may raise their priority.
        lower(Resource::Nice, 0)?;
        lower(Resource::Rtprio, 0)?;
    }
    // This limit counts all of the user's threads, so it cannot serve as one brain's limit. It only
    // keeps a fork bomb from filling the machine before the supervisor's next check.
    if let Some(threads) = procfs::threads_on_machine() {
        lower(Resource::Nproc, threads + 8 * MAX_THREADS)?;
    }
    Ok(())
}

/// Drops every capability, so that a worker that runs as root gives none to a brain.
fn drop_capabilities() -> io::Result<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(rustix::thread::set_capabilities(None, none)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_description_says_what_a_kernel_leaves_open() {
        for (landlock, seccomp, description, lacks) in [
            (6, true, "landlock v6, seccomp, rlimits", None),
            (
                1,
                true,
                "landlock v1, seccomp, rlimits (not confined: listening ports)",
                None,
            ),
            (
                0,
                true,
                "seccomp, rlimits (not confined: files, listening ports)",
                Some("Landlock"),
            ),
            (
                0,
                false,
                "rlimits (not confined: files, network, signals)",
                Some("Landlock and seccomp"),
            ),
        ] {
            let broker = seccomp;
            let kernel = Kernel {
                landlock,
                seccomp,
                broker,
            };
            assert_eq!(kernel.describe(false), description);
            assert_eq!(kernel.lacks(), lacks);
        }
    }
}
