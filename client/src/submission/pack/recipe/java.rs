//! The default build for Java: `javac`, for the layouts of Maven, Gradle and the common IDEs.
//!
//! Maven and Gradle themselves are not run. They download their plugins, and a build has no
//! network.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result};

use super::{Recipe, line, local, needs, sources};
use crate::submission::discover::build_files::java::{Dependency, JavaProject};
use crate::submission::discover::build_files::{folders_above, is_build_file};
use crate::submission::discover::source_text::{self, JavaFile, MainFunction};
use crate::submission::files::kinds::{self, Language};
use crate::submission::files::{FileTree, LocalFiles, join};

/// Where the build puts the jars of dependencies.
const LIBRARIES: &str = "brain.lib";
/// Where a worker may have jars: its user's Maven repository, and Debian's.
const REPOSITORIES: [&str; 2] = ["$HOME/.m2/repository", "/usr/share/maven-repo"];

struct SourceFile {
    path: String,
    text: String,
    declared: JavaFile,
}

pub(super) fn recipe(tree: &mut FileTree, files: &LocalFiles, main: &str) -> Result<Recipe> {
    let sources = belonging_to(tree, files, main)?;
    let program = sources.first().filter(|it| it.path == main);
    let program = program.filter(|it| source_text::main_in(&it.text) != MainFunction::Absent);
    let program = program.context(
        "none of its Java files has a main method, so it only defines classes; it needs a main \
         program that speaks the protocol, or the organiser's harness",
    )?;
    let declared = &program.declared;
    let class = (declared.main_class.clone()).or(declared.public_class.clone());
    let class = class.unwrap_or_else(|| kinds::stem(kinds::file_name(main)).to_owned());

    let has_build_file = |folder: &&str| {
        let mut paths = tree.paths();
        paths.any(|path| kinds::folder(path) == *folder && is_build_file(kinds::file_name(path)))
    };
    let root = folders_above(main).rfind(has_build_file);
    let project = JavaProject::read(tree, files, root.unwrap_or_default())?;
    let mut class_path = vec![".".to_owned()];
    class_path.extend(resource_folders(tree, &project, main, &class));
    let jars = Vec::from_iter(tree.paths().filter(|it| kinds::has_suffix(it, ".jar")));
    let is_held =
        |it: &&Dependency| (jars.iter()).any(|jar| kinds::file_name(jar).starts_with(&it.artifact));
    let lacking = Vec::from_iter(project.dependencies.iter().filter(|it| !is_held(it)));
    class_path.extend(jars.iter().map(|&jar| jar.to_owned()));
    class_path.extend((!lacking.is_empty()).then(|| format!("{LIBRARIES}/*")));

    let flags = ["-cp".to_owned(), class_path.join(":")];
    let words = (flags.iter().cloned()).chain(named_after_classes(tree, sources, main)?);
    let javac = line("javac -encoding UTF-8 -d .", words)?;
    let names = lacking
        .iter()
        .map(|it| format!("{}:{}", it.group, it.artifact));
    let advice = "workers must have them in Maven's local repository, or it must hold their jars";
    Ok(Recipe {
        build: Some(copy_jars(&lacking)? + &javac),
        command: [["java".to_owned()].as_slice(), &flags, &[class]].concat(),
        needs: needs("build file", &names.collect::<Vec<_>>(), advice),
        ..Recipe::default()
    })
}

