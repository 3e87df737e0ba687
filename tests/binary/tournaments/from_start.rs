//! `replace --from-start`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::{Lab, items, wait_until};

const STRONG: &str = "search:depth=4";
const FORMATS: [&str; 3] = ["groups", "swiss", "knockout"];

/// Eight brains, of which `late` is the given one. The others are random, unless they are `rest`.
fn write_cup(lab: &Lab, format: &str, late: &str, rest: &str) {
    let mut file = format!(
        "name = 'cup'\ngame = 'connect-four'\nformat = '{format}'\nseed = 3\ntime = '170s/move'\n\
         [[brain]]\nname = 'late'\n{late}\n"
    );
    for number in 1..8 {
        file += &format!("[[brain]]\nname = 'b{number}'\n{rest}\n");
    }
    lab.write("cup.toml", file);
}

fn played(format: &str, late: &str) -> Lab {
    let lab = Lab::new();
    lab.shell_brain("dead", "exit 1");
    write_cup(&lab, format, late, "builtin = 'random'");
    lab.ok("run cup.toml");
    lab
}

/// By round, with what decides and records each game.
fn games(lab: &Lab) -> BTreeMap<String, Value> {
    let game = |it: &Value| {
        let course = json!([it["first"], it["second"], it["moves"], it["winner"]]);
        (it["round"].as_str().unwrap().to_owned(), course)
    };
    items(&lab.json("games")).iter().map(game).collect()
}

fn results(lab: &Lab) -> [Value; 4] {
    let standings = lab.json("standings")["standings"].take();
    [
        standings,
        lab.json("tables"),
        lab.json("ratings"),
        json!(games(lab)),
    ]
}

fn fresh(format: &str) -> [Value; 4] {
    results(&played(format, &format!("builtin = '{STRONG}'")))
}

/// The ids of the games after the first stage, by `fields`.
fn later_ids(lab: &Lab, fields: &[&str]) -> BTreeMap<String, Value> {
    let games = lab.json("games");
    let is_kept = |it: &&Value| it["stage"] != 1 && it["first"] != "late" && it["second"] != "late";
    let key = |game: &Value| fields.iter().map(|it| game[it].to_string()).collect();
    let later = items(&games).iter().filter(is_kept);
    later.map(|it| (key(it), it["id"].clone())).collect()
}

/// Asserts that each game that is in both has its old id, and returns how many there are.
fn count_kept(before: &BTreeMap<String, Value>, after: &BTreeMap<String, Value>) -> usize {
    let both = before
        .iter()
        .filter_map(|(key, id)| Some((id, after.get(key)?)));
    both.map(|(old, new)| assert_eq!(old, new)).count()
}

#[test]
fn a_strong_late_entry_wins_as_it_would_have_in_a_fresh_run() {
    let mut kept = 0;
    for format in FORMATS {
        let lab = played(format, "command = './dead'");
        let (before, ids) = (
            results(&lab),
            later_ids(&lab, &["round", "first", "second"]),
        );
        let replace = format!("replace cup late builtin:{STRONG} --from-start");
        let plan = lab.json(format!("{replace} --dry-run"))["replay"].take();
        assert_eq!(results(&lab), before);
        let sum = ["kept", "annulled", "set_aside"].map(|it| plan[it].as_u64().unwrap());
        assert_eq!(sum.iter().sum::<u64>(), games(&lab).len() as u64);
        assert_eq!(sum[2], ids.len() as u64);

        let output = lab.run(format!("{replace} --note appeal --json"));
        let output = output.expect_code(0).expect_stderr("To be drawn again");
        assert_eq!(output.json()["replay"], plan);
        assert_eq!(output.json()["games_played"], plan["kept"]);
        assert_eq!(output.json()["warnings"], json!([]));
        assert_eq!(lab.json("resume cup")["standings"][0]["brain"], "late");
        assert_eq!(results(&lab), fresh(format), "{format}");
        kept += count_kept(&ids, &later_ids(&lab, &["round", "first", "second"]));
        let audit = lab.json("audit");
        assert_eq!(
            json!([audit[0]["action"], audit[0]["note"]]),
            json!(["replace", "appeal"])
        );
        assert!(audit[0]["detail"].to_string().contains("drawn again"));
    }
    assert!(kept > 0);
}

