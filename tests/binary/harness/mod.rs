//! Runs `matchfarm` in a temporary folder, with a data folder and an environment of its own.
//!
//! ```ignore
//! let lab = Lab::new();
//! let coordinator = lab.coordinator();
//! let worker = lab.worker(&lab.token("worker"), "w1", 2);
//! let document = lab.json("run --game gomoku builtin:random builtin:greedy");
//! lab.run("standings 7").expect_code(2).expect_stderr("no tournament");
//! ```

mod brains;
mod process;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use brains::Gate;
pub use process::{Output, Process};
pub use rustix::process::Signal;

/// The binary under test.
pub const MATCHFARM: &str = env!("CARGO_BIN_EXE_matchfarm");

/// Only a fault takes this long, even on a loaded machine.
pub const DEADLINE: Duration = Duration::from_secs(180);

/// A command's arguments: a list, or a line that is split as a shell would split it.
pub trait Words {
    fn words(&self) -> Vec<OsString>;
}

impl Words for str {
    fn words(&self) -> Vec<OsString> {
        shlex::split(self).expect("balanced quotes").words()
    }
}

impl Words for String {
    fn words(&self) -> Vec<OsString> {
        self.as_str().words()
    }
}

impl<T: AsRef<OsStr>> Words for [T] {
    fn words(&self) -> Vec<OsString> {
        self.iter().map(|word| word.as_ref().to_owned()).collect()
    }
}

impl<T: AsRef<OsStr>, const N: usize> Words for [T; N] {
    fn words(&self) -> Vec<OsString> {
        self.as_slice().words()
    }
}

impl<T: AsRef<OsStr>> Words for Vec<T> {
    fn words(&self) -> Vec<OsString> {
        self.as_slice().words()
    }
}

impl<T: Words + ?Sized> Words for &T {
    fn words(&self) -> Vec<OsString> {
        (**self).words()
    }
}

/// A temporary stand-in for one user's machine. Commands run in its working folder, and all paths
/// here are relative to that.
pub struct Lab {
    root: TempDir,
    binary: PathBuf,
}

impl Lab {
    pub fn new() -> Self {
        Self::with_binary(MATCHFARM.into())
    }

    /// A machine that has another build of `matchfarm`, such as a released one.
    pub fn with_binary(binary: PathBuf) -> Self {
        let root = TempDir::with_prefix("matchfarm-test-").unwrap();
        for folder in ["work", "home", "tmp"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        Self { root, binary }
    }

    /// The data folder, which does not exist until a command makes it.
    pub fn data(&self) -> PathBuf {
        self.root.path().join("data")
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(relative)
    }

    fn path_with_parents(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Writes a file, and creates the folders above it. Use [`Lab::script`] for an executable file.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path_with_parents(relative);
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Writes an executable file. A script must include its own `#!` line.
    pub fn script(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        // A child process writes the file. If this process did, its descriptor could leak into
        // another test's fork, and running the file would then fail with "text file busy".
        let path = self.path_with_parents(relative);
        let mut shell = self.program("/bin/sh");
        shell.args(["-c", r#"cat > "$0" && chmod 755 "$0""#]);
        Process::start(shell.arg(&path), contents)
            .wait()
            .expect_code(0);
        path
    }

    /// Compiles C source text into the program `relative`.
    pub fn compile_c(&self, relative: impl AsRef<Path>, source: &str) -> PathBuf {
        let path = self.path_with_parents(relative);
        let mut compiler = self.program("cc");
        compiler.args(["-pthread", "-x", "c", "-", "-o"]).arg(&path);
        Process::start(&mut compiler, source).wait().expect_code(0);
        path
    }

    /// A command for any program, with this lab's folder and environment. [`Process::start`] runs
    /// it.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let root = self.root.path();
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", search_path())
            .env("HOME", root.join("home"))
            .env("TMPDIR", root.join("tmp"))
            .env("MATCHFARM_WEB", "off")
            .env("MATCHFARM_DATA", self.data())
            .env("MATCHFARM_CACHE", root.join("cache"));
        command
    }

    /// `matchfarm` with these arguments, for a test that must change how it is started.
    pub fn command(&self, args: impl Words) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args.words());
        command
    }

    /// Starts `matchfarm` in the background.
    pub fn spawn(&self, args: impl Words) -> Process {
        Process::start(&mut self.command(args), "")
    }

    /// Runs `matchfarm` to its end, whatever its status.
    pub fn run(&self, args: impl Words) -> Output {
        self.spawn(args).wait()
    }

    pub fn run_with_input(&self, args: impl Words, input: impl AsRef<[u8]>) -> Output {
        Process::start(&mut self.command(args), input).wait()
    }

    /// The standard output of a command that must succeed.
    pub fn ok(&self, args: impl Words) -> String {
        self.run(args).expect_code(0).stdout
    }

    /// Runs a command with `--json`, checks that it succeeds, and returns its document.
    pub fn json(&self, args: impl Words) -> Value {
        let args = [vec!["--json".into()], args.words()].concat();
        self.run(args).expect_code(0).json()
    }

    /// Starts a coordinator on the data folder and a free port, and waits until it serves.
    pub fn coordinator(&self) -> Coordinator<'_> {
        self.coordinator_with("")
    }

