//! Pseudonyms. A student's brain is stored and plays under its pseudonym, and only this table has
//! the real name. A real name has one pseudonym in the whole farm.

use std::collections::BTreeMap;

use matchfarm_core::input::suggest;
use matchfarm_core::pseudonyms::{self, NameMask};
use matchfarm_proto::v1;

use super::{Entrant, LoadedTournament, Store, TournamentHeader, TournamentId};
use crate::error::{Error, Result};

impl Store {
    /// The name under which a student's new brain plays in this tournament. A name that already
    /// plays there is kept, so that a new version of a baseline stays that baseline.
    pub(crate) fn playing_name(&self, header: &TournamentHeader, name: &str) -> Result<String> {
        match header.extras.pseudonyms && !self.has_brain(name, Some(header.id))? {
            true => self.give_pseudonym(name),
            false => Ok(name.to_owned()),
        }
    }

    /// The pseudonym of `name`, which is drawn if it has none. A pseudonym is its own.
    pub(crate) fn give_pseudonym(&self, name: &str) -> Result<String> {
        if let Some(known) = self.pseudonym_of(name)? {
            return Ok(known);
        }
        // The ladder and the archive know brains by name, so it must be new to both.
        let is_taken = "SELECT 1 FROM pseudonyms WHERE ?1 IN (name, real_name)
                        UNION ALL SELECT 1 FROM entrants WHERE name = ?1
                        UNION ALL SELECT 1 FROM ratings WHERE brain = ?1";
        for candidate in pseudonyms::candidates(name, rand::rng()) {
            if !self.exists(is_taken, [&candidate])? {
                let sql = "INSERT INTO pseudonyms VALUES (?, ?)";
                self.execute(sql, [&*candidate, name])?;
                return Ok(candidate);
            }
        }
        Err(Error::Invalid(format!("no pseudonym fits {name:?}")))
    }

    /// Takes on a pseudonym that another farm gave, so that its brain is kept as private here.
    pub(crate) fn adopt_pseudonym(&self, name: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO pseudonyms VALUES (?1, ?1)", [name])
    }

    /// Like [`Self::give_pseudonym`], but only reads.
    pub(crate) fn pseudonym_of(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT name FROM pseudonyms WHERE name = ?1 OR real_name = ?1";
        self.value(sql, [name])
    }

    /// `None` unless `name` is a pseudonym.
    pub(crate) fn real_name(&self, name: &str) -> Result<Option<String>> {
        self.value("SELECT real_name FROM pseudonyms WHERE name = ?", [name])
    }

    /// The stored name of the tournament's brain that an admin or its owner calls `typed`, which is
    /// either of its names. If there is no such brain, it is `typed`.
    ///
    /// Never use it for anybody else's request, since the answer gives the pseudonym away.
    pub(crate) fn stored_name(&self, id: TournamentId, typed: &str) -> Result<String> {
        let sql = "SELECT name FROM pseudonyms JOIN entrants USING (name)
                   WHERE (tournament, real_name) = (?1, ?2)
                       AND NOT EXISTS (SELECT 1 FROM entrants WHERE (tournament, name) = (?1, ?2))";
        let pseudonym = self.value(sql, rusqlite::params![id, typed])?;
        Ok(pseudonym.unwrap_or_else(|| typed.to_owned()))
    }

    /// Like [`LoadedTournament::find_brain`], for a name that an admin typed.
    pub(crate) fn find_typed_brain(
        &self,
        header: &TournamentHeader,
        entrants: &[Entrant],
        typed: &str,
    ) -> Result<u32> {
        let (id, stored) = (header.id, self.stored_name(header.id, typed)?);
        LoadedTournament::find_brain(header, entrants, &stored).or_else(|error| {
            let real_names = self.real_names(id)?;
            let near = suggest::nearest(typed, real_names.values().map(String::as_str));
            Err(near.map_or(error, |near| {
                Error::NotFound(format!(
                    "tournament {id} has no brain {typed:?}; did you mean {near:?}?"
                ))
            }))
        })
    }

    /// The real names of a tournament's brains, by pseudonym.
    pub(crate) fn real_names(&self, id: TournamentId) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT DISTINCT name, real_name FROM entrants JOIN pseudonyms USING (name)
                   WHERE tournament = ?";
        Ok(BTreeMap::from_iter(
            self.all(sql, [id], |row| Ok(row.try_into()?))?,
        ))
    }

    /// The pseudonyms of one tournament or of all, in alphabetical order.
    pub(crate) fn pseudonyms(&self, id: Option<TournamentId>) -> Result<Vec<v1::Pseudonym>> {
        let has = "EXISTS (SELECT 1 FROM entrants WHERE (?1 IS NULL OR tournament = ?1) AND name =";
        let sql = format!(
            "SELECT name, real_name, {has} real_name) FROM pseudonyms
             WHERE ?1 IS NULL OR {has} pseudonyms.name) ORDER BY name"
        );
        self.all(&sql, [id], |row| {
            let (name, real_name, real_name_plays) = row.try_into()?;
            Ok(v1::Pseudonym {
                name,
                real_name,
                real_name_plays,
            })
        })
    }

    /// The mask for the names of a tournament's students, and of every entrant. A note may name
    /// one who does not play.
    pub(crate) fn name_mask(&self, id: TournamentId) -> Result<NameMask> {
        let tokens = self.entrant_tokens()?;
        let entrants = tokens.into_iter().map(|it| (it.name, it.ids));
        let origins = self.origin(id)?.unwrap_or_default().brains.into_values();
        let authors = origins
            .flat_map(|it| it.authors)
            .map(|it| (it.name, it.ids));
        let mut names = Vec::from_iter(self.real_names(id)?.into_values());
        for (name, ids) in entrants.chain(authors) {
            // A section and the domain of an address are nobody's name.
            let own = ids
                .iter()
                .filter(|it| !it.name.eq_ignore_ascii_case("section"));
            let ids = own.filter_map(|it| it.value.split('@').next());
            names.extend(ids.map(str::to_owned).chain([name]));
        }
        Ok(NameMask::new(names.iter().map(String::as_str)))
    }
}
