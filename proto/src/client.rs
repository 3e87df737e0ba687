//! A connection to a coordinator, with the token on every call.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use matchfarm_core::limits::MAX_MESSAGE;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use tokio_rustls::TlsConnector;
use tonic::metadata::AsciiMetadataValue;
use tonic::metadata::errors::InvalidMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};

use crate::{JoinUrl, LEASE_PERIOD, pinning, v1};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, thiserror::Error)]
pub enum ConnectError {
    /// Trying again may help.
    #[error("cannot reach a coordinator at {address}: {cause}")]
    Unreachable { address: String, cause: String },
    #[error(
        "the server at {0} has another certificate than the join URL names; \
         if the coordinator's certificate was replaced, get a new URL with `matchfarm token create`"
    )]
    WrongCertificate(String),
    #[error("the join URL has no fingerprint, and the token would travel to {0} unencrypted")]
    Unencrypted(String),
}

pub type Transport = InterceptedService<Channel, Bearer>;

#[derive(Clone)]
pub struct Bearer(AsciiMetadataValue);

impl Bearer {
    fn new(token: &str) -> Result<Self, InvalidMetadataValue> {
        let mut header = AsciiMetadataValue::try_from(format!("Bearer {token}"))?;
        header.set_sensitive(true);
        Ok(Self(header))
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let headers = request.metadata_mut();
        headers.insert("authorization", self.0.clone());
        Ok(request)
    }
}

/// A client for all of the services. It is cheap to clone. After a broken connection, the next call
/// dials again.
#[derive(Clone)]
pub struct Client {
    channel: Channel,
    bearer: Bearer,
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

async fn dial(url: JoinUrl) -> Result<Box<dyn Stream>, ConnectError> {
    let unreachable = |cause: &dyn Error| ConnectError::Unreachable {
        address: url.address.clone(),
        cause: cause.to_string(),
    };
    let found = lookup_host(&url.address).await;
    let addresses: Vec<SocketAddr> = found.map_err(|error| unreachable(&error))?.collect();
    if url.fingerprint.is_none() && addresses.iter().any(|address| !address.ip().is_loopback()) {
        return Err(ConnectError::Unencrypted(url.address));
    }
    let connect = async {
        let tcp = TcpStream::connect(&addresses[..]).await?;
        tcp.set_nodelay(true)?;
        let Some(fingerprint) = &url.fingerprint else {
            return Ok(Box::new(tcp) as Box<dyn Stream>);
        };
        let config = pinning::client_config(fingerprint).map_err(io::Error::other)?;
        let name = ServerName::from(tcp.peer_addr()?.ip());
        let connector = TlsConnector::from(Arc::new(config));
        let tls = connector.connect(name, tcp).await?;
        io::Result::Ok(Box::new(tls))
    };
    let timed = tokio::time::timeout(CONNECT_TIMEOUT, connect).await;
    timed
        .unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
        .map_err(|error| {
            let tls = error.get_ref().and_then(|inner| inner.downcast_ref());
            if tls == Some(&pinning::WRONG_CERTIFICATE) {
                ConnectError::WrongCertificate(url.address.clone())
            } else {
                unreachable(&error)
            }
        })
}

/// Finds the [`ConnectError`] inside the transport's chain of errors.
fn diagnose(error: &(dyn Error + 'static), address: String) -> ConnectError {
    match (error.downcast_ref::<ConnectError>(), error.source()) {
        (Some(found), _) => found.clone(),
        (None, Some(source)) => diagnose(source, address),
        (None, None) => ConnectError::Unreachable {
            address,
            cause: error.to_string(),
        },
    }
}

macro_rules! service_client {
    ($name:ident, $module:ident::$client:ident) => {
        pub fn $name(&self) -> v1::$module::$client<Transport> {
            v1::$module::$client::with_interceptor(self.channel.clone(), self.bearer.clone())
                .max_decoding_message_size(MAX_MESSAGE)
                .max_encoding_message_size(MAX_MESSAGE)
        }
    };
}

impl Client {
    pub async fn connect(url: &JoinUrl) -> Result<Self, ConnectError> {
        let failed = |error: &(dyn Error + 'static)| diagnose(error, url.address.clone());
        let bearer = Bearer::new(&url.token).map_err(|error| failed(&error))?;
        let target = url.clone();
        let connector = tower::service_fn(move |_| {
            let dialled = dial(target.clone());
            async { dialled.await.map(TokioIo::new) }
        });
        let channel = Endpoint::from_static("http://matchfarm")
            .http2_keep_alive_interval(LEASE_PERIOD)
            .initial_stream_window_size(2 << 20)
            .initial_connection_window_size(8 << 20)
            .connect_with_connector(connector)
            .await
            .map_err(|error| failed(&error))?;
        Ok(Self { channel, bearer })
    }

    /// The same connection with another token. `None` if the token is not valid in an HTTP header.
    pub fn with_token(&self, token: &str) -> Option<Self> {
        Some(Self {
            channel: self.channel.clone(),
            bearer: Bearer::new(token).ok()?,
        })
    }

    service_client!(admin, admin_service_client::AdminServiceClient);
    service_client!(broadcast, broadcast_service_client::BroadcastServiceClient);
    service_client!(browse, browse_service_client::BrowseServiceClient);
    service_client!(dial_in, dial_in_service_client::DialInServiceClient);
    service_client!(entries, entry_service_client::EntryServiceClient);
    service_client!(files, file_service_client::FileServiceClient);
    service_client!(live, live_service_client::LiveServiceClient);
    service_client!(metrics, metrics_service_client::MetricsServiceClient);
    service_client!(play, play_service_client::PlayServiceClient);
    service_client!(relay, relay_service_client::RelayServiceClient);
    service_client!(results, result_service_client::ResultServiceClient);
    service_client!(tokens, token_service_client::TokenServiceClient);
    service_client!(upkeep, upkeep_service_client::UpkeepServiceClient);
    service_client!(work, work_service_client::WorkServiceClient);
}
