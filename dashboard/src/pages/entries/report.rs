//! Renders the report of an upload's check.

use matchfarm_client::output::safe_text;
use matchfarm_client::referee::is_referee_spec;
use matchfarm_core::input::units::size_text;
use matchfarm_proto::v1::{CheckReport, CheckStep, Entry};
use matchfarm_proto::{EntryState, StepStatus};
use maud::{Markup, html};

use crate::widgets::game_titles::game_title;
use crate::widgets::numbers::timestamp;

pub(crate) fn is_pending(entry: &Entry) -> bool {
    let state = entry.state();
    matches!(state, Some(EntryState::Waiting | EntryState::Checking))
}

pub(crate) fn badge(entry: &Entry) -> Markup {
    let is = |state| entry.state() == Some(state);
    html! {
        span.badge.good[is(EntryState::Passed)].bad[is(EntryState::Failed)] { (entry.state) }
        @if entry.late { " " span.badge.warn { "late" } }
    }
}

/// The open tournament or the bare game that it was uploaded for.
pub(crate) fn target(entry: &Entry) -> Markup {
    html! {
        @match &entry.tournament_name {
            Some(name) => { bdi { (name) } }
            None => (game_title(&entry.game)),
        }
    }
}

/// Renders the output of a brain or its compiler, or nothing if there was none.
pub(crate) fn log(title: &str, text: &str) -> Markup {
    html! {
        @if !text.trim().is_empty() {
            figure.entry-log {
                figcaption { (title) }
                pre tabindex="0" { (safe_text(text.trim_end())) }
            }
        }
    }
}

fn step(step: &CheckStep) -> Markup {
    let is = |status| step.status() == Some(status);
    html! {
        li {
            span {
                span.badge.good[is(StepStatus::Passed)].warn[is(StepStatus::Warning)].bad[is(StepStatus::Failed)] {
                    (step.status)
                }
            }
            strong { (step.name) }
            div.entry-finding {
                span.muted[!is(StepStatus::Failed)] { (step.detail) }
                @if let Some(cure) = &step.cure {
                    p.notice { strong { "To fix: " } (cure) }
                }
                (log("Standard error, or the compiler's output", &step.stderr))
                (log("Dialogue: > to the brain, < from it", &step.dialogue))
            }
        }
    }
}

fn findings(report: &CheckReport) -> Markup {
    // If the brain did not start, every later step was skipped, and listing them would be noise.
    let has_passed = |step: &CheckStep| step.status() == Some(StepStatus::Passed);
    let has_started = report.steps.iter().any(has_passed);
    let is_shown = |step: &&CheckStep| has_started || step.status() != Some(StepStatus::Skipped);
    html! {
        ul.entry-steps { @for shown in report.steps.iter().filter(is_shown) { (step(shown)) } }
        @for warning in &report.warnings { p.notice.cause { (warning) } }
    }
}

fn state_in_words(entry: &Entry) -> Markup {
    html! {
        @match (entry.state(), &entry.cause) {
            (Some(EntryState::Waiting), None) => "It is waiting for its turn on a worker.",
            (Some(EntryState::Waiting), Some(cause)) => { "It is waiting, because " (cause) "." }
            (Some(EntryState::Checking), _) => "A worker is playing a few games with it.",
            (Some(EntryState::Passed), _) if entry.tournament_id.is_some() => {
                @if entry.current { "This is your brain in " (target(entry)) "." }
                @else if entry.late { "It passed, but came after the deadline. It is kept, and does not play unless the organiser allows it." }
                @else { "It passed, but is not your brain in " (target(entry)) "." }
            }
            (Some(EntryState::Failed), Some(cause)) if entry.report.as_ref().is_some_and(|it| it.passed) => {
                "It passed its check, but cannot play: " (cause) "."
            }
            (Some(EntryState::Passed), _) if entry.current => { "New tournaments of " (game_title(&entry.game)) " take this upload." }
            (Some(EntryState::Passed), _) => "A later upload has passed too, and plays in its place.",
            (Some(EntryState::Failed), _) => "It will not play. The cause is below.",
            (_, cause) => { "It was not checked, and will not play: " (cause.as_deref().unwrap_or_default()) "." }
        }
    }
}

pub(crate) fn card(entry: &Entry) -> Markup {
    let worker = entry.report.as_ref().map(|report| &report.worker);
    html! {
        section.card.entry-report aria-label="Report" {
            h2 { (entry.label) " " (badge(entry)) }
            p.muted {
                (game_title(&entry.game)) " · "
                @if !is_referee_spec(&entry.game) { (entry.protocol) " · " }
                @if entry.dialled_in { "dialled in, unconfined · " }
                // The files of an upload that could not be read are not kept.
                @else if entry.size > 0 { (size_text(entry.size)) " · " }
                (timestamp(entry.uploaded_at_ms))
                @if let Some(sender) = &entry.sender { " · sent by " bdi { (sender) } }
                @if let Some(worker) = worker.filter(|worker| !worker.is_empty()) {
                    " · checked on " (worker)
                }
            }
            p.notice[is_pending(entry)] data-announce { (state_in_words(entry)) }
            @if is_pending(entry) {
                noscript { p { "Reload the page to see the report." } }
            }
            @if let Some(report) = &entry.report { (findings(report)) }
        }
    }
}

/// Wraps the part of a page that `entries.js` polls: often while `is_pending`, otherwise seldom.
pub(crate) fn refreshed(is_pending: bool, content: Markup) -> Markup {
    html! {
        div #refreshed data-pending[is_pending] { (content) }
        p #announcer .unseen role="status" {}
    }
}
