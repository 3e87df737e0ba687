//! Reads the files of an import on a thread of its own, and sends their games in batches.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use matchfarm_client::output;
use matchfarm_client::record_files::{self, FoundFile};
use matchfarm_core::records::{AnyImported, ReadError};
use matchfarm_core::referee::program::RefereeGame;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games::stored;
use matchfarm_proto::v1::{ImportGamesRequest, ImportedGame, PlayedGame};
use tokio::sync::mpsc;

use crate::commands::records::inputs::{self, AffectedGames, Assumptions, about, pass_over};

/// A message goes out once it holds this many games, or this many moves.
const BATCH_GAMES: usize = 500;
const BATCH_PLIES: usize = 50_000;
/// A longer label is sent as its digest, which identifies the game just as well.
const LONGEST_LABEL: usize = 64;

/// Whether a game's spec lacks the name or any option of the `given` one.
fn departs_from(given: &str, spec: &str) -> bool {
    let parts = [':', ','];
    let is_lacking = |part: &str| spec.split(parts).all(|own| own != part);
    given.split(parts).any(is_lacking)
}

/// How many moves would take as much room in a message as a referee game's answers and frames.
fn plies_like(game: &RefereeGame) -> usize {
    const PLY_BYTES: usize = 16;
    let answered = game.answers.iter().flat_map(|answer| &answer.lines);
    let shown = (game.frames.iter()).flat_map(|frame| frame.lines.iter().chain(&frame.picture));
    let texts = answered.chain(shown).map(|text| 1 + text.len() / PLY_BYTES);
    game.answers.len() + game.frames.len() + texts.sum::<usize>()
}

/// A game as the coordinator takes it, and its size in moves.
fn message(game: AnyImported, place: &str) -> (ImportedGame, usize) {
    let (mut message, label, plies) = match game {
        AnyImported::Board(game, details) => {
            let record = game.record;
            let mut played = PlayedGame::from(&record.played);
            played.set_details(details);
            // A search takes more room than its move, and so does each move of its PV.
            let searches = played.searches.iter();
            let of_searches: usize = searches.map(|search| 1 + search.pv.len() / 16).sum();
            let message = ImportedGame {
                game: record.game,
                first: record.first,
                second: record.second,
                played: Some(played),
                line: game.line,
                finished_at_ms: record.finished_at_ms,
                ..ImportedGame::default()
            };
            (message, game.label, record.played.moves.len() + of_searches)
        }
        AnyImported::Referee {
            record,
            usage,
            line,
            mut label,
        } => {
            // Different games often have the same bare result, so each such line is a game.
            if label.is_empty() && record.played.answers.is_empty() && record.played.seed == 0 {
                label = format!("{place}: line {line}");
            }
            let plies = plies_like(&record.played);
            let mut played = PlayedGame {
                // A record has no evidence of its forfeits.
                incidents: Vec::new(),
                ..record.played.into()
            };
            played.set_usage(&usage);
            let message = ImportedGame {
                game: record.game,
                brains: record.brains,
                played: Some(played),
                line,
                finished_at_ms: record.finished_at_ms,
                ..ImportedGame::default()
            };
            (message, label, plies)
        }
    };
    place.clone_into(&mut message.file);
    message.label = match label.len() > LONGEST_LABEL {
        true => blake3::hash(label.as_bytes()).to_string(),
        false => label,
    };
    (message, plies)
}

/// Reads the files, warns of invalid games and sends the valid ones. Its methods return `Break`
/// once the receiver has gone.
pub struct BatchSender {
    name: String,
    given: Option<Arc<dyn Game>>,
    sender: mpsc::Sender<ImportGamesRequest>,
    batch: Vec<ImportedGame>,
    batch_plies: usize,
    counts: ImportCounts,
}

impl BatchSender {
    pub fn new(
        name: String,
        given: Option<Arc<dyn Game>>,
        sender: mpsc::Sender<ImportGamesRequest>,
    ) -> Self {
        Self {
            name,
            given,
            sender,
            batch: Vec::new(),
            batch_plies: 0,
            counts: ImportCounts::default(),
        }
    }

    pub fn run(mut self, paths: &[PathBuf]) -> ImportCounts {
        // This stops early only if the gRPC call has failed, and that call reports why.
        let _ = self.read_all(paths);
        self.counts
    }

    fn read_all(&mut self, paths: &[PathBuf]) -> ControlFlow<()> {
        for path in paths {
            record_files::search(path, |found| self.read_file(found))?;
        }
        self.send()
    }

    fn read_file(&mut self, found: FoundFile) -> ControlFlow<()> {
        let place = found.place;
        let reader = inputs::open(found).unwrap_or_else(|why| {
            self.bad_file(why);
            None
        });
        let Some(reader) = reader else {
            return ControlFlow::Continue(());
        };
        let given = self.given.clone();
        let given_spec = given.as_ref().map(|game| game.spec());
        let mut games = reader.any_games(given.as_deref()).peekable();
        if games.peek().is_none() {
            pass_over(place, "it holds no games");
        }
        for game in games {
            match game {
                Ok((game, assumptions)) => {
                    let (game, plies) = message(game, place);
                    let line = format_args!("{place}: line {}", game.line);
                    self.counts.assumed.add(assumptions, line);
                    let overrules = |given: &str| departs_from(given, &game.game);
                    if given_spec.as_deref().is_some_and(overrules) {
                        self.counts.overruled.add(line);
                    }
                    self.push(game, plies)?;
                }
                Err(why @ ReadError::Bad { .. }) => {
                    self.counts.bad_games += 1;
                    output::warn(about(place, why));
                }
                Err(why) => self.bad_file(about(place, why)),
            }
        }
        ControlFlow::Continue(())
    }

    fn bad_file(&mut self, message: impl Display) {
        self.counts.bad_files += 1;
        output::warn(message);
    }

    fn push(&mut self, game: ImportedGame, plies: usize) -> ControlFlow<()> {
        self.counts.good += 1;
        self.batch_plies += plies;
        self.batch.push(game);
        match self.batch.len() >= BATCH_GAMES || self.batch_plies >= BATCH_PLIES {
            true => self.send(),
            false => ControlFlow::Continue(()),
        }
    }

    fn send(&mut self) -> ControlFlow<()> {
        self.batch_plies = 0;
        let specs: BTreeSet<&str> = self.batch.iter().map(|game| &*game.game).collect();
        let rules = specs.into_iter().filter_map(stored::text_for);
        let request = ImportGamesRequest {
            rules: rules.map(|text| text.to_string()).collect(),
            name: self.name.clone(),
            games: std::mem::take(&mut self.batch),
        };
        match self.sender.blocking_send(request) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }
}

/// What an import has found, for its report.
#[derive(Default)]
pub struct ImportCounts {
    pub good: u64,
    pub bad_games: u64,
    pub bad_files: u64,
    pub assumed: Assumptions,
    /// Games whose records state something other than `--game` does.
    pub overruled: AffectedGames,
}

impl ImportCounts {
    pub fn warnings(&self) -> Vec<String> {
        let overruled = "the record states another game, size or rule than --game, and was imported \
                         as it states; to change that, edit the file";
        let overruled = self.overruled.warning(overruled);
        self.assumed.warnings().chain(overruled).collect()
    }
}
