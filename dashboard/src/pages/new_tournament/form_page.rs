//! The page with the form for a new tournament.
//!
//! The form works without scripts. `new.js` adds two things: it replaces the elements marked
//! `data-part` without reloading, and it shows each `data-when` group only for its choice.

use std::collections::HashSet;

use matchfarm_core::rules::games;
use maud::{Markup, html};

use super::brain_list::RowStatus;
use super::field_renderer::FieldRenderer;
use super::mistake::Mistake;
use super::values::{Action, FormValues};
use super::{brain_list, fields};
use crate::widgets::game_titles::title_among;
use crate::widgets::layout::Page;

/// The fields of each kind of referee game. `stored` has the specs of the stored referees.
fn referee_games(renderer: &FieldRenderer, stored: &[String]) -> Markup {
    let specs = || stored.iter().map(String::as_str);
    let titles: Vec<String> = specs().map(|spec| title_among(spec, specs())).collect();
    let choices = specs().zip(titles.iter().map(String::as_str));
    let choices: Vec<_> = [("", "Choose…")].into_iter().chain(choices).collect();
    html! {
        @for game in fields::REFEREE_GAMES {
            @let prefix = format!("game.{}.", game.name);
            @if let Some(file) = game.file {
                (renderer.attachment(file, game.fields))
            } @else {
                (renderer.when("game", game.name, html! {
                    @if game.name == fields::STORED_REFEREE {
                        (renderer.choice(&format!("{prefix}spec"), "Stored referee", choices.clone()))
                    }
                    (renderer.fields(&prefix, game.fields))
                }))
            }
        }
    }
}

fn game_and_format(renderer: &FieldRenderer, stored: &[String]) -> Markup {
    let built_in = games::REGISTRY.iter().map(|game| (game.name, game.name));
    let own = (fields::RULES_FILE.choice, "Zillions rules…");
    let refereed = fields::REFEREE_GAMES.iter().map(|it| (it.name, it.title));
    let refereed = refereed.filter(|it| it.0 != fields::STORED_REFEREE || !stored.is_empty());
    html! {
        div.fields {
            (renderer.field("", &fields::NAME))
            (renderer.choice("game", "Game", built_in.chain([own]).chain(refereed)))
            (renderer.attachment(&fields::RULES_FILE, fields::RULES))
            (referee_games(renderer, stored))
            @for game in games::REGISTRY {
                (renderer.when("game", game.name, html! {
                    @for option in game.options { (renderer.game_option(game.name, option)) }
                }))
            }
        }
        div.fields {
            (renderer.choice("format", "Format", fields::FORMATS.iter().map(|it| (it.name, it.title))))
            (renderer.fields("", fields::PLAY))
        }
        @for format in fields::FORMATS.iter().filter(|format| !format.options.is_empty()) {
            @let prefix = format!("format.{}.", format.name);
            (renderer.when("format", format.name, html! {
                details open[renderer.any_typed(&prefix, format.options)] {
                    summary { "Format settings" }
                    div.fields { (renderer.fields(&prefix, format.options)) }
                }
            }))
        }
    }
}

fn openings(renderer: &FieldRenderer) -> Markup {
    html! {
        div.fields {
            (renderer.choice("openings", "Openings", fields::OPENINGS))
            (renderer.when("openings", "random", renderer.fields("openings.random.", fields::RANDOM_OPENINGS)))
            (renderer.attachment(&fields::BOOK_FILE, fields::BOOK))
        }
    }
}

/// `stored` has the specs of the stored referees.
pub(crate) fn page(
    values: &FormValues,
    stored: &[String],
    statuses: &[RowStatus],
    mistakes: &[Mistake],
) -> Page {
    let renderer = FieldRenderer {
        texts: &values.texts,
        scope: "",
        mistakes,
    };
    // A failed start repeats one of the other mistakes.
    let mut seen = HashSet::new();
    let body = html! {
        form #new method="post" action="/new" enctype="multipart/form-data" autocomplete="off" {
            // The Enter key presses a form's first button. This hidden one keeps it from starting
            // the tournament or removing a brain.
            button.unseen name="do" value=(Action::Update) tabindex="-1" aria-hidden="true" {}
            h1 { "New tournament" }
            div #mistakes data-part role="alert" {
                @for Mistake { message, .. } in mistakes {
                    @if seen.insert(message) { p.notice.bad { (message) } }
                }
            }
            section.card {
                h2 { "What is played" }
                (game_and_format(&renderer, stored))
                (openings(&renderer))
                details open[renderer.any_typed("", fields::ADVANCED)] {
                    summary { "Advanced settings" }
                    div.fields { (renderer.fields("", fields::ADVANCED)) }
                }
            }
            (brain_list::section(values, statuses))
            button.button.primary #start name="do" value=(Action::Start) { "Start the tournament" }
        }
    };
    Page::new("New tournament", body)
        .style("new.css")
        .script("new.js")
        .script("local-times.js")
}
