//! A referee game in the documents of the command line, and on its way out of and into the archive.

use serde_json::{Value, json};

use crate::harness::{Lab, items};

/// Six games, in which `high` always beats `low`, and `bad` forfeits.
fn played() -> Lab {
    let lab = Lab::new();
    lab.bids_referee();
    lab.line_brain("high", "echo 9");
    lab.line_brain("low", "echo 2");
    lab.line_brain("bad", r"printf '\033[2J\n'");
    lab.ok("run --game referee:file=bids.sh,seats=3 --log-dialogue logs ./high ./low ./bad");
    lab
}

fn column(list: &Value, key: &str) -> Value {
    items(list).iter().map(|item| item[key].clone()).collect()
}

fn seat_of<'a>(game: &'a Value, brain: &str) -> (usize, &'a Value) {
    let mut seats = (1..).zip(items(&game["seats"]));
    seats.find(|(_, seat)| seat["brain"] == brain).unwrap()
}

#[test]
fn every_document_shows_all_seats() {
    let lab = played();
    let rows = &lab.json("standings")["standings"];
    assert_eq!(column(rows, "points"), json!([6.0, 3.0, 0.0]));
    assert_eq!(column(rows, "mean_score"), json!([9.0, 2.0, 0.0]));
    assert_eq!(column(rows, "mean_rank"), json!([1.0, 2.0, 3.0]));
    assert_eq!(rows[1]["stats"], json!({"bid": 2.0}));
    let csv = lab.ok("standings --csv");
    assert!(
        csv.contains(",marks,mean_score,mean_rank,games,stat_bid\n"),
        "{csv}"
    );
    assert!(lab.ok("standings").contains("mean score  mean rank"));
    assert_eq!(
        lab.json("tables")[0]["cross"]["low"]["bad"],
        json!([6, 0, 0])
    );

    let game = lab.json("replay 1");
    let (seat, bad) = seat_of(&game, "bad");
    assert_eq!(
        (&bad["rank"], &bad["forfeit"]),
        (&json!(3), &json!("illegal-move"))
    );
    let of_sides = ["first", "second", "winner", "start", "moves"].map(|key| game.get(key));
    assert_eq!(json!(of_sides), json!([null, null, null, null, []]));
    assert!(of_sides.iter().all(Option::is_some));
    assert!(lab.ok("games").contains("high, low, bad"));

    let incidents = lab.json("incidents --brain bad --opponent low");
    assert_eq!(items(&incidents).len(), 6);
    assert_eq!(lab.json("incidents --brain low"), json!([]));
    assert!(
        lab.ok("incidents")
            .contains("bad forfeited against high, low (illegal-move")
    );
    let log = lab.read(format!("logs/game-0001-seat{seat}-bad.log"));
    assert!(log.contains(&format!("secret-{seat}-")), "{log}");

    let replay = lab.ok("replay 1 --pictures pictures");
    for part in [
        "dealt ",
        "Turn 1 of 1",
        "[2J",
        "1. high (seat ",
        "score 9, bid 9",
    ] {
        assert!(replay.contains(part), "{part} is not in {replay}");
    }
    assert!(!replay.contains('\x1b') && !replay.contains("<svg"));
    assert!(
        lab.read("pictures/game-0001-turn-1.svg")
            .starts_with("<svg")
    );
    let output = lab.run("replay 1 --ply 2").expect_code(2);
    output.expect_stderr("only 1 turn");
}

#[test]
fn a_board_game_has_seats_too() {
    let lab = Lab::new();
    let document = lab.json("run --game tictactoe --seed 1 builtin:search builtin:random");
    let best = &document["standings"][0];
    assert_eq!(
        best["mean_score"].as_f64(),
        best["points"].as_f64().map(|it| it / 2.0)
    );
    let game = lab.json("games --result first")[0].clone();
    let seat = |side: &str, score, rank| json!({"brain": game[side], "score": score, "rank": rank, "forfeit": null});
    assert_eq!(
        game["seats"],
        json!([seat("first", 1.0, 1), seat("second", 0.0, 2)])
    );
    assert!(!lab.ok("standings").contains("mean"));
}

#[test]
fn an_export_is_imported_whole_and_only_once() {
    let (lab, other) = (played(), Lab::new());
    let export = lab.ok("export");
    let refusal = lab.run("export --format pgn").expect_code(2);
    refusal.expect_stderr("use jsonl");
    let counts = |lab: &Lab| {
        let report = lab
            .run_with_input("--json import -", &export)
            .expect_code(0)
            .json();
        json!([report["imported"], report["skipped"]])
    };
    assert_eq!(counts(&lab), json!([0, 6]));
    assert_eq!(counts(&other), json!([6, 0]));
    assert_eq!(counts(&other), json!([0, 6]));
    let (before, after) = (lab.json("games"), other.json("games"));
    let kept = |games: &Value| {
        let keys = [
            "game",
            "seats",
            "seed",
            "answers",
            "frames",
            "reason",
            "finished_at",
            "usage",
        ];
        let game = |game: &Value| json!(keys.map(|key| &game[key])).to_string();
        let mut games = Vec::from_iter(items(games).iter().map(game));
        games.sort();
        games
    };
    assert_eq!(kept(&after), kept(&before));
    assert!(other.ok("replay 1").contains("dealt "));

    let rated = other.run_with_input("--json rate -", &export).json();
    let standings = &lab.json("standings")["standings"];
    for key in ["brain", "points", "mean_score", "mean_rank", "forfeits"] {
        assert_eq!(column(&rated, key), column(standings, key), "{key}");
    }
    let judged = other.run_with_input("judge", &export).expect_code(2);
    judged.expect_stderr("referee");
}

