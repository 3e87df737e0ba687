//! A board game, move by move.

use std::io;
use std::sync::Arc;

use matchfarm_client::output::{safe_line, safe_text};
use matchfarm_client::report::evaluation::{evaluation_text, search_text};
use matchfarm_client::report::games::score_text;
use matchfarm_core::records;
use matchfarm_core::referee::details::GameDetails;
use matchfarm_core::referee::played::{PlayedGame, Reason};
use matchfarm_core::rules::game::{Game, Position, Side};
use matchfarm_core::rules::{diagram, games};
use matchfarm_proto::required;
use matchfarm_proto::v1::StoredGame;

use super::steps::Steps;

pub struct BoardReplay {
    game: Arc<dyn Game>,
    played: PlayedGame,
    details: GameDetails,
    stored: StoredGame,
}

impl BoardReplay {
    pub fn new(mut stored: StoredGame) -> anyhow::Result<Self> {
        let played = required(stored.played.take(), "moves")?;
        Ok(Self {
            details: played.details(),
            game: games::parse(&stored.game)?,
            played: played.try_into()?,
            stored,
        })
    }

    fn player(&self, side: Side) -> String {
        let name = [&self.stored.first, &self.stored.second][side.index()];
        let colour = self.game.side_names()[side.index()];
        format!("{} ({colour})", safe_line(name))
    }

    fn frame(&self, position: &dyn Position, caption: &str, ply: usize) -> String {
        let board = diagram::text::render(&position.diagram());
        let mut frame = format!("\n{caption}\n{}", board.trim_end());
        if ply == self.played.moves.len() {
            frame += &format!("\n\n{}", self.result(position));
        }
        frame
    }

    fn caption(&self, index: usize, mover: Side) -> String {
        let played = &self.played;
        let mut details = Vec::new();
        if index < played.opening_plies {
            details.push("opening".to_owned());
        } else if let Some(time) = played.times.get(index).filter(|time| !time.is_zero()) {
            details.push(format!("{time:.1?}"));
        }
        if let Some(Some(evaluation)) = played.evaluations.get(index) {
            details.push(evaluation_text(evaluation));
        }
        let details: String = details.iter().map(|it| format!(", {it}")).collect();
        let search = self.details.search(index).map(search_text);
        let search = search.map(|text| format!("\n{}", safe_line(&text)));
        let search = search.unwrap_or_default();
        format!(
            "Move {} of {}: {} by {}{details}{search}",
            index + 1,
            played.moves.len(),
            played.moves[index],
            self.player(mover)
        )
    }

    fn result(&self, end: &dyn Position) -> String {
        let verdict = self.played.verdict;
        let outcome = match verdict.winner.map(|winner| winner.side()) {
            Some(Some(side)) => format!("{} wins", self.player(side)),
            Some(None) => "a draw".to_owned(),
            None => "both lose".to_owned(),
        };
        let score = score_text(verdict.winner.map(|winner| winner.to_string()).as_deref());
        let mut result = format!("{score}: {outcome} ({})", verdict.reason);
        if let (Reason::Rules, Some(_), Some(ending)) = (verdict.reason, end.winner(), end.ending())
        {
            result += &format!(", {}", ending.in_words());
        }
        for side in Side::BOTH {
            if let Some(Some(usage)) = self.details.usage.get(self.played.seat_of(side)) {
                result += &format!("\n{} used {usage}", self.player(side));
            }
        }
        for incident in &self.played.incidents {
            let (player, message) = (self.player(incident.side), safe_text(&incident.message));
            result += &format!("\n{player}: {message}");
        }
        result
    }
}

impl Steps for BoardReplay {
    fn noun(&self) -> &'static str {
        "move"
    }

    fn last(&self) -> usize {
        self.played.moves.len()
    }

    fn title(&self) -> String {
        let StoredGame { id, game, .. } = &self.stored;
        let [first, second] = Side::BOTH.map(|side| self.player(side));
        format!(
            "Game {id} ({game}, tournament {}): {first} against {second}",
            self.stored.tournament_id
        )
    }

    fn show(
        &self,
        begin: usize,
        end: usize,
        show: &mut dyn FnMut(String) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let PlayedGame { start, moves, .. } = &self.played;
        let before = &moves[..begin.saturating_sub(1)];
        let mut position = records::replay(&*self.game, start.as_deref(), before)?;
        for ply in begin..=end {
            let caption = match ply.checked_sub(1) {
                Some(index) => {
                    let mover = position.to_move();
                    records::play_on(&*self.game, &mut position);
                    position.play_text(&moves[index])?;
                    self.caption(index, mover)
                }
                None => "Start".to_owned(),
            };
            show(self.frame(&*position, &caption, ply))?;
        }
        Ok(())
    }
}
