//! Giving the students of a new tournament their pseudonyms.

use std::collections::HashMap;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::input::spec::Spec;
use matchfarm_core::pseudonyms::is_pseudonym;
use matchfarm_core::tournament::{Tournament, formats};
use matchfarm_proto::v1;

use crate::admission::check_field;
use crate::error::Result;
use crate::store::Store;

/// The numbers of the brains that get a pseudonym. `is_upload` takes a brain's number.
///
/// Beside a class, a brain that is listed by itself is the organiser's. Without one, every brain but
/// the baselines may be a student's.
pub(crate) fn students(
    tournament: &Tournament,
    extras: &Extras,
    origin: &v1::Origin,
    is_upload: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let is_baseline = |brain: &Brain| {
        let own = extras.of_brain(&brain.name);
        matches!(brain.source, Source::Builtin(_)) || own.pass.is_some() || own.anchor.is_some()
    };
    let is_in_class = |&(number, brain): &(usize, &Brain)| {
        let own = origin.brains.get(&brain.name);
        is_upload(number)
            || own.is_some_and(|it| it.directory.is_some())
            || is_pseudonym(&brain.name)
    };
    let brains = tournament.brains.iter().enumerate();
    let others = brains.filter(|(_, brain)| extras.pseudonyms && !is_baseline(brain));
    let has_class = extras.open || others.clone().any(|it| is_in_class(&it));
    let students = others.filter(|it| !has_class || is_in_class(it));
    students.map(|(number, _)| number).collect()
}

/// How many of the first brains have a part of their own, as a gauntlet's heroes do.
fn leading_brains(format: &str) -> usize {
    let heroes = Spec::parse(format)
        .ok()
        .and_then(|mut it| it.text("heroes"));
    let has_one = formats::is_sequential_test(format) || format.starts_with("gauntlet");
    (heroes.and_then(|it| it.parse().ok())).unwrap_or(has_one.into())
}

/// Sorts the brains of these numbers by name. The list is public, and so is the seed from which the
/// draw follows, so the order of the class list must not show in either.
pub(crate) fn sort_students(tournament: &mut Tournament, students: &[usize]) {
    let leading = leading_brains(&tournament.format);
    let (first, rest) = students.split_at(students.partition_point(|&it| it < leading));
    for numbers in [first, rest] {
        let mut brains = Vec::from_iter(numbers.iter().map(|&it| tournament.brains[it].clone()));
        brains.sort_by(|one, other| one.name.cmp(&other.name));
        for (&number, brain) in numbers.iter().zip(brains) {
            tournament.brains[number] = brain;
        }
    }
}

/// A warning for a tournament with pseudonyms and no students, unless some may still come.
fn without_students(tournament: &Tournament, extras: &Extras) -> Option<String> {
    let warning = "pseudonyms has no effect: every brain is a baseline, and keeps its name";
    (!extras.open && !formats::is_league(&tournament.format)).then(|| warning.to_owned())
}

/// What a dry run, which gives no pseudonyms, must say about them.
pub(crate) fn preview_warning(
    tournament: &Tournament,
    extras: &Extras,
    origin: &v1::Origin,
    is_upload: impl Fn(usize) -> bool,
) -> Option<String> {
    let students = students(tournament, extras, origin, is_upload);
    let is_unnamed = |&number: &usize| !is_pseudonym(&tournament.brains[number].name);
    let warning = "the students get their pseudonyms when the tournament starts, and are then \
                   sorted by those, so its draw will differ from this one";
    match students.is_empty() {
        true => without_students(tournament, extras).filter(|_| extras.pseudonyms),
        false => students.iter().any(is_unnamed).then(|| warning.to_owned()),
    }
}

fn rename<T>(by_name: &mut HashMap<String, T>, old: &str, new: &str) {
    if let Some(value) = by_name.remove(old) {
        by_name.insert(new.to_owned(), value);
    }
}

/// Renames and sorts the [`students`], along with all that is kept by their names.
pub(crate) fn assign(
    store: &Store,
    tournament: &mut Tournament,
    extras: &mut Extras,
    origin: &mut v1::Origin,
    is_upload: impl Fn(usize) -> bool,
) -> Result<()> {
    let students = students(tournament, extras, origin, &is_upload);
    if students.is_empty() {
        origin.warnings.extend(without_students(tournament, extras));
        return Ok(());
    }
    for &number in &students {
        let brain = &mut tournament.brains[number];
        if is_pseudonym(&brain.name) && !is_upload(number) {
            store.adopt_pseudonym(&brain.name)?;
        }
        let new = store.give_pseudonym(&brain.name)?;
        let old = std::mem::replace(&mut brain.name, new.clone());
        if let Source::Remote(remote) = &mut brain.source {
            remote.ask_name = false;
        }
        let own = extras.brains.remove(&old).unwrap_or_default();
        extras.set_brain(&new, own);
        rename(&mut origin.brains, &old, &new);
        rename(&mut origin.seed_ratings, &old, &new);
    }
    sort_students(tournament, &students);
    // A student may have been listed under both names.
    check_field(&tournament.brains, 0)
}
