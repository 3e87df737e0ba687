//! `matchfarm show`: everything that defines a tournament.

use std::path::{Path, PathBuf};

use matchfarm_client::definition::{self, Definition, Sources};
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, safe_line};
use matchfarm_client::report::progress;
use matchfarm_client::rules_file;
use matchfarm_proto::v1::{
    GetSettingsRequest, GetSettingsResponse, GetSummaryRequest, GetTournamentRequest,
};
use matchfarm_proto::{Client, required};
use tonic::Code;

use crate::farm::{self, Need};
use crate::flags::TournamentOrNewest;
use crate::{Global, folders};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tournament: TournamentOrNewest,
    /// Print a tournament file that plays it again
    #[arg(long)]
    toml: bool,
    /// Write such a file into this folder, with copies of the stored programs and book
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let wants_file = args.toml || args.out.is_some();
    if wants_file && global.json {
        return Err(bad_input("a tournament file is TOML; leave out --json"));
    }
    let data = farm::local_data(global)?;
    farm::with_client(global, Need::Read, async |client| {
        let tournament = args.tournament.text();
        let request = GetSummaryRequest { tournament };
        let summary = client.browse().get_summary(request).await?.into_inner();
        let progress = required(summary.progress, "progress")?;
        let mut settings = settings(client, progress.id, wants_file).await?;
        if wants_file || progress.seats.is_some() {
            rules_file::fetch(client, &progress.game).await?;
        }
        let label = progress::label(&progress);
        if summary.corrections > 0 {
            let warning = format!(
                "{label} has been corrected, and these are its settings as they are now; \
                 `matchfarm audit {}` lists the changes",
                progress.id
            );
            output::warn(&warning);
            let origin = settings.origin.get_or_insert_default();
            origin.warnings.push(warning);
        }
        let definition = Definition::new(settings, progress.state())?;
        match wants_file {
            false if global.json => Ok(output::print_json(&definition.document())?),
            false => Ok(definition.print()?),
            true if definition.has_settings() => {
                write_file(&args, &definition, client, data.as_deref()).await
            }
            true => Err(bad_input(format!(
                "{label} holds games that the farm did not schedule, so no file can play it again; \
                 `matchfarm export {}` writes its games",
                progress.id
            ))),
        }
    })
}

/// Fetches the settings. With `in_full` this fails for anyone but an admin, since others get them
/// without the brains' commands.
async fn settings(client: &Client, id: u64, in_full: bool) -> anyhow::Result<GetSettingsResponse> {
    let tournament = id.to_string();
    let request = GetSettingsRequest {
        tournament: tournament.clone(),
    };
    let settings = match client.results().get_settings(request).await {
        Ok(response) if !in_full => return Ok(response.into_inner()),
        // A 0.1.0 coordinator has only `GetTournament`.
        Err(status) if status.code() == Code::Unimplemented => None,
        outcome => Some(outcome?.into_inner()),
    };
    let request = GetTournamentRequest {
        tournament,
        as_in_game: None,
    };
    let stored = client.admin().get_tournament(request).await?;
    Ok(settings.unwrap_or_else(|| GetSettingsResponse {
        id,
        tournament: stored.into_inner().tournament,
        ..GetSettingsResponse::default()
    }))
}

async fn write_file(
    args: &Args,
    definition: &Definition,
    client: &Client,
    data: Option<&Path>,
) -> anyhow::Result<()> {
    let sources = match &args.out {
        Some(folder) => write_folder(definition, client, data, folder).await?,
        None => Sources::find(definition, data)?,
    };
    for warning in &sources.warnings {
        output::warn(safe_line(warning));
    }
    if args.toml {
        output::print_line(definition.file(&sources).trim_end())?;
    }
    Ok(())
}

/// Returns absolute paths for the copies, since a file that `--toml` prints may be saved anywhere.
async fn write_folder(
    definition: &Definition,
    client: &Client,
    data: Option<&Path>,
    folder: &Path,
) -> anyhow::Result<Sources> {
    folders::warn_if_named_as_file(folder, "unlike --toml, what --out writes");
    let (file, sources) = definition::write_folder(definition, client, data, folder).await?;
    let file = file.display();
    output::note(format_args!(
        "Wrote {file}; `matchfarm run {file}` plays it."
    ));
    Ok(sources.within(&std::path::absolute(folder)?))
}
