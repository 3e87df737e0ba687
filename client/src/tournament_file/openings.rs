//! Reads the `openings` key: random moves, Swap2, a book or an engine's `genfens`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use matchfarm_core::input::spec::{Spec, SpecError};
use matchfarm_core::input::suggest;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::opening::Opening;
use matchfarm_core::tournament::Tournament;
use matchfarm_proto::v1::{self, Origin};

use super::book::{self, BookRequest, MAX_DRAWN_OPENINGS};
use super::genfens::{GENFENS, Genfens};
use crate::error::bad_input;
use crate::settings::Setting;
use crate::submission::{Diagnostics, LocalFiles, STORED_COPIES, read_digest};

const BOOK_KEYS: [&str; 9] = [
    "file",
    "digest",
    "stored",
    "order",
    "plies",
    "start",
    "count",
    "unique",
    "transform",
];
const MAX_RANDOM_PLIES: u32 = 1000;
const USUAL_RANDOM_PLIES: u32 = 4;

pub(crate) enum OpeningSource {
    Random { plies: u32 },
    Swap2,
    Book(BookSource),
}

pub(crate) enum BookSource {
    File(BookFile),
    Genfens(Genfens),
}

pub(crate) struct BookFile {
    request: BookRequest,
    /// The digest that `show --toml` recorded for the openings in their order of play.
    digest: Option<String>,
    /// The file is a coordinator's stored copy of the openings, and is used unchanged.
    is_stored: bool,
}

/// Figures about a book, for the warnings of settings that have no effect.
pub(super) struct BookShape {
    /// The number of moves at which they were cut off.
    pub plies: Option<u32>,
    pub fewest_moves: u32,
    pub most_moves: u32,
    /// Whether any has a starting position of its own.
    pub has_positions: bool,
}

impl OpeningSource {
    pub(crate) fn is_swap2(&self) -> bool {
        matches!(self, Self::Swap2)
    }

    pub(crate) fn read(setting: &Setting) -> Result<Self> {
        if setting.is_table() {
            return book_table(setting);
        }
        let text = setting.text()?;
        let word = text.split(':').next().unwrap_or_default().trim();
        match word.to_lowercase().as_str() {
            "random" => setting.parse(random),
            "swap2" => {
                setting.parse(|text| Spec::parse(text)?.finish())?;
                Ok(Self::Swap2)
            }
            _ if setting.place.resolve(text).exists() => book(setting),
            GENFENS => Ok(Self::Book(BookSource::Genfens(Genfens::read(setting)?))),
            _ => match suggest::nearest(word, ["random", "swap2", GENFENS, "none"]) {
                Some(near) if !word.contains(['.', '/']) => Err(setting.error(format!(
                    "openings {text:?} is no file; did you mean {near:?}?"
                ))),
                _ if text.contains('=') => book_table(setting),
                _ => book(setting),
            },
        }
    }
}

fn random(text: &str) -> Result<OpeningSource, SpecError> {
    let mut spec = Spec::parse(text)?;
    let plies = spec.number("plies", 0..=MAX_RANDOM_PLIES)?;
    spec.finish()?;
    let plies = plies.unwrap_or(USUAL_RANDOM_PLIES);
    Ok(OpeningSource::Random { plies })
}

fn book(file: &Setting) -> Result<OpeningSource> {
    book_at(file.path()?, None, [None, None, None]).map(OpeningSource::Book)
}

fn book_table(setting: &Setting) -> Result<OpeningSource> {
    let [file, digest, stored, reading @ ..] = setting.fields(BOOK_KEYS)?;
    let file = file.ok_or_else(|| setting.error("openings needs a file"))?;
    let is_stored = stored.map_or(Ok(false), |it| it.boolean())?;
    if let Some(key) = reading.iter().flatten().next().filter(|_| is_stored) {
        let key = &key.key;
        return Err(setting.error(format!(
            "stored openings are played as they are, so they take no {key}"
        )));
    }
    let path = match file.path() {
        Err(error) if digest.is_some() => Err(bad_input(format!("{error}; {STORED_COPIES}"))),
        path => path,
    };
    let [order, plies, start, count, unique, transform] = reading;
    let mut book = book_file(path?, None, [order, plies, start])?;
    book.request.count = (count.map(|it| it.number(1..=MAX_DRAWN_OPENINGS))).transpose()?;
    book.request.unique = unique.map_or(Ok(false), |it| it.boolean())?;
    book.request.transform = transform.map_or(Ok(false), |it| it.boolean())?;
    book.digest = digest.as_ref().map(read_digest).transpose()?;
    book.is_stored = is_stored;
    Ok(OpeningSource::Book(BookSource::File(book)))
}