#[test]
fn a_plain_replacement_in_a_later_stage_points_to_the_flag() {
    let lab = played("knockout", "command = './dead'");
    let replace = format!("replace cup late builtin:{STRONG}");
    for flag in ["--dry-run", ""] {
        let output = lab.run(format!("{replace} {flag}")).expect_code(0);
        output.expect_stderr("replace --from-start");
    }
    assert_ne!(lab.json("resume cup")["standings"][0]["brain"], "late");
    lab.ok(format!("{replace} --from-start"));
    lab.ok("resume cup");
    assert_eq!(results(&lab), fresh("knockout"));
}

#[test]
fn programs_keep_their_games_at_another_table_but_not_those_of_a_replaced_program() {
    let lab = Lab::new();
    lab.shell_brain("dead", "exit 1");
    lab.shell_brain("bot", "");
    write_cup(
        &lab,
        "swiss:rounds=7",
        "command = './dead'",
        "command = './bot'",
    );
    lab.ok("run cup.toml");
    let pairing = ["stage", "first", "second"];
    let (by_pairing, by_round) = (
        later_ids(&lab, &pairing),
        later_ids(&lab, &["round", "first", "second"]),
    );
    lab.ok(format!("replace cup late builtin:{STRONG} --from-start"));
    lab.ok("resume cup");
    let in_place = count_kept(&by_round, &later_ids(&lab, &["round", "first", "second"]));
    assert!(count_kept(&by_pairing, &later_ids(&lab, &pairing)) > in_place);

    lab.ok("replace cup late ./dead --from-start");
    lab.ok("replace cup b1 ./dead");
    let standings = lab.json("resume cup")["standings"].take();
    let b1 = items(&standings)
        .iter()
        .find(|it| it["brain"] == "b1")
        .unwrap();
    assert_eq!(
        b1["forfeits"],
        items(&lab.json("games --brain b1"))
            .iter()
            .filter(|it| it["first"] != "late")
            .count()
    );
}

#[test]
fn a_brain_that_withdrew_later_is_out_from_the_start() {
    let lab = played("swiss", "command = './dead'");
    lab.ok("withdraw cup b2");
    lab.run(format!("replace cup late builtin:{STRONG} --from-start"))
        .expect_code(0)
        .expect_stderr("withdrawal of brain \"b2\"");
    let standings = lab.json("resume cup")["standings"].take();
    assert_eq!(
        [&standings[0]["brain"], &standings[7]["brain"]],
        ["late", "b2"]
    );
    assert_eq!(lab.json("games --brain b2"), json!([]));
}

#[test]
fn it_works_under_way_and_across_a_kill_of_the_coordinator() {
    let lab = Lab::new();
    // It loses its first match, and then holds up the second round.
    let held = lab.path("held");
    lab.shell_brain(
        "stuck",
        &format!("[ -e '{}' ] && sleep 160; exit 1", held.display()),
    );
    write_cup(&lab, "swiss", "command = './stuck'", "builtin = 'random'");
    let mut coordinator = lab.coordinator();
    let url = lab.token("worker");
    let _worker = lab.worker(&url, "w1", 2);
    lab.ok("run cup.toml");
    lab.write("held", "");
    let last = lab.json("games --brain late");
    let last = items(&last).iter().find(|it| it["stage"] == 3).unwrap();
    lab.ok(format!("void --game {}", last["id"]));
    wait_until("a game of the last round is out", || {
        lab.ok("workers --json").contains("\"leased\":1")
    });
    lab.ok("pause cup");
    lab.ok(format!("replace cup late builtin:{STRONG} --from-start"));
    coordinator.restart();
    lab.ok("resume cup");
    lab.wait_for_games(10);
    coordinator.restart();
    assert_eq!(lab.json("watch cup")["state"], "finished");
    assert_eq!(results(&lab), fresh("swiss"));
}
