//! Checks on the settings that only a league takes, and on those that it cannot take.

use matchfarm_core::extras::Extras;
use matchfarm_core::limits::MAX_ANCHOR;
use matchfarm_core::tournament::{Tournament, formats};

use crate::error::{Result, ensure};

pub(crate) fn check_league(tournament: &Tournament, extras: &Extras, seats: usize) -> Result<()> {
    let is_league = formats::is_league(&tournament.format);
    for anchor in extras.brains.values().filter_map(|brain| brain.anchor) {
        ensure(
            is_league,
            || "anchor pins a rating only in a league; the Elo of any other format averages 0",
        )?;
        ensure(
            seats > 1,
            || "a game of one seat has no Elo, so it takes no anchor",
        )?;
        ensure(anchor.abs() <= MAX_ANCHOR, || {
            format!("an anchor is from -{MAX_ANCHOR} to {MAX_ANCHOR} Elo")
        })?;
    }
    ensure(
        !(is_league && tournament.rated),
        || "a league never finishes, so it cannot be rated on the ladder; its final can",
    )?;
    ensure(
        !(is_league && extras.scale_nps.is_some()),
        || "a league takes no scale_nps, since each new program's bench would change every clock",
    )?;
    let chooses_openings = extras.repeat.is_some() || extras.own_openings;
    ensure(
        !(is_league && chooses_openings),
        || "a league gives each match its own openings, so it takes neither repeat nor own_openings",
    )
}
