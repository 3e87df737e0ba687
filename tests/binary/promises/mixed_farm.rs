//! Farms in which some machines still run the last release. `.ci/released.sh binary` builds it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{copy_inputs, games};
use crate::dashboard::Dashboard;
use crate::harness::{Lab, MATCHFARM, Process, Signal, items, wait_until};

fn released_binary() -> PathBuf {
    let binary = std::env::var_os("MATCHFARM_RELEASED_BIN");
    binary
        .expect("this test needs MATCHFARM_RELEASED_BIN=$(.ci/released.sh binary)")
        .into()
}

/// A machine that runs the last release.
fn released() -> Lab {
    Lab::with_binary(released_binary())
}

/// A coordinator, a worker and an admin's client, which may be of different versions.
struct Farm<'a> {
    dashboard: Dashboard<'a>,
    _worker: Process,
    client: &'a Lab,
    admin_url: String,
}

impl<'a> Farm<'a> {
    fn start(coordinator: &'a Lab, worker: &Lab, client: &'a Lab) -> Self {
        copy_inputs(client);
        Self {
            dashboard: Dashboard::start(coordinator, ""),
            _worker: worker.worker(&coordinator.token("worker"), "w1", 2),
            client,
            admin_url: coordinator.token("admin"),
        }
    }

    fn remote(&self, command: &str) -> String {
        format!("{command} --coordinator {}", self.admin_url)
    }

    fn ok(&self, command: &str) -> String {
        self.client.ok(self.remote(command))
    }

    fn json(&self, command: &str) -> Value {
        self.client.json(self.remote(command))
    }

    /// Each brain's wins, draws, losses and forfeits, once the tournament has finished.
    fn final_scores(&self, tournament: &str) -> Value {
        self.ok(&format!("watch {tournament}"));
        scores(&self.json(&format!("standings {tournament}")))
    }
}

fn scores(document: &Value) -> Value {
    let rows = items(&document["standings"]).iter();
    Value::from_iter(rows.map(|row| {
        let score = json!([row["wins"], row["draws"], row["losses"], row["forfeits"]]);
        (row["brain"].as_str().unwrap().to_owned(), score)
    }))
}

/// Plays, corrects, exports, imports and uploads on a farm of these three machines.
fn check_everyday_work(coordinator: &Lab, worker: &Lab, client: &Lab) {
    let farm = Farm::start(coordinator, worker, client);
    check_play(&farm, coordinator);
    check_corrections(&farm);
    check_records(&farm);
    check_uploads(&farm);
}

/// Checks that shipped programs, builds, forfeits, books and rules files give the same games as in
/// a local run.
fn check_play(farm: &Farm, coordinator: &Lab) {
    let local = Lab::new();
    copy_inputs(&local);
    for (name, arguments) in [
        ("cup", "cup.toml"),
        ("test", "test.toml"),
        ("race", "--game race.zrf --seed 1 builtin:random ./first.sh"),
    ] {
        let command = format!("run {arguments} --name {name}");
        assert_eq!(scores(&farm.json(&command)), scores(&local.json(&command)));
        assert_eq!(games(coordinator, name), games(&local, name));
    }
    let incident = &farm.json("incidents cup")[0];
    assert_eq!(incident["brain"], "clumsy");
    assert_eq!(incident["message"], "z9 is illegal: the board ends at c3");
    assert_eq!(incident["stderr"], "about to slip\n");
    for command in [
        "status",
        "workers",
        "tables cup",
        "ratings tictactoe --ladder class",
    ] {
        assert!(!items(&farm.json(command)).is_empty(), "{command}");
    }
}

fn check_corrections(farm: &Farm) {
    farm.ok("run --name fix --game tictactoe --time 60s/move ./first.sh class/clumsy.sh");
    let expect = |first: [u32; 4], clumsy: [u32; 4]| {
        assert_eq!(
            farm.final_scores("fix"),
            json!({"first": first, "clumsy": clumsy})
        );
    };
    let first_game = || farm.json("games fix")[0]["id"].take();
    expect([2, 0, 0, 0], [0, 0, 2, 2]);
    farm.ok(&format!("overrule {} draw", first_game()));
    expect([1, 1, 0, 0], [0, 1, 1, 1]);
    farm.ok(&format!("void fix --game {}", first_game()));
    expect([2, 0, 0, 0], [0, 0, 2, 2]);
    // Between two brains that take the first free cell, whoever begins wins.
    farm.ok("replace fix clumsy ./first.sh");
    expect([1, 0, 1, 0], [1, 0, 1, 0]);
    farm.ok("withdraw fix clumsy");
    assert_eq!(farm.json("games fix"), json!([]));

    let audit = farm.json("audit fix");
    let actions = Vec::from_iter(items(&audit).iter().map(|entry| &entry["action"]));
    assert_eq!(actions, ["overrule", "void", "replace", "withdraw"]);
}

