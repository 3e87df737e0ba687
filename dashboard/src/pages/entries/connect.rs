//! `/entry/connect`, which gives an entrant the command that plays a brain from their own machine.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use matchfarm_client::referee::fetch_titles;
use matchfarm_proto::{JoinUrl, v1};
use maud::{Markup, html};

use super::page;
use crate::error::PageResult;
use crate::http::access::Access;
use crate::http::connections::ConnectionKind;
use crate::visitor::Visitor;
use crate::widgets::game_titles::game_title;

pub(crate) async fn show(
    State(access): State<Arc<Access>>,
    Extension(connection): Extension<ConnectionKind>,
    headers: HeaderMap,
    visitor: Visitor,
) -> PageResult<Markup> {
    let client = &visitor.entrant()?.client;
    let request = v1::GetJoinAddressRequest {};
    let place = client
        .dial_in()
        .get_join_address(request)
        .await?
        .into_inner();
    // A visitor without a session has sent the token with this request, and so knows it.
    let token = access.sessions.token(&headers, connection);
    let url = JoinUrl {
        token: token.unwrap_or("TOKEN".into()),
        address: place.address,
        fingerprint: place.fingerprint,
    };
    let request = v1::ListOpenTournamentsRequest {};
    let response = client.entries().list_open_tournaments(request).await?;
    let mut open = response.into_inner().tournaments;
    open.retain(|it| it.admits_brains);
    fetch_titles(client, open.iter().map(|it| &*it.game).collect()).await;
    let command = |target: &str| {
        html! { pre.entry-command tabindex="0" { "matchfarm connect " (url.reveal()) " " (target) " -- python3 bot.py" } }
    };
    let body = html! {
        h1 { "Play from your own machine" }
        section.card {
            p {
                "Install matchfarm, and run the command below with your own brain after the "
                code { "--" } ". Your machine only dials out, so it needs no open port. Your brain is "
                "checked like an upload, and plays for as long as the command runs."
            }
            p.notice.warn { "The command holds your token. Show it to nobody." }
        }
        @for tournament in &open {
            section.card aria-label=(tournament.name) {
                h2 { (tournament.name) " · " (game_title(&tournament.game)) }
                @if let Some(why) = &tournament.refuses_dial_in {
                    p { "It " (why) ". " a href={ "/entry?tournament=" (tournament.id) } { "Upload your brain" } "." }
                } @else {
                    (command(&format!("--tournament {}", tournament.id)))
                }
            }
        }
        @if open.is_empty() {
            section.card aria-label="Any game" {
                h2 { "Any game" }
                p { "No tournament is open now. Put your game in place of GAME, and the organiser's next tournament can take your brain." }
                (command("--game GAME"))
            }
        }
        p.muted {
            "Tables mark your brain as unconfined. If your connection drops, you forfeit the game in play. "
            a href="/help/connect" { "Read more" } ", or go " a href="/entry" { "back to my brain" } "."
        }
    };
    Ok(page("Play from your own machine", body, &visitor))
}
