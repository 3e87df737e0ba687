//! Tests that run the `matchfarm` binary as its users do. They are one target, to link only once.

mod harness;
mod rules;
