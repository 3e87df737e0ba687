//! What only a league shows: versions, each entrant's history and losses, and its own warnings.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use matchfarm_core::input::list::named;
use matchfarm_proto::v1;

use super::archive::listed;
use super::masking::Masker;
use super::standings::row_message;
use crate::error::{Error, Result};
use crate::store::{GameFilter, IdRange, LoadedTournament, ResultFilter, Store};

const SHOWN_LOSSES: usize = 5;
/// So many of the latest games are compared, to see whether they repeat. Fewer prove nothing.
const COMPARED_GAMES: u32 = 200;
const FEWEST_COMPARED: u32 = 16;

/// Each current version's number and row, best first. A row has the earlier versions in it.
fn numbered_rows(loaded: &LoadedTournament) -> Vec<(u32, v1::Standing)> {
    let versions = loaded.competition.versions();
    let rows = loaded.competition.version_rows().into_iter().map(|row| {
        let number = row.standing.entrant;
        let message = v1::Standing {
            anchored: versions[number as usize].anchor.is_some(),
            ..row_message(loaded, row)
        };
        (number, message)
    });
    let (retired, mut current): (Vec<_>, Vec<_>) = rows.partition(|it| loaded.is_retired(it.0));
    let mut retired: HashMap<u32, v1::Standing> = retired.into_iter().collect();
    for (number, row) in &mut current {
        let earlier = loaded
            .versions_of(*number)
            .filter_map(|it| retired.remove(&it));
        row.versions = earlier.collect();
        row.versions.reverse();
        (1..)
            .zip(&mut row.versions)
            .for_each(|(version, row)| row.version = version);
        row.entrant_number = loaded.versions_of(*number).last().unwrap_or(*number);
        row.version = row.versions.len() as u32 + 1;
    }
    current
}

pub(super) fn rows(loaded: &LoadedTournament) -> Vec<v1::Standing> {
    numbered_rows(loaded).into_iter().map(|it| it.1).collect()
}

/// The cross table of the current versions' games against each other. It has only the meetings of
/// the rows in `window`.
pub(crate) fn cross_table(
    store: &Store,
    loaded: &LoadedTournament,
    window: Range<u32>,
) -> Result<v1::Table> {
    let (numbers, standings): (Vec<u32>, _) = numbered_rows(loaded).into_iter().unzip();
    let rows: HashMap<u32, u32> = numbers.iter().copied().zip(0..).collect();
    let mut cells = BTreeMap::<_, v1::Encounter>::new();
    for (row, &number) in (0..).zip(&numbers).filter(|it| window.contains(&it.0)) {
        for results in store.results_of(loaded, number)? {
            let (place, wins, losses) = match rows.get(&results.opponent) {
                Some(&other) if other > row => ((row, other), results.wins, results.losses),
                Some(&other) if !window.contains(&other) => {
                    ((other, row), results.losses, results.wins)
                }
                _ => continue,
            };
            let cell = cells.entry(place).or_default();
            (cell.row, cell.column) = place;
            cell.wins += wins;
            cell.draws += results.draws;
            cell.losses += losses;
        }
    }
    Ok(v1::Table {
        stage: 1,
        name: "Current versions".to_owned(),
        standings,
        encounters: cells.into_values().collect(),
    })
}

fn latest_losses(
    store: &Store,
    loaded: &LoadedTournament,
    number: u32,
) -> Result<Vec<v1::StoredGame>> {
    let range = IdRange {
        above: 0,
        below: i64::MAX as u64,
        most: 1000,
    };
    let mut ids = Vec::new();
    for key in loaded.competition.lost_matches(number) {
        ids.extend(store.games_of_match(loaded.header.id, key, range)?);
    }
    let filter = GameFilter {
        brain: Some(loaded.name(number).to_owned()),
        result: Some(ResultFilter::Loss),
        ..GameFilter::default()
    };
    let masker = &mut Masker::default();
    let lost = store.filter_games(&ids, &filter, None)?.into_iter();
    lost.take(SHOWN_LOSSES)
        .map(|id| listed(store, id, false, masker))
        .collect()
}

pub(crate) fn entrant(
    store: &Store,
    request: v1::GetLeagueEntrantRequest,
) -> Result<v1::GetLeagueEntrantResponse> {
    let header = store.find_tournament(&request.tournament)?;
    header.ensure_league()?;
    let (id, loaded) = (header.id, store.load(header)?);
    let rows = numbered_rows(&loaded);
    let field_size = rows.len() as u32;
    let found = rows
        .into_iter()
        .find(|it| it.1.entrant_number == request.number);
    let missing = || Error::NotFound(format!("league {id} has no entrant {}", request.number));
    let (current, mut row) = found.ok_or_else(missing)?;
    row.real_name = store.real_name(&row.brain)?;
    let (numbers, mut history) = (Vec::from_iter(loaded.versions_of(current)), Vec::new());
    for (version, number) in (1..).zip(numbers.into_iter().rev()) {
        history.extend(store.league_history(id, number, version)?);
    }
    Ok(v1::GetLeagueEntrantResponse {
        standing: Some(row),
        field_size,
        history,
        losses: latest_losses(store, &loaded, current)?,
    })
}

pub(super) fn warnings(store: &Store, loaded: &LoadedTournament) -> Result<Vec<String>> {
    let (competition, mut warnings) = (&loaded.competition, Vec::new());
    let failed = (0..loaded.entrants.len() as u32)
        .filter(|&it| !loaded.is_retired(it) && competition.cannot_start(it));
    let failed = Vec::from_iter(failed.map(|it| loaded.name(it).to_owned()));
    if !failed.is_empty() {
        warnings.push(format!(
            "{} never started, and will play no more until entered again; `matchfarm incidents {}` \
             says why",
            named("brain", &failed),
            loaded.header.id
        ));
    }
    let (games, different) = store.different_games(loaded.header.id, COMPARED_GAMES)?;
    if games >= FEWEST_COMPARED && 2 * different < games {
        warnings.push(
            "most of the latest games repeat another, so the intervals mean little; a league varies \
             them with a long enough book, or with openings = \"random:plies=4\""
                .to_owned(),
        );
    }
    Ok(warnings)
}
