//! A deterministic simulation of a farm. The real dispatcher and real worker ledgers run on a
//! virtual clock. The network drops, repeats and reorders messages, and processes crash and freeze.
//!
//! `MATCHFARM_SEEDS=10000 cargo test --release -p matchfarm-coordinator simulation` is the long
//! run.

mod cases;
mod dial_in_cases;
mod farm;
mod league_cases;
mod level_cases;
mod machine;
mod network;
mod referee_cases;
mod scenario;
mod tuning;
mod world;

use std::panic::catch_unwind;

use strum::VariantArray;
use world::{Mishap, World};

const SEEDS: u64 = 300;

#[test]
fn mishaps_change_no_result() {
    let seeds = std::env::var("MATCHFARM_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let mut mishaps = std::collections::BTreeSet::new();
    for seed in 0..seeds {
        let run = || {
            let (calm, rough) = (World::new(seed, false).run(), World::new(seed, true).run());
            assert_eq!(rough.results, calm.results);
            rough.mishaps
        };
        mishaps.extend(catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed} failed")));
    }
    assert_eq!(
        mishaps.len(),
        Mishap::VARIANTS.len(),
        "only these happened: {mishaps:?}"
    );
}
