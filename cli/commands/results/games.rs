//! `matchfarm games`: finds games in the archive.

use matchfarm_client::output::{self, Cell, Column, Format, Rows};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::report::games::{figure_text, json_line, referee_game, score_text};
use matchfarm_proto::required;
use matchfarm_proto::v1::{ListGamesRequest, SeatResult, StoredGame};

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::TableFlags;
use crate::flags::game_filter::{self, GameFilterFlags};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: GameFilterFlags,
    /// Only those with this winner: first, second or draw; with --brain also win or loss
    #[arg(long)]
    result: Option<String>,
    /// List no more than this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Pass over this many first
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    let mut request = ListGamesRequest {
        offset: args.offset,
        // Asking for one more game shows whether there is another page.
        limit: args.limit.map(|limit| limit.saturating_add(1)),
        without_frames: format != Format::Json,
        ..args.filter.request(args.result)
    };
    farm::with_client(global, Need::Read, async |client| {
        let names = game_filter::resolve(client, &mut request).await?;
        let mut batches = client.results().list_games(request).await?.into_inner();
        let mut next = batches.message().await?;
        let first = next.as_ref().and_then(|batch| batch.games.first());
        let by_seats = !args.filter.all && first.and_then(referee_game).is_some();
        let mut rows = Rows::new(format, columns(args.filter.all, by_seats));
        let mut found = 0;
        while let Some(batch) = next {
            for game in batch.games {
                found += 1;
                match format {
                    _ if args.limit.is_some_and(|limit| found > limit) => {}
                    Format::Json => {
                        let mut document = json_line(&game)?;
                        names.add_to(&mut document, &game);
                        rows.push_json(&document)?;
                    }
                    Format::Text | Format::Csv => rows.push(cells(game, by_seats, &names)?)?,
                }
            }
            next = batches.message().await?;
        }
        let listed = rows.finish()?;
        if found == 0 {
            output::note("No games found.");
        } else if found > listed {
            let next = args.offset.saturating_add(listed);
            output::note(format_args!("There are more: --offset {next} goes on."));
        }
        Ok(())
    })
}

/// `by_seats` makes the aligned table one for referee games.
fn columns(all_tournaments: bool, by_seats: bool) -> [Column; 15] {
    let titled =
        |key, of_sides, of_seats| Column::titled(key, if by_seats { of_seats } else { of_sides });
    [
        "id".into(),
        Column::titled("tournament_id", "tournament").shown_if(all_tournaments),
        Column::from("tournament").shown_if(false),
        Column::from("game").shown_if(all_tournaments),
        "stage".into(),
        titled("first", "first", "brains by seat"),
        Column::from("second").shown_if(!by_seats),
        titled("winner", "result", "ranks"),
        "reason".into(),
        titled("plies", "plies", "answers"),
        "worker".into(),
        Column::from("finished_at").shown_if(false),
        Column::from("brains").shown_if(false),
        Column::from("ranks").shown_if(false),
        Column::from("scores").shown_if(by_seats),
    ]
}

/// Only a referee game has the last three.
fn cells(game: StoredGame, by_seats: bool, names: &RealNames) -> anyhow::Result<[Cell; 15]> {
    let played = required(game.played, "played")?;
    let (winner, refereed) = (played.winner.as_deref(), played.referee_game.as_ref());
    let of_seats = |text: fn(&SeatResult) -> String| {
        Vec::from_iter(refereed.into_iter().flat_map(|it| &it.seats).map(text))
    };
    let ranks = of_seats(|seat| seat.rank.to_string());
    let scores = of_seats(|seat| figure_text(seat.score));
    let (first, result) = match by_seats || refereed.is_some() && game.brains.len() != 2 {
        true => (
            Vec::from_iter(game.brains.iter().map(|it| names.both(it))).join(", "),
            ranks.join(", "),
        ),
        false => (names.both(&game.first), score_text(winner).to_owned()),
    };
    let plies = match refereed {
        Some(game) if game.withheld => None,
        Some(game) => Some(game.answers.iter().filter(|it| it.fault.is_none()).count()),
        None => Some(played.moves.split_whitespace().count()),
    };
    Ok([
        game.id.into(),
        game.tournament_id.into(),
        game.tournament_name.into(),
        game.game.into(),
        game.key.map(|key| key.stage).into(),
        Cell::from(game.first).shown_as(first),
        Cell::from(&game.second).shown_as(names.both(&game.second)),
        Cell::from(winner).shown_as(result),
        (&played.reason).into(),
        plies.into(),
        game.worker.into(),
        Cell::moment(game.finished_at_ms),
        game.brains.join("; ").into(),
        ranks.join("; ").into(),
        Cell::from(of_seats(|seat| seat.score.to_string()).join("; ")).shown_as(scores.join(", ")),
    ])
}
