//! `matchfarm run`: plays a tournament and prints its standings.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use matchfarm_client::report::standings::Standings;
use matchfarm_client::report::{preview, progress};
use matchfarm_client::submission::RunsOn;
use matchfarm_client::tournament_file::{Loaded, PackedTournament, TournamentArgs};
use matchfarm_client::{output, upload};
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::v1::{self, CreateTournamentRequest, Origin, Progress};
use matchfarm_proto::{Client, required};

use crate::farm::{self, Need, admission};
use crate::flags::{TableFlags, WorkerFlags};
use crate::follow::{DashboardFlags, Ending, Follower, Start};
use crate::interrupts::INTERRUPTED;
use crate::{Global, folders, usage};

#[derive(clap::Args)]
pub struct Args {
    /// Return as soon as the tournament is queued with a running coordinator
    #[arg(long, conflicts_with_all = ["web", "exit_by_verdict", "strict"])]
    detach: bool,
    /// Check the tournament and show its draw, but store and play nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub(super) ending: Ending,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    pub(super) tournament: TournamentArgs,
    #[command(flatten)]
    local: LocalPlay,
    #[command(flatten)]
    dashboard: DashboardFlags,
}

// The flags for playing on this machine when no coordinator is running. A doc comment here would
// become help text.
#[derive(clap::Args)]
#[command(next_help_heading = "Without a coordinator")]
pub struct LocalPlay {
    /// Games to play at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroUsize>,
    #[command(flatten)]
    flags: WorkerFlags,
}

impl LocalPlay {
    pub fn need(&self) -> Need {
        Need::Play {
            slots: self.slots.map(NonZeroUsize::get),
            flags: self.flags.clone(),
        }
    }

    /// Makes these flags apply when a referee is asked for its seats.
    pub fn run_referees_here(&self, global: &Global) {
        farm::referees::install(&self.flags, global);
    }

    /// A warning that these flags have no effect, if any was typed and other workers will play the
    /// games.
    pub fn warning(global: &Global) -> anyhow::Result<Option<String>> {
        let players = if farm::has_standing_coordinator(global)? {
            "the running coordinator's workers play the games; give such flags to `matchfarm worker`"
        } else if folders::data_folder(global)?
            .running_coordinator()
            .is_some()
        {
            "another run on this data folder plays the games; let it end, or use another --data"
        } else {
            return Ok(None);
        };
        let flags = usage::typed_among::<Self>();
        let verb = if flags.len() == 1 { "has" } else { "have" };
        let warning = format!("{} {verb} no effect: {players}", flags.join(", "));
        Ok((!flags.is_empty()).then_some(warning))
    }
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let format = args.table.format(global)?;
    args.local.run_referees_here(global);
    let dialogue_folder = args.tournament.log_dialogue.clone();
    let runs_on = if args.detach || farm::has_standing_coordinator(global)? {
        RunsOn::Farm
    } else {
        let exe_runner = args.local.flags.exe_runner.is_some();
        RunsOn::ThisMachine { exe_runner }
    };
    // If the coordinator does not answer, the file is still read, so that its mistakes are
    // reported.
    let platforms = match runs_on {
        RunsOn::Farm => connected_platforms(global).unwrap_or_default(),
        RunsOn::ThisMachine { .. } => Vec::new(),
    };
    let Loaded {
        packed: PackedTournament {
            mut tournament,
            files,
        },
        mut extras,
        mut origin,
        is_self_play,
        ..
    } = args.tournament.load_with_origin(runs_on, platforms)?;
    for warning in (usage::lost_global_values().into_iter()).chain(LocalPlay::warning(global)?) {
        output::warn_ahead(&warning);
        origin.warnings.push(warning);
    }
    args.ending.admit(&tournament.format)?;
    // A 0.1.0 coordinator has no `repeat`. Fixed sides give each game its own opening there.
    if is_self_play
        && admission::is_too_old(global, &v1::Tournament::with_extras(&tournament, &extras))?
    {
        (extras.repeat, tournament.alternate) = (None, false);
        output::note("This coordinator is older, so the brains do not swap sides.");
    }
    if args.dry_run {
        return farm::with_client(global, Need::Read, async |client| {
            preview::print_with(client, &tournament, &extras, &origin, format).await?;
            Ok(ExitCode::SUCCESS)
        });
    }
    let message = v1::Tournament::with_extras(&tournament, &extras);
    if !files.is_empty() || tournament.entrants.is_some() || !extras.is_empty() {
        admission::check(global, &message)?;
    }
    if args.detach {
        return farm::with_client(global, Need::Detach, async |client| {
            upload::upload(client, &files).await?;
            let id = create(client, &tournament, message, origin).await?.id;
            Standings::fetch(client, id).await?.print_queued(format)?;
            let flag =
                dialogue_folder.map(|folder| format!(" --log-dialogue {}", folder.display()));
            let flag = flag.unwrap_or_default();
            output::note(format_args!("`matchfarm watch {id}{flag}` follows it."));
            Ok(ExitCode::SUCCESS)
        });
    }

    let follower = Follower {
        global,
        ending: args.ending,
        need: args.local.need(),
        format,
        dialogue_folder,
        dashboard: args.dashboard.bind()?,
    };
    follower.follow(async |farm, interrupts| {
        let uploading = upload::upload(farm.client(), &files);
        if interrupts.unless(uploading).await.transpose()?.is_none() {
            return Ok(Start::Exit(INTERRUPTED.into()));
        }
        // Not interruptible: once the tournament is stored, the user must learn its number.
        let created = create(farm.client(), &tournament, message, origin).await?;
        Ok(Start::Follow(created.into()))
    })
}

fn connected_platforms(global: &Global) -> anyhow::Result<Vec<String>> {
    farm::with_client(global, Need::Read, async |client| {
        upload::connected_platforms(client).await
    })
}

async fn create(
    client: &Client,
    tournament: &Tournament,
    message: v1::Tournament,
    origin: Origin,
) -> anyhow::Result<Progress> {
    let mut extras = message.extras.iter().flat_map(|it| it.brains.values());
    let has_commits = extras.any(|brain| brain.commit.is_some());
    let request = CreateTournamentRequest {
        tournament: Some(message),
        origin: Some(origin),
    };
    let response = client.admin().create_tournament(request).await?;
    let response = response.into_inner();
    let tournament = &preview::enrolled(tournament, response.enrolment)?;
    let created = required(response.progress, "progress")?;
    let (label, seed) = (progress::label(&created), created.seed);
    output::note(format_args!("Started {label} with seed {seed}."));
    output::note(preview::outline(tournament, &created) + ".");
    if formats::is_league(&created.format) {
        let id = created.id;
        output::note(format_args!(
            "A league never ends by itself; when idle, it waits for new versions. `matchfarm enter \
             {id} BRAIN` adds one, `matchfarm standings {id}` shows the table, and `matchfarm stop \
             {id}` ends it."
        ));
    }
    if created.uploads_of == Some(created.id) {
        output::note(format_args!(
            "Entrants upload at the dashboard's /entry?tournament={}.",
            created.id
        ));
    }
    if has_commits {
        output::note("Each worker first builds the commits that it lacks, which may take minutes.");
    }
    Ok(created)
}
