//! One brain: its ratings over time, its opponents, its tournaments and its latest games.

use axum::extract::Path;
use matchfarm_proto::v1::{Appearance, GetBrainResponse, RatingHistory, Rivalry, Score};
use maud::{Markup, html};
use serde::Deserialize;

use super::archive;
use super::ladder::{self, margin};
use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::links::{self, Links, Search, with_query};
use crate::reads::Reads;
use crate::visitor::Visitor;
use crate::widgets::game_titles::{self, game_title};
use crate::widgets::layout::Page;
use crate::widgets::numbers::{count, number};
use crate::widgets::plot::{Plot, Tone};
use crate::widgets::progress::state_badge;
use crate::widgets::rating_bars::shares;
use crate::widgets::tables::{Paging, scrolling};

const OPPONENTS: usize = 50;
const TOURNAMENTS: usize = 10;
const GAMES: usize = 10;
/// More games are read than are shown, because games against people are then filtered out.
const GAMES_READ: u32 = 200;

#[derive(Deserialize)]
pub(crate) struct Choice {
    name: Option<String>,
    page: Option<u32>,
    tournaments: Option<u32>,
}

pub(crate) async fn page(
    reads: Reads,
    in_path: Option<Path<String>>,
    Query(choice): Query<Choice>,
    visitor: Visitor,
) -> PageResult<Markup> {
    let name = in_path.map(|path| path.0).or(choice.name);
    let name = name.ok_or_else(|| PageError::not_found("the ladder leads to each brain"))?;
    let names = reads.real_names(None).await?;
    let (name, shown) = (names.stored_name(&name), Links::WithRealNames(&names));
    let brain = reads.brain(name.clone()).await?;
    let search = Search {
        brain: Some(name.clone()),
        ..Search::default()
    };
    let mut request = search.clone().request();
    request.limit = GAMES_READ;
    let mut games = match brain.appearances.is_empty() {
        true => Vec::new(),
        false => reads.games(request).await?.games,
    };
    // Games against people belong to none of the brain's tournaments, and are left out.
    let entered = || brain.appearances.iter().flat_map(|it| &it.progress);
    games.retain(|game| entered().any(|tournament| tournament.id == game.tournament_id));
    games.truncate(GAMES);
    let body = html! {
        h1 { bdi { (names.both(&name)) } }
        (totals(&brain))
        div.cards.wide { @for history in &brain.histories { (rating(history)) } }
        (opponents(&name, &brain.rivalries, choice.page.unwrap_or(1), shown))
        (tournaments(&name, &brain, choice.tournaments.unwrap_or(1)))
        @if !games.is_empty() {
            section.card {
                h2 { "Latest games" }
                (archive::table(&games, shown))
                p.caption { a href=(search.link()) { "All its games" } }
            }
        }
    };
    Ok(Page::of_results(name, body).render(&visitor))
}

/// Its score in a tournament. In a game for one seat, only its forfeits mean anything.
fn against_others(appearance: &Appearance) -> Option<Score> {
    let score = appearance.score?;
    Some(match appearance.progress.as_ref()?.seats {
        Some(1) => Score {
            forfeits: score.forfeits,
            ..Score::default()
        },
        _ => score,
    })
}

fn totals(brain: &GetBrainResponse) -> Markup {
    let sum = |part: fn(Score) -> u64| {
        let scores = brain.appearances.iter().filter_map(against_others);
        number(scores.map(part).sum())
    };
    let (counted, all) = (brain.appearances.len() as u64, brain.tournament_count);
    html! {
        section.card {
            dl.figures {
                div { dt { "won" } dd { (sum(|score| score.wins)) } }
                div { dt { "drawn" } dd { (sum(|score| score.draws)) } }
                div { dt { "lost" } dd { (sum(|score| score.losses)) } }
                div { dt { "forfeited" } dd { (sum(|score| score.forfeits)) } }
            }
            p.caption {
                "In " @if counted < all { "the latest " (counted) " of " } (count(all, "tournament")) ", without games against people."
                @if brain.histories.is_empty() { " It has no rating until one that is rated finishes." }
            }
        }
    }
}

