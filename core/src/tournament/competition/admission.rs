//! Checking that a plan can be played, and telling the user how it will be.

use std::sync::Arc;

use super::{Competition, Format, Layout, MatchSettings, Plan, RankBy};
use crate::limits::{MAX_BRAINS, MAX_GAMES, MAX_SEATS};

/// A format, and what it needs to know of the game.
pub(crate) struct Setup {
    pub format: Arc<dyn Format>,
    pub rank_by: Option<RankBy>,
    pub seats: usize,
    pub has_scores: bool,
}

impl Setup {
    pub(crate) fn settings(&self, games: u32, alternate: bool) -> MatchSettings {
        let asked = MatchSettings {
            games,
            alternate: alternate && !self.format.is_handed_in(),
            paired: self.format.counts_pairs(alternate),
            seats: self.seats,
            has_scores: self.has_scores,
            by_score: self.seats == 1 || self.rank_by == Some(RankBy::Score),
            is_test: self.format.layout() == Layout::SequentialTest,
            is_handed_in: self.format.is_handed_in(),
        };
        MatchSettings {
            games: asked.rounded_games(),
            ..asked
        }
    }

    /// The settings of the plan's matches, or why it can't be played.
    pub(super) fn admit(&self, plan: &Plan) -> Result<MatchSettings, String> {
        let (size, seats) = (plan.ratings.len(), self.seats);
        let games = plan.games.unwrap_or(self.format.default_games());
        if !(1..=MAX_SEATS).contains(&seats) {
            return Err(format!(
                "a game has from 1 to {MAX_SEATS} seats, not {seats}"
            ));
        }
        if !self.format.is_handed_in() {
            self.admit_seats(size)?;
        }
        // A league's retired versions are entrants too.
        if size > MAX_BRAINS && self.format.league_goal().is_none() {
            return Err(format!(
                "a tournament takes at most {MAX_BRAINS} brains, not {size}"
            ));
        }
        if !(1..=MAX_GAMES).contains(&games) {
            return Err(format!(
                "a match has from 1 to {MAX_GAMES} games, not {games}"
            ));
        }
        let settings = self.settings(games, plan.alternate);
        self.format.admit(size as u32, settings)?;
        Ok(settings)
    }

    fn admit_seats(&self, size: usize) -> Result<(), String> {
        Err(match self.seats {
            1 if !self.format.plays_one_seat() => format!(
                "in a game of one seat the brains never meet, so {} has nothing to draw; use \
                 round-robin, which gives all of them the same seeds, or sprt for two brains",
                self.format.spec()
            ),
            1 if self.rank_by == Some(RankBy::Points) => {
                "a game of one seat gives no points, so it can't take rank_by=points".to_owned()
            }
            _ if self.format.league_goal().is_some() => return Ok(()),
            1 if size == 0 => "a tournament needs at least one brain".to_owned(),
            2 if size < 2 => format!("a tournament needs at least two brains, not {size}"),
            // A sequential test needs more, and says so itself.
            seats if size < seats && self.format.layout() != Layout::SequentialTest => format!(
                "a game of {seats} seats needs at least {seats} brains, not {size}; a brain may be \
                 entered several times under different names"
            ),
            _ => return Ok(()),
        })
    }
}

/// `1 game`, `6 games`.
fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How the matches are played.
#[doc(hidden)]
impl Competition {
    pub fn seats(&self) -> usize {
        self.settings.seats
    }

    /// The games of a pair or block.
    pub fn block_games(&self) -> u32 {
        self.settings.block_games()
    }

    /// The plan's games in each match, rounded up to whole blocks.
    pub fn match_games(&self) -> u32 {
        self.settings.games
    }

    /// Whether mean scores decide, in place of points.
    pub fn ranks_by_score(&self) -> bool {
        self.settings.by_score
    }

    /// Whether it is a sequential test whose `pairs` count the seeds on which the candidate did far
    /// worse than the baseline, worse, the same, better and far better. If it also ranks by score,
    /// its Elo is normalized Elo.
    pub fn tests_differences(&self) -> bool {
        self.settings.test_measure().is_some()
    }

    /// Who meets whom and how often, for the user. `None` if the game has two seats.
    pub fn schedule_summary(&self) -> Option<String> {
        let settings = self.settings;
        let (games, block) = (settings.games, settings.block_games());
        let seatings = match settings.seats {
            _ if self.format.is_handed_in() => return None,
            2 => return None,
            1 if settings.is_test => {
                return Some("The candidate and the baseline play the same seeds.".to_owned());
            }
            1 => {
                let games = count(games, "game");
                return Some(format!("Each brain plays {games}, on the same seeds."));
            }
            _ if settings.alternate => format!("a block of {block} seatings"),
            _ => "one game with the seats as listed".to_owned(),
        };
        if settings.is_test {
            return Some(format!(
                "On each seed, the candidate and then the baseline play {seatings} against the \
                 same opponents."
            ));
        }
        let (games, seeds) = (count(games, "game"), count(games / block, "seed"));
        let length = format!("A table of brains plays {games}: {seeds}, each in {seatings}.");
        let matches = self.format.describe_matches(self);
        Some(Vec::from_iter(matches.into_iter().chain([length])).join(" "))
    }
}
