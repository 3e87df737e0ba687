//! Reads entrants from a class list: one name on each line, or a spreadsheet's export.

pub mod teams;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use matchfarm_core::input::text::normal_name;
use matchfarm_core::limits::MAX_NAME;

const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// The header must be within this many rows of the top. A title may come before it.
const HEADER_WITHIN: usize = 10;

/// Headings of a name column, in lower case and without spaces. Earlier ones are preferred.
const WHOLE_NAME: [&str; 9] = [
    "name",
    "names",
    "fullname",
    "studentname",
    "entrant",
    "entrants",
    "student",
    "students",
    "team",
];
const GIVEN_NAME: [&str; 5] = ["firstname", "givenname", "forename", "vorname", "prénom"];
const FAMILY_NAME: [&str; 5] = ["lastname", "familyname", "surname", "nachname", "nom"];
/// Canvas's gradebook has rows with these cells below its header.
const NO_STUDENT: [&str; 3] = ["Points Possible", "Manual Posting", "Muted"];
/// Headings under which course sites identify a student. The first with a value gives the ID.
const IDS: [&str; 18] = [
    "id",
    "canvasuserid",
    "idnumber",
    "idnummer",
    "studentid",
    "studentnumber",
    "matrikelnummer",
    "sisuserid",
    "userid",
    "sisloginid",
    "loginid",
    "username",
    "emailaddress",
    "emailadresse",
    "email",
    "identifier",
    "integrationid",
    "section",
];
const GROUP: [&str; 9] = [
    "team",
    "teams",
    "teamname",
    "groupname",
    "group",
    "groups",
    "gruppe",
    "gruppen",
    "groupes",
];

#[derive(Debug, Default, PartialEq)]
pub struct Student {
    pub name: String,
    /// The headings and values of the columns that identify them on the course site.
    pub ids: Vec<(String, String)>,
    /// The cell of the list's team or group column.
    pub group: String,
}

#[derive(Debug, Default)]
pub struct Class {
    pub students: Vec<Student>,
    /// The heading of the team or group column.
    pub group_heading: Option<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ClassListError {
    #[error("it holds no names")]
    Empty,
    #[error("line {0} has several columns; add a header row that calls one of them \"name\"")]
    NoHeader(u64),
    #[error("line {0} has no name")]
    NoName(u64),
    #[error("line {0} has more columns than the header; put a name with a comma in quotes")]
    ExtraColumns(u64),
    #[error("line {0} opens a quote that it does not close")]
    OpenQuote(u64),
    #[error("the name on line {0} is longer than {MAX_NAME} characters")]
    LongName(u64),
    #[error("the name on line {0} holds a control character")]
    ControlCharacter(u64),
    #[error("{name:?} is on lines {first} and {second}; give each entrant a name of their own")]
    Repeated {
        name: String,
        first: u64,
        second: u64,
    },
}

struct Row {
    line: u64,
    /// The cells, without trailing empty ones.
    cells: Vec<String>,
}

/// The rows that hold anything, with each cell's white space tidied.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (Row, csv::StringRecord)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    let records = reader.into_records().flatten();
    records.filter_map(move |record| {
        let mut cells: Vec<String> = record.iter().map(tidy).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let position = record.position()?;
        // The csv crate gives the position of the blank lines before a record, so those are added.
        let rest = text.get(position.byte() as usize..)?;
        let blank = rest.bytes().take_while(|&byte| byte == b'\n');
        let line = position.line() + blank.count() as u64;
        (!cells.is_empty()).then_some((Row { line, cells }, record))
    })
}

fn tidy(text: &str) -> String {
    let spaced = text.replace('\u{feff}', " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A heading as the constants spell it.
fn letters(cell: &str) -> String {
    cell.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

/// The columns that make up a name, if `row` is a header.
fn name_columns(row: &Row) -> Option<Vec<usize>> {
    let headings: Vec<String> = row.cells.iter().map(|cell| letters(cell)).collect();
    let column_of = |word: &str| headings.iter().position(|heading| heading == word);
    let find = |words: &[&str]| words.iter().find_map(|word| column_of(word));
    match (find(&WHOLE_NAME), find(&GIVEN_NAME), find(&FAMILY_NAME)) {
        (_, Some(given), Some(family)) => Some(vec![given, family]),
        (Some(name), Some(given), None) if headings[name] == "name" => Some(vec![given, name]),
        (Some(name), None, Some(family)) if headings[name] == "name" => Some(vec![name, family]),
        (whole, given, family) => Some(vec![whole.or(given).or(family)?]),
    }
}

struct Header {
    row: Row,
    separator: u8,
    width: usize,
    name_columns: Vec<usize>,
}

impl Header {
    /// The columns with these headings, in the order of `words`, except those of the name.
    fn columns(&self, words: &[&str]) -> Vec<usize> {
        let column_of = |word: &&str| self.row.cells.iter().position(|it| letters(it) == *word);
        let found = words.iter().filter_map(column_of);
        found.filter(|it| !self.name_columns.contains(it)).collect()
    }

    fn group_column(&self) -> Option<usize> {
        self.columns(&GROUP).first().copied()
    }

    fn student(&self, row: &Row, record: &csv::StringRecord) -> Result<Student, ClassListError> {
        let cell = |column: usize| row.cells.get(column).filter(|it| !it.is_empty()).cloned();
        let id = |column: usize| Some((self.row.cells[column].clone(), cell(column)?));
        let mut ids: Vec<_> = self.columns(&IDS).into_iter().filter_map(id).collect();
        // A section goes back into Canvas's sheet, but identifies nobody.
        if ids
            .first()
            .is_some_and(|(heading, _)| letters(heading) == "section")
        {
            ids.clear();
        }
        Ok(Student {
            name: name_in_row(self, row, record)?,
            ids,
            group: self.group_column().and_then(cell).unwrap_or_default(),
        })
    }
}

/// Tries each separator, and picks the header row that has the most columns.
fn find_header(text: &str) -> Option<Header> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let top = rows(text, separator).take(HEADER_WITHIN);
        top.filter_map(move |(row, record)| {
            Some(Header {
                name_columns: name_columns(&row)?,
                row,
                separator,
                width: record.len(),
            })
        })
    });
    candidates.min_by_key(|header| std::cmp::Reverse(header.row.cells.len()))
}

