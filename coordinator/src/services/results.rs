//! `ResultService`: reading standings, games, ratings and workers.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1;
use matchfarm_proto::v1::result_service_server::ResultService;
use tonic::{Request, Response};

use super::{Reply, Services, Stream, blocking};
use crate::access::{Caller, Role};
use crate::views::{self, Detail, GameSearch, Warnings};

const WATCH_PERIOD: Duration = Duration::from_millis(200);

#[tonic::async_trait]
impl ResultService for Services {
    type WatchTournamentStream = Stream<v1::WatchTournamentResponse>;
    type ListTablesStream = Stream<v1::ListTablesResponse>;
    type ListGamesStream = Stream<v1::ListGamesResponse>;

    async fn list_tournaments(
        &self,
        request: Request<v1::ListTournamentsRequest>,
    ) -> Reply<v1::ListTournamentsResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let listing = self.view(|store, farm| {
            let headers = store.headers()?;
            let tournaments = headers.iter().map(|it| views::progress(store, it, farm));
            Ok(v1::ListTournamentsResponse {
                tournaments: tournaments.collect::<Result<_, _>>()?,
                warnings: farm.alarm.iter().cloned().collect(),
            })
        });
        Ok(Response::new(listing.await?.redacted_unless(is_admin)))
    }

    async fn watch_tournament(
        &self,
        request: Request<v1::WatchTournamentRequest>,
    ) -> Reply<Self::WatchTournamentStream> {
        let caller = Caller::of(&request)?;
        let name = request.into_inner().tournament;
        let header = self.read(move |store| store.find_tournament(&name));
        let id = header.await?.id;
        let (services, is_admin) = (self.clone(), caller.is_admin());
        let mut states = self.writer.as_ref().map(|it| it.event_loop.states());
        self.stream(caller, |reply| async move {
            let (mut shown, mut sent) = (None, HashSet::new());
            loop {
                let look = services.view(move |store, farm| {
                    let header = store.header(id)?;
                    let progress = Some(views::progress(store, &header, farm)?);
                    let warnings = views::from_workers(store, id)?;
                    Ok((progress, warnings, header.state.has_ended()))
                });
                let (progress, warnings, has_ended) = look.await?;
                let new = warnings.into_iter();
                let new = new.filter_map(|(key, text)| sent.insert(key).then_some(text));
                let warnings: Vec<String> = new.collect();
                if progress != shown || !warnings.is_empty() {
                    shown.clone_from(&progress);
                    let update = v1::WatchTournamentResponse { progress, warnings };
                    reply.send(update.redacted_unless(is_admin)).await?;
                }
                if has_ended {
                    return Ok(());
                }
                let state_changed = async { states.as_mut()?.changed().await.ok() };
                tokio::select! {
                    Some(()) = state_changed => {}
                    () = tokio::time::sleep(WATCH_PERIOD) => {}
                }
            }
        })
    }

    async fn get_standings(
        &self,
        request: Request<v1::GetStandingsRequest>,
    ) -> Reply<v1::GetStandingsResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let name = request.into_inner().tournament;
        let standings = self.view(move |store, farm| {
            let loaded = store.load(store.find_tournament(&name)?)?;
            let warnings = Warnings::of(store, &loaded)?;
            let tuning = views::tuning::with_curves(store, &loaded.header)?;
            let mut standings = views::standings(&loaded, farm, tuning, warnings);
            let (header, progress) = (&loaded.header, standings.progress.get_or_insert_default());
            let real_names = store.real_names(header.id)?;
            for row in &mut standings.standings {
                row.real_name = real_names.get(&row.brain).cloned();
            }
            progress.search_faults = store.search_fault_count(header.id)?;
            if header.extras.brains.values().any(|brain| brain.ponder) {
                progress.pondering = store.pondering(header.id)?;
            }
            Ok(standings)
        });
        Ok(Response::new(standings.await?.redacted_unless(is_admin)))
    }

    async fn get_settings(
        &self,
        request: Request<v1::GetSettingsRequest>,
    ) -> Reply<v1::GetSettingsResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let name = request.into_inner().tournament;
        let settings = self.read(move |store| views::settings(store, &name, None));
        Ok(Response::new(settings.await?.redacted_unless(is_admin)))
    }

    async fn list_tables(
        &self,
        request: Request<v1::ListTablesRequest>,
    ) -> Reply<Self::ListTablesStream> {
        let caller = Caller::of(&request)?;
        let name = request.into_inner().tournament;
        let loaded = self.read(move |store| store.load(store.find_tournament(&name)?));
        let loaded = Arc::new(loaded.await?);
        if loaded.competition.is_league() {
            let table =
                self.read(move |store| views::league::cross_table(store, &loaded, 0..u32::MAX));
            let table = Some(table.await?);
            return self.stream(caller, |reply| async move {
                reply.send(v1::ListTablesResponse { table }).await
            });
        }
        let keys: Vec<_> = loaded.competition.tables().map(|table| table.key).collect();
        self.stream(caller, |reply| async move {
            for key in keys {
                let loaded = loaded.clone();
                let table = blocking(move || Ok(views::table(&loaded, key))).await?;
                reply.send(v1::ListTablesResponse { table }).await?;
            }
            Ok(())
        })
    }

    async fn list_games(
        &self,
        request: Request<v1::ListGamesRequest>,
    ) -> Reply<Self::ListGamesStream> {
        let caller = Caller::of(&request)?;
        let (request, logs, readers) =
            (request.into_inner(), (&caller).into(), self.readers.clone());
        let beginning = self.read(move |store| GameSearch::begin(store, request, logs));
        let mut search = beginning.await?;
        self.stream(caller, |reply| async move {
            loop {
                let page = readers.read(|store| Ok((search.next_page(store)?, search)));
                let games;
                (games, search) = page.await?;
                if games.is_empty() {
                    return Ok(());
                }
                reply.send(v1::ListGamesResponse { games }).await?;
            }
        })
    }

    async fn get_game(&self, request: Request<v1::GetGameRequest>) -> Reply<v1::GetGameResponse> {
        let detail = Detail::everything((&Caller::of(&request)?).into());
        let id = request.into_inner().id;
        let game = self.read(move |store| views::game(store, id, detail));
        let game = Some(game.await?);
        Ok(Response::new(v1::GetGameResponse { game }))
    }

    async fn get_rules(
        &self,
        request: Request<v1::GetRulesRequest>,
    ) -> Reply<v1::GetRulesResponse> {
        let digest = request.into_inner().digest;
        let text = self.read(move |store| store.rules_text(&digest)).await?;
        Ok(Response::new(v1::GetRulesResponse { text }))
    }

    async fn list_corrections(
        &self,
        request: Request<v1::ListCorrectionsRequest>,
    ) -> Reply<v1::ListCorrectionsResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let name = request.into_inner().tournament;
        let corrections = self.read(move |store| views::masking::corrections(store, &name));
        let corrections = corrections.await?.redacted_unless(is_admin);
        Ok(Response::new(v1::ListCorrectionsResponse { corrections }))
    }

    async fn list_pseudonyms(
        &self,
        request: Request<v1::ListPseudonymsRequest>,
    ) -> Reply<v1::ListPseudonymsResponse> {
        let caller = Caller::of(&request)?;
        let name = request.into_inner().tournament;
        let listing = self.read(move |store| {
            let header = name.map(|it| store.find_tournament(&it)).transpose()?;
            store.pseudonyms(header.map(|it| it.id))
        });
        let mut pseudonyms = listing.await?;
        let is_own =
            |it: &v1::Pseudonym| caller.role == Role::Entrant && it.real_name == caller.name;
        pseudonyms.retain(|it| caller.is_admin() || is_own(it));
        Ok(Response::new(v1::ListPseudonymsResponse { pseudonyms }))
    }

    async fn list_ratings(
        &self,
        request: Request<v1::ListRatingsRequest>,
    ) -> Reply<v1::ListRatingsResponse> {
        let request = request.into_inner();
        let ratings = self.read(|store| views::ratings(store, request));
        let ratings = ratings.await?;
        Ok(Response::new(v1::ListRatingsResponse { ratings }))
    }

    async fn list_workers(
        &self,
        request: Request<v1::ListWorkersRequest>,
    ) -> Reply<v1::ListWorkersResponse> {
        let all = request.into_inner().all;
        let listing = self.view(move |store, farm| views::workers(store, farm, all));
        Ok(Response::new(listing.await?))
    }
}
