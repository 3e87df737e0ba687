//! The lines to and from a brain in a referee's game. They have no protocol but the referee's own.
//!
//! This does no I/O, so that one thread can wait for several brains at once.

use std::time::Duration;

use super::channel::transcript::{HEARD, SENT, Transcript};
use super::failures::protocol_error;
use crate::brains::brain::LineEnding;
use crate::brains::protocols::STILL_COMPUTING;
use crate::brains::protocols::syntax::{Framer, excerpt};
use crate::input::units::size_text;
use crate::limits::{MAX_ANSWER_BYTES, MAX_ANSWER_LINES, MAX_LINE, MAX_QUEUED};
use crate::referee::played::Reason;
use crate::referee::player::Failure;
use crate::referee::program::protocol::Extent;

pub struct PlainChannel {
    framer: Framer,
    transcript: Transcript,
    line_ending: &'static [u8],
    outbox: Vec<u8>,
    /// How much of `outbox` has been written.
    sent: usize,
    /// The lines so far of the answer that is being collected, and their size.
    answer: Vec<String>,
    answer_bytes: usize,
    /// The unfinished line in the framer dates from an earlier game.
    unfinished_is_stale: bool,
    has_cut_a_line: bool,
    /// It has given an answer, so it does flush its output.
    has_answered: bool,
    /// It was running when its time ran out, so a missing flush is not the cause.
    is_computing: bool,
}

/// A line that no reader can take for several. Python's `splitlines` and Java's `Scanner` end lines
/// at more characters than CR and LF, so all of those become spaces.
pub fn single_line(text: &str) -> String {
    let is_unsafe = |c: char| c != '\t' && c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let mut line = text.trim_start_matches('\u{feff}').replace(is_unsafe, " ");
    line.truncate(line.floor_char_boundary(MAX_LINE));
    line
}

impl PlainChannel {
    pub fn new(line_ending: Option<LineEnding>, log_dialogue: bool) -> Self {
        Self {
            framer: Framer::default(),
            transcript: Transcript::new(log_dialogue),
            line_ending: match line_ending {
                Some(LineEnding::Crlf) => b"\r\n",
                Some(LineEnding::Lf) | None => b"\n",
            },
            outbox: Vec::new(),
            sent: 0,
            answer: Vec::new(),
            answer_bytes: 0,
            unfinished_is_stale: false,
            has_cut_a_line: false,
            has_answered: false,
            is_computing: false,
        }
    }

    /// Adds whole lines to what is still to be written.
    pub fn queue(&mut self, text: &str, now: Duration) -> Result<(), Failure> {
        if self.unsent().len() > MAX_QUEUED {
            let limit = size_text(MAX_QUEUED as u64);
            return Err(protocol_error(format!(
                "it left over {limit} of its input unread"
            )));
        }
        for line in text.split_terminator('\n') {
            self.transcript.record(SENT, now, line.as_bytes());
            self.outbox.extend_from_slice(line.as_bytes());
            self.outbox.extend_from_slice(self.line_ending);
        }
        Ok(())
    }

    pub fn unsent(&self) -> &[u8] {
        &self.outbox[self.sent..]
    }

    pub fn note_sent(&mut self, bytes: usize) {
        self.sent += bytes;
        if self.sent >= self.outbox.len() / 2 {
            self.outbox.drain(..std::mem::take(&mut self.sent));
        }
    }

    /// The buffer to append the brain's output to. Call it only when [`Self::answer`] or
    /// [`Self::discard`] has used up the lines so far.
    pub fn input_buffer(&mut self) -> &mut Vec<u8> {
        self.framer.input_buffer()
    }

