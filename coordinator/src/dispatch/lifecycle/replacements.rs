//! Recording a brain's replacement in the audit trail and in the tournament's origin.

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::extras::BrainExtras;
use matchfarm_proto::v1;

use crate::admission::commits::check_commits;
use crate::dispatch::Dispatcher;
use crate::error::Result;
use crate::store::{Store, TournamentHeader, TournamentId};

/// The audit trail lists the digests of the changed files only if there are at most this many.
const MOST_DIGESTS: usize = 3;

/// Describes `new` for the audit trail. Anyone may read that, so it names no file or address.
pub(crate) fn describe_replacement(old: &Brain, new: &Brain) -> String {
    let digest = match (&new.source, new.digest()) {
        (Source::Builtin(spec), _) => return format!("builtin:{spec}"),
        (Source::Remote(remote), _) if remote.dial_in().is_some() => {
            return "a dialled-in brain".to_owned();
        }
        (Source::Remote(_), _) => return "a brain on a TCP port".to_owned(),
        (Source::Broken(_), _) => return "a submission that cannot run".to_owned(),
        (Source::Program(_), None) => return "a program that the workers have".to_owned(),
        (Source::Program(_), Some(digest)) => digest,
    };
    let digests = new.files().iter().map(|file| &*file.digest);
    let is_new = |&it: &&str| it != digest && old.files().iter().all(|file| file.digest != it);
    let changed: Vec<&str> = digests.filter(is_new).take(MOST_DIGESTS + 1).collect();
    match changed.len() {
        1..=MOST_DIGESTS => format!("the program {digest} (new files {})", changed.join(", ")),
        _ => format!("the program {digest}"),
    }
}

/// The extras of `old`, with the commit and bench of its `new` program, if that has any. Settings
/// that were meant for another protocol go, as its options do.
pub(super) fn inherited_extras(
    header: &TournamentHeader,
    old: &Brain,
    new: &Brain,
    origin: Option<&v1::BrainOrigin>,
) -> BrainExtras {
    let mut own = header.extras.of_brain(&new.name).clone();
    let is_builtin = matches!(new.source, Source::Builtin(_));
    if is_builtin || new.protocol != old.protocol {
        (own.init, own.white_pov) = Default::default();
    }
    own.ponder &= !is_builtin;
    origin.cloned().unwrap_or_default().put_commit_in(&mut own);
    own
}

impl Dispatcher {
    /// Gives the replaced brain `number` its [`inherited_extras`].
    pub(super) fn replace_extras(
        &mut self,
        header: &mut TournamentHeader,
        number: u32,
        new: &Brain,
        origin: Option<&v1::BrainOrigin>,
    ) -> Result<()> {
        let entrants = self.store.entrants(header.id)?.into_iter();
        let mut field = Vec::from_iter(entrants.map(|it| it.brain));
        let old = std::mem::replace(&mut field[number as usize], new.clone());
        let own = inherited_extras(header, &old, new, origin);
        header.extras.set_brain(&new.name, own);
        check_commits(&field, &header.extras)?;
        if let Some(active) = self.tournaments.get_mut(&header.id) {
            active.loaded.header.extras = header.extras.clone();
            active.needs = active.needs.clone().with_extras(&header.extras);
        }
        self.store.save_definition(header)
    }
}

/// Stores where a replacement came from. If that is unknown, only the organiser's harness is kept,
/// since the rest of the old origin describes the old program.
pub(crate) fn replace_origin(
    store: &Store,
    id: TournamentId,
    brain: &str,
    new: Option<v1::BrainOrigin>,
) -> Result<()> {
    let mut origin = store.origin(id)?.unwrap_or_default();
    let old = origin.brains.remove(brain).unwrap_or_default();
    let mut new = new.unwrap_or(v1::BrainOrigin {
        harness_command: old.harness_command,
        harness_files: old.harness_files,
        directory: old.directory,
        directory_command: old.directory_command,
        harness_build: old.harness_build,
        ..v1::BrainOrigin::default()
    });
    new.authors = old.authors;
    // Drop the old program's warnings, unless another brain has the same one.
    let others = || origin.brains.values().flat_map(|it| &it.warnings);
    (origin.warnings).retain(|it| !old.warnings.contains(it) || others().any(|other| other == it));
    origin.warnings.extend(new.warnings.iter().cloned());
    origin.brains.insert(brain.to_owned(), new);
    store.save_origin(id, &origin)
}
