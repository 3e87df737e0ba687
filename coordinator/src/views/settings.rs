//! Everything that defines a tournament.

use std::collections::HashMap;

use matchfarm_core::rules::games;
use matchfarm_proto::v1;

use crate::error::Result;
use crate::store::{Entrant, Store};

/// One version of each name, in the order in which the names entered. It is the one that is `wanted`,
/// or else the last.
fn one_version_each(entrants: Vec<Entrant>, wanted: &[u32]) -> Vec<Entrant> {
    let (mut places, mut chosen) = (HashMap::new(), Vec::<(u32, Entrant)>::new());
    for (number, entrant) in (0..).zip(entrants) {
        let place = *places
            .entry(entrant.brain.name.clone())
            .or_insert(chosen.len());
        match chosen.get_mut(place) {
            Some(earlier) if wanted.contains(&earlier.0) => {}
            Some(earlier) => *earlier = (number, entrant),
            None => chosen.push((number, entrant)),
        }
    }
    chosen.into_iter().map(|it| it.1).collect()
}

/// A league has its current versions, except that those of `game` take their places.
pub(crate) fn settings(
    store: &Store,
    name: &str,
    game: Option<u64>,
) -> Result<v1::GetSettingsResponse> {
    let header = store.find_tournament(name)?;
    let mut entrants = store.entrants(header.id)?;
    if header.is_league() {
        let wanted = game.map(|game| store.entrants_of_game(game)).transpose()?;
        entrants = one_version_each(entrants, &wanted.unwrap_or_default());
    }
    let (id, mut definition) = (header.id, header.definition);
    let game = games::parse(&definition.conditions.game);
    let has_referee = game.is_ok_and(|game| game.referee().is_some());
    let (mut identities, real_names) = (Vec::new(), store.real_names(id)?);
    for entrant in entrants {
        identities.push(v1::Identity {
            brain: entrant.brain.name.clone(),
            real_name: real_names.get(&entrant.brain.name).cloned(),
            given_name: entrant.given_name,
            engine_digest: entrant.engine.map(|(digest, _)| digest),
            seed_rating: entrant.rating.map(|it| it.rating),
            digest: entrant.brain.digest(),
        });
        definition.brains.push(entrant.brain);
    }
    definition.entrants = header
        .extras
        .open
        .then(|| header.extras.uploads.entrants.clone());
    Ok(v1::GetSettingsResponse {
        id,
        tournament: Some(v1::Tournament::with_extras(&definition, &header.extras)),
        origin: store.origin(id)?,
        identities,
        seed_is_secret: has_referee && !header.state.has_ended(),
        seed_withheld: false,
    })
}
