//! `matchfarm coordinator`: serves a data folder until it is told to stop.

use std::path::PathBuf;

use anyhow::bail;
use matchfarm_client::error::existing;
use matchfarm_coordinator::{
    Coordinator, DEFAULT_ADDRESS, Identity, Mode, Options, tidy_advertised,
};
use matchfarm_dashboard::Site;
use matchfarm_worker::os::raise_descriptor_limit;
use tracing::info;

use crate::farm::local_worker::{LocalWorker, WorkerSettings};
use crate::flags::human::HumanFlags;
use crate::flags::web::WebFlags;
use crate::flags::{WorkerFlags, listen};
use crate::interrupts::Interrupts;
use crate::{Global, farm, folders};

#[derive(clap::Args)]
pub struct Args {
    /// Where to serve gRPC; 0.0.0.0:7700 lets other machines join
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Where to serve the dashboard, or off [default: 127.0.0.1:7780, if that is free]
    #[arg(long, value_name = "ADDR", env = "MATCHFARM_WEB")]
    web: Option<String>,
    #[command(flatten)]
    web_flags: WebFlags,
    /// The host, or host and port, to put in join URLs [default: the one listened on]
    #[arg(long, value_name = "ADDR")]
    #[arg(value_parser = tidy_advertised)]
    advertise: Option<String>,
    /// Your own certificate, as PEM [default: one made in the data folder]
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Also play this many games at once on this machine
    #[arg(long, value_name = "N", default_value_t = 0)]
    slots: usize,
    #[command(flatten)]
    humans: HumanFlags,
    #[command(flatten)]
    flags: WorkerFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    // Each worker holds a connection.
    raise_descriptor_limit();
    let folder = folders::data_folder(global)?;
    let certificate = args.tls_cert.zip(args.tls_key);
    let settings = (args.slots > 0).then(|| WorkerSettings::plain(Some(args.slots), &args.flags));

    // Taking the lock creates the data folder. The flags are checked first, so that a mistake
    // leaves none behind.
    listen::resolve(&args.listen)?;
    args.web.as_deref().map(WebFlags::check).transpose()?;
    settings.iter().try_for_each(|it| it.check(global))?;
    if settings.is_some() {
        matchfarm_worker::program::identify_python();
    }
    if let Some((chain, key)) = &certificate {
        existing(chain).and(existing(key))?;
        Identity::of(&folder, certificate.as_ref())?;
    }

    crate::block_on(async {
        let lock = farm::lock_for_standing_coordinator(&folder).await?;
        let mut interrupts = Interrupts::catch()?;
        let (web, advertise) = (args.web.as_deref(), args.advertise.as_deref());
        let site = args.web_flags.bind_or_default(web, advertise)?;
        let options = Options {
            listen: listen::with_host(&args.listen),
            humans: args.humans.limits(),
            advertise: args.advertise,
            certificate: certificate.clone(),
            dashboard: site.as_ref().map(Site::sign_in_origin),
        };
        let coordinator = Coordinator::start(lock, Mode::Standing(Box::new(options))).await?;
        let serve = async {
            let mut dashboard = None;
            if let Some(site) = &site {
                let identity = Identity::of(&folder, certificate.as_ref())?;
                dashboard = Some(site.serve(&coordinator.local_url(), &identity).await?);
                info!("the dashboard is at {}", site.url());
            }
            let start = |settings| LocalWorker::start(settings, coordinator.local_url(), global);
            let worker = settings.map(start).transpose()?;
            info!(
                "listening on {} with the data in {}",
                coordinator.address(),
                folder.path().display()
            );
            if interrupts.unless(coordinator.failed()).await.is_some() {
                bail!(
                    "the scheduler has crashed; nothing stored is lost, and a restart carries on"
                );
            }
            coordinator.announce_stop().await;
            info!("stopping; workers keep their games until the coordinator is back");
            drop(dashboard);
            if let Some(worker) = worker {
                worker.hand_back().await;
            }
            Ok(())
        };
        let outcome = serve.await;
        coordinator.stop().await;
        outcome
    })
}
