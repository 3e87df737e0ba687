//! The form with which an entrant uploads a brain.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::Multipart;
use axum::extract::multipart::Field;
use parking_lot::Mutex;

use matchfarm_client::error::is_bad_input;
use matchfarm_client::submission::LocalFiles;
use matchfarm_client::upload::submit_entry_to;
use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::brains::protocols;
use matchfarm_core::coursework::Coursework;
use matchfarm_core::input::suggest;
use matchfarm_core::input::units::size_text;
use matchfarm_core::rules::game::Game;
use matchfarm_core::rules::games;
use matchfarm_proto::{Client, v1};
use maud::{Markup, html};
use serde::Deserialize;
use strum::VariantNames;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::open;
use crate::error::{PageError, PageResult};
use crate::http::input::{self, unreadable};
use crate::http::upload::{UnpackLimits, Upload};
use crate::links::with_query;
use crate::reads::Reads;
use crate::rules;
use crate::visitor::SignedIn;
use crate::widgets::game_titles::title_among;

/// An entrant may send several uploads at once, so that one dead connection does not lock them out.
const UPLOADS_AT_ONCE: usize = 3;
const FIELDS: [&str; 5] = ["tournament", "game", "other_game", "protocol", "files"];

/// Limits each entrant's concurrent uploads, and so the temporary files that they take.
#[derive(Clone, Default)]
pub(crate) struct UploadLimiter(Arc<Mutex<HashMap<String, Arc<Semaphore>>>>);

impl UploadLimiter {
    pub(crate) fn take(&self, entrant: &str) -> PageResult<OwnedSemaphorePermit> {
        let mut by_entrant = self.0.lock();
        let own = by_entrant.entry(entrant.to_owned());
        let own = own.or_insert_with(|| Semaphore::new(UPLOADS_AT_ONCE).into());
        own.clone().try_acquire_owned().map_err(|_| {
            let message = "your earlier uploads are still arriving; wait for them to end";
            PageError::too_many(message)
        })
    }
}

/// The form's fields other than its files. A link's query string may fill them in too. An empty
/// field has not been chosen.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct UploadForm {
    /// An open tournament's number or name. `0` chooses a bare game.
    pub tournament: Option<String>,
    pub game: String,
    /// A game spec that the entrant typed. It overrides `game`.
    pub other_game: String,
    pub protocol: String,
}

impl UploadForm {
    pub(crate) fn open_tournament(&self) -> Option<&str> {
        self.tournament
            .as_deref()
            .filter(|it| !["", "0"].contains(it))
    }

    /// Parses the game and the protocol. Each is `None` if it has not been chosen.
    pub(crate) async fn read(
        &self,
        client: &Client,
    ) -> PageResult<(Option<Arc<dyn Game>>, Option<ProtocolKind>)> {
        let specs = [&self.other_game, &self.game];
        let game = match specs.into_iter().find(|it| !it.is_empty()) {
            Some(spec) => Some(rules::parse(client, spec).await?),
            None => None,
        };
        let word = &self.protocol;
        let protocol = (!word.is_empty()).then(|| word.parse()).transpose();
        let protocol = protocol.map_err(|_| {
            let hint = suggest::hint(word, ProtocolKind::VARIANTS);
            PageError::bad_request(format!("{word:?} is no protocol; {hint}"))
        })?;
        Ok((game, protocol))
    }

    async fn receive(&mut self, field: Field<'_>, upload: &mut Upload) -> PageResult<()> {
        match &*field.name().unwrap_or_default().to_lowercase() {
            "tournament" => self.tournament = Some(input::text(field).await?),
            "game" => self.game = input::text(field).await?,
            "other_game" => self.other_game = input::text(field).await?,
            "protocol" => self.protocol = input::text(field).await?,
            "files" => upload.receive(field).await?,
            other => {
                let hint = suggest::hint(other, &FIELDS);
                let message = format!("the form has no {other:.40}; {hint}");
                return Err(PageError::bad_request(message));
            }
        }
        Ok(())
    }

