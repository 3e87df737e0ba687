//! `grades` and `feedback`.

use std::fs;
use std::io::Cursor;

use serde_json::{Value, json};

use crate::dashboard::Dashboard;
use crate::harness::{Lab, items};

/// The baseline plays the first legal move, as `LEVEL` does. Whoever begins then wins.
const CUP: &str = "name = 'cup'\ngame = 'tictactoe'\nseed = 1\n\
    [[brain]]\ndirectory = 'in'\n[[brain]]\nname = 'base'\ncommand = './base'\npass = 0.5\n";
const LEVEL: &str = "";
const SECRET_CRASH: &str = "echo private-$NAME >&2; exit 3";

fn class(submissions: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    lab.shell_brain("base", LEVEL);
    for (number, (path, before_move)) in submissions.iter().enumerate() {
        let before_move = before_move.replace("$NAME", &number.to_string());
        lab.shell_brain(&format!("in/{path}"), &before_move);
    }
    lab.write("cup.toml", CUP);
    lab
}

fn canvas_class() -> Lab {
    class(&[
        ("leeann_41_50001_bot.sh", LEVEL),
        ("ngbo_LATE_42_50002_bot.sh", SECRET_CRASH),
        ("=cy_43_50003_bot.sh", SECRET_CRASH),
    ])
}

/// These fields of each student, in the order of the first.
pub(super) fn graded(lab: &Lab, tournament: &str, fields: &[&str]) -> Value {
    let grades = lab.json(format!("grades {tournament}"));
    let row = |row: &Value| Value::from_iter(fields.iter().map(|it| row[it].clone()));
    let mut rows = Vec::from_iter(items(&grades).iter().map(row));
    rows.sort_by_key(Value::to_string);
    rows.into()
}

