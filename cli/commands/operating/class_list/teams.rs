//! Reading teams from a class list's team or group column.

use std::collections::HashMap;

use matchfarm_core::input::text::normal_name;

use super::{Class, letters};

/// What course sites and people write for a student who is in no group.
const NO_GROUP: [&str; 6] = ["", "none", "na", "nogroup", "nogroups", "defaultgroup"];

/// Each student's team.
///
/// Moodle lists all of a student's groups in one cell, and the smallest is then the team.
pub fn of(class: &Class) -> Vec<Option<String>> {
    let heading = letters(class.group_heading.as_deref().unwrap_or_default());
    let has_lists = ["groups", "gruppen", "groupes"].contains(&&*heading);
    let groups = |cell: &str| {
        let groups = if has_lists {
            cell.split(", ").collect()
        } else {
            vec![cell]
        };
        let named = groups
            .into_iter()
            .filter(|it| !NO_GROUP.contains(&&*letters(it)));
        // A bare number would be taken for that of a token.
        let name = |group: &str| match group.parse::<u64>() {
            Ok(number) => format!("Team {number}"),
            Err(_) => normal_name(group),
        };
        named.map(name).collect::<Vec<_>>()
    };
    // Spellings that differ only in case are one group, which has the first of them.
    let mut sizes = HashMap::<String, (usize, String)>::new();
    for group in class.students.iter().flat_map(|it| groups(&it.group)) {
        sizes.entry(group.to_lowercase()).or_insert((0, group)).0 += 1;
    }
    let smallest = class.students.iter().map(|student| {
        groups(&student.group)
            .iter()
            .map(|it| &sizes[&it.to_lowercase()])
            .min()
    });
    let teams = smallest.zip(&class.students).map(|(group, student)| {
        let is_alone = |(size, name): &&(usize, String)| *size == 1 && *name == student.name;
        Some(group.filter(|it| !is_alone(it))?.1.clone())
    });
    teams.collect()
}
