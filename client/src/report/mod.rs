//! Turns the coordinator's answers into text, tables and JSON documents.

pub mod audit;
pub mod cross_table;
pub mod evaluation;
pub mod forfeit;
pub mod games;
#[doc(hidden)]
pub mod grades;
#[doc(hidden)]
pub mod head_to_head;
#[doc(hidden)]
pub mod openbench;
pub mod preview;
pub mod progress;
pub mod ratings;
pub mod standings;
#[doc(hidden)]
pub mod tuning;
pub mod workers;
