//! Storing games, and reading their outcomes back.

pub(super) mod corrections;
mod details;
pub(super) mod fingerprints;
pub(super) mod packing;
pub(super) mod referee_games;
pub(super) mod search;
mod set_aside;

use matchfarm_core::key::{GameKey, MatchKey};
use matchfarm_core::referee::Outcome;
use matchfarm_core::referee::played::Verdict;
use matchfarm_proto::v1;
use rusqlite::{Row, params};

use self::packing::{pack_evaluations, pack_moves, pack_times};
use self::referee_games::NO_SIDE;
use super::{Store, TournamentId, WorkerRowId, from_word, key_at};
use crate::error::{Error, Result};

const LONGEST_PUBLIC_MESSAGE: usize = 500;

/// The entrant on the first side, the start position and the packed moves.
type GameMoves = (u32, Option<String>, Vec<u8>);

/// A verified game, ready to be stored.
pub(crate) struct NewGame<'a> {
    pub tournament: TournamentId,
    pub key: GameKey,
    /// By seat. A board game stores them by the sides on which they ended, after any Swap2 swap.
    pub entrants: &'a [u32],
    pub worker: Option<WorkerRowId>,
    pub finished_at_ms: i64,
    pub played: &'a v1::PlayedGame,
}

/// The tables whose rows belong to one game, by its id in their column `game`. Incidents are not
/// among them, since they also name their tournament.
pub(super) const GAME_PARTS: [&str; 6] = [
    "dialogues",
    "game_details",
    "game_usage",
    "referee_games",
    "referee_seats",
    "seat_dialogues",
];

/// The columns that [`Store::read_outcome`] takes. The fourth is the side that ran out of time in a
/// drawn game, which the winner cannot tell us.
const OUTCOME: &str = "winner, reason, swapped,
    iif(winner = 'draw' AND reason = 'time', (SELECT side FROM incidents WHERE game = id), NULL),
    iif(first < 0, id, NULL)";

impl Store {
    fn read_outcome(&self, row: &Row<'_>) -> Result<Outcome> {
        let reason = from_word(&row.get::<_, String>(1)?)?;
        if let Some(referee_game) = row.get(4)? {
            return self.referee_outcome(referee_game, reason);
        }
        let (winner, blamed): (Option<String>, Option<String>) = (row.get(0)?, row.get(3)?);
        let winner = winner.as_deref().map(from_word).transpose()?;
        let blamed = blamed.as_deref().map(from_word).transpose()?;
        let verdict = Verdict { winner, reason };
        Ok(Outcome::of_board_game(verdict, row.get(2)?, blamed))
    }

