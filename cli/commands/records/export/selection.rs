//! The games that an export is to write.

use matchfarm_proto::v1::{
    GetGameRequest, ListGamesRequest, ListGamesResponse, Progress, StoredGame,
    WatchTournamentRequest,
};
use matchfarm_proto::{Client, required};
use tonic::Streaming;

use crate::flags::game_filter;

pub struct Selection {
    /// The spec of their game. `None` if they come from every tournament.
    pub spec: Option<String>,
    /// It is fetched at once, so that a refusal comes before any file is made.
    first_batch: Option<Vec<StoredGame>>,
    later_batches: Option<Streaming<ListGamesResponse>>,
}

impl Selection {
    /// The game with this `id`, or else those of `request`.
    pub async fn open(
        client: &Client,
        mut request: ListGamesRequest,
        id: Option<u64>,
    ) -> anyhow::Result<Self> {
        if let Some(id) = id {
            let response = client.results().get_game(GetGameRequest { id }).await?;
            let stored = required(response.into_inner().game, "game")?;
            return Ok(Self {
                spec: Some(stored.game.clone()),
                first_batch: Some(vec![stored]),
                later_batches: None,
            });
        }
        if request.filter.is_some() {
            game_filter::resolve(client, &mut request).await?;
        }
        let mut spec = None;
        if !request.all_tournaments {
            let Progress { id, game, .. } = look_up(client, &request.tournament).await?;
            (request.tournament, spec) = (id.to_string(), Some(game));
        }
        let mut batches = client.results().list_games(request).await?.into_inner();
        let first_batch = batches.message().await?.map(|batch| batch.games);
        Ok(Self {
            spec,
            later_batches: first_batch.is_some().then_some(batches),
            first_batch,
        })
    }

    pub async fn next_batch(&mut self) -> anyhow::Result<Option<Vec<StoredGame>>> {
        match (self.first_batch.take(), &mut self.later_batches) {
            (None, Some(batches)) => Ok(batches.message().await?.map(|batch| batch.games)),
            (first, _) => Ok(first),
        }
    }
}

async fn look_up(client: &Client, tournament: &str) -> anyhow::Result<Progress> {
    let tournament = tournament.to_owned();
    let request = WatchTournamentRequest { tournament };
    let mut updates = client.results().watch_tournament(request).await?;
    let update = updates.get_mut().message().await?;
    Ok(required(update.and_then(|now| now.progress), "progress")?)
}
