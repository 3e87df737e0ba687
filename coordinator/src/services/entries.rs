//! `EntryService`: receiving entrants' uploads, and showing each entrant its own.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use matchfarm_core::brains::brain::{Brain, ShippedFile};
use matchfarm_core::rules::game::Side;
use matchfarm_core::rules::games;
use matchfarm_proto::redact::Redact;
use matchfarm_proto::v1::entry_service_server::EntryService;
use matchfarm_proto::{EntryState, required, v1};
use parking_lot::Mutex;
use tonic::{Request, Response, Status, Streaming};

use super::checks::{admit_for_check, report_on_broken};
use super::files::read_chunk;
use super::{Reply, Services, Stream, blocking};
use crate::access::{Caller, Role};
use crate::admission::{admit_brain, tidy_name};
use crate::data::files::{Files, check_intact};
use crate::dispatch::Dispatcher;
use crate::entries::open;
use crate::entries::rules::{
    MOST_LISTED, MOST_PENDING, check_game, check_originals, check_quota, confine,
};
use crate::error::{Error, Result, ensure};
use crate::store::{EntryDetails, Store, StoredEntry, TournamentId};

/// Enough for one chunk, or for any reasonable list of files.
pub(crate) const LONGEST_MESSAGE: usize = 1 << 20;
/// How long an upload may stall. It needs a limit, since it blocks the entrant's next upload.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const MOST_GAMES_LISTED: u32 = 100;
/// What is kept of the warnings that come with an upload: how many, and how many characters of each.
const MOST_WARNINGS: usize = 10;
const LONGEST_WARNING: usize = 1000;

type Messages = Streaming<v1::SubmitEntryRequest>;

/// The tokens whose uploads are arriving. Each may send one at a time.
#[derive(Clone, Default)]
pub(crate) struct UploadsInProgress(Arc<Mutex<HashSet<u64>>>);

/// An upload in progress. Dropping this deletes the upload's folder, unless it has been stored.
struct UploadGuard {
    uploads: UploadsInProgress,
    token: u64,
    unstored: Option<Files>,
}

impl UploadsInProgress {
    fn begin(&self, token: u64, folder: Files) -> Result<UploadGuard> {
        if !self.0.lock().insert(token) {
            return Err(Error::Unable(
                "your last upload is still arriving; wait for it to end".into(),
            ));
        }
        Ok(UploadGuard {
            uploads: self.clone(),
            token,
            unstored: Some(folder),
        })
    }
}

impl Drop for UploadGuard {
    fn drop(&mut self) {
        self.unstored.iter().for_each(Files::discard);
        self.uploads.0.lock().remove(&self.token);
    }
}

async fn next(messages: &mut Messages) -> Result<Option<v1::SubmitEntryRequest>, Status> {
    let timed = tokio::time::timeout(STALL_TIMEOUT, messages.message()).await;
    timed.map_err(|_| Status::deadline_exceeded("the upload has stalled"))?
}

/// Receives an upload's files. Even a file that the coordinator has must be sent, so that an
/// entrant cannot get another's file by knowing its digest.
async fn receive(
    folder: &Files,
    files: &[ShippedFile],
    mut unread: Vec<u8>,
    messages: &mut Messages,
) -> Result<(), Status> {
    let made = folder.clone();
    blocking(move || made.prepare()).await?;
    for file in files {
        let (folder, digest, size) = (folder.clone(), file.digest.clone(), file.size);
        let mut upload = blocking(move || folder.begin_upload(digest, size)).await?;
        let mut left = size as usize;
        while left > 0 {
            while unread.is_empty() {
                let cut_short = || Error::Invalid(format!("the upload ends in {:.100}", file.path));
                unread = next(messages).await?.ok_or_else(cut_short)?.chunk;
            }
            let rest = unread.split_off(left.min(unread.len()));
            let chunk = std::mem::replace(&mut unread, rest);
            left -= chunk.len();
            upload = blocking(move || upload.append(&chunk).map(|()| upload)).await?;
        }
        blocking(move || upload.finish()).await?;
    }
    while unread.is_empty() {
        match next(messages).await? {
            Some(message) => unread = message.chunk,
            None => return Ok(()),
        }
    }
    Err(Status::invalid_argument(
        "the upload is longer than its files were said to be",
    ))
}

