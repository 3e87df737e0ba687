//! Permissions, links and facts about disks.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, Read};
pub(crate) use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::StatVfsMountFlags;
use tempfile::{TempDir, TempPath};

const PRIVATE: u32 = 0o700;
/// The path of a Unix socket has at most 107 bytes, of which Python takes up to 36 below `TMPDIR`.
pub(crate) const LONGEST_TMPDIR: usize = 70;
const SHORT_LINK_FOLDER: &str = "/tmp";
const SHORT_LINK_PREFIX: &str = "matchfarm-";

/// Changes whenever a file is modified or replaced.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Version(u64, u64, i64, i64);

pub(crate) fn version(file: &Metadata) -> Version {
    Version(file.dev(), file.ino(), file.ctime(), file.ctime_nsec())
}

/// Whether `path` leads to a file that somebody may run.
pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

pub(crate) fn owner_may_run(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// The first `length` bytes of a file, or all of a shorter one.
pub(crate) fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(length).read_to_end(&mut start)?;
    Ok(start)
}

/// Creates or empties a file. Close an `executable` one with [`close_executable`].
pub(crate) fn create(path: &Path, executable: bool) -> io::Result<File> {
    let mode = if executable { 0o755 } else { 0o644 };
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(mode);
    options.open(path)
}

/// Closes a program that has just been written, and waits until it can be run.
///
/// Linux runs no file that is open for writing, and a child that another thread has just forked
/// holds a copy of our descriptor until it execs. The lock is released with the last copy.
pub(crate) fn close_executable(file: File, path: &Path) -> io::Result<()> {
    file.lock()?;
    drop(file);
    File::open(path)?.lock_shared()
}

/// Creates a folder, and any missing ones above it, that only this user can enter.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(PRIVATE).create(folder)
}

/// Creates a folder with a random name that only this user can enter.
pub(crate) fn create_private_in(
    parent: &Path,
    name: &mut tempfile::Builder,
) -> io::Result<TempDir> {
    name.permissions(Permissions::from_mode(PRIVATE))
        .tempdir_in(parent)
}

/// Gives the owner all rights in a folder, and takes away everybody else's.
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(PRIVATE))
}

/// The entries of a folder, without any that cannot be read.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Makes a short link to `folder`, if its own path is too long for a folder of temporary files.
/// Without the link, only programs that make sockets there fail, so an error is ignored.
pub(crate) fn short_link_to(folder: &Path) -> Option<TempPath> {
    if folder.as_os_str().len() <= LONGEST_TMPDIR {
        return None;
    }
    let mut builder = tempfile::Builder::new();
    let link = builder
        .prefix(SHORT_LINK_PREFIX)
        .make_in(SHORT_LINK_FOLDER, |link| symlink(folder, link));
    Some(link.ok()?.into_temp_path())
}

/// Removes the links that [`short_link_to`] made to anything below `folder`.
pub(crate) fn remove_short_links_into(folder: &Path) {
    let Ok(folder) = folder.canonicalize() else {
        return;
    };
    for entry in entries(Path::new(SHORT_LINK_FOLDER)) {
        let name = entry.file_name();
        let is_ours = name.to_string_lossy().starts_with(SHORT_LINK_PREFIX);
        if is_ours && fs::read_link(entry.path()).is_ok_and(|it| it.starts_with(&folder)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Whether `folder` is on a disk that is mounted `noexec`.
pub(crate) fn forbids_running(folder: &Path) -> bool {
    let disk = rustix::fs::statvfs(folder);
    disk.is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// The bytes that this user can still write to the disk of `folder`.
pub(crate) fn free_space(folder: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(folder)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}
