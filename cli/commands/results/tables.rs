//! `matchfarm tables`: the cross table and standings of every group or round.

use std::io;

use matchfarm_client::error::bad_input;
use matchfarm_client::output::{self, Cell, Format, Rows, print_line};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::cross_table::CrossTable;
use matchfarm_client::report::standings::{Legend, mean_cell, point_places};
use matchfarm_proto::required;
use matchfarm_proto::v1::{GetSummaryRequest, ListTablesRequest, Table};

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::{TableFlags, TournamentOrNewest};

const CSV_COLUMNS: [&str; 11] = [
    "stage",
    "table",
    "rank",
    "brain",
    "points",
    "opponent",
    "wins",
    "draws",
    "losses",
    "mean_score",
    "mean_rank",
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    tournament: TournamentOrNewest,
    /// Only this stage, or round of a Swiss
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    stage: Option<u32>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    farm::with_client(global, Need::Read, async |client| {
        let tournament = args.tournament.text();
        let summary = client
            .browse()
            .get_summary(GetSummaryRequest { tournament })
            .await?;
        let progress = required(summary.into_inner().progress, "progress")?;
        let tournament = progress.id.to_string();
        let names = RealNames::fetch(client, Some(tournament.clone())).await?;
        let request = ListTablesRequest { tournament };
        let mut tables = client.results().list_tables(request).await?.into_inner();
        let mut rows = Rows::new(format, CSV_COLUMNS);
        let mut legend = Legend::default();
        let (mut found, mut last_stage) = (false, 0);
        while let Some(response) = tables.message().await? {
            let mut table = required(response.table, "table")?;
            last_stage = table.stage;
            if args.stage.is_some_and(|stage| stage != table.stage) {
                continue;
            }
            found = true;
            names.fill(&mut table.standings);
            match format {
                Format::Json => rows.push_json(&CrossTable::new(&table).json())?,
                Format::Csv => push_encounters(&mut rows, &table)?,
                Format::Text => {
                    // An Elo fitted to the few games of one group or round means little, so it is
                    // not shown.
                    for row in &mut table.standings {
                        (row.elo, row.elo_error, row.elo_mark) = (None, None, None);
                    }
                    CrossTable::new(&table).print_for(progress.seats)?;
                    print_line("")?;
                    legend.add(&table.standings);
                }
            }
        }
        if let Some(stage) = args.stage.filter(|_| !found) {
            return Err(bad_input(format!(
                "stage {stage} has not been drawn; the last is {last_stage}"
            )));
        }
        rows.finish()?;
        if !found {
            output::note("No table has been drawn.");
        } else if format == Format::Text {
            let key = match progress.seats {
                Some(1) => "Every brain plays alone, on the same seeds.",
                Some(3..) => {
                    "Results count the games in which the brain on the left finished above/level with/below the other."
                }
                _ => "Results are wins/draws/losses of the brain on the left.",
            };
            print_line(console::style(key).dim())?;
            legend.print()?;
        }
        Ok(())
    })
}

/// A row for each brain and opponent. A brain that meets nobody keeps one row.
fn push_encounters(rows: &mut Rows, table: &Table) -> io::Result<()> {
    let (cross, places) = (CrossTable::new(table), point_places(&table.standings));
    for (place, standing) in table.standings.iter().enumerate() {
        let mut opponents: Vec<_> = cross.opponents(place).map(Some).collect();
        if opponents.is_empty() {
            opponents.push(None);
        }
        for met in opponents {
            let brain = [
                table.stage.into(),
                (&table.name).into(),
                standing.rank.into(),
                (&standing.brain).into(),
                Cell::decimal(standing.points, places),
                met.map(|(opponent, _)| opponent).into(),
            ];
            let results = met.map_or([0; 3], |(_, results)| results);
            let means = [standing.mean_score, standing.mean_rank].map(mean_cell);
            rows.push(
                brain
                    .into_iter()
                    .chain(results.map(Cell::from))
                    .chain(means),
            )?;
        }
    }
    Ok(())
}
