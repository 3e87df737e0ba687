//! Starting and stopping a coordinator.

pub(crate) mod address;
pub(crate) mod health;
pub(crate) mod listener;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use matchfarm_proto::{JoinUrl, LEASE_PERIOD, v1};
use tokio::net::TcpListener;
use tokio::task;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tower::util::MapResponseLayer;

use self::address::{local_address, public_address};
use self::health::Health;
use crate::access::{self, Role, Tokens};
use crate::data::files::Files;
use crate::data::folder::{DataFolder, Lock, Notice};
use crate::data::tls::Identity;
use crate::dispatch::Dispatcher;
use crate::dispatch::event_loop::{Event, EventLoop, now_since};
use crate::error::{Error, Result, explain_refusal};
use crate::human::{HumanLimits, Sessions};
use crate::live::Relay;
use crate::os;
use crate::services::{Attachments, Calls, Services, UploadsInProgress, Writer};
use crate::store::{Readers, Setting, Store};
use crate::views::LlrCurves;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7700";
pub const DEFAULT_WEB_ADDRESS: &str = "127.0.0.1:7780";
const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";

/// How long a coordinator lives, and what it plays.
pub enum Mode {
    /// Serves until it is told to stop, and plays every unfinished tournament.
    Standing(Box<Options>),
    /// Runs inside a local run's process, and lets other commands on the folder attach.
    Embedded,
    /// Runs for one command's change. Other commands wait for the folder's lock.
    Brief,
}

/// The settings of a standing coordinator.
pub struct Options {
    pub listen: String,
    pub humans: HumanLimits,
    /// The `host:port` for join URLs, if it is not the one listened on.
    pub advertise: Option<String>,
    /// The operator's certificate and key, as PEM files.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// The dashboard's URL, for sign-in links.
    pub dashboard: Option<String>,
}

/// A running coordinator: its gRPC server, and its event loop unless it only reads.
pub struct Coordinator {
    address: SocketAddr,
    notice: Notice,
    services: Services,
    health: Health,
    stop: CancellationToken,
    server: task::JoinHandle<()>,
    writing: Option<(Lock, JoinHandle<()>)>,
}

async fn bind(address: &str) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(address).await.and_then(|listener| {
        let address = listener.local_addr()?;
        Ok((listener, address))
    });
    bound.map_err(|error| {
        let message = format!("cannot listen on {address}: {error}");
        match error.kind() {
            std::io::ErrorKind::InvalidInput => Error::Invalid(message + "; write it as HOST:PORT"),
            _ => Error::Listen(message),
        }
    })
}

impl Coordinator {
    pub async fn start(lock: Lock, mode: Mode) -> Result<Self> {
        let folder = lock.folder().clone();
        os::survive_file_size_limit();
        let options = match &mode {
            Mode::Standing(options) => Some(options),
            Mode::Embedded | Mode::Brief => None,
        };
        let (listener, address) =
            bind(options.map_or(ANY_LOOPBACK_PORT, |options| &options.listen)).await?;
        let certificate = options.and_then(|options| options.certificate.as_ref());
        // The order matters. A bad certificate must not leave a new database behind, and a bad
        // database must not leave a new certificate.
        let given = certificate.map(|files| Identity::of(&folder, Some(files)));
        let given = given.transpose()?;
        let store = Store::open(&folder)?;
        let identity = given.map_or_else(|| Identity::of(&folder, None), Ok)?;
        if let Some(options) = options {
            let public = public_address(address, options.advertise.as_deref())?;
            store.set(Setting::Address, Some(&public))?;
            let before = store.setting(Setting::Fingerprint)?;
            if before.is_some_and(|before| before != identity.fingerprint) {
                tracing::warn!(
                    "the certificate has changed, so join URLs need its fingerprint, {}",
                    identity.fingerprint
                );
            }
            store.set(Setting::Fingerprint, Some(&identity.fingerprint))?;
            let dashboard = options.dashboard.as_deref().unwrap_or_default();
            store.set(Setting::Dashboard, Some(dashboard))?;
        }
        let dashboard = store.setting(Setting::Dashboard)?;
        let dashboard = dashboard.unwrap_or_else(|| format!("http://{DEFAULT_WEB_ADDRESS}"));
        let advertised = store.setting(Setting::Address)?;
        let fingerprint = store.setting(Setting::Fingerprint)?;
        // Join URLs lead to the standing coordinator, whether or not it is running now.
        let join_url = JoinUrl {
            token: String::new(),
            address: advertised.unwrap_or(DEFAULT_ADDRESS.into()),
            fingerprint: fingerprint.or(Some(identity.fingerprint.clone())),
        };
        let tokens = Tokens::default();
        for (token, hash) in store.tokens()? {
            if !token.revoked {
                tokens.add(&token, hash)?;
            }
        }
        let files = Files::new(folder.files());
        files.prepare()?;
        files.keep_only_entries(&store.entry_folders()?);
        let (origin, embedded) = (Instant::now(), options.is_none());
        let (entropy, now) = (rand::random(), now_since(origin));
        let dispatcher = Dispatcher::new(store, files.clone(), embedded, entropy, now)?;
        let (event_loop, thread) = EventLoop::open(dispatcher, origin);
        let writer = Writer {
            event_loop: event_loop.clone(),
            files,
            relay: Relay::default(),
            join_url,
            dashboard: (!dashboard.is_empty()).then_some(dashboard),
            embedded,
            attachments: Attachments::default(),
            uploads: UploadsInProgress::default(),
            calls: Calls::default(),
            humans: Sessions::new(options.map(|it| it.humans).unwrap_or_default()),
            hidden_tournaments_lock: tokio::sync::Mutex::default(),
        };
        let tls = (identity.acceptor, identity.fingerprint);
        let mut coordinator =
            Self::serve(folder, listener, address, tokens, Some(tls), Some(writer))?;
        coordinator.health.report(ServingStatus::Serving).await;
        // Wait for the first commit, so that readers never see the states that the last coordinator
        // left.
        let posted = event_loop.call(|_| Ok(())).await.and_then(|()| match mode {
            Mode::Brief => Ok(()),
            _ => lock.post(&coordinator.notice),
        });
        coordinator.writing = Some((lock, thread));
        match posted {
            Ok(()) => Ok(coordinator),
            Err(error) => {
                coordinator.stop().await;
                Err(error)
            }
        }
    }

