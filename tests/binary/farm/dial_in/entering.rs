//! Where a dialled-in brain plays, and what its entrant and the organiser see.

use matchfarm_proto::{Client, v1};

use super::{Laptop, PATIENT, games_of, is_unconfined, start_cup, wait_for_lines, wait_for_row};
use crate::dashboard::Dashboard;
use crate::farm::expect_clean_finish;
use crate::harness::{Lab, Signal, find_program, items, wait_until};

#[test]
fn two_dialled_in_brains_meet_and_are_marked_as_unconfined() {
    let farm = Lab::new();
    let dashboard = Dashboard::start(&farm, "--slots 2");
    let (ann, bob) = (Laptop::new(&farm, "ann"), Laptop::new(&farm, "bob"));
    let mut of_ann = ann.connect("--game tictactoe");
    let mut of_bob = bob.connect("--game tictactoe --json");
    start_cup(&farm, PATIENT);
    expect_clean_finish(&farm, 6);

    for (brain, is_marked) in [("ann", true), ("bob", true), ("random", false)] {
        assert_eq!(
            is_unconfined(&wait_for_row(&farm, brain, |_| true)),
            is_marked
        );
    }
    farm.run("standings")
        .expect_stdout("unconfined: it played from");
    let page = dashboard.stranger().get("/tournaments/1");
    page.expect_text("it played from its entrant");
    farm.run("rerun 1")
        .expect_code(2)
        .expect_stderr("dialled in");
    let shown = farm.run("show 1 --toml").expect_code(0);
    let shown = shown.expect_stderr("the file leaves it out");
    farm.write("again.toml", &shown.stdout);
    farm.ok("run again.toml builtin:greedy --dry-run");

    wait_for_lines(&of_ann, "game ", 4);
    of_ann.signal(Signal::INT);
    let output = of_ann.wait().expect_code(0).expect_stdout("ann passed");
    // Both play the first legal move, so each wins as the first side.
    output
        .expect_stdout("won against bob")
        .expect_stdout("lost against bob");

    wait_for_lines(&of_bob, "{", 5);
    farm.ok("token revoke bob");
    let lines = of_bob
        .wait()
        .expect_code(1)
        .expect_stderr("revoked")
        .json_lines();
    assert_eq!(lines[0]["passed"], true);
    let against_ann = lines.iter().filter(|it| it["opponents"][0] == "ann");
    let mut results = Vec::from_iter(against_ann.map(|it| it["result"].as_str().unwrap()));
    results.sort_unstable();
    assert_eq!(results, ["lost", "won"]);
    assert!(!ann.lab.data().exists());
}

#[test]
fn a_league_takes_a_changed_program_as_a_new_version_and_pairs_no_absent_one() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 2");
    farm.ok(format!(
        "run --detach --open --format league --game tictactoe {PATIENT} builtin:random"
    ));
    let (ann, bob) = (Laptop::new(&farm, "ann"), Laptop::new(&farm, "bob"));
    let mut process = ann.connect("--game tictactoe");
    wait_for_lines(&process, "game ", 2);
    process.signal(Signal::INT);
    process.wait().expect_code(0);
    let left = wait_for_row(&farm, "ann", is_unconfined);

    let _of_bob = bob.connect("--tournament 1");
    wait_for_row(&farm, "bob", |row| games_of(row) >= 6);
    let absent = wait_for_row(&farm, "ann", |_| true);
    assert_eq!(
        (games_of(&absent), &absent["forfeits"]),
        (games_of(&left), &0.into())
    );

    let mut same = ann.connect("--game tictactoe");
    assert!(!same.stderr().contains("Checking"));
    wait_for_row(&farm, "ann", |row| row["version"] == 1);
    ann.lab.shell_brain("changed", "");
    let changed = ann.spawn("--game tictactoe -- ./changed");
    same.wait().expect_code(1).expect_stderr("has taken over");
    wait_for_row(&farm, "ann", |row| row["version"] == 2 && games_of(row) > 0);
    wait_for_lines(&changed, "game ", 1);
}

