//! Draws and match tallies, from which a tournament's competition is rebuilt.

use matchfarm_core::extras::Extras;
use matchfarm_core::input::suggest;
use matchfarm_core::key::{GameKey, MatchKey};
use matchfarm_core::rules::games;
use matchfarm_core::tournament::Tournament;
use matchfarm_core::tournament::competition::{Competition, Plan, Table};
use matchfarm_core::tournament::formats::IMPORTED;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::store::{Entrant, Store, TournamentHeader, TournamentId, from_json, key_at, to_json};

/// A tournament with everything that decides its standings: its entrants, draws and results.
pub(crate) struct LoadedTournament {
    pub header: TournamentHeader,
    pub entrants: Vec<Entrant>,
    pub competition: Competition,
}

impl LoadedTournament {
    /// The competition before any draw.
    pub(crate) fn new_competition(
        definition: &Tournament,
        entrants: &[Entrant],
    ) -> Result<Competition> {
        let plan = Plan {
            format: definition.format.clone(),
            games: definition.games,
            alternate: definition.alternate,
            seed: definition.seed,
            ratings: entrants.iter().map(|entrant| entrant.rating).collect(),
        };
        // A board game's results stay readable even if this version refuses its spec.
        let competition = match games::parse(&definition.conditions.game) {
            Ok(game) => Competition::for_game(plan, &*game),
            Err(_) => Competition::new(plan),
        };
        let mut competition = competition.map_err(Error::invalid)?;
        competition.keep_surplus();
        Ok(competition)
    }

    /// Like [`Self::new_competition`]. While uploads are awaited the format may have too few
    /// brains, so one that draws nothing stands in for it.
    pub(crate) fn competition_so_far(
        definition: &Tournament,
        extras: &Extras,
        entrants: &[Entrant],
    ) -> Result<Competition> {
        if !extras.uploads.are_awaited {
            return Self::new_competition(definition, entrants);
        }
        let format = IMPORTED.to_owned();
        Self::new_competition(
            &Tournament {
                format,
                ..definition.clone()
            },
            entrants,
        )
    }

    pub(crate) fn entrant(&self, number: u32) -> &Entrant {
        &self.entrants[number as usize]
    }

    pub(crate) fn name(&self, number: u32) -> &str {
        &self.entrant(number).brain.name
    }

    /// Whether games are still due at a table whose members have already been drawn into a later
    /// stage.
    pub(crate) fn has_gap_before_last_draw(&self) -> bool {
        self.competition.open_tables().any(|table| {
            let is_further =
                |&member: &u32| self.competition.current_stage(member) > table.key.stage;
            table.members().iter().any(is_further)
        })
    }

    /// In a league it finds the current version.
    pub(crate) fn find_brain(
        header: &TournamentHeader,
        entrants: &[Entrant],
        name: &str,
    ) -> Result<u32> {
        let names: Vec<&str> = entrants.iter().map(|it| &*it.brain.name).collect();
        let number = names.iter().rposition(|known| *known == name);
        number.map(|number| number as u32).ok_or_else(|| {
            let (id, hint) = (header.id, suggest::hint(name, &names));
            Error::NotFound(format!("tournament {id} has no brain {name:?}; {hint}"))
        })
    }
}

const MATCHES: &str = "SELECT stage, table_number, match_number, settled, last_index, tally
    FROM matches WHERE tournament = ?";

impl Store {
    /// Loads a tournament from one tally for each match. It reads single games only where they
    /// follow a missing game.
    pub(crate) fn load(&self, header: TournamentHeader) -> Result<LoadedTournament> {
        let id = header.id;
        let mut loaded = self.load_draws(header)?;
        if !loaded.competition.is_league() {
            self.each(MATCHES, [id], |row| self.restore_match(&mut loaded, row))?;
            return Ok(loaded);
        }
        for table in Vec::from_iter(loaded.competition.tables().map(|it| it.key)) {
            self.load_match(&mut loaded, table.match_key(0))?;
        }
        Ok(loaded)
    }