    /// The answer, once enough lines have come. Any further lines wait for the next answer.
    pub fn answer(
        &mut self,
        extent: &Extent,
        now: Duration,
    ) -> Result<Option<Vec<String>>, Failure> {
        let mut is_complete = *extent == Extent::Lines(0);
        while !is_complete {
            let Some(bytes) = self.framer.next_line() else {
                return Ok(None);
            };
            self.transcript.record(HEARD, now, bytes);
            if std::mem::take(&mut self.unfinished_is_stale) {
                continue;
            }
            self.has_cut_a_line |= bytes.len() >= MAX_LINE;
            let mut line = single_line(&String::from_utf8_lossy(bytes));
            match extent {
                Extent::Lines(count) => is_complete = self.answer.len() + 1 == *count,
                Extent::Until(word) if line.trim() == word => {
                    line.clone_from(word);
                    is_complete = true;
                }
                Extent::Until(_) => {}
            }
            self.answer_bytes += line.len();
            self.answer.push(line);
            if self.answer.len() > MAX_ANSWER_LINES || self.answer_bytes > MAX_ANSWER_BYTES {
                let size = size_text(MAX_ANSWER_BYTES as u64);
                return Err(protocol_error(format!(
                    "its answer was longer than {MAX_ANSWER_LINES} lines or {size}"
                )));
            }
        }
        self.answer_bytes = 0;
        self.has_answered |= !self.answer.is_empty();
        Ok(Some(std::mem::take(&mut self.answer)))
    }

    /// Drops the lines that have come. They stay in the dialogue.
    pub fn discard(&mut self, now: Duration) {
        while let Some(bytes) = self.framer.next_line() {
            self.transcript.record(HEARD, now, bytes);
        }
    }

    /// Drops all output so far, and the rest of an unfinished line when it comes.
    pub fn forget_earlier_game(&mut self) {
        self.discard(Duration::ZERO);
        self.unfinished_is_stale = !self.framer.unfinished().is_empty();
        self.transcript.clear_tail();
        self.transcript.take_log();
    }

    /// Tells [`Self::late`] that the brain is still running.
    pub fn note_computing(&mut self) {
        self.is_computing = true;
    }

    /// The forfeit for an answer that was not complete within `allowed`, with the likeliest cause.
    pub fn late(&self, extent: &Extent, allowed: &str) -> Failure {
        let awaited = match extent {
            Extent::Lines(0) => "read its input".to_owned(),
            Extent::Lines(1) => "answer".to_owned(),
            Extent::Lines(count) => format!("send {count} lines"),
            Extent::Until(word) => format!("send the line \"{}\"", excerpt(word)),
        };
        let unfinished = String::from_utf8_lossy(self.framer.unfinished());
        let detail = match self.answer.last() {
            _ if *extent == Extent::Lines(0) => String::new(),
            _ if !unfinished.trim().is_empty() => {
                let output = excerpt(&unfinished);
                format!("; its last output, \"{output}\", has no line end")
            }
            Some(line) => {
                let (count, line) = (self.answer.len(), excerpt(line));
                format!("; it sent {count}, of which the last was \"{line}\"")
            }
            None if !self.unsent().is_empty() => "; it did not read all its input".to_owned(),
            None if self.has_answered => String::new(),
            None if self.is_computing => STILL_COMPUTING.to_owned(),
            None => "; it wrote nothing, or did not flush it".to_owned(),
        };
        // No answer is that long, so the brain is not just slow.
        let reason = match unfinished.len() {
            MAX_LINE.. => Reason::Protocol,
            _ => Reason::Time,
        };
        let message = format!("it did not {awaited} within {allowed}{detail}");
        Failure::forfeit(reason, message)
    }

    /// What the organiser should know of its lines.
    pub fn notice(&self) -> Option<String> {
        self.has_cut_a_line.then(|| {
            let limit = size_text(MAX_LINE as u64);
            format!("it wrote a line of over {limit}, and the referee got only that much of it")
        })
    }

    /// The last lines in both directions, including those that were not needed.
    pub fn tail(&mut self, now: Duration) -> String {
        self.discard(now);
        self.transcript.tail(self.framer.unfinished())
    }

