//! The handlers of `/new`. Every button posts the whole form, and the form is shown again until the
//! tournament starts.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::multipart::MultipartRejection;
use axum::extract::{Multipart, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use matchfarm_client::error::bad_input;
use matchfarm_client::output::safe_line;
use matchfarm_client::tournament_file::form::{DryRun, Form, label_and_cause};
use matchfarm_client::tournament_file::{Loaded, PackedTournament};
use matchfarm_client::upload::{connected_platforms, upload};

use matchfarm_proto::v1::{CreateTournamentRequest, PreviewTournamentRequest};
use matchfarm_proto::{Client, required};
use maud::Markup;

use super::brain_checks::{CheckOutcome, CheckRequest, Checks};
use super::brain_list::RowStatus;
use super::fields::BrainKind;
use super::form_page;
use super::mistake::Mistake;
use super::pending_uploads::PendingUploads;
use super::referee_games::stored_specs;
use super::values::{Action, FormValues};
use crate::error::{PageError, PageResult};
use crate::pages::entries::list_entries;

use crate::links;
use crate::visitor::Visitor;

/// The most brains that one post checks. A range of ports may stand for thousands of brains.
const MAX_CHECKED: usize = 200;

pub(crate) async fn blank(visitor: Visitor) -> PageResult<Markup> {
    let stored = stored_specs(&visitor.admin()?.client).await?;
    Ok(form_page::page(&FormValues::default(), &stored, &[], &[]).render(&visitor))
}

pub(crate) async fn submit(
    State(pending): State<Arc<PendingUploads>>,
    State(checks): State<Arc<Checks>>,
    visitor: Visitor,
    multipart: Result<Multipart, MultipartRejection>,
) -> PageResult<Response> {
    let client = &visitor.admin()?.client;
    let multipart = multipart.map_err(|rejection| PageError::bad_request(rejection.body_text()))?;
    let values = FormValues::receive(multipart, &pending).await?;
    // This also fetches the referee that the form may name.
    let stored = stored_specs(client).await?;
    let (mut status, mut mistakes) = (StatusCode::OK, values.refusals.clone());
    if values.action() == Some(Action::Start) {
        match start(&values, client, &pending, &checks).await {
            Ok(id) => return Ok(Redirect::to(&links::tournament(id)).into_response()),
            Err(error) => {
                let label = Mistake::from(&error).label;
                let error = PageError::from(error);
                status = error.status;
                let message = error.message;
                mistakes.push(Mistake { label, message });
            }
        }
    }
    let prepared = values.prepare(&pending);
    mistakes.extend(prepared.mistakes.iter().cloned());
    let dry_run = prepared.read(Form::dry_run).await?;
    mistakes.extend(dry_run.mistakes.iter().map(Mistake::from));
    let statuses = row_statuses(&values, dry_run, client, &checks).await?;

    let page = form_page::page(&values, &stored, &statuses, &mistakes);
    Ok((status, page.render(&visitor)).into_response())
}

async fn start(
    values: &FormValues,
    client: &Client,
    pending: &PendingUploads,
    checks: &Checks,
) -> Result<u64> {
    let prepared = values.prepare(pending);
    if let Some(mistake) = values.refusals.iter().chain(&prepared.mistakes).next() {
        return Err(bad_input(&mistake.message));
    }
    let workers = connected_platforms(client).await?;
    let Loaded {
        packed: PackedTournament { tournament, files },
        extras,
        mut origin,
        ..
    } = prepared.read(|form| form.load_for(workers)).await??;
    let unused = values.unused().into_iter();
    (origin.warnings).extend(unused.map(|warning| safe_line(&warning).into_owned()));
    // The preview comes first, so that a refused tournament leaves no files on the coordinator.
    let message = matchfarm_proto::v1::Tournament::with_extras(&tournament, &extras);
    let preview = PreviewTournamentRequest {
        tournament: Some(message.clone()),
        origin: None,
    };
    client.admin().preview_tournament(preview).await?;
    upload(client, &files).await?;
    let request = CreateTournamentRequest {
        tournament: Some(message),
        origin: Some(origin),
    };
    let created = client.admin().create_tournament(request).await?;
    values.tickets().for_each(|ticket| pending.discard(ticket));
    for brain in &tournament.brains {
        checks.forget(&tournament.conditions.game, brain);
    }
    Ok(required(created.into_inner().progress, "progress")?.id)
}

/// The status of each row of the list of brains. This also starts their checks.
async fn row_statuses(
    values: &FormValues,
    dry_run: DryRun,
    client: &Client,
    checks: &Checks,
) -> PageResult<Vec<RowStatus>> {
    let game = dry_run.game.unwrap_or_default();
    let (again, mut room) = (values.action() == Some(Action::Check), MAX_CHECKED);
    let mut statuses = Vec::new();
    for (row, tried) in values.rows.iter().zip(dry_run.brains) {
        statuses.push(match (row.kind, tried) {
            (_, Err(error)) => RowStatus::Mistake(match label_and_cause(&error) {
                // The row shows its own label already.
                Some((label, cause)) if label == row.label() => cause.clone(),
                _ => format!("{error:#}"),
            }),
            (BrainKind::Builtin, _) => RowStatus::Builtin,
            (BrainKind::Entrants, _) if values.texts.get("open") == "yes" => {
                RowStatus::OpenToUploads
            }
            (BrainKind::Entrants, _) => RowStatus::Entrants(entrants(client, &game).await?),
            (BrainKind::Upload | BrainKind::Address, Ok((mut brains, files))) => {
                let (count, files) = (brains.len(), Arc::new(files));
                brains.truncate(room);
                room -= brains.len();
                let skipped = count - brains.len();
                let outcomes = brains.into_iter().map(|brain| {
                    let address = brain.remote().filter(|_| count > 1);
                    let address = address.map(|remote| remote.address.clone());
                    let outcome = if brain.remote().is_some_and(|remote| !remote.reconnect) {
                        CheckOutcome::Unchecked("that would use up its one connection".into())
                    } else {
                        let (game, files) = (game.clone(), files.clone());
                        checks.outcome(client, CheckRequest { game, brain, files }, again)
                    };
                    (address, outcome)
                });
                let outcomes = outcomes.collect();
                RowStatus::Checked { outcomes, skipped }
            }
        });
    }
    Ok(statuses)
}

/// The names of those who would play if the tournament started now.
async fn entrants(client: &Client, game: &str) -> PageResult<Vec<String>> {
    let entries = list_entries(client, true).await?.into_iter();
    let playing = entries
        .filter(|entry| entry.current && entry.tournament_id.is_none() && entry.game == game);
    let mut names: Vec<String> = playing.map(|entry| entry.entrant).collect();
    names.sort();
    Ok(names)
}
