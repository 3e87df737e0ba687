//! The subcommands, a module each.

pub mod export;
mod supervise;

use std::process::ExitCode;

use clap::Subcommand;

use crate::Global;

#[derive(Subcommand)]
pub enum Command {
    #[command(name = matchfarm_worker::brains::SUPERVISE_COMMAND, hide = true)]
    Supervise(supervise::Args),
}

impl Command {
    pub fn run(self, global: &Global) -> anyhow::Result<ExitCode> {
        match self {
            Self::Supervise(args) => supervise::run(args, global),
        }
    }
}
