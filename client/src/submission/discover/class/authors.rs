//! Groups the entries of a class's directory by author.

use std::collections::{HashMap, HashSet};

use matchfarm_core::brains::executable::{Header, is_library};
use matchfarm_proto::v1::Author;

use super::course_site::{CourseSite, CourseSiteKind};
use super::listing::{DirectoryEntry, EntryKind};
use crate::submission::files::kinds;

/// What one author handed in.
pub(crate) struct StudentSubmission {
    pub name: String,
    /// A longer name, which tells two students with the same name apart.
    pub full_name: String,
    pub parts: Vec<SubmittedEntry>,
    /// Empty unless it came from a course site.
    pub authors: Vec<Author>,
}

pub(crate) struct SubmittedEntry {
    /// Its path in the working folder.
    pub path: String,
    pub entry: DirectoryEntry,
    /// Canvas's number for the upload.
    pub upload: Option<u64>,
}

/// Groups the entries by author. Also returns the names of the entries that are not submissions.
/// `authors` maps an entry to its student if the entry's name does not say, as with Gradescope.
pub(crate) fn group_by_author(
    entries: Vec<DirectoryEntry>,
    authors: &HashMap<String, Vec<Author>>,
    takes_any_file: bool,
) -> (Vec<StudentSubmission>, Vec<String>) {
    let site = CourseSite::of(entries.iter().map(|entry| &*entry.name));
    let sources = entries.iter().filter(|it| kinds::is_compiled(&it.name));
    let sources: HashSet<String> = sources.map(|it| kinds::stem(&it.name).to_owned()).collect();
    let (mut submissions, mut ignored) = (Vec::<StudentSubmission>::new(), Vec::new());
    let mut by_author = HashMap::new();
    let mut companions = Vec::new();
    for entry in entries {
        let is_folder = matches!(entry.kind, EntryKind::Folder);
        let (file, mut upload) = (entry.name.clone(), None);
        let mut own_authors = authors.get(&file).cloned().unwrap_or_default();
        let team = Vec::from_iter(own_authors.iter().map(|it| &*it.name)).join(" & ");
        let (name, full_name, path) = match site.as_ref().and_then(|site| site.read(&file)) {
            _ if matches!(entry.kind, EntryKind::NeverShipped) => {
                ignored.push(file);
                continue;
            }
            Some(download) => {
                let student = if team.is_empty() {
                    download.student
                } else {
                    &team
                };
                own_authors.extend(team.is_empty().then(|| download.author()));
                let full_name = format!("{student} {}", download.number);
                if let CourseSiteKind::Canvas(number) = download.kind {
                    upload = Some(number);
                }
                let path = match download.file {
                    _ if is_folder => String::new(),
                    "" => file.clone(),
                    own => own.to_owned(),
                };
                (student, full_name, path)
            }
            None if is_folder => (&*file, file.clone(), String::new()),
            None if companion_stem(&entry).is_some_and(|stem| sources.contains(stem)) => {
                companions.push(entry);
                continue;
            }
            None if is_submission(&entry, takes_any_file) => {
                (kinds::stem(&file), file.clone(), file.clone())
            }
            None => {
                ignored.push(file);
                continue;
            }
        };
        let index = *by_author
            .entry(full_name.clone())
            .or_insert(submissions.len());
        let part = SubmittedEntry {
            path,
            entry,
            upload,
        };
        match submissions.get_mut(index) {
            Some(work) => {
                work.parts.push(part);
                let authors = work.authors.iter_mut().zip(own_authors);
                authors.for_each(|(known, again)| known.late |= again.late);
            }
            None => submissions.push(StudentSubmission {
                name: name.to_owned(),
                full_name,
                parts: vec![part],
                authors: own_authors,
            }),
        }
    }
    let by_stem = submissions.iter().enumerate();
    let by_stem = by_stem.filter(|(_, work)| kinds::is_compiled(&work.full_name));
    let by_stem: HashMap<String, usize> = by_stem.map(|(at, it)| (it.name.clone(), at)).collect();
    for entry in companions {
        let index = companion_stem(&entry).and_then(|stem| by_stem.get(stem));
        match index.and_then(|&index| submissions.get_mut(index)) {
            Some(work) => work.parts.push(SubmittedEntry {
                path: entry.name.clone(),
                entry,
                upload: None,
            }),
            None => ignored.push(entry.name),
        }
    }
    (submissions, ignored)
}

/// The stem of a file that belongs with a source file: `bot` for `bot.h`, `bot.exe` or `bot.class`.
fn companion_stem(entry: &DirectoryEntry) -> Option<&str> {
    let name = entry.name.as_str();
    match entry.kind {
        EntryKind::File {
            header: Header::Windows,
            ..
        } => Some(kinds::stem(name)),
        _ if kinds::is_c_header(name) || kinds::has_suffix(name, ".class") => {
            Some(name.rsplit_once('.')?.0)
        }
        _ => None,
    }
}

/// In doubt a file counts as a submission, so that no student's work is silently dropped.
fn is_submission(entry: &DirectoryEntry, takes_any_file: bool) -> bool {
    let name = entry.name.as_str();
    match &entry.kind {
        _ if is_library(name) => false,
        EntryKind::File { header, .. } if header.is_program() => true,
        _ if kinds::is_document(name) => false,
        EntryKind::File { has_run_bit, .. } => {
            takes_any_file || kinds::is_code(name) || *has_run_bit
        }
        EntryKind::Folder | EntryKind::Unreadable => true,
        EntryKind::NeverShipped => false,
    }
}
