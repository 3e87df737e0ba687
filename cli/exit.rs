//! How a command's outcome becomes a message and an exit status.

use std::fmt::Display;
use std::io::ErrorKind;
use std::process::ExitCode;

use tonic::{Code, Status};

/// The user's input was wrong, and nothing was stored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadInput(String);

/// An error that exits with status 2.
pub fn bad_input(message: impl Display) -> anyhow::Error {
    BadInput(message.to_string()).into()
}

pub fn is_bad_input(cause: &(dyn std::error::Error + 'static)) -> bool {
    let code = cause.downcast_ref::<Status>().map(Status::code);
    cause.is::<BadInput>()
        || matches!(
            cause.downcast_ref(),
            Some(matchfarm_coordinator::Error::Invalid(_))
        )
        || matches!(code, Some(Code::InvalidArgument | Code::NotFound))
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let io = cause.downcast_ref::<std::io::Error>().map(|io| io.kind());
    let json = cause.downcast_ref::<serde_json::Error>();
    io.or(json.and_then(serde_json::Error::io_error_kind)) == Some(ErrorKind::BrokenPipe)
}

/// Prints the error, unless it only says that the reader of our output has gone.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let from_coordinator = error.chain().any(|cause| cause.is::<Status>());
    if !from_coordinator && error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    let mut causes = Vec::new();
    for cause in error.chain() {
        if let Some(status) = cause.downcast_ref::<Status>() {
            causes.push(status.message().to_owned());
            break;
        }
        causes.push(cause.to_string());
    }
    crate::output::note(format_args!("error: {}", causes.join(": ")));
    ExitCode::from(if error.chain().any(is_bad_input) {
        2
    } else {
        1
    })
}
