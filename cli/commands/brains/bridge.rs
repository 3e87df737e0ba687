//! `matchfarm bridge`: puts a brain that uses standard input and output on a TCP port.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::note;
use matchfarm_worker::program::Bridge;

use super::tcp_server::serve_connections;
use crate::Global;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen, as in 127.0.0.1:8001. Whoever can connect can run the command
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// The brain and its arguments, started anew for each connection
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub(super) fn find_program(name: &str) -> anyhow::Result<PathBuf> {
    which::which(name).map_err(|_| {
        bad_input(match Path::new(name).is_file() {
            true if name.contains('/') => format!("{name:?} has no run bit; try chmod +x"),
            true => format!("{name:?} is not on the PATH; did you mean \"./{name}\"?"),
            false => format!("there is no program {name:?}"),
        })
    })
}

pub fn run(mut args: Args, _: &Global) -> anyhow::Result<()> {
    let program = find_program(&args.command.remove(0))?;
    let bridge = Bridge::new(program, args.command)?;
    serve_connections(&args.listen, |socket| {
        let remains = bridge.relay(socket)?;
        if !remains.log.is_empty() {
            note(remains.log.trim_end());
        }
        remains.failure.map_or(Ok(()), |how| Err(anyhow!(how)))
    })
}
