//! Parses the file names in a download from Moodle, Canvas, Blackboard or Gradescope.

use std::collections::{HashMap, HashSet};

use matchfarm_core::input::text::normal_name;
use matchfarm_proto::v1::{Author, Setting};

use super::gradescope;

/// The parts of the name that a course site gave a file or folder.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DownloadName<'a> {
    pub student: &'a str,
    /// The site's id for the student or submission. It may be empty.
    pub number: &'a str,
    /// The student's own name for the file. It is empty for a folder of their files.
    pub file: &'a str,
    pub kind: CourseSiteKind,
    /// Only Canvas says so in a name.
    pub is_late: bool,
}

impl DownloadName<'_> {
    /// The student, with their ID under the heading that it has in the site's own sheets.
    pub(crate) fn author(&self) -> Author {
        let (heading, id) = match self.kind {
            CourseSiteKind::Moodle => ("Identifier", self.number),
            CourseSiteKind::Blackboard => ("Username", self.student),
            CourseSiteKind::Canvas(_) if self.number.is_empty() => {
                ("Anonymous ID", self.student.trim_start_matches("anon_"))
            }
            CourseSiteKind::Canvas(_) => ("ID", self.number),
            CourseSiteKind::Gradescope => ("Submission ID", self.number),
        };
        let id = (!id.is_empty()).then(|| Setting {
            name: heading.to_owned(),
            value: id.to_owned(),
        });
        Author {
            name: normal_name(self.student),
            ids: id.into_iter().collect(),
            late: self.is_late,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum CourseSiteKind {
    Moodle,
    Blackboard,
    /// With the number of the upload, which is higher for a later one.
    Canvas(u64),
    Gradescope,
}

/// Reads the names in one download.
pub(crate) struct CourseSite {
    /// The prefix that all of Blackboard's names share, which is the assignment's title. It has to
    /// be inferred, because both titles and user names may contain `_`.
    task: String,
    /// The fewest digits in the number of a Canvas upload.
    upload_digits: usize,
}

/// A small Canvas site has short numbers. They look like dates or versions, unless each student has
/// a number of their own, and so does each upload.
fn upload_digits(names: &[&str]) -> usize {
    const SHORT: usize = 3;
    const USUAL: usize = 5;
    let (mut students, mut numbers, mut uploads) = (HashMap::new(), HashMap::new(), HashSet::new());
    let mut downloads = names.iter().filter_map(|name| canvas(name, SHORT));
    let is_consistent = downloads.all(|it| {
        *students.entry(it.number).or_insert(it.student) == it.student
            && *numbers.entry(it.student).or_insert(it.number) == it.number
            && !it.number.starts_with('0')
            && uploads.insert(it.kind)
    });
    if is_consistent { SHORT } else { USUAL }
}

impl CourseSite {
    /// `None` unless `names` come from a course site. That takes at least two students, since one
    /// name such as `bot_20240101_120000_a` can match by chance.
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Option<Self> {
        let names: Vec<&str> = names.collect();
        let owners = names.iter().filter_map(|name| attempt(name));
        let tasks = owners.map(|(owner, _)| owner.trim_end_matches(|c| c != '_'));
        let task = tasks.reduce(|shared, task| {
            let parts = shared.split_inclusive('_').zip(task.split_inclusive('_'));
            let same = parts.take_while(|(ours, theirs)| ours == theirs);
            &shared[..same.map(|(part, _)| part.len()).sum::<usize>()]
        });
        let site = Self {
            task: task.unwrap_or_default().to_owned(),
            upload_digits: upload_digits(&names),
        };
        let downloads = names.iter().filter_map(|name| site.read(name));
        // Under blind marking, all of Moodle's students are called Participant.
        let students = downloads.map(|it| match it.kind {
            CourseSiteKind::Moodle => (it.student, it.number),
            _ => (it.student, ""),
        });
        let is_site = students.collect::<HashSet<_>>().len() > 1;
        (is_site || names.contains(&gradescope::METADATA)).then_some(site)
    }

    pub(crate) fn read<'a>(&self, name: &'a str) -> Option<DownloadName<'a>> {
        let download = moodle(name).or_else(|| blackboard(name, &self.task));
        let download = download
            .or_else(|| anonymous_canvas(name).or_else(|| canvas(name, self.upload_digits)));
        let download = download.or_else(|| gradescope(name));
        download.filter(|download| !download.student.is_empty())
    }
}

