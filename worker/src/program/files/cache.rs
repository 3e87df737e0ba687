//! A content-addressed cache of files with a size limit, in a folder that several workers may
//! share.
//!
//! An entry appears by an atomic rename and is verified whenever it is read, and brains run on
//! copies. So it is safe for any entry to be evicted or damaged at any moment. Locks serve only to
//! avoid doing the same work twice.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use matchfarm_core::brains::brain::{ShippedFile, is_digest, is_inner_path};
use matchfarm_core::referee::player::Failure;
use matchfarm_proto::FileSource;

use super::scratch::{Scratch, ScratchRoot};
use crate::abort::{Abort, SLICE};
use crate::os;
use crate::program::fault::{cannot, no_start};

/// How long installed packages stay after the last start of a brain that has them.
const PACKAGES_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

pub(crate) struct Cache {
    folder: PathBuf,
    size: u64,
    source: Arc<dyn FileSource>,
    /// Made on first use, since built-in brains need no disk.
    scratch_root: OnceLock<ScratchRoot>,
}

/// A lock that is held while one entry is fetched or built.
pub(crate) struct Lock(File, PathBuf);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.1);
        let _ = self.0.unlock();
    }
}

/// A file being written, and the digest of what has gone into it.
struct Sink<'a> {
    file: File,
    hasher: blake3::Hasher,
    /// Bytes that may still come. A source that sends more is cut off.
    room: u64,
    abort: &'a Abort,
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.abort.check().map_err(io::Error::other)?;
        let room = self.room.checked_sub(bytes.len() as u64);
        self.room = room.ok_or_else(|| io::Error::other("it is longer than it should be"))?;
        self.file.write_all(bytes)?;
        self.hasher.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes `file` in `folder` from what `fill` writes, and says whether that had the right digest.
