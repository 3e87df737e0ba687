//! Turns a command into a [`Program`], and ships the files that the command's words name.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use matchfarm_core::brains::brain::{Program, Source};
use matchfarm_core::brains::builtin;
use matchfarm_core::brains::executable::{Header, interpreter_of};

use super::{BrainCollector, RunsOn};
use crate::error::why_missing;
use crate::os;
use crate::settings::Place;
use crate::submission::describe::address::looks_like_address;
use crate::submission::describe::{CLASS_PATH, Command, Description, FILE};
use crate::submission::discover::build_files::make;
use crate::submission::discover::choose_program::gomocup;
use crate::submission::discover::class::listing;
use crate::submission::files::kinds::{self, Language};
use crate::submission::files::{FileTree, Owner, StoredFile, inner_path, installed, is_installed};

/// Where to look for the files that a command names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PathScope {
    /// In the working folder and nowhere else.
    Entrant,
    /// In the working folder. A path that is absolute or leaves it with `..` is looked for on disk.
    Submission,
    /// In the working folder, then beside the tournament file.
    Folder,
    /// Beside the tournament file, then in the working folder.
    Beside,
}

/// A brain's source, and its options. An option that names a shipped file has that file's new path.
pub(crate) struct Packed {
    pub source: Source,
    pub options: Vec<(String, String)>,
}

/// Builds one brain's working folder and command.
pub(crate) struct Packer<'a, 'game> {
    pub collector: &'a mut BrainCollector<'game>,
    pub tree: FileTree,
    /// The folder on this machine that the working folder is a copy of, if there is one.
    pub source_folder: Option<PathBuf>,
    pub build: Option<String>,
}

/// The command for a shipped script that was named without an interpreter. `None` if the script can
/// start by itself. `is_bare` means that it was named without a folder, which a shell would not
/// run.
fn with_interpreter(path: &str, stored: &StoredFile, is_bare: bool) -> Option<Vec<String>> {
    let starts_itself = match &stored.header {
        Header::Script(line) if stored.executable => match &line[..] {
            [env, name] if env.ends_with("/env") => is_installed(name),
            line => line.first().is_some_and(|it| Path::new(it).exists()),
        },
        _ => false,
    };
    match Language::of(path) {
        // A script with `#!` may be for another dialect, such as bash.
        Some(Language::Run(by)) if stored.header == Header::Other => {
            Some(vec![by.to_owned(), format!("./{path}")])
        }
        _ if is_bare || interpreter_of(path).is_some() && !starts_itself => {
            Some(usual_command(path))
        }
        _ => None,
    }
}

/// The default command for a file in the working folder.
pub(crate) fn usual_command(path: &str) -> Vec<String> {
    let interpreter = interpreter_of(path).unwrap_or_default();
    let interpreter = interpreter.iter().map(|&word| word.to_owned());
    interpreter.chain([format!("./{path}")]).collect()
}

impl Packer<'_, '_> {
    /// If `word` names a file or folder, ships that and returns the path by which the brain finds
    /// it.
    fn locate(&mut self, word: &str, place: &Place, scope: PathScope) -> Result<Option<String>> {
        let inner = inner_path(word).filter(|_| !word.starts_with("~/"));
        let is_inside = inner.as_ref().is_some_and(|path| self.tree.has(path));
        let looks_outside = match scope {
            _ if word.is_empty() || os::is_system_path(word) => false,
            PathScope::Entrant => false,
            PathScope::Submission => inner.is_none(),
            PathScope::Folder => !is_inside,
            PathScope::Beside => true,
        };
        if looks_outside && let Some(path) = self.ship(word, place)? {
            let is_unmoved = inner.as_ref() == Some(&path) && !word.contains("..");
            return Ok(Some(if is_unmoved {
                word.to_owned()
            } else {
                format!("./{path}")
            }));
        }
        Ok(is_inside.then(|| word.to_owned()))
    }

