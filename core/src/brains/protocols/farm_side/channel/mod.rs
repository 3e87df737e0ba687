//! Sends lines to a brain and reads its answers, under a deadline that the brain cannot extend.

pub(super) mod detection;
pub(super) mod transcript;
pub(super) mod warning_log;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use self::detection::Detector;
pub(super) use self::detection::Signature;
use self::transcript::{HEARD, SENT, Transcript};
use self::warning_log::WarningLog;
use crate::brains::brain::LineEnding;
use crate::brains::protocols::STILL_COMPUTING;
use crate::brains::protocols::syntax::{Framer, excerpt};
use crate::brains::wire::{Wire, WireError};
use crate::input::units::duration_text;
use crate::limits::MAX_LINE;
use crate::referee::played::Reason;
use crate::referee::player::Failure;

/// How often to check whether a brain that has not answered its greeting is blocked on input.
const LOOK_EVERY: Duration = Duration::from_millis(150);

/// The part of a [`Channel`] that lasts from one exchange to the next.
pub(crate) struct ChannelState {
    framer: Framer,
    transcript: Transcript,
    line_ending: &'static [u8],
    /// Whole lines that go out in the next write.
    outbox: Vec<u8>,
    /// The line read last.
    line: String,
    /// The number of spaces that were trimmed from the start of `line`.
    indent: usize,
    /// When the newest bytes were readable.
    heard_at: Duration,
    /// The unfinished line in the framer dates from an earlier game.
    unfinished_is_stale: bool,
    /// Advice to add to the forfeit message if the very first request is not answered.
    first_advice: Option<String>,
    pub detector: Detector,
    pub warnings: WarningLog,
}

impl ChannelState {
    pub(crate) fn new(
        line_ending: LineEnding,
        log_dialogue: bool,
        first_advice: String,
        detector: Detector,
    ) -> Self {
        Self {
            framer: Framer::default(),
            transcript: Transcript::new(log_dialogue),
            line_ending: match line_ending {
                LineEnding::Lf => b"\n",
                LineEnding::Crlf => b"\r\n",
            },
            outbox: Vec::new(),
            line: String::new(),
            indent: 0,
            heard_at: Duration::ZERO,
            unfinished_is_stale: false,
            first_advice: Some(first_advice),
            detector,
            warnings: WarningLog::default(),
        }
    }

    pub(crate) fn tail(&self) -> String {
        self.transcript.tail(self.framer.unfinished())
    }

    pub(crate) fn take_log(&mut self) -> Option<String> {
        self.transcript.take_log()
    }

    /// Moves on to the next line that has already arrived, if there is one.
    fn advance(&mut self) -> bool {
        while let Some(bytes) = self.framer.next_line() {
            self.transcript.record(HEARD, self.heard_at, bytes);
            if std::mem::take(&mut self.unfinished_is_stale) {
                continue;
            }
            // The strict check is several times as fast, and nearly every line passes it.
            let text = str::from_utf8(bytes)
                .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
            // Some runtimes begin their output with a byte-order mark.
            let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}');
            self.indent = bytes.iter().take_while(|&&byte| byte == b' ').count();
            self.line.clear();
            self.line.push_str(text.trim_matches(is_padding));
            return true;
        }
        false
    }
}

/// How long an exchange may take.
#[derive(Clone, Copy)]
pub(crate) enum Allowance {
    SetUp(Duration),
    /// For ending a search on the opponent's time.
    Stop(Duration),
    Move {
        limit: Duration,
        margin: Duration,
    },
}

/// One exchange: a handshake, the set-up of a game, or a move. Its clock starts at the first write.
pub(crate) struct Channel<'a> {
    wire: &'a mut dyn Wire,
    state: &'a mut ChannelState,
    allowance: Allowance,
    started: Option<Duration>,
    deadline: Duration,
    /// What the brain should send next, as it is named in a forfeit message.
    awaited: &'static str,
    /// The last line, if the adapter did not recognise it.
    unrecognised: Option<String>,
    /// Advice to add to the forfeit message if `awaited` does not come.
    advice: Option<String>,
}

impl<'a> Channel<'a> {
    pub(crate) fn new(
        wire: &'a mut dyn Wire,
        state: &'a mut ChannelState,
        allowance: Allowance,
    ) -> Self {
        Self {
            wire,
            state,
            allowance,
            started: None,
            deadline: Duration::ZERO,
            awaited: "an answer",
            unrecognised: None,
            advice: None,
        }
    }

    /// Queues exactly one line: control characters become spaces. An empty line is dropped, since
    /// it crashes some brains.
    pub(crate) fn say(&mut self, line: impl Display) {
        let outbox = &mut self.state.outbox;
        let start = outbox.len();
        let _ = write!(outbox, "{line}");
        for byte in &mut outbox[start..] {
            *byte = (*byte).max(b' ');
        }
        let length = outbox[start..].trim_ascii_end().len();
        outbox.truncate(start + length);
        if length > 0 {
            outbox.extend_from_slice(self.state.line_ending);
        }
    }

