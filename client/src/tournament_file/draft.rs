//! A tournament while its settings are being read, and the checks that need all of them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use matchfarm_core::brains::brain::Brain;
use matchfarm_core::brains::protocols;
use matchfarm_core::coursework::Wheel;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::units::moment_text;
use matchfarm_core::input::{suggest, syzygy};
use matchfarm_core::limits::MAX_NAME;
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::game::Game;
use matchfarm_core::tournament::competition::{Competition, Plan};
use matchfarm_core::tournament::{Openings, Tournament, formats};
use matchfarm_proto::v1::Origin;

use super::game::GameSetting;
use super::ineffective::EffectCheck;
use super::openings::{BookShape, BookSource, OpeningSource};
use super::tuning::TuningDraft;
use super::{Loaded, PackedTournament, foreign, resources, scaled_clocks, searches, self_play};
use crate::error::{self, why_missing};
use crate::settings::{Place, Setting};
use crate::submission::describe::Description;
use crate::submission::{
    BrainCollector, Diagnostics, LocalFiles, PinnedBrain, Requirements, RunsOn, describe_brain,
};
use crate::{deadline, engines_json};

/// Random seeds stay below this, so that programs which read JSON numbers as floats keep them
/// exact.
pub(crate) const EXACT_SEEDS: u64 = 1 << 53;

#[doc(hidden)]
pub fn random_seed() -> u64 {
    rand::random::<u64>() % EXACT_SEEDS
}

pub(crate) struct TournamentDraft {
    pub tournament: Tournament,
    pub extras: Extras,
    pub tuning: TuningDraft,
    pub requirements: Requirements,
    pub origin: Origin,
    pub game: Option<GameSetting>,
    pub rank_by: Option<&'static str>,
    pub rated: Option<bool>,
    pub openings: Option<OpeningSource>,
    pub every_brain: Description,
    pub brains: Vec<Setting>,
    /// A form's brains. They come after `brains`, and `every_brain` has already been applied to
    /// them.
    pub described: Vec<BrainEntry>,
    /// The platforms and Pythons of a farm's connected workers. Empty if they are not known.
    pub platforms: Vec<String>,
    /// Where each key was last set.
    pub places: HashMap<&'static str, Place>,
    /// The place that errors name for a key that was never set.
    whole: Place,
}

/// One `[[brain]]`, `--brain`, `BRAIN` or row of a form.
pub(crate) struct BrainEntry {
    pub description: Description,
    pub pinned: Option<PinnedBrain>,
    pub place: Place,
}

impl TournamentDraft {
    pub(crate) fn new(name: String, whole: Place) -> Self {
        let seed = random_seed();
        Self {
            tournament: Tournament::new(name, Conditions::new(""), Vec::new(), seed),
            extras: Extras::default(),
            tuning: TuningDraft::default(),
            requirements: Requirements::default(),
            origin: Origin::default(),
            game: None,
            rank_by: None,
            rated: None,
            openings: None,
            every_brain: Description::default(),
            brains: Vec::new(),
            described: Vec::new(),
            platforms: Vec::new(),
            places: HashMap::new(),
            whole,
        }
    }

    pub(crate) fn set_book(&mut self, book: BookSource, place: Place) {
        self.openings = Some(OpeningSource::Book(book));
        self.places.insert("openings", place);
    }

    fn place_of(&self, key: &str) -> &Place {
        self.places.get(key).unwrap_or(&self.whole)
    }

    fn entries(&mut self, seats: usize, diagnostics: &mut Diagnostics) -> Result<Vec<BrainEntry>> {
        let mut entries = Vec::new();
        for typed in &self.brains {
            let brain = &engines_json::expand(typed)?;
            let (description, pinned) = match PinnedBrain::read(brain, &self.every_brain)? {
                Some((description, pinned)) => (description, Some(pinned)),
                None => (describe_brain(brain, &self.every_brain)?, None),
            };
            if brain.is_table() {
                diagnostics.warn_of_lost_values(&typed.entries()?);
            }
            entries.push(BrainEntry {
                description,
                pinned,
                place: brain.place.clone(),
            });
        }
        entries.append(&mut self.described);
        if self.extras.open && !entries.iter().any(|it| it.description.entrants) {
            let mut description = self.every_brain.clone();
            description.entrants = true;
            let place = self.place_of("open").clone();
            entries.push(BrainEntry {
                description,
                pinned: None,
                place,
            });
        }
        match &entries[..] {
            [only] if seats > 1 && only.description.is_bare_archive() => Err(only.place.error(
                "this is one brain, and a tournament needs at least two brains; \
                 if it holds a whole class, unpack it or name it with directory",
            )),
            _ => Ok(entries),
        }
    }

