//! Installs a course's Python packages, once for all the brains that have them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use matchfarm_core::brains::brain::{Program, ShippedFile};
use matchfarm_core::coursework::Wheel;
use matchfarm_core::referee::player::Failure;

use super::{Launcher, StartRequest};
use crate::os::{Role, Termination};
use crate::program::command::ResolvedCommand;
use crate::program::diagnosis;
use crate::program::fault::cannot;
use crate::program::python::{self, PYTHON};

const INSTALLER: &str = include_str!("install_wheels.py");
/// The folder that the installer fills.
const OUTPUT: &str = "packages";
const SEARCH_PATH: &str = "PYTHONPATH";

/// Packages that brains may read, and none may change.
pub(crate) struct Installed {
    pub folder: PathBuf,
    pub names: BTreeSet<String>,
}

fn failed(why: impl std::fmt::Display) -> Failure {
    cannot("install the course's packages", why)
}

impl Installed {
    /// Lets Python find them, also if the command sets its own search path with `env`.
    pub(super) fn add_to(&self, variables: &mut BTreeMap<String, String>, words: &mut [String]) {
        let folder = self.folder.display();
        let path = match variables.get(SEARCH_PATH) {
            Some(own) => format!("{own}:{folder}"),
            None => folder.to_string(),
        };
        variables.insert(SEARCH_PATH.to_owned(), path);
        let sets_path = |word: &&mut String| word.starts_with(&format!("{SEARCH_PATH}="));
        for word in words.iter_mut().filter(sets_path) {
            *word = format!("{word}:{folder}");
        }
    }
}

impl Launcher {
    /// The program's packages, if it has any. Every failure is the worker's.
    pub(super) fn packages(&self, request: &StartRequest) -> Result<Option<Installed>, Failure> {
        let mut wheels = Vec::from_iter(Wheel::among(&request.program.files));
        if wheels.is_empty() {
            return Ok(None);
        }
        let own = python::identify().ok_or_else(|| failed("it has no python3 that starts"))?;
        let own = own.to_string();
        wheels.retain(|wheel| wheel.python == own);
        if wheels.is_empty() {
            return Err(failed(format!(
                "none was fetched for its Python; give python = \"{own}\" beside requirements"
            )));
        }
        let files = Vec::from_iter(wheels.iter().map(|wheel| ShippedFile {
            path: wheel.file_name.to_owned(),
            ..wheel.file.clone()
        }));
        let key = blake3::hash(serde_json::json!([own, files]).to_string().as_bytes());
        let key = key.to_string();
        let install = |target: &Path| self.install(request, files, target);
        Ok(Some(Installed {
            folder: self.cache.shared_folder(&key, request.abort, install)?,
            names: wheels.into_iter().map(Wheel::package).collect(),
        }))
    }

    fn install(
        &self,
        request: &StartRequest,
        files: Vec<ShippedFile>,
        target: &Path,
    ) -> Result<(), Failure> {
        let scratch = self.cache.scratch()?;
        let laid_out = self.cache.lay_out(&files, &scratch.work(), request.abort);
        laid_out.map_err(|failure| match failure {
            Failure::Forfeit { message, .. } => failed(message),
            void => void,
        })?;
        let installer = ResolvedCommand {
            program: Self::find(PYTHON).ok_or_else(|| failed("it has no python3"))?,
            arguments: ["-I", "-c", INSTALLER, OUTPUT].map(String::from).into(),
            ..ResolvedCommand::default()
        };
        let request = StartRequest {
            program: &Program::default(),
            ..*request
        };
        let started = self.run(&request, installer, &scratch, Role::Build, None);
        let (mut process, _) = started.map_err(failed)?;
        match self.await_end(&mut process, self.build_time, request.abort)? {
            Some(Termination::Exited(0)) => {}
            Some(_) => {
                let last_line = process.log().lines().next_back().map(diagnosis::excerpt);
                return Err(failed(last_line.unwrap_or("the installer died".into())));
            }
            None => return Err(failed("it takes longer than --build-time")),
        }
        fs::rename(scratch.work().join(OUTPUT), target).map_err(failed)
    }
}
