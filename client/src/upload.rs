//! Uploads brains' files and entrants' entries to the coordinator.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use matchfarm_core::brains::brain::{Brain, ShippedFile};
use matchfarm_core::rules::games::stored;
use matchfarm_proto::{Client, WorkerState, required, v1};
use tokio::task::JoinSet;

use crate::submission::{Content, LocalFiles, UploadedFile};

/// The most digests in one request, which keeps it far below gRPC's limit on a message.
const DIGESTS_AT_ONCE: usize = 10_000;
/// Each upload waits for the coordinator's disk, so many small files go faster side by side.
const UPLOADS_AT_ONCE: usize = 8;

/// The platforms and Pythons of the workers that are online, which decide what is worth shipping.
#[doc(hidden)]
pub async fn connected_platforms(client: &Client) -> Result<Vec<String>> {
    let request = v1::ListWorkersRequest::default();
    let response = client.results().list_workers(request).await?;
    let workers = response.into_inner().workers.into_iter();
    let online = workers.filter(|worker| worker.state() == Some(WorkerState::Online));
    let named = online.flat_map(|worker| worker.platforms.into_iter().chain(worker.python));
    Ok(named.collect())
}

/// Uploads the files that the coordinator does not have yet.
pub async fn upload(client: &Client, files: &LocalFiles) -> Result<()> {
    let digests: Vec<String> = files.contents().keys().cloned().collect();
    let mut uploads = JoinSet::new();
    for digests in digests.chunks(DIGESTS_AT_ONCE).map(<[_]>::to_vec) {
        let request = v1::FindMissingFilesRequest { digests };
        let missing = client.files().find_missing_files(request).await?;
        for digest in missing.into_inner().digests {
            let content = files.contents().get(&digest).cloned();
            let content =
                content.context("the coordinator asks for a file that was not offered")?;
            if uploads.len() == UPLOADS_AT_ONCE {
                uploads.join_next().await.transpose()?.transpose()?;
            }
            uploads.spawn(upload_one(client.clone(), digest, content));
        }
    }
    while let Some(uploaded) = uploads.join_next().await {
        uploaded??;
    }
    Ok(())
}

async fn upload_one(client: Client, digest: String, content: Content) -> Result<()> {
    let first = v1::UploadFileRequest {
        digest,
        size: content.size,
        chunk: Vec::new(),
    };
    // A request stream cannot carry an error. After a failed read it ends early, and the
    // coordinator refuses the incomplete file.
    let failure = Arc::new(OnceLock::new());
    let failure_seen = failure.clone();
    let rest = content.map_while(move |chunk| {
        let chunk = chunk.map_err(|error| failure_seen.set(error)).ok()?;
        Some(v1::UploadFileRequest {
            chunk,
            ..Default::default()
        })
    });
    let messages = tokio_stream::iter([first].into_iter().chain(rest));
    let answer = client.files().upload_file(messages).await;
    if let Some(error) = failure.get() {
        bail!("cannot read back the copy of a brain's file: {error}");
    }
    answer.context("cannot upload a file")?;
    Ok(())
}

/// Uploads a brain's files and has a worker check it. The error is a status of
/// `FailedPrecondition` when no worker can.
pub async fn check(
    client: &Client,
    game: &str,
    brain: &Brain,
    files: &LocalFiles,
) -> Result<v1::CheckReport> {
    upload(client, files).await?;
    let request = v1::CheckBrainRequest {
        brain: Some(brain.into()),
        game: game.to_owned(),
        rules: stored::text_for(game).map(|text| text.to_string()),
    };
    let response = client.admin().check_brain(request).await?;
    Ok(required(response.into_inner().report, "report")?)
}

/// The files of an upload as the entrant gave them, which the organiser can download.
#[doc(hidden)]
#[derive(Default)]
pub struct Originals {
    listed: Vec<ShippedFile>,
    files: LocalFiles,
}

impl Originals {
    pub fn read(uploaded: &[UploadedFile]) -> Result<Self> {
        let mut originals = Self::default();
        for file in uploaded {
            let stored = originals.files.add_file(&file.content)?;
            originals.listed.push(ShippedFile {
                path: format!("{:.255}", file.own_name()),
                digest: stored.digest,
                size: stored.size,
                executable: false,
            });
        }
        Ok(originals)
    }
}

/// Sends a brain as the entry of the client's token. `label` says what was uploaded.
pub async fn submit_entry(
    client: &Client,
    game: &str,
    label: &str,
    brain: &Brain,
    files: &LocalFiles,
) -> Result<v1::Entry> {
    submit_entry_to(
        client,
        "",
        game,
        label,
        (brain, files),
        &Originals::default(),
    )
    .await
}

/// Like [`submit_entry`], for an open tournament unless `tournament` is empty.
#[doc(hidden)]
pub async fn submit_entry_to(
    client: &Client,
    tournament: &str,
    game: &str,
    label: &str,
    (brain, files): (&Brain, &LocalFiles),
    originals: &Originals,
) -> Result<v1::Entry> {
    let first = v1::SubmitEntryRequest {
        game: game.to_owned(),
        label: label.to_owned(),
        brain: Some(brain.into()),
        chunk: Vec::new(),
        warnings: files.warnings().to_vec(),
        tournament: tournament.to_owned(),
        originals: originals.listed.iter().cloned().map(Into::into).collect(),
    };
    let contents = (brain.files().iter()).map(|file| files.contents().get(&file.digest).cloned());
    let sent =
        (originals.listed.iter()).map(|it| originals.files.contents().get(&it.digest).cloned());
    let contents: Option<Vec<Content>> = contents.chain(sent).collect();
    let contents = contents.context("a file of the brain is missing")?;
    // A chunk that cannot be read ends the stream early, and the coordinator refuses what it got.
    let chunks = contents.into_iter().flatten().map_while(Result::ok);
    let rest = chunks.map(|chunk| v1::SubmitEntryRequest {
        chunk,
        ..Default::default()
    });
    let messages = tokio_stream::iter([first].into_iter().chain(rest));
    let response = client.entries().submit_entry(messages).await?;
    let entry = required(response.into_inner().entry, "entry")?;
    if !tournament.is_empty() && entry.tournament_id.is_none() {
        bail!("the coordinator is too old for open tournaments, and took this for the bare game");
    }
    Ok(entry)
}
