//! What goes wrong in a course: lost links, late uploads, and a final that comes too soon.

use serde_json::json;

use super::open::{FAR, OPEN};
use super::*;
use crate::harness::{items, wait_until};
use crate::submissions::grades::graded;

/// Makes a token for each student of the list who has none.
fn invite<'a, const N: usize>(lab: &'a Lab, list: &str, flags: &str) -> [TokenHolder<'a>; N] {
    lab.write("class.csv", list);
    let tokens = lab.json(format!("token create --names class.csv {flags}"));
    assert_eq!(items(&tokens).len(), N);
    std::array::from_fn(|it| TokenHolder::with_url(lab, tokens[it]["url"].as_str().unwrap()))
}

/// What a brain does before each move so as to wait for the file `gate`.
fn held(lab: &Lab) -> String {
    let gate = lab.path("gate");
    format!("until [ -e '{}' ]; do sleep 0.01; done", gate.display())
}

#[test]
fn a_new_link_keeps_the_students_uploads_and_extension() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!(
        "{OPEN} --deadline 2020-01-01 --time 60s/move builtin:random"
    ));
    let [ann, bob] = invite(&lab, "name,id\nann,1\nbob,2\n", "");
    lab.ok(format!("extend cup ann {FAR}"));
    let unchecked = ann.upload_to("cup", &held(&lab)).unwrap();
    bob.hand_in("", "passed");
    lab.ok("token revoke ann");
    lab.ok("token revoke bob");

    let again = lab.run("token create --role entrant --name ann --json");
    let again = again.expect_stderr("ann keeps the 1 upload").json();
    let ann = TokenHolder::with_url(&lab, again["url"].as_str().unwrap());
    let [other_bob] = invite(&lab, "name,id\nbob,3\n", "");
    assert!(other_bob.entries().is_empty());
    lab.write("gate", "");
    assert!(ann.expect(unchecked, "passed").current);
    assert!(!ann.hand_in("", "passed").late);
    lab.ok("extend cup ann now");
    lab.ok("watch 1");
    assert_eq!(
        graded(&lab, "1", &["student", "id", "remark"]),
        json!([["ann", "1", null], ["bob", "3", "never uploaded"]])
    );
}

#[test]
fn each_student_has_one_grade_after_tokens_are_revoked() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!("{OPEN} --deadline {FAR}"));
    let list = "name,id,team\nann,1,\nbob,2,Red\ncy,3,Red\n";
    let [ann, bob, _] = invite(&lab, list, "--teams");
    ann.hand_in("", "passed");
    bob.hand_in("", "passed");
    lab.ok("amend cup --deadline now");
    lab.ok("watch 1");
    lab.ok("amend cup --deadline 2020-01-01");
    lab.ok("token revoke ann");
    lab.ok("token revoke Red");
    let [_] = invite(&lab, "name,id\nann,1\n", "");
    assert_eq!(
        graded(&lab, "1", &["student", "id", "late", "points"]),
        json!([
            ["ann", "1", true, 1.0],
            ["bob", "2", true, 1.0],
            ["cy", "3", true, 1.0]
        ])
    );
}

#[test]
fn late_uploads_do_not_push_out_the_last_one_on_time() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!("{OPEN} --deadline {FAR}"));
    let ann = TokenHolder::new(&lab, "entrant", "ann");
    ann.hand_in("exit 7", "failed");
    lab.ok("amend cup --deadline now");
    ann.hand_in("# late", "passed");
    lab.ok("uploads cup --on-time --out copies");
    assert!(lab.read("copies/ann/bot").contains("exit 7"));
}

#[test]
fn the_final_of_a_cup_adds_a_student_whose_extension_came_after_its_start() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!(
        "{OPEN} --deadline {FAR} --pseudonyms --games 4 builtin:random"
    ));
    let [ann, bob, cy] = invite(&lab, "name,id\nann,1\nbob,2\ncy,3\n", "");
    ann.hand_in("", "passed");
    lab.run("final cup").expect_code(2);
    lab.ok("amend cup --deadline now");
    lab.run("watch 1")
        .expect_code(0)
        .expect_stderr("\"cy\" uploaded nothing");
    bob.hand_in("# bob", "passed");
    cy.hand_in("# cy", "passed");
    let advice = "final 1 --format round-robin --games 4";
    lab.run("extend cup bob now").expect_stderr(advice);

    let again = lab.run(format!("{advice} --json"));
    let again = again
        .expect_stderr("3 brains, 1 of them new")
        .expect_stderr("leaves out student \"cy\",")
        .json();
    let mut rows = items(&again["standings"]).iter();
    let own = rows.find(|it| it["real_name"] == "bob").unwrap();
    assert!(own["brain"] != "bob" && own["games"] == 8 && own["forfeits"] == 0);
    assert_eq!(
        graded(&lab, "2", &["student", "id", "late", "remark"]),
        json!([
            ["ann", "1", false, null],
            ["bob", "2", false, null],
            ["cy", "3", true, "uploaded late, and did not play"]
        ])
    );
}

#[test]
fn a_final_warns_of_the_uploads_that_it_misses() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.ok(format!(
        "{OPEN} --format league --deadline {FAR} --time 60s/move builtin:random builtin:greedy"
    ));
    let warned = |text| {
        lab.run("final 1 --detach")
            .expect_code(0)
            .expect_stderr(text)
    };
    warned("the deadline allows uploads until 2090");
    let ann = TokenHolder::new(&lab, "entrant", "ann");
    ann.upload_to("cup", &held(&lab)).unwrap();
    lab.ok("amend cup --deadline now");
    lab.ok("extend cup ann 2091-01-01T00:00:00Z");
    warned("an extension allows uploads until 2091").expect_stderr("still to be checked");
    lab.write("gate", "");
}

#[test]
fn a_finals_time_replaces_that_of_the_uploads_and_an_anchor_is_no_student() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator_with("--slots 2");
    lab.write(
        "term.toml",
        "name = 'cup'\ngame = 'tictactoe'\nformat = 'league'\nopen = true\n\
         [[brain]]\nentrants = true\ntime = '50s/move'\n\
         [[brain]]\ncommand = './base'\nanchor = 0\ntime = '40s/move'\n",
    );
    lab.shell_brain("base", "");
    lab.ok("run --detach term.toml");
    TokenHolder::new(&lab, "entrant", "ann").hand_in("", "passed");
    wait_until("ann plays", || {
        items(&lab.json("standings 1")["standings"]).len() == 2
    });
    assert!(
        !lab.run("grades 1")
            .expect_code(0)
            .stderr
            .contains("leaves out")
    );
    lab.run("final 1 --time 30s/move --rank-by points")
        .expect_code(0)
        .expect_stderr("does not apply to brain \"base\"");
    let shown = lab.ok("show 2 --json");
    assert!(
        shown.contains("40s/move") && !shown.contains("50s/move"),
        "{shown}"
    );
}

#[test]
fn an_upload_cannot_take_the_real_name_of_a_student_in_the_directory() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    lab.shell_brain("class/ann.sh", "");
    lab.shell_brain("class/bob.sh", "");
    lab.ok(format!(
        "{OPEN} --deadline {FAR} --pseudonyms --brain directory=class"
    ));
    let refusal = TokenHolder::new(&lab, "entrant", "ann").upload_to("cup", "");
    assert!(
        refusal
            .unwrap_err()
            .message()
            .contains("is called \"ann\" too")
    );
}
