//! Tournament formats. Each is a pure function from entrants, seed and results to tables.

mod adaptive;
mod elimination;
mod gauntlet;
mod groups;
mod imported;
mod knockout;
mod league;
mod round_robin;
mod sequential;
mod spsa;
mod swiss;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use knockout::{Round, Tie, bracket};
#[doc(hidden)]
pub use spsa::Decay;

use super::competition::{
    Competition, Format, Layout, Plan, PlanError, RankBy, RemainingGames, Setup, USUAL_GAMES,
    only_table,
};
use crate::input::spec::{Spec, SpecError, fold};
use crate::rules::game::Game;

type Parser = fn(&mut Spec) -> Result<Arc<dyn Format>, SpecError>;

const REGISTRY: &[(&str, Parser)] = &[
    (round_robin::NAME, round_robin::parse),
    (gauntlet::NAME, gauntlet::parse),
    (groups::NAME, groups::parse),
    (swiss::NAME, swiss::parse),
    (knockout::NAME, knockout::parse),
    (sequential::NAME, sequential::parse),
    (adaptive::NAME, adaptive::parse),
    (spsa::NAME, spsa::parse),
    (league::NAME, league::parse),
];

/// The format of games that were played elsewhere. Users can't choose it.
pub const IMPORTED: &str = "imported";
/// The format of people's games. Users can't choose it either.
pub const HUMAN: &str = "human";
/// The format of a tune.
#[doc(hidden)]
pub const SPSA: &str = spsa::NAME;

const RANK_BY: [RankBy; 2] = [RankBy::Points, RankBy::Score];

impl Competition {
    /// A competition at a board game, in the format that the plan names, before any draw.
    pub fn new(plan: Plan) -> Result<Self, PlanError> {
        Self::with_seats(plan, 2, false)
    }

    /// Like [`Competition::new`], for any game.
    #[doc(hidden)]
    pub fn for_game(plan: Plan, game: &dyn Game) -> Result<Self, PlanError> {
        Self::with_seats(plan, game.seats(), game.referee().is_some())
    }

    /// Like [`Competition::for_game`]. `has_scores` says that it is a referee game.
    #[doc(hidden)]
    pub fn with_seats(plan: Plan, seats: usize, has_scores: bool) -> Result<Self, PlanError> {
        let parsed = of_plan(&plan.format).map_err(|error| PlanError(error.0))?;
        Self::with_setup(parsed.for_seats(seats, has_scores), plan)
    }
}

/// A format with the option that all formats share.
struct Parsed {
    format: Arc<dyn Format>,
    /// As it was given, since its default depends on the game.
    rank_by: Option<RankBy>,
}

impl Parsed {
    fn new(format: Arc<dyn Format>, rank_by: Option<RankBy>) -> Result<Self, SpecError> {
        if let Some(rank_by) = rank_by {
            format.admit_rank_by(rank_by).map_err(SpecError)?;
        }
        Ok(Self { format, rank_by })
    }

    fn spec(&self) -> String {
        let spec = self.format.spec();
        let separator = if spec.contains(':') { ',' } else { ':' };
        match self.rank_by {
            Some(rank_by) => format!("{spec}{separator}rank_by={rank_by}"),
            None => spec,
        }
    }

    fn for_seats(self, seats: usize, has_scores: bool) -> Setup {
        Setup {
            format: self.format,
            rank_by: self.rank_by,
            seats,
            has_scores: has_scores || seats != 2,
        }
    }
}

fn parse(text: &str) -> Result<Parsed, SpecError> {
    let mut spec = Spec::parse(text)?;
    let (_, parser) = spec.look_up("format", REGISTRY, |(name, _)| name)?;
    let format = parser(&mut spec)?;
    let rank_by = spec.choice("rank_by", &RANK_BY)?;
    spec.finish()?;
    Parsed::new(format, rank_by)
}

fn of_plan(text: &str) -> Result<Parsed, SpecError> {
    match is_handed_in(text) {
        true => Parsed::new(Arc::new(imported::Imported), None),
        false => parse(text),
    }
}

/// The canonical spec with its option `rank_by` set to `value`.
#[doc(hidden)]
pub fn with_rank_by(spec: &str, value: &str) -> Result<String, SpecError> {
    let rank_by = RANK_BY.into_iter().find(|it| it.to_string() == fold(value));
    let rank_by = rank_by
        .ok_or_else(|| SpecError(format!("rank_by is \"points\" or \"score\", not {value:?}")))?;
    let parsed = parse(spec)?;
    if let Some(other) = parsed.rank_by.filter(|&other| other != rank_by) {
        return Err(SpecError(format!(
            "rank_by is {rank_by}, but the format says rank_by={other}; leave one of them out"
        )));
    }
    Ok(Parsed::new(parsed.format, Some(rank_by))?.spec())
}

/// Whether a tournament of this format only holds games, and never draws or plays any.
pub fn is_handed_in(spec: &str) -> bool {
    [IMPORTED, HUMAN].contains(&spec)
}

fn layout(spec: &str) -> Layout {
    of_plan(spec).map_or(Layout::Stages, |it| it.format.layout())
}

/// Whether a canonical spec names a format that is shown as a [`bracket`].
#[doc(hidden)]
pub fn has_bracket(spec: &str) -> bool {
    layout(spec) == Layout::Bracket
}

/// Whether a canonical spec names the sequential test.
pub fn is_sequential_test(spec: &str) -> bool {
    layout(spec) == Layout::SequentialTest
}

/// Whether a spec names a league.
#[doc(hidden)]
pub fn is_league(spec: &str) -> bool {
    parse(spec).is_ok_and(|it| it.format.league_goal().is_some())
}

/// The options of a canonical spec that names a tune.
pub(super) fn decay_of_tune(spec: &str) -> Option<Decay> {
    let mut spec = Spec::parse(spec).ok().filter(|it| it.name() == SPSA)?;
    Decay::read(&mut spec).ok()
}

/// Whether a canonical spec names a tune.
#[doc(hidden)]
pub fn is_tune(spec: &str) -> bool {
    decay_of_tune(spec).is_some()
}

/// The games in each match under a canonical spec. `None` for a sequential test without a cap.
#[doc(hidden)]
pub fn games_in_force(spec: &str, asked: Option<u32>) -> Option<u32> {
    asked.or((!is_sequential_test(spec)).then_some(USUAL_GAMES))
}

/// Like [`games_in_force`], rounded up to whole blocks.
#[doc(hidden)]
pub fn games_in_force_at(
    spec: &str,
    asked: Option<u32>,
    alternate: bool,
    seats: usize,
) -> Option<u32> {
    let games = games_in_force(spec, asked)?;
    let rounded = |it: Parsed| it.for_seats(seats, true).settings(games, alternate).games;
    Some(of_plan(spec).map_or(games, rounded))
}

/// Whether a canonical spec names a format with one table, drawn before any game is played.
#[doc(hidden)]
pub fn has_one_table(spec: &str) -> bool {
    matches!(layout(spec), Layout::OneTable | Layout::SequentialTest)
}

/// The one spelling of a format, which leaves out options at their defaults.
pub fn canonical(spec: &str) -> Result<String, SpecError> {
    Ok(parse(spec)?.spec())
}

/// Whether a tournament in this format moves the ladder unless it says otherwise.
pub fn rated_by_default(spec: &str) -> bool {
    of_plan(spec).map_or(true, |it| it.format.rated_by_default())
}
