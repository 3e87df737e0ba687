//! Standings, cross tables, and the warnings that go with them.

use matchfarm_core::competition::Standing;
use matchfarm_core::key::TableKey;
use matchfarm_proto::v1;

use super::{Present, progress_of};
use crate::error::Result;
use crate::store::{Loaded, Store};

/// A pair is two different games, so it takes a second pair to show a repeat.
const FEWEST_GAMES_TO_REPEAT: u32 = 4;
/// The search for identical games reads this many at most, from this many matches.
const SAMPLED_GAMES: u32 = 2000;
const SAMPLED_MATCHES: u32 = 100;

fn rows(loaded: &Loaded, standings: Vec<Standing>) -> Vec<v1::Standing> {
    let row = |standing: Standing| v1::Standing {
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
        elo_mark: standing
            .elo
            .and_then(|estimate| Some(estimate.mark?.to_string())),
        by_seed: standing.by_seed,
        withdrawn: standing.withdrawn,
    };
    standings.into_iter().map(row).collect()
}

pub fn standings(
    loaded: &Loaded,
    present: &Present,
    warnings: Vec<String>,
) -> v1::GetStandingsResponse {
    v1::GetStandingsResponse {
        progress: Some(progress_of(loaded, present)),
        standings: rows(loaded, loaded.competition.standings()),
        warnings,
    }
}

pub fn table(loaded: &Loaded, key: TableKey) -> Option<v1::Table> {
    let view = loaded.competition.table_view(key)?;
    let encounters = view.meetings.iter().map(|meeting| v1::Encounter {
        row: meeting.row,
        column: meeting.column,
        wins: meeting.wins,
        draws: meeting.draws,
        losses: meeting.losses,
        unstarted: meeting.unstarted,
    });
    Some(v1::Table {
        stage: view.stage,
        name: view.name,
        encounters: encounters.collect(),
        standings: rows(loaded, view.standings),
    })
}

pub fn warnings(store: &Store, loaded: &Loaded) -> Result<Vec<String>> {
    let mut warnings = store.notes(loaded.header.id)?;
    warnings.extend(loaded.competition.notes());
    warnings.extend(identical_games(store, loaded)?);
    Ok(warnings)
}

fn identical_games(store: &Store, loaded: &Loaded) -> Result<Option<String>> {
    let id = loaded.header.id;
    let matches = store.long_matches(id, FEWEST_GAMES_TO_REPEAT, SAMPLED_MATCHES)?;
    let mut repetitive = Vec::new();
    for &key in &matches {
        let (games, twins) = store.count_twins(id, key, SAMPLED_GAMES / matches.len() as u32)?;
        if twins * 2 > games {
            repetitive.extend(
                loaded
                    .competition
                    .table(key.table)
                    .map(|table| table.pairing(key.number)),
            );
        }
    }
    Ok(repetitive.first().map(|&(one, other)| {
        let more = match repetitive.len() - 1 {
            0 => String::new(),
            1 => " (and of another match)".to_owned(),
            more => format!(" (and of {more} other matches)"),
        };
        format!(
            "most games of {} against {}{more} are identical, so the intervals mean little; \
             vary them with a book or with openings = \"random:plies=4\"",
            loaded.name(one),
            loaded.name(other)
        )
    }))
}
