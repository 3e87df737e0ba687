//! The end of a brain's part in a game: its last lines, and the end of its process.

use std::time::{Duration, Instant};

use super::SeatBrain;
use crate::os::Direction;

/// How long a brain gets to read lines that it need not answer, once its part is over.
const GRACE: Duration = Duration::from_millis(500);
/// The same for a brain that has no such lines, or that used up its grace before. Many brains never
/// notice the end of their input, and every game would wait for them.
const SHORT_GRACE: Duration = Duration::from_millis(20);

impl SeatBrain {
    /// Says whether all its lines were written before it stopped reading.
    fn flush(&mut self) -> bool {
        let began = Instant::now();
        loop {
            self.write_now();
            let connection = self.connection.as_ref();
            let Some(connection) = connection.filter(|_| !self.channel.unsent().is_empty()) else {
                return true;
            };
            let Some(left) = self.grace().checked_sub(began.elapsed()) else {
                self.outstays_grace = true;
                return false;
            };
            let _ = connection.stream().wait(Direction::Write, None, left);
        }
    }

    fn grace(&self) -> Duration {
        match self.has_unanswered_lines && !self.outstays_grace {
            true => GRACE,
            false => SHORT_GRACE,
        }
    }

    /// Hands it its last lines. Unless it stays running, its input then ends.
    pub(crate) fn release(&mut self, last_lines: &str) {
        if self.connection.is_none() {
            return;
        }
        self.has_unanswered_lines |= !last_lines.is_empty();
        let is_queued = self.channel.queue(last_lines, self.stopwatch.now()).is_ok();
        let is_in_order = is_queued && self.set_frozen(false).is_ok() && self.flush();
        if !is_in_order || self.loan.is_some() || self.is_kept && self.set_frozen(true).is_err() {
            self.stop();
        } else if !self.is_kept {
            let until = Instant::now() + self.grace();
            self.exiting = self.connection.take().map(|it| (it.close_input(), until));
        }
    }

    /// If it has been released, waits until its process is gone.
    pub(crate) fn await_exit(&mut self) {
        if let Some((exiting, until)) = self.exiting.take() {
            let has_exited = exiting.await_exit(until.saturating_duration_since(Instant::now()));
            self.outstays_grace = !has_exited && (self.outstays_grace || self.has_unanswered_lines);
            self.cpu.forget_process();
        }
    }

    /// Ends its process or connection at once. A persistent connection goes back to the host.
    pub(crate) fn stop(&mut self) {
        let connection = self.connection.take();
        if let Some(key) = self.loan.take() {
            self.place
                .host
                .plain_connections
                .give_back(&key, connection);
        }
        (self.exiting, self.sent_so_far) = (None, None);
        self.cpu.forget_process();
    }
}
