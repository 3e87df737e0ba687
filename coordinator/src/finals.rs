//! A league's final: an ordinary tournament between its current versions. The final of another
//! open tournament has its brains, and the entrants whom an extension has let in since it began.

use matchfarm_core::extras::Extras;
use matchfarm_core::input::list::named;
use matchfarm_core::limits::MAX_NAME;
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::v1;

use crate::admission::admit;
use crate::admission::commits::check_commits;
use crate::dispatch::Dispatcher;
use crate::entries::enrolment::Enrolment;
use crate::entries::open;
use crate::error::{Error, Result, ensure};
use crate::pseudonyms;
use crate::store::{Entrant, Store, TournamentId};

const SUFFIX: &str = " final";

pub(crate) struct Final {
    tournament: Tournament,
    extras: Extras,
    origin: v1::Origin,
    /// Each entrant token, with the name of its brain.
    owners: Vec<(u64, String)>,
    /// `None` for a league.
    pub latecomers: Option<Enrolment>,
    pub warnings: Vec<String>,
}

/// Lets the final's own time replace the one that was set for all uploads. Returns a warning if
/// other brains keep theirs.
fn drop_uploads_time(tournament: &mut Tournament, league: &Extras) -> Option<String> {
    let mut others = Vec::new();
    for brain in &mut tournament.brains {
        brain
            .time
            .take_if(|it| Some(*it) == league.uploads.entrants.time);
        others.extend(brain.time.map(|_| &brain.name));
    }
    let brains = (!others.is_empty()).then(|| named("brain", &others))?;
    Some(format!(
        "a brain's own time goes before the final's, which therefore does not apply to {brains}"
    ))
}

impl Final {
    /// A league's brains are in the order of its table, and are seeded by their ratings there.
    pub(crate) fn plan(store: &Store, request: v1::StartFinalRequest, now_ms: i64) -> Result<Self> {
        let header = store.find_tournament(&request.league)?;
        let is_league = header.is_league();
        if !open::has_begun_at_deadline(&header) {
            header.ensure_league()?;
        }
        let format = formats::canonical(&request.format).map_err(Error::invalid)?;
        ensure(
            !formats::is_league(&format) && !formats::is_tune(&format),
            || format!("a final is a tournament that ends with a winner, so it cannot be {format}"),
        )?;
        let loaded = store.load(header)?;
        let (league, old) = (loaded.header.id, &loaded.header.definition);
        let stem = String::from_iter(old.name.chars().take(MAX_NAME - SUFFIX.len()));
        let mut tournament = Tournament {
            name: request.name.unwrap_or(stem + SUFFIX),
            rated: request.rated.unwrap_or(formats::rated_by_default(&format)),
            format,
            games: request.games,
            seed: request.seed,
            ..old.clone()
        };
        if let Some(time) = &request.time {
            tournament.conditions.time = time.parse().map_err(Error::invalid)?;
        }
        let mut origin = store.origin(league)?.unwrap_or_default();
        origin.warnings.clear();
        let mut extras = loaded.header.extras.clone();
        extras.brains.clear();
        extras.close_uploads(league);
        let mut withdrawn = Vec::new();
        let numbers: Vec<u32> = match is_league {
            true => (loaded.competition.rows().iter())
                .map(|it| it.standing.entrant)
                .collect(),
            false => (0..loaded.entrants.len() as u32).collect(),
        };
        for (place, &number) in numbers.iter().enumerate() {
            let Entrant {
                brain,
                withdrawn_stage,
                ..
            } = loaded.entrant(number);
            if withdrawn_stage.is_some() {
                origin.brains.remove(&brain.name);
                withdrawn.push(brain.name.clone());
                continue;
            }
            let mut own = loaded.header.extras.of_brain(&brain.name).clone();
            own.anchor = None;
            extras.set_brain(&brain.name, own);
            if is_league {
                // Only the order matters, and a brain without a rating has a place too.
                let seed = (numbers.len() - place) as f64;
                origin.seed_ratings.insert(brain.name.clone(), seed);
            }
            tournament.brains.push(brain.clone());
        }
        let latecomers = (!is_league)
            .then(|| Enrolment::of_latecomers(store, &loaded.header, &mut tournament))
            .transpose()?;
        check_commits(&tournament.brains, &extras)?;
        let mut warnings = open::final_warnings(store, &loaded.header, now_ms)?;
        if !withdrawn.is_empty() {
            let source = if is_league { "league" } else { "tournament" };
            warnings.push(format!(
                "{} withdrew from the {source}, and will not play",
                named("brain", &withdrawn)
            ));
        }
        if loaded.header.extras.open {
            let plays = |name: &str| tournament.brains.iter().any(|it| it.name == name);
            let mut absent = store.students(&loaded.header)?;
            absent.retain(|it| it.brain.is_none() && !plays(&it.entrant_name));
            let names = Vec::from_iter(absent.iter().map(|it| &it.name));
            warnings.extend((!names.is_empty()).then(|| {
                format!(
                    "the final leaves out {}, for want of an upload that passed in time",
                    named("student", &names)
                )
            }));
        }
        if request.time.is_some() {
            warnings.extend(drop_uploads_time(&mut tournament, &loaded.header.extras));
        }
        let owners = store.owners(league)?.into_iter();
        origin.warnings.extend(warnings.clone());
        Ok(Self {
            tournament: admit(tournament)?,
            extras,
            origin,
            owners: owners
                .map(|(token, number)| (token, loaded.name(number).to_owned()))
                .collect(),
            latecomers,
            warnings,
        })
    }

    pub(crate) fn brain_count(&self) -> u32 {
        self.tournament.brains.len() as u32
    }

    /// The files of the `latecomers` must have been shared.
    pub(crate) fn start(mut self, dispatcher: &mut Dispatcher, uuid: &str) -> Result<TournamentId> {
        let latecomers = self.latecomers.unwrap_or_default();
        if self.extras.pseudonyms && latecomers.count() > 0 {
            let (tournament, is_upload) = (&mut self.tournament, |it| latecomers.holds(it));
            let store = dispatcher.store();
            pseudonyms::assign(
                store,
                tournament,
                &mut self.extras,
                &mut self.origin,
                is_upload,
            )?;
        }
        let id = dispatcher.create(uuid, self.tournament, self.extras, Some(self.origin))?;
        let store = dispatcher.store();
        let names = store.entrant_names(id)?;
        for (token, name) in self.owners {
            if let Some(number) = names.iter().position(|it| *it == name) {
                store.enrol(token, id, number)?;
            }
        }
        latecomers.record(store, id).map(|()| id)
    }
}
