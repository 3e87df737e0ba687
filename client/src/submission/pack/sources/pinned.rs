//! Adds a brain whose files are pinned, and checks them against their digests.

use std::path::PathBuf;

use anyhow::Result;
use matchfarm_core::brains::brain::{Source, is_inner_path};

use crate::error::why_missing;
use crate::settings::{Place, Setting};
use crate::submission::describe::Description;
use crate::submission::describe::pinned::{PinnedBrain, STORED_COPIES, read_digest};
use crate::submission::files::{FileTree, StoredFile, digest_of, inner_path, installed};
use crate::submission::pack::names::BrainName;
use crate::submission::pack::program::{Packed, Packer};
use crate::submission::pack::{BrainCollector, RunsOn, refusal};

impl BrainCollector<'_> {
    pub(crate) fn add_pinned(
        &mut self,
        pinned: &PinnedBrain,
        description: &Description,
        place: &Place,
    ) -> Result<()> {
        self.make_room(1, place)?;
        let name = BrainName::Given(description.name.clone().unwrap_or_default());
        let packed = match &pinned.broken {
            Some(cause) => Packed {
                source: Source::Broken(cause.clone()),
                options: Vec::new(),
            },
            None => self.pack_pinned(pinned, description, name.short(), place)?,
        };
        let brain = self.brain(&name, packed, description);
        self.enter(name, brain, place)
    }

    fn pack_pinned(
        &mut self,
        pinned: &PinnedBrain,
        description: &Description,
        name: &str,
        place: &Place,
    ) -> Result<Packed> {
        let files = (pinned.files.iter()).map(|file| self.add_pinned_file(file, name));
        let files: Vec<(String, StoredFile)> = files.collect::<Result<_>>()?;
        let count = files.len();
        let tree = FileTree::of_files(files).map_err(|error| refusal(error, place))?;
        if tree.len() < count {
            return Err(place.error("two of its files have the same path"));
        }
        let words = description.command.iter().flat_map(|it| it.words());
        let words: Vec<String> = words.map(str::to_owned).collect();
        let build = description.build.as_ref().map(|(build, _)| build.clone());
        match words.first() {
            Some(program) if program.starts_with('/') || !program.contains('/') => {
                self.check_installed(program, pinned.digest.as_deref(), name, place)?;
            }
            _ if pinned.digest.is_some() => {
                return Err(place.error(
                    "digest is for a program that is installed on the workers; \
                     a shipped file has its digest in files",
                ));
            }
            Some(program)
                if build.is_none() && !inner_path(program).is_some_and(|it| tree.has(&it)) =>
            {
                return Err(place.error(format!("{program} is not among its files")));
            }
            _ => {}
        }
        let packer = Packer {
            collector: self,
            tree: tree.clone(),
            source_folder: Some(place.folder.to_path_buf()),
            build,
        };
        let packed = packer.finish(words, description);
        let mut packed = packed.map_err(|error| refusal(error, place))?;
        if let Source::Program(program) = &mut packed.source {
            program.untrusted = pinned.untrusted;
            self.keep_pinned_harness(program, tree, description)?;
        }
        Ok(packed)
    }

    /// Reads one item of `files`, and returns its path in the working folder with its content.
    fn add_pinned_file(&mut self, item: &Setting, brain: &str) -> Result<(String, StoredFile)> {
        let [path, from, digest, executable] = match item.is_table() {
            true => item.fields(["path", "from", "digest", "executable"])?,
            false => [Some(item.clone()), None, None, None],
        };
        let path = path.ok_or_else(|| item.error("each of the files needs a path"))?;
        let inner = path.word()?.trim_start_matches("./");
        if !is_inner_path(inner) {
            return Err(item.error(format!(
                "path {inner:?} is not inside the working folder; say where the file is with from"
            )));
        }
        let typed = from.as_ref().unwrap_or(&path).word()?;
        let source = item.place.resolve(typed);
        if !source.is_file() {
            let problem = match source.exists() {
                true => format!("{} is not a plain file", source.display()),
                false => why_missing(&source, typed),
            };
            return Err(item.error(format!("{problem}; {STORED_COPIES}")));
        }
        let stored = self.files.add_file(&source);
        let mut stored = stored.map_err(|error| refusal(error, &item.place))?;
        if let Some(executable) = executable {
            stored.executable = executable.boolean()?;
        }
        if let Some(digest) = digest
            && read_digest(&digest)? != stored.digest
        {
            self.diagnostics.warn(format!(
                "{} has changed since its digest was written, so {brain} is not the brain that \
                 played then; {STORED_COPIES}",
                source.display()
            ));
        }
        Ok((inner.to_owned(), stored))
    }

    fn check_installed(
        &mut self,
        program: &str,
        digest: Option<&str>,
        brain: &str,
        place: &Place,
    ) -> Result<()> {
        let by_path = Some(PathBuf::from(program)).filter(|it| it.is_absolute() && it.is_file());
        let Some(found) = by_path.or_else(|| installed(program)) else {
            let problem = format!("{program} is not installed here");
            if self.runs_on != RunsOn::Farm {
                return Err(place.error(problem));
            }
            self.diagnostics
                .warn(format!("{problem}; workers must have it"));
            return Ok(());
        };
        if digest.is_some_and(|digest| digest_of(&found).as_deref() != Some(digest)) {
            self.diagnostics.warn(format!(
                "{} has changed since its digest was written, so {brain} may play differently; \
                 install the version that played, or remove the digest",
                found.display()
            ));
        }
        Ok(())
    }
}
