//! Counting move sequences, the usual check of a move generator.

use crate::game::{Move, Position};

/// The number of sequences of exactly `depth` moves. A game that ends sooner adds nothing.
pub fn perft(position: &dyn Position, depth: u32) -> u64 {
    count(position, depth, &mut Vec::new())
}

/// Each legal move with the number of sequences of `depth` moves that begin with it, sorted by move.
pub fn divide(position: &dyn Position, depth: u32) -> Vec<(String, u64)> {
    let Some(rest) = depth.checked_sub(1) else {
        return Vec::new();
    };
    let branch = |legal| {
        (
            position.move_text(legal),
            perft(&*after(position, legal), rest),
        )
    };
    let mut branches: Vec<_> = position.legal_moves().into_iter().map(branch).collect();
    branches.sort();
    branches
}

fn after(position: &dyn Position, legal: Move) -> Box<dyn Position> {
    let mut next = position.boxed_clone();
    next.play(legal);
    next
}

/// All levels keep their moves on one `stack`.
fn count(position: &dyn Position, depth: u32, stack: &mut Vec<Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    let base = stack.len();
    position.push_legal_moves(stack);
    let moves = base..stack.len();
    let total = match depth {
        1 => moves.len() as u64,
        _ => moves
            .map(|at| count(&*after(position, stack[at]), depth - 1, stack))
            .sum(),
    };
    stack.truncate(base);
    total
}
