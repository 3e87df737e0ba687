//! Adding a brain to a league, as a new version of its name.

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::extras::BrainExtras;
use matchfarm_core::input::suggest;
use matchfarm_core::limits::MAX_BRAINS;
use matchfarm_core::rules::games;
use matchfarm_proto::v1::{self, RecallScope};

use super::replacements::{inherited_extras, replace_origin};
use crate::admission::commits::check_commits;
use crate::admission::league::check_league;
use crate::admission::{admit_brain, check_field};
use crate::dispatch::{Author, Dispatcher};
use crate::error::{Error, Result, ensure};
use crate::store::{Entrant, LoadedTournament, TournamentHeader, TournamentId};

pub(crate) struct NewVersion {
    /// Its files must be in the shared store.
    pub brain: Brain,
    pub extras: BrainExtras,
    pub origin: Option<v1::BrainOrigin>,
    /// The entrant who uploaded it, or whose first version the organiser enters.
    pub token: Option<u64>,
}

pub(crate) struct Entered {
    pub name: String,
    /// From 1.
    pub version: u32,
    /// False if the current version is the same brain, and plays on.
    pub is_new: bool,
    pub warnings: Vec<String>,
}

fn current_version(loaded: &LoadedTournament, name: &str) -> Option<u32> {
    let number = loaded.entrants.iter().rposition(|it| it.brain.name == name);
    number.map(|number| number as u32)
}

/// A built-in brain or an anchor is the organiser's own.
fn is_students(brain: &Brain, anchor: Option<f64>) -> bool {
    !matches!(brain.source, Source::Builtin(_)) && anchor.is_none()
}

/// Whether the current version `old` would play exactly as `new`, and still does play.
fn is_same(loaded: &LoadedTournament, old: u32, new: &NewVersion) -> bool {
    let mut extras = loaded.header.extras.of_brain(&new.brain.name).clone();
    (extras.anchor, extras.pass) = (new.extras.anchor, new.extras.pass);
    let entrant = loaded.entrant(old);
    (entrant.brain == new.brain && extras == new.extras)
        && entrant.withdrawn_stage.is_none()
        && !loaded.competition.cannot_start(old)
}

impl Dispatcher {
    /// Makes the brain the current version of its name, unless that is the same brain already. A
    /// refusal changes nothing.
    pub(crate) fn enter_league(&mut self, id: TournamentId, new: NewVersion) -> Result<Entered> {
        self.enter(&id.to_string(), new, false, None)
    }

    /// Like [`Self::enter_league`]. With `force`, even the same brain is a new version. An `author`
    /// gets an entry in the audit trail.
    pub(crate) fn enter(
        &mut self,
        league: &str,
        new: NewVersion,
        force: bool,
        author: Option<Author>,
    ) -> Result<Entered> {
        let (header, mut new) = self.check_version(league, new)?;
        let near_miss = self.near_miss(&header, &new)?;
        if is_students(&new.brain, new.extras.anchor) && new.extras.pass.is_none() {
            new.brain.name = self.store.playing_name(&header, &new.brain.name)?;
        }
        let (id, state, was_played) = (header.id, header.state, self.may_play(header.id));
        self.activate(header)?;
        let loaded = &self.tournaments[&id].loaded;
        let (name, anchor) = (new.brain.name.clone(), new.extras.anchor);
        let old = current_version(loaded, &name);
        let same = old.filter(|&old| !force && is_same(loaded, old, &new));
        let old_extras = loaded.header.extras.of_brain(&name);
        if same.is_some() {
            new.extras.anchor = anchor.or(old_extras.anchor);
        }
        let is_changed = same.is_none() || *old_extras != new.extras;
        let mut warnings = Vec::from_iter(new.origin.iter().flat_map(|it| it.warnings.clone()));
        warnings.extend(near_miss);
        let has_withdrawn = old.is_some_and(|it| loaded.entrant(it).withdrawn_stage.is_some());
        if let (None, None, Some(elo), false) = (same, anchor, old_extras.anchor, has_withdrawn) {
            warnings.push(format!(
                "the retired version of {name} stays anchored at {elo}, and the new one is rated \
                 by its games"
            ));
        }
        let number = match same {
            Some(number) => self.keep_version(id, number, new)?,
            None => self.add_version(id, old, new)?,
        };
        let active = self.tournaments.get_mut(&id);
        let active = active.ok_or_else(|| Error::damaged("a tournament vanished"))?;
        let version = active.loaded.version(number);
        if let Some(author) = author.filter(|_| is_changed) {
            let mut detail = match same {
                Some(_) => format!("version {version} of {name} got new settings"),
                None => format!("{name} entered as version {version}"),
            };
            detail.extend(anchor.map(|elo| format!(", anchored at {elo}")));
            let header = &mut active.loaded.header;
            header.attempt += 1;
            let entry = author.entry(self.now.wall_ms, "enter", detail);
            self.store.insert_correction(id, header.attempt, &entry)?;
        }
        active.save(&self.store)?;
        self.note_change();
        self.go_on_after_correction(id, state, was_played)?;
        Ok(Entered {
            name,
            version,
            is_new: same.is_none(),
            warnings,
        })
    }

