//! The arguments of the commands that run brains on this machine: `book`, `check` and `play`.

use std::sync::Arc;
use std::time::Duration;

use matchfarm_client::error::bad_input;
use matchfarm_client::output;
use matchfarm_client::referee::{self, LoadedGame};
use matchfarm_client::submission::{self, CourseFlags, RunsOn};
use matchfarm_client::tournament_file::review_one_brain;
use matchfarm_core::brains::brain::{Brain, LineEnding, ProtocolKind, Source};
use matchfarm_core::brains::protocols;
use matchfarm_core::input::units::{parse_duration, parse_size};
use matchfarm_core::referee::Conditions;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::game::Game;
use matchfarm_worker::play::Host;

use super::choice;
use super::worker::WorkerFlags;
use crate::Global;

#[derive(clap::Args)]
pub struct BrainFlags {
    /// The game, as in tictactoe, gomoku:size=20 or referee:file=tron.py
    #[arg(long, value_name = "SPEC")]
    game: String,
    /// What the brain speaks [default: gomocup at gomoku, uci at chess, gtp at go; otherwise, and over TCP, native]
    #[arg(long, value_parser = choice::<ProtocolKind>)]
    protocol: Option<ProtocolKind>,
    /// Grace before a loss on time [default: 50ms]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    margin: Option<Duration>,
    /// The allowance for start and handshake [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    startup: Option<Duration>,
    /// The most memory that the brain may use
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// How many cores the brain uses [default: its Threads option, or 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    threads: Option<u32>,
    /// An engine option; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE")]
    options: Vec<String>,
    /// How lines to the brain end [default: lf]
    #[arg(long, value_name = "lf|crlf", value_parser = choice::<LineEnding>)]
    line_ending: Option<LineEnding>,
    #[command(flatten)]
    course: CourseFlags,
    /// How many games will be played at once.
    #[arg(skip = 1usize)]
    pub slots: usize,
}

/// Brains that are ready to run on this machine.
pub struct Admitted {
    pub brains: Vec<Brain>,
    pub host: Arc<Host>,
    /// For each brain, the node count in its commit's message.
    pub benches: Vec<Option<u64>>,
    /// They have already been printed.
    pub warnings: Vec<String>,
}

impl Admitted {
    /// A brain's own `time` goes before a referee program's limits, even if it is the default one.
    pub fn brains_with(&self, time: Option<TimeControl>) -> Vec<Arc<Brain>> {
        let timed = |brain: &Brain| {
            Arc::new(Brain {
                time: brain.time.or(time),
                ..brain.clone()
            })
        };
        self.brains.iter().map(timed).collect()
    }
}

/// The one brain among a command's words.
pub fn only_brain(words: &[String]) -> anyhow::Result<&str> {
    match words {
        [brain] => Ok(brain),
        [] => Err(bad_input("this needs a BRAIN, such as builtin:search")),
        _ => Err(bad_input(format!(
            "this takes one brain; if that is a command, put it in quotes: {:?}",
            submission::without_credentials(&words.join(" "))
        ))),
    }
}

impl BrainFlags {
    pub fn game(&self, worker: &WorkerFlags, global: &Global) -> anyhow::Result<LoadedGame> {
        crate::farm::referees::install(worker, global);
        let of_path = referee::spec_of_path(&self.game);
        referee::load(of_path.as_ref().unwrap_or(&self.game), RunsOn::HERE)
    }

    pub fn conditions(&self, game: &dyn Game, time: TimeControl) -> anyhow::Result<Conditions> {
        if self.startup == Some(Duration::ZERO) {
            return Err(bad_input("--startup must be more than 0"));
        }
        time.doubt(game).into_iter().for_each(output::warn);
        let defaults = Conditions::new(game.spec());
        Ok(Conditions {
            time,
            margin: self.margin.unwrap_or(defaults.margin),
            startup: self.startup.unwrap_or(defaults.startup),
            memory: self.memory,
            ..defaults
        })
    }

    /// Packs the brains, checks that their protocol can express the conditions, and makes a host for
    /// them and the game's referee.
    pub fn admit(
        &self,
        typed: &[String],
        loaded: LoadedGame,
        conditions: &Conditions,
        has_opening: bool,
        worker: &WorkerFlags,
        global: &Global,
    ) -> anyhow::Result<Admitted> {
        let (game, options) = (&*loaded.game, &self.options);
        let (mut all_files, mut warnings, mut brains) = (loaded.files, loaded.warnings, Vec::new());
        let mut benches = Vec::new();
        for typed in typed {
            let mut own = review_one_brain(typed, options)?;
            let (mut brain, files) = self.course.one_brain(typed, game, self.protocol, options)?;
            brain.threads = self.threads.unwrap_or(brain.threads);
            brain.line_ending = self.line_ending.or(brain.line_ending);
            protocols::admit(&brain, game, conditions, has_opening).map_err(bad_input)?;
            own.extend(self.without_effect(&brain, game, conditions));
            for warning in &own {
                output::warn(output::safe_line(warning));
            }
            warnings.extend(own);
            warnings.extend(conditions.time.doubt(game));
            warnings.extend_from_slice(files.warnings());
            all_files.absorb(&files);
            benches.push(files.origins().get(&brain.name).and_then(|it| it.bench));
            brains.push(brain);
        }
        let host = Host::new(worker.host_options(self.slots, global), Arc::new(all_files));
        Ok(Admitted {
            brains,
            benches,
            host: host.map_err(bad_input)?,
            warnings,
        })
    }

    fn without_effect(
        &self,
        brain: &Brain,
        game: &dyn Game,
        conditions: &Conditions,
    ) -> Vec<String> {
        let brains = std::slice::from_ref(brain);
        let mut warnings = protocols::ineffective_settings_of_all(brains, game, conditions);
        if let Source::Builtin(spec) = &brain.source {
            let options = self.options.iter().map(|it| format!("--option {it}"));
            let flags = options.chain(self.protocol.map(|it| format!("--protocol {it}")));
            warnings.extend(flags.map(|flag| {
                format!(
                    "{flag} has no effect on a built-in brain; \
                     \"matchfarm brain {spec}\" runs it as a program"
                )
            }));
        }
        warnings
    }

    /// The command that checks the same brain.
    pub fn check_command(&self, brain: &str) -> String {
        let shown = submission::without_credentials(brain);
        let quoted = |word| shlex::try_quote(word).unwrap_or_default();
        let protocol = self.protocol.map(|it| format!(" --protocol {it}"));
        let protocol = protocol.unwrap_or_default();
        let (game, brain) = (quoted(&self.game), quoted(&shown));
        format!("matchfarm check --game {game}{protocol} {brain}")
    }
}
