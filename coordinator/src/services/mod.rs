//! The gRPC services, and the state and helpers that they share.

mod admin;
mod browse;
mod checks;
mod dial_in;
mod entries;
mod files;
mod live;
mod metrics;
mod play;
mod relay;
mod results;
mod work;

use std::sync::Arc;

use matchfarm_core::limits::MAX_MESSAGE;
use matchfarm_proto::{JoinUrl, v1};
use tokio::sync::{Mutex, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::{Response, Status};

pub(crate) use admin::attachments::Attachments;
pub(crate) use entries::UploadsInProgress;
pub(crate) use relay::Calls;

use crate::access::{Caller, Role, Tokens};
use crate::data::files::Files;
use crate::data::folder::DataFolder;
use crate::dispatch::event_loop::{EventLoop, wall_ms};
use crate::error::{Error, Result};
use crate::human::Sessions;
use crate::live::Relay;
use crate::store::{Readers, Store};
use crate::views::{FarmStatus, LlrCurves};

/// No request for results or tokens comes near this size.
const SMALL_MESSAGE: usize = 64 << 10;

type Reply<T> = Result<Response<T>, Status>;
type Stream<T> = ReceiverStream<Result<T, Status>>;

#[derive(Clone)]
pub(crate) struct Services {
    pub folder: DataFolder,
    pub readers: Readers,
    pub tokens: Tokens,
    pub curves: LlrCurves,
    /// `None` when only reading a folder.
    pub writer: Option<Arc<Writer>>,
    pub stopping: CancellationToken,
}

/// The parts that exist only in a coordinator that holds the folder's lock.
pub(crate) struct Writer {
    pub event_loop: EventLoop,
    pub files: Files,
    pub relay: Relay,
    /// A join URL without its token.
    pub join_url: JoinUrl,
    /// What sign-in links begin with, unless the dashboard is turned off.
    pub dashboard: Option<String>,
    pub embedded: bool,
    pub attachments: Attachments,
    pub uploads: UploadsInProgress,
    pub calls: Calls,
    pub humans: Sessions,
    /// Held during an import or a removal. Each erases every hidden tournament, including
    /// another's. Two imports could also both take the same game for new.
    pub hidden_tournaments_lock: Mutex<()>,
}

/// The sending end of a streamed reply.
struct ReplySender<T>(mpsc::Sender<Result<T, Status>>);

impl<T> ReplySender<T> {
    async fn send(&self, item: T) -> Result<(), Status> {
        let sent = self.0.send(Ok(item)).await;
        sent.map_err(|_| Status::cancelled("the caller has gone"))
    }
}

/// Runs CPU-bound or disk-bound work away from the async threads.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Error::Unavailable(format!("the call broke off: {error}")))?
}

impl Services {
    pub(crate) fn routes(&self) -> Routes {
        const ADMINS: &[Role] = &[];
        const WORKERS: &[Role] = &[Role::Worker];
        const ENTRANTS: &[Role] = &[Role::Entrant];
        const READERS: &[Role] = &[Role::Viewer, Role::Entrant];
        // Each row has a service, the size limit of its requests, and who may call it.
        macro_rules! routes {
            ($($module:ident::$server:ident, $limit:expr, $roles:expr;)*) => {
                Routes::default()$(.add_service(InterceptedService::new(
                    v1::$module::$server::new(self.clone()).max_decoding_message_size($limit),
                    self.tokens.gate($roles),
                )))*
            };
        }
        routes! {
            admin_service_server::AdminServiceServer, MAX_MESSAGE, ADMINS;
            broadcast_service_server::BroadcastServiceServer, MAX_MESSAGE, WORKERS;
            browse_service_server::BrowseServiceServer, SMALL_MESSAGE, READERS;
            dial_in_service_server::DialInServiceServer, SMALL_MESSAGE, ENTRANTS;
            entry_service_server::EntryServiceServer, entries::LONGEST_MESSAGE, ENTRANTS;
            file_service_server::FileServiceServer, MAX_MESSAGE, WORKERS;
            live_service_server::LiveServiceServer, SMALL_MESSAGE, READERS;
            metrics_service_server::MetricsServiceServer, SMALL_MESSAGE, READERS;
            play_service_server::PlayServiceServer, 16 * SMALL_MESSAGE, ADMINS;
            relay_service_server::RelayServiceServer, SMALL_MESSAGE, WORKERS;
            result_service_server::ResultServiceServer, SMALL_MESSAGE, READERS;
            token_service_server::TokenServiceServer, SMALL_MESSAGE, ADMINS;
            upkeep_service_server::UpkeepServiceServer, MAX_MESSAGE, ADMINS;
            work_service_server::WorkServiceServer, MAX_MESSAGE, WORKERS;
        }
    }

    fn writer(&self) -> Result<&Writer> {
        self.writer
            .as_deref()
            .ok_or_else(|| Error::Unavailable("no coordinator is running on this folder".into()))
    }

    /// Runs a query on one snapshot of the store.
    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.readers.read(query).await
    }

    /// Runs a query that needs the [`FarmStatus`] as well as the store.
    async fn view<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Store, &FarmStatus) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (folder, writer) = (self.folder.clone(), self.writer.clone());
        let query = move |store: &Store| {
            let farm = FarmStatus {
                now_ms: wall_ms(),
                is_hosted: writer.is_some() || folder.running_coordinator().is_some(),
                alarm: writer.and_then(|writer| writer.event_loop.alarm()),
            };
            query(store, &farm)
        };
        self.read(query).await
    }

    /// Streams what `produce` sends. The stream ends early if the caller disconnects, its token is
    /// revoked, or the coordinator stops.
    fn stream<T, F>(
        &self,
        caller: Caller,
        produce: impl FnOnce(ReplySender<T>) -> F,
    ) -> Reply<Stream<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<(), Status>> + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel(2);
        let (producing, stopping) = (produce(ReplySender(sender.clone())), self.stopping.clone());
        tokio::spawn(async move {
            let outcome = tokio::select! {
                outcome = caller.while_valid(producing) => outcome,
                () = stopping.cancelled() => Err(Status::unavailable("the coordinator is shutting down")),
                () = sender.closed() => Ok(()),
            };
            if let Err(status) = outcome {
                let _ = sender.send(Err(status)).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(receiver)))
    }
}
