//! `matchfarm export`: writes a tournament's games as records for other programs, or as a static
//! site.

mod name;
mod positions;
mod selection;
mod target;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use matchfarm_client::definition::record_settings;
use matchfarm_client::error::bad_input;
use matchfarm_client::report::games::{Exported, referee_game};
use matchfarm_client::{output, rules_file};
use matchfarm_core::input::suggest::hint;
use matchfarm_core::records::{Format, PositionFormat, Settings};
use matchfarm_proto::v1::{ListGamesRequest, StoredGame};
use strum::VariantNames;

use self::name::OutName;
use self::selection::Selection;
use self::target::{ExportTarget, TargetFiles};
use crate::farm::{self, Need};
use crate::flags::game_filter::GameFilterFlags;
use crate::{Global, folders};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: GameFilterFlags,
    /// Only those with this winner: first, second or draw; with --brain also win or loss
    #[arg(long)]
    result: Option<String>,
    /// Only the game with this id, which `games` shows
    #[arg(long, value_name = "ID",
        conflicts_with_all = ["tournament", "all", "brain", "opponent", "reason", "worker", "result"])]
    game: Option<u64>,
    /// jsonl, pgn, sgf, psq, pdn, epd for last positions, samples for training, or html for a static
    /// site [default: the extension of --out, or the game's usual one]
    #[arg(long, value_parser = ExportFormat::parse)]
    format: Option<ExportFormat>,
    /// A file, or a folder to fill with a file a game. A new path is a folder if it ends with / or
    /// has no extension. A name that ends in .gz, .bz2, .xz, .zst, .zip or .tar is packed so
    /// [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum ExportFormat {
    Records(Format),
    Positions(PositionFormat),
    Site,
}

impl ExportFormat {
    const SITE: &str = "html";

    fn names() -> Vec<&'static str> {
        [Format::VARIANTS, PositionFormat::VARIANTS, &[Self::SITE]].concat()
    }

    fn parse(name: &str) -> Result<Self, String> {
        if name.trim().eq_ignore_ascii_case(Self::SITE) {
            return Ok(Self::Site);
        }
        if let Ok(format) = name.trim().parse() {
            return Ok(Self::Positions(format));
        }
        name.trim().parse().map(Self::Records).map_err(|_| {
            let hint = hint(name, &Self::names());
            format!("there is no format {name:?}; {hint}")
        })
    }
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let path = args.out.as_deref().filter(|&path| path != "-");
    let out = path.map(OutName::new);
    let out = out.as_ref();
    let request = args.filter.request(args.result.clone());
    let named = out
        .and_then(OutName::position_format)
        .map(ExportFormat::Positions);
    let asked = match args.format.or(named) {
        Some(ExportFormat::Site) if args.game.is_some() => {
            return Err(bad_input(
                "a site holds the whole of one tournament, so it takes no --game",
            ));
        }
        Some(ExportFormat::Positions(format)) => {
            return positions::export(format, request, args.game, out, global);
        }
        Some(ExportFormat::Site) => return export_site(request, out, global),
        Some(ExportFormat::Records(format)) => Some(format),
        None => None,
    };
    let chosen = match out {
        Some(out) => out.format(asked)?,
        None => asked,
    };
    let chosen = chosen.or(global.json.then_some(Format::Jsonl));
    if global.json && chosen != Some(Format::Jsonl) {
        if out.is_none() {
            return Err(bad_input("--json prints jsonl; give either it or --format"));
        }
        output::warn(
            "--json has no effect here; for JSON lines, give --out a name that ends in .jsonl",
        );
    }
    farm::with_client(global, Need::Read, async |client| {
        let mut selection = Selection::open(client, request, args.game).await?;
        let format = if let Some(game) = selection.spec.clone() {
            asked
                .map_or(Ok(()), |asked| asked.admit(&game))
                .map_err(bad_input)?;
            let format = chosen.unwrap_or_else(|| Format::usual(&game));
            format.admit(&game).map_err(|why| match (out, asked) {
                (Some(out), Some(asked)) => out.refuse(format_args!(
                    "its name says {format}, which cannot hold {game} games; end it in .{asked}"
                )),
                _ => bad_input(why),
            })?;
            format
        } else {
            chosen.unwrap_or(Format::Jsonl)
        };
        if let Some(out) = out {
            out.warn_of_difference(asked, format);
        }
        let mut export = Export::open(out, format)?;
        let mut settings = HashMap::new();
        while let Some(games) = selection.next_batch().await? {
            for stored in games {
                rules_file::fetch(client, &stored.game).await?;
                let id = stored.tournament_id;
                let settings = match settings.entry(id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place.insert(record_settings::fetch(client, id).await?),
                };
                export.add(stored, settings.as_ref())?;
            }
        }
        export.finish()
    })
}

