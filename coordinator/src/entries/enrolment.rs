//! Putting entrants' uploads into a tournament that asks for them.

use std::collections::HashMap;

use matchfarm_core::brains::brain::Source;
use matchfarm_core::brains::protocols;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::list::named;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::{EntryState, v1};

use super::dial_in;
use super::open::{self, apply_settings};
use crate::data::files::Files;
use crate::error::{Error, Result, ensure};
use crate::store::{Store, StoredEntry, TournamentHeader, TournamentId};

const NEEDS_OPEN: &str =
    "uploads are checked under a harness only if they are made for a tournament with open = true";

/// The entries that a tournament has taken.
#[derive(Default)]
pub(crate) struct Enrolment {
    /// In the order of the tournament's brains, where they start at index `first`.
    entries: Vec<StoredEntry>,
    first: usize,
    warnings: Vec<String>,
}

/// Explains two specs that differ in their digests, and is empty for any others.
fn changed_files(game: &str, other: &str) -> &'static str {
    let [own, other] = [game, other].map(|spec| {
        let (kind, rest) = spec.split_once("digest=")?;
        Some((kind, rest.split(',').next()))
    });
    match own.zip(other) {
        Some((own, other)) if own.0 == other.0 && own.1 != other.1 => {
            "; a referee or rules file that has changed is another game, so entrants must upload \
             again, or you can give the earlier spec as the game"
        }
        _ => "",
    }
}

/// A warning if an entrant's newest upload does not play. `own` are its latest uploads, newest
/// first.
fn warning(
    name: &str,
    own: &[&v1::Entry],
    game: &str,
    open: Option<TournamentId>,
) -> Option<String> {
    let mut for_game = own
        .iter()
        .filter(|it| it.game == game && it.tournament_id == open);
    let Some(newest) = for_game.clone().next() else {
        let only_for = |entry: &&v1::Entry| {
            if let Some(tournament) = &entry.tournament_name {
                return format!(", only for the open tournament {tournament}");
            }
            format!(
                ", only for {}{}",
                entry.game,
                changed_files(game, &entry.game)
            )
        };
        let other = own.first().map(only_for).unwrap_or_default();
        return Some(format!(
            "{name} is left out: there is no upload for {game}{other}"
        ));
    };
    let cause = newest.cause.as_deref().unwrap_or("no cause was given");
    let problem = match newest.state() {
        _ if newest.late => "was late".to_owned(),
        Some(EntryState::Passed) => return None,
        Some(EntryState::Waiting) => "has not been checked yet".to_owned(),
        Some(EntryState::Failed) => format!("failed its check: {cause}"),
        _ => format!("could not be checked: {cause}"),
    };
    Some(match for_game.any(|entry| entry.current) {
        true => format!("{name} plays with an earlier upload: the newest {problem}"),
        false if newest.late => {
            format!("{name} is left out: no upload passed in time, and the newest {problem}")
        }
        false => format!("{name} is left out: no upload has passed, and the newest {problem}"),
    })
}

fn warnings(store: &Store, game: &str, open: Option<TournamentId>) -> Result<Vec<String>> {
    let (latest, tokens) = (store.entries(None, true)?, store.uploading_tokens()?);
    let mut by_token = HashMap::<u64, Vec<&v1::Entry>>::new();
    for entry in &latest {
        by_token.entry(entry.token_id).or_default().push(entry);
    }
    let (mut warnings, mut absent) = (Vec::new(), Vec::new());
    for token in &tokens {
        let own = by_token.remove(&token.id).unwrap_or_default();
        match open.is_some() && own.iter().all(|it| it.tournament_id != open) {
            true => absent.push(&token.name),
            false => warnings.extend(warning(&token.name, &own, game, open)),
        }
    }
    if !absent.is_empty() {
        warnings.push(format!(
            "{} uploaded nothing to this tournament",
            named("entrant", &absent)
        ));
    }
    Ok(warnings)
}

