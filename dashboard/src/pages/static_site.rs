//! Exports a tournament that has ended, or a league as it stands, as a static site, which needs no server.
//!
//! All pages are in one folder, so the same relative link works from each of them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, anyhow};
use matchfarm_client::definition::record_settings;
use matchfarm_client::error::bad_input;
use matchfarm_client::report::games::Exported;
use matchfarm_client::report::progress::label;
use matchfarm_client::report::standings::write_csv;
use matchfarm_client::rules_file;
use matchfarm_core::tournament::formats;
use matchfarm_proto::Client;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::{ListGamesRequest, StoredGame};
use maud::{Markup, html};

use super::replay;
use super::results::archive;
use super::tournament::TournamentView;
use crate::assets::ASSETS;
use crate::error::PageError;
use crate::links::{self, Links, Meeting, Section, games_file};
use crate::reads::Reads;
use crate::visitor::Visitor;
use crate::widgets::layout::{GENERATOR, Page};
use crate::widgets::tables::pager;

const GAMES_A_PAGE: usize = 200;
const USED_ASSETS: [&str; 7] = [
    "board.css",
    "game.css",
    "icon.svg",
    "referee.css",
    "replay.js",
    "results.css",
    "site.css",
];

fn failure(error: PageError) -> anyhow::Error {
    match error.status.is_client_error() {
        true => bad_input(error.message),
        false => anyhow!(error.message),
    }
}

/// Writes the public pages of a tournament into `folder`, and returns the number of games.
pub async fn export_site(client: &Client, tournament: &str, folder: &Path) -> anyhow::Result<u64> {
    let reads = Reads::without_pauses(client.clone());
    let summary = reads.summary(tournament).await.map_err(failure)?;
    if !summary.has_ended() && !formats::is_league(&summary.progress.format) {
        let (label, state) = (label(&summary.progress), &summary.progress.state);
        return Err(bad_input(format!(
            "{label} is {state}, and a site is made of one that is finished or stopped"
        )));
    }
    let folder = Folder::open(folder)?;
    let (visitor, none) = (Visitor::default(), HashMap::new());
    let view =
        |meetings| TournamentView::new(&reads, &summary, Links::Exported(meetings), &visitor);
    let (games, meetings) = write_games(client, &view(&none), &folder).await?;

    let standings = reads.standings(&summary).await.map_err(failure)?;
    let mut csv = Vec::new();
    write_csv(&mut csv, &standings.rows)?;
    folder.write("standings.csv", csv)?;

    let view = view(&meetings);
    let (mut waiting, mut known) = (vec![Section::HOME], HashSet::from([Section::HOME]));
    while let Some(section) = waiting.pop() {
        let body = view.section(section).await.map_err(failure)?;
        let page = Page::of_results(&summary.progress.name, body);
        folder.write_page(&section.file_name(), page)?;
        let linked = view.take_linked().into_iter();
        waiting.extend(linked.filter(|&it| known.insert(it)));
    }
    Ok(games)
}

/// Writes the replays, the list of games and the file of records. Returns the number of games, and
/// where each meeting begins in the list.
async fn write_games(
    client: &Client,
    view: &TournamentView<'_>,
    folder: &Folder<'_>,
) -> anyhow::Result<(u64, HashMap<Meeting, (u32, u64)>)> {
    let request = ListGamesRequest {
        tournament: view.summary.progress.id.to_string(),
        ..ListGamesRequest::default()
    };
    let mut batches = client.results().list_games(request).await?.into_inner();
    let settings = record_settings::fetch(client, view.summary.progress.id).await?;
    let format = view.exported_format();
    let file = format!("games.{format}");
    let cannot_write = || folder.cannot_write(&file);
    let records = File::create(folder.0.join(&file)).with_context(cannot_write)?;
    let mut records = BufWriter::new(records);
    let write_list = |page: u32, games: &[StoredGame], has_more: bool| {
        let body = list(view, page, games, has_more);
        let title = &view.summary.progress.name;
        folder.write_page(&games_file(page), Page::of_results(title, body))
    };

    let (mut meetings, mut listed, mut page, mut count) = (HashMap::new(), Vec::new(), 1, 0);
    while let Some(batch) = batches.message().await? {
        for mut stored in batch.games {
            if listed.len() == GAMES_A_PAGE {
                write_list(page, &std::mem::take(&mut listed), true)?;
                page += 1;
            }
            stored.redact();
            rules_file::fetch(client, &stored.game).await?;
            let cannot_export = || format!("cannot export game {}", stored.id);
            let replay = replay::view(&stored, None, view.links).with_context(cannot_export)?;
            folder.write_page(&view.links.game(stored.id), replay)?;
            let exported = Exported::try_from(stored.clone())?;
            let record = exported.write(format, settings.as_ref(), count == 0);
            let record = record.with_context(cannot_export)?;
            (records.write_all(record.as_bytes())).with_context(cannot_write)?;

            let stage = stored.key.map_or(1, |key| key.stage);
            let brains = replay::brains(&stored);
            for (seat, brain) in brains.iter().enumerate() {
                for other in &brains[..seat] {
                    let meeting = links::meeting(stage, [brain, other]);
                    meetings.entry(meeting).or_insert((page, stored.id));
                }
            }
            // The list needs only the result, and a replay may be large.
            if let Some(game) = (stored.played.as_mut()).and_then(|it| it.referee_game.as_mut()) {
                (game.answers, game.frames) = Default::default();
            }
            listed.push(stored);
            count += 1;
        }
    }
    records.flush().with_context(cannot_write)?;
    write_list(page, &listed, false)?;
    Ok((count, meetings))
}

fn list(view: &TournamentView<'_>, page: u32, games: &[StoredGame], has_more: bool) -> Markup {
    let steps = [
        ("Previous", (page > 1).then(|| games_file(page - 1))),
        ("Next", has_more.then(|| games_file(page + 1))),
    ];
    html! {
        (view.heading(None, html! {}))
        section.card {
            @if games.is_empty() { p.empty { "No games were played." } }
            @else { (archive::table(games, view.links)) }
            (pager(&format!("Page {page}"), steps))
        }
    }
}

struct Folder<'a>(&'a Path);

impl<'a> Folder<'a> {
    /// Creates the folder and its assets. It overwrites an earlier export, but refuses any other
    /// site.
    fn open(path: &'a Path) -> anyhow::Result<Self> {
        let front = path.join(Section::HOME.file_name());
        if fs::read(&front).is_ok_and(|page| !String::from_utf8_lossy(&page).contains(GENERATOR)) {
            let front = front.display();
            let message = format!("{front} belongs to another site; give --out a new folder");
            return Err(bad_input(message));
        }
        if path.is_file() {
            let message = format!("{} is a file, and a site needs a folder", path.display());
            return Err(bad_input(message));
        }
        let folder = Self(path);
        fs::create_dir_all(path.join("assets")).with_context(|| folder.cannot_write("assets"))?;
        for (name, contents) in ASSETS.iter().filter(|it| USED_ASSETS.contains(&it.0)) {
            folder.write(&format!("assets/{name}"), contents)?;
        }
        Ok(folder)
    }

    fn cannot_write(&self, name: &str) -> String {
        format!("cannot write to {}", self.0.join(name).display())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
        fs::write(self.0.join(name), contents).with_context(|| self.cannot_write(name))
    }

    fn write_page(&self, name: &str, page: Page) -> anyhow::Result<()> {
        self.write(name, page.render_exported().0)
    }
}
