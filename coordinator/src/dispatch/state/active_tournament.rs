//! A tournament that is running or paused, as the dispatcher holds it in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Remote};
use matchfarm_core::key::{GameKey, MatchKey};
use matchfarm_core::referee::{Conditions, Outcome};
use matchfarm_core::rules::games;
use matchfarm_core::tournament::competition::{Seating, Table};
use matchfarm_proto::{TournamentState, v1};

use super::failures::Failures;
use super::fit::GameNeeds;
use super::game_timing::{FULL_SLOT, GameTiming};
use super::ids::WorkerId;
use super::league::Fitting;
use super::opening_choice::opening_number;
use super::queue::Queue;
use super::referee::Referee;
use super::tuning::Tuning;
use crate::data::files::Files;
use crate::error::{Error, Result};
use crate::store::{Annulment, LoadedTournament, Store, TournamentHeader};

/// A slot holds no more of a tune's games than this, since their values age while they wait.
const MOST_TUNED_GAMES_HELD: u32 = 8;

pub(crate) struct ActiveTournament {
    pub loaded: LoadedTournament,
    pub referee: Referee,
    pub needs: GameNeeds,
    pub queue: Queue,
    pub tuning: Option<Tuning>,
    /// Only in a league.
    pub fitting: Option<Fitting>,
    /// The dialled-in brains whose machines were not there at the last forecast.
    pub absent: BTreeSet<u32>,
    pub annulled: BTreeMap<GameKey, Annulment>,
    pub failures: Failures,
    /// What the TCP brains have answered to the handshake before the draw.
    pub greetings: BTreeMap<u32, v1::Greeting>,
    /// The ticket of the handshake that is under way.
    pub handshake: Option<u64>,
    /// The worker that holds the connections to the TCP brains that accept only one.
    pub host: Option<WorkerId>,
    /// How long each dialled-in brain has held up its games since it last played.
    pub waited_for: BTreeMap<u32, Duration>,
    pub timing: GameTiming,
    /// The virtual time of fair sharing: seconds of slot time used, divided by the priority.
    pub usage: f64,
    /// What the open leases are expected to add to `usage`. The tournament with the lowest sum of
    /// the two is served next. They are kept apart so that other tournaments never copy this guess.
    pub expected_usage: f64,
    /// The format may have new tables to draw, so a draw job should be started. A league's job fits
    /// its ratings instead.
    pub draw_due: bool,
    /// An upload may have passed its check, or have become on time.
    pub uploads_due: bool,
    /// The number of the draw job under way.
    pub drawing: Option<u64>,
    /// A league's matches that were drawn since the last save.
    unsaved_draws: Vec<Table>,
    /// For each match with games stored since the last save, the highest index among them.
    unsaved_matches: BTreeMap<MatchKey, u32>,
    saved_header: TournamentHeader,
}

impl ActiveTournament {
    pub(crate) fn load(store: &Store, files: &Files, header: TournamentHeader) -> Result<Self> {
        let game = games::parse(&header.definition.conditions.game).map_err(Error::damaged)?;
        let mut active = Self {
            needs: GameNeeds::of_game(&*game).with_extras(&header.extras),
            referee: Referee::new(game, &header.definition, files),
            queue: Queue::default(),
            tuning: Tuning::load(store, &header)?,
            fitting: None,
            absent: BTreeSet::new(),
            annulled: BTreeMap::new(),
            failures: Failures::default(),
            greetings: BTreeMap::new(),
            handshake: None,
            host: None,
            waited_for: BTreeMap::new(),
            timing: GameTiming::default(),
            usage: 0.0,
            expected_usage: 0.0,
            draw_due: true,
            uploads_due: true,
            drawing: None,
            unsaved_draws: Vec::new(),
            unsaved_matches: BTreeMap::new(),
            saved_header: header.clone(),
            loaded: store.load(header)?,
        };
        active.begin_from_store(store)?;
        Ok(active)
    }

    /// Reads the results again after a correction. Games under lease are not handed out again.
    pub(crate) fn reload(&mut self, store: &Store) -> Result<()> {
        self.loaded = store.load(self.loaded.header.clone())?;
        self.queue.rewind();
        if let Some(tuning) = &mut self.tuning {
            tuning.recount(store)?;
        }
        self.failures = Failures::default();
        (self.draw_due, self.drawing) = (true, None);
        self.begin_from_store(store)
    }

    fn begin_from_store(&mut self, store: &Store) -> Result<()> {
        let id = self.loaded.header.id;
        self.annulled = store.open_annulments(id)?;
        self.fitting = Fitting::load(store, &self.loaded)?;
        if self.fitting.is_some() {
            let tables = self.loaded.competition.tables();
            self.unsaved_matches = tables.map(|table| (table.key.match_key(0), 0)).collect();
            return self.save(store);
        }
        let recounted = store.unsettled_matches(id)?.into_iter();
        self.unsaved_matches = recounted.map(|game| (game.of_match, 0)).collect();
        Ok(())
    }

    pub(crate) fn conditions(&self) -> &Conditions {
        &self.loaded.header.definition.conditions
    }

    /// What `seconds` on `slots` slots add to `usage`.
    pub(crate) fn charge(&self, seconds: f64, slots: u32) -> f64 {
        seconds * f64::from(slots) / f64::from(self.loaded.header.definition.priority)
    }

    pub(crate) fn level(&self) -> i32 {
        self.loaded.header.extras.level
    }