    fn ship(&mut self, word: &str, place: &Place) -> Result<Option<String>> {
        let path = place.resolve(word);
        let files = &mut self.collector.files;
        let shipped = if path.is_file() {
            FileTree::of_file("", files.add_file(&path)?)
        } else if path.is_dir() && !word.starts_with(['/', '~']) {
            FileTree::of_folder(&path, Owner::Organiser, files)?
        } else {
            // A folder with an absolute path, such as that of tablebases, is not shipped. Each
            // worker has its own.
            return Ok(None);
        };
        let source_folder = self.source_folder.as_deref();
        let mut roots = source_folder.into_iter().chain([&*place.folder]);
        let below = roots.find_map(|root| inner_path(path.strip_prefix(root).ok()?.to_str()?));
        let name = || path.file_name().unwrap_or_default().display().to_string();
        let wanted = below.unwrap_or_else(name);
        let inner = self.tree.insert_avoiding_clashes(&wanted, shipped)?;
        self.tree.named.push((path, inner.clone()));
        Ok(Some(inner))
    }

    /// Whether a bare name means the installed program, rather than a file that is here or is built.
    fn means_installed(&mut self, command: &Command, scope: PathScope) -> Result<bool> {
        let word = command.program.as_str();
        let Some(program) = installed(word).filter(|_| !command.place.is_untrusted()) else {
            return Ok(false);
        };
        // A student's file called `python3` must not replace the interpreter that runs the class's
        // harness.
        if scope != PathScope::Beside && self.tree.get(word).is_some() {
            return Ok(false);
        }
        let here = command.place.resolve(word);
        let is_here = matches!(scope, PathScope::Beside | PathScope::Folder)
            && listing::is_runnable(&here)
            && here.canonicalize().ok() != program.canonicalize().ok();
        let is_interpreter = kinds::is_interpreter(word);
        let build = self.build.as_deref().filter(|_| !is_interpreter);
        let makefile = make::text_in(&self.tree, &self.collector.files, "")?;
        let mut scripts = build.iter().copied().chain(build.and(makefile.as_deref()));
        let is_built = scripts.any(|script| make::outputs(script).contains(word));
        let program = program.display();
        if is_here || is_built {
            let which = if is_here {
                "is here"
            } else {
                "the build makes"
            };
            self.collector.diagnostics.warn(format!(
                "{word} means the file that {which}, not {program}; write ./{word} or {program}"
            ));
        } else if build.is_some_and(|it| it.split_whitespace().next() != Some(word)) {
            self.collector.diagnostics.warn(format!(
                "{word} means {program}; write ./{word} for a program that the build makes"
            ));
        }
        Ok(!is_here && !is_built)
    }

    /// Refuses a program that this machine lacks, unless other machines may play.
    fn expect_on_workers(&mut self, problem: String) -> Result<()> {
        ensure!(self.collector.runs_on == RunsOn::Farm, problem);
        self.collector
            .diagnostics
            .warn(format!("{problem}; workers must have it"));
        Ok(())
    }

    fn not_found(&self, word: &str, command: &Command, scope: PathScope) -> String {
        match (scope, inner_path(word), &self.source_folder) {
            (PathScope::Entrant, None, _) => format!("{word} is outside the submission"),
            (PathScope::Entrant | PathScope::Submission, Some(_), _) => {
                format!("the submission has no file {word}")
            }
            (_, Some(inner), Some(folder)) => why_missing(&folder.join(inner), &command.typed),
            _ => why_missing(&command.place.resolve(word), &command.typed),
        }
    }

