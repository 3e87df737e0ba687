//! Decides what to start when a submission's command does not name its program, and warns of any
//! guess.

use anyhow::Result;

use super::BrainCollector;
use super::coursework::lacking_packages;
use super::program::PathScope;
use super::recipe::{self, MAKE, Recipe};
use crate::submission::describe::{Description, FILE};
use crate::submission::discover::build_files::{make, script_packages};
use crate::submission::discover::choose_program::ProgramChooser;
use crate::submission::discover::choose_program::harness::Harness;
use crate::submission::files::kinds::Language;
use crate::submission::files::{FileTree, is_installed};
use crate::submission::listed_briefly;

impl BrainCollector<'_> {
    pub(crate) fn chooser(&self, description: &Description) -> ProgramChooser<'_> {
        ProgramChooser {
            files: &self.files,
            game: self.game,
            protocol: self.protocol(description),
            may_run_windows: self.may_run_windows(),
            seeks_referee: self.packs_referee,
        }
    }

    /// Chooses the file that `{file}` stands for, returns its path, and substitutes it in `build`.
    pub(crate) fn choose_file(
        &mut self,
        tree: &mut FileTree,
        build: &mut Option<String>,
        scope: PathScope,
        description: &Description,
    ) -> Result<String> {
        let (command, is_organisers) = (description.command.as_ref(), scope == PathScope::Beside);
        let harness = Harness::read(command, is_organisers, build.as_deref(), &mut self.files)?;
        let choice = (self.chooser(description)).file(tree, build.is_some(), &harness)?;
        self.findings.choose(choice.sentence());
        for path in harness.remove_copies(tree, &choice.path, &self.files)? {
            let warning =
                format!("its copy of {path} differs from yours, which is the one that runs");
            self.findings.warn(warning);
        }
        let file = format!("./{}", choice.path);
        if let Some(build) = build {
            let unquoted = build.replace("\"{file}\"", FILE).replace("'{file}'", FILE);
            *build = unquoted.replace(FILE, &shlex::try_quote(&file)?);
        }
        Ok(file)
    }

    /// Chooses the build and command of a submission that has no command. `build` is the build that
    /// it was given, if any.
    pub(crate) fn choose_start(
        &mut self,
        tree: &mut FileTree,
        build: Option<String>,
        description: &Description,
    ) -> Result<Recipe> {
        let chooser = self.chooser(description);
        let (choice, programs) = (chooser.program(tree), chooser.programs(tree)?);
        let recipe = match build {
            Some(build) => return self.leave_to_build(tree, build, programs),
            None if recipe::is_for_make(tree, choice.as_ref().ok(), &programs) => {
                self.leave_to_build(tree, MAKE.to_owned(), programs)?
            }
            None => {
                let mut choice = choice?;
                let mut recipe = Recipe::usual(tree, &mut self.files, &mut choice)?;
                if let Some(packages) = &self.course.packages
                    && Language::of(&choice.path) == Some(Language::Python)
                {
                    let (_, asked) = script_packages(tree, &self.files, Language::Python)?;
                    recipe.needs = lacking_packages(packages, &asked);
                }
                self.findings.choose(choice.sentence());
                recipe
            }
        };
        if let Some(tool) = recipe.tool().filter(|tool| !is_installed(tool)) {
            let warning = format!("{tool} is not installed here; workers must have it");
            self.diagnostics.warn(warning);
        }
        if let Some(needs) = &recipe.needs {
            self.findings.warn(needs.clone());
        }
        Ok(recipe)
    }

    /// Leaves it to the worker to find the program after `build` has run. `programs` are the
    /// candidates that exist before the build.
    fn leave_to_build(
        &mut self,
        tree: &mut FileTree,
        build: String,
        mut programs: Vec<String>,
    ) -> Result<Recipe> {
        let mut outputs = make::outputs(&build);
        if build == MAKE {
            let makefile = make::text_in(tree, &self.files, "")?;
            outputs = make::outputs(&makefile.unwrap_or_default());
            recipe::remove_stale_builds(tree, |path| outputs.contains(path));
        }
        programs.retain(|path| tree.has(path) && !outputs.contains(path));
        let programs = (programs.len() > 1).then(|| listed_briefly(&programs));
        let sentence =
            programs.map(|it| format!("plays the program that {build:?} leaves; it holds {it}"));
        self.findings.choose(sentence);
        Ok(Recipe::built_by(build))
    }
}
