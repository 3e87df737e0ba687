//! Storing what only some games have: searches, a scale factor, counts of pondering and usage.

use matchfarm_proto::v1;
use rusqlite::{Row, params};

use super::packing::{pack_searches, pack_usage, unpack_searches, unpack_usage};
use crate::error::{Error, Result};
use crate::store::{Store, TournamentId};

impl Store {
    /// The sums of each brain that has pondered, in the order of the tournament's list.
    pub(crate) fn pondering(&self, id: TournamentId) -> Result<Vec<v1::Pondering>> {
        let sql = "SELECT name, sum(guesses), sum(hits) FROM (
                       SELECT iif(is_first, first, second) AS number,
                           iif(is_first, first_guesses, second_guesses) AS guesses,
                           iif(is_first, first_hits, second_hits) AS hits
                       FROM games JOIN game_details ON game = id,
                           (SELECT true AS is_first UNION SELECT false)
                       WHERE tournament = ?1
                   ) JOIN entrants USING (number)
                   WHERE tournament = ?1 AND guesses > 0 GROUP BY number ORDER BY number";
        self.all(sql, [id], |row| {
            let (brain, guesses, hits) = row.try_into()?;
            Ok(v1::Pondering {
                brain,
                guesses,
                hits,
            })
        })
    }

    pub(super) fn insert_details(&self, game: i64, played: &v1::PlayedGame) -> Result<()> {
        if !played.usage.is_empty() {
            let row = params![game, pack_usage(&played.usage)];
            self.execute("INSERT INTO game_usage VALUES (?, ?)", row)?;
        }
        let factor = played.scale_factor;
        let searches = match played.packed_searches.is_empty() {
            true => &pack_searches(&played.searches),
            false => &played.packed_searches,
        };
        if searches.is_empty() && factor.is_none() && played.pondering.is_empty() {
            return Ok(());
        }
        let count = |side: usize| played.pondering.get(side).copied().unwrap_or_default();
        let [first, second] = [count(0), count(1)];
        self.execute(
            "INSERT INTO game_details VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                game,
                factor,
                first.guesses,
                first.hits,
                second.guesses,
                second.hits,
                searches
            ],
        )
    }
}

/// A game with only its details. From column `at` on, the row has the searches, the scale factor,
/// each side's guesses and hits, and the usage. Each is null for a game without it.
pub(super) fn read_details(row: &Row<'_>, at: usize) -> Result<v1::PlayedGame> {
    let mut played = v1::PlayedGame::default();
    let usage = row.get_ref(at + 6)?.as_blob_or_null();
    played.usage = unpack_usage(usage.map_err(Error::damaged)?.unwrap_or_default())?;
    let Some(searches) = row.get_ref(at)?.as_blob_or_null().map_err(Error::damaged)? else {
        return Ok(played);
    };
    played.searches = unpack_searches(searches)?;
    played.scale_factor = row.get(at + 1)?;
    for column in [at + 2, at + 4] {
        let (guesses, hits) = (row.get(column)?, row.get(column + 1)?);
        played.pondering.push(v1::PonderCount { guesses, hits });
    }
    if played.pondering.iter().all(|count| count.guesses == 0) {
        played.pondering.clear();
    }
    Ok(played)
}
