//! Brains as processes: how they start, misbehave and end, and what they may access.
//!
//! `programs/` has the sources of the brains that these tests compile.

mod clock;
mod cores;
mod faults;
mod gomocup;
mod graphics;
mod languages;
mod limits;
mod own_processes;
mod process_trees;
mod runtimes;
mod sandbox;
mod starting;

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::thread::{CpuSet, sched_setaffinity};
use serde_json::Value;
use walkdir::WalkDir;

use crate::harness::{Lab, MATCHFARM, Process, items, wait_for};

/// A `run` with time limits that even a loaded machine stays within, for tests that are not about
/// time.
const RUN: &str = "run --game tictactoe --time 60s/move --startup 60s";

/// A shell script for a native brain that plays its first legal move. Between two of them, the
/// first side wins at the 7th ply.
///
/// It runs the shell code `at_start` once, and `at_move` before each answer. That code can read the
/// counters `$games` and `$moves`.
fn script(at_start: &str, at_move: &str) -> String {
    format!(
        r#"#!/bin/sh
games=0
{at_start}
while read -r word rest; do
  case $word in
    hello | game | board | player) echo "$word ok" ;;
    com) echo "com ok legal result" ;;
    name) echo "name bot" ;;
    new) games=$((games + 1)) moves=0 ;;
    legal) legal=$rest choice=${{rest%% *}} ;;
    move)
      moves=$((moves + 1))
      {at_move}
      echo "move $choice" ;;
    result) ${{at_result:-:}} ;;
    quit) exit ;;
  esac
done
"#
    )
}

/// Shell code that creates the file `waiting`, and then waits until the test creates `go` beside
/// it.
const PAUSE: &str = ": > waiting; until [ -e go ]; do sleep 0.02; done";

/// Waits for a brain to reach [`PAUSE`], and returns its working folder.
fn paused_brain(lab: &Lab) -> PathBuf {
    let root = lab.data().parent().unwrap().to_owned();
    wait_for("a brain waits", || {
        let mut entries = WalkDir::new(&root).into_iter().flatten();
        let mark = entries.find(|entry| entry.file_name() == "waiting")?;
        mark.path().parent().map(Path::to_owned)
    })
}

#[derive(Clone, Copy, Debug)]
enum User {
    Present,
    /// `nobody` if the tests run as root, and otherwise the same as `Present`.
    Unprivileged,
}

/// A shell that runs `line` as `user`, with `matchfarm` as its `$0`. The lab's files are handed to
/// that user.
fn shell_as(lab: &Lab, user: User, line: &str) -> Command {
    const NOBODY: u32 = 65534;
    let mut shell = lab.program("/bin/sh");
    let mut binary = PathBuf::from(MATCHFARM);
    if matches!(user, User::Unprivileged) && rustix::process::geteuid().is_root() {
        // That user may be unable to read the build folder, so the binary is linked or copied into
        // the lab.
        binary = lab.path("matchfarm");
        for entry in WalkDir::new(lab.data().parent().unwrap())
            .into_iter()
            .flatten()
        {
            if entry.path() != binary {
                std::os::unix::fs::lchown(entry.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        if !binary.exists() && fs::hard_link(MATCHFARM, &binary).is_err() {
            lab.script(&binary, fs::read(MATCHFARM).unwrap());
        }
        shell.uid(NOBODY).gid(NOBODY);
    }
    shell.args(["-c", line]).arg(binary);
    shell
}

/// Compiles `programs/actor.c` as `name`. The comment at its top lists its arguments.
fn actor(lab: &Lab, name: &str) -> PathBuf {
    lab.compile_c(name, include_str!("programs/actor.c"))
}

fn games(lab: &Lab) -> Vec<Value> {
    let output = lab.run("export --format jsonl").expect_code(0);
    output.json_lines()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key]
        .as_str()
        .unwrap_or_else(|| panic!("no {key} in {value}"))
}

fn reasons(lab: &Lab) -> Vec<String> {
    let games = games(lab);
    games
        .iter()
        .map(|it| text(it, "reason").to_owned())
        .collect()
}

fn incidents(lab: &Lab) -> Vec<Value> {
    items(&lab.json("incidents")).to_vec()
}

#[track_caller]
fn expect_no_forfeit(lab: &Lab, games: usize) {
    assert_eq!(reasons(lab), vec!["rules"; games], "{:#?}", incidents(lab));
}

/// Checks that the newest tournament has exactly one forfeit, whose message contains `cause`, and
/// returns it.
#[track_caller]
fn expect_forfeit(lab: &Lab, reason: &str, cause: &str) -> Value {
    let [incident] = <[Value; 1]>::try_from(incidents(lab)).unwrap();
    assert_eq!(text(&incident, "reason"), reason, "{incident:#}");
    assert!(text(&incident, "message").contains(cause), "{incident:#}");
    incident
}

/// The `/proc` folders of this lab's brains and supervisors, found by their working folders.
fn brain_processes(lab: &Lab) -> Vec<PathBuf> {
    let root = lab.data().parent().unwrap().canonicalize().unwrap();
    let is_brain = |process: &PathBuf| {
        let folder = fs::read_link(process.join("cwd")).unwrap_or_default();
        folder.starts_with(&root) && folder.iter().any(|part| part == "scratch")
    };
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes.map(|it| it.path()).filter(is_brain).collect()
}

/// Those of [`brain_processes`] that have this name.
fn processes_named(lab: &Lab, name: &str) -> Vec<PathBuf> {
    let mut processes = brain_processes(lab);
    processes.retain(|process| status(process, "Name") == name);
    processes
}

/// A field of a process's or thread's `status` file. It is empty if the process has ended.
fn status(process: &Path, key: &str) -> String {
    let status = fs::read_to_string(process.join("status")).unwrap_or_default();
    let mut fields = status.lines().filter_map(|line| line.split_once(':'));
    let field = fields.find(|(name, _)| *name == key);
    field.map_or("", |(_, value)| value.trim()).to_owned()
}

fn pid_of(process: &Path) -> rustix::process::Pid {
    let number = process.file_name().unwrap().to_str().unwrap();
    rustix::process::Pid::from_raw(number.parse().unwrap()).unwrap()
}

/// Like [`shell_as`], but as root in a new mount namespace.
fn shell_with_own_mounts(lab: &Lab, line: &str) -> Command {
    let mut shell = lab.program("unshare");
    shell.args(["--mount", "/bin/sh", "-c", line, MATCHFARM]);
    shell
}

/// Starts a command pinned to one core. It gets its own session, so that the kernel shares the core
/// evenly among such commands.
fn start_on(core: usize, mut command: Command) -> Process {
    let mut cores = CpuSet::new();
    cores.set(core);
    let pin = move || {
        rustix::process::setsid()?;
        Ok(sched_setaffinity(None, &cores)?)
    };
    // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
    Process::start(unsafe { command.pre_exec(pin) }, "")
}
