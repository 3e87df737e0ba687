//! Whether a folder that is named as a `BRAIN` holds a class, or one brain with its files.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use matchfarm_core::brains::executable::is_library;

use crate::submission::discover::build_files::{self, Project};
use crate::submission::discover::choose_program::ProgramChooser;
use crate::submission::discover::choose_program::hints::{self, FolderKind};
use crate::submission::discover::neighbours::Neighbours;
use crate::submission::files::{FileTree, StoredFile, kinds};

fn top(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

fn is_code(path: &str, stored: &StoredFile) -> bool {
    !is_library(path)
        && !kinds::is_compressed_data(path)
        && (kinds::is_code(path) || stored.header.is_program())
}

/// Words by which an engine's builds for several processors and systems differ.
const BUILD_WORDS: [&str; 7] = ["avx", "sse", "bmi", "neon", "linux", "windows", "macos"];

/// The prefix that an engine's builds for different machines share: `pbrain-x-` for
/// `pbrain-x-linux-avx2`.
fn engine_of(path: &str, stored: &StoredFile) -> Option<String> {
    let name = path.to_lowercase();
    let is_start = |&(at, _): &(usize, _)| name[..at].ends_with(['-', '_']);
    let words = BUILD_WORDS
        .iter()
        .filter_map(|word| name.match_indices(word).find(is_start));
    let (start, _) = words.min().filter(|_| stored.header.is_program())?;
    Some(name[..start].to_owned())
}

/// A folder is one brain if it is a project, or if it has one program and nothing that could be
/// somebody else's work. In doubt it is a class, so that no student is left out.
pub(crate) fn is_one_brain(tree: &FileTree, chooser: &ProgramChooser) -> Result<bool> {
    let Ok(choice) = chooser.program(tree) else {
        return Ok(false);
    };
    let program = &*choice.path;
    let location = hints::location(program);
    let has_build_file = tree.paths().any(build_files::is_build_file);
    // The folders of an IDE's project, such as `src`, `resources` and `out`, are not students.
    let is_in_project =
        |path: &str| top(path) == "src" || hints::location(path) == FolderKind::Output;
    let is_other_work = |(path, stored): (&str, &StoredFile)| {
        is_code(path, stored) && !is_in_project(path) && !hints::is_side_work(path)
    };
    if top(program) == "src"
        && tree.paths().any(|path| top(path) != "src")
        && !tree.visible().any(is_other_work)
    {
        return Ok(true);
    }
    // A brain on Gomocup's template has its own sources beside the template's.
    let is_template = |path: &str| top(path) == path && kinds::is_gomocup_template(path);
    let is_beside = |rival: &String| top(rival) == rival && kinds::is_source(rival);
    if tree.paths().any(is_template) && top(program) == program {
        let uses_template = chooser
            .used_by(tree, program)?
            .iter()
            .any(|it| is_template(it));
        if uses_template || !choice.rivals.iter().any(is_beside) {
            return Ok(true);
        }
    }
    if has_build_file {
        let is_alone = choice.rivals.iter().all(|it| top(it) == top(program));
        // A teacher's Makefile may lie among the students' files.
        let rivals = choice.rivals.iter();
        let rivals = rivals.filter(|it| hints::spare_words(it) == 0);
        let is_crowded = rivals.map(|it| top(it)).collect::<HashSet<_>>().len() > 1;
        let is_named = hints::has_usual_name(program) && location == FolderKind::Top && !is_crowded;
        let is_declared = Project::read(tree, chooser.files)?.declares(program);
        if location == FolderKind::Sources || is_named || is_declared && is_alone {
            return Ok(true);
        }
    }
    let is_placed_well = location != FolderKind::Elsewhere;
    let Some(stored) = tree.get(program).filter(|_| is_placed_well) else {
        return Ok(false);
    };

    let mut others: BTreeMap<&str, Vec<(&str, &StoredFile)>> = BTreeMap::new();
    for (path, stored) in tree.visible() {
        if top(path) != top(program) && !(kinds::is_report(path) && top(path) == path) {
            others.entry(top(path)).or_default().push((path, stored));
        }
    }
    let used = chooser.used_by(tree, program)?;
    let used: HashSet<&str> = used.iter().map(|path| top(path)).collect();
    let folders = Neighbours::new(others.keys().map(|name| format!("{name}/")))?;
    let mentioned = folders.mentioned_by(program, stored, chooser.files)?;
    let has_data = others.keys().any(|name| kinds::is_engine_data(name));
    let engine = engine_of(program, stored).filter(|_| has_data);
    let is_build = |(path, stored): &(&str, &StoredFile)| {
        engine.is_some() && engine_of(path, stored) == engine
    };
    let is_part = |(name, files): (&&str, &Vec<(&str, &StoredFile)>)| {
        let code = || files.iter().filter(|(path, stored)| is_code(path, stored));
        let is_data = |(path, _): &(&str, _)| path == name || !kinds::is_document(path);
        match code().next() {
            None => files.iter().any(is_data) || mentioned.contains(&*format!("{name}/")),
            Some(_) if code().all(is_build) => true,
            Some(_) => {
                let is_rival = choice.rivals.iter().any(|it| top(it) == *name);
                used.contains(name) && !is_rival || code().all(|(it, _)| hints::is_side_work(it))
            }
        }
    };
    Ok(!others.is_empty() && others.iter().all(is_part))
}
