//! The default build for C and C++: the project's own build file if it has one, or else one
//! compiler call.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::{Recipe, compiled, line, local, remove_stale_builds, sources, with_fallback};
use crate::submission::discover::build_files::{self, cmake, folders_above, make};
use crate::submission::discover::choose_program::ProgramChoice;
use crate::submission::discover::source_text::{self, MainFunction};
use crate::submission::files::kinds::{self, Language};
use crate::submission::files::{FileTree, LocalFiles, join};
use crate::submission::pack::windows;

/// This is not `build`, where a submission may have a CMake cache from its author's machine.
const BUILD_FOLDER: &str = "brain.build";

/// Falls back to the compiler alone if the project's own build fails. That build may need a newer
/// CMake, or try to download a test library.
pub(super) fn recipe(
    tree: &mut FileTree,
    files: &mut LocalFiles,
    choice: &mut ProgramChoice,
) -> Result<Recipe> {
    let main = choice.path.clone();
    let plain = plain(tree, files, &main)?;
    let root = folders_above(&main).find(|folder| tree.has(&join(folder, cmake::FILE)));
    let own_build = match root {
        Some(root) => Some(("CMake", with_cmake(tree, files, root, choice)?)),
        None => with_make(tree, files, &main)?.map(|build| ("make", build)),
    };
    Ok(match (own_build, &plain.build) {
        (Some((tool, own)), Some(plain)) => with_fallback(tool, own, plain),
        _ => plain,
    })
}

/// The build for a Makefile in one of the sub-folders that hold the program.
fn with_make(tree: &mut FileTree, files: &LocalFiles, main: &str) -> Result<Option<String>> {
    for folder in folders_above(main) {
        if let Some(text) = make::text_in(tree, files, folder)? {
            let outputs = make::outputs(&text);
            remove_stale_builds(tree, |path| {
                outputs.iter().any(|it| join(folder, it) == path)
            });
            return line("make -C", [local(folder)]).map(Some);
        }
    }
    Ok(None)
}

/// Builds only the program's target, so that the worker finds one new executable.
fn with_cmake(
    tree: &mut FileTree,
    files: &mut LocalFiles,
    root: &str,
    choice: &mut ProgramChoice,
) -> Result<String> {
    let mut targets = cmake::executables(tree, files, root)?;
    let lists = |target: &cmake::Executable, path: &str| {
        target.sources.iter().any(|it| it == kinds::file_name(path))
    };
    targets.retain(|it| {
        let is_another = choice.rivals.iter().any(|rival| lists(it, rival));
        !it.target.to_lowercase().contains("test") && (lists(it, &choice.path) || !is_another)
    });
    if targets.iter().any(|it| lists(it, &choice.path)) {
        targets.retain(|it| lists(it, &choice.path));
    }
    let targets: Vec<String> = targets.into_iter().map(|it| it.target).collect();
    let mut build = format!("cmake --build {BUILD_FOLDER}");
    if let [target, others @ ..] = &targets[..] {
        build = line(&format!("{build} --target"), [target.clone()])?;
        let passed_over = others.iter().map(|it| format!("the CMake target {it}"));
        choice.rivals.extend(passed_over);
        remove_stale_builds(tree, |path| kinds::file_name(path) == target);
        choice.rivals.retain(|it| kinds::file_name(it) != target);
    }

    let path = join(root, cmake::FILE);
    let text = build_files::text_of(tree, files, &path)?.unwrap_or_default();
    let relative = cmake::with_relative_definitions(&text, local(root).trim_end_matches('/'));
    if relative != text {
        let stored = files.add(relative.as_bytes())?;
        tree.insert(path, stored)?;
    }
    let configure = line("cmake -S", [local(root)])?;
    // The program runs in the top folder, so the data that CMake puts beside it is copied there.
    Ok(format!(
        "{configure} -B {BUILD_FOLDER} -DCMAKE_BUILD_TYPE=Release -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON \
         && {build} && {{ cp -R {BUILD_FOLDER}/. . || true; }}"
    ))
}

/// One call of the compiler, on all the sources that belong to the program in `main`.
fn plain(tree: &FileTree, files: &LocalFiles, main: &str) -> Result<Recipe> {
    let (mut linked, mut included) = (Vec::new(), HashSet::new());
    // A folder with a `main` of its own holds another program, or an older copy of this one.
    let mut elsewhere = HashSet::new();
    for found in sources(tree, files, main, &[Language::C, Language::Cpp]) {
        let (path, text) = found?;
        if path == main || source_text::main_in(&text) != MainFunction::Present {
            linked.push(path);
            included.extend(source_text::includes(&text).map(|it| kinds::file_name(it).to_owned()));
        } else {
            elsewhere.insert(kinds::folder(path));
        }
    }
    // Sources below such a folder are left out too, unless the program itself is below it.
    let is_elsewhere = |path: &str| {
        let is_shared = |folder: &str| folders_above(main).any(|own| own == folder);
        folders_above(path).any(|folder| elsewhere.contains(folder) && !is_shared(folder))
    };
    linked.retain(|&path| {
        path == main || !included.contains(kinds::file_name(path)) && !is_elsewhere(path)
    });
    let is_for_windows = windows::needs_header(tree, files)?;
    if is_for_windows && let Some(sources) = windows::project_sources(tree, files, main)? {
        linked.retain(|path| sources.contains(&kinds::file_name(path).to_lowercase()));
    }
    let headers = tree.paths().filter(|path| kinds::is_c_header(path));
    let headers: Vec<&str> = headers.filter(|path| !is_elsewhere(path)).collect();
    let mut folders: BTreeSet<&str> = headers.iter().map(|path| kinds::folder(path)).collect();
    // `include/game/board.h` is included as `game/board.h`.
    let above = headers.iter().flat_map(|path| folders_above(path));
    folders.extend(above.filter(|it| ["include", "inc", "src"].contains(&kinds::file_name(it))));
    if linked.iter().any(|path| path.contains('/')) {
        folders.insert("");
    } else {
        folders.remove("");
    }
    // `-I` for every folder would let a student's `time.h` hide the system's.
    let search = folders
        .into_iter()
        .map(|folder| match kinds::file_name(folder) {
            "include" | "inc" => format!("-I{}", local(folder)),
            _ => format!("-iquote{}", local(folder)),
        });
    let is_cpp = |path: &&str| Language::of(path) == Some(Language::Cpp);
    let compiler = match linked.iter().any(is_cpp) {
        true => "c++ -O2 -pthread -std=gnu++2a",
        false => "cc -O2 -pthread",
    };
    let flags = windows::FLAGS.into_iter().filter(|_| is_for_windows);
    let words = flags
        .map(String::from)
        .chain(search)
        .chain(linked.into_iter().map(local));
    compiled(compiler, words.chain(["-lm".to_owned()]))
}
