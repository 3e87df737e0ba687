//! Supplies the Windows calls that sources built on Gomocup's C++ and Python templates make.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use crate::submission::diagnostics::Diagnostics;
use crate::submission::discover::source_text::{self, MainFunction};
use crate::submission::files::kinds::{self, Language};
use crate::submission::files::{FileTree, LocalFiles, inner_path, join};

const FOLDER: &str = "brain.windows";
/// For one call of the compiler. Old Visual C++ accepts much that the standard forbids.
pub(super) const FLAGS: [&str; 5] = [
    "-w",
    "-fpermissive",
    "-DMATCHFARM_CLOCK",
    "-include",
    "brain.windows/msvc.h",
];
/// Headers that Visual Studio's new projects include, and that may be empty.
const EMPTY_HEADERS: [&str; 3] = ["sdkddkver.h", "tchar.h", "mmsystem.h"];
const WINDOWS_ONLY: &str = "#ifdef _WIN32";
const MODULES: [&str; 7] = [
    "pywintypes",
    "win32api",
    "win32con",
    "win32console",
    "win32event",
    "win32gui",
    "win32process",
];

/// Each header that a text includes, and whether that is outside every `#if`.
fn includes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut conditions = 0usize;
    text.lines().filter_map(move |line| {
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        if directive.starts_with("if") {
            conditions += 1;
        } else if directive.starts_with("endif") {
            conditions = conditions.saturating_sub(1);
        }
        let name = directive
            .strip_prefix("include")?
            .split(['<', '>', '"'])
            .nth(1)?;
        Some((name, conditions == 0))
    })
}

fn texts<'a>(
    tree: &'a FileTree,
    files: &LocalFiles,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(&'a str, String)>> {
    let found = tree.visible().filter(|(path, _)| wanted(path));
    found
        .map(|(path, stored)| Ok((path, files.text(stored)?)))
        .collect()
}

fn is_c(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::C | Language::Cpp))
}

/// Whether only the template speaks the protocol, and all of it is for Windows alone. Such a project
/// cannot play here unless that part is compiled.
fn is_switched_off(sources: &[(&str, String)]) -> bool {
    let speaks = |text: &str| text.to_lowercase().contains("\"begin\"");
    let is_off = |(path, text): &(&str, String)| {
        let rest = text.split_once(WINDOWS_ONLY).map(|(_, rest)| rest);
        let guarded = rest.map(|rest| rest.lines().take_while(within_branch()));
        kinds::is_gomocup_template(path) && guarded.into_iter().flatten().any(speaks)
    };
    let mut speakers = sources.iter().filter(|(_, text)| speaks(text));
    speakers.next().is_some_and(is_off) && speakers.next().is_none()
}

/// Given the lines after an `#if` in turn, says whether each is still in its first branch.
fn within_branch() -> impl FnMut(&&str) -> bool {
    let mut depth = 1;
    move |line| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        match directive.trim_start() {
            it if it.starts_with("if") => depth += 1,
            it if it.starts_with("endif") || it.starts_with("el") && depth == 1 => depth -= 1,
            _ => {}
        }
        depth > 0
    }
}

/// Has the template and the brain's functions compiled as on Windows. Defining `_WIN32` instead
/// would mislead the system's headers.
fn switch_on(tree: &mut FileTree, files: &mut LocalFiles) -> Result<()> {
    let before = tree.clone();
    for (path, text) in texts(&before, files, |it| is_c(it) || kinds::is_c_header(it))? {
        if text.contains(WINDOWS_ONLY) && text.contains("brain_turn") {
            let text = text.replace(WINDOWS_ONLY, "#if 1");
            tree.remove(path);
            tree.insert(path.to_owned(), files.add(text.as_bytes())?)?;
        }
    }
    Ok(())
}

/// Whether the template, or a file with `main`, cannot compile without `windows.h`. Any other file
/// may be a portable project's part for Windows, which its build leaves out.
pub(super) fn needs_header(tree: &FileTree, files: &LocalFiles) -> Result<bool> {
    let is_header = |name: &str| name.eq_ignore_ascii_case("windows.h");
    let is_own = |path: &str| is_header(kinds::file_name(path)) && !path.starts_with(FOLDER);
    let needs = |(path, text): &(&str, String)| {
        includes(text).any(|(name, is_certain)| is_certain && is_header(name))
            && (kinds::is_gomocup_template(path)
                || source_text::main_in(text) != MainFunction::Absent)
    };
    let sources = texts(tree, files, is_c)?;
    Ok(!tree.paths().any(is_own) && (sources.iter().any(needs) || is_switched_off(&sources)))
}

