//! Giving a Gomocup brain the folder of `INFO folder`.

use std::sync::Arc;

use matchfarm_core::brains::brain::{Brain, ProtocolKind};
use matchfarm_core::input::units::size_text;
use matchfarm_core::referee::player::Failure;

use super::LocalPlayer;
use crate::program::connection::Connection;
use crate::program::files::LastingFolder;

const KEY: &str = "folder";

impl LocalPlayer {
    /// `limit` is the size of its lasting folder, if the tournament allows one.
    pub(in crate::play) fn with_lasting_folder(mut self, limit: Option<u64>) -> Self {
        let is_set = |(name, _): &(String, String)| name.eq_ignore_ascii_case(KEY);
        let takes_one = self.brain.protocol == ProtocolKind::Gomocup;
        self.lasting_limit = limit.filter(|_| takes_one && !self.brain.options.iter().any(is_set));
        self
    }

    /// Makes the folder for a program that has just started, and adds the option that names it.
    pub(super) fn give_lasting_folder(
        &self,
        connection: &mut Connection,
        brain: &mut Arc<Brain>,
        is_windows: bool,
    ) -> Result<(), Failure> {
        let scratch = (connection.process.as_mut()).and_then(|it| it.scratch.as_mut());
        let (Some(limit), Some(scratch)) = (self.lasting_limit, scratch) else {
            return Ok(());
        };
        let (cache, owner) = (&self.host.launcher.cache, (&*self.tournament, &*brain.name));
        let folder = LastingFolder::open(cache, scratch, owner, limit, &self.abort)?;
        let path = folder.path.to_string_lossy();
        let path = match is_windows {
            true => format!("Z:{}", path.replace('/', "\\")),
            // A source for Windows appends `\name`, which without the slash would lie outside it.
            false => format!("{path}/"),
        };
        scratch.lasting = Some(folder);
        Arc::make_mut(brain).options.push((KEY.to_owned(), path));
        Ok(())
    }

    /// A warning if its folder has outgrown the limit.
    pub(in crate::play) fn lasting_notice(&mut self) -> Option<String> {
        let limit = self.lasting_limit?;
        let folder = self.process()?.scratch.as_ref()?.lasting.as_ref()?;
        folder.is_too_large().then(|| {
            let limit = size_text(limit);
            format!("its lasting folder holds more than {limit}, so its changes there are not kept")
        })
    }
}
