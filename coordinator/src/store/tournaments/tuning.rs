//! A tune's values: as they are now, and as they were when each pair was handed out.

use matchfarm_core::key::GameKey;
use matchfarm_core::referee::Outcome;
use matchfarm_core::tournament::tuning::Tune;
use matchfarm_proto::v1;
use rusqlite::params;

use crate::error::Result;
use crate::store::{Store, TournamentHeader, TournamentId};

pub(super) fn pack(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub(super) fn unpack(bytes: Vec<u8>) -> Vec<f64> {
    let numbers = bytes.as_chunks().0.iter();
    numbers.map(|&bytes| f64::from_le_bytes(bytes)).collect()
}

impl TournamentHeader {
    /// `None` if the tournament has another format.
    pub(crate) fn tune(&self) -> Option<Tune> {
        Tune::of(&self.definition, &self.extras.parameters)
    }
}

impl Store {
    /// The values after every complete pair.
    pub(crate) fn tuned_values(&self, id: TournamentId, tune: &Tune) -> Result<Vec<f64>> {
        let stored = self.value("SELECT numbers FROM tunes WHERE tournament = ?", [id])?;
        Ok(stored.map_or_else(|| tune.start(), unpack))
    }

    pub(crate) fn save_tuned_values(&self, id: TournamentId, values: &[f64]) -> Result<()> {
        self.execute(
            "REPLACE INTO tunes VALUES (?, ?)",
            params![id, pack(values)],
        )
    }

    /// The values around which a pair is played. `None` until it is handed out.
    pub(crate) fn values_of_pair(&self, id: TournamentId, pair: u32) -> Result<Option<Vec<f64>>> {
        let sql = "SELECT numbers FROM tuning_pairs WHERE tournament = ? AND k = ?";
        Ok(self.value(sql, params![id, pair + 1])?.map(unpack))
    }

    pub(crate) fn insert_pair(&self, id: TournamentId, pair: u32, values: &[f64]) -> Result<()> {
        let row = params![id, pair + 1, pack(values)];
        self.execute("INSERT INTO tuning_pairs VALUES (?, ?, ?)", row)
    }

    /// Fills in the options with which a tune's game was played.
    pub(crate) fn add_tuned_options(
        &self,
        game: &mut v1::StoredGame,
        header: &TournamentHeader,
    ) -> Result<()> {
        let pair = game.key.unwrap_or_default().index / 2;
        if let Some((tune, values)) = header.tune().zip(self.values_of_pair(header.id, pair)?) {
            let sql = "SELECT name FROM entrants WHERE tournament = ? ORDER BY number";
            let options = tune.options(pair, &values).map(|it| it[..].into());
            game.tuned = self
                .column(sql, [header.id])?
                .into_iter()
                .zip(options)
                .collect();
        }
        Ok(())
    }

    /// The outcomes of the pair that `game` belongs to, if both are stored.
    pub(crate) fn pair_of(&self, id: TournamentId, game: GameKey) -> Result<Option<[Outcome; 2]>> {
        let outcome = |index| self.outcome(id, game.of_match.game(index));
        let first = game.index - game.index % 2;
        Ok(outcome(first)?.zip(outcome(first + 1)?).map(Into::into))
    }

    /// Works the values out again from the stored games. Pairs count in the order in which they were
    /// completed, which matters where a value meets the end of its range.
    pub(crate) fn recount_tune(&self, id: TournamentId, tune: &Tune) -> Result<Vec<f64>> {
        let sql = "SELECT stage, table_number, match_number, min(game_index) FROM games
                   WHERE tournament = ? GROUP BY game_index / 2 ORDER BY max(id)";
        let mut values = tune.start();
        for game in self.all(sql, [id], |row| crate::store::key_at(row, 0))? {
            if let Some(outcomes) = self.pair_of(id, game)? {
                tune.step(game.index / 2, outcomes.each_ref(), &mut values);
            }
        }
        Ok(values)
    }
}
