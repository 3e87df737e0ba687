//! Turns a user's book of openings into the file that the coordinator plays from.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use matchfarm_core::books::{Book, Order, Polyglot, transform};
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::opening::Opening;
use tempfile::NamedTempFile;

use crate::error::bad_input;
use crate::os;
use crate::output::safe_line;
use crate::record_files::{self, Contents};

/// How many openings are drawn from a Polyglot book, unless `count` says.
pub(super) const DRAWN_OPENINGS: u32 = 10_000;
pub(super) const MAX_DRAWN_OPENINGS: u32 = 10_000_000;
const NO_ROOM: &str = "cannot write the checked openings to a temporary file";

/// A tournament's `openings`, when they come from a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BookRequest {
    pub file: PathBuf,
    /// The name to use in messages, if `file` is only a temporary copy.
    pub alias: Option<PathBuf>,
    /// `sequential`, which is the default, or `random`.
    pub order: Option<String>,
    /// Each opening is cut off after this many moves.
    pub plies: Option<u32>,
    /// The opening to begin with, counted from 1.
    pub start: Option<u64>,
    /// How many openings to draw from a Polyglot book.
    pub count: Option<u32>,
    /// Leave out an opening whose position an earlier one has.
    pub unique: bool,
    /// Follow the book with its rotations and mirror images.
    pub transform: bool,
}

impl BookRequest {
    /// Its keys, as they are stored with a tournament.
    pub(super) fn keys(&self) -> Vec<(&'static str, Option<String>)> {
        vec![
            ("order", self.order.clone()),
            ("plies", self.plies.map(|it| it.to_string())),
            ("start", self.start.map(|it| it.to_string())),
            ("count", self.count.map(|it| it.to_string())),
            ("unique", self.unique.then(|| true.to_string())),
            ("transform", self.transform.then(|| true.to_string())),
        ]
    }

    /// The inverse of [`Self::keys`].
    pub(crate) fn of_keys(file: PathBuf, key: impl Fn(&str) -> Option<String>) -> Self {
        Self {
            file,
            alias: None,
            order: key("order"),
            plies: key("plies").and_then(|it| it.parse().ok()),
            start: key("start").and_then(|it| it.parse().ok()),
            count: key("count").and_then(|it| it.parse().ok()),
            unique: key("unique").is_some(),
            transform: key("transform").is_some(),
        }
    }
}

/// Where an opening lies in a file: its offset and its length.
type Span = (u64, usize);

/// Checks every opening in a file, folder or archive, and writes them to a temporary file.
///
/// A book of text is read once, as a stream. Only each opening's offset and length are kept in
/// memory.
pub(crate) fn prepare(
    request: BookRequest,
    game: &dyn Game,
    seed: u64,
) -> anyhow::Result<NamedTempFile> {
    let path = request.alias.as_ref().unwrap_or(&request.file);
    let order = Order::new(request.order.as_deref(), request.start, seed).map_err(bad_input)?;
    if request.transform && !transform::can_transform(game) {
        let game = game.name();
        return Err(bad_input(format!(
            "transform is for gomoku and go, not {game}"
        )));
    }
    let mut file = NamedTempFile::new().context(NO_ROOM)?;
    let mut output = BufWriter::new(file.as_file());
    let mut spans: Vec<Span> = Vec::new();
    let (mut offset, mut seen) = (0, HashSet::new());
    let has_polyglot = read(&request, game, seed, |opening| {
        if request.transform && opening.start.is_some() {
            return Err(refuse(
                path,
                "transform needs openings of moves, not positions",
            ));
        }
        if request.unique && !seen.insert(opening.position(game)?.hash()) {
            return Ok(());
        }
        let line = opening.to_line() + "\n";
        output.write_all(line.as_bytes()).context(NO_ROOM)?;
        if !order.changes_nothing() {
            spans.push((offset, line.len()));
        }
        offset += line.len() as u64;
        Ok(())
    })?;
    output.flush().context(NO_ROOM)?;
    drop(output);
    if offset == 0 {
        return Err(refuse(path, "the book has no openings"));
    }
    if request.count.is_some() && !has_polyglot {
        let why = "count says how many openings to draw from a Polyglot book, and this is none";
        return Err(refuse(path, why));
    }
    if !order.changes_nothing() {
        order.arrange(&mut spans).map_err(|why| refuse(path, why))?;
        file = copy_spans(file.as_file(), &spans).context(NO_ROOM)?;
    }
    if request.transform {
        file = with_images(&file, game).context(NO_ROOM)?;
    }
    Ok(file)
}

/// Calls `take` with each opening. Returns whether any came from a Polyglot book.
fn read(
    request: &BookRequest,
    game: &dyn Game,
    seed: u64,
    mut take: impl FnMut(Opening) -> anyhow::Result<()>,
) -> anyhow::Result<bool> {
    let mut has_polyglot = false;
    record_files::try_search(&request.file, request.alias.as_deref(), |found| {
        let place = Path::new(found.place);
        let input = match found.contents {
            Contents::Bytes(_) if !found.is_named && is_about_the_book(found.name) => return Ok(()),
            Contents::Bytes(input) => input,
            Contents::PassedOver(_) => return Ok(()),
            Contents::Unreadable(why) => return Err(refuse(place, why)),
        };
        let mut bytes = Vec::new();
        let head = (&mut *input)
            .take(Polyglot::HEAD_BYTES)
            .read_to_end(&mut bytes);
        head.map_err(|why| refuse(place, why))?;
        if Polyglot::recognises(found.name, &bytes) {
            has_polyglot = true;
            (input.read_to_end(&mut bytes)).map_err(|why| refuse(place, why))?;
            let book = Polyglot::new(&bytes, game).map_err(|why| refuse(place, why))?;
            let mut numbers = 0..request.count.unwrap_or(DRAWN_OPENINGS);
            return numbers.try_for_each(|number| take(book.opening(request.plies, seed, number)));
        }
        let book = Book::new(
            found.name,
            bytes.as_slice().chain(input),
            game,
            request.plies,
        );
        let mut book = book.map_err(|why| refuse(place, why))?;
        book.try_for_each(|opening| take(opening.map_err(|why| refuse(place, why))?))
    })?;
    Ok(has_polyglot)
}

/// The whole book under each symmetry in turn.
fn with_images(book: &NamedTempFile, game: &dyn Game) -> io::Result<NamedTempFile> {
    let mut output = BufWriter::new(NamedTempFile::new()?);
    for symmetry in 0..transform::SYMMETRIES {
        for line in BufReader::new(book.reopen()?).lines() {
            if let Some(image) = transform::image(game, &Opening::from_line(&line?), symmetry) {
                writeln!(output, "{}", image.to_line())?;
            }
        }
    }
    Ok(output.into_inner()?)
}

/// Whether a file in a book's folder or archive is documentation, such as a README.
fn is_about_the_book(name: &str) -> bool {
    let name = name.to_lowercase();
    let starts = ["readme", "license", "licence", "copying"];
    name.ends_with(".md") || starts.iter().any(|start| name.starts_with(start))
}

fn refuse(path: &Path, why: impl std::fmt::Display) -> anyhow::Error {
    bad_input(safe_line(&format!("{}: {why}", path.display())))
}

fn copy_spans(source: &File, spans: &[Span]) -> io::Result<NamedTempFile> {
    let mut output = BufWriter::new(NamedTempFile::new()?);
    let mut line = Vec::new();
    for &(offset, length) in spans {
        line.resize(length, 0);
        os::read_exact_at(source, &mut line, offset)?;
        output.write_all(&line)?;
    }
    Ok(output.into_inner()?)
}
