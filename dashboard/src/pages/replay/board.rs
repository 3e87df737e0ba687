//! The replay of a board game: its board, clocks, moves and plots.

use anyhow::Context;
use matchfarm_core::records::Format;
use matchfarm_core::rules::game::Side;
use matchfarm_core::rules::games;
use matchfarm_proto::v1::{PlayedGame, StoredGame};
use maud::{Markup, html};

use super::controls::{chosen_step, controls};
use super::frames::Frames;
use crate::links::Links;
use crate::widgets::timeline::{ClockReading, Seating, Timeline};
use crate::widgets::{board, game_panels};

/// The game after `ply` moves, or at its end.
pub(super) fn render(
    stored: &StoredGame,
    played: &PlayedGame,
    ply: Option<usize>,
    links: Links<'_>,
) -> anyhow::Result<Markup> {
    let length = played.moves.split_ascii_whitespace().count();
    let ply = chosen_step(stored, ply, length, "move")?;
    let seating = Seating {
        names: [&stored.first, &stored.second],
        time_controls: [&stored.first_time, &stored.second_time],
    };
    let (mut frames, mut shown) = (Frames::default(), None);
    let (mut timeline, _) =
        Timeline::replay(&*games::parse(&stored.game)?, seating, played, |at| {
            let diagram = at.diagram();
            if frames.list.len() == ply {
                shown = Some(diagram.clone());
            }
            frames.add(diagram);
        })?;
    let diagram = shown.context("the position was not reached")?;
    timeline.turns[length].to_move = None;

    let is_served = links.is_served();
    Ok(html! {
        div.game data-replay data-ply=(ply) {
            div.game-board {
                (board::svg(&diagram))
                p.game-caption { (board::caption(&diagram)) }
            }
            div.game-side {
                div.seats {
                    @for side in Side::BOTH {
                        @let name = &timeline.players[side.index()].name;
                        @let link = is_served.then(|| crate::links::brain(name));
                        (game_panels::seat(&timeline, side, timeline.turns[ply], None, link))
                    }
                }
                p.game-result { (game_panels::result(&timeline, played)) }
                (controls(ply, length, "move"))
                p.game-status role="status" { (status(&timeline, ply)) }
                (moves(&timeline, &frames, ply))
                @for side in Side::BOTH {
                    @if let Some(usage) = played.usage_of(side.index() ^ usize::from(played.swapped)) {
                        p.game-caption { bdi { (timeline.players[side.index()].name) } " used " (usage) "." }
                    }
                }
                @if is_served { (actions(stored, ply)) }
            }
            (frames.fragments())
        }
        (game_panels::plots(&timeline, Some(ply)))
    })
}

fn actions(stored: &StoredGame, ply: usize) -> Markup {
    let (id, usual) = (stored.id, Format::usual(&stored.game));
    let mut formats = vec![usual, Format::Jsonl];
    formats.dedup();
    html! {
        p.actions {
            a.button href={ "/play?from=" (id) "&ply=" (ply) } rel="nofollow" data-follows-ply {
                "Play on from here"
            }
            @for format in formats.iter().map(Format::to_string) {
                a.button href={ "/games/" (id) "/export/" (format) } download { (format.to_uppercase()) }
            }
        }
    }
}

/// The line under the controls. `replay.js` must produce the same text.
fn status(timeline: &Timeline, number: usize) -> String {
    let Some(ply) = timeline.plies[..number].last() else {
        return "Start".to_owned();
    };
    let length = timeline.plies.len();
    let annotation = game_panels::annotation(ply);
    let comma = if annotation.is_empty() { "" } else { ", " };
    format!("Move {number} of {length}: {}{comma}{annotation}", ply.text)
}

/// The list of moves. Each link carries its position's frame in `data-` attributes.
fn moves(timeline: &Timeline, frames: &Frames, shown: usize) -> Markup {
    let link = |number: usize, text: &str, annotation: Option<String>| {
        let (frame, turn) = (&frames.list[number], timeline.turns[number]);
        html! {
            a href={ "?ply=" (number) } title=[annotation] aria-current=[(number == shown).then_some("step")]
                data-changes=(frame.changes) data-label=(frame.label) data-parts=[frame.parts]
                data-view=[&frame.view_box] data-caption=[&frame.caption]
                data-clocks=(turn.clocks.map(ClockReading::text).join(" "))
                data-turn=[turn.to_move.map(Side::index)] { (text) }
        }
    };
    html! {
        div.moves {
            (link(0, "Start", None))
            (game_panels::move_list(timeline, |number, ply| link(number, &ply.text, Some(game_panels::annotation(ply)))))
        }
    }
}
