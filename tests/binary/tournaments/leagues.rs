//! Leagues: versions, anchors, finals, and the commands that read them.

use serde_json::Value;

use crate::harness::{Lab, Signal, items, wait_for};

const RUN: &str = "run --game tictactoe --seed 1 --openings random:plies=2 --format league:max=40";

/// Waits until league 1 is idle and `name` has this version, with games. Returns its standings.
fn idle_with(lab: &Lab, name: &str, version: u64) -> Value {
    wait_for("the league is idle", || {
        let league = lab.json("standings 1");
        let mut rows = items(&league["standings"]).iter();
        let has_played = rows.any(|it| {
            it["brain"] == name && it["version"] == version && it["games"].as_u64() >= Some(16)
        });
        let is_idle = league["waiting"]
            .as_str()
            .is_some_and(|it| it.starts_with("idle"));
        (has_played && is_idle).then_some(league)
    })
}

fn row<'a>(league: &'a Value, name: &str) -> &'a Value {
    items(&league["standings"])
        .iter()
        .find(|it| it["brain"] == name)
        .unwrap()
}

#[test]
fn versions_are_rated_apart_survive_a_crash_and_meet_in_a_final() {
    let lab = Lab::new();
    let mut coordinator = lab.coordinator();
    let _worker = lab.worker(&lab.token("worker"), "w1", 1);
    lab.run(format!("{RUN} --detach"))
        .expect_code(0)
        .expect_stderr("never ends");
    lab.ok("enter 1 builtin:random --name base --anchor 1000");
    lab.ok("enter 1 builtin:greedy");
    lab.ok("enter 1 builtin:random --name ada");
    let first = idle_with(&lab, "ada", 1);
    let same = lab.json("enter 1 builtin:random --name ada");
    assert_eq!(
        (&same["version"], &same["is_new"]),
        (&1.into(), &false.into())
    );
    assert_eq!(
        lab.json("enter 1 builtin:random --name base")["is_new"],
        false
    );

    lab.run("enter 1 builtin:search --name ada --note 'second try'")
        .expect_code(0)
        .expect_stdout("version 2");
    coordinator.restart();
    let league = idle_with(&lab, "ada", 2);
    let (ada, base) = (row(&league, "ada"), row(&league, "base"));
    assert_eq!(items(&league["standings"]).len(), 3);
    assert!(ada["rank"].as_u64() < base["rank"].as_u64(), "{league}");
    assert_eq!(
        (&base["elo"], &base["marks"][0]),
        (&1000.0.into(), &"anchor".into())
    );
    let old = &ada["versions"][0];
    assert_eq!(
        (&old["version"], &old["games"]),
        (&1.into(), &row(&first, "ada")["games"])
    );
    assert!(
        ada["elo"].as_f64().unwrap() > old["elo"].as_f64().unwrap() + 100.0,
        "{ada}"
    );
    let games = lab
        .run("export 1 --format jsonl")
        .expect_code(0)
        .expect_stderr("all versions of a name as one")
        .json_lines();
    assert_eq!(league["games_played"], games.len());
    assert!(lab.ok("standings 1 --csv").contains(",games,version\n"));
    assert!(lab.ok("standings 1").contains("Waiting: idle"));
    assert!(lab.ok("audit 1").contains("second try"));
    assert_eq!(items(&lab.json("tables 1")).len(), 1);
    let shown = lab.ok("show 1 --toml");
    assert!(
        shown.contains("anchor = 1000") && shown.matches("[[brain]]").count() == 3,
        "{shown}"
    );
    lab.run("replace 1 ada builtin:greedy")
        .expect_code(2)
        .expect_stderr("matchfarm enter 1");

    // A game of the retired version is played again by that version's program.
    let listed = lab.json("games 1 --brain ada");
    let of_old = items(&listed)
        .iter()
        .find(|it| it["first"] == "ada" && it["versions"][0] == 1)
        .unwrap();
    let again = lab.json(format!("rerun {}", of_old["id"]));
    assert_eq!(again["moves"], of_old["moves"]);

    lab.ok("withdraw 1 greedy");
    let last = lab.json("final 1 --format round-robin --games 10");
    assert_eq!(
        (&last["state"], &last["games_played"]),
        (&"finished".into(), &10.into())
    );
    assert_eq!(
        (&row(&last, "ada")["rank"], &row(&last, "ada")["version"]),
        (&1.into(), &Value::Null)
    );
    assert!(
        last["warnings"][0]
            .to_string()
            .contains("withdrew from the league")
    );
    lab.run("enter 2 builtin:random")
        .expect_code(2)
        .expect_stderr("not a league");

    lab.ok("export 1 --format html --out site");
    lab.ok("stop 1");
    lab.run("enter 1 builtin:random")
        .expect_code(2)
        .expect_stderr("was stopped");
    assert!(lab.read("site/index.html").contains("entrant-2.html"));
    let page = lab.read("site/entrant-2.html");
    assert!(page.contains("retired") && page.contains("Latest losses"));
    lab.ok("remove 1");
    assert_eq!(lab.json("standings 2")["games_played"], 10);
}

