//! Who plays next in a league: the version whose rating is least certain, against opponents of about
//! its strength. A newcomer's rating is the least certain of all.

use super::{League, table_key};
use crate::tournament::competition::{Competition, Pairing, Schedule, Table};
use crate::tournament::ratings::{ELO_PER_LOGIT, expected_score};

/// An interval is not trusted before this many games. A version may have as many under way before
/// its first rating, and then as many as it has played, so that its opponents suit it.
const FIRST_GAMES: u64 = 16;
/// A version that has started none of this many games plays no more.
const FAILED_STARTS: u64 = 8;
/// The games that a version plays with each baseline, whatever their ratings.
const BASELINE_GAMES: u64 = 20;
/// The relative value of an opponent that needs no more games itself.
const IDLE_WORTH: f64 = 0.25;
/// The share of the goal's error to which the anchors should fix the field's mean.
const ANCHOR_SHARE: f64 = 0.5;

/// How badly a version needs a game. A greater one goes first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    None,
    /// The square of its error over the goal, once the games under way are in.
    Wide(f64),
    /// It has played this baseline too little.
    Baseline(u32),
    /// Minus its games.
    Newcomer(i64),
}

/// The state of the field that every version's need depends on.
struct Field<'a> {
    competition: &'a Competition,
    league: &'a League,
    /// The versions that may play.
    playing: Vec<u32>,
    /// Those of them that are baselines, and are at hand.
    baselines: Vec<u32>,
    /// The error with which the anchors fix the field's mean. `None` if no anchor plays.
    scale_error: Option<f64>,
    /// The number of `playing` whose interval is wider than the goal.
    wide: usize,
}

impl<'a> Field<'a> {
    fn of(competition: &'a Competition, can_play: impl Fn(u32) -> bool) -> Option<Self> {
        let league = competition.league.as_ref()?;
        let plays = |&it: &u32| competition.is_active(it) && !competition.cannot_start(it);
        let playing = Vec::from_iter(league.current.iter().copied().filter(plays));
        let versions = || playing.iter().map(|&it| &league.versions[it as usize]);
        let anchors = versions().filter(|it| it.anchor.is_some());
        let errors = anchors.map(|it| it.rating.fitted.map_or(0.0, |it| it.error_in_field));
        let is_wide = |it: &&super::Version| {
            it.rating
                .fitted
                .is_none_or(|it| it.error > league.goal.error)
        };
        let is_baseline = |&it: &u32| league.versions[it as usize].is_baseline && can_play(it);
        Some(Self {
            competition,
            league,
            baselines: playing.iter().copied().filter(is_baseline).collect(),
            scale_error: errors.reduce(f64::max),
            wide: versions().filter(is_wide).count(),
            playing,
        })
    }

    /// Its games, with those that are under way.
    fn games(&self, number: u32) -> u64 {
        let matches = self.competition.entrants[number as usize].tables.len() as u64;
        let closed = self.league.versions[number as usize].record.tally.games();
        closed + matches * u64::from(self.competition.match_games())
    }

    /// A baseline that the version has yet to play enough.
    fn unmet_baseline(&self, number: u32) -> Option<u32> {
        let (competition, version) = (self.competition, &self.league.versions[number as usize]);
        let tables = |it: u32| &competition.entrants[it as usize].tables;
        let is_unmet = |baseline: &u32| {
            let open = tables(number).intersection(tables(*baseline)).count() as u64;
            let closed = version.record.with_baselines.get(baseline).unwrap_or(&0);
            closed + open * u64::from(competition.match_games()) < BASELINE_GAMES
        };
        (!version.is_baseline).then(|| self.baselines.iter().copied().find(is_unmet))?
    }

    fn need(&self, number: u32) -> Need {
        let (goal, games) = (self.league.goal, self.games(number));
        let version = &self.league.versions[number as usize];
        if self.competition.seats() == 1 {
            return if games == 0 {
                Need::Newcomer(0)
            } else {
                Need::None
            };
        }
        let is_capped = games + u64::from(self.competition.match_games()) > goal.max.into();
        if games < FIRST_GAMES && !is_capped {
            return Need::Newcomer(-(games as i64));
        } else if let Some(baseline) = self.unmet_baseline(number) {
            return Need::Baseline(baseline);
        } else if is_capped {
            return Need::None;
        }
        let error = match (version.rating.fitted, version.anchor, self.scale_error) {
            (None, ..) => f64::INFINITY,
            (Some(_), Some(_), _) if self.wide == 0 => 0.0,
            (Some(_), Some(_), Some(scale_error)) => scale_error / ANCHOR_SHARE,
            (Some(fitted), None, Some(scale_error)) if scale_error <= goal.error => fitted.error,
            // Its own games cannot make up for anchors that are loose, or that have retired.
            (Some(fitted), ..) => fitted.error_in_field,
        };
        let fitted_games = version.rating.games.max(1) as f64;
        match (error / goal.error).powi(2) * fitted_games / games as f64 {
            need if need > 1.0 => Need::Wide(need),
            _ => Need::None,
        }
    }

    /// Whether the version may ask for a match before the next fit.
    fn has_room(&self, number: u32) -> bool {
        let fitted_games = self.league.versions[number as usize].rating.games;
        self.games(number) < fitted_games + fitted_games.max(FIRST_GAMES)
    }
}

#[doc(hidden)]
impl Competition {
    /// Whether a league has given up on a version that never starts.
    pub fn cannot_start(&self, version: u32) -> bool {
        let record = self.versions().get(version as usize).map(|it| &it.record);
        record.is_some_and(|it| it.tally.never_started() && it.tally.games() >= FAILED_STARTS)
    }

