//! Letting uploads into open tournaments: into a league at once, and into any other format when
//! the last deadline has passed.

use matchfarm_core::extras::Extras;
use matchfarm_core::input::units::moment_text;
use matchfarm_core::tournament::Tournament;
use tracing::{info, warn};

use super::entering::NewVersion;
use crate::admission::admit;
use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::entries::enrolment::Enrolment;
use crate::entries::open;
use crate::error::{Error, Result};
use crate::pseudonyms;
use crate::store::{Entrant, StoredEntry, TournamentHeader, TournamentId};

impl Dispatcher {
    /// Enters the uploads that have passed, or have become on time, in their leagues.
    pub(crate) fn enter_uploads(&mut self) -> Result<()> {
        let mut due = Vec::new();
        for active in self.tournaments.values_mut() {
            let is_league = active.loaded.header.extras.open && active.loaded.header.is_league();
            if std::mem::take(&mut active.uploads_due) && is_league {
                due.push(active.loaded.header.clone());
            }
        }
        for header in due {
            for entry in self.store.entries_due(header.id)? {
                let (id, token) = (entry.id, entry.token);
                match self.enter_upload(&header, entry) {
                    Ok(()) => self.store.mark_entered(id)?,
                    Err(Error::Invalid(why) | Error::NotFound(why)) => {
                        self.store.keep_out(id, &why)?;
                        self.dial_ins.note_check(token);
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    fn enter_upload(&mut self, header: &TournamentHeader, entry: StoredEntry) -> Result<()> {
        let folder = self.files.of_entry(&entry.folder);
        self.files.link_from(&folder, entry.brain.files())?;
        let version = NewVersion {
            brain: open::playing_brain(header, entry.brain),
            extras: Default::default(),
            origin: None,
            token: Some(entry.token),
        };
        self.enter_league(header.id, version).map(drop)
    }

    /// Starts a tournament that awaits uploads, or else says what it waits for. Anybody may read
    /// that, so it names no entrant.
    pub(crate) fn start_when_due(&mut self, id: TournamentId) -> Result<Option<String>> {
        let active = self.tournaments.get(&id);
        let Some(active) = active.filter(|it| it.is_running() && it.awaits_uploads()) else {
            return Ok(None);
        };
        let (header, now_ms) = (&active.loaded.header, self.now.wall_ms);
        if let Some(deadline) = header.extras.deadline.filter(|&it| now_ms <= it) {
            return Ok(Some(format!(
                "it takes uploads until its deadline, {}",
                moment_text(deadline)
            )));
        }
        let last = self.store.last_extension(id)?;
        if let Some(last) = last.filter(|&it| now_ms <= it) {
            return Ok(Some(format!(
                "it starts when the last extension ends, at {}",
                moment_text(last)
            )));
        }
        if let count @ 1.. = self.store.awaited_checks(id)? {
            return Ok(Some(format!(
                "it starts when the uploads that were on time have been checked; {count} to go"
            )));
        }
        let mut tournament = Tournament {
            brains: active
                .loaded
                .entrants
                .iter()
                .map(|it| it.brain.clone())
                .collect(),
            entrants: Some(header.extras.uploads.entrants.clone()),
            ..header.definition.clone()
        };
        let mut extras = header.extras.clone();
        let mut origin = self.store.origin(id)?.unwrap_or_default();
        let enrolled = Enrolment::at_deadline(&self.store, header, &mut tournament);
        let admitted = enrolled.and_then(|enrolment| {
            let mut tournament = admit(tournament)?;
            if extras.pseudonyms {
                let is_upload = |number| enrolment.holds(number);
                pseudonyms::assign(
                    &self.store,
                    &mut tournament,
                    &mut extras,
                    &mut origin,
                    is_upload,
                )?;
            }
            enrolment.link_files(&self.files)?;
            Ok((tournament, enrolment))
        });
        match admitted {
            Ok((tournament, enrolment)) => {
                self.store.save_origin(id, &origin)?;
                self.start_with(id, tournament, extras, &enrolment)
                    .map(|()| None)
            }
            Err(Error::Invalid(mut why) | Error::NotFound(mut why)) => {
                if header.extras.pseudonyms {
                    self.store.name_mask(id)?.apply(&mut why);
                }
                Ok(Some(format!(
                    "its deadline has passed, but {why}; the uploads are kept, and a later \
                     deadline or an extension lets more in"
                )))
            }
            Err(error) => Err(error),
        }
    }

    fn start_with(
        &mut self,
        id: TournamentId,
        tournament: Tournament,
        extras: Extras,
        enrolment: &Enrolment,
    ) -> Result<()> {
        let Some(active) = self.tournaments.get_mut(&id) else {
            return Ok(());
        };
        // No game has been played, so the organiser's brains may still get other numbers.
        for (number, brain) in (0..).zip(tournament.brains) {
            let earlier = active
                .loaded
                .entrants
                .iter()
                .find(|it| it.brain.name == brain.name);
            let entrant = earlier.cloned().unwrap_or_else(|| Entrant::from(brain));
            self.store.save_entrant(id, number, &entrant)?;
        }
        enrolment.record(&self.store, id)?;
        if !enrolment.warnings().is_empty() {
            let public = "some entrants' newest uploads do not play";
            let note = Cause::with_detail(public, enrolment.warnings().join("; "));
            warn!("tournament {id}: {note}");
            self.store.add_note(id, &note)?;
        }
        active.loaded.header.extras = extras;
        active.loaded.header.extras.uploads.are_awaited = false;
        self.store.save_definition(&active.loaded.header)?;
        active.reload(&self.store)?;
        info!(
            "tournament {id} starts with {} brains",
            active.loaded.entrants.len()
        );
        self.workers.unbrief(id);
        self.align_usage(id);
        self.note_change();
        self.seed_if_greeted(id)
    }
}
