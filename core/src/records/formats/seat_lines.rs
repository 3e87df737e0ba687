//! The JSON line of a referee game: its seats, seed, answers and frames. Seats count from 1 there.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::json_fields::Fields;
use crate::input::text::normal_name;
use crate::input::units::from_seconds;
use crate::limits::{LARGEST_FIGURE, MAX_NAME, MAX_SEATS};
use crate::records::referee_record::{AnyResult, ArchivedRefereeGame, RefereeRecord, ReportedSeat};
use crate::referee::SeatOutcome;
use crate::referee::details::Usage;
use crate::referee::played::Reason;
use crate::referee::program::{Answer, Fault, Frame, RefereeGame, SeatRecord};
use crate::rules::game::Game;
use crate::rules::games::{self, refereed};

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

/// An item of `seats`, with the fields that every game has.
pub(super) fn seat_json(brain: &str, seat: &SeatOutcome) -> Value {
    json!({"brain": brain, "score": seat.score, "rank": seat.rank, "forfeit": seat.forfeit})
}

/// The list `usage`. It is apart from `seats`, which is the same each time that a game is played.
pub(super) fn usage_json(usage: &[Option<Usage>], seats: usize) -> Value {
    Value::from_iter((0..seats).map(|seat| {
        let usage = usage.get(seat).copied().flatten();
        json!({
            "cpu_ms": usage.map(|it| milliseconds(it.cpu)),
            "peak_memory_bytes": usage.map(|it| it.peak_memory),
        })
    }))
}

pub(crate) fn write(archived: &ArchivedRefereeGame) -> Value {
    let RefereeRecord { brains, played, .. } = &archived.record;
    let (spec, outcome) = (&archived.record.game, played.outcome());
    let side = |seat: usize| brains.get(seat).filter(|_| brains.len() == 2);
    // A built-in referee's answers are moves on a board, whatever its seats.
    let has_moves = brains.len() == 2 || refereed::entry_of(spec).is_none();
    let is_move = |it: &&Answer| has_moves && it.fault.is_none() && !it.lines.is_empty();
    let moves = || played.answers.iter().filter(is_move);
    let fared = outcome.seats.iter().zip(played.seats.iter());
    let seats = brains.iter().zip(fared).map(|(brain, (outcome, record))| {
        let mut seat = seat_json(brain, outcome);
        seat["team"] = json!(record.team.map(|team| team + 1));
        seat["stats"] = json!(record.stats);
        seat
    });
    let answers = played.answers.iter().map(|answer| {
        json!({
            "turn": answer.turn,
            "seat": answer.seat + 1,
            "lines": answer.lines,
            "time_ms": milliseconds(answer.took),
            "fault": answer.fault,
        })
    });
    let frames = (played.frames.iter())
        .map(|frame| json!({"turn": frame.turn, "lines": frame.lines, "picture": frame.picture}));
    let finished_at = archived.record.finished_at_ms;
    let finished_at = finished_at.and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
    json!({
        "id": archived.id,
        "game": spec,
        "stage": archived.key.of_match.table.stage,
        "first": side(0),
        "second": side(1),
        "start": null,
        "moves": Value::from_iter(moves().map(|answer| answer.lines.join("\n"))),
        "times_ms": Value::from_iter(moves().map(|answer| milliseconds(answer.took))),
        "winner": outcome.winner(),
        "reason": played.reason,
        "worker": Some(&archived.worker).filter(|name| !name.is_empty()),
        "tournament": archived.tournament,
        "round": archived.key.to_string(),
        "opening_plies": 0,
        "ending": null,
        "searches": [],
        "scale_factor": archived.scale_factor,
        "pondering": null,
        "evaluations": [],
        "swapped": false,
        "finished_at": finished_at.map(|moment| moment.to_string()),
        "seats": Value::from_iter(seats),
        "seed": (!archived.is_withheld).then_some(played.seed),
        "public": played.public,
        "withheld": archived.is_withheld,
        "answers": Value::from_iter(answers),
        "frames": Value::from_iter(frames),
        "usage": usage_json(&archived.usage, brains.len()),
    })
}

/// Whether a line gives its result by seats. A board game's has `seats` too, beside its sides.
pub(super) fn is_by_seats(game: Fields) -> bool {
    let has_sides = game.get("first").is_some() && game.map.contains_key("winner");
    let spec = game.text("game").unwrap_or_default();
    let is_refereed = game.get("answers").is_some() || refereed::entry_of(&spec).is_some();
    game.get("seats").is_some() && (is_refereed || !has_sides)
}

