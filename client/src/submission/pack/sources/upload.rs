//! Packs a brain from files that were uploaded through the dashboard.
//!
//! The sender is not trusted. The files' names are only keys of a [`FileTree`], and no path in them
//! is looked up on this machine.

use std::fs::File;

use anyhow::{Context, Result, bail, ensure};
use matchfarm_core::brains::brain::{Brain, ProtocolKind, Source};
use matchfarm_core::coursework::{Coursework, Harness};
use matchfarm_core::referee::Conditions;
use matchfarm_core::rules::game::Game;

use crate::error::bad_input;
use crate::output::safe_line;
use crate::settings::Place;
use crate::submission::describe::{Description, UploadedFile};
use crate::submission::diagnostics::Diagnostics;
use crate::submission::files::archive::UnpackLimits;
use crate::submission::files::kinds::{self, OWN_SETTINGS};
use crate::submission::files::{FileTree, LocalFiles, SpoolError, repair};
use crate::submission::pack::names::BrainName;
use crate::submission::pack::program::Packed;
use crate::submission::pack::{BrainCollector, RunsOn, refusal};

/// Packs one archive or several loose files as a brain, which is named after the first. `protocol`
/// overrides its `brain.toml`. A problem in the upload is a [`bad_input`] error.
pub fn uploaded_brain(
    uploaded: &[UploadedFile],
    limits: UnpackLimits,
    game: &dyn Game,
    protocol: Option<ProtocolKind>,
) -> Result<(Brain, LocalFiles)> {
    uploaded_work(uploaded, limits, game, protocol, &Coursework::default())
}

/// Like [`uploaded_brain`], for a tournament that may have a harness and packages. The brain has
/// only the entrant's own files, since the coordinator adds the organiser's.
#[doc(hidden)]
pub fn uploaded_work(
    uploaded: &[UploadedFile],
    limits: UnpackLimits,
    game: &dyn Game,
    protocol: Option<ProtocolKind>,
    course: &Coursework,
) -> Result<(Brain, LocalFiles)> {
    let conditions = Conditions::new(game.spec());
    // These are never shown. They are about this machine, and the brain will run elsewhere.
    let mut diagnostics = Diagnostics::default();
    let mut collector =
        BrainCollector::new(game, &conditions, false, RunsOn::Farm, &mut diagnostics);
    collector.course = course.clone();
    let harness = course.for_entrants();
    match collector.pack_upload(uploaded, limits, protocol, harness) {
        Ok(brain) => {
            let is_needed = |digest: &str| brain.files().iter().any(|file| file.digest == digest);
            collector.files.retain(is_needed);
            collector.files.warnings = collector.findings.into_warnings();
            Ok((brain, collector.files))
        }
        Err(error) if error.is::<SpoolError>() => Err(error),
        Err(error) => Err(bad_input(safe_line(&format!("{error:#}")))),
    }
}

impl BrainCollector<'_> {
    /// Adds a file or archive that the organiser uploaded, with the organiser's settings for it.
    pub(crate) fn add_upload(
        &mut self,
        upload: &UploadedFile,
        description: &Description,
        place: &Place,
    ) -> Result<()> {
        let uploaded = std::slice::from_ref(upload);
        let own = (self.pack_upload(
            uploaded,
            UnpackLimits::ORGANISER,
            description.protocol,
            None,
        ))
        .map_err(|error| refusal(error, place))?;
        let name =
            description.name_or(|| BrainName::default(&own.name, [upload.own_name().into()]));
        let packed = Packed {
            source: own.source,
            options: description.plain_options(),
        };
        let brain = Brain {
            protocol: own.protocol,
            line_ending: description.line_ending.or(own.line_ending),
            ..self.brain(&name, packed, description)
        };
        self.enter(name, brain, place)
    }

    fn pack_upload(
        &mut self,
        uploaded: &[UploadedFile],
        limits: UnpackLimits,
        protocol: Option<ProtocolKind>,
        harness: Option<&Harness>,
    ) -> Result<Brain> {
        let first = uploaded.first().context("no file was chosen")?;
        let tree = self.open_upload(uploaded, limits)?;
        let most = limits.files;
        ensure!(tree.len() <= most, "it holds more than {most} files");
        let place = Place::untrusted(OWN_SETTINGS);
        let mut description = Description {
            protocol: harness.map(|it| it.protocol).or(protocol),
            ..Description::default()
        };
        let packed = match harness {
            Some(harness) => Packed {
                source: Source::Program(self.own_work(tree, harness)?),
                options: Vec::new(),
            },
            None => self.pack_tree(tree, None, &place, &mut description)?,
        };
        let name = BrainName::default(kinds::stem(first.own_name()), []);
        let brain = self.brain(&name, packed, &description);
        if let Source::Broken(cause) = brain.source {
            bail!(cause);
        }
        self.admit(&brain).map_err(anyhow::Error::msg)?;
        Ok(brain)
    }

    pub(crate) fn open_upload(
        &mut self,
        uploaded: &[UploadedFile],
        limits: UnpackLimits,
    ) -> Result<FileTree> {
        let mut tree = FileTree::default();
        for file in uploaded {
            let name = file.own_name();
            ensure!(
                !matches!(name, "" | "." | ".."),
                "{name:?} is not a file name"
            );
            ensure!(!tree.has(name), "two files are named {name}");
            let stored = self.files.add(File::open(&file.content)?)?;
            tree.insert(name.to_owned(), stored)?;
        }
        repair::tidy(tree, limits, |_| false, &mut self.files)
    }
}

#[cfg(test)]
mod tests;
