//! The grades as CSV, and the pages of feedback as files.

use std::io::{Cursor, Write};

use anyhow::Context;
use axum::extract::Path;
use axum::response::Response;
use matchfarm_client::output::{Format, Rows};
use matchfarm_client::report::grades::Grades;
use serde::Deserialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::feedback::{Feedback, file_names};
use crate::error::{PageError, PageResult};
use crate::http::input::Query;
use crate::pages::tournament::downloads::attachment;
use crate::visitor::Visitor;

pub(crate) async fn csv(visitor: Visitor, Path(id): Path<String>) -> PageResult<Response> {
    let grades = Grades::fetch(&visitor.admin()?.client, id).await?;
    // Excel garbles accents without a byte-order mark.
    let (mut csv, format) = (Vec::from("\u{feff}"), Format::Csv);
    let rows = Rows::writing_to(&mut csv, format, grades.columns(format));
    (grades.write(format, rows)).context("cannot write the grades")?;
    let kind = "text/csv; charset=utf-8";
    Ok(attachment(
        &grades.progress,
        "-grades.csv",
        kind,
        csv.into(),
    ))
}

#[derive(Deserialize)]
pub(crate) struct Wanted {
    file: String,
}

pub(crate) async fn page(
    visitor: Visitor,
    Path(id): Path<String>,
    Query(Wanted { file }): Query<Wanted>,
) -> PageResult<Response> {
    let client = &visitor.admin()?.client;
    let unknown = || PageError::not_found(format!("no student has the page {file:.80}"));
    let find = |files: &[String]| files.iter().position(|it| *it == file).ok_or_else(unknown);
    let mut students = Grades::fetch(client, &id).await?.students;
    let brain = students.swap_remove(find(&file_names(&students))?).brain;
    let feedback = Feedback::fetch(client, &id, Some(brain)).await?;
    let page = feedback.page(client, find(&feedback.files)?).await?;
    let ending = format!("-{}", file.replace(|c: char| !c.is_ascii(), "_"));
    let kind = "text/html; charset=utf-8";
    Ok(attachment(
        &feedback.grades.progress,
        &ending,
        kind,
        page.into(),
    ))
}

pub(crate) async fn all_pages(visitor: Visitor, Path(id): Path<String>) -> PageResult<Response> {
    let client = &visitor.admin()?.client;
    let feedback = Feedback::fetch(client, &id, None).await?;
    let (mut zip, cannot) = (
        ZipWriter::new(Cursor::new(Vec::new())),
        "cannot pack the pages",
    );
    for (student, file) in feedback.files.iter().enumerate() {
        let page = feedback.page(client, student).await?;
        (zip.start_file(file, SimpleFileOptions::default())).context(cannot)?;
        zip.write_all(page.as_bytes()).context(cannot)?;
    }
    let zip = zip.finish().context(cannot)?.into_inner();
    let progress = &feedback.grades.progress;
    Ok(attachment(
        progress,
        "-feedback.zip",
        "application/zip",
        zip.into(),
    ))
}
