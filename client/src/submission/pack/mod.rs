//! Packs descriptions into [`Brain`]s and the files that are shipped with them.
//!
//! [`BrainCollector`] gathers the brains, through a file of `sources` for each way of entering
//! them. `folder` packs a folder or an archive, `start_command` and `recipe` decide how it is built
//! and started, and `program` ships the files that a command names.

pub(crate) mod coursework;
mod findings;
mod folder;
mod left_behind;
mod names;
pub(crate) mod one_brain;
mod program;
mod recipe;
pub(crate) mod referee;
pub(crate) mod replacement;
pub(crate) mod sources;
mod start_command;
mod windows;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::brains::executable::Header;
use matchfarm_core::brains::protocols;
use matchfarm_core::coursework::Coursework;
use matchfarm_core::limits::MAX_BRAINS;
use matchfarm_core::referee::Conditions;
use matchfarm_core::rules::game::Game;

use self::findings::Findings;
use self::names::BrainName;
use self::program::Packed;
use super::describe::{Description, PORT};
use super::diagnostics::Diagnostics;
use super::discover::operand;
use super::files::{LocalFiles, SpoolError, installed};
use crate::output;
use crate::settings::{Place, Setting};

/// The most characters that are kept of the reason why a submission cannot run.
const MAX_CAUSE: usize = 1000;

/// Where the games will be played. A missing program is an error on this machine, but only a
/// warning on a farm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunsOn {
    /// Only here. With `exe_runner`, Windows programs can run too.
    ThisMachine { exe_runner: bool },
    /// On a standing coordinator's workers, which may have programs that this machine lacks.
    Farm,
}

impl RunsOn {
    /// This machine, without checking in advance whether it can run Windows programs.
    pub const HERE: Self = Self::ThisMachine { exe_runner: true };
}

/// Collects the brains of a tournament, and their files.
pub(crate) struct BrainCollector<'a> {
    game: &'a dyn Game,
    conditions: &'a Conditions,
    has_openings: bool,
    runs_on: RunsOn,
    /// The platforms of a farm's connected workers. Empty if they are not known.
    pub platforms: &'a [String],
    /// The course's packages, and the harnesses that have been read so far.
    pub course: Coursework,
    files: LocalFiles,
    /// The program that is being packed is a referee, and no brain.
    packs_referee: bool,
    entrants: Vec<CollectedBrain>,
    /// The capacity of each TCP address so far. An address with a capacity of 1 cannot be entered
    /// twice.
    capacities: HashMap<String, u32>,
    diagnostics: &'a mut Diagnostics,
    /// What has been found out about the brain that is being packed.
    findings: Findings,
}

struct CollectedBrain {
    name: BrainName,
    brain: Brain,
    place: Place,
    findings: Findings,
}

/// Reports an error as the user's mistake at `place`, unless it is this machine's fault.
fn refusal(error: anyhow::Error, place: &Place) -> anyhow::Error {
    match error.is::<SpoolError>() {
        true => error,
        false => place.error(format!("{error:#}")),
    }
}

impl Description {
    fn name_or(&self, default: impl FnOnce() -> BrainName) -> BrainName {
        self.name.clone().map_or_else(default, BrainName::Given)
    }
}

