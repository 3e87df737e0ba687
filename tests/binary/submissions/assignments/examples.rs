//! The assignments of examples/course, and work that is handed in without their harness.

use super::{forfeits, named};
use crate::harness::{Lab, Process, offline_pip, repository_file};

fn example(path: &str) -> String {
    let file = repository_file(&format!("examples/course/{path}"));
    file.to_str().unwrap().to_owned()
}

/// Plays an example, in which only the student `failing` forfeits, and returns the causes.
fn play(language: &str, students: &[&str], failing: &str) -> String {
    let lab = Lab::new();
    let mut run = lab.command(["run", &example(&format!("{language}/cup.toml")), "--json"]);
    run.args(["--seed=1", "--margin=60s", "--startup=60s"]);
    run.envs(offline_pip());
    let document = Process::start(&mut run, "").wait().expect_code(0).json();
    for name in students {
        assert_eq!(forfeits(&document, name), 0, "{name}");
    }
    assert!(forfeits(&document, failing) > 0);
    assert!(named(&document["standings"], "brain", "ada")["wins"].as_u64() > Some(0));
    lab.ok("incidents --once")
}

#[test]
#[ignore = "needs Python with pip, and the wheel of numpy in the folder wheels of its prefix"]
fn the_python_assignment_plays_and_blames_the_students_line() {
    let causes = play("python", &["ada", "ben", "cleo"], "dev");
    assert!(
        causes.contains("IndexError: list index out of range (player.py, line 6)"),
        "{causes}"
    );
}

#[test]
#[ignore = "needs Java and Python"]
fn the_java_assignment_plays_and_blames_the_students_line() {
    let causes = play("java", &["ada", "ben"], "cleo");
    assert!(causes.contains("(Player.java:5)"), "{causes}");
}

#[test]
#[ignore = "needs Python"]
fn python_work_of_any_shape_runs_under_the_harness() {
    let lab = Lab::new();
    let harness = example("python/harness");
    let check = |work| {
        lab.run([
            "check",
            "--game=connect-four",
            "--time=60s/move",
            "--harness",
            &harness,
            work,
        ])
    };
    let pick =
        "import os\nos.system('echo noise')\ndef pick(board):\n    return board[0].index(0)\n";
    lab.write("package/ai/__init__.py", "");
    lab.write("package/ai/util.py", pick);
    lab.write(
        "package/ai/mine.py",
        "from .util import pick\ndef get_move(b):\n    return pick(b)\n",
    );
    lab.write("package/operator.py", "raise SystemExit(9)\n");
    check("package").expect_code(0);
    lab.write("nested/src/util (1).py", pick);
    lab.write(
        "nested/src/v2.py",
        "from util import pick\nget_move = pick\n",
    );
    lab.write("nested/tests/test_v2.py", "def get_move(b): pass\n");
    check("nested").expect_code(0);

    lab.write("wrong.py", "def get_move(board):\n    return 'left'\n");
    check("wrong.py")
        .expect_code(1)
        .expect_stdout("status 1: get_move returned 'left'");
    lab.write(
        "library.py",
        "import random\ndef get_move(board):\n    return random.choice([])\n",
    );
    check("library.py")
        .expect_code(1)
        .expect_stdout("(player.py, line 3)");
}

#[test]
#[ignore = "needs Python and Node"]
fn without_a_harness_a_function_is_told_so() {
    let lab = Lab::new();
    lab.write("bot.js", "exports.getMove = (board) => 0;\n");
    let python =
        ["ben.py", "../harness/player.py"].map(|it| example(&format!("python/submissions/{it}")));
    let cell = r#"{"cells": [{"cell_type": "code", "source": "!ls\nclass Agent: pass"}]}"#;
    lab.write("bot.ipynb", cell);
    for work in ["bot.js", "bot.ipynb", &python[0], &python[1]] {
        let report = lab
            .run(["check", "--game=connect-four", work])
            .expect_code(1);
        let report = report.expect_stdout("only defines functions or classes");
        assert!(!report.stdout.contains("status 0"), "{}", report.stdout);
    }
}

#[test]
#[ignore = "needs python3"]
fn a_python_file_that_was_saved_as_utf16_plays() {
    let lab = Lab::new();
    let source = "\u{feff}def get_move(board):\r\n    return board[0].index(0)  # é\r\n";
    let bytes = Vec::from_iter(source.encode_utf16().flat_map(u16::to_le_bytes));
    lab.write("wide.py", bytes);
    let harness = example("python/harness");
    let check = ["check", "--game=connect-four", "--time=60s/move"];
    lab.run([&check[..], &["--harness", &harness, "wide.py"]].concat())
        .expect_code(0);
}
