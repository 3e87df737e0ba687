//! The answers to queries. They are made from the store alone, so a reader never waits for the
//! dispatcher.

mod archive;
mod brain;
mod class;
mod games;
mod graded_games;
mod grades;
pub(crate) mod league;
mod llr_curves;
pub(crate) mod masking;
mod older_workers;
mod overview;
mod ratings;
mod repeated_games;
mod settings;
mod skewed_workers;
mod standings;
pub(crate) mod tuning;
mod warnings;
mod wasted_games;
mod workers;

use matchfarm_core::rules::games::parse;
use matchfarm_core::tournament::formats;
use matchfarm_proto::{TournamentState, v1};

pub(crate) use archive::browse;
pub(crate) use brain::brain;
pub(crate) use games::{Detail, GameSearch, game};
pub(crate) use grades::grades;
pub(crate) use llr_curves::LlrCurves;
pub(crate) use overview::{bracket, overview, stage, summary};
pub(crate) use ratings::ratings;
pub(crate) use settings::settings;
pub(crate) use standings::{standings, table};
pub(crate) use warnings::{Warnings, from_workers};
pub(crate) use workers::workers;

use crate::error::Result;
use crate::store::{LoadedTournament, Store, TournamentHeader, TournamentId};

/// What a view needs to know about the running coordinator, which the store cannot tell it.
#[derive(Debug, Clone)]
pub(crate) struct FarmStatus {
    pub now_ms: i64,
    /// A coordinator is running on the folder.
    pub is_hosted: bool,
    /// Why the coordinator cannot store results, if it cannot.
    pub alarm: Option<String>,
}

/// The page size for a request's `limit`, where 0 means the maximum.
fn page_size(limit: u32) -> u32 {
    const MOST: u32 = 1000;
    match limit {
        1..=MOST => limit,
        _ => MOST,
    }
}

pub(crate) fn interrupted(id: TournamentId) -> String {
    format!("it was interrupted; `matchfarm resume {id}` carries on")
}

pub(crate) fn progress(
    store: &Store,
    header: &TournamentHeader,
    farm: &FarmStatus,
) -> Result<v1::Progress> {
    if !formats::is_sequential_test(&header.definition.format) {
        return Ok(v1::Progress {
            tuning: tuning::present(store, header)?,
            ..progress_from_header(header, farm)
        });
    }
    Ok(progress_of(&store.load(header.clone())?, farm))
}

pub(crate) fn progress_of(loaded: &LoadedTournament, farm: &FarmStatus) -> v1::Progress {
    let counts_seeds = loaded.competition.tests_differences();
    let sprt = loaded.competition.sprt().map(|status| v1::Sprt {
        llr: status.llr,
        verdict: status.verdict.map(|verdict| verdict.to_string()),
        pairs: status.pairs.to_vec(),
        lower_bound: status.lower_bound,
        upper_bound: status.upper_bound,
        elo: status.elo,
        elo_low: status.elo_low,
        elo_high: status.elo_high,
        los: status.los,
        candidate: loaded.name(0).to_owned(),
        baseline: loaded.name(1).to_owned(),
        counts_seeds,
        is_normalized: loaded.competition.ranks_by_score(),
    });
    v1::Progress {
        sprt,
        ..progress_from_header(&loaded.header, farm)
    }
}

fn progress_from_header(header: &TournamentHeader, farm: &FarmStatus) -> v1::Progress {
    let obstacle = match farm.is_hosted {
        true => farm.alarm.clone(),
        false => Some(interrupted(header.id)),
    };
    let game = parse(&header.definition.conditions.game).ok();
    let refereed = game.as_deref().filter(|game| game.referee().is_some());
    let expected_end_ms = header.expected_end_ms.filter(|_| obstacle.is_none());
    v1::Progress {
        id: header.id,
        name: header.definition.name.clone(),
        game: header.definition.conditions.game.clone(),
        format: header.definition.format.clone(),
        state: header.state.to_string(),
        games_played: header.games_played,
        games_total: header.games_total,
        seconds_left: expected_end_ms.map(|end| ((end - farm.now_ms).max(0) as f64 / 1e3).ceil()),
        pause_cause: header.pause_cause.as_ref().map(ToString::to_string),
        public_pause_cause: header.pause_cause.as_ref().map(|it| it.public.clone()),
        waiting: obstacle
            .or(header.waiting.clone())
            .filter(|_| header.state == TournamentState::Running),
        sprt: None,
        head_to_head: None,
        seed: header.definition.seed,
        created_at_ms: header.created_at_ms,
        seats: refereed.map(|game| game.seats() as u32),
        game_title: refereed.map(|game| game.file_title().unwrap_or(game.name()).to_owned()),
        seed_withheld: false,
        level: Some(header.extras.level),
        uploads_of: header.uploads_of(),
        deadline_ms: header.extras.deadline,
        priority: Some(header.definition.priority),
        tuning: None,
        search_faults: 0,
        pondering: Vec::new(),
    }
}
