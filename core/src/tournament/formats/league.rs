//! The league, which never ends. It draws no tables ahead: `competition/league` draws one match
//! whenever a slot is free.

use std::sync::Arc;

use super::{Format, RankBy, RemainingGames};
use crate::input::spec::{Spec, SpecError, spell, unless_default};
use crate::limits::MAX_GAMES;
use crate::tournament::competition::{Competition, LeagueGoal, MatchSettings, Table};

pub(super) const NAME: &str = "league";

const DEFAULT: LeagueGoal = LeagueGoal {
    error: 30.0,
    max: 1000,
};

#[derive(Debug)]
struct League(LeagueGoal);

pub(super) fn parse(spec: &mut Spec) -> Result<Arc<dyn Format>, SpecError> {
    Ok(Arc::new(League(LeagueGoal {
        error: spec.number("error", 0.1..=1000.0)?.unwrap_or(DEFAULT.error),
        max: spec.number("max", 1..=MAX_GAMES)?.unwrap_or(DEFAULT.max),
    })))
}

impl Format for League {
    fn spec(&self) -> String {
        let options = [
            ("error", unless_default(self.0.error, DEFAULT.error)),
            ("max", unless_default(self.0.max, DEFAULT.max)),
        ];
        spell(NAME, &options)
    }

    fn league_goal(&self) -> Option<LeagueGoal> {
        Some(self.0)
    }

    fn admit(&self, _: u32, settings: MatchSettings) -> Result<(), String> {
        Err(match settings.seats {
            1 if self.0 != DEFAULT => "in a game of one seat every version plays the same seeds, \
                so a league takes neither error nor max; `games` says how many"
                .to_owned(),
            1 => return Ok(()),
            _ if settings.by_score => "a league ranks by Elo, since its brains meet different \
                opponents, so it can't take rank_by=score; its final can"
                .to_owned(),
            _ if settings.games > self.0.max => format!(
                "max={} leaves no room for a match of {} games",
                self.0.max, settings.games
            ),
            _ => return Ok(()),
        })
    }

    fn admit_rank_by(&self, rank_by: RankBy) -> Result<(), String> {
        match rank_by {
            RankBy::Score => Ok(()),
            RankBy::Points => Err("a league ranks by Elo, since its brains meet different \
                opponents, so it can't take rank_by=points; its final can"
                .to_owned()),
        }
    }

    fn plays_one_seat(&self) -> bool {
        true
    }

    fn rated_by_default(&self) -> bool {
        false
    }

    fn draw(&self, _: &Competition) -> Vec<Table> {
        Vec::new()
    }

    fn remaining_games(&self, _: &Competition) -> RemainingGames {
        RemainingGames {
            undrawn_games: None,
            note: None,
        }
    }
}
