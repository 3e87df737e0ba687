//! A `[[brain]]` that lists its `files` with their digests, as `show --toml` writes it.
//!
//! Its command and files are used exactly as given. A later change in how programs are discovered
//! therefore cannot alter what plays.

use anyhow::Result;
use matchfarm_core::brains::brain::is_digest;
use matchfarm_core::commit::{Commit, is_commit_id};

use super::description::Description;
use crate::settings::{Setting, without_credentials};

const OWN_KEYS: [&str; 6] = ["files", "digest", "untrusted", "broken", "commit", "bench"];
/// The keys of other brains that apply here too.
const SHARED_KEYS: [&str; 16] = [
    "name",
    "command",
    "build",
    "env",
    "protocol",
    "line_ending",
    "options",
    "time",
    "threads",
    "requires",
    "restart",
    "ponder",
    "white_pov",
    "init",
    "harness",
    "module",
];

/// The advice to give when a file differs from the one that played.
pub(crate) const STORED_COPIES: &str =
    "`matchfarm show TOURNAMENT --out DIR` writes the stored files";

#[derive(Debug, Default)]
pub(crate) struct PinnedBrain {
    pub files: Vec<Setting>,
    /// The digest of the installed program that the command begins with.
    pub digest: Option<String>,
    pub untrusted: bool,
    /// Why the brain cannot start, if it was recorded as broken.
    pub broken: Option<String>,
}

pub(crate) fn read_digest(setting: &Setting) -> Result<String> {
    let digest = setting.text()?.trim().to_lowercase();
    match is_digest(&digest) {
        true => Ok(digest),
        false => Err(setting.error("digest takes the 64 hexadecimal digits of a BLAKE3 hash")),
    }
}

/// Reads the table that says which commit the files came from.
fn read_commit(setting: &Setting) -> Result<Commit> {
    let keys = [
        "id",
        "ref",
        "repository",
        "subject",
        "network",
        "uncommitted",
    ];
    let [id, reference, repository, subject, network, uncommitted] = setting.fields(keys)?;
    let text = |it: Option<Setting>| it.map(|it| it.scalar()).transpose();
    let id = text(id)?.filter(|id| is_commit_id(id));
    Ok(Commit {
        id: id.ok_or_else(|| setting.error("commit needs an id, which is its whole hash"))?,
        reference: text(reference)?.unwrap_or_default(),
        repository: without_credentials(&text(repository)?.unwrap_or_default()),
        subject: text(subject)?.unwrap_or_default(),
        uncommitted: uncommitted.map_or(Ok(false), |it| it.boolean())?,
        network: text(network)?,
    })
}

impl PinnedBrain {
    /// `None` if the table has neither `files` nor `broken`. `shared` has the defaults for every
    /// brain.
    pub(crate) fn read(
        brain: &Setting,
        shared: &Description,
    ) -> Result<Option<(Description, Self)>> {
        let entries = brain.entries().unwrap_or_default();
        let is_pinned = |it: &Setting| it.key == "files" || it.key == "broken";
        if !brain.is_table() || !entries.iter().any(is_pinned) {
            return Ok(None);
        }
        let (mut description, mut pinned) = (shared.clone(), Self::default());
        for setting in entries {
            match setting.key.as_str() {
                "files" => pinned.files.extend_from_slice(setting.items()),
                "digest" => pinned.digest = Some(read_digest(&setting)?),
                "untrusted" => pinned.untrusted = setting.boolean()?,
                "broken" => pinned.broken = Some(setting.text()?.to_owned()),
                "commit" => description.extras.commit = Some(read_commit(&setting)?),
                "bench" => description.set(&setting)?,
                key if SHARED_KEYS.contains(&key) => description.set(&setting)?,
                key if Description::has_key(key) => {
                    return Err(setting.error(format!("{key} does not go with files or broken")));
                }
                _ => return Err(setting.unknown_key(&[&OWN_KEYS[..], &SHARED_KEYS].concat())),
            }
        }
        let starts = description.command.is_some() || description.build.is_some();
        match (&description.name, &pinned.broken) {
            (None, _) => Err(brain.error("a brain that has files or broken needs a name")),
            (_, None) if !starts => {
                Err(brain.error("a brain with files needs a command or a build"))
            }
            (_, Some(_)) if starts || !pinned.files.is_empty() => {
                Err(brain.error("a broken brain has no command, build or files; remove broken"))
            }
            _ => Ok(Some((description, pinned))),
        }
    }
}
