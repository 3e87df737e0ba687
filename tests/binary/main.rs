//! Tests that run the `matchfarm` binary as its users do. They are one target, to link only once.

mod archive;
mod books;
mod check;
mod corrections;
mod engines;
mod farm;
mod harness;
mod play;
mod real_farm;
mod results;
mod rules;
mod running;
mod statistics;
mod tokens;
mod examples;
mod submitting;
mod refereeing;
mod serving;
mod starters;
mod brains;
