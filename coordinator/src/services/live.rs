//! `BroadcastService` and `LiveService`: receiving live boards from workers, and sending them to
//! spectators.

use matchfarm_core::pseudonyms::is_pseudonym;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::broadcast_service_server::BroadcastService;
use matchfarm_proto::v1::live_service_server::LiveService;
use matchfarm_proto::{required, v1};
use tonic::{Request, Response, Streaming};

use super::{Reply, Services, Stream};
use crate::access::Caller;
use crate::dispatch::event_loop::wall_ms;
use crate::error::Error;
use crate::store::TournamentId;
use crate::views::masking::mask_record;

const CLOCK_SLACK_MS: u64 = 300;

impl Services {
    /// Removes real names from the frames. The mask is made anew each time, since a league gains
    /// students while it is watched.
    async fn masked(
        &self,
        id: TournamentId,
        mut response: v1::WatchGamesResponse,
    ) -> Result<v1::WatchGamesResponse, Error> {
        let has_frames =
            |game: &&v1::LiveGame| (game.played.iter()).any(|it| it.referee_game.is_some());
        let mut seated = (response.games.iter().filter(has_frames)).flat_map(|game| &game.brains);
        if !seated.any(|name| is_pseudonym(name)) {
            return Ok(response);
        }
        let mask = self.read(move |store| store.name_mask(id)).await?;
        let games = response.games.iter_mut().flat_map(|it| &mut it.played);
        games.for_each(|played| mask_record(&mask, played));
        Ok(response)
    }
}

#[tonic::async_trait]
impl LiveService for Services {
    type WatchGamesStream = Stream<v1::WatchGamesResponse>;

    async fn watch_games(
        &self,
        request: Request<v1::WatchGamesRequest>,
    ) -> Reply<Self::WatchGamesStream> {
        let caller = Caller::of(&request)?;
        let name = request.into_inner().tournament;
        let header = self.read(move |store| store.find_tournament(&name));
        let (header, writer) = (header.await?, self.writer()?);
        let id = header.id;
        let mut updates = writer.relay.watch(&writer.event_loop, header);
        updates.mark_changed();
        let (services, is_admin) = (self.clone(), caller.is_admin());
        self.stream(caller, |reply| async move {
            while updates.changed().await.is_ok() {
                let newest = updates.borrow_and_update().clone();
                if let Some(mut response) = newest {
                    response.now_ms = wall_ms();
                    let response = services.masked(id, response).await?;
                    reply.send(response.redacted_unless(is_admin)).await?;
                }
            }
            Ok(())
        })
    }

    async fn find_game(
        &self,
        request: Request<v1::FindGameRequest>,
    ) -> Reply<v1::FindGameResponse> {
        let v1::FindGameRequest { tournament, key } = request.into_inner();
        let key = required(key, "key").map_err(Error::invalid)?.into();
        let id = self.read(move |store| store.game_id(store.find_tournament(&tournament)?.id, key));
        Ok(Response::new(v1::FindGameResponse { id: id.await? }))
    }
}

#[tonic::async_trait]
impl BroadcastService for Services {
    type BroadcastStream = Stream<v1::BroadcastResponse>;

    async fn broadcast(
        &self,
        request: Request<Streaming<v1::BroadcastRequest>>,
    ) -> Reply<Self::BroadcastStream> {
        let (caller, relay) = (Caller::of(&request)?, self.writer()?.relay.clone());
        let (token, mut updates) = (caller.token, request.into_inner());
        self.stream(caller, |reply| async move {
            let Some(first) = updates.message().await? else {
                return Ok(());
            };
            let feed_handle = relay.connect((token, first.instance));
            let mut demand = feed_handle.demand.clone();
            let mut offset_ms = wall_ms().saturating_sub(first.now_ms);
            loop {
                tokio::select! {
                    update = updates.message() => {
                        let Some(update) = update? else { return Ok(()) };
                        // Ignore the network's jitter, since a new offset makes every game look
                        // changed.
                        let measured = wall_ms().saturating_sub(update.now_ms);
                        if measured.abs_diff(offset_ms) > CLOCK_SLACK_MS {
                            offset_ms = measured;
                        }
                        feed_handle.show(update.games, offset_ms);
                    }
                    changed = demand.changed() => {
                        let Ok(()) = changed else { return Ok(()) };
                        let newest = demand.borrow_and_update().clone();
                        reply.send(newest).await?;
                    }
                }
            }
        })
    }
}
