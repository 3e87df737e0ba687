//! Reads UCI's `info` lines.

use crate::brains::protocols::farm_side::adapters::common::scores::SearchScores;
use crate::brains::protocols::farm_side::search_notes::SearchNotes;
use crate::brains::protocols::syntax::rest_after;
use crate::referee::played::{Evaluation, Score};
use crate::rules::game::Position;
use crate::rules::variation::Word;

/// Reads the words after `info`. Only the best line of play gives the score, the selective depth
/// and the PV, but any line may count nodes.
pub(super) fn read(info: &str, scores: &mut SearchScores, notes: &mut SearchNotes) {
    let mut words = info.split_ascii_whitespace();
    let (mut score, mut depth, mut is_bound, mut is_best) = (None, 0, false, true);
    let (mut pv, earlier_seldepth) = ("", notes.figures.seldepth);
    while let Some(word) = words.next() {
        let mut number = || words.next()?.parse::<i32>().ok();
        match word {
            "string" => break,
            "multipv" => is_best = number() == Some(1),
            "depth" => depth = words.next().and_then(|it| it.parse().ok()).unwrap_or(0),
            "lowerbound" | "upperbound" => is_bound = true,
            "cp" => score = number().map(Score::Centi),
            "mate" => score = number().map(Score::mate_in_moves),
            "pv" => {
                pv = rest_after(info, word);
                if !has_keyword(pv) {
                    break;
                }
            }
            _ => notes.note_figure(word, || words.next()),
        }
    }
    if !is_best {
        notes.figures.seldepth = earlier_seldepth;
        return;
    }
    if let Some(score) = score {
        scores.note(Evaluation { score, depth }, is_bound);
    }
    notes.note_pv(pv, is_bound);
}

/// Whether a PV is followed by more. Only a keyword has letters past `h`, but for a promotion's. This
/// saves looking at each move of a long PV.
fn has_keyword(pv: &str) -> bool {
    let is_of_move = |byte| matches!(byte, b' '..=b'h' | b'n' | b'q' | b'r');
    pv.bytes().fold(false, |has, byte| has | !is_of_move(byte))
}

/// A keyword may follow the PV. Every move has a digit, and no keyword has one.
pub(super) fn pv_word(position: &dyn Position, word: &str) -> Word {
    match position.parse_move(word) {
        Ok(legal) => Word::Move(legal),
        Err(_) if word.bytes().all(|byte| byte.is_ascii_lowercase()) => Word::End,
        Err(_) => Word::Illegal,
    }
}