#[test]
fn an_import_keeps_the_blocks_and_so_the_intervals() {
    let (lab, other) = (Lab::new(), Lab::new());
    let brains = "builtin:random ".repeat(5);
    let run = "run --game quixo:players=4 --games 12 --seed 1";
    let before = lab.json(format!("{run} {brains}"));
    let imported = other.run_with_input("import -", lab.ok("export"));
    imported.expect_code(0);
    let after = other.json("standings");
    for row in items(&before["standings"]) {
        let mut rows = items(&after["standings"]).iter();
        let same = rows.find(|it| it["brain"] == row["brain"]).unwrap();
        for key in ["elo", "elo_error"] {
            let [was, is] = [row, same].map(|it| it[key].as_f64().unwrap());
            assert!((was - is).abs() < 0.11, "{key} was {was} and is {is}");
        }
    }
}

#[test]
fn games_with_the_same_ranks_are_not_taken_for_copies() {
    let lab = Lab::new();
    lab.bids_referee();
    let counts = |lines: &[Value]| {
        let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        let import = "--json import - --game referee:file=bids.sh,seats=1";
        let report = lab.run_with_input(import, text).expect_code(0).json();
        json!([report["imported"], report["skipped"]])
    };
    let bare = [5, 9, 9].map(|score| json!({"seats": [{"brain": "a", "score": score}]}));
    assert_eq!(counts(&bare), json!([3, 0]));
    assert_eq!(counts(&bare), json!([0, 3]));

    let played = |score: u32, answer: &str| {
        let answers = json!([{"turn": 1, "seat": 1, "lines": [answer]}]);
        json!({"seed": 7, "seats": [{"brain": "a", "score": score}], "answers": answers})
    };
    assert_eq!(counts(&[played(1, "x"), played(1, "x")]), json!([1, 1]));
    assert_eq!(counts(&[played(2, "x")]), json!([1, 0]));
    assert_eq!(counts(&[played(1, "y")]), json!([1, 0]));
    assert_eq!(counts(&[played(1, "y")]), json!([0, 1]));
}

#[test]
fn text_names_a_referee_by_its_title() {
    let lab = played();
    for command in ["status", "ratings", "ratings --brain low", "replay 1"] {
        let text = lab.ok(command);
        assert!(text.contains("bids (referee:digest="), "{command}: {text}");
    }
    for command in ["status --csv", "ratings --csv", "ratings --json"] {
        assert!(!lab.ok(command).contains("bids ("), "{command}");
    }
}

#[test]
fn rate_needs_only_brains_and_ranks() {
    let lab = Lab::new();
    let line = |ranks: Value| {
        let seats = ["a", "b", "c"].into_iter().zip(items(&ranks));
        let seats = seats.map(|(brain, rank)| json!({"brain": brain, "rank": rank}));
        json!({"seats": Value::from_iter(seats)}).to_string() + "\n"
    };
    let lines = [json!([1, 2, 3]), json!([0, 0, 1]), json!(["2", 3.0, 1])].map(line);
    lab.write("ranks.txt", lines.concat());
    let rows = lab.json("rate ranks.txt");
    assert_eq!(column(&rows, "brain"), json!(["a", "b", "c"]));
    assert_eq!(column(&rows, "points"), json!([2.25, 1.25, 1.0]));
    assert_eq!(column(&rows, "mean_score"), json!([null, null, null]));
    assert_eq!(rows[1]["mean_rank"], 2.0);
    for (text, cause) in [
        (line(json!([1, null, 2])), "line 1: seat 2 has no \"rank\""),
        (line(json!([1, "NaN", 2])), "which is no number"),
        (
            r#"{"seats": [{"brain": "a", "score": 1e308}]}"#.into(),
            "within ±1e100",
        ),
        (line(json!([])), "1 to 16 seats, not 0"),
        (r#"{"seats": ["a", "b"]}"#.into(), "an object for each seat"),
        (r#"{"seats": [{"brian": "a", "rank": 1}]}"#.into(), "a slip"),
    ] {
        lab.run_with_input("rate -", text)
            .expect_code(2)
            .expect_stderr(cause);
    }

    lab.run("import ranks.txt")
        .expect_code(2)
        .expect_stderr("--game");
    lab.bids_referee();
    let wrong = lab.run("import ranks.txt --game referee:file=bids.sh,seats=2");
    wrong.expect_code(2).expect_stderr("it has 3 seats");
    lab.ok("import ranks.txt --game referee:file=bids.sh,seats=3");
    assert_eq!(
        column(&lab.json("standings")["standings"], "points"),
        column(&rows, "points")
    );
}

#[test]
fn a_game_is_overruled_by_ranks_or_by_scores() {
    let lab = played();
    let of_seats = |key| column(&lab.json("replay 1")["seats"], key);
    let scores = of_seats("score");
    lab.ok("overrule 1 ranks=2,2,1");
    assert_eq!(
        (of_seats("rank"), of_seats("score")),
        (json!([2, 2, 1]), scores)
    );
    lab.ok("overrule 1 scores=-1.5,4,0");
    assert_eq!(of_seats("rank"), json!([3, 1, 2]));
    for (result, cause) in [
        ("2,1,3", "write ranks=2,1,3 or scores=2,1,3"),
        ("scores=1,nan,2", "is not a number"),
        ("scores=1,1e308,2", "within ±1e100"),
        ("ranks=1,2", "3"),
    ] {
        lab.run(["overrule", "1", result])
            .expect_code(2)
            .expect_stderr(cause);
    }
    assert_eq!(items(&lab.json("audit")).len(), 2);
}
