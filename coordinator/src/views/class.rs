//! Who a tournament's students are, and which brain is each one's.

use std::collections::{BTreeMap, BTreeSet};

use matchfarm_core::input::list::named;
use matchfarm_proto::v1;

use crate::error::Result;
use crate::store::{LoadedTournament, Store, TournamentHeader};

/// A grade without results, after the number of the student's brain if one plays.
type Member = (Option<u32>, v1::Grade);

/// Whether the brain is a baseline or an anchor, and so is the organiser's.
fn is_reference(header: &TournamentHeader, name: &str) -> bool {
    let own = header.extras.of_brain(name);
    own.pass.is_some() || own.anchor.is_some()
}

/// Everyone who could have uploaded. Empty if the tournament takes no uploads.
fn entrants(store: &Store, loaded: &LoadedTournament) -> Result<Vec<Member>> {
    let header = &loaded.header;
    let students = store.students(header)?;
    if header.uploads_of().is_none() && students.iter().all(|it| it.brain.is_none()) {
        return Ok(Vec::new());
    }
    let numbers = BTreeMap::from_iter(current_brains(loaded).into_iter().map(|(a, b)| (b, a)));
    let mut members = Vec::new();
    for student in students {
        // The organiser may have put a brain in under the entrant's name.
        let name = store.stored_name(header.id, &student.entrant_name)?;
        let is_reference = is_reference(header, &name);
        let namesake = numbers.get(&*name).copied().filter(|_| !is_reference);
        let number = student.brain.or(namesake);
        let late = student.upload.as_ref().is_some_and(|it| it.late);
        let remark = match number {
            Some(_) => "",
            None if student.upload.is_none() => "never uploaded",
            None if late => "uploaded late, and did not play",
            None => "no upload had passed its check in time to play",
        };
        let grade = v1::Grade {
            student: student.name,
            brain: student.entrant_name,
            id: student.ids.first().map(|it| it.value.clone()),
            ids: student.ids,
            late,
            upload_cause: student
                .upload
                .and_then(|it| it.cause)
                .filter(|_| number.is_none()),
            remark: remark.to_owned(),
            ..v1::Grade::default()
        };
        members.push((number, grade));
    }
    Ok(members)
}

/// Each name's brain, in the order of the list. In a league that is its latest version.
pub(super) fn current_brains(loaded: &LoadedTournament) -> Vec<(u32, &str)> {
    let names = loaded.entrants.iter().map(|it| &*it.brain.name);
    let latest: BTreeMap<&str, u32> = names.zip(0..).collect();
    let mut brains = Vec::from_iter(latest.into_iter().map(|(name, number)| (number, name)));
    brains.sort();
    brains
}

/// The class is the tournament's entrants and the brains of its directories. If it has neither,
/// every brain but the baselines and anchors is a student's.
pub(super) fn students(
    store: &Store,
    loaded: &LoadedTournament,
    warnings: &mut Vec<String>,
) -> Result<Vec<Member>> {
    let origin = store.origin(loaded.header.id)?.unwrap_or_default();
    let mut class = entrants(store, loaded)?;
    let uploaded = BTreeSet::from_iter(class.iter().filter_map(|(number, _)| *number));
    let mut others = Vec::new();
    for (number, name) in current_brains(loaded) {
        if is_reference(&loaded.header, name) || uploaded.contains(&number) {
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
