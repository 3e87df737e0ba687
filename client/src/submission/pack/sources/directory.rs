//! Adds a class: one brain for each program, sub-folder or archive in a directory.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use matchfarm_core::coursework::Harness;
use matchfarm_proto::v1::{Author, BrainOrigin};

use crate::settings::Setting;
use crate::submission::describe::{Description, FILE};
use crate::submission::discover::class::authors::{StudentSubmission, group_by_author};
use crate::submission::discover::class::course_site::CourseSite;
use crate::submission::discover::class::listing::{self, DirectoryEntry, EntryKind};
use crate::submission::discover::class::resubmissions::open_parts;
use crate::submission::discover::class::{gradescope, one_or_many};
use crate::submission::discover::neighbours::Neighbours;
use crate::submission::discover::operand;
use crate::submission::files::archive::UnpackLimits;
use crate::submission::files::{FileTree, Owner, SpoolError, inner_path, kinds, repair};
use crate::submission::listed_briefly;
use crate::submission::pack::findings::path_text;
use crate::submission::pack::names::BrainName;
use crate::submission::pack::program::{Packer, PathScope};
use crate::submission::pack::{BrainCollector, refusal};

const ONE_BRAIN: &str = "to play the folder as one brain, name it with folder = \"…\" in a \
                         [[brain]], or put a brain.toml in it";

