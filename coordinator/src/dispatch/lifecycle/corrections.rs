//! The organiser's corrections: withdraw, replace, void, overrule, amend and extend.
//!
//! Each changes the store and then reloads the tournament, so that everything derived from its
//! games follows. It also raises the tournament's attempt number. Tickets carry that number, so
//! reports from before the correction can be recognised and dropped.

use matchfarm_core::brains::brain::Brain;
use matchfarm_core::rules::games;
use matchfarm_core::scaling;
use matchfarm_core::tournament::formats::{self, HUMAN, IMPORTED};
use matchfarm_proto::TournamentState;
use matchfarm_proto::v1::correct_tournament_request::Correction;
use matchfarm_proto::v1::{self, RecallScope};

use super::amendments::CheckedAmendment;
use super::extensions::CheckedExtension;
use super::from_start;
use super::overruling::{CheckedOverruling, describe};
use super::replacements::{describe_replacement, replace_origin};
use crate::admission::{admit_brain, check_field, check_files};
use crate::cause::Cause;
use crate::dispatch::Dispatcher;
use crate::dispatch::state::league::fit_now;
use crate::error::{Error, Result, ensure};
use crate::store::{GameSelection, Setting, TournamentHeader, TournamentId, WorkerRowId};

const LONGEST_NOTE: usize = 1000;

/// Who makes a correction, and why.
pub(crate) struct Author {
    token_name: String,
    note: Option<String>,
}

impl Author {
    pub(crate) fn new(token_name: String, note: Option<String>) -> Result<Self> {
        let note = note.filter(|note| !note.trim().is_empty());
        let length = note.as_ref().map_or(0, |note| note.chars().count());
        ensure(length <= LONGEST_NOTE, || {
            format!("a note has at most {LONGEST_NOTE} characters, not {length}")
        })?;
        Ok(Self { token_name, note })
    }

    pub(super) fn entry(self, at_ms: i64, action: &str, detail: String) -> v1::Correction {
        v1::Correction {
            at_ms,
            by: self.token_name,
            note: self.note,
            public_note: None,
            action: action.to_owned(),
            detail,
        }
    }
}

pub(crate) struct AppliedCorrection {
    pub tournament: TournamentId,
    pub entry: v1::Correction,
    pub warnings: Vec<String>,
    pub replay: Option<v1::Replay>,
}

/// A correction that has been checked against the tournament.
enum Change {
    Withdraw(u32),
    Replace(u32, Box<Brain>, v1::Replay),
    VoidWorker(WorkerRowId, String),
    VoidGame(v1::StoredGame),
    Overrule(CheckedOverruling),
    Amend(Box<CheckedAmendment>),
    Extend(CheckedExtension),
}

impl Change {
    /// The games that it changes in a league.
    fn games_of_league(&self) -> Option<GameSelection> {
        match self {
            Self::Withdraw(number) => Some(GameSelection::Versions(*number)),
            Self::VoidWorker(worker, _) => Some(GameSelection::Worker(*worker)),
            Self::VoidGame(game) => Some(GameSelection::Game(game.id)),
            Self::Overrule(overruled) => Some(GameSelection::Game(overruled.game.id)),
            Self::Replace(..) | Self::Amend(_) | Self::Extend(_) => None,
        }
    }
}

fn games_text(count: usize) -> String {
    format!("{count} {}", if count == 1 { "game" } else { "games" })
}

fn ensure_can_play(header: &TournamentHeader) -> Result<()> {
    let obstacle = match &*header.definition.format {
        IMPORTED => "was imported",
        HUMAN => "was played by people",
        _ if header.state == TournamentState::Stopped => "was stopped",
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!(
        "tournament {} {obstacle}, so it plays no more games; `overrule` can change a result",
        header.id
    )))
}

