//! Finds the coordinator for a command, or starts one inside this process.
//!
//! A standing coordinator is one started by `matchfarm coordinator`. An embedded one belongs to a
//! local `run`.

pub(crate) mod admission;
pub(crate) mod local_worker;
pub(crate) mod referees;
pub(crate) mod stored_rules;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use matchfarm_client::error::bad_input;
use matchfarm_client::output;
use matchfarm_coordinator::{Coordinator, DataFolder, Lock, Mode, Notice};
use matchfarm_proto::v1::{AttachRequest, AttachResponse};
use matchfarm_proto::{Client, JoinUrl};
use tonic::{Code, Status, Streaming};

use self::local_worker::{LocalWorker, WorkerSettings};
use crate::flags::WorkerFlags;
use crate::{Global, folders};

const RETRY_PAUSE: Duration = Duration::from_millis(25);
/// The user is told about a wait for the data folder's lock once it lasts this long.
const SHORT_WAIT: Duration = Duration::from_secs(3);

/// What a command needs of the data folder when no coordinator is running on it.
#[derive(Clone)]
pub enum Need {
    /// Only to read, which takes no lock.
    Read,
    /// To change what is stored. The data folder must already exist.
    Change,
    /// To store something new, making the folder if need be.
    Add,
    /// To play games, which takes a coordinator and a worker in this process.
    Play {
        slots: Option<usize>,
        flags: WorkerFlags,
    },
    /// A coordinator that outlives the command.
    Detach,
}

/// A connection to a coordinator, with whatever this process had to start for it.
pub struct Farm {
    client: Client,
    url: JoinUrl,
    coordinator_kind: CoordinatorKind,
}

enum CoordinatorKind {
    Standing,
    /// Another run's embedded coordinator, which stays alive while this call is open.
    Guest {
        _attachment: Box<Streaming<AttachResponse>>,
    },
    /// A read-only coordinator in this process.
    Reader(Coordinator, DataFolder),
    /// A coordinator in this process that holds the lock, and its worker if it plays games.
    Host(Coordinator, Option<LocalWorker>),
}

/// The URL given with `--coordinator`. An empty one, as from an unset variable, counts as none.
pub fn join_url(global: &Global) -> anyhow::Result<Option<JoinUrl>> {
    let text = global.coordinator.as_deref();
    let text = text.filter(|text| !text.trim().is_empty());
    text.map(|text| text.parse().map_err(bad_input)).transpose()
}

/// The data folder, unless the coordinator is reached by a URL.
pub fn local_data(global: &Global) -> anyhow::Result<Option<PathBuf>> {
    Ok(match join_url(global)? {
        Some(_) => None,
        None => Some(folders::data_folder(global)?.path().to_owned()),
    })
}

/// Whether a tournament would go to a standing coordinator, and so perhaps to other machines.
pub fn has_standing_coordinator(global: &Global) -> anyhow::Result<bool> {
    if join_url(global)?.is_some() {
        return Ok(true);
    }
    let notice = folders::data_folder(global)?.running_coordinator();
    Ok(notice.is_some_and(|notice| !notice.embedded))
}

/// Refuses a data folder that was never used, so that a mistyped `--data` leaves none behind.
pub fn ensure_data(global: &Global) -> anyhow::Result<()> {
    if join_url(global)?.is_some() {
        return Ok(());
    }
    let folder = folders::data_folder(global)?;
    match folder.database().try_exists() {
        Ok(false) => Err(bad_input(format!(
            "there is no tournament, game or token in {}; is that the right --data folder?",
            folder.path().display()
        ))),
        // Any other problem is reported when the database is opened.
        _ => Ok(()),
    }
}

/// Opens the farm, runs `work`, and closes the farm even if `work` fails.
pub fn with_client<T>(
    global: &Global,
    need: Need,
    work: impl AsyncFnOnce(&Client) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    crate::block_on(async {
        let farm = Farm::open(global, need).await?;
        let outcome = work(farm.client()).await;
        farm.close().await;
        outcome
    })
}

