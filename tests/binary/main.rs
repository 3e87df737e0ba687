//! Tests that run the `matchfarm` binary as its users do. They are one target, to link only once.

mod architecture;
mod brains;
mod command_line;
mod commands;
mod commits;
mod dashboard;
mod deploy;
mod farm;
mod harness;
mod manual;
mod operating;
mod promises;
mod pseudonyms;
mod referees;
mod submissions;
mod tournaments;
