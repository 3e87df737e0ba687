//! Browsing games, newest first. Each call takes a bounded number of candidates from the indexes,
//! and reads only those.

use matchfarm_core::key::MatchKey;
use matchfarm_core::tournament::competition::Competition;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1;
use prost::Message;

use super::games::{Detail, Logs, complete, game_filter};
use super::masking::Masker;
use super::page_size;
use crate::error::{Error, Result};
use crate::store::{GameFilter, IdRange, Store, TournamentId};

const MOST_BYTES: usize = 8 << 20;
const CANDIDATES: usize = 50_000;
/// How many candidates one query tests against the filter.
const BATCH: usize = 500;
/// If at least one match in this many is wanted, it is quicker to scan the tournament's newest
/// games.
const DENSE: usize = 4;

/// A game as it is listed: without logs, answers or frames. The caller redacts its secrets.
pub(super) fn listed(
    store: &Store,
    id: u64,
    has_incidents: bool,
    masker: &mut Masker,
) -> Result<v1::StoredGame> {
    let detail = Detail {
        dialogues: false,
        answers: false,
        frames: false,
        logs: Logs::Everyones,
    };
    let mut game = complete(store, store.game(id)?, detail, has_incidents, masker)?;
    game.played.get_or_insert_default().incidents.redact();
    Ok(game)
}

pub(crate) fn browse(
    store: &Store,
    request: v1::BrowseGamesRequest,
) -> Result<v1::BrowseGamesResponse> {
    let named = request.tournament.as_deref();
    let only = named.map(|name| store.find_tournament(name)).transpose()?;
    let only = only.map(|header| header.id);
    if request.stage.is_some() && only.is_none() {
        return Err(Error::invalid("a stage needs its tournament"));
    }
    let filter = game_filter(store, request.filter.clone().unwrap_or_default(), only)?;
    let candidates = candidates(store, &request, &filter, only)?;

    let limit = page_size(request.limit) as usize;
    let (mut games, mut bytes) = (Vec::<v1::StoredGame>::new(), 0);
    let masker = &mut Masker::default();
    for batch in candidates.chunks(BATCH) {
        for id in store.filter_games(batch, &filter, request.stage)? {
            if games.len() == limit || bytes > MOST_BYTES {
                let next = games.last().map(|game| game.id);
                return Ok(v1::BrowseGamesResponse { games, next });
            }
            let game = listed(store, id, filter.only_incidents, masker)?;
            bytes += game.encoded_len();
            games.push(game);
        }
    }
    let next = candidates.get(CANDIDATES - 1).copied();
    Ok(v1::BrowseGamesResponse { games, next })
}

/// The newest games that the request might select, newest first.
fn candidates(
    store: &Store,
    request: &v1::BrowseGamesRequest,
    filter: &GameFilter,
    only: Option<TournamentId>,
) -> Result<Vec<u64>> {
    let mut range = IdRange {
        above: 0,
        below: request.before.unwrap_or(u64::MAX).min(i64::MAX as u64),
        most: CANDIDATES,
    };
    let brains: Vec<&String> = filter.brain.iter().chain(&filter.opponent).collect();
    let tournaments = match (only, brains.first()) {
        _ if filter.only_incidents => return store.newest_incidents(only, range),
        (_, None) if request.stage.is_none() => return store.newest_games(only, range),
        (None, Some(brain)) => store.tournaments_of(brain, true)?,
        _ => only.into_iter().collect(),
    };
    let mut ids = Vec::new();
    for id in tournaments {
        let probe = IdRange { most: 1, ..range };
        if store.newest_games(Some(id), probe)?.is_empty() {
            continue;
        }
        match sparse_matches(store, id, &brains, request.stage)? {
            None => ids.extend(store.newest_games(Some(id), range)?),
            Some(matches) => {
                for key in matches {
                    ids.extend(store.games_of_match(id, key, range)?);
                }
            }
        }
        if ids.len() >= CANDIDATES {
            ids.sort_by(|one, other| other.cmp(one));
            ids.truncate(CANDIDATES);
            range.above = ids[CANDIDATES - 1];
        }
    }
    ids.sort_by(|one, other| other.cmp(one));
    Ok(ids)
}

/// The matches in `stage` in which all of `brains` play. `None` if that is much of the tournament.
fn sparse_matches(
    store: &Store,
    id: TournamentId,
    brains: &[&String],
    stage: Option<u32>,
) -> Result<Option<Vec<MatchKey>>> {
    let header = store.header(id)?;
    // A league does not load its closed matches.
    if header.is_league() {
        return Ok(None);
    }
    let names = store.entrant_names(id)?;
    let number = |&brain: &&String| Some(names.iter().position(|name| name == brain)? as u32);
    let Some(entrants) = brains.iter().map(number).collect::<Option<Vec<u32>>>() else {
        return Ok(Some(Vec::new()));
    };
    let competition: Competition = store.load_draws(header)?.competition;
    let tables = competition.tables().map(|table| table.key);
    let wanted: Vec<MatchKey> = tables
        .filter(|key| stage.is_none_or(|stage| stage == key.stage))
        .flat_map(|key| competition.matches_of(key, &entrants))
        .collect();
    let all = competition.tables().map(|t| t.match_count() as usize);
    Ok((wanted.len() * DENSE < all.sum()).then_some(wanted))
}
