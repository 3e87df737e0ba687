//! Splits a stream of bytes into lines, in bounded memory.

use crate::limits::MAX_LINE;

/// Lines may end in LF, CR LF or a lone CR. What a line holds beyond [`MAX_LINE`] is dropped.
#[derive(Default)]
pub(crate) struct Framer {
    bytes: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    /// No line ends between `start` and here.
    scanned: usize,
    /// The last line ended in CR, so the LF that may follow belongs to it.
    after_cr: bool,
}

impl Framer {
    /// The buffer to append input to. Call it only after [`Framer::next_line`] has returned `None`.
    pub(crate) fn input_buffer(&mut self) -> &mut Vec<u8> {
        self.bytes.drain(..self.start);
        self.scanned -= self.start;
        self.start = 0;
        if self.scanned == self.bytes.len() && self.scanned > MAX_LINE {
            self.bytes.truncate(MAX_LINE);
            self.scanned = MAX_LINE;
        }
        &mut self.bytes
    }

    pub(crate) fn next_line(&mut self) -> Option<&[u8]> {
        // Text mode on Windows turns a written CR LF into CR CR LF.
        while self.after_cr {
            let byte = *self.bytes.get(self.start)?;
            self.after_cr = byte == b'\r';
            if matches!(byte, b'\r' | b'\n') {
                self.start += 1;
                self.scanned = self.start;
            }
        }
        let unscanned = &self.bytes[self.scanned..];
        let Some(offset) = memchr::memchr2(b'\r', b'\n', unscanned) else {
            self.scanned = self.bytes.len();
            return None;
        };
        let (start, end) = (self.start, self.scanned + offset);
        self.after_cr = self.bytes[end] == b'\r';
        self.start = end + 1;
        self.scanned = self.start;
        Some(&self.bytes[start..end.min(start + MAX_LINE)])
    }

    /// The last line, if it has no line end yet. Valid after [`Framer::next_line`] has returned
    /// `None`.
    pub(crate) fn unfinished(&self) -> &[u8] {
        &self.bytes[self.start..self.scanned]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(stream: &[u8], chunk: usize) -> Vec<Vec<u8>> {
        let mut framer = Framer::default();
        let mut lines = Vec::new();
        for bytes in stream.chunks(chunk) {
            framer.input_buffer().extend_from_slice(bytes);
            while let Some(line) = framer.next_line() {
                lines.push(line.to_vec());
            }
            assert!(framer.bytes.len() <= MAX_LINE + chunk);
        }
        lines
    }

    #[test]
    fn every_line_ending_counts_once_wherever_the_reads_fall() {
        let stream = b"lf\ncrlf\r\n\r\ncr\rtwice\r\r\n\xff\0\n\nopen";
        let expected: [&[u8]; 7] = [b"lf", b"crlf", b"", b"cr", b"twice", b"\xff\0", b""];
        for chunk in 1..=stream.len() {
            assert_eq!(lines(stream, chunk), expected, "in reads of {chunk}");
        }
    }

    #[test]
    fn an_overlong_line_is_cut_and_its_rest_is_dropped() {
        let stream = [
            vec![b'x'; MAX_LINE],
            b"7,7".repeat(MAX_LINE),
            b"\n8,8\n".to_vec(),
        ]
        .concat();
        for chunk in [1000, MAX_LINE, stream.len()] {
            assert_eq!(lines(&stream, chunk), [&[b'x'; MAX_LINE][..], b"8,8"]);
        }
    }
}
