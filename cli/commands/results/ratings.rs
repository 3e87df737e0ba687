//! `matchfarm ratings`: shows the ladder, whose ratings carry over from one tournament to the next.

use matchfarm_client::output::{self, Rows};
use matchfarm_client::real_names::RealNames;
use matchfarm_client::referee;
use matchfarm_client::report::progress::spec_text;
use matchfarm_client::report::ratings;
use matchfarm_core::rules::games::stored;
use matchfarm_proto::Client;
use matchfarm_proto::v1::{ListRatingsRequest, Rating};

use crate::Global;
use crate::farm::{self, Need};
use crate::flags::TableFlags;
use crate::flags::game_filter::stored_name;

#[derive(clap::Args)]
pub struct Args {
    /// A game, such as gomoku:size=20 [default: every game]
    game: Option<String>,
    /// The same, as `run` takes it
    #[arg(long = "game", value_name = "SPEC", conflicts_with = "game")]
    game_flag: Option<String>,
    /// The ladder that the tournaments named [default: default]
    #[arg(long, value_name = "NAME")]
    ladder: Option<String>,
    /// Show this brain's rating after each of its tournaments
    #[arg(long, value_name = "NAME")]
    brain: Option<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let format = args.table.format(global)?;
    // The coordinator knows rules files and referee programs only by digest.
    let game = match args.game.or(args.game_flag) {
        Some(spec) if stored::digest_in(&spec).is_none() => Some(referee::identify(&spec)?.spec()),
        other => other,
    };
    let mut request = ListRatingsRequest {
        game,
        ladder: args.ladder,
        history_of: args.brain,
    };
    farm::with_client(global, Need::Read, async |client| {
        let names = RealNames::fetch(client, None).await?;
        request.history_of = request.history_of.map(|it| stored_name(&names, &it));
        let ratings = list(client, request.clone()).await?;
        ratings::write_with(
            |columns| Rows::new(format, columns),
            &request,
            &ratings,
            &names,
        )?;
        if ratings.is_empty() {
            output::note(why_empty(client, request.ladder).await?);
        }
        Ok(())
    })
}

async fn list(client: &Client, request: ListRatingsRequest) -> anyhow::Result<Vec<Rating>> {
    let response = client.results().list_ratings(request).await?;
    let ratings = response.into_inner().ratings;
    referee::fetch_titles(client, ratings.iter().map(|it| &*it.game).collect()).await;
    Ok(ratings)
}

async fn why_empty(client: &Client, ladder: Option<String>) -> anyhow::Result<String> {
    let whole_ladder = ListRatingsRequest {
        ladder,
        ..ListRatingsRequest::default()
    };
    let ratings = list(client, whole_ladder).await?;
    let mut games = Vec::from_iter(ratings.iter().map(|rating| spec_text(&rating.game)));
    games.dedup();
    Ok(if games.is_empty() {
        "No ratings on this ladder yet. They come when a rated tournament finishes.".to_owned()
    } else {
        let games = games.join("; ");
        format!("No ratings for that game. This ladder has: {games}")
    })
}
