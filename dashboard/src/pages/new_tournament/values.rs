//! Reads the values of a posted form.

use std::collections::BTreeMap;

use axum::extract::Multipart;

use matchfarm_client::tournament_file::form::FormField;
use matchfarm_core::input::spec;
use matchfarm_core::rules::games;

use super::fields::{self, ATTACHMENTS, Attachment, BrainKind, Control, Field};
use super::mistake::Mistake;
use super::pending_uploads::PendingUploads;
use crate::error::{PageError, PageResult};
use crate::http::input::{self, tidy, unreadable};
use crate::http::upload::{UnpackLimits, Upload};

/// The file input of the entrants' row. The row's `file` and `ticket` remember its upload.
pub(crate) const HARNESS: &str = "harness";

/// The text of each field, by the field's name.
#[derive(Default, Clone)]
pub(crate) struct FieldTexts {
    by_name: BTreeMap<String, String>,
    /// A warning for each text that was replaced by a second field of the same name.
    pub lost: Vec<String>,
}

impl FieldTexts {
    /// `None` for a field that was never sent.
    pub(crate) fn sent(&self, name: &str) -> Option<&str> {
        self.by_name.get(name).map(String::as_str)
    }

    pub(crate) fn get(&self, name: &str) -> &str {
        self.sent(name).unwrap_or_default()
    }

    /// The file name and the upload ticket of an attachment. Both are empty if it has no file.
    pub(crate) fn held(&self, attachment: &Attachment) -> [&str; 2] {
        ["file", "ticket"].map(|part| self.get(&format!("{}.{part}", attachment.name)))
    }

    /// The names and texts of the fields that are not empty.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&str, &str)> {
        let given = self.by_name.iter().filter(|(_, text)| !text.is_empty());
        given.map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// Stores a field of the request, and notes a warning if it overwrites a different value.
    fn receive(&mut self, name: &str, text: String) {
        if let Some(lost) = self.sent(name).filter(|it| !it.is_empty() && *it != text) {
            let warning = format!("{lost:?} is lost, since {name} is given again as {text:?}");
            self.lost.push(warning);
        }
        self.set(name, text);
    }

    fn set(&mut self, name: &str, text: impl Into<String>) {
        self.by_name.insert(name.to_owned(), text.into());
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.by_name.remove(name).filter(|text| !text.is_empty())
    }

    /// Makes a setting of each field that is not empty. A text area gives one setting for each
    /// line.
    pub(crate) fn settings(&self, prefix: &str, fields: &[Field]) -> Vec<FormField> {
        let mut settings = Vec::new();
        for field in fields {
            let Field { key, label, .. } = field;
            let text = self.get(&format!("{prefix}{key}"));
            let texts = match field.control {
                Control::Lines => text.lines().map(tidy).collect(),
                _ => vec![text],
            };
            let given = texts.into_iter().filter(|text| !text.is_empty());
            settings.extend(given.map(|text| FormField {
                key,
                label,
                text: text.to_owned(),
            }));
        }
        settings
    }

    /// Builds a spec, such as `swiss:rounds=5`, from the choice in the field `key` and the options
    /// in the fields `KEY.CHOICE.OPTION`.
    pub(crate) fn spec(&self, key: &str) -> Result<String, String> {
        let choice = self.get(key);
        let prefix = format!("{key}.{choice}.");
        let mut options = Vec::new();
        for (name, text) in &self.by_name {
            let Some(option) = name.strip_prefix(&prefix) else {
                continue;
            };
            // In a spec, a comma would begin another option.
            if text.contains(',') {
                return Err(format!(
                    "{option} takes one value, not {text:?}; write a number as in 0.5 or 1000"
                ));
            }
            options.push((option, (!text.is_empty()).then(|| text.clone())));
        }
        Ok(spec::spell(choice, &options))
    }
}

/// One row of the list of brains.
pub(crate) struct Row {
    pub kind: BrainKind,
    pub texts: FieldTexts,
}

impl Row {
    /// What identifies the row to the organiser: its file name, address or built-in spec.
    pub(crate) fn label(&self) -> &str {
        match self.kind {
            BrainKind::Upload => self.texts.get("file"),
            BrainKind::Address => self.texts.get("address"),
            BrainKind::Builtin => self.texts.get("builtin"),
            BrainKind::Entrants => "All entrants",
        }
    }
}

/// What the button that was pressed asks for, in the field `do`.
#[derive(PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Action {
    /// Show the form again, with the changes applied.
    Update,
    /// Check every brain again.
    Check,
    Start,
}

/// Everything that one post of the form contains.
pub(crate) struct FormValues {
    pub texts: FieldTexts,
    pub rows: Vec<Row>,
    /// The reasons why any uploaded files were refused.
    pub refusals: Vec<Mistake>,
}

impl Default for FormValues {
    fn default() -> Self {
        let mut texts = FieldTexts::default();
        texts.set("game", games::REGISTRY[0].name);
        texts.set("format", fields::FORMATS[0].name);
        texts.set("openings", fields::OPENINGS[0].0);
        Self {
            texts,
            rows: Vec::new(),
            refusals: Vec::new(),
        }
    }
}

