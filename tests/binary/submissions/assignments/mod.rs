//! Assignments in which students hand in only a function.

mod examples;
mod packages;
mod uploads;

use serde_json::Value;

use crate::harness::{Lab, items};

/// Plays what the student's function `choose` prints when it is given the legal moves.
const HARNESS: &str = r#". ./rules.sh
. ./player.sh
while read -r word rest; do
  case $word in
    com) echo "com ok legal" ;;
    hello | game | board | player) echo "$word ok" ;;
    name) echo "name $OURS" ;;
    legal) legal=$rest ;;
    move) echo "move $(choose $legal)" ;;
    quit) exit ;;
  esac
done
"#;
const C_HARNESS: &str = r#"#include <stdio.h>
#include <string.h>
const char *choose(const char *first_legal);
int main(void) {
    char line[999], word[99], legal[99];
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%98s", word) == 1) {
        if (!strcmp(word, "com")) puts("com ok legal");
        else if (!strcmp(word, "name")) puts("name c");
        else if (strstr("hello game board player", word)) printf("%s ok\n", word);
        else if (!strcmp(word, "legal")) sscanf(line, "legal %98s", legal);
        else if (!strcmp(word, "move")) printf("move %s\n", choose(legal));
        else if (!strcmp(word, "quit")) break;
        fflush(stdout);
    }
}"#;
const C_PLAYER: &str = "const char *choose(const char *first) { return first; }\n";
const FIRST: &str = "choose() { echo \"$1\"; }\n";
const SAME_CELL: &str = "choose() { echo a1; }\n";
const SETTINGS: &str = "game = \"tictactoe\"\nseed = 1\nrated = false\ntime = \"60s/move\"\n";

fn write_harness(lab: &Lab) {
    lab.write("harness/main.sh", HARNESS);
    lab.write("harness/rules.sh", "OURS=ours\n");
}

fn class(lab: &Lab, keys: &str) {
    let brains =
        format!("[[brain]]\ndirectory = \"class\"\n{keys}\n[[brain]]\nbuiltin = \"random\"\n");
    lab.write("cup.toml", format!("{SETTINGS}{brains}"));
}

fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    let found = items(list).iter().find(|row| row[key] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn forfeits(document: &Value, name: &str) -> u64 {
    let row = named(&document["standings"], "brain", name);
    row["forfeits"].as_u64().unwrap()
}

#[test]
fn each_students_file_is_found_and_the_harness_is_never_replaced() {
    let lab = Lab::new();
    write_harness(&lab);
    class(&lab, "harness = \"harness\"\nmodule = \"player.sh\"");
    lab.write("class/ada.sh", FIRST);
    lab.write("class/ben/hw/player (1).sh", SAME_CELL);
    lab.write("class/ben/hw/player (2).sh", FIRST);
    lab.write("class/cleo/mine.sh", FIRST);
    lab.write("class/cleo/main.sh", "exit 3\n");
    lab.write("class/cleo/rules.sh", "exit 4\n");
    lab.write("class/cleo/brain.toml", "command = \"false\"\n");
    lab.write("class/dev/one.sh", FIRST);
    lab.write("class/dev/two.sh", SAME_CELL);
    lab.write("class/eve.c", "int choose;\n");
    let run = lab.run("run cup.toml --json").expect_code(0);
    let run = (run.expect_stderr("ben: plays player (2).sh, chosen over player (1).sh"))
        .expect_stderr("cleo: its brain.toml, main.sh, rules.sh are not used")
        .expect_stderr("2 files that could be player.sh (one.sh, two.sh)")
        .expect_stderr("holds no .sh file with code of its own (it has eve.c)");
    let document = run.json();
    for name in ["ada", "ben", "cleo"] {
        assert_eq!(forfeits(&document, name), 0, "{name}");
    }
    let shown = lab.json("show");
    let cleo = named(&shown["brains"], "name", "cleo");
    assert_eq!(
        (&cleo["given_name"], &cleo["module"]),
        (&"ours".into(), &"player.sh".into())
    );

    // The stored harness is used, also for a brain that was broken and after `show`.
    lab.ok("show --out again");
    lab.write("harness/rules.sh", "exit 5\n");
    lab.write("late/any name.sh", FIRST);
    lab.ok("run again/tournament.toml");
    for tournament in [1, 2] {
        lab.ok(format!("replace {tournament} dev late"));
        let document = lab.json(format!("resume {tournament}"));
        assert_eq!(forfeits(&document, "dev"), 0);
    }
}

#[test]
fn a_compiled_harness_is_linked_with_the_students_function() {
    let lab = Lab::new();
    lab.write("harness.c", C_HARNESS);
    lab.write("ada.c", C_PLAYER);
    lab.ok("check --game tictactoe --time 60s/move --harness harness.c ada.c");
    let alone = lab.run("check --game tictactoe ada.c").expect_code(1);
    alone.expect_stdout("it only defines functions, and has no main");
}

#[test]
#[ignore = "needs make"]
fn a_students_own_build_does_not_stand_in_for_the_harness() {
    let lab = Lab::new();
    lab.write("harness/harness.c", C_HARNESS);
    lab.write(
        "harness/Makefile",
        "run: harness.o player.o\n\tcc -o run $^\n",
    );
    lab.write("ada/player.c", C_PLAYER);
    lab.write("ada/harness.o", "stale");
    let stale = lab.compile_c("run", "int main(void) { return 42; }");
    std::fs::rename(stale, lab.path("ada/run")).unwrap();
    lab.ok("check --game tictactoe --time 60s/move --harness harness --module player.c ada");
}

#[test]
fn the_organisers_mistakes_are_refused() {
    let lab = Lab::new();
    write_harness(&lab);
    lab.write("class/ada.sh", FIRST);
    lab.write("lone.py", "import agent\n");
    for (keys, cause) in [
        ("module = \"player\"", "module needs a harness"),
        ("harness = \"nowhere\"", "nowhere"),
        ("harness = \"harness\"", "give module with its suffix"),
        (
            "harness = \"harness\"\nmodule = \"../player.sh\"",
            "module takes a name",
        ),
        ("harness = \"lone.py\"", "it never mentions player"),
        (
            "harness = \"lone.py\"\nmodule = \"lone\"",
            "it is itself called lone.py",
        ),
    ] {
        class(&lab, keys);
        lab.run("run cup.toml").expect_code(2).expect_stderr(cause);
    }
}
