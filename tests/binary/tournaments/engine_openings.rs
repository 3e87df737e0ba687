//! Openings from an engine's `genfens`, and an engine that plays itself.

use serde_json::Value;

use crate::harness::{Lab, items};

/// Its openings differ in their move number, which counts up from the seed. `prelude` runs first,
/// with the words of the `genfens` command as its arguments.
fn write_engine(lab: &Lab, name: &str, prelude: &str) {
    let engine = format!(
        r#"#!/bin/sh
if [ "$2" = quit ]; then
  set -- $1
  echo "An engine"
  {prelude}
  for n in $(seq $2); do
    echo "info string genfens 4k3/8/8/8/8/8/8/R3K3 w - - 0 $(($4 % 1000 + n))"
  done
  exit
fi
while read -r line; do case $line in
  uci) echo uciok ;;
  isready) echo readyok ;;
  go*) echo bestmove a1a2 ;;
  quit) exit ;;
esac; done
"#
    );
    lab.script(name, engine);
}

const RUN: &str = "run --game chess --max-plies 1 --time nodes=9 --games 8";

fn starts(lab: &Lab) -> Vec<String> {
    let games = lab.run("export --format jsonl").expect_code(0).json_lines();
    let start = |game: &Value| game["start"].as_str().unwrap().to_owned();
    games.iter().map(start).collect()
}

fn different(mut starts: Vec<String>) -> usize {
    starts.dedup();
    starts.len()
}

#[test]
fn genfens_follows_the_seed_and_is_played_again_from_the_stored_copy() {
    let lab = Lab::new();
    write_engine(&lab, "new", ":");
    write_engine(&lab, "old", "exit 1");
    let [other, same, one] = [2, 1, 1].map(|seed| {
        lab.ok(format!(
            "{RUN} --seed {seed} --openings genfens ./new ./old"
        ));
        starts(&lab)
    });
    assert!(one == same && one != other);
    assert_eq!(different(one.clone()), 4);
    let shown = &lab.json("show")["openings"];
    assert_eq!([&shown["file"], &shown["brain"]], ["genfens", "new"]);
    lab.write("again.toml", lab.ok("show --toml"));
    lab.ok("run again.toml");
    assert_eq!(starts(&lab), one);
}

#[test]
fn genfens_gets_its_book_and_arguments_and_can_read_nothing_else() {
    let lab = Lab::new();
    lab.write("seeds.epd", "4k3/8/8/8/8/8/1P6/R3K3 w - - 0\n");
    let secret = lab.write("secret", "77");
    let print = "echo \"info string genfens $(cat $6) $7$(cat $8)\"; exit";
    write_engine(&lab, "new", "exit 1");
    write_engine(&lab, "Old", print);
    let keys = format!(
        "count=1,brain=Old,book=seeds.epd,args=5 {}",
        secret.display()
    );
    let run = |sandbox| {
        lab.ok(format!(
            "{RUN} --sandbox {sandbox} --openings 'genfens:{keys}' ./new ./Old"
        ));
        starts(&lab).remove(0)
    };
    assert_eq!(run("off"), "4k3/8/8/8/8/8/1P6/R3K3 w - - 0 577");
    assert_eq!(run("require"), "4k3/8/8/8/8/8/1P6/R3K3 w - - 0 5");
}

#[test]
fn genfens_that_fails_is_refused_with_the_cause() {
    let lab = Lab::new();
    let print = |fen: &str| format!("echo info string genfens {fen}");
    let few = print("4k3/8/8/8/8/8/8/R3K3 w - - 0 1") + "; exit 3";
    for (prelude, message) in [
        (
            "echo Unknown command; exit",
            "last line was: Unknown command",
        ),
        (&few, "1 of 8 openings, and then it exited with status 3"),
        (&print("nonsense"), "opening 1: cannot start from"),
        (&print("4k3/8/8/8/8/8/8/4K3 w - - 0 1"), "already over"),
        ("yes | tr -d '\\n'", "an endless line"),
    ] {
        write_engine(&lab, "new", prelude);
        let run = format!("{RUN} --openings genfens ./new builtin:random");
        lab.run(run).expect_code(2).expect_stderr(message);
    }
    for (flags, message) in [
        ("genfens:brain=nwe", "did you mean \"new\""),
        ("genfens:brain=random", "a brain that is a program"),
        ("genfens:cuont=3", "did you mean \"count\""),
        ("genfens:book=lost.epd", "lost.epd"),
    ] {
        let run = format!("{RUN} --openings {flags} ./new builtin:random");
        lab.run(run).expect_code(2).expect_stderr(message);
    }
    lab.run("run --game gomoku --openings genfens ./new builtin:random")
        .expect_code(2)
        .expect_stderr("genfens makes chess positions");
    lab.run("standings").expect_code(2);
}

#[test]
fn self_play_plays_each_game_once_or_is_warned_of() {
    let lab = Lab::new();
    write_engine(&lab, "new", ":");
    let fen = |number| format!("4k3/8/8/8/8/8/8/R3K3 w - - 0 {number}\n");
    lab.write("book.epd", String::from_iter((1..=8).map(fen)));
    for (flags, games) in [
        ("genfens", 8),
        ("genfens --alternate=true", 4),
        ("book.epd", 8),
        ("book.epd --repeat 2", 4),
        ("book.epd --alternate=false", 8),
    ] {
        let document = lab.json(format!("{RUN} --openings {flags} ./new ./new"));
        assert_eq!(different(starts(&lab)), games, "{flags}");
        let says = |part| {
            let mut warnings = items(&document["warnings"]).iter();
            warnings.any(|it| it.as_str().unwrap().contains(part))
        };
        let said = ["each game twice", "have the same moves"].map(says);
        assert_eq!(said, [games == 4; 2], "{flags}: {document}");
    }
    lab.ok(format!("{RUN} --openings book.epd ./new ./new"));
    let games = lab.run("export --format jsonl").json_lines();
    assert_ne!(games[0]["first"], games[1]["first"], "the sides still swap");
    let differing = "--brain name=a command=./new init=x --brain name=b command=./new";
    lab.ok(format!("{RUN} --openings genfens {differing}"));
    assert_eq!(different(starts(&lab)), 4);
}