fn write_verified(
    file: &ShippedFile,
    folder: &Path,
    abort: &Abort,
    fill: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> io::Result<bool> {
    let path = folder.join(&file.path);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut sink = Sink {
        file: os::files::create(&path, file.executable)?,
        hasher: blake3::Hasher::new(),
        room: file.size,
        abort,
    };
    fill(&mut sink)?;
    if file.executable {
        os::files::close_executable(sink.file, &path)?;
    }
    Ok(sink.hasher.finalize().to_hex().as_str() == file.digest)
}

impl Cache {
    pub(crate) fn new(folder: PathBuf, size: u64, source: Arc<dyn FileSource>) -> Self {
        Self {
            folder,
            size,
            source,
            scratch_root: OnceLock::new(),
        }
    }

    fn entry(&self, name: &str) -> PathBuf {
        self.folder.join("files").join(name)
    }

    pub(crate) fn fault(&self, error: io::Error) -> Failure {
        let folder = self.folder.display();
        cannot(format_args!("use its cache {folder}"), error)
    }

    fn scratch_root(&self) -> io::Result<&ScratchRoot> {
        os::files::create_private(&self.entry(""))?;
        if let Some(scratch_root) = self.scratch_root.get() {
            return Ok(scratch_root);
        }
        let scratch_root = ScratchRoot::open(&self.folder.join("scratch"))?;
        Ok(self.scratch_root.get_or_init(|| scratch_root))
    }

    pub(crate) fn scratch(&self) -> Result<Scratch, Failure> {
        let scratch = self.scratch_root().and_then(ScratchRoot::scratch);
        scratch.map_err(|error| self.fault(error))
    }

    /// Waits until no other slot or worker is making the entry `name`.
    pub(crate) fn lock(&self, name: &str, abort: &Abort) -> Result<Lock, Failure> {
        let path = self.entry(&format!("{name}.lock"));
        let file = File::create(&path).map_err(|error| self.fault(error))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock(file, path)),
                Err(TryLockError::WouldBlock) => abort.sleep(SLICE)?,
                Err(TryLockError::Error(error)) => return Err(self.fault(error)),
            }
        }
    }

    /// The folder of packages with this key. If it is not there, `make` must put it at the path that
    /// it is given, by a rename.
    pub(crate) fn shared_folder(
        &self,
        key: &str,
        abort: &Abort,
        make: impl FnOnce(&Path) -> Result<(), Failure>,
    ) -> Result<PathBuf, Failure> {
        let parent = self.folder.join("packages");
        let folder = parent.join(key);
        if !folder.is_dir() {
            let _lock = self.lock(key, abort)?;
            if !folder.is_dir() {
                os::files::create_private(&parent).map_err(|error| self.fault(error))?;
                self.remove_unused(&parent)?;
                make(&folder)?;
            }
        }
        let _ = File::open(&folder).and_then(|it| it.set_modified(SystemTime::now()));
        folder.canonicalize().map_err(|error| self.fault(error))
    }

    /// Each is first moved to a scratch folder, so that no worker finds one half removed.
    fn remove_unused(&self, parent: &Path) -> Result<(), Failure> {
        let bin = self.scratch()?;
        for entry in os::files::entries(parent) {
            let used = entry.metadata().and_then(|it| it.modified());
            if used.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > PACKAGES_KEPT)) {
                let _ = fs::rename(entry.path(), bin.work().join(entry.file_name()));
            }
        }
        Ok(())
    }

    /// Opens an entry if it is there, and marks it as just used.
    pub(super) fn open(&self, name: &str) -> io::Result<Option<File>> {
        match File::open(self.entry(name)) {
            Ok(entry) => {
                let _ = entry.set_modified(SystemTime::now());
                Ok(Some(entry))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn store(&self, name: &str, mut contents: impl Read) -> io::Result<()> {
        let mut entry = tempfile::NamedTempFile::new_in(&self.scratch_root()?.folder)?;
        io::copy(&mut contents, entry.as_file_mut())?;
        entry.as_file().set_modified(SystemTime::now())?;
        entry.persist(self.entry(name))?;
        Ok(())
    }

    /// Stores a copy of `file` from `folder`, unless it is larger than the whole cache.
    pub(super) fn keep(&self, file: &ShippedFile, folder: &Path) -> io::Result<()> {
        match file.size <= self.size {
            true => self.store(&file.digest, File::open(folder.join(&file.path))?),
            false => Ok(()),
        }
    }

    /// Copies `file` into `folder`, and says whether the cache had it intact.
    pub(super) fn copy_out(
        &self,
        file: &ShippedFile,
        folder: &Path,
        abort: &Abort,
    ) -> Result<bool, Failure> {
        if !is_digest(&file.digest) || !is_inner_path(&file.path) {
            let why = format!("its file {:?} has a bad name or digest", file.path);
            return Err(no_start(why));
        }
        let copy = |entry: File| {
            if entry.metadata()?.len() != file.size {
                return Ok(false);
            }
            let mut entry = io::BufReader::with_capacity(256 << 10, entry);
            let fill = |sink: &mut Sink| io::copy(&mut entry, sink).map(drop);
            write_verified(file, folder, abort, fill)
        };
        let entry = self.open(&file.digest);
        let copied = entry.and_then(|entry| entry.map_or(Ok(false), copy));
        abort.check()?;
        copied.map_err(|error| self.fault(error))
    }

    /// Puts a copy of each of `files` in `folder`, fetching those that the cache lacks.
    pub(crate) fn lay_out(
        &self,
        files: &[ShippedFile],
        folder: &Path,
        abort: &Abort,
    ) -> Result<(), Failure> {
        let mut has_grown = false;
        let outcome = files.iter().try_for_each(|file| {
            if self.copy_out(file, folder, abort)? {
                return Ok(());
            }
            let _lock = self.lock(&file.digest, abort)?;
            if self.copy_out(file, folder, abort)? {
                return Ok(());
            }
            self.fetch(file, folder, abort)?;
            has_grown = true;
            self.keep(file, folder).map_err(|error| self.fault(error))
        });
        if has_grown {
            self.trim();
        }
        outcome
    }

    fn fetch(&self, file: &ShippedFile, folder: &Path, abort: &Abort) -> Result<(), Failure> {
        let fetch = |sink: &mut Sink| {
            let fetched = self.source.fetch(&file.digest, sink);
            fetched.map_err(io::Error::other)
        };
        let what = format!("download {:?}", file.path);
        match write_verified(file, folder, abort, fetch) {
            Ok(true) => Ok(()),
            Ok(false) => Err(cannot(what, "it does not match its digest")),
            Err(error) => Err(cannot(what, error)),
        }
    }

    /// Evicts the least recently used entries until the rest fit.
    pub(super) fn trim(&self) {
        let mut entries = Vec::new();
        for entry in os::files::entries(&self.entry("")) {
            let name = entry.file_name();
            let is_ours = is_digest(name.to_string_lossy().trim_end_matches(".build"));
            if let (true, Ok(metadata)) = (is_ours, entry.metadata()) {
                entries.push((metadata.modified().ok(), metadata.len(), entry.path()));
            }
        }
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total <= self.size {
                break;
            }
            // Another worker may be evicting it too.
            let _ = fs::remove_file(path);
            total -= size;
        }
    }
}

#[cfg(test)]
mod tests;
