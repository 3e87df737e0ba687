//! The subcommands, a module each.

mod coordinator;
mod brain;
mod bridge;
pub mod export;
mod supervise;
mod worker;
mod judge;
mod perft;
mod rules;

use std::process::ExitCode;

use clap::Subcommand;

use crate::Global;

#[derive(Subcommand)]
pub enum Command {
    /// Schedule games for workers and keep the results
    Coordinator(coordinator::Args),
    /// Play games for a coordinator
    Worker(worker::Args),
    /// Run a built-in brain as a program of its own
    Brain(brain::Args),
    /// Put a pipe brain on a TCP port, with a process for each connection
    Bridge(bridge::Args),
    #[command(name = matchfarm_worker::brains::SUPERVISE_COMMAND, hide = true)]
    Supervise(supervise::Args),
    /// List the games and their options, or show one game
    Rules(rules::Args),
    /// Count a game's move sequences of a given length
    Perft(perft::Args),
    /// Referee lists of moves, given as JSON lines
    Judge(judge::Args),
}

impl Command {
    pub fn is_service(&self) -> bool {
        matches!(self, Self::Coordinator(_) | Self::Worker(_))
    }

    pub fn run(self, global: &Global) -> anyhow::Result<ExitCode> {
        match self {
            Self::Coordinator(args) => coordinator::run(args, global),
            Self::Worker(args) => worker::run(args, global),
            Self::Brain(args) => brain::run(args, global),
            Self::Bridge(args) => bridge::run(args, global),
            Self::Supervise(args) => supervise::run(args, global),
            Command::Rules(args) => rules::run(args, global),
            Command::Perft(args) => perft::run(args, global),
            Command::Judge(args) => judge::run(args, global),
        }
    }
}
