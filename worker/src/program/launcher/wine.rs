//! Gives each Windows program a copy of a Wine prefix that was prepared once.
//!
//! Nearly all of a prefix is copies of Wine's own libraries. Those are replaced by links to the
//! installation, which no brain can write to. The rest is small, and is cached as a build is.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use matchfarm_core::brains::brain::Program;
use matchfarm_core::referee::player::Failure;

use super::{Launcher, StartRequest, WINDOWS_STARTUP};
use crate::clock::{RunsOn, Stopwatch};
use crate::os::{self, Role, Termination, WineInstallation};
use crate::program::command::ResolvedCommand;
use crate::program::files::{BuildOutput, Scratch};

const PREFIX: &str = "WINEPREFIX";

impl Launcher {
    /// The variable that names a new copy in `scratch`. `None` leaves it to the runner to make its
    /// own, as is right if that is not Wine or the brain has chosen another kind of prefix.
    pub(super) fn wine_prefix(
        &self,
        request: &StartRequest,
        scratch: &Scratch,
    ) -> Result<Option<(String, String)>, Failure> {
        let env = &request.program.env;
        let has_own = env.contains_key(PREFIX) || env.contains_key("WINEARCH");
        let runner = self.exe_runner.first().filter(|_| !has_own);
        let Some(wine) = runner.and_then(|it| WineInstallation::around(Path::new(it))) else {
            return Ok(None);
        };
        let inputs = (
            &self.exe_runner,
            wine.version(),
            matchfarm_proto::host_name(),
        );
        let key = blake3::hash(format!("{inputs:?}").as_bytes()).to_string();
        let restore = || BuildOutput::restore(&key, &self.cache, request.abort);
        let mut copy = restore()?;
        if copy.is_none() {
            let _lock = self.cache.lock(&key, request.abort)?;
            copy = restore()?;
            if copy.is_none() && !self.cannot_share_prefix.load(Relaxed) {
                copy = self.prepare_prefix(request, &wine, &key)?;
            }
        }
        let path = copy.map(|it| scratch.adopt(&it, "wine")).transpose();
        let path = path.map_err(|error| self.cache.fault(error))?;
        Ok(path.map(|it| (PREFIX.to_owned(), it.to_string_lossy().into_owned())))
    }

    /// Makes a prefix in a new working folder, and stores it. Nothing of the brain has a part in it.
    fn prepare_prefix(
        &self,
        request: &StartRequest,
        wine: &WineInstallation,
        key: &str,
    ) -> Result<Option<Scratch>, Failure> {
        let scratch = self.cache.scratch()?;
        let prefix = scratch.work();
        let plain = StartRequest {
            program: &Program {
                env: [(PREFIX.to_owned(), prefix.to_string_lossy().into_owned())].into(),
                ..Program::default()
            },
            stopwatch: &Stopwatch::new(RunsOn::Processes { cores: 1 }),
            ..*request
        };
        let [shell, flag] = os::SHELL;
        let arguments = [flag, WineInstallation::BOOT, shell].map(String::from);
        let boot = ResolvedCommand {
            program: shell.into(),
            arguments: [&arguments, &self.exe_runner[..]].concat(),
            interpreters: Vec::from_iter(self.exe_runner.first().map(Into::into)),
            uses_exe_runner: true,
            ..ResolvedCommand::default()
        };
        let (mut process, _) = self.run(&plain, boot, &scratch, Role::Build, None)?;
        let ending = self.await_end(&mut process, WINDOWS_STARTUP, request.abort)?;
        let log = process.log();
        drop(process);
        if ending != Some(Termination::Exited(0)) {
            tracing::warn!("cannot prepare a Wine prefix, so Windows programs start slowly: {log}");
            self.cannot_share_prefix.store(true, Relaxed);
            return Ok(None);
        }
        let stored = (wine.make_portable(&prefix, &scratch.folder))
            .and_then(|()| BuildOutput::survey(&prefix)?.store(key, &prefix, &self.cache));
        stored.map_err(|error| self.cache.fault(error))?;
        Ok(Some(scratch))
    }
}
