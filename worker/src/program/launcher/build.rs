//! Fills a scratch folder with a program's files, and builds them once for each machine.

use std::path::Path;
use std::time::Duration;

use matchfarm_core::brains::brain::Program;
use matchfarm_core::coursework::is_wheel;
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::player::Failure;

use super::{Launcher, StartRequest, TOOLCHAINS, with_log};
use crate::abort::{Abort, SLICE};
use crate::clock::{RunsOn, Stopwatch};
use crate::os::{self, Role, Termination, is_exhaustion};
use crate::program::command::ResolvedCommand;
use crate::program::fault::{StartFailure, cannot, no_start};
use crate::program::files::{BuildOutput, Scratch};
use crate::program::process::{Process, check_ulimits};
use crate::program::{definitions, diagnosis};
use crate::sync::locked;

/// A build that has something to tell the submitter leaves it in this file.
const BUILD_NOTICE: &str = "brain.notice";
/// The shell's exit status when it cannot find a command.
const COMMAND_NOT_FOUND: i32 = 127;

impl Launcher {
    /// A new scratch folder with the program's files, built if it has a build.
    pub(super) fn prepare(&self, request: &StartRequest) -> Result<Scratch, StartFailure> {
        let StartRequest { program, abort, .. } = *request;
        let Some(build) = &program.build else {
            return Ok(self.lay_out(request)?);
        };
        let key = build_key(program);
        if let Some(scratch) = BuildOutput::restore(&key, &self.cache, abort)? {
            return Ok(self.with_home(scratch)?);
        }
        let _lock = self.cache.lock(&key, abort)?;
        if let Some((_, failure)) = locked(&self.failed_builds).get(&key) {
            return Err(failure.clone());
        }
        if let Some(scratch) = BuildOutput::restore(&key, &self.cache, abort)? {
            return Ok(self.with_home(scratch)?);
        }
        let scratch = self.lay_out(request)?;
        match self.build(request, build, &scratch) {
            Ok(built) => {
                let stored = built.store(&key, &scratch.work(), &self.cache);
                stored.map_err(|error| self.cache.fault(error))?;
                Ok(scratch)
            }
            Err(failed) => {
                if let Failure::Forfeit { .. } = failed.failure {
                    let entry = (request.tournament.to_owned(), failed.clone());
                    locked(&self.failed_builds).insert(key, entry);
                }
                Err(failed)
            }
        }
    }

    fn lay_out(&self, request: &StartRequest) -> Result<Scratch, Failure> {
        let scratch = self.cache.scratch()?;
        let files = request
            .program
            .files
            .iter()
            .filter(|it| !is_wheel(&it.path));
        let files = Vec::from_iter(files.cloned());
        self.cache.lay_out(&files, &scratch.work(), request.abort)?;
        self.with_home(scratch)
    }

    /// Prepares the home folder. Nothing may have run in `scratch` yet, since a build could have
    /// left links there that lead outside it.
    fn with_home(&self, scratch: Scratch) -> Result<Scratch, Failure> {
        let prepared = TOOLCHAINS.prepare_home(&scratch.home());
        prepared.map_err(|error| self.cache.fault(error))?;
        Ok(scratch)
    }

    fn build(
        &self,
        request: &StartRequest,
        build: &str,
        scratch: &Scratch,
    ) -> Result<BuildOutput, StartFailure> {
        let [shell, flag] = os::SHELL;
        let shell = ResolvedCommand {
            program: shell.into(),
            arguments: vec![flag.to_owned(), build.to_owned()],
            ..ResolvedCommand::default()
        };
        // With its input closed, a build that asks a question fails instead of waiting.
        let (mut process, _) = self.run(request, shell, scratch, Role::Build, None)?;
        let ending = self.await_end(&mut process, self.build_time, request.abort)?;
        if ending == Some(Termination::Exited(0)) {
            let unusable = |error| match is_exhaustion(&error) {
                true => self.cache.fault(error),
                false => no_start(format!("what its build left is unusable: {error}")),
            };
            return Ok(BuildOutput::survey(&scratch.work()).map_err(unusable)?);
        }
        let how = match ending {
            Some(ending @ Termination::Exited(status)) => {
                let log = process.log();
                check_ulimits(ending, &log)?;
                let how = diagnosis::exit_with(status);
                match diagnosis::first_error(&log) {
                    Some(error) if error.contains("undefined reference to `main'") => format!(
                        "it only defines functions, and has no main; {}",
                        definitions::ADVICE
                    ),
                    Some(error) if diagnosis::lacks_windows(build, &error) => {
                        format!("{how}: {error} ({})", diagnosis::WINDOWS_ADVICE)
                    }
                    Some(error) => format!("{how}: {error}"),
                    None => how,
                }
            }
            Some(ending) => match process.judge(ending) {
                Ok(how) | Err(Failure::Forfeit { message: how, .. }) => how,
                Err(void) => return Err(void.into()),
            },
            None => format!("it took more than {}", duration_text(self.build_time)),
        };
        let failure = no_start(format!("its build failed: {how}"));
        let failed = StartFailure {
            lacks_tool: ending == Some(Termination::Exited(COMMAND_NOT_FOUND)),
            ..with_log(failure, &mut process)
        };
        if failed.log.contains("No space left on device") && scratch.is_short_of_space() {
            return Err(cannot("build a brain", "its disk is full").into());
        }
        Err(failed)
    }

    /// How a build or a bench ended, unless its `time` ran out.
    pub(super) fn await_end(
        &self,
        process: &mut Process,
        time: Duration,
        abort: &Abort,
    ) -> Result<Option<Termination>, Failure> {
        let stopwatch = Stopwatch::new(RunsOn::Processes { cores: 1 });
        process.tree.attach(&stopwatch.tree());
        stopwatch.begin(time, false);
        let deadline = stopwatch.now().saturating_add(time);
        loop {
            abort.check()?;
            let ending = process.termination(SLICE)?;
            if ending.is_some() || stopwatch.woke(SLICE, false) > deadline {
                return Ok(ending);
            }
        }
    }
}

/// The notice that a build left, if any. Nothing may be running in `folder`. A link is not
/// followed, since a build could point it at a file that only the worker may read.
pub(super) fn build_notice(folder: &Path) -> Option<String> {
    let path = folder.join(BUILD_NOTICE);
    path.symlink_metadata().ok().filter(|it| it.is_file())?;
    let bytes = os::files::read_start(&path, 1024).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(diagnosis::excerpt(text.trim().lines().next()?))
}

/// The cache key of a build, which is a hash of all its inputs. The machine is one of them, since
/// machines may share a cache and `-march=native` means something different on each.
pub(super) fn build_key(program: &Program) -> String {
    let machine = (matchfarm_proto::host_name(), os::platform());
    let inputs = serde_json::json!([program.files, program.build, program.env, machine]);
    blake3::hash(inputs.to_string().as_bytes()).to_string()
}
