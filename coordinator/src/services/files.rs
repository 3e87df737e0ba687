//! `FileService`: uploading and downloading files by digest.

use std::io::ErrorKind;
use std::path::Path;

use matchfarm_core::rules::games::stored;
use matchfarm_proto::v1::file_service_server::FileService;
use matchfarm_proto::{FILE_CHUNK, required, v1};
use tokio::fs::File;
use tokio::io::AsyncReadExt;
use tonic::{Request, Response, Status, Streaming};

use super::{Reply, Services, Stream, blocking};
use crate::access::Caller;
use crate::data::files::{Files, check_intact};
use crate::error::Error;

/// The next piece of a file to send. `None` at its end.
pub(super) async fn read_chunk(file: &mut File, path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let mut chunk = Vec::with_capacity(FILE_CHUNK);
    let length = file.read_buf(&mut chunk).await.map_err(Error::at(path))?;
    Ok((length > 0).then_some(chunk))
}

async fn receive(files: Files, mut chunks: Streaming<v1::UploadFileRequest>) -> Result<(), Status> {
    let first = required(chunks.message().await?, "file")?;
    let mut upload = blocking(move || files.begin_upload(first.digest, first.size)).await?;
    let mut next = Some(first.chunk);
    while let Some(chunk) = next {
        upload = blocking(move || upload.append(&chunk).map(|()| upload)).await?;
        next = chunks.message().await?.map(|message| message.chunk);
    }
    Ok(blocking(move || upload.finish()).await?)
}

#[tonic::async_trait]
impl FileService for Services {
    type DownloadFileStream = Stream<v1::DownloadFileResponse>;

    async fn find_missing_files(
        &self,
        request: Request<v1::FindMissingFilesRequest>,
    ) -> Reply<v1::FindMissingFilesResponse> {
        Caller::of(&request)?.require(&[])?;
        let files = self.writer()?.files.clone();
        let missing = blocking(move || {
            let mut digests = Vec::new();
            for digest in request.into_inner().digests {
                if !files.holds_intact(&digest)? {
                    digests.push(digest);
                }
            }
            Ok(v1::FindMissingFilesResponse { digests })
        });
        Ok(Response::new(missing.await?))
    }

    async fn upload_file(
        &self,
        request: Request<Streaming<v1::UploadFileRequest>>,
    ) -> Reply<v1::UploadFileResponse> {
        let caller = Caller::of(&request)?;
        caller.require(&[])?;
        let receiving = receive(self.writer()?.files.clone(), request.into_inner());
        caller.while_valid(receiving).await?;
        Ok(Response::new(v1::UploadFileResponse {}))
    }

    async fn download_file(
        &self,
        request: Request<v1::DownloadFileRequest>,
    ) -> Reply<Self::DownloadFileStream> {
        let (caller, writer) = (Caller::of(&request)?, self.writer()?);
        let digest = request.into_inner().digest;
        // Any worker may have a rules file or a referee's description. They are as public as the
        // games played by them.
        if let Some(text) = stored::text_by_digest(&digest) {
            return self.stream(caller, |reply| async move {
                for chunk in text.as_bytes().chunks(FILE_CHUNK).map(<[u8]>::to_vec) {
                    reply.send(v1::DownloadFileResponse { chunk }).await?;
                }
                Ok(())
            });
        }
        let mut path = writer.files.path(&digest)?;
        // A worker needs a lease or a check that uses the file. An entry's files are in their own
        // folder, so even an admin finds them only through a check.
        if !caller.is_admin() || !path.exists() {
            let (token, wanted) = (caller.token, digest.clone());
            let asking = writer.event_loop.call(move |dispatcher| {
                Ok(match dispatcher.has_leased_file(token, &wanted) {
                    true => Some(None),
                    false => dispatcher.checked_file(token, &wanted),
                })
            });
            match asking.await? {
                Some(Some(entry)) => {
                    // The harness and packages with which it is checked are among the shared files.
                    let own = writer.files.of_entry(&entry).path(&digest)?;
                    path = if own.exists() || !path.exists() {
                        own
                    } else {
                        path
                    };
                }
                None if !caller.is_admin() => {
                    return Err(Status::permission_denied(
                        "no game or check that is leased to this token needs the file",
                    ));
                }
                _ => {}
            }
        }
        let opened = File::open(&path).await;
        let mut file = opened.map_err(|cause| match cause.kind() {
            // `NotFound` tells the worker that a retry will not help.
            ErrorKind::NotFound => Error::NotFound(format!("{} is missing", path.display())),
            _ => Error::at(&path)(cause),
        })?;
        self.stream(caller, |reply| async move {
            let mut hasher = blake3::Hasher::new();
            while let Some(chunk) = read_chunk(&mut file, &path).await? {
                hasher.update(&chunk);
                reply.send(v1::DownloadFileResponse { chunk }).await?;
            }
            Ok(check_intact(&path, &digest, &hasher)?)
        })
    }
}