pub(crate) fn book_at(
    file: PathBuf,
    alias: Option<PathBuf>,
    reading: [Option<Setting>; 3],
) -> Result<BookSource> {
    book_file(file, alias, reading).map(BookSource::File)
}

fn book_file(
    file: PathBuf,
    alias: Option<PathBuf>,
    [order, plies, start]: [Option<Setting>; 3],
) -> Result<BookFile> {
    Ok(BookFile {
        request: BookRequest {
            file,
            alias,
            order: order.map(|it| it.name()).transpose()?,
            plies: plies.map(|it| it.number(0..=u32::MAX)).transpose()?,
            start: start.map(|it| it.number(1..=u64::MAX)).transpose()?,
            count: None,
            unique: false,
            transform: false,
        },
        digest: None,
        is_stored: false,
    })
}

impl BookSource {
    /// Checks the openings and adds them to `files`. Returns their digest there.
    pub(super) fn load(
        &self,
        game: &dyn Game,
        tournament: &Tournament,
        files: &mut LocalFiles,
        diagnostics: &mut Diagnostics,
    ) -> Result<(String, BookShape)> {
        let genfens = match self {
            Self::File(book) => return book.load(game, tournament.seed, files, diagnostics),
            Self::Genfens(genfens) => genfens,
        };
        let prepared = genfens.prepare(tournament, game, files)?;
        let shape = BookShape {
            plies: None,
            fewest_moves: 0,
            most_moves: 0,
            has_positions: true,
        };
        Ok((files.add_file(prepared.path())?.digest, shape))
    }

    /// Notes the book's path and the keys with which it is read.
    pub(super) fn describe(&self, tournament: &Tournament, origin: &mut Origin) {
        let (path, keys) = match self {
            Self::Genfens(genfens) => (GENFENS.to_owned(), genfens.keys(tournament)),
            Self::File(book) => {
                let BookRequest { file, alias, .. } = &book.request;
                let mut keys = book.request.keys();
                keys.push(("stored", book.is_stored.then(|| true.to_string())));
                (alias.as_ref().unwrap_or(file).display().to_string(), keys)
            }
        };
        let setting = |(name, value): (&str, Option<String>)| {
            let (name, value) = (name.to_owned(), value?);
            Some(v1::Setting { name, value })
        };
        origin.book_path = Some(path);
        origin.book_settings = keys.into_iter().filter_map(setting).collect();
    }
}

impl BookFile {
    fn load(
        &self,
        game: &dyn Game,
        seed: u64,
        files: &mut LocalFiles,
        diagnostics: &mut Diagnostics,
    ) -> Result<(String, BookShape)> {
        let prepared = (!self.is_stored).then(|| book::prepare(self.request.clone(), game, seed));
        let prepared = prepared.transpose()?;
        let path = prepared
            .as_ref()
            .map_or(&*self.request.file, |it| it.path());
        let shape = self.shape(path, game)?;
        let digest = files.add_file(path)?.digest;
        if self.digest.as_ref().is_some_and(|it| *it != digest) {
            diagnostics.warn(format!(
                "the openings are not those that their digest was written for: {} has changed, \
                 or the seed that shuffles it; {STORED_COPIES}",
                self.request.file.display()
            ));
        }
        Ok((digest, shape))
    }

    /// Measures openings in their stored form. It also checks them, unless `book::prepare` already
    /// has.
    fn shape(&self, path: &Path, game: &dyn Game) -> Result<BookShape> {
        let refuse = |why: String| bad_input(format!("{}: {why}", path.display()));
        let unreadable = |error: std::io::Error| refuse(error.to_string());
        let mut shape = BookShape {
            plies: self.request.plies,
            fewest_moves: u32::MAX,
            most_moves: 0,
            has_positions: false,
        };
        let lines = BufReader::new(File::open(path).map_err(unreadable)?).lines();
        for (number, line) in (1u64..).zip(lines) {
            let line = line.map_err(unreadable)?;
            let opening = Opening::from_line(&line);
            if self.is_stored {
                let checked = match opening.position(game) {
                    _ if !line.contains('\t') => Err("it has no tab; leave out stored".into()),
                    Ok(position) if position.winner().is_some() => Err("the game is over".into()),
                    outcome => outcome.map(drop).map_err(|why| why.to_string()),
                };
                checked.map_err(|why| refuse(format!("line {number}: {why}")))?;
            }
            let moves = u32::try_from(opening.moves.len()).context("an opening is too long")?;
            shape.fewest_moves = shape.fewest_moves.min(moves);
            shape.most_moves = shape.most_moves.max(moves);
            shape.has_positions |= opening.start.is_some();
        }
        match shape.fewest_moves <= shape.most_moves {
            true => Ok(shape),
            false => Err(refuse("the book has no openings".into())),
        }
    }
}
