//! Serves the files of `dashboard/assets/`, which are built into the binary.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::error::{PageError, PageResult};

macro_rules! asset {
    ($name:literal) => {
        ($name, include_str!(concat!("../assets/", $name)))
    };
}

/// The name and the contents of each file. It is served at `/assets/NAME`.
pub(crate) const ASSETS: &[(&str, &str)] = &[
    asset!("board.css"),
    asset!("entries.css"),
    asset!("entries.js"),
    asset!("feedback.css"),
    asset!("framed.js"),
    asset!("game.css"),
    asset!("icon.svg"),
    asset!("live.js"),
    asset!("local-times.js"),
    asset!("referee.css"),
    asset!("replay.js"),
    asset!("play-board.js"),
    asset!("play.css"),
    asset!("play.js"),
    asset!("help.css"),
    asset!("results.css"),
    asset!("new.css"),
    asset!("new.js"),
    asset!("site.css"),
    asset!("updates.js"),
];

pub(crate) async fn asset(Path(name): Path<String>, request: HeaderMap) -> PageResult<Response> {
    let found = ASSETS.iter().find(|(known, _)| *known == name);
    let (_, contents) = found.ok_or_else(|| PageError::not_found("there is no such file"))?;
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(contents);
    let tag = format!("\"{hash:x}\"");
    let headers = [
        (CONTENT_TYPE, kind),
        (CACHE_CONTROL, "no-cache"),
        (ETAG, &tag),
    ];
    Ok(match request.get(IF_NONE_MATCH) {
        Some(held) if *held == tag => (StatusCode::NOT_MODIFIED, headers).into_response(),
        _ => (headers, *contents).into_response(),
    })
}
