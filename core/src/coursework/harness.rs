//! Puts a student's files under the organiser's program.

use serde::{Deserialize, Serialize};

use super::sort_files;
use crate::brains::brain::{Brain, Program, ProtocolKind, ShippedFile, Source};

/// Files that would change how the harness is built or started.
const CONTROL_FILES: [&str; 4] = ["GNUmakefile", "makefile", "Makefile", "package.json"];
/// What a build could take for its own earlier work, and so not make from the harness's sources.
const BUILD_PRODUCTS: [&str; 6] = [".o", ".obj", ".a", ".d", ".gch", "CMakeCache.txt"];
/// What Python may load in place of a module's source.
const COMPILED_MODULES: [&str; 2] = [".so", ".pyc"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Harness {
    /// The organiser's files, with the build and the command, which are the same for every student.
    pub program: Program,
    pub protocol: ProtocolKind,
    /// The path at which it finds the student's file, such as `player.py`.
    pub module: String,
    /// The names that it may look for in that file.
    pub calls: Vec<String>,
    /// The installed Python modules that it imports.
    pub imports: Vec<String>,
    /// The digest of the organiser's own file at `module`, which students start from.
    pub starter: Option<String>,
    /// The path that it was read from.
    pub source: Option<String>,
    /// It runs entrants' uploads.
    pub for_entrants: bool,
}

fn is_below(path: &str, folder: &str) -> bool {
    (path.strip_prefix(folder)).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether `import NAME` could load the file at `path`. `name` has `/` in place of dots.
fn is_imported_as(path: &str, name: &str) -> bool {
    path.strip_prefix(name).is_some_and(|rest| {
        let is_compiled = COMPILED_MODULES.iter().any(|end| rest.ends_with(end));
        rest == ".py"
            || rest.starts_with("/__init__.")
            || rest.starts_with('.') && !rest.contains('/') && is_compiled
    })
}

impl Harness {
    /// The end of the module's name, such as `.py`.
    pub fn suffix(&self) -> &str {
        (self.module.rfind('.')).map_or("", |dot| &self.module[dot..])
    }

    /// Whether a student's file at `path` is left out, because it would be used in place of
    /// something that the harness needs.
    pub fn hides(&self, path: &str) -> bool {
        let own = self.program.files.iter().map(|file| &*file.path);
        let mut needed = own.chain([&*self.module]);
        let takes_place_of = |own: &str| {
            let packages = own.match_indices('/').map(|(at, _)| &own[..at]);
            let mut names = packages.chain(own.strip_suffix(".py"));
            path == own
                || is_below(path, own)
                || is_below(own, path)
                // Node's `require` tries a name without the suffix first.
                || own.strip_suffix(".js") == Some(path)
                || names.any(|name| is_imported_as(path, name))
        };
        path != self.module
            && (needed.any(takes_place_of)
                || self.shadows_import(path)
                || self.is_build_product(path)
                || CONTROL_FILES.contains(&path)
                || path.ends_with(".class")
                || path.split('/').any(|part| part == "__pycache__"))
    }

    /// Python looks for a module beside the script first, and with `-m` in the working folder.
    fn shadows_import(&self, path: &str) -> bool {
        let scripts = self.command_paths().filter(|word| word.ends_with(".py"));
        let beside = scripts.filter_map(|it| path.strip_prefix(&it[..=it.rfind('/')?]));
        let is_imported = |path| self.imports.iter().any(|name| is_imported_as(path, name));
        beside.chain([path]).any(is_imported)
    }

    fn is_build_product(&self, path: &str) -> bool {
        let is_started = self.command_paths().next() == Some(path);
        self.program.build.is_some()
            && (is_started || BUILD_PRODUCTS.iter().any(|end| path.ends_with(end)))
    }

    fn command_paths(&self) -> impl Iterator<Item = &str> {
        let words = self.program.command.iter();
        words.map(|word| word.trim_start_matches("./"))
    }

    /// Whether `program` is some student's work under this harness.
    pub fn runs(&self, program: &Program) -> bool {
        let own = &self.program;
        (&own.command, &own.build) == (&program.command, &program.build)
            && own.files.iter().all(|file| program.files.contains(file))
            && program.files.iter().any(|file| file.path == self.module)
    }

    /// The student's file. A client that knew the harness has already given it the module's name.
    fn module_in<'a>(&self, work: &'a Program) -> Result<&'a ShippedFile, String> {
        let (module, suffix) = (&self.module, self.suffix());
        let fitting = || work.files.iter().filter(|file| file.path.ends_with(suffix));
        let is_started = |file: &&ShippedFile| {
            (work.command.iter()).any(|word| word.trim_start_matches("./") == file.path)
        };
        let only = fitting().next().filter(|_| fitting().count() == 1);
        let named = fitting().find(|file| file.path == *module);
        (named.or_else(|| fitting().find(is_started)).or(only))
            .ok_or_else(|| format!("it has no {module}, which the course's harness needs"))
    }

    /// Makes a brain of a student's own files run under the harness. Its build and command are
    /// dropped. If it has no file for the module, it becomes a broken brain.
    pub fn wrap(&self, brain: &mut Brain) {
        brain.protocol = self.protocol;
        let Source::Program(work) = &brain.source else {
            return;
        };
        brain.source = match self.module_in(work) {
            Ok(module) => {
                let mut program = self.program.clone();
                program.untrusted |= work.untrusted;
                let others = work.files.iter().filter(|file| file.path != self.module);
                let others = others.filter(|file| !self.hides(&file.path));
                program.files.extend(others.cloned());
                program.files.push(ShippedFile {
                    path: self.module.clone(),
                    ..module.clone()
                });
                sort_files(&mut program);
                Source::Program(program)
            }
            Err(cause) => Source::Broken(cause),
        };
    }
}
