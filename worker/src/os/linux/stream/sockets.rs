//! What TCP sockets need beyond the standard library.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::{UnixDatagram, UnixStream};

use crate::os::linux::machine::claim;

pub(crate) fn enable_keepalive(socket: &TcpStream) -> io::Result<()> {
    Ok(rustix::net::sockopt::set_socket_keepalive(socket, true)?)
}

/// Two sockets that are joined to each other, and that nobody else can reach. They are Unix sockets
/// under the portable type, so they have no addresses and take none of TCP's own options.
#[doc(hidden)]
pub fn socket_pair() -> io::Result<(TcpStream, TcpStream)> {
    let (one, other) = UnixStream::pair()?;
    Ok((OwnedFd::from(one).into(), OwnedFd::from(other).into()))
}

/// Whether a peer that has closed its end did so before the last bytes reached it.
pub(super) fn has_undelivered_bytes(stream: &TcpStream) -> bool {
    let mut unacknowledged: libc::c_int = 0;
    // SAFETY: this request writes one integer, to a place that outlives the call.
    unsafe { libc::ioctl(stream.as_raw_fd(), libc::TIOCOUTQ, &raw mut unacknowledged) };
    // Once the peer has answered those bytes with a reset, only the error is left to show it.
    unacknowledged > 0 || matches!(stream.take_error(), Ok(Some(_)))
}

/// A free port for a local brain, which no other slot or worker on this machine will choose.
pub(crate) struct ReservedPort {
    pub number: u16,
    _claim: UnixDatagram,
}

impl ReservedPort {
    pub(crate) fn reserve() -> io::Result<Self> {
        // By default the kernel gives outgoing connections ports above this range, so none of them
        // takes the port before the brain listens on it.
        const RANGE: std::ops::Range<u16> = 20_000..32_768;
        let reserve = |number| {
            let _claim = claim(&format!("matchfarm-port-{number}"))?;
            let trial = TcpListener::bind((Ipv4Addr::UNSPECIFIED, number))?;
            // A child forked at this moment has a copy of the socket, which would otherwise keep
            // listening until it execs.
            rustix::net::shutdown(trial, rustix::net::Shutdown::Both)?;
            Ok(Self { number, _claim })
        };
        let mut outcome = Err(io::ErrorKind::AddrInUse.into());
        for _ in 0..100 {
            outcome = outcome.or_else(|_: io::Error| reserve(rand::random_range(RANGE)));
        }
        outcome
    }
}
