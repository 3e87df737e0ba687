//! Who a tournament's students are, and which brain is each one's.

use std::collections::BTreeMap;

use matchfarm_core::input::list::named;
use matchfarm_proto::v1;

use crate::error::Result;
use crate::store::{LoadedTournament, Store};

/// Each name's brain, in the order of the list. In a league that is its latest version.
pub(super) fn current_brains(loaded: &LoadedTournament) -> Vec<(u32, &str)> {
    let names = loaded.entrants.iter().map(|it| &*it.brain.name);
    let latest: BTreeMap<&str, u32> = names.zip(0..).collect();
    let mut brains = Vec::from_iter(latest.into_iter().map(|(name, number)| (number, name)));
    brains.sort();
    brains
}

/// A grade without results for each student, with the number of their brain.
///
/// The class is the tournament's entrants and the brains of its directories. If it has neither,
/// every brain but the baselines is a student's.
pub(super) fn students(
    store: &Store,
    loaded: &LoadedTournament,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Option<u32>, v1::Grade)>> {
    let origin = store.origin(loaded.header.id)?.unwrap_or_default();
    let mut class = Vec::new();
    let mut others = Vec::new();
    for (number, name) in current_brains(loaded) {
        if loaded.header.extras.of_brain(name).pass.is_some() {
            continue;
        }
        let real_name = store.real_name(name)?.unwrap_or_else(|| name.to_owned());
        let grade = v1::Grade {
            brain: real_name.clone(),
            student: real_name,
            ..v1::Grade::default()
        };
        match origin.brains.get(name) {
            Some(own) if !own.authors.is_empty() => {
                let of_author = |author: &v1::Author| v1::Grade {
                    student: author.name.clone(),
                    id: author.ids.first().map(|it| it.value.clone()),
                    ids: author.ids.clone(),
                    late: author.late,
                    ..grade.clone()
                };
                class.extend(own.authors.iter().map(|it| (Some(number), of_author(it))));
            }
            Some(own) if own.directory.is_some() => class.push((Some(number), grade)),
            _ => others.push((Some(number), grade)),
        }
    }
    if class.is_empty() {
        return Ok(others);
    }
    let is_program = |number: u32| !loaded.entrant(number).brain.files().is_empty();
    others.retain(|(number, _)| number.is_some_and(is_program));
    if !others.is_empty() {
        let names = Vec::from_iter(others.iter().map(|(_, grade)| &grade.brain));
        warnings.push(format!(
            "only the class gets grades, which leaves out {}",
            named("brain", &names)
        ));
    }
    Ok(class)
}
