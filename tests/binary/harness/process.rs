//! A child process whose output is kept, and which does not outlive its test.

use std::fmt;
use std::fs::{self, File};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::{wait_for, wait_until};

/// It is killed when dropped. If that is because its test is failing, its output is printed.
pub struct Process {
    child: Child,
    command: String,
    /// The folder for its standard streams. They are files, so the process never blocks on them.
    streams: TempDir,
}

impl Process {
    pub fn start(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let streams = TempDir::with_prefix("matchfarm-streams-").unwrap();
        let path = |name| streams.path().join(name);
        fs::write(path("stdin"), input).unwrap();
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let text = words.join(" ");
        let child = command
            .stdin(File::open(path("stdin")).unwrap())
            .stdout(File::create(path("stdout")).unwrap())
            .stderr(File::create(path("stderr")).unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {text}: {error}"));
        Self {
            child,
            command: text,
            streams,
        }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// `Signal::INT` is Ctrl-C; `Signal::STOP` suspends the process until `Signal::CONT`.
    #[track_caller]
    pub fn signal(&mut self, signal: Signal) {
        // Once the process has been reaped, its ID may belong to another.
        assert!(self.is_running(), "it ended before {signal:?} was sent");
        kill_process(self.pid(), signal).unwrap();
    }

    /// Ends it with SIGKILL, unless it has ended, and waits for that.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    fn stream(&self, name: &str) -> String {
        let bytes = fs::read(self.streams.path().join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// What it has written to standard output so far.
    pub fn stdout(&self) -> String {
        self.stream("stdout")
    }

    /// What it has written to standard error so far.
    pub fn stderr(&self) -> String {
        self.stream("stderr")
    }

    /// Waits for a whole line of standard error that contains `text`, and returns the rest of that
    /// line.
    #[track_caller]
    pub fn wait_for_stderr(&mut self, text: &str) -> String {
        let rest = wait_for(&format!("{text:?} is printed"), || {
            let ended = !self.is_running();
            let stderr = self.stderr();
            let line = stderr
                .split_once(text)
                .and_then(|(_, on)| on.split_once('\n'));
            (ended || line.is_some()).then(|| line.map(|(rest, _)| rest.to_owned()))
        });
        rest.unwrap_or_else(|| panic!("it ended without printing {text:?}"))
    }

    /// The `ADDR` of its line `listening on ADDR`, once that is printed.
    #[track_caller]
    pub fn listening_address(&mut self) -> String {
        let rest = self.wait_for_stderr("listening on ");
        let address = rest.split_whitespace().next().unwrap_or_default();
        address.trim_end_matches([',', ';', '.']).to_owned()
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn wait(&mut self) -> Output {
        wait_until(&format!("`{}` ends", self.command), || !self.is_running());
        self.output()
    }

    fn output(&mut self) -> Output {
        let status = self.child.try_wait().ok().flatten();
        Output {
            command: self.command.clone(),
            code: status.and_then(|status| status.code()),
            stdout: self.stream("stdout"),
            stderr: self.stderr(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.output());
        }
        self.kill();
    }
}

/// The exit status and output of a process. Its `Display` is meant for the messages of failed
/// assertions.
#[derive(Debug, Clone)]
pub struct Output {
    command: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn expect_stdout(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no {part:?} in stdout: {self}");
        self
    }

    #[track_caller]
    pub fn expect_stderr(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no {part:?} in stderr: {self}");
        self
    }

    /// Standard output as one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// Standard output as a JSON document on each line.
    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|e| panic!("{e}: {self}"));
        self.stdout.lines().map(parse).collect()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8000;
        writeln!(f, "`{}` (exit status {:?})", self.command, self.code)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN))..];
            writeln!(f, "--- {name}\n{}", tail.trim_end())?;
        }
        Ok(())
    }
}