impl Dispatcher {
    /// Applies a correction. `origin` says where a replacement's program came from.
    pub(crate) fn correct(
        &mut self,
        tournament: &str,
        correction: Correction,
        origin: Option<v1::BrainOrigin>,
        author: Author,
    ) -> Result<AppliedCorrection> {
        let (mut header, mut change) = self.check_correction(tournament, correction)?;
        let (id, state) = (header.id, header.state);
        let (mut warnings, mut replay) = (Vec::new(), None);
        match &mut change {
            Change::Replace(number, brain, plan) => {
                warnings.extend(from_start::advice(plan, &brain.name));
                replay = Some(plan.clone());
                check_files(brain, &self.files)?;
                warnings.extend(origin.iter().flat_map(|it| it.warnings.clone()));
                self.replace_extras(&mut header, *number, brain, origin.as_ref())?;
                replace_origin(&self.store, id, &brain.name, origin)?;
            }
            Change::Amend(amended) => warnings.append(&mut amended.warnings),
            Change::Extend(extended) => warnings.append(&mut extended.warnings),
            Change::Overrule(overruled) => warnings.append(&mut overruled.warnings),
            _ => {}
        }
        let is_amendment = matches!(change, Change::Amend(_));
        let was_played = self.may_play(id);
        let level = header.extras.level;
        self.activate(header)?;
        let entry = self.apply(id, change, author)?;
        if self
            .tournaments
            .get(&id)
            .is_some_and(|it| it.level() != level)
        {
            self.align_usage(id);
        }
        self.workers.unbrief(id);
        self.note_change();
        self.seed_if_greeted(id)?;
        self.go_on_after_correction(id, state, was_played)?;
        if is_amendment && state == TournamentState::Finished && !self.tournaments.contains_key(&id)
        {
            warnings.push(format!(
                "tournament {id} has no games left to play, so this matters only if a correction \
                 gives it some"
            ));
        }
        Ok(AppliedCorrection {
            tournament: id,
            entry,
            warnings,
            replay,
        })
    }