fn waits(entry: &v1::Entry) -> bool {
    entry.state() == Some(EntryState::Waiting)
}

/// An upload whose files may be received.
pub(super) struct Admitted {
    pub brain: Brain,
    pub game: String,
    pub tournament: Option<TournamentId>,
    pub warnings: Vec<String>,
}

pub(super) fn admit_for_game(
    store: &Store,
    token: u64,
    brain: Brain,
    game: &str,
) -> Result<Admitted> {
    let (brain, conditions) = admit_for_check(brain, game)?;
    let (game, mut earlier) = (conditions.game, store.entries(Some(token), false)?);
    check_game(store, &game)?;
    let warnings = open::left_out_warnings(store, &earlier, &game)?;
    earlier.retain(|entry| entry.tournament_id.is_none());
    check_quota(&earlier, &game)?;
    Ok(Admitted {
        brain,
        game,
        tournament: None,
        warnings,
    })
}

pub(super) fn admit_for_tournament(
    store: &Store,
    text: &str,
    mut brain: Brain,
    game: &str,
) -> Result<Admitted> {
    let header = open::find_for_upload(store, text)?;
    let warnings = open::impose(&header, &mut brain, game);
    let game = games::parse(&header.definition.conditions.game).map_err(Error::damaged)?;
    let name = store.stored_name(header.id, &brain.name)?;
    let is_taken = header.extras.uploads.are_awaited && store.has_brain(&name, Some(header.id))?;
    ensure(!is_taken, || {
        format!(
            "one of the organiser's brains is called {:?} too; ask for a token with another name",
            brain.name
        )
    })?;
    admit_brain(
        open::playing_brain(&header, brain.clone()),
        &*game,
        &header.definition,
    )?;
    Ok(Admitted {
        brain,
        game: game.spec(),
        tournament: Some(header.id),
        warnings,
    })
}

/// Stores the entry and queues its check. Returns its id, and the folders of the entrant's older
/// uploads that can now be deleted.
pub(super) fn enter(
    dispatcher: &mut Dispatcher,
    mut entry: StoredEntry,
    details: &EntryDetails,
) -> Result<(u64, Vec<String>)> {
    let (store, token) = (dispatcher.store(), entry.token);
    let header = entry.tournament.map(|id| store.header(id)).transpose()?;
    let id = store.insert_entry(&entry, details, dispatcher.now().wall_ms)?;
    entry.id = id;
    header
        .iter()
        .try_for_each(|it| store.mark_late(it, Some(token)))?;
    match report_on_broken(&entry.brain) {
        Some(report) => store.report_on_entry(id, &report)?,
        None => dispatcher.check_entry(entry)?,
    }
    let entries = dispatcher.store().entries(Some(token), false)?;
    let mut spared = HashSet::new();
    for (place, displaced) in entries.iter().filter(|it| waits(it)).enumerate() {
        // Late uploads must not push out the last one that was on time.
        let on_time_for = displaced.tournament_id.filter(|_| !displaced.late);
        if on_time_for.is_some_and(|id| spared.insert(id)) || place < MOST_PENDING {
            continue;
        }
        dispatcher.cancel_entry_check(displaced.id);
        (dispatcher.store()).give_up_entry(displaced.id, "newer uploads took its place")?;
    }
    Ok((id, dispatcher.store().retire_entries(token, MOST_LISTED)?))
}