/// The lower-case names of the sources of the one Visual Studio project that has `main`. Such a
/// folder often holds a window program or an older brain too.
pub(super) fn project_sources(
    tree: &FileTree,
    files: &LocalFiles,
    main: &str,
) -> Result<Option<HashSet<String>>> {
    let name = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_lowercase);
    let sources = |(_, text): (&str, String)| -> HashSet<String> {
        let items = text.split("<ClCompile Include=\"").skip(1);
        items.filter_map(|it| name(it.split('"').next()?)).collect()
    };
    let projects = texts(tree, files, |path| kinds::has_suffix(path, ".vcxproj"))?;
    let mut projects = Vec::from_iter(projects.into_iter().map(sources));
    projects.retain(|sources| name(main).is_some_and(|it| sources.contains(&it)));
    Ok(projects.pop().filter(|_| projects.is_empty()))
}

/// Adds what the sources ask for, if anything. `command` is the one that is shipped.
pub(super) fn supply(
    tree: &mut FileTree,
    files: &mut LocalFiles,
    (build, command): (&mut Option<String>, &[String]),
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let mut added = modules(tree, files, command)?;
    if !added.is_empty() {
        let note = "A Python brain imports pywin32, so it gets stand-ins for the calls that \
                    Gomocup's template makes.";
        diagnostics.note(note.to_owned());
    }
    if let Some(build) = build.as_mut().filter(|it| !it.contains("mingw"))
        && needs_header(tree, files)?
    {
        if is_switched_off(&texts(tree, files, is_c)?) {
            switch_on(tree, files)?;
        }
        added.extend(headers(tree, files)?);
        *build = format!("export CPATH=\"$PWD/{FOLDER}${{CPATH:+:$CPATH}}\"; {build}");
        let note = "A brain includes windows.h, so it is built with a stand-in for the calls that \
                    Gomocup's template makes.";
        diagnostics.note(note.to_owned());
    }
    for (path, text) in added {
        if !tree.has(&path) {
            tree.insert(path, files.add(text.as_bytes())?)?;
        }
    }
    Ok(())
}

/// The paths and texts of our headers. Windows ignores case and takes backslashes, so each other
/// spelling that a source uses gets a header that includes the real one.
fn headers(tree: &FileTree, files: &LocalFiles) -> Result<Vec<(String, String)>> {
    let own = [
        ("windows.h", include_str!("windows.h")),
        ("msvc.h", include_str!("msvc.h")),
    ];
    let own = own.into_iter().chain(EMPTY_HEADERS.map(|name| (name, "")));
    let mut added = Vec::from_iter(own.map(|(name, text)| (join(FOLDER, name), text.to_owned())));
    let paths = tree
        .paths()
        .chain(added.iter().map(|(path, _)| path.as_str()));
    let by_name = paths.map(|path| (kinds::file_name(path).to_lowercase(), path.to_owned()));
    let by_name: HashMap<String, String> = by_name.collect();
    for (_, text) in texts(tree, files, |path| is_c(path) || kinds::is_c_header(path))? {
        let quoted: HashSet<&str> = source_text::includes(&text).collect();
        for (name, _) in includes(&text).filter(|(name, _)| !name.contains('/')) {
            let last = name.rsplit('\\').next().unwrap_or(name);
            // `<time.h>` does not mean a project's own `Time.h`.
            if let Some(path) = by_name.get(&last.to_lowercase())
                && kinds::file_name(path) != name
                && (quoted.contains(name) || path.starts_with(FOLDER))
            {
                added.push((join(FOLDER, name), format!("#include \"../{path}\"\n")));
            }
        }
    }
    Ok(added)
}

/// The paths and texts of the modules of pywin32 that are imported. There are none unless one is
/// imported at the top level, since a program that tries an import copes without it.
fn modules(
    tree: &FileTree,
    files: &LocalFiles,
    command: &[String],
) -> Result<Vec<(String, String)>> {
    let is_python = |path: &str| Language::of(path) == Some(Language::Python);
    let script = command.iter().find(|word| is_python(word));
    let folder = match script.and_then(|word| inner_path(word)) {
        Some(script) => kinds::folder(&script).to_owned(),
        None if command
            .iter()
            .any(|word| kinds::file_name(word).starts_with("python")) =>
        {
            String::new()
        }
        None => return Ok(Vec::new()),
    };
    let (mut names, mut is_certain) = (BTreeSet::new(), false);
    for (path, text) in texts(tree, files, is_python)? {
        for line in text.lines() {
            for name in source_text::python_imports(line).filter(|it| MODULES.contains(it)) {
                names.insert(name.to_owned());
                is_certain |= !line.starts_with(char::is_whitespace)
                    && (kinds::is_gomocup_template(path) || kinds::folder(path) == folder);
            }
        }
    }
    let paths = names
        .iter()
        .map(|name| join(&folder, &format!("{name}.py")));
    let missing = paths.filter(|path| is_certain && !tree.has(path));
    Ok(Vec::from_iter(
        missing.map(|path| (path, include_str!("pywin32.py").to_owned())),
    ))
}
