//! Adds a brain that is given as a `command`, with the files that the command names.

use anyhow::Result;
use matchfarm_core::brains::brain::Source;

use crate::os;
use crate::settings::Place;
use crate::submission::describe::{Command, Description};
use crate::submission::files::{FileTree, kinds};
use crate::submission::pack::findings::path_text;
use crate::submission::pack::names::BrainName;
use crate::submission::pack::program::{Packer, PathScope};
use crate::submission::pack::{BrainCollector, refusal};

impl BrainCollector<'_> {
    pub(crate) fn add_command(
        &mut self,
        command: &Command,
        description: &Description,
        place: &Place,
    ) -> Result<()> {
        let path = command.place.resolve(&command.program);
        let needs_recipe = kinds::is_compiled(&command.program)
            || [".jar", ".ipynb"]
                .iter()
                .any(|it| kinds::has_suffix(&command.program, it));
        let is_whole =
            kinds::is_archive(&command.program) || needs_recipe && description.build.is_none();
        if is_whole && command.arguments.is_empty() && path.is_file() {
            let description = Description {
                command: None,
                ..description.clone()
            };
            return self.add_whole(&path, description, place);
        }
        let mut packer = Packer {
            collector: self,
            tree: FileTree::default(),
            source_folder: None,
            build: description.build.as_ref().map(|(build, _)| build.clone()),
        };
        if let Some((build, place)) = &description.build {
            let shipped = packer.ship_sources(build, place);
            shipped.map_err(|error| refusal(error, place))?;
        }
        let packed = (packer.ship_classes(command))
            .and_then(|()| packer.command(command, PathScope::Beside, ""))
            .and_then(|words| packer.supply_windows_calls(&words).map(|()| words))
            .and_then(|words| packer.finish(words, description))
            .map_err(|error| refusal(error, &command.place))?;
        if let (Some((_, place)), Source::Program(program)) = (&description.build, &packed.source)
            && program.files.is_empty()
        {
            self.diagnostics.warn(format!(
                "{place}: build will run in an empty folder; add folder = \"…\""
            ));
        }
        let subject = command.place.resolve(command.subject());
        let is_shipped = subject.is_file() && !os::is_system_path(command.subject());
        self.findings.origin.path = path_text(&subject).filter(|_| is_shipped);
        self.findings.origin.folder = path_text(&command.place.folder);
        let name = description.name_or(|| BrainName::of_path(&subject));
        let brain = self.brain(&name, packed, description);
        self.enter(name, brain, place)
    }
}
