//! Asks several brains at once from one thread, each on its own clock.
//!
//! While any clock runs, nothing here waits for a supervisor or for a process to exit. That would
//! be charged to the brains that still think.

use std::io;
use std::time::{Duration, Instant};

use matchfarm_core::brains::wire::{Wire, WireError};
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::referee::player::Failure;
use matchfarm_core::referee::program::protocol::Extent;
use matchfarm_core::referee::program::{Reply, Request};

use super::random;
use super::seat::SeatBrain;
use crate::abort::{Abort, SLICE};
use crate::os::{Direction, Stream};
use crate::program::fault::{cannot, delayed};
use crate::program::process::{LONG_MOVE, Process};

/// How a wait for an answer ended.
enum Ending {
    Answered(Vec<String>),
    /// The answer was complete only after the deadline.
    AnsweredLate,
    Unreadable(io::Error),
    Failed(WireError),
}

/// One seat's part of an ask.
struct Wait<'a> {
    seat: &'a mut SeatBrain,
    request: &'a Request<'a>,
    /// The start-up allowance, for a process's first answer.
    startup: Duration,
    began: Duration,
    deadline: Duration,
    /// The latest reading of its clock.
    now: Duration,
    /// By how much its clock was set back, because the machine delayed it.
    delay: Duration,
    /// The time that other brains took from it, which is not charged.
    taken: Duration,
    ending: Option<Ending>,
}

