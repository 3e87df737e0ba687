//! The content-addressed store of uploaded files: each file is named by its digest.
//!
//! Each entrant's upload has a folder of its own, so that it can be deleted without asking what
//! else uses its files.
//!
//! A file's modification time is when a client last uploaded it or asked for it. The sweep that
//! deletes unused files spares recent ones, whose tournament may not have been stored yet.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use matchfarm_core::brains::brain::{ShippedFile, is_digest};
use matchfarm_core::input::units::size_text;
use matchfarm_core::limits::MAX_UPLOAD;
use matchfarm_proto::v1::RemoveResponse;
use parking_lot::Mutex;
use tempfile::NamedTempFile;
use tracing::warn;

use crate::error::{Error, Result, ensure};
use crate::os;

const LONG_AGO: Duration = Duration::from_hours(24 * 365);

#[derive(Debug, Clone)]
pub(crate) struct Files {
    folder: PathBuf,
    /// Held while a file's time is set. A sweep holds it from reading that time until it has
    /// deleted the file.
    timing: Arc<Mutex<()>>,
}

/// A file that is being received. It is renamed into place once it is complete and on disk.
pub(crate) struct Upload {
    file: NamedTempFile,
    hasher: blake3::Hasher,
    digest: String,
    size: u64,
    files: Files,
}

/// Which files to delete.
pub(crate) struct Sweep {
    pub used: HashSet<String>,
    /// For each file of the tournaments being removed: when the latest of them that uses it was
    /// created.
    pub claimed_at_ms: HashMap<String, i64>,
    /// An unused file stays if it was uploaded or asked for after this time.
    pub grace_from_ms: i64,
    pub dry_run: bool,
}

/// Ignores failure. Only a file's owner may set its time, and another user's file is still usable.
fn set_time(path: &Path, time: SystemTime) {
    let _ = File::open(path).and_then(|file| file.set_modified(time));
}

pub(crate) fn hash_file(path: &Path) -> Result<blake3::Hasher> {
    let read = File::open(path).and_then(|file| blake3::Hasher::new().update_reader(file).cloned());
    read.map_err(Error::at(path))
}

/// Checks that a file still matches its digest. `read` has hashed all of it. The error is
/// `NotFound`, since a retry will not help.
pub(crate) fn check_intact(path: &Path, digest: &str, read: &blake3::Hasher) -> Result<()> {
    if read.finalize().to_hex().as_str() == digest {
        return Ok(());
    }
    Err(Error::NotFound(format!(
        "the coordinator's file {} is damaged; uploading the original again, as `run` and \
         `replace` do, repairs it",
        path.display()
    )))
}