fn check_records(farm: &Farm) {
    farm.ok("import elsewhere.pgn --name elsewhere");
    assert_eq!(
        scores(&farm.json("standings elsewhere")),
        json!({"alpha": [0, 1, 1, 0], "beta": [1, 1, 0, 0]})
    );
    assert!(farm.ok("export elsewhere --format pgn").contains("Qh4#"));
    let lines = farm.ok("export test --format jsonl").lines().count();
    assert_eq!(farm.json("standings test")["games_played"], lines);
}

fn check_uploads(farm: &Farm) {
    for (name, file, verdict) in [
        ("ann", "first.sh", "it calls itself first"),
        ("bob", "class/built/last.sh", "it calls itself last"),
        ("cy", "class/clumsy.sh", "z9 is illegal"),
    ] {
        let url = farm.ok(&format!("token create --role entrant --name {name}"));
        let entrant = farm.dashboard.stranger().sign_in(&url);
        let program = farm.client.read(file);
        let files = [("files", "bot.sh", program.as_bytes())];
        let uploaded = entrant.upload("/entry", &[("game", "tictactoe")], &files);
        uploaded.expect_status(303);
        wait_until("the upload is checked", || {
            !entrant.get("/entry").text.contains("data-pending")
        });
        entrant.get("/entry").expect_text(verdict);
    }
    let file = "game = 'tictactoe'\ntime = '60s/move'\n[[brain]]\nentrants = true";
    farm.client.write("uploads.toml", file);
    assert_eq!(
        scores(&farm.json("run uploads.toml")),
        json!({"ann": [1, 0, 1, 0], "bob": [1, 0, 1, 0]})
    );
}

#[test]
#[ignore = "needs the released binary"]
fn a_released_worker_and_client_work_with_this_coordinator() {
    check_everyday_work(&Lab::new(), &released(), &released());
}

#[test]
#[ignore = "needs the released binary"]
fn a_released_worker_plays_what_this_client_sends() {
    check_everyday_work(&Lab::new(), &released(), &Lab::new());
}

#[test]
#[ignore = "needs the released binary"]
fn this_worker_and_client_work_with_a_released_coordinator() {
    check_everyday_work(&released(), &Lab::new(), &Lab::new());
}

#[test]
#[ignore = "needs the released binary"]
fn this_client_says_what_a_released_coordinator_cannot_do() {
    let (old, new) = (released(), Lab::new());
    let farm = Farm::start(&old, &old, &new);
    farm.ok("run --game tictactoe builtin:random builtin:greedy");
    let run = |command| new.run(farm.remote(command));
    run("overrule 1 draw --note 'a power cut'")
        .expect_code(0)
        .expect_stderr("the note was not kept");
    let refused = run("amend 1 --games 4").expect_stderr("upgrade the coordinator");
    assert_ne!(refused.code, Some(0), "{refused}");
    run("amend 1 --level 2").expect_stderr("upgrade");
    run("show 1").expect_code(0).expect_stdout("greedy");

    new.script("engine", FAILS_LOW);
    new.write("book.txt", "h2h3 h7h6\ng2g3 g7g6\n");
    run("run --game chess --time depth=1 --max-plies 3 --openings book.txt ./engine ./engine")
        .expect_code(0)
        .expect_stderr("do not swap sides");
    let games = run("export --format jsonl").json_lines();
    assert_ne!(games[0]["moves"], games[1]["moves"]);
}

#[test]
#[ignore = "needs the released binary"]
fn a_released_worker_plays_on_while_its_coordinator_is_upgraded() {
    let old = released();
    let installed = old.path("matchfarm");
    symlink(released_binary(), &installed).unwrap();
    let server = Lab::with_binary(installed.clone());
    let mut coordinator = server.coordinator();
    let _worker = old.worker(&server.token("worker"), "w1", 1);
    let gate = server.gated_brain("bot", 2);
    let run = "run --game tictactoe --time 170s/move --games 6 --seed 1 ./bot builtin:random";
    server.ok(format!("{run} --name upgraded --detach"));
    server.wait_for_games(2);

    fs::remove_file(&installed).unwrap();
    symlink(MATCHFARM, &installed).unwrap();
    coordinator.restart();
    gate.open();
    assert_eq!(server.json("watch upgraded")["games_played"], 6);
    server.ok(format!("{run} --name whole"));
    assert_eq!(games(&server, "upgraded"), games(&server, "whole"));
}

