//! Uploads and `enter` under a stored harness.

use serde_json::json;

use super::{FIRST, SAME_CELL, SETTINGS, forfeits, named, write_harness};
use crate::dashboard::{Browser, Dashboard};
use crate::harness::{Lab, items, wait_until};
use crate::submissions::grades::graded;

const ENTRANTS: &str = "[[brain]]\nentrants = true\nharness = \"harness\"\nmodule = \"player.sh\"\n\
                        [[brain]]\nbuiltin = \"random\"\n";

/// Uploads one file, and waits until the student's page has `text`.
pub fn hand_in(student: &Browser, field: (&str, &str), file: (&str, &str), text: &str) {
    let files = [("files", file.0, file.1.as_bytes())];
    let reply = student
        .upload("/entry", &[field], &files)
        .expect_status(303);
    let page = reply.header("location").unwrap().split('#').next().unwrap();
    wait_until(text, || student.get(page).text.contains(text));
}

pub fn wait_for_win_or_loss(lab: &Lab, name: &str) {
    wait_until("the brain has played", || {
        let document = lab.json("standings 1");
        let mut rows = items(&document["standings"]).iter();
        rows.any(|row| row["brain"] == name && row["games"].as_u64() > Some(0))
    });
    assert_eq!(forfeits(&lab.json("standings 1"), name), 0);
}

#[test]
fn uploads_and_entered_files_play_under_a_leagues_stored_harness() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    write_harness(&lab);
    lab.write(
        "term.toml",
        format!("{SETTINGS}format = \"league\"\nopen = true\n{ENTRANTS}"),
    );
    lab.ok("run --detach term.toml");
    lab.write("harness/rules.sh", "exit 5\n");

    let (ann, term) = (dashboard.signed_in("entrant", "ann"), ("tournament", "1"));
    hand_in(&ann, term, ("notes.c", "int x;"), "holds no .sh file");
    hand_in(&ann, term, ("a.sh", SAME_CELL), "a1 is illegal");
    hand_in(&ann, term, ("main.sh", FIRST), "You play as");
    wait_for_win_or_loss(&lab, "ann");
    lab.write("solution.sh", FIRST);
    lab.ok("enter 1 solution.sh --name ours");
    wait_for_win_or_loss(&lab, "ours");
    lab.shell_brain("whole.sh", "");
    lab.ok("enter 1 whole.sh --standalone");
    wait_for_win_or_loss(&lab, "whole");

    lab.run("show 1 --toml")
        .expect_stderr("no unchanged original was found");
    lab.ok("show 1 --out again");
    lab.ok("stop 1");
    lab.ok("run --detach again/tournament.toml");
    let bob = dashboard.signed_in("entrant", "bob");
    hand_in(&bob, ("tournament", "2"), ("b.sh", FIRST), "You play as");
}

#[test]
fn a_passing_upload_for_the_bare_game_is_put_under_the_harness() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 1");
    write_harness(&lab);
    lab.write("cup.toml", format!("{SETTINGS}{ENTRANTS}"));
    lab.run("run cup.toml")
        .expect_code(2)
        .expect_stderr("open = true");

    lab.shell_brain("bot.sh", "");
    let both = format!("{FIRST}[ -n \"$OURS\" ] && return\n{}", lab.read("bot.sh"));
    let ann = dashboard.signed_in("entrant", "ann");
    hand_in(&ann, ("game", "tictactoe"), ("bot.sh", &both), ">passed<");
    let bob = dashboard.signed_in("entrant", "bob");
    let function = ("bot.c", "int choose(void) { return 0; }");
    hand_in(
        &bob,
        ("game", "tictactoe"),
        function,
        "only in an open tournament",
    );
    let run = lab.run("run cup.toml --json").expect_stderr("open = true");
    assert_eq!(forfeits(&run.json(), "ann"), 0);
    assert_eq!(
        named(&lab.json("show")["brains"], "name", "ann")["given_name"],
        "ours"
    );
}

#[test]
fn a_final_keeps_the_harness_the_pseudonyms_and_the_late_marks() {
    let lab = Lab::new();
    let dashboard = Dashboard::start(&lab, "--slots 2");
    write_harness(&lab);
    let keys = "format = \"league\"\nopen = true\npseudonyms = true\n";
    lab.write("term.toml", format!("{SETTINGS}{keys}{ENTRANTS}"));
    lab.ok("run --detach term.toml");
    for name in ["ann", "bob"] {
        let student = dashboard.signed_in("entrant", name);
        hand_in(
            &student,
            ("tournament", "1"),
            ("a.sh", FIRST),
            "You play as",
        );
    }
    lab.ok("amend 1 --deadline 2020-01-01");
    lab.ok("extend 1 ann now");
    lab.ok("final 1");
    lab.write("appeal.sh", format!("# fixed\n{FIRST}"));
    lab.ok("replace 2 bob appeal.sh");
    lab.ok("watch 2");
    assert!(lab.ok("audit 2").contains("by another program;"));
    assert_eq!(
        graded(&lab, "2", &["student", "late", "forfeits"]),
        json!([["ann", false, 0], ["bob", true, 0]])
    );
    let pseudonyms = graded(&lab, "2", &["student", "pseudonym"]);
    assert!(pseudonyms[0][1].is_string() && pseudonyms[1][1].is_string());
    assert_eq!(pseudonyms, graded(&lab, "1", &["student", "pseudonym"]));
}
