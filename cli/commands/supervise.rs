//! The hidden `supervise`: the process that a worker puts above each brain.

use std::process::ExitCode;

use crate::Global;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> anyhow::Result<ExitCode> {
    matchfarm_worker::brains::supervise()?;
    Ok(ExitCode::SUCCESS)
}