    /// Reads the posted form and stores it as an entry. An upload that contains no brain is stored
    /// too, as a failed entry, so that the organiser can see the attempt.
    pub(crate) async fn submit(
        &mut self,
        entrant: &SignedIn,
        reads: &Reads,
        mut fields: Multipart,
    ) -> PageResult<v1::Entry> {
        let mut upload = Upload::new(UnpackLimits::ENTRANT)?;
        // Reading goes on after a mistake, so that the form can be shown again with all its values.
        let mut outcome = Ok(());
        loop {
            match fields.next_field().await {
                Ok(Some(field)) => outcome = outcome.and(self.receive(field, &mut upload).await),
                Ok(None) => break outcome?,
                Err(error) => return Err(outcome.err().unwrap_or_else(|| unreadable(error))),
            }
        }
        let (mut game, mut protocol) = self.read(&entrant.client).await?;
        // The coordinator warns if this is not the tournament's.
        let asked = game.as_ref().map(|game| game.spec()).unwrap_or_default();
        let (mut tournament, mut course) = (String::new(), Coursework::default());
        if let Some(text) = self.open_tournament() {
            let all = open::list(&entrant.client).await?;
            let chosen = open::find(&all, text)?;
            game = Some(rules::parse(&entrant.client, &chosen.game).await?);
            protocol = protocol.or(chosen.protocol().parse().ok());
            tournament = chosen.id.to_string();
            if chosen.module.is_some() || !chosen.packages.is_empty() {
                course = reads.coursework(chosen.id).await?;
            }
        }
        let game = game.ok_or_else(|| PageError::bad_request("choose a game"))?;
        if upload.is_empty() {
            return Err(PageError::bad_request("choose the files of your brain"));
        }
        let (label, originals) = (upload.label(), upload.originals().await?);
        let (brain, files) = match upload.into_brain(game.clone(), protocol, course).await {
            Err(error) if error.chain().any(is_bad_input) => {
                let broken = Brain {
                    protocol: protocol.unwrap_or(protocols::usual(&*game)),
                    ..Brain::new(&entrant.name, Source::Broken(error.to_string()))
                };
                (broken, LocalFiles::default())
            }
            packed => packed?,
        };
        Ok(submit_entry_to(
            &entrant.client,
            &tournament,
            &asked,
            &label,
            (&brain, &files),
            &originals,
        )
        .await?)
    }

    /// Fills in the fields that have not been chosen from the entrant's last upload.
    pub(crate) fn default_to(&mut self, last: &v1::Entry) {
        if self.game.is_empty() {
            self.game.clone_from(&last.game);
        }
        let usual = games::parse(&last.game).map(|game| protocols::usual(&*game).to_string());
        let is_unusual = usual.is_ok_and(|usual| usual != last.protocol);
        if self.protocol.is_empty() && self.game == last.game && is_unusual {
            self.protocol.clone_from(&last.protocol);
        }
    }

    /// Renders the form. `played` has the specs of this farm's recent games, the likeliest first.
    pub(crate) fn render(
        &self,
        tournament: Option<&v1::OpenTournament>,
        played: &[&str],
    ) -> Markup {
        let most = size_text(UnpackLimits::ENTRANT.bytes);
        let action = with_query("/entry", [("tournament", tournament.map(|it| it.id))]);
        html! {
            form.card method="post" action=(action) enctype="multipart/form-data" {
                h2 { "Upload a brain" @if let Some(it) = tournament { " to " bdi { (it.name) } } }
                label.field {
                    "Files"
                    input type="file" name="files" multiple required aria-describedby="entry-hint"
                        data-most-bytes=(UnpackLimits::ENTRANT.bytes) data-most=(most);
                }
                p #entry-hint .muted {
                    "Source files, a program, or a .zip or .tar.gz, up to " (most) "."
                    @if tournament.is_none_or(|it| it.module.is_none()) {
                        " Add a " code { "brain.toml" } " if it needs its own build or command."
                    }
                }
                @if tournament.is_none() { (self.game_fields(played)) }
                button.button.primary disabled[tournament.is_some_and(open::is_stopped)] { "Upload and check" }
            }
        }
    }

    fn game_fields(&self, played: &[&str]) -> Markup {
        let chosen = games::parse(&self.game).map_or_else(|_| self.game.clone(), |it| it.spec());
        let plain = games::REGISTRY.iter().map(|entry| entry.name);
        let plain = plain.filter(|name| games::parse(name).is_ok());
        let mut specs = Vec::new();
        let likely = [&*chosen].into_iter().chain(played.iter().copied());
        for spec in likely.chain(plain) {
            if !spec.is_empty() && !specs.contains(&spec) {
                specs.push(spec);
            }
        }
        html! {
            label.field {
                "Game"
                select name="game" { @for &spec in &specs {
                    @let title = title_among(spec, specs.iter().copied());
                    option value=[(title != spec).then_some(spec)] { (title) }
                } }
            }
            label.field {
                "Protocol"
                select name="protocol" {
                    option value="" { "the game's usual one" }
                    @for name in ProtocolKind::VARIANTS {
                        option selected[self.protocol.eq_ignore_ascii_case(name)] { (name) }
                    }
                }
            }
            details open[!self.other_game.is_empty()] {
                summary { "Another size or rule" }
                label.field {
                    "The game with its options"
                    input name="other_game" value=(self.other_game) placeholder="gomoku:size=20"
                        autocapitalize="none" spellcheck="false";
                }
            }
        }
    }
}
