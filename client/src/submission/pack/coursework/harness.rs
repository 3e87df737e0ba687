//! Reads the organiser's harness, and decides once how it is built and started.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use matchfarm_core::brains::brain::{Program, Source, is_inner_path};
use matchfarm_core::coursework::{Harness, is_wheel};

use crate::settings::{Place, Setting};
use crate::submission::describe::{Description, FILE, PORT};
use crate::submission::discover::{module, source_text};
use crate::submission::files::archive::UnpackLimits;
use crate::submission::files::kinds::{self, Language, OWN_SETTINGS};
use crate::submission::files::{FileTree, Owner, repair};
use crate::submission::pack::findings::path_text;
use crate::submission::pack::{BrainCollector, refusal};

/// Standard modules that a harness is likely to import. An import of any other name may be meant
/// for a second file of the student's.
const STANDARD_MODULES: &str = "abc argparse array ast asyncio base64 bisect builtins collections \
    concurrent contextlib copy csv ctypes dataclasses datetime decimal enum faulthandler \
    fractions functools gc glob hashlib heapq importlib inspect io itertools json logging math \
    multiprocessing numbers operator os pathlib pickle pkgutil platform pprint queue random re \
    resource runpy select shlex shutil signal socket statistics string struct subprocess sys \
    tempfile textwrap threading time timeit traceback types typing warnings";

/// The module's path. `language_of` is a file in the harness's language.
fn module_path(
    typed: Option<&Setting>,
    language_of: impl FnOnce() -> Result<String>,
) -> Result<String> {
    let name = typed.map(Setting::word).transpose()?;
    let path = match name.map(|it| it.trim_start_matches("./")) {
        Some(name) if kinds::is_source(name) || name.ends_with(".txt") => name.to_owned(),
        name => {
            let main = language_of()?;
            let language = Language::of(&main).filter(|it| *it != Language::SHELL);
            let Some(language) = language else {
                bail!(
                    "{main} does not show the students' language; give module with its suffix, as in \"player.py\""
                );
            };
            let usual = if language == Language::Java {
                "Player"
            } else {
                "player"
            };
            let suffix = &main[kinds::stem(&main).len()..];
            format!("{}{suffix}", name.unwrap_or(usual).replace('.', "/"))
        }
    };
    let is_plain = path
        .chars()
        .all(|c| c.is_alphanumeric() || "_-./".contains(c));
    ensure!(
        is_plain && is_inner_path(&path) && !is_wheel(&path),
        "module takes a name such as \"player\" or \"Player.java\", not {:?}",
        name.unwrap_or_default()
    );
    Ok(path)
}

