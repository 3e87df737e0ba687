//! What an entrant may upload, and how much of it is kept.

use std::collections::HashSet;

use matchfarm_core::brains::brain::{Brain, Program, ShippedFile, Source, is_inner_path};
use matchfarm_core::coursework::is_wheel;
use matchfarm_core::input::units::size_text;
use matchfarm_core::limits::{MAX_ENTRY, MAX_ENTRY_FILES};
use matchfarm_core::rules::games;
use matchfarm_proto::{EntryState, v1};

use crate::admission::stored_referee;
use crate::error::{Error, Result, ensure};
use crate::store::Store;

/// How many of an entrant's uploads may wait for a check. A further one displaces the oldest.
pub(crate) const MOST_PENDING: usize = 3;
/// How many of an entrant's newest uploads stay on record, besides those that tournaments would
/// use.
pub(crate) const MOST_LISTED: usize = 20;
/// An entrant may upload for a new game only while it has brains for fewer games than this, and
/// they total less than `QUOTA` bytes.
const MOST_GAMES: usize = 32;
const QUOTA: u64 = 4 * MAX_ENTRY;
/// The most bytes in a command and a build together, which is as much as a `brain.toml` can hold.
const LONGEST_RECIPE: usize = 16 << 10;
const LONGEST_CAUSE: usize = 1000;

/// Keeps only the settings that an entrant may choose, and refuses an upload that sets others.
pub(crate) fn confine(offered: Brain, name: &str) -> Result<Brain> {
    for (is_set, key) in [
        (!offered.options.is_empty(), "options"),
        (offered.time.is_some(), "time"),
        (offered.threads > 1, "threads"),
        (!offered.requires.is_empty(), "requires"),
    ] {
        ensure(!is_set, || format!("only the organiser may set {key}"))?;
    }
    let source = match offered.source {
        Source::Program(program) => Source::Program(confine_program(program)?),
        Source::Broken(cause) => Source::Broken(cause.chars().take(LONGEST_CAUSE).collect()),
        Source::Builtin(_) | Source::Remote(_) => {
            return Err(Error::invalid(
                "an entry is an uploaded program, not an address or a built-in brain",
            ));
        }
    };
    Ok(Brain {
        protocol: offered.protocol,
        restart: offered.restart,
        line_ending: offered.line_ending,
        ..Brain::new(name, source)
    })
}

fn confine_program(program: Program) -> Result<Program> {
    let Program { command, files, .. } = &program;
    ensure(program.env.is_empty(), || "only the organiser may set env")?;
    let has_wheels = files.iter().any(|file| is_wheel(&file.path));
    ensure(!has_wheels, || "only the organiser may give packages")?;
    let listens = command.iter().any(|word| word.contains("{port}"));
    let why = "an entry may not listen on a {port}; it talks on its standard input and output";
    ensure(!listens, || why)?;
    if let Some(first) = command.first() {
        let is_installed = |folder| first.strip_prefix(folder).is_some_and(is_inner_path);
        let is_allowed = is_inner_path(first.trim_start_matches("./"))
            || ["/bin/", "/usr/"].into_iter().any(is_installed);
        ensure(is_allowed, || format!("{first:.100} is outside the upload"))?;
    }
    let recipe = command.iter().chain(&program.build);
    let texts = recipe.chain(&program.platform);
    let length: usize = texts.map(|text| text.len() + 1).sum();
    ensure(length <= LONGEST_RECIPE, || {
        format!("the command and the build are past {LONGEST_RECIPE} bytes")
    })?;
    ensure((1..=MAX_ENTRY_FILES).contains(&files.len()), || {
        format!("an entry has from 1 to {MAX_ENTRY_FILES} files")
    })?;
    let size = (files.iter()).fold(0u64, |sum, file| sum.saturating_add(file.size));
    ensure(size <= MAX_ENTRY, || {
        format!("an entry's files may come to {}", size_text(MAX_ENTRY))
    })?;
    Ok(Program {
        untrusted: true,
        ..program
    })
}

/// Holds the files that an entry was made from to the limits of an entry.
pub(crate) fn check_originals(files: &[ShippedFile]) -> Result<()> {
    let size = (files.iter()).fold(0u64, |sum, file| sum.saturating_add(file.size));
    ensure(files.len() <= MAX_ENTRY_FILES && size <= MAX_ENTRY, || {
        format!(
            "an upload has at most {MAX_ENTRY_FILES} files, of {} in all",
            size_text(MAX_ENTRY)
        )
    })
}

