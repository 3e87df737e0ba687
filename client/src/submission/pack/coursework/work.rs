//! Arranges a student's files so that a harness finds the right one under its module's name.

use std::collections::HashSet;

use anyhow::Result;
use matchfarm_core::brains::brain::Program;
use matchfarm_core::coursework::Harness;

use super::lacking_packages;
use crate::submission::discover::source_text::{self, JavaFile};
use crate::submission::discover::{build_files, module};
use crate::submission::files::kinds::{self, Language, has_suffix};
use crate::submission::files::{FileTree, LocalFiles, join, notebook};
use crate::submission::listed_briefly;
use crate::submission::pack::BrainCollector;
use crate::submission::pack::program::usual_command;

impl BrainCollector<'_> {
    /// The student's own files, ready for [`Harness::wrap`].
    pub(crate) fn own_work(&mut self, mut tree: FileTree, harness: &Harness) -> Result<Program> {
        let (module, files) = (&harness.module, &mut self.files);
        let language = Language::of(module);
        let generated = match language {
            Some(Language::Python) => notebook::convert(&mut tree, files)?,
            _ => Vec::new(),
        };
        let choice = module::choose(&tree, files, harness, &generated)?;
        self.findings.choose(choice.sentence());
        let (chosen, files) = (&*choice.path, &mut self.files);
        if tree.get(chosen).map(|it| &it.digest) == harness.starter.as_ref() {
            self.findings
                .warn(format!("its {chosen} is the unchanged starter"));
        }
        let (_, asked) = build_files::script_packages(&tree, files, Language::Python)?;
        match language {
            Some(Language::Java) => arrange_java(&mut tree, files, chosen, module)?,
            Some(Language::Python) if is_in_package(&tree, files, chosen, module)? => {
                let name = kinds::stem(chosen).replace('/', ".");
                let alias = format!(
                    "import importlib\nimport sys\n\n\
                     sys.modules[__name__] = importlib.import_module({name:?})\n"
                );
                tree.insert(module.clone(), files.add(alias.as_bytes())?)?;
            }
            _ => arrange(&mut tree, chosen, module)?,
        }

        if language.is_some_and(Language::is_native) {
            // `make` would take the student's own build of the harness to be up to date.
            tree.retain(|_, stored| !kinds::is_binary(&stored.header));
        }

        let is_same = |digest: &str| harness.program.files.iter().any(|it| it.digest == digest);
        let unused = tree.visible().filter(|(path, stored)| {
            let is_code = kinds::is_source(path) || kinds::is_c_header(path);
            let is_ours = harness.program.files.iter().any(|it| it.path == *path);
            (is_code || is_ours) && harness.hides(path) && !is_same(&stored.digest)
                || kinds::is_own_settings(path)
        });
        let unused = Vec::from_iter(unused.map(|(path, _)| path));
        if !unused.is_empty() {
            let verb = if unused.len() == 1 { "is" } else { "are" };
            let unused = listed_briefly(&unused);
            self.findings.warn(format!(
                "its {unused} {verb} not used, since the organiser's harness comes first"
            ));
        }
        let lacking = match &self.course.packages {
            Some(packages) => lacking_packages(packages, &asked),
            None => (!asked.is_empty()).then(|| {
                let asked = listed_briefly(&asked);
                format!("its requirements.txt asks for {asked}, but the course has no packages")
            }),
        };
        lacking.into_iter().for_each(|it| self.findings.warn(it));
        Ok(Program {
            command: usual_command(module),
            files: tree.into_shipped()?,
            ..Program::default()
        })
    }
}

/// Whether a Python file works only where it is, as part of its package.
fn is_in_package(tree: &FileTree, files: &LocalFiles, path: &str, module: &str) -> Result<bool> {
    let Some((top, _)) = path.split_once('/').filter(|_| path != module) else {
        return Ok(false);
    };
    let text = build_files::text_of(tree, files, path)?.unwrap_or_default();
    let mut imports = source_text::python_imports(&text).filter_map(|it| it.split('.').next());
    Ok(top != kinds::stem(module) && imports.any(|name| name.is_empty() || name == top))
}

/// Puts the chosen file at `module`, and what lies beside it beside that.
fn arrange(tree: &mut FileTree, chosen: &str, module: &str) -> Result<()> {
    let (from, to) = (kinds::folder(chosen), kinds::folder(module));
    let is_alone = tree.paths().filter(|it| Language::of(it).is_some()).count() <= 1;
    let before = tree.clone();
    for (path, stored) in before.visible() {
        let inner = match from {
            "" => Some(path),
            _ => path.strip_prefix(&format!("{from}/")),
        };
        let Some(inner) = inner.filter(|_| path != chosen || !is_alone) else {
            continue;
        };
        let plain = module::without_copy_number(inner).map(|(plain, _)| plain);
        let target = join(to, &plain.unwrap_or(inner.to_owned()));
        // A file stays where it was too, since the student's code may name either place.
        if !tree.has(&target) {
            tree.insert(target, stored.clone())?;
        }
    }
    if is_alone {
        tree.remove(chosen);
    }
    tree.retain(|path, _| !path.starts_with(&format!("{module}/")));
    let stored = before.get(chosen).cloned();
    stored.map_or(Ok(()), |stored| tree.insert(module.to_owned(), stored))
}

/// Replaces each use of the identifier `old`.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let piece = |piece: &str| match piece.strip_prefix(old) {
        Some(rest) if !rest.starts_with(is_word) => format!("{new}{rest}"),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|c| !is_word(c)).map(piece).collect()
}

/// Moves the chosen file and its neighbours into the module's package, and gives its class the
/// module's name. Every line keeps its number.
fn arrange_java(
    tree: &mut FileTree,
    files: &mut LocalFiles,
    chosen: &str,
    module: &str,
) -> Result<()> {
    let own_class = |text: &str| {
        let declared = JavaFile::read(text);
        declared
            .public_class
            .or(declared.classes.into_iter().next())
    };
    let (to, new) = (kinds::folder(module), kinds::stem(kinds::file_name(module)));
    let chosen_text = build_files::text_of(tree, files, chosen)?.unwrap_or_default();
    let has_class = JavaFile::read(&chosen_text)
        .classes
        .iter()
        .any(|it| it == new);
    let old = own_class(&chosen_text).filter(|_| !has_class);
    let package = match to {
        "" => String::new(),
        _ => format!("package {}; ", to.replace('/', ".")),
    };
    let is_moved =
        |path: &&str| has_suffix(path, ".java") && kinds::folder(path) == kinds::folder(chosen);
    let others = tree.paths().filter(is_moved).filter(|path| *path != chosen);
    let paths = Vec::from_iter([chosen].into_iter().chain(others).map(str::to_owned));
    let before = tree.clone();
    tree.retain(|path, _| !paths.iter().any(|moved| moved == path));
    let mut taken = HashSet::new();
    for path in &paths {
        let text = build_files::text_of(&before, files, path)?.unwrap_or_default();
        let class = own_class(&text).filter(|_| path != chosen);
        let target = class.map_or(module.to_owned(), |it| join(to, &format!("{it}.java")));
        let without_package = text.split_inclusive('\n').map(|line| {
            let declared = line.trim_start().strip_prefix("package ");
            declared
                .and_then(|it| it.split_once(';'))
                .map_or(line, |(_, rest)| rest)
        });
        let mut moved = package.clone() + &without_package.collect::<String>();
        if let Some(old) = &old {
            moved = renamed(&moved, old, new);
        }
        if taken.insert(target.clone()) {
            tree.insert(target, files.add(moved.as_bytes())?)?;
        }
    }
    Ok(())
}
