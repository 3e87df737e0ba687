//! `BrowseService`: reading results one page at a time.

use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1;
use matchfarm_proto::v1::browse_service_server::BrowseService;
use tonic::{Request, Response};

use super::{Reply, Services};
use crate::access::Caller;
use crate::error::Result;
use crate::store::Store;
use crate::views::{self, FarmStatus};

impl Services {
    async fn answer<Q: Send + 'static, T: Send + 'static>(
        &self,
        request: Request<Q>,
        view: impl FnOnce(&Store, Q, &FarmStatus) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let request = request.into_inner();
        let query = move |store: &Store, farm: &FarmStatus| view(store, request, farm);
        Ok(Response::new(self.view(query).await?))
    }
}

#[tonic::async_trait]
impl BrowseService for Services {
    async fn get_overview(
        &self,
        request: Request<v1::GetOverviewRequest>,
    ) -> Reply<v1::GetOverviewResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let farm = self.answer(request, views::overview).await?;
        Ok(farm.map(|farm| farm.redacted_unless(is_admin)))
    }

    async fn get_summary(
        &self,
        request: Request<v1::GetSummaryRequest>,
    ) -> Reply<v1::GetSummaryResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let answer = self.answer(request, |store, request, farm| {
            views::summary(store, &request.tournament, farm)
        });
        Ok(answer.await?.map(|it| it.redacted_unless(is_admin)))
    }

    async fn get_stage(
        &self,
        request: Request<v1::GetStageRequest>,
    ) -> Reply<v1::GetStageResponse> {
        let answer = self.answer(request, |store, request, _| {
            let loaded = store.load(store.find_tournament(&request.tournament)?)?;
            views::stage(store, &loaded, &request)
        });
        answer.await
    }

    async fn get_bracket(
        &self,
        request: Request<v1::GetBracketRequest>,
    ) -> Reply<v1::GetBracketResponse> {
        let answer = self.answer(request, |store, request, _| {
            let loaded = store.load(store.find_tournament(&request.tournament)?)?;
            Ok(views::bracket(&loaded))
        });
        answer.await
    }

    async fn get_llr_curve(
        &self,
        request: Request<v1::GetLlrCurveRequest>,
    ) -> Reply<v1::GetLlrCurveResponse> {
        let curves = self.curves.clone();
        let answer = self.answer(request, move |store, request, _| {
            let points = curves.read(store, store.find_tournament(&request.tournament)?)?;
            Ok(v1::GetLlrCurveResponse { points })
        });
        answer.await
    }

    async fn browse_games(
        &self,
        request: Request<v1::BrowseGamesRequest>,
    ) -> Reply<v1::BrowseGamesResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let answer = self.answer(request, |store, request, _| views::browse(store, request));
        Ok(answer.await?.map(|it| it.redacted_unless(is_admin)))
    }

    async fn get_brain(
        &self,
        request: Request<v1::GetBrainRequest>,
    ) -> Reply<v1::GetBrainResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let answer = self.answer(request, |store, request, farm| {
            views::brain(store, &request.name, farm)
        });
        Ok(answer.await?.map(|it| it.redacted_unless(is_admin)))
    }

    async fn get_league_entrant(
        &self,
        request: Request<v1::GetLeagueEntrantRequest>,
    ) -> Reply<v1::GetLeagueEntrantResponse> {
        let is_admin = Caller::of(&request)?.is_admin();
        let answer = self.answer(request, |store, request, _| {
            views::league::entrant(store, request)
        });
        Ok(answer.await?.map(|it| it.redacted_unless(is_admin)))
    }

    async fn list_ladders(
        &self,
        request: Request<v1::ListLaddersRequest>,
    ) -> Reply<v1::ListLaddersResponse> {
        let answer = self.answer(request, |store, _, _| {
            let ladders = store.ladders(None)?;
            Ok(v1::ListLaddersResponse { ladders })
        });
        answer.await
    }
}
