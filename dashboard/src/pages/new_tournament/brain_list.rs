//! The form's list of brains, and the ways to add to it.

use matchfarm_client::output::count;
use maud::{Markup, html};

use super::brain_checks::{CheckOutcome, fault};
use super::field_renderer::FieldRenderer;
use super::fields::{BUILTINS, BrainKind};
use super::values::{Action, FormValues, HARNESS, Row};

/// What the form shows beside one row of the list.
pub(crate) enum RowStatus {
    Mistake(String),
    Builtin,
    /// The names of the entrants who would play.
    Entrants(Vec<String>),
    /// The entrants of an open tournament, who upload once it has started.
    OpenToUploads,
    Checked {
        /// One outcome for each brain. If the row has several brains, each comes with its address.
        outcomes: Vec<(Option<String>, CheckOutcome)>,
        skipped: usize,
    },
}

impl RowStatus {
    fn markup(&self) -> Markup {
        match self {
            Self::Mistake(cause) => fault(html! { p { (cause) } }),
            Self::Builtin => html! { div.verdict { span.badge.good { "built in" } } },
            Self::Entrants(names) => html! {
                div.verdict {
                    span.badge.good[!names.is_empty()] { (count(names.len() as u64, "entrant")) }
                    div.muted {
                        @if names.is_empty() { "Nobody has a passing upload for this game yet." }
                        (names.join(", ")) " " a href="/entries" target="_blank" { "See the entries" }
                    }
                }
            },
            Self::OpenToUploads => html! {
                div.verdict {
                    span.badge.good { "open" }
                    div.muted { "Entrants upload to this tournament once you have started it." }
                }
            },
            Self::Checked { outcomes, skipped } => html! {
                @for (address, outcome) in outcomes {
                    div.checked {
                        @if let Some(address) = address { code { (address) } }
                        (outcome.markup())
                    }
                }
                @if *skipped > 0 { p.muted { (count(*skipped as u64, "brain")) " not checked" } }
            },
        }
    }
}

fn harness_input(scope: &str, row: &Row) -> Markup {
    let (id, file) = (format!("{scope}{HARNESS}"), row.texts.get("file"));
    html! {
        div.field {
            label for=(id) { "Harness" }
            input id=(id) type="file" name=(id);
            @if !file.is_empty() { small { "Uploaded: " (file) } }
            small.muted { "Your own file or archive that runs each student's file, if they hand in only a function. Such uploads pass their checks only if the tournament is open to uploads." }
        }
    }
}

fn item(number: usize, row: &Row, status: Option<&RowStatus>) -> Markup {
    let scope = format!("brain.{number}.");
    let (label, name) = (row.label(), row.texts.get("name"));
    let has_harness = row.kind == BrainKind::Entrants && !row.texts.get("file").is_empty();
    let renderer = FieldRenderer {
        texts: &row.texts,
        scope: &scope,
        mistakes: &[],
    };
    html! {
        li {
            input type="hidden" name={ (scope) "kind" } value=(row.kind);
            @if matches!(row.kind, BrainKind::Upload | BrainKind::Entrants) {
                @for key in ["file", "ticket"] {
                    input type="hidden" name={ (scope) (key) } value=(row.texts.get(key));
                }
            }
            div.who {
                @if name.is_empty() { strong { (label) } } @else { strong { (name) } " " span.muted { (label) } }
            }
            div.finding aria-live="polite" { @if let Some(status) = status { (status.markup()) } }
            button.button name="remove" value=(number) aria-label={ "Remove " (label) } { "Remove" }
            details open[has_harness || matches!(status, Some(RowStatus::Mistake(_)))] {
                summary { "Settings" }
                div.fields {
                    @if row.kind == BrainKind::Entrants { (harness_input(&scope, row)) }
                    (renderer.fields("", row.kind.fields()))
                }
                button.button name="do" value=(Action::Update) { "Apply" }
            }
        }
    }
}

pub(crate) fn section(values: &FormValues, statuses: &[RowStatus]) -> Markup {
    html! {
        fieldset.card #brains data-part aria-labelledby="brains-title" {
            h2 #brains-title tabindex="-1" { "Who plays" }
            @if values.rows.is_empty() {
                p.muted { "Add two brains for a match, or more for a tournament." }
            } @else {
                ol.brains {
                    @for (number, row) in values.rows.iter().enumerate() {
                        (item(number, row, statuses.get(number)))
                    }
                }
            }
            div.fields {
                div.field {
                    label for="add.upload" { "Upload" }
                    input id="add.upload" type="file" name="add.upload" multiple;
                    small.muted { "A program, source file or archive for each brain." }
                }
                div.field {
                    label for="add.address" { "Address" }
                    input id="add.address" name="add.address" placeholder="lab12:8001 or lab12:8001-8016";
                    label.muted { input type="checkbox" name="add.once"; small { " It takes one connection only" } }
                }
                div.field {
                    label for="add.builtin" { "Built-in brain" }
                    select id="add.builtin" name="add.builtin" {
                        option value="" { "Choose…" }
                        @for (spec, title) in BUILTINS { option value=(spec) { (title) } }
                    }
                }
            }
            div.actions {
                button.button #add name="do" value=(Action::Update) { "Add" }
                @if !values.has_entrants() {
                    button.button name="add.entrants" value="true" { "Add all entrants" }
                }
                @if !values.rows.is_empty() {
                    button.button #check name="do" value=(Action::Check) { "Check again" }
                }
            }
        }
    }
}