    /// Resolves the first word of a command, and ships the file if it names one.
    pub(crate) fn program(&mut self, command: &Command, scope: PathScope) -> Result<String> {
        let word = command.program.as_str();
        let path = command.place.resolve(word);
        let is_bare = !word.contains('/');
        if os::is_system_path(word) {
            if !path.is_file() {
                self.expect_on_workers(why_missing(&path, word))?;
            }
            return Ok(word.to_owned());
        }
        let is_own = |packer: &Self| inner_path(word).is_some_and(|own| packer.tree.has(&own));
        if !is_bare && kinds::is_interpreter(word) && scope != PathScope::Entrant && !is_own(self) {
            // Links are not resolved, because a virtual environment's python finds its packages by
            // the link's path.
            let in_folder = self.source_folder.iter().map(|folder| folder.join(word));
            let Some(found) = in_folder.chain([path]).find(|path| path.is_file()) else {
                bail!(self.not_found(word, command, PathScope::Beside));
            };
            return Ok(found.to_string_lossy().into_owned());
        }
        if self.means_installed(command, scope)? {
            return Ok(word.to_owned());
        }
        let is_folder = scope == PathScope::Beside && path.is_dir();
        ensure!(
            is_bare || !is_folder,
            "{} is a folder; name it with folder or directory",
            path.display()
        );
        let is_installable = is_bare && (kinds::is_interpreter(word) || self.build.is_none());
        let located = match is_folder {
            true => None,
            false => self.locate(word, &command.place, scope)?,
        };
        match located {
            Some(found) if found.contains('/') => Ok(found),
            Some(found) => Ok(format!("./{found}")),
            None if is_installable && !kinds::is_code(word) && !word.contains('\\') => {
                let advice = match builtin::canonical(word) {
                    Ok(spec) => format!(" (the built-in brain is builtin:{spec})"),
                    Err(_) if word.contains('=') && command.arguments.is_empty() => {
                        " (each engine option needs an --option before it)".to_owned()
                    }
                    Err(_) if word.contains('=') => " (variables go in env)".to_owned(),
                    Err(_) if looks_like_address(word) => {
                        " (a TCP brain goes in address)".to_owned()
                    }
                    Err(_) => String::new(),
                };
                self.expect_on_workers(format!(
                    "{word} is neither a file here nor a program on PATH or in /usr/games{advice}"
                ))?;
                Ok(word.to_owned())
            }
            None => match inner_path(word).filter(|_| self.build.is_some()) {
                Some(built) => Ok(format!("./{built}")),
                None => bail!(self.not_found(word, command, scope)),
            },
        }
    }

    fn argument(&mut self, command: &Command, index: usize, scope: PathScope) -> Result<String> {
        let (word, place) = (&command.arguments[index], &command.place);
        if let Some(found) = self.locate(word, place, scope)? {
            return Ok(found);
        }
        if command.script() == Some(index) && self.build.is_none() {
            let is_installed = os::is_system_path(word);
            ensure!(is_installed, self.not_found(word, command, scope));
            if !Path::new(word).exists() {
                self.expect_on_workers(why_missing(Path::new(word), word))?;
            }
        }
        if let Some((flag, value)) = word.split_once('=')
            && let Some(found) = self.locate(value, place, scope)?
        {
            return Ok(format!("{flag}={found}"));
        }
        let previous = command.words().nth(index).unwrap_or_default();
        if !CLASS_PATH.contains(&previous) {
            return Ok(word.clone());
        }
        let mut parts = Vec::new();
        for part in word.split(':') {
            let found = self.locate(part, place, scope)?;
            parts.push(found.unwrap_or_else(|| part.to_owned()));
        }
        Ok(parts.join(":"))
    }

    /// Resolves every word of a command. `file` replaces `{file}`.
    pub(crate) fn command(
        &mut self,
        command: &Command,
        scope: PathScope,
        file: &str,
    ) -> Result<Vec<String>> {
        let mut words = Vec::new();
        for (index, word) in command.words().enumerate() {
            words.push(match index.checked_sub(1) {
                _ if word.contains(FILE) => {
                    ensure!(!file.is_empty(), "{FILE} has a meaning only with directory");
                    word.replace(FILE, file)
                }
                None => self.program(command, scope)?,
                Some(argument) => self.argument(command, argument, scope)?,
            });
        }
        // A shell would not run a bare `bot.py`, but its meaning is clear, so the interpreter is
        // added.
        let is_bare = !command.program.contains('/');
        if (is_bare || self.build.is_none())
            && let Some((path, stored)) = self.first_file(&words)
            && let Some(start) = with_interpreter(&path, &stored, is_bare)
        {
            words.splice(..1, start);
        }
        Ok(words)
    }

    /// Ships the files that a build step names. This is for a brain that has no folder of its own.
    pub(crate) fn ship_sources(&mut self, build: &str, place: &Place) -> Result<()> {
        for word in shlex::split(build).unwrap_or_default() {
            if inner_path(&word).is_some() && place.resolve(&word).is_file() {
                self.locate(&word, place, PathScope::Beside)?;
            }
        }
        Ok(())
    }

