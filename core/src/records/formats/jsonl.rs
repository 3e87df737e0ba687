//! JSON lines: one game on each line. It holds every game, and leaves nothing out.

use serde_json::{Map, Value, json};

use super::json_fields::Fields;
use super::seat_lines::{self, milliseconds, seat_json, usage_json};
use crate::input::suggest::hint;
use crate::input::units::from_seconds;
use crate::records::error::ReadError;
use crate::records::parsed::game_hint::NamedGame;
use crate::records::parsed::{ParsedGame, ParsedMove};
use crate::records::record::Archived;
use crate::records::scanner::Scanner;
use crate::referee::details::{GameDetails, PonderCount, Search};
use crate::referee::played::{Evaluation, Score};
use crate::rules::game::{Side, Winner};

pub(crate) fn write(archived: &Archived, details: &GameDetails) -> Value {
    let record = &archived.record;
    let played = &record.played;
    let times_ms: Vec<f64> = played.times.iter().copied().map(milliseconds).collect();
    let mut brains = [&record.first, &record.second];
    if played.swapped {
        brains.reverse();
    }
    let seats = brains.into_iter().zip(played.outcome().seats);
    let seats = seats.map(|(brain, seat)| seat_json(brain, &seat));
    let evaluations = played.evaluations.iter().map(|entry| {
        entry.map(|Evaluation { score, depth }| match score {
            Score::Centi(centi) => json!({"centi": centi, "depth": depth}),
            Score::Mate(plies) => json!({"mate": plies, "depth": depth}),
        })
    });
    let pondering = Side::BOTH.map(|side| {
        let count = details.pondering(side)?;
        Some(json!({"guesses": count.guesses, "hits": count.hits}))
    });
    let pondering =
        (pondering != [None, None]).then(|| json!({"first": pondering[0], "second": pondering[1]}));
    json!({
        "id": archived.id,
        "game": record.game,
        "stage": archived.key.of_match.table.stage,
        "first": record.first,
        "second": record.second,
        "start": played.start,
        "moves": played.moves,
        "times_ms": times_ms,
        "winner": played.verdict.winner,
        "reason": played.verdict.reason,
        "worker": Some(&archived.worker).filter(|name| !name.is_empty()),
        "tournament": archived.tournament,
        "round": archived.key.to_string(),
        "opening_plies": played.opening_plies,
        "evaluations": evaluations.collect::<Vec<_>>(),
        "swapped": played.swapped,
        "finished_at": record.finished_at().map(|moment| moment.to_string()),
        "seats": Value::from_iter(seats),
        "ending": record.ending().map(|ending| ending.to_string()),
        "searches": Value::from_iter(details.searches.iter().map(search_json)),
        "scale_factor": details.scale_factor,
        "pondering": pondering,
        "usage": usage_json(&details.usage, Side::BOTH.len()),
    })
}

/// Only what the brain gave is written. Null if that is nothing.
fn search_json(search: &Search) -> Value {
    let figures = Search::FIGURES.into_iter().zip(search.figures());
    let given = figures.filter(|&(_, figure)| figure != 0);
    let mut fields = Map::from_iter(given.map(|(name, figure)| (name.to_owned(), figure.into())));
    if !search.pv.is_empty() {
        fields.insert("pv".to_owned(), search.pv.split(' ').collect());
    }
    (!fields.is_empty()).then_some(fields).into()
}

fn read_search(entry: &Value) -> Option<Search> {
    let fields = entry.as_object()?;
    let mut figures = [0; Search::FIGURES.len()];
    for (figure, name) in figures.iter_mut().zip(Search::FIGURES) {
        *figure = fields.get(name).map_or(Some(0), Value::as_u64)?;
    }
    let pv = match fields.get("pv") {
        None => Vec::new(),
        Some(moves) => Option::from_iter(moves.as_array()?.iter().map(Value::as_str))?,
    };
    Some(Search {
        pv: pv.join(" "),
        ..Search::from_figures(figures)
    })
}

fn read_ponder_count(entry: &Value) -> Option<PonderCount> {
    let [guesses, hits] = ["guesses", "hits"].map(|key| entry[key].as_u64()?.try_into().ok());
    let (guesses, hits) = guesses.zip(hits)?;
    Some(PonderCount { guesses, hits })
}

/// Whether a line is a game, and not some other JSON file from the same folder.
pub(crate) fn is_game(line: &str) -> bool {
    let has = |key| line.contains(key);
    let line = line.trim_start_matches(is_between_games);
    // A tournament's document has a number of seats, where a game has a list.
    let lists_seats = || {
        let mut values = line.split("\"seats\"").skip(1);
        values.any(|it| it.trim_start_matches([':', ' ', '\t']).starts_with('['))
    };
    line.starts_with('{') && (has("\"moves\"") || has("\"winner\"") || lists_seats())
}

/// Whether a character may stand between games. The games may be the items of a JSON list, as long
/// as each is on one line.
fn is_between_games(character: char) -> bool {
    character.is_whitespace() || matches!(character, '[' | ',' | ']')
}

