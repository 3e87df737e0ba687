//! Makes a course site's sheet from the students' IDs, for an organiser who has exported none.

use anyhow::Result;
use matchfarm_proto::v1::Grade;

use super::Grades;
use super::matching::{Match, PARTICIPANT};
use super::sheet::{Filled, Filling, Sheet, USUAL_MAXIMUM};
use crate::error::bad_input;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Site {
    Moodle,
    Canvas,
}

/// The columns by which Moodle's gradebook can find a student. A class list's `ID` is an ID number.
const MOODLE_IDS: [&str; 4] = ["ID number", "Email address", "Username", "ID"];
/// Canvas needs these, in this order, after the student's name.
const CANVAS_COLUMNS: [&str; 4] = ["ID", "SIS User ID", "SIS Login ID", "Section"];

fn id_of<'a>(grade: &'a Grade, heading: &str) -> Option<&'a str> {
    let found = grade.ids.iter().find(|id| id.name == heading);
    found.map(|id| id.value.as_str())
}

type RowOf<'a> = Box<dyn Fn(&Grade) -> Option<Vec<String>> + 'a>;

impl Grades {
    /// The header, and a student's row. Moodle refuses a whole sheet for one student that it
    /// cannot find, so a student without the ID gets no row.
    fn blank(&self, site: Site, filling: &Filling) -> Result<(Vec<&str>, RowOf<'_>)> {
        if site == Site::Canvas {
            // Without an ID, Canvas goes by the name.
            let row = |grade: &Grade| {
                let ids = CANVAS_COLUMNS.map(|it| id_of(grade, it).unwrap_or_default().to_owned());
                Some([grade.student.clone()].into_iter().chain(ids).collect())
            };
            return Ok(([&["Student"], &CANVAS_COLUMNS[..]].concat(), Box::new(row)));
        }
        let is_known = |heading: &&str| self.students.iter().any(|it| id_of(it, heading).is_some());
        if is_known(&PARTICIPANT) {
            let maximum = filling.out_of.unwrap_or(USUAL_MAXIMUM).to_string();
            let row = move |grade: &Grade| {
                let number = id_of(grade, PARTICIPANT)?.trim_start_matches("Participant ");
                let cells = [
                    &format!("Participant {number}"),
                    &grade.student,
                    "",
                    &maximum,
                    "-",
                ];
                Some(cells.map(str::to_owned).into())
            };
            let header = [
                PARTICIPANT,
                "Full name",
                "Grade",
                "Maximum Grade",
                "Last modified (grade)",
            ];
            return Ok((header.into(), Box::new(row)));
        }
        let heading = MOODLE_IDS.into_iter().find(is_known).ok_or_else(|| {
            bad_input(
                "Moodle finds students by ID, and these have none; export a sheet from Moodle and \
                 have that filled in",
            )
        })?;
        let row = move |it: &Grade| Some(vec![it.student.clone(), id_of(it, heading)?.to_owned()]);
        Ok((vec!["Full name", heading], Box::new(row)))
    }

    pub fn sheet_for(&self, site: Site, filling: &Filling) -> Result<Filled> {
        let (header, row_of) = self.blank(site, filling)?;
        let (mut rows, is_by_name) = (Vec::new(), false);
        let add = |grade: &Grade| {
            rows.push(row_of(grade)?);
            let row = rows.len() - 1;
            Some(Match { row, is_by_name })
        };
        let matches = self.students.iter().map(add).collect();
        let header = header.into_iter().map(str::to_owned).collect();
        self.fill_sheet(Sheet { header, rows }, Some(matches), filling)
    }
}