    /// What one of its games adds to a worker's fill, for each slot.
    pub(crate) fn fill_per_game(&self) -> u32 {
        let fill = self.timing.fill_per_game();
        match self.tuning {
            Some(_) => fill.max(FULL_SLOT / MOST_TUNED_GAMES_HELD),
            None => fill,
        }
    }

    pub(crate) fn is_running(&self) -> bool {
        self.loaded.header.state == TournamentState::Running
    }

    pub(crate) fn awaits_uploads(&self) -> bool {
        self.loaded.header.extras.uploads.are_awaited
    }

    pub(crate) fn brain(&self, number: u32) -> &Brain {
        &self.loaded.entrant(number).brain
    }

    pub(crate) fn remotes<'a>(&'a self, brains: &'a [u32]) -> impl Iterator<Item = &'a Remote> {
        brains.iter().filter_map(|&it| self.brain(it).remote())
    }

    pub(crate) fn all_brains(&self) -> std::ops::Range<u32> {
        0..self.loaded.entrants.len() as u32
    }

    /// The brains that have neither withdrawn nor retired.
    pub(crate) fn playing_brains(&self) -> impl Iterator<Item = u32> {
        let is_playing = |&brain: &u32| {
            self.loaded.entrant(brain).withdrawn_stage.is_none() && !self.loaded.is_retired(brain)
        };
        self.all_brains().filter(is_playing)
    }

    /// Those that listen on a port.
    pub(crate) fn all_remotes(&self) -> impl Iterator<Item = &Remote> {
        self.all_brains().filter_map(|it| self.brain(it).listener())
    }

    pub(crate) fn has_remotes(&self) -> bool {
        self.all_remotes().next().is_some()
    }

    /// The game's brains and opening. `None` if it is not in the draw.
    pub(crate) fn seating(&self, game: GameKey) -> Option<Seating> {
        let (competition, header) = (&self.loaded.competition, &self.loaded.header);
        let mut seating = competition.seating(game)?;
        let matches = competition.table(game.of_match.table)?.match_count();
        let chosen = opening_number(&header.extras, header.definition.alternate, game, matches);
        seating.opening = chosen.unwrap_or(seating.opening);
        Some(seating)
    }

    /// The game's seating, if the game is still wanted from a ticket of this `attempt`. It is not
    /// if a later correction touched the game or one of its brains.
    pub(crate) fn wanted_from(&self, game: GameKey, attempt: u32) -> Option<Seating> {
        let competition = &self.loaded.competition;
        let seating = self.seating(game)?;
        let entrants = seating.entrants.iter().map(|&it| self.loaded.entrant(it));
        let annulled = self.annulled.get(&game).map(|annulment| annulment.attempt);
        let mut corrections = entrants.map(|it| it.since_attempt).chain(annulled);
        let is_current = corrections.all(|least| attempt >= least);
        (is_current && competition.wants(game)).then_some(seating)
    }

    /// Adds a league's next match, and takes its first block from the queue.
    pub(crate) fn begin_match(&mut self, table: Table) -> Vec<GameKey> {
        let (competition, key) = (&mut self.loaded.competition, table.key.match_key(0));
        self.unsaved_draws.push(table.clone());
        competition.add_match(table);
        let block = competition.block_of(key.game(0)).map(|it| key.game(it));
        let claim = |&game: &GameKey| competition.wants(game) && self.queue.claim(game);
        block.filter(claim).collect()
    }

    /// Counts a game that has just been stored.
    pub(crate) fn record(&mut self, game: GameKey, outcome: &Outcome) {
        let (competition, key) = (&mut self.loaded.competition, game.of_match);
        let due = competition.games_due(key);
        if competition.record_outcome(game, outcome) {
            self.draw_due = true;
            self.queue.close_table(key.table);
        }
        self.queue
            .add((due..competition.games_due(key)).map(|index| key.game(index)));
        self.annulled.remove(&game);
        let last = self.unsaved_matches.entry(key).or_default();
        *last = game.index.max(*last);
    }

    pub(crate) fn save(&mut self, store: &Store) -> Result<()> {
        for table in self.unsaved_draws.drain(..) {
            store.insert_league_match(self.loaded.header.id, &table)?;
        }
        for (key, last) in std::mem::take(&mut self.unsaved_matches) {
            store.save_match(
                self.loaded.header.id,
                key.game(last),
                &self.loaded.competition,
            )?;
        }
        if let Some(fitting) = &mut self.fitting {
            let closed = self.loaded.competition.close_matches();
            store.close_league_matches(&self.loaded, &closed)?;
            for closed in closed {
                self.queue.close_table(closed.table);
                fitting.add(closed.pairs.into_iter().map(|(pair, _)| pair));
                self.draw_due = true;
            }
        }
        let (header, competition) = (&mut self.loaded.header, &self.loaded.competition);
        if let Some(tuning) = &mut self.tuning {
            tuning.save(store)?;
        }
        header.games_played = competition.games_played();
        header.games_total = match header.state {
            TournamentState::Finished => Some(header.games_played),
            _ if header.extras.uploads.are_awaited => None,
            _ => competition.games_total(),
        };
        if header.state != TournamentState::Running {
            (header.waiting, header.expected_end_ms) = (None, None);
        }
        if *header != self.saved_header {
            store.save_header(header)?;
            self.saved_header.clone_from(header);
        }
        Ok(())
    }
}
