//! Who is behind each pseudonym, as far as the caller may know.

use std::collections::BTreeMap;

use matchfarm_proto::Client;
use matchfarm_proto::v1::{GameFilter, ListPseudonymsRequest, Pseudonym, Standing, StoredGame};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::output::Cell;

/// `brave-otter (Ada Lovelace)`, or only `name` if there is no real name.
pub fn both(name: &str, real_name: Option<&str>) -> String {
    real_name.map_or_else(|| name.to_owned(), |real| format!("{name} ({real})"))
}

/// A cell with `name`. The aligned table also shows the real name.
pub(crate) fn brain_cell(name: &str, real_name: Option<&str>) -> Cell {
    Cell::from(name).shown_as(both(name, real_name))
}

/// An admin gets every name, an entrant its own, and a viewer none.
#[derive(Debug, Clone, Default)]
pub struct RealNames(BTreeMap<String, Pseudonym>);

impl RealNames {
    /// Those of one tournament, or with `None` of the whole farm.
    pub async fn fetch(client: &Client, tournament: Option<String>) -> Result<Self, Status> {
        let request = ListPseudonymsRequest { tournament };
        let listed = match client.results().list_pseudonyms(request).await {
            // A 0.1.0 coordinator has no pseudonyms.
            Err(status) if status.code() == Code::Unimplemented => Vec::new(),
            outcome => outcome?.into_inner().pseudonyms,
        };
        let by_name = listed.into_iter().map(|it| (it.name.clone(), it));
        Ok(Self(by_name.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fills in each row's real name.
    pub fn fill(&self, rows: &mut [Standing]) {
        for row in rows {
            row.real_name = self.of(&row.brain).map(str::to_owned);
        }
    }

    pub fn pseudonyms(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The real name of the brain that plays as `name`. `None` if that is no pseudonym.
    pub fn of(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|it| &*it.real_name)
    }

    /// See [`both`].
    pub fn both(&self, name: &str) -> String {
        both(name, self.of(name))
    }

    pub fn pseudonym_of(&self, real_name: &str) -> Option<&Pseudonym> {
        self.0.values().find(|it| it.real_name == real_name)
    }

    /// The stored name of the brain that the user calls `typed`, which is either of its names. A
    /// brain that plays under that very name goes first.
    pub fn stored_name(&self, typed: &str) -> String {
        let hidden = self.pseudonym_of(typed).filter(|it| !it.real_name_plays);
        hidden.map_or(typed, |it| &it.name).to_owned()
    }

    /// Replaces the real names in a filter.
    pub fn resolve(&self, filter: &mut GameFilter) {
        for name in filter.brain.iter_mut().chain(&mut filter.opponent) {
            *name = self.stored_name(name);
        }
    }

    /// Gives a game's JSON the field `real_names`, if any of its brains has a pseudonym.
    pub fn add_to(&self, document: &mut Value, game: &StoredGame) {
        for (brain, real) in self.in_game(game) {
            document["real_names"][brain] = json!(real);
        }
    }

    /// `brave-otter is Ada Lovelace.`, for each of a game's pseudonyms.
    pub fn who_is_who(&self, game: &StoredGame) -> Option<String> {
        let known = self.in_game(game).into_iter();
        let sentences = Vec::from_iter(known.map(|(brain, real)| format!("{brain} is {real}.")));
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn in_game<'a>(&'a self, game: &'a StoredGame) -> BTreeMap<&'a str, &'a str> {
        let brains = [&game.first, &game.second].into_iter().chain(&game.brains);
        brains
            .filter_map(|it| Some((&**it, self.of(it)?)))
            .collect()
    }
}
