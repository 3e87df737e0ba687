//! Failing output streams. A closed pipe is not an error, but a full disk is.

use std::fs::File;
use std::io;
use std::process::Stdio;

use super::{QUICK, check_all, commands, used_farm};
use crate::harness::{Lab, MATCHFARM, Process, wait_until};

/// Commands that print to standard output and can be repeated. `FRESH` stands for a new path each
/// time.
const PRINTING: &[&str] = &[
    "--help",
    "--version",
    "help run",
    "run --help",
    "completions bash",
    "man",
    "status",
    "standings 1",
    "standings 1 --json",
    "show 1",
    "show 1 --json",
    "show 1 --toml",
    "watch 1",
    "tables 1",
    "games 1",
    "games 1 --csv",
    "games 1 --json",
    "incidents 1",
    "grades 1",
    "feedback 1 --out FRESH",
    "ratings",
    "audit 1",
    "workers",
    "replay 1",
    "rerun 1",
    "export 1",
    "import games.jsonl",
    "rate games.jsonl",
    "sprt --pairs 1,2,3,4,5",
    "judge moves.jsonl",
    "rules",
    "perft chess 1",
    "check --game tictactoe builtin:random",
    "check --game tictactoe builtin:random --json",
    "book --game tictactoe --plies 2 --count 1 --out FRESH builtin:random",
    "play --game tictactoe builtin:random",
    "brain random",
    "token create --role viewer",
    "token list",
    "token revoke 1",
    "backup FRESH",
    "restore copy --data FRESH",
    "remove 1 --dry-run",
    "overrule 1 draw",
    "amend 1 --priority 2",
    "resume 1",
    "run --game tictactoe --seed 1 builtin:random builtin:greedy --dry-run",
    "fastchess -version",
    "cutechess-cli -help",
    QUICK,
];

/// These commands cannot be repeated, so they are not run. They print through the same functions as
/// `overrule` and `resume`.
const ONCE_ONLY: [&str; 6] = ["extend", "pause", "stop", "withdraw", "replace", "void"];
/// These need an engine with options, so they are not run either. They print through `run`'s functions.
const TUNING: [&str; 2] = ["tune", "verify"];
/// These need a league. They print through the same functions as `overrule` and `run`.
const LEAGUES: [&str; 2] = ["enter", "final"];
/// This prints nothing without entrants. It prints through `games`'s functions.
const ENTRANTS: [&str; 1] = ["uploads"];
/// This needs a coordinator, and runs until it is stopped. It prints through `check`'s functions.
const DIALLING: [&str; 1] = ["connect"];
/// These write only to standard error.
const SERVICES: [&str; 3] = ["coordinator", "worker", "bridge"];

fn closed() -> Stdio {
    io::pipe().unwrap().1.into()
}

fn full() -> Stdio {
    File::create("/dev/full").unwrap().into()
}

/// Runs a command with these output streams. Returns its exit status, and its standard error if
/// that is piped.
fn run(lab: &Lab, line: &str, stdout: Stdio, stderr: Stdio) -> (Option<i32>, String) {
    let scratch = tempfile::tempdir_in(lab.path("")).unwrap();
    let fresh = scratch.path().join("fresh");
    let input = File::open(lab.write("input", "hello\n")).unwrap();
    let mut command = lab.command(line.replace("FRESH", fresh.to_str().unwrap()));
    let output = command.stdin(input).stdout(stdout).stderr(stderr).output();
    let output = output.unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into();
    (output.status.code(), stderr)
}

fn check_printing(streams: fn() -> [Stdio; 2], is_right: fn(Option<i32>, &str) -> bool) {
    let lab = used_farm();
    lab.ok("backup copy");
    check_all(PRINTING, |line| {
        let [stdout, stderr] = streams();
        let (code, stderr) = run(&lab, line, stdout, stderr);
        (!is_right(code, &stderr)).then(|| format!("`{line}`: {code:?}, {stderr}"))
    });
    // The last command was `QUICK`. Its tournament must have finished although its output failed.
    let newest = lab.json("standings");
    assert_eq!(newest["name"], "tictactoe");
    assert_eq!(newest["state"], "finished");
    assert_eq!(newest["games_played"], 2);
}

#[test]
fn these_tests_cover_every_command() {
    check_all(commands(&Lab::new()), |command| {
        let mut lines = PRINTING
            .iter()
            .chain(&ONCE_ONLY)
            .chain(&TUNING)
            .chain(&LEAGUES)
            .chain(&ENTRANTS)
            .chain(&DIALLING)
            .chain(&SERVICES);
        let is_there = lines.any(|line| format!("{line} ").starts_with(&format!("{command} ")));
        (!is_there).then_some(command)
    });
}

#[test]
fn a_closed_standard_output_is_no_error() {
    check_printing(
        || [closed(), Stdio::piped()],
        |code, stderr| code == Some(0) && !stderr.contains("error"),
    );
}

#[test]
fn closing_both_output_streams_is_no_error() {
    check_printing(|| [closed(), closed()], |code, _| code == Some(0));
}

#[test]
fn a_full_disk_is_an_error() {
    check_printing(
        || [full(), Stdio::piped()],
        |code, stderr| code == Some(1) && stderr.contains("No space left"),
    );
    let (_, stderr) = run(&Lab::new(), "rules", full(), Stdio::piped());
    assert!(stderr.contains("cannot write to standard output"));
}

#[test]
fn a_mistake_exits_2_even_with_closed_streams() {
    let lab = Lab::new();
    for line in ["", "frobnicate", "standings 99", "--log-format json x"] {
        assert_eq!(run(&lab, line, closed(), closed()).0, Some(2), "{line}");
    }
}

#[test]
fn a_farm_plays_on_when_its_logs_cannot_be_written() {
    let lab = Lab::new();
    let _services = ["coordinator --listen 127.0.0.1:0", "worker --slots 1"].map(|service| {
        let mut shell = lab.program("/bin/sh");
        let line = format!("exec \"$0\" {service} >/dev/full 2>&1");
        Process::start(shell.args(["-c", &line, MATCHFARM]), "")
    });
    wait_until("the coordinator takes a tournament", || {
        lab.run(format!("{QUICK} --detach")).code == Some(0)
    });
    assert_eq!(lab.json("watch")["games_played"], 2);
}
