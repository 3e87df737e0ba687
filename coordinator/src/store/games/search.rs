//! Finding stored games.

use matchfarm_core::key::GameKey;
use matchfarm_core::referee::played::Reason;
use matchfarm_core::rules::game::Winner;
use matchfarm_core::tournament::formats::is_handed_in;
use matchfarm_proto::v1;
use rusqlite::{Row, named_params};

use super::details::read_details;
use super::packing::{unpack_evaluations, unpack_moves, unpack_times};
use crate::error::{Error, Result};
use crate::store::{Store, TournamentHeader, TournamentId, key_at, to_json};

#[derive(Debug, Clone, Copy)]
pub(crate) enum ResultFilter {
    Winner(Winner),
    /// A win or a loss for the filter's brain.
    Win,
    Loss,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct GameFilter {
    pub brain: Option<String>,
    pub opponent: Option<String>,
    pub result: Option<ResultFilter>,
    pub reason: Option<Reason>,
    pub worker: Option<String>,
    pub only_incidents: bool,
}

impl GameFilter {
    /// The values of `:winner` and `:won`.
    fn winner_and_won(&self) -> (Option<String>, Option<bool>) {
        match self.result {
            None => (None, None),
            Some(ResultFilter::Winner(winner)) => (Some(winner.to_string()), None),
            Some(ResultFilter::Win) => (None, Some(true)),
            Some(ResultFilter::Loss) => (None, Some(false)),
        }
    }
}

/// The conditions on a board game's brains and result. A null parameter means "any".
const BOARD_FILTER: &str = "
    (:brain IS NULL OR :brain IN (first.name, second.name))
    AND (:opponent IS NULL OR :opponent IN (first.name, second.name) AND :opponent IS NOT :brain)
    AND (:winner IS NULL OR winner = :winner)
    AND (:won IS NULL OR winner IS NOT 'draw'
        AND :won = (winner IS iif(first.name = :brain, 'first', 'second')))
    AND (:reason IS NULL OR reason = :reason)";

/// The same for a referee's game, as sums over its seats. A seat that did not start has lost.
const REFEREE_FILTER: &str = "
    coalesce(:brain, :opponent, :winner, :reason) IS NULL OR (SELECT
        (:brain IS NULL OR sum(is_own))
        AND (:opponent IS NULL OR sum(name = :opponent) AND :opponent IS NOT :brain)
        AND CASE :winner
            WHEN 'first' THEN sum(leads) = 1 AND sum(leads AND seat = 0)
            WHEN 'second' THEN sum(leads) = 1 AND sum(leads AND seat = 1)
            WHEN 'draw' THEN sum(leads) > 1 AND (:brain IS NULL OR sum(leads AND is_own))
            ELSE true END
        AND CASE :won
            WHEN 1 THEN sum(leads) = 1 AND sum(leads AND is_own)
            WHEN 0 THEN sum(is_own AND NOT leads)
            ELSE true END
        AND (:reason IS NULL OR games.reason = :reason OR sum(forfeit IS :reason))
    FROM (SELECT seat, name, forfeit, name IS :brain AS is_own,
              rank = 1 AND forfeit IS NOT 'no-start' AS leads
          FROM referee_seats CROSS JOIN entrants AS seated
              ON (seated.tournament, seated.number) = (games.tournament, brain)
          WHERE game = games.id))";

/// Every condition but the tournament and the starting point.
fn conditions() -> String {
    format!(
        "(:worker IS NULL OR workers.name = :worker)
         AND CASE WHEN games.first < 0 THEN {REFEREE_FILTER} ELSE {BOARD_FILTER} END"
    )
}

const SCHEDULE_ORDER: &str = "stage, table_number, match_number, game_index";
/// Selects the games after a given key, in schedule order. The first page starts from stage 0.
const LATER_SCHEDULED: &str =
    "(stage, table_number, match_number, game_index) > (:stage, :table, :match, :index)";
const LATER_IMPORTED: &str = "games.worker IS NULL AND games.id > iif(:stage = 0, 0, (
    SELECT id FROM games WHERE (tournament, stage, table_number, match_number, game_index)
        = (:tournament, :stage, :table, :match, :index)))";

const FORFEITED: &str = "
    (SELECT DISTINCT game FROM incidents WHERE tournament = :tournament) AS forfeited
    CROSS JOIN games ON games.id = forfeited.game";
const HAS_INCIDENT: &str = "EXISTS (SELECT 1 FROM incidents WHERE game = games.id)";
const FEW_INCIDENTS: u64 = 1000;

const COLUMNS: &str = "games.id, stage, table_number, match_number, game_index, first.name,
    second.name, first.definition ->> 'time', second.definition ->> 'time', workers.name,
    finished_at_ms, start, moves, opening_plies, times, evaluations, winner, reason, swapped,
    games.first < 0, searches, scale_factor, first_guesses, first_hits, second_guesses, second_hits,
    (SELECT usage FROM game_usage WHERE game = games.id)";

const DETAILS: &str = "LEFT JOIN game_details ON game_details.game = games.id";