    /// Serves a folder's results to this process alone. It takes no lock and changes nothing.
    pub async fn read_only(folder: DataFolder) -> Result<Self> {
        let (listener, address) = bind(ANY_LOOPBACK_PORT).await?;
        Self::serve(folder, listener, address, Tokens::default(), None, None)
    }

    fn serve(
        folder: DataFolder,
        listener: TcpListener,
        address: SocketAddr,
        tokens: Tokens,
        tls: Option<(TlsAcceptor, String)>,
        writer: Option<Writer>,
    ) -> Result<Self> {
        let (acceptor, fingerprint) = tls.unzip();
        let notice = Notice {
            address: local_address(address),
            token: access::new_secret(),
            fingerprint: fingerprint.unwrap_or_default(),
            embedded: writer.as_ref().is_none_or(|writer| writer.embedded),
        };
        let owner = v1::Token {
            name: "local".into(),
            role: Role::Admin.to_string(),
            ..v1::Token::default()
        };
        tokens.add(&owner, access::hash(&notice.token))?;
        let stop = CancellationToken::new();
        let services = Services {
            readers: Readers::new(folder.clone()),
            curves: LlrCurves::default(),
            folder,
            tokens,
            writer: writer.map(Arc::new),
            stopping: stop.clone(),
        };
        let (health, mut routes) = (Health::default(), services.routes());
        // Only a standing coordinator gets health checks. Others start faster without them.
        if !notice.embedded {
            routes = health.add_to(routes)?;
        }
        let serving = Server::builder()
            .http2_keepalive_interval(Some(LEASE_PERIOD))
            .initial_stream_window_size(1 << 20)
            .initial_connection_window_size(4 << 20)
            .layer(MapResponseLayer::new(explain_refusal))
            .add_routes(routes)
            .serve_with_incoming_shutdown(
                listener::accept(listener, acceptor),
                stop.clone().cancelled_owned(),
            );
        let server = tokio::spawn(async {
            if let Err(error) = serving.await {
                tracing::error!("the gRPC server failed: {error}");
            }
        });
        Ok(Self {
            address,
            notice,
            services,
            health,
            stop,
            server,
            writing: None,
        })
    }

    /// The address listened on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// An admin's URL for this machine, valid until the coordinator stops.
    pub fn local_url(&self) -> JoinUrl {
        self.notice.url()
    }

    /// Waits until no other command is attached, and lets none attach after that.
    pub async fn outlast_attachments(&self) {
        if let Some(writer) = &self.services.writer {
            writer.attachments.close_when_empty().await;
        }
    }

    /// Returns only if the dispatcher's thread dies.
    pub async fn failed(&self) {
        match &self.services.writer {
            Some(writer) => {
                let mut states = writer.event_loop.states();
                while states.changed().await.is_ok() {}
            }
            None => std::future::pending().await,
        }
    }

    /// Makes health checks report `NOT_SERVING`, while all calls are still served.
    pub async fn announce_stop(&self) {
        self.health.report(ServingStatus::NotServing).await;
    }

    pub async fn stop(self) {
        self.announce_stop().await;
        if let Some(writer) = &self.services.writer {
            writer.event_loop.post(Event::Close);
        }
        let (lock, thread) = self.writing.unzip();
        // A panic on that thread has been printed already.
        let _ = task::spawn_blocking(|| thread.map(JoinHandle::join)).await;
        self.stop.cancel();
        if lock.is_some() {
            // Give the last answers time to be sent, but do not wait for a client that has stopped
            // reading.
            let _ = tokio::time::timeout(Duration::from_millis(200), self.server).await;
        }
        self.services.readers.close();
    }
}
