//! Follows every guide in `docs/guides/` with the real binary, and checks the output that it shows.
//!
//! A guide's code blocks are followed in order. No other kind of block is allowed, so a guide
//! cannot show a command that is never run.
//!
//! | A guide has | The test |
//! | --- | --- |
//! | A block marked `toml file=cup.toml` | Saves it as that file, on the machine of the plain `$` prompt. Any language may have `file=`. |
//! | A block marked `console` | Runs each `$ COMMAND` with `sh`, and compares its output with the lines below it. |
//! | A block marked `console needs=stockfish` | Runs it only in the ignored test. Later blocks must not depend on it. |
//! | `…` in the output | Accepts any text there, or any lines if `…` is the whole line. |
//! | A prompt such as `lab01$` | Gives that machine its own folders, and names its worker after it. |
//! | `scp FILE lab01:` | Copies the file to that machine's working folder. |
//! | A command that ends in ` &` | Waits for the output shown, and leaves it running until the guide ends. |
//! | An argument such as `0.0.0.0:7700` | Replaces it with a free port on loopback. |
//! | `echo $?` | Lets the command before it fail. Every other command must succeed. |

use std::collections::BTreeMap;
use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use super::lab_with_examples;
use super::markdown::{code_blocks, pages_in};
use super::transcript::{Step, output_matches, steps};
use crate::harness::{Lab, Process, find_program, offline_pip, repository_text, wait_for};

/// What to do with a block that needs a program which not every machine has.
#[derive(Clone, Copy, PartialEq)]
enum OutsidePrograms {
    Skip,
    Run,
}

/// The machines of one reader, part of the way through a guide.
#[derive(Default)]
struct Reader {
    /// This comes first, so that the processes end before their folders are removed.
    background: Vec<Process>,
    machines: BTreeMap<String, Lab>,
    last_status: i32,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Reader {
    fn machine(&mut self, name: &str) -> &Lab {
        let machine = self.machines.entry(name.to_owned());
        machine.or_insert_with(lab_with_examples)
    }

    fn follow(&mut self, step: &Step, may_fail: bool) -> Result<(), String> {
        let mut words: Vec<&str> = step.command.split(' ').collect();
        let mut shown = step.shown.clone();
        for word in &mut words {
            if word.parse::<SocketAddr>().is_ok() {
                shown = shown.replace(*word, "127.0.0.1:…");
                *word = "127.0.0.1:0";
            }
        }
        let (printed, is_as_shown) = match words[..] {
            ["scp", file, target] if target.ends_with(':') => {
                let from = self.machine(&step.machine).path(file);
                let to = self.machine(target.trim_end_matches(':')).path(file);
                fs::copy(from, to).map_err(|error| format!("`{}`: {error}", step.command))?;
                return Ok(());
            }
            [ref command @ .., "&"] => {
                self.run_in_background(&step.machine, &command.join(" "), &shown)
            }
            _ => {
                let output = self.start(&step.machine, &words.join(" ")).wait();
                self.last_status = output.code.ok_or_else(|| output.to_string())?;
                if self.last_status != 0 && !may_fail {
                    return Err(format!("a command failed: {output}"));
                }
                let is_as_shown = output_matches(&shown, &output.stderr);
                (output.stderr, is_as_shown)
            }
        };
        let command = &step.command;
        is_as_shown
            .then_some(())
            .ok_or_else(|| format!("`{command}` printed\n{printed}\nbut the guide shows\n{shown}"))
    }

    /// Both output streams go to standard error, so that they mix as they do on a terminal.
    fn start(&mut self, machine: &str, command: &str) -> Process {
        let script = format!("exec >&2; (exit {}); {command}", self.last_status);
        let mut shell = self.machine(machine).program("sh");
        shell.env("MATCHFARM_WORKER_NAME", machine);
        shell.envs(self.variables.iter().cloned());
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "reader");
            shell.env(format!("GIT_{role}_EMAIL"), "reader@localhost");
        }
        Process::start(shell.args(["-c", &script]), "")
    }

    /// Returns the output so far, and whether the command printed `shown` and is still running.
    fn run_in_background(&mut self, machine: &str, command: &str, shown: &str) -> (String, bool) {
        let mut process = self.start(machine, &format!("exec {command}"));
        let shown_and_more = format!("{shown}…");
        let outcome = wait_for(&format!("`{command}` prints\n{shown}"), || {
            let (is_running, printed) = (process.is_running(), process.stderr());
            let is_done = !is_running || output_matches(&shown_and_more, &printed);
            is_done.then_some((printed, is_running))
        });
        self.background.push(process);
        outcome
    }
}