    /// The version that the organiser enters. It takes over the settings of the name's current one.
    pub(crate) fn organisers_version(
        &self,
        league: &str,
        mut brain: Brain,
        origin: Option<v1::BrainOrigin>,
        anchor: Option<f64>,
    ) -> Result<NewVersion> {
        let header = self.find(league)?;
        brain.name = self.store.stored_name(header.id, &brain.name)?;
        let mut entrants = self.store.entrants(header.id)?.into_iter();
        let old = entrants.rfind(|it| it.brain.name == brain.name);
        let is_for_entrant = header.extras.open && old.is_none() && is_students(&brain, anchor);
        let mut tokens = self.store.uploading_tokens()?.into_iter();
        let token = tokens.find(|it| is_for_entrant && it.name == brain.name);
        let old = old.as_ref().map_or(&brain, |it| &it.brain);
        let mut extras = inherited_extras(&header, old, &brain, origin.as_ref());
        extras.anchor = anchor;
        Ok(NewVersion {
            brain,
            extras,
            origin,
            token: token.map(|it| it.id),
        })
    }

    /// A warning if the organiser gives a new brain of an open league almost an entrant's name.
    fn near_miss(&self, header: &TournamentHeader, new: &NewVersion) -> Result<Option<String>> {
        let (id, name) = (header.id, &new.brain.name);
        if !header.extras.open || new.token.is_some() || self.store.has_brain(name, Some(id))? {
            return Ok(None);
        }
        let tokens = self.store.uploading_tokens()?;
        let near = suggest::nearest(name, tokens.iter().map(|it| &*it.name));
        Ok(near.filter(|near| near != name).map(|near| {
            format!(
                "{name:?} is a new brain, and not the entrant {near:?}; if you meant that one, \
                 `matchfarm withdraw` this brain and enter it under that name"
            )
        }))
    }

    /// The league, and the version as it would be stored, but without a new pseudonym.
    /// It does not look for the files.
    pub(crate) fn check_version(
        &self,
        league: &str,
        mut new: NewVersion,
    ) -> Result<(TournamentHeader, NewVersion)> {
        let header = self.find(league)?;
        let (id, definition) = (header.id, &header.definition);
        header.ensure_league()?;
        ensure(!header.state.has_ended(), || {
            format!("league {id} was stopped, so it takes no more brains")
        })?;
        let stored;
        let loaded = match self.tournaments.get(&id) {
            Some(active) => &active.loaded,
            None => {
                stored = self.store.load_draws(header.clone())?;
                &stored
            }
        };
        new.brain.name = self.store.stored_name(id, &new.brain.name)?;
        if let Some(token) = new.token {
            let enrolled = self.store.enrolled_name(token, id)?;
            new.brain.name = enrolled.unwrap_or(new.brain.name);
            self.check_owner(loaded, &new.brain.name)?;
        }
        let game = games::parse(&definition.conditions.game).map_err(Error::damaged)?;
        new.brain = admit_brain(new.brain, &*game, definition)?;
        if let Source::Remote(remote) = &mut new.brain.source {
            remote.ask_name = false;
        }
        let name = &new.brain.name;
        // A baseline stays one, whatever its program.
        new.extras.pass = new.extras.pass.or(header.extras.of_brain(name).pass);

        let current = (0..).zip(&loaded.entrants);
        let current = current.filter(|(number, _)| !loaded.is_retired(*number));
        let mut field = Vec::from_iter(current.map(|(_, it)| it.brain.clone()));
        match field.iter_mut().find(|it| it.name == *name) {
            Some(old) => *old = new.brain.clone(),
            None => field.push(new.brain.clone()),
        }
        ensure(field.len() <= MAX_BRAINS, || {
            format!("a league takes at most {MAX_BRAINS} names")
        })?;
        check_field(&field, game.seats())?;
        let mut extras = header.extras.clone();
        extras.set_brain(name, new.extras.clone());
        check_commits(&field, &extras)?;
        let (has_board, conditions) = (game.referee().is_none(), &definition.conditions);
        let checked = extras.check_play(has_board, conditions.syzygy.is_some());
        let checked = checked.and(extras.check_searches(has_board, conditions.freeze));
        checked.map_err(Error::invalid)?;
        check_league(definition, &extras, game.seats())?;
        Ok((header, new))
    }

