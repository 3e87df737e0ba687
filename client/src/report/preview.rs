//! The output of a dry run: a tournament's brains, draw and length before its first game.

use std::io;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::extras::Extras;
use matchfarm_core::referee::DrawRule;
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::games::refereed;
use matchfarm_core::tournament::{Openings, Tournament};
use matchfarm_proto::v1::{self, Enrolment, Lineup, Origin, PreviewTournamentRequest, Progress};
use matchfarm_proto::{Client, required};
use serde_json::json;

use super::cross_table::CrossTable;
use super::progress::game_text;
use super::standings::Standings;
use crate::output::{self, Cell, Column, Format, Rows, count, print_line};

const COLUMNS: [&str; 5] = ["brain", "protocol", "time", "plays", "options"];

/// The most tables of brains that the text lists.
const LINEUPS_LISTED: usize = 40;
/// What stands for a time that the user has left to a referee program.
pub(crate) const REFEREES_TIME: &str = "the referee's time limits";

/// Whether a referee program's own limits apply to any brain, since no time was given.
pub(crate) fn leaves_time_to_referee(tournament: &Tournament) -> bool {
    refereed::entry_of(&tournament.conditions.game).is_some()
        && tournament.conditions.time == TimeControl::default()
        && tournament.brains.iter().any(|brain| brain.time.is_none())
}

/// `3 brains play 6 games of gomoku, round-robin, 10s/move`.
pub fn outline(tournament: &Tournament, progress: &Progress) -> String {
    let games = progress
        .games_total
        .map(|total| count(total, "game") + " of ");
    let sprt = progress.sprt.as_ref();
    let candidate = sprt.map(|sprt| format!("; the candidate is {}", sprt.candidate));
    let time = match leaves_time_to_referee(tournament) {
        true => REFEREES_TIME.to_owned(),
        false => tournament.conditions.time.to_string(),
    };
    if progress.uploads_of == Some(progress.id) {
        let until = progress
            .deadline_ms
            .map(|it| format!(" until {}", crate::deadline::local_text(it)));
        return format!(
            "{} and the entrants' uploads play {}, {}, {time}; it is open{}",
            count(tournament.brains.len() as u64, "brain"),
            game_text(progress),
            progress.format,
            until.unwrap_or_default(),
        );
    }
    let verb = if tournament.brains.len() == 1 {
        "plays"
    } else {
        "play"
    };
    format!(
        "{} {verb} {}{}, {}, {}{}",
        count(tournament.brains.len() as u64, "brain"),
        games.unwrap_or_default(),
        game_text(progress),
        progress.format,
        time,
        candidate.unwrap_or_default(),
    )
}

/// The rule as `--draw` takes it.
pub(crate) fn draw_rule_text(rule: DrawRule) -> String {
    let (after, moves, score) = (rule.after, rule.moves, rule.score);
    format!("after={after},moves={moves},score={score}")
}

/// A line for each setting that decides where games begin, or that ends them early.
fn bounds_of_games(tournament: &Tournament) -> impl Iterator<Item = String> {
    let conditions = &tournament.conditions;
    let openings = match tournament.openings {
        Openings::None => conditions.swap2.then(|| "swap2".to_owned()),
        Openings::Random { plies } => Some(format!("random:plies={plies}")),
        Openings::Book { .. } => Some("a book".to_owned()),
    };
    let resign = conditions.resign.map(|rule| {
        let (moves, score, two_sided) = (rule.moves, rule.score, rule.two_sided);
        format!("moves={moves},score={score},two_sided={two_sided}")
    });
    let lines = [
        ("Openings", openings),
        ("Resign", resign),
        ("Draw", conditions.draw.map(draw_rule_text)),
        ("Syzygy", conditions.syzygy.clone()),
        ("Max plies", conditions.max_plies.map(|it| it.to_string())),
    ];
    (lines.into_iter()).filter_map(|(title, text)| Some(format!("{title}: {}", text?)))
}

/// Adds the uploaded entries that the coordinator enrolled, and prints its warnings about them.
pub fn enrolled(
    tournament: &Tournament,
    enrolment: Option<Enrolment>,
) -> anyhow::Result<Tournament> {
    let Enrolment { brains, warnings } = enrolment.unwrap_or_default();
    for warning in warnings {
        output::warn(output::safe_line(&warning));
    }
    let brains = brains.into_iter().map(Brain::try_from);
    let mut tournament = tournament.clone();
    tournament.enrol(brains.collect::<Result<_, _>>()?);
    Ok(tournament)
}

/// Asks the coordinator for the draw that it would make, and prints it.
pub async fn print(client: &Client, tournament: &Tournament, format: Format) -> anyhow::Result<()> {
    print_with(
        client,
        tournament,
        &Extras::default(),
        &Origin::default(),
        format,
    )
    .await
}

