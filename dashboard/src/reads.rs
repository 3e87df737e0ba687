//! Reads results for visitors, without slowing down the games.
//!
//! Reads are throttled: only a few run at once, and each is followed by a pause as long as it took,
//! up to a second. The expensive ones are also kept in a small LRU cache.

use std::any::Any;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use matchfarm_client::definition::Definition;
use matchfarm_client::real_names::RealNames;
use matchfarm_client::referee::fetch_titles;
use matchfarm_client::report::standings::Standings;
use matchfarm_core::coursework::Coursework;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::{Client, TournamentState, required, v1};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};
use tonic::{Code, Response, Status};

use crate::error::PageResult;
use crate::visitor::Visitor;

const CONCURRENT_READS: usize = 2;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const CACHE_SIZE: usize = 32;
/// While games come in, a cached answer is used for this many times as long as it took to read.
const COST_FACTOR: u32 = 10;
/// How long a cached answer is used if no game has come in. It is short, because names and warnings
/// may change during a tournament.
const TTL_WHILE_RUNNING: Duration = Duration::from_secs(3);
const TTL_WHEN_OVER: Duration = Duration::from_secs(3600);

/// A tournament's settings and progress.
pub(crate) struct Summary {
    pub progress: v1::Progress,
    /// Empty for imported games.
    pub time: String,
    /// `None` if it is unrated.
    pub ladder: Option<String>,
    pub brains: u32,
    pub stages: u32,
    pub corrections: u32,
}

impl Summary {
    pub(crate) fn has_ended(&self) -> bool {
        self.progress
            .state()
            .is_some_and(TournamentState::has_ended)
    }

    /// The seats of a referee game, or `None` for a board game.
    pub(crate) fn seats(&self) -> Option<u32> {
        self.progress.seats
    }

    fn tournament(&self) -> String {
        self.progress.id.to_string()
    }
}

struct Cached {
    answer: Arc<dyn Any + Send + Sync>,
    games_played: u64,
    made: Instant,
    cost: Duration,
}

impl Cached {
    fn is_fresh(&self, summary: &Summary) -> bool {
        let ttl = match self.games_played == summary.progress.games_played {
            true if summary.has_ended() => TTL_WHEN_OVER,
            true => TTL_WHILE_RUNNING.max(self.cost * COST_FACTOR),
            false if summary.has_ended() => Duration::ZERO,
            false => self.cost * COST_FACTOR,
        };
        self.made.elapsed() < ttl
    }
}

/// Concurrent reads of the same key wait on this lock, so only the first calls the coordinator.
type CacheEntry = Arc<tokio::sync::Mutex<Option<Cached>>>;

/// Answers are redacted for the public, unless this was extracted from an admin's request.
#[derive(Clone)]
pub(crate) struct Reads {
    client: Client,
    is_public: bool,
    permits: Arc<Semaphore>,
    longest_pause: Duration,
    /// The entries with their keys, the least recently used first.
    cache: Arc<Mutex<VecDeque<(String, CacheEntry)>>>,
}

/// Makes a throttled gRPC call.
macro_rules! ask {
    ($reads:expr, $service:ident.$method:ident($request:expr)) => {{
        let (mut service, request) = ($reads.client.$service(), $request);
        $reads.throttled(async move { service.$method(request).await.map(Response::into_inner) })
    }};
}

impl Reads {
    pub(crate) fn new(client: Client) -> Self {
        Self {
            client,
            is_public: true,
            permits: Arc::new(Semaphore::new(CONCURRENT_READS)),
            longest_pause: LONGEST_PAUSE,
            cache: Arc::default(),
        }
    }

    /// For an export, which is the only reader and makes many reads in a row.
    pub(crate) fn without_pauses(client: Client) -> Self {
        Self {
            longest_pause: Duration::ZERO,
            ..Self::new(client)
        }
    }

    pub(crate) fn redacted<T: Redact>(&self, answer: T) -> T {
        answer.redacted_unless(!self.is_public)
    }

