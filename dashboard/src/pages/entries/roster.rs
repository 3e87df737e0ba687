//! `/entries`, the organiser's list of every entrant's latest uploads.

use axum::body::Body;
use axum::extract::Path;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use matchfarm_client::entry_files::{self, Of, Which};
use matchfarm_proto::v1;
use maud::{Markup, html};
use serde::Deserialize;
use tokio_util::io::ReaderStream;

use super::extend::ExtensionForm;
use super::{get_entry, list_entries, open, page, report};
use crate::error::PageResult;
use crate::http::input::{Form, Query};
use crate::links::with_query;
use crate::visitor::{Role, Visitor};
use crate::widgets::numbers::{local_time, timestamp};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct RosterQuery {
    /// An open tournament's number or name. If it is empty, all uploads are meant.
    tournament: String,
}

impl RosterQuery {
    fn find<'a>(
        &self,
        all: &'a [v1::OpenTournament],
    ) -> PageResult<Option<&'a v1::OpenTournament>> {
        (!self.tournament.is_empty())
            .then(|| open::find(all, &self.tournament))
            .transpose()
    }
}

/// An entrant's name, with the members of a team and any extension.
fn entrant(
    token: &v1::Token,
    all: &[v1::Token],
    tournament: Option<&v1::OpenTournament>,
) -> Markup {
    let members = all.iter().filter(|it| it.team_id == Some(token.id));
    let members = Vec::from_iter(members.map(|it| &*it.name)).join("; ");
    let mut extensions = tournament.iter().flat_map(|it| &it.extensions);
    html! {
        th scope="row" {
            (token.name)
            @if !members.is_empty() { div.muted.entry-aside { (members) } }
            @if let Some(extension) = extensions.find(|it| it.token_id == token.id) {
                div.entry-aside { "Extension until " (local_time(extension.until_ms)) }
            }
        }
    }
}

/// A row for each game or open tournament that the entrant has uploaded for. `own` is newest first.
fn rows(entrant: &Markup, own: &[&v1::Entry]) -> Markup {
    let target = |entry: &v1::Entry| (entry.tournament_id, entry.game.clone());
    let mut newest = own.to_vec();
    newest.sort_by_key(|entry| target(entry));
    newest.dedup_by_key(|entry| target(entry));
    let link =
        |entry: &v1::Entry, text: &str| html! { a href={ "/entries/" (entry.id) } { (text) } };
    html! {
        @if own.is_empty() {
            tr { (entrant) td.muted colspan="5" { "No upload yet" } }
        }
        @for entry in newest {
            tr {
                (entrant)
                td { (report::target(entry)) }
                td { (link(entry, &entry.label)) }
                td {
                    (report::badge(entry))
                    @if let Some(cause) = &entry.cause { div.muted.entry-cause { (cause) } }
                }
                td {
                    @match own.iter().find(|other| other.current && target(other) == target(entry)) {
                        Some(_) if entry.current => "this upload",
                        Some(earlier) => (link(earlier, "an earlier upload")),
                        None => { span.muted { "nothing" } }
                    }
                }
                td { (timestamp(entry.uploaded_at_ms)) }
            }
        }
    }
}

pub(crate) async fn show(visitor: Visitor, Query(query): Query<RosterQuery>) -> PageResult<Markup> {
    render(&visitor, &query, &ExtensionForm::default(), html! {}).await
}

pub(crate) async fn extend(
    visitor: Visitor,
    Query(query): Query<RosterQuery>,
    Form(form): Form<ExtensionForm>,
) -> PageResult<Response> {
    match form
        .submit(&visitor.admin()?.client, &query.tournament)
        .await
    {
        Ok(warnings) if warnings.is_empty() => {
            let page = with_query("/entries", [("tournament", Some(&query.tournament))]);
            Ok(Redirect::to(&page).into_response())
        }
        Ok(warnings) => {
            let notices = html! { @for warning in warnings { p.notice.warn.cause { (warning) } } };
            Ok(render(&visitor, &query, &ExtensionForm::default(), notices)
                .await?
                .into_response())
        }
        Err(error) if error.status.is_server_error() => Err(error),
        Err(error) => {
            let notice = html! { p.notice.bad.cause role="alert" { (error.message) } };
            Ok(error.shown_on(render(&visitor, &query, &form, notice).await?))
        }
    }
}

