//! Converting tournaments, their conditions, their brains and the Elo difference between two.

use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, Program, Remote, ShippedFile, Source};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::referee::{Conditions, DrawRule, ResignRule};
use matchfarm_core::rules::games::stored;
use matchfarm_core::tournament::ratings::Samples;
use matchfarm_core::tournament::ratings::gap::Gap;
use matchfarm_core::tournament::{Entrants, Openings, Tournament};

use super::{ConvertError, choice, micros, required};
use crate::v1;

fn time_control(text: String) -> Result<TimeControl, ConvertError> {
    TimeControl::try_from(text).map_err(|error| ConvertError(error.to_string()))
}

fn setting((name, value): (String, String)) -> v1::Setting {
    v1::Setting { name, value }
}

fn pair(setting: v1::Setting) -> (String, String) {
    (setting.name, setting.value)
}

impl From<&Tournament> for v1::Tournament {
    fn from(tournament: &Tournament) -> Self {
        use v1::tournament::Openings::{BookDigest, RandomPlies};
        Self {
            name: tournament.name.clone(),
            format: tournament.format.clone(),
            games: tournament.games,
            alternate: tournament.alternate,
            rated: tournament.rated,
            ladder: tournament.ladder.clone(),
            seed: tournament.seed,
            priority: tournament.priority,
            openings: match &tournament.openings {
                Openings::None => None,
                Openings::Random { plies } => Some(RandomPlies(*plies)),
                Openings::Book { digest } => Some(BookDigest(digest.clone())),
            },
            conditions: Some((&tournament.conditions).into()),
            brains: tournament.brains.iter().map(Into::into).collect(),
            entrants: tournament.entrants.clone().map(Into::into),
            extras: None,
            rules: stored::text_for(&tournament.conditions.game).map(|text| text.to_string()),
        }
    }
}

impl TryFrom<v1::Tournament> for Tournament {
    type Error = ConvertError;

    fn try_from(tournament: v1::Tournament) -> Result<Self, ConvertError> {
        use v1::tournament::Openings::{BookDigest, RandomPlies};
        if let Some(text) = &tournament.rules {
            stored::learn(text).map_err(|error| ConvertError(error.to_string()))?;
        }
        let brains = tournament.brains.into_iter().map(TryInto::try_into);
        Ok(Self {
            name: tournament.name,
            format: tournament.format,
            games: tournament.games,
            alternate: tournament.alternate,
            rated: tournament.rated,
            ladder: tournament.ladder,
            seed: tournament.seed,
            priority: tournament.priority,
            openings: match tournament.openings {
                None => Openings::None,
                Some(RandomPlies(plies)) => Openings::Random { plies },
                Some(BookDigest(digest)) => Openings::Book { digest },
            },
            conditions: required(tournament.conditions, "conditions")?.try_into()?,
            brains: brains.collect::<Result<_, _>>()?,
            entrants: tournament.entrants.map(TryInto::try_into).transpose()?,
        })
    }
}

impl From<Entrants> for v1::Entrants {
    fn from(entrants: Entrants) -> Self {
        Self {
            place: entrants.place as u32,
            options: entrants.options.into_iter().map(setting).collect(),
            time: entrants.time.map(String::from),
            threads: entrants.threads,
            requires: entrants.requires,
            restart: entrants.restart,
        }
    }
}

impl TryFrom<v1::Entrants> for Entrants {
    type Error = ConvertError;

    fn try_from(entrants: v1::Entrants) -> Result<Self, ConvertError> {
        Ok(Self {
            place: entrants.place as usize,
            options: entrants.options.into_iter().map(pair).collect(),
            time: entrants.time.map(time_control).transpose()?,
            threads: entrants.threads.max(1),
            requires: entrants.requires,
            restart: entrants.restart,
        })
    }
}

impl From<&Conditions> for v1::Conditions {
    fn from(conditions: &Conditions) -> Self {
        Self {
            game: conditions.game.clone(),
            time: conditions.time.to_string(),
            margin_us: micros(conditions.margin),
            startup_us: micros(conditions.startup),
            memory_bytes: conditions.memory,
            max_plies: conditions.max_plies,
            pace_us: micros(conditions.pace),
            freeze: conditions.freeze,
            swap2: conditions.swap2,
            resign: conditions.resign.map(|rule| v1::ResignRule {
                moves: rule.moves,
                score: rule.score,
                two_sided: rule.two_sided,
            }),
            draw: conditions.draw.map(|rule| v1::DrawRule {
                after: rule.after,
                moves: rule.moves,
                score: rule.score,
            }),
            syzygy: conditions.syzygy.clone(),
            log_dialogue: conditions.log_dialogue,
        }
    }
}

impl TryFrom<v1::Conditions> for Conditions {
    type Error = ConvertError;

    fn try_from(conditions: v1::Conditions) -> Result<Self, ConvertError> {
        Ok(Self {
            game: conditions.game,
            time: time_control(conditions.time)?,
            margin: Duration::from_micros(conditions.margin_us),
            startup: Duration::from_micros(conditions.startup_us),
            memory: conditions.memory_bytes,
            max_plies: conditions.max_plies,
            pace: Duration::from_micros(conditions.pace_us),
            freeze: conditions.freeze,
            swap2: conditions.swap2,
            resign: conditions.resign.map(|rule| ResignRule {
                moves: rule.moves,
                score: rule.score,
                two_sided: rule.two_sided,
            }),
            draw: conditions.draw.map(|rule| DrawRule {
                after: rule.after,
                moves: rule.moves,
                score: rule.score,
            }),
            syzygy: conditions.syzygy,
            log_dialogue: conditions.log_dialogue,
        })
    }
}