/// Stops at the first difference between the guide and the program.
fn follow_guide(guide: &str, outside: OutsidePrograms) -> Result<(), String> {
    let mut reader = Reader::default();
    let mut commands_run = 0;
    for block in code_blocks(guide) {
        let (language, marker) = block.info.split_once(' ').unwrap_or((&block.info, ""));
        match (language, marker.split_once('=')) {
            (_, Some(("file", file))) => {
                reader.machine("").write(file, &block.text);
                continue;
            }
            ("console", Some(("needs", _))) if outside == OutsidePrograms::Skip => continue,
            ("console", Some(("needs", "python3"))) => reader.variables = offline_pip().into(),
            ("console", Some(("needs", program))) => drop(find_program(program)),
            ("console", None) => {}
            _ => return Err(format!("a block marked {:?} is not tested", block.info)),
        }
        let steps = steps(&block.text)?;
        for (index, step) in steps.iter().enumerate() {
            let next = steps.get(index + 1);
            reader.follow(step, next.is_some_and(|next| next.command == "echo $?"))?;
            commands_run += 1;
        }
    }
    (commands_run > 0)
        .then_some(())
        .ok_or_else(|| "it has no command to run".to_owned())
}

fn follow_guides(outside: OutsidePrograms, is_wanted: impl Fn(&str) -> bool) {
    let mut guides = pages_in("docs/guides");
    guides.retain(|path| is_wanted(&repository_text(path)));
    assert!(!guides.is_empty());
    let failures = guides.iter().filter_map(|path| {
        let failure = follow_guide(&repository_text(path), outside).err()?;
        Some(format!("{path}: {failure}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_guide_shows_what_its_commands_print() {
    follow_guides(OutsidePrograms::Skip, |_| true);
}

#[test]
#[ignore = "needs the programs that the guides' blocks name, such as Stockfish 15.1"]
fn guides_that_use_outside_programs_show_what_those_print() {
    follow_guides(OutsidePrograms::Run, |guide| {
        let blocks = code_blocks(guide);
        blocks.iter().any(|block| block.info.contains("needs="))
    });
}

#[test]
fn a_guide_that_has_gone_stale_is_caught() {
    let guide = "
```toml file=cup.toml
game = 'tictactoe'
brain = ['builtin:random', 'builtin:greedy']
```
```console
$ matchfarm run cup.toml --seed 1 --dry-run
cup, with seed 1: 2 brains play 2 games of tictactoe, …
…
This was a dry run: nothing was stored.
$ matchfarm standings 7
error: …
$ echo $?
2
```";
    assert_eq!(follow_guide(guide, OutsidePrograms::Skip), Ok(()));
    for (right, wrong, complaint) in [
        ("2 games", "3 games", "but the guide shows"),
        ("'tictactoe'", "'reversi'", "but the guide shows"),
        ("…\nThis", "This", "but the guide shows"),
        ("--dry-run", "--rehearse", "a command failed"),
        ("$ echo $?\n2\n", "", "a command failed"),
        ("$?\n2", "$?\n1", "but the guide shows"),
        ("--dry-run", "--rehearse &", "but the guide shows"),
        ("$ matchfarm run", "matchfarm run", "has no prompt"),
        ("```console", "```sh", "is not tested"),
        ("```console", "```console needs=gnugo", "no command to run"),
    ] {
        let stale = guide.replace(right, wrong);
        let failure = follow_guide(&stale, OutsidePrograms::Skip).expect_err(&stale);
        assert!(failure.contains(complaint), "{stale}\n{failure}");
    }
}
