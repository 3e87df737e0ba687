//! The folder in which a Gomocup brain keeps files from one process to the next.
//!
//! Each process works on a copy. If it has changed that, the copy replaces the stored folder when the
//! process ends. So no process ever sees a file that another is still writing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use matchfarm_core::referee::player::Failure;
use walkdir::WalkDir;

use super::{BuildOutput, Cache, Scratch};
use crate::abort::Abort;

/// Each file and folder counts as at least this many bytes, which limits their number.
const LEAST_SIZE: u64 = 4096;

pub(crate) struct LastingFolder {
    pub path: PathBuf,
    key: String,
    limit: u64,
    /// What it held when it was copied.
    before: BuildOutput,
    cache: Arc<Cache>,
}

/// It follows no link, and stops counting at the limit.
fn exceeds(folder: &Path, limit: u64) -> bool {
    let entries = WalkDir::new(folder)
        .follow_root_links(false)
        .min_depth(1)
        .max_open(2);
    let mut total = 0u64;
    entries.into_iter().flatten().any(|entry| {
        let size = entry.metadata().map_or(0, |it| it.len());
        total = total.saturating_add(size.max(LEAST_SIZE));
        total > limit
    })
}

impl LastingFolder {
    /// Copies into `scratch` the folder of the brain with this name in this tournament.
    pub(crate) fn open(
        cache: &Arc<Cache>,
        scratch: &Scratch,
        (tournament, brain): (&str, &str),
        limit: u64,
        abort: &Abort,
    ) -> Result<Self, Failure> {
        let owner = serde_json::json!(["lasting folder", tournament, brain]);
        let key = blake3::hash(owner.to_string().as_bytes()).to_string();
        let copy = BuildOutput::restore(&key, cache, abort)?;
        let copy = copy.map_or_else(|| cache.scratch(), Ok)?;
        let fault = |error| cache.fault(error);
        Ok(Self {
            before: BuildOutput::survey(&copy.work()).map_err(fault)?,
            path: scratch.adopt(&copy, "lasting").map_err(fault)?,
            key,
            limit,
            cache: cache.clone(),
        })
    }

    pub(crate) fn is_too_large(&self) -> bool {
        exceeds(&self.path, self.limit)
    }

    /// Nothing may be running in the folder. If it is too large or cannot be read, the stored one
    /// stays as it is.
    pub(super) fn save(&self) {
        if !self.is_too_large()
            && let Ok(now) = BuildOutput::survey(&self.path)
            && now != self.before
            && let Err(error) = now.store(&self.key, &self.path, &self.cache)
        {
            tracing::warn!("cannot keep a brain's lasting folder: {error}");
        }
    }
}
