//! Fills the grades into a sheet from Moodle or Canvas, so that the site's importer takes it back.

use anyhow::Result;
use matchfarm_core::input::list::named;
use matchfarm_core::input::text;
use matchfarm_proto::v1::{Grade, Score};

use super::Grades;
use super::matching::{Match, PARTICIPANT, match_rows, names_students, squeezed};
use crate::error::bad_input;
use crate::output::{Cell, count};

pub const MOST_SHEET_BYTES: usize = 16 << 20;
pub(super) const USUAL_MAXIMUM: f64 = 100.0;
/// Canvas has this in the first cell of the row that gives each assignment's maximum.
pub(super) const POINTS_POSSIBLE: &str = "Points Possible";

/// What a student's grade is a share of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Basis {
    /// Full marks for passing, and 0 for failing.
    #[default]
    Passed,
    /// The share of the points against the baselines, or in all games if there are none.
    Share,
}

#[derive(Debug, Clone, Default)]
pub struct Filling {
    pub basis: Basis,
    /// The column's heading, or the assignment's title in it.
    pub column: Option<String>,
    /// Full marks, if the sheet does not give them.
    pub out_of: Option<f64>,
}

pub struct Filled {
    /// With commas, which both sites expect unless they are told otherwise.
    pub csv: Vec<u8>,
    /// What was written where.
    pub summary: String,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Canvas,
    /// Moodle's offline grading worksheet, which is for one assignment.
    Worksheet,
    /// Moodle's gradebook, or any other list with a header.
    Gradebook,
}

pub(super) struct Sheet {
    pub header: Vec<String>,
    /// Each is as wide as the header.
    pub rows: Vec<Vec<String>>,
}

fn number(cell: &str) -> Option<f64> {
    let number = cell.trim().replace(',', ".").parse().ok();
    number.filter(|it: &f64| it.is_finite())
}

/// `Cup` in Canvas's `Cup (123)`, or in Moodle's `Assignment: Cup (Real)`.
fn has_title(heading: &str, title: &str) -> bool {
    let bare = heading.rsplit_once(" (").map_or(heading, |it| it.0);
    let own = bare.split_once(": ").map_or(bare, |it| it.1);
    let is_grade = !heading.ends_with("(Feedback)");
    is_grade && [bare, own].iter().any(|it| squeezed(it) == squeezed(title))
}

