//! One brain across tournaments, from the tallies of its own matches.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use matchfarm_core::tournament::competition::Results;
use matchfarm_proto::v1;

use super::games::require_brain;
use super::{FarmStatus, progress};
use crate::error::Result;
use crate::store::{LoadedTournament, Store};

const MOST_TOURNAMENTS: usize = 100;

fn add(score: &mut v1::Score, results: Results) {
    score.wins += results.wins;
    score.draws += results.draws;
    score.losses += results.losses;
    score.forfeits += results.forfeits;
}

pub(crate) fn brain(store: &Store, name: &str, farm: &FarmStatus) -> Result<v1::GetBrainResponse> {
    // A brain with a rating is known even if all of its tournaments have been removed.
    let ladders = store.ladders(Some(name))?;
    if ladders.is_empty() {
        require_brain(store, name, None)?;
    }
    // Leave out people's games, since any visitor could otherwise change a brain's record.
    let tournaments = store.tournaments_of(name, false)?;
    let mut rivals = BTreeMap::<(String, String), v1::Score>::new();
    let mut appearances = Vec::new();
    for &id in tournaments.iter().take(MOST_TOURNAMENTS) {
        let mut loaded = store.load_draws(store.header(id)?)?;
        let entrant = LoadedTournament::find_brain(&loaded.header, &loaded.entrants, name)?;
        let tables: Vec<_> = loaded.competition.tables().map(|t| t.key).collect();
        for table in tables {
            for key in loaded.competition.matches_of(table, &[entrant]) {
                store.load_match(&mut loaded, key)?;
            }
        }
        for results in store.results_of(&loaded, entrant)? {
            let game = loaded.header.definition.conditions.game.clone();
            let opponent = loaded.name(results.opponent).to_owned();
            add(rivals.entry((game, opponent)).or_default(), results);
        }
        let total = loaded.competition.total_of(entrant);
        let score = v1::Score {
            wins: total.wins,
            draws: total.draws,
            losses: total.losses,
            forfeits: total.forfeits,
        };
        appearances.push(v1::Appearance {
            progress: Some(progress(store, &loaded.header, farm)?),
            score: Some(score),
        });
    }
    let mut rivals: Vec<_> = rivals.into_iter().collect();
    rivals.sort_by_cached_key(|((game, _), score)| {
        let games = score.wins + score.draws + score.losses;
        (game.clone(), Reverse(games))
    });
    let rivalry = |((game, opponent), score)| v1::Rivalry {
        game,
        opponent,
        score: Some(score),
    };
    let history = |ladder: v1::Ladder| {
        Ok(v1::RatingHistory {
            ratings: store.ratings(&ladder.name, Some(&ladder.game), Some(name))?,
            ladder: ladder.name,
            game: ladder.game,
        })
    };
    Ok(v1::GetBrainResponse {
        appearances,
        tournament_count: tournaments.len() as u64,
        rivalries: rivals.into_iter().map(rivalry).collect(),
        histories: ladders.into_iter().map(history).collect::<Result<_>>()?,
    })
}
