//! Open tournaments, as the pages of entrants and of the organiser show them.

use jiff::Timestamp;
use matchfarm_client::deadline;
use matchfarm_client::referee::{fetch_titles, is_referee_spec};
use matchfarm_core::input::units::size_text;
use matchfarm_core::tournament::formats;
use matchfarm_proto::v1::{self, OpenTournament};
use matchfarm_proto::{Client, TournamentState};
use maud::{Markup, html};

use crate::error::{PageError, PageResult};
use crate::links;
use crate::reads::Reads;
use crate::widgets::game_titles::game_title;
use crate::widgets::numbers::{local_time, ordinal};

/// The tabs have this many of the tournaments that take no more brains.
const CLOSED_OFFERED: usize = 3;

/// Those that still take brains come first, and newer before older.
pub(crate) async fn list(client: &Client) -> PageResult<Vec<OpenTournament>> {
    let request = v1::ListOpenTournamentsRequest {};
    let response = client.entries().list_open_tournaments(request).await?;
    let mut tournaments = response.into_inner().tournaments;
    tournaments.sort_by_key(|it| !it.admits_brains);
    fetch_titles(client, tournaments.iter().map(|it| &*it.game).collect()).await;
    Ok(tournaments)
}

/// Finds one by its number, or else the newest of that name.
pub(crate) fn find<'a>(all: &'a [OpenTournament], text: &str) -> PageResult<&'a OpenTournament> {
    let numbered = all
        .iter()
        .find(|it| text.trim_start_matches('#').parse() == Ok(it.id));
    let named = all
        .iter()
        .filter(|it| it.name == text)
        .max_by_key(|it| it.id);
    let missing = || PageError::not_found(format!("no tournament {text:?} takes uploads"));
    numbered.or(named).ok_or_else(missing)
}

pub(crate) fn is_stopped(tournament: &OpenTournament) -> bool {
    tournament.state.parse() == Ok(TournamentState::Stopped)
}

/// Reads a deadline that was typed in a form. `zone` applies unless the text names its own.
pub(crate) fn read_deadline(text: &str, zone: &str) -> Result<i64, String> {
    let unknown =
        || format!("the time zone {zone:?} is unknown; write it like Europe/Berlin, UTC or +01:00");
    match zone {
        "" => deadline::parse(text),
        _ => deadline::parse_at(
            text,
            &Timestamp::now().to_zoned_datetime(deadline::zone(zone).ok_or_else(unknown)?),
        ),
    }
}

/// Links to `page` for each tournament, and then one with the label and query of `other`.
pub(crate) fn tabs(
    page: &str,
    all: &[OpenTournament],
    chosen: Option<u64>,
    other: (&str, &str),
) -> Markup {
    let offered = all.iter().filter(|it| it.admits_brains).count() + CLOSED_OFFERED;
    let shown = all
        .iter()
        .enumerate()
        .filter(|(place, it)| *place < offered || chosen == Some(it.id));
    let current = |id| (id == chosen).then_some("page");
    html! {
        @if !all.is_empty() {
            nav.entry-tabs aria-label="Open tournaments" {
                @for (_, it) in shown {
                    a href={ (page) "?tournament=" (it.id) } aria-current=[current(Some(it.id))] { bdi { (it.name) } }
                }
                a href={ (page) (other.1) } aria-current=[current(None)] { (other.0) }
            }
        }
    }
}

/// What the organiser has fixed.
pub(crate) fn facts(tournament: &OpenTournament) -> Markup {
    html! {
        p.muted {
            (game_title(&tournament.game)) " · " (tournament.format)
            @if !is_referee_spec(&tournament.game) {
                " · " (tournament.time)
                @if let Some(protocol) = &tournament.protocol { " · " (protocol) }
            }
            @if let Some(memory) = tournament.memory { " · " (size_text(memory)) }
            " · " a href=(links::tournament(tournament.id)) { "Standings" }
        }
        @if let Some(module) = &tournament.module {
            p { "The organiser's harness runs each upload as " code { (module) } ", whatever its file is called." }
        }
        @if !tournament.packages.is_empty() {
            p { "Python packages: " (tournament.packages.join(", ")) ". No others are downloaded." }
        }
        p { @match tournament.deadline_ms {
            Some(deadline) => { "Deadline: " strong { (local_time(deadline)) } }
            None => "There is no deadline.",
        } }
    }
}

/// An entrant's own deadline, and what becomes of an upload now.
fn prospects(tournament: &OpenTournament) -> Markup {
    let extension = tournament.extensions.first().map(|it| it.until_ms);
    let own = tournament
        .deadline_ms
        .map(|it| it.max(extension.unwrap_or(it)));
    let is_late = own.is_some_and(deadline::has_passed);
    html! {
        @if let Some(until) = extension.filter(|_| own != tournament.deadline_ms) {
            p { "Your extension: " strong { (local_time(until)) } }
        }
        @if is_stopped(tournament) {
            p.notice { "It has been stopped, and takes no more uploads." }
        } @else if is_late {
            p.notice.warn { "The deadline has passed. An upload is still checked and kept, but it is marked late and does not play." }
        } @else if !tournament.admits_brains {
            p.notice { "It has begun, so a new upload is checked and kept, but does not play." }
        } @else if formats::is_league(&tournament.format) {
            p { "An upload starts playing as soon as it passes its check." }
        } @else {
            p { "After the deadline, your latest upload that was on time and passed its check plays." }
        }
    }
}

/// The tournament as it concerns one entrant, with their place in it.
pub(crate) async fn card(tournament: &OpenTournament, reads: &Reads) -> PageResult<Markup> {
    let mut place = html! {};
    if let Some(brain) = &tournament.brain {
        let summary = reads.summary(tournament.id.to_string()).await?;
        let standings = reads.standings(&summary).await?;
        if let Some(own) = standings.rows.iter().find(|row| row.brain == *brain) {
            place = standing(own, standings.rows.len());
        }
    }
    Ok(html! {
        section.card aria-label="Tournament" {
            h2 { bdi { (tournament.name) } }
            (facts(tournament)) (prospects(tournament)) (place)
        }
    })
}

fn rating(elo: Option<f64>, error: Option<f64>) -> Markup {
    html! {
        @if let Some(elo) = elo {
            (elo.round() as i64)
            @if let Some(error) = error.filter(|it| it.is_finite()) { " ± " (error.round()) }
        }
    }
}

fn standing(own: &v1::Standing, brains: usize) -> Markup {
    html! {
        p.entry-rank {
            "You play as " strong { bdi { (own.brain) } }
            @if own.withdrawn {
                ", and have been withdrawn."
            } @else if own.wins + own.draws + own.losses == 0 {
                ", and have no games yet."
            } @else {
                ", and are " strong { (ordinal(own.rank)) " of " (brains) } "."
            }
        }
        @if own.version > 0 {
            div.entry-table { table aria-label="Versions" {
                thead { tr { th { "Your versions" } th { "Elo" } th { "Won" } th { "Drawn" } th { "Lost" } } }
                tbody { @for row in [own].into_iter().chain(own.versions.iter().rev()) {
                    tr {
                        th scope="row" { "Version " (row.version) }
                        td { (rating(row.elo, row.elo_error)) }
                        td { (row.wins) } td { (row.draws) } td { (row.losses) }
                    }
                } }
            } }
        }
    }
}
