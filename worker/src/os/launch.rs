//! How to start a program, its limits, and the ways in which it can fail to start or come to an
//! end.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

// The fixed limits on one brain. Its memory cap is not here, because each tournament sets that.

/// Processes at once.
pub(crate) const MAX_PROCESSES: usize = 128;
/// Threads at once, in all its processes together.
pub(crate) const MAX_THREADS: u64 = 2048;
/// The largest file that it may write in the sandbox.
pub(crate) const MAX_FILE_SIZE: u64 = 4 << 30;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// All of its variables. It inherits none.
    pub environment: BTreeMap<String, String>,
    /// Its working folder.
    pub folder: PathBuf,
    pub role: Role,
    /// The memory cap in bytes, for the program and its descendants together.
    pub memory: u64,
    pub cores: CoreShare,
}

/// A program's part of the processor.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CoreShare {
    /// How many busy threads it has declared. 0 for a program that is no brain.
    pub threads: usize,
    /// The cores to which it is held. Empty if it may use any.
    pub held_to: Vec<usize>,
}

/// Decides which of a program's outputs go to its log. Standard error always does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// It talks on its standard input and output.
    Piped,
    /// It talks on a TCP port, so its standard output is logged.
    Listener,
    /// Both outputs are logged. The log keeps its beginning too, where the first error is.
    Build,
    /// Both outputs are logged, since engines print their totals on either.
    Bench,
}

pub(crate) enum StartError {
    /// The system would not run this program.
    Refused(io::Error),
    /// The disk of the working folder allows no program to run.
    NoExec,
    /// The machine could not start a process or set up the sandbox.
    Machine(io::Error),
    /// Whatever supervises the program stopped answering.
    SupervisorLost(io::Error),
}

/// How a program ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Termination {
    Exited(i32),
    /// It crashed or was killed. The code is the system's own, which `describe_kill` puts in words.
    Killed(i32),
    TooMuchMemory {
        used: u64,
    },
    TooManyProcesses,
    TooManyThreads,
    /// All of the worker's processes were told to terminate, as when the machine shuts down.
    WorkerStopped,
}
