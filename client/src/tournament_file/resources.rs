//! Checks `hold_cores` and `lasting_folder` against a tournament's brains.

use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::rules::game::Game;
use matchfarm_core::tournament::{Tournament, formats};

use crate::submission::Diagnostics;

/// Gives `hold_cores` its default unless it `is_given`. `has_class` says that some brains come from
/// a directory.
pub(super) fn settle(
    tournament: &Tournament,
    game: &dyn Game,
    (has_class, is_given): (bool, bool),
    extras: &mut Extras,
    diagnostics: &mut Diagnostics,
) {
    let has_entrants = tournament.entrants.is_some();
    let may_grow = has_entrants || formats::is_league(&tournament.format);
    let is_program = |brain: &&Brain| matches!(brain.source, Source::Program(_));
    let programs = || tournament.brains.iter().filter(is_program);
    let mut warn = |text: &str| diagnostics.warn(text.to_owned());
    if !is_given {
        extras.hold_cores = has_class || may_grow;
    } else if has_entrants && !extras.hold_cores {
        warn("hold_cores = false has no effect on the entrants' uploads, which are always held");
    } else if extras.hold_cores && !may_grow && programs().next().is_none() {
        warn("hold_cores has no effect, since no brain is a program that a worker starts");
    }
    let speaks_gomocup = programs().any(|brain| brain.protocol == ProtocolKind::Gomocup);
    let may_be_used = game.gomoku_rule().is_some() && (speaks_gomocup || may_grow);
    if extras.lasting_folder.is_some() && !may_be_used {
        warn("lasting_folder has no effect, since no program speaks gomocup");
    }
}