const NAMES: &str = "
    LEFT JOIN entrants AS first ON (first.tournament, first.number) = (games.tournament, games.first)
    LEFT JOIN entrants AS second ON (second.tournament, second.number) = (games.tournament, games.second)
    LEFT JOIN workers ON workers.id = games.worker";

/// A referee's game is read without its answers and frames.
fn read_game(store: &Store, row: &Row<'_>, header: &TournamentHeader) -> Result<v1::StoredGame> {
    let (tournament, has_referee): (_, bool) = (&header.definition, row.get(19)?);
    let name = |column| Ok::<_, Error>(row.get::<_, Option<String>>(column)?.unwrap_or_default());
    let blob = |column| row.get_ref(column)?.as_blob().map_err(Error::damaged);
    let worker: Option<String> = row.get(9)?;
    let time = |column| -> Result<String> {
        let odds: Option<String> = row.get(column)?;
        Ok(match worker {
            Some(_) if !has_referee => {
                odds.unwrap_or_else(|| tournament.conditions.time.to_string())
            }
            _ => String::new(),
        })
    };
    let mut game = v1::StoredGame {
        id: row.get(0)?,
        tournament_id: header.id,
        tournament_name: tournament.name.clone(),
        game: tournament.conditions.game.clone(),
        key: Some(key_at(row, 1)?.into()),
        first: name(5)?,
        second: name(6)?,
        first_time: time(7)?,
        second_time: time(8)?,
        worker: worker.unwrap_or_default(),
        finished_at_ms: row.get(10)?,
        played: Some(v1::PlayedGame {
            start: row.get(11)?,
            moves: unpack_moves(blob(12)?)?,
            opening_plies: row.get(13)?,
            times_us: unpack_times(blob(14)?)?,
            evaluations: unpack_evaluations(blob(15)?)?,
            winner: row.get(16)?,
            reason: row.get(17)?,
            swapped: row.get(18)?,
            ..read_details(row, 20)?
        }),
        ..v1::StoredGame::default()
    };
    if has_referee {
        store.add_seats(&mut game, header)?;
    }
    if header.is_league() {
        game.versions = store.versions_in_game(&game)?;
    }
    if !header.extras.parameters.is_empty() {
        store.add_tuned_options(&mut game, header)?;
    }
    Ok(game)
}

impl Store {
    /// Calls `visit` with each game that follows `after` in schedule order, until it returns false.
    /// Imported games come in the order in which they were read.
    pub(crate) fn find_games(
        &self,
        header: &TournamentHeader,
        filter: &GameFilter,
        after: Option<GameKey>,
        mut visit: impl FnMut(v1::StoredGame) -> Result<bool>,
    ) -> Result<()> {
        // With few forfeits, it is quicker to sort them again for each page. With many, it is
        // quicker to scan the games in order.
        let (source, wanted) = match filter.only_incidents {
            false => ("games", "true"),
            true if self.has_many_incidents(header.id)? => ("games", HAS_INCIDENT),
            true => (FORFEITED, "true"),
        };
        let (later, order) = match is_handed_in(&header.definition.format) {
            true => (LATER_IMPORTED, "games.id"),
            false => (LATER_SCHEDULED, SCHEDULE_ORDER),
        };
        let sql = format!(
            "SELECT {COLUMNS} FROM {source} {NAMES} {DETAILS}
             WHERE games.tournament = :tournament AND {later} AND {wanted} AND {}
             ORDER BY {order}",
            conditions()
        );
        let (winner, won) = filter.winner_and_won();
        let [stage, table, number, index] = after.map_or([0; 4], GameKey::parts);
        let mut statement = self.0.prepare_cached(&sql)?;
        let mut rows = statement.query(named_params! {
            ":tournament": header.id,
            ":stage": stage,
            ":table": table,
            ":match": number,
            ":index": index,
            ":brain": filter.brain,
            ":opponent": filter.opponent,
            ":winner": winner,
            ":won": won,
            ":reason": filter.reason.map(|reason| reason.to_string()),
            ":worker": filter.worker,
        })?;
        while let Some(row) = rows.next()? {
            if !visit(read_game(self, row, header)?)? {
                break;
            }
        }
        Ok(())
    }

    fn has_many_incidents(&self, id: TournamentId) -> Result<bool> {
        let sql = "SELECT 1 FROM incidents WHERE tournament = ? LIMIT 1 OFFSET ?";
        self.exists(sql, [id, FEW_INCIDENTS])
    }

    /// Those of `ids` that exist, lie in `stage` and pass the filter, newest first.
    pub(crate) fn filter_games(
        &self,
        ids: &[u64],
        filter: &GameFilter,
        stage: Option<u32>,
    ) -> Result<Vec<u64>> {
        let sql = format!(
            "SELECT games.id FROM json_each(:ids) AS wanted
             CROSS JOIN games ON games.id = wanted.value {NAMES}
             WHERE (:stage IS NULL OR stage = :stage) AND {}
                 AND (SELECT visible FROM tournaments WHERE id = games.tournament)
             ORDER BY games.id DESC",
            conditions()
        );
        let (winner, won) = filter.winner_and_won();
        let row = named_params! {
            ":ids": to_json(&ids)?,
            ":stage": stage,
            ":brain": filter.brain,
            ":opponent": filter.opponent,
            ":winner": winner,
            ":won": won,
            ":reason": filter.reason.map(|reason| reason.to_string()),
            ":worker": filter.worker,
        };
        self.column(&sql, row)
    }

