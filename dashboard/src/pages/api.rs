//! The JSON API. Its documents are the ones that the command line prints.

use anyhow::Context;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_TYPE, LINK};

use axum::Json;
use axum::response::{AppendHeaders, IntoResponse, Response};
use matchfarm_client::output::{Column, Format, Rows};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::cross_table::CrossTable;
use matchfarm_client::report::games::json_line;
use matchfarm_client::report::{audit, forfeit, progress, ratings, workers};
use matchfarm_proto::v1::{
    ListRatingsRequest, ListTablesRequest, ListTablesResponse, Round, Score, StoredGame, Tie,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{PageError, PageResult};
use crate::http::client_address::ClientAddress;
use crate::http::downloads::{Downloads, Encoder};
use crate::http::input::Query;
use crate::links::{Search, with_query};
use crate::reads::Reads;

type Document = PageResult<Json<Value>>;

const IS_JSON: [(axum::http::HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];

#[derive(Deserialize)]
pub(crate) struct NoParameters {}

pub(crate) async fn tournaments(reads: Reads) -> Document {
    let tournaments = reads.tournaments().await?;
    Ok(Json(tournaments.iter().map(progress::listing).collect()))
}

pub(crate) async fn standings(reads: Reads, Path(id): Path<String>) -> Document {
    let summary = reads.summary(id).await?;
    Ok(Json(reads.standings(&summary).await?.document()))
}

pub(crate) async fn settings(reads: Reads, Path(id): Path<String>) -> Document {
    let summary = reads.summary(id).await?;
    let too_old = || PageError::not_found("the coordinator is too old to tell the settings");
    let definition = reads.definition(&summary).await?.ok_or_else(too_old)?;
    Ok(Json(definition.document()))
}

#[derive(Deserialize)]
pub(crate) struct Tables {
    stage: Option<u32>,
    #[serde(skip)]
    has_begun: bool,
    #[serde(skip)]
    names: RealNames,
}

impl Encoder<ListTablesResponse> for Tables {
    fn add(&mut self, message: ListTablesResponse) -> anyhow::Result<Vec<u8>> {
        let table = message.table;
        let Some(mut table) = table.filter(|it| self.stage.is_none_or(|stage| stage == it.stage))
        else {
            return Ok(Vec::new());
        };
        self.names.fill(&mut table.standings);
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let before = if is_first { '[' } else { ',' };
        Ok(format!("{before}{}", CrossTable::new(&table).json()).into())
    }

    fn finish(self) -> anyhow::Result<Vec<u8>> {
        Ok(if self.has_begun { "]" } else { "[]" }.into())
    }
}

pub(crate) async fn tables(
    State(downloads): State<Downloads>,
    reads: Reads,
    Path(tournament): Path<String>,
    Query(mut tables): Query<Tables>,
    address: ClientAddress,
) -> PageResult<Response> {
    let summary = reads.summary(tournament).await?;
    let (tournament, last) = (summary.progress.id.to_string(), summary.stages);
    if let Some(stage) = tables.stage.filter(|stage| !(1..=last).contains(stage)) {
        let message = format!("stage {stage} has not been drawn; the last is {last}");
        return Err(PageError::not_found(message));
    }
    tables.names = reads.real_names(Some(tournament.clone())).await?;
    let permit = downloads.admit(address)?;
    let mut results = downloads.connect().await?.results();
    let listing = async move { results.list_tables(ListTablesRequest { tournament }).await };
    let messages = reads.throttled(listing).await?.0.into_inner();
    Ok((IS_JSON, downloads.body(permit, messages, tables)).into_response())
}

/// Responds with one page of a list. A `Link` header leads to the next page.
fn page(list: Value, path: &str, search: &Search, next: Option<u64>) -> Response {
    let next = next.map(|id| with_query(path, search.resumed(Some(id))));
    let link = next.map(|next| (LINK, format!("<{next}>; rel=\"next\"")));
    (AppendHeaders(link), Json(list)).into_response()
}

fn document(game: &StoredGame, names: &RealNames) -> PageResult<Value> {
    let mut document = json_line(game)?;
    names.add_to(&mut document, game);
    Ok(document)
}

pub(crate) async fn games(
    reads: Reads,
    tournament: Option<Path<String>>,
    Query(mut search): Query<Search>,
) -> PageResult<Response> {
    search.tournament = tournament.map(|path| path.0).or(search.tournament);
    let (found, names) = reads.search(search.clone().request()).await?;
    let list: PageResult<Value> = (found.games.iter().map(|it| document(it, &names))).collect();
    Ok(page(list?, "/api/games", &search, found.next))
}

pub(crate) async fn game(reads: Reads, Path(id): Path<u64>) -> Document {
    let game = reads.game(id).await?;
    let names = reads.real_names(Some(game.tournament_id.to_string()));
    Ok(Json(document(&game, &names.await?)?))
}

pub(crate) async fn incidents(
    reads: Reads,
    Path(id): Path<String>,
    Query(search): Query<Search>,
) -> PageResult<Response> {
    let id = reads.summary(id).await?.progress.id;
    let (found, names) = reads.search(search.clone().incidents_of(id)).await?;
    let [brain, opponent] =
        [&search.brain, &search.opponent].map(|it| Some(names.stored_name(it.as_ref()?)));
    let columns = forfeit::all_columns();
    let forfeits = found.games.iter().flat_map(forfeit::forfeits);
    let list = forfeits
        .filter(|it| it.is_between(brain.as_deref(), opponent.as_deref()))
        .map(|it| {
            let mut object = Column::object(&columns, forfeit::all_cells(&it));
            if !names.is_empty() {
                object["real_name"] = json!(names.of(it.brain));
            }
            object
        });
    let path = format!("/api/tournaments/{id}/incidents");
    Ok(page(list.collect(), &path, &search, found.next))
}

pub(crate) async fn corrections(reads: Reads, Path(id): Path<String>) -> Document {
    let summary = reads.summary(id).await?;
    let corrections = reads.corrections(&summary).await?.into_iter();
    Ok(Json(corrections.map(audit::document).collect()))
}

pub(crate) async fn bracket(reads: Reads, Path(id): Path<String>) -> Document {
    let tie = |tie: &Tie| {
        json!({
            "brains": [tie.upper, tie.lower],
            "points": [tie.upper_points, tie.lower_points],
            "winner": tie.winner,
        })
    };
    let round = |round: &Round| {
        let matches: Value = round.ties.iter().map(tie).collect();
        json!({"stage": round.stage, "name": round.name, "matches": matches})
    };
    let bracket = reads.bracket(&reads.summary(id).await?).await?;
    Ok(Json(bracket.rounds.iter().map(round).collect()))
}

pub(crate) async fn llr(reads: Reads, Path(id): Path<String>) -> Document {
    let curve = reads.llr_curve(&reads.summary(id).await?).await?;
    let points = curve.points.iter();
    let points = points.map(|point| json!({"games": point.games, "llr": point.llr}));
    Ok(Json(points.collect()))
}

#[derive(Deserialize)]
pub(crate) struct Ladder {
    game: Option<String>,
    ladder: Option<String>,
    brain: Option<String>,
}

pub(crate) async fn ladder(reads: Reads, Query(choice): Query<Ladder>) -> PageResult<Response> {
    let names = reads.real_names(None).await?;
    let request = ListRatingsRequest {
        game: choice.game,
        ladder: choice.ladder,
        history_of: choice.brain.map(|it| names.stored_name(&it)),
    };
    let (list, mut document) = (reads.ratings(request.clone()).await?, Vec::new());
    let out = &mut document;
    let open = move |columns| Rows::writing_to(out, Format::Json, columns);
    ratings::write_with(open, &request, &list, &names).context("cannot write the ratings")?;
    Ok((IS_JSON, document).into_response())
}

pub(crate) async fn brain(reads: Reads, Path(name): Path<String>) -> Document {
    let with_score = |mut object: Value, score: Option<Score>| {
        let score = score.unwrap_or_default();
        object["wins"] = score.wins.into();
        object["draws"] = score.draws.into();
        object["losses"] = score.losses.into();
        object["forfeits"] = score.forfeits.into();
        object
    };
    let name = reads.real_names(None).await?.stored_name(&name);
    let brain = reads.brain(name.clone()).await?;
    let opponents = brain.rivalries.iter();
    let opponents =
        opponents.map(|it| with_score(json!({"game": it.game, "opponent": it.opponent}), it.score));
    let tournaments = brain.appearances.iter().filter_map(|it| {
        let progress = it.progress.as_ref()?;
        let object = json!({"id": progress.id, "name": progress.name, "game": progress.game});
        Some(with_score(object, it.score))
    });
    Ok(Json(json!({
        "brain": name,
        "opponents": opponents.collect::<Value>(),
        "tournaments": tournaments.collect::<Value>(),
    })))
}

pub(crate) async fn workers(reads: Reads) -> Document {
    let list = reads.workers().await?;
    let columns = workers::columns(&list);
    let object = |worker| Column::object(&columns, workers::cells(worker));
    Ok(Json(list.iter().map(object).collect()))
}