impl Sheet {
    fn read(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(bad_input(
                "it is a workbook or an archive; export the sheet as CSV or plain text",
            ));
        }
        let text = text::decode(bytes).map_err(bad_input)?;
        // Excel reads a first line such as `sep=;`, and some programs write one.
        let hinted = text.strip_prefix("sep=").and_then(|it| it.split_once('\n'));
        let text = hinted.map_or(&*text, |it| it.1);
        let split = |separator: u8| {
            let mut reader = csv::ReaderBuilder::new();
            let reader = reader.has_headers(false).flexible(true);
            let records = (reader.delimiter(separator).from_reader(text.as_bytes())).into_records();
            let rows = records
                .flatten()
                .map(|it| Vec::from_iter(it.iter().map(str::to_owned)));
            rows.filter(|row| row.iter().any(|cell| !cell.trim().is_empty()))
        };
        let width = |&separator: &u8| split(separator).next().map_or(0, |row| row.len());
        let separator = [b'\t', b';', b','].into_iter().max_by_key(width);
        let mut rows = split(separator.unwrap_or(b','));
        let header = rows.next().ok_or_else(|| bad_input("it is empty"))?;
        let mut header = Vec::from_iter(header.iter().map(|it| it.trim().to_owned()));
        while header.pop_if(|heading| heading.is_empty()).is_some() {}
        let fit = |mut row: Vec<String>| {
            if row
                .iter()
                .skip(header.len())
                .any(|it| !it.trim().is_empty())
            {
                let start = &row[0];
                return Err(bad_input(format!(
                    "the row of {start:.40} has more cells than the first row, which must be the \
                     header"
                )));
            }
            row.resize(header.len(), String::new());
            Ok(row)
        };
        let rows = rows.map(fit).collect::<Result<_>>()?;
        Ok(Self { header, rows })
    }

    fn column(&self, heading: &str) -> Option<usize> {
        let wanted = squeezed(heading);
        self.header.iter().position(|it| squeezed(it) == wanted)
    }

    fn layout(&self) -> Layout {
        let is_named = self.column("Student").or(self.column("LastName")) == Some(0);
        if is_named && self.column("ID").and(self.column("Section")).is_some() {
            Layout::Canvas
        } else if self.column(PARTICIPANT).and(self.column("Grade")).is_some() {
            Layout::Worksheet
        } else {
            Layout::Gradebook
        }
    }

    /// The column of an assignment, which is added if the sheet lacks it. Also says if it was.
    fn grade_column(&mut self, layout: Layout, title: &str) -> Result<(usize, bool)> {
        if let Some(column) = self.header.iter().position(|heading| heading == title) {
            return Ok((column, false));
        }
        let found = (0..self.header.len()).filter(|&it| has_title(&self.header[it], title));
        match Vec::from_iter(found)[..] {
            [column] => Ok((column, false)),
            [] if layout == Layout::Worksheet => Err(bad_input(format!(
                "a Moodle worksheet takes its grades in the column Grade, not in {title:?}"
            ))),
            [] => {
                // Moodle reads a dash as no grade.
                let none = if layout == Layout::Canvas { "" } else { "-" };
                self.header.push(title.to_owned());
                self.rows.iter_mut().for_each(|row| row.push(none.into()));
                Ok((self.header.len() - 1, true))
            }
            ref several => {
                let headings = Vec::from_iter(several.iter().map(|&it| &self.header[it]));
                let columns = named("column", &headings);
                Err(bad_input(format!("it has the {columns}; name one in full")))
            }
        }
    }

    fn points_row(&self) -> Option<usize> {
        let mut rows = self.rows.iter();
        rows.position(|row| row[0].contains(POINTS_POSSIBLE))
    }

    /// Full marks, if the sheet gives them.
    fn maximum(&self, layout: Layout, column: usize) -> Result<Option<f64>> {
        let is_given = |cell: &&String| !matches!(cell.trim(), "" | "-");
        let cell = match layout {
            Layout::Canvas => self.points_row().map(|row| &self.rows[row][column]),
            Layout::Worksheet if self.column("Scale").is_some() => {
                return Err(bad_input(
                    "its assignment is graded on a scale; set its grade type to points in Moodle",
                ));
            }
            Layout::Worksheet => self
                .column("Maximum Grade")
                .and_then(|column| self.rows.iter().map(|row| &row[column]).find(is_given)),
            Layout::Gradebook => None,
        };
        if cell.is_some_and(|cell| cell.contains("read only")) {
            let heading = &self.header[column];
            return Err(bad_input(format!("Canvas computes {heading:?} itself")));
        }
        let read = |cell: &String| {
            number(cell).ok_or_else(|| {
                bad_input(format!(
                    "it gives full marks as {cell:?}, which is no number"
                ))
            })
        };
        let maximum = cell.filter(is_given).map(read).transpose()?;
        Ok(maximum.filter(|&it| it > 0.0))
    }

    /// Gives Canvas the maximum of the assignment, and removes all others. Their grades may have
    /// changed since the export, and the import would change them back.
    fn finish_for_canvas(&mut self, column: usize, maximum: f64) {
        let row = self.points_row().unwrap_or_else(|| {
            self.rows.insert(0, vec![String::new(); self.header.len()]);
            POINTS_POSSIBLE.clone_into(&mut self.rows[0][0]);
            0
        });
        self.rows[row][column] = maximum.to_string();
        let about_students = self.column("Section").map_or(0, |section| section + 1);
        for row in self.rows.iter_mut().chain([&mut self.header]) {
            let grade = row[column].clone();
            row.truncate(about_students);
            row.push(grade);
        }
    }

    fn write(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in [&self.header].into_iter().chain(&self.rows) {
            let field = |(heading, cell): (&String, &String)| {
                // The site reads these back, and would store an apostrophe in front of them.
                let is_read = cell.trim() == "-" || number(cell).is_some();
                match is_read || heading.contains("Feedback") && cell.starts_with("- ") {
                    true => cell.clone(),
                    false => Cell::from(cell).csv().into_owned(),
                }
            };
            csv.write_record(self.header.iter().zip(row).map(field))?;
        }
        Ok(csv.into_inner()?)
    }
}

impl Grades {
    /// From 0 to 1. `None` if the games do not decide it.
    fn share_of(&self, grade: &Grade, basis: Basis) -> Option<f64> {
        let standing = grade.standing.as_ref().filter(|it| !it.withdrawn)?;
        let games = standing.wins + standing.draws + standing.losses;
        match basis {
            Basis::Passed => grade.passed.map(|passed| u8::from(passed).into()),
            // A bye gives points without a game.
            Basis::Share if self.baselines.is_empty() && standing.byes > 0 => {
                let own = Score {
                    wins: standing.wins,
                    draws: standing.draws,
                    losses: standing.losses,
                    forfeits: standing.forfeits,
                };
                own.share()
            }
            Basis::Share if self.baselines.is_empty() => {
                (games > 0).then(|| standing.points / games as f64)
            }
            Basis::Share => {
                let sum: Option<f64> = grade.records.iter().map(Score::share).sum();
                Some(sum? / self.baselines.len() as f64)
            }
        }
    }

    /// Fills in a sheet that was exported from a course site. An error describes the sheet as "it".
    pub fn fill(&self, exported: &[u8], filling: &Filling) -> Result<Filled> {
        self.fill_sheet(Sheet::read(exported)?, None, filling)
    }

