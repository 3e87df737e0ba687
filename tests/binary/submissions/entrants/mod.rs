//! Checks on workers, entrants' uploads, and the tournaments that take them.

mod checks;
mod course_mishaps;
mod open;
mod pages;
mod tournaments;
mod uploads;

use std::sync::LazyLock;

use matchfarm_client::submission::{LocalFiles, UnpackLimits, UploadedFile, uploaded_brain};
use matchfarm_client::upload::submit_entry;
use matchfarm_core::brains::brain::Brain;
use matchfarm_core::rules::games;
use matchfarm_proto::{Client, v1};
use tokio::runtime::Runtime;
use tonic::Status;

use crate::harness::{Lab, wait_for};

const GAME: &str = "tictactoe";
/// A `brain.toml` whose build does not end until its check is cancelled.
const ENDLESS_BUILD: &str = "build = 'sleep 600'\ncommand = './bot'";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// The files of this lab, packed as the dashboard packs an upload.
fn pack(lab: &Lab, paths: &[&str]) -> (Brain, LocalFiles) {
    let uploaded = paths.iter().map(|&path| UploadedFile {
        name: path.to_owned(),
        content: lab.path(path),
    });
    let game = games::parse(GAME).unwrap();
    uploaded_brain(
        &uploaded.collect::<Vec<_>>(),
        UnpackLimits::ENTRANT,
        &*game,
        None,
    )
    .unwrap()
}

/// A gRPC client with a new token.
struct TokenHolder<'a> {
    lab: &'a Lab,
    url: String,
    client: Client,
}

impl<'a> TokenHolder<'a> {
    fn new(lab: &'a Lab, role: &str, name: &str) -> Self {
        let url = lab.ok(["token", "create", "--role", role, "--name", name]);
        Self::with_url(lab, &url)
    }

    fn with_url(lab: &'a Lab, url: &str) -> Self {
        let url = url.trim().to_owned();
        let client = RUNTIME.block_on(Client::connect(&url.parse().unwrap()));
        let client = client.unwrap();
        Self { lab, url, client }
    }

    fn submit(&self, (brain, files): &(Brain, LocalFiles)) -> Result<v1::Entry, Status> {
        let submitting = submit_entry(&self.client, GAME, "bot", brain, files);
        RUNTIME
            .block_on(submitting)
            .map_err(|error| error.downcast().unwrap())
    }

    /// Uploads a [`Lab::shell_brain`], and returns the entry's number.
    fn upload(&self, before_move: &str) -> u64 {
        self.lab.shell_brain("bot", before_move);
        self.submit(&pack(self.lab, &["bot"])).unwrap().id
    }

    fn entry(&self, id: u64) -> Result<v1::Entry, Status> {
        let request = v1::GetEntryRequest { id };
        let response = RUNTIME.block_on(self.client.entries().get_entry(request))?;
        Ok(response.into_inner().entry.unwrap())
    }

    fn entries(&self) -> Vec<v1::Entry> {
        let request = v1::ListEntriesRequest::default();
        let response = RUNTIME.block_on(self.client.entries().list_entries(request));
        response.unwrap().into_inner().entries
    }

    /// Waits until the entry is in this state, and fails if its check ends otherwise.
    #[track_caller]
    fn expect(&self, id: u64, state: &str) -> v1::Entry {
        let has_come = |entry: &v1::Entry| {
            entry.state == state || !matches!(&*entry.state, "waiting" | "checking")
        };
        let entry = wait_for(state, || self.entry(id).ok().filter(has_come));
        assert_eq!(entry.state, state, "{entry:#?}");
        entry
    }
}
