//! Keeps an engine that plays itself from playing each game twice.

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::tournament::{Openings, Tournament, formats};

use crate::submission::Diagnostics;

/// Whether the match is one program against itself, with no clock to vary its moves. The two games
/// from an opening are then most likely the same.
fn repeats_games(tournament: &Tournament, extras: &Extras) -> bool {
    let [one, other] = &tournament.brains[..] else {
        return false;
    };
    let time = tournament.conditions.time_for(one);
    let renamed = Brain {
        name: one.name.clone(),
        ..other.clone()
    };
    let [own, others] = [one, other].map(|brain| extras.of_brain(&brain.name));
    *one == renamed
        && own.init == others.init
        && !(own.ponder || others.ponder)
        && matches!(one.source, Source::Program(_))
        && one.threads <= 1
        && (time.nodes.is_some() || time.depth.is_some())
        && extras
            .repeat
            .map_or(tournament.alternate, |games| games > 1)
        && tournament.entrants.is_none()
        && tournament.openings != Openings::None
}

/// Gives each game its own opening if `may_change` allows it, and otherwise warns. Returns whether
/// it changed `repeat`.
pub(super) fn review(
    tournament: &Tournament,
    extras: &mut Extras,
    may_change: bool,
    diagnostics: &mut Diagnostics,
) -> bool {
    let is_plain_match = tournament.format == "round-robin";
    let is_test = formats::is_sequential_test(&tournament.format);
    if !(is_plain_match || is_test) || !repeats_games(tournament, extras) {
        return false;
    }
    if is_plain_match && may_change {
        extras.repeat = Some(1);
        diagnostics.note(
            "the engine plays itself, so each game gets its own opening; repeat = 2 plays each \
             from both sides"
                .into(),
        );
        return true;
    }
    let advice = match is_test {
        true => "a test needs brains that differ",
        false => "repeat = 1 gives each game its own opening",
    };
    diagnostics.warn(format!(
        "the engine plays itself at a fixed depth or node count, so it is likely to play each \
         game twice when the sides swap; {advice}"
    ));
    false
}
