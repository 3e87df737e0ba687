//! Finds the files that a stored tournament played with, on this machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use matchfarm_core::brains::brain::{Brain, ShippedFile};
use matchfarm_core::coursework::Harness;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::Openings;
use matchfarm_proto::data_folder;

use super::Definition;
use super::keys::own_files;
use crate::output::count;
use crate::submission::digest_of;
use crate::tournament_file::book::{self, BookRequest};
use crate::tournament_file::genfens;

/// The paths that a tournament file gives for its brains' files and its book.
#[derive(Debug, Default)]
pub struct Sources {
    /// For each brain, a path for each of its files, unless git can supply them.
    pub(super) files: Vec<Vec<PathBuf>>,
    pub(super) book: Option<BookPath>,
    /// Unchanged copies of the referee program's files. The farm supplies any others.
    pub(super) referee: Vec<PathBuf>,
    /// The file or folder of the harness for uploads that are still to come.
    pub(super) harness: Option<PathBuf>,
    /// Warnings about files whose originals have changed or gone.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(super) enum BookPath {
    /// The user's own book, to be read with the same keys as before.
    Original(PathBuf),
    /// The openings as the coordinator keeps them.
    Stored(PathBuf),
}

impl Definition {
    pub(super) fn harness_for_uploads(&self) -> Option<&Harness> {
        (self.extras.coursework.for_entrants()).filter(|_| self.extras.open)
    }
}

/// The data folder's copy of a file, if there is such a folder here.
pub(super) fn stored_copy(data: Option<&Path>, digest: &str) -> Option<PathBuf> {
    let copy = std::path::absolute(data_folder::files(data?).join(digest)).ok();
    copy.filter(|copy| copy.is_file())
}

struct FileSearch<'a> {
    definition: &'a Definition,
    data: Option<&'a Path>,
    /// By digest, the paths from which such a file was read when the tournament began.
    originals: HashMap<&'a str, Vec<&'a Path>>,
    /// The present digest of each path. This cache saves hashing a class's harness once for every
    /// student.
    digests: HashMap<PathBuf, Option<String>>,
    /// The files that have no unchanged original, so that the data folder's copy is used.
    copied: Vec<String>,
    /// The files that are nowhere on this machine.
    missing: Vec<String>,
}

impl FileSearch<'_> {
    fn file(&mut self, brain: &Brain, file: &ShippedFile) -> PathBuf {
        let origin = self.definition.origin.brains.get(&brain.name);
        let own = origin.and_then(|origin| origin.path.as_ref());
        let originals = self.originals.get(&*file.digest);
        let mut candidates = originals.cloned().unwrap_or_default();
        // If two brains have identical files, each gets the path of its own.
        candidates.sort_by_key(|path| {
            let is_own = own.is_some_and(|own| path.starts_with(own));
            (!is_own, !path.ends_with(&file.path), *path)
        });
        let original = candidates.first().map(|path| path.to_path_buf());
        // Without an original, the current folder is the likeliest place.
        let path = original.or_else(|| std::path::absolute(&file.path).ok());
        let path = path.unwrap_or_else(|| file.path.clone().into());
        let present = self.digests.entry(path.clone());
        if present.or_insert_with(|| digest_of(&path)).as_ref() == Some(&file.digest) {
            return path;
        }
        let label = match candidates.is_empty() {
            true => format!("{} of {}", file.path, brain.name),
            false => path.display().to_string(),
        };
        self.copy(label, &file.digest).unwrap_or(path)
    }

    fn copy(&mut self, label: String, digest: &str) -> Option<PathBuf> {
        let copy = stored_copy(self.data, digest);
        match copy {
            Some(_) => self.copied.push(label),
            None => self.missing.push(label),
        }
        copy
    }

    fn book(&mut self, digest: &str) -> Result<BookPath> {
        let (tournament, origin) = (&self.definition.tournament, &self.definition.origin);
        let key = |name: &str| {
            let setting = origin.book_settings.iter().find(|it| it.name == name);
            setting.map(|it| it.value.clone())
        };
        // An engine's openings have no original, and it might make others the next time.
        if genfens::made_the_book(origin) {
            let copy = self.copy("the book from genfens".into(), digest);
            let path = copy.map_or_else(|| std::path::absolute("openings.txt"), Ok)?;
            return Ok(BookPath::Stored(path));
        }
        let is_stored = key("stored").is_some();
        let as_it_was = if is_stored {
            BookPath::Stored
        } else {
            BookPath::Original
        };
        // A book that was uploaded through the dashboard has only a name.
        let path = origin.book_path.as_deref().unwrap_or("openings.txt");
        let path = std::path::absolute(path)?;
        let present = if is_stored || !path.exists() {
            digest_of(&path)
        } else {
            let request = BookRequest::of_keys(path.clone(), key);
            let game = games::parse(&tournament.conditions.game)?;
            let prepared = book::prepare(request, &*game, tournament.seed).ok();
            prepared.and_then(|prepared| digest_of(prepared.path()))
        };
        if present.as_deref() == Some(digest) {
            return Ok(as_it_was(path));
        }
        let label = origin.book_path.clone().unwrap_or("the book".into());
        Ok((self.copy(label, digest)).map_or_else(|| as_it_was(path), BookPath::Stored))
    }
}

