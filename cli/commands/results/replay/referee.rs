//! A referee game, turn by turn: the brains' answers and what the referee showed.

use std::path::Path;
use std::{fs, io};

use anyhow::Context;
use matchfarm_client::output::{self, count, safe_line, safe_text};
use matchfarm_client::report::games::{figure_text, referee_game};
use matchfarm_client::report::progress::spec_text;
use matchfarm_core::referee::details::Usage;
use matchfarm_core::referee::program::{Answer, Frame, RefereeGame};
use matchfarm_proto::required;
use matchfarm_proto::v1::StoredGame;

use super::steps::Steps;

pub struct RefereeReplay {
    played: RefereeGame,
    stored: StoredGame,
    is_withheld: bool,
    usage: Vec<Option<Usage>>,
}

impl RefereeReplay {
    pub fn new(mut stored: StoredGame) -> anyhow::Result<Self> {
        Ok(Self {
            is_withheld: referee_game(&stored).is_some_and(|game| game.withheld),
            usage: stored.played.iter().flat_map(|it| it.usages()).collect(),
            played: required(stored.played.take(), "answers")?.try_into()?,
            stored,
        })
    }

    /// Writes each picture as a file, if `folder` is given. Otherwise it only says that there are
    /// some.
    pub fn save_pictures(&self, folder: Option<&Path>) -> anyhow::Result<()> {
        let (id, frames) = (self.stored.id, self.played.frames.iter());
        let pictures = frames.filter_map(|frame| Some((frame.turn, frame.picture.as_ref()?)));
        let number = pictures.clone().count() as u64;
        let counted = count(number, "picture");
        match folder {
            _ if self.is_withheld => output::warn(
                "only admins see this game's seed, answers and frames until its tournament ends",
            ),
            None if number == 0 => {}
            None => output::note(format_args!("--pictures DIR saves its {counted}.")),
            Some(_) if number == 0 => output::warn(format!("game {id} has no pictures")),
            Some(folder) => {
                let digits = self.last().to_string().len();
                for (turn, picture) in pictures {
                    let path = folder.join(format!("game-{id:04}-turn-{turn:0digits$}.svg"));
                    (fs::create_dir_all(folder).and_then(|()| fs::write(&path, picture)))
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
                output::note(format_args!("Wrote {counted} to {}.", folder.display()));
            }
        }
        Ok(())
    }

    fn player(&self, seat: usize) -> String {
        let name = self.stored.brains.get(seat).map_or("?", String::as_str);
        format!("{} (seat {})", safe_line(name), seat + 1)
    }

    fn answer_text(&self, answer: &Answer) -> String {
        let player = self.player(answer.seat);
        let timed = match answer.took.is_zero() {
            true => player.clone(),
            false => format!("{player}, {:.1?}", answer.took),
        };
        let lines = answer.lines.iter().map(|line| safe_line(line));
        match (answer.fault, &Vec::from_iter(lines)[..]) {
            (Some(reason), _) => format!("{player} gives no answer: {reason}"),
            (None, []) => format!("{player} is asked for no line"),
            (None, [line]) => format!("{timed}: {line}"),
            (None, lines) => format!("{timed}:\n  {}", lines.join("\n  ")),
        }
    }

    /// The frame of a turn. With `or_earlier`, a turn that has none keeps the latest before it.
    fn frame(&self, turn: usize, or_earlier: bool) -> Option<&Frame> {
        let frames = &self.played.frames;
        let so_far = &frames[..frames.partition_point(|frame| frame.turn as usize <= turn)];
        (so_far.last()).filter(|frame| or_earlier || frame.turn as usize == turn)
    }

    fn result(&self) -> String {
        let mut seats = Vec::from_iter(self.played.seats.iter().enumerate());
        seats.sort_by_key(|(_, seat)| seat.rank);
        let mut lines = vec![format!("Result ({})", self.played.reason)];
        for (number, seat) in seats {
            let (rank, player, score) = (seat.rank, self.player(number), figure_text(seat.score));
            let mut line = format!("{rank}. {player}, score {score}");
            for (name, &value) in &seat.stats {
                line += &format!(", {} {}", safe_line(name), figure_text(value));
            }
            if let Some(fault) = &seat.fault {
                line += &format!(", forfeit ({}) {}", fault.reason, safe_line(&fault.message));
            }
            lines.push(line.trim_end().to_owned());
        }
        for (seat, usage) in self.usage.iter().enumerate() {
            lines.extend(usage.map(|usage| format!("{} used {usage}", self.player(seat))));
        }
        lines.join("\n")
    }
}

impl Steps for RefereeReplay {
    fn noun(&self) -> &'static str {
        "turn"
    }

    fn last(&self) -> usize {
        let answered = self.played.answers.last().map(|answer| answer.turn);
        let shown = self.played.frames.last().map(|frame| frame.turn);
        answered.max(shown).unwrap_or(0) as usize
    }

    fn title(&self) -> String {
        let StoredGame { id, game, .. } = &self.stored;
        let players = (0..self.played.seats.len()).map(|seat| self.player(seat));
        let seed = (!self.is_withheld).then(|| format!(", seed {}", self.played.seed));
        format!(
            "Game {id} ({}, tournament {}{}): {}",
            spec_text(game),
            self.stored.tournament_id,
            seed.unwrap_or_default(),
            Vec::from_iter(players).join(", ")
        )
    }

    fn show(
        &self,
        begin: usize,
        end: usize,
        show: &mut dyn FnMut(String) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let (answers, last) = (&self.played.answers, self.last());
        let is_before = |answer: &Answer| (answer.turn as usize) < begin;
        let mut answers = answers[answers.partition_point(is_before)..]
            .iter()
            .peekable();
        for turn in begin..=end {
            let mut lines = vec![match turn {
                0 => "\nStart".to_owned(),
                _ => format!("\nTurn {turn} of {last}"),
            }];
            while let Some(answer) = answers.next_if(|answer| answer.turn as usize == turn) {
                lines.push(self.answer_text(answer));
            }
            let shown = self.frame(turn, turn == begin).map(|frame| &frame.lines);
            lines.extend((shown.into_iter().flatten()).map(|line| safe_text(line).into_owned()));
            if turn == last {
                lines.push(format!("\n{}", self.result()));
            }
            show(lines.join("\n"))?;
        }
        Ok(())
    }
}