/// Splits a list of addresses at commas and semicolons. Spaces separate addresses only if every
/// word is a whole `HOST:PORT`, because people also type `host : 8001`.
fn addresses_in(text: &str) -> impl Iterator<Item = &str> {
    let is_whole = |word: &str| {
        word.rsplit_once(':')
            .is_some_and(|(host, ports)| !host.is_empty() && !ports.is_empty())
    };
    let parts = text.split([',', ';']).map(tidy);
    let parts = parts.filter(|part| !part.is_empty());
    parts.flat_map(move |part| match part.split_whitespace().all(is_whole) {
        true => part.split_whitespace().collect(),
        false => vec![part],
    })
}

impl FormValues {
    /// Reads a posted form, and adds or removes the brains that the pressed button asks for.
    pub(crate) async fn receive(
        mut multipart: Multipart,
        pending: &PendingUploads,
    ) -> PageResult<Self> {
        let mut values = Self::default();
        let mut listed = BTreeMap::<usize, FieldTexts>::new();
        let (mut sent, mut files) = (FieldTexts::default(), Vec::new());
        while let Some(field) = multipart.next_field().await.map_err(unreadable)? {
            let name = field.name().unwrap_or_default().to_owned();
            if input::file_name(&field).is_some() {
                let mut upload = Upload::new(UnpackLimits::ORGANISER)?;
                match upload.receive(field).await {
                    Err(error) => values.refusals.push(Mistake::from(&error)),
                    Ok(()) if upload.is_empty() => {}
                    Ok(()) => files.push((name, upload.label(), pending.keep(upload))),
                }
                continue;
            }
            let text = input::text(field).await?;
            let rest = name.strip_prefix("brain.");
            let of_row = rest.and_then(|rest| rest.split_once('.'));
            match of_row.and_then(|(number, key)| Some((number.parse().ok()?, key))) {
                Some((number, key)) => listed.entry(number).or_default().receive(key, text),
                None => sent.receive(&name, text),
            }
        }
        values.texts.by_name.extend(sent.by_name);
        values.texts.lost = sent.lost;
        let unwanted = values.texts.take("remove").and_then(|it| it.parse().ok());
        if let Some(removed) = unwanted.and_then(|number| listed.remove(&number)) {
            pending.discard(removed.get("ticket"));
        }
        for (number, texts) in &mut listed {
            let name = format!("brain.{number}.{HARNESS}");
            for (_, file, ticket) in files.extract_if(.., |it| it.0 == name) {
                pending.discard(texts.get("ticket"));
                texts.set("file", file);
                texts.set("ticket", ticket);
            }
        }
        // What is left of these came with a row that has just been removed.
        files.retain(|(name, ..)| !name.ends_with(&format!(".{HARNESS}")));
        for texts in listed.into_values() {
            let no_kind = |_| PageError::bad_request("a brain has no kind");
            let kind = texts.get("kind").parse().map_err(no_kind)?;
            values.rows.push(Row { kind, texts });
        }
        let mut uploads = Vec::new();
        for (name, file, ticket) in files {
            let Some(attachment) = ATTACHMENTS.iter().find(|it| it.name == name) else {
                uploads.push((file, ticket));
                continue;
            };
            let [_, replaced] = values.texts.held(attachment);
            pending.discard(replaced);
            values.texts.set(&format!("{name}.file"), file);
            values.texts.set(&format!("{name}.ticket"), ticket);
            values.texts.set(attachment.field, attachment.choice);
        }
        values.add_rows(uploads);
        Ok(values)
    }

    fn add_rows(&mut self, uploads: Vec<(String, String)>) {
        let wants_entrants = self.texts.take("add.entrants").is_some() && !self.has_entrants();
        let mut add = |kind, settings: &[(&str, &str)]| {
            let mut texts = FieldTexts::default();
            settings
                .iter()
                .for_each(|(key, text)| texts.set(key, *text));
            self.rows.push(Row { kind, texts });
        };
        for (file, ticket) in uploads {
            add(BrainKind::Upload, &[("file", &file), ("ticket", &ticket)]);
        }
        let reconnect = self.texts.take("add.once").map_or("", |_| "no");
        let addresses = self.texts.take("add.address").unwrap_or_default();
        for address in addresses_in(&addresses) {
            let settings = [("address", address), ("reconnect", reconnect)];
            add(BrainKind::Address, &settings);
        }
        if let Some(spec) = self.texts.take("add.builtin") {
            add(BrainKind::Builtin, &[("builtin", &spec)]);
        }
        if wants_entrants {
            add(BrainKind::Entrants, &[]);
        }
    }

    pub(crate) fn action(&self) -> Option<Action> {
        self.texts.get("do").parse().ok()
    }

    pub(crate) fn has_entrants(&self) -> bool {
        self.rows.iter().any(|row| row.kind == BrainKind::Entrants)
    }

    /// The tickets of all the form's files in [`PendingUploads`].
    pub(crate) fn tickets(&self) -> impl Iterator<Item = &str> {
        let of_brains = self.rows.iter().map(|row| row.texts.get("ticket"));
        of_brains.chain(ATTACHMENTS.map(|it| self.texts.held(it)[1]))
    }
}
