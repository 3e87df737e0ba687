//! Reading, writing and waiting on the pipes or socket to a brain. Every move passes through here.

mod quick_read;
mod sockets;

use std::io;
use std::net::TcpStream;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};

pub(crate) use self::quick_read::QUICK_READ_TIMEOUT;
pub use self::sockets::socket_pair;
pub(crate) use self::sockets::{ReservedPort, enable_keepalive};
use super::poll;
use super::process_tree::{Pipes, ProcessTree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}

/// What [`Stream::wait`] found. Both are false if it timed out or was interrupted.
pub(crate) struct Readiness {
    pub is_ready: bool,
    pub has_tree_ended: bool,
}

/// The byte stream to a brain. A socket must be non-blocking.
#[derive(Clone, Copy)]
pub(crate) enum Stream<'a> {
    Pipes(&'a Pipes),
    Socket(&'a TcpStream),
}

impl<'a> Stream<'a> {
    fn descriptor(self, direction: Direction) -> BorrowedFd<'a> {
        match (self, direction) {
            (Stream::Pipes(pipes), Direction::Read) => pipes.output.as_fd(),
            (Stream::Pipes(pipes), Direction::Write) => pipes.input.as_fd(),
            (Stream::Socket(socket), _) => socket.as_fd(),
        }
    }

    fn watch(self, direction: Direction) -> PollFd<'a> {
        let events = match direction {
            Direction::Read => PollFlags::IN,
            Direction::Write => PollFlags::OUT,
        };
        PollFd::from_borrowed_fd(self.descriptor(direction), events)
    }

    /// Waits until the stream is ready in `direction`, `tree` has ended, or `timeout` has passed.
    pub(crate) fn wait(
        self,
        direction: Direction,
        tree: Option<&ProcessTree>,
        timeout: Duration,
    ) -> io::Result<Readiness> {
        let stream = self.descriptor(direction);
        // The kernel checks them in this order. So whenever it reports the end of the tree, it also
        // reports any output that the tree wrote before it ended.
        let mut descriptors = [
            PollFd::from_borrowed_fd(tree.map_or(stream, ProcessTree::descriptor), PollFlags::IN),
            self.watch(direction),
        ];
        poll::wait(&mut descriptors[usize::from(tree.is_none())..], timeout)?;
        let [has_tree_ended, is_ready] = descriptors.each_ref().map(poll::is_ready);
        Ok(Readiness {
            is_ready,
            has_tree_ended,
        })
    }

    /// Waits until any of `streams` is ready in its direction or `timeout` has passed, and says
    /// which are ready.
    pub(crate) fn wait_for_any(
        streams: impl IntoIterator<Item = (Self, Direction)>,
        timeout: Duration,
    ) -> io::Result<Vec<bool>> {
        let watch = |(stream, direction): (Self, _)| stream.watch(direction);
        let mut descriptors: Vec<_> = streams.into_iter().map(watch).collect();
        poll::wait(&mut descriptors, timeout)?;
        Ok(descriptors.iter().map(poll::is_ready).collect())
    }

    /// Reads into the spare capacity of `into`. It may block unless [`Self::wait`] has found it
    /// ready.
    pub(crate) fn read(self, into: &mut Vec<u8>) -> io::Result<usize> {
        let spare = rustix::buffer::spare_capacity(into);
        Ok(rustix::io::read(self.descriptor(Direction::Read), spare)?)
    }

    /// Reads pipes without a [`Self::wait`] first, blocking for [`QUICK_READ_TIMEOUT`] at most.
    /// Returns whether any bytes came. An error or the end of input is left for the next read.
    pub(crate) fn read_quickly(self, into: &mut Vec<u8>) -> bool {
        quick_read::read(self.descriptor(Direction::Read), into).is_ok_and(|count| count > 0)
    }

    /// Never blocks.
    pub(crate) fn write(self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(self.descriptor(Direction::Write), bytes)?)
    }

    /// Call this after writing a request. It turns off TCP's delayed acknowledgement, for which a
    /// brain that answers in two writes would wait 40 ms on its own clock.
    pub(crate) fn expect_reply(self) {
        if let Stream::Socket(socket) = self {
            let _ = rustix::net::sockopt::set_tcp_quickack(socket, true);
        }
    }

    /// Whether the brain has left unread some of what it was sent. For a socket, the answer means
    /// something only after the brain has closed it.
    pub(crate) fn has_unread_input(self) -> bool {
        match self {
            Stream::Pipes(pipes) => rustix::io::ioctl_fionread(&pipes.input).is_ok_and(|it| it > 0),
            Stream::Socket(socket) => sockets::has_undelivered_bytes(socket),
        }
    }
}
