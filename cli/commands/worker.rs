//! `matchfarm worker`: plays a coordinator's games until it is told to stop.

use std::process::ExitCode;
use std::time::Duration;

use matchfarm_coordinator::DataFolder;
use matchfarm_core::units::parse_duration;
use matchfarm_worker::{Locator, Wish};
use tracing::info;

use crate::interrupts::Interrupts;
use crate::local_worker::{LocalWorker, WorkerSettings};
use crate::worker_flags::WorkerFlags;
use crate::{Global, farm};

#[derive(clap::Args)]
pub struct Args {
    /// Games at once [default: one for each core]
    #[arg(long, value_name = "N")]
    slots: Option<usize>,
    /// The name in `workers` and in the games' records [default: this machine's]
    #[arg(long)]
    name: Option<String>,
    /// Exit after this long without a game, as in 60s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    exit_when_idle: Option<Duration>,
    #[command(flatten)]
    flags: WorkerFlags,
}

fn locator(global: &Global) -> anyhow::Result<Locator> {
    if let Some(url) = farm::join_url(global)? {
        return Ok(Box::new(move || Some(url.clone())));
    }
    let folder = DataFolder::new(farm::data_folder(global)?);
    Ok(Box::new(move || {
        folder.running_coordinator().map(|notice| notice.url())
    }))
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let settings = WorkerSettings {
        slots: args.slots,
        name: args.name,
        exit_when_idle: args.exit_when_idle,
        flags: &args.flags,
    };
    crate::block_on(async {
        let mut interrupts = Interrupts::catch()?;
        let mut worker = LocalWorker::start_with(settings, locator(global)?, global)?;
        let mut steps = [
            (
                Wish::Drain,
                "finishing the games in play; signal again to hand them back at once",
            ),
            (Wish::HandBack, "handing the games back"),
        ]
        .into_iter();
        loop {
            if let Some(outcome) = interrupts.unless(worker.ended()).await {
                return outcome.map(|()| ExitCode::SUCCESS);
            }
            if let Some((wish, announcement)) = steps.next() {
                info!("{announcement}");
                worker.wish(wish);
            }
        }
    })
}
