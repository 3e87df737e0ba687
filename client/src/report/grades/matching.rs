//! Finds each student's row in a course site's sheet.

use std::collections::HashMap;

use matchfarm_proto::v1::Grade;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The heading of Moodle's number for a student in one assignment. It says nothing elsewhere.
pub(super) const PARTICIPANT: &str = "Identifier";

const NAME_HEADINGS: [&str; 9] = [
    "student",
    "name",
    "fullname",
    "studentname",
    "firstname",
    "givenname",
    "lastname",
    "surname",
    "familyname",
];

/// Without case, accents or punctuation.
fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let words = plain.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// A heading in lower case and without spaces.
pub(super) fn squeezed(heading: &str) -> String {
    words(heading).concat()
}

/// The same for `Ada Lovelace`, `Lovelace, Ada` and `ada_lovelace`.
fn name_key(name: &str) -> String {
    let mut words = words(name);
    words.sort();
    words.join(" ")
}

/// A spreadsheet program drops an ID's leading zeros when it saves the sheet.
fn id_key(id: &str) -> String {
    id.trim().trim_start_matches('0').to_lowercase()
}

fn is_id_heading(heading: &str) -> bool {
    let is_id = |word: &String| ["id", "sid", "username", "login"].contains(&&**word);
    !heading.ends_with(')') && words(heading).iter().any(is_id)
}

/// Whether a column says who a student is, and so cannot take grades.
pub(super) fn names_students(heading: &str) -> bool {
    let others = ["section", "identifier", "emailaddress"];
    is_id_heading(heading)
        || NAME_HEADINGS
            .iter()
            .chain(&others)
            .any(|it| *it == squeezed(heading))
}

/// The number in `Participant 12`, in any language.
fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    Some(&cell.trim()[word.len()..]).filter(|number| !number.is_empty() && !word.is_empty())
}

/// The ways to recognise a student, surest first.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// An ID under the same heading.
    Headed(String, String),
    /// An ID, user name or email address under any heading.
    Id(String),
    Name(String),
}

impl Key {
    fn round(&self) -> usize {
        match self {
            Self::Headed(..) => 0,
            Self::Id(_) => 1,
            Self::Name(_) => NAME_ROUND,
        }
    }
}

const NAME_ROUND: usize = 2;

fn keys_of_row(header: &[String], row: &[String]) -> Vec<Key> {
    let mut keys = Vec::new();
    // A user name may end in a number too. German Moodle calls its identifier `ID`.
    let may_be_identifier = |heading: &&String| {
        !names_students(heading) || ["identifier", "id"].contains(&&*squeezed(heading))
    };
    let first = header.first().filter(may_be_identifier).and(row.first());
    let number = first.and_then(|cell| participant(cell));
    keys.extend(number.map(|it| Key::Headed(squeezed(PARTICIPANT), id_key(it))));
    let mut name = Vec::new();
    for (heading, cell) in header.iter().zip(row).filter(|it| !it.1.trim().is_empty()) {
        if is_id_heading(heading) || cell.contains('@') {
            keys.push(Key::Headed(squeezed(heading), id_key(cell)));
            keys.push(Key::Id(id_key(cell)));
        } else if NAME_HEADINGS.contains(&&*squeezed(heading)) {
            name.push(cell.as_str());
        }
    }
    keys.extend((!name.is_empty()).then(|| Key::Name(name_key(&name.join(" ")))));
    keys
}

fn keys_of_student(grade: &Grade) -> Vec<Key> {
    // A folder may be named after a user name or an ID.
    let mut keys = vec![
        Key::Id(id_key(&grade.student)),
        Key::Name(name_key(&grade.student)),
    ];
    for id in grade.ids.iter().filter(|id| id.name != "Section") {
        let value = participant(&id.value).filter(|_| id.name == PARTICIPANT);
        let value = id_key(value.unwrap_or(&id.value));
        keys.push(Key::Headed(squeezed(&id.name), value.clone()));
        keys.extend((id.name != PARTICIPANT).then_some(Key::Id(value)));
    }
    keys
}

/// Whose key each is, or `None` if several have it.
fn owners(keys: &[Vec<Key>]) -> HashMap<&Key, Option<usize>> {
    let mut owners = HashMap::new();
    for (number, keys) in keys.iter().enumerate() {
        for key in keys {
            let owner = owners.entry(key).or_insert(Some(number));
            *owner = owner.filter(|&owner| owner == number);
        }
    }
    owners
}

#[derive(Clone, Copy, Default)]
pub(super) struct Match {
    pub row: usize,
    pub is_by_name: bool,
    /// The row has the student's ID and another name, as when two sites number people differently.
    pub has_other_name: bool,
}

/// Canvas's downloads run a name's words together, so a word may be only a part of the other's.
fn has_other_name(grade: &Grade, row: &[Key]) -> bool {
    // A submission that is named after its ID says nothing of the student's name.
    let is_id = |it: &str| !it.is_empty() && grade.student.contains(it);
    if grade.ids.iter().any(|it| is_id(&it.value)) || row.contains(&Key::Id(id_key(&grade.student)))
    {
        return false;
    }
    let own = squeezed(&grade.student);
    row.iter().any(|key| match key {
        Key::Name(name) => !name.split(' ').any(|word| own.contains(word)),
        _ => false,
    })
}

/// The row of each student. A key that two students or two rows share matches nobody.
pub(super) fn match_rows(
    students: &[Grade],
    header: &[String],
    rows: &[Vec<String>],
) -> Vec<Option<Match>> {
    let of_students = Vec::from_iter(students.iter().map(keys_of_student));
    let of_rows = Vec::from_iter(rows.iter().map(|row| keys_of_row(header, row)));
    let (student_with, row_with) = (owners(&of_students), owners(&of_rows));
    let mut matches = vec![None; students.len()];
    let mut is_taken = vec![false; rows.len()];
    for round in 0..=NAME_ROUND {
        for ((grade, keys), found) in students.iter().zip(&of_students).zip(&mut matches) {
            let usable = |key: &&Key| key.round() == round && student_with[key].is_some();
            let mut rows = keys
                .iter()
                .filter(usable)
                .filter_map(|it| *row_with.get(it)?);
            if let Some(row) = rows.find(|&row| !is_taken[row]).filter(|_| found.is_none()) {
                is_taken[row] = true;
                *found = Some(Match {
                    row,
                    is_by_name: round == NAME_ROUND,
                    has_other_name: has_other_name(grade, &of_rows[row]),
                });
            }
        }
    }
    matches
}