    /// The tournament without its results. A league has the sums of its closed matches.
    pub(crate) fn load_draws(&self, header: TournamentHeader) -> Result<LoadedTournament> {
        let id = header.id;
        let entrants = self.entrants(id)?;
        let competition =
            LoadedTournament::competition_so_far(&header.definition, &header.extras, &entrants)
                .map_err(Error::damaged)?;
        let mut loaded = LoadedTournament {
            header,
            entrants,
            competition,
        };
        let sql = "SELECT definition FROM draws WHERE tournament = ? ORDER BY stage, table_number";
        match loaded.competition.is_league() {
            true => self.load_league(&mut loaded)?,
            false => self.each(sql, [id], |row| {
                let table = from_json(&row.get::<_, String>(0)?)?;
                loaded.competition.add_table(table);
                Ok(())
            })?,
        }
        for (number, entrant) in (0..).zip(&loaded.entrants) {
            if let Some(stage) = entrant.withdrawn_stage {
                loaded.competition.withdraw(number, stage);
            }
        }
        Ok(loaded)
    }

    /// Adds one match's results to what [`Store::load_draws`] gave.
    pub(crate) fn load_match(&self, loaded: &mut LoadedTournament, key: MatchKey) -> Result<()> {
        let sql = format!("{MATCHES} AND (stage, table_number, match_number) = (?, ?, ?)");
        let (id, table) = (loaded.header.id, key.table);
        let row = params![id, table.stage, table.number, key.number];
        self.each(&sql, row, |row| self.restore_match(loaded, row))
    }

    fn restore_match(&self, loaded: &mut LoadedTournament, row: &Row<'_>) -> Result<()> {
        let (unsettled, competition) = (key_at(row, 0)?, &mut loaded.competition);
        if let Some(tally) = row.get::<_, Option<String>>(5)? {
            competition.restore_match(unsettled.of_match, from_json(&tally)?);
        }
        if row.get::<_, u32>(4)? >= unsettled.index {
            self.record_from(loaded.header.id, unsettled, competition)?;
        }
        Ok(())
    }

    /// Counts the stored games of a match, from `from` on.
    pub(crate) fn record_from(
        &self,
        id: TournamentId,
        from: GameKey,
        competition: &mut Competition,
    ) -> Result<()> {
        self.each_outcome(id, from, |game, outcome, seed| {
            competition.record_seeded(game, outcome, seed);
        })
    }

    pub(crate) fn insert_draw(&self, id: TournamentId, table: &Table) -> Result<()> {
        let row = params![id, table.key.stage, table.key.number, to_json(table)?];
        self.execute("REPLACE INTO draws VALUES (?, ?, ?, ?)", row)
    }

    /// Writes a match's tally. `last` is the game with the highest index that was just stored.
    pub(crate) fn save_match(
        &self,
        id: TournamentId,
        last: GameKey,
        competition: &Competition,
    ) -> Result<()> {
        let [stage, table, number, index] = last.parts();
        let tally = competition.tally(last.of_match);
        let settled = tally.map_or(0, |tally| tally.settled());
        let tally = tally.map(to_json).transpose()?;
        self.execute(
            "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                 tally = excluded.tally, settled = excluded.settled,
                 last_index = max(last_index, excluded.last_index)",
            params![id, stage, table, number, tally, settled, index],
        )
    }

    /// Makes the next `load` count the match again from its games.
    pub(crate) fn forget_tally(&self, id: TournamentId, key: MatchKey) -> Result<()> {
        self.execute(
            "UPDATE matches SET tally = NULL, settled = 0
             WHERE (tournament, stage, table_number, match_number) = (?, ?, ?, ?)",
            params![id, key.table.stage, key.table.number, key.number],
        )
    }

    /// Like [`Self::forget_tally`], for every match of the tournament.
    pub(crate) fn forget_tallies(&self, id: TournamentId) -> Result<()> {
        let sql = "UPDATE matches SET tally = NULL, settled = 0 WHERE tournament = ?";
        self.execute(sql, [id])
    }

    /// For each match with stored games beyond its tally, the first game that the tally lacks.
    pub(crate) fn unsettled_matches(&self, id: TournamentId) -> Result<Vec<GameKey>> {
        let sql = "SELECT stage, table_number, match_number, settled FROM matches
                   WHERE tournament = ? AND last_index >= settled";
        self.all(sql, [id], |row| key_at(row, 0))
    }
}