    /// Ships the `.class` files that `java Bot` would find in the folder where the command was
    /// written.
    pub(crate) fn ship_classes(&mut self, command: &Command) -> Result<()> {
        let place = &command.place;
        let has_path = command.words().any(|word| CLASS_PATH.contains(&word));
        let is_java = kinds::file_name(&command.program) == "java";
        let class = place.resolve(&format!("{}.class", command.subject()));
        if is_java && !has_path && class.is_file() {
            for entry in place.folder.read_dir()?.flatten() {
                let name = entry.file_name();
                if let Some(name) = name.to_str().filter(|name| name.ends_with(".class")) {
                    self.ship(name, place)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the Windows calls that Gomocup's templates make, if the sources ask for them.
    pub(crate) fn supply_windows_calls(&mut self, command: &[String]) -> Result<()> {
        let (files, diagnostics) = (&mut self.collector.files, &mut *self.collector.diagnostics);
        super::windows::supply(
            &mut self.tree,
            files,
            (&mut self.build, command),
            diagnostics,
        )
    }

    fn first_file(&self, words: &[String]) -> Option<(String, StoredFile)> {
        let path = inner_path(words.first().filter(|word| word.contains('/'))?)?;
        self.tree.get(&path).map(|stored| (path, stored.clone()))
    }

    /// The platform that a shipped program needs, or why it cannot start.
    fn platform(
        &mut self,
        path: &str,
        stored: &StoredFile,
        is_submission: bool,
    ) -> Result<Option<String>, String> {
        let header = &stored.header;
        let here = |exe_runner| header.obstacle_on(std::env::consts::ARCH, exe_runner);
        let obstacle_here = match self.collector.runs_on {
            RunsOn::ThisMachine { exe_runner } => here(exe_runner).map(String::from),
            RunsOn::Farm => None,
        };
        if let Some(why) = header.obstacle(path, stored.executable).or(obstacle_here) {
            return Err(format!("{path} {why}"));
        }
        let platform = header.platform();
        let is_lacked = platform.as_ref().is_some_and(|it| self.collector.lacks(it));
        let is_unknown =
            self.collector.runs_on == RunsOn::Farm && self.collector.platforms.is_empty();
        // No worker has connected yet. Later ones are unlikely to have wine, except in a Gomocup
        // event.
        let is_unlikely = is_unknown && *header == Header::Windows && !gomocup::is_entry(path);
        // A student's submission does not wait for a suitable worker, since that would hold up the
        // next stage for everyone.
        if is_submission && (is_lacked || is_unlikely) {
            let why = here(false).unwrap_or("was built for another kind of processor");
            return Err(format!("{path} {why}; no connected worker can run it"));
        }
        if let (true, Some(why)) = (is_lacked || is_unknown, here(false)) {
            let warning = format!("{path} {why}; its games wait for a worker that fits");
            self.collector.diagnostics.warn(warning);
        }
        Ok(platform)
    }

    pub(crate) fn finish(
        mut self,
        command: Vec<String>,
        description: &Description,
    ) -> Result<Packed> {
        let scope = if self.source_folder.is_some() {
            PathScope::Folder
        } else {
            PathScope::Beside
        };
        let mut options = Vec::new();
        for option in &description.options {
            let found = self.locate(&option.value, &option.place, scope)?;
            let value = found.unwrap_or_else(|| option.value.clone());
            options.push((option.name.clone(), value));
        }
        self.warn_of_left_behind(description)?;
        // A build may replace the program, so the present file does not show which platform is
        // needed.
        let program = self.first_file(&command).filter(|_| self.build.is_none());
        let platform = program.map_or(Ok(None), |(path, stored)| {
            self.platform(&path, &stored, description.directory.is_some())
        });
        let source = match platform {
            Ok(platform) => Source::Program(Program {
                command,
                files: self.tree.into_shipped()?,
                build: self.build,
                env: description.env.clone(),
                platform,
                untrusted: false,
            }),
            Err(cause) => Source::Broken(cause),
        };
        Ok(Packed { source, options })
    }
}