    /// Returns its id.
    pub(crate) fn insert_game(&self, game: &NewGame<'_>) -> Result<u64> {
        let (tournament, played) = (game.tournament, game.played);
        let [stage, table, number, index] = game.key.parts();
        let sides = match played.referee_game {
            Some(_) => Some([NO_SIDE; 2]),
            None => played.by_side(game.entrants).map(|it| it.map(i64::from)),
        };
        let [first, second] = sides.ok_or_else(|| Error::invalid("a board game has two seats"))?;
        self.execute(
            "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                tournament,
                stage,
                table,
                number,
                index,
                first,
                second,
                played.swapped,
                played.winner.as_deref().map(str::to_ascii_lowercase),
                played.reason.to_ascii_lowercase(),
                game.worker,
                game.finished_at_ms,
                played.start,
                played.opening_plies,
                pack_moves(&played.moves),
                pack_times(&played.times_us),
                pack_evaluations(&played.evaluations),
            ],
        )?;
        let id = self.0.last_insert_rowid();
        self.insert_details(id, played)?;
        for incident in &played.incidents {
            // The check of a report limits the length of `message`, but not of `public_message`.
            let public = incident.public_message.as_ref();
            let public = public.filter(|it| it.len() <= LONGEST_PUBLIC_MESSAGE);
            let seat = incident.seat.filter(|_| played.referee_game.is_some());
            let (side, reason) = match seat {
                Some(seat) => (seat.to_string(), &incident.reason),
                None => (incident.side.clone(), &played.reason),
            };
            self.execute(
                "REPLACE INTO incidents VALUES (?, lower(?), ?, ?, ?, ?, lower(?), ?, ?)",
                params![
                    id,
                    side,
                    tournament,
                    incident.message,
                    incident.dialogue,
                    incident.stderr,
                    reason,
                    public,
                    seat
                ],
            )?;
        }
        if let Some(record) = &played.referee_game {
            self.insert_referee_game(id, record, game.entrants, &played.dialogues)?;
        } else if let [first, second] = &played.dialogues[..] {
            let sql = "INSERT INTO dialogues VALUES (?, ?, ?)";
            self.execute(sql, params![id, first, second])?;
        }
        Ok(id as u64)
    }

    /// Visits the stored games of a match in order, from `from` on. A referee's game comes with its
    /// seed, unless that is 0, which is what an import stores for none.
    pub(crate) fn each_outcome(
        &self,
        id: TournamentId,
        from: GameKey,
        mut visit: impl FnMut(GameKey, &Outcome, Option<u32>),
    ) -> Result<()> {
        let [stage, table, number, index] = from.parts();
        let sql = format!(
            "SELECT {OUTCOME}, game_index,
                 iif(first < 0, (SELECT nullif(seed, 0) FROM referee_games WHERE game = id), NULL)
             FROM games
             WHERE (tournament, stage, table_number, match_number) = (?, ?, ?, ?)
                 AND game_index >= ? ORDER BY game_index"
        );
        self.each(&sql, params![id, stage, table, number, index], |row| {
            let game = from.of_match.game(row.get(5)?);
            visit(game, &self.read_outcome(row)?, row.get(6)?);
            Ok(())
        })
    }

    /// `None` if the game is not stored.
    pub(crate) fn outcome(&self, id: TournamentId, game: GameKey) -> Result<Option<Outcome>> {
        let [stage, table, number, index] = game.parts();
        let sql = format!(
            "SELECT {OUTCOME} FROM games
             WHERE (tournament, stage, table_number, match_number, game_index) = (?, ?, ?, ?, ?)"
        );
        let key = params![id, stage, table, number, index];
        Ok(self.all(&sql, key, |row| self.read_outcome(row))?.pop())
    }

    /// Whether the brain did not start in the last of its games to be stored.
    pub(crate) fn failed_its_last_start(&self, id: TournamentId, brain: u32) -> Result<bool> {
        let sql = format!(
            "SELECT {OUTCOME}, seat FROM games JOIN (
                 SELECT game AS last, seat FROM seats WHERE tournament = ? AND brain = ?
                 ORDER BY game DESC LIMIT 1
             ) ON id = last"
        );
        let started = self.all(&sql, params![id, brain], |row| {
            Ok(self.read_outcome(row)?.seats[row.get::<_, usize>(5)?].started())
        })?;
        Ok(started == [false])
    }

    /// The highest index of a stored game in any match.
    pub(crate) fn last_game_index(&self, id: TournamentId) -> Result<Option<u32>> {
        let sql = "SELECT max(game_index) FROM games WHERE tournament = ?";
        Ok(self.value(sql, [id])?.flatten())
    }

    /// Matches with at least `games` games, in schedule order.
    pub(crate) fn long_matches(
        &self,
        id: TournamentId,
        games: u32,
        limit: u32,
    ) -> Result<Vec<MatchKey>> {
        let sql = "SELECT stage, table_number, match_number, 0 FROM matches
                   WHERE tournament = ? AND last_index + 1 >= ? LIMIT ?";
        self.all(sql, params![id, games, limit], |row| {
            Ok(key_at(row, 0)?.of_match)
        })
    }

    /// The values that are equal in identical games. `None` if the game is missing or did not
    /// start.
    pub(crate) fn game_moves(&self, id: TournamentId, key: GameKey) -> Result<Option<GameMoves>> {
        let [stage, table, number, index] = key.parts();
        let sql = "SELECT first, start, moves FROM games
                   WHERE (tournament, stage, table_number, match_number, game_index)
                       = (?, ?, ?, ?, ?) AND reason != 'no-start'";
        let row = params![id, stage, table, number, index];
        self.one(sql, row, |row| row.try_into())
    }
}
