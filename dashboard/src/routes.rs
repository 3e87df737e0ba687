//! Every route of the dashboard and its handler. `docs/http.md` lists those that are promised.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_extractor;
use axum::response::Redirect;
use axum::routing::{get, post};
use matchfarm_client::report::grades::MOST_SHEET_BYTES;

use crate::app::App;
use crate::error::{PageError, PageResult};
use crate::http::guards;
use crate::http::input::Query;
use crate::http::upload::{UnpackLimits, body_limit};
use crate::pages::results::{archive, brain, ladder, overview};
use crate::pages::tournament::{self, controls, downloads};
use crate::pages::{
    api, entries, grades, help, live_boards, metrics, new_tournament, play, replay, sign_in,
};
use crate::{assets, links};

#[rustfmt::skip]
pub(crate) fn router(app: App) -> Router {
    let access = app.access.clone();
    let new = get(new_tournament::submit::blank).post(new_tournament::submit::submit);
    let entry = get(entries::own::show).post(entries::own::submit);
    let grades = get(grades::table::show).post(grades::sheet::submit);
    let routes = Router::new()
        .route("/", get(overview::page))
        .route("/updates", get(overview::stream))
        .route("/brains", get(brain::page))
        .route("/brains/{*name}", get(brain::page))
        .route("/ladder", get(ladder::page))
        .route("/help", get(help::page))
        .route("/help/{*name}", get(help::page))
        .route("/sign-in", get(sign_in::by_link).post(sign_in::by_form))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/assets/{name}", get(assets::asset))
        .route(links::METRICS, get(metrics::scrape))
        // A tournament.
        .route("/tournaments", get(async || Redirect::to("/")))
        .route("/tournaments/{id}", get(tournament::page))
        .route("/tournaments/{id}/stages/{stage}", get(tournament::page))
        .route("/tournaments/{id}/{part}", get(tournament::page))
        .route("/updates/tournaments/{id}", get(tournament::stream))
        .route("/updates/tournaments/{id}/stages/{stage}", get(tournament::stream))
        .route("/updates/tournaments/{id}/{part}", get(tournament::stream))
        .route("/tournaments/{id}/standings.csv", get(downloads::standings))
        .route("/tournaments/{id}/spreadsheet.csv", get(downloads::spreadsheet))
        .route("/tournaments/{id}/export/{format}", get(downloads::games))
        .route("/tournaments/{id}/pause", post(controls::pause))
        .route("/tournaments/{id}/resume", post(controls::resume))
        .route("/tournaments/{id}/stop", get(controls::confirm_stop).post(controls::stop))
        .route("/tournaments/{id}/withdraw", get(controls::choose_brain).post(controls::withdraw))
        .route("/tournaments/{id}/grades", grades.layer(DefaultBodyLimit::max(MOST_SHEET_BYTES)))
        .route("/tournaments/{id}/grades.csv", get(grades::downloads::csv))
        .route("/tournaments/{id}/feedback", get(grades::downloads::page))
        .route("/tournaments/{id}/feedback.zip", get(grades::downloads::all_pages))
        // Games, stored and live.
        .route("/games", get(archive::page))
        .route("/games/{id}", get(replay::page))
        .route("/games/{id}/export/{format}", get(replay::record))
        .route("/tournaments/{id}/wall", get(live_boards::wall_page))
        .route("/live/{id}/events", get(live_boards::streams::wall))
        .route("/live/{id}/{key}", get(live_boards::game_page))
        .route("/live/{id}/{key}/events", get(live_boards::streams::game))
        // Handing in brains.
        .route("/new", new.layer(body_limit(UnpackLimits::ORGANISER)))
        .route("/new/checks/{key}", get(new_tournament::brain_checks::poll))
        .route("/entry", entry.layer(body_limit(UnpackLimits::ENTRANT)))
        .route("/entry/connect", get(entries::connect::show))
        .route("/entry/games/{id}", get(entries::games::show))
        .route("/entries", get(entries::roster::show).post(entries::roster::extend))
        .route("/entries/uploads.zip", get(entries::roster::download))
        .route("/entries/{id}", get(entries::roster::show_one))
        // People's games.
        .route("/play", get(play::setup::show).post(play::setup::start))
        .route("/play/brains", get(play::open_brains::show))
        .route("/play/brains/open", post(play::open_brains::open))
        .route("/play/brains/close", post(play::open_brains::close))
        .route("/play/{id}", get(play::game::show))
        .route("/play/{id}/move", post(play::game::make_move))
        .route("/play/{id}/resign", post(play::game::resign))
        .merge(api())
        .method_not_allowed_fallback(wrong_method)
        .fallback(unknown_path);
    guards::surround(routes.with_state(app), access)
}

fn api() -> Router<App> {
    let without_parameters = Router::new()
        .route("/api/tournaments", get(api::tournaments))
        .route("/api/tournaments/{id}", get(api::standings))
        .route("/api/tournaments/{id}/standings", get(api::standings))
        .route("/api/tournaments/{id}/settings", get(api::settings))
        .route("/api/tournaments/{id}/audit", get(api::corrections))
        .route("/api/tournaments/{id}/bracket", get(api::bracket))
        .route("/api/tournaments/{id}/llr", get(api::llr))
        .route("/api/games/{id}", get(api::game))
        .route("/api/brains/{*name}", get(api::brain))
        .route("/api/workers", get(api::workers))
        .route_layer(from_extractor::<Query<api::NoParameters>>());
    without_parameters
        .route("/api/tournaments/{id}/tables", get(api::tables))
        .route("/api/tournaments/{id}/games", get(api::games))
        .route("/api/tournaments/{id}/incidents", get(api::incidents))
        .route("/api/games", get(api::games))
        .route("/api/ratings", get(api::ladder))
}

async fn wrong_method(method: Method) -> PageError {
    let message = format!("this address takes no {method} request");
    PageError::new(StatusCode::METHOD_NOT_ALLOWED, message)
}

/// Redirects a path that ends in a slash to the same path without it. Any other is not found.
async fn unknown_path(uri: Uri) -> PageResult<Redirect> {
    let path = uri.path().trim_end_matches('/');
    if path == uri.path() || !links::is_own_path(path) {
        return Err(PageError::not_found("there is no such page"));
    }
    let query = uri.query().map(|query| format!("?{query}"));
    let target = format!("{path}{}", query.unwrap_or_default());
    Ok(Redirect::temporary(&target))
}
