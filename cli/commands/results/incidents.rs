//! `matchfarm incidents`: every forfeit, with its cause and the evidence.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use matchfarm_client::output::{self, Format, Rows, count, print_line, safe_text};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::forfeit::{self, Forfeit, all_cells, all_columns};
use matchfarm_proto::v1::GameFilter;

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::TableFlags;
use crate::flags::game_filter::{self, GameFilterFlags};

/// How many lines of a log, and how much of each, are shown without `--full`.
const TAIL_LINES: usize = 12;
const LINE_WIDTH: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: GameFilterFlags,
    /// List no more than this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// List only the first forfeit of each brain for each reason
    #[arg(long)]
    once: bool,
    /// Show all that was kept of the dialogue and standard error, not only the last lines
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    farm::with_client(global, Need::Read, async |client| {
        let mut request = args.filter.request(None);
        let names = game_filter::resolve(client, &mut request).await?;
        let GameFilter {
            brain, opponent, ..
        } = request.filter.clone().unwrap_or_default();
        let mut columns = all_columns();
        columns.extend((!names.is_empty()).then(|| "real_name".into()));
        let mut rows = Rows::new(format, columns);
        let (mut listed, mut seen) = (0, HashSet::new());
        forfeit::for_each(client, request, |forfeit| {
            if args.limit == Some(listed) {
                return Ok(ControlFlow::Break(()));
            }
            let kind = || (forfeit.brain.to_owned(), forfeit.reason.to_owned());
            if forfeit.is_between(brain.as_deref(), opponent.as_deref())
                && (!args.once || seen.insert(kind()))
            {
                listed += 1;
                match format {
                    Format::Text => print(&forfeit, args.full, &names)?,
                    Format::Csv | Format::Json => {
                        let real_name = (!names.is_empty()).then(|| names.of(forfeit.brain).into());
                        rows.push(all_cells(&forfeit).chain(real_name))?;
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })
        .await?;
        rows.finish()?;
        if listed == 0 {
            output::note("No forfeits found.");
        }
        Ok(())
    })
}

fn print(forfeit: &Forfeit, full: bool, names: &RealNames) -> io::Result<()> {
    let Forfeit { game, incident, .. } = forfeit;
    let brain = &names.both(forfeit.brain);
    output::print_heading(&format!(
        "Game {}: {} ({}, on {})",
        game.id,
        Forfeit { brain, ..*forfeit }.headline(),
        forfeit.reason_text(),
        game.worker
    ))?;
    for line in incident.message.lines() {
        print_line(format_args!("  {}", safe_text(line)))?;
    }
    print_log("dialogue", &incident.dialogue, full)?;
    print_log("standard error", &incident.stderr, full)?;
    print_line("")
}

fn print_log(title: &str, log: &str, full: bool) -> io::Result<()> {
    let lines: Vec<&str> = log.trim_end().lines().collect();
    let (hidden, width) = if full {
        (0, usize::MAX)
    } else {
        (lines.len().saturating_sub(TAIL_LINES), LINE_WIDTH)
    };
    match hidden as u64 {
        _ if lines.is_empty() => {}
        0 => print_line(format_args!("  {title}:"))?,
        hidden => print_line(format_args!(
            "  {title} (--full shows {}):",
            count(hidden, "earlier line")
        ))?,
    }
    for line in &lines[hidden..] {
        let line = safe_text(line);
        let line = console::truncate_str(&line, width, "…");
        print_line(format_args!("    {line}"))?;
    }
    Ok(())
}
