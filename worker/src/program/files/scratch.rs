//! The private folders in which programs run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::TempPath;
use uuid::Uuid;

use super::lasting::LastingFolder;
use crate::os::files::{self, create_private};

const LOCK: &str = "lock";
/// The prefix of a worker's folder. It is short because the path of a Unix socket must be short.
const ROOT_PREFIX: &str = "w-";

/// Removes a folder even if a brain has taken away its owner's rights in it.
fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        let _ = files::make_private(&folder);
        let entries = files::entries(&folder);
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        pending.extend(folders.map(|entry| entry.path()));
    }
    if let Err(error) = fs::remove_dir_all(folder)
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("cannot remove {}: {error}", folder.display());
    }
}

/// The folder that holds one worker's scratch folders. It is locked while the worker runs, so that
/// the next worker can recognise and remove what a killed one left behind.
pub(crate) struct ScratchRoot {
    pub folder: PathBuf,
    next: AtomicU64,
    _lock: File,
}

impl ScratchRoot {
    pub(crate) fn open(parent: &Path) -> io::Result<Self> {
        create_private(parent)?;
        sweep(parent)?;
        let mut builder = tempfile::Builder::new();
        let builder = builder.prefix(ROOT_PREFIX).rand_bytes(8);
        let folder = files::create_private_in(&parent.canonicalize()?, builder)?.keep();
        // The lock file is renamed into place only once it is locked. Otherwise another worker's
        // sweep could lock it first and remove the folder.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self {
            _lock: lock.persist(folder.join(LOCK))?,
            next: AtomicU64::new(1),
            folder,
        })
    }

    pub(crate) fn scratch(&self) -> io::Result<Scratch> {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        let mut scratch = Scratch {
            folder: self.folder.join(number.to_string()),
            short_link: None,
            lasting: None,
        };
        create_private(&scratch.work())?;
        let home = scratch.home();
        create_private(&home)?;
        scratch.short_link = files::short_link_to(&home);
        Ok(scratch)
    }
}

impl Drop for ScratchRoot {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

/// Removes the folders of workers that are no longer running.
fn sweep(parent: &Path) -> io::Result<()> {
    for entry in fs::read_dir(parent)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        // Workers of version 0.1.0 name their folders with a UUID.
        let is_root = name.starts_with(ROOT_PREFIX) || Uuid::parse_str(&name).is_ok();
        let lock = File::options().write(true).open(entry.path().join(LOCK));
        if is_root && lock.as_ref().is_ok_and(|lock| lock.try_lock().is_ok()) {
            files::remove_short_links_into(&entry.path());
            remove(&entry.path());
        }
    }
    Ok(())
}

/// The only place where one process may write. It is removed when dropped.
pub(crate) struct Scratch {
    pub folder: PathBuf,
    /// A short link to its home, if the home's own path is too long.
    short_link: Option<TempPath>,
    /// A folder inside it that is saved before the rest is removed.
    pub lasting: Option<LastingFolder>,
}

impl Scratch {
    /// The working folder, for a copy of the brain's files.
    pub(crate) fn work(&self) -> PathBuf {
        self.folder.join("work")
    }

    /// The home folder, for settings and temporary files.
    pub(crate) fn home(&self) -> PathBuf {
        self.folder.join("home")
    }

    /// The home folder, by a path that is short enough for Unix sockets.
    pub(crate) fn temporary(&self) -> PathBuf {
        (self.short_link.as_ref()).map_or_else(|| self.home(), |link| link.to_path_buf())
    }

    /// Moves the working folder of `other` into this folder, and returns its path. The name gets a
    /// random end, so that no program that ran here can have taken it.
    pub(crate) fn adopt(&self, other: &Self, name: &str) -> io::Result<PathBuf> {
        let path = self
            .folder
            .join(format!("{name}-{:016x}", rand::random::<u64>()));
        fs::rename(other.work(), &path).map(|()| path)
    }

    /// Whether the disk is so full that a compiler's temporary files could have filled it.
    pub(crate) fn is_short_of_space(&self) -> bool {
        files::free_space(&self.folder).is_ok_and(|bytes| bytes < 1 << 30)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.lasting.iter().for_each(LastingFolder::save);
        remove(&self.folder);
    }
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::testing::write;

    #[test]
    fn only_the_folders_of_dead_workers_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let parent = parent.path();
        let living = ScratchRoot::open(parent).unwrap();
        let dead = [Uuid::new_v4().to_string(), "w-abcd1234".to_owned()];
        let dead = dead.map(|name| write(parent, &format!("{name}/lock"), "", 0o600));
        let foreign = write(parent, "thesis/lock", "", 0o600);
        let _newcomer = ScratchRoot::open(parent).unwrap();
        assert!(living.folder.exists() && foreign.exists());
        assert!(!dead.iter().any(|lock| lock.parent().unwrap().exists()));
    }

    #[test]
    fn a_long_home_has_a_short_link_that_is_removed_with_it_or_by_the_next_sweep() {
        let folder = tempfile::tempdir().unwrap();
        let parent = folder.path().join("long".repeat(20));
        let root = ScratchRoot::open(&parent).unwrap();
        let [ended, killed] = [(); 2].map(|()| root.scratch().unwrap());
        let links = [ended.temporary(), killed.temporary()];
        assert!(links[0].as_os_str().len() <= files::LONGEST_TMPDIR);
        assert_eq!(links[0].canonicalize().unwrap(), ended.home());

        drop(ended);
        assert_eq!(links.each_ref().map(|it| it.is_symlink()), [false, true]);
        root._lock.unlock().unwrap();
        ScratchRoot::open(&parent).unwrap();
        assert!(!links[1].is_symlink());
    }

    #[test]
    fn a_scratch_folder_is_removed_despite_its_permissions_and_without_following_links() {
        let parent = tempfile::tempdir().unwrap();
        let outside = write(parent.path(), "outside/file", "", 0o600);
        let root = ScratchRoot::open(parent.path()).unwrap();
        let scratch = root.scratch().unwrap();
        let locked = write(&scratch.work(), "locked/file", "", 0o000);
        fs::set_permissions(locked.parent().unwrap(), Permissions::from_mode(0o000)).unwrap();
        symlink(outside.parent().unwrap(), scratch.home().join("link")).unwrap();
        let path = scratch.folder.clone();
        drop(scratch);
        assert!(!path.exists() && outside.exists());
    }
}
