//! How people hand in brains: as files, as a class's folder, or as uploads to the dashboard.

mod assignments;
mod class;
mod entrants;
pub mod files;
mod grades;
