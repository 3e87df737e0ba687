//! Brains' files on a worker: the cache, the builds in it, and the folders in which brains run.
//!
//! ```text
//! CACHE/files/DIGEST        a file, checked against its name whenever it is read
//! CACHE/packages/KEY/       a course's Python packages, which all its brains read
//! CACHE/files/KEY.build     the list of what a build left, or of a lasting folder or Wine prefix
//! CACHE/scratch/HOST/N/     one process's own copy of its files, and its home
//! ```

mod build_output;
mod cache;
mod lasting;
mod scratch;
mod suitability;

use std::io::{self, Read};

pub(crate) use build_output::BuildOutput;
pub(crate) use cache::Cache;
pub(crate) use lasting::LastingFolder;
pub(crate) use scratch::Scratch;
pub use suitability::{UnusableCache, check_cache};

pub(crate) fn digest_of(contents: impl Read) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    Ok(hasher.update_reader(contents)?.finalize().to_string())
}
