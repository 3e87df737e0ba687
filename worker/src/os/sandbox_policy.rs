//! What the worker asks of a sandbox, whichever system provides it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How strictly the operator wants brains confined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SandboxMode {
    /// Use whatever the system offers.
    #[default]
    Auto,
    /// Refuse to start without the full sandbox, which on Linux is Landlock and seccomp.
    Require,
    Off,
}

/// What one program must be allowed beyond what every program is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SandboxNeeds {
    /// Its private folder, which is the only place where it may write.
    pub scratch: PathBuf,
    /// The one TCP port on which it may listen.
    pub port: Option<u16>,
    /// Whether it may connect to any Unix socket. Wine reaches its server that way.
    pub unix_sockets: bool,
    /// Folders of downloaded packages that a build may read.
    pub packages: Vec<PathBuf>,
    /// The course's packages. It may read them, though they are in the cache.
    pub installed: Option<PathBuf>,
    /// Whether it must stay on the cores on which it is started.
    pub is_held: bool,
}
