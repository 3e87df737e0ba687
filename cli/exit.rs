//! How a command's outcome becomes a message and an exit status.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
use matchfarm_client::error::{bad_input, is_bad_input};
use matchfarm_client::output::{self, Stdout};
use tonic::{Code, Status};

use crate::logging::LogFlags;
use crate::usage::CommandLine;

const WRONG_INPUT: u8 = 2;
/// For a call that the coordinator does not have, which it refuses without a message.
const TOO_OLD: &str = "the coordinator runs an older matchfarm, which cannot do this; upgrade it";

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let io = cause.downcast_ref::<io::Error>().map(|io| io.kind());
    let json = cause.downcast_ref::<serde_json::Error>();
    io.or(json.and_then(serde_json::Error::io_error_kind)) == Some(ErrorKind::BrokenPipe)
}

/// Whether the user's input caused the error. A coordinator in this process may refuse it too.
pub fn is_mistake(error: &anyhow::Error) -> bool {
    use matchfarm_coordinator::Error::Invalid;
    (error.chain()).any(|it| is_bad_input(it) || matches!(it.downcast_ref(), Some(Invalid(_))))
}

fn message(error: &anyhow::Error) -> String {
    let mut causes = Vec::new();
    for cause in error.chain() {
        if let Some(status) = cause.downcast_ref::<Status>() {
            causes.push(match (status.code(), status.message()) {
                (Code::Unimplemented, "") => TOO_OLD.to_owned(),
                (_, message) => message.to_owned(),
            });
            break;
        }
        causes.push(cause.to_string());
    }
    causes.join(": ")
}

/// Prints the error and returns the exit status. A closed pipe on our output is not an error.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let from_coordinator = error.chain().any(|cause| cause.is::<Status>());
    if !from_coordinator && error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    output::error(message(error));
    match is_mistake(error) {
        true => ExitCode::from(WRONG_INPUT),
        false => ExitCode::FAILURE,
    }
}

/// Adds advice on other managers' options to a wrong-input error. A word such as `tc=10+0.1`
/// gets past clap as a brain, and so fails only later.
pub fn with_counterparts(error: anyhow::Error) -> anyhow::Error {
    match is_mistake(&error) {
        true => bad_input(message(&error) + &CommandLine::of_this_process().counterparts_text()),
        false => error,
    }
}

/// Answers a command line that is wrong, or that asks for help.
pub fn report_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        return match error.print().and_then(|()| io::stdout().flush()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => report(&Stdout::blame(error).into()),
        };
    }
    let log = LogFlags::guess();
    if error.kind() == DisplayHelpOnMissingArgumentOrSubcommand && !log.is_json() {
        error.exit();
    }
    log.init(false);
    output::error(CommandLine::of_this_process().explain(error));
    ExitCode::from(WRONG_INPUT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_an_older_coordinator_lacks_is_explained() {
        assert_eq!(message(&Status::unimplemented("").into()), TOO_OLD);
    }
}