/// A game's result, for the entrant who had this seat or side in it.
pub(super) fn own_game(store: &Store, id: u64, place: usize) -> Result<v1::OwnGame> {
    let mut game = store.game(id)?;
    let played = game.played.unwrap_or_default();
    let seat = played.referee_game.as_ref().map(|_| place as u32);
    let has_sides = seat.is_none() || game.brains.len() == Side::BOTH.len();
    let side = Side::BOTH.get(place).filter(|_| has_sides);
    game.played = Some(v1::PlayedGame {
        winner: played.winner,
        reason: played.reason,
        referee_game: played.referee_game,
        ..v1::PlayedGame::default()
    });
    game.redact();
    Ok(v1::OwnGame {
        game: Some(game),
        side: side.map(ToString::to_string).unwrap_or_default(),
        seat,
    })
}

impl Services {
    async fn submit(&self, caller: &Caller, mut messages: Messages) -> Result<u64, Status> {
        let (writer, token) = (self.writer()?, caller.token);
        let folder = uuid::Uuid::new_v4().to_string();
        let files = writer.files.of_entry(&folder);
        let mut guard = writer.uploads.begin(token, files.clone())?;
        let first = required(next(&mut messages).await?, "entry")?;
        let brain = confine(required(first.brain, "brain")?.try_into()?, &caller.name)?;
        let originals = Vec::from_iter(first.originals.into_iter().map(ShippedFile::from));
        check_originals(&originals)?;
        let admitting = self.read(move |store| match first.tournament.trim() {
            "" => admit_for_game(store, token, brain, &first.game),
            tournament => admit_for_tournament(store, tournament, brain, &first.game),
        });
        let admitted = admitting.await?;
        let sent = [admitted.brain.files(), &originals].concat();
        receive(&files, &sent, first.chunk, &mut messages).await?;

        let warnings = first.warnings.iter().take(MOST_WARNINGS);
        let warnings = warnings.map(|it| format!("{it:.LONGEST_WARNING$}"));
        let details = EntryDetails {
            label: tidy_name(&first.label).unwrap_or_default(),
            warnings: warnings.chain(admitted.warnings).collect(),
            originals,
            sender: caller.member.clone(),
        };
        let entry = StoredEntry {
            id: 0,
            token,
            game: admitted.game,
            folder,
            brain: admitted.brain,
            tournament: admitted.tournament,
        };
        let (event_loop, all_files) = (writer.event_loop.clone(), writer.files.clone());
        // Use a separate task, so that a caller who disconnects cannot leave an entry without its
        // files.
        let storing = tokio::spawn(async move {
            let entering = event_loop.call(move |dispatcher| enter(dispatcher, entry, &details));
            let (id, needless) = entering.await?;
            guard.unstored = None;
            blocking(move || {
                (needless.iter()).for_each(|folder| all_files.discard_entry(folder));
                drop(guard);
                Ok(id)
            })
            .await
        });
        Ok((storing.await).map_err(|error| Status::internal(error.to_string()))??)
    }

    /// Adds what only the dispatcher knows of the entries that are stored as waiting.
    async fn with_checks(&self, mut entries: Vec<v1::Entry>) -> Result<Vec<v1::Entry>> {
        let Some(writer) = self.writer.as_ref().filter(|_| entries.iter().any(waits)) else {
            return Ok(entries);
        };
        let describing = writer.event_loop.call(move |dispatcher| {
            for entry in entries.iter_mut().filter(|entry| waits(entry)) {
                dispatcher.describe_check(entry);
            }
            Ok(entries)
        });
        describing.await
    }

    async fn entry_for(&self, caller: &Caller, id: u64) -> Result<Option<v1::Entry>> {
        let entry = self.read(move |store| store.entry(id)).await?;
        let entry = entry.filter(|entry| caller.is_admin() || entry.token_id == caller.token);
        let entry = entry.ok_or_else(|| Error::NotFound(format!("you can see no upload {id}")))?;
        Ok(self.with_checks(vec![entry]).await?.pop())
    }
}

#[tonic::async_trait]
impl EntryService for Services {
    type DownloadEntryStream = Stream<v1::DownloadEntryResponse>;

