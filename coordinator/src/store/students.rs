//! The students of a course, each with what they handed in for one tournament.

use std::collections::{HashMap, HashSet};

use matchfarm_proto::v1;
use rusqlite::params;

use super::{Store, TournamentHeader};
use crate::error::Result;

/// The upload that plays, or else the newest one.
#[derive(Debug, Clone)]
pub(crate) struct GradedUpload {
    pub late: bool,
    /// Why it did not pass its check.
    pub cause: Option<String>,
}

/// A person with an entrant's token.
#[derive(Debug, Clone)]
pub(crate) struct Student {
    pub name: String,
    /// What the course site calls them, under the class list's headings. The first is their ID.
    pub ids: Vec<v1::Setting>,
    /// The name of their team, or else their own.
    pub entrant_name: String,
    /// Their brain's number in the tournament. In a league it is the latest version's.
    pub brain: Option<u32>,
    pub upload: Option<GradedUpload>,
    is_in_class: bool,
}

impl Student {
    fn has_other_id(&self, namesake: &Self) -> bool {
        let ids = self.ids.first().zip(namesake.ids.first());
        ids.is_some_and(|(own, other)| own.value != other.value)
    }

    /// Joins a later token of the same person. It decides, unless only the earlier one played.
    fn merge(&mut self, mut other: Self) {
        if other.is_in_class && (other.brain.is_some() || self.brain.is_none()) || !self.is_in_class
        {
            std::mem::swap(self, &mut other);
        }
        if self.ids.is_empty() {
            self.ids = other.ids;
        }
    }
}

impl Store {
    /// By token: the upload that plays in the tournament, or else the newest one for it.
    fn graded_uploads(&self, header: &TournamentHeader) -> Result<HashMap<u64, GradedUpload>> {
        // A token's last row counts.
        let sql = "SELECT token, late, cause FROM entries WHERE tournament IS ? AND game = ?
                   ORDER BY id IN current_entries, id";
        let of = params![header.uploads_of(), header.definition.conditions.game];
        let rows = self.all(sql, of, |row| {
            let (token, late, cause) = row.try_into()?;
            Ok((token, GradedUpload { late, cause }))
        });
        Ok(HashMap::from_iter(rows?))
    }

    /// Everyone whose token is valid or who plays in the tournament, in the class list's order.
    pub(crate) fn students(&self, header: &TournamentHeader) -> Result<Vec<Student>> {
        let brains: HashMap<u64, u32> = self.owners(header.id)?.into_iter().collect();
        let uploads = self.graded_uploads(header)?;
        let mut tokens = self.entrant_tokens()?;
        let teams: HashSet<u64> = tokens.iter().filter_map(|it| it.team_id).collect();
        tokens.retain(|it| !teams.contains(&it.id));
        let valid = tokens.iter().filter(|it| !it.revoked);
        let lasting_teams: HashSet<u64> = valid.filter_map(|it| it.team_id).collect();

        let (mut students, mut places) = (Vec::<Student>::new(), HashMap::<String, usize>::new());
        for token in tokens {
            let entrant = token.team_id.unwrap_or(token.id);
            let brain = brains.get(&entrant).copied();
            let student = Student {
                entrant_name: token.team.unwrap_or(token.name.clone()),
                name: token.name,
                ids: token.ids,
                brain,
                upload: uploads.get(&entrant).cloned(),
                // A member who is revoked while the team goes on has left it.
                is_in_class: !token.revoked || brain.is_some() && !lasting_teams.contains(&entrant),
            };
            match places.get(&student.name).map(|&it| &mut students[it]) {
                Some(earlier) if !earlier.has_other_id(&student) => earlier.merge(student),
                _ => {
                    places.insert(student.name.clone(), students.len());
                    students.push(student);
                }
            }
        }
        students.retain(|it| it.is_in_class);
        Ok(students)
    }
}
