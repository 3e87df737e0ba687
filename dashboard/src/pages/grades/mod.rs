//! A tournament's grades and feedback. They have real names, so only admins get them.

pub(crate) mod downloads;
pub(crate) mod feedback;
pub(crate) mod sheet;
mod student_page;
pub(crate) mod table;
