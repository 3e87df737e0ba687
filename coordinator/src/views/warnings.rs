//! The warnings that go with standings, as admins read them and as everyone else does.

use matchfarm_core::input::list::named;
use matchfarm_core::tournament::competition::Competition;
use matchfarm_core::tournament::formats;
use matchfarm_proto::TournamentState;

use super::{league, older_workers, repeated_games, skewed_workers, wasted_games};
use crate::error::Result;
use crate::store::{LoadedTournament, Store, TournamentId};

#[derive(Default)]
pub(crate) struct Warnings {
    pub whole: Vec<String>,
    pub public: Vec<String>,
}

impl Warnings {
    pub(crate) fn of(store: &Store, loaded: &LoadedTournament) -> Result<Self> {
        let (id, mut warnings) = (loaded.header.id, Self::default());
        // Only admins get the client's warnings, which name files, and the notices, which quote
        // engines and referees.
        warnings.whole = store.origin(id)?.unwrap_or_default().warnings;
        warnings.whole.extend(store.referee_notices(id)?);
        for (notice, brains) in store.notices(id)? {
            warnings.whole.push(notice_text(&notice, &brains));
        }
        let noticed = store.brains_with_doubtful_settings(id)?;
        if !noticed.is_empty() {
            warnings.public.push(format!(
                "{} may not have played with the settings that were asked for; the organiser \
                 sees why",
                named("brain", &noticed)
            ));
        }
        for note in store.notes(id)? {
            warnings.whole.push(note.to_string());
            warnings.public.push(note.public);
        }
        warnings.whole.extend(unmet_baselines(loaded));
        warnings.extend(older_workers::warnings(store, loaded)?);
        warnings.extend(loaded.competition.notes());
        // The other checks need long matches.
        if loaded.competition.is_league() {
            warnings.extend(league::warnings(store, loaded)?);
            return Ok(warnings);
        }
        warnings.extend(skewed_workers::warnings(store, loaded)?);
        warnings.extend(gap_in_test(loaded));
        // The shares of results say nothing about a book whose games repeat.
        warnings.extend(match repeated_games::warning(store, loaded)? {
            None => wasted_games::warning(store, loaded)?,
            repeated => repeated,
        });
        Ok(warnings)
    }

    /// Adds warnings that anyone may read.
    pub(crate) fn extend(&mut self, texts: impl IntoIterator<Item = String>) {
        for text in texts {
            self.public.push(text.clone());
            self.whole.push(text);
        }
    }
}

/// The warnings that can arise during play, for admins. Each comes with a key, which stays the same
/// when more brains are added to its text.
pub(crate) fn from_workers(store: &Store, id: TournamentId) -> Result<Vec<(String, String)>> {
    let notices = store.notices(id)?.into_iter();
    let notices = notices.map(|(notice, brains)| (notice.clone(), notice_text(&notice, &brains)));
    let notes = store.notes(id)?.into_iter();
    let notes = notes.map(|note| (note.public.clone(), note.to_string()));
    let of_referee = store.referee_notices(id)?.into_iter();
    let of_referee = of_referee.map(|notice| (notice.clone(), notice));
    Ok(notices.chain(of_referee).chain(notes).collect())
}

fn notice_text(notice: &str, brains: &[String]) -> String {
    format!("{}: {notice}", named("brain", brains))
}

/// A warning if the format does not have every student play every baseline.
fn unmet_baselines(loaded: &LoadedTournament) -> Option<String> {
    let header = &loaded.header;
    let format = &header.definition.format;
    let has_baseline = header.extras.brains.values().any(|it| it.pass.is_some());
    let is_partial =
        !formats::has_one_table(format) && !formats::is_league(format) && loaded.entrants.len() > 2;
    (has_baseline && is_partial).then(|| {
        format!(
            "in the format {format}, a student may never meet a baseline, and then neither passes \
             nor fails; in a round robin all of them meet"
        )
    })
}

/// A warning if a missing game holds up a sequential test that is not running. A running test
/// nearly always has such a gap, and soon fills it.
fn gap_in_test(loaded: &LoadedTournament) -> Option<String> {
    let (competition, key) = (&loaded.competition, Competition::tested_match());
    let is_undecided = competition.sprt()?.verdict.is_none();
    let is_at_rest = loaded.header.state != TournamentState::Running;
    let in_order = u64::from(competition.tally(key)?.settled());
    let (all, missing) = (competition.games_played(), in_order + 1);
    (is_undecided && is_at_rest && in_order < all).then(|| {
        format!(
            "the LLR counts only {in_order} of the {all} games, since the test takes them in \
             order and game {missing} of the match is missing"
        )
    })
}