    /// `known` has each student's row, if the sheet was made for them.
    pub(super) fn fill_sheet(
        &self,
        mut sheet: Sheet,
        known: Option<Vec<Option<Match>>>,
        filling: &Filling,
    ) -> Result<Filled> {
        self.check_filling(filling)?;
        let matches =
            known.unwrap_or_else(|| match_rows(&self.students, &sheet.header, &sheet.rows));
        if matches.iter().all(Option::is_none) {
            return Err(bad_input(format!(
                "none of its rows has the ID or the name of a student of {}",
                self.progress.name
            )));
        }
        let layout = sheet.layout();
        let title = match layout {
            Layout::Worksheet => "Grade",
            _ => &self.progress.name,
        };
        let title = filling.column.as_deref().unwrap_or(title).trim();
        let (column, is_new) = sheet.grade_column(layout, title)?;
        if !is_new && names_students(&sheet.header[column]) {
            return Err(bad_input(format!(
                "its column {title:?} identifies the students"
            )));
        }
        let stated = sheet.maximum(layout, column)?;
        if let Some((stated, asked)) = stated.zip(filling.out_of).filter(|(a, b)| a != b) {
            return Err(bad_input(format!(
                "its grades are out of {stated}, not {asked}"
            )));
        }
        let maximum = stated.or(filling.out_of).unwrap_or(USUAL_MAXIMUM);

        let mut report = Report::default();
        for (grade, found) in self.students.iter().zip(&matches) {
            let (student, share) = (&*grade.student, self.share_of(grade, filling.basis));
            match (found, share) {
                (None, _) => report.missing.push(student),
                (Some(_), None) => report.undecided.push(student),
                (Some(found), Some(share)) => {
                    let marks = ((share * maximum * 100.0).round() / 100.0).min(maximum);
                    let old =
                        std::mem::replace(&mut sheet.rows[found.row][column], marks.to_string());
                    report.filled += 1;
                    report
                        .changed
                        .extend(number(&old).filter(|&it| it != marks).map(|_| student));
                    report.by_name.extend(found.is_by_name.then_some(student));
                    report
                        .misnamed
                        .extend(found.has_other_name.then_some(student));
                    report.late.extend(grade.late.then_some(student));
                }
            }
        }
        let is_student =
            |row: &&Vec<String>| !row[0].is_empty() && !row[0].contains(POINTS_POSSIBLE);
        let listed = sheet.rows.iter().filter(is_student).count();
        report.strangers = listed.saturating_sub(matches.iter().flatten().count());
        let summary = format!(
            "Wrote {} in the {}column {:?}. Full marks are {maximum}.",
            count(report.filled, "grade"),
            if is_new { "new " } else { "" },
            sheet.header[column]
        );
        if layout == Layout::Canvas {
            sheet.finish_for_canvas(column, maximum);
        }
        let mut warnings = report.warnings();
        if !is_new && stated.or(filling.out_of).is_none() {
            warnings.push(format!(
                "the sheet does not give full marks, so they are taken to be {maximum}"
            ));
        }
        Ok(Filled {
            csv: sheet.write()?,
            summary,
            warnings,
        })
    }

    fn check_filling(&self, filling: &Filling) -> Result<()> {
        let name = &self.progress.name;
        let fault = match filling.basis {
            _ if filling
                .out_of
                .is_some_and(|it| !(it > 0.0 && it.is_finite())) =>
            {
                "full marks must be above 0".to_owned()
            }
            _ if filling
                .column
                .as_ref()
                .is_some_and(|it| it.trim().is_empty()) =>
            {
                "the column needs a name".to_owned()
            }
            _ if !self.baselines.is_empty() => return Ok(()),
            _ if self.progress.seats == Some(1) => {
                format!("{name} has one seat, so it gives scores and no share of points")
            }
            Basis::Passed => {
                format!("{name} has no baseline to pass; grade by share instead")
            }
            Basis::Share => return Ok(()),
        };
        Err(bad_input(fault))
    }
}

/// The students whose grades the organiser should look at.
#[derive(Default)]
struct Report<'a> {
    filled: u64,
    missing: Vec<&'a str>,
    undecided: Vec<&'a str>,
    by_name: Vec<&'a str>,
    misnamed: Vec<&'a str>,
    changed: Vec<&'a str>,
    late: Vec<&'a str>,
    /// Rows that are nobody's in the tournament.
    strangers: usize,
}

impl Report<'_> {
    fn warnings(&self) -> Vec<String> {
        let lists = [
            (
                "these students have no row, or an ambiguous one, so their grades are not in the sheet",
                &self.missing,
            ),
            (
                "these students have no grade, so their cells are unchanged",
                &self.undecided,
            ),
            ("these students were found by name alone", &self.by_name),
            (
                "these students were found by ID in a row with another name, so check that it is theirs",
                &self.misnamed,
            ),
            (
                "these students had another grade, which is replaced",
                &self.changed,
            ),
            (
                "these students were late, and are graded like the others",
                &self.late,
            ),
        ];
        let lists = lists
            .into_iter()
            .filter(|(_, students)| !students.is_empty());
        let mut warnings =
            Vec::from_iter(lists.map(|(what, it)| format!("{what}: {}", it.join("; "))));
        if self.strangers > 0 {
            let rows = count(self.strangers as u64, "row");
            warnings.push(format!(
                "the sheet has {rows} for people outside the tournament, whose cells are unchanged"
            ));
        }
        warnings
    }
}
