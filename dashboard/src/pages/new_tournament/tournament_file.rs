//! Turns the form's values into the settings and files that a tournament file would give.

use std::sync::Arc;

use anyhow::Result;
use matchfarm_client::tournament_file::form::{Form, FormBook, FormBrain, FormField, FormRules};
use matchfarm_core::input::units::moment_text;

use super::fields::{self, ATTACHMENTS, Attachment, BrainKind};
use super::mistake::Mistake;
use super::pending_uploads::PendingUploads;
use super::referee_games;
use super::values::FormValues;
use crate::http::upload::Upload;
use crate::pages::entries::open::read_deadline;

const EXPIRED: &str = "the dashboard no longer holds this file; choose it again";

impl FormValues {
    pub(crate) fn prepare(&self, pending: &PendingUploads) -> PreparedForm {
        let (texts, mut held, mut missing) = (&self.texts, Vec::new(), Vec::new());
        let mut fetch = |ticket: &str, label: &str, cause: &str| {
            let upload = pending.fetch(ticket);
            let file = upload.as_ref().and_then(|it| it.files().first().cloned());
            missing.extend(file.is_none().then(|| Mistake::of_field(label, cause)));
            held.extend(upload);
            file
        };
        let mut settings = Vec::new();
        let (mut attached, mut mistakes) = (Vec::new(), Vec::new());
        for (key, label) in [
            ("game", "Game"),
            ("format", "Format"),
            ("openings", "Openings"),
        ] {
            let is_chosen = |it: &&Attachment| it.field == key && it.choice == texts.get(key);
            let attachment = ATTACHMENTS.into_iter().find(is_chosen);
            attached.extend(attachment);
            // A referee's seats and options go with its file. Any other file replaces the setting.
            let spec = referee_games::spec(texts).filter(|_| key == "game");
            match spec.or_else(|| attachment.is_none().then(|| texts.spec(key))) {
                Some(Ok(text)) => settings.push(FormField { key, label, text }),
                Some(Err(cause)) => mistakes.push(Mistake::of_field(label, &cause)),
                None => {}
            }
        }
        for fields in [&[fields::NAME], fields::PLAY, fields::ADVANCED] {
            settings.extend(texts.settings("", fields));
        }
        // A file has no key for the zone, so it goes into the deadline.
        settings.retain_mut(|setting| match setting.key {
            "deadline" if !setting.text.eq_ignore_ascii_case("none") => {
                let read = read_deadline(&setting.text, texts.get("time_zone"));
                let read =
                    read.map_err(|cause| mistakes.push(Mistake::of_field(setting.label, &cause)));
                read.map(|it| setting.text = moment_text(it)).is_ok()
            }
            key => key != "time_zone",
        });
        let [rules, referee, jar, book] = ATTACHMENTS.map(|attachment| {
            attached.iter().find(|it| it.name == attachment.name)?;
            let [file, ticket] = texts.held(attachment);
            let cause = match file {
                "" => "choose a file",
                _ => EXPIRED,
            };
            fetch(ticket, attachment.label, cause)
        });
        // Without its file, a referee's spec would only add a second mistake.
        if attached.iter().any(|it| it.field == "game") && referee.is_none() && jar.is_none() {
            settings.retain(|setting| setting.key != "game");
        }
        let read = |prefix, field| texts.settings(prefix, std::slice::from_ref(field)).pop();
        let rules = rules.map(|upload| FormRules {
            upload,
            variant: read("game.zrf.", &fields::RULES[0]).map(|typed| typed.text),
        });
        let referee = referee.or(jar).map(|upload| FormRules {
            upload,
            variant: None,
        });
        let book = book.map(|upload| FormBook {
            upload,
            reading: fields::BOOK.each_ref().map(|it| read("openings.book.", it)),
        });
        let mut brains = Vec::new();
        for row in &self.rows {
            let typed = row.texts.settings("", row.kind.fields()).into_iter();
            let mut settings: Vec<_> = typed.map(|typed| (typed.key, typed.text)).collect();
            settings.extend((row.kind == BrainKind::Entrants).then(|| ("entrants", "true".into())));
            let label = row.label().to_owned();
            let has_harness = row.kind == BrainKind::Entrants && !row.texts.get("file").is_empty();
            let upload = (row.kind == BrainKind::Upload || has_harness)
                .then(|| fetch(row.texts.get("ticket"), &label, EXPIRED));
            brains.push(FormBrain {
                label,
                settings,
                upload: upload.flatten(),
            });
        }
        mistakes.extend(missing);
        PreparedForm {
            form: Form {
                rules: rules.or(referee),
                settings,
                book,
                brains,
            },
            mistakes,
            held,
        }
    }
}

/// The form in the shape that the client crate reads.
pub(crate) struct PreparedForm {
    form: Form,
    /// The mistakes found so far, such as an upload that has expired.
    pub mistakes: Vec<Mistake>,
    /// Keeps the form's files on disk while it is read.
    held: Vec<Arc<Upload>>,
}

impl PreparedForm {
    /// Runs `reader` on a blocking thread, because it unpacks and hashes files.
    pub(crate) async fn read<T: Send + 'static>(
        self,
        reader: impl FnOnce(&Form) -> T + Send + 'static,
    ) -> Result<T> {
        let reading = move || {
            let outcome = reader(&self.form);
            drop(self.held);
            outcome
        };
        Ok(tokio::task::spawn_blocking(reading).await?)
    }
}
