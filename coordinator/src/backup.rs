//! Copies of a data folder. A backup is itself a data folder, so restoring one is copying it back.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use matchfarm_core::brains::brain::is_digest;
use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::tournament::Openings;
use matchfarm_proto::v1::BackupSummary;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::data::files::{Files, hash_file};
use crate::data::folder::DataFolder;
use crate::data::tls::Identity;
use crate::error::{Error, Result};
use crate::os;
use crate::store::{Setting, Store};

/// The prefix of a staging folder, which holds an unfinished copy.
const PARTIAL: &str = ".matchfarm-partial-";

/// A backup that is being written. It is staged in a temporary folder, and renamed into place once
/// it is complete and on disk. If it is dropped before that, it is deleted.
pub struct Destination {
    target: PathBuf,
    staging: TempDir,
    /// The staging folder is inside the target. That is so if the target exists, since it may be a
    /// mount point, which a rename cannot replace.
    is_inside: bool,
}

/// How the uploaded files get into a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    /// Hard links, for a temporary copy that is about to be sent elsewhere.
    Link,
}

fn make_room_for(path: &Path) -> Result<()> {
    os::create_private_folder(parent(path)).map_err(Error::at(path))
}

fn create_private(path: &Path) -> Result<File> {
    make_room_for(path)?;
    os::create_private_file(path).map_err(Error::at(path))
}

fn copy_private(from: &Path, to: &Path) -> Result<()> {
    let mut source = File::open(from).map_err(Error::at(from))?;
    let copied = io::copy(&mut source, &mut create_private(to)?);
    copied.map(drop).map_err(Error::at(to))
}

fn sync(path: &Path) -> Result<()> {
    let synced = File::open(path).and_then(|file| file.sync_all());
    synced.map_err(Error::at(path))
}