    /// Whether a version that `can_play` has yet to be drawn for its first match.
    pub fn has_unmatched_version(&self, can_play: impl Fn(u32) -> bool) -> bool {
        let is_unmatched = |&it: &u32| {
            self.entrants[it as usize].tables.is_empty()
                && self.versions()[it as usize].record.tally.games() == 0
                && self.is_active(it)
        };
        let current = self.league.iter().flat_map(|it| &it.current).copied();
        current.filter(is_unmatched).any(can_play)
    }

    /// A league's next match among the versions that `can_play`. `None` if none of them needs a game,
    /// or if they are too few.
    pub fn next_match(&self, can_play: impl Fn(u32) -> bool) -> Option<Table> {
        let field = Field::of(self, &can_play)?;
        let number = field.league.next_table;
        let needs = Vec::from_iter(field.playing.iter().map(|&it| (it, field.need(it))));
        // Of equal needs the latest version wins, since its owner is waiting.
        let mut first: Option<(u32, Need)> = None;
        for &(version, need) in needs.iter().rev().filter(|it| it.1 != Need::None) {
            if first.is_none_or(|it| need > it.1) && field.has_room(version) && can_play(version) {
                first = Some((version, need));
            }
        }
        let key = table_key(number);
        let mut rng = self.rng(key);
        let mut members = match first? {
            (version, Need::Baseline(baseline)) => vec![version, baseline],
            (version, _) => vec![version],
        };
        let mut worths = self.worths(&members, &needs);
        while members.len() < self.seats() {
            // A weighted lot. Always taking the nearest would link the field into a long chain, whose
            // ends would stay uncertain.
            let (lot, mut so_far) = (rng.fraction() * worths.iter().sum::<f64>(), 0.0);
            let index = worths.iter().position(|worth| {
                so_far += worth;
                so_far > lot
            })?;
            worths[index] = 0.0;
            members.extend(Some(needs[index].0).filter(|&it| can_play(it)));
        }
        rng.shuffle(&mut members);
        let games = self.match_games();
        let schedule = match members[..] {
            [first, second] => Schedule::Listed(vec![Pairing {
                // Most pairs meet only once or twice, so each match goes on through the book.
                opening: number.wrapping_mul(self.settings.openings(games)),
                ..Pairing::new(first, second, games)
            }]),
            _ => Schedule::Lineups(vec![(members.clone(), games)]),
        };
        let name = format!("Match {}", u64::from(number) + 1);
        Some(Table::new(key, name, members, schedule))
    }

    /// Adds the table that [`Competition::next_match`] gave.
    pub fn add_match(&mut self, table: Table) {
        if let Some(league) = &mut self.league {
            league.next_table = table.key.number + 1;
            self.add_table(table);
        }
    }

    /// The value of a match between the first of `members` and each of `needs`. Equal opponents tell most.
    fn worths(&self, members: &[u32], needs: &[(u32, Need)]) -> Vec<f64> {
        let elo = self.guess_elo(members[0]);
        let worth = |&(other, need): &(u32, Need)| {
            let lead = Option::zip(elo, self.guess_elo(other)).map_or(0.0, |(a, b)| a - b);
            let score = expected_score((lead / ELO_PER_LOGIT).clamp(-20.0, 20.0));
            let usefulness = match need {
                _ if members.contains(&other) => 0.0,
                Need::None => IDLE_WORTH,
                _ => 1.0,
            };
            score * (1.0 - score) * usefulness
        };
        needs.iter().map(worth).collect()
    }

    /// About how many games a league would play if it had the slots.
    pub fn league_demand(&self) -> u64 {
        let Some(field) = Field::of(self, |_| true).filter(|it| it.playing.len() >= self.seats())
        else {
            return 0;
        };
        let needy = field.playing.iter();
        let needy = needy.filter(|&&it| field.need(it) != Need::None);
        needy.count() as u64 * u64::from(self.match_games())
    }

    /// Why a league draws no match, for its readers. `None` if it would draw one.
    pub fn why_league_is_idle(&self, is_present: impl Fn(u32) -> bool) -> Option<String> {
        let field = Field::of(self, &is_present)?;
        let present = || field.playing.iter().filter(|&&it| is_present(it));
        let (seats, count, goal) = (self.seats(), present().count(), field.league.goal);
        let (all, wide, error) = (field.playing.len(), field.wide, goal.error);
        let is_narrow_in_field = |&it: &u32| {
            let fitted = self.versions()[it as usize].rating.fitted;
            fitted.is_some_and(|it| it.error_in_field <= error)
        };
        let state = if count < seats {
            let brains = if seats == 1 { "brain" } else { "brains" };
            format!("a game needs {seats} {brains}, and {count} can play")
        } else if present().any(|&it| field.need(it) != Need::None) {
            return None;
        } else if seats == 1 {
            "every version has played its seeds".to_owned()
        } else if wide == 0 {
            format!("every rating is within ±{error} Elo")
        } else if count < all {
            format!(
                "{} of {all} entrants are absent, and the rest have played enough",
                all - count
            )
        } else if let Some(loose) = field.scale_error.filter(|&it| it > error) {
            format!(
                "the anchors fix the scale only within ±{loose:.0} Elo, after max={} games",
                goal.max
            )
        } else if field.scale_error.is_none() && field.playing.iter().all(is_narrow_in_field) {
            format!("no anchor plays, so the ratings are within ±{error} Elo only of their average")
        } else {
            format!(
                "{wide} of {all} ratings are wider than ±{error} Elo, but have had max={} games",
                goal.max
            )
        };
        let or_returns = if count < all {
            " or an absent entrant returns"
        } else {
            ""
        };
        Some(format!(
            "idle until a new version enters{or_returns}: {state}"
        ))
    }
}
