//! Fetches a course's Python packages as wheels, with this machine's pip.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use matchfarm_core::coursework::{Packages, Python, Wheel};
use tempfile::TempDir;

use crate::output;
use crate::settings::Setting;
use crate::submission::diagnostics::Diagnostics;
use crate::submission::files::{FileTree, LocalFiles};
use crate::submission::pack::{RunsOn, refusal};

/// The keys `requirements` and `python`.
#[derive(Default)]
pub(crate) struct Requirements {
    /// A file, or the lines of a list or of the dashboard's form.
    pub wanted: Vec<Setting>,
    pub pythons: Option<Setting>,
}

/// Whether a line names only a package and its versions, and so no file, address or option.
fn is_plain(line: &str) -> bool {
    let is_file = [".whl", ".zip", ".gz", ".txt"]
        .iter()
        .any(|it| line.trim_end().ends_with(it));
    line.starts_with(char::is_alphanumeric)
        && !is_file
        && line
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " ._-[],<>=!~*+".contains(c))
}

/// Runs `python3`, and returns what it printed or why it failed.
fn python(arguments: &[OsString], folder: &Path) -> Result<String, String> {
    let mut command = Command::new("python3");
    let run = command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let run = run.map_err(|error| format!("python3 cannot be started here: {error}"))?;
    if run.status.success() {
        return Ok(String::from_utf8_lossy(&run.stdout).into_owned());
    }
    let log = String::from_utf8_lossy(&run.stderr);
    let error = log.lines().rev().find_map(|it| it.strip_prefix("ERROR: "));
    let cause = error.or(log.lines().rfind(|it| !it.trim().is_empty()));
    Err(crate::settings::without_credentials(
        cause.unwrap_or("python3 failed"),
    ))
}

impl Requirements {
    pub(crate) fn set(&mut self, setting: &Setting) -> Result<()> {
        // A form gives one setting for each line.
        if setting.place.is_untrusted() {
            Self::add_lines(setting, &mut Vec::new())?;
        } else {
            self.wanted.clear();
        }
        let wanted = setting.unless_none(|it| Ok(it.clone()))?;
        self.wanted.extend(wanted);
        Ok(())
    }

    fn add_lines(setting: &Setting, arguments: &mut Vec<OsString>) -> Result<()> {
        for item in setting.items() {
            let line = item.text()?.split('#').next().unwrap_or_default().trim();
            if !line.is_empty() && !is_plain(line) {
                return Err(item.error(format!(
                    "{line:?} is not a package such as numpy or numpy>=2"
                )));
            }
            arguments.extend((!line.is_empty()).then(|| line.into()));
        }
        Ok(())
    }

    /// pip's arguments for what is wanted.
    fn arguments(&self) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for setting in &self.wanted {
            if !setting.is_list() && !setting.place.is_untrusted() {
                let path = setting.path()?;
                if !path.is_file() {
                    return Err(setting.error("requirements takes a file such as requirements.txt"));
                }
                arguments.extend(["--requirement".into(), path.into()]);
            } else {
                Self::add_lines(setting, &mut arguments)?;
            }
        }
        Ok(arguments)
    }

    fn targets(
        &self,
        runs_on: RunsOn,
        workers: &[String],
        diagnostics: &mut Diagnostics,
    ) -> Result<BTreeSet<Python>> {
        let mut targets = BTreeSet::from_iter(workers.iter().filter_map(|it| it.parse().ok()));
        for item in self.pythons.iter().flat_map(Setting::items) {
            for word in item.text()?.split([',', ' ']).filter(|it| !it.is_empty()) {
                targets.insert(word.parse().map_err(|why| item.error(why))?);
            }
        }
        if targets.is_empty() || runs_on != RunsOn::Farm {
            let said = python(&["-Sc".into(), Python::PROBE.into()], Path::new("/"));
            let own: Python = said
                .and_then(|it| it.trim().parse())
                .map_err(|why| self.wanted[0].error(why))?;
            if runs_on == RunsOn::Farm {
                diagnostics.warn(format!(
                    "no connected worker has Python, so the packages are fetched for this \
                     machine's, {own}; name the workers' with python = [\"3.12\"] if it differs"
                ));
            }
            targets.insert(own);
        }
        Ok(targets)
    }

    /// `workers` names the connected workers' Pythons, and may hold other words too.
    pub(crate) fn fetch(
        &self,
        runs_on: RunsOn,
        workers: &[String],
        files: &mut LocalFiles,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Packages>> {
        let Some(setting) = self.wanted.first() else {
            let unused = self.pythons.as_ref();
            return unused.map_or(Ok(None), |it| {
                Err(it.error("python has a meaning only with requirements"))
            });
        };
        let (wanted, mut wheels) = (self.arguments()?, FileTree::default());
        let targets = self.targets(runs_on, workers, diagnostics)?;
        for target in targets.iter().filter(|_| !wanted.is_empty()) {
            output::note(format_args!(
                "Fetching the course's packages for Python {target}."
            ));
            let folder = TempDir::new()?;
            // With wheels alone, no package's own code runs on this machine.
            let flags = format!(
                "-m pip download --quiet --no-input --disable-pip-version-check \
                 --only-binary=:all: --implementation=cp --python-version=3.{}",
                target.minor
            );
            let mut arguments = Vec::from_iter(flags.split(' ').map(OsString::from));
            let platforms = target.platform_tags().into_iter();
            arguments.extend(platforms.map(|tag| format!("--platform={tag}").into()));
            arguments.extend(["--dest".into(), folder.path().into()]);
            arguments.extend_from_slice(&wanted);
            // Paths in a requirements file are relative to pip's current folder.
            let file = wanted.last().map(Path::new).filter(|it| it.is_absolute());
            let start = file.and_then(Path::parent).unwrap_or(folder.path());
            python(&arguments, start).map_err(|why| {
                setting.error(format!(
                    "pip cannot fetch these packages as wheels for Python {target}: {why}"
                ))
            })?;
            for entry in folder.path().read_dir().context("cannot list the wheels")? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                // pip also saves a source archive that is named by its path or address.
                if !name.ends_with(".whl") {
                    return Err(setting.error(format!(
                        "{name} is not a wheel; build one with `pip wheel`, and name that instead"
                    )));
                }
                let stored = files.add_file(&entry.path());
                let stored = stored.map_err(|error| refusal(error, &setting.place))?;
                wheels.insert(Wheel::path(target, &name), stored)?;
            }
            files.forget_paths_in(folder.path());
        }
        if wheels.is_empty() {
            diagnostics.warn(format!("{}: requirements names no package", setting.place));
            return Ok(None);
        }
        let wheels = wheels
            .into_shipped()
            .map_err(|error| refusal(error, &setting.place))?;
        let packages = Packages { wheels };
        diagnostics.note(format!(
            "the course's packages are {}",
            packages.pins().join(" ")
        ));
        Ok(Some(packages))
    }
}