impl BrainCollector<'_> {
    pub(crate) fn add_directory(
        &mut self,
        setting: &Setting,
        shared: &Description,
        harness: Option<&Harness>,
    ) -> Result<()> {
        let (directory, shown) = (setting.path()?, Path::new(setting.text()?));
        let entries = listing::list(&directory, &mut self.files);
        let mut entries = entries.map_err(|error| refusal(error, &setting.place))?;
        match harness {
            Some(harness) => {
                let own = harness.source.as_ref().map(Path::new);
                entries.retain(|entry| own != Some(&directory.join(&entry.name)));
            }
            None => self.check_shared_program(shared)?,
        }
        let is_site = CourseSite::of(entries.iter().map(|entry| &*entry.name)).is_some();
        let authors = self.read_authors(&entries, shown)?;
        // Every submission gets the harness's files.
        let is_supplied =
            |name: &str| harness.is_some_and(|it| it.hides(name) || it.module == name);
        let others = entries.iter().filter(|entry| !is_supplied(&entry.name));
        let neighbours = Neighbours::new(others.map(|entry| match entry.kind {
            EntryKind::Folder => format!("{}/", entry.name),
            _ => entry.name.clone(),
        }))?;
        let (submissions, ignored) = group_by_author(entries, &authors, shared.mentions(FILE));

        let folder = directory.file_name().unwrap_or_default().to_string_lossy();
        let name_of = |work: &StudentSubmission| {
            let (short, full) = (&work.name, &work.full_name);
            match &shared.name {
                Some(given) => {
                    BrainName::default(&format!("{given}/{short}"), [format!("{given}/{full}")])
                }
                None => BrainName::default(short, [format!("{folder}/{short}"), full.clone()]),
            }
        };
        if setting.key == operand::KEY && !is_site && self.is_one_brain(&directory, shared)? {
            let name = match &submissions[..] {
                [only] if !only.parts[0].path.is_empty() => name_of(only),
                _ => BrainName::of_path(&directory),
            };
            return self.add_as_one_brain(setting, name, shared);
        }
        self.report_ignored(shown, &ignored, &submissions);
        if submissions.is_empty() {
            return Err(setting.error(format!("{} holds no brains", directory.display())));
        }
        self.make_room(submissions.len(), &setting.place)?;

        let own_start = Some(shared).filter(|_| harness.is_none());
        let command = own_start.and_then(|it| it.command.as_ref());
        let class = BrainOrigin {
            directory: path_text(&directory),
            folder: path_text(&command.map_or(&setting.place, |it| &it.place).folder),
            directory_command: command.map(|it| shlex::try_join(it.words())).transpose()?,
            harness_build: own_start.and_then(|it| Some(it.build.clone()?.0)),
            ..BrainOrigin::default()
        };
        for work in submissions {
            let (name, path) = (name_of(&work), directory.join(&work.full_name));
            let own = directory.join(&work.parts[0].entry.name);
            self.findings.origin = BrainOrigin {
                path: path_text(if own.exists() { &own } else { &directory }),
                authors: work.authors.clone(),
                ..class.clone()
            };
            let mut description = shared.clone();
            let packed = (self.warn_of_neighbours(&work, &neighbours, shared))
                .and_then(|()| open_parts(work.parts, shared, &mut self.files))
                .and_then(|(tree, warnings)| {
                    warnings.into_iter().for_each(|it| self.findings.warn(it));
                    let Some(harness) = harness else {
                        return self.pack_entry(tree, &path, &mut description);
                    };
                    let tree =
                        repair::tidy(tree, UnpackLimits::ORGANISER, |_| false, &mut self.files)?;
                    self.note_left_out(&tree, &path);
                    self.pack_under(tree, harness, &mut description)
                });
            self.add_submission(name, packed, &description, shared, &setting.place)?;
        }
        Ok(())
    }

    fn is_one_brain(&mut self, folder: &Path, shared: &Description) -> Result<bool> {
        if !folder.is_dir() {
            return Ok(false);
        }
        match FileTree::of_folder(folder, Owner::Entrant, &mut self.files) {
            Ok(tree) => one_or_many::is_one_brain(&tree, &self.chooser(shared)),
            Err(error) if error.is::<SpoolError>() => Err(error),
            // The folder may exceed the limits for one brain, as a class often does.
            Err(_) => Ok(false),
        }
    }

    fn add_as_one_brain(
        &mut self,
        setting: &Setting,
        name: BrainName,
        shared: &Description,
    ) -> Result<()> {
        self.diagnostics.note(format!(
            "{} holds one program, and plays as one brain with all its files; \
             directory = \"…\" in a [[brain]] makes a brain of each entry",
            setting.text()?
        ));
        let mut description = Description {
            directory: None,
            folder: Some(setting.clone()),
            ..shared.clone()
        };
        let packed = self.pack_path(&setting.path()?, &mut description);
        self.add_submission(name, packed, &description, shared, &setting.place)
    }

    /// The students' names from Gradescope's metadata, by folder. Empty for any other directory.
    fn read_authors(
        &mut self,
        entries: &[DirectoryEntry],
        shown: &Path,
    ) -> Result<HashMap<String, Vec<Author>>> {
        let metadata = entries.iter().find(|it| it.name == gradescope::METADATA);
        let stored = metadata.map(|it| it.stored(&mut self.files)).transpose()?;
        let Some(stored) = stored.flatten() else {
            return Ok(HashMap::new());
        };
        let authors = gradescope::authors(self.files.reader(&stored)?);
        Ok(authors.unwrap_or_else(|error| {
            let path = shown.join(gradescope::METADATA);
            self.diagnostics.warn(format!(
                "cannot read {}, so the brains are named after their folders: {error}",
                path.display()
            ));
            HashMap::new()
        }))
    }

    fn report_ignored(
        &mut self,
        shown: &Path,
        ignored: &[String],
        submissions: &[StudentSubmission],
    ) {
        for name in ignored.iter().filter(|it| *it != gradescope::METADATA) {
            let path = shown.join(name);
            let note = format!("passing over {}, which is not a brain", path.display());
            self.diagnostics.note(note);
        }
        let mut parts = submissions.iter().flat_map(|work| &work.parts);
        let has_binary = parts.any(|part| part.entry.kind.is_binary());
        let data = Vec::from_iter(ignored.iter().filter(|it| kinds::is_engine_data(it)));
        if has_binary && !data.is_empty() {
            self.diagnostics.warn(format!(
                "each program in {} is a brain, and plays without {}; {ONE_BRAIN}",
                shown.display(),
                listed_briefly(&data)
            ));
        }
    }

    /// Warns if a single-file submission mentions other files of the directory, which it does not
    /// get.
    fn warn_of_neighbours(
        &mut self,
        work: &StudentSubmission,
        neighbours: &Neighbours,
        shared: &Description,
    ) -> Result<()> {
        let entry = &work.parts[0].entry;
        let Some(stored) = entry.stored(&mut self.files)? else {
            return Ok(());
        };
        let mut lacking = neighbours.mentioned_by(&entry.name, &stored, &self.files)?;
        lacking.retain(|name| {
            !shared.mentions(name) && work.parts.iter().all(|part| part.entry.name != *name)
        });
        if !lacking.is_empty() {
            self.findings.warn(format!(
                "is shipped without {}, which it mentions; put a program and its files in a folder \
                 of their own",
                listed_briefly(&Vec::from_iter(lacking))
            ));
        }
        Ok(())
    }

    /// Fails if a program that all submissions need is missing. That is the organiser's mistake,
    /// and no student should lose for it.
    fn check_shared_program(&mut self, shared: &Description) -> Result<()> {
        let Some(command) = &shared.command else {
            return Ok(());
        };
        let program = &command.program;
        let runs_the_file = command.mentions(FILE) && shared.build.is_none();
        let is_shared =
            runs_the_file || kinds::is_interpreter(program) || inner_path(program).is_none();
        if is_shared && !program.contains(FILE) {
            let mut packer = Packer {
                collector: self,
                tree: FileTree::default(),
                source_folder: None,
                build: None,
            };
            let found = packer.program(command, PathScope::Beside);
            found.map_err(|error| refusal(error, &command.place))?;
        }
        Ok(())
    }
}
