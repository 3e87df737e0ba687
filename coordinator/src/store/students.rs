//! The students of a course, each with what they handed in for one tournament.

use std::collections::{HashMap, HashSet};

use matchfarm_proto::v1;

use super::{Store, TournamentHeader};
use crate::access::Role;
use crate::error::Result;

/// A person with an entrant's token.
#[derive(Debug, Clone)]
pub(crate) struct Student {
    pub name: String,
    pub id: Option<String>,
    /// What the course site calls them, under the class list's headings. `id` is the first.
    pub ids: Vec<(String, String)>,
    /// The name of their team, or else their own.
    pub entrant_name: String,
    /// Their brain's number in the tournament. In a league it is the latest version's.
    pub brain: Option<u32>,
    pub has_uploaded: bool,
    /// The upload that plays was late, or none plays and the newest was late.
    pub late: bool,
}

impl Store {
    /// Everyone whose token is valid or who plays in the tournament, in the class list's order.
    pub(crate) fn students(&self, header: &TournamentHeader) -> Result<Vec<Student>> {
        let sql = "SELECT token, max(number) FROM enrolments WHERE tournament = ? GROUP BY token";
        let brains = self.all(sql, [header.id], |row| Ok(row.try_into()?))?;
        let brains: HashMap<u64, u32> = brains.into_iter().collect();
        let source = header.uploads_of();
        let mut entries = self.entries(None, true)?;
        entries.retain(|it| {
            it.tournament_id == source && it.game == header.definition.conditions.game
        });

        let tokens = self.tokens()?;
        let teams: HashSet<u64> = tokens.iter().filter_map(|(it, _)| it.team_id).collect();
        let is_student = |it: &v1::Token| {
            it.role.parse() == Ok(Role::Entrant)
                && !teams.contains(&it.id)
                && (!it.revoked || brains.contains_key(&it.id))
        };
        let student = |token: v1::Token| {
            let entrant = token.team_id.unwrap_or(token.id);
            let own = || entries.iter().filter(|it| it.token_id == entrant);
            let graded = own().find(|it| it.current).or(own().next());
            Student {
                id: token.ids.first().map(|it| it.value.clone()),
                ids: token
                    .ids
                    .into_iter()
                    .map(|it| (it.name, it.value))
                    .collect(),
                entrant_name: token.team.clone().unwrap_or(token.name.clone()),
                name: token.name,
                brain: brains.get(&entrant).copied(),
                has_uploaded: graded.is_some(),
                late: graded.is_some_and(|it| it.late),
            }
        };
        let tokens = tokens.into_iter().map(|(token, _)| token);
        Ok(tokens.filter(is_student).map(student).collect())
    }
}
