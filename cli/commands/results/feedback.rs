//! `matchfarm feedback`: writes a page for each student into a folder.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, count};
use matchfarm_dashboard::{FEEDBACK_TAG, Feedback};
use serde_json::json;

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::TournamentOrNewest;

/// A page has its tag within this many bytes of its start.
const HEAD_BYTES: u64 = 512;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tournament: TournamentOrNewest,
    /// The folder for the pages. Those of an earlier run are removed from it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn is_feedback(path: &Path) -> bool {
    let mut head = Vec::new();
    let is_page = path.extension().is_some_and(|it| it == "html") && !path.is_symlink();
    let mut read = || File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head);
    is_page && path.is_file() && read().is_ok() && {
        String::from_utf8_lossy(&head).contains(FEEDBACK_TAG)
    }
}

/// Makes the folder ready for `files`, and removes the pages that an earlier run left in it.
fn prepare(folder: &Path, files: &[String]) -> anyhow::Result<()> {
    let shown = folder.display();
    if folder.is_file() {
        return Err(bad_input(format!(
            "{shown} is a file, and feedback needs a folder"
        )));
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
    let mut earlier = HashSet::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {shown}"))? {
        earlier.extend(Some(entry?.path()).filter(|path| is_feedback(path)));
    }
    let mut paths = files.iter().map(|file| folder.join(file));
    let is_foreign = |path: &PathBuf| path.symlink_metadata().is_ok() && !is_feedback(path);
    if let Some(path) = paths.find(is_foreign) {
        return Err(bad_input(format!(
            "{} is not a page of feedback, and would be lost; give --out another folder",
            path.display()
        )));
    }
    earlier.iter().try_for_each(|path| {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
    })
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let feedback = farm::with_client(global, Need::Read, async |client| {
        let feedback = Feedback::fetch(client, &args.tournament.text(), None).await?;
        prepare(&args.out, &feedback.files)?;
        for (number, file) in feedback.files.iter().enumerate() {
            let (path, page) = (args.out.join(file), feedback.page(client, number).await?);
            fs::write(&path, page).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(feedback)
    })?;
    if global.json {
        let pages = feedback.grades.students.iter().zip(&feedback.files);
        let rows = pages.map(|(grade, file)| {
            let file = args.out.join(file);
            json!({ "student": grade.student, "id": grade.id, "file": file.to_string_lossy() })
        });
        output::print_json(&rows.collect())?;
    } else {
        let pages = count(feedback.files.len() as u64, "page");
        output::print_line(format_args!("Wrote {pages} to {}", args.out.display()))?;
    }
    feedback.grades.all_warnings().iter().for_each(output::warn);
    Ok(())
}