fn rating(history: &RatingHistory) -> Markup {
    let title = ladder::title(&history.ladder, &game_titles::title(&history.game));
    let steps = || (1..).map(f64::from).zip(&history.ratings);
    let band = steps().map(|(x, it)| (x, it.rating - margin(it), it.rating + margin(it)));
    let plot = Plot::new(format!("Rating at {title} after each tournament"))
        .band(Tone::Accent, band)
        .line(Tone::Accent, steps().map(|(x, it)| (x, it.rating)));
    html! {
        @if let Some(now) = history.ratings.last() {
            section.card {
                div.heading {
                    h2 { a href=(links::ladder(&history.ladder, &history.game)) { (title) } }
                    strong.rating { (format!("{:.0}", now.rating)) span.margin { (format!(" ±{:.0}", margin(now))) } }
                }
                (plot.svg())
                p.caption { "Its rating and 95% interval after each rated tournament; " (count(now.games, "game")) " in all." }
            }
        }
    }
}

fn score_headings() -> Markup {
    html! {
        th.number { "Won" } th.number.minor { "Drawn" } th.number { "Lost" }
        th.number { "Score" } th.chart.minor { span.unseen { "Shares" } }
    }
}

/// The cells under [`score_headings`]. The percentage links to the games of `search`.
fn score_cells(score: Option<Score>, search: Search) -> Markup {
    let score = score.unwrap_or_default();
    let (wins, draws, losses) = (score.wins, score.draws, score.losses);
    let share = (wins as f64 + draws as f64 / 2.0) / (wins + draws + losses) as f64;
    html! {
        td.number { (number(wins)) } td.number.minor { (number(draws)) } td.number { (number(losses)) }
        td.number { @if share.is_finite() { a href=(search.link()) title="The games" { (format!("{:.0}%", share * 100.0)) } } }
        td.chart.minor { (shares([wins, draws, losses])) }
    }
}

fn opponents(name: &str, rivalries: &[Rivalry], page: u32, shown: Links) -> Markup {
    let paging = Paging::new(page, OPPONENTS, rivalries.len());
    let has_games = rivalries.windows(2).any(|two| two[0].game != two[1].game);
    let table = html! {
        table {
            thead { tr { th { "Opponent" } @if has_games { th { "Game" } } (score_headings()) } }
            tbody { @for rivalry in &rivalries[paging.range()] { tr {
                th scope="row" { (shown.brain(&rivalry.opponent)) }
                @if has_games { td { (game_title(&rivalry.game)) } }
                (score_cells(rivalry.score, Search {
                    brain: Some(name.to_owned()),
                    opponent: Some(rivalry.opponent.clone()),
                    ..Search::default()
                }))
            } } }
        }
    };
    html! {
        section.card #opponents {
            h2 { "Results by opponent" }
            @if rivalries.is_empty() { p.empty { "It has not finished a game against another brain yet." } }
            @else { (scrolling("Results by opponent", table)) }
            (paging.pager("Opponents", |page| with_query(&links::brain(name), [("page", page)]) + "#opponents"))
        }
    }
}

fn tournaments(name: &str, brain: &GetBrainResponse, page: u32) -> Markup {
    let paging = Paging::new(page, TOURNAMENTS, brain.appearances.len());
    let rows = brain.appearances[paging.range()].iter();
    let rows = rows.filter_map(|it| Some((it.progress.as_ref()?, against_others(it))));
    let table = html! {
        table {
            thead { tr { th { "Tournament" } th.minor { "Game" } th.minor { "State" } (score_headings()) } }
            tbody { @for (progress, score) in rows { tr {
                th scope="row" { a.name href=(links::tournament(progress.id)) { bdi { (progress.name) } } }
                td.minor { (game_title(&progress.game)) }
                td.minor { (state_badge(progress)) }
                (score_cells(score, Search {
                    tournament: Some(progress.id.to_string()),
                    brain: Some(name.to_owned()),
                    ..Search::default()
                }))
            } } }
        }
    };
    html! {
        @if !brain.appearances.is_empty() { section.card #tournaments {
            h2 { "Tournaments" }
            (scrolling("Tournaments", table))
            (paging.pager("Tournaments", |page| with_query(&links::brain(name), [("tournaments", page)]) + "#tournaments"))
        } }
    }
}
