//! Checks a parsed game by the rules, and turns it into an import, a result, a ruling or an opening.

mod moves;
mod verdict;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use self::moves::{Extent, PlayedMoves};
use self::verdict::ends_in_overline;
use super::error::ReadError;
use super::parsed::assumption::Assumption;
use super::parsed::{ParsedGame, ParsedMove};
use super::record::{Imported, Record, ReportedResult};
use super::scanner::encoding::looks_garbled;
use crate::input::text::normal_name;
use crate::limits::MAX_NAME;
use crate::referee::details::GameDetails;
use crate::referee::played::PlayedGame;
use crate::rules::game::{Game, Side};
use crate::rules::judge::{Ruling, judge_moves};
use crate::rules::opening::Opening;

impl ParsedGame {
    fn name(&self, side: Side) -> Option<String> {
        let name = self.names[side.index()].as_deref().map(normal_name);
        // A server that cuts a long name short may leave half a character at its end.
        let name = name.map(|name| match name.trim_end_matches('\u{fffd}').trim_end() {
            "" => name,
            whole => whole.to_owned(),
        });
        name.filter(|name| !name.is_empty())
    }

    fn assumed_encoding(&self) -> Option<Assumption> {
        let mut names = self.names.iter().flatten();
        (names.any(|name| looks_garbled(name))).then_some(Assumption::Windows1252)
    }

    fn put_names_in_order(&mut self, game: &dyn Game) {
        if self.names_by_colour && game.side_names()[0] == "Black" {
            self.names.reverse();
        }
    }

    pub(super) fn into_reported_result(
        mut self,
        given: Option<&dyn Game>,
    ) -> Result<(ReportedResult, Vec<Assumption>), ReadError> {
        let claimed = self.winner.clone();
        // Playing the moves is slow, so they are consulted only for what the record leaves open.
        let needs_moves = self.names_by_colour || claimed == Ok(None);
        let reading = needs_moves.then(|| self.choose_game(given).ok()).flatten();
        if let Some(reading) = &reading {
            self.put_names_in_order(&*reading.game);
        }
        // A record without a result, such as Piskvork's, gets the one that its moves lead to.
        let reading = reading.filter(|_| self.flaw.is_none() && claimed == Ok(None));
        let ruled = reading.and_then(|reading| {
            let game = &*reading.game;
            let played = reading.played.ok().filter(|it| it.fault.is_none())?;
            let verdict = self.verdict(game, &played).ok()?;
            let rule = self.assumed_rule(given, game, &played, reading.is_likeliest);
            Some((verdict, rule))
        });
        let (ruled, assumed_rule) = ruled.unzip();
        let assumptions = [assumed_rule.flatten(), self.assumed_encoding()];
        let name = |side| {
            let missing = || self.error(format!("the game does not name its {side} player"));
            self.name(side).ok_or_else(missing)
        };
        let result = ReportedResult {
            first: name(Side::First)?,
            second: name(Side::Second)?,
            winner: (claimed.map_err(|why| self.error(why))?).or(ruled.and_then(|it| it.winner)),
            reason: (self.reason).or(ruled.map(|it| it.reason).filter(|it| it.is_forfeit())),
            opening: Opening {
                start: self.start,
                moves: (self.moves.into_iter())
                    .map_while(|written| written.is_book.then_some(written.text))
                    .collect(),
            },
        };
        Ok((result, assumptions.into_iter().flatten().collect()))
    }

    /// The referee's ruling on the moves, up to the first illegal one. The record's result is
    /// ignored.
    pub(super) fn into_ruling(mut self, given: Option<&dyn Game>) -> Result<Ruling, ReadError> {
        self.flaw.take().map_or(Ok(()), Err)?;
        let Interpretation { game, played, .. } = self.choose_game(given)?;
        let played = played?;
        let start = game.start(played.start.as_deref());
        let moves: Vec<&str> = played.moves.iter().map(|legal| &*legal.text).collect();
        let ruling = judge_moves(start.map_err(|why| self.error(why))?, &moves);
        let mut ruling = ruling.map_err(|why| self.error(why))?;
        if let (None, Some(bad)) = (ruling.illegal_at, played.fault.or(played.foul)) {
            ruling.illegal_at = Some(moves.len());
            ruling.objection = Some(bad.why.to_string());
        }
        Ok(ruling)
    }

    /// The first `plies` moves as an opening of `game`. They must not end the game.
    pub(crate) fn into_opening(
        mut self,
        game: &dyn Game,
        plies: usize,
    ) -> Result<Opening, ReadError> {
        self.flaw.take().map_or(Ok(()), Err)?;
        self.game.suits(game).map_err(|why| self.error(why))?;
        let played = self.require_legal(self.play(game, Extent::Opening(plies))?)?;
        if played.end.winner().is_some() {
            return Err(self.error(match played.moves.len() {
                0 => "the game is already over in this position",
                _ => "the game is already over after this opening; cut openings short with `plies`",
            }));
        }
        Ok(Opening {
            start: played.start,
            moves: played.moves.into_iter().map(|legal| legal.text).collect(),
        })
    }