#[test]
fn an_entrant_whose_first_version_the_organiser_entered_can_add_the_next() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    farm.ok(format!(
        "run --detach --open --pseudonyms --format league --game tictactoe {PATIENT}"
    ));
    let ann = Laptop::new(&farm, "ann");
    farm.shell_brain("mended", "");
    let entered = farm.json("enter 1 ./mended --name ann");
    let _process = ann.connect("--game tictactoe");
    let name = entered["brain"].as_str().unwrap();
    wait_for_row(&farm, name, |row| row["version"] == 2);
    farm.run("enter 1 ./mended --name Anne")
        .expect_stderr("not the entrant \"ann\"");
}

#[test]
fn a_referee_goes_by_its_name_and_a_brain_gets_only_its_own_seats_lines() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    farm.bids_referee();
    let game = "--game referee:file=bids.sh,seats=3";
    farm.ok(format!("run --detach --open --deadline 2100-01-01T00:00Z {game} {PATIENT} builtin:random builtin:random"));
    let ann = Laptop::new(&farm, "ann");
    ann.lab
        .line_brain("bot", "echo \"$$ $line\" >> heard; echo 9");
    let process = ann.connect("--game bids");
    farm.ok("amend 1 --deadline now");
    assert_eq!(farm.json("watch")["state"], "finished");
    let row = wait_for_row(&farm, "ann", is_unconfined);
    assert_eq!(
        (&row["mean_score"], &row["forfeits"]),
        (&9.0.into(), &0.into())
    );
    wait_for_lines(&process, "game ", games_of(&row) as usize);
    assert!(process.stdout().contains("place 1, score 9"));
    for command in ["grades 1", "uploads 1 --out copies"] {
        farm.run(command).expect_stderr("\"ann\" dialled in");
    }

    let heard = ann.lab.read("heard");
    let mut processes =
        Vec::from_iter(heard.lines().map(|it| it.split_once(" secret-").unwrap().0));
    processes.dedup();
    assert_eq!(processes.len(), heard.lines().count(), "{heard}");
    // The same program takes its place again, however the game is written.
    assert!(!ann.connect(game).stderr().contains("earlier program"));
}

#[test]
fn a_tournament_that_refuses_dialled_in_brains_takes_the_upload() {
    let farm = Lab::new();
    let dashboard = Dashboard::start(&farm, "--slots 1");
    let (ann, bob) = (Laptop::new(&farm, "ann"), Laptop::new(&farm, "bob"));
    let browser = dashboard.stranger().sign_in(&ann.url);
    farm.shell_brain("uploaded", "");
    let file = ("files", "bot", farm.read("uploaded").into_bytes());
    let fields = [("game", "tictactoe")];
    browser
        .upload("/entry", &fields, &[(file.0, file.1, &file.2)])
        .expect_status(303);
    wait_until("the upload has passed", || {
        browser.get("/entry").text.contains(">plays<")
    });
    let _processes = [&ann, &bob].map(|it| it.connect("--game tictactoe"));
    // Each new entry clears out the entrant's spent ones, and the upload must outlast that.
    let _newer = ann.connect("--game tictactoe --new-version");

    start_cup(&farm, &format!("{PATIENT} --dial-in=false"));
    expect_clean_finish(&farm, 2);
    assert!(!is_unconfined(&wait_for_row(&farm, "ann", |_| true)));
    farm.run("run cup.toml --dial-in=false --dry-run")
        .expect_stderr("bob is left out");

    farm.ok("run --detach --open --format league --name graded --game reversi --dial-in=false");
    let refused = ann.spawn("--game reversi -- ./bot").wait().expect_code(2);
    refused.expect_stderr("graded takes only uploads");
    browser.get("/entry").expect_text("/entry/connect");
    browser
        .get("/entry/connect")
        .expect_text("takes only uploads");

    // Nor may a stream claim to resume an upload for that tournament.
    let fields = [("tournament", "graded")];
    browser
        .upload("/entry", &fields, &[(file.0, file.1, &file.2)])
        .expect_status(303);
    let answer = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = Client::connect(&ann.url.parse().unwrap()).await.unwrap();
        let listed = client
            .entries()
            .list_entries(v1::ListEntriesRequest::default())
            .await?;
        let mut entries = listed.into_inner().entries.into_iter();
        let hello = v1::DialInHello {
            tournament: "graded".into(),
            resumes: Some(entries.find(|it| it.tournament_id.is_some()).unwrap().id),
            ..v1::DialInHello::default()
        };
        let kind = Some(v1::dial_in_request::Kind::Hello(hello));
        let requests = tokio_stream::once(v1::DialInRequest { kind });
        let mut responses = client.dial_in().dial_in(requests).await?.into_inner();
        responses.message().await
    });
    assert!(answer.unwrap_err().message().contains("takes only uploads"));
}