fn parent(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// Whether the target folder exists. It is an error if it is not empty, or is not a folder.
fn exists_empty(target: &Path) -> Result<bool> {
    let taken = || {
        Error::Invalid(format!(
            "{} exists already, and nothing is ever overwritten; name a new or empty folder",
            target.display()
        ))
    };
    let is_in_the_way = |entry: fs::DirEntry| {
        let name = entry.file_name();
        name != "lost+found" && !name.to_string_lossy().starts_with(PARTIAL)
    };
    match fs::read_dir(target) {
        Ok(entries) => match entries.flatten().any(is_in_the_way) {
            true => Err(taken()),
            false => Ok(true),
        },
        Err(error) if error.kind() == ErrorKind::NotFound && !target.is_symlink() => Ok(false),
        Err(_) if target.is_file() || target.is_symlink() && !target.is_dir() => Err(taken()),
        Err(error) => Err(Error::at(target)(error)),
    }
}

/// Creates a private data folder without a database. It is deleted when it is dropped.
pub(crate) fn create_staging_folder(place: &Path) -> Result<TempDir> {
    let staging = fs::create_dir_all(place).and_then(|()| os::private_temp_folder(place, PARTIAL));
    let staging = staging.map_err(Error::at(place))?;
    Files::new(DataFolder::new(staging.path()).files()).prepare()?;
    Ok(staging)
}

impl Destination {
    pub fn new(target: &Path) -> Result<Self> {
        let is_inside = exists_empty(target)?;
        Ok(Self {
            target: target.to_owned(),
            staging: create_staging_folder(if is_inside { target } else { parent(target) })?,
            is_inside,
        })
    }

    /// The staging folder, which holds the copy until it is complete.
    pub fn folder(&self) -> DataFolder {
        DataFolder::new(self.staging.path())
    }

    /// Creates a file that a coordinator is sending. Only the paths of a data folder are accepted.
    pub fn create(&self, relative: &str) -> Result<File> {
        let (folder, path) = (self.folder(), self.staging.path().join(relative));
        let is_plain = !relative.split('/').any(|it| matches!(it, "" | "." | ".."));
        let is_upload = is_plain
            && path.starts_with(folder.files())
            && relative.rsplit('/').next().is_some_and(is_digest);
        if path != folder.database() && path != folder.certificate() && !is_upload {
            return Err(Error::Unavailable(format!(
                "this matchfarm does not know {relative:?} as part of a backup; use the coordinator's version"
            )));
        }
        create_private(&path)
    }

    pub fn finish(self) -> Result<()> {
        let (staged, target) = (self.folder(), DataFolder::new(&self.target));
        for path in staged.contents()? {
            sync(&path)?;
        }
        // A rename fails if the target folder is not empty, so a concurrent backup is never
        // replaced.
        let rename = |from: &Path, to: &Path| fs::rename(from, to).map_err(Error::at(to));
        if !self.is_inside {
            rename(staged.path(), target.path())?;
            return sync(parent(&self.target));
        }
        rename(&staged.files(), &target.files())?;
        if staged.certificate().exists() {
            rename(&staged.certificate(), &target.certificate())?;
        }
        // The database goes last, since a folder without one is not taken for a backup.
        rename(&staged.database(), &target.database())?;
        // This may fail if another user owns the folder. The files in it are private anyway.
        let _ = os::make_private(&self.target);
        sync(&self.target)
    }
}

impl DataFolder {
    /// The folder itself, and every folder and file in it.
    pub(crate) fn contents(&self) -> Result<Vec<PathBuf>> {
        let entries = WalkDir::new(self.path()).into_iter();
        let paths = entries.map(|entry| Ok(entry?.into_path()));
        paths
            .collect::<io::Result<_>>()
            .map_err(Error::at(self.path()))
    }

    /// Copies a consistent snapshot of the folder, without holding up a coordinator that runs on
    /// it.
    pub fn copy_into(&self, copy: &DataFolder, transfer: Transfer) -> Result<BackupSummary> {
        let files = Files::new(self.files());
        // A file is always stored before the rows that refer to it. So every file that the snapshot
        // needs will be found below, provided that none is removed meanwhile.
        let _no_sweeping = files.hold_off_sweeping()?;
        create_private(&copy.database())?;
        let snapshot = Store::copy(self, &copy.database())?;
        // Drop the key, so that a restored copy rejects all older tickets. They may refer to draws
        // and corrections made after this snapshot.
        snapshot.set(Setting::SealKey, None)?;
        if self.certificate().exists() {
            copy_private(&self.certificate(), &copy.certificate())?;
        }
        let uploads = files.paths(&snapshot.entry_folders()?)?;
        let mut warnings = Vec::new();
        for from in &uploads {
            let relative = from.strip_prefix(self.path()).map_err(Error::damaged)?;
            let to = copy.path().join(relative);
            make_room_for(&to)?;
            if transfer == Transfer::Copy || fs::hard_link(from, &to).is_err() {
                copy_private(from, &to)?;
            }
            // An uploaded file is named by its digest.
            if !to.ends_with(hash_file(&to)?.finalize().to_hex().as_str()) {
                let from = from.display();
                warnings.push(format!("{from} is damaged: it does not match its digest"));
            }
        }
        warnings.extend(missing_from_copy(&snapshot, copy)?);
        let headers = snapshot.archive_headers()?;
        let contents = copy.contents()?.into_iter().flat_map(fs::metadata);
        let sizes = contents.filter(fs::Metadata::is_file);
        Ok(BackupSummary {
            tournaments: snapshot.headers()?.len() as u64,
            games: headers.iter().map(|header| header.games_played).sum(),
            files: uploads.len() as u64,
            bytes: sizes.map(|metadata| metadata.len()).sum(),
            warnings,
        })
    }
}

/// Warnings about what a restore from the copy would lack.
fn missing_from_copy(snapshot: &Store, copy: &DataFolder) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let own = Identity::read(&copy.certificate(), &copy.certificate());
    let advertised = snapshot.setting(Setting::Fingerprint)?;
    if advertised.is_some() && advertised != own.ok().map(|own| own.fingerprint) {
        warnings.push(
            "join URLs name a certificate that is not in the data folder; \
             keep the files of --tls-cert and --tls-key too"
                .to_owned(),
        );
    }
    for header in snapshot.headers()? {
        if header.state.has_ended() {
            continue;
        }
        let entrants = snapshot.entrants(header.id)?;
        let referee = RefereePackage::of_spec(&header.definition.conditions.game);
        let shipped = entrants.iter().flat_map(|entrant| entrant.brain.files());
        let shipped = shipped.chain(referee.iter().flat_map(|it| &it.program.files));
        let shipped = shipped.chain(header.extras.coursework.files());
        let book = match &header.definition.openings {
            Openings::Book { digest } => Some(digest),
            _ => None,
        };
        let mut needed = shipped.map(|file| &file.digest).chain(book);
        if let Some(digest) = needed.find(|digest| !copy.files().join(digest).exists()) {
            let id = header.id;
            warnings.push(format!(
                "tournament {id} needs files/{digest}, which is missing"
            ));
        }
    }
    Ok(warnings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_files_of_a_data_folder_are_taken_and_an_unfinished_copy_vanishes() {
        let place = tempfile::tempdir().unwrap();
        let destination = Destination::new(&place.path().join("copy")).unwrap();
        let digest = "a".repeat(64);
        for name in [
            "matchfarm.db",
            "tls.pem",
            &format!("files/{digest}"),
            &format!("files/entries/e/{digest}"),
        ] {
            destination.create(name).unwrap();
        }
        for name in [
            "../x",
            "lock",
            "files/x",
            &format!("files/../../{digest}"),
            "tls.pem",
        ] {
            assert!(destination.create(name).is_err(), "{name}");
        }
        drop(destination);
        assert_eq!(fs::read_dir(place.path()).unwrap().count(), 0);
    }
}