const BIDS: &str = "run --game referee:file=bids.sh,seats=3 --time 170s/move ./ann ./bob ./cy";

fn write_bidders(lab: &Lab) {
    lab.bids_referee();
    for (name, bid) in [("ann", 9), ("bob", 5), ("cy", 1)] {
        lab.line_brain(name, &format!("echo {bid}"));
    }
}

#[test]
#[ignore = "needs the released binary"]
fn a_released_worker_keeps_playing_board_games_beside_referee_games() {
    let (lab, old) = (Lab::new(), released());
    let _coordinator = lab.coordinator();
    let url = lab.token("worker");
    let _attic = old.worker(&url, "attic", 1);
    write_bidders(&lab);
    lab.ok(format!("{BIDS} --games 12 --name bids --detach"));
    wait_until("the status says what is lacking", || {
        lab.ok("status").contains("a newer matchfarm")
    });
    let amended = lab.run("amend bids --margin 1s").expect_code(0);
    assert!(!amended.stderr.contains("attic"), "{amended}");
    let board = lab.json("run --game tictactoe builtin:random builtin:greedy");
    assert_eq!(
        (&board["games_played"], &board["warnings"]),
        (&json!(2), &json!([]))
    );

    let _new = lab.worker(&url, "new", 1);
    let bids = lab.json("watch bids");
    assert_eq!(
        (&bids["games_played"], &bids["warnings"]),
        (&json!(12), &json!([]))
    );
    assert_eq!(lab.json("games bids --worker attic"), json!([]));

    // A released client reads the standings, and says that it cannot replay the game.
    let admin = lab.token("admin");
    let read = |command: &str| old.run(format!("{command} --coordinator {admin}"));
    let standings = read("standings bids --json").expect_code(0).json();
    assert_eq!(scores(&standings), scores(&bids));
    let id = &lab.json("games bids")[0]["id"];
    let refused = read(&format!("replay {id}")).expect_stderr("referee");
    assert_ne!(refused.code, Some(0), "{refused}");
}

#[test]
#[ignore = "needs the released binary"]
fn a_released_coordinator_refuses_referee_games() {
    let (old, new) = (released(), Lab::new());
    let farm = Farm::start(&old, &old, &new);
    write_bidders(&new);
    let four = ["builtin:random"; 4].join(" ");
    for command in [BIDS, &format!("run --game quixo:players=4 {four}")] {
        let refused = new.run(farm.remote(command));
        assert_ne!(refused.code, Some(0), "{refused}");
    }
    assert_eq!(farm.json("status"), json!([]));
}

/// A UCI engine that pushes pawns. Its exact score is about level, but the last score that it
/// prints is an upper bound low enough to resign on.
const FAILS_LOW: &str = "#!/bin/sh
while read -r line; do case $line in
  uci) echo uciok ;;
  isready) echo readyok ;;
  position*a7a6) move=b2b3 ;;
  position*b2b3) move=b7b6 ;;
  position*a2a3) move=a7a6 ;;
  position*) move=a2a3 ;;
  go*) echo info depth 5 score cp 10; echo info depth 6 score cp -700 upperbound; echo bestmove $move ;;
  quit) exit ;;
esac; done
";

#[test]
#[ignore = "needs the released binary"]
fn standings_warn_of_the_games_that_a_released_worker_may_have_misjudged() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    let url = lab.token("worker");
    let old = released();
    let mut worker = old.worker(&url, "attic", 1);
    lab.script("one", FAILS_LOW);
    lab.script("two", FAILS_LOW);
    let warns = |document: Value| document["warnings"].to_string().contains("attic");
    let run = |rest: &str| {
        lab.json(format!(
            "run --game chess --time 60s/move --games 1 --max-plies 4 {rest}"
        ))
    };
    let resign = "--resign moves=1,score=600";
    assert!(!warns(run(&format!(
        "{resign} builtin:random builtin:greedy"
    ))));
    assert!(!warns(run("./one ./two")));
    assert!(warns(run(&format!("{resign} ./one ./two --name bounds"))));
    assert_eq!(lab.json("games bounds")[0]["reason"], "adjudication");

    // Upgrading the worker does not remove the warning. Playing the game again does.
    worker.signal(Signal::TERM);
    worker.wait();
    let _upgraded = lab.worker(&url, "attic", 1);
    lab.wait_for_workers(1);
    assert!(warns(lab.json("standings bounds")));
    lab.ok("void bounds --worker attic");
    assert!(!warns(lab.json("watch bounds")));
    assert_eq!(lab.json("games bounds")[0]["reason"], "move-limit");
}