fn none_has_passed(store: &Store, game: &str) -> Result<Error> {
    let latest = store.entries(None, true)?;
    let passed = latest.iter().filter(|entry| entry.current);
    if let Some(id) = passed
        .clone()
        .find(|it| it.game == game)
        .and_then(|it| it.tournament_id)
    {
        return Ok(Error::Invalid(format!(
            "the passing uploads for {game} were made for the open tournament {id}, and play only \
             there; `matchfarm final` plays a league's brains again"
        )));
    }
    let mut others: Vec<&str> = passed.map(|entry| &*entry.game).collect();
    others.sort_unstable();
    others.dedup();
    let hint = match others[..others.len().min(5)].join(", ") {
        list if list.is_empty() => "entrants upload at the dashboard's /entry".to_owned(),
        list => format!("there are some for {list}"),
    };
    let mut changes = others.iter().map(|other| changed_files(game, other));
    let change = changes.find(|it| !it.is_empty()).unwrap_or_default();
    Ok(Error::Invalid(format!(
        "no entrant has a passing upload for {game}; {hint}{change}"
    )))
}

impl Enrolment {
    /// If the tournament has an `entrants` placeholder, replaces it with the entrants' brains.
    pub(crate) fn make(
        store: &Store,
        tournament: &mut Tournament,
        extras: &Extras,
    ) -> Result<Self> {
        let Some(settings) = &tournament.entrants else {
            return Ok(Self::default());
        };
        let game = games::parse(&tournament.conditions.game).map_err(Error::invalid)?;
        let course = &extras.coursework;
        let (mut entries, refused) = dial_in::entries_for(store, &game.spec(), extras)?;
        if entries.is_empty() {
            if let Some(why) = refused.first() {
                return Err(Error::Invalid(format!(
                    "no entrant has a passing upload; {why}"
                )));
            }
            ensure(course.for_entrants().is_none(), || {
                format!(
                    "no entrant has a passing upload for {}; {NEEDS_OPEN}",
                    game.spec()
                )
            })?;
            return Err(none_has_passed(store, &game.spec())?);
        }
        // The order affects the draw, so it must not depend on who uploaded last.
        entries.sort_by_key(|entry| entry.token);
        let mut warnings = warnings(store, &game.spec(), None)?;
        warnings.extend(refused);
        if course.for_entrants().is_some() {
            warnings.push(format!(
                "uploads that only define functions fail their checks and are left out, since {NEEDS_OPEN}"
            ));
        }
        for StoredEntry { brain, .. } in &mut entries {
            let name = brain.name.clone();
            if tournament.brains.iter().any(|other| other.name == name) {
                return Err(Error::Invalid(format!(
                    "the entrant {name:?} and another brain have the same name; \
                     give that brain another with name = \"…\""
                )));
            }
            apply_settings(brain, settings);
            course.assign(brain);
            if let Source::Broken(cause) = &brain.source {
                warnings.push(format!("{name} cannot start, and will lose: {cause}"));
            }
            // An entrant whose protocol cannot play here loses its games, rather than stop the
            // tournament.
            if let Err(cause) = protocols::admit(brain, &*game, &tournament.conditions, false) {
                warnings.push(format!("{name} cannot start, and will lose: {cause}"));
                brain.source = Source::Broken(cause);
            }
        }
        let brains = entries.iter().map(|entry| entry.brain.clone());
        let first = tournament.enrol(brains.collect());
        if let [only] = &tournament.brains[..]
            && game.seats() > 1
        {
            return Err(Error::Invalid(format!(
                "a tournament needs at least two brains, and only {} has a passing upload",
                only.name
            )));
        }
        Ok(Self {
            entries,
            first,
            warnings,
        })
    }

    /// For a tournament that is being opened, which has no uploads yet.
    pub(crate) fn awaited(store: &Store, tournament: &Tournament) -> Result<Self> {
        let game = games::parse(&tournament.conditions.game)
            .map_err(Error::invalid)?
            .spec();
        let warning = (!store.current_entries(&game)?.is_empty()).then(|| {
            format!("the earlier uploads for {game} are left out; entrants must upload for this tournament")
        });
        Ok(Self {
            warnings: Vec::from_iter(warning),
            ..Self::default()
        })
    }

