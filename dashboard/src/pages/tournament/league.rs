//! The page of one entrant of a league: its rank, its rating over time, its versions and its losses.

use matchfarm_proto::required;
use matchfarm_proto::v1::{RatingPoint, Standing};
use maud::{Markup, html};

use super::TournamentView;
use super::standings::games;
use crate::error::PageResult;
use crate::links::{Search, Section};
use crate::pages::results::archive;
use crate::widgets::numbers::{count, decimal, number, timestamp};
use crate::widgets::plot::{Plot, Tone};
use crate::widgets::tables::scrolling;

fn elo(row: &Standing) -> Markup {
    html! {
        @if let Some((elo, error)) = row.elo.zip(row.elo_error) {
            (decimal(elo, 0))
            span.margin { @if row.anchored { " (anchor)" } @else { " ±" (format!("{error:.0}")) } }
        }
    }
}

/// The versions follow each other along an axis of the entrant's games. Each line ends at its
/// version's present rating.
fn history(versions: &[&Standing], points: &[RatingPoint]) -> Plot {
    let mut plot = Plot::new("Elo by games played, with a line for each version");
    let mut earlier_games = 0;
    for row in versions {
        let own = points
            .iter()
            .filter(|it| it.version == row.version && it.games < games(row));
        let past = own.map(|it| (it.games, it.elo, it.elo_error));
        let now = (row.elo.zip(row.elo_error)).map(|(elo, error)| (games(row), elo, error));
        let shifted = |(games, elo, error)| ((earlier_games + games) as f64, elo, error);
        let own = Vec::from_iter(past.chain(now).map(shifted));
        let tone = if row.rank > 0 {
            Tone::Accent
        } else {
            Tone::Second
        };
        plot = plot
            .band(
                tone,
                own.iter()
                    .map(|&(x, elo, error)| (x, elo - error, elo + error)),
            )
            .line(tone, own.iter().map(|&(x, elo, _)| (x, elo)));
        earlier_games += games(row);
    }
    plot.x_range(0.0, earlier_games as f64)
}

impl TournamentView<'_> {
    /// A row's name, linked to its entrant's page, and its version.
    pub(super) fn entrant_link(&self, row: &Standing) -> Markup {
        let link = self.link(Section::Entrant(row.entrant_number));
        html! {
            a.name href=(link) title=(row.brain) { bdi { (row.brain) } }
            " " span.muted title={ "Version " (row.version) } { "v" (row.version) }
            (self.links.real_name(&row.brain))
        }
    }

    pub(super) async fn entrant(&self, entrant_number: u32) -> PageResult<Markup> {
        let entrant = self
            .reads
            .league_entrant(self.summary, entrant_number)
            .await?;
        let row = required(entrant.standing.as_ref(), "standing")?;
        let versions = Vec::from_iter(row.versions.iter().chain([row]));
        let plot = history(&versions, &entrant.history);
        let all_losses = Search {
            tournament: Some(self.id().to_string()),
            brain: Some(row.brain.clone()),
            result: Some("loss".to_owned()),
            ..Search::default()
        };
        Ok(html! {
            section.card #entrant {
                h2 { (self.links.brain(&row.brain)) }
                ul.facts {
                    li { @if row.withdrawn { "Withdrawn" } @else { "Rank " b { (row.rank) } " of " (entrant.field_size) } }
                    li { "version " (row.version) }
                    @if row.elo.is_some() { li { "Elo " (elo(row)) } }
                    li { (count(games(row), "game")) }
                }
                @if !plot.is_empty() {
                    (plot.svg())
                    p.caption { "Elo and its 95% interval, by games played. Each version has a line of its own." }
                }
            }
            section.card #versions {
                h2 { "Versions" }
                (scrolling("Versions", self.versions(&versions, &entrant.history)))
            }
            @if self.has_opponents() {
                section.card #losses {
                    h2 { "Latest losses" }
                    @if entrant.losses.is_empty() { p.empty { "This version has lost no game." } }
                    @else { (archive::table(&entrant.losses, self.links)) }
                    @if self.links.is_served() { p { a href=(all_losses.link()) { "The losses of every version" } } }
                }
            }
        })
    }

    fn versions(&self, versions: &[&Standing], history: &[RatingPoint]) -> Markup {
        let has_scores = self.summary.seats().is_some();
        html! {
            table {
                thead { tr {
                    th { "Version" } th.number { "Games" }
                    @if self.has_opponents() {
                        th.number.minor { "Won" } th.number.minor { "Drawn" } th.number.minor { "Lost" }
                        th.number { "Elo" }
                    }
                    @if has_scores { th.number { "Mean score" } }
                    th.number.minor { "Forfeits" }
                    @if self.has_opponents() { th.minor { "First rated" } }
                } }
                tbody { @for row in versions.iter().rev() {
                    tr data-key=(row.version) {
                        th scope="row" { (row.version) @if row.rank == 0 { " " span.badge { "retired" } } }
                        td.number { (number(games(row))) }
                        @if self.has_opponents() {
                            @for games in [row.wins, row.draws, row.losses] { td.number.minor { (number(games)) } }
                            td.number { (elo(row)) }
                        }
                        @if has_scores { td.number { @if let Some(mean) = row.mean_score { (decimal(mean, 2)) } } }
                        td.number.minor.bad[row.forfeits > 0] { (number(row.forfeits)) }
                        @if self.has_opponents() {
                            td.minor { @if let Some(first) = history.iter().find(|it| it.version == row.version) { (timestamp(first.at_ms)) } }
                        }
                    }
                } }
            }
        }
    }
}
