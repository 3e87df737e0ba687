//! `AdminService`: creating, pausing, stopping and correcting tournaments.
//!
//! The modules here have the longer jobs that it starts, and the services for tokens and upkeep,
//! which also take only an admin token.

pub(super) mod attachments;
pub(super) mod erasing;
pub(super) mod imports;
mod leagues;
mod preview;
pub(super) mod tokens;
pub(super) mod upkeep;

use matchfarm_core::extras::Extras;
use matchfarm_core::rules::games;
use matchfarm_core::tournament::{Openings, Tournament, tuning};
use matchfarm_proto::v1::admin_service_server::AdminService;
use matchfarm_proto::{required, v1};
use tonic::{Request, Response, Status, Streaming};

use self::preview::preview;
use super::{Reply, Services, Stream};
use crate::access::Caller;
use crate::admission::commits::check_commits;
use crate::admission::league::check_league;
use crate::admission::{admit, check_course_files, check_files, check_level, check_referee_files};
use crate::dispatch::{Author, Dispatcher};
use crate::entries::enrolment::Enrolment;
use crate::entries::open;
use crate::error::{Error, Result, ensure};
use crate::pseudonyms;
use crate::store::{Store, TournamentId};
use crate::views::{self, FarmStatus};

fn admitted(
    store: &Store,
    message: Option<v1::Tournament>,
) -> Result<(Tournament, Extras, Enrolment)> {
    let (mut tournament, mut extras) = required(message, "tournament")?.into_parts()?;
    open::admit(&mut tournament, &mut extras)?;
    let enrolment = match extras.open {
        true => Enrolment::awaited(store, &tournament)?,
        false => Enrolment::make(store, &mut tournament, &extras)?,
    };
    check_commits(&tournament.brains, &extras)?;
    let tournament = admit(tournament)?;
    let conditions = &tournament.conditions;
    let game = games::parse(&conditions.game).map_err(Error::invalid)?;
    let has_board = game.referee().is_none();
    let checked = extras.check_play(has_board, conditions.syzygy.is_some());
    let checked = checked.and(extras.check_searches(has_board, conditions.freeze));
    checked.map_err(|why| Error::Invalid(why.to_owned()))?;
    check_level(extras.level)?;
    check_league(&tournament, &extras, game.seats())?;
    tuning::admit(&tournament, &extras.parameters, &*game).map_err(Error::Invalid)?;
    Ok((tournament, extras, enrolment))
}

impl Services {
    /// Makes a change on the dispatcher, and returns the tournament's progress afterwards.
    async fn change(
        &self,
        change: impl FnOnce(&mut Dispatcher) -> Result<TournamentId> + Send + 'static,
    ) -> Result<Option<v1::Progress>> {
        let id = self.writer()?.event_loop.call(change).await?;
        self.view(move |store, farm| views::progress(store, &store.header(id)?, farm).map(Some))
            .await
    }
}

#[tonic::async_trait]
impl AdminService for Services {
    type AttachStream = Stream<v1::AttachResponse>;

    async fn create_tournament(
        &self,
        request: Request<v1::CreateTournamentRequest>,
    ) -> Reply<v1::CreateTournamentResponse> {
        let files = self.writer()?.files.clone();
        let v1::CreateTournamentRequest {
            tournament,
            mut origin,
        } = request.into_inner();
        let admitting = self.read(move |store| {
            let (tournament, extras, enrolment) = admitted(store, tournament)?;
            if let Openings::Book { digest } = &tournament.openings {
                ensure(files.holds(digest)?, || "the book has not been uploaded")?;
            }
            check_referee_files(&tournament.conditions.game, &files)?;
            check_course_files(&extras.coursework, &files)?;
            let brains = tournament.brains.iter().enumerate();
            let mut own = brains.filter(|(number, _)| !enrolment.holds(*number));
            own.try_for_each(|(_, brain)| check_files(brain, &files))?;
            // Do this last, so that a refused tournament leaves no copied files behind.
            enrolment.share_files(&files)?;
            Ok((tournament, extras, enrolment))
        });
        let (mut tournament, mut extras, enrolment) = admitting.await?;
        let (uuid, enrolled) = (uuid::Uuid::new_v4().to_string(), enrolment.message());
        let creating = self.change(move |dispatcher| {
            if extras.pseudonyms {
                let (store, origin) = (dispatcher.store(), origin.get_or_insert_default());
                let is_upload = |number| enrolment.holds(number);
                pseudonyms::assign(store, &mut tournament, &mut extras, origin, is_upload)?;
            }
            let id = dispatcher.create(&uuid, tournament, extras, origin)?;
            enrolment.record(dispatcher.store(), id).map(|()| id)
        });
        Ok(Response::new(v1::CreateTournamentResponse {
            progress: creating.await?,
            enrolment: enrolled,
        }))
    }

    async fn preview_tournament(
        &self,
        request: Request<v1::PreviewTournamentRequest>,
    ) -> Reply<v1::PreviewTournamentResponse> {
        let v1::PreviewTournamentRequest { tournament, origin } = request.into_inner();
        let previewed = self.view(|store, farm| {
            let hosted = FarmStatus {
                is_hosted: true,
                alarm: None,
                ..farm.clone()
            };
            let admitted = admitted(store, tournament)?;
            preview(store, &hosted, admitted, origin.unwrap_or_default())
        });
        Ok(Response::new(previewed.await?))
    }