    async fn submit_entry(&self, request: Request<Messages>) -> Reply<v1::SubmitEntryResponse> {
        let caller = Caller::of(&request)?;
        if caller.role != Role::Entrant {
            return Err(Status::permission_denied(
                "an upload plays under its token's name, so this takes an entrant token",
            ));
        }
        let submitting = self.submit(&caller, request.into_inner());
        let id = caller.while_valid(submitting).await?;
        let entry = self.entry_for(&caller, id).await?;
        Ok(Response::new(v1::SubmitEntryResponse { entry }))
    }

    async fn list_entries(
        &self,
        request: Request<v1::ListEntriesRequest>,
    ) -> Reply<v1::ListEntriesResponse> {
        let caller = Caller::of(&request)?;
        let token = (!caller.is_admin()).then_some(caller.token);
        let latest = request.into_inner().latest;
        let entries = self.read(move |store| store.entries(token, latest));
        let entries = self.with_checks(entries.await?).await?;
        Ok(Response::new(v1::ListEntriesResponse { entries }))
    }

    async fn get_entry(
        &self,
        request: Request<v1::GetEntryRequest>,
    ) -> Reply<v1::GetEntryResponse> {
        let caller = Caller::of(&request)?;
        let entry = self.entry_for(&caller, request.into_inner().id).await?;
        Ok(Response::new(v1::GetEntryResponse { entry }))
    }

    async fn list_open_tournaments(
        &self,
        request: Request<v1::ListOpenTournamentsRequest>,
    ) -> Reply<v1::ListOpenTournamentsResponse> {
        let caller = Caller::of(&request)?;
        let token = (!caller.is_admin()).then_some(caller.token);
        let listing = self.read(move |store| {
            let headers = store.open_headers()?.into_iter();
            headers.map(|it| open::describe(store, it, token)).collect()
        });
        let tournaments = listing.await?;
        Ok(Response::new(v1::ListOpenTournamentsResponse {
            tournaments,
        }))
    }

    async fn download_entry(
        &self,
        request: Request<v1::DownloadEntryRequest>,
    ) -> Reply<Self::DownloadEntryStream> {
        let (caller, id) = (Caller::of(&request)?, request.into_inner().id);
        self.entry_for(&caller, id).await?;
        let gone = || Error::NotFound(format!("the files of upload {id} are no longer kept"));
        let sent = self.read(move |store| store.sent_files(id)).await?;
        let (folder, files) = sent.ok_or_else(gone)?;
        let folder = Files::new(self.folder.files()).of_entry(&folder);
        self.stream(caller, |reply| async move {
            for file in files {
                let (path, digest) = (folder.path(&file.digest)?, file.digest.clone());
                let mut opened = tokio::fs::File::open(&path)
                    .await
                    .map_err(Error::at(&path))?;
                let (file, mut hasher) = (Some(file.into()), blake3::Hasher::new());
                reply
                    .send(v1::DownloadEntryResponse {
                        file,
                        chunk: Vec::new(),
                    })
                    .await?;
                while let Some(chunk) = read_chunk(&mut opened, &path).await? {
                    hasher.update(&chunk);
                    reply
                        .send(v1::DownloadEntryResponse { file: None, chunk })
                        .await?;
                }
                check_intact(&path, &digest, &hasher)?;
            }
            Ok(())
        })
    }

    async fn list_own_games(
        &self,
        request: Request<v1::ListOwnGamesRequest>,
    ) -> Reply<v1::ListOwnGamesResponse> {
        let token = Caller::of(&request)?.token;
        let v1::ListOwnGamesRequest { before, limit } = request.into_inner();
        let limit = match limit {
            1..=MOST_GAMES_LISTED => limit,
            _ => MOST_GAMES_LISTED,
        };
        let listing = self.read(move |store| {
            let own = store.own_games(token, before.unwrap_or(u64::MAX), limit)?;
            let games = own
                .into_iter()
                .map(|(id, place)| own_game(store, id, place));
            games.collect::<Result<_>>()
        });
        let games = listing.await?;
        Ok(Response::new(v1::ListOwnGamesResponse { games }))
    }
}
