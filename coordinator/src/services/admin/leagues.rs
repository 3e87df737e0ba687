//! Entering a brain into a league, and starting a league's final.

use matchfarm_core::brains::brain::Brain;
use matchfarm_proto::{required, v1};

use crate::access::Caller;
use crate::admission::check_files;
use crate::dispatch::Author;
use crate::dispatch::event_loop::wall_ms;
use crate::error::Result;
use crate::finals::Final;
use crate::services::Services;
use crate::views;

impl Services {
    pub(super) async fn enter(
        &self,
        caller: Caller,
        request: v1::EnterBrainRequest,
    ) -> Result<v1::EnterBrainResponse> {
        let writer = self.writer()?;
        let brain = Brain::try_from(required(request.brain, "brain")?)?;
        let (author, files) = (
            Author::new(caller.name, request.note)?,
            writer.files.clone(),
        );
        let entering = writer.event_loop.call(move |dispatcher| {
            let (league, origin, anchor) = (&request.tournament, request.origin, request.anchor);
            let new = dispatcher.organisers_version(league, brain, origin, anchor)?;
            let (header, new) = dispatcher.check_version(league, new)?;
            if request.dry_run {
                return Ok(None);
            }
            check_files(&new.brain, &files)?;
            let entered = dispatcher.enter(league, new, request.force, Some(author))?;
            Ok(Some((header.id, entered)))
        });
        let Some((id, entered)) = entering.await? else {
            return Ok(v1::EnterBrainResponse::default());
        };
        let progress =
            self.view(move |store, farm| views::progress(store, &store.header(id)?, farm));
        Ok(v1::EnterBrainResponse {
            progress: Some(progress.await?),
            brain: entered.name,
            version: entered.version,
            is_new: entered.is_new,
            warnings: entered.warnings,
        })
    }

    pub(super) async fn begin_final(
        &self,
        request: v1::StartFinalRequest,
    ) -> Result<v1::StartFinalResponse> {
        let files = self.writer()?.files.clone();
        let planning = self.read(move |store| {
            let planned = Final::plan(store, request, wall_ms())?;
            (planned.latecomers.iter()).try_for_each(|it| it.share_files(&files))?;
            Ok(planned)
        });
        let planned = planning.await?;
        let latecomers = planned.latecomers.as_ref().map(|it| it.count() as u32);
        let (uuid, warnings) = (uuid::Uuid::new_v4().to_string(), planned.warnings.clone());
        let brains = planned.brain_count();
        Ok(v1::StartFinalResponse {
            progress: self.change(move |it| planned.start(it, &uuid)).await?,
            brains,
            warnings,
            latecomers,
        })
    }
}