async fn render(
    visitor: &Visitor,
    query: &RosterQuery,
    form: &ExtensionForm,
    notices: Markup,
) -> PageResult<Markup> {
    let client = &visitor.admin()?.client;
    let all = open::list(client).await?;
    let tournament = query.find(&all)?;
    let id = tournament.map(|it| it.id);
    let mut entries = list_entries(client, true).await?;
    entries.retain(|entry| id.is_none() || entry.tournament_id == id);
    let request = v1::ListTokensRequest {};
    let listing = client.tokens().list_tokens(request).await?;
    let mut tokens = listing.into_inner().tokens;
    tokens.retain(|token| !token.revoked && token.role.parse() == Ok(Role::Entrant));
    tokens.sort_by_cached_key(|token| token.name.to_lowercase());
    let entrants = Vec::from_iter(tokens.iter().filter(|token| token.team_id.is_none()));
    let own = |token: &v1::Token| -> Vec<&v1::Entry> {
        let own = entries.iter().filter(|entry| entry.token_id == token.id);
        own.collect()
    };
    let count =
        |is: fn(&&v1::Entry) -> bool| entrants.iter().filter(|it| own(it).iter().any(is)).count();
    let content = html! {
        @if let Some(tournament) = tournament { (open::facts(tournament)) }
        @if entrants.is_empty() {
            section.card.empty {
                p { "There are no entrants yet. This prints a sign-in link for each name of a class list:" }
                code { "matchfarm token create --role entrant --names class.txt" }
            }
        } @else {
            p data-announce {
                "Entrants with a brain that has passed" @if id.is_some() { " in time" } ": "
                strong { (count(|it| it.current)) " of " (entrants.len()) } "."
                @if id.is_some() {
                    " Late: " strong { (count(|it| it.late)) } ". Without an upload: "
                    strong { (entrants.len() - count(|_| true)) } "."
                }
            }
            section.card { div.entry-table.entry-roster { table {
                thead { tr {
                    th { "Entrant" } th { "For" } th { "Latest upload" } th { "Check" }
                    th { "Plays with" } th { "When" }
                } }
                tbody { @for token in &entrants { (rows(&entrant(token, &tokens, tournament), &own(token))) } }
            } } }
            @if entries.iter().any(|entry| entry.has_files) {
                p { a.button href=(with_query("/entries/uploads.zip", [("tournament", id)])) download { "Download all uploads" } }
            }
            @if id.is_none() {
                p.muted {
                    "A tournament takes each entrant's latest passing upload for its game with "
                    code { "entrants = true" } " under a " code { "[[brain]]" } "."
                }
            }
        }
    };
    let is_pending = entries.iter().any(report::is_pending);
    let body = html! {
        h1 { "Entries" }
        (open::tabs("/entries", &all, id, ("All uploads", "")))
        (notices)
        (report::refreshed(is_pending, content))
        @if let Some(it) = tournament.filter(|it| it.deadline_ms.is_some() && !entrants.is_empty()) {
            (form.render(it.id, &entrants))
        }
    };
    Ok(page("Entries", body, visitor))
}

pub(crate) async fn download(
    visitor: Visitor,
    Query(query): Query<RosterQuery>,
) -> PageResult<Response> {
    let client = &visitor.admin()?.client;
    let id = query.find(&open::list(client).await?)?.map(|it| it.id);
    let uploads = entry_files::choose(
        client,
        id.map_or(Of::Everything, Of::OpenTournament),
        Which::Newest,
    )
    .await?;
    let zip = tokio::fs::File::from_std(entry_files::zipped(client, &uploads).await?);
    let prefix = id.map(|id| format!("{id}-")).unwrap_or_default();
    let disposition = format!("attachment; filename=\"{prefix}uploads.zip\"");
    let headers = [
        (CONTENT_TYPE, "application/zip"),
        (CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, Body::from_stream(ReaderStream::new(zip))).into_response())
}

pub(crate) async fn show_one(visitor: Visitor, Path(id): Path<u64>) -> PageResult<Markup> {
    let entry = get_entry(&visitor.admin()?.client, id).await?;
    let title = format!("An upload by {}", entry.entrant);
    let body = html! {
        h1 { (title) }
        (report::refreshed(report::is_pending(&entry), report::card(&entry)))
        a.button href="/entries" { "All entries" }
    };
    Ok(page(&title, body, &visitor))
}
