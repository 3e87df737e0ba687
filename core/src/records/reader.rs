//! Reading a file a game at a time.

use std::io::Read;

use super::error::ReadError;
use super::format::Format;
use super::formats::json_fields::Fields;
use super::formats::{InputFormat, jsonl, seat_lines};
use super::parsed::ParsedGame;
use super::parsed::assumption::Assumption;
use super::record::{Imported, ReportedResult};
use super::referee_record::{AnyImported, AnyResult};
use super::scanner::Scanner;
use crate::rules::game::Game;
use crate::rules::judge::Ruling;

/// Reads the games of one file lazily. After a bad game it goes on with the next.
pub struct Reader<'a> {
    scanner: Scanner<'a>,
    format: InputFormat,
}

impl<'a> Reader<'a> {
    /// `file_name` has no folders. It hints at the format, and may hold a PSQ game's result.
    pub fn new(file_name: &str, input: impl Read + 'a) -> Result<Self, ReadError> {
        let scanner = Scanner::new(file_name, input)?;
        match InputFormat::detect(&scanner) {
            Some(format) => Ok(Self { scanner, format }),
            None => Err(scanner.into_error()),
        }
    }

    fn parsed_games(mut self) -> impl Iterator<Item = Result<ParsedGame, ReadError>> {
        std::iter::from_fn(move || self.format.read(&mut self.scanner))
    }

    /// Each game, checked by the rules. `given` is the game that the user named, which fills in
    /// whatever a record does not say about its own.
    pub fn games(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<Imported, ReadError>> {
        self.games_with_assumptions(given).map(|game| Ok(game?.0))
    }

    /// Like [`Self::games`], with what had to be assumed about each.
    #[doc(hidden)]
    pub fn games_with_assumptions(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<(Imported, Vec<Assumption>), ReadError>> {
        self.parsed_games().map(move |parsed| {
            parsed?
                .into_imported(given)
                .map(|(game, _, assumed)| (game, assumed))
        })
    }

    /// Like [`outcomes`], with what had to be assumed about each.
    #[doc(hidden)]
    pub fn outcomes(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<(ReportedResult, Vec<Assumption>), ReadError>> {
        self.parsed_games()
            .map(move |parsed| parsed?.into_reported_result(given))
    }

    /// Like [`Self::games_with_assumptions`], with referee games too.
    #[doc(hidden)]
    pub fn any_games(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<(AnyImported, Vec<Assumption>), ReadError>> {
        self.parsed_games().map(move |parsed| {
            let parsed = parsed?;
            let Some(fields) = &parsed.by_seats else {
                let (imported, details, assumptions) = parsed.into_imported(given)?;
                return Ok((AnyImported::Board(imported, details), assumptions));
            };
            let record = seat_lines::record(Fields::of_game(fields), given, parsed.finished_at_ms);
            let imported = AnyImported::Referee {
                record: record.map_err(|why| parsed.error(why))?,
                usage: seat_lines::usage(Fields::of_game(fields)),
                line: parsed.line,
                label: parsed.label,
            };
            Ok((imported, Vec::new()))
        })
    }

    /// Like [`Self::outcomes`], with games of any number of seats.
    #[doc(hidden)]
    pub fn any_results(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<(AnyResult, Vec<Assumption>), ReadError>> {
        self.parsed_games().map(move |parsed| {
            let parsed = parsed?;
            let Some(fields) = &parsed.by_seats else {
                let (result, assumptions) = parsed.into_reported_result(given)?;
                return Ok((AnyResult::Sides(result), assumptions));
            };
            let result = seat_lines::result(Fields::of_game(fields));
            Ok((result.map_err(|why| parsed.error(why))?, Vec::new()))
        })
    }

    /// The line on which each game begins, and the referee's view of its moves.
    #[doc(hidden)]
    pub fn rulings(
        self,
        given: Option<&dyn Game>,
    ) -> impl Iterator<Item = Result<(u64, Ruling), ReadError>> {
        let rule = move |parsed: ParsedGame| Ok((parsed.line, parsed.into_ruling(given)?));
        self.parsed_games().map(move |parsed| rule(parsed?))
    }

    /// Whether the file is JSON with an object on each line, and not a list or another format.
    #[doc(hidden)]
    pub fn is_json_lines(&self) -> bool {
        let first = self.scanner.first_lines().next().unwrap_or_default();
        let is_list = first == "[" || first.starts_with('[') && jsonl::is_game(first);
        self.format == InputFormat::Writable(Format::Jsonl) && !is_list
    }
}

/// The players and result of each game in a file, whatever the game and whether or not the file
/// has its moves. `file_name` only hints at the format.
pub fn outcomes<'a, R: Read + 'a>(
    file_name: &str,
    input: R,
) -> Result<impl Iterator<Item = Result<ReportedResult, ReadError>> + use<'a, R>, ReadError> {
    let parsed_games = Reader::new(file_name, input)?.parsed_games();
    Ok(parsed_games.map(|parsed| Ok(parsed?.into_reported_result(None)?.0)))
}