impl From<&Brain> for v1::Brain {
    fn from(brain: &Brain) -> Self {
        use v1::brain::Source as Message;
        let brain = brain.clone();
        Self {
            name: brain.name,
            source: Some(match brain.source {
                Source::Builtin(spec) => Message::Builtin(spec),
                Source::Program(program) => Message::Program(program.into()),
                Source::Remote(remote) => Message::Remote(v1::Remote {
                    address: remote.address,
                    capacity: remote.capacity,
                    reconnect: remote.reconnect,
                    machine: remote.machine,
                    ask_name: remote.ask_name,
                }),
                Source::Broken(cause) => Message::Broken(cause),
            }),
            protocol: brain.protocol.to_string(),
            options: brain.options.into_iter().map(setting).collect(),
            time: brain.time.map(String::from),
            threads: brain.threads,
            requires: brain.requires,
            restart: brain.restart,
            line_ending: brain.line_ending.map(|ending| ending.to_string()),
        }
    }
}

impl TryFrom<v1::Brain> for Brain {
    type Error = ConvertError;

    fn try_from(brain: v1::Brain) -> Result<Self, ConvertError> {
        use v1::brain::Source as Message;
        Ok(Self {
            name: brain.name,
            source: match required(brain.source, "source for a brain")? {
                Message::Builtin(spec) => Source::Builtin(spec),
                Message::Program(program) => Source::Program(program.into()),
                Message::Remote(remote) => Source::Remote(Remote {
                    address: remote.address,
                    capacity: remote.capacity,
                    reconnect: remote.reconnect,
                    machine: remote.machine,
                    ask_name: remote.ask_name,
                }),
                Message::Broken(cause) => Source::Broken(cause),
            },
            protocol: choice(&brain.protocol, "protocol")?,
            options: brain.options.into_iter().map(pair).collect(),
            time: brain.time.map(time_control).transpose()?,
            threads: brain.threads,
            requires: brain.requires,
            restart: brain.restart,
            line_ending: (brain.line_ending.map(|text| choice(&text, "line ending")))
                .transpose()?,
        })
    }
}

impl From<ShippedFile> for v1::ShippedFile {
    fn from(file: ShippedFile) -> Self {
        Self {
            path: file.path,
            digest: file.digest,
            size: file.size,
            executable: file.executable,
        }
    }
}

impl From<v1::ShippedFile> for ShippedFile {
    fn from(file: v1::ShippedFile) -> Self {
        Self {
            path: file.path,
            digest: file.digest,
            size: file.size,
            executable: file.executable,
        }
    }
}

impl From<Program> for v1::Program {
    fn from(program: Program) -> Self {
        let files = program.files.into_iter().map(Into::into);
        Self {
            command: program.command,
            files: files.collect(),
            build: program.build,
            env: program.env.into_iter().map(setting).collect(),
            platform: program.platform,
            untrusted: program.untrusted,
        }
    }
}

impl From<v1::Program> for Program {
    fn from(program: v1::Program) -> Self {
        let files = program.files.into_iter().map(Into::into);
        Self {
            command: program.command,
            files: files.collect(),
            build: program.build,
            env: program.env.into_iter().map(pair).collect(),
            platform: program.platform,
            untrusted: program.untrusted,
        }
    }
}

impl v1::HeadToHead {
    /// `samples` are from the side of `first`.
    #[doc(hidden)]
    pub fn of(first: &str, second: &str, samples: Samples) -> Self {
        let gap = Gap::of(samples);
        Self {
            first: first.to_owned(),
            second: second.to_owned(),
            elo: gap.elo,
            elo_low: gap.elo_low,
            elo_high: gap.elo_high,
            nelo: gap.nelo,
            nelo_error: gap.nelo_error,
            los: gap.los,
            pairs: samples.pairs.to_vec(),
            singles: samples.singles.to_vec(),
        }
    }
}

#[cfg(test)]
mod tests {
    use matchfarm_core::brains::brain::{LineEnding, ProtocolKind};

    use super::*;

    #[test]
    fn a_tournament_survives_the_wire() {
        let program = Program {
            command: vec!["./a".into()],
            files: vec![ShippedFile {
                path: "a".into(),
                digest: "0".repeat(64),
                size: 3,
                executable: true,
            }],
            build: Some("make".into()),
            env: [("A".into(), "1".into())].into(),
            platform: Some("windows".into()),
            untrusted: true,
        };
        let remote = Remote {
            address: "lab:1".into(),
            capacity: 2,
            reconnect: false,
            machine: Some("m".into()),
            ask_name: true,
        };
        let brains = vec![
            Brain {
                protocol: ProtocolKind::Uci,
                options: vec![("Hash".into(), "64".into())],
                time: Some("40/300+1".parse().unwrap()),
                line_ending: Some(LineEnding::Crlf),
                ..Brain::new("a", Source::Program(program))
            },
            Brain::new("b", Source::Remote(remote)),
            Brain::new("c", Source::Builtin("random".into())),
            Brain::new("d", Source::Broken("empty".into())),
        ];
        let conditions = Conditions {
            resign: Some(ResignRule {
                moves: 3,
                score: 600,
                two_sided: true,
            }),
            draw: Some(DrawRule {
                after: 34,
                moves: 8,
                score: 20,
            }),
            ..Conditions::new("chess")
        };
        let tournament = Tournament {
            openings: Openings::Random { plies: 4 },
            entrants: Some(Entrants {
                place: 2,
                threads: 3,
                requires: vec!["lab".into()],
                ..Entrants::default()
            }),
            ..Tournament::new("cup", conditions, brains, 7)
        };
        assert_eq!(v1::Tournament::from(&tournament).try_into(), Ok(tournament));
    }
}
