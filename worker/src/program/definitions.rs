//! Recognises a script that only defines functions, and so ends as soon as it starts.

use std::path::Path;

use matchfarm_core::input::list::abridged;
use walkdir::WalkDir;

use super::diagnosis::excerpt;
use crate::os::files::read_start;

pub(crate) const ADVICE: &str = "it needs a main program that speaks the protocol, or the \
                                 organiser's harness, which an upload gets only in an open \
                                 tournament (docs/assignments.md)";

const SCRIPTS: [&str; 3] = ["py", "js", "mjs"];
const MOST_READ: u64 = 256 << 10;
const MOST_ENTRIES: usize = 200;
/// Text with one of these may read its input, itself or through a library.
const WAYS_TO_READ: [&str; 7] = [
    "stdin", "input(", "read(0", "open(0", "dup(0", "Sync(0", "socket",
];

/// A link is not followed, since a build could point it at a file that only the worker may read.
fn text_of(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|it| it.is_file())?;
    Some(String::from_utf8_lossy(&read_start(path, MOST_READ).ok()?).into_owned())
}

fn reads_input(text: &str) -> bool {
    WAYS_TO_READ.iter().any(|way| text.contains(way))
}

fn defined_by(line: &str) -> Option<&str> {
    let prefixes = ["export ", "default ", "async "];
    let line = (prefixes.iter()).fold(line, |line, it| line.trim_start_matches(it));
    let is_function = line.contains("=>") || line.contains("function");
    let rest = match line.split_once(' ')? {
        ("def" | "class" | "function", rest) => rest,
        ("const" | "let" | "var", rest) if is_function => rest,
        (first, _) if is_function => first.rsplit_once("exports.")?.1,
        _ => return None,
    };
    let name = rest
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next();
    name.filter(|name| !name.is_empty())
}

/// What to say if the command's script exits at once. Nothing may be running in `folder`.
pub(crate) fn only_defines(folder: &Path, words: &[String]) -> Option<String> {
    let is_script = |path: &Path| {
        SCRIPTS
            .iter()
            .any(|it| path.extension() == Some(it.as_ref()))
    };
    let name = words.iter().find(|word| is_script(Path::new(word)))?;
    let script = folder.join(name).canonicalize().ok()?;
    let text = text_of(&script).filter(|text| script.starts_with(folder) && !reads_input(text))?;
    let names = Vec::from_iter(text.lines().filter_map(defined_by));
    let mut entries = WalkDir::new(folder)
        .into_iter()
        .take(MOST_ENTRIES)
        .flatten();
    let uses_reader = entries.any(|entry| {
        let (path, module) = (entry.path(), entry.path().file_stem().unwrap_or_default());
        is_script(path)
            && text.contains(&*module.to_string_lossy())
            && text_of(path).is_some_and(|text| reads_input(&text))
    });
    (!names.is_empty() && !uses_reader).then(|| {
        let (name, names) = (name.trim_start_matches("./"), abridged(&names, 4));
        let what = excerpt(&format!(
            "{name} only defines functions or classes ({names})"
        ));
        format!("{what}, and never reads its input; {ADVICE}")
    })
}