    /// Sends the queued lines, to which the brain should answer with `awaited`.
    pub(crate) fn ask(&mut self, awaited: &'static str) -> Result<(), Failure> {
        self.awaited = awaited;
        self.unrecognised = None;
        self.advice = self.state.first_advice.take();
        self.send()
    }

    /// Sends the queued lines in one write.
    pub(crate) fn send(&mut self) -> Result<(), Failure> {
        if self.state.outbox.is_empty() {
            return Ok(());
        }
        let now = self.wire.now();
        if self.started.is_none() {
            self.started = Some(now);
            self.deadline = match self.allowance {
                Allowance::SetUp(time) | Allowance::Stop(time) => now + time,
                Allowance::Move { limit, margin } => now + limit + margin,
            };
        }
        let state = &mut *self.state;
        let sent = self.wire.send(&state.outbox, self.deadline);
        let mut start = 0;
        for last in memchr::memchr_iter(b'\n', &state.outbox) {
            let line = &state.outbox[start..last + 1 - state.line_ending.len()];
            state.transcript.record(SENT, now, line);
            start = last + 1;
        }
        state.outbox.clear();
        sent.map_err(|error| match error {
            WireError::TimedOut => {
                let message = format!("it did not read its input within {}", self.allowed());
                Failure::forfeit(Reason::Time, message)
            }
            WireError::Closed(how) => {
                // The brain's last output often says why it ended, so it goes into the transcript.
                let _ = self.read_waiting();
                Failure::forfeit(Reason::Crash, how)
            }
            WireError::Failed(failure) => failure,
        })
    }

    /// The next line that is not blank, trimmed.
    pub(crate) fn line(&mut self) -> Result<&str, Failure> {
        while self.line_or_blank()?.is_empty() {}
        Ok(&self.state.line)
    }

    /// The line read last, and the number of spaces that were before it.
    pub(crate) fn indented_line(&self) -> (usize, &str) {
        (self.state.indent, &self.state.line)
    }

    pub(crate) fn line_or_blank(&mut self) -> Result<&str, Failure> {
        let unrecognised = self.unrecognised.take();
        if !self.wait(self.deadline)? {
            return Err(self.late(unrecognised));
        }
        if self.state.line.is_empty() {
            self.unrecognised = unrecognised;
        }
        Ok(&self.state.line)
    }

    /// The moment `time` from now, as a deadline for [`Channel::optional_line`].
    pub(crate) fn deadline_in(&self, time: Duration) -> Duration {
        self.wire.now() + time
    }

    /// The exchange's own deadline.
    pub(crate) fn deadline(&self) -> Duration {
        self.deadline
    }

    /// The next line that is not blank, or `None` if there is none by `until`.
    ///
    /// Silence is not the brain's fault here, so the exchange's clock then starts again at the next
    /// write.
    pub(crate) fn optional_line(&mut self, until: Duration) -> Result<Option<&str>, Failure> {
        while self.wait(until)? {
            if !self.state.line.is_empty() {
                return Ok(Some(&self.state.line));
            }
        }
        self.started = None;
        Ok(None)
    }

    /// Notes that the line just read was not understood. If nothing follows it, it was probably
    /// meant as the answer, so the forfeit is for breaking the protocol and not on time.
    pub(crate) fn mark_unrecognised(&mut self) {
        self.unrecognised = Some(excerpt(&self.state.line).into_owned());
    }

    /// Adds a warning for the brain's author. The brain can still play.
    pub(crate) fn warn(&mut self, warning: impl AsRef<str>) {
        self.state.warnings.warn(warning.as_ref());
    }

    /// Adds a warning that the organiser must see too, because a setting is not taking effect.
    pub(crate) fn notify(&mut self, notice: impl AsRef<str>) {
        self.state.warnings.notify(notice.as_ref());
    }

    /// Whether a refusal is to be expected, because the brain was sent another protocol's greeting.
    /// It is true once for each such greeting.
    pub(crate) fn take_foreign_greeting(&mut self) -> bool {
        self.state.detector.take_unanswered()
    }

    /// Keeps reading after a failed handshake, and fails if the brain turns out to speak another
    /// protocol.
    pub(crate) fn detect_protocol(&mut self, patience: Duration) -> Result<(), Failure> {
        let until = self.deadline_in(patience).min(self.deadline);
        while self.state.detector.is_searching() && self.wait(until)? {}
        Ok(())
    }

    /// Discards what the brain has written so far, so that it is not mistaken for an answer in the
    /// next game.
    pub(crate) fn forget_earlier_game(&mut self) -> Result<(), Failure> {
        self.read_waiting()?;
        self.state.unfinished_is_stale = !self.state.framer.unfinished().is_empty();
        self.state.transcript.clear_tail();
        Ok(())
    }

