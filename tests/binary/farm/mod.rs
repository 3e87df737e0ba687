//! A coordinator and its workers as separate processes, under every failure that a test can cause.

mod access;
mod chaos;
mod damaged_files;
mod dial_in;
mod dishonest_worker;
mod faults;
pub mod listener;
mod live_games;
mod namespaces;
mod real_engines;
mod relay;
mod sharing;
mod tcp_brains;
mod warnings;

use serde_json::Value;

pub use self::faults::hold_a_game_on;
use crate::harness::{Lab, items, wait_for};

/// Waits until `workers --json` lists this worker, and returns its row.
pub fn worker_named(lab: &Lab, name: &str) -> Value {
    let find = || {
        items(&lab.json("workers"))
            .iter()
            .find(|worker| worker["name"] == name)
            .cloned()
    };
    wait_for(&format!("worker {name} is listed"), find)
}

pub fn export(lab: &Lab) -> Vec<Value> {
    lab.run("export --format jsonl").expect_code(0).json_lines()
}

/// The fields of each game that must not depend on which worker played it, or when.
pub fn stable_fields(games: &[Value]) -> Vec<String> {
    let fields = [
        "stage", "first", "second", "start", "moves", "winner", "reason", "seats",
    ];
    games
        .iter()
        .map(|game| fields.map(|field| game[field].to_string()).join(" "))
        .collect()
}

/// Waits for the newest tournament, and checks that it ended with `games` games and no forfeit.
#[track_caller]
pub fn expect_clean_finish(lab: &Lab, games: usize) -> Vec<Value> {
    let document = lab.json("watch");
    assert_eq!(document["state"], "finished");
    assert_eq!(document["games_played"], games);
    let exported = export(lab);
    assert_eq!(exported.len(), games);
    for game in &exported {
        assert_eq!(game["reason"], "rules", "{}", lab.ok("incidents"));
    }
    exported
}
