//! Changing a tournament's settings while it is under way.

use std::time::Duration;

use matchfarm_core::input::units::{duration_text, moment_text};
use matchfarm_core::limits::MAX_GAMES;
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::{Feature, v1};

use crate::admission::check_level;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::fit::GameNeeds;
use crate::entries::open;
use crate::error::{Error, Result, ensure};
use crate::store::{LoadedTournament, Store, TournamentHeader};

/// New settings that have been checked against the tournament.
pub(crate) struct CheckedAmendment {
    definition: Tournament,
    level: i32,
    deadline: Option<i64>,
    /// One text for each changed setting, such as `margin from 50ms to 200ms`.
    changes: Vec<String>,
    pub warnings: Vec<String>,
}

/// The name and the value of each setting that can be amended.
fn amendable(tournament: &Tournament, level: i32, seats: usize) -> [(&'static str, String); 5] {
    let format = &tournament.format;
    let games = formats::games_in_force_at(format, tournament.games, tournament.alternate, seats);
    let games = games.map_or("no cap".to_owned(), |games| games.to_string());
    [
        ("margin", duration_text(tournament.conditions.margin)),
        ("startup", duration_text(tournament.conditions.startup)),
        ("level", level.to_string()),
        ("priority", tournament.priority.to_string()),
        ("games", games),
    ]
}

impl Dispatcher {
    pub(crate) fn check_amendment(
        &self,
        header: &TournamentHeader,
        asked: v1::Amendment,
    ) -> Result<CheckedAmendment> {
        let (old, mut new) = (&header.definition, header.definition.clone());
        let conditions = &mut new.conditions;
        let [margin, startup] =
            [asked.margin_us, asked.startup_us].map(|us| us.map(Duration::from_micros));
        conditions.margin = margin.unwrap_or(conditions.margin);
        conditions.startup = startup.unwrap_or(conditions.startup);
        new.priority = asked.priority.unwrap_or(old.priority);
        if let Some(games) = asked.games {
            new.games = (games != MAX_GAMES).then_some(games);
        }
        let level = asked.level.unwrap_or(header.extras.level);
        check_level(level)?;
        ensure(asked.priority != Some(0), || "priority counts from 1")?;
        let is_positive = asked.startup_us != Some(0);
        ensure(is_positive, || "startup must be more than 0")?;

        let (needs, mut warnings) = (GameNeeds::of(&old.conditions.game), Vec::new());
        if let Some(games) = asked.games {
            warnings.extend(self.check_games(header, &new, games)?);
        }
        if new.conditions != old.conditions {
            let is_affected = |it: &v1::Hello| {
                !Feature::Amendments.is_among(&it.features) && needs.lack(it).is_none()
            };
            for worker in self.workers.all().filter(|it| is_affected(&it.hello)) {
                warnings.push(format!(
                    "worker {} runs an older matchfarm, which keeps the old margin and startup \
                     until it is restarted",
                    worker.name
                ));
            }
        }
        let before = amendable(old, header.extras.level, needs.seats);
        let after = amendable(&new, level, needs.seats);
        let settings = before.into_iter().zip(after);
        let changes = settings
            .filter(|(before, after)| before != after)
            .map(|((name, before), (_, after))| format!("{name} from {before} to {after}"));
        let (mut changes, mut extras) = (Vec::from_iter(changes), header.extras.clone());
        if let Some(deadline) = asked.deadline_ms {
            open::ensure_open(header)?;
            extras.deadline = (deadline != 0).then_some(deadline);
            extras.check_open(&old.format).map_err(Error::invalid)?;
            warnings.extend(
                extras
                    .deadline
                    .and_then(|it| open::past_warning(it, self.now.wall_ms)),
            );
            warnings.extend(open::closed_warning(header));
            let [before, after] = [header.extras.deadline, extras.deadline]
                .map(|it| it.map_or("none".to_owned(), moment_text));
            changes.extend((before != after).then(|| format!("deadline from {before} to {after}")));
        }
        Ok(CheckedAmendment {
            changes,
            deadline: extras.deadline,
            definition: new,
            level,
            warnings,
        })
    }

    /// Checks a new number of games for each match, and returns a warning if it is unfair or is
    /// rounded up.
    fn check_games(
        &self,
        header: &TournamentHeader,
        new: &Tournament,
        games: u32,
    ) -> Result<Option<String>> {
        let id = header.id;
        ensure(!formats::is_tune(&new.format), || {
            format!(
                "tournament {id} is a tune, whose steps are planned for its length; \
                 `matchfarm stop {id}` ends it early, and a new tune can start from its values"
            )
        })?;
        ensure(formats::has_one_table(&new.format), || {
            format!(
                "tournament {id} is {}, whose draws depend on the length of its matches; only a \
                 round robin, a gauntlet or an SPRT takes another number of games",
                new.format
            )
        })?;
        ensure(
            new.games.is_some() || formats::is_sequential_test(&new.format),
            || "only an SPRT plays without a cap; give a number of games",
        )?;
        if header.extras.uploads.are_awaited {
            return ensure(
                (1..MAX_GAMES).contains(&games),
                || "give a number of games from 1",
            )
            .map(|()| None);
        }
        let entrants = self.store.entrants(id)?;
        let competition = LoadedTournament::new_competition(new, &entrants)?;
        let in_force = new.games.map_or(games, |_| competition.match_games());
        if let Some(last) = self.store.last_game_index(id)?.filter(|&it| it >= in_force) {
            let least = last + 1;
            return Err(Error::Invalid(format!(
                "tournament {id} has played game {least} of a match, so games must be at least \
                 {least}; `matchfarm stop {id}` ends it now"
            )));
        }
        if competition.seats() != 2 {
            let block = competition.block_games();
            return Ok((in_force != games).then(|| {
                format!("games is rounded up to {in_force}, since a block of seatings has {block}")
            }));
        }
        // If the matches were drawn with an odd length, the draw has already balanced who begins
        // them.
        let was_even = header.definition.games.is_none_or(|it| it % 2 == 0);
        let is_lopsided = new.alternate && games % 2 == 1 && (was_even || entrants.len() == 2);
        Ok(is_lopsided.then(|| {
            format!(
                "with an odd number of games, one brain of each match begins a game more than the \
                 other; give an even number such as {}",
                games + 1
            )
        }))
    }
}

impl CheckedAmendment {
    /// Stores the settings, and returns the text for the audit trail. The caller must then reload
    /// the tournament.
    pub(crate) fn apply(self, store: &Store, loaded: &mut LoadedTournament) -> Result<String> {
        let id = loaded.header.id;
        let old = std::mem::replace(&mut loaded.header.definition, self.definition);
        loaded.header.extras.level = self.level;
        loaded.header.extras.deadline = self.deadline;
        store.save_definition(&loaded.header)?;
        store.mark_late(&loaded.header, None)?;
        let games = loaded.header.definition.games;
        if games != old.games {
            let games = games.unwrap_or(MAX_GAMES);
            let tables = loaded.competition.tables();
            for table in tables.filter_map(|table| table.with_games(games)) {
                store.insert_draw(id, &table)?;
            }
            // The tallies must be recounted: the last game of an odd match may now belong to a
            // pair.
            store.forget_tallies(id)?;
        }
        Ok(match self.changes.is_empty() {
            true => "nothing changed, since it had these settings already".to_owned(),
            false => self.changes.join(", "),
        })
    }
}