    pub(crate) fn finish(
        mut self,
        runs_on: RunsOn,
        diagnostics: &mut Diagnostics,
    ) -> Result<Loaded> {
        self.brains.iter().try_for_each(foreign::check_brain)?;
        let Some(game) = self.game.take() else {
            return Err(self.whole.error(
                "no game is named; give game = \"…\" in a file or --game, one of `matchfarm rules`",
            ));
        };
        let loaded = game.load(runs_on, diagnostics)?;
        let game = loaded.game;
        let given = |key: &str| self.places.get(key);
        (self.tuning).settle_format(&mut self.tournament, given, &self.whole)?;
        let is_tune = formats::is_tune(&self.tournament.format);
        let entries = self.entries(
            if is_tune || formats::is_league(&self.tournament.format) {
                1
            } else {
                game.seats()
            },
            diagnostics,
        )?;
        self.settle_open(diagnostics)?;
        self.check_board_settings(&*game)?;
        self.fold_rank_by()?;
        self.check_tablebases(&*game, runs_on, diagnostics)?;

        let openings = self.openings.take();
        let swap2 = openings.as_ref().is_some_and(OpeningSource::is_swap2);
        if swap2 && !game.conventions().has_swap2 {
            let place = self.place_of("openings");
            return Err(place.error("swap2 is an opening for gomoku"));
        }
        let tournament = &mut self.tournament;
        tournament.conditions.game = game.spec();
        tournament.conditions.swap2 = swap2;
        tournament.rated = (self.rated).unwrap_or(formats::rated_by_default(&tournament.format));
        if tournament.name.is_empty() {
            let title = game.file_title();
            // A title without letters could be mistaken for a tournament's id in other commands.
            let title = title.filter(|title| title.contains(char::is_alphabetic));
            let name = title.unwrap_or(game.name());
            tournament.name = name.chars().take(MAX_NAME).collect();
        }

        if tournament.name.parse::<u64>().is_ok() {
            let name = &tournament.name;
            diagnostics.warn(format!(
                "other commands take {name} for a tournament's number; give this one another name"
            ));
        }

        let has_openings = openings.is_some() && !swap2;
        let conditions = &tournament.conditions;
        let mut wheels = LocalFiles::default();
        let packages =
            (self.requirements).fetch(runs_on, &self.platforms, &mut wheels, diagnostics)?;
        let mut collector =
            BrainCollector::new(&*game, conditions, has_openings, runs_on, diagnostics);
        collector.platforms = &self.platforms;
        collector.course.packages = packages;
        collector.keep_out_referee(&loaded.files);
        let mut described = Vec::new();
        for entry in entries {
            let (description, place, before) = (entry.description, &entry.place, collector.count());
            match &entry.pinned {
                Some(pinned) => collector.add_pinned(pinned, &description, place)?,
                None if !description.entrants => collector.add(&description, place)?,
                None if tournament.entrants.is_some() => {
                    return Err(place.error("entrants = true is given twice"));
                }
                None => tournament.entrants = Some(description.for_entrants(before)),
            }
            if description.entrants
                && let Some(harness) = collector.add_harness(&description, place)?
                && self.extras.open
            {
                self.extras.uploads.protocol = Some(harness.protocol);
            }
            described.push((description, before..collector.count()));
        }
        self.extras.coursework = collector.course.clone();
        let (brains, mut files) = collector.finish()?;
        files.absorb(&wheels);
        let has_wheels = |brain: &Brain| Wheel::among(brain.files()).next().is_some();
        let may_grow = tournament.entrants.is_some() || formats::is_league(&tournament.format);
        if !wheels.is_empty() && !may_grow && !brains.iter().any(has_wheels) {
            diagnostics.warn("requirements has no effect, since no brain is in Python".to_owned());
        }
        files.absorb(&loaded.files);
        for (description, numbers) in &described {
            for brain in &brains[numbers.clone()] {
                let mut own = description.extras.clone();
                if description.git.is_some() {
                    files.origins()[&brain.name].put_commit_in(&mut own);
                }
                self.extras.set_brain(&brain.name, own);
            }
        }
        tournament.brains = brains;
        let own_times = tournament.brains.iter().filter_map(|brain| brain.time);
        let times = own_times.chain([tournament.conditions.time]);
        (times.filter_map(|time| time.doubt(&*game))).for_each(|doubt| diagnostics.warn(doubt));
        self.keep_given_time(&*game);
        scaled_clocks::review(&self.tournament, &self.extras, &*game, diagnostics);
        let tune = (&mut self.tournament, &mut self.extras);
        (self.tuning).prepare(tune, &*game, &files, runs_on, &self.whole, diagnostics)?;
        let has_syzygy = self.tournament.conditions.syzygy.is_some();
        let checked = self.extras.check_play(game.referee().is_none(), has_syzygy);
        checked.map_err(|why| self.whole.error(why))?;
        let is_varied = has_openings || game.conventions().chess960_castling;
        if !is_varied && (self.extras.repeat.is_some() || self.extras.own_openings) {
            diagnostics.warn("repeat and own_openings have no effect without openings".to_owned());
        }
        let (has_board, freezes) = (game.referee().is_none(), self.tournament.conditions.freeze);
        let checked = self.extras.check_searches(has_board, freezes);
        checked.map_err(|why| self.whole.error(why))?;
        let has_class = described.iter().any(|(it, _)| it.directory.is_some());
        let holding = (has_class, self.places.contains_key("hold_cores"));
        resources::settle(
            &self.tournament,
            &*game,
            holding,
            &mut self.extras,
            diagnostics,
        );
        let is_league = formats::is_league(&self.tournament.format);
        let may_dial_in = self.tournament.entrants.is_some() || self.extras.open;
        if self.extras.dial_in.is_some() && !may_dial_in {
            diagnostics.warn("dial_in has no effect without entrants".to_owned());
        }
        if self.extras.dial_in_wait.is_some()
            && (is_league || !may_dial_in || !self.extras.takes_dial_in())
        {
            let why = "it is for entrants who dial in, and a league never waits for them";
            diagnostics.warn(format!("dial_in_wait has no effect: {why}"));
        }
        let all_ponder = self.every_brain.extras.ponder;
        let warnings = searches::settle(&self.tournament, &*game, all_ponder, &mut self.extras);
        (warnings.into_iter()).for_each(|warning| diagnostics.warn(warning));
        let competition = self.check_format(&*game)?;
        self.check_seed_ratings()?;

        // This must come before the book is added, or the path of its temporary file would be
        // recorded.
        let read_files = files.read_files();
        self.origin.file_digests = read_files
            .map(|(path, digest)| (path.to_string_lossy().into_owned(), digest.to_owned()))
            .collect();
        self.origin.brains = files.origins().clone().into_iter().collect();
        self.tuning.copy_origin(&mut self.origin);
        let book = self.load_openings(openings, &*game, &mut files, diagnostics)?;
        let may_change = !self.places.contains_key("alternate") && self.extras.repeat.is_none();
        let is_self_play =
            self_play::review(&self.tournament, &mut self.extras, may_change, diagnostics);
        let check = EffectCheck {
            tournament: &self.tournament,
            game: &*game,
            every_brain: &self.every_brain,
            described: &described,
            competition: competition.as_ref(),
            repeat: self.extras.repeat,
            book: book.as_ref(),
        };
        (check.warnings().into_iter()).for_each(|warning| diagnostics.warn(warning));
        self.origin.warnings = diagnostics.warnings();
        let (tournament, extras, origin) = (self.tournament, self.extras, self.origin);
        let packed = PackedTournament { tournament, files };
        Ok(Loaded {
            packed,
            extras,
            origin,
            is_self_play,
        })
    }