fn is_number(text: &str, least_digits: usize) -> bool {
    text.len() >= least_digits && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Full Name_123_assignsubmission_file_bot.py`, or a folder that ends before `bot.py`.
fn moodle(name: &str) -> Option<DownloadName<'_>> {
    let (owner, rest) = name.split_once("_assignsubmission_")?;
    let (student, number) = owner.rsplit_once('_').unwrap_or((owner, ""));
    let file = rest.split_once('_').map_or("", |(_, file)| file);
    Some(DownloadName {
        student,
        number,
        file,
        kind: CourseSiteKind::Moodle,
        is_late: false,
    })
}

/// `Assignment_user_attempt_2024-01-31-12-00-00_bot.py`, or a receipt that ends in `00.txt`.
fn blackboard<'a>(name: &'a str, task: &str) -> Option<DownloadName<'a>> {
    let (owner, file) = attempt(name)?;
    Some(DownloadName {
        student: owner.strip_prefix(task)?,
        number: "",
        file: file.strip_prefix('_').unwrap_or(file),
        kind: CourseSiteKind::Blackboard,
        is_late: false,
    })
}

/// Splits a Blackboard name into the parts before and after `_attempt_TIME`.
fn attempt(name: &str) -> Option<(&str, &str)> {
    let (owner, rest) = name.split_once("_attempt_")?;
    let (moment, file) = rest.split_at_checked("2024-01-31-12-00-00".len())?;
    let is_timed = moment.split('-').all(|part| is_number(part, 2));
    (is_timed && owner.contains('_')).then_some((owner, file))
}

/// Whether `text` begins with Canvas's mark of a late submission, and the rest of it.
fn late_mark(text: &str) -> (bool, &str) {
    let rest = text.strip_prefix("LATE_").or(text.strip_prefix("late_"));
    (rest.is_some(), rest.unwrap_or(text))
}

/// `lastfirst_123_45678_bot.py`, with `LATE_` before the numbers if it was.
fn canvas(name: &str, upload_digits: usize) -> Option<DownloadName<'_>> {
    let (student, rest) = name.split_once('_')?;
    let (is_late, rest) = late_mark(rest);
    let (number, rest) = rest.split_once('_')?;
    let (upload, file) = rest.split_once('_')?;
    (is_number(number, 2) && is_number(upload, upload_digits)).then_some(DownloadName {
        student,
        number,
        file,
        kind: CourseSiteKind::Canvas(upload.parse().ok()?),
        is_late,
    })
}

/// `anon_a1B2c_45678_bot.py`, with `LATE_` before it if it was. The student is `anon_a1B2c`.
fn anonymous_canvas(name: &str) -> Option<DownloadName<'_>> {
    const PREFIX: &str = "anon_";
    let (is_late, name) = late_mark(name);
    let (id, rest) = name.strip_prefix(PREFIX)?.split_once('_')?;
    let (upload, file) = rest.split_once('_')?;
    Some(DownloadName {
        student: &name[..PREFIX.len() + id.len()],
        number: "",
        file,
        kind: CourseSiteKind::Canvas(upload.parse().ok()?),
        is_late,
    })
}

/// `submission_123`. The students' names are in a file beside it.
fn gradescope(name: &str) -> Option<DownloadName<'_>> {
    Some(DownloadName {
        student: name,
        number: gradescope::number(name)?,
        file: "",
        kind: CourseSiteKind::Gradescope,
        is_late: false,
    })
}

/// Removes the version that Canvas adds to a resubmitted file's name: `board-1.py` gives
/// `board.py`. From the ninth upload on, Canvas adds a UUID instead. The caller must allow for a
/// student having chosen such a name.
pub(crate) fn without_version(file: &str) -> Option<String> {
    const UUID: usize = "-01234567-89ab-cdef-0123-456789abcdef".len();
    let (stem, suffix) = file.split_at(file.find('.').unwrap_or(file.len()));
    let numbered = stem.rsplit_once('-').filter(|(_, it)| is_number(it, 1));
    let is_uuid = |end: &str| {
        end.matches('-').count() == 5 && end.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    };
    let random = (stem.len().checked_sub(UUID)).and_then(|at| stem.split_at_checked(at));
    let (stem, _) = random.filter(|(_, end)| is_uuid(end)).or(numbered)?;
    (!stem.is_empty()).then(|| format!("{stem}{suffix}"))
}
