//! Restores a submission to what its author had: unpacked, executable, and with usable line ends
//! and encodings.

use anyhow::{Context, Result};
use matchfarm_core::brains::executable::Header;
use matchfarm_core::coursework::is_wheel;
use matchfarm_core::input::text;

use super::archive::{self, UnpackLimits};
use super::kinds::{self, Language};
use super::local_files::{LocalFiles, StoredFile};
use super::notebook;
use super::tree::FileTree;

/// How many nested archives are opened. A zip in a zip is common. Each level has the unpacking
/// limit to itself, so the depth is limited too.
const MAX_NESTING: usize = 3;

/// Unpacks a lone archive, removes the folders that enclose everything, and repairs the files. An
/// enclosing folder stays if `keep` accepts its name.
pub(crate) fn tidy(
    tree: FileTree,
    limits: UnpackLimits,
    keep: impl Fn(&str) -> bool,
    files: &mut LocalFiles,
) -> Result<FileTree> {
    let mut tree = open_archives(tree, limits, files)?;
    tree.unwrap_folders(keep);
    tree.retain(|path, _| !is_wheel(path));
    repair_files(&mut tree, files)?;
    Ok(tree)
}

/// Replaces a tree that holds just an archive, and perhaps a report, by what is in the archive.
fn open_archives(
    mut tree: FileTree,
    limits: UnpackLimits,
    files: &mut LocalFiles,
) -> Result<FileTree> {
    for _ in 0..MAX_NESTING {
        let is_work = |path: &str| !kinds::is_document(path) || kinds::is_own_settings(path);
        let work = tree.visible().filter(|(path, _)| is_work(path));
        let [(path, stored)] = work.take(2).collect::<Vec<_>>()[..] else {
            break;
        };
        if !kinds::is_archive(path) {
            break;
        }
        let content = files.reader(stored)?;
        let name = kinds::file_name(path).to_owned();
        let unpacked = archive::unpack(content, &name, limits, files)?;
        let left_out = [tree.left_out, unpacked.left_out].concat();
        tree =
            FileTree::of_files(unpacked.files).with_context(|| format!("cannot unpack {name}"))?;
        tree.left_out = left_out;
    }
    Ok(tree)
}

/// Makes each program executable, and converts to plain UTF-8 the text that its tools could not
/// read.
fn repair_files(tree: &mut FileTree, files: &mut LocalFiles) -> Result<()> {
    for (path, stored) in tree.files_mut() {
        if let Some(repaired) = plain_text(path, stored, files)? {
            *stored = StoredFile {
                executable: stored.executable,
                ..files.add(repaired.as_bytes())?
            };
        }
        stored.executable |= stored.header.is_program();
    }
    Ok(())
}

/// The text to ship in place of a file, if it needs one. Scripts and Makefiles lose CRLF and
/// byte-order marks, a source becomes UTF-8 if its compiler would refuse it, and a notebook's export
/// loses its magics. Other files keep their bytes.
fn plain_text(path: &str, stored: &StoredFile, files: &LocalFiles) -> Result<Option<String>> {
    let language = Language::of(path);
    if language == Some(Language::Python) {
        let bytes = files.source(stored)?;
        let text = text::decode(&bytes).ok();
        // Python refuses UTF-16, which Notepad and PowerShell may save.
        let is_wide = bytes.contains(&0);
        let plain = text.as_deref().and_then(notebook::plain_export);
        return Ok(plain.or(text.filter(|_| is_wide)));
    }
    let is_by_line = kinds::is_makefile(path)
        || kinds::has_suffix(path, ".sh")
        || matches!(stored.header, Header::Unfit(_));
    let is_compiled = language.is_some_and(Language::is_compiled) || kinds::is_c_header(path);
    if !is_by_line && !is_compiled {
        return Ok(None);
    }
    let bytes = files.source(stored)?;
    let has_mark = bytes.starts_with("\u{feff}".as_bytes());
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let first_line = lines.next().unwrap_or_default();
    let needs_repair = match language {
        _ if is_by_line => has_mark || first_line.ends_with(b"\r"),
        // javac reads only UTF-8, without a byte-order mark.
        Some(Language::Java) => has_mark || str::from_utf8(&bytes).is_err(),
        // C compilers and the like refuse UTF-16, which Visual Studio may save.
        _ => first_line.contains(&0),
    };
    // A file that does not decode is a binary, and stays as it is.
    Ok(needs_repair.then(|| text::decode(&bytes).ok()).flatten())
}
