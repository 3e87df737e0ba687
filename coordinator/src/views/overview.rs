//! The farm at a glance, and the shape of one tournament: its settings, stages and bracket.

use matchfarm_core::tournament::formats;
use matchfarm_proto::{TournamentState, v1};

use super::standings::table_message;
use super::{FarmStatus, league, page_size, progress, workers};
use crate::error::Result;
use crate::store::{LoadedTournament, Store, TournamentHeader};

/// The store keeps the throughput of this many minutes.
const MINUTES: usize = 30;

pub(crate) fn overview(
    store: &Store,
    request: v1::GetOverviewRequest,
    farm: &FarmStatus,
) -> Result<v1::GetOverviewResponse> {
    let list = |headers: Vec<TournamentHeader>| -> Result<Vec<v1::Progress>> {
        let headers = headers.iter();
        headers.map(|one| progress(store, one, farm)).collect()
    };
    let (past, past_count) = store.ended_headers(request.offset, page_size(request.limit))?;
    Ok(v1::GetOverviewResponse {
        active: list(store.active_headers()?)?,
        past: list(past)?,
        past_count,
        warnings: farm.alarm.iter().cloned().collect(),
        workers: workers(store, farm, false)?.workers,
        games_by_minute: store.games_by_minute(farm.now_ms, MINUTES)?,
    })
}

pub(crate) fn summary(
    store: &Store,
    name: &str,
    farm: &FarmStatus,
) -> Result<v1::GetSummaryResponse> {
    let header = store.find_tournament(name)?;
    let (brains, stages, corrections) = store.sizes(header.id)?;
    let definition = &header.definition;
    let time = (!formats::is_handed_in(&definition.format)).then_some(&definition.conditions.time);
    Ok(v1::GetSummaryResponse {
        progress: Some(progress(store, &header, farm)?),
        time: time.map(ToString::to_string).unwrap_or_default(),
        ladder: (definition.rated && header.state != TournamentState::Stopped)
            .then(|| definition.ladder.clone()),
        brains,
        stages,
        corrections,
    })
}

pub(crate) fn stage(
    store: &Store,
    loaded: &LoadedTournament,
    request: &v1::GetStageRequest,
) -> Result<v1::GetStageResponse> {
    let first_row = request.row_offset;
    let rows = first_row..first_row.saturating_add(page_size(request.row_limit));
    if loaded.competition.is_league() && request.stage == 1 {
        let table = league::cross_table(store, loaded, rows)?;
        let size = table.standings.len() as u32;
        let only = v1::StageTable {
            number: 0,
            match_count: size * size.saturating_sub(1) / 2,
            table: Some(table),
        };
        return Ok(v1::GetStageResponse {
            tables: Vec::from_iter((request.table_offset == 0).then_some(only)),
            table_count: 1,
        });
    }
    let tables = loaded.competition.tables();
    let tables: Vec<_> = tables.filter(|t| t.key.stage == request.stage).collect();
    let page = (tables.iter())
        .skip(request.table_offset as usize)
        .take(page_size(request.table_limit) as usize);
    let page = page.map(|table| {
        let view = loaded.competition.table_rows_in(table.key, rows.clone());
        v1::StageTable {
            number: table.key.number,
            match_count: table.match_count(),
            table: view.map(|view| table_message(loaded, view)),
        }
    });
    Ok(v1::GetStageResponse {
        tables: page.collect(),
        table_count: tables.len() as u32,
    })
}

pub(crate) fn bracket(loaded: &LoadedTournament) -> v1::GetBracketResponse {
    let name = |entrant: Option<u32>| entrant.map(|number| loaded.name(number).to_owned());
    let tie = |tie: formats::Tie| v1::Tie {
        upper: name(tie.sides[0]),
        lower: name(tie.sides[1]),
        upper_points: tie.half_points[0] as f64 / 2.0,
        lower_points: tie.half_points[1] as f64 / 2.0,
        winner: name(tie.winner),
    };
    let rounds = formats::bracket(&loaded.competition).into_iter();
    let rounds = rounds.map(|round| v1::Round {
        stage: round.stage,
        name: round.name,
        ties: round.ties.into_iter().map(tie).collect(),
    });
    v1::GetBracketResponse {
        rounds: rounds.collect(),
    }
}
