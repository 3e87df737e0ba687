//! Builds a program ahead of its games, and runs its `bench`.

use std::time::Duration;

use matchfarm_core::commit::BenchFigures;
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::player::Failure;

use super::build::build_key;
use super::{Launcher, Prepared, StartRequest, with_log};
use crate::os::Role;
use crate::program::fault::{StartFailure, no_start};
use crate::program::process::Process;
use crate::sync::locked;

const BENCH_TIME: Duration = Duration::from_secs(180);

/// One run of a program's bench.
pub(crate) struct BenchRun {
    pub figures: BenchFigures,
    /// The end of what it printed.
    pub output: String,
    /// How it ended, as in "it exited with status 0".
    pub ending: String,
}

impl Launcher {
    /// Builds the program even if an earlier build failed, and checks that its command is there.
    pub(crate) fn build_anew(&self, request: &StartRequest) -> Result<(), StartFailure> {
        locked(&self.failed_builds).remove(&build_key(request.program));
        self.prepare_command(request, &[]).map(drop)
    }

    /// Runs so many `copies` of the program's bench at once.
    pub(crate) fn bench(
        &self,
        request: &StartRequest,
        copies: usize,
    ) -> Result<Vec<BenchRun>, StartFailure> {
        // All folders are filled first, so that the copies start together.
        let prepared = (0..copies).map(|_| self.prepare_command(request, &["bench"]));
        let mut processes = Vec::new();
        for Prepared {
            scratch, command, ..
        } in prepared.collect::<Result<Vec<_>, _>>()?
        {
            // With its input closed, an engine that knows no bench exits instead of waiting.
            let (mut process, _) = self.run(request, command, &scratch, Role::Bench, None)?;
            process.scratch = Some(scratch);
            processes.push(process);
        }
        let finish = |process: &mut Process| {
            let Some(ending) = self.await_end(process, BENCH_TIME, request.abort)? else {
                let late = format!("its bench took more than {}", duration_text(BENCH_TIME));
                return Err(with_log(no_start(late), process));
            };
            let ending = process.judge(ending).map_err(|failure| match failure {
                Failure::Forfeit { message, .. } => {
                    no_start(format!("its bench failed: {message}"))
                }
                void => void,
            })?;
            let output = process.log();
            Ok(BenchRun {
                figures: BenchFigures::read(&output),
                output,
                ending,
            })
        };
        processes.iter_mut().map(finish).collect()
    }
}
