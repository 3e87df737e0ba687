//! Tests that run the `matchfarm` binary as its users do. They are one target, to link only once.

mod archive;
mod books;
mod corrections;
mod harness;
mod rules;
mod real_farm;
mod results;
mod running;
mod statistics;
mod tokens;
mod check;
mod engines;
mod play;
mod examples;
mod submitting;
mod refereeing;
mod serving;
mod starters;
mod brains;
