//! What matchfarm's command line and dashboard share as clients of a coordinator. It reads the
//! user's files, uploads them, and lays out the results.
//!
//! | Part | Job |
//! | --- | --- |
//! | [`tournament_file`] | Reads a tournament from a file, flags or a form, and checks it. |
//! | [`submission`] | Turns commands, folders, archives and whole classes into brains. |
//! | `settings` | Reads one setting, and remembers where it was written. |
//! | [`rules_file`] | Reads Zillions rules files. |
//! | `referee` | Packs a referee program, and learns its seats. |
//! | `record_files` | Finds game records and books in folders and archives, and packs exports. |
//! | [`upload`], `download` | Send files to the coordinator, and fetch them back. |
//! | `definition` | Describes a stored tournament, and writes a file that plays it again. |
//! | `engines_json` | Reads Cute Chess's list of engines. |
//! | [`report`] | Turns the coordinator's answers into text, rows and JSON. |
//! | [`output`] | Prints rows as a table, CSV or JSON, and prints warnings. |
//! | [`error`] | Tells the user's mistakes from other failures. |
//! | `os` | Makes the calls that differ between operating systems. |

#![warn(unreachable_pub)]

mod compat;
#[doc(hidden)]
pub mod deadline;
#[doc(hidden)]
pub mod definition;
#[doc(hidden)]
pub mod download;
#[doc(hidden)]
pub mod engines_json;
#[doc(hidden)]
pub mod entry_files;
pub mod error;
mod os;
pub mod output;
#[doc(hidden)]
pub mod real_names;
#[doc(hidden)]
pub mod record_files;
#[doc(hidden)]
pub mod referee;
pub mod report;
pub mod rules_file;
mod settings;
pub mod submission;
pub mod tournament_file;
pub mod upload;
#[doc(hidden)]
pub mod verification;
