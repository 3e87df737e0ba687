//! Warns of files that a program mentions but that are not shipped with it.
//!
//! An engine without its configuration or weights often plays anyway, with defaults that nobody
//! meant to test.

use std::collections::HashSet;

use anyhow::Result;

use super::program::Packer;
use crate::submission::describe::Description;
use crate::submission::discover::neighbours::Neighbours;
use crate::submission::files::kinds;
use crate::submission::listed_briefly;

impl Packer<'_, '_> {
    /// Checks each file that was shipped by itself against the other files in its folder.
    pub(crate) fn warn_of_left_behind(&mut self, description: &Description) -> Result<()> {
        let start = description.command.as_ref().map(|it| &*it.place.folder);
        let shipped = self.tree.paths().flat_map(|path| path.split('/'));
        let shipped: HashSet<&str> = shipped.collect();
        for (path, inner) in &self.tree.named {
            let (Some(stored), Some(folder)) = (self.tree.get(inner), path.parent()) else {
                continue;
            };
            let name = kinds::file_name(inner);
            let neighbours = Neighbours::in_folders(&[folder, start.unwrap_or(folder)])?;
            let mut lacking = neighbours.mentioned_by(name, stored, &self.collector.files)?;
            lacking.retain(|it| !shipped.contains(it.trim_end_matches('/')));
            // Beside a harness, the file with the module's name is the students' starter.
            let module = description.module.as_ref().and_then(|it| it.text().ok());
            let module = kinds::plain_name(module.unwrap_or("player"));
            lacking.retain(|it| description.harness.is_none() || kinds::plain_name(it) != module);
            let (mut lacking, mut reason) = (listed_briefly(&Vec::from_iter(lacking)), "mentions");

            // A compressed binary has no readable file names in it, and neither has one that lists
            // its folder. Any engine data beside it is therefore worth a warning.
            let is_binary = kinds::is_binary(&stored.header);
            if lacking.is_empty() && is_binary && start != Some(folder) && self.tree.len() == 1 {
                let mut data = Neighbours::in_folders(&[folder])?.names;
                data.retain(|it| kinds::is_engine_data(it));
                data.sort();
                (lacking, reason) = (listed_briefly(&data), "may need");
            }
            let advice = match description.directory {
                _ if self.collector.packs_referee => {
                    "put them in a folder with it, and give that folder as its file".to_owned()
                }
                _ if description.harness.is_some() => {
                    "put them in a folder with it, and give that folder as the harness".to_owned()
                }
                Some(_) => "name each in the directory's command".to_owned(),
                None => format!(
                    "name each in the command, or ship the whole folder with folder = {:?} in a \
                     [[brain]]",
                    folder.display().to_string()
                ),
            };
            if !lacking.is_empty() {
                self.collector.findings.warn(format!(
                    "is shipped without {lacking}, which {name} {reason}; if it opens them, {advice}"
                ));
            }
        }
        Ok(())
    }
}