fn name_in_row(
    header: &Header,
    row: &Row,
    record: &csv::StringRecord,
) -> Result<String, ClassListError> {
    if row.cells.len() > header.width {
        return Err(ClassListError::ExtraColumns(row.line));
    }
    let parts = header.name_columns.iter().filter_map(|&i| record.get(i));
    let name = parts.collect::<Vec<_>>().join(" ");
    match tidy(&name) {
        _ if name.trim().contains('\n') => Err(ClassListError::OpenQuote(row.line)),
        name if name.is_empty() => Err(ClassListError::NoName(row.line)),
        name => Ok(name),
    }
}

/// Reads a line of a one-column list. `Lovelace, Ada` is a name, but `Ada,ada@school` is refused.
fn name_in_line(number: u64, line: &str) -> Result<String, ClassListError> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || is_separator(c));
    let quoted = (line.strip_prefix(['"', '“'])).and_then(|line| line.strip_suffix(['"', '”']));
    if let Some(name) = quoted.filter(|name| !name.replace("\"\"", "").contains('"')) {
        return Ok(tidy(&name.replace("\"\"", "\"")));
    }
    let is_surname_first = line.split_once(", ").is_some_and(|(family, given)| {
        let is_data = |c: char| is_separator(c) || c == '@' || c.is_ascii_digit();
        !family.contains(is_data) && !given.contains(is_data)
    });
    if line.contains(is_separator) && !is_surname_first {
        return Err(ClassListError::NoHeader(number));
    }
    Ok(tidy(line))
}

fn is_separator(c: char) -> bool {
    u8::try_from(c).is_ok_and(|byte| SEPARATORS.contains(&byte))
}

/// Whether a line is a comment, a Markdown code fence, or Excel's `sep=` line.
fn is_comment_line(line: &str) -> bool {
    let line = line.trim().trim_matches('"');
    // `#` may also be the heading of a column of numbers.
    let is_comment = line.starts_with('#') && !line[1..].starts_with(is_separator);
    is_comment || line.starts_with("```") || line.starts_with("sep=")
}

/// Adds its ID to each name that several students have.
fn tell_namesakes_apart(students: &mut [(u64, Student)]) {
    let key = |student: &Student| normal_name(&student.name).to_lowercase();
    let mut counts = HashMap::<String, usize>::new();
    for (_, student) in &*students {
        *counts.entry(key(student)).or_default() += 1;
    }
    for (_, student) in students.iter_mut().filter(|it| counts[&key(&it.1)] > 1) {
        if let Some((_, id)) = student.ids.first() {
            student.name += &format!(" ({id})");
        }
    }
}

/// The students in order. The lines of `text` must end in line feeds.
pub fn read(text: &str) -> Result<Class, ClassListError> {
    let lines = text
        .lines()
        .map(|line| if is_comment_line(line) { "" } else { line });
    let text = lines.collect::<Vec<_>>().join("\n");
    let header = find_header(&text);
    let group_heading = header
        .as_ref()
        .and_then(|it| Some(it.row.cells[it.group_column()?].clone()));
    let is_no_student = |row: &Row| {
        let first = row.cells.iter().find(|cell| !cell.is_empty());
        first.is_some_and(|cell| NO_STUDENT.contains(&&**cell))
    };
    let alone = |name| Student {
        name,
        ..Student::default()
    };
    let mut named: Vec<(u64, Student)> = match header {
        Some(header) if header.row.cells.len() > 1 => rows(&text, header.separator)
            .filter(|(row, _)| row.line > header.row.line && row.cells != header.row.cells)
            .filter(|(row, _)| !is_no_student(row))
            .map(|(row, record)| Ok((row.line, header.student(&row, &record)?)))
            .collect::<Result<_, _>>()?,
        header => (1..)
            .zip(text.lines())
            .skip(header.map_or(0, |header| header.row.line as usize))
            .map(|(number, line)| Ok((number, alone(name_in_line(number, line)?))))
            .collect::<Result<_, _>>()?,
    };

    tell_namesakes_apart(&mut named);
    let mut students = Vec::new();
    let mut lines_by_name = HashMap::new();
    let is_name = |(_, it): &(u64, Student)| !it.name.is_empty() && it.name != NO_STUDENT[0];
    for (line, Student { name, ids, group }) in named.into_iter().filter(is_name) {
        if name.chars().count() > MAX_NAME {
            return Err(ClassListError::LongName(line));
        }
        if name.contains(char::is_control) {
            return Err(ClassListError::ControlCharacter(line));
        }
        let name = normal_name(&name);
        if let Some(first) = lines_by_name.insert(name.to_lowercase(), line) {
            return Err(ClassListError::Repeated {
                name,
                first,
                second: line,
            });
        }
        students.push(Student { name, ids, group });
    }
    if students.is_empty() {
        return Err(ClassListError::Empty);
    }
    Ok(Class {
        students,
        group_heading,
    })
}
