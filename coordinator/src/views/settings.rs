//! Everything that defines a tournament.

use matchfarm_core::rules::games;
use matchfarm_proto::v1;

use crate::error::Result;
use crate::store::Store;

pub(crate) fn settings(store: &Store, name: &str) -> Result<v1::GetSettingsResponse> {
    let header = store.find_tournament(name)?;
    let (id, mut definition) = (header.id, header.definition);
    let game = games::parse(&definition.conditions.game);
    let has_referee = game.is_ok_and(|game| game.referee().is_some());
    let (mut identities, real_names) = (Vec::new(), store.real_names(id)?);
    for entrant in store.entrants(id)? {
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
    Ok(v1::GetSettingsResponse {
        id,
        tournament: Some(v1::Tournament::with_extras(&definition, &header.extras)),
        origin: store.origin(id)?,
        identities,
        seed_is_secret: has_referee && !header.state.has_ended(),
        seed_withheld: false,
    })
}
