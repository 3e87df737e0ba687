//! The `matchfarm.v1` gRPC interface, which the coordinator, workers and clients share.
//!
//! [`v1`] is generated from the `.proto` files, and its messages convert to and from core's types
//! with `From` and `TryFrom`. [`Client`] connects to the coordinator that a [`JoinUrl`] names.

#![warn(unreachable_pub)]

mod client;
mod convert;
#[doc(hidden)]
pub mod data_folder;
mod features;
mod join_url;
mod os;
#[doc(hidden)]
pub mod packing;
mod pinning;
#[doc(hidden)]
pub mod redact;
mod seat_news;
mod states;

pub use client::{Client, ConnectError, Transport};
pub use convert::{ConvertError, micros, required};
#[doc(hidden)]
pub use features::{Feature, OPENSPIEL};
pub use join_url::{JoinUrl, JoinUrlError, sign_in_link};
#[doc(hidden)]
pub use os::host_name;
pub use os::machine_id;
pub use pinning::{crypto_provider, fingerprint};
#[doc(hidden)]
pub use states::{EntryState, NO_SANDBOX, StepStatus, TournamentState, WorkerState};

use std::io::Write;
use std::time::Duration;

/// The generated messages, clients and servers.
#[allow(clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("matchfarm.v1");
}

/// The `.proto` files as an encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
/// What a worker's `Hello.protocol` must be.
pub const WORK_PROTOCOL: u32 = 1;
/// How long a worker's leases last after its latest message.
pub const LEASE_PERIOD: Duration = Duration::from_secs(10);
pub const HEARTBEAT_PERIOD: Duration = Duration::from_secs(2);
/// The least time between two updates of the games that spectators see.
pub const LIVE_PERIOD: Duration = Duration::from_millis(200);
/// Follows a person's name in the archive, so that no brain is credited with the person's games.
#[doc(hidden)]
pub const PERSON_SUFFIX: &str = " (person)";
/// Bytes of a file in one message.
pub const FILE_CHUNK: usize = 256 << 10;

/// Where brains' files come from: a coordinator, or the client's own copies.
pub trait FileSource: Send + Sync {
    /// Writes the file with this digest, blocking until it is done. The caller verifies it.
    fn fetch(&self, digest: &str, into: &mut dyn Write) -> Result<(), String>;
}

/// Splits messages into batches of about `bytes`, in order. A larger message travels alone.
pub fn batches<M: prost::Message>(messages: Vec<M>, bytes: usize) -> Vec<Vec<M>> {
    let (mut batches, mut room) = (Vec::<Vec<M>>::new(), 0);
    for message in messages {
        let size = message.encoded_len();
        match batches.last_mut() {
            Some(batch) if size <= room => batch.push(message),
            _ => {
                batches.push(vec![message]);
                room = bytes;
            }
        }
        room = room.saturating_sub(size);
    }
    batches
}
