//! `matchfarm grades`: each student's result, as a table or in a course site's sheet.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, Format, Rows, Stdout};
use matchfarm_client::report::grades::{Basis, Filling, Grades, MOST_SHEET_BYTES, Site};

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::{TableFlags, TournamentOrNewest, choice};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sheet").args(["fill", "site"]))]
pub struct Args {
    #[command(flatten)]
    tournament: TournamentOrNewest,
    #[command(flatten)]
    table: TableFlags,
    /// Fill in this CSV file from Moodle (a grading worksheet or the gradebook) or Canvas
    #[arg(long, value_name = "FILE")]
    fill: Option<PathBuf>,
    /// Make a sheet for moodle or canvas from the students' IDs
    #[arg(long = "for", value_name = "SITE", value_parser = choice::<Site>)]
    site: Option<Site>,
    /// The sheet's grade: passed (full marks or 0), or share (of the points) [default: passed]
    #[arg(long, value_name = "BASIS", value_parser = choice::<Basis>, requires = "sheet")]
    grade: Option<Basis>,
    /// The sheet's column or assignment that gets the grades [default: the tournament's name]
    #[arg(long, value_name = "NAME", requires = "sheet")]
    column: Option<String>,
    /// Full marks [default: the sheet's own, or 100]
    #[arg(long, value_name = "N", requires = "sheet")]
    out_of: Option<f64>,
    /// Write the sheet to this file instead of standard output
    #[arg(long, value_name = "FILE", requires = "sheet")]
    out: Option<PathBuf>,
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, shown) = (Vec::new(), path.display());
    let most = MOST_SHEET_BYTES as u64 + 1;
    let reading = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    match reading.map_err(|error| bad_input(format!("cannot read {shown}: {error}")))? {
        ..=MOST_SHEET_BYTES => Ok(bytes),
        _ => Err(bad_input(format!("{shown} is too large for a grade sheet"))),
    }
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    if format == Format::Json && (args.fill.is_some() || args.site.is_some()) {
        return Err(bad_input("a course site's sheet is CSV; leave out --json"));
    }
    let grades = farm::with_client(global, Need::Read, async |client| {
        Grades::fetch(client, args.tournament.text()).await
    })?;
    let filling = Filling {
        basis: args.grade.unwrap_or_default(),
        column: args.column,
        out_of: args.out_of,
    };
    let filled = match (&args.fill, args.site) {
        (Some(path), _) => (grades.fill(&read(path)?, &filling))
            .map_err(|error| bad_input(format!("cannot fill in {}: {error}", path.display())))?,
        (None, Some(site)) => grades.sheet_for(site, &filling)?,
        (None, None) => {
            grades.write(format, Rows::new(format, grades.columns(format)))?;
            grades.all_warnings().iter().for_each(output::warn);
            return Ok(());
        }
    };
    let mark = if args.table.bom { "\u{feff}" } else { "" };
    let csv = [mark.as_bytes(), &filled.csv].concat();
    match &args.out {
        Some(path) => {
            fs::write(path, csv).with_context(|| format!("cannot write to {}", path.display()))?
        }
        None => Stdout.write_all(&csv).and_then(|()| Stdout.flush())?,
    }
    output::note(&filled.summary);
    let warnings = grades.warnings.iter().chain(&filled.warnings);
    warnings.for_each(output::warn);
    Ok(())
}
