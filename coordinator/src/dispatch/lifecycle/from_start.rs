//! What a replacement has played again, and drawing the later stages again for
//! `replace --from-start`.
//!
//! The first draw does not depend on results, so it stays. Every later draw is deleted, and its
//! games are set aside. A game comes back when a new draw has the same brains in the same seats,
//! from the same opening or seed.

use matchfarm_core::brains::brain::Source;
use matchfarm_core::input::list::named;
use matchfarm_core::key::{GameKey, TableKey};
use matchfarm_proto::v1;

use crate::dispatch::state::active_tournament::ActiveTournament;
use crate::error::Result;
use crate::store::{GameSelection, LoadedTournament, Store};

fn last_stage(loaded: &LoadedTournament) -> u32 {
    let last = loaded.competition.tables().last();
    last.map_or(1, |table| table.key.stage)
}

/// Brains that withdrew after the first stage. They can play no more, so a new start is without them.
fn withdrawn_later(loaded: &LoadedTournament) -> Vec<u32> {
    let entrants = (0..).zip(&loaded.entrants);
    let later = entrants.filter(|(_, entrant)| entrant.withdrawn_stage > Some(1));
    later.map(|(number, _)| number).collect()
}

/// What replacing the brain `number` would take away. `loaded` needs only its draws.
pub(super) fn plan(
    store: &Store,
    loaded: &LoadedTournament,
    number: u32,
    from_start: bool,
) -> Result<v1::Replay> {
    let id = loaded.header.id;
    let mut replay = v1::Replay {
        from_stage: loaded.competition.current_stage(number),
        last_stage: last_stage(loaded),
        ..v1::Replay::default()
    };
    let all = store.count_games_from(id, 1)?;
    if !from_start {
        replay.annulled = store.count_games_of(id, &[number], replay.from_stage)?;
        replay.kept = all - replay.annulled;
        return Ok(replay);
    }
    let mut changed = withdrawn_later(loaded);
    replay.withdrawn = changed.iter().map(|&it| loaded.name(it).into()).collect();
    changed.push(number);
    let later = loaded.competition.tables().filter(|it| it.key.stage > 1);
    replay.redrawn = later.map(|table| table.name.clone()).collect();
    replay.from_stage = 1;
    let of_changed = |stage| store.count_games_of(id, &changed, stage);
    replay.kept = all - store.count_games_from(id, 2)? - (of_changed(1)? - of_changed(2)?);
    replay.set_aside = store.later_games_without(id, &changed)?.len() as u64;
    replay.annulled = all - replay.kept - replay.set_aside;
    Ok(replay)
}

/// Says where a plain replacement falls short of a new start, if it does.
pub(super) fn advice(replay: &v1::Replay, name: &str) -> Option<String> {
    let (from, last) = (replay.from_stage, replay.last_stage);
    (last > 1 && replay.redrawn.is_empty()).then(|| {
        format!(
            "{name} plays only stage {from} of {last} again, at the table that its old program's \
             results gave it; `matchfarm replace --from-start` plays again from the first stage"
        )
    })
}

/// The end of the audit trail's entry for a replacement from the start.
pub(super) fn describe(replay: &v1::Replay) -> String {
    let mut text = format!(
        "; the stages after the first are drawn again, and {} of their games count again if the \
         new draws repeat them",
        replay.set_aside
    );
    if !replay.withdrawn.is_empty() {
        let brains = named("brain", &replay.withdrawn);
        text += &format!("; the withdrawal of {brains} now applies from the start");
    }
    text
}

/// Takes back all that followed the first stage. The caller must recall the tournament's leases
/// first, and reload it afterwards.
pub(super) fn rewind(store: &Store, active: &mut ActiveTournament, replaced: u32) -> Result<()> {
    let (id, attempt) = (active.loaded.header.id, active.loaded.header.attempt);
    let withdrawn = withdrawn_later(&active.loaded);
    let changed = [&withdrawn[..], &[replaced]].concat();
    for (game, key) in store.later_games_without(id, &changed)? {
        if let Some(seating) = active.seating(key) {
            store.set_aside(id, game, &seating)?;
        }
    }
    store.undraw_later_stages(id, attempt)?;
    for (number, entrant) in (0..).zip(&mut active.loaded.entrants) {
        // A key may now name a game of other brains, so no earlier ticket counts.
        entrant.since_attempt = attempt;
        if withdrawn.contains(&number) {
            entrant.withdrawn_stage = Some(1);
            let from_stage = 1;
            store.annul(id, GameSelection::Brain { number, from_stage }, attempt)?;
        }
        store.save_entrant(id, number, entrant)?;
    }
    Ok(())
}

/// Gives a table that has just been drawn those of its games that were set aside.
pub(super) fn bring_back(
    store: &Store,
    active: &mut ActiveTournament,
    key: TableKey,
) -> Result<()> {
    let id = active.loaded.header.id;
    if !store.has_games_set_aside(id)? {
        return Ok(());
    }
    let table = active.loaded.competition.table(key);
    for number in 0..table.map_or(0, |table| table.match_count()) {
        let (of_match, mut index) = (key.match_key(number), 0);
        // A game that comes back may make tie-breaks due.
        while index < active.loaded.competition.games_due(of_match) {
            bring_back_game(store, active, of_match.game(index))?;
            index += 1;
        }
    }
    Ok(())
}

fn bring_back_game(store: &Store, active: &mut ActiveTournament, game: GameKey) -> Result<()> {
    let id = active.loaded.header.id;
    let Some(seating) = active.seating(game) else {
        return Ok(());
    };
    // A built-in brain's choices follow from the key. No other brain is told it.
    let is_builtin = |&brain: &u32| matches!(active.brain(brain).source, Source::Builtin(_));
    let needs_key = seating.entrants.iter().any(is_builtin);
    if store.bring_back(id, game, &seating, needs_key)?
        && let Some(outcome) = store.outcome(id, game)?
    {
        active.record(game, &outcome);
    }
    Ok(())
}