fn files(lab: &Lab) -> Vec<String> {
    let entries = fs::read_dir(lab.path("out")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_canvas_download_goes_back_with_its_ids_late_marks_and_verdicts() {
    let lab = canvas_class();
    lab.ok("run cup.toml");
    let fields = ["id", "brain", "late", "passed"];
    let expected = |second| {
        json!([
            ["41", "leeann", false, true],
            ["42", "ngbo", true, second],
            ["43", "=cy", false, false]
        ])
    };
    assert_eq!(graded(&lab, "", &fields), expected(false));
    let csv = lab.ok("grades --bom");
    let header = "\u{feff}brain,id,late,rank,points,elo,forfeits,passed,";
    assert!(
        csv.starts_with(header) && csv.contains("\n'=cy,43,"),
        "{csv}"
    );
    assert_eq!(lab.json("grades")[0]["baselines"][0]["share"], 0.5);
    assert!(lab.ok("show --toml").contains("pass = 0.5"));

    lab.ok("replace cup ngbo ./base --standalone");
    lab.run("grades")
        .expect_stderr("may change")
        .expect_stdout("never met base");
    lab.ok("resume cup");
    assert_eq!(graded(&lab, "cup", &fields), expected(true));
    lab.write(
        "export.csv",
        "Student,ID,Section,Agent (9)\nPoints Possible,,,20\n\"Ng, Bo\",42,A,\nCy,43,A,\n",
    );
    lab.run("grades --fill export.csv --column Agent --out back.csv")
        .expect_code(0)
        .expect_stderr("not in the sheet: leeann")
        .expect_stderr("late, and are graded like the others: ngbo");
    assert!(lab.read("back.csv").ends_with("42,A,20\nCy,43,A,0\n"));
    lab.run("grades --for canvas --grade share --out-of 10")
        .expect_stdout("leeann,41,,,,5\n");
    for (flags, cause) in [
        ("--fill missing.csv", "missing.csv"),
        ("--fill cup.toml", "cannot fill in cup.toml"),
        ("--for moodel", "moodle"),
        ("--for canvas --json", "--json"),
        ("--out-of 5", "--fill"),
    ] {
        lab.run(format!("grades {flags}"))
            .expect_code(2)
            .expect_stderr(cause);
    }
}

#[test]
fn every_course_site_gives_its_id() {
    let metadata = "submission_5:\n  :submitters:\n  - :name: Ann\n    :sid: '007'\n  \
                    - :name: Bo\n    :email: bo@x.org\n";
    for (paths, expected) in [
        (
            [
                "Ann Lee_7_assignsubmission_file/a.sh",
                "Ann Lee_8_assignsubmission_file/a.sh",
            ],
            json!([["7", "Ann Lee"], ["8", "Ann Lee"]]),
        ),
        (
            [
                "Cup_a_lee_attempt_2026-01-31-12-00-00_a.sh",
                "Cup_bng_attempt_2026-01-31-12-00-00_a.sh",
            ],
            json!([["a_lee", "a_lee"], ["bng", "bng"]]),
        ),
        (
            ["submission_5/a.sh", "submission_6/a.sh"],
            json!([["007", "Ann"], ["6", "submission_6"], ["bo@x.org", "Bo"]]),
        ),
        (
            ["ann_501_9001_a.sh", "bo_LATE_502_9002_a.sh"],
            json!([["501", "ann"], ["502", "bo"]]),
        ),
        (
            ["ann_2026_1001_a.sh", "bo_2026_1002_a.sh"],
            json!([[null, "ann_2026_1001_a"], [null, "bo_2026_1002_a"]]),
        ),
        (["ann.sh", "bo.sh"], json!([[null, "ann"], [null, "bo"]])),
    ] {
        let lab = class(&paths.map(|path| (path, LEVEL)));
        if paths[0].starts_with("submission") {
            lab.write("in/submission_metadata.yml", metadata);
        }
        lab.ok("run cup.toml");
        assert_eq!(graded(&lab, "", &["id", "student"]), expected);
    }
}

#[test]
fn nobody_passes_or_fails_without_meeting_the_baseline() {
    let lab = canvas_class();
    lab.run("run cup.toml --format swiss:rounds=1")
        .expect_stderr("may never meet a baseline");
    let grades = lab
        .run("grades --json")
        .expect_stderr("neither passed nor failed")
        .json();
    let unmet = items(&grades).iter().filter(|it| it["passed"].is_null());
    assert_eq!(
        Value::from_iter(unmet.map(|it| it["remark"].clone())),
        json!(vec!["never met base"; 2])
    );

    lab.ok("run --game tictactoe in");
    lab.run("grades")
        .expect_code(0)
        .expect_stderr("no brain is a baseline");
    lab.run("grades --for canvas")
        .expect_code(2)
        .expect_stderr("no baseline");
    for (pass, code) in [("60%", 0), ("0,6", 0), ("60", 2), ("0", 2), ("nan", 2)] {
        let run = format!("run --game tictactoe --dry-run in --brain builtin=random pass={pass}");
        lab.run(run).expect_code(code);
    }
}

#[test]
fn each_student_gets_a_page_with_their_own_logs_alone() {
    let lab = canvas_class();
    lab.ok("run cup.toml");
    lab.write("out/notes.html", "mine");
    lab.ok("feedback --out out");
    let pages = ["cy-43.html", "leeann-41.html", "ngbo-42.html", "notes.html"];
    assert_eq!(files(&lab), pages);
    let [cy, ann, bo, _] = pages.map(|file| lab.read(format!("out/{file}")));
    let logs = |page: &str| ["private-1", "private-2"].map(|log| page.contains(log));
    assert_eq!(
        [&ann, &bo, &cy].map(|it| logs(it)),
        [[false; 2], [true, false], [false, true]]
    );
    for part in [
        "forfeited no game",
        "against base",
        "data-replay",
        "Longest move",
        ">passed<",
    ] {
        assert!(ann.contains(part), "{part}");
    }
    assert!(bo.contains(">late<") && bo.contains("status 3"));
    assert!(!ann.contains("not measured") && !ann.contains("assets/"));

    lab.ok("run --game tictactoe builtin:random builtin:greedy");
    assert_eq!(items(&lab.json("feedback --out out")).len(), 2);
    assert_eq!(files(&lab), ["greedy.html", "notes.html", "random.html"]);
    lab.write("out/cy-43.html", "mine too");
    lab.run("feedback cup --out out")
        .expect_code(2)
        .expect_stderr("would be lost");
    assert_eq!(files(&lab).len(), 4);
}

#[test]
fn a_referee_game_is_graded_by_who_finishes_above_and_keeps_its_secrets_until_the_end() {
    let lab = Lab::new();
    lab.bids_referee();
    for (name, bid) in [("high", "9"), ("low", "1"), ("base", "5"), ("odd", "ace")] {
        lab.line_brain(name, &format!("echo {bid}"));
    }
    lab.ok("run --game referee:file=bids.sh,seats=3 ./high ./low ./odd --brain command=./base pass=0.6");
    let expected = json!([["high", true], ["low", false], ["odd", false]]);
    assert_eq!(graded(&lab, "", &["brain", "passed"]), expected);
    lab.ok("feedback --out out");
    let (low, odd) = (lab.read("out/low.html"), lab.read("out/odd.html"));
    assert!(low.contains("dealt") && !low.contains("secret-") && !low.contains("no digit"));
    assert!(odd.contains("no digit") && odd.contains("secret-"));

    lab.ok("void --game 1");
    lab.ok("feedback --out out");
    let low = lab.read("out/low.html");
    assert!(!low.contains("dealt") && low.contains("secret until"));
}

#[test]
fn with_pseudonyms_a_students_own_log_names_no_classmate() {
    let lab = Lab::new();
    lab.bids_referee();
    lab.line_brain(
        "in/Ottoline.sh",
        "echo saw Bartholomew >&2; echo Bartholomew",
    );
    lab.line_brain("in/Bartholomew.sh", "echo 5");
    lab.ok("run --game referee:file=bids.sh,seats=2 --pseudonyms in");
    lab.ok("feedback --out out");
    let page = lab.read("out/Ottoline.html");
    assert!(page.contains("no digit") && !page.contains("Bartholomew"));
}

#[test]
fn only_admins_get_grades_and_feedback() {
    let lab = canvas_class();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    lab.ok("run cup.toml");
    let admin = dashboard.signed_in("admin", "teacher");
    let paths = [
        "grades",
        "grades.csv",
        "feedback.zip",
        "feedback?file=ngbo-42.html",
    ];
    for role in ["viewer", "entrant"] {
        let (url, browser) = (
            lab.token(role),
            dashboard.signed_in(role, &format!("a {role}")),
        );
        for command in ["grades", "feedback --out out"] {
            lab.run(format!("{command} --coordinator {url}"))
                .expect_stderr("admin");
        }
        for path in paths.map(|it| format!("/tournaments/1/{it}")) {
            browser.get(&path).expect_status(403);
            dashboard.stranger().get(&path).expect_status(401);
        }
        browser.get("/tournaments/1").expect_no_text("/grades");
        browser
            .get("/api/tournaments/1/settings")
            .expect_no_text("\"42\"");
    }
    assert!(!lab.path("out").exists());
    admin
        .get("/tournaments/1")
        .expect_text("/tournaments/1/grades");
    let [page, csv, zip, own] = paths.map(|it| {
        admin
            .get(&format!("/tournaments/1/{it}"))
            .expect_status(200)
    });
    page.expect_text("not passed");
    csv.expect_text(&lab.ok("grades --bom"));
    lab.ok("feedback --out out");
    assert_eq!(own.text, lab.read("out/ngbo-42.html"));
    own.expect_text("private-1");
    assert_eq!(
        zip::ZipArchive::new(Cursor::new(zip.bytes)).unwrap().len(),
        3
    );
}