#[test]
fn a_local_run_goes_on_until_it_is_interrupted_and_takes_versions_meanwhile() {
    let lab = Lab::new();
    let mut run = lab.spawn(format!("{RUN} builtin:random"));
    run.wait_for_stderr("a game needs 2 brains, and 1 can play");
    lab.ok("enter 1 builtin:greedy");
    idle_with(&lab, "greedy", 1);
    run.signal(Signal::INT);
    run.wait().expect_code(130).expect_stdout("greedy");

    lab.run("enter 1 builtin:search --name greedy")
        .expect_code(0)
        .expect_stderr("matchfarm resume 1");
    assert_eq!(row(&lab.json("standings 1"), "greedy")["games"], 0);
    let _resumed = lab.spawn("resume 1");
    idle_with(&lab, "greedy", 2);
}

#[test]
fn a_brain_that_never_starts_is_rested_until_it_is_entered_again() {
    let lab = Lab::new();
    lab.script("dud", "#!/bin/sh\nexit 1\n");
    let mut run = lab.spawn(format!("{RUN} builtin:random ./dud"));
    run.wait_for_stderr("a game needs 2 brains, and 1 can play");
    assert!(
        lab.json("standings 1")["warnings"]
            .to_string()
            .contains("never started")
    );
    assert_eq!(lab.json("enter 1 ./dud")["version"], 2);
}

#[test]
fn the_flags_of_enter_take_effect_or_are_refused() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    lab.shell_brain("engine", "");
    let run = "run --game chess --format league --detach ./engine";
    lab.ok(run);
    lab.ok("enter 1 ./engine --option Threads=3");
    assert!(lab.ok("show 1 --toml").contains("threads = 3"));
    for flag in ["--option depth=3", "--protocol native"] {
        lab.run(format!("enter 1 builtin:search {flag}"))
            .expect_code(2)
            .expect_stderr("a built-in brain takes neither");
    }
    lab.run(format!("{run} --scale-nps 1000"))
        .expect_code(2)
        .expect_stderr("takes no scale_nps");

    lab.ok("enter 1 builtin:random --anchor 1000");
    lab.ok("withdraw 1 random");
    assert!(items(&lab.json("enter 1 builtin:random")["warnings"]).is_empty());
}

#[test]
fn settings_that_a_league_cannot_honour_are_refused() {
    let lab = Lab::new();
    for (flags, cause) in [
        ("--format league --rated", "cannot be rated"),
        ("--format league --rank-by points", "ranks by Elo"),
        ("--format league:max=2 --games 4", "leaves no room"),
        ("--format league --brain builtin=mcts anchor=1e9", "anchor"),
        ("--brain builtin=mcts anchor=1000", "only in a league"),
    ] {
        let line = format!("run --game tictactoe builtin:random builtin:greedy --dry-run {flags}");
        lab.run(line).expect_code(2).expect_stderr(cause);
    }
}
