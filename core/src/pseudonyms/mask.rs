//! Replacing real names in free text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What stands for any name. If it were the name's pseudonym, a brain could print the class list
/// and read everybody's pseudonym from the replay.
const MARK: &str = "[name]";
/// In bytes. A shorter part of a name counts only beside the name's other parts.
const SHORTEST_WORD: usize = 3;
/// In bytes. A part that is this long counts even inside another word.
const SHORTEST_INNER: usize = 5;

/// Finds a class's names in a text, whatever their case and accents.
#[derive(Debug, Default)]
pub struct NameMask {
    /// The names' parts, and each two neighbouring parts joined in either order.
    words: HashSet<String>,
    longest: usize,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let bare = word.nfd().filter(|&c| !is_combining_mark(c));
    bare.flat_map(char::to_lowercase).collect()
}

/// Where each word of `text` is, and its folded form.
fn words(text: &str) -> Vec<(Range<usize>, String)> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices().filter(|&(_, c)| is_in_word(c)) {
        match ranges.last_mut().filter(|last| last.end == at) {
            Some(last) => last.end += c.len_utf8(),
            None => ranges.push(at..at + c.len_utf8()),
        }
    }
    let folded = |range: Range<usize>| (range.clone(), fold(&text[range]));
    ranges.into_iter().map(folded).collect()
}

/// `Ada`, `Bot` and `2` for `AdaBot2`.
fn pieces(word: &str) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (before, (at, c)) in word.chars().zip(word.char_indices().skip(1)) {
        if before.is_numeric() != c.is_numeric() || before.is_lowercase() && c.is_uppercase() {
            pieces.push(&word[start..at]);
            start = at;
        }
    }
    pieces.push(&word[start..]);
    pieces
}

impl NameMask {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: HashSet<&str> = names.into_iter().collect();
        let (mut uses, mut mask) = (HashMap::<String, usize>::new(), Self::default());
        for name in &names {
            let parts = Vec::from_iter(words(name).into_iter().map(|(_, word)| word));
            for pair in parts.windows(2) {
                mask.words.insert(pair.concat());
                mask.words.insert(format!("{}{}", pair[1], pair[0]));
            }
            for part in parts {
                *uses.entry(part).or_default() += 1;
            }
        }
        // A word that most names have, such as `team`, names nobody.
        uses.retain(|_, count| *count < 3 || *count * 2 <= names.len());
        mask.words.extend(uses.into_keys());
        // A short number is far more often a score or a move.
        let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        mask.words.retain(|word| match is_number(word) {
            true => word.len() >= SHORTEST_INNER,
            false => word.len() >= SHORTEST_WORD,
        });
        mask.longest = mask.words.iter().map(String::len).max().unwrap_or(0);
        mask
    }

    fn holds_name(&self, word: &str, folded: &str) -> bool {
        let has_name_at = |start: usize| {
            let ends = start + SHORTEST_INNER..=folded.len().min(start + self.longest);
            let mut inner = ends.filter_map(|end| folded.get(start..end));
            inner.any(|it| self.words.contains(it))
        };
        folded.len() >= SHORTEST_WORD
            && (self.words.contains(folded)
                || (0..folded.len()).any(has_name_at)
                || (pieces(word).into_iter()).any(|it| self.words.contains(&fold(it))))
    }

    /// Replaces each word that holds a name.
    pub fn apply(&self, text: &mut String) {
        let words = words(text);
        let holds_name =
            |(at, folded): &(Range<_>, String)| self.holds_name(&text[at.clone()], folded);
        let mut is_name: Vec<bool> = words.iter().map(holds_name).collect();
        // Canvas calls Ada Lovelace `lovelaceada`.
        for (index, pair) in words.windows(2).enumerate() {
            let (one, other) = (&pair[0].1, &pair[1].1);
            let joined = [format!("{one}{other}"), format!("{other}{one}")];
            if joined
                .iter()
                .any(|it| it.len() > SHORTEST_WORD && self.words.contains(it))
            {
                is_name[index..=index + 1].fill(true);
            }
        }
        let found = words.into_iter().zip(is_name).filter(|(_, it)| *it);
        let (mut masked, mut done) = (String::new(), 0);
        for ((range, _), _) in found {
            masked.extend([&text[done..range.start], MARK]);
            done = range.end;
        }
        if done > 0 {
            *text = masked + &text[done..];
        }
    }

    /// Whether some mask turns `text` into `masked`.
    pub fn fits(masked: &str, text: &str) -> bool {
        let Some((before, after)) = masked.split_once(MARK) else {
            return masked == text;
        };
        let rest = text.strip_prefix(before).map(|it| {
            it.strip_prefix(MARK)
                .unwrap_or(it.trim_start_matches(is_in_word))
        });
        rest.is_some_and(|rest| Self::fits(after, rest))
    }

    /// Like [`Self::apply`] for SVG. Tags are left alone, since colours are common surnames.
    pub fn apply_between_tags(&self, markup: &mut String) {
        let piece = |piece: &str| {
            let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
            let mut text = text.to_owned();
            self.apply(&mut text);
            text + tag
        };
        *markup = markup.split_inclusive('>').map(piece).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(names: &[&str], text: &str) -> String {
        let mut text = text.to_owned();
        NameMask::new(names.iter().copied()).apply(&mut text);
        text
    }

    #[test]
    fn names_are_found_however_they_are_written() {
        let class = ["Ada Lovelace", "Zoë Li", "hoppergrace", "王芳", "s1234567"];
        for (text, expected) in [
            ("by ADA, for zoe", "by [name], for [name]"),
            ("/home/lovelace_bot/ada.py", "/home/[name]_bot/[name].py"),
            ("AdaBot2 thelovelaceengine", "[name] [name]"),
            ("Zoe\u{308} Li, lizoe", "[name] [name], [name]"),
            ("Grace Hopper's appeal", "[name] [name]'s appeal"),
            ("我是王芳 S1234567", "[name] [name]"),
            ("Canada adapts; li 12", "Canada adapts; li 12"),
        ] {
            assert_eq!(masked(&class, text), expected);
            assert!(NameMask::fits(expected, text));
            assert!(!NameMask::fits(expected, &format!("{text} 4")));
        }
    }

    #[test]
    fn what_most_names_share_is_no_name() {
        let class = ["team-1", "team-2", "team-100"];
        let text = "the team scored 100 against Team 2";
        let expected = "the team scored 100 against [name] [name]";
        assert_eq!(masked(&class, text), expected);
    }

    #[test]
    fn a_picture_keeps_its_colours() {
        let mut picture = r#"<text fill="white">Walter White</text>"#.to_owned();
        NameMask::new(["Walter White"]).apply_between_tags(&mut picture);
        assert_eq!(picture, r#"<text fill="white">[name] [name]</text>"#);
    }
}
