//! `token create`, `list` and `revoke`.

use serde_json::{Value, json};

use crate::harness::{Lab, items};

fn names(list: &Value) -> Vec<&str> {
    items(list)
        .iter()
        .flat_map(|token| token["name"].as_str())
        .collect()
}

#[test]
fn a_token_is_only_a_url_and_works_until_it_is_revoked() {
    let lab = Lab::new();
    let coordinator = lab.coordinator();
    let printed = lab.ok("token create --role viewer --name projector");
    let url = printed.strip_suffix('\n').unwrap();
    assert!(url.contains(&coordinator.address) && !url.contains(char::is_whitespace));
    assert_eq!(lab.json(["status", "--coordinator", url]), json!([]));
    lab.run(["token", "list", "--coordinator", url])
        .expect_code(1);

    lab.run("token revoke projectr")
        .expect_code(2)
        .expect_stderr("projector");
    lab.ok("token revoke projector");
    lab.run(["status", "--coordinator", url])
        .expect_code(1)
        .expect_stderr("token");
    let list = lab.json("token list");
    assert_eq!(names(&list), ["projector"]);
    assert_eq!(
        (&list[0]["role"], &list[0]["revoked"]),
        (&json!("viewer"), &json!(true))
    );
}

#[test]
fn a_mistake_in_a_name_or_a_list_makes_no_data_folder() {
    let lab = Lab::new();
    lab.write("class.xlsx", b"PK\x03\x04");
    for (flags, expected) in [
        ("--role worker --name ' '", "1 to 200 characters"),
        ("--names class.xls", "did you mean \"class.xlsx\"?"),
        ("--names class.xlsx", "save the list as CSV"),
    ] {
        let output = lab.run(format!("token create {flags}"));
        output.expect_code(2).expect_stderr(expected);
        assert!(!lab.data().exists(), "{flags}");
    }
}

#[test]
fn a_class_list_gives_each_entrant_one_token() {
    let lab = Lab::new();
    let _coordinator = lab.coordinator();
    let from_excel = b"First name;Surname\r\nAda;Byron\r\n\xc9mile;Borel\r\n;\r\n";
    lab.write("class.csv", from_excel);
    let made = lab.json("token create --role entrant --names class.csv");
    assert_eq!(names(&made), ["Ada Byron", "Émile Borel"]);
    for token in items(&made) {
        lab.ok(["status", "--coordinator", token["url"].as_str().unwrap()]);
    }

    lab.write("grown.txt", "Ada Byron\nKurt Gödel\n");
    let output = lab.run("token create --names grown.txt --json");
    assert_eq!(names(&output.json()), ["Kurt Gödel"]);
    output.expect_code(0).expect_stderr("Ada Byron already");

    lab.write("twice.txt", "Alan\nGrace\nAlan\n");
    lab.run("token create --names twice.txt")
        .expect_code(2)
        .expect_stderr("lines 1 and 3");
    assert_eq!(names(&lab.json("token list")).len(), 3);
}

#[test]
fn a_group_column_makes_teams_only_with_the_flag() {
    let lab = Lab::new();
    lab.write("old.csv", "name,team\nAda,Red\nBo,Red\n");
    let alone = lab.run("token create --names old.csv --json");
    assert!(items(&alone.json()).iter().all(|it| it["team"].is_null()));
    alone.expect_stderr("--teams");
    lab.write("new.csv", "name,group\nCy,Red\nDi,Red\n");
    let teamed = lab.json("token create --names new.csv --teams");
    assert!(items(&teamed).iter().all(|it| it["team"] == "Red"));
}

#[test]
fn namesakes_are_told_apart_by_their_ids() {
    let lab = Lab::new();
    let header = "Name,Student ID,Email\nJo Smith,007,a@x.org\n";
    lab.write("class.csv", header);
    let first = &lab.json("token create --names class.csv")[0];
    assert!(first["identifier"] == "007" && first["email"] == "a@x.org");
    lab.write("class.csv", format!("{header}Jo Smith,008,b@x.org\n"));
    let added = lab.json("token create --names class.csv");
    assert_eq!(names(&added), ["Jo Smith (008)"]);
}
