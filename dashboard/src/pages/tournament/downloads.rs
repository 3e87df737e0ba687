//! A tournament's downloads: the standings as CSV, and the games as `export` writes them.

use anyhow::Context;
use axum::body::Body;
use axum::extract::{Path, State};
use matchfarm_proto::Client;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use matchfarm_client::definition::record_settings;
use matchfarm_client::report::games::Exported;
use matchfarm_client::report::standings::write_csv;
use matchfarm_core::records::{Format, Settings};
use matchfarm_proto::v1::{ListGamesRequest, ListGamesResponse, Progress};

use crate::error::{PageError, PageResult};
use crate::http::client_address::ClientAddress;
use crate::http::downloads::{Downloads, Encoder};
use crate::reads::Reads;

pub(crate) fn attachment(progress: &Progress, ending: &str, kind: &str, body: Body) -> Response {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name: String = progress.name.chars().take(60).map(safe).collect();
    let name = format!("{}-{}", progress.id, name.trim_matches('-'));
    let name = name.trim_end_matches('-');
    let disposition = format!("attachment; filename=\"{name}{ending}\"");
    let headers = [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &disposition)];
    (headers, body).into_response()
}

pub(crate) async fn standings(reads: Reads, Path(id): Path<String>) -> PageResult<Response> {
    standings_after("", reads, id).await
}

/// The CSV with a byte-order mark. Excel garbles accents without one, but scripts may not expect
/// it.
pub(crate) async fn spreadsheet(reads: Reads, Path(id): Path<String>) -> PageResult<Response> {
    standings_after("\u{feff}", reads, id).await
}

async fn standings_after(mark: &str, reads: Reads, id: String) -> PageResult<Response> {
    let summary = reads.summary(id).await?;
    let standings = reads.standings(&summary).await?;
    let mut csv = Vec::from(mark);
    write_csv(&mut csv, &standings.rows).context("cannot write the standings")?;
    let (progress, kind) = (&summary.progress, "text/csv; charset=utf-8");
    Ok(attachment(progress, "-standings.csv", kind, csv.into()))
}

pub(crate) async fn games(
    State(admin): State<Client>,
    State(downloads): State<Downloads>,
    reads: Reads,
    Path((id, format)): Path<(String, String)>,
    address: ClientAddress,
) -> PageResult<Response> {
    let format = Format::parse(&format).map_err(PageError::bad_request)?;
    let progress = reads.summary(id).await?.progress;
    format
        .admit(&progress.game)
        .map_err(PageError::bad_request)?;
    let permit = downloads.admit(address)?;
    let request = ListGamesRequest {
        tournament: progress.id.to_string(),
        ..ListGamesRequest::default()
    };
    let settings = record_settings::fetch(&admin, progress.id).await?;
    let mut results = downloads.connect().await?.results();
    let batches = results.list_games(request).await?.into_inner();
    let (ending, kind) = match format {
        Format::Psq => ("-psq.tar".to_owned(), "application/x-tar"),
        _ => (format!(".{format}"), "text/plain; charset=utf-8"),
    };
    let records = Records {
        reads,
        format,
        settings,
        games: 0,
        folder: (format == Format::Psq).then(|| tar::Builder::new(Vec::new())),
    };
    let body = downloads.body(permit, batches, records);
    Ok(attachment(&progress, &ending, kind, body))
}

struct Records {
    /// Redacts the games for the visitor.
    reads: Reads,
    format: Format,
    settings: Option<Settings>,
    games: u64,
    /// A tar archive, for a format that needs a separate file for each game.
    folder: Option<tar::Builder<Vec<u8>>>,
}

impl Encoder<ListGamesResponse> for Records {
    fn add(&mut self, batch: ListGamesResponse) -> anyhow::Result<Vec<u8>> {
        let mut piece = Vec::new();
        for stored in self.reads.redacted(batch.games) {
            let seconds = stored.finished_at_ms.max(0) as u64 / 1000;
            let game = Exported::try_from(stored)?;
            let text = game.write(self.format, self.settings.as_ref(), self.games == 0)?;
            self.games += 1;
            let Some(folder) = &mut self.folder else {
                piece.extend(text.bytes());
                continue;
            };
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            header.set_mtime(seconds);
            let name = game.file_name(self.games, self.format);
            folder.append_data(&mut header, name, text.as_bytes())?;
            piece.append(folder.get_mut());
        }
        Ok(piece)
    }

    fn finish(self) -> anyhow::Result<Vec<u8>> {
        let end = self.folder.map(tar::Builder::into_inner).transpose()?;
        Ok(end.unwrap_or_default())
    }
}