impl BrainCollector<'_> {
    /// Reads the harness that a brain's settings name, if any, and keeps it with the tournament.
    pub(crate) fn add_harness(
        &mut self,
        given: &Description,
        place: &Place,
    ) -> Result<Option<Harness>> {
        let upload = given.upload.as_ref().filter(|_| given.entrants);
        if given.harness.is_none() && upload.is_none() {
            let starts = given.command.is_some() || given.build.is_some() || !given.env.is_empty();
            return match &given.module {
                Some(module) => Err(module.error("module needs a harness beside it")),
                None if given.entrants && starts => Err(place
                    .error("command, build and env go with entrants only if there is a harness")),
                None => Ok(None),
            };
        }
        let path = given.harness.as_ref().map(Setting::path).transpose()?;
        let files = &mut self.files;
        let tree = match &path {
            Some(path) if path.is_dir() => FileTree::of_folder(path, Owner::Organiser, files),
            Some(path) => FileTree::of_named_file(path, files),
            None => self.open_upload(&Vec::from_iter(upload.cloned()), UnpackLimits::ORGANISER),
        };
        let place = given.harness.as_ref().map_or(place, |it| &it.place);
        let read = tree.and_then(|tree| self.read_harness(tree, given, place));
        let mut harness = read
            .context("the harness")
            .map_err(|error| refusal(error, place))?;
        harness.source = path.as_deref().and_then(path_text);
        harness.for_entrants = given.entrants;
        for warning in std::mem::take(&mut self.findings).into_warnings() {
            self.diagnostics.warn(format!("the harness: {warning}"));
        }
        self.keep_harness(&harness);
        Ok(Some(harness))
    }

    fn keep_harness(&mut self, harness: &Harness) {
        if !self.course.harnesses.contains(harness) {
            self.course.harnesses.push(harness.clone());
        }
    }

    fn read_harness(
        &mut self,
        tree: FileTree,
        given: &Description,
        place: &Place,
    ) -> Result<Harness> {
        let mut tree = repair::tidy(tree, UnpackLimits::ORGANISER, |_| false, &mut self.files)?;
        ensure!(!tree.is_empty(), "it holds no files");
        ensure!(!given.mentions(PORT), "it cannot listen on a {PORT}");
        let module = module_path(given.module.as_ref(), || match &given.command {
            Some(command) if kinds::is_source(command.subject()) => {
                Ok(command.subject().to_owned())
            }
            _ => Ok(self.chooser(given).program(&tree)?.path),
        })?;
        let starter = tree.remove(&module).map(|stored| stored.digest);
        ensure!(
            !tree.is_empty(),
            "it is itself called {module}; give module another name"
        );

        let mut description = Description {
            directory: None,
            options: Vec::new(),
            ..given.clone()
        };
        let file = format!("./{module}");
        let command = description.command.iter_mut();
        let words = command.flat_map(|it| [&mut it.program].into_iter().chain(&mut it.arguments));
        for text in words.chain(description.build.iter_mut().map(|(build, _)| build)) {
            *text = text.replace(FILE, &file);
        }
        let is_named = description.mentions(kinds::stem(&module));
        // With an empty file in the student's place, the usual build compiles that too.
        let mut with_module = tree.clone();
        if kinds::is_compiled(&module) {
            with_module.insert(module.clone(), self.files.add(&[][..])?)?;
        }
        let own_settings = Place::new(OWN_SETTINGS, &place.folder);
        let packed = self.pack_tree(with_module, None, &own_settings, &mut description)?;
        let mut program = match packed.source {
            Source::Program(program) => program,
            Source::Broken(cause) => bail!(cause),
            _ => bail!("it is not a program"),
        };
        program.files.retain(|file| file.path != module);
        let harness = Harness {
            protocol: self.protocol(&description),
            starter,
            ..self.describe_harness(program, module, &tree)?
        };
        let name = kinds::stem(kinds::file_name(&harness.module));
        let mut is_named = is_named || tree.visible().any(|(_, it)| kinds::is_binary(&it.header));
        for (_, stored) in tree.visible() {
            is_named |= self.files.text(stored)?.contains(name);
        }
        // A compiler links the student's file in, whatever it is called.
        if !is_named && !Language::of(&harness.module).is_some_and(Language::is_native) {
            let module = &harness.module;
            ensure!(
                given.module.is_some(),
                "it never mentions {name}; say with module under which name it finds each student's file"
            );
            self.findings.warn(format!(
                "never mentions {name}, but each student's file becomes {module}"
            ));
        }
        Ok(harness)
    }

    /// Reads from the organiser's files in `tree` what the harness calls and imports.
    fn describe_harness(
        &self,
        program: Program,
        module: String,
        tree: &FileTree,
    ) -> Result<Harness> {
        let sources = tree.visible().filter(|(path, _)| kinds::is_source(path));
        let texts = sources.map(|(_, stored)| self.files.text(stored));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let packages = self.course.packages.iter().flat_map(|it| it.names());
        let mut installed = BTreeSet::from_iter(packages.map(|name| name.replace('-', "_")));
        installed.extend(STANDARD_MODULES.split_whitespace().map(str::to_owned));
        let imports = texts
            .iter()
            .flat_map(|text| source_text::python_imports(text));
        let imports = BTreeSet::from_iter(imports.filter_map(|name| name.split('.').next()));
        installed.retain(|name| imports.contains(&**name));
        Ok(Harness {
            calls: module::calls(&texts, &module),
            imports: installed.into_iter().collect(),
            program,
            module,
            ..Harness::default()
        })
    }

    /// Recovers the harness of a brain that `show --toml` wrote. Its `harness` lists which of its
    /// files are the organiser's.
    pub(crate) fn keep_pinned_harness(
        &mut self,
        program: &Program,
        mut tree: FileTree,
        given: &Description,
    ) -> Result<()> {
        let (listed, module) = match (&given.harness, &given.module) {
            (Some(listed), Some(module)) => (listed, module),
            (None, None) => return Ok(()),
            (Some(only), None) | (None, Some(only)) => {
                return Err(only.error("beside files, harness and module go together"));
            }
        };
        let paths = listed
            .items()
            .iter()
            .map(Setting::word)
            .collect::<Result<Vec<_>>>()?;
        let module = module.word()?;
        if let Some(path) = paths
            .iter()
            .chain([&module])
            .find(|it| tree.get(it).is_none())
        {
            return Err(listed.error(format!("{path} is not among its files")));
        }
        tree.retain(|path, _| paths.contains(&path));
        let mut program = program.clone();
        program.files.retain(|file| paths.contains(&&*file.path));
        program.untrusted = false;
        let harness = Harness {
            protocol: self.protocol(given),
            ..self.describe_harness(program, module.to_owned(), &tree)?
        };
        self.keep_harness(&harness);
        Ok(())
    }
}
