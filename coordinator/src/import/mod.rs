//! Storing games from elsewhere, a batch at a time so that play goes on meanwhile.

mod collection;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use matchfarm_core::limits::{MAX_BRAINS, MAX_PLIES};
use matchfarm_core::records::replay;
use matchfarm_core::referee::played::{PlayedGame, Reason};
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::formats::IMPORTED;
use matchfarm_proto::{required, v1};

pub(crate) use self::collection::GameCollection;
use crate::admission::check_name;
use crate::error::{Error, Result, ensure};
use crate::referee_games;
use crate::store::{Fingerprint, Store, fingerprint};

const MOST_REFUSALS: usize = 1000;

/// A game that has passed its checks.
pub(crate) struct VerifiedGame {
    game: v1::ImportedGame,
    played: v1::PlayedGame,
    fingerprint: Fingerprint,
}

/// What an import has seen of one set of identical games.
struct Copies {
    /// The number of distinct labels of each kind: empty, an archive's id, or other text. The kinds
    /// are counted apart, because a file and matchfarm's export of it label the same game
    /// differently.
    labels: [usize; 3],
    /// The copies in the archive, including those that this import has added.
    held: usize,
}

#[derive(Default)]
pub(crate) struct Import {
    rules: HashMap<String, Arc<dyn Game>>,
    open: BTreeMap<String, GameCollection>,
    full: Vec<GameCollection>,
    /// The hash of each fingerprint and label that have appeared together.
    labels: HashSet<blake3::Hash>,
    copies: HashMap<Fingerprint, Copies>,
    outcome: v1::ImportGamesResponse,
}

/// The brains by side, or by seat in a referee's game.
fn names(game: &v1::ImportedGame) -> Vec<&str> {
    match game.brains.is_empty() {
        true => vec![&game.first, &game.second],
        false => game.brains.iter().map(String::as_str).collect(),
    }
}

/// A board game, if its moves and result agree with its rules.
fn replayed(sent: v1::PlayedGame, rules: &dyn Game) -> Result<v1::PlayedGame> {
    let mut played = PlayedGame::<String>::try_from(&sent)?;
    let plies = played.moves.len();
    if plies > MAX_PLIES as usize || played.opening_plies > plies {
        return Err(Error::invalid("the game or its opening is too long"));
    }
    let end = replay(rules, played.start.as_deref(), &played.moves).map_err(Error::invalid)?;
    if let Some(why) = end.breakdown() {
        return Err(Error::Invalid(why));
    }
    let may_be_overruled = played.verdict.reason == Reason::Adjudication;
    if !may_be_overruled && end.winner().is_some() && end.winner() != played.verdict.winner {
        return Err(Error::invalid("the result contradicts the final position"));
    }
    played.times.resize(plies, Default::default());
    // A record names the brains by the sides on which they ended, so no swap is left to apply.
    played.swapped = false;
    Ok(v1::PlayedGame {
        searches: sent.searches,
        packed_searches: sent.packed_searches,
        scale_factor: sent.scale_factor,
        pondering: sent.pondering,
        usage: sent.usage,
        ..(&played).into()
    })
}

/// A referee's game with all that follows from its ranks or scores, if it is well formed.
fn completed(mut played: v1::PlayedGame, seats: usize) -> Result<v1::PlayedGame, String> {
    if let Some(game) = &mut played.referee_game {
        referee_games::settle_ranks(&mut game.seats)?;
        let forfeit_of = |seat: u32| game.seats.get(seat as usize)?.forfeit.clone();
        if played.reason.is_empty() {
            let forfeit = (0..seats as u32).find_map(forfeit_of);
            played.reason = forfeit.unwrap_or_else(|| Reason::Rules.to_string());
        }
        for incident in (played.incidents.iter_mut()).filter(|it| it.reason.is_empty()) {
            incident.reason = incident.seat.and_then(forfeit_of).unwrap_or_default();
        }
        // A file may keep the incident of an overruled game without its reason.
        played.incidents.retain(|it| !it.reason.is_empty());
    }
    let winner = referee_games::check(&played, seats)?.winner();
    played.winner = winner.map(|winner| winner.to_string());
    Ok(played)
}

