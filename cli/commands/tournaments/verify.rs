//! `matchfarm verify`: tests a tune's values against those at its start.

use std::process::ExitCode;

use matchfarm_client::output;
use matchfarm_client::report::standings::Standings;
use matchfarm_client::verification::Verification;
use matchfarm_core::limits::{MAX_GAMES, MAX_LEVEL};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_proto::Client;

use super::run::LocalPlay;
use crate::Global;
use crate::farm;
use crate::flags::{NamedTournament, TableFlags};
use crate::follow::{self, DashboardFlags, Ending, Follower, Start};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// sprt (default) with any bounds, or round-robin for a match of a fixed length
    #[arg(long, value_name = "SPEC", value_parser = Verification::parse_format)]
    format: Option<String>,
    /// The games to play [default: for sprt, no cap]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_GAMES)))]
    games: Option<u32>,
    /// The time control [default: the tune's]
    #[arg(long)]
    time: Option<TimeControl>,
    /// The level in the queue [default: the tune's]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(i32).range(i64::from(-MAX_LEVEL)..=i64::from(MAX_LEVEL)))]
    level: Option<i32>,
    /// Return as soon as the test is queued with a running coordinator
    #[arg(long, conflicts_with_all = ["web", "exit_by_verdict", "strict"])]
    detach: bool,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    local: LocalPlay,
    #[command(flatten)]
    dashboard: DashboardFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    farm::ensure_data(global)?;
    LocalPlay::warning(global)?
        .into_iter()
        .for_each(output::warn);
    let format = args.table.format(global)?;
    let verification = Verification {
        format: args.format,
        games: args.games,
        time: args.time,
        level: args.level,
    };
    args.ending
        .admit(verification.format.as_deref().unwrap_or("sprt"))?;
    let start = async |client: &Client| {
        let tune = Standings::fetch(client, &args.named.tournament).await?;
        verification.start(client, &tune.progress).await
    };
    if args.detach {
        return follow::detach(global, format, start);
    }
    let follower = Follower {
        global,
        need: args.local.need(),
        format,
        dialogue_folder: None,
        dashboard: args.dashboard.bind()?,
        ending: args.ending,
    };
    follower.follow(async |farm, _| Ok(Start::Follow(start(farm.client()).await?.into())))
}
