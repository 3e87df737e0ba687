//! Calls dialled-in brains through the coordinator, and measures the delay that this adds.

use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use matchfarm_core::referee::player::Failure;
use matchfarm_proto::v1::call_response::Kind;
use matchfarm_proto::{Client, v1};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

use crate::abort::{Abort, SLICE};
use crate::clock::RelayDelay;
use crate::os::socket_pair;
use crate::program::fault::{cannot, no_start};
use crate::program::relay::{CallEnd, Relay, RelayedSocket, relay_broke};
use crate::sync::locked;

/// A stall of the relay is noticed this soon, which is well within the default margin.
const ECHO_PERIOD: Duration = Duration::from_millis(20);
/// How long a brain's last input gets to reach the coordinator.
const CLOSE_WAIT: Duration = Duration::from_secs(2);
const CHUNK: usize = 16 << 10;

type Requests = mpsc::Sender<v1::CallRequest>;
type Responses = Streaming<v1::CallResponse>;

pub(crate) struct CoordinatorRelay {
    runtime: Handle,
    client: watch::Receiver<Option<Client>>,
    /// All calls share one measurement, which ends with the last of them.
    delay: Mutex<Weak<RelayDelay>>,
}

impl CoordinatorRelay {
    pub(crate) fn new(client: watch::Receiver<Option<Client>>) -> Self {
        Self {
            runtime: Handle::current(),
            client,
            delay: Mutex::default(),
        }
    }

    fn delay(&self) -> Arc<RelayDelay> {
        let mut shared = locked(&self.delay);
        shared.upgrade().unwrap_or_else(|| {
            let delay = Arc::default();
            *shared = Arc::downgrade(&delay);
            (self.runtime).spawn(measure(shared.clone(), self.client.clone()));
            delay
        })
    }

    async fn open(&self, address: &str) -> Result<(Requests, Responses), Failure> {
        let broke = |status: Status| relay_broke(status.message());
        let client = self.client.borrow().clone();
        let client = client.ok_or_else(|| relay_broke("the coordinator cannot be reached"))?;
        let (requests, unsent) = mpsc::channel(2);
        let _ = requests.try_send(v1::CallRequest {
            address: address.to_owned(),
            input: Vec::new(),
        });
        let called = client.relay().call(ReceiverStream::new(unsent)).await;
        let mut responses = called.map_err(broke)?.into_inner();
        let first = responses.message().await.map_err(broke)?;
        match first.and_then(|response| response.kind) {
            Some(Kind::Answered(_)) => Ok((requests, responses)),
            Some(Kind::End(why)) => Err(no_start(why)),
            Some(Kind::Output(_)) | None => Err(relay_broke("the coordinator hung up")),
        }
    }
}

impl Relay for CoordinatorRelay {
    fn call(&self, address: &str, abort: &Abort) -> Result<RelayedSocket, Failure> {
        self.runtime.block_on(async {
            let mut opening = std::pin::pin!(self.open(address));
            let (requests, responses) = loop {
                abort.check()?;
                if let Ok(opened) = timeout(SLICE, &mut opening).await {
                    break opened?;
                }
            };
            let pair = socket_pair().and_then(|(near, far)| {
                near.set_nonblocking(true)?;
                far.set_nonblocking(true)?;
                Ok((near, TcpStream::from_std(far)?))
            });
            let (socket, far) = pair.map_err(|error| cannot("open a connection", error))?;
            let (end, delay) = (Arc::new(OnceLock::new()), self.delay());
            tokio::spawn(pump(far, requests, responses, end.clone()));
            Ok(RelayedSocket { socket, end, delay })
        })
    }
}

async fn measure(delay: Weak<RelayDelay>, client: watch::Receiver<Option<Client>>) {
    while let Some(delay) = delay.upgrade() {
        let client = client.borrow().clone();
        if let Some(client) = client {
            delay.note_sent(Instant::now());
            // If this fails, so do the calls.
            let _ = client.relay().echo(v1::EchoRequest {}).await;
            delay.note_returned(Instant::now());
        }
        drop(delay);
        sleep(ECHO_PERIOD).await;
    }
}

/// Copies both ways until either side ends.
async fn pump(
    mut socket: TcpStream,
    requests: Requests,
    mut responses: Responses,
    end: Arc<OnceLock<CallEnd>>,
) {
    let (mut from_slot, mut to_slot) = socket.split();
    let inward = async move {
        let mut buffer = vec![0; CHUNK];
        while let Ok(count @ 1..) = from_slot.read(&mut buffer).await {
            let request = v1::CallRequest {
                address: String::new(),
                input: buffer[..count].to_vec(),
            };
            // If the stream has closed, the next read from it reports why.
            let _ = requests.send(request).await;
        }
        drop(requests);
        sleep(CLOSE_WAIT).await;
    };
    let outward = async {
        loop {
            match responses.message().await.map(|it| it?.kind) {
                // A write fails only once the slot has left.
                Ok(Some(Kind::Output(bytes))) => drop(to_slot.write_all(&bytes).await),
                Ok(Some(Kind::Answered(_))) => {}
                Ok(Some(Kind::End(how))) => return CallEnd::Brain(how),
                Ok(None) => return CallEnd::Farm("the coordinator hung up".into()),
                Err(status) => return CallEnd::Farm(status.message().into()),
            }
        }
    };
    tokio::select! {
        () = inward => {}
        how = outward => drop(end.set(how)),
    }
}
