//! The ladder as a fold over rated tournaments, in the order in which they first finished.

use matchfarm_core::brain::{Brain, Source};
use matchfarm_core::ratings::ladder::{self, Rating};
use matchfarm_core::tournament::Tournament;

use crate::error::Result;
use crate::store::{Entrant, LadderEntry, LadderKey, Loaded, State, Store};

fn key(tournament: &Tournament) -> LadderKey<'_> {
    LadderKey {
        ladder: &tournament.ladder,
        game: &tournament.conditions.game,
    }
}

/// Changes when what plays under a name does. Paths are left out, since moving a file changes nothing.
fn source_digest(brain: &Brain) -> String {
    let mut parts: Vec<&str> = brain.files().iter().map(|file| &*file.digest).collect();
    parts.sort_unstable();
    if let Source::Builtin(spec) = &brain.source {
        parts.push(spec);
    }
    blake3::hash(parts.join(" ").as_bytes())
        .to_hex()
        .to_string()
}

/// A brain that has changed keeps its rating, but is as uncertain as a newcomer.
fn prior(entry: &LadderEntry, entrant: &Entrant) -> Rating {
    let engines = entry.engine_digest.as_ref().zip(entrant.engine.as_ref());
    let other_engine = engines.is_some_and(|(before, (now, _))| before != now);
    if other_engine || entry.source_digest != source_digest(&entrant.brain) {
        return Rating {
            rating: entry.rating.rating,
            ..Rating::default()
        };
    }
    entry.rating
}

/// Gives the entrants their present ratings, by which they are seeded.
pub fn copy_ratings(
    store: &Store,
    tournament: &Tournament,
    entrants: &mut [Entrant],
) -> Result<()> {
    if tournament.rated {
        for entrant in entrants {
            let entry = store.latest_rating(key(tournament), &entrant.brain.name)?;
            entrant.rating = entry.map(|entry| prior(&entry, entrant));
        }
    }
    Ok(())
}

/// Rates `changed`, and then again every tournament that finished after it.
pub fn fold_from(store: &Store, changed: &Loaded) -> Result<()> {
    let definition = &changed.header.definition;
    let (true, Some(order)) = (definition.rated, changed.header.finish_order) else {
        return Ok(());
    };
    store.delete_ratings_since(key(definition), order)?;
    rate(store, changed)?;
    for later in store.finished_since(order + 1)? {
        if later.definition.rated && key(&later.definition) == key(definition) {
            rate(store, &store.load(later)?)?;
        }
    }
    Ok(())
}

fn rate(store: &Store, tournament: &Loaded) -> Result<()> {
    let Loaded {
        header,
        entrants,
        competition,
    } = tournament;
    let Some(order) = header
        .finish_order
        .filter(|_| header.state != State::Stopped)
    else {
        return Ok(());
    };
    let key = key(&header.definition);
    let before = entrants
        .iter()
        .map(|entrant| store.latest_rating(key, &entrant.brain.name));
    let before = before.collect::<Result<Vec<_>>>()?;
    let priors = before.iter().zip(entrants).map(|(entry, entrant)| {
        entry
            .as_ref()
            .map_or_else(Rating::default, |entry| prior(entry, entrant))
    });
    let after = ladder::update(&priors.collect::<Vec<_>>(), &competition.encounters());
    for ((entrant, before), (rating, games)) in entrants.iter().zip(before).zip(after) {
        if games > 0 {
            let entry = LadderEntry {
                rating,
                games: games + before.map_or(0, |entry| entry.games),
                source_digest: source_digest(&entrant.brain),
                engine_digest: entrant.engine.clone().map(|(digest, _)| digest),
            };
            store.insert_rating(key, &entrant.brain.name, order, &entry)?;
        }
    }
    Ok(())
}
