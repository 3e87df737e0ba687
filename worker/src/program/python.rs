//! The Python that programs get on this machine: its version, and which modules it can import.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use matchfarm_core::coursework::Python;

use crate::os::{self, files::entries};

pub(crate) const PYTHON: &str = "python3";

/// Whether a sandboxed `python3` can import a top-level module. Starting Python is slow, so it is
/// asked only if the module's files are in one of the usual places.
pub(crate) fn has_module(name: &str) -> bool {
    let Some(python) = find() else { return false };
    let has_files = prefixes(&python).iter().any(|it| is_below(it, name));
    has_files && can_import(&python, name)
}

fn find() -> Option<PathBuf> {
    let usual = env::join_paths(os::PROGRAM_FOLDERS).ok();
    let found = which::which(PYTHON).or_else(|_| which::which_in(PYTHON, usual, "/"));
    found.ok()
}

static IDENTITY: OnceLock<Option<Python>> = OnceLock::new();

/// Asks `python3` which Python it is, once. A worker that starts after this tells its coordinator.
#[doc(hidden)]
pub fn identify() -> Option<&'static Python> {
    let ask = || {
        let output = command(&find()?)
            .args(["-Sc", Python::PROBE])
            .output()
            .ok()?;
        String::from_utf8_lossy(&output.stdout).trim().parse().ok()
    };
    IDENTITY.get_or_init(ask).as_ref()
}

/// The `python` of a worker's `Hello`. A local run does not pay for asking unless it has packages.
pub(crate) fn for_hello() -> Option<String> {
    Some(
        IDENTITY
            .get()?
            .as_ref()
            .map(Python::to_string)
            .unwrap_or_default(),
    )
}

fn user_base() -> Option<PathBuf> {
    let given = env::var_os("PYTHONUSERBASE").map(PathBuf::from);
    given.or_else(|| Some(env::home_dir()?.join(".local")))
}

/// The installations that `python` may take modules from.
fn prefixes(python: &Path) -> Vec<PathBuf> {
    let real = fs::canonicalize(python).ok();
    let programs = [python].into_iter().chain(real.as_deref());
    let own = programs.filter_map(|it| Some(it.parent()?.parent()?.to_owned()));
    let mut prefixes: Vec<_> = own.collect();
    // pyenv and its like keep every version beside their shims.
    for versions in ["versions", "installs/python"] {
        let folder = prefixes
            .first()
            .map(|it| it.join(versions))
            .unwrap_or_default();
        prefixes.extend(entries(&folder).map(|entry| entry.path()));
    }
    prefixes.extend(["/usr", "/usr/local"].map(PathBuf::from));
    prefixes.extend(user_base());
    prefixes.sort();
    prefixes.dedup();
    prefixes
}

fn is_below(prefix: &Path, module: &str) -> bool {
    let named = |folder: PathBuf, start: &str| -> Vec<PathBuf> {
        let fits = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(start);
        entries(&folder).filter(fits).map(|it| it.path()).collect()
    };
    let versions = ["lib", "lib64"].map(|lib| named(prefix.join(lib), PYTHON));
    let packages =
        |version: &PathBuf| ["site-packages", "dist-packages"].map(|it| version.join(it));
    let mut folders = versions.iter().flatten().flat_map(packages);
    folders.any(|folder| !named(folder, module).is_empty())
}

fn can_import(python: &Path, module: &str) -> bool {
    let script = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
    let output = command(python).args(["-c", script, module]).output();
    output.is_ok_and(|it| it.status.success())
}

/// It gets only the variables that choose a Python for a sandboxed program too.
fn command(python: &Path) -> Command {
    let kept = ["PATH", "LD_LIBRARY_PATH", "PYENV_VERSION"].into_iter();
    let mut command = Command::new(python);
    command.current_dir("/").stdin(Stdio::null()).env_clear();
    command.envs(kept.filter_map(|name| Some((name, env::var_os(name)?))));
    command.envs(user_base().map(|base| ("PYTHONUSERBASE", base)));
    command
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::write;

    #[test]
    fn modules_are_looked_for_in_an_environment_and_behind_shims() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        write(root, "venv/lib/python3.12/site-packages/mine.so", "", 0o644);
        write(
            root,
            "pyenv/versions/3/lib/python3.9/site-packages/theirs/a.py",
            "",
            0o644,
        );
        for (python, module, is_there) in [
            ("venv/bin/python3", "mine", true),
            ("venv/bin/python3", "theirs", false),
            ("pyenv/shims/python3", "theirs", true),
        ] {
            let prefixes = prefixes(&write(root, python, "", 0o755));
            let found = prefixes.iter().any(|prefix| is_below(prefix, module));
            assert_eq!(found, is_there, "{python} {module}");
        }
    }
}
