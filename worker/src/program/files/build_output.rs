//! The files that a build left in its folder. The cache keeps a list of them, and each file by its
//! digest.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use matchfarm_core::brains::brain::{ShippedFile, is_inner_path};
use matchfarm_core::input::units::size_text;
use matchfarm_core::limits::{MAX_FILES, MAX_UPLOAD};
use matchfarm_core::referee::player::Failure;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cache::Cache;
use super::scratch::Scratch;
use crate::abort::Abort;
use crate::os;

const MAX_ENTRIES: usize = 10 * MAX_FILES;
const MAX_SIZE: u64 = 2 * MAX_UPLOAD;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BuildOutput {
    folders: Vec<String>,
    files: Vec<ShippedFile>,
    /// Each link's path and target.
    links: Vec<(String, String)>,
}

fn text(path: &Path) -> io::Result<String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| io::Error::other(format!("the name {path:?} is not UTF-8")))
}

fn entry_name(key: &str) -> String {
    format!("{key}.build")
}

impl BuildOutput {
    /// Lists `folder`, in which nothing may be running. It follows no link, since a build could
    /// point one at files that only the worker may read.
    pub(crate) fn survey(folder: &Path) -> io::Result<Self> {
        if !folder.symlink_metadata()?.is_dir() {
            return Err(io::Error::other("its working folder is gone"));
        }
        let mut built = Self::default();
        let mut size = 0;
        let entries = WalkDir::new(folder).min_depth(1).max_open(2);
        for (count, entry) in entries.sort_by_file_name().into_iter().enumerate() {
            let entry = entry?;
            let metadata = entry.path().symlink_metadata()?;
            size += metadata.len();
            if count >= MAX_ENTRIES || size > MAX_SIZE {
                let size = size_text(MAX_SIZE);
                let limits = format!("it is more than {MAX_ENTRIES} files or {size}");
                return Err(io::Error::other(limits));
            }
            let relative = entry.path().strip_prefix(folder);
            let path = text(relative.map_err(io::Error::other)?)?;
            if metadata.is_dir() {
                built.folders.push(path);
            } else if metadata.is_symlink() {
                let target = text(&fs::read_link(entry.path())?)?;
                built.links.push((path, target));
            } else if metadata.is_file() {
                built.files.push(ShippedFile {
                    path,
                    digest: super::digest_of(File::open(entry.path())?)?,
                    size: metadata.len(),
                    executable: os::files::owner_may_run(&metadata),
                });
            }
        }
        Ok(built)
    }

    pub(crate) fn store(&self, key: &str, folder: &Path, cache: &Cache) -> io::Result<()> {
        let stored = (self.files.iter())
            .try_for_each(|file| cache.keep(file, folder))
            .and_then(|()| cache.store(&entry_name(key), &*serde_json::to_vec(self)?));
        cache.trim();
        stored
    }

    /// A new copy of the build stored under `key`, unless some of it has been evicted.
    pub(crate) fn restore(
        key: &str,
        cache: &Cache,
        abort: &Abort,
    ) -> Result<Option<Scratch>, Failure> {
        let fault = |error| cache.fault(error);
        let scratch = cache.scratch()?;
        let list = cache.open(&entry_name(key)).map_err(fault)?;
        let built = list.and_then(|list| serde_json::from_reader(BufReader::new(list)).ok());
        let Some(built) = built.filter(Self::stays_inside) else {
            return Ok(None);
        };
        let work = scratch.work();
        for file in &built.files {
            match cache.copy_out(file, &work, abort) {
                Ok(true) => {}
                Ok(false) | Err(Failure::Forfeit { .. }) => return Ok(None),
                Err(void) => return Err(void),
            }
        }
        for folder in &built.folders {
            fs::create_dir_all(work.join(folder)).map_err(fault)?;
        }
        // Links come last, so that nothing is written through one.
        for (path, target) in &built.links {
            os::files::symlink(target, work.join(path)).map_err(fault)?;
        }
        Ok(Some(scratch))
    }

    fn stays_inside(&self) -> bool {
        let links = self.links.iter().map(|(path, _)| path);
        links.chain(&self.folders).all(|path| is_inner_path(path))
    }
}
