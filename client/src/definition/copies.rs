//! Writes the folder of `show --out`: a tournament file, and copies of the stored files that it
//! needs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use matchfarm_core::brains::brain::{is_digest, is_inner_path};
use matchfarm_core::tournament::Openings;
use matchfarm_proto::Client;

use super::Definition;
use super::keys::own_files;
use super::sources::{BookPath, Sources};
use crate::download::download;
use crate::error::bad_input;
use crate::os;
use crate::submission::digest_of;

const TOURNAMENT_FILE: &str = "tournament.toml";
const FILES: &str = "files";
/// The most characters of a brain's or book's name that go into a file's name.
const LONGEST_NAME: usize = 60;

struct Copier<'a> {
    client: &'a Client,
    /// The data folder, if the coordinator's is on this machine.
    data: Option<&'a Path>,
    folder: &'a Path,
}

impl Copier<'_> {
    /// Writes the stored file at `path`, which is relative to the folder.
    async fn copy(&self, digest: &str, path: String, is_executable: bool) -> Result<PathBuf> {
        ensure!(
            is_digest(digest) && is_inner_path(&path),
            "the coordinator names a file {path:?}, which cannot be written"
        );
        let target = self.folder.join(&path);
        let failure = || format!("cannot copy the stored file to {}", target.display());
        fs::create_dir_all(target.parent().unwrap_or(self.folder)).with_context(failure)?;
        let mut file = File::create_new(&target).with_context(failure)?;
        let fetched = download(self.client, self.data, digest, &mut file).await;
        fetched.with_context(failure)?;
        if is_executable {
            os::make_executable(&file)?;
        }
        ensure!(
            digest_of(&target).as_deref() == Some(digest),
            "the coordinator's copy of {path} is damaged"
        );
        Ok(path.into())
    }
}

/// Turns a name into one that any file system accepts.
fn file_name(name: &str) -> String {
    let plain = |c: char| match c.is_alphanumeric() || c == '.' || c == '-' {
        true => c,
        false => '_',
    };
    name.chars().take(LONGEST_NAME).map(plain).collect()
}

/// Fills `folder`. Returns the path of the tournament file, and the paths that it gives for its
/// files.
pub async fn write_folder(
    definition: &Definition,
    client: &Client,
    data: Option<&Path>,
    folder: &Path,
) -> Result<(PathBuf, Sources)> {
    let target = folder.join(TOURNAMENT_FILE);
    let wanted = [target.clone(), folder.join(FILES)];
    let taken = wanted.iter().map(PathBuf::as_path).find(|it| it.exists());
    if let Some(path) = taken.or(folder.is_file().then_some(folder)) {
        let path = path.display();
        return Err(bad_input(format!(
            "{path} exists already; give --out a new folder"
        )));
    }
    let unwritable = || format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).with_context(unwritable)?;
    let copier = Copier {
        client,
        data,
        folder,
    };
    let mut sources = Sources::default();
    for (number, brain) in (1..).zip(&definition.tournament.brains) {
        let mut paths = Vec::new();
        for file in own_files(brain) {
            let path = format!("{FILES}/{number}-{}/{}", file_name(&brain.name), file.path);
            paths.push(copier.copy(&file.digest, path, file.executable).await?);
        }
        sources.files.push(paths);
    }
    for file in definition.referee().iter().flat_map(|it| &it.program.files) {
        let path = format!("{FILES}/referee/{}", file.path);
        (sources.referee).push(copier.copy(&file.digest, path, file.executable).await?);
    }
    if let Some(harness) = definition.harness_for_uploads() {
        for file in &harness.program.files {
            let path = format!("{FILES}/harness/{}", file.path);
            copier.copy(&file.digest, path, file.executable).await?;
        }
        sources.harness = Some(Path::new(FILES).join("harness"));
    }
    if let Openings::Book { digest } = &definition.tournament.openings {
        let name = file_name(&definition.book_name().unwrap_or("book".into()));
        let path = format!("{FILES}/{}.openings", name.trim_end_matches(".openings"));
        sources.book = Some(BookPath::Stored(copier.copy(digest, path, false).await?));
    }
    fs::write(&target, definition.file(&sources)).with_context(unwritable)?;
    Ok((target, sources))
}