/// Like [`print()`], with the warnings that were given as the tournament was read.
#[doc(hidden)]
pub async fn print_with(
    client: &Client,
    tournament: &Tournament,
    extras: &Extras,
    origin: &Origin,
    format: Format,
) -> anyhow::Result<()> {
    let request = PreviewTournamentRequest {
        tournament: Some(v1::Tournament::with_extras(tournament, extras)),
        origin: Some(origin.clone()),
    };
    let preview = client.admin().preview_tournament(request).await?;
    let preview = preview.into_inner();
    let tournament = &enrolled(tournament, preview.enrolment)?;
    let standings = Standings::try_from(required(preview.standings, "standings")?)?;
    let tables = preview.tables.iter().map(CrossTable::new);
    match format {
        Format::Json => {
            let columns = COLUMNS.map(Column::from);
            let entrant = |brain| Column::object(&columns, cells(tournament, brain));
            let mut document = standings.document();
            document["entrants"] = tournament.brains.iter().map(entrant).collect();
            document["tables"] = tables.map(|table| table.json()).collect();
            let lineup = |it: &Lineup| {
                let table = preview.tables.get(it.table as usize).map(|it| &it.name);
                json!({"table": table, "brains": it.brains, "games": it.games})
            };
            document["seating"] = json!(preview.seating);
            document["lineups"] = preview.lineups.iter().map(lineup).collect();
            output::print_json(&document)?;
        }
        Format::Csv => print_entrants(format, tournament)?,
        Format::Text => {
            let outline = outline(tournament, &standings.progress);
            let Tournament { name, seed, .. } = tournament;
            output::print_heading(&format!("{name}, with seed {seed}: {outline}"))?;
            bounds_of_games(tournament).try_for_each(|it| print_line(output::safe_line(&it)))?;
            for parameter in &extras.parameters {
                print_line(output::safe_line(&format!(
                    "Parameter: {}",
                    parameter.line()
                )))?;
            }
            if let Some(seating) = &preview.seating {
                print_line(output::safe_line(seating))?;
            }
            print_line("")?;
            print_entrants(format, tournament)?;
            for (index, table) in (0..).zip(tables) {
                print_line("")?;
                let lineups = Vec::from_iter(preview.lineups.iter().filter(|it| it.table == index));
                match lineups.is_empty() {
                    true => table.print_draw()?,
                    false => print_lineups(&table, &lineups)?,
                }
            }
        }
    }
    standings.warnings.iter().for_each(output::warn);
    output::note("This was a dry run: nothing was stored.");
    Ok(())
}

fn print_lineups(table: &CrossTable, lineups: &[&Lineup]) -> io::Result<()> {
    table.print_heading()?;
    for Lineup { brains, games, .. } in lineups.iter().take(LINEUPS_LISTED) {
        let line = format!(
            "  {}: {}",
            brains.join(", "),
            count((*games).into(), "game")
        );
        print_line(output::safe_line(&line))?;
    }
    match lineups.len().saturating_sub(LINEUPS_LISTED) {
        0 => Ok(()),
        more => print_line(format_args!("  and {more} more, which --json lists")),
    }
}

fn print_entrants(format: Format, tournament: &Tournament) -> io::Result<()> {
    let has_options = tournament.brains.iter().any(|it| !it.options.is_empty());
    let has_protocols = refereed::entry_of(&tournament.conditions.game).is_none();
    let column = |key| match key {
        "options" => Column::from(key).shown_if(has_options),
        "protocol" => Column::from(key).shown_if(has_protocols),
        _ => Column::from(key),
    };
    let mut rows = Rows::new(format, COLUMNS.map(column));
    for brain in &tournament.brains {
        rows.push(cells(tournament, brain))?;
    }
    rows.finish().map(drop)
}

fn cells(tournament: &Tournament, brain: &Brain) -> [Cell; 5] {
    let plays = match &brain.source {
        Source::Builtin(spec) => format!("builtin:{spec}"),
        Source::Remote(remote) => remote.address.clone(),
        Source::Broken(cause) => format!("cannot start: {cause}"),
        Source::Program(program) => {
            let command = (!program.command.is_empty()).then(|| program.command.join(" "));
            let build = program.build.as_ref().map(|it| format!("built by {it}"));
            let parts: Vec<String> = command.into_iter().chain(build).collect();
            parts.join(", ")
        }
    };
    let speaks = matches!(brain.source, Source::Program(_) | Source::Remote(_))
        && refereed::entry_of(&tournament.conditions.game).is_none();
    let time = Cell::from(tournament.conditions.time_for(brain).to_string());
    let is_referees = brain.time.is_none() && leaves_time_to_referee(tournament);
    let options = (brain.options.iter()).map(|(name, value)| format!("{name}={value}"));
    [
        (&brain.name).into(),
        speaks.then(|| brain.protocol.to_string()).into(),
        if is_referees {
            time.shown_as("the referee's")
        } else {
            time
        },
        plays.into(),
        Cell::list(&Vec::from_iter(options)),
    ]
}