fn export_site(
    mut request: ListGamesRequest,
    out: Option<&OutName>,
    global: &Global,
) -> anyhow::Result<()> {
    let out = out.ok_or_else(|| bad_input("a site is a folder of pages; name it with --out"))?;
    let tournament = std::mem::take(&mut request.tournament);
    if request != ListGamesRequest::default() {
        return Err(bad_input(
            "a site holds the whole of one tournament, so it takes neither --all nor a filter",
        ));
    }
    if global.json {
        output::warn("--json has no effect on a site; for JSON lines, give --format jsonl");
    }
    let packing = out.packing.filter(|packing| packing.holds_many_files());
    if packing.is_none() {
        folders::warn_if_named_as_file(out.path, "a site");
    }
    farm::with_client(global, Need::Read, async |client| {
        let archive = packing.map(|_| ExportTarget::open(Some(out), false));
        let archive = archive.transpose()?;
        let staging = archive.as_ref().and_then(ExportTarget::folder);
        let folder = staging.unwrap_or(out.path);
        let games = matchfarm_dashboard::export_site(client, &tournament, folder).await?;
        let front = match archive {
            Some(archive) => {
                archive.finish(Some(out))?;
                format!("index.html after unpacking {}", out.path.display())
            }
            None => out.path.join("index.html").display().to_string(),
        };
        let games = output::count(games, "game");
        output::note(format_args!("Wrote a site with {games}. Open {front}."));
        Ok(())
    })
}

/// An export under way.
struct Export<'a> {
    /// `None` for standard output.
    out: Option<&'a OutName<'a>>,
    target: ExportTarget,
    format: Format,
    games: u64,
    /// The games that came without their seed, answers and frames.
    withheld: u64,
    /// Whether a league's game had a brain's second or later version.
    has_versions: bool,
    /// The specs whose rules have already been written.
    specs: HashSet<String>,
}

impl<'a> Export<'a> {
    fn open(out: Option<&'a OutName>, format: Format) -> anyhow::Result<Self> {
        let is_one_file = out.is_none_or(|out| out.is_one_file(format));
        Ok(Self {
            out,
            target: ExportTarget::open(out, is_one_file)?,
            format,
            games: 0,
            withheld: 0,
            has_versions: false,
            specs: HashSet::new(),
        })
    }

    fn add(&mut self, stored: StoredGame, settings: Option<&Settings>) -> anyhow::Result<()> {
        self.format.admit(&stored.game).map_err(bad_input)?;
        self.withheld += u64::from(referee_game(&stored).is_some_and(|game| game.withheld));
        self.has_versions |= stored.versions.iter().any(|&version| version > 1);
        self.games += 1;
        let stands_alone = self.target.folder().is_some();
        if self.format == Format::Psq && self.games == 2 && !stands_alone {
            let advice = "a PSQ file holds one game, so give --out a folder or a .zip";
            if !self.target.is_stream() {
                return Err(bad_input(advice));
            }
            output::warn(format!("{advice}; here they follow each other"));
        }
        let with_rules = self.specs.insert(stored.game.clone()) || stands_alone;
        let (id, game) = (stored.id, Exported::try_from(stored)?);
        let text = game.write(self.format, settings, with_rules);
        let text = text.with_context(|| format!("cannot export game {id}"))?;
        let written = match &mut self.target.contents {
            TargetFiles::One(output) => output.write_all(text.as_bytes()),
            TargetFiles::Many(folder) => {
                std::fs::write(folder.join(game.file_name(self.games, self.format)), text)
            }
        };
        written.with_context(|| target::cannot_write(self.out))
    }

    fn finish(self) -> anyhow::Result<()> {
        self.target.finish(self.out)?;
        if self.withheld > 0 {
            output::warn(format_args!(
                "the seed, answers and frames of {} are left out, since only admins see them \
                 until the tournament ends",
                output::count(self.withheld, "game")
            ));
        }
        if self.has_versions {
            output::warn(
                "the records do not say which version of a league's brain played, so `rate` and \
                 `import` take all versions of a name as one brain",
            );
        }
        let games = output::count(self.games, "game");
        match self.out {
            Some(out) => output::note(format_args!("Wrote {games} to {}.", out.path.display())),
            None if self.games == 0 => output::note("No games found."),
            None => {}
        }
        Ok(())
    }
}