/// `a`, or `a and 3 other files`.
fn some_of(mut labels: Vec<String>) -> Option<String> {
    let first = labels.first()?.clone();
    labels.sort();
    labels.dedup();
    Some(match labels.len() - 1 {
        0 => first,
        others => format!("{first} and {}", count(others as u64, "other file")),
    })
}

impl Sources {
    /// The original of each file if that is unchanged, and otherwise the copy in `data`.
    pub fn find(definition: &Definition, data: Option<&Path>) -> Result<Self> {
        let mut search = FileSearch {
            definition,
            data,
            originals: HashMap::new(),
            digests: HashMap::new(),
            copied: Vec::new(),
            missing: Vec::new(),
        };
        for (path, digest) in &definition.origin.file_digests {
            let paths = search.originals.entry(digest).or_default();
            paths.push(Path::new(path));
        }
        let mut sources = Self::default();
        for brain in &definition.tournament.brains {
            let is_from_git = definition.recipe_of(brain).is_some();
            let files = own_files(brain).filter(|_| !is_from_git);
            let paths = files.map(|file| search.file(brain, file));
            sources.files.push(paths.collect());
        }
        for file in definition.referee().iter().flat_map(|it| &it.program.files) {
            let originals = search.originals.get(&*file.digest).into_iter().flatten();
            let unchanged = originals.filter(|path| digest_of(path).as_ref() == Some(&file.digest));
            let original = unchanged.min().map(|path| path.to_path_buf());
            (sources.referee).extend(stored_copy(data, &file.digest).or(original));
        }
        if let Some(harness) = definition.harness_for_uploads() {
            let source = PathBuf::from(harness.source.as_deref().unwrap_or("harness"));
            let is_unchanged = harness.program.files.iter().all(|file| {
                let paths = [source.join(&file.path), source.clone()];
                (paths.iter()).any(|path| digest_of(path).as_ref() == Some(&file.digest))
            });
            (search.missing).extend((!is_unchanged).then(|| "the harness".to_owned()));
            sources.harness = Some(source);
        }
        if let Openings::Book { digest } = &definition.tournament.openings {
            sources.book = Some(search.book(digest)?);
        }
        let brains = definition.tournament.brains.iter();
        for Brain { name, .. } in brains.filter(|brain| brain.dial_in().is_some()) {
            sources.warnings.push(format!(
                "{name} played from its entrant's own machine, so the file leaves it out"
            ));
        }
        let out = format!("`matchfarm show {} --out DIR`", definition.id);
        if let Some(files) = some_of(search.copied) {
            sources.warnings.push(format!(
                "no unchanged original was found of {files}, so the file names what is stored \
                 in the data folder; {out} writes copies that outlast it"
            ));
        }
        if let Some(files) = some_of(search.missing) {
            sources.warnings.push(format!(
                "no unchanged original was found of {files}, so this file cannot play the same \
                 games; {out} fetches the stored files, and writes a file that can"
            ));
        }
        Ok(sources)
    }

    /// Prefixes each relative path with `folder`.
    pub fn within(mut self, folder: &Path) -> Self {
        let book = self.book.iter_mut().map(|book| match book {
            BookPath::Original(path) | BookPath::Stored(path) => path,
        });
        for path in (self.files.iter_mut().flatten().chain(book))
            .chain(&mut self.referee)
            .chain(&mut self.harness)
        {
            *path = folder.join(&*path);
        }
        self
    }
}
