//! The archive of games, newest first.

use axum::http::StatusCode;
use matchfarm_client::report::games::{referee_game, score_text};
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::Winner;
use matchfarm_proto::v1::{BrowseGamesResponse, SeatResult, StoredGame};
use maud::{Markup, html};

use strum::VariantNames;

use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::links::{self, Links, Search};
use crate::reads::Reads;
use crate::visitor::Visitor;
use crate::widgets::layout::Page;
use crate::widgets::numbers::{ordinal, score, timestamp};
use crate::widgets::tables::{pager, scrolling};

const RESULTS: [(&str, &str); 5] = [
    ("win", "the brain won"),
    ("loss", "the brain lost"),
    ("draw", "drawn"),
    ("first", "the first side or seat won"),
    ("second", "the second side or seat won"),
];

pub(crate) async fn page(
    reads: Reads,
    Query(search): Query<Search>,
    visitor: Visitor,
) -> PageResult<(StatusCode, Markup)> {
    // An error in the search, such as a mistyped name, is shown under the form so that it can be
    // corrected.
    let (status, content) = match reads.search(search.clone().request()).await {
        Ok((found, names)) => (
            StatusCode::OK,
            results(&search, &found, Links::WithRealNames(&names)),
        ),
        Err(PageError { status, message }) if status.is_client_error() => (
            status,
            html! { p.notice.bad.cause role="alert" { (message) } },
        ),
        Err(error) => return Err(error),
    };
    let body = html! { h1 { "Games" } (form(&search)) (content) };
    Ok((status, Page::of_results("Games", body).render(&visitor)))
}

fn form(search: &Search) -> Markup {
    let text = |label: &str, name: &str, value: &Option<String>| {
        html! { label.field { (label) input name=(name) value=[value] placeholder="any" autocapitalize="off"; } }
    };
    let choice = |label: &str, name: &str, chosen: &Option<String>, options: &[(&str, &str)]| {
        html! {
            label.field { (label) select name=(name) {
                option value="" { "any" }
                @for &(value, text) in options {
                    option value=(value) selected[chosen.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(value))] { (text) }
                }
            } }
        }
    };
    let reasons: Vec<_> = Reason::VARIANTS.iter().map(|&word| (word, word)).collect();
    html! {
        form.card.filters action="/games" role="search" {
            (text("Tournament", "tournament", &search.tournament))
            label.field { "Stage" input name="stage" type="number" min="1" value=[search.stage] placeholder="any"; }
            (text("Brain", "brain", &search.brain))
            (text("Opponent", "opponent", &search.opponent))
            (choice("Result", "result", &search.result, &RESULTS))
            (choice("Ending", "reason", &search.reason, &reasons))
            (text("Worker", "worker", &search.worker))
            div.actions {
                button.button.primary { "Search" }
                @if *search != Search::default() { a href="/games" { "Clear" } }
            }
        }
    }
}

fn results(search: &Search, found: &BrowseGamesResponse, links: Links) -> Markup {
    let link = |before| search.resumed(before).link();
    let steps = [
        ("Newest", search.before.map(|_| link(None))),
        ("Older", found.next.map(|id| link(Some(id)))),
    ];
    html! {
        section.card {
            @if !found.games.is_empty() {
                (table(&found.games, links))
            } @else if found.next.is_some() {
                p.empty { "None in this stretch of the archive. Older games may still match." }
            } @else if *search == Search::default() {
                p.empty { "No games yet. Each one appears here as soon as it ends." }
            } @else {
                p.empty { "No games match. Try fewer filters." }
            }
            (pager("Newest first", steps))
        }
    }
}

/// The cell of a referee game's brains, best first. Each place leads to the replay.
fn placings(game: &StoredGame, seats: &[SeatResult], links: Links) -> Markup {
    let mut placed: Vec<_> = game.brains.iter().zip(seats).enumerate().collect();
    placed.sort_by_key(|(_, (_, result))| result.rank);
    html! {
        td.placings colspan="3" { ul.opponents { @for (seat, (brain, result)) in placed {
            li.victor[result.rank == 1] {
                a.result href=(links.game(game.id)) title={ "Replay game " (game.id) } { (ordinal(result.rank)) }
                (links.brain(brain))
                span.muted title={ "The score of seat " (seat + 1) } { (score(result.score)) }
                @if let Some(reason) = &result.forfeit { span.badge.bad { (reason) } }
            }
        } } }
    }
}

/// Lists games. An exported site has only one tournament, so it gets no column for that.
pub(crate) fn table(games: &[StoredGame], links: Links) -> Markup {
    let has_boards = games.iter().any(|game| referee_game(game).is_none());
    let row = |game: &StoredGame| {
        let played = game.played.as_ref();
        let winner = played.and_then(|played| played.winner.as_deref());
        let result = played.and_then(|played| played.result());
        let reason = played.map_or("", |played| &played.reason);
        html! {
            tr id={ "game-" (game.id) } {
                td.number.minor { a href=(links.game(game.id)) { (game.id) } }
                @if let Some(refereed) = referee_game(game) {
                    (placings(game, &refereed.seats, links))
                } @else {
                    td.victor[result == Some(Winner::First)] { (links.brain(&game.first)) }
                    td.cell { a.result href=(links.game(game.id)) title={ "Replay game " (game.id) } { (score_text(winner)) } }
                    td.victor[result == Some(Winner::Second)] { (links.brain(&game.second)) }
                }
                td.minor.bad[reason.parse().is_ok_and(Reason::is_forfeit)] { (reason) }
                @if has_boards {
                    td.number.minor { @if referee_game(game).is_none() { (played.map_or(0, |played| played.moves.split_whitespace().count())) } }
                }
                @if links.is_served() {
                    td.minor { a.name href=(links::tournament(game.tournament_id)) title=(game.game) { bdi { (game.tournament_name) } } }
                }
                td.number.minor { (game.key.map_or(1, |key| key.stage)) }
                td.minor.muted { (timestamp(game.finished_at_ms)) }
            }
        }
    };
    let table = html! {
        table.games {
            thead { tr {
                th.number.minor { "Game" }
                @if has_boards { th { "First" } th.cell { "Result" } th { "Second" } }
                @else { th colspan="3" { "Places and scores" } }
                th.minor { "Ending" }
                @if has_boards { th.number.minor { "Plies" } }
                @if links.is_served() { th.minor { "Tournament" } }
                th.number.minor { "Stage" } th.minor { "Ended" }
            } }
            tbody { @for game in games { (row(game)) } }
        }
    };
    scrolling("Games", table)
}
