//! Logs on standard error.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;

/// A service says what it does, with the time. Other commands say only what goes wrong.
/// `MATCHFARM_LOG` sets another level.
pub fn init(is_service: bool) {
    let usual = if is_service {
        LevelFilter::INFO
    } else {
        LevelFilter::WARN
    };
    let chosen = std::env::var("MATCHFARM_LOG")
        .ok()
        .and_then(|level| level.parse().ok());
    let logger = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal() && console::colors_enabled_stderr())
        .with_target(false)
        .log_internal_errors(false)
        .with_max_level(chosen.unwrap_or(usual));
    if is_service {
        logger.init();
    } else {
        logger.without_time().init();
    }
}