    /// Refuses an entrant's upload under a name that it may not take.
    fn check_owner(&self, loaded: &LoadedTournament, name: &str) -> Result<()> {
        let Some(old) = current_version(loaded, name) else {
            return Ok(());
        };
        let id = loaded.header.id;
        ensure(loaded.entrant(old).withdrawn_stage.is_none(), || {
            format!(
                "{name} was withdrawn from league {id}, and only the organiser can enter it again"
            )
        })?;
        // A new token may take over from an earlier one of the same name.
        let mut owners = self.store.owners(id)?.into_iter();
        ensure(owners.any(|(_, number)| number == old), || {
            format!("one of the organiser's own brains in league {id} is named {name:?}")
        })
    }

    /// Stores the new settings of a brain. Returns `number`.
    fn keep_version(&mut self, id: TournamentId, number: u32, new: NewVersion) -> Result<u32> {
        let active = self.tournaments.get_mut(&id);
        let active = active.ok_or_else(|| Error::damaged("a tournament vanished"))?;
        let (loaded, name) = (&mut active.loaded, &new.brain.name);
        loaded.competition.set_version_extras(number, &new.extras);
        if *loaded.header.extras.of_brain(name) != new.extras {
            loaded.header.extras.set_brain(name, new.extras);
            active.needs = active.needs.clone().with_extras(&loaded.header.extras);
            self.store.save_definition(&loaded.header)?;
            active.draw_due = true;
        }
        if let Some(token) = new.token
            && self.store.enrolled_name(token, id)?.is_none()
        {
            self.store.enrol(token, id, number as usize)?;
        }
        Ok(number)
    }

    /// Returns the new version's number among the entrants.
    fn add_version(
        &mut self,
        id: TournamentId,
        old: Option<u32>,
        mut new: NewVersion,
    ) -> Result<u32> {
        let is_old = |brain: &u32| Some(*brain) == old;
        self.recall_where(RecallScope::Everything, |lease| {
            lease.tournament == id && lease.brains.iter().any(is_old)
        });
        // The newcomer should not wait behind the games that are queued on the workers.
        self.recall_where(RecallScope::Untouched, |lease| lease.tournament == id);
        let (store, active) = (&self.store, self.tournaments.get_mut(&id));
        let active = active.ok_or_else(|| Error::damaged("a tournament vanished"))?;
        let loaded = &mut active.loaded;
        let (number, entrant) = (
            loaded.entrants.len() as u32,
            Entrant::from(new.brain.clone()),
        );
        store.save_entrant(id, number, &entrant)?;
        loaded.entrants.push(entrant);
        loaded.competition.add_version(old);
        if let Some(old) = old {
            // This keeps its anchor, which was the name's until now.
            store.save_version(id, &loaded.competition, old)?;
            store.hand_over(id, old, number)?;
        }
        if old.is_some() || new.origin.is_some() {
            replace_origin(store, id, &new.brain.name, new.origin.take())?;
        }
        active.draw_due = true;
        self.keep_version(id, number, new)
    }
}