    /// Decides whether a corrected tournament ends, pauses or plays on.
    ///
    /// `state` is its state before the correction. `was_played` is false if this coordinator
    /// belongs to a single command or to another tournament's local run, and so must not play this
    /// one.
    pub(super) fn go_on_after_correction(
        &mut self,
        id: TournamentId,
        state: TournamentState,
        was_played: bool,
    ) -> Result<()> {
        let Some(active) = self.tournaments.get_mut(&id) else {
            return Ok(());
        };
        if active.has_remotes() {
            self.store.set(Setting::PermitsOut, Some(""))?;
        }
        let (header, competition) = (&mut active.loaded.header, &active.loaded.competition);
        let has_begun = !header.extras.uploads.are_awaited;
        let is_complete = || {
            has_begun
                && !competition.is_league()
                && competition.open_tables().next().is_none()
                && competition.next_tables().is_empty()
        };
        match state {
            TournamentState::Stopped => self.end(id, state)?,
            TournamentState::Finished if is_complete() => self.end(id, state)?,
            // This coordinator will not play it, so nothing else would mark it as finished.
            _ if !was_played && is_complete() => self.end(id, TournamentState::Finished)?,
            TournamentState::Finished if self.local_tournaments.is_none() => {
                header.state = TournamentState::Running
            }
            TournamentState::Finished => {
                let cause = "a correction gave it games to play while no coordinator was running";
                (header.state, header.pause_cause) =
                    (TournamentState::Paused, Some(Cause::public(cause)));
            }
            // Leave it running in the store, so that the standing coordinator continues it later.
            TournamentState::Running if !was_played => {
                active.save(&self.store)?;
                fit_now(&self.store, &mut active.loaded, self.now.wall_ms)?;
                let header = active.loaded.header.clone();
                self.tournaments.remove(&id);
                self.local_tournaments.as_mut().map(|ids| ids.remove(&id));
                self.mark_interrupted(header)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A dry run of [`Self::correct`]. It makes the same checks, except for missing files.
    pub(crate) fn try_correction(
        &self,
        tournament: &str,
        correction: Correction,
    ) -> Result<v1::CorrectTournamentResponse> {
        let mut response = v1::CorrectTournamentResponse::default();
        if let (_, Change::Replace(_, brain, plan)) =
            self.check_correction(tournament, correction)?
        {
            response
                .warnings
                .extend(from_start::advice(&plan, &brain.name));
            response.replay = Some(plan);
        }
        Ok(response)
    }

    fn check_correction(
        &self,
        tournament: &str,
        correction: Correction,
    ) -> Result<(TournamentHeader, Change)> {
        let of_game = |id: u64| -> Result<_> {
            let game = self.store.game(id)?;
            let owner = game.tournament_id.to_string();
            let header = match tournament {
                "" => self.find(&owner)?,
                name => self.find(name)?,
            };
            ensure(header.id == game.tournament_id, || {
                format!("game {id} belongs to tournament {owner}, not {}", header.id)
            })?;
            Ok((header, game))
        };
        let is_from_start = matches!(correction, Correction::ReplaceFromStart(_));
        let (header, change) = match correction {
            Correction::WithdrawBrain(name) => {
                let header = self.find(tournament)?;
                let (brain, field) = self.find_active_brain(&header, &name)?;
                // Its bench would still be needed, and could no longer be mended by a replacement.
                let measured = scaling::measured_brain(&field, &header.extras);
                ensure(measured != Some(brain as usize), || {
                    format!(
                        "the clocks are scaled by the bench of {name}, so it cannot withdraw; \
                         `matchfarm replace` can give it another program"
                    )
                })?;
                (header, Change::Withdraw(brain))
            }
            Correction::ReplaceBrain(mut brain) | Correction::ReplaceFromStart(mut brain) => {
                let header = self.find(tournament)?;
                ensure(!header.is_league(), || {
                    format!(
                        "a league keeps the games of a brain's earlier programs; `matchfarm enter {} \
                         BRAIN --name NAME` gives it a new version",
                        header.id
                    )
                })?;
                let (number, mut field) = self.find_active_brain(&header, &brain.name)?;
                brain.name.clone_from(&field[number as usize].name);
                let game =
                    games::parse(&header.definition.conditions.game).map_err(Error::damaged)?;
                let brain = admit_brain(brain.try_into()?, &*game, &header.definition)?;
                field[number as usize] = brain.clone();
                check_field(&field, game.seats())?;
                let drawn = self.store.load_draws(header.clone())?;
                let plan = from_start::plan(&self.store, &drawn, number, is_from_start)?;
                (header, Change::Replace(number, Box::new(brain), plan))
            }
            Correction::VoidWorker(name) => {
                let (header, worker) = (self.find(tournament)?, self.store.find_worker(&name)?);
                let games = GameSelection::Worker(worker);
                ensure(self.store.has_games(header.id, games)?, || {
                    format!("worker {name} has no games in tournament {}", header.id)
                })?;
                (header, Change::VoidWorker(worker, name))
            }
            Correction::VoidGame(id) => {
                let (header, game) = of_game(id)?;
                (header, Change::VoidGame(game))
            }
            Correction::Amend(amendment) => {
                let header = self.find(tournament)?;
                ensure_can_play(&header)?;
                let amended = self.check_amendment(&header, amendment)?;
                (header, Change::Amend(Box::new(amended)))
            }
            Correction::Extend(asked) => {
                let header = self.find(tournament)?;
                let extended =
                    CheckedExtension::new(&self.store, &header, asked, self.now.wall_ms)?;
                (header, Change::Extend(extended))
            }
            Correction::Overrule(asked) => {
                let (header, game) = of_game(asked.game_id)?;
                let competition = self.store.load_draws(header.clone())?.competition;
                let checked = CheckedOverruling::new(game, &asked, competition.ranks_by_score())?;
                (header, Change::Overrule(checked))
            }
        };
        if let Change::Replace(..) | Change::VoidWorker(..) | Change::VoidGame(_) = change {
            ensure_can_play(&header)?;
        }
        Ok((header, change))
    }

    /// The number of the brain called `name`, and all of the tournament's brains.
    fn find_active_brain(
        &self,
        header: &TournamentHeader,
        name: &str,
    ) -> Result<(u32, Vec<Brain>)> {
        ensure(!formats::is_tune(&header.definition.format), || {
            let id = header.id;
            format!(
                "tournament {id} is a tune, in which one brain plays itself; `matchfarm stop {id}` \
                 ends it, and a new tune can start from its values"
            )
        })?;
        let entrants = self.store.entrants(header.id)?;
        let number = self.store.find_typed_brain(header, &entrants, name)?;
        ensure(entrants[number as usize].withdrawn_stage.is_none(), || {
            format!("{name} has withdrawn from tournament {}", header.id)
        })?;
        Ok((number, entrants.into_iter().map(|it| it.brain).collect()))
    }

    fn apply(
        &mut self,
        id: TournamentId,
        change: Change,
        author: Author,
    ) -> Result<v1::Correction> {
        if let Change::Withdraw(brain) | Change::Replace(brain, ..) = change {
            let redraws = matches!(&change, Change::Replace(.., plan) if !plan.redrawn.is_empty());
            self.recall_where(RecallScope::Everything, |lease| {
                lease.tournament == id && (redraws || lease.brains.contains(&brain))
            });
        }
        if let Change::Amend(_) = change {
            // Games that are queued on a worker would otherwise be played under the old settings.
            self.recall_where(RecallScope::Unstarted, |lease| lease.tournament == id);
        }
        let store = &self.store;
        let active = self.tournaments.get_mut(&id);
        let active = active.ok_or_else(|| Error::damaged("a tournament vanished"))?;
        active.save(store)?;
        let loaded = &mut active.loaded;
        if let Some(games) = change.games_of_league() {
            store.reopen_league_matches(loaded, games)?;
        }
        loaded.header.attempt += 1;
        let attempt = loaded.header.attempt;
        let annul = |selection| store.annul(id, selection, attempt).map(games_text);
        let earlier_surplus = loaded.competition.surplus();
        let (action, mut detail) = match change {
            Change::Withdraw(number) if loaded.competition.is_league() => {
                for version in Vec::from_iter(loaded.versions_of(number)) {
                    let entrant = &mut loaded.entrants[version as usize];
                    (entrant.withdrawn_stage, entrant.since_attempt) = (Some(1), attempt);
                    store.save_entrant(id, version, entrant)?;
                }
                let (name, games) = (loaded.name(number), annul(GameSelection::Versions(number))?);
                (
                    "withdraw",
                    format!("{name} withdrew with all its versions; {games} annulled"),
                )
            }
            Change::Withdraw(number) => {
                let from_stage = loaded.competition.current_stage(number);
                let entrant = &mut loaded.entrants[number as usize];
                (entrant.withdrawn_stage, entrant.since_attempt) = (Some(from_stage), attempt);
                store.save_entrant(id, number, entrant)?;
                let games = annul(GameSelection::Brain { number, from_stage })?;
                let name = &entrant.brain.name;
                let detail = format!("{name} withdrew in stage {from_stage}; {games} annulled");
                ("withdraw", detail)
            }
            Change::Replace(number, brain, plan) => {
                let from_stage = plan.from_stage;
                let entrant = &mut loaded.entrants[number as usize];
                // A digest could be matched with a program that is known under a real name.
                let replacement = match loaded.header.extras.pseudonyms {
                    true => "another program".to_owned(),
                    false => describe_replacement(&entrant.brain, &brain),
                };
                (entrant.brain, entrant.since_attempt) = (*brain, attempt);
                (entrant.engine, entrant.given_name) = (None, None);
                store.save_entrant(id, number, entrant)?;
                store.forget_notices(id, number)?;
                active.greetings.remove(&number);
                let games = annul(GameSelection::Brain { number, from_stage })?;
                let name = &entrant.brain.name;
                let mut detail = format!(
                    "{name} was replaced in stage {from_stage} by {replacement}; {games} to be played again"
                );
                store.give_up_games_of_brain(id, number)?;
                if !plan.redrawn.is_empty() {
                    from_start::rewind(store, active, number)?;
                    detail += &from_start::describe(&plan);
                }
                ("replace", detail)
            }
            Change::VoidWorker(worker, name) => {
                store.give_up_games_of_worker(id, worker)?;
                let games = annul(GameSelection::Worker(worker))?;
                let detail = format!("{games} of worker {name} to be played again");
                ("void", detail)
            }
            Change::VoidGame(game) => {
                annul(GameSelection::Game(game.id))?;
                ("void", format!("{} to be played again", describe(&game)))
            }
            Change::Overrule(overruled) => ("overrule", overruled.apply(store)?),
            Change::Amend(amended) => ("amend", amended.apply(store, loaded)?),
            Change::Extend(extended) => ("extend", extended.apply(store, &loaded.header)?),
        };
        active.uploads_due = true;
        store.prune_older_workers(id)?;
        active.reload(store)?;
        if action == "void" && active.all_brains().any(|it| active.loaded.is_retired(it)) {
            detail += ", unless a retired version played";
        }
        let surplus = (active.loaded.competition.surplus()).saturating_sub(earlier_surplus);
        if surplus > 0 && active.loaded.header.state != TournamentState::Stopped {
            let games = games_text(surplus as usize);
            detail += &format!(
                "; that decides the match earlier, so the final results leave out its last {games}"
            );
        }
        let entry = author.entry(self.now.wall_ms, action, detail);
        store.insert_correction(id, attempt, &entry)?;
        Ok(entry)
    }
}