    pub(crate) fn game(&self, id: u64) -> Result<v1::StoredGame> {
        let row = i64::try_from(id).unwrap_or(-1);
        let sql = "SELECT tournament FROM games JOIN tournaments ON tournaments.id = tournament
                   WHERE games.id = ? AND visible";
        let Some(owner) = self.value(sql, [row])? else {
            let sql = "SELECT tournament FROM annulled_games WHERE id = ?";
            return Err(Error::NotFound(match self.value::<u64>(sql, [row])? {
                Some(owner) => {
                    format!("game {id} was annulled; `matchfarm audit {owner}` says why")
                }
                None => format!("there is no game {id}; `matchfarm games` lists them"),
            }));
        };
        let header = self.header(owner)?;
        let sql = format!("SELECT {COLUMNS} FROM games {NAMES} {DETAILS} WHERE games.id = ?");
        let mut games = self.all(&sql, [row], |row| read_game(self, row, &header))?;
        let game = games.pop();
        game.ok_or_else(|| Error::Damaged(format!("game {id} has no entrants")))
    }

    pub(crate) fn game_id(&self, tournament: TournamentId, key: GameKey) -> Result<Option<u64>> {
        let sql = "SELECT id FROM games
            WHERE (tournament, stage, table_number, match_number, game_index) = (?, ?, ?, ?, ?)";
        let [stage, table, number, index] = key.parts();
        self.value(sql, (tournament, stage, table, number, index))
    }

    pub(crate) fn incidents(&self, game: u64) -> Result<Vec<v1::Incident>> {
        let sql = "SELECT CASE
                WHEN seat IS NULL THEN side
                WHEN (SELECT count(*) FROM referee_seats WHERE game = ?1) = 2
                    THEN iif(seat = 0, 'first', 'second')
                ELSE '' END,
            message, dialogue, stderr, coalesce(reason, ''), public_message, seat
            FROM incidents WHERE game = ?1 ORDER BY seat, side";
        self.all(sql, [game], |row| {
            let (side, message, dialogue, stderr, reason, public_message, seat) = row.try_into()?;
            Ok(v1::Incident {
                side,
                message,
                dialogue,
                stderr,
                reason,
                public_message,
                seat,
            })
        })
    }

    /// The dialogues by side, or by seat in a referee's game. Empty if they were not logged.
    pub(crate) fn dialogues(&self, game: u64) -> Result<Vec<String>> {
        let sql = "SELECT first, second FROM dialogues WHERE game = ?";
        let both = self.one(sql, [game], |row| Ok(vec![row.get(0)?, row.get(1)?]))?;
        let by_seat = "SELECT dialogue FROM seat_dialogues WHERE game = ? ORDER BY seat";
        both.map_or_else(|| self.column(by_seat, [game]), Ok)
    }
}

#[cfg(test)]
mod tests {
    use matchfarm_core::brains::brain::{Brain, Source};
    use matchfarm_core::referee::Conditions;
    use matchfarm_core::tournament::Tournament;
    use matchfarm_proto::TournamentState;

    use super::*;
    use crate::store::NewGame;

    #[test]
    fn forfeits_come_in_schedule_order_whether_few_or_many() {
        let store = Store::in_memory().unwrap();
        for forfeits in [3, FEW_INCIDENTS as u32 + 1] {
            let brains = ["a", "b"].map(|name| Brain::new(name, Source::Builtin("random".into())));
            let cup = Tournament::new("cup", Conditions::new("tictactoe"), brains.into(), 1);
            let id =
                store.insert_tournament(&forfeits.to_string(), cup, TournamentState::Stopped, 0);
            let header = store.header(id.unwrap()).unwrap();
            let key = |index| GameKey::from_parts([1, 0, 0, index]);
            for index in (0..2 * forfeits).rev() {
                let played = v1::PlayedGame {
                    incidents: vec![v1::Incident::default(); index as usize % 2],
                    ..v1::PlayedGame::default()
                };
                let game = NewGame {
                    tournament: header.id,
                    key: key(index),
                    entrants: &[0, 1],
                    worker: None,
                    finished_at_ms: 0,
                    played: &played,
                };
                store.insert_game(&game).unwrap();
            }
            let filter = GameFilter {
                only_incidents: true,
                ..GameFilter::default()
            };
            let mut found = Vec::new();
            let visit = |game: v1::StoredGame| {
                found.extend(game.key.map(|key| key.index));
                Ok(true)
            };
            (store.find_games(&header, &filter, Some(key(1)), visit)).unwrap();
            assert_eq!(found, Vec::from_iter((3..2 * forfeits).step_by(2)));
        }
    }
}
