//! Each student's page of feedback: one file, which needs no server.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Context;
use matchfarm_client::referee::fetch_titles;
use matchfarm_client::report::grades::Grades;
use matchfarm_client::rules_file;
use matchfarm_core::pseudonyms::NameMask;
use matchfarm_proto::v1::{GetGameRequest, Grade, PlayedGame, SeatInGame};
use matchfarm_proto::{Client, required};

use super::student_page::{OwnGame, render};

/// The tag by which a later run recognises a page of feedback.
pub const FEEDBACK_TAG: &str = r#"<meta name="generator" content="matchfarm feedback">"#;

/// In characters, of up to four bytes each. A file's name may have 255 bytes.
const LONGEST_NAME: usize = 58;

pub struct Feedback {
    pub grades: Grades,
    /// The file name of each student's page.
    pub files: Vec<String>,
}

/// Names that differ even where upper and lower case are the same.
pub(super) fn file_names(students: &[Grade]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |grade: &Grade| {
        let text = format!(
            "{} {}",
            grade.student,
            grade.id.as_deref().unwrap_or_default()
        );
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        let stem = if stem.is_empty() { "student" } else { &stem };
        let stem: String = stem.chars().take(LONGEST_NAME).collect();
        let mut names = [format!("{stem}.html")]
            .into_iter()
            .chain((2..).map(|it| format!("{stem}-{it}.html")));
        names
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or_default()
    };
    // By name, so that a change of rank does not give a file to another student.
    let mut order = Vec::from_iter(students.iter().enumerate());
    order.sort_by_key(|(_, grade)| (&grade.student, &grade.id, &grade.brain));
    let numbers = order.iter().map(|(number, _)| *number);
    let mut files = Vec::from_iter(numbers.zip(order.iter().map(|(_, grade)| *grade).map(name)));
    files.sort();
    files.into_iter().map(|(_, file)| file).collect()
}

/// Fetches a game, with the logs of one place and nothing else that only admins may read.
async fn own_game(
    client: &Client,
    at: SeatInGame,
    classmates: &LazyLock<NameMask, impl FnOnce() -> NameMask>,
) -> anyhow::Result<OwnGame> {
    let (id, place) = (at.game, at.place as usize);
    let response = client.results().get_game(GetGameRequest { id }).await?;
    let mut stored = required(response.into_inner().game, "game")?;
    rules_file::fetch(client, &stored.game).await?;
    stored.redact_except(|other| other == place);
    let may_quote = |it: &&mut PlayedGame| stored.has_pseudonyms && it.referee_game.is_some();
    if let Some(played) = stored.played.as_mut().filter(may_quote) {
        // A referee may pass on what an opponent said, and a brain may log what it reads.
        for incident in &mut played.incidents {
            let logs = [
                &mut incident.message,
                &mut incident.stderr,
                &mut incident.dialogue,
            ];
            logs.into_iter().for_each(|text| classmates.apply(text));
        }
    }
    Ok(OwnGame { stored, place })
}

impl Feedback {
    /// With `only`, just the pages of the students with that [`Grade::brain`] can be made.
    pub async fn fetch(
        client: &Client,
        tournament: &str,
        only: Option<String>,
    ) -> anyhow::Result<Self> {
        let grades = Grades::fetch_with_games(client, tournament, only).await?;
        fetch_titles(client, vec![&grades.progress.game]).await;
        let files = file_names(&grades.students);
        Ok(Self { grades, files })
    }

    fn classmates(&self, own: &Grade) -> NameMask {
        let others = self
            .grades
            .students
            .iter()
            .filter(|it| it.brain != own.brain);
        NameMask::new(others.flat_map(|it| [&*it.student, &*it.brain]))
    }

    /// The page of the student with this index.
    pub async fn page(&self, client: &Client, student: usize) -> anyhow::Result<String> {
        let grade = &self.grades.students[student];
        let games = grade.games.clone().unwrap_or_default();
        // It takes a while to make for a large class, and board games do not need it.
        let classmates = LazyLock::new(|| self.classmates(grade));
        let (mut forfeits, mut losses) = (Vec::new(), Vec::new());
        for forfeit in &games.forfeits {
            let example = required(forfeit.example, "example")?;
            forfeits.push(own_game(client, example, &classmates).await?);
        }
        for &loss in &games.losses {
            losses.push(own_game(client, loss, &classmates).await?);
        }
        let page = render(&self.grades, grade, &forfeits, &losses);
        Ok(page
            .with_context(|| format!("cannot make the page of {}", grade.student))?
            .render_alone(FEEDBACK_TAG)
            .0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_student_gets_a_plain_file_name_of_their_own() {
        let grade = |(student, id): (&str, Option<&str>)| Grade {
            student: student.into(),
            id: id.map(Into::into),
            ..Grade::default()
        };
        let students = [
            ("ada", None),
            ("Ada", None),
            ("../..", None),
            ("Zoë O'Neil", Some("7")),
        ];
        assert_eq!(
            file_names(&students.map(grade)),
            [
                "ada-2.html",
                "Ada.html",
                "student.html",
                "Zoë-O-Neil-7.html"
            ]
        );
    }
}
