//! Assignments: students' files under the organiser's harness, with the course's packages.
//!
//! `harness` reads the harness, `work` prepares a student's files for it, and core joins the two.

mod harness;
pub(crate) mod requirements;
mod work;

use std::path::Path;

use anyhow::Result;
use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::coursework::{Coursework, Harness, Packages, package_name};
use matchfarm_core::referee::Conditions;
use matchfarm_core::rules::game::Game;

use super::findings::path_text;
use super::names::BrainName;
use super::one_brain::{one_brain_with, only_brain};
use super::program::Packed;
use super::{BrainCollector, RunsOn, refusal};
use crate::os;
use crate::settings::{Place, Setting};
use crate::submission::describe::Description;
use crate::submission::diagnostics::Diagnostics;
use crate::submission::discover::class::listing;
use crate::submission::discover::module;
use crate::submission::discover::operand::{current_folder, typed_brain};
use crate::submission::files::archive::UnpackLimits;
use crate::submission::files::{FileTree, LocalFiles, Owner, notebook, repair};
use crate::submission::listed_briefly;

impl BrainCollector<'_> {
    /// Packs a student's tidied files under `harness`.
    pub(crate) fn pack_under(
        &mut self,
        tree: FileTree,
        harness: &Harness,
        description: &mut Description,
    ) -> Result<Packed> {
        let mut brain = Brain::new("", Source::Program(self.own_work(tree, harness)?));
        harness.wrap(&mut brain);
        description.protocol = Some(harness.protocol);
        Ok(Packed {
            source: brain.source,
            options: description.plain_options(),
        })
    }

    fn open_work(&mut self, path: &Path) -> Result<FileTree> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let tree = match path.is_file() {
            true => FileTree::of_file(&name, self.files.add_file(path)?),
            false => FileTree::of_folder(path, Owner::Entrant, &mut self.files)?,
        };
        repair::tidy(tree, UnpackLimits::ORGANISER, |_| false, &mut self.files)
    }

    /// Adds one file, folder or archive as a brain under `harness`.
    pub(crate) fn add_under(
        &mut self,
        work: &Setting,
        harness: &Harness,
        mut description: Description,
    ) -> Result<()> {
        let path = work.path()?;
        self.findings.origin.path = path_text(&path);
        let packed = (self.open_work(&path))
            .and_then(|tree| self.pack_under(tree, harness, &mut description))
            .map_err(|error| refusal(error, &work.place))?;
        let name = description.name_or(|| BrainName::of_path(&path));
        let brain = self.brain(&name, packed, &description);
        self.enter(name, brain, &work.place)
    }

    /// The first of `harnesses` for which the path holds work. A whole program is work for none.
    fn harness_for<'a>(&mut self, path: &Path, harnesses: &[&'a Harness]) -> Option<&'a Harness> {
        let mut tree = self.open_work(path).ok()?;
        notebook::convert(&mut tree, &mut self.files).ok()?;
        let fits = |it: &&Harness| module::is_called(&tree, &self.files, it).unwrap_or(false);
        harnesses.iter().copied().find(fits)
    }
}

/// The flags with which a command runs one brain as an assignment would.
#[doc(hidden)]
#[derive(Debug, Clone, Default, clap::Args)]
pub struct CourseFlags {
    /// The organiser's file or folder that runs the brain's file
    #[arg(long, value_name = "PATH")]
    harness: Option<String>,
    /// The name under which the harness finds the brain's file [default: player]
    #[arg(long, value_name = "NAME", requires = "harness")]
    module: Option<String>,
    /// A pip requirements file, whose packages the brain may import
    #[arg(long, value_name = "FILE")]
    requirements: Option<String>,
}

impl CourseFlags {
    /// Packs a `BRAIN` that will run on this machine.
    pub fn one_brain(
        &self,
        text: &str,
        game: &dyn Game,
        protocol: Option<ProtocolKind>,
        options: &[String],
    ) -> Result<(Brain, LocalFiles)> {
        let folder = current_folder()?;
        let flag = |key: &str, text: &Option<String>| {
            let place = Place::new(&format!("--{key}"), &folder);
            text.as_ref().map(|text| Setting::untyped(key, text, place))
        };
        let (mut wheels, mut course) = (LocalFiles::default(), Coursework::default());
        let mut draft = requirements::Requirements::default();
        draft
            .wanted
            .extend(flag("requirements", &self.requirements));
        course.packages =
            Diagnostics::printed(|it| draft.fetch(RunsOn::HERE, &[], &mut wheels, it))?;
        let defaults = Description {
            protocol,
            harness: flag("harness", &self.harness),
            module: flag("module", &self.module),
            ..Description::default()
        };
        let (brain, mut files) =
            one_brain_with(RunsOn::HERE, text, game, defaults, options, &course)?;
        files.absorb(&wheels);
        Ok((brain, files))
    }
}

/// Packs a `BRAIN` that joins a stored tournament under one of its harnesses. `None` if it is not a
/// student's work for any of them. `old` is the brain that it replaces.
#[doc(hidden)]
pub fn under_stored_harness(
    runs_on: RunsOn,
    text: &str,
    game: &dyn Game,
    course: &Coursework,
    old: Option<&Brain>,
) -> Result<Option<(Brain, LocalFiles)>> {
    let typed = typed_brain(text, &current_folder()?);
    let path = typed.place.resolve(text);
    let is_binary = listing::kind_of_file(&path).is_some_and(|it| it.is_binary());
    if course.harnesses.is_empty() || !path.exists() || os::is_system_path(text) || is_binary {
        return Ok(None);
    }
    let own = old.and_then(|old| course.harness_of(old));
    let all = own
        .into_iter()
        .chain(course.for_entrants())
        .chain(&course.harnesses);
    let conditions = Conditions::new(game.spec());
    let unheard = &mut Diagnostics::default();
    let mut trial = BrainCollector::new(game, &conditions, false, runs_on, unheard);
    let Some(harness) = trial.harness_for(&path, &Vec::from_iter(all)).or(own) else {
        return Ok(None);
    };
    let packed = only_brain(runs_on, game, &typed, |collector| {
        collector.course.packages.clone_from(&course.packages);
        collector.add_under(&typed, harness, Description::default())
    });
    packed.map(Some)
}

/// The warning for a student whose `requirements.txt` asks for more than the course has.
pub(super) fn lacking_packages(packages: &Packages, asked: &[String]) -> Option<String> {
    let names = packages.names();
    let lacks = |it: &&String| !names.contains(&package_name(it));
    let lacking = Vec::from_iter(asked.iter().filter(lacks));
    let [lacking_text, has] =
        [lacking.clone(), Vec::from_iter(&names)].map(|names| listed_briefly(&names));
    (!lacking.is_empty()).then(|| {
        format!(
            "its requirements.txt asks for {lacking_text}, which the course's packages lack \
             (they are {has}); nothing else is downloaded"
        )
    })
}
