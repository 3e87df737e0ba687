//! What `connect` prints: the check's report and a line for each game, as text or as JSON lines.

use std::time::Duration;

use matchfarm_client::output::{note, print_line, safe_line, warn};
use matchfarm_core::input::units::duration_text;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::{Side, Winner};
use matchfarm_proto::{EntryState, required, v1};
use serde_json::json;

use crate::commands::brains::evidence::step_message_text;

pub struct Lines {
    is_json: bool,
    /// The entry as it was last seen.
    entry: v1::Entry,
}

/// `won`, `drew` or `lost`. A win is a sole first place, and a draw a shared one.
fn result(played: &v1::PlayedGame, place: usize) -> &'static str {
    let Some(game) = &played.referee_game else {
        return match played.result() {
            Some(Winner::Draw) => "drew",
            Some(winner) if winner.side().map(Side::index) == Some(place) => "won",
            _ => "lost",
        };
    };
    let is_first = |seat: &v1::SeatResult| seat.rank == 1 && seat.forfeit.is_none();
    match game.seats.iter().filter(|seat| is_first(seat)).count() {
        _ if !game.seats.get(place).is_some_and(is_first) => "lost",
        1 => "won",
        _ => "drew",
    }
}

impl Lines {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            entry: v1::Entry::default(),
        }
    }

    pub fn welcome(&self, welcome: &v1::DialInWelcome, round_trip: Duration) {
        let game = &welcome.game_title;
        note(safe_line(&match &welcome.tournament_name {
            Some(name) => format!("Connected to {name}, which plays {game}."),
            None => format!("Connected for {game}. Your brain plays when a tournament takes it."),
        }));
        (welcome.warnings.iter()).for_each(|warning| warn(safe_line(warning)));
        let margin = Duration::from_micros(welcome.margin_us);
        if round_trip > margin / 2 {
            let round_trip = Duration::from_millis(round_trip.as_millis() as u64 + 1);
            let [round_trip, margin] = [round_trip, margin].map(duration_text);
            warn(format!(
                "a message to the coordinator and back takes {round_trip}, on your brain's clock, \
                 and the margin is {margin}; make the brain answer that much earlier"
            ));
        }
    }

    pub fn entry(&mut self, entry: &v1::Entry) -> anyhow::Result<()> {
        let before = std::mem::replace(&mut self.entry, entry.clone());
        let is_same = before.id == entry.id;
        match (&entry.report, &entry.cause) {
            (Some(_), _) if is_same && before.report.is_some() => {
                if before.current && !entry.current {
                    warn("a newer upload of yours has taken this brain's place");
                }
            }
            (Some(report), _) => self.report(entry, report)?,
            (None, Some(cause)) if entry.state() == Some(EntryState::Waiting) => {
                note(format!("The check waits: {}.", safe_line(cause)));
            }
            (None, _) if !is_same => note("Checking your brain in a few games."),
            (None, _) => {}
        }
        Ok(())
    }

    fn report(&self, entry: &v1::Entry, report: &v1::CheckReport) -> anyhow::Result<()> {
        if self.is_json {
            let steps = report.steps.iter().map(|it| {
                json!({"name": it.name, "status": it.status, "detail": it.detail, "cure": it.cure,
                    "dialogue": it.dialogue, "stderr": it.stderr})
            });
            let line = json!({"brain": entry.entrant, "game": entry.game,
                "protocol": entry.protocol, "passed": report.passed,
                "steps": Vec::from_iter(steps), "warnings": report.warnings});
            print_line(line)?;
        } else {
            for step in &report.steps {
                print_line(step_message_text(step).trim_end())?;
            }
            for warning in &report.warnings {
                print_line(format_args!("warning: {}", safe_line(warning)))?;
            }
            let verdict = if report.passed { "passed" } else { "failed" };
            print_line(format_args!("{} {verdict}", safe_line(&entry.entrant)))?;
        }
        if report.passed && entry.late {
            warn(
                "this entry is late, so it is entered only if the organiser gives you an extension",
            );
        }
        if report.passed {
            note("Waiting for games. Press Ctrl-C to leave.");
        }
        Ok(())
    }

    pub fn game(&self, own: v1::OwnGame) -> anyhow::Result<()> {
        let side = own.side().map(Side::index);
        let place = required(own.seat.map(|seat| seat as usize).or(side), "side")?;
        let game = required(own.game, "game")?;
        let played = required(game.played, "result")?;
        let mut opponents = match game.brains.is_empty() {
            true => vec![game.first, game.second],
            false => game.brains,
        };
        let own_name = required(opponents.get(place).cloned(), "seat")?;
        opponents.retain(|name| *name != own_name);
        let seat = (played.referee_game.as_ref()).and_then(|it| it.seats.get(place));
        let (result, cause) = (result(&played, place), played.incidents.first());
        let cause = cause.map(|incident| &incident.message);
        let reason = seat.and_then(|it| it.forfeit.as_ref());
        let reason = reason.unwrap_or(&played.reason);
        if self.is_json {
            let line = json!({"id": game.id, "tournament": game.tournament_name, "brain": own_name,
                "opponents": opponents, "result": result, "reason": reason, "cause": cause,
                "rank": seat.map(|it| it.rank), "score": seat.map(|it| it.score)});
            return Ok(print_line(line)?);
        }
        let mut line = format!("game {} of {}: ", game.id, game.tournament_name);
        line += &match &opponents[..] {
            [] => "finished".to_owned(),
            names => format!("{result} against {}", names.join(", ")),
        };
        if let Some(seat) = seat {
            line += &format!(", place {}, score {}", seat.rank, seat.score);
        }
        if reason.parse() != Ok(Reason::Rules) {
            line += &format!(" ({reason})");
        }
        line.extend(cause.map(|cause| format!(": {cause}")));
        Ok(print_line(safe_line(&line))?)
    }
}
