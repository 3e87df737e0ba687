//! The heading of all a tournament's pages: its facts, progress, downloads and tabs.

use matchfarm_core::records::Format;
use matchfarm_core::tournament::DEFAULT_LADDER;
use maud::{Markup, html};

use super::TournamentView;
use crate::links::{self, Section, StageWindow};
use crate::widgets::game_titles::game_title;
use crate::widgets::numbers::{count, local_time, timestamp};
use crate::widgets::progress::{progress_bar, state_badge};

impl TournamentView<'_> {
    /// `here` is the current section, or `None` on an exported list of games.
    pub(crate) fn heading(&self, here: Option<Section>, controls: Markup) -> Markup {
        let (summary, progress) = (self.summary, &self.summary.progress);
        html! {
            header.tournament #heading {
                div.heading {
                    h1 { bdi { (progress.name) } } (state_badge(progress))
                    div.actions { (controls) (self.downloads()) }
                }
                ul.facts {
                    li { (game_title(&progress.game)) }
                    li { (progress.format) }
                    li { (count(summary.brains.into(), "brain")) }
                    @if !summary.time.is_empty() { li { (summary.time) } }
                    @match summary.ladder.as_deref() {
                        None => li { "unrated" },
                        Some(DEFAULT_LADDER) => li { "rated" },
                        Some(ladder) => li { "rated on " bdi { (ladder) } },
                    }
                    li { (timestamp(progress.created_at_ms)) }
                    @if let Some(deadline) = progress.deadline_ms { li { "deadline " (local_time(deadline)) } }
                }
                (progress_bar(progress))
                (self.tabs(here))
            }
        }
    }

    fn tabs(&self, here: Option<Section>) -> Markup {
        let tab = |label: &str, link: String, is_here: bool| {
            html! { a data-key=(label) href=(link) aria-current=[is_here.then_some("page")] { (label) } }
        };
        let (id, stages) = (self.id(), self.summary.stages);
        let incidents = Section::Incidents { before: None };
        html! {
            nav.tabs aria-label="Tournament" {
                (tab("Standings", self.link(Section::HOME), matches!(here, Some(Section::Standings { .. }))))
                @if stages > 0 {
                    @let stage = if self.summary.has_ended() { 1 } else { stages };
                    (tab("Tables", self.link(Section::Stage(stage, StageWindow::FIRST)), matches!(here, Some(Section::Stage(..)))))
                }
                (tab("Games", self.links.games(id), here.is_none()))
                (tab("Incidents", self.link(incidents), matches!(here, Some(Section::Incidents { .. }))))
                @if !self.summary.has_ended() && self.links.is_served() {
                    a.minor href={ (links::tournament(id)) "/wall" } { "Wall" }
                }
            }
        }
    }

    fn downloads(&self) -> Markup {
        let home = links::tournament(self.id());
        html! {
            details.menu #downloads {
                summary.button { "Download" }
                ul {
                    @if self.links.is_served() {
                        li { a href={ (home) "/standings.csv" } download { "Standings as CSV" } }
                        li { a href={ (home) "/spreadsheet.csv" } download { "Standings for Excel" } }
                        li { a href={ "/api" (home) } { "Standings as JSON" } }
                        @for format in Format::fitting(&self.summary.progress.game) {
                            li { a href={ (home) "/export/" (format) } download { "Games as " (format.to_string().to_uppercase()) } }
                        }
                    } @else {
                        li { a href="standings.csv" download { "Standings as CSV" } }
                        @let format = self.exported_format();
                        li { a href={ "games." (format) } download { "Games as " (format.to_string().to_uppercase()) } }
                    }
                }
            }
        }
    }

    /// The format of an exported site's records: the game's first one that holds all games in one
    /// file.
    pub(crate) fn exported_format(&self) -> Format {
        let mut formats = Format::fitting(&self.summary.progress.game).into_iter();
        let whole = formats.find(|&format| format != Format::Psq);
        whole.unwrap_or(Format::Jsonl)
    }
}
