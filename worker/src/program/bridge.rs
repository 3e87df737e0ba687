//! Relays between a TCP connection and a program that talks on its standard input and output.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use matchfarm_core::referee::player::Failure;

use super::diagnosis::exit_with;
use super::fault::cannot;
use super::process::Process;
use crate::os::{self, Launch, Role, Termination};

/// How long the program may keep running after the peer has stopped sending.
const GRACE: Duration = Duration::from_secs(1);
/// How long the peer may leave the program's output unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);

/// Runs the user's own command in their folder and environment, without a sandbox.
pub struct Bridge(Launch);

/// How a program's run for one connection ended.
pub struct BridgeOutcome {
    /// How it failed, if it did.
    pub failure: Option<String>,
    /// The end of its standard error.
    pub log: String,
}

/// Copies bytes as they come. The `dyn` keeps `io::copy` from using `splice`, which would keep the
/// pipe locked while it waits on the socket.
fn pump(from: &mut dyn Read, to: &mut dyn Write) {
    // An error means that one end has closed, which `relay` notices by itself.
    let _ = io::copy(from, to);
}

impl Bridge {
    pub fn new(program: PathBuf, arguments: Vec<String>) -> io::Result<Self> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Ok(Self(Launch {
            program,
            arguments,
            // This variable is left out because its URL holds a token.
            environment: (variables.filter(|(name, _)| name != "MATCHFARM_COORDINATOR")).collect(),
            folder: std::env::current_dir()?,
            role: Role::Piped,
            memory: os::memory(),
            cores: os::CoreShare::default(),
        }))
    }

    /// Starts the program and relays one connection. When either side ends, so does the other, and
    /// so does every process that the program started.
    pub fn relay(&self, socket: &TcpStream) -> Result<BridgeOutcome, Failure> {
        let broken = |error| cannot("relay a connection", error);
        let (mut process, pipes) = Process::start(&self.0, None)?;
        let (mut input, mut output) = pipes.into_blocking().map_err(broken)?;
        os::enable_keepalive(socket).map_err(broken)?;
        let limited = socket.set_write_timeout(Some(WRITE_TIMEOUT));
        limited.map_err(broken)?;
        thread::scope(|scope| {
            let inward = move || pump(&mut { socket }, &mut input);
            let outward = move || pump(&mut output, &mut { socket });
            let pumps = thread::Builder::new().spawn_scoped(scope, inward);
            let pumps = pumps.and_then(|_| thread::Builder::new().spawn_scoped(scope, outward));
            let outcome = match &pumps {
                Ok(_) => await_outcome(&mut process, socket),
                Err(error) => Err(broken(error.kind().into())),
            };
            drop(process);
            // The program's last output is sent before the connection is closed.
            let _ = pumps.map(|outward| outward.join());
            let _ = socket.shutdown(Shutdown::Both);
            outcome
        })
    }
}

/// Waits until the program or the peer is done.
fn await_outcome(process: &mut Process, socket: &TcpStream) -> Result<BridgeOutcome, Failure> {
    let waited = process.tree.wait_for_end_or_close(socket);
    waited.map_err(|error| cannot("wait for a program", error))?;
    let ending = process.termination(GRACE)?;
    let failed = ending.filter(|&ending| ending != Termination::Exited(0));
    let judge = |ending| match ending {
        // Its user sees the log. Advice on shipping files to a worker would mislead.
        Termination::Exited(status) => Ok(exit_with(status)),
        _ => process.judge(ending),
    };
    let failure = failed.map(judge).transpose()?;
    let log = process.log();
    Ok(BridgeOutcome { failure, log })
}
