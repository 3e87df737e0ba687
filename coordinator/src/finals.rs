//! A league's final: an ordinary tournament between its current versions.

use matchfarm_core::extras::Extras;
use matchfarm_core::input::list::named;
use matchfarm_core::limits::MAX_NAME;
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::v1;

use crate::admission::admit;
use crate::admission::commits::check_commits;
use crate::dispatch::Dispatcher;
use crate::error::{Error, Result, ensure};
use crate::store::{Store, TournamentId};

const SUFFIX: &str = " final";

pub(crate) struct Final {
    league: TournamentId,
    tournament: Tournament,
    extras: Extras,
    origin: v1::Origin,
    /// For each brain, its number in the league.
    numbers: Vec<u32>,
    pub warnings: Vec<String>,
}

impl Final {
    /// Its brains are in the order of the league's table, and are seeded by their ratings there.
    pub(crate) fn plan(store: &Store, request: v1::StartFinalRequest) -> Result<Self> {
        let header = store.find_tournament(&request.league)?;
        header.ensure_league()?;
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
        if let Some(time) = request.time {
            tournament.conditions.time = time.parse().map_err(Error::invalid)?;
        }
        let mut origin = store.origin(league)?.unwrap_or_default();
        (origin.warnings, origin.seed_ratings) = Default::default();
        let mut extras = loaded.header.extras.clone();
        extras.brains.clear();
        extras.close_uploads(league);
        let (mut numbers, mut withdrawn) = (Vec::new(), Vec::new());
        let rows = loaded.competition.rows();
        let size = rows.len();
        for (place, row) in rows.into_iter().map(|row| row.standing).enumerate() {
            let brain = &loaded.entrant(row.entrant).brain;
            if row.withdrawn {
                origin.brains.remove(&brain.name);
                withdrawn.push(brain.name.clone());
                continue;
            }
            let mut own = loaded.header.extras.of_brain(&brain.name).clone();
            own.anchor = None;
            extras.set_brain(&brain.name, own);
            // Only the order matters, and a brain without a rating has a place too.
            origin
                .seed_ratings
                .insert(brain.name.clone(), (size - place) as f64);
            tournament.brains.push(brain.clone());
            numbers.push(row.entrant);
        }
        check_commits(&tournament.brains, &extras)?;
        let warnings = (!withdrawn.is_empty()).then(|| {
            format!(
                "{} withdrew from the league, and will not play",
                named("brain", &withdrawn)
            )
        });
        origin.warnings.extend(warnings.clone());
        Ok(Self {
            league,
            tournament: admit(tournament)?,
            extras,
            origin,
            numbers,
            warnings: Vec::from_iter(warnings),
        })
    }

    pub(crate) fn brain_count(&self) -> u32 {
        self.numbers.len() as u32
    }

    pub(crate) fn start(self, dispatcher: &mut Dispatcher, uuid: &str) -> Result<TournamentId> {
        let id = dispatcher.create(uuid, self.tournament, self.extras, Some(self.origin))?;
        let store = dispatcher.store();
        for (token, old) in store.owners(self.league)? {
            if let Some(number) = self.numbers.iter().position(|&it| it == old) {
                store.enrol(token, id, number)?;
            }
        }
        Ok(id)
    }
}