impl Import {
    /// Checks the games, and sets aside those that cannot be right.
    pub(crate) fn check(&mut self, games: Vec<v1::ImportedGame>) -> Vec<VerifiedGame> {
        let mut good = Vec::new();
        for game in games {
            let location = format!("{:.500}: line {}", game.file, game.line);
            match self.check_one(game) {
                Ok(checked) => good.push(checked),
                Err(why) => {
                    self.outcome.refused += 1;
                    if self.outcome.refusals.len() < MOST_REFUSALS {
                        let refusal = format!("{location}: {:.500}", why.to_string());
                        self.outcome.refusals.push(refusal);
                    }
                }
            }
        }
        good
    }

    fn check_one(&mut self, mut game: v1::ImportedGame) -> Result<VerifiedGame> {
        for name in names(&game) {
            check_name("a brain", name)?;
        }
        if !self.rules.contains_key(&game.game) {
            let rules = games::parse(&game.game).map_err(Error::invalid)?;
            self.rules.insert(game.game.clone(), rules);
        }
        let (rules, played) = (&self.rules[&game.game], game.played.take());
        let (brains, seats) = (names(&game).len(), rules.seats());
        ensure(brains == seats, || {
            format!("it names {brains} brains, and its game has {seats} seats")
        })?;
        let played = match rules.referee() {
            Some(_) => completed(required(played, "game")?, seats).map_err(Error::Invalid)?,
            None => replayed(required(played, "game")?, &**rules)?,
        };
        played.check_details()?;
        game.game = rules.spec();
        Ok(VerifiedGame {
            fingerprint: fingerprint(&game.game, &names(&game), &played),
            game,
            played,
        })
    }

    /// Whether to store the game. Identical games with different labels are separate games. So a
    /// game is new if the import has now shown more copies of it than the archive holds.
    fn is_new(&mut self, store: &Store, checked: &VerifiedGame) -> Result<bool> {
        let (game, fingerprint) = (&checked.game, &checked.fingerprint);
        let labelled = blake3::hash(&[&fingerprint[..], game.label.as_bytes()].concat());
        if !self.labels.insert(labelled) {
            return Ok(false);
        }
        let copies = match self.copies.entry(*fingerprint) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => vacant.insert(Copies {
                labels: [0; 3],
                held: store.count_copies(fingerprint)?,
            }),
        };
        let seen = &mut copies.labels[match game.label.as_str() {
            "" => 0,
            id if id.parse::<u64>().is_ok() => 1,
            _ => 2,
        }];
        *seen += 1;
        let is_new = *seen > copies.held;
        copies.held += usize::from(is_new);
        Ok(is_new)
    }

    pub(crate) fn store(
        &mut self,
        store: &Store,
        name: &str,
        games: Vec<VerifiedGame>,
        now_ms: i64,
    ) -> Result<()> {
        for checked in games {
            if !self.is_new(store, &checked)? {
                self.outcome.skipped += 1;
                continue;
            }
            let VerifiedGame { game, played, .. } = checked;
            let mut collection = match self.open.remove(&game.game) {
                Some(collection) => collection,
                None => GameCollection::new(store, name, IMPORTED, &game.game, now_ms)?,
            };
            let finished_at_ms = game.finished_at_ms.unwrap_or(now_ms);
            let names = names(&game);
            collection.add(store, &names, &played, finished_at_ms)?;
            self.outcome.imported += 1;
            if collection.brain_count() + names.len() > MAX_BRAINS {
                self.full.push(collection);
            } else {
                self.open.insert(game.game, collection);
            }
        }
        Ok(())
    }

    /// Makes all of the import visible at once.
    pub(crate) fn finish(mut self, store: &Store) -> Result<v1::ImportGamesResponse> {
        for collection in self.full.into_iter().chain(self.open.into_values()) {
            self.outcome.tournament_ids.push(collection.id);
            collection.finish(store, "Imported games")?;
        }
        self.outcome.tournament_ids.sort_unstable();
        Ok(self.outcome)
    }
}
