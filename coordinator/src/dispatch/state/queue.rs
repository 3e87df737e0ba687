//! Which of a tournament's games to hand out next.
//!
//! Tables take turns, and so do the matches of a table, with a pair or block of games each. The
//! schedule is never listed, so a match takes memory only once its turn has come.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use matchfarm_core::key::{GameKey, MatchKey, TableKey};
use matchfarm_core::tournament::competition::{Competition, Table, Tally};

/// Once this many of a table's matches have been passed over, its later matches wait for them.
const MOST_PASSED_OVER: usize = 100_000;

#[derive(Default)]
pub(crate) struct Queue {
    tables: BTreeMap<TableKey, TableQueue>,
    /// The table served last, so that tables take turns.
    last_table: Option<TableKey>,
    /// Games that their match's cursor has already passed: returned ones, and tie-breaks.
    requeued: BTreeSet<GameKey>,
    /// Games under lease.
    out: HashSet<GameKey>,
}

/// Goes through one table's matches in rounds, and takes a block of games from each.
#[derive(Default)]
struct TableQueue {
    /// Matches whose turn came while they could not be played.
    passed_over: VecDeque<MatchKey>,
    /// The first match that has not had a turn.
    fresh: u32,
    /// Matches that wait for their next turn.
    later: VecDeque<MatchKey>,
    /// The index of the next game, for each match that has been reached and has more.
    cursors: HashMap<u32, u32>,
}

struct Search<'a, F> {
    competition: &'a Competition,
    out: &'a HashSet<GameKey>,
    playable: F,
}

impl<F: Fn(GameKey) -> bool> Search<'_, F> {
    fn is_free(&self, key: GameKey) -> bool {
        self.competition.wants(key) && !self.out.contains(&key)
    }

    /// The first free game of a match, starting at `from`.
    fn next_free(&self, from: GameKey) -> Option<GameKey> {
        let key = from.of_match;
        let settled = self.competition.tally(key).map_or(0, Tally::settled);
        let indices = from.index.max(settled)..self.competition.games_due(key);
        indices
            .map(|index| key.game(index))
            .find(|&game| self.is_free(game))
    }

    /// The game, followed by those of the rest of its block that are free too.
    fn block_from(&self, game: GameKey) -> Vec<GameKey> {
        let rest = game.index + 1..self.competition.block_of(game).end;
        let rest = rest.map(|index| game.of_match.game(index));
        let free = rest.filter(|&later| self.is_free(later));
        [game].into_iter().chain(free).collect()
    }
}

impl TableQueue {
    fn peek(
        &mut self,
        key: MatchKey,
        search: &Search<'_, impl Fn(GameKey) -> bool>,
    ) -> Option<GameKey> {
        let cursor = self.cursors.get_mut(&key.number)?;
        let game = search.next_free(key.game(*cursor));
        match game {
            Some(game) => *cursor = game.index,
            None => drop(self.cursors.remove(&key.number)),
        }
        game
    }

    /// Moves the cursor past `game`'s block, and says whether the match has more.
    fn advance(&mut self, game: GameKey, competition: &Competition) -> bool {
        let (key, next) = (game.of_match, competition.block_of(game).end);
        let has_more = next < competition.games_due(key);
        match has_more {
            true => self.cursors.insert(key.number, next),
            false => self.cursors.remove(&key.number),
        };
        has_more
    }

    /// Takes a game from the given match, whether or not it is that match's turn.
    fn take_from(
        &mut self,
        key: MatchKey,
        search: &Search<'_, impl Fn(GameKey) -> bool>,
    ) -> Option<GameKey> {
        let next = self.peek(key, search);
        let game = next.filter(|&game| (search.playable)(game))?;
        self.advance(game, search.competition);
        Some(game)
    }

    fn take(
        &mut self,
        table: &Table,
        search: &Search<'_, impl Fn(GameKey) -> bool>,
    ) -> Option<GameKey> {
        let game = self.take_passed_over(search).or_else(|| {
            while self.passed_over.len() < MOST_PASSED_OVER {
                let key = if self.fresh < table.match_count() {
                    self.cursors.insert(self.fresh, 0);
                    self.fresh += 1;
                    table.key.match_key(self.fresh - 1)
                } else {
                    self.later.pop_front()?
                };
                match self.peek(key, search) {
                    Some(game) if (search.playable)(game) => return Some(game),
                    Some(_) => self.passed_over.push_back(key),
                    None => {}
                }
            }
            None
        })?;
        if self.advance(game, search.competition) {
            self.later.push_back(game.of_match);
        }
        Some(game)
    }

    fn take_passed_over(
        &mut self,
        search: &Search<'_, impl Fn(GameKey) -> bool>,
    ) -> Option<GameKey> {
        let mut index = 0;
        while let Some(&key) = self.passed_over.get(index) {
            match self.peek(key, search) {
                Some(game) if !(search.playable)(game) => index += 1,
                found => {
                    self.passed_over.remove(index);
                    if found.is_some() {
                        return found;
                    }
                }
            }
        }
        None
    }
}