impl<'a> BrainCollector<'a> {
    pub(crate) fn new(
        game: &'a dyn Game,
        conditions: &'a Conditions,
        has_openings: bool,
        runs_on: RunsOn,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            game,
            conditions,
            has_openings,
            runs_on,
            platforms: &[],
            course: Coursework::default(),
            files: LocalFiles::default(),
            packs_referee: false,
            entrants: Vec::new(),
            capacities: HashMap::new(),
            diagnostics,
            findings: Findings::default(),
        }
    }

    /// Keeps the referee's own file or folder out of every folder of brains.
    pub(crate) fn keep_out_referee(&mut self, referee: &LocalFiles) {
        self.files.referee.clone_from(&referee.referee);
    }

    /// How many brains there are so far.
    pub(crate) fn count(&self) -> usize {
        self.entrants.len()
    }

    /// Whether workers are connected, and none of them runs binaries for `platform`.
    fn lacks(&self, platform: &str) -> bool {
        !self.platforms.is_empty() && !self.platforms.iter().any(|it| it == platform)
    }

    fn may_run_windows(&self) -> bool {
        match self.runs_on {
            RunsOn::ThisMachine { exe_runner } => exe_runner,
            RunsOn::Farm => !Header::Windows.platform().is_some_and(|it| self.lacks(&it)),
        }
    }

    fn make_room(&self, more: usize, place: &Place) -> Result<()> {
        match self.entrants.len() + more {
            ..=MAX_BRAINS => Ok(()),
            count => Err(place.error(format!(
                "this makes {count} brains, and a tournament has at most {MAX_BRAINS}"
            ))),
        }
    }

    /// Adds the brains of one `[[brain]]` table or `BRAIN`, which was written at `place`.
    pub(crate) fn add(&mut self, description: &Description, place: &Place) -> Result<()> {
        self.make_room(1, place)?;
        if let Some(spec) = &description.builtin {
            let name = description.name_or(|| BrainName::default(spec, []));
            let mut brain = Brain::new(name.short(), Source::Builtin(spec.clone()));
            brain.time = description.time;
            brain.threads = description.threads.unwrap_or(1);
            brain.requires.clone_from(&description.requires);
            self.enter(name, brain, place)
        } else if let Some(addresses) = &description.address {
            self.add_addresses(addresses, description, place)
        } else if let Some(upload) = &description.upload {
            self.add_upload(upload, description, place)
        } else if let Some(git) = &description.git {
            self.add_commit(git, description.clone(), place)
        } else if let Some(directory) = &description.directory {
            self.warn_of_installed_namesake(directory)?;
            let harness = self.add_harness(description, place)?;
            self.add_directory(directory, description, harness.as_ref())
        } else if let Some(folder) = &description.folder {
            self.warn_of_installed_namesake(folder)?;
            match self.add_harness(description, place)? {
                Some(harness) => self.add_under(folder, &harness, description.clone()),
                None => self.add_whole(&folder.path()?, description.clone(), place),
            }
        } else if let Some(command) = &description.command {
            self.add_command(command, description, place)
        } else {
            Err(place.error("nothing says what is to play"))
        }
    }

    /// Warns if a folder that is named as a `BRAIN` hides an installed program of the same name.
    fn warn_of_installed_namesake(&mut self, folder: &Setting) -> Result<()> {
        let name = folder.text()?;
        if folder.key == operand::KEY
            && let Some(program) = installed(name)
        {
            self.diagnostics.warn(format!(
                "{name} means the folder here, not {}; give that path for the installed program",
                program.display()
            ));
        }
        Ok(())
    }

    /// Adds a folder or archive that the organiser named. Unlike with a student's submission, any
    /// problem in it is an error.
    fn add_whole(
        &mut self,
        path: &Path,
        mut description: Description,
        place: &Place,
    ) -> Result<()> {
        let packed = (self.pack_path(path, &mut description))
            .with_context(|| path.display().to_string())
            .map_err(|error| refusal(error, place))?;
        let name = description.name_or(|| BrainName::of_path(path));
        let brain = self.brain(&name, packed, &description);
        self.enter(name, brain, place)
    }

    /// Adds a student's submission. One that could not be packed is entered as a broken brain with
    /// the cause, so that it does not stop the tournament.
    fn add_submission(
        &mut self,
        name: BrainName,
        packed: Result<Packed>,
        description: &Description,
        shared: &Description,
        place: &Place,
    ) -> Result<()> {
        let broken = |cause: String| Packed {
            source: Source::Broken(output::safe_line(&cause).chars().take(MAX_CAUSE).collect()),
            options: Vec::new(),
        };
        let packed = match packed {
            Err(error) if error.is::<SpoolError>() => return Err(error),
            packed => packed.unwrap_or_else(|error| broken(format!("{error:#}"))),
        };
        let mut brain = self.brain(&name, packed, description);
        if brain.protocol != self.protocol(shared)
            && shared.harness.is_none()
            && let Err(cause) = self.admit(&brain)
        {
            brain = self.brain(&name, broken(cause), shared);
        }
        self.enter(name, brain, place)
    }

    fn protocol(&self, description: &Description) -> ProtocolKind {
        let listens = description.address.is_some()
            || (description.command.as_ref()).is_some_and(|command| command.mentions(PORT));
        description.protocol.unwrap_or_else(|| match listens {
            true => ProtocolKind::Native,
            false => protocols::usual(self.game),
        })
    }

    fn brain(&self, name: &BrainName, packed: Packed, description: &Description) -> Brain {
        // The `Threads` of a brain that runs elsewhere take none of the worker's cores.
        let threads = match packed.source {
            Source::Program(_) => description.threads.or(description.threads_option()),
            _ => description.threads,
        };
        Brain {
            name: name.short().to_owned(),
            source: packed.source,
            protocol: self.protocol(description),
            options: packed.options,
            time: description.time,
            threads: threads.unwrap_or(1),
            requires: description.requires.clone(),
            restart: description.restart,
            line_ending: description.line_ending,
        }
    }

    fn admit(&self, brain: &Brain) -> Result<(), String> {
        protocols::admit(brain, self.game, self.conditions, self.has_openings)
    }

    fn enter(&mut self, name: BrainName, brain: Brain, place: &Place) -> Result<()> {
        self.admit(&brain).map_err(|why| place.error(why))?;
        let mut findings = std::mem::take(&mut self.findings);
        if let Source::Broken(_) = brain.source {
            findings.forget_program();
        }
        self.entrants.push(CollectedBrain {
            name,
            brain,
            place: place.clone(),
            findings,
        });
        Ok(())
    }

    /// Says what became of a referee that lies among the brains.
    fn report_referee(&mut self) {
        let Some(referee) = &self.files.referee else {
            return;
        };
        let shown = referee.display();
        if self.files.has_left_out_referee {
            self.diagnostics.note(format!(
                "{shown} is the referee, so it is no brain and no brain is shipped it"
            ));
        }
        let paths = (self.entrants.iter()).filter_map(|it| it.findings.origin.path.as_ref());
        let mut paths = paths.filter_map(|path| Path::new(path).canonicalize().ok());
        if referee.is_dir() && paths.any(|path| path.starts_with(referee)) {
            self.diagnostics.warn(format!(
                "the referee's folder {shown} holds brains too, so each change to them makes \
                 another game with its own ratings; give the referee a folder of its own"
            ));
        }
    }

    /// Makes the names unique, and reports the warnings about each brain.
    pub(crate) fn finish(mut self) -> Result<(Vec<Brain>, LocalFiles)> {
        let wanted: Vec<&BrainName> = self.entrants.iter().map(|entrant| &entrant.name).collect();
        let names = names::make_unique(&wanted).map_err(|index| {
            let CollectedBrain { name, place, .. } = &self.entrants[index];
            place.error(format!("two brains are named {:?}", name.short()))
        })?;
        self.report_referee();
        self.report_uncommitted();
        let (mut brains, mut findings) = (Vec::new(), Vec::new());
        for (mut entrant, name) in self.entrants.into_iter().zip(names) {
            entrant.brain.name = name;
            self.course.supply(&mut entrant.brain);
            brains.push(entrant.brain);
            findings.push(entrant.findings);
        }
        self.files.origins = findings::report(&brains, findings, self.diagnostics);
        let files = brains
            .iter()
            .flat_map(Brain::files)
            .chain(self.course.files());
        let digests: HashSet<&str> = files.map(|file| file.digest.as_str()).collect();
        self.files.retain(|digest| digests.contains(digest));
        Ok((brains, self.files))
    }
}