/// Reads each object in the list `key`. Errors call one by `noun` and its number.
fn each<T>(
    game: Fields,
    (key, noun): (&str, &str),
    mut read: impl FnMut(Fields) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let wrong = || format!("{key:?} must be a list with an object for each {noun}");
    let items = game.get(key).map(|list| list.as_array().ok_or_else(wrong));
    let numbered = (1..).zip(items.transpose()?.into_iter().flatten());
    let read = numbered.map(|(number, item): (usize, &Value)| {
        let (map, subject) = (
            item.as_object().ok_or_else(wrong)?,
            &format!("{noun} {number}"),
        );
        read(Fields { map, subject })
    });
    read.collect()
}

fn whole(fields: Fields, key: &str, range: std::ops::RangeInclusive<u32>) -> Result<u32, String> {
    let number = fields.number(key)?.ok_or_else(|| fields.missing(key))?;
    let (subject, least, most) = (fields.subject, range.start(), range.end());
    match f64::from(number as u32) == number && range.contains(&(number as u32)) {
        true => Ok(number as u32),
        false => Err(format!(
            "{subject} has {number} as {key:?}, which must be a whole number from {least} to {most}"
        )),
    }
}

fn lines(fields: Fields) -> Result<Vec<String>, String> {
    let wrong = |_| {
        format!(
            "the \"lines\" of {} must be a list of texts",
            fields.subject
        )
    };
    let lines = fields.get("lines").cloned().map(serde_json::from_value);
    Ok(lines.transpose().map_err(wrong)?.unwrap_or_default())
}

fn forfeit(fields: Fields, key: &str) -> Result<Option<Reason>, String> {
    if fields.get(key) == Some(&Value::Bool(false)) {
        return Ok(None);
    }
    match fields.reason(key)? {
        Some(reason) if !reason.is_forfeit() => Err(format!("{reason} is no reason for a forfeit")),
        reason => Ok(reason),
    }
}

/// What each seat used, or nothing if no seat says. A figure that cannot be right is left out.
pub(crate) fn usage(game: Fields) -> Vec<Option<Usage>> {
    let of_seat = |seat: &Value| {
        Some(Usage {
            cpu: from_seconds(seat["cpu_ms"].as_f64()? / 1e3)?,
            peak_memory: seat["peak_memory_bytes"].as_u64()?,
        })
    };
    let seats = game.get("usage").and_then(Value::as_array);
    let usage = Vec::from_iter(seats.into_iter().flatten().map(of_seat));
    match usage.iter().any(Option::is_some) {
        true => usage,
        false => Vec::new(),
    }
}

/// Only the order of the given ranks counts, so they may begin at 0. Without any, the scores decide.
fn reported_seats(game: Fields) -> Result<Vec<ReportedSeat>, String> {
    let ranks = each(game, ("seats", "seat"), |seat| seat.number("rank"))?;
    let has_ranks = ranks.iter().any(Option::is_some);
    let seats = each(game, ("seats", "seat"), |seat| {
        let brain = seat.text("brain").map(|name| normal_name(&name));
        let brain = brain.filter(|name| !name.is_empty());
        let brain = brain.ok_or_else(|| seat.missing("brain"))?;
        if brain.chars().count() > MAX_NAME {
            let subject = seat.subject;
            return Err(format!(
                "the name in {subject} is longer than {MAX_NAME} characters"
            ));
        }
        let (score, forfeit) = (seat.number("score")?, forfeit(seat, "forfeit")?);
        if score.is_some_and(|score| score.abs() > LARGEST_FIGURE) {
            let subject = seat.subject;
            return Err(format!(
                "the score of {subject} is not within ±{LARGEST_FIGURE:e}"
            ));
        }
        let place = match seat.number("rank")? {
            Some(rank) if rank < 0.0 => return Err(format!("{rank} is no rank; the best is 1")),
            None if !has_ranks => score.map(|score| -score),
            rank => rank,
        };
        let place = place.ok_or_else(|| seat.missing("rank"))?;
        let rank = 0;
        Ok((
            ReportedSeat {
                brain,
                rank,
                score,
                forfeit,
            },
            place,
        ))
    })?;
    if !(1..=MAX_SEATS).contains(&seats.len()) {
        return Err(format!(
            "a game has 1 to {MAX_SEATS} seats, not {}",
            seats.len()
        ));
    }
    let places: Vec<f64> = seats.iter().map(|(_, place)| *place).collect();
    let ranked = |(seat, own): (ReportedSeat, f64)| ReportedSeat {
        rank: 1 + places.iter().filter(|&&other| other < own).count() as u32,
        ..seat
    };
    Ok(seats.into_iter().map(ranked).collect())
}

