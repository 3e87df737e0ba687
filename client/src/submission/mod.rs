//! Turns what users say about brains into brains, with the files that are shipped to workers.
//!
//! Each part uses only the parts above it in this table.
//!
//! | Part | Job |
//! | --- | --- |
//! | `files` | Copies and hashes files, unpacks archives, and holds a brain's working folder. |
//! | `git` | Fetches the files of a commit or a work tree, and the crates that they need. |
//! | `describe` | Reads the settings of a brain: its command, address, options and so on. |
//! | `discover` | Works out what the user left unsaid: whose files are whose, and which is the program. |
//! | `pack` | Builds the command, the build step and the list of files, and names the brain. |

pub(crate) mod describe;
mod diagnostics;
mod discover;
mod files;
mod git;
mod pack;

pub use self::describe::description::UploadedFile;
pub(crate) use self::describe::pinned::{PinnedBrain, STORED_COPIES, read_digest};
pub use self::diagnostics::Diagnostics;
pub(crate) use self::discover::operand::{
    check_quoting, current_folder, describe_brain, typed_brain,
};
pub use self::files::archive::UnpackLimits;
pub(crate) use self::files::local_files::digest_of;
pub use self::files::local_files::{Content, LocalFiles};
pub(crate) use self::pack::BrainCollector;
pub use self::pack::RunsOn;
pub(crate) use self::pack::coursework::requirements::Requirements;
#[doc(hidden)]
pub use self::pack::coursework::{CourseFlags, under_stored_harness};
pub use self::pack::one_brain::one_brain;
pub(crate) use self::pack::referee::{RefereeFiles, RefereeInput, is_codingame_jar};
#[doc(hidden)]
pub use self::pack::replacement::ClassSettings;
pub use self::pack::sources::upload::uploaded_brain;
#[doc(hidden)]
pub use self::pack::sources::upload::uploaded_work;
pub use crate::compat::Description;
pub use crate::compat::{Allowance, Reach, Remarks};
#[doc(hidden)]
pub use crate::settings::without_credentials;

/// The first few of `items`, with a count of the rest.
fn listed_briefly(items: &[impl AsRef<str>]) -> String {
    matchfarm_core::input::list::abridged(items, 8)
}
