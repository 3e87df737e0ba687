//! `/entry`, where an entrant uploads a brain and reads its report.

use axum::extract::{Multipart, State};
use axum::response::{IntoResponse, Redirect, Response};
use matchfarm_client::referee::fetch_titles;
use matchfarm_core::tournament::formats::is_handed_in;
use matchfarm_proto::v1;
use maud::{Markup, html};
use serde::Deserialize;

use super::form::{UploadForm, UploadLimiter};
use super::{games, get_entry, list_entries, open, page, report};
use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::links::with_query;
use crate::reads::Reads;
use crate::visitor::Visitor;
use crate::widgets::numbers::timestamp;

/// The form offers the games of this many of the newest tournaments first.
const TOURNAMENTS_OFFERED: usize = 20;

#[derive(Default, Deserialize)]
pub(crate) struct EntryQuery {
    /// The upload whose report is shown, if not the newest.
    upload: Option<u64>,
    /// Only games with a lower ID are listed.
    before: Option<u64>,
}

pub(crate) async fn show(
    visitor: Visitor,
    reads: Reads,
    Query(view): Query<EntryQuery>,
    Query(form): Query<UploadForm>,
) -> PageResult<Response> {
    let client = &visitor.entrant()?.client;
    let mut checked = form.read(client).await.map(drop);
    if let Some(text) = form.open_tournament() {
        checked = checked.and(open::find(&open::list(client).await?, text).map(drop));
    }
    match checked {
        Ok(()) => Ok(render(&visitor, &reads, view, form, None)
            .await?
            .into_response()),
        Err(error) => refuse(&visitor, &reads, form, error).await,
    }
}

async fn refuse(
    visitor: &Visitor,
    reads: &Reads,
    form: UploadForm,
    error: PageError,
) -> PageResult<Response> {
    if error.status.is_server_error() {
        return Err(error);
    }
    let page = render(
        visitor,
        reads,
        EntryQuery::default(),
        form,
        Some(&error.message),
    )
    .await?;
    Ok(error.shown_on(page))
}

pub(crate) async fn submit(
    visitor: Visitor,
    State(limiter): State<UploadLimiter>,
    reads: Reads,
    Query(mut form): Query<UploadForm>,
    fields: Multipart,
) -> PageResult<Response> {
    let entrant = visitor.entrant()?;
    let _permit = limiter.take(&entrant.name)?;
    match form.submit(entrant, &reads, fields).await {
        // The fragment scrolls to the report, which on a phone is below the form.
        Ok(entry) => {
            let page = with_query("/entry", [("tournament", entry.tournament_id)]);
            Ok(Redirect::to(&format!("{page}#refreshed")).into_response())
        }
        Err(error) => refuse(&visitor, &reads, form, error).await,
    }
}

/// The tournament that the form names. If it names neither that nor a game, it is one that still
/// takes brains, and by preference that of the `last` upload.
fn chosen<'a>(
    form: &UploadForm,
    all: &'a [v1::OpenTournament],
    last: Option<&v1::Entry>,
) -> Option<&'a v1::OpenTournament> {
    match form.tournament.as_deref() {
        Some("" | "0") => None,
        None if !form.game.is_empty() || !form.other_game.is_empty() => None,
        Some(text) if open::find(all, text).is_ok() => open::find(all, text).ok(),
        _ => {
            let of_last = all
                .iter()
                .find(|it| Some(it.id) == last.and_then(|last| last.tournament_id));
            of_last
                .into_iter()
                .chain(all)
                .find(|it| it.admits_brains)
                .or(of_last)
        }
    }
}

async fn render(
    visitor: &Visitor,
    reads: &Reads,
    view: EntryQuery,
    mut form: UploadForm,
    mistake: Option<&str>,
) -> PageResult<Markup> {
    let entrant = visitor.entrant()?;
    let client = &entrant.client;
    let entries = list_entries(client, false).await?;
    let all = open::list(client).await?;
    let tournament = chosen(&form, &all, entries.first());
    let id = tournament.map(|it| it.id);
    let newest = entries
        .iter()
        .find(|it| form.tournament.is_none() || it.tournament_id == id);
    let shown = match view.upload.or(newest.map(|entry| entry.id)) {
        Some(id) => Some(get_entry(client, id).await?),
        None => None,
    };
    let request = v1::ListTournamentsRequest::default();
    let tournaments = client.results().list_tournaments(request).await?;
    let tournaments = tournaments.get_ref().tournaments.iter();
    // A referee takes uploads only if it has been played here, not merely imported.
    let tournaments = tournaments.filter(|it| it.seats.is_none() || !is_handed_in(&it.format));
    let played = tournaments.take(TOURNAMENTS_OFFERED).map(|it| &*it.game);
    let played: Vec<&str> = played.chain(entries.iter().map(|it| &*it.game)).collect();
    fetch_titles(client, played.clone()).await;
    if let Some(last) = entries.first() {
        form.default_to(last);
    }
    let content = html! {
        @if let Some(tournament) = tournament { (open::card(tournament, reads).await?) }
        @if let Some(shown) = &shown { (report::card(shown)) }
        @if !entries.is_empty() {
            (uploads(&entries, shown.map(|it| it.id)))
        } @else {
            p.card.empty { "You have uploaded nothing yet. Each upload is tested in a few games, and its report appears here." }
        }
        (games::list(client, view.before).await?)
    };
    let body = html! {
        h1 { "My brain" }
        p.muted {
            @match (&entrant.member, tournament) {
                (Some(member), _) => { "You are " bdi { (member) } ". Your team, " strong { bdi { (entrant.name) } } ", shares these uploads." }
                (None, Some(_)) => { "You upload as " strong { (entrant.name) } "." }
                (None, None) => { "Your latest upload that passes its check plays under the name " strong { (entrant.name) } "." }
            }
            " " a href="/entry/connect" { "Play from your own machine" } " if you cannot upload your brain."
        }
        (open::tabs("/entry", &all, id, ("Another game", "?tournament=0")))
        @if tournament.is_none() && all.iter().any(|it| it.admits_brains) {
            p.notice.warn { "An upload for a game by itself is left out of the open tournaments. To enter one, choose it above." }
        }
        @if let Some(mistake) = mistake { p.notice.bad.cause role="alert" { (mistake) } }
        div.entry-columns {
            (form.render(tournament, &played))
            (report::refreshed(entries.iter().any(report::is_pending), content))
        }
    };
    Ok(page("My brain", body, visitor))
}

fn uploads(entries: &[v1::Entry], shown: Option<u64>) -> Markup {
    html! {
        section.card aria-label="Uploads" {
            h2 { "Uploads" }
            div.entry-table { table {
                thead { tr { th { "Upload" } th { "Check" } th { "For" } th { "When" } } }
                tbody {
                    @for entry in entries {
                        tr aria-current=[(Some(entry.id) == shown).then_some("true")] {
                            td {
                                @let page = with_query("/entry", [("upload", Some(entry.id)), ("tournament", entry.tournament_id)]);
                                a href={ (page) "#refreshed" } { (entry.label) }
                            }
                            td {
                                (report::badge(entry))
                                @if entry.current { " " span.badge.good { "plays" } }
                            }
                            td { (report::target(entry)) }
                            td { (timestamp(entry.uploaded_at_ms)) }
                        }
                    }
                }
            } }
        }
    }
}
