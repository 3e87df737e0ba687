//! Classes that play under pseudonyms, and a search of all that is public for their real names.

mod class;
mod sweep;
mod uploads;

use serde_json::Value;

use crate::harness::{Lab, items};

/// In alphabetical order, as a class list is.
const STUDENTS: [&str; 4] = [
    "Bartholomew Yeomanry",
    "Ottoline Fizzwick",
    "Wilhelmina Quarterdeck",
    "Zoltán Xylander",
];

fn surname(student: &str) -> String {
    student.rsplit(' ').next().unwrap().to_lowercase()
}

/// The pseudonym in the row of `student`, in an admin's standings.
#[track_caller]
fn pseudonym(standings: &Value, student: &str) -> String {
    let mut rows = items(&standings["standings"]).iter();
    let row = rows.find(|row| row["real_name"] == student);
    let row = row.unwrap_or_else(|| panic!("no {student} in {standings}"));
    row["brain"].as_str().unwrap().to_owned()
}

impl Lab {
    /// Writes a [`Lab::shell_brain`] that gives its author's name, and prints it with each move.
    fn signed_brain(&self, path: &str, student: &str, before_move: &str) {
        self.shell_brain(path, &format!("echo '{student} thinks' >&2; {before_move}"));
        let text = self.read(path);
        self.script(
            path,
            text.replace("name shell", &format!("name by {student}")),
        );
    }
}