    /// Every line since the last call, if the dialogue is being logged.
    pub fn take_log(&mut self) -> Option<String> {
        self.transcript.take_log()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::ZERO;

    fn hearing(output: &[u8]) -> PlainChannel {
        let mut channel = PlainChannel::new(None, false);
        channel.input_buffer().extend(output);
        channel
    }

    fn answer(channel: &mut PlainChannel, extent: Extent) -> Option<String> {
        Some(channel.answer(&extent, NOW).unwrap()?.join("|"))
    }

    #[test]
    fn each_ask_takes_its_own_lines_and_leaves_the_rest() {
        let mut channel = hearing(b"\xef\xbb\xbfa\r\n\n b \ngoal\n go \nc\nd");
        assert_eq!(answer(&mut channel, Extent::Lines(0)).unwrap(), "");
        assert_eq!(answer(&mut channel, Extent::Lines(2)).unwrap(), "a|");
        let until = Extent::Until("go".into());
        assert_eq!(answer(&mut channel, until).unwrap(), " b |goal|go");
        assert_eq!(answer(&mut channel, Extent::Lines(2)), None);
        channel.input_buffer().extend(b"e\n");
        assert_eq!(answer(&mut channel, Extent::Lines(2)).unwrap(), "c|de");
    }

    #[test]
    fn no_character_that_ends_a_line_in_some_language_reaches_the_referee() {
        let ends = "a\x0b\x0c\x1c\x1d\x1e\u{85}\u{2028}\u{2029}\0\x1a\tb\rdone 2 0";
        let mut channel = hearing(&[ends.as_bytes(), b"\xff\n"].concat());
        let lines = answer(&mut channel, Extent::Lines(2)).unwrap();
        assert_eq!(lines, format!("a{}\tb|done 2 0\u{fffd}", " ".repeat(10)));
    }

    #[test]
    fn a_long_line_is_cut_with_a_notice_and_an_endless_answer_forfeits() {
        let mut channel = hearing(&[vec![0xff; 2 * MAX_LINE], b"\n".to_vec()].concat());
        assert!(answer(&mut channel, Extent::Lines(1)).unwrap().len() <= MAX_LINE);
        assert!(channel.notice().unwrap().contains("over 64"));

        let mut channel = hearing(&b"x\n".repeat(MAX_ANSWER_LINES + 1));
        let failure = channel
            .answer(&Extent::Until("go".into()), NOW)
            .unwrap_err();
        assert_eq!(failure.reason(), Some(Reason::Protocol));
    }

    #[test]
    fn an_earlier_games_lines_are_dropped_even_if_they_end_later() {
        let mut channel = hearing(b"old\nhalf");
        channel.forget_earlier_game();
        channel.input_buffer().extend(b" more\nnew\n");
        assert_eq!(answer(&mut channel, Extent::Lines(1)).unwrap(), "new");
    }

    #[test]
    fn input_is_written_in_order_until_too_much_is_unread() {
        let mut channel = PlainChannel::new(Some(LineEnding::Crlf), false);
        channel.queue("a\n\n", NOW).unwrap();
        channel.note_sent(1);
        channel.queue("b\n", NOW).unwrap();
        assert_eq!(channel.unsent(), b"\r\n\r\nb\r\n");
        channel.queue(&"x".repeat(MAX_QUEUED), NOW).unwrap();
        let failure = channel.queue("c\n", NOW).unwrap_err();
        assert!(failure.to_string().contains("unread"), "{failure}");
    }

    #[test]
    fn a_late_answer_is_explained_by_what_came() {
        let until = Extent::Until("go".into());
        for (output, extent, cause) in [
            (
                "",
                Extent::Lines(1),
                "answer within 1s; it wrote nothing, or did not flush",
            ),
            (
                "7",
                Extent::Lines(1),
                "its last output, \"7\", has no line end",
            ),
            (
                "a\n",
                Extent::Lines(2),
                "send 2 lines within 1s; it sent 1,",
            ),
            (
                "GO\n",
                until,
                "line \"go\" within 1s; it sent 1, of which the last was \"GO\"",
            ),
        ] {
            let mut channel = hearing(output.as_bytes());
            assert_eq!(answer(&mut channel, extent.clone()), None);
            let message = channel.late(&extent, "1s").to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
