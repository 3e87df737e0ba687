//! `matchfarm worker`: plays a coordinator's games until it is told to stop.

use std::time::Duration;

use matchfarm_core::input::units::parse_duration;
use matchfarm_worker::{Locator, RunState};
use tokio::time::timeout;
use tracing::info;

use crate::farm::local_worker::{LocalWorker, WorkerSettings};
use crate::flags::WorkerFlags;
use crate::interrupts::Interrupts;
use crate::{Global, farm, folders, os};

#[derive(clap::Args)]
pub struct Args {
    /// Games at once [default: one for each core]
    #[arg(long, env = "MATCHFARM_SLOTS", value_name = "N")]
    slots: Option<usize>,
    /// The name in `workers` and in the games' records [default: this machine's]
    #[arg(long, env = "MATCHFARM_WORKER_NAME")]
    name: Option<String>,
    /// Exit after this long without a game, as in 60s
    #[arg(long, env = "MATCHFARM_EXIT_WHEN_IDLE", value_name = "DURATION", value_parser = parse_duration)]
    exit_when_idle: Option<Duration>,
    /// How long games in play may go on after SIGTERM or Ctrl-C [default: to their end]
    #[arg(long, env = "MATCHFARM_DRAIN_TIME", value_name = "DURATION", value_parser = parse_duration)]
    drain_time: Option<Duration>,
    #[command(flatten)]
    flags: WorkerFlags,
}

fn locator(global: &Global) -> anyhow::Result<Locator> {
    if let Some(url) = farm::join_url(global)? {
        return Ok(Box::new(move || Some(url.clone())));
    }
    let folder = folders::data_folder(global)?;
    Ok(Box::new(move || {
        folder.running_coordinator().map(|notice| notice.url())
    }))
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let settings = WorkerSettings {
        slots: args.slots,
        name: args.name.filter(|name| !name.trim().is_empty()),
        exit_when_idle: args.exit_when_idle,
        flags: &args.flags,
    };
    settings.check(global)?;
    args.flags.require_cache(global)?;
    matchfarm_worker::program::identify_python();
    crate::block_on(async {
        let mut quit = os::quit_signal()?;
        let mut interrupts = Interrupts::catch()?;
        let mut worker = LocalWorker::start_with(settings, locator(global)?, global)?;
        let work_then_drain = async {
            if let Some(outcome) = interrupts.unless(worker.ended()).await {
                return Some(outcome);
            }
            info!("finishing the games in play; signal again to hand them back at once");
            worker.request(RunState::Drain);
            let limit = args.drain_time.unwrap_or(Duration::MAX);
            let drained = timeout(limit, worker.ended());
            interrupts.unless(drained).await?.ok()
        };
        let ended = tokio::select! {
            ended = work_then_drain => ended,
            _ = quit.recv() => None,
        };
        if let Some(outcome) = ended {
            return outcome;
        }
        info!("handing the games back");
        worker.request(RunState::HandBack);
        worker.ended().await
    })
}