    /// Replaces the placeholder with the uploads for an open tournament that passed in time.
    pub(crate) fn at_deadline(
        store: &Store,
        header: &TournamentHeader,
        tournament: &mut Tournament,
    ) -> Result<Self> {
        let mut entries = store.entries_due(header.id)?;
        ensure(
            !entries.is_empty(),
            || "no upload has passed its check in time",
        )?;
        entries.sort_by_key(|entry| entry.token);
        let brains = entries
            .iter()
            .map(|it| open::playing_brain(header, it.brain.clone()));
        Ok(Self {
            first: tournament.enrol(brains.collect()),
            warnings: warnings(store, &tournament.conditions.game, Some(header.id))?,
            entries,
        })
    }

    /// Adds the entrants who have no brain in the open tournament `header`, but now have an upload
    /// that passed and is on time.
    pub(crate) fn of_latecomers(
        store: &Store,
        header: &TournamentHeader,
        tournament: &mut Tournament,
    ) -> Result<Self> {
        let (entries, first) = (store.entries_left_out(header.id)?, tournament.brains.len());
        let brains = entries.iter().map(|it| it.brain.clone());
        (tournament.brains).extend(brains.map(|it| open::playing_brain(header, it)));
        Ok(Self {
            entries,
            first,
            warnings: Vec::new(),
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether the tournament's brain of this number is one of the entries.
    pub(crate) fn holds(&self, number: usize) -> bool {
        (self.first..self.first + self.entries.len()).contains(&number)
    }

    /// Copies the entries' files to the shared store, so that they outlast the entries.
    pub(crate) fn share_files(&self, files: &Files) -> Result<()> {
        (self.entries.iter())
            .try_for_each(|entry| files.adopt(&files.of_entry(&entry.folder), entry.brain.files()))
    }

    /// Like [`Self::share_files`], without reading them.
    pub(crate) fn link_files(&self, files: &Files) -> Result<()> {
        (self.entries.iter())
            .try_for_each(|it| files.link_from(&files.of_entry(&it.folder), it.brain.files()))
    }

    /// Records which entrant owns each brain, so that entrants can read their own logs.
    pub(crate) fn record(&self, store: &Store, tournament: TournamentId) -> Result<()> {
        // Pseudonyms change the brains' names and order.
        let names = store.entrant_names(tournament)?;
        for entry in &self.entries {
            let stored = store.stored_name(tournament, &entry.brain.name)?;
            let number = names.iter().position(|name| *name == stored);
            let number =
                number.ok_or_else(|| Error::damaged("an upload is not among the brains"))?;
            store.enrol(entry.token, tournament, number)?;
            if entry.tournament.is_some() {
                store.mark_entered(entry.id)?;
            }
        }
        Ok(())
    }

    pub(crate) fn message(&self) -> Option<v1::Enrolment> {
        let without_files = |entry: &StoredEntry| {
            let mut brain = v1::Brain::from(&entry.brain);
            if let Some(v1::brain::Source::Program(program)) = &mut brain.source {
                program.files.clear();
            }
            brain
        };
        (!self.entries.is_empty() || !self.warnings.is_empty()).then(|| v1::Enrolment {
            brains: self.entries.iter().map(without_files).collect(),
            warnings: self.warnings.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_for_an_earlier_referee_is_explained() {
        for (earlier, is_explained) in [
            ("referee:digest=bb,seats=3", true),
            ("referee:digest=aa,seats=2", false),
            ("chess", false),
        ] {
            let mut entry = v1::Entry::default();
            earlier.clone_into(&mut entry.game);
            let said = warning("ann", &[&entry], "referee:digest=aa,seats=3", None).unwrap();
            assert_eq!(said.contains("is another game"), is_explained, "{said}");
        }
    }
}
