//! Makes a course site's sheet from the students' IDs, for an organiser who has exported none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use matchfarm_core::input::list::named;
use matchfarm_proto::v1::Grade;

use super::Grades;
use super::matching::{Match, PARTICIPANT, squeezed};
use super::sheet::{Filled, Filling, Sheet, USUAL_MAXIMUM};
use crate::error::bad_input;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Site {
    Moodle,
    Canvas,
}

/// The class lists' headings by which Moodle's gradebook can find a student, best first.
const MOODLE_IDS: &str = "idnumber idnummer emailaddress emailadresse email username id studentid \
                          studentnumber matrikelnummer";
/// Canvas needs these columns, in this order, after the student's name. Each has the other headings
/// that can fill it. Canvas numbers its users itself, so only its own lists can give their `ID`.
const CANVAS_COLUMNS: [(&str, &str); 4] = [
    ("ID", "canvasuserid"),
    (
        "SIS User ID",
        "sisuserid userid studentid studentnumber idnumber matrikelnummer sid id",
    ),
    (
        "SIS Login ID",
        "sisloginid loginid username emailaddress email",
    ),
    ("Section", "section"),
];

fn id_of<'a>(grade: &'a Grade, heading: &str) -> Option<&'a str> {
    let found = grade.ids.iter().find(|id| id.name == heading);
    found.map(|id| id.value.as_str())
}

fn canvas_ids(grade: &Grade) -> [&str; 4] {
    CANVAS_COLUMNS.map(|(heading, others)| {
        let under = |other| {
            let mut ids = grade.ids.iter().filter(|id| id.name != "ID");
            ids.find(|id| squeezed(&id.name) == other)
                .map(|id| &*id.value)
        };
        let id = id_of(grade, heading).or_else(|| others.split(' ').find_map(under));
        id.unwrap_or_default()
    })
}

type RowOf<'a> = Box<dyn Fn(&Grade) -> Option<Vec<String>> + 'a>;

impl Grades {
    /// Of the headings that Moodle can use, the one that the most students have.
    fn moodle_heading(&self) -> Option<&str> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for id in self.students.iter().flat_map(|it| &it.ids) {
            *counts.entry(&id.name).or_default() += 1;
        }
        let usable = counts.into_iter().filter_map(|(heading, count)| {
            let place = MOODLE_IDS
                .split(' ')
                .position(|it| it == squeezed(heading))?;
            Some((Reverse(count), place, heading))
        });
        usable.min().map(|(.., heading)| heading)
    }

    /// The header, and a student's row. Moodle refuses a whole sheet for one student that it
    /// cannot find, so a student without the ID gets no row.
    fn blank(&self, site: Site, filling: &Filling) -> Result<(Vec<&str>, RowOf<'_>)> {
        if site == Site::Canvas {
            let row = |grade: &Grade| {
                let cells = [&*grade.student].into_iter().chain(canvas_ids(grade));
                Some(cells.map(str::to_owned).collect())
            };
            let header = ["Student"].into_iter().chain(CANVAS_COLUMNS.map(|it| it.0));
            return Ok((header.collect(), Box::new(row)));
        }
        if self
            .students
            .iter()
            .any(|it| id_of(it, PARTICIPANT).is_some())
        {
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
        let heading = self.moodle_heading().ok_or_else(|| {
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
        let mut rows = Vec::new();
        let add = |grade: &Grade| {
            rows.push(row_of(grade)?);
            let row = rows.len() - 1;
            Some(Match {
                row,
                ..Match::default()
            })
        };
        let matches = self.students.iter().map(add).collect();
        let header = header.into_iter().map(str::to_owned).collect();
        let mut filled = self.fill_sheet(Sheet { header, rows }, Some(matches), filling)?;
        let lacks_id = |grade: &&Grade| site == Site::Canvas && canvas_ids(grade)[0].is_empty();
        let unsure = Vec::from_iter(self.students.iter().filter(lacks_id).map(|it| &it.student));
        if !unsure.is_empty() {
            filled.warnings.push(format!(
                "Canvas's own ID is unknown for {}, so it must find them by their SIS columns or \
                 their names; it is surer to fill in a gradebook that Canvas has exported",
                named("student", &unsure)
            ));
        }
        Ok(filled)
    }
}