impl Queue {
    /// Takes the next block, or what is left of one, that is `playable`, and marks it as out. Requeued games
    /// come first, then the `warm` match, whose brains the worker has running, and then the rest.
    pub(crate) fn take(
        &mut self,
        competition: &Competition,
        warm: Option<MatchKey>,
        playable: impl Fn(GameKey) -> bool,
    ) -> Option<Vec<GameKey>> {
        let search = Search {
            competition,
            out: &self.out,
            playable,
        };
        // The search also drops requeued games that have a result by now or are out again.
        let goes = |&game: &GameKey| !search.is_free(game) || (search.playable)(game);
        let is_free = |&game: &GameKey| search.is_free(game);
        let requeued = self.requeued.extract_if(.., goes).find(is_free);
        let game = requeued
            .or_else(|| self.tables.get_mut(&warm?.table)?.take_from(warm?, &search))
            .or_else(|| {
                let has_had_turn = |key| Some(key) <= self.last_table;
                let open = || competition.open_tables();
                let waiting = open().filter(|table| !has_had_turn(table.key));
                let served = open().take_while(|table| has_had_turn(table.key));
                waiting.chain(served).find_map(|table| {
                    let queue = self.tables.entry(table.key).or_default();
                    queue.take(table, &search)
                })
            })?;
        let games = search.block_from(game);
        self.last_table = Some(games[0].of_match.table);
        self.out.extend(&games);
        Some(games)
    }

    /// Marks a game as out. Returns false if it was out already.
    pub(crate) fn claim(&mut self, game: GameKey) -> bool {
        self.out.insert(game)
    }

    /// Returns a game from its lease. It is handed out again unless it has a result by then.
    pub(crate) fn give_back(&mut self, game: GameKey) {
        self.out.remove(&game);
        self.requeued.insert(game);
    }

    /// Adds games that became due after their match's last turn.
    pub(crate) fn add(&mut self, games: impl IntoIterator<Item = GameKey>) {
        self.requeued.extend(games);
    }

    pub(crate) fn close_table(&mut self, table: TableKey) {
        self.tables.remove(&table);
    }

    /// Starts again from the first match, as is needed after a correction.
    pub(crate) fn rewind(&mut self) {
        self.tables.clear();
        self.requeued.clear();
    }

    /// A game of each match whose turn came while it could not be played.
    pub(crate) fn held_back(&self, competition: &Competition) -> impl Iterator<Item = GameKey> {
        let is_free = |game: &GameKey| competition.wants(*game) && !self.out.contains(game);
        let passed_over = self.tables.values().flat_map(|table| {
            let next = |key: &MatchKey| Some(key.game(*table.cursors.get(&key.number)?));
            table.passed_over.iter().filter_map(next)
        });
        passed_over
            .chain(self.requeued.iter().copied())
            .filter(is_free)
    }

    pub(crate) fn has_games_out(&self) -> bool {
        !self.out.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use matchfarm_core::tournament::competition::Plan;

    use super::*;

    fn round_robin(brains: usize, games: u32) -> Competition {
        let mut competition = Competition::new(Plan {
            format: "round-robin".into(),
            games: Some(games),
            alternate: true,
            seed: 1,
            ratings: vec![None; brains],
        })
        .unwrap();
        for table in competition.next_tables() {
            competition.add_table(table);
        }
        competition
    }

    /// Each lease as its match and its games' indices.
    fn drain(queue: &mut Queue, competition: &Competition, blocked: u32) -> Vec<(u32, Vec<u32>)> {
        let take = || queue.take(competition, None, |game| game.of_match.number != blocked);
        let brief = |games: Vec<GameKey>| {
            (
                games[0].of_match.number,
                games.iter().map(|game| game.index).collect(),
            )
        };
        std::iter::from_fn(take).map(brief).collect()
    }

    #[test]
    fn every_match_gets_a_pair_before_any_gets_more() {
        let order = drain(&mut Queue::default(), &round_robin(3, 3), u32::MAX);
        let pairs = (0..3).map(|number| (number, vec![0, 1]));
        let singles = (0..3).map(|number| (number, vec![2]));
        assert_eq!(order, pairs.chain(singles).collect::<Vec<_>>());
    }

    #[test]
    fn a_blocked_match_holds_up_no_other_and_is_not_forgotten() {
        let (mut queue, competition) = (Queue::default(), round_robin(3, 4));
        assert_eq!(drain(&mut queue, &competition, 0).len(), 4);
        assert_eq!(
            drain(&mut queue, &competition, 1),
            [(0, vec![0, 1]), (0, vec![2, 3])]
        );
    }

    #[test]
    fn a_warm_match_goes_on_out_of_turn_and_no_game_goes_out_twice() {
        let (mut queue, competition) = (Queue::default(), round_robin(3, 4));
        let warm = queue.take(&competition, None, |_| true).unwrap()[0].of_match;
        assert_eq!(
            queue.take(&competition, Some(warm), |_| true),
            Some(vec![warm.game(2), warm.game(3)])
        );
        let next = queue.take(&competition, Some(warm), |_| true).unwrap();
        assert_eq!(next[0].of_match.number, 1);
        let rest = drain(&mut queue, &competition, u32::MAX);
        assert_eq!(rest, [(2, vec![0, 1]), (1, vec![2, 3]), (2, vec![2, 3])]);
    }

    #[test]
    fn a_pair_that_comes_back_goes_out_first_and_together() {
        let (mut queue, competition) = (Queue::default(), round_robin(2, 1_000_000_000));
        let first = queue.take(&competition, None, |_| true).unwrap();
        queue.take(&competition, None, |_| true).unwrap();
        first.iter().for_each(|&game| queue.give_back(game));
        assert_eq!(queue.take(&competition, None, |_| true), Some(first));
        assert_eq!(
            queue.take(&competition, None, |_| true).unwrap()[0].index,
            4
        );
    }
}
