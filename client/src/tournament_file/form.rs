//! Reads a tournament from the dashboard's form.
//!
//! The form has the same keys as a file. Its places are untrusted, so nothing typed there can name
//! a file on this machine.

use anyhow::Result;
use matchfarm_core::brains::brain::Brain;

use super::draft::{BrainEntry, TournamentDraft};
use super::game::GameSetting;
use super::openings::book_at;
use super::{Loaded, PackedTournament};
pub use crate::compat::{Rehearsal, Typed};
use crate::error::BadInput;
use crate::rules_file::uploaded_game;
use crate::settings::{Place, Setting};
use crate::submission::describe::Description;
use crate::submission::{BrainCollector, Diagnostics, LocalFiles, RunsOn, UploadedFile};

/// One field of the form. An error about it begins with its label.
pub struct FormField {
    pub key: &'static str,
    pub label: &'static str,
    pub text: String,
}

/// What a `[[brain]]` table would hold.
pub struct FormBrain {
    pub label: String,
    pub settings: Vec<(&'static str, String)>,
    /// The brain's file. For `entrants`, it is the harness.
    pub upload: Option<UploadedFile>,
}

pub struct FormBook {
    pub upload: UploadedFile,
    /// `order`, `plies` and `start`.
    pub reading: [Option<FormField>; 3],
}

/// A Zillions rules file, in place of the setting `game`. If that setting is `referee` or
/// `codingame`, this is its `file`.
pub struct FormRules {
    pub upload: UploadedFile,
    pub variant: Option<String>,
}

pub struct Form {
    pub rules: Option<FormRules>,
    pub settings: Vec<FormField>,
    pub book: Option<FormBook>,
    pub brains: Vec<FormBrain>,
}

/// The brains that one [`FormBrain`] stands for. `entrants` gives none, since only the coordinator
/// knows them.
pub(crate) type PackedBrains = Result<(Vec<Brain>, LocalFiles)>;

/// The label of the field or brain that an error of a [`Form`] is about, and what is wrong with it.
#[doc(hidden)]
pub fn label_and_cause(error: &anyhow::Error) -> Option<&(String, String)> {
    error.downcast_ref::<BadInput>()?.parts.as_ref()
}

impl FormField {
    fn setting(&self) -> Setting {
        Setting::untyped(self.key, &self.text, Place::untrusted(self.label))
    }
}

impl FormBrain {
    fn settings(&self) -> Vec<Setting> {
        let setting = |(key, text): &(&str, String)| {
            Setting::untyped(key, text, Place::untrusted(&self.label))
        };
        self.settings.iter().map(setting).collect()
    }

    fn describe(&self, every_brain: &Description) -> Result<BrainEntry> {
        let mut description = every_brain.clone();
        description.upload.clone_from(&self.upload);
        (self.settings().iter()).try_for_each(|setting| description.set(setting))?;
        Ok(BrainEntry {
            description,
            pinned: None,
            place: Place::untrusted(&self.label),
        })
    }
}

impl Form {
    /// The settings that can be read, and what is wrong with the others.
    fn draft(&self) -> (TournamentDraft, Vec<anyhow::Error>) {
        let mut draft = TournamentDraft::new(String::new(), Place::untrusted("Brains"));
        let outcomes = self.settings.iter().map(|it| draft.set(&it.setting()));
        let mut mistakes: Vec<_> = outcomes.filter_map(Result::err).collect();
        if let Some(FormRules { upload, variant }) = &self.rules {
            match &mut draft.game {
                Some(GameSetting::Referee(request)) => request.upload = Some(upload.clone()),
                game => match uploaded_game(upload, variant.as_deref()) {
                    Ok(read) => *game = Some(GameSetting::Known(read)),
                    Err(mistake) => mistakes.push(mistake),
                },
            }
        }
        if let Some(FormBook { upload, reading }) = &self.book {
            let reading = reading
                .each_ref()
                .map(|it| it.as_ref().map(FormField::setting));
            let alias = Some(upload.name.clone().into());
            match book_at(upload.content.clone(), alias, reading) {
                Ok(book) => draft.set_book(book, Place::untrusted("Book")),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        (draft, mistakes)
    }

    /// Checks each field and brain separately, so that one mistake does not hide the next.
    pub fn dry_run(&self) -> DryRun {
        let (draft, mut mistakes) = self.draft();
        let game =
            (draft.game.as_ref()).map(|it| it.load(RunsOn::Farm, &mut Diagnostics::default()));
        let loaded = game.and_then(|game| game.map_err(|mistake| mistakes.push(mistake)).ok());
        let has_openings = draft.openings.as_ref().is_some_and(|it| !it.is_swap2());
        let Some(game) = loaded.as_ref().map(|it| &*it.game) else {
            return DryRun {
                game: None,
                mistakes,
                brains: Vec::new(),
            };
        };
        let mut conditions = draft.tournament.conditions.clone();
        conditions.game = game.spec();
        conditions.swap2 = draft.openings.is_some() && !has_openings;
        let try_brain = |brain: &FormBrain| {
            let entry = brain.describe(&draft.every_brain)?;
            let diagnostics = &mut Diagnostics::default();
            let mut collector =
                BrainCollector::new(game, &conditions, has_openings, RunsOn::Farm, diagnostics);
            match entry.description.entrants {
                true => drop(collector.add_harness(&entry.description, &entry.place)?),
                false => collector.add(&entry.description, &entry.place)?,
            }
            let (brains, mut files) = collector.finish()?;
            // A check of these brains needs their referee too.
            loaded.iter().for_each(|it| files.absorb(&it.files));
            Ok((brains, files))
        };
        DryRun {
            game: Some(game.spec()),
            mistakes,
            brains: self.brains.iter().map(try_brain).collect(),
        }
    }

    pub fn load(&self) -> Result<PackedTournament> {
        Ok(self.load_with_origin()?.packed)
    }

    #[doc(hidden)]
    pub fn load_with_origin(&self) -> Result<Loaded> {
        self.load_for(Vec::new())
    }

    /// `workers` are the connected workers' platforms and Pythons.
    #[doc(hidden)]
    pub fn load_for(&self, workers: Vec<String>) -> Result<Loaded> {
        let (mut draft, mistakes) = self.draft();
        draft.platforms = workers;
        if let Some(mistake) = mistakes.into_iter().next() {
            return Err(mistake);
        }
        let described = self.brains.iter().map(|it| it.describe(&draft.every_brain));
        draft.described = described.collect::<Result<_>>()?;
        let mut diagnostics = Diagnostics::default();
        let settings = Vec::from_iter(self.settings.iter().map(FormField::setting));
        diagnostics.warn_of_lost_values(&settings);
        for brain in &self.brains {
            diagnostics.warn_of_lost_values(&brain.settings());
        }
        draft.finish(RunsOn::Farm, &mut diagnostics)
    }
}

pub struct DryRun {
    /// The canonical spec, if the game could be read.
    pub game: Option<String>,
    /// The mistakes in the tournament's own settings.
    pub mistakes: Vec<anyhow::Error>,
    /// The result for each of the form's brains. Empty if the game could not be read.
    pub brains: Vec<PackedBrains>,
}