    /// Checks `open` and `deadline`. The protocol that is given for every brain becomes the uploads'.
    fn settle_open(&mut self, diagnostics: &mut Diagnostics) -> Result<()> {
        if !self.extras.open {
            if self.extras.deadline.take().is_some() {
                diagnostics.warn("deadline has no effect without open".to_owned());
            }
            return Ok(());
        }
        let checked = self.extras.check_open(&self.tournament.format);
        checked.map_err(|why| self.place_of("open").error(why))?;
        self.extras.uploads.protocol = self.every_brain.protocol.take();
        if let Some(passed) = self.extras.deadline.filter(|&it| deadline::has_passed(it)) {
            diagnostics.warn(format!(
                "the deadline, {}, has passed already, so every upload is late",
                moment_text(passed)
            ));
        }
        Ok(())
    }

    /// Refuses the settings that need a board, if a referee keeps the rules.
    fn check_board_settings(&self, game: &dyn Game) -> Result<()> {
        let conditions = &self.tournament.conditions;
        match protocols::needs_board(game, conditions, self.openings.is_some()) {
            Some((key, why)) => Err(self.place_of(key).error(why)),
            None => Ok(()),
        }
    }

    /// Stores `rank_by` as an option of the format, in place of any that the format has.
    fn fold_rank_by(&mut self) -> Result<()> {
        let Some(way) = self.rank_by else {
            return Ok(());
        };
        let mut parts = self.tournament.format.split([':', ',']);
        let name = parts.next().unwrap_or_default();
        let options: Vec<&str> = parts.filter(|it| !it.starts_with("rank_by=")).collect();
        let format = formats::canonical(&format!("{name}:{},rank_by={way}", options.join(",")));
        self.tournament.format = format.map_err(|error| self.place_of("rank_by").error(error))?;
        Ok(())
    }