/// Refuses a stored referee unless an admin has chosen it with these seats and options. A check runs
/// the referee, and this process also knows referees that were only previewed or imported.
pub(crate) fn check_game(store: &Store, spec: &str) -> Result<()> {
    let game = games::parse(spec).map_err(Error::invalid)?;
    // Some of OpenSpiel's games read a file that a parameter names, with the referee's rights.
    let mut options = game.referee().into_iter().flat_map(|it| &it.options);
    let names_path = options.any(|(_, value)| value.contains('/'));
    let needs_admin = names_path || stored_referee(&*game).is_some();
    ensure(!needs_admin || store.has_offered(spec)?, || {
        format!(
            "no tournament of this farm plays {spec}; a referee's game takes uploads once the \
             organiser has run one with the same seats and options"
        )
    })
}

/// Checks that an entrant with the `earlier` uploads may upload for `game`. A new version for a
/// game that it already has is always accepted.
pub(crate) fn check_quota(earlier: &[v1::Entry], game: &str) -> Result<()> {
    let kept = || {
        (earlier.iter()).filter(|entry| entry.current || entry.state() == Some(EntryState::Waiting))
    };
    let games: HashSet<&str> = kept().map(|entry| &*entry.game).collect();
    let size: u64 = kept().map(|entry| entry.size).sum();
    let has_room = games.len() < MOST_GAMES && size < QUOTA;
    ensure(has_room || games.contains(game), || {
        format!(
            "an entrant may keep brains for {MOST_GAMES} games, of {} in all, and yours for {} \
             games come to {}",
            size_text(QUOTA),
            games.len(),
            size_text(size)
        )
    })
}

#[cfg(test)]
mod tests {
    use matchfarm_core::brains::brain::ShippedFile;

    use super::*;

    fn program(change: impl FnOnce(&mut Program)) -> Brain {
        let file = ShippedFile {
            path: "bot".into(),
            digest: "0".repeat(64),
            size: 10,
            executable: true,
        };
        let mut program = Program {
            command: vec!["./bot".into()],
            files: vec![file],
            ..Program::default()
        };
        change(&mut program);
        Brain::new("chosen", Source::Program(program))
    }

    fn running(command: &str) -> Brain {
        program(|it| it.command = command.split(' ').map(Into::into).collect())
    }

    #[test]
    fn an_entry_gets_its_tokens_name_and_is_never_trusted() {
        for command in ["./bot", "python3 bot", "/usr/bin/env sh bot", "bin/bot"] {
            let brain = confine(running(command), "ann").unwrap();
            assert_eq!(brain.name, "ann");
            assert!(matches!(brain.source, Source::Program(it) if it.untrusted));
        }
    }

    #[test]
    fn an_entry_that_asks_for_more_is_refused() {
        let plain = || running("./bot");
        let many = |it: &mut Program| it.files = vec![it.files[0].clone(); MAX_ENTRY_FILES + 1];
        for (brain, complaint) in [
            (
                Brain {
                    threads: 2,
                    ..plain()
                },
                "threads",
            ),
            (
                Brain {
                    time: "60+1".parse().ok(),
                    ..plain()
                },
                "time",
            ),
            (
                Brain {
                    requires: vec!["gpu".into()],
                    ..plain()
                },
                "requires",
            ),
            (
                Brain {
                    options: vec![("Hash".into(), "9".into())],
                    ..plain()
                },
                "options",
            ),
            (
                Brain::new("a", Source::Builtin("search".into())),
                "built-in",
            ),
            (
                program(|it| it.env = [("A".into(), "1".into())].into()),
                "env",
            ),
            (program(|it| it.files[0].size = MAX_ENTRY + 1), "64"),
            (program(many), "1000 files"),
            (
                program(|it| it.build = Some("x".repeat(LONGEST_RECIPE))),
                "past",
            ),
            (running("./bot --port={port}"), "listen"),
            (running("../bot"), "outside"),
            (running("./a/../../bot"), "outside"),
            (running("/srv/solution"), "outside"),
            (running("/usr/../srv/solution"), "outside"),
        ] {
            let error = confine(brain, "ann").unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }

    #[test]
    fn the_quota_stops_new_games_but_never_a_new_version() {
        let entries = |count: usize, size| -> Vec<v1::Entry> {
            let entry = |number| v1::Entry {
                game: format!("game {number}"),
                size,
                current: true,
                ..v1::Entry::default()
            };
            (0..count).map(entry).collect()
        };
        assert!(check_quota(&entries(3, MAX_ENTRY), "go").is_ok());
        for full in [entries(4, MAX_ENTRY), entries(MOST_GAMES, 1)] {
            assert!(check_quota(&full, "go").is_err());
            assert!(check_quota(&full, "game 0").is_ok());
        }
    }
}