    pub fn coordinator_with(&self, flags: impl Words) -> Coordinator<'_> {
        let flags = flags.words();
        let mut process = self.spawn_coordinator("127.0.0.1:0", &flags);
        let address = process.listening_address();
        Coordinator {
            lab: self,
            flags,
            address,
            process,
        }
    }

    fn spawn_coordinator(&self, address: &str, flags: &[OsString]) -> Process {
        let mut command = self.command(["coordinator", "--listen", address]);
        Process::start(command.args(flags), "")
    }

    /// The join URL of a new token.
    pub fn token(&self, role: &str) -> String {
        let url = self.ok(["token", "create", "--role", role]);
        url.trim().to_owned()
    }

    /// Starts a worker, without waiting for it to join.
    pub fn worker(&self, url: &str, name: &str, slots: usize) -> Process {
        self.worker_with(url, name, slots, "")
    }

    pub fn worker_with(&self, url: &str, name: &str, slots: usize, flags: impl Words) -> Process {
        let mut command = self.command(["worker", "--coordinator", url, "--name", name]);
        command.arg(format!("--slots={slots}")).args(flags.words());
        let cache = self.root.path().join(format!("cache-{name}"));
        Process::start(command.env("MATCHFARM_CACHE", cache), "")
    }

    /// Waits until exactly this many workers are online.
    pub fn wait_for_workers(&self, count: usize) {
        wait_until(&format!("{count} workers are online"), || {
            let workers = self.json("workers");
            let online = items(&workers).iter().filter(|w| w["state"] == "online");
            online.count() == count
        });
    }

    /// Waits until the newest tournament exists and has at least this many games.
    pub fn wait_for_games(&self, count: u64) {
        wait_until(&format!("{count} games are played"), || {
            let output = self.run("standings --json");
            output.code == Some(0) && output.json()["games_played"].as_u64() >= Some(count)
        });
    }
}

/// A running coordinator. It dereferences to its [`Process`].
pub struct Coordinator<'a> {
    lab: &'a Lab,
    flags: Vec<OsString>,
    process: Process,
    /// `127.0.0.1:PORT`.
    pub address: String,
}

impl Coordinator<'_> {
    /// Kills it, unless it has ended, and starts it again on the same port.
    pub fn restart(&mut self) {
        self.process.kill();
        // This retries, because another test's connection may have taken the port for a moment.
        wait_until("the coordinator has its port again", || {
            self.process = self.lab.spawn_coordinator(&self.address, &self.flags);
            let process = &mut self.process;
            wait_until("the coordinator serves or ends", || {
                !process.is_running() || process.stderr().contains("listening on ")
            });
            !process.stderr().contains("already in use")
        });
        self.process.listening_address();
    }
}

impl Deref for Coordinator<'_> {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

impl DerefMut for Coordinator<'_> {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.process
    }
}

/// Polls `condition` until it is true, and fails the test after [`DEADLINE`].
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()));
}

/// Like [`wait_until`], for a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        let waited = start.elapsed();
        assert!(waited < DEADLINE, "gave up waiting until {what}");
        std::thread::sleep(
            (waited / 8).clamp(Duration::from_millis(2), Duration::from_millis(200)),
        );
    }
}

/// The items of a JSON list.
#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array()
        .unwrap_or_else(|| panic!("expected a list but got {list}"))
}

/// A file of the repository, such as an example.
pub fn repository_file(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn repository_text(relative: &str) -> String {
    fs::read_to_string(repository_file(relative)).unwrap()
}

/// The `PATH` of a lab. It begins with the folder of the binary under test, so that a brain named
/// `matchfarm` is found and need not be shipped. It ends with /usr/games, where Debian keeps
/// engines.
fn search_path() -> OsString {
    let mut path = Path::new(MATCHFARM).with_file_name("").into_os_string();
    path.push(":");
    path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
    path.push(":/usr/games");
    path
}

/// Where an outside program is. The test fails if it is not installed.
#[track_caller]
pub fn find_program(name: &str) -> PathBuf {
    which::which_in(name, Some(search_path()), "/")
        .unwrap_or_else(|_| panic!("this test needs {name}, which .ci/run installs"))
}

/// Variables with which pip takes packages from the folder that `.ci/install.sh` fills.
pub fn offline_pip() -> [(&'static str, PathBuf); 2] {
    let wheels = find_program("python3").with_file_name("../wheels");
    [("PIP_NO_INDEX", "1".into()), ("PIP_FIND_LINKS", wheels)]
}
