//! An admin's controls: pausing, resuming and stopping a tournament, and withdrawing a brain.

use axum::extract::{FromRef, FromRequestParts, Path};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use matchfarm_client::real_names;
use matchfarm_client::report::progress::games_text;
use matchfarm_client::report::standings::Standings;
use matchfarm_core::tournament::formats::is_handed_in;
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::v1::{
    CorrectTournamentRequest, PauseTournamentRequest, Progress, ResumeTournamentRequest, Standing,
    StopTournamentRequest,
};
use matchfarm_proto::{Client, TournamentState};
use maud::{Markup, html};
use serde::Deserialize;

use crate::error::{PageError, PageResult};
use crate::http::input::Form;
use crate::links;
use crate::reads::Reads;
use crate::visitor::{Role, Visitor};
use crate::widgets::layout::Page;

/// Extracts the tournament that the path names, and refuses any visitor who is not an admin.
pub(crate) struct Controlled {
    id: u64,
    /// A client with the visiting admin's own token.
    client: Client,
}

impl<S: Send + Sync> FromRequestParts<S> for Controlled
where
    Reads: FromRef<S>,
{
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> PageResult<Self> {
        let Ok(visitor) = Visitor::from_request_parts(parts, state).await;
        let client = visitor.admin()?.client.clone();
        let path = Path::<String>::from_request_parts(parts, state).await;
        let Path(tournament) = path.map_err(|it| PageError::bad_request(it.body_text()))?;
        let summary = Reads::from_ref(state).summary(tournament).await?;
        let id = summary.progress.id;
        Ok(Self { id, client })
    }
}

/// An admin's buttons for a tournament that is not over. They hold no state, so a live page may
/// replace them at any time.
pub(crate) fn buttons(progress: &Progress, standings: &[Standing], visitor: &Visitor) -> Markup {
    let (action, label) = match progress.state() {
        Some(TournamentState::Running) if visitor.is_admin() => ("/pause", "Pause"),
        Some(TournamentState::Paused) if visitor.is_admin() => ("/resume", "Resume"),
        _ => return html! {},
    };
    let page = links::tournament(progress.id);
    html! {
        form.actions method="post" action={ (page) (action) } aria-label="Organiser's controls" {
            button.button.primary { (label) }
            @if standings.iter().any(|standing| !standing.withdrawn) {
                a.button href={ (page) "/withdraw" } { "Withdraw a brain…" }
            }
            a.button.danger href={ (page) "/stop" } { "Stop…" }
        }
    }
}

/// For an open tournament: an admin's link to its uploads, or an entrant's to their own.
pub(crate) fn uploads_link(progress: &Progress, visitor: &Visitor) -> Markup {
    let (page, label) = match visitor.role() {
        Some(Role::Admin) => ("/entries", "Uploads"),
        Some(Role::Entrant) => ("/entry", "My uploads"),
        _ => return html! {},
    };
    html! {
        @if let Some(id) = progress.uploads_of { a.button href={ (page) "?tournament=" (id) } { (label) } }
    }
}

/// An admin's link to the page that opens this tournament's brains for people to play.
pub(crate) fn open_for_play_link(progress: &Progress, visitor: &Visitor) -> Markup {
    html! {
        @if visitor.is_admin() && !is_handed_in(&progress.format) {
            a.button href={ "/play/brains?tournament=" (progress.id) } { "Open a brain for play…" }
        }
    }
}

pub(crate) async fn pause(Controlled { id, client }: Controlled) -> PageResult<Redirect> {
    let tournament = id.to_string();
    let request = PauseTournamentRequest { tournament };
    client.admin().pause_tournament(request).await?;
    Ok(Redirect::to(&links::tournament(id)))
}

pub(crate) async fn resume(Controlled { id, client }: Controlled) -> PageResult<Redirect> {
    let tournament = id.to_string();
    let request = ResumeTournamentRequest { tournament };
    client.admin().resume_tournament(request).await?;
    Ok(Redirect::to(&links::tournament(id)))
}

pub(crate) async fn stop(Controlled { id, client }: Controlled) -> PageResult<Redirect> {
    let tournament = id.to_string();
    let request = StopTournamentRequest { tournament };
    client.admin().stop_tournament(request).await?;
    Ok(Redirect::to(&links::tournament(id)))
}

fn dialog(title: String, content: Markup, visitor: &Visitor) -> Markup {
    let body = html! { section.card.narrow { h1 { (title) } (content) } };
    Page::new(title, body).render(visitor)
}

pub(crate) async fn confirm_stop(
    Controlled { id, client }: Controlled,
    visitor: Visitor,
) -> PageResult<Markup> {
    let progress = Standings::fetch(&client, id).await?.progress;
    let content = html! {
        p { "It has played " (games_text(&progress)) ". Stopping is final: the games stay, but no more are played and the ladder is untouched." }
        form.actions method="post" action={ (links::tournament(id)) "/stop" } {
            button.button.danger { "Stop for good" }
            a.button href=(links::tournament(id)) { "Cancel" }
        }
    };
    let title = format!("Stop {}?", progress.name);
    Ok(dialog(title, content, &visitor))
}

pub(crate) async fn choose_brain(
    Controlled { id, client }: Controlled,
    visitor: Visitor,
) -> PageResult<Markup> {
    let standings = Standings::fetch(&client, id).await?;
    let playing = standings.rows.iter().filter(|standing| !standing.withdrawn);
    let content = html! {
        p { "Its games in the current stage are annulled, and it plays no more. This cannot be undone." }
        form method="post" action={ (links::tournament(id)) "/withdraw" } {
            label.field {
                "Brain"
                select name="brain" required {
                    option value="" { "Choose…" }
                    @for standing in playing {
                        option value=(standing.brain) { (real_names::both(&standing.brain, standing.real_name.as_deref())) }
                    }
                }
            }
            div.actions {
                button.button.danger { "Withdraw" }
                a.button href=(links::tournament(id)) { "Cancel" }
            }
        }
    };
    let title = format!("Withdraw a brain from {}", standings.progress.name);
    Ok(dialog(title, content, &visitor))
}

#[derive(Deserialize)]
pub(crate) struct Withdrawal {
    brain: String,
}

pub(crate) async fn withdraw(
    Controlled { id, client }: Controlled,
    visitor: Visitor,
    Form(Withdrawal { brain }): Form<Withdrawal>,
) -> PageResult<Response> {
    let title = format!("{brain} is withdrawn");
    let request = CorrectTournamentRequest {
        tournament: id.to_string(),
        correction: Some(Correction::WithdrawBrain(brain)),
        ..CorrectTournamentRequest::default()
    };
    let response = client.admin().correct_tournament(request).await?;
    let warnings = response.into_inner().warnings;
    if warnings.is_empty() {
        return Ok(Redirect::to(&links::tournament(id)).into_response());
    }
    let content = html! {
        @for warning in &warnings { p.notice.cause { (warning) } }
        a.button.primary href=(links::tournament(id)) { "Back to the tournament" }
    };
    Ok(dialog(title, content, &visitor).into_response())
}
