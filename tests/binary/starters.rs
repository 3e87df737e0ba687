//! The starter brains of examples/brains.

use std::fs;

use matchfarm_core::games;

use crate::harness::{Lab, find_program, repository_file};
use crate::serving::fair_games;

fn plays_fairly(lab: &Lab, brain: &str, game: &str, flags: &str) {
    lab.ok(format!(
        "run --game {game} --protocol native {flags} {brain} builtin:random"
    ));
    assert_eq!(fair_games(lab).len(), 2, "{game}");
}

#[test]
fn the_c_starter_plays_with_and_without_openings() {
    let lab = Lab::new();
    let source = fs::read_to_string(repository_file("examples/brains/starter.c")).unwrap();
    lab.compile_c("starter", &source);
    lab.ok("check --game gomoku --protocol native ./starter");
    plays_fairly(&lab, "./starter", "tictactoe", "");
    plays_fairly(
        &lab,
        "./starter",
        "gomoku:size=26",
        "--openings random:plies=5",
    );
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_plays_every_game() {
    find_program("python3");
    let lab = Lab::new();
    let source = fs::read(repository_file("examples/brains/starter.py")).unwrap();
    lab.script("starter.py", source);
    lab.ok("check --game reversi --protocol native ./starter.py");
    for game in games::REGISTRY {
        let flags = "--openings random:plies=1 --max-plies 100";
        plays_fairly(&lab, "./starter.py", game.name, flags);
    }
}
