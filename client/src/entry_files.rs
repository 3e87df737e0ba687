//! Copies of entrants' uploads, in a folder or a zip, under names that any system can take.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use matchfarm_proto::{Client, v1};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// In bytes. File systems allow 255, and a repeated name needs room for a number.
const LONGEST_NAME: usize = 200;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// One upload, and the folder that its files go in.
pub struct Upload {
    pub entry: v1::Entry,
    pub folder: String,
}

/// Whose uploads to copy.
#[derive(Clone, Copy)]
pub enum Of<'a> {
    OpenTournament(u64),
    BareGame(&'a str),
    Everything,
}

/// Which of an entrant's uploads to copy.
#[derive(Clone, Copy)]
pub enum Which {
    Newest,
    NewestOnTime,
    Playing,
}

/// One part of a path. The end of a long name is kept, since that says what kind of file it is.
fn safe_name(name: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    let name = name.replace(is_unsafe, "_");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..].trim();
    let name = name.trim_end_matches(['.', ' ']);
    let lower = name.to_lowercase();
    let stem = lower.split('.').next().unwrap_or_default();
    let is_device = DEVICES.contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    // Git runs commands that a `.git` folder names, and a shell's `*` passes a dash as a flag.
    match name.is_empty() || is_device || lower == ".git" || name.starts_with('-') {
        true => format!("_{name}"),
        false => name.to_owned(),
    }
}

/// Paths that differ even where case does not count.
#[derive(Default)]
struct Paths(HashSet<String>);

impl Paths {
    fn add<'a>(&mut self, parts: impl IntoIterator<Item = &'a str>) -> String {
        let wanted = Vec::from_iter(parts.into_iter().map(safe_name)).join("/");
        let (mut path, mut number) = (wanted.clone(), 1);
        while !self.0.insert(path.to_lowercase()) {
            number += 1;
            path = format!("{wanted} ({number})");
        }
        path
    }
}

/// Newest first.
async fn list(client: &Client, of: Of<'_>) -> Result<Vec<v1::Entry>> {
    let request = v1::ListEntriesRequest::default();
    let mut entries = client
        .entries()
        .list_entries(request)
        .await?
        .into_inner()
        .entries;
    entries.retain(|it| match of {
        Of::OpenTournament(id) => it.tournament_id == Some(id),
        Of::BareGame(game) => it.tournament_id.is_none() && it.game == game,
        Of::Everything => true,
    });
    Ok(entries)
}

/// The entrants who play from their own machines, so that there are no files of what plays.
pub async fn dialled_in(client: &Client, of: Of<'_>) -> Result<Vec<String>> {
    let entries = list(client, of).await?.into_iter();
    Ok(entries
        .filter(|it| it.current && it.dialled_in)
        .map(|it| it.entrant)
        .collect())
}

/// One upload of each entrant, among those that have files.
pub async fn choose(client: &Client, of: Of<'_>, which: Which) -> Result<Vec<Upload>> {
    let (mut entries, mut seen) = (list(client, of).await?, HashSet::new());
    entries.retain(|it| {
        let may_count = match which {
            Which::Newest => true,
            Which::NewestOnTime => !it.late,
            Which::Playing => it.current,
        };
        it.has_files && may_count && seen.insert((it.token_id, it.tournament_id, it.game.clone()))
    });
    entries.sort_by_cached_key(|it| (it.entrant.to_lowercase(), it.token_id));
    let mut paths = Paths::default();
    let copy = |entry: v1::Entry| {
        let target = entry.tournament_name.as_deref().unwrap_or(&entry.game);
        let above = matches!(of, Of::Everything).then_some(target);
        let folder = paths.add(above.into_iter().chain([&*entry.entrant]));
        Upload { entry, folder }
    };
    Ok(entries.into_iter().map(copy).collect())
}

impl Upload {
    /// Calls `write` with each file's path as it begins, and then with each piece of it.
    async fn fetch(
        &self,
        client: &Client,
        mut write: impl FnMut(Option<String>, &[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let request = v1::DownloadEntryRequest { id: self.entry.id };
        let mut messages = client.entries().download_entry(request).await?.into_inner();
        let mut paths = Paths::default();
        while let Some(message) = messages.message().await? {
            let path = message.file.map(|file| paths.add(file.path.split('/')));
            write(
                path.map(|path| format!("{}/{path}", self.folder)),
                &message.chunk,
            )?;
        }
        Ok(())
    }

    /// Writes the upload's folder inside `parent`. It overwrites nothing.
    pub async fn save(&self, client: &Client, parent: &Path) -> Result<()> {
        let mut file = None;
        let write = |path: Option<String>, chunk: &[u8]| {
            if let Some(path) = path.map(|path| parent.join(path)) {
                fs::create_dir_all(path.parent().unwrap_or(parent))?;
                file = Some(File::create_new(path)?);
            }
            file.iter_mut().try_for_each(|file| file.write_all(chunk))
        };
        self.fetch(client, write).await
    }
}

/// A zip of the uploads, in a temporary file that is ready to be read.
pub async fn zipped(client: &Client, copies: &[Upload]) -> Result<File> {
    let mut zip = ZipWriter::new(tempfile::tempfile().context("cannot make a temporary file")?);
    // Most large uploads are archives already.
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for copy in copies {
        let write = |path: Option<String>, chunk: &[u8]| {
            if let Some(path) = path {
                zip.start_file(path, options)?;
            }
            zip.write_all(chunk)
        };
        copy.fetch(client, write).await?;
    }
    let mut file = zip.finish()?;
    file.rewind()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_in_its_folder_and_is_new() {
        let mut paths = Paths::default();
        for (sent, expected) in [
            ("Émile Borel/.env", "Émile Borel/.env"),
            ("émile borel/.env", "émile borel/.env (2)"),
            ("../../bot.py", "_/_/bot.py"),
            ("/C:\\a\n.py", "_/C__a_.py"),
            (".GIT/NUL.txt", "_.GIT/_NUL.txt"),
            ("-rf. ", "_-rf"),
        ] {
            assert_eq!(paths.add(sent.split('/')), expected);
        }
        let long = safe_name(&format!("{}.py", "é".repeat(300)));
        assert!(long.len() <= LONGEST_NAME && long.ends_with("é.py"));
    }
}
