//! Packs a single brain, for commands such as `check`, `play` and `replace`.

use anyhow::Result;
use matchfarm_core::brains::brain::{Brain, ProtocolKind};
use matchfarm_core::coursework::Coursework;
use matchfarm_core::referee::Conditions;
use matchfarm_core::rules::game::Game;

use super::{BrainCollector, RunsOn};
use crate::settings::{Place, Setting};
use crate::submission::describe::Description;
use crate::submission::diagnostics::Diagnostics;
use crate::submission::discover::operand::{current_folder, describe_brain, typed_brain};
use crate::submission::files::LocalFiles;

/// Packs the one brain that a `BRAIN` names, with the values of `--option`. A folder is one
/// submission here, and never a class.
pub fn one_brain(
    runs_on: RunsOn,
    text: &str,
    game: &dyn Game,
    protocol: Option<ProtocolKind>,
    options: &[String],
) -> Result<(Brain, LocalFiles)> {
    let defaults = Description {
        protocol,
        ..Description::default()
    };
    one_brain_with(
        runs_on,
        text,
        game,
        defaults,
        options,
        &Coursework::default(),
    )
}

pub(crate) fn one_brain_with(
    runs_on: RunsOn,
    text: &str,
    game: &dyn Game,
    mut defaults: Description,
    options: &[String],
    course: &Coursework,
) -> Result<(Brain, LocalFiles)> {
    let folder = current_folder()?;
    let typed = typed_brain(text, &folder);
    for option in options {
        let place = Place::new("--option", &folder);
        defaults.set(&Setting::untyped("options", option, place))?;
    }
    let mut description = describe_brain(&typed, &defaults)?;
    description.folder = description.folder.or(description.directory.take());
    if description.harness.is_some() && description.builtin.is_none() {
        description = Description {
            folder: Some(typed.clone()),
            ..defaults
        };
    }
    only_brain(runs_on, game, &typed, |collector| {
        collector.course = course.clone();
        collector.add(&description, &typed.place)
    })
}

/// Runs `add` on an empty collector, and returns the one brain that it must add. Notes and warnings
/// are printed.
pub(crate) fn only_brain(
    runs_on: RunsOn,
    game: &dyn Game,
    typed: &Setting,
    add: impl FnOnce(&mut BrainCollector) -> Result<()>,
) -> Result<(Brain, LocalFiles)> {
    let conditions = Conditions::new(game.spec());
    Diagnostics::printed(|diagnostics| {
        let mut collector = BrainCollector::new(game, &conditions, false, runs_on, diagnostics);
        add(&mut collector)?;
        let count = collector.count();
        if count != 1 {
            return Err(typed.error(format!("this names {count} brains, where one is needed")));
        }
        let (mut brains, mut files) = collector.finish()?;
        files.warnings = diagnostics.warnings();
        Ok((brains.remove(0), files))
    })
}