    pub(super) fn into_imported(
        mut self,
        given: Option<&dyn Game>,
    ) -> Result<(Imported, GameDetails, Vec<Assumption>), ReadError> {
        self.flaw.take().map_or(Ok(()), Err)?;
        let Interpretation {
            game,
            played,
            is_likeliest,
        } = self.choose_game(given)?;
        self.put_names_in_order(&*game);
        let played = self.require_legal(played?)?;
        let verdict = self.verdict(&*game, &played);
        let verdict = verdict.map_err(|why| self.error(why))?;
        let mut assumptions = std::mem::take(&mut self.assumptions);
        assumptions.extend(self.assumed_rule(given, &*game, &played, is_likeliest));
        assumptions.extend(self.assumed_encoding());
        let PlayedMoves {
            start, mut moves, ..
        } = played;
        let details = self.take_details(&mut moves);
        let [first, second] = Side::BOTH.map(|side| self.checked_name(&*game, side));
        let mut evaluations: Vec<_> = moves.iter().map(|legal| legal.evaluation).collect();
        if evaluations.iter().all(Option::is_none) {
            evaluations.clear();
        }
        let opening_plies = moves.iter().take_while(|legal| legal.is_book).count();
        let mut times: Vec<_> = moves.iter().map(|legal| legal.time).collect();
        times[..opening_plies].fill(Duration::ZERO);
        let game_played = PlayedGame {
            start,
            moves: moves.into_iter().map(|legal| legal.text).collect(),
            opening_plies,
            times,
            evaluations,
            verdict,
            incidents: Vec::new(),
            swapped: false,
            dialogues: None,
        };
        let imported = Imported {
            record: Record {
                game: game.spec(),
                first: first?,
                second: second?,
                played: game_played,
                finished_at_ms: self.finished_at_ms,
            },
            line: self.line,
            label: self.label,
        };
        Ok((imported, details, assumptions))
    }

    /// A scale factor, a count of pondering or a list of usage that cannot be right is left out.
    fn take_details(&self, moves: &mut [ParsedMove]) -> GameDetails {
        let mut details = GameDetails {
            scale_factor: (self.scale_factor).filter(|it| it.is_finite() && *it > 0.0),
            ..GameDetails::default()
        };
        if self.pondering.iter().all(|count| count.fits(moves.len())) {
            details.pondering = self.pondering;
        }
        if self.usage.len() == Side::BOTH.len() {
            details.usage.clone_from(&self.usage);
        }
        if moves.iter().any(|legal| legal.search.is_some()) {
            let searches = moves.iter_mut().map(|legal| legal.search.take());
            details.searches = searches.map(|it| *it.unwrap_or_default()).collect();
        }
        details
    }

    /// What had to be assumed about the rules to get the result of a valid record.
    fn assumed_rule(
        &self,
        given: Option<&dyn Game>,
        game: &dyn Game,
        played: &PlayedMoves,
        is_likeliest: bool,
    ) -> Option<Assumption> {
        let is_guessed = self.game.guesses_options(given);
        if is_guessed && !is_likeliest {
            Some(Assumption::RuleFromMoves)
        } else if self.winner != Ok(None) || played.end.winner().is_none() {
            None
        } else if game.conventions().has_dead_stones {
            Some(Assumption::CountedByArea)
        } else {
            (is_guessed && ends_in_overline(game, played)).then_some(Assumption::OverlineWins)
        }
    }

    /// A player without a name goes by the name of its side.
    fn checked_name(&self, game: &dyn Game, side: Side) -> Result<String, ReadError> {
        let side_name = game.side_names()[side.index()];
        let name = self.name(side).unwrap_or_else(|| side_name.to_owned());
        if name.chars().count() > MAX_NAME {
            let why = format!("{side_name}'s name is longer than {MAX_NAME} characters");
            return Err(self.error(why));
        }
        Ok(name)
    }

    /// Tries each possible game, and picks the first in which the moves and the result are valid.
    /// Failing that, it picks the first in which the moves are legal, or else the one in which they
    /// stay legal for longest.
    fn choose_game(&self, given: Option<&dyn Game>) -> Result<Interpretation, ReadError> {
        let candidates = self.game.candidates(given).map_err(|why| self.error(why))?;
        let mut tried: Vec<Interpretation> = Vec::new();
        for game in candidates {
            let played = self.play(&*game, Extent::Game);
            let fits = (played.as_ref())
                .is_ok_and(|played| played.fault.is_none() && self.verdict(&*game, played).is_ok());
            let is_likeliest = tried.is_empty();
            let reading = Interpretation {
                game,
                played,
                is_likeliest,
            };
            if fits {
                return Ok(reading);
            }
            tried.push(reading);
        }
        let merit = |reading: &Interpretation| {
            let played = reading.played.as_ref().ok();
            Reverse(played.map(|played| match played.fault {
                Some(_) => played.moves.len(),
                None => usize::MAX,
            }))
        };
        let best = tried.into_iter().min_by_key(merit);
        best.ok_or_else(|| self.error("it is of no game"))
    }
}

/// A record's moves, played by the rules of one of its possible games.
struct Interpretation {
    game: Arc<dyn Game>,
    played: Result<PlayedMoves, ReadError>,
    /// No other game or rule had to be tried first.
    is_likeliest: bool,
}
