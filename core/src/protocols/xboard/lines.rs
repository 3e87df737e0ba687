//! Telling apart the lines that an XBoard engine sends.

use crate::game::{Move, MoveError, Position, Winner};
use crate::games::chess::ChessPosition;
use crate::played::{Evaluation, Score};
use crate::player::Failure;
use crate::protocols::transcript::excerpt;
use crate::protocols::words::first_word;
use crate::protocols::{broken, illegal};

/// Scores from here on count the moves to mate.
const MATE: i32 = 100_000;

/// What a line such as `Illegal move:e2e5` or `Error (unknown command): sd` objects to.
pub(super) fn objection(line: &str) -> Option<&str> {
    let (complaint, subject) = line.rsplit_once(':')?;
    let (word, _) = first_word(complaint);
    let objects = ["illegal", "invalid", "error"]
        .iter()
        .any(|w| word.eq_ignore_ascii_case(w));
    objects.then(|| subject.trim().trim_start_matches("usermove "))
}

pub(super) fn refused_move(line: &str) -> Failure {
    broken(format!("it refused a legal move: \"{}\"", excerpt(line)))
}

/// The move in `move M`, or in the old form `12. ... M`.
pub(super) fn move_in(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()?) {
        ("move", text) => Some(text),
        (number, "...") if number.trim_end_matches('.').parse::<u32>().is_ok() => words.next(),
        _ => None,
    }
}

/// Engines answer in coordinates or SAN, whatever was agreed.
pub(super) fn read_move(position: &ChessPosition, text: &str) -> Result<Move, Failure> {
    let text = excerpt(text);
    let read = position.parse_move(&text).or_else(|error| match error {
        MoveError::Unreadable { .. } => position.parse_san(&text),
        // As in XBoard itself, a promotion that names no piece makes a queen.
        MoveError::Illegal { .. } => position.parse_move(&format!("{text}q")).or(Err(error)),
    });
    read.map_err(illegal)
}

/// The depth and score of a line of thinking: `depth score time nodes pv`.
pub(super) fn thinking(line: &str) -> Option<(u32, i32)> {
    let mut words = line.split_whitespace();
    let depth = words
        .next()?
        .trim_end_matches(['.', '&', '+', '-'])
        .parse()
        .ok()?;
    let score = words.next()?.parse().ok()?;
    words.next()?.parse::<f64>().ok()?;
    Some((depth, score))
}

pub(super) fn evaluation(depth: u32, score: i32) -> Evaluation {
    let score = match score {
        _ if score > MATE => Score::mate_in_moves(score - MATE),
        _ if score < -MATE => Score::mate_in_moves(score + MATE),
        _ => Score::Centi(score),
    };
    Evaluation { score, depth }
}

/// The winner that a line such as `1-0 {White mates}` claims.
pub(super) fn claim(line: &str) -> Option<Winner> {
    match line.split([' ', '{']).next()? {
        "1-0" => Some(Winner::First),
        "0-1" => Some(Winner::Second),
        "1/2-1/2" => Some(Winner::Draw),
        _ => None,
    }
}

/// Lines that an engine may send at any time, and that cannot have been meant as a move.
pub(super) fn is_routine(line: &str) -> bool {
    let is_echo = first_word(line)
        .0
        .trim_end_matches('.')
        .parse::<u32>()
        .is_ok();
    let openers = [
        "#",
        "tell",
        "offer draw",
        "pong",
        "feature",
        "Hint",
        "My move is",
    ];
    is_echo || objection(line).is_some() || openers.iter().any(|start| line.starts_with(start))
}
