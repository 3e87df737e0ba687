//! A tournament's pages. The same code renders them for the server and for an exported site.

mod bracket;
pub(crate) mod controls;
pub(crate) mod downloads;
mod head_to_head;
mod heading;
mod incidents;
mod league;
mod settings;
mod sprt;
mod stage;
mod standings;
mod tuning;

use axum::extract::{Path, State};
use axum::response::Response;
use matchfarm_client::real_names::RealNames;
use matchfarm_core::tournament::formats;
use maud::{Markup, html};
use parking_lot::Mutex;
use serde::Deserialize;

use crate::error::{PageError, PageResult};
use crate::http::client_address::ClientAddress;
use crate::http::input::Query;
use crate::http::updates::{self, Updates};
use crate::links::{Links, Section, StageWindow};
use crate::reads::{Reads, Summary};
use crate::visitor::Visitor;
use crate::widgets::layout::Page;
use crate::widgets::numbers::{points, shared_points};

/// With at most this many brains, the first page also shows the latest stage's tables.
const SMALL_FIELD: u32 = 64;

/// Renders one tournament's pages for one visitor. Each file of this folder adds one part of them.
pub(crate) struct TournamentView<'a> {
    reads: &'a Reads,
    pub summary: &'a Summary,
    pub links: Links<'a>,
    visitor: &'a Visitor,
    /// The sections that have been linked to so far. An export follows them to find all its pages.
    linked: Mutex<Vec<Section>>,
}

impl<'a> TournamentView<'a> {
    pub(crate) fn new(
        reads: &'a Reads,
        summary: &'a Summary,
        links: Links<'a>,
        visitor: &'a Visitor,
    ) -> Self {
        Self {
            reads,
            summary,
            links,
            visitor,
            linked: Mutex::default(),
        }
    }

    pub(crate) fn take_linked(&self) -> Vec<Section> {
        std::mem::take(&mut self.linked.lock())
    }

    fn id(&self) -> u64 {
        self.summary.progress.id
    }

    /// In a game for one seat, brains never meet, so they have no points, wins or losses.
    fn has_opponents(&self) -> bool {
        self.summary.seats() != Some(1)
    }

    fn has_many_seats(&self) -> bool {
        self.summary.seats().is_some_and(|seats| seats > 2)
    }

    /// With more than two seats, a game's points need not be a multiple of a half.
    fn points(&self, value: f64) -> String {
        match self.has_many_seats() {
            true => shared_points(value),
            false => points(value),
        }
    }

    fn link(&self, section: Section) -> String {
        self.linked.lock().push(section);
        self.links.section(self.id(), section)
    }

    pub(crate) async fn section(&self, section: Section) -> PageResult<Markup> {
        let mut controls = html! {};
        let content = match section {
            Section::Standings { page } => {
                let standings = self.reads.standings(self.summary).await?;
                let progress = &self.summary.progress;
                controls = html! {
                    (controls::buttons(progress, &standings.rows, self.visitor))
                    (crate::pages::grades::table::link(progress, self.visitor))
                    (controls::uploads_link(progress, self.visitor))
                    (controls::open_for_play_link(progress, self.visitor))
                };
                let table = self.standings(&standings, page);
                let results = match page {
                    ..=1 => self.home(table).await?,
                    _ => table,
                };
                let gap = standings.head_to_head().map(head_to_head::card);
                let values = standings.progress.tuning.as_ref().filter(|_| page <= 1);
                let tuned = values.map(|it| tuning::card(&standings.progress, it));
                html! { (gap.or(tuned).unwrap_or_default()) (results) (self.settings(&standings.rows, page).await?) }
            }
            Section::Stage(stage, window) => self.stage(stage, window).await?,
            Section::Entrant(number) => self.entrant(number).await?,
            Section::Incidents { before } => self.incidents(before).await?,
        };
        Ok(html! { (self.heading(Some(section), controls)) (content) })
    }