pub(super) fn read(scanner: &mut Scanner) -> Option<Result<ParsedGame, ReadError>> {
    let mut found = None;
    scanner.scan(|text, line| {
        let json = text.trim_start_matches(is_between_games);
        if found.is_some() || json.starts_with(['#', '/']) {
            return None;
        }
        let mut values = serde_json::Deserializer::from_str(json).into_iter();
        let why = match values.next()? {
            Ok(Value::Object(fields)) => {
                found = Some(Ok(parsed(fields, line)));
                return Some(text.len() - json.len() + values.byte_offset());
            }
            Ok(_) => "each line must be one JSON object".to_owned(),
            Err(_) if json.trim_end() == "{" => {
                let why = "this JSON runs over several lines; `jq -c` puts it on one";
                found = Some(Err(ReadError::at(line, why)));
                // Skip the rest of the file. Otherwise each of its lines would be reported too.
                return None;
            }
            Err(error) => {
                let error = error.to_string().replace("line 1 column", "column");
                format!("each line must be one JSON object: {error}")
            }
        };
        found = Some(Err(ReadError::at(line, why)));
        Some(text.len())
    });
    found
}

fn parsed(map: Map<String, Value>, line: u64) -> ParsedGame {
    let (mut parsed, game) = (ParsedGame::new(line), Fields::of_game(&map));
    parsed.names = [game.text("first"), game.text("second")];
    parsed.winner = game.winner();
    parsed.label = game.text("id").or(game.text("round")).unwrap_or_default();
    let moment = game.text("finished_at").and_then(|text| text.parse().ok());
    parsed.finished_at_ms = moment.map(jiff::Timestamp::as_millisecond);
    if seat_lines::is_by_seats(game) {
        parsed.note_flaw(
            line,
            "this is a referee game's record, and only its referee knows its rules",
        );
        parsed.by_seats = Some(map);
    } else if let Err(why) = game.read_play(&mut parsed) {
        parsed.note_flaw(line, why);
    }
    parsed
}

impl Fields<'_> {
    fn winner(&self) -> Result<Option<Winner>, String> {
        let word = match self.map.get("winner") {
            None => return Err(self.missing("winner")),
            Some(Value::Null) => return Ok(None),
            Some(Value::String(word)) => word.trim().to_owned(),
            Some(other) => other.to_string(),
        };
        word.parse().map(Some).map_err(|_| {
            let hint = hint(&word, &["first", "second", "draw"]);
            format!("{word:?} is no winner; {hint}")
        })
    }

    /// A list with an item for each move, or with none.
    fn per_move(&self, key: &str, moves: usize) -> Result<&[Value], String> {
        match self.get(key) {
            None => Ok(&[]),
            Some(Value::Array(items)) if items.is_empty() || items.len() == moves => Ok(items),
            Some(_) => Err(format!("{key:?} must list one item for each move")),
        }
    }

    fn moves(&self) -> Result<Vec<&str>, String> {
        let moves = match self.get("moves") {
            None if self.get("start").is_some() => Some(Vec::new()),
            None => return Err(self.missing("moves")),
            Some(Value::String(moves)) => Some(moves.split_whitespace().collect()),
            Some(Value::Array(moves)) => moves.iter().map(Value::as_str).collect(),
            Some(_) => None,
        };
        moves.ok_or_else(|| "\"moves\" must be a list of moves, each in quotes".to_owned())
    }

    fn read_play(&self, parsed: &mut ParsedGame) -> Result<(), String> {
        if let Some(spec) = self.spec()? {
            parsed.game = NamedGame::Spec(spec.to_owned());
        }
        parsed.start = self.string("start")?.map(str::to_owned);
        parsed.reason = self.reason("reason")?;
        let moves = self.moves()?;
        let times = self.per_move("times_ms", moves.len())?;
        let evaluations = self.per_move("evaluations", moves.len())?;
        let searches = self.per_move("searches", moves.len())?;
        parsed.scale_factor = self.get("scale_factor").and_then(Value::as_f64);
        parsed.usage = seat_lines::usage(*self);
        // The seats are listed as they were before a swap, which an import does not keep.
        if self.get("swapped") == Some(&Value::Bool(true)) {
            parsed.usage.reverse();
        }
        if let Some(sides) = self.get("pondering") {
            let count = |side| read_ponder_count(&sides[side]).unwrap_or_default();
            parsed.pondering = ["first", "second"].map(count);
        }
        let opening_plies = self.get("opening_plies").map_or(Some(0.0), Value::as_f64);
        let opening_plies = opening_plies.ok_or("\"opening_plies\" must be a number")?;
        for (ply, text) in moves.into_iter().enumerate() {
            let mut written = ParsedMove::new(text.trim(), parsed.line);
            written.is_book = (ply as f64) < opening_plies;
            if let Some(ms) = times.get(ply).filter(|ms| !ms.is_null()) {
                let time = ms.as_f64().and_then(|ms| from_seconds(ms / 1e3));
                written.time = time.ok_or_else(|| format!("{ms} in \"times_ms\" is no time"))?;
            }
            if let Some(entry) = evaluations.get(ply).filter(|entry| !entry.is_null()) {
                let wrong = || format!("{entry} in \"evaluations\" is no evaluation");
                written.evaluation = Some(read_evaluation(entry).ok_or_else(wrong)?);
            }
            if let Some(entry) = searches.get(ply).filter(|entry| !entry.is_null()) {
                let wrong = || format!("{entry} in \"searches\" is no search");
                written.search = Some(Box::new(read_search(entry).ok_or_else(wrong)?));
            }
            parsed.moves.push(written);
        }
        Ok(())
    }
}

fn read_evaluation(entry: &Value) -> Option<Evaluation> {
    let whole = |key: &str| entry[key].as_f64().map(|number| number.round() as i32);
    let mate = whole("mate").map(Score::Mate);
    Some(Evaluation {
        score: whole("centi").map(Score::Centi).or(mate)?,
        depth: whole("depth").unwrap_or(0).try_into().ok()?,
    })
}