impl Farm {
    pub async fn open(global: &Global, need: Need) -> anyhow::Result<Self> {
        if let Some(url) = join_url(global)? {
            return Self::connect(&url, CoordinatorKind::Standing).await;
        }
        let folder = folders::data_folder(global)?;
        let (began, mut has_said) = (Instant::now(), false);
        loop {
            let notice = folder.running_coordinator();
            // Attaching to an embedded coordinator keeps its run from ending, so a reader opens the
            // folder itself.
            let usable = notice
                .filter(|notice| !notice.embedded || !matches!(need, Need::Read | Need::Detach));
            if let Some(notice) = usable
                && let Ok(farm) = Self::join(&notice).await
            {
                return Ok(farm);
            }
            match &need {
                Need::Read => {
                    let reader = Coordinator::read_only(folder.clone()).await?;
                    let url = reader.local_url();
                    return Self::connect(&url, CoordinatorKind::Reader(reader, folder)).await;
                }
                Need::Detach => {
                    return Err(bad_input(format!(
                        "no coordinator is running on {} to leave the tournament with; \
                         start `matchfarm coordinator`, or give --coordinator URL",
                        folder.path().display()
                    )));
                }
                Need::Change => ensure_data(global)?,
                Need::Play { slots, flags } => {
                    WorkerSettings::plain(*slots, flags).check(global)?
                }
                Need::Add => {}
            }
            if let Some(lock) = folder.try_lock()? {
                return Self::host(lock, &need, global).await;
            }
            if began.elapsed() > SHORT_WAIT && !std::mem::replace(&mut has_said, true) {
                output::note(format_args!(
                    "Waiting for another matchfarm to finish with {}.",
                    folder.path().display()
                ));
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    async fn connect(url: &JoinUrl, coordinator_kind: CoordinatorKind) -> anyhow::Result<Self> {
        let client = Client::connect(url).await?;
        let url = url.clone();
        Ok(Self {
            client,
            url,
            coordinator_kind,
        })
    }

    /// Attaches to the coordinator that `notice` names. Fails if that is stopping, or if it has
    /// gone and something else has its port.
    async fn join(notice: &Notice) -> anyhow::Result<Self> {
        let mut farm = Self::connect(&notice.url(), CoordinatorKind::Standing).await?;
        let mut admin = farm.client.admin();
        let attaching = tokio::time::timeout(SHORT_WAIT, admin.attach(AttachRequest {}));
        let attachment = attaching.await??.into_inner();
        if notice.embedded {
            farm.coordinator_kind = CoordinatorKind::Guest {
                _attachment: Box::new(attachment),
            };
        }
        Ok(farm)
    }

    async fn host(lock: Lock, need: &Need, global: &Global) -> anyhow::Result<Self> {
        let Need::Play { slots, flags } = need else {
            let coordinator = Coordinator::start(lock, Mode::Brief).await?;
            let url = coordinator.local_url();
            return Self::connect(&url, CoordinatorKind::Host(coordinator, None)).await;
        };
        let coordinator = Coordinator::start(lock, Mode::Embedded).await?;
        let url = coordinator.local_url();
        match LocalWorker::start(WorkerSettings::plain(*slots, flags), url.clone(), global) {
            Ok(worker) => {
                Self::connect(&url, CoordinatorKind::Host(coordinator, Some(worker))).await
            }
            Err(error) => {
                coordinator.stop().await;
                Err(error)
            }
        }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn url(&self) -> &JoinUrl {
        &self.url
    }

    /// Whether no standing coordinator is involved. Ctrl-C must then pause a tournament, since
    /// nothing would go on playing it.
    pub fn is_local(&self) -> bool {
        !matches!(self.coordinator_kind, CoordinatorKind::Standing)
    }

    /// Whether any coordinator is there to play a running tournament.
    pub fn is_live(&self) -> bool {
        match &self.coordinator_kind {
            CoordinatorKind::Reader(_, folder) => folder.running_coordinator().is_some(),
            _ => true,
        }
    }

    /// Waits until this process's coordinator or worker stops unexpectedly. Otherwise it never
    /// returns.
    pub async fn local_failure(&self) -> anyhow::Error {
        let CoordinatorKind::Host(coordinator, Some(worker)) = &self.coordinator_kind else {
            return std::future::pending().await;
        };
        let part = tokio::select! {
            () = coordinator.failed() => "scheduler",
            () = worker.gone() => "worker",
        };
        anyhow!(
            "this run's {part} has stopped; nothing stored is lost, and `matchfarm resume` carries on"
        )
    }

    /// Stops whatever this process started. An embedded coordinator first waits for the other runs
    /// that are attached to it.
    pub async fn close(self) {
        if let CoordinatorKind::Host(coordinator, _) = &self.coordinator_kind {
            let outlast = async {
                let alone =
                    tokio::time::timeout(SHORT_WAIT / 10, coordinator.outlast_attachments());
                if alone.await.is_err() {
                    output::note("Staying to play for the other runs on this data folder.");
                    coordinator.outlast_attachments().await;
                }
            };
            tokio::select! {
                () = outlast => {}
                // If ours fails, one of the other runs takes over.
                _ = self.local_failure() => {}
            }
        }
        drop(self.client);
        match self.coordinator_kind {
            CoordinatorKind::Standing | CoordinatorKind::Guest { .. } => {}
            CoordinatorKind::Reader(reader, _) => reader.stop().await,
            CoordinatorKind::Host(coordinator, worker) => {
                if let Some(worker) = worker {
                    worker.hand_back().await;
                }
                coordinator.stop().await;
            }
        }
    }
}

/// Takes the data folder's lock. It waits briefly for a short command, but fails at once if another
/// coordinator holds it.
pub async fn lock_for_standing_coordinator(folder: &DataFolder) -> anyhow::Result<Lock> {
    let began = Instant::now();
    loop {
        if let Some(lock) = folder.try_lock().context("cannot use the data folder")? {
            return Ok(lock);
        }
        let path = folder.path().display();
        match folder.running_coordinator() {
            Some(notice) if notice.embedded => bail!(
                "a local run has a coordinator on {path} and holds its lock; let it end, or use another --data folder"
            ),
            Some(notice) => bail!(
                "a coordinator is already running on {path}, at {}, and holds its lock",
                notice.url().address
            ),
            None if began.elapsed() > SHORT_WAIT => {
                bail!("another matchfarm holds the lock on {path}")
            }
            None => tokio::time::sleep(RETRY_PAUSE).await,
        }
    }
}

/// Whether a call failed because the connection was lost, and not because it was refused.
pub fn is_outage(status: &Status) -> bool {
    // A status has a source only if it was made from a connection error.
    let has_source = std::error::Error::source(status).is_some();
    has_source || matches!(status.code(), Code::Unavailable | Code::Cancelled)
}
