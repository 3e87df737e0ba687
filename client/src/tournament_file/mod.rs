//! Reads a tournament file, flags or a form into a checked [`Tournament`] with its files.

pub(crate) mod book;
mod brain_flag;
mod draft;
mod flags;
mod foreign;
pub mod form;
mod game;
pub(crate) mod genfens;
mod ineffective;
mod keys;
mod openings;
mod operands;
mod resources;
mod scaled_clocks;
mod searches;
mod self_play;
#[cfg(test)]
mod tests;
mod tuning;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use matchfarm_core::extras::Extras;
use matchfarm_core::input::units::size_text;
use matchfarm_core::limits::MAX_NAME;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1::Origin;

pub(crate) use self::draft::EXACT_SEEDS;
use self::draft::TournamentDraft;
#[doc(hidden)]
pub use self::draft::random_seed;
use self::flags::Overrides;
use self::operands::{Operand, Operands};
pub use crate::compat::Submission;
use crate::error::{bad_input, why_missing};
use crate::output::safe_line;
use crate::settings::{Place, Setting, lost_values, read_document};
use crate::submission::{
    Diagnostics, LocalFiles, RunsOn, check_quoting, current_folder, typed_brain,
};

const MAX_FILE: u64 = 16 << 20;

#[derive(Debug, Clone, clap::Args)]
pub struct TournamentArgs {
    #[command(flatten)]
    operands: Operands,
    /// Write every line to and from the brains, with its time, to files in this folder
    #[arg(long, value_name = "DIR")]
    pub log_dialogue: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    #[arg(skip)]
    is_tune: bool,
}

/// A tournament that is ready to be sent to a coordinator.
#[derive(Debug)]
pub struct PackedTournament {
    pub tournament: Tournament,
    pub files: LocalFiles,
}

/// A [`PackedTournament`], with the origin of its files and the warnings about it.
#[doc(hidden)]
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    pub packed: PackedTournament,
    pub extras: Extras,
    pub origin: Origin,
    /// `extras.repeat` was set, unasked, because an engine plays itself.
    pub is_self_play: bool,
}

impl TournamentArgs {
    /// Makes `spsa` the default format, and refuses any other.
    #[doc(hidden)]
    pub fn require_tune(&mut self) {
        self.is_tune = true;
    }

    /// Makes every check that needs no coordinator. Notes and warnings go to standard error.
    /// `platforms` are those of a farm's connected workers, if it has any.
    pub fn load(&self, runs_on: RunsOn, platforms: Vec<String>) -> Result<PackedTournament> {
        Ok(self.load_with_origin(runs_on, platforms)?.packed)
    }

    #[doc(hidden)]
    pub fn load_with_origin(&self, runs_on: RunsOn, platforms: Vec<String>) -> Result<Loaded> {
        let folder = current_folder()?;
        Diagnostics::printed(|diagnostics| self.load_in(&folder, runs_on, platforms, diagnostics))
    }

    fn load_in(
        &self,
        folder: &Path,
        runs_on: RunsOn,
        platforms: Vec<String>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Loaded> {
        let command_line = Place::new("the command line", folder);
        let is_file = |it: &&Operand| it.plain().is_some_and(|it| self.is_file(it, &command_line));
        let (files, brains): (Vec<&Operand>, Vec<&Operand>) =
            self.operands.0.iter().partition(is_file);
        let files: Vec<&str> = files.into_iter().filter_map(Operand::plain).collect();
        let mut draft = match files[..] {
            [] => TournamentDraft::new(String::new(), command_line),
            [file] => read_file(file, &command_line.resolve(file), diagnostics)?,
            [first, second, ..] => {
                return Err(command_line.error(format!(
                    "{first} and {second} are both tournament files; give one"
                )));
            }
        };
        let flags = self.overrides.settings(folder);
        flags.iter().try_for_each(|flag| draft.set(flag))?;
        flags::repeated(&flags).for_each(|warning| diagnostics.warn(warning));
        for pair in brains.windows(2) {
            if let (Some(first), Some(second)) = (pair[0].plain(), pair[1].plain()) {
                check_quoting(first, second)?;
            }
        }
        for brain in brains {
            draft.brains.push(self.brain(brain, folder)?);
        }
        draft.tournament.conditions.log_dialogue = self.log_dialogue.is_some();
        draft.platforms = platforms;
        draft.tuning.is_required = self.is_tune;
        draft.finish(runs_on, diagnostics)
    }

    fn brain(&self, operand: &Operand, folder: &Path) -> Result<Setting> {
        let brain = match operand {
            Operand::Described(words) => return brain_flag::table(words, folder),
            Operand::Plain(brain) => brain,
        };
        match (brain.as_str(), self.overrides.bare_boolean()) {
            ("true" | "false", Some(key)) => Err(bad_input(format!(
                "write --{key}={brain}, with an equals sign"
            ))),
            _ => Ok(typed_brain(brain, folder)),
        }
    }

    /// Whether an operand is the tournament file. `./bot --config bot.toml` is a brain.
    fn is_file(&self, operand: &str, place: &Place) -> bool {
        let path = place.resolve(operand);
        let is_toml = operand.to_lowercase().ends_with(".toml");
        let has_game = self.overrides.0.iter().any(|(key, _)| *key == "game");
        match self.operands.0.len() {
            // A single file cannot be enough brains, so it is the tournament file whatever its
            // name.
            1 if path.exists() => !path.is_dir() && (is_toml || !has_game),
            1 => is_toml || !has_game,
            _ => is_toml && (path.is_file() || !operand.contains(' ')),
        }
    }
}

/// Checks the `BRAIN` and the `--option` values of a command that runs one brain. Returns a warning
/// for each option that is given twice.
#[doc(hidden)]
pub fn review_one_brain(brain: &str, options: &[String]) -> Result<Vec<String>> {
    let folder = current_folder()?;
    foreign::check_brain(&typed_brain(brain, &folder))?;
    let place = Place::new("--option", &folder);
    let option = |text: &String| Setting::untyped("options", text, place.clone());
    let lost = lost_values(&options.iter().map(option).collect::<Vec<_>>());
    let warnings = lost.into_iter().map(|lost| lost.warning + "; give it once");
    Ok(warnings.collect())
}

/// Refuses a file of more than `most` bytes without reading it all. `what` names its kind.
fn read_limited(path: &Path, most: u64, what: &str, place: &Place) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| place.error(error))? as u64 > most {
        return Err(place.error(format!("{what} has at most {}", size_text(most))));
    }
    Ok(bytes)
}

fn read_file(typed: &str, path: &Path, diagnostics: &mut Diagnostics) -> Result<TournamentDraft> {
    if !path.exists() {
        return Err(bad_input(safe_line(&why_missing(path, typed))));
    }
    let place = Place::new(typed, path.parent().unwrap_or(path));
    let bytes = read_limited(path, MAX_FILE, "a tournament file", &place)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name: String = safe_line(&stem).chars().take(MAX_NAME).collect();
    let mut draft = TournamentDraft::new(name.trim().to_owned(), place.clone());
    let read = read_document(&bytes, &place).and_then(|settings| {
        settings.iter().try_for_each(|setting| draft.set(setting))?;
        Ok(settings)
    });
    let settings = read.or_else(|error| foreign::check(path, &bytes, &place).and(Err(error)))?;
    diagnostics.warn_of_lost_values(&settings);
    Ok(draft)
}
