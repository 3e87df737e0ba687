//! The files of submissions: their contents, their paths, and what their names say about them.

pub(crate) mod archive;
mod installed;
pub(crate) mod kinds;
pub(crate) mod local_files;
pub(crate) mod notebook;
pub(crate) mod repair;
pub(crate) mod tree;

pub(crate) use self::installed::{installed, is_installed};
pub(crate) use self::local_files::{LocalFiles, SpoolError, StoredFile, digest_of};
pub(crate) use self::tree::{FileTree, MAX_ENTRIES, Owner, inner_path, is_never_shipped, join};
