//! Uploads and `enter` under a stored harness.

use super::{FIRST, SAME_CELL, SETTINGS, forfeits, named, write_harness};
use crate::dashboard::{Browser, Dashboard};
use crate::harness::{Lab, items, wait_until};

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
    assert_eq!(forfeits(&lab.json("run cup.toml"), "ann"), 0);
    assert_eq!(
        named(&lab.json("show")["brains"], "name", "ann")["given_name"],
        "ours"
    );
}