    /// Runs `work` once a permit is free, and also returns how long it took. The work is spawned,
    /// so a visitor cannot free the permit early by disconnecting.
    pub(crate) async fn throttled<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Status>> + Send + 'static,
    ) -> PageResult<(T, Duration)> {
        let permit = self.permits.clone().acquire_owned().await;
        let ((sender, receiver), longest_pause) = (oneshot::channel(), self.longest_pause);
        tokio::spawn(async move {
            let start = Instant::now();
            let outcome = work.await;
            let cost = start.elapsed();
            let _ = sender.send(outcome.map(|answer| (answer, cost)));
            tokio::time::sleep(cost.min(longest_pause)).await;
            drop(permit);
        });
        let broke_off = |_| Status::internal("a read broke off");
        Ok(receiver.await.map_err(broke_off)??)
    }

    fn entry(&self, key: String) -> CacheEntry {
        let mut cache = self.cache.lock();
        let index = cache.iter().position(|(known, _)| *known == key);
        let known = index.and_then(|index| cache.remove(index));
        let entry = known.map(|(_, entry)| entry).unwrap_or_default();
        if cache.len() == CACHE_SIZE {
            cache.pop_front();
        }
        cache.push_back((key, entry.clone()));
        entry
    }

    /// Returns the cached answer if it is fresh, and otherwise awaits `read`. The cache key
    /// includes the tournament's state, stages and corrections, so only new games can be late to
    /// show.
    async fn cached<T: Send + Sync + 'static>(
        &self,
        summary: &Summary,
        key: &str,
        read: impl Future<Output = PageResult<(T, Duration)>>,
    ) -> PageResult<Arc<T>> {
        let v1::Progress { id, state, .. } = &summary.progress;
        let (stages, corrections) = (summary.stages, summary.corrections);
        let entry = self.entry(format!("{id} {state} {stages} {corrections} {key}"));
        let mut cached = entry.lock().await;
        let known = cached.as_ref().filter(|cached| cached.is_fresh(summary));
        if let Some(answer) = known.and_then(|known| known.answer.clone().downcast().ok()) {
            return Ok(answer);
        }
        let (answer, cost) = read.await?;
        let answer = Arc::new(answer);
        *cached = Some(Cached {
            answer: answer.clone(),
            games_played: summary.progress.games_played,
            made: Instant::now(),
            cost,
        });
        Ok(answer)
    }

    /// `tournament` is a number, a name, or empty for the newest.
    pub(crate) async fn summary(&self, tournament: impl ToString) -> PageResult<Summary> {
        let tournament = tournament.to_string();
        let request = v1::GetSummaryRequest { tournament };
        let answer = self.redacted(ask!(self, browse.get_summary(request)).await?.0);
        let progress = required(answer.progress, "progress")?;
        fetch_titles(&self.client, vec![&progress.game]).await;
        Ok(Summary {
            progress,
            time: answer.time,
            ladder: answer.ladder,
            brains: answer.brains,
            stages: answer.stages,
            corrections: answer.corrections,
        })
    }

    pub(crate) async fn standings(&self, of: &Summary) -> PageResult<Standings> {
        let tournament = of.tournament();
        let request = v1::GetStandingsRequest { tournament };
        let read = ask!(self, results.get_standings(request));
        let answer = Arc::unwrap_or_clone(self.cached(of, "standings", read).await?);
        Ok(self.redacted(answer).try_into()?)
    }

    /// What an upload is packed for. It is not redacted, so no page may show it.
    pub(crate) async fn coursework(&self, tournament: u64) -> PageResult<Coursework> {
        let tournament = tournament.to_string();
        let answer = ask!(
            self,
            results.get_settings(v1::GetSettingsRequest { tournament })
        )
        .await?;
        let extras = answer.0.tournament.and_then(|it| it.extras);
        let message = extras.and_then(|it| it.coursework).unwrap_or_default();
        Ok(Coursework::try_from(message).map_err(anyhow::Error::from)?)
    }

    /// The tournament's settings, or `None` if the coordinator is too old to provide them.
    pub(crate) async fn definition(&self, of: &Summary) -> PageResult<Option<Definition>> {
        let (mut results, tournament) = (self.client.results(), of.tournament());
        let read = self.throttled(async move {
            let request = v1::GetSettingsRequest { tournament };
            match results.get_settings(request).await {
                Err(status) if status.code() == Code::Unimplemented => Ok(None),
                outcome => outcome.map(|response| Some(response.into_inner())),
            }
        });
        let answer = Arc::unwrap_or_clone(self.cached(of, "settings", read).await?);
        let definition = (self.redacted(answer)).map(|it| Definition::new(it, of.progress.state()));
        Ok(definition.transpose()?)
    }

    pub(crate) async fn stage(
        &self,
        of: &Summary,
        mut request: v1::GetStageRequest,
    ) -> PageResult<Arc<v1::GetStageResponse>> {
        request.tournament = of.tournament();
        let key = format!("{request:?}");
        let read = ask!(self, browse.get_stage(request));
        self.cached(of, &key, read).await
    }

    pub(crate) async fn league_entrant(
        &self,
        of: &Summary,
        number: u32,
    ) -> PageResult<v1::GetLeagueEntrantResponse> {
        let tournament = of.tournament();
        let request = v1::GetLeagueEntrantRequest { tournament, number };
        let read = ask!(self, browse.get_league_entrant(request));
        let answer = self.cached(of, &format!("entrant {number}"), read).await?;
        Ok(self.redacted(Arc::unwrap_or_clone(answer)))
    }

    pub(crate) async fn bracket(&self, of: &Summary) -> PageResult<Arc<v1::GetBracketResponse>> {
        let tournament = of.tournament();
        let request = v1::GetBracketRequest { tournament };
        let read = ask!(self, browse.get_bracket(request));
        self.cached(of, "bracket", read).await
    }

    pub(crate) async fn llr_curve(&self, of: &Summary) -> PageResult<Arc<v1::GetLlrCurveResponse>> {
        let tournament = of.tournament();
        let request = v1::GetLlrCurveRequest { tournament };
        let read = ask!(self, browse.get_llr_curve(request));
        self.cached(of, "curve", read).await
    }

    pub(crate) async fn corrections(&self, of: &Summary) -> PageResult<Vec<v1::Correction>> {
        if of.corrections == 0 {
            return Ok(Vec::new());
        }
        let tournament = of.tournament();
        let request = v1::ListCorrectionsRequest { tournament };
        let (answer, _) = ask!(self, results.list_corrections(request)).await?;
        Ok(self.redacted(answer).corrections)
    }

    /// The real names in one tournament or in all. There are none for the public, so that its search
    /// for a real name finds nothing.
    pub(crate) async fn real_names(&self, tournament: Option<String>) -> PageResult<RealNames> {
        match self.is_public {
            true => Ok(RealNames::default()),
            false => Ok(RealNames::fetch(&self.client, tournament).await?),
        }
    }

    /// The games of a search that may have real names, and the real names among them.
    pub(crate) async fn search(
        &self,
        mut request: v1::BrowseGamesRequest,
    ) -> PageResult<(v1::BrowseGamesResponse, RealNames)> {
        let names = self.real_names(request.tournament.clone()).await?;
        request.filter.iter_mut().for_each(|it| names.resolve(it));
        Ok((self.games(request).await?, names))
    }

    pub(crate) async fn overview(
        &self,
        offset: u32,
        limit: u32,
    ) -> PageResult<v1::GetOverviewResponse> {
        let request = v1::GetOverviewRequest { offset, limit };
        let answer = self.redacted(ask!(self, browse.get_overview(request)).await?.0);
        let shown = answer.active.iter().chain(&answer.past);
        fetch_titles(&self.client, shown.map(|it| &*it.game).collect()).await;
        Ok(answer)
    }

    pub(crate) async fn workers(&self) -> PageResult<Vec<v1::Worker>> {
        let request = v1::ListWorkersRequest::default();
        let read = ask!(self, results.list_workers(request));
        Ok(read.await?.0.workers)
    }

    pub(crate) async fn tournaments(&self) -> PageResult<Vec<v1::Progress>> {
        let request = v1::ListTournamentsRequest {};
        let read = ask!(self, results.list_tournaments(request));
        Ok(self.redacted(read.await?.0.tournaments))
    }

    pub(crate) async fn games(
        &self,
        request: v1::BrowseGamesRequest,
    ) -> PageResult<v1::BrowseGamesResponse> {
        let mut answer = ask!(self, browse.browse_games(request)).await?.0;
        answer.games = self.redacted(answer.games);
        Ok(answer)
    }

    /// A game without its brains' logs, even for an admin. An admin does get a secret replay.
    pub(crate) async fn game(&self, id: u64) -> PageResult<v1::StoredGame> {
        let (answer, _) = ask!(self, results.get_game(v1::GetGameRequest { id })).await?;
        let mut stored = required(answer.game, "game")?;
        let played = stored.played.as_mut().filter(|_| !self.is_public);
        if let Some(game) = played.and_then(|played| played.referee_game.as_mut()) {
            game.secret = false;
        }
        stored.redact();
        Ok(stored)
    }

    pub(crate) async fn brain(&self, name: String) -> PageResult<v1::GetBrainResponse> {
        let request = v1::GetBrainRequest { name };
        let answer = self.redacted(ask!(self, browse.get_brain(request)).await?.0);
        let entered = answer.appearances.iter().flat_map(|it| &it.progress);
        let rated = answer.histories.iter().map(|it| &*it.game);
        let specs = entered.map(|it| &*it.game).chain(rated).collect();
        fetch_titles(&self.client, specs).await;
        Ok(answer)
    }

    pub(crate) async fn ladders(&self) -> PageResult<Vec<v1::Ladder>> {
        let read = ask!(self, browse.list_ladders(v1::ListLaddersRequest {}));
        let ladders = read.await?.0.ladders;
        let specs = ladders.iter().map(|it| &*it.game).collect();
        fetch_titles(&self.client, specs).await;
        Ok(ladders)
    }

    pub(crate) async fn ratings(
        &self,
        request: v1::ListRatingsRequest,
    ) -> PageResult<Vec<v1::Rating>> {
        Ok(ask!(self, results.list_ratings(request)).await?.0.ratings)
    }
}

impl<S: Sync> FromRequestParts<S> for Reads
where
    Reads: FromRef<S>,
{
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        let visitor = Visitor::from_request_parts(parts, state).await?;
        Ok(Self {
            is_public: !visitor.is_admin(),
            ..Self::from_ref(state)
        })
    }
}