    /// The time from the first write until the last line was readable.
    pub(crate) fn took(&self) -> Duration {
        let started = self.started.unwrap_or(self.state.heard_at);
        self.state.heard_at.saturating_sub(started)
    }

    /// Records the lines that have arrived but were not needed.
    pub(crate) fn record_unread(&mut self) {
        while self.state.advance() {}
    }

    /// Whether a line was readable by `until`.
    fn wait(&mut self, until: Duration) -> Result<bool, Failure> {
        while self.state.heard_at <= until {
            if self.state.advance() {
                self.state.detector.hear(&self.state.line)?;
                return Ok(true);
            }
            let has_come = match self.state.detector.is_searching() {
                true => self.receive_or_greet(until)?,
                false => self.receive(until)?,
            };
            if !has_come {
                break;
            }
        }
        Ok(false)
    }

    /// Like `receive`, but whenever the brain has read all its input without answering, it is sent
    /// another protocol's greeting.
    fn receive_or_greet(&mut self, until: Duration) -> Result<bool, Failure> {
        let mut was_waiting = false;
        loop {
            let look_at = self.deadline_in(LOOK_EVERY).min(until);
            if self.receive(look_at)? {
                return Ok(true);
            }
            if look_at == until {
                return Ok(false);
            }
            // Two checks in a row must agree. A single one could fall between two steps of the
            // brain's work, or just after its answer.
            let is_waiting = self.wire.is_waiting_for_input();
            if std::mem::replace(&mut was_waiting, is_waiting)
                && is_waiting
                && let Some(greeting) = self.state.detector.next_greeting()
            {
                self.say(greeting);
                self.send()?;
            }
        }
    }

    fn receive(&mut self, until: Duration) -> Result<bool, Failure> {
        match self.wire.receive(self.state.framer.input_buffer(), until) {
            Ok(time) => self.state.heard_at = time,
            Err(WireError::TimedOut) => return Ok(false),
            Err(WireError::Closed(how)) => return Err(Failure::forfeit(Reason::Crash, how)),
            Err(WireError::Failed(failure)) => return Err(failure),
        }
        Ok(true)
    }

    fn read_waiting(&mut self) -> Result<(), Failure> {
        self.each_waiting_line(|_| {})
    }

    /// Visits the lines that the brain has written so far, without waiting for more.
    pub(crate) fn each_waiting_line(&mut self, mut visit: impl FnMut(&str)) -> Result<(), Failure> {
        /// Enough to empty a full pipe or socket. The limit stops a brain that writes without end.
        const MOST_READS: usize = 256;
        let now = self.wire.now();
        for reads in 0.. {
            while self.state.advance() {
                visit(&self.state.line);
            }
            if reads == MOST_READS || !self.receive(now)? {
                break;
            }
        }
        Ok(())
    }

    fn allowed(&self) -> String {
        match self.allowance {
            Allowance::SetUp(time) => format!("the {} allowed for start-up", duration_text(time)),
            Allowance::Stop(time) => {
                format!("the {} allowed to stop pondering", duration_text(time))
            }
            Allowance::Move { limit, margin } => {
                let (limit, margin) = (duration_text(limit), duration_text(margin));
                format!("{limit} and a margin of {margin}")
            }
        }
    }

    /// The forfeit for an answer that did not come in time, with the likeliest cause.
    fn late(&mut self, unrecognised: Option<String>) -> Failure {
        let heard_at = self.state.heard_at;
        let spoke_late = heard_at > self.deadline;
        let spoke = self.started.is_some_and(|started| heard_at > started);
        self.record_unread();
        let missed = format!("it did not send {} within {}", self.awaited, self.allowed());
        let unfinished = String::from_utf8_lossy(self.state.framer.unfinished());
        let (reason, detail) = match unrecognised {
            _ if !unfinished.trim().is_empty() => {
                let output = excerpt(&unfinished);
                // No answer is that long, so the brain is breaking the protocol and is not just
                // slow.
                let reason = match unfinished.len() {
                    MAX_LINE.. => Reason::Protocol,
                    _ => Reason::Time,
                };
                let detail = format!("; its last output, \"{output}\", has no line end");
                (reason, detail)
            }
            _ if spoke_late => {
                let took = duration_text(self.took());
                (Reason::Time, format!("; its last output came after {took}"))
            }
            Some(line) => (Reason::Protocol, format!("; its last line was \"{line}\"")),
            None if spoke => (Reason::Time, String::new()),
            None if self.wire.is_computing() => (Reason::Time, STILL_COMPUTING.to_owned()),
            None => (
                Reason::Time,
                "; it wrote nothing, or did not flush it".to_owned(),
            ),
        };
        let advice = self.advice.take().map(|advice| format!(". {advice}"));
        Failure::forfeit(reason, missed + &detail + &advice.unwrap_or_default())
    }
}
