//! The file and the brains of a command line, in the order in which they were typed.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

const PLAIN: &str = "operands";
const DESCRIBED: &str = "brain";

#[derive(Debug, Clone)]
pub(super) enum Operand {
    /// A tournament file or a `BRAIN`.
    Plain(String),
    /// The words after one `--brain`.
    Described(Vec<String>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Operands(pub Vec<Operand>);

impl Operand {
    pub(super) fn plain(&self) -> Option<&str> {
        match self {
            Self::Plain(text) => Some(text),
            Self::Described(_) => None,
        }
    }
}

impl Args for Operands {
    fn augment_args(command: Command) -> Command {
        let plain = Arg::new(PLAIN)
            .value_name("FILE.toml|BRAIN")
            .num_args(1..)
            .action(ArgAction::Append)
            // A league may begin with no brains.
            .required_unless_present_any([DESCRIBED, "open", "format"])
            .help(
                "A tournament file, brains, or both. A brain is a command, a source file, an \
                 archive, a folder of brains, git:REF, host:port, host:8001-8016 or builtin:SPEC",
            );
        let described = Arg::new(DESCRIBED)
            .long(DESCRIBED)
            .value_name("KEY=VALUE")
            .num_args(1..)
            .action(ArgAction::Append)
            .help(
                "One brain with settings of its own, up to the next flag, as in \
                 --brain command=./new name=tuned option.Hash=64 time=20+0.2; may be repeated",
            );
        command.args([plain, described])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Operands {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let plain = matches.get_many::<String>(PLAIN).into_iter().flatten();
        let plain = plain.cloned().map(Operand::Plain);
        let mut typed: Vec<(usize, Operand)> = positions(PLAIN).zip(plain).collect();

        let mut word_positions = positions(DESCRIBED);
        let groups = matches.get_occurrences::<String>(DESCRIBED);
        for group in groups.into_iter().flatten() {
            let words: Vec<String> = group.cloned().collect();
            let position = word_positions.by_ref().take(words.len()).last();
            typed.push((position.unwrap_or_default(), Operand::Described(words)));
        }
        typed.sort_by_key(|(position, _)| *position);
        Ok(Self(typed.into_iter().map(|(_, it)| it).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
