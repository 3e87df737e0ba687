//! A class's grades: as a table, and in a sheet that a course site takes back.

mod blank_sheet;
mod matching;
mod sheet;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Write};

use matchfarm_core::input::list::named;
use matchfarm_proto::v1::{GetGradesRequest, GetGradesResponse, Grade};
use matchfarm_proto::{Client, required, v1};
use serde_json::{Value, json};
use tonic::Code;

pub use self::blank_sheet::Site;
pub use self::sheet::{Basis, Filled, Filling, MOST_SHEET_BYTES};
use crate::error::bad_input;
use crate::output::{Cell, Column, Format, Rows};
use crate::report::standings::point_places;

pub struct Grades {
    pub progress: v1::Progress,
    pub baselines: Vec<v1::Baseline>,
    pub students: Vec<Grade>,
    /// The rows of the standings, those of the baselines included.
    pub field_size: u32,
    pub warnings: Vec<String>,
}

/// A share of the points as a percentage. It is rounded down, so that a near miss of a pass mark
/// does not look like reaching it.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-6).floor() / 10.0)
}

/// The name that the student's brain played under, if that is not its real one.
pub fn pseudonym(grade: &Grade) -> Option<&String> {
    let played = grade.standing.as_ref().map(|standing| &standing.brain);
    played.filter(|&name| *name != grade.brain)
}

impl Grades {
    pub async fn fetch(client: &Client, tournament: impl ToString) -> anyhow::Result<Self> {
        let request = GetGradesRequest {
            tournament: tournament.to_string(),
            ..GetGradesRequest::default()
        };
        Self::request(client, request).await
    }

    /// Adds a summary of each student's games, or only of those of one [`Grade::brain`].
    pub async fn fetch_with_games(
        client: &Client,
        tournament: impl ToString,
        games_of: Option<String>,
    ) -> anyhow::Result<Self> {
        let request = GetGradesRequest {
            tournament: tournament.to_string(),
            with_games: true,
            games_of,
        };
        Self::request(client, request).await
    }

    async fn request(client: &Client, request: GetGradesRequest) -> anyhow::Result<Self> {
        let response: GetGradesResponse = match client.admin().get_grades(request).await {
            Err(status) if status.code() == Code::Unimplemented => {
                return Err(bad_input(
                    "the coordinator is too old for grades; upgrade it",
                ));
            }
            response => response?.into_inner(),
        };
        Ok(Self {
            progress: required(response.progress, "progress")?,
            baselines: response.baselines,
            students: response.grades,
            field_size: response.field_size,
            warnings: response.warnings,
        })
    }

    /// The warnings, and one for each reason why students have no verdict. A filled sheet names
    /// those students itself.
    pub fn all_warnings(&self) -> Vec<String> {
        let lacks_verdict = |grade: &&Grade| {
            grade.standing.is_none() || grade.passed.is_none() && !self.baselines.is_empty()
        };
        let mut by_remark = BTreeMap::<&str, Vec<&str>>::new();
        for grade in self.students.iter().filter(lacks_verdict) {
            by_remark
                .entry(&grade.remark)
                .or_default()
                .push(&grade.student);
        }
        let undecided = by_remark.into_iter().map(|(remark, students)| {
            format!(
                "{} neither passed nor failed: {remark}",
                named("student", &students)
            )
        });
        self.warnings.iter().cloned().chain(undecided).collect()
    }

    pub fn columns(&self, format: Format) -> Vec<Column> {
        let any = |has: fn(&Grade) -> bool| self.students.iter().any(has);
        let mut columns = vec![
            Column::from("brain"),
            Column::from("id").shown_if(any(|it| it.id.is_some())),
            Column::from("late").shown_if(any(|it| it.late)),
        ];
        columns.extend(["rank", "points", "elo", "forfeits", "passed"].map(Column::from));
        columns.extend([
            Column::from("student").shown_if(any(|it| it.student != it.brain)),
            Column::from("pseudonym").shown_if(any(|it| pseudonym(it).is_some())),
        ]);
        let baselines = self.baselines.iter().filter(|_| format != Format::Json);
        columns.extend(baselines.map(|it| {
            let title = format!("against {}", it.brain);
            Column::titled(&format!("against_{}", it.brain), &title)
        }));
        columns.push(Column::from("remark").shown_if(any(|it| !it.remark.is_empty())));
        columns
    }

    /// Writes a row for each student. `rows` must have [`Self::columns`] of the same format.
    pub fn write(&self, format: Format, mut rows: Rows<impl Write>) -> io::Result<()> {
        let standings = self.students.iter().filter_map(|it| it.standing.clone());
        let (places, columns) = (
            point_places(&Vec::from_iter(standings)),
            self.columns(format),
        );
        for grade in &self.students {
            let cells = self.cells(grade, places, format);
            if format == Format::Json {
                let mut object = Column::object(&columns, cells);
                object["baselines"] = self.records(grade);
                rows.push_json(&object)?;
            } else {
                rows.push(cells)?;
            }
        }
        rows.finish().map(drop)
    }

    fn cells(&self, grade: &Grade, point_places: usize, format: Format) -> Vec<Cell> {
        let standing = grade.standing.as_ref();
        let verdict = match grade.passed {
            Some(true) => "yes",
            Some(false) => "no",
            None => "-",
        };
        let mut cells = vec![
            Cell::from(&grade.brain),
            grade.id.as_ref().into(),
            Cell::from(grade.late).shown_as(if grade.late { "late" } else { "" }),
            standing.map(|it| it.rank).into(),
            Cell::decimal(standing.map(|it| it.points), point_places),
            Cell::decimal(standing.and_then(|it| it.elo), 0),
            standing.map(|it| it.forfeits).into(),
            Cell::from(grade.passed).shown_as(verdict),
            Cell::from(&grade.student),
            pseudonym(grade).into(),
        ];
        for number in (0..self.baselines.len()).filter(|_| format != Format::Json) {
            let share = grade.records.get(number).and_then(v1::Score::share);
            cells.push(Cell::decimal(share, 3).shown_as(share.map(percent).unwrap_or_default()));
        }
        cells.push(Some(&grade.remark).filter(|it| !it.is_empty()).into());
        cells
    }

    fn records(&self, grade: &Grade) -> Value {
        let record = |(number, baseline): (usize, &v1::Baseline)| {
            let record = grade.records.get(number).copied().unwrap_or_default();
            json!({
                "brain": baseline.brain,
                "pass": baseline.pass,
                "share": record.share(),
                "wins": record.wins,
                "draws": record.draws,
                "losses": record.losses,
            })
        };
        self.baselines.iter().enumerate().map(record).collect()
    }
}