/// The sources to compile, the program first. Tests, other programs and other copies of a class are
/// left out, since any of them could fail the build.
fn belonging_to(tree: &FileTree, files: &LocalFiles, main: &str) -> Result<Vec<SourceFile>> {
    let mut all = Vec::new();
    for found in sources(tree, files, main, &[Language::Java]) {
        let (path, text) = found?;
        let declared = JavaFile::read(&text);
        if path == main || !declared.is_test && kinds::file_name(path) != "module-info.java" {
            all.push(SourceFile {
                path: path.to_owned(),
                text,
                declared,
            });
        }
    }
    // Of two files with the same class, the one that is nearest to the program is kept.
    all.sort_by_key(|it| {
        let folders = || folders_above(&it.path);
        let shared = folders().zip(folders_above(main));
        let shared = shared.filter(|(its, own)| its == own).count();
        let stem = kinds::stem(kinds::file_name(&it.path));
        let public_class = it.declared.public_class.as_deref();
        let is_misnamed = public_class.is_some_and(|class| class != stem);
        let distance = (std::cmp::Reverse(shared), folders().count());
        (it.path != main, distance, is_misnamed, it.path.len())
    });
    let mut classes = HashSet::new();
    all.retain(|it| (it.declared.first_class.clone()).is_none_or(|class| classes.insert(class)));

    let is_other_program = |it: &SourceFile| it.path != main && it.declared.main_class.is_some();
    let (mut others, mut kept): (Vec<_>, Vec<_>) = all.into_iter().partition(is_other_program);
    let mut looked_at = 0;
    while let Some(user) = kept.get(looked_at) {
        let is_used = |other: &mut SourceFile| {
            (other.declared.classes.iter()).any(|class| user.text.contains(class))
        };
        let used: Vec<SourceFile> = others.extract_if(.., is_used).collect();
        kept.extend(used);
        looked_at += 1;
    }
    Ok(kept)
}

/// Renames each source file after its public class, as javac requires, and returns the new paths.
/// Students who hand in a single file often name it after themselves.
fn named_after_classes(
    tree: &mut FileTree,
    sources: Vec<SourceFile>,
    main: &str,
) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::new();
    for SourceFile { path, declared, .. } in sources {
        let in_folder = |class| join(kinds::folder(&path), &format!("{class}.java"));
        let proper = declared.public_class.map(in_folder);
        let proper = proper.unwrap_or_else(|| path.clone());
        if (!tree.has(&proper) || path == main)
            && let Some(stored) = tree.remove(&path)
        {
            tree.insert(proper.clone(), stored)?;
        }
        paths.insert(local(&proper));
    }
    Ok(paths)
}

/// The folders that the project's own tools would copy to the class path.
fn resource_folders(
    tree: &FileTree,
    project: &JavaProject,
    main: &str,
    class: &str,
) -> Vec<String> {
    let mut folders = project.resources.clone();
    for above in folders_above(main).rev() {
        folders.extend(["resources", "res"].map(|name| join(above, name)));
    }
    // Eclipse copies every file that lies among the sources.
    let package_depth = class.matches('.').count();
    let source_root = folders_above(main).rev().nth(package_depth);
    folders.extend(source_root.filter(|it| !it.is_empty()).map(str::to_owned));

    let mut seen = HashSet::new();
    folders.retain(|folder| {
        let is_resource = |path: &str| {
            !kinds::has_suffix(path, ".java") && folders_above(path).any(|it| it == folder)
        };
        seen.insert(folder.clone()) && tree.paths().any(is_resource)
    });
    folders
}

/// Shell commands that copy the dependencies' jars from the worker's repositories. If one is
/// missing, javac reports it.
fn copy_jars(dependencies: &[&Dependency]) -> Result<String> {
    let versioned = dependencies.iter().filter(|it| !it.version.is_empty());
    let jars = versioned.map(|it| {
        let (group, artifact, version) = (it.group.replace('.', "/"), &it.artifact, &it.version);
        format!("{group}/{artifact}/{version}/{artifact}-{version}.jar")
    });
    let jars: Vec<String> = jars.collect();
    if jars.is_empty() {
        return Ok(String::new());
    }
    let each = line("for jar in", jars)?;
    let copies = REPOSITORIES.map(|it| format!("\"{it}/$jar\"")).join(" ");
    Ok(format!(
        "mkdir {LIBRARIES}; {each}; do cp {copies} {LIBRARIES} 2>/dev/null; done; "
    ))
}