    async fn get_tournament(
        &self,
        request: Request<v1::GetTournamentRequest>,
    ) -> Reply<v1::GetTournamentResponse> {
        let request = request.into_inner();
        let settings =
            self.read(move |store| views::settings(store, &request.tournament, request.as_in_game));
        let found = settings.await?;
        Ok(Response::new(v1::GetTournamentResponse {
            id: found.id,
            tournament: found.tournament,
            origin: found.origin,
            identities: found.identities,
        }))
    }

    async fn pause_tournament(
        &self,
        request: Request<v1::PauseTournamentRequest>,
    ) -> Reply<v1::PauseTournamentResponse> {
        let name = request.into_inner().tournament;
        let progress = self.change(move |it| it.pause(&name)).await?;
        Ok(Response::new(v1::PauseTournamentResponse { progress }))
    }

    async fn resume_tournament(
        &self,
        request: Request<v1::ResumeTournamentRequest>,
    ) -> Reply<v1::ResumeTournamentResponse> {
        let name = request.into_inner().tournament;
        let progress = self.change(move |it| it.resume(&name)).await?;
        Ok(Response::new(v1::ResumeTournamentResponse { progress }))
    }

    async fn stop_tournament(
        &self,
        request: Request<v1::StopTournamentRequest>,
    ) -> Reply<v1::StopTournamentResponse> {
        let name = request.into_inner().tournament;
        let progress = self.change(move |it| it.stop(&name)).await?;
        Ok(Response::new(v1::StopTournamentResponse { progress }))
    }

    async fn correct_tournament(
        &self,
        request: Request<v1::CorrectTournamentRequest>,
    ) -> Reply<v1::CorrectTournamentResponse> {
        let by = Caller::of(&request)?.name;
        let request = request.into_inner();
        let (tournament, origin) = (request.tournament, request.replacement_origin);
        let correction = required(request.correction, "correction")?;
        let event_loop = &self.writer()?.event_loop;
        let author = Author::new(by, request.note)?;
        if request.dry_run {
            let checking = event_loop.call(move |it| it.try_correction(&tournament, correction));
            return Ok(Response::new(checking.await?));
        }
        let correcting =
            event_loop.call(move |it| it.correct(&tournament, correction, origin, author));
        let applied = correcting.await?;
        let (id, entry, mut warnings) = (applied.tournament, applied.entry, applied.warnings);
        let response = self.view(move |store, farm| {
            let loaded = store.load(store.header(id)?)?;
            let outdated = loaded.competition.outdated_draws();
            if !outdated.is_empty() {
                let tables = outdated.join(", ");
                warnings.push(format!("the corrected results would have changed the draw of {tables}; the draw is kept"));
            } else if loaded.has_gap_before_last_draw() {
                warnings.push("later stages were drawn from the results that are played again; those draws are kept".into());
            }
            Ok(v1::CorrectTournamentResponse {
                progress: Some(views::progress_of(&loaded, farm)),
                correction: Some(entry),
                warnings,
                replay: applied.replay,
            })
        });
        Ok(Response::new(response.await?))
    }

    async fn get_grades(
        &self,
        request: Request<v1::GetGradesRequest>,
    ) -> Reply<v1::GetGradesResponse> {
        let request = request.into_inner();
        let grades = self.view(move |store, farm| views::grades(store, farm, &request));
        Ok(Response::new(grades.await?))
    }

    async fn enter_brain(
        &self,
        request: Request<v1::EnterBrainRequest>,
    ) -> Reply<v1::EnterBrainResponse> {
        let caller = Caller::of(&request)?;
        Ok(Response::new(
            self.enter(caller, request.into_inner()).await?,
        ))
    }

    async fn start_final(
        &self,
        request: Request<v1::StartFinalRequest>,
    ) -> Reply<v1::StartFinalResponse> {
        Ok(Response::new(self.begin_final(request.into_inner()).await?))
    }

    async fn import_games(
        &self,
        request: Request<Streaming<v1::ImportGamesRequest>>,
    ) -> Reply<v1::ImportGamesResponse> {
        let caller = Caller::of(&request)?;
        let imported = self.import(&caller, request.into_inner()).await?;
        Ok(Response::new(imported))
    }

    async fn check_brain(
        &self,
        request: Request<v1::CheckBrainRequest>,
    ) -> Reply<v1::CheckBrainResponse> {
        let caller = Caller::of(&request)?;
        let report = caller.while_valid(self.check(request.into_inner())).await?;
        let report = Some(report);
        Ok(Response::new(v1::CheckBrainResponse { report }))
    }

    async fn attach(&self, request: Request<v1::AttachRequest>) -> Reply<Self::AttachStream> {
        let attachment = self.writer()?.attachments.attach();
        let attachment =
            attachment.ok_or_else(|| Status::unavailable("the coordinator is shutting down"))?;
        self.stream(Caller::of(&request)?, |reply| async move {
            let _attachment = attachment;
            reply.send(v1::AttachResponse {}).await?;
            std::future::pending().await
        })
    }
}
