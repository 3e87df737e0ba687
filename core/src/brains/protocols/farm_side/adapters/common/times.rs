//! Converts a time control into the forms that protocols can express.

use std::time::Duration;

use crate::referee::player::Turn;
use crate::referee::time_control::{BACKSTOP, TimeControl};
use crate::rules::game::Game;

/// Names a node or depth limit, for protocols that can express only time.
pub(crate) fn nodes_or_depth(time: &TimeControl) -> Option<&'static str> {
    node_limit(time).or(time.depth.map(|_| "a limit on depth"))
}

pub(crate) fn node_limit(time: &TimeControl) -> Option<&'static str> {
    time.nodes.map(|_| "a limit on nodes")
}

/// Never 0, which a brain may take to mean no limit.
pub(crate) fn millis(time: Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX).max(1)
}

/// Rounded down, but never to 0.
pub(crate) fn whole_seconds(time: Duration) -> u64 {
    time.as_secs().max(1)
}

/// One time for every move, for a brain that is told its limit only once. Even if the brain always
/// uses all of it, its clock lasts a long game.
pub(crate) fn time_per_move(time: &TimeControl, game: &dyn Game) -> Duration {
    let share = time.clock.map(|clock| {
        let long_game = game.board_size().pow(2).div_ceil(2).max(100);
        let moves = clock.moves.unwrap_or(long_game);
        (clock.base / moves + clock.increment).min(clock.base)
    });
    let limits = time.per_move.into_iter().chain(share);
    limits.min().unwrap_or(BACKSTOP)
}

/// The per-move limit, if there is one and it is shorter than what is left on the game clock.
pub(crate) fn binding_move_limit(time: &TimeControl, turn: &Turn) -> Option<Duration> {
    let remaining = turn.own_clock().map(|clock| clock.remaining);
    (time.per_move).filter(|&limit| remaining.is_none_or(|remaining| limit < remaining))
}

/// A share of the clock for this move, for an engine that always uses all the time it is given.
pub(crate) fn time_for_this_move(turn: &Turn) -> Duration {
    const MOVES_TO_PLAN_FOR: u32 = 30;
    turn.own_clock().map_or(turn.limit, |clock| {
        let moves = clock.moves_to_go.unwrap_or(MOVES_TO_PLAN_FOR).max(1);
        (clock.remaining / moves + clock.increment).min(turn.limit)
    })
}
