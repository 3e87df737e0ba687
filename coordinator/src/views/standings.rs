//! Standings and cross tables.

use matchfarm_core::key::TableKey;
use matchfarm_core::tournament::competition::{Row, TableRows};
use matchfarm_proto::v1;

use super::{FarmStatus, Warnings, league, progress_of};
use crate::store::LoadedTournament;

pub(super) fn row_message(loaded: &LoadedTournament, row: Row) -> v1::Standing {
    let Row {
        standing,
        mean_score,
        mean_rank,
        stats,
    } = row;
    v1::Standing {
        rank: standing.rank,
        brain: loaded.name(standing.entrant).to_owned(),
        points: standing.points,
        wins: standing.wins,
        draws: standing.draws,
        losses: standing.losses,
        forfeits: standing.forfeits,
        byes: standing.byes,
        elo: standing.elo.map(|estimate| estimate.elo),
        elo_error: standing.elo.map(|estimate| estimate.error),
        elo_mark: standing.elo.and_then(|it| Some(it.mark?.to_string())),
        by_seed: standing.by_seed,
        withdrawn: standing.withdrawn,
        unconfined: (loaded.entrant(standing.entrant).brain.dial_in()).is_some(),
        mean_score,
        mean_rank,
        stats,
        ..v1::Standing::default()
    }
}

fn rows(loaded: &LoadedTournament, rows: Vec<Row>) -> Vec<v1::Standing> {
    rows.into_iter()
        .map(|row| row_message(loaded, row))
        .collect()
}

pub(super) fn overall_rows(loaded: &LoadedTournament) -> Vec<v1::Standing> {
    match loaded.competition.is_league() {
        true => league::rows(loaded),
        false => rows(loaded, loaded.competition.rows()),
    }
}

pub(crate) fn standings(
    loaded: &LoadedTournament,
    farm: &FarmStatus,
    tuning: Option<v1::Tuning>,
    warnings: Warnings,
) -> v1::GetStandingsResponse {
    let gap = |samples| v1::HeadToHead::of(loaded.name(0), loaded.name(1), samples);
    v1::GetStandingsResponse {
        progress: Some(v1::Progress {
            // The gap between a tune's two copies is only chance.
            head_to_head: (loaded.competition.head_to_head())
                .filter(|_| tuning.is_none())
                .map(gap),
            tuning,
            ..progress_of(loaded, farm)
        }),
        standings: overall_rows(loaded),
        warnings: warnings.whole,
        public_warnings: warnings.public,
    }
}

pub(crate) fn table(loaded: &LoadedTournament, key: TableKey) -> Option<v1::Table> {
    Some(table_message(loaded, loaded.competition.table_rows(key)?))
}

pub(super) fn table_message(loaded: &LoadedTournament, view: TableRows) -> v1::Table {
    let encounters = view.meetings.iter().map(|meeting| v1::Encounter {
        row: meeting.row,
        column: meeting.column,
        wins: meeting.wins,
        draws: meeting.draws,
        losses: meeting.losses,
        unstarted: meeting.unstarted,
    });
    v1::Table {
        stage: view.stage,
        name: view.name,
        encounters: encounters.collect(),
        standings: rows(loaded, view.rows),
    }
}