/// Appends an outcome to `replies` for each request. The requests are in seat order.
pub(super) fn ask_at_once(
    seats: &mut [Option<SeatBrain>],
    requests: &[Request<'_>],
    abort: &Abort,
    replies: &mut Vec<Result<Reply, Failure>>,
) {
    let mut waits = Vec::with_capacity(requests.len());
    let mut seats = seats.iter_mut().enumerate();
    for request in requests {
        let Some((_, Some(seat))) = seats.find(|(number, _)| *number == request.seat) else {
            let failure = Failure::void("a seat that has no brain was asked");
            return replies.extend(requests.iter().map(|_| Err(failure.clone())));
        };
        waits.push(Wait::prepare(seat, request));
    }
    for wait in &mut waits {
        wait.begin(&wait.request.queued.text);
    }
    await_answers(&mut waits, abort);
    replies.extend(waits.into_iter().map(|wait| wait.finish_or_retry(abort)));
}

fn await_answers(waits: &mut [Wait<'_>], abort: &Abort) {
    let is_alone = waits.len() == 1;
    loop {
        let mut pending = waits.iter_mut().filter(|wait| wait.ending.is_none());
        match (pending.next(), pending.next()) {
            (None, _) => return,
            (Some(last), None) if last.seat.channel.unsent().is_empty() => {
                if !is_alone {
                    last.seat.stopwatch.resume();
                }
                return last.await_alone();
            }
            _ => {}
        }
        let mut pending = Vec::from_iter(waits.iter_mut().filter(|wait| wait.ending.is_none()));
        if let Err(failure) = abort.check().and_then(|()| attend(&mut pending)) {
            for wait in pending {
                wait.fail(failure.clone());
            }
        }
    }
}

/// Sleeps until some of the brains can be read or written, and does that.
fn attend(waits: &mut [&mut Wait<'_>]) -> Result<(), Failure> {
    let mut slice = SLICE;
    for wait in waits.iter_mut() {
        wait.now = wait.seat.stopwatch.resume();
        slice = slice.min(wait.seat.stopwatch.slice(wait.now, wait.deadline));
    }
    let streams = waits.iter().flat_map(|wait| {
        let stream = wait.seat.connection.as_ref().map(|it| it.stream());
        (wait.directions().into_iter().flatten()).filter_map(move |it| Some((stream?, it)))
    });
    let ready = Stream::wait_for_any(streams, slice);
    let woke = Instant::now();
    let mut ready = ready
        .map_err(|error| cannot("talk to a brain", error))?
        .into_iter();
    for wait in waits {
        let mut is_ready = |wanted: Option<_>| wanted.is_some() && ready.next() == Some(true);
        let [can_read, can_write] = wait.directions().map(&mut is_ready);
        let was_overdue = wait.now >= wait.deadline;
        wait.now = (wait.seat.stopwatch).woke_at(woke, slice, can_read || can_write);
        if can_write {
            wait.seat.write_now();
        }
        if let (Some(connection), true) = (&mut wait.seat.connection, can_read)
            && let Err(error) = connection.read_ready(wait.seat.channel.input_buffer())
        {
            wait.end(Ending::Unreadable(error));
            continue;
        }
        // Only a wait that began after the deadline proves that nothing came before the deadline.
        wait.review(was_overdue);
    }
    Ok(())
}

impl<'a> Wait<'a> {
    /// Does what must not be on any brain's clock.
    fn prepare(seat: &'a mut SeatBrain, request: &'a Request<'a>) -> Self {
        if seat.sent_so_far.as_ref().is_some_and(String::is_empty) {
            seat.drop_stale_output();
        }
        let ending = match seat.connection {
            Some(_) => seat.set_frozen(false).err().map(Err),
            None => Some(random::answer(request, &mut seat.rng)),
        };
        let failed = |failure| Ending::Failed(WireError::Failed(failure));
        Self {
            startup: if seat.is_new {
                seat.startup()
            } else {
                Duration::ZERO
            },
            seat,
            request,
            began: Duration::ZERO,
            deadline: Duration::ZERO,
            now: Duration::ZERO,
            delay: Duration::ZERO,
            taken: Duration::ZERO,
            ending: ending.map(|it| it.map_or_else(failed, Ending::Answered)),
        }
    }

    fn allowance(&self) -> Duration {
        let Request { limit, margin, .. } = self.request;
        limit.saturating_add(*margin).saturating_add(self.startup)
    }

    fn wants_answer(&self) -> bool {
        *self.request.extent != Extent::Lines(0)
    }

    /// Whether it waits to read, and to write.
    fn directions(&self) -> [Option<Direction>; 2] {
        let has_unsent = !self.seat.channel.unsent().is_empty();
        [
            self.wants_answer().then_some(Direction::Read),
            has_unsent.then_some(Direction::Write),
        ]
    }

    /// Starts the clock, and writes `text`.
    fn begin(&mut self, text: &str) {
        if self.ending.is_some() {
            return;
        }
        let is_rest_of_game = self
            .request
            .clock
            .is_some_and(|it| it <= self.request.limit);
        self.seat.stopwatch.begin(self.allowance(), is_rest_of_game);
        self.began = self.seat.stopwatch.now();
        (self.now, self.deadline) = (self.began, self.began.saturating_add(self.allowance()));
        if let Err(failure) = self.seat.channel.queue(text, self.began) {
            return self.fail(failure);
        }
        self.seat.write_now();
        self.review(false);
    }

    /// Waits while no other brain needs attention, which takes fewer system calls.
    fn await_alone(&mut self) {
        while let (None, Some(connection)) = (&self.ending, &mut self.seat.connection) {
            match connection.receive(self.seat.channel.input_buffer(), self.deadline) {
                Ok(heard_at) => {
                    self.now = heard_at;
                    self.review(true);
                }
                Err(error) => self.end(Ending::Failed(error)),
            }
        }
    }

    /// Ends the wait if the answer is complete, or if it is overdue and `may_time_out`.
    fn review(&mut self, may_time_out: bool) {
        let is_delivering = !self.wants_answer() && !self.seat.channel.unsent().is_empty();
        let answer = self.seat.channel.answer(self.request.extent, self.now);
        let is_late = self.now > self.deadline;
        match answer.map(|lines| lines.filter(|_| !is_delivering)) {
            Ok(Some(_)) if is_late => self.end(Ending::AnsweredLate),
            Ok(Some(lines)) => self.end(Ending::Answered(lines)),
            Ok(None) if is_late && may_time_out => self.end(Ending::Failed(WireError::TimedOut)),
            Ok(None) => {}
            Err(failure) => self.fail(failure),
        }
    }

    fn end(&mut self, ending: Ending) {
        self.delay = self.seat.stopwatch.end(self.request.clock.is_some());
        self.taken = self.seat.stopwatch.taken();
        self.ending = Some(ending);
    }

    fn fail(&mut self, failure: Failure) {
        self.end(Ending::Failed(WireError::Failed(failure)));
    }

    /// A brain from an earlier game may turn out to have exited after it. That is no fault, so it
    /// is started again and sent the same lines.
    fn finish_or_retry(mut self, abort: &Abort) -> Result<Reply, Failure> {
        let outcome = self.finish();
        let Some(mut text) = self.seat.sent_so_far.take() else {
            return outcome;
        };
        text.push_str(&self.request.queued.text);
        let has_crashed = outcome
            .as_ref()
            .is_err_and(|it| it.reason() == Some(Reason::Crash));
        let had_left = |seat: &SeatBrain| {
            seat.connection
                .as_ref()
                .is_some_and(|it| it.left_before_request())
        };
        if !has_crashed || !had_left(self.seat) {
            self.seat.sent_so_far = (!self.wants_answer()).then_some(text);
            return outcome;
        }
        self.seat.restart()?;
        let mut again = [Wait::prepare(self.seat, self.request)];
        again[0].begin(&text);
        await_answers(&mut again, abort);
        again[0].finish()
    }

    /// Judges the ending. A broken limit takes precedence over any other outcome.
    fn finish(&mut self) -> Result<Reply, Failure> {
        let outcome = self.outcome();
        let needs_metering = match &outcome {
            Ok(reply) => reply.took >= LONG_MOVE,
            Err(failure) => failure.reason().is_some(),
        };
        if needs_metering {
            self.seat.process().map_or(Ok(()), Process::meter)?;
        }
        let reply = outcome?;
        if self.seat.is_new && self.wants_answer() {
            self.seat.is_new = false;
            self.seat.cpu.note_started();
        }
        self.seat.has_unanswered_lines = !self.wants_answer();
        self.seat.set_frozen(true)?;
        Ok(reply)
    }

    fn outcome(&mut self) -> Result<Reply, Failure> {
        let took = self.now.saturating_sub(self.began) + self.delay;
        let took = took.saturating_sub(self.taken);
        let allowance = self.allowance();
        let error = match (self.ending.take(), &mut self.seat.connection) {
            (Some(Ending::Answered(_)), _) if took > allowance => {
                return Err(delayed(&self.seat.brain, self.delay));
            }
            (Some(Ending::Answered(lines)), _) => {
                let excused = took.min(self.startup);
                return Ok(Reply {
                    lines,
                    took,
                    excused,
                });
            }
            (Some(Ending::AnsweredLate), _) => {
                let (took, allowed) = (duration_text(took), self.allowed());
                let message = format!("it took {took} when it had {allowed}");
                return Err(Failure::forfeit(Reason::Time, message));
            }
            (Some(Ending::Unreadable(error)), Some(connection)) => connection.explain_end(error),
            (Some(Ending::Failed(error)), _) => error,
            (Some(Ending::Unreadable(_)) | None, _) => WireError::TimedOut,
        };
        Err(match error {
            WireError::TimedOut => {
                if self.seat.process().is_some_and(|it| it.tree.is_computing()) {
                    self.seat.channel.note_computing();
                }
                self.seat.channel.late(self.request.extent, &self.allowed())
            }
            WireError::Closed(how) => Failure::forfeit(Reason::Crash, how),
            WireError::Failed(failure) => failure,
        })
    }

    fn allowed(&self) -> String {
        let times = [self.request.limit, self.request.margin, self.startup];
        let [limit, margin, startup] = times.map(duration_text);
        match self.startup.is_zero() {
            true => format!("{limit} and a margin of {margin}"),
            false => format!("{limit}, a margin of {margin} and {startup} for start-up"),
        }
    }
}
