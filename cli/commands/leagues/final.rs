//! `matchfarm final`: starts an ordinary tournament between a league's current versions.

use std::process::ExitCode;

use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, count, safe_line};
use matchfarm_client::report::progress;
use matchfarm_client::tournament_file::random_seed;
use matchfarm_core::limits::MAX_GAMES;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::tournament::formats;
use matchfarm_proto::v1::{Progress, StartFinalRequest};
use matchfarm_proto::{Client, required};

use crate::Global;
use crate::commands::tournaments::run::LocalPlay;
use crate::farm;
use crate::flags::{NamedTournament, TableFlags};
use crate::follow::{self, DashboardFlags, Ending, Follower, Start};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// The final's format, such as swiss or knockout
    #[arg(long, value_name = "SPEC", default_value = "round-robin", value_parser = formats::canonical)]
    format: String,
    /// The games in each match [default: the format's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: Option<u32>,
    /// Order its table by points or by mean score [default: the game's way]
    #[arg(long, value_name = "WAY", value_parser = ["points", "score"])]
    rank_by: Option<String>,
    /// The time control [default: the league's]
    #[arg(long)]
    time: Option<TimeControl>,
    /// The final's name [default: the league's, followed by "final"]
    #[arg(long)]
    name: Option<String>,
    /// The seed of its draws and openings [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Whether it counts for the ladder [default: as for `run`]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    rated: Option<bool>,
    /// Return as soon as the final is queued with a running coordinator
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

async fn start(client: &Client, request: StartFinalRequest) -> anyhow::Result<Progress> {
    let response = client.admin().start_final(request).await?.into_inner();
    let started = required(response.progress, "progress")?;
    let (label, seed) = (progress::label(&started), started.seed);
    let brains = match response.latecomers {
        None => format!(
            "the league's {}",
            count(response.brains.into(), "current version")
        ),
        Some(new) => format!(
            "{}, {new} of them new",
            count(response.brains.into(), "brain")
        ),
    };
    output::note(format_args!(
        "Started {label} with seed {seed}, between {brains}."
    ));
    (response.warnings.iter()).for_each(|it| output::warn_ahead(&safe_line(it)));
    Ok(started)
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    farm::ensure_data(global)?;
    args.local.run_referees_here(global);
    LocalPlay::warning(global)?
        .into_iter()
        .for_each(output::warn);
    let format = args.table.format(global)?;
    args.ending.admit(&args.format)?;
    let spec = match &args.rank_by {
        Some(way) => formats::with_rank_by(&args.format, way).map_err(bad_input)?,
        None => args.format,
    };
    let request = StartFinalRequest {
        league: args.named.tournament,
        format: spec,
        name: args.name,
        games: args.games,
        time: args.time.map(|it| it.to_string()),
        seed: args.seed.unwrap_or_else(random_seed),
        rated: args.rated,
    };
    if args.detach {
        return follow::detach(global, format, async |client| start(client, request).await);
    }
    let follower = Follower {
        global,
        need: args.local.need(),
        format,
        dialogue_folder: None,
        dashboard: args.dashboard.bind()?,
        ending: args.ending,
    };
    follower.follow(async |farm, _| Ok(Start::Follow(start(farm.client(), request).await?.into())))
}
