//! Works out from the files themselves what the user has not said about a submission.

pub(crate) mod build_files;
pub(crate) mod choose_program;
pub(crate) mod class;
pub(crate) mod module;
pub(crate) mod neighbours;
pub(crate) mod operand;
pub(crate) mod source_text;
