//! Brains that play from an entrant's own machine, through `matchfarm connect`.

mod entering;
mod mishaps;

use serde_json::Value;

use crate::harness::{Lab, Process, items, wait_for, wait_until};

/// Clocks that no loaded machine runs out.
const PATIENT: &str = "--time 170s/move --startup 170s";
/// Shell text for a brain that holds its move for as long as the file `hold` exists.
pub(super) const HOLDS: &str = "while [ -e hold ]; do touch holding; sleep 0.02; done";

/// An entrant's machine, which has no data folder and none of the farm's files.
struct Laptop {
    lab: Lab,
    url: String,
}

impl Laptop {
    /// It has the brain `./bot`.
    fn new(farm: &Lab, name: &str) -> Self {
        let url = farm.ok(["token", "create", "--role", "entrant", "--name", name]);
        let lab = Lab::new();
        lab.shell_brain("bot", HOLDS);
        let url = url.trim().to_owned();
        Self { lab, url }
    }

    fn spawn(&self, arguments: &str) -> Process {
        self.lab.spawn(format!("connect {} {arguments}", self.url))
    }

    /// Connects `./bot`, and waits until it has passed its check.
    fn connect(&self, flags: &str) -> Process {
        let mut process = self.spawn(&format!("{flags} -- ./bot"));
        process.wait_for_stderr("Waiting for games");
        process
    }

    fn hold(&self) {
        self.lab.write("hold", "");
    }

    fn wait_until_holding(&self) {
        wait_until("the brain is on move", || self.lab.path("holding").exists());
    }

    fn release(&self) {
        for file in ["hold", "holding"] {
            std::fs::remove_file(self.lab.path(file)).unwrap();
        }
    }
}

/// Starts a tournament of the entrants and `builtin:random`.
fn start_cup(farm: &Lab, flags: &str) {
    let file =
        "game = 'tictactoe'\nseed = 1\n[[brain]]\nentrants = true\n[[brain]]\nbuiltin = 'random'";
    farm.write("cup.toml", file);
    farm.ok(format!("run cup.toml --detach {flags}"));
}

/// Waits until the newest tournament has a row for this brain that meets `condition`.
fn wait_for_row(farm: &Lab, brain: &str, condition: impl Fn(&Value) -> bool) -> Value {
    wait_for(&format!("the row of {brain} is as expected"), || {
        let document = farm.json("standings");
        let mut rows = items(&document["standings"]).iter();
        rows.find(|row| row["brain"] == brain && condition(row))
            .cloned()
    })
}

fn is_unconfined(row: &Value) -> bool {
    items(&row["marks"]).contains(&"unconfined".into())
}

fn games_of(row: &Value) -> u64 {
    let counts = ["wins", "draws", "losses"].map(|key| row[key].as_u64().unwrap());
    counts.iter().sum()
}

fn wait_for_lines(process: &Process, start: &str, count: usize) {
    wait_until(&format!("{count} lines begin with {start:?}"), || {
        let stdout = process.stdout();
        stdout.lines().filter(|it| it.starts_with(start)).count() >= count
    });
}
