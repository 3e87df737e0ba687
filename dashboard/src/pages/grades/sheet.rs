//! The form that fills the grades into a course site's sheet.

use axum::extract::{Multipart, Path};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use matchfarm_client::report::grades::{Filled, Filling, Grades};
use maud::{Markup, html};

use super::table;
use crate::error::{PageError, PageResult};
use crate::http::input::{self, unreadable};
use crate::links;
use crate::visitor::Visitor;

#[derive(Default)]
pub(super) struct SheetForm {
    exported: Option<Vec<u8>>,
    site: String,
    basis: String,
    column: String,
    out_of: String,
}

impl SheetForm {
    async fn read(mut parts: Multipart) -> PageResult<Self> {
        let mut form = Self::default();
        while let Some(field) = parts.next_field().await.map_err(unreadable)? {
            match field.name().unwrap_or_default() {
                "sheet" if input::file_name(&field).is_some_and(|it| it.is_empty()) => {}
                "sheet" => form.exported = Some(field.bytes().await.map_err(unreadable)?.into()),
                "site" => form.site = input::text(field).await?,
                "grade" => form.basis = input::text(field).await?,
                "column" => form.column = input::text(field).await?,
                "out_of" => form.out_of = input::text(field).await?,
                other => {
                    return Err(PageError::bad_request(format!(
                        "there is no field {other:.40}"
                    )));
                }
            }
        }
        Ok(form)
    }

    fn fill(&self, grades: &Grades) -> Result<Filled, String> {
        let given = |text: &String| Some(text.clone()).filter(|it| !it.is_empty());
        let basis = given(&self.basis).map(|it| it.parse()).transpose();
        let out_of = given(&self.out_of)
            .map(|it| it.replace(',', ".").parse())
            .transpose();
        let filling = Filling {
            basis: basis
                .map_err(|_| "Grade is passed or share")?
                .unwrap_or_default(),
            column: given(&self.column),
            out_of: out_of.map_err(|_| format!("Full marks is a number, not {:?}", self.out_of))?,
        };
        match (&self.exported, self.site.parse()) {
            (Some(exported), _) => (grades.fill(exported, &filling))
                .map_err(|why| format!("the sheet cannot be filled in: {why}")),
            (None, Ok(site)) => grades
                .sheet_for(site, &filling)
                .map_err(|why| why.to_string()),
            (None, Err(_)) => Err("choose an exported sheet, or a site to make one for".to_owned()),
        }
    }

    pub(super) fn render(&self, grades: &Grades) -> Markup {
        let by_share = self.basis == "share" || grades.baselines.is_empty();
        let action = format!("{}/grades", links::tournament(grades.progress.id));
        html! {
            form.card.narrow method="post" action=(action) enctype="multipart/form-data" {
                h2 { "A sheet for Moodle or Canvas" }
                label.field {
                    "Exported sheet"
                    input type="file" name="sheet" accept=".csv,.txt,.tsv";
                    small.muted { "Moodle's grading worksheet or gradebook, or Canvas's gradebook, as CSV." }
                }
                label.field {
                    "Without one, make a sheet for"
                    select name="site" {
                        @for (value, label) in [("", "Choose…"), ("moodle", "Moodle"), ("canvas", "Canvas")] {
                            option value=(value) selected[self.site == value] { (label) }
                        }
                    }
                }
                label.field {
                    "Grade"
                    select name="grade" {
                        option value="passed" { "Full marks for passing, or 0" }
                        option value="share" selected[by_share] { "The share of the points" }
                    }
                }
                label.field { "Column" input name="column" value=(self.column) placeholder="The tournament's name"; }
                label.field { "Full marks" input name="out_of" value=(self.out_of) inputmode="decimal" placeholder="The sheet's own, or 100"; }
                button.button.primary { "Fill in" }
            }
        }
    }
}

/// The sheet is in the answer as a link, so that its warnings are read first and nothing is stored.
pub(crate) async fn submit(
    visitor: Visitor,
    Path(id): Path<String>,
    parts: Multipart,
) -> PageResult<Response> {
    let grades = Grades::fetch(&visitor.admin()?.client, id).await?;
    let form = SheetForm::read(parts).await?;
    let filled = match form.fill(&grades) {
        Ok(filled) => filled,
        Err(why) => {
            let notice = html! { p.notice.bad.cause role="alert" { (why) } };
            let page = table::render(&grades, &form, notice, &visitor);
            return Ok(PageError::bad_request(why).shown_on(page));
        }
    };
    let sheet = format!(
        "data:text/csv;charset=utf-8;base64,{}",
        STANDARD.encode(&filled.csv)
    );
    let outcome = html! {
        section.card role="status" {
            p { (filled.summary) }
            @for warning in &filled.warnings { p.notice.warn.cause { (warning) } }
            a.button.primary href=(sheet) download={ (grades.progress.id) "-filled.csv" } { "Save the sheet" }
        }
    };
    Ok(table::render(&grades, &form, outcome, &visitor).into_response())
}
