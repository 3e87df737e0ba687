//! Renders the page of a stored game, for the dashboard and for exported sites.

use std::collections::HashMap;

use anyhow::Context;
use matchfarm_client::report::forfeit::forfeits;
use matchfarm_proto::v1::{PlayedGame, StoredGame};
use maud::{Markup, html};

use super::board;
use super::referee::RefereeReplay;
use crate::links::{Links, Section};
use crate::widgets::game_titles::game_title;
use crate::widgets::layout::Page;
use crate::widgets::referee::names;

/// The brains by seat in a referee game, and otherwise by side.
pub(crate) fn brains(stored: &StoredGame) -> Vec<&str> {
    match stored.brains.is_empty() {
        true => vec![&stored.first, &stored.second],
        false => stored.brains.iter().map(String::as_str).collect(),
    }
}

fn title(stored: &StoredGame) -> String {
    match &brains(stored)[..] {
        [first, second] => format!("{first} against {second}"),
        brains => names(brains),
    }
}

/// The page of the game after `ply` moves or turns, or at its end. All that `stored` holds is shown,
/// so the caller must redact it first.
pub(crate) fn view(
    stored: &StoredGame,
    ply: Option<usize>,
    links: Links<'_>,
) -> anyhow::Result<Page> {
    page_around(stored, ply, links, |played, replay| {
        html! { (heading(stored, played, links)) (replay) (dialogues(stored, played)) }
    })
}

/// The replay alone, without links, causes or logs.
pub(crate) fn bare(stored: &StoredGame) -> anyhow::Result<Page> {
    page_around(
        stored,
        None,
        Links::Exported(&HashMap::new()),
        |_, replay| replay,
    )
}

fn page_around(
    stored: &StoredGame,
    ply: Option<usize>,
    links: Links<'_>,
    body: impl FnOnce(&PlayedGame, Markup) -> Markup,
) -> anyhow::Result<Page> {
    let played = stored.played.as_ref().context("the game has no moves")?;
    let (replay, styles): (_, &[_]) = match played.referee_game.as_deref() {
        Some(game) => {
            let replay = RefereeReplay {
                stored,
                game,
                reason: played.reason(),
                links,
            };
            let styles = &["results.css", "game.css", "referee.css"];
            (replay.render(ply)?, styles)
        }
        None => {
            let styles = &["board.css", "game.css"];
            (board::render(stored, played, ply, links)?, styles)
        }
    };
    let page = Page::new(title(stored), body(played, replay)).script("replay.js");
    Ok(styles.iter().fold(page, |page, name| page.style(name)))
}

fn heading(stored: &StoredGame, played: &PlayedGame, links: Links<'_>) -> Markup {
    let tournament = links.section(stored.tournament_id, Section::HOME);
    // A game that is withheld, or was imported as ranks alone, has no seed to show.
    let replayable = (played.referee_game.as_ref()).filter(|game| !game.answers.is_empty());
    html! {
        header.game-heading {
            h1 { (title(stored)) }
            p.muted {
                "Game " (stored.id) " · " (game_title(&stored.game))
                @if let Some(game) = replayable { " · seed " (game.seed) }
                " · tournament "
                a href=(tournament) { (stored.tournament_name) }
            }
            @if let Links::WithRealNames(names) = links {
                @if let Some(sentences) = names.who_is_who(stored) { p.muted { (sentences) } }
            }
        }
        @for forfeit in forfeits(stored) {
            p.notice.bad.forfeit { (forfeit.sentence()) }
        }
    }
}

fn dialogues(stored: &StoredGame, played: &PlayedGame) -> Markup {
    let mut logs = Vec::new();
    for forfeit in forfeits(stored) {
        let (brain, incident) = (forfeit.brain, forfeit.incident);
        let title = format!("Last lines to and from {brain}");
        logs.push((title, &incident.dialogue, true));
        logs.push((format!("Standard error of {brain}"), &incident.stderr, true));
    }
    for (brain, dialogue) in brains(stored).iter().zip(&played.dialogues) {
        logs.push((format!("Whole dialogue with {brain}"), dialogue, false));
    }
    html! {
        @for (title, log, is_open) in logs.into_iter().filter(|(_, log, _)| !log.is_empty()) {
            details.card.game-log open[is_open] {
                summary { (title) }
                pre tabindex="0" { (log) }
            }
        }
    }
}
