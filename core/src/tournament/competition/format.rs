//! What a competition asks of its format. The formats themselves are in `formats`.

use std::fmt::Debug;

use super::{Competition, LeagueGoal, MatchSettings, Placing, Scores, Table, Tally, TieBreaks};
use crate::tournament::ratings::Estimate;
use crate::tournament::ratings::sprt::SprtStatus;

/// Games in each match, unless the tournament or its format says otherwise.
pub(crate) const USUAL_GAMES: u32 = 2;

/// How a format's matches are laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// One table, drawn before any game is played.
    OneTable,
    /// One table with one match, whose length a sequential test decides.
    SequentialTest,
    Bracket,
    /// Any other series of tables.
    Stages,
}

/// What orders a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RankBy {
    Points,
    Score,
}

/// A format with its options. Nothing it returns may depend on the order in which results arrived.
pub(crate) trait Format: Debug + Send + Sync {
    /// The canonical spec.
    fn spec(&self) -> String;

    fn layout(&self) -> Layout {
        Layout::Stages
    }

    /// The tables that the results so far call for. It may include tables that were added already.
    fn draw(&self, competition: &Competition) -> Vec<Table>;

    /// The games that have yet to be drawn. The answer is cached, so it may depend on results only
    /// while no game is due.
    fn remaining_games(&self, competition: &Competition) -> RemainingGames;

    /// Refuses a field that the format cannot play, with a message for the user.
    fn admit(&self, _entrants: u32, _settings: MatchSettings) -> Result<(), String> {
        Ok(())
    }

    /// Refuses a `rank_by` that cannot apply to any game, with a message for the user.
    fn admit_rank_by(&self, _: RankBy) -> Result<(), String> {
        Ok(())
    }

    /// Whether it can compare brains that never play in one game.
    fn plays_one_seat(&self) -> bool {
        false
    }

    /// A sentence on who meets whom, for a game of more than two seats.
    fn describe_matches(&self, _: &Competition) -> Option<String> {
        None
    }

    /// Every entrant, best first. `scores` and `elo` are those of the whole tournament.
    fn places(&self, _: &Competition, scores: &Scores, _elo: &[Option<Estimate>]) -> Vec<Placing> {
        scores.ranking(TieBreaks::Usual, u32::MAX)
    }

    /// The present length of a match that was drawn with `planned` games. It may change only after
    /// a complete pair or block, or after a game that belongs to none.
    fn games_due(&self, planned: u32, _: &Tally, _: MatchSettings) -> u32 {
        planned
    }

    /// How far [`Format::games_due`] can exceed the planned games.
    fn most_extra_games(&self) -> u32 {
        0
    }

    fn default_games(&self) -> u32 {
        USUAL_GAMES
    }

    /// Whether each two consecutive games count as one sample for the statistics.
    fn counts_pairs(&self, alternate: bool) -> bool {
        alternate
    }

    fn bye_half_points(&self, _: MatchSettings) -> u64 {
        0
    }

    fn rated_by_default(&self) -> bool {
        true
    }

    /// Whether its games were played elsewhere, so that it draws and plays none.
    fn is_handed_in(&self) -> bool {
        false
    }

    /// `None` unless it is a league.
    fn league_goal(&self) -> Option<LeagueGoal> {
        None
    }

    fn sprt(&self, _: &Competition) -> Option<SprtStatus> {
        None
    }
}

#[derive(Debug, Clone)]
pub(crate) struct RemainingGames {
    /// The games in tables that have not been added yet. `None` if that is not known.
    pub undrawn_games: Option<u64>,
    /// Why the tournament ends earlier than its format intends, if it does.
    pub note: Option<String>,
}

impl RemainingGames {
    pub(crate) fn games(undrawn_games: u64) -> Self {
        Self {
            undrawn_games: Some(undrawn_games),
            note: None,
        }
    }

    pub(crate) fn ended(note: String) -> Self {
        Self {
            undrawn_games: Some(0),
            note: Some(note),
        }
    }

    /// For a format whose tables are all drawn at the start.
    pub(crate) fn of_one_stage(competition: &Competition) -> Self {
        let tables = competition.next_tables();
        let active = |entrant| competition.is_active(entrant);
        let is_uneven =
            competition.tables().any(Table::is_sample) && !(0..competition.size()).all(active);
        let note = "After a withdrawal from a sample of tables, the brains differ in their numbers \
                    of games. Compare them by Elo or mean rank, not by points.";
        Self {
            note: is_uneven.then(|| note.to_owned()),
            ..Self::games(tables.iter().map(|table| table.games_among(active)).sum())
        }
    }
}
