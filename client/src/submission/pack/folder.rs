//! Packs a brain that comes with all its files: a folder, an archive, or one entry of a directory.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::BrainCollector;
use super::findings::path_text;
use super::program::{Packed, Packer, PathScope};
use super::recipe::{MAKE, Recipe, has_makefile};
use crate::settings::Place;
use crate::submission::describe::{Command, Description, FILE, brain_toml};
use crate::submission::files::archive::UnpackLimits;
use crate::submission::files::kinds::{self, OWN_SETTINGS};
use crate::submission::files::{FileTree, Owner, inner_path, notebook, repair};

impl BrainCollector<'_> {
    /// Packs the organiser's own folder, archive or source file.
    pub(crate) fn pack_path(
        &mut self,
        path: &Path,
        description: &mut Description,
    ) -> Result<Packed> {
        self.findings.origin.path = path_text(path);
        if !path.is_dir() {
            let tree = FileTree::of_named_file(path, &mut self.files)?;
            self.findings.origin.folder = path.parent().and_then(path_text);
            return self.pack_entry(tree, path, description);
        }
        self.findings.origin.folder = path_text(path);
        let tree = FileTree::of_folder(path, Owner::Organiser, &mut self.files)?;
        if description.command.is_none() {
            return self.pack_entry(tree, path, description);
        }
        self.note_left_out(&tree, path);
        let place = Place::new(OWN_SETTINGS, path);
        self.pack_tree(tree, Some(path.to_owned()), &place, description)
    }

    /// Repairs and packs the files that were read from `path`. Their `brain.toml` is merged into
    /// `description`.
    pub(crate) fn pack_entry(
        &mut self,
        tree: FileTree,
        path: &Path,
        description: &mut Description,
    ) -> Result<Packed> {
        let is_named = |folder: &str| description.mentions(&format!("{folder}/"));
        let tree = repair::tidy(tree, UnpackLimits::ORGANISER, is_named, &mut self.files)?;
        self.note_left_out(&tree, path);
        self.pack_tree(tree, None, &Place::new(OWN_SETTINGS, path), description)
    }

    pub(crate) fn note_left_out(&mut self, tree: &FileTree, path: &Path) {
        if !tree.left_out.is_empty() {
            self.diagnostics.note(format!(
                "{}: left out links that lead to none of its files: {}",
                path.display(),
                tree.left_out[..tree.left_out.len().min(5)].join(", ")
            ));
        }
    }

    /// Decides on the build and the command, and packs the files. `place` names the submission's
    /// `brain.toml` in errors.
    pub(crate) fn pack_tree(
        &mut self,
        mut tree: FileTree,
        source_folder: Option<PathBuf>,
        place: &Place,
        description: &mut Description,
    ) -> Result<Packed> {
        let own = brain_toml::merge(&tree, place, description, &self.files)?;
        (own.warnings.into_iter()).for_each(|it| self.findings.warn(it));
        let description = &*description;
        self.open_notebooks(&mut tree, description)?;
        let scope = match (&description.command, &source_folder) {
            _ if own.command => PathScope::Entrant,
            (Some(command), _) if command.mentions(FILE) => PathScope::Beside,
            (_, Some(_)) => PathScope::Folder,
            _ => PathScope::Submission,
        };
        let is_in_class = description.directory.is_some();

        let mut build = description.build.as_ref().map(|(build, _)| build.clone());
        let command = description.command.as_ref();
        if is_in_class && !own.build {
            let nothing_to_make = build.as_deref() == Some(MAKE) && !has_makefile(&tree);
            let is_ready = match command {
                Some(command) if nothing_to_make && command.mentions(FILE) => true,
                Some(command) => (own.command || nothing_to_make) && is_complete(command, &tree),
                None => nothing_to_make,
            };
            build = build.filter(|_| !is_ready);
        }
        let is_unbuilt = |command: &Command| {
            let program = inner_path(&command.program).filter(|_| command.program.contains('/'));
            scope != PathScope::Beside && program.is_some_and(|path| !tree.has(&path))
        };
        if source_folder.is_none() && has_makefile(&tree) && command.is_some_and(is_unbuilt) {
            build.get_or_insert_with(|| MAKE.to_owned());
        }
        ensure!(!tree.is_empty(), "it holds no files");

        let (mut file, mut words) = (String::new(), Vec::new());
        let has_file = |text: &String| text.contains(FILE);
        if command.is_some_and(|it| it.mentions(FILE)) || build.as_ref().is_some_and(has_file) {
            file = self.choose_file(&mut tree, &mut build, scope, description)?;
        } else if command.is_none() {
            Recipe {
                build,
                command: words,
                ..
            } = self.choose_start(&mut tree, build, description)?;
        }
        if let Some(command) = command.filter(|_| is_in_class && scope == PathScope::Submission) {
            self.warn_of_own_copy(command, &tree)?;
        }
        let mut packer = Packer {
            collector: self,
            tree,
            source_folder,
            build,
        };
        if let Some(command) = command {
            words = packer.command(command, scope, &file)?;
            if is_in_class && scope == PathScope::Beside {
                packer.record_harness(command, &words)?;
            }
        }
        packer.supply_windows_calls(&words)?;
        packer.finish(words, description)
    }

    /// Makes source files of the notebooks, unless they are only reports beside a program.
    fn open_notebooks(&mut self, tree: &mut FileTree, description: &Description) -> Result<()> {
        if tree
            .paths()
            .any(|path| kinds::has_suffix(path, notebook::SUFFIX))
        {
            let has_program = !self.chooser(description).programs(tree)?.is_empty();
            let has_file = description.mentions(FILE) && tree.has_language(|_| true);
            if !has_program && !has_file && description.build.is_none() {
                notebook::convert(tree, &mut self.files)?;
            }
        }
        Ok(())
    }

    /// Warns if a directory's command runs a student's file that differs from the organiser's file
    /// of that name. The organiser may have meant it as a harness, but that takes `{file}` in the
    /// command.
    fn warn_of_own_copy(&mut self, command: &Command, tree: &FileTree) -> Result<()> {
        let name = command.subject();
        let organisers = command.place.resolve(name);
        if let Some(own) = inner_path(name).and_then(|path| tree.get(&path))
            && kinds::is_source(name)
            && organisers.is_file()
            && self.files.add_file(&organisers)?.digest != own.digest
        {
            self.findings.warn(format!(
                "runs its own {name}, which differs from yours; a command with {FILE} runs yours"
            ));
        }
        Ok(())
    }
}

impl Packer<'_, '_> {
    /// Records the harness, so that `matchfarm replace` can run another file under it. `words` is
    /// `command` as it is shipped.
    fn record_harness(&mut self, command: &Command, words: &[String]) -> Result<()> {
        // An interpreter may have been put before the first word.
        let (added, words) = words.split_at(words.len() - command.words().count());
        let added = added.iter().filter(|_| !command.program.contains(FILE));
        let words = command.words().zip(words);
        let words = words.map(|(typed, shipped)| match typed.contains(FILE) {
            true => typed,
            false => shipped,
        });
        let origin = &mut self.collector.findings.origin;
        origin.harness_command = Some(shlex::try_join(added.map(String::as_str).chain(words))?);
        origin.harness_files = self.tree.named_files();
        Ok(())
    }
}

/// Whether the file that a command runs is there without any build.
fn is_complete(command: &Command, tree: &FileTree) -> bool {
    inner_path(command.subject()).is_some_and(|path| tree.get(&path).is_some())
}