impl Files {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            timing: Arc::default(),
        }
    }

    /// The folder for uploads that are arriving and backups that are being sent.
    pub(crate) fn incoming(&self) -> PathBuf {
        self.folder.join("incoming")
    }

    /// Makes the folder, and clears away what a killed coordinator was receiving or sending.
    pub(crate) fn prepare(&self) -> Result<()> {
        let incoming = self.incoming();
        os::create_private_folder(&incoming).map_err(Error::at(&incoming))?;
        let leftovers = fs::read_dir(&incoming).map_err(Error::at(&incoming))?;
        for entry in leftovers.flatten() {
            let path = entry.path();
            let remove = match path.is_dir() {
                true => fs::remove_dir_all,
                false => fs::remove_file,
            };
            remove(&path).map_err(Error::at(&path))?;
        }
        Ok(())
    }

    fn entries(&self) -> PathBuf {
        self.folder.join("entries")
    }

    pub(crate) fn of_entry(&self, folder: &str) -> Self {
        Self::new(self.entries().join(folder))
    }

    /// Removes an entry's folder. If that fails, it is tried again at the next start.
    pub(crate) fn discard(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// Removes the folder of an entry that was stored, once no backup is copying it.
    pub(crate) fn discard_entry(&self, folder: &str) {
        if let Ok(_no_backups) = self.lock(File::lock) {
            self.of_entry(folder).discard();
        }
    }

    /// Removes every entry's folder but these. A killed coordinator may have left others behind.
    pub(crate) fn keep_only_entries(&self, folders: &[String]) {
        let kept: HashSet<&OsStr> = folders.iter().map(OsStr::new).collect();
        for found in fs::read_dir(self.entries()).into_iter().flatten().flatten() {
            if !kept.contains(&*found.file_name()) {
                Self::new(found.path()).discard();
            }
        }
    }

    /// Takes `files` from another folder by hard links where it can, which is quick enough for the
    /// dispatcher's thread. Any failure is `NotFound`.
    pub(crate) fn link_from(&self, from: &Files, files: &[ShippedFile]) -> Result<()> {
        let link = || {
            for file in files {
                let _ = fs::hard_link(from.path(&file.digest)?, self.path(&file.digest)?);
                if !self.holds(&file.digest)? {
                    self.adopt(from, std::slice::from_ref(file))?;
                }
            }
            let synced = File::open(&self.folder).and_then(|folder| folder.sync_all());
            synced.map_err(Error::at(&self.folder))
        };
        link().map_err(|error| {
            warn!("an upload's files cannot be taken over: {error}");
            Error::NotFound(
                "an upload's files cannot be read, as the coordinator's log explains".into(),
            )
        })
    }

    /// Copies `files` from another folder.
    pub(crate) fn adopt(&self, from: &Files, files: &[ShippedFile]) -> Result<()> {
        for file in files {
            if !self.holds_intact(&file.digest)? {
                let source = from.path(&file.digest)?;
                let bytes = fs::read(&source).map_err(Error::at(&source))?;
                check_intact(&source, &file.digest, blake3::Hasher::new().update(&bytes))?;
                let mut upload = self.begin_upload(file.digest.clone(), file.size)?;
                upload.append(&bytes)?;
                upload.finish()?;
            }
        }
        Ok(())
    }

    pub(crate) fn path(&self, digest: &str) -> Result<PathBuf> {
        ensure(is_digest(digest), || {
            format!("{digest:.80} is not a BLAKE3 digest")
        })?;
        Ok(self.folder.join(digest))
    }

    /// Whether the file is stored. The caller is about to rely on it, so its grace period restarts.
    pub(crate) fn holds(&self, digest: &str) -> Result<bool> {
        let (path, _times) = (self.path(digest)?, self.timing.lock());
        set_time(&path, SystemTime::now());
        Ok(path.is_file())
    }

    /// Like [`Self::holds`], but a damaged file counts as missing, so that it is uploaded again.
    pub(crate) fn holds_intact(&self, digest: &str) -> Result<bool> {
        if !self.holds(digest)? {
            return Ok(false);
        }
        let is_intact = self.verify(digest).is_ok();
        if !is_intact {
            warn!("the stored file {digest} is damaged, so a new copy takes its place");
        }
        Ok(is_intact)
    }

    /// Reads the whole file, and fails unless it still has its digest.
    pub(crate) fn verify(&self, digest: &str) -> Result<()> {
        let path = self.path(digest)?;
        check_intact(&path, digest, &hash_file(&path)?)
    }

    /// The files here and in these entries' folders.
    pub(crate) fn paths(&self, entry_folders: &[String]) -> Result<Vec<PathBuf>> {
        let entries = entry_folders.iter().map(|folder| self.of_entry(folder));
        let mut paths = Vec::new();
        for files in entries.chain([self.clone()]) {
            let digests = files.digests()?;
            paths.extend(digests.iter().map(|digest| files.folder.join(digest)));
        }
        Ok(paths)
    }

    fn digests(&self) -> Result<BTreeSet<String>> {
        let mut digests = BTreeSet::new();
        if self.folder.exists() {
            for entry in fs::read_dir(&self.folder).map_err(Error::at(&self.folder))? {
                let name = entry.map_err(Error::at(&self.folder))?.file_name();
                digests.extend(name.into_string().ok().filter(|name| is_digest(name)));
            }
        }
        Ok(digests)
    }

    /// Locks the folder against other processes, until the returned file is dropped.
    fn lock(&self, take: fn(&File) -> io::Result<()>) -> Result<Option<File>> {
        match File::open(&self.folder).and_then(|folder| take(&folder).map(|()| folder)) {
            Ok(folder) => Ok(Some(folder)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::at(&self.folder)(error)),
        }
    }

    pub(crate) fn hold_off_sweeping(&self) -> Result<Option<File>> {
        self.lock(File::lock_shared)
    }

    pub(crate) fn sweep(&self, sweep: &Sweep) -> Result<RemoveResponse> {
        let _no_backups = match sweep.dry_run {
            true => self.lock(File::lock_shared)?,
            false => self.lock(File::lock)?,
        };
        let mut swept = RemoveResponse::default();
        for digest in self.digests()? {
            let (path, _times) = (self.path(&digest)?, self.timing.lock());
            let file = fs::metadata(&path).map_err(Error::at(&path))?;
            let offered = file.modified().map_err(Error::at(&path))?;
            let offered = offered.duration_since(UNIX_EPOCH).unwrap_or_default();
            let offered_ms = offered.as_millis() as i64;
            // The grace period is for a tournament that has yet to be created. It does not apply if
            // the file's last upload was for one of the tournaments being removed.
            let is_taken_up = sweep.claimed_at_ms.get(&digest) >= Some(&offered_ms);
            if sweep.used.contains(&digest) {
                if is_taken_up && !sweep.dry_run {
                    // End the grace period now, since the next sweep will not know of that
                    // tournament.
                    set_time(&path, SystemTime::now() - LONG_AGO);
                }
            } else if offered_ms > sweep.grace_from_ms && !is_taken_up {
                swept.files_spared += 1;
            } else {
                if !sweep.dry_run {
                    fs::remove_file(&path).map_err(Error::at(&path))?;
                }
                swept.files += 1;
                swept.file_bytes += file.len();
            }
        }
        Ok(swept)
    }

    pub(crate) fn begin_upload(&self, digest: String, size: u64) -> Result<Upload> {
        self.path(&digest)?;
        ensure(size <= MAX_UPLOAD, || {
            let (size, limit) = (size_text(size), size_text(MAX_UPLOAD));
            format!("a file of {size} is past the limit of {limit}")
        })?;
        let incoming = self.incoming();
        Ok(Upload {
            file: NamedTempFile::new_in(&incoming).map_err(Error::at(&incoming))?,
            hasher: blake3::Hasher::new(),
            digest,
            size,
            files: self.clone(),
        })
    }
}

impl Upload {
    pub(crate) fn append(&mut self, chunk: &[u8]) -> Result<()> {
        self.hasher.update(chunk);
        let fits = self.hasher.count() <= self.size;
        ensure(fits, || "the upload is longer than it was said to be")?;
        let written = self.file.write_all(chunk);
        written.map_err(Error::at(&self.files.folder))
    }

    pub(crate) fn finish(self) -> Result<()> {
        if self.hasher.finalize().to_hex().as_str() != self.digest {
            return Err(Error::invalid(
                "the upload does not match its digest; did the file change while it was sent?",
            ));
        }
        let path = self.files.path(&self.digest)?;
        let files = self.files.clone();
        let keep = || {
            self.file.as_file().sync_all()?;
            let times = files.timing.lock();
            self.file.persist(&path)?;
            drop(times);
            File::open(&files.folder)?.sync_all()
        };
        keep().map_err(Error::at(&path))
    }
}
