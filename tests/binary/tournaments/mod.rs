//! Tournaments from start to end: running, changing and refereeing them.

mod amending;
mod books;
mod corrections;
mod engine_openings;
mod from_start;
mod leagues;
mod making_books;
mod matches;
mod queue;
mod real_engines;
mod refereeing;
pub mod rules_files;
mod running;
mod searches;
mod tuning;
