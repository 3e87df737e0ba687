//! Finds which of a student's files a harness is to load.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail};
use matchfarm_core::coursework::Harness;

use super::choose_program::{ProgramChoice, hints};
use super::source_text::{self, words};
use crate::submission::files::kinds::{self, Language, has_suffix};
use crate::submission::files::{FileTree, LocalFiles};
use crate::submission::listed_briefly;

/// The name that a file had before a browser numbered it, as in `player (2).py`, and the number.
pub(crate) fn without_copy_number(path: &str) -> Option<(String, u32)> {
    let (stem, rest) = path.rsplit_once('(')?;
    let (number, suffix) = rest.split_once(").")?;
    Some((
        format!("{}.{suffix}", stem.trim_end()),
        number.parse().ok()?,
    ))
}

/// The functions and classes that a text defines, at any depth if it is not Python.
fn defined_in(text: &str, language: Option<Language>) -> BTreeSet<&str> {
    let names = source_text::definitions(text).chain(source_text::aliases(text));
    let mut names = BTreeSet::from_iter(names);
    for line in text.lines() {
        let before = match language {
            Some(Language::Python) if line.starts_with(' ') => continue,
            Some(Language::Python) => line.split_once('=').filter(|it| !it.0.contains('(')),
            // A method or function has its type or a keyword before its name, and no `;` after it.
            _ if line.trim_end().ends_with(';') && !line.contains('{') => continue,
            _ => line
                .split_once(['(', '='])
                .filter(|it| words(it.0).count() > 1),
        };
        names.extend(before.and_then(|(before, _)| words(before).last()));
    }
    names
}

/// The names that a harness with these sources may look for in its module.
pub(crate) fn calls(texts: &[String], module: &str) -> Vec<String> {
    let (name, language) = (kinds::stem(kinds::file_name(module)), Language::of(module));
    let lines = || texts.iter().flat_map(|text| text.lines());
    let import = format!("import {name} as ");
    let alias = lines().find_map(|line| words(line.split_once(&import)?.1).next());
    let (mut named, known_as) = (BTreeSet::new(), alias.unwrap_or(name));
    for line in lines() {
        if let Some((from, names)) = line.split_once(" import ")
            && words(from).last() == Some(name)
        {
            named.extend(words(names));
        }
        let line_words = Vec::from_iter(words(line));
        let is_member = |pair: &&[&str]| {
            pair[0].eq_ignore_ascii_case(known_as) && line.contains(&pair.join("."))
        };
        named.extend(line_words.windows(2).filter(is_member).map(|pair| pair[1]));
    }
    named.retain(|it| !module.ends_with(&format!(".{it}")));
    if named.is_empty() {
        let own = HashSet::<&str>::from_iter(texts.iter().flat_map(|it| defined_in(it, language)));
        named.extend(texts.iter().flat_map(|text| words(text)));
        named.retain(|it| it.len() > 2 && !own.contains(it) && *it != "main");
    }
    named.into_iter().map(str::to_owned).collect()
}

struct Candidate<'a> {
    path: &'a str,
    digest: &'a str,
    text: String,
    is_called: bool,
}

/// Whether the student's work has a file that defines something which the harness looks for.
pub(crate) fn is_called(tree: &FileTree, files: &LocalFiles, harness: &Harness) -> Result<bool> {
    let plays_alone = |it: &Candidate| source_text::reads_input(&it.text, Language::of(it.path));
    let found = candidates(tree, files, harness)?;
    Ok(found.iter().any(|it| it.is_called) || !found.is_empty() && !found.iter().any(plays_alone))
}

fn candidates<'a>(
    tree: &'a FileTree,
    files: &LocalFiles,
    harness: &Harness,
) -> Result<Vec<Candidate<'a>>> {
    let (suffix, language) = (harness.suffix(), Language::of(&harness.module));
    let mut found = Vec::new();
    for (path, stored) in tree.visible() {
        // Windows hides the `.txt` that an editor adds.
        let fits = has_suffix(path.trim_end_matches(".txt"), suffix)
            || language.is_some() && Language::of(path) == language;
        let is_copy = (harness.program.files.iter()).any(|it| it.digest == stored.digest);
        if fits && !is_copy && stored.size > 0 {
            let text = files.text(stored)?;
            let defined = defined_in(&text, language);
            // A file with the right name may take the function from another.
            let is_called = harness.calls.iter().any(|name| {
                defined.contains(&**name)
                    || path == harness.module
                        && (text.contains(" import *") || words(&text).any(|it| it == name))
            });
            found.push(Candidate {
                path,
                digest: &stored.digest,
                text,
                is_called,
            });
        }
    }
    Ok(found)
}

/// Chooses the file. `generated` are the files that were made from notebooks.
pub(crate) fn choose(
    tree: &FileTree,
    files: &LocalFiles,
    harness: &Harness,
    generated: &[String],
) -> Result<ProgramChoice> {
    let (module, all) = (&harness.module, candidates(tree, files, harness)?);
    let name = kinds::plain_name(module);
    let is_used = |it: &Candidate| {
        let users = all
            .iter()
            .filter(|user| user.is_called && user.path != it.path);
        let mut used =
            users.map(|it| source_text::names_used(it.path, &it.text, Language::of(it.path)));
        used.any(|names| names.contains(&kinds::plain_name(it.path)))
    };
    let is_ours = |path: &str| {
        (harness.program.files.iter())
            .any(|it| kinds::file_name(&it.path) == kinds::file_name(path))
    };
    // docs/assignments.md lists these steps.
    let merit = |it: &Candidate| {
        let (plain, number) = without_copy_number(it.path).unwrap_or((it.path.to_owned(), 0));
        let is_starter = harness.starter.as_deref() == Some(it.digest);
        let is_named = kinds::plain_name(&plain) == name;
        (
            (it.is_called, !is_ours(it.path), !is_starter),
            (
                is_named || !hints::is_side_work(it.path),
                is_named,
                it.path == module,
            ),
            Reverse(hints::spare_words(it.path)),
            kinds::plain_name(it.path).contains(&name),
            (!is_used(it), !hints::has_doubtful_word(it.path)),
            !generated.iter().any(|path| path == it.path),
            Reverse(it.path.matches('/').count()),
            if is_named { number } else { 0 },
        )
    };
    let merits = Vec::from_iter(all.iter().map(merit));
    let best = all
        .iter()
        .zip(&merits)
        .filter(|it| Some(it.1) == merits.iter().max());
    let best = Vec::from_iter(best.map(|(it, _)| it));
    let Some(chosen) = best.first() else {
        let (suffix, has) = (
            harness.suffix(),
            listed_briefly(&Vec::from_iter(tree.paths())),
        );
        bail!(
            "the harness needs {module}, and it holds no {suffix} file with code of its own (it has {has})"
        );
    };
    if best.iter().any(|it| it.digest != chosen.digest) {
        let paths = listed_briefly(&Vec::from_iter(best.iter().map(|it| it.path)));
        bail!(
            "it holds {} files that could be {module} ({paths}); call the right one {module}",
            best.len()
        );
    }
    let rivals = all.iter().filter(|it| {
        it.is_called == chosen.is_called
            && it.digest != chosen.digest
            && !is_ours(it.path)
            && !is_used(it)
    });
    Ok(ProgramChoice {
        path: chosen.path.to_owned(),
        rivals: rivals.map(|it| it.path.to_owned()).collect(),
        plays: true,
    })
}