#[test]
fn under_a_harness_a_brain_dials_in_only_if_the_organiser_allows_it() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    farm.write("harness/main.sh", ". ./player.sh\n");
    let brains = "[[brain]]\nentrants = true\nharness = 'harness'\nmodule = 'player.sh'\n\
                  [[brain]]\nbuiltin = 'random'";
    farm.write("term.toml", format!("game = 'tictactoe'\n{brains}"));
    let run = format!("run term.toml --detach --open --format league {PATIENT}");
    let ann = Laptop::new(&farm, "ann");
    farm.ok(&run);
    let refused = ann.spawn("--tournament 1 -- ./bot").wait().expect_code(2);
    refused.expect_stderr("organiser's harness");
    farm.ok(format!("{run} --dial-in=true"));
    let _process = ann.connect("--game tictactoe");
    wait_for_row(&farm, "ann", |row| is_unconfined(row) && games_of(row) > 0);
}

#[test]
fn a_mistake_is_named() {
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    for name in ["spring", "autumn"] {
        farm.ok(format!(
            "run --detach --open --format league --name {name} --game gomoku:size=9"
        ));
    }
    let ann = Laptop::new(&farm, "ann");
    for (arguments, part) in [
        (
            "--game gomoku -- ./bot",
            "choose one with --tournament: 2 (autumn), 1 (spring)",
        ),
        (
            "--game chess --tournament spring -- ./bot",
            "spring plays gomoku:size=9, not chess",
        ),
        ("--tournament winter -- ./bot", "winter"),
        ("--game tictactoo -- ./bot", "tictactoe"),
        ("--game tictactoe --protocol uci -- ./bot", "uci"),
        ("--game tictactoe -- bot", "did you mean \"./bot\""),
    ] {
        ann.spawn(arguments)
            .wait()
            .expect_code(2)
            .expect_stderr(part);
    }
    let connect = |url: &str| {
        ann.lab
            .run(format!("connect {url} --game tictactoe -- ./bot"))
    };
    connect("https://farm/sign-in?token=1")
        .expect_code(2)
        .expect_stderr("in a browser");
    connect(&farm.token("admin")).expect_stderr("takes an entrant token");
    let (unpinned, _) = ann.url.rsplit_once('/').unwrap();
    let other = connect(&format!("{unpinned}/{}", "0".repeat(64)));
    other.expect_code(1).expect_stderr("another certificate");
    let as_worker = ann.lab.run(["worker", "--coordinator", &ann.url]);
    as_worker.expect_code(1).expect_stderr("matchfarm connect");

    ann.lab
        .shell_brain("broken", "echo out of ideas >&2; cat missing; exit 3");
    let failed = ann
        .spawn("--game tictactoe -- ./broken")
        .wait()
        .expect_code(1);
    let failed = failed.expect_stdout("FAILED").expect_stdout("ann failed");
    failed
        .expect_stderr("out of ideas")
        .expect_stderr("status 3\n");
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_plays_from_its_entrants_machine() {
    find_program("stockfish");
    let farm = Lab::new();
    let _coordinator = farm.coordinator_with("--slots 1");
    farm.ok("run --detach --open --deadline 2100-01-01T00:00Z --game chess --time nodes=500 --startup 60s builtin:random");
    let ann = Laptop::new(&farm, "ann");
    let mut process = ann.spawn("--game chess -- stockfish");
    process.wait_for_stderr("Waiting for games");
    farm.ok("amend 1 --deadline now");
    expect_clean_finish(&farm, 2);
    assert_eq!(
        items(&farm.json("standings")["standings"])[0]["brain"],
        "ann"
    );
    wait_for_lines(&process, "game ", 2);
    assert!(process.stdout().contains("it calls itself Stockfish"));
    assert!(!process.stderr().contains("your brain failed"));
}
