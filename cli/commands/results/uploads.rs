//! `matchfarm uploads`: saves a copy of each entrant's latest upload.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use matchfarm_client::entry_files::{self, Of, Which};
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, Cell, Rows, count, safe_line};
use matchfarm_client::report::standings::Standings;
use matchfarm_core::input::list::named;

use crate::Global;
use crate::commands::corrections::correct::ensure_knows_extras;
use crate::farm::{self, Need};
use crate::flags::{NamedTournament, TableFlags};

const COLUMNS: [&str; 7] = [
    "name",
    "folder",
    "label",
    "uploaded_at",
    "state",
    "late",
    "plays",
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: NamedTournament,
    /// A new or empty folder, which gets a folder for each entrant
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Save the upload that plays, even if a later one failed or was late
    #[arg(long)]
    playing: bool,
    /// Save the newest upload that was on time, even if it failed
    #[arg(long, conflicts_with = "playing")]
    on_time: bool,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let (format, out) = (args.table.format(global)?, &args.out);
    if out.is_file() || out.read_dir().is_ok_and(|mut it| it.next().is_some()) {
        return Err(bad_input(format!(
            "{} is in use; give a new or empty folder",
            out.display()
        )));
    }
    farm::with_client(global, Need::Read, async |client| {
        let tournament = &args.named.tournament;
        ensure_knows_extras(client, tournament, "`uploads`").await?;
        let progress = Standings::fetch(client, &**tournament).await?.progress;
        let of = match progress.uploads_of {
            Some(id) => Of::OpenTournament(id),
            None => Of::BareGame(&progress.game),
        };
        let which = match (args.playing, args.on_time) {
            (true, _) => Which::Playing,
            (_, true) => Which::NewestOnTime,
            _ => Which::Newest,
        };
        let uploads = entry_files::choose(client, of, which).await?;
        std::fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
        let (mut rows, mut status) = (Rows::new(format, COLUMNS), ExitCode::SUCCESS);
        let mark = |is: bool| Cell::from(is).shown_as(if is { "yes" } else { "" });
        for upload in uploads {
            let saved = upload.save(client, out).await;
            let entry = upload.entry;
            if let Err(error) = saved {
                output::warn(safe_line(&format!(
                    "the copy of {}'s upload is incomplete: {error:#}",
                    entry.entrant
                )));
                status = ExitCode::FAILURE;
            }
            rows.push([
                entry.entrant.into(),
                upload.folder.into(),
                entry.label.into(),
                Cell::moment(entry.uploaded_at_ms),
                entry.state.into(),
                mark(entry.late),
                mark(entry.current),
            ])?;
        }
        let saved = count(rows.finish()?, "upload");
        let source = match of {
            Of::BareGame(game) => {
                format!(" for the bare game {game}, since the tournament is not open,")
            }
            _ => String::new(),
        };
        output::note(safe_line(&format!(
            "Saved {saved}{source} in {}.",
            out.display()
        )));
        let remote = entry_files::dialled_in(client, of).await?;
        if !remote.is_empty() {
            output::warn(safe_line(&format!(
                "{} dialled in, so there are no files of what plays",
                named("entrant", &remote)
            )));
        }
        Ok(status)
    })
}
