//! A stored game: the page that replays it, and its record as a download.

mod board;
mod controls;
mod frames;
mod referee;
mod turns;
mod view;

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use matchfarm_client::definition::record_settings;
use matchfarm_client::report::games::Exported;
use matchfarm_client::rules_file;
use matchfarm_core::records::Format;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::{GetGameRequest, StoredGame};
use matchfarm_proto::{Client, required};
use maud::Markup;
use serde::Deserialize;

pub(crate) use view::{bare, brains, view};

use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::links::Links;
use crate::reads::Reads;
use crate::rules::blocking;
use crate::visitor::Visitor;

#[derive(Deserialize)]
pub(crate) struct ReplayQuery {
    ply: Option<usize>,
}

/// Fetches a game, without the logs and secrets that this visitor may not read.
async fn fetch(admin: &Client, visitor: &Visitor, id: u64) -> PageResult<StoredGame> {
    let own = visitor.signed_in.as_ref().map(|it| &it.client);
    let mut results = own.unwrap_or(admin).results();
    let response = results.get_game(GetGameRequest { id }).await?;
    let mut stored = required(response.into_inner().game, "game")?;
    rules_file::fetch(admin, &stored.game).await?;
    if own.is_none() {
        stored.redact();
    }
    Ok(stored)
}

pub(crate) async fn page(
    State(admin): State<Client>,
    reads: Reads,
    visitor: Visitor,
    Path(id): Path<u64>,
    Query(ReplayQuery { ply }): Query<ReplayQuery>,
) -> PageResult<Markup> {
    let stored = fetch(&admin, &visitor, id).await?;
    let names = reads
        .real_names(Some(stored.tournament_id.to_string()))
        .await?;
    let drawing = blocking(move || Ok(view(&stored, ply, Links::WithRealNames(&names))?));
    Ok(drawing.await?.render(&visitor))
}

pub(crate) async fn record(
    State(admin): State<Client>,
    visitor: Visitor,
    Path((id, format)): Path<(u64, String)>,
) -> PageResult<impl IntoResponse> {
    let format = Format::parse(&format).map_err(PageError::bad_request)?;
    let stored = fetch(&admin, &visitor, id).await?;
    let settings = record_settings::fetch(&admin, stored.tournament_id).await?;
    let text = Exported::try_from(stored)?.write(format, settings.as_ref(), true);
    let text = text.map_err(PageError::bad_request)?;
    let disposition = format!("attachment; filename=\"game-{id}.{format}\"");
    let headers = [
        (CONTENT_TYPE, "text/plain; charset=utf-8".to_owned()),
        (CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, text))
}