pub(crate) fn result(game: Fields) -> Result<AnyResult, String> {
    // A seed only says which games belong together, so another program's may be any integer.
    let seed = game.text("seed").and_then(|seed| seed.parse::<i128>().ok());
    Ok(AnyResult::Seats {
        seats: reported_seats(game)?,
        seed: seed.map(|seed| seed as u64),
    })
}

/// The canonical spec. `given` is the game that the user named, for a line that names none.
fn spec(game: Fields, given: Option<&dyn Game>, seats: usize) -> Result<String, String> {
    let named = game.spec()?.map(games::parse).transpose();
    let named = named.map_err(|error| error.0)?;
    let game = named.as_deref().or(given);
    let game = game.ok_or("it does not say which game it is of; name that with --game")?;
    let spec = game.spec();
    match game.seats() {
        _ if game.referee().is_none() => Err(format!(
            "{spec} is a board game, so its line needs \"first\", \"second\", \"winner\" and \"moves\""
        )),
        wanted if wanted != seats => Err(format!("it has {seats} seats, and {spec} has {wanted}")),
        _ => Ok(spec),
    }
}

fn seat_record(seat: Fields, reported: &ReportedSeat) -> Result<SeatRecord, String> {
    let wrong = |_| {
        format!(
            "the \"stats\" of {} must give names and numbers",
            seat.subject
        )
    };
    let stats = seat.get("stats").cloned().map(serde_json::from_value);
    let stats: Option<BTreeMap<String, f64>> = stats.transpose().map_err(wrong)?;
    let team = seat
        .get("team")
        .map(|_| whole(seat, "team", 1..=MAX_SEATS as u32));
    let fault = |reason| Fault {
        reason,
        message: String::new(),
        public_message: None,
        dialogue: String::new(),
        stderr: String::new(),
    };
    Ok(SeatRecord {
        score: reported.score.unwrap_or_default(),
        rank: reported.rank,
        team: team.transpose()?.map(|team| team - 1),
        fault: reported.forfeit.map(fault),
        stats: stats.unwrap_or_default(),
        dialogue: None,
    })
}

pub(crate) fn record(
    game: Fields,
    given: Option<&dyn Game>,
    finished_at_ms: Option<i64>,
) -> Result<RefereeRecord, String> {
    // The description comes first, since later lines may need it even if this one is bad.
    game.spec()?;
    let reported = reported_seats(game)?;
    let mut unread = reported.iter();
    let seats = each(game, ("seats", "seat"), |seat| {
        unread.next().map(|it| seat_record(seat, it)).transpose()
    })?;
    let answers = each(game, ("answers", "answer"), |answer| {
        let took = from_seconds(answer.number("time_ms")?.unwrap_or_default() / 1e3);
        Ok(Answer {
            turn: whole(answer, "turn", 1..=u32::MAX)?,
            seat: whole(answer, "seat", 1..=reported.len() as u32)? as usize - 1,
            lines: lines(answer)?,
            took: took
                .ok_or_else(|| format!("the \"time_ms\" of {} is no time", answer.subject))?,
            fault: forfeit(answer, "fault")?,
        })
    })?;
    let frames = each(game, ("frames", "frame"), |frame| {
        Ok(Frame {
            turn: whole(frame, "turn", 0..=u32::MAX)?,
            lines: lines(frame)?,
            picture: frame.text("picture"),
        })
    })?;
    let seed = game
        .get("seed")
        .map(|_| whole(game, "seed", 0..=i32::MAX as u32));
    let first_forfeit = reported.iter().find_map(|seat| seat.forfeit);
    Ok(RefereeRecord {
        game: spec(game, given, reported.len())?,
        played: RefereeGame {
            seed: seed.transpose()?.unwrap_or_default(),
            public: game.get("public") == Some(&Value::Bool(true)),
            reason: (game.reason("reason")?.or(first_forfeit)).unwrap_or(Reason::Rules),
            seats: seats.into_iter().flatten().collect(),
            answers,
            frames,
        },
        brains: reported.into_iter().map(|seat| seat.brain).collect(),
        finished_at_ms,
    })
}