    async fn home(&self, standings: Markup) -> PageResult<Markup> {
        let summary = self.summary;
        let has_bracket = formats::has_bracket(&summary.progress.format);
        let is_small = (3..=SMALL_FIELD).contains(&summary.brains);
        let has_tables = summary.stages > 0 && is_small && self.has_opponents();
        Ok(html! {
            @if let Some(sprt) = &summary.progress.sprt {
                (sprt::card(sprt, &self.reads.llr_curve(summary).await?.points))
            }
            @if has_bracket { (self.bracket(&self.reads.bracket(summary).await?.rounds)) }
            (standings)
            @if !summary.has_ended() && self.links.is_served() {
                section.card #wall data-keep { h2 { "Live boards" } (crate::pages::live_boards::wall(self.id())) }
            }
            @if has_tables && !has_bracket { (self.stage(summary.stages, StageWindow::FIRST).await?) }
            (self.latest_incidents().await?)
            (incidents::corrections(&self.reads.corrections(summary).await?))
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct TournamentPath {
    id: String,
    stage: Option<u32>,
    part: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Pages {
    page: Option<u32>,
    tables: Option<u32>,
    rows: Option<u32>,
    columns: Option<u32>,
    before: Option<u64>,
    number: Option<u32>,
}

fn section_at(path: &TournamentPath, pages: Pages) -> PageResult<Section> {
    let [page, tables, rows, columns] =
        [pages.page, pages.tables, pages.rows, pages.columns].map(|page| page.unwrap_or(1).max(1));
    let window = StageWindow {
        tables,
        rows,
        columns,
    };
    let before = pages.before;
    match (path.stage, path.part.as_deref()) {
        (Some(stage), _) => Ok(Section::Stage(stage, window)),
        (None, None) => Ok(Section::Standings { page }),
        (None, Some("incidents")) => Ok(Section::Incidents { before }),
        (None, Some("entrant")) => Ok(Section::Entrant(pages.number.unwrap_or(0))),
        (None, Some(_)) => Err(PageError::not_found("there is no such page")),
    }
}

async fn region(
    reads: &Reads,
    summary: &Summary,
    section: Section,
    visitor: &Visitor,
) -> PageResult<Markup> {
    let names = reads
        .real_names(Some(summary.progress.id.to_string()))
        .await?;
    let view = TournamentView::new(reads, summary, Links::WithRealNames(&names), visitor);
    let source = (!summary.has_ended()).then(|| format!("/updates{}", view.link(section)));
    Ok(updates::region(source, view.section(section).await?))
}

/// Tells an entrant its pseudonym. It is outside the region, which all entrants share.
async fn own_pseudonym(visitor: &Visitor, tournament: u64) -> PageResult<Markup> {
    let Ok(entrant) = visitor.entrant() else {
        return Ok(html! {});
    };
    let own = RealNames::fetch(&entrant.client, Some(tournament.to_string())).await?;
    Ok(html! {
        @for name in own.pseudonyms() {
            p.notice #own-pseudonym { "You play here as " strong { (Links::Served.brain(name)) } ". Only you and the organisers know that." }
        }
    })
}

pub(crate) async fn page(
    reads: Reads,
    Path(path): Path<TournamentPath>,
    Query(pages): Query<Pages>,
    visitor: Visitor,
) -> PageResult<Markup> {
    let summary = reads.summary(&path.id).await?;
    let section = section_at(&path, pages)?;
    let body = region(&reads, &summary, section, &visitor).await?;
    let body = html! { (own_pseudonym(&visitor, summary.progress.id).await?) (body) };
    let page = Page::of_results(&summary.progress.name, body).script("updates.js");
    let page = page.style("game.css").style("referee.css");
    Ok(page
        .script("live.js")
        .script("local-times.js")
        .render(&visitor))
}

pub(crate) async fn stream(
    State(updates): State<Updates>,
    reads: Reads,
    Path(path): Path<TournamentPath>,
    Query(pages): Query<Pages>,
    visitor: Visitor,
    address: ClientAddress,
) -> PageResult<Response> {
    let id = reads.summary(&path.id).await?.progress.id;
    let section = section_at(&path, pages)?;
    // The region depends only on the visitor's role, so all visitors with one role can share it.
    let topic = format!("{id} {section:?} {:?}", visitor.role());
    updates.stream(topic, address, move || {
        let (reads, visitor) = (reads.clone(), visitor.clone());
        async move { region(&reads, &reads.summary(id).await?, section, &visitor).await }
    })
}