    /// A given time goes before a referee's own limits. One that equals the default can be told from
    /// none only if each brain has it.
    fn keep_given_time(&mut self, game: &dyn Game) {
        let time = self.tournament.conditions.time;
        if game.referee().is_some()
            && self.places.contains_key("time")
            && time == TimeControl::default()
        {
            let of_brains = self.tournament.brains.iter_mut().map(|it| &mut it.time);
            let of_entrants = self.tournament.entrants.iter_mut().map(|it| &mut it.time);
            for own in of_brains.chain(of_entrants) {
                own.get_or_insert(time);
            }
        }
    }

    fn load_openings(
        &mut self,
        source: Option<OpeningSource>,
        game: &dyn Game,
        files: &mut LocalFiles,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<BookShape>> {
        let (openings, shape) = match source {
            None | Some(OpeningSource::Swap2) => (Openings::None, None),
            Some(OpeningSource::Random { plies }) => (Openings::Random { plies }, None),
            Some(OpeningSource::Book(book)) => {
                let blame = |error: anyhow::Error| match error.chain().any(error::is_bad_input) {
                    true => self.place_of("openings").error(format!("{error:#}")),
                    false => error,
                };
                let loaded = book.load(game, &self.tournament, files, diagnostics);
                let (digest, shape) = loaded.map_err(blame)?;
                book.describe(&self.tournament, &mut self.origin);
                (Openings::Book { digest }, Some(shape))
            }
        };
        self.tournament.openings = openings;
        Ok(shape)
    }

    fn check_seed_ratings(&self) -> Result<()> {
        // Only the coordinator knows the entrants' names.
        if self.tournament.entrants.is_some() {
            return Ok(());
        }
        let names: Vec<&str> = self.tournament.brains.iter().map(|it| &*it.name).collect();
        let known: HashSet<&str> = names.iter().copied().collect();
        let rated = self.origin.seed_ratings.keys();
        match rated.filter(|name| !known.contains(name.as_str())).min() {
            None => Ok(()),
            Some(name) => Err(self.place_of("seed_ratings").error(format!(
                "seed_ratings names {name:?}, which is no brain; {}",
                suggest::hint(name, &names)
            ))),
        }
    }

    fn check_tablebases(
        &self,
        game: &dyn Game,
        runs_on: RunsOn,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let Some(folders) = &self.tournament.conditions.syzygy else {
            return Ok(());
        };
        let place = self.place_of("syzygy");
        if !game.conventions().has_syzygy {
            return Err(place.error("syzygy tablebases are for chess"));
        }
        let missing = folders.split(':').find(|it| !Path::new(it).exists());
        let problem = match missing {
            Some(folder) => Some(why_missing(Path::new(folder), folder)),
            None => {
                let mut tables = shakmaty_syzygy::Tablebase::<shakmaty::Chess>::new();
                syzygy::add_folders(folders, |folder| tables.add_directory(folder)).err()
            }
        };
        match problem {
            Some(problem) if runs_on != RunsOn::Farm => return Err(place.error(problem)),
            Some(problem) => diagnostics.warn(format!("{place}: {problem}; workers must have it")),
            None => {}
        }
        Ok(())
    }

    fn check_format(&self, game: &dyn Game) -> Result<Option<Competition>> {
        let tournament = &self.tournament;
        // Only the coordinator knows how many entrants there are.
        if tournament.entrants.is_some() {
            return Ok(None);
        }
        let count = tournament.brains.len();
        if count < game.seats().min(2) && !formats::is_league(&tournament.format) {
            let least = if game.seats() == 1 {
                "one brain"
            } else {
                "two brains"
            };
            let message = format!("a tournament needs at least {least}, and this has {count}");
            return Err(self.whole.error(message));
        }
        let plan = Plan {
            format: tournament.format.clone(),
            games: tournament.games,
            alternate: tournament.alternate,
            seed: tournament.seed,
            ratings: vec![None; count],
        };
        let competition = Competition::for_game(plan, game);
        (competition.map(Some)).map_err(|error| self.place_of("format").error(error))
    }
}
