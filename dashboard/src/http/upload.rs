//! Receives the files of one brain from a form.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::DefaultBodyLimit;
use axum::extract::multipart::{Field, MultipartError};
use matchfarm_client::error::bad_input;
pub(crate) use matchfarm_client::submission::UnpackLimits;
use matchfarm_client::submission::{LocalFiles, UploadedFile, uploaded_work};
use matchfarm_client::upload::Originals;
use matchfarm_core::brains::brain::{Brain, ProtocolKind};
use matchfarm_core::coursework::Coursework;
use matchfarm_core::input::units::size_text;
use matchfarm_core::rules::game::Game;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use super::input;

/// Room for a form's other fields, and for the headers of its files.
const FORM_BYTES: usize = 4 << 20;

/// The body limit for a route that takes one upload. It is larger than the upload's own limit, so
/// that [`Upload`] is what refuses too large a file, with a clear message.
pub(crate) fn body_limit(limits: UnpackLimits) -> DefaultBodyLimit {
    DefaultBodyLimit::max(limits.bytes as usize + FORM_BYTES)
}

/// One brain's files: an archive, or sources, programs and a `brain.toml`. They are stored under
/// numbers in a temporary folder, so a name that the sender chose never becomes a path.
pub(crate) struct Upload {
    folder: TempDir,
    files: Vec<UploadedFile>,
    bytes: u64,
    limits: UnpackLimits,
}

impl Upload {
    pub(crate) fn new(limits: UnpackLimits) -> Result<Self> {
        Ok(Self {
            folder: TempDir::with_prefix("matchfarm-upload-").context("cannot keep an upload")?,
            files: Vec::new(),
            bytes: 0,
            limits,
        })
    }

    /// Takes one file of the form. A file input that was left empty adds nothing.
    pub(crate) async fn receive(&mut self, mut field: Field<'_>) -> Result<()> {
        let name = match input::file_name(&field) {
            Some(name) if name.is_empty() => return Ok(()),
            Some(name) => name,
            None => {
                let name = field.name().unwrap_or_default();
                return Err(bad_input(format!("the field {name} takes files, not text")));
            }
        };
        let UnpackLimits { bytes, files } = self.limits;
        if self.files.len() == files {
            return Err(bad_input(format!("an upload has at most {files} files")));
        }
        let file = UploadedFile {
            name,
            content: self.folder.path().join(self.files.len().to_string()),
        };
        let mut content = tokio::fs::File::create(&file.content).await?;
        let unreadable = |error: MultipartError| bad_input(error.body_text());
        while let Some(chunk) = field.chunk().await.map_err(unreadable)? {
            self.bytes += chunk.len() as u64;
            if self.bytes > bytes {
                let most = size_text(bytes);
                return Err(bad_input(format!("an upload may come to at most {most}")));
            }
            content.write_all(&chunk).await?;
        }
        content.flush().await?;
        self.files.push(file);
        Ok(())
    }

    /// The files are deleted when this upload is dropped.
    pub(crate) fn files(&self) -> &[UploadedFile] {
        &self.files
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// A short description, such as `bot.c` or `bot.c and 2 more`.
    pub(crate) fn label(&self) -> String {
        match &self.files[..] {
            [] => String::new(),
            [only] => format!("{:.80}", only.name),
            [first, rest @ ..] => format!("{:.80} and {} more", first.name, rest.len()),
        }
    }

    pub(crate) async fn originals(&self) -> Result<Originals> {
        let files = self.files.clone();
        tokio::task::spawn_blocking(move || Originals::read(&files)).await?
    }

    /// Packs the files as a brain that is named after the first of them. Nothing is run. Mistakes
    /// in the files are [`bad_input`] errors.
    pub(crate) async fn into_brain(
        self,
        game: Arc<dyn Game>,
        protocol: Option<ProtocolKind>,
        course: Coursework,
    ) -> Result<(Brain, LocalFiles)> {
        let packing = move || {
            let packed = uploaded_work(&self.files, self.limits, &*game, protocol, &course);
            drop(self.folder);
            packed
        };
        tokio::task::spawn_blocking(packing).await?
    }
}
