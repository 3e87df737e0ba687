//! The organiser's page of grades.

use axum::extract::Path;
use matchfarm_client::report::grades::{Grades, percent, pseudonym};
use matchfarm_core::tournament::formats::is_handed_in;
use matchfarm_proto::v1::{Grade, Progress, Score};
use maud::{Markup, html};

use super::sheet::SheetForm;
use super::student_page::verdict;
use crate::error::PageResult;
use crate::links;
use crate::visitor::Visitor;
use crate::widgets::layout::Page;
use crate::widgets::numbers::{number, score, signed};
use crate::widgets::tables::scrolling;

/// An admin's link from a tournament's page.
pub(crate) fn link(progress: &Progress, visitor: &Visitor) -> Markup {
    html! {
        @if visitor.is_admin() && !is_handed_in(&progress.format) && progress.tuning.is_none() {
            a.button href={ (links::tournament(progress.id)) "/grades" } { "Grades and feedback" }
        }
    }
}

fn table(grades: &Grades) -> Markup {
    let home = links::tournament(grades.progress.id);
    let has_ids = grades.students.iter().any(|it| it.id.is_some());
    let entry = |grade: &Grade| {
        let team = Some(&grade.brain).filter(|&it| *it != grade.student);
        html! { @for name in team.into_iter().chain(pseudonym(grade)) { " " span.muted { bdi { (name) } } } }
    };
    html! {
        table {
            thead { tr {
                th.number { "#" } th { "Student" } @if has_ids { th { "ID" } } th { "Result" }
                @for baseline in &grades.baselines {
                    th.number { bdi { (baseline.brain) } ", " (percent(baseline.pass)) " needed" }
                }
                th.number { "Points" } th.number { "Elo" } th.number { "Forfeits" } th { "Feedback" }
            } }
            tbody { @for (grade, file) in grades.students.iter().zip(super::feedback::file_names(&grades.students)) { tr {
                @let standing = grade.standing.as_ref();
                td.number.rank { @if let Some(it) = standing { (it.rank) } }
                th scope="row" { bdi { (grade.student) } (entry(grade)) }
                @if has_ids { td { bdi { (grade.id.as_deref().unwrap_or_default()) } } }
                td { (verdict(grade)) @if grade.passed.is_none() { " " span.muted { (grade.remark) } } }
                @for baseline in 0..grades.baselines.len() {
                    td.number { @if let Some(it) = grade.records.get(baseline).and_then(Score::share) { (percent(it)) } }
                }
                td.number { @if let Some(it) = standing { (score(it.points)) } }
                td.number { @if let Some(it) = standing.and_then(|it| it.elo) { (signed(it)) } }
                td.number { @if let Some(it) = standing { (number(it.forfeits)) } }
                td { a href=(links::with_query(&format!("{home}/feedback"), [("file", &file)])) download=(file) { "Download" } }
            } } }
        }
    }
}

/// `outcome` is what came of sending the form.
pub(super) fn render(
    grades: &Grades,
    form: &SheetForm,
    outcome: Markup,
    visitor: &Visitor,
) -> Markup {
    let (name, home) = (&grades.progress.name, links::tournament(grades.progress.id));
    let body = html! {
        div.heading {
            h1 { "Grades of " a href=(home) { bdi { (name) } } }
            div.actions {
                a.button href={ (home) "/grades.csv" } download { "Grades for Excel" }
                a.button href={ (home) "/feedback.zip" } download { "Everyone's feedback" }
            }
        }
        (outcome)
        @for warning in grades.all_warnings() { p.notice.warn.cause { (warning) } }
        section.card {
            @if grades.students.is_empty() { p.empty { "The tournament has no students." } }
            @else { (scrolling("Grades", table(grades))) }
        }
        (form.render(grades))
    };
    Page::of_results(format!("Grades of {name}"), body).render(visitor)
}

pub(crate) async fn show(visitor: Visitor, Path(id): Path<String>) -> PageResult<Markup> {
    let grades = Grades::fetch(&visitor.admin()?.client, id).await?;
    Ok(render(&grades, &SheetForm::default(), html! {}, &visitor))
}
