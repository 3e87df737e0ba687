//! Submissions that say nothing of how they start, and the names that course sites give them.

use super::archives::zip;
use super::*;

const C: &str = "int main(void) { getchar(); }";
const READER: &str = "for line in sys.stdin: pass";
const CC: &str = "cc -O2 -pthread -o ./brain.out";

#[test]
fn the_build_and_command_follow_from_the_submitted_files() {
    let java = "package a.b; public class Bot { public static void main(String[] x) {} }";
    let cases: &[(&[(&str, &str)], String)] = &[
        (
            &[("-x.c", C), ("x.exe", "MZ")],
            format!("{CC} ./-x.c -lm => ./brain.out"),
        ),
        (
            &[
                ("a.c", C),
                ("b.c", "#ifdef T\nint main() {}\n#endif"),
                ("test.c", C),
            ],
            format!("{CC} ./a.c ./b.c -lm"),
        ),
        (
            &[
                ("a.c", "#include \"b.c\"\nint main() {}"),
                ("b.c", "int b;"),
            ],
            format!("{CC} ./a.c -lm"),
        ),
        (
            &[("main.c", C), ("v1/game.c", C), ("v1/b.c", "int b;")],
            format!("{CC} ./main.c -lm"),
        ),
        (
            &[("src/a.c", C), ("plot.py", "x = 1"), ("build.sh", SCRIPT)],
            format!("{CC} -iquote./ ./src/a.c -lm"),
        ),
        (&[("a.cpp", C), ("b.c", "int b;")], "c++ -O2".into()),
        (
            &[("a.c", C), ("a.o", "x"), ("a.exe", "MZ"), ("Makefile", "")],
            "make =>  [Makefile, a.c]".into(),
        ),
        (
            &[
                ("a.c", C),
                ("Makefile", ""),
                ("brain.toml", "command = './a'"),
            ],
            "make => ./a".into(),
        ),
        (
            &[("é.java", java), ("lib/x.jar", "PK"), ("Makefile", "")],
            "javac -encoding UTF-8 -d . -cp .:lib/x.jar ./Bot.java => java -cp .:lib/x.jar a.b.Bot"
                .into(),
        ),
        (
            &[("A.java", "class A {}")],
            "broken: none of its Java files has a main".into(),
        ),
        (
            &[
                ("a.py", SCRIPT),
                ("b.py", "import a"),
                ("test_b.py", "import b"),
            ],
            "python3 ./b.py".into(),
        ),
        (
            &[("a.py", "x = 1"), ("b.py", READER)],
            "python3 ./b.py".into(),
        ),
        (
            &[
                ("p/__init__.py", ""),
                ("p/a.py", "from p.b import c"),
                ("p/b.py", "c = 1"),
            ],
            "python3 -mp.a".into(),
        ),
        (
            &[("v1.py", READER), ("v2.py", READER)],
            "broken: it holds 2 files".into(),
        ),
        (&[("a.py", "")], "broken: a.py is empty".into()),
        (
            &[("io.py", READER), ("mine.py", "import io")],
            "python3 ./mine.py".into(),
        ),
        (
            &[
                ("mine.py", "if __name__ == '__main__': input()"),
                ("stats.py", "import mine\nmine.count()"),
            ],
            "broken: it holds 2 files".into(),
        ),
        (
            &[("a.ipynb", "{}")],
            "broken: a.ipynb cannot be read as a notebook".into(),
        ),
        (&[("a.js", "x")], "node ./a.js".into()),
        (
            &[("a.go", "func main() {}"), ("a_test.go", "x")],
            "go build -o ./brain.out ./a.go =>".into(),
        ),
        (
            &[("a.rs", "fn main() {}"), ("b.rs", "x")],
            "rustc -O".into(),
        ),
        (
            &[("a.hs", "x")],
            "broken: its language has no usual build".into(),
        ),
        (
            &[
                ("README.md", ""),
                ("w/run", "\u{feff}#!/bin/sh\r\n"),
                ("w/venv/pyvenv.cfg", ""),
                ("w/venv/x.py", ""),
            ],
            "./run [run]".into(),
        ),
    ];
    for (files, expected) in cases {
        let dir = TestDir::new();
        for (path, text) in *files {
            dir.write(&format!("in/a/{path}"), text);
        }
        let zipped: Vec<_> = files
            .iter()
            .map(|(path, text)| (*path, text.as_bytes()))
            .collect();
        dir.write("in/b.zip", zip(&[("inner.zip", &zip(&zipped))]));
        let brains = dir.brains("directory = 'in'");
        expect(&brains, &[("a", expected), ("b", expected)]);
        match expected.strip_prefix("broken: ") {
            Some(cause) => dir.refuses_brain("folder = 'in/a'", cause),
            None => expect(&dir.brains("folder = 'in/a'"), &[("a", expected)]),
        }
    }
}

#[test]
fn course_site_files_are_grouped_by_student_in_a_folder_or_a_zip() {
    let inner = zip(&[("bot.py", b"x")]);
    let files: &[(&str, &[u8])] = &[
        ("A e\u{301}_11_assignsubmission_file_/work.zip", &inner),
        (
            "A e\u{301}_11_assignsubmission_onlinetext_/onlinetext.html",
            b"",
        ),
        ("B_12_assignsubmission_file_report.pdf", b""),
        ("B_13_assignsubmission_file_bot.py", b"x"),
        ("T 1_c_attempt_2025-01-31-12-00-00.txt", b""),
        ("T 1_c_attempt_2025-01-31-12-00-00_bot.py", b"x"),
        ("d_LATE_14_500001_bot-1.py", b"import board"),
        ("d_LATE_14_500002_board-2.py", b"x"),
        ("index.html", b""),
    ];
    let dir = TestDir::new();
    for (path, content) in files {
        dir.write(&format!("in/{path}"), content);
    }
    dir.write("in.zip", zip(files));
    dir.write("wrapped.zip", {
        let paths: Vec<String> = files.iter().map(|(path, _)| format!("x/{path}")).collect();
        let wrapped = paths.iter().zip(files).map(|(path, it)| (&**path, it.1));
        zip(&wrapped.collect::<Vec<_>>())
    });
    for class in ["in", "in.zip", "wrapped.zip"] {
        expect(
            &dir.load(&format!("--game gomoku {class}")).brains,
            &[
                ("A é", "python3 ./bot.py [bot.py]"),
                ("B 12", "broken: it holds no executable"),
                ("B 13", "python3 ./bot.py [bot.py]"),
                ("c", "python3 ./bot.py"),
                ("d", "python3 ./bot.py [board.py, bot.py]"),
            ],
        );
    }
}

#[test]
fn a_zip_of_folders_is_a_class_only_if_it_is_said_to_be() {
    let dir = TestDir::new();
    dir.write("in.zip", zip(&[("a/bot.py", b"x"), ("b/bot.py", b"x")]));
    dir.refuses("--game gomoku in.zip", "if it holds a whole class");
    assert_eq!(dir.brains("directory = 'in.zip'").len(), 2);
}

#[test]
fn only_gomocup_entries_wait_for_a_worker_with_wine() {
    let dir = TestDir::new();
    dir.write("in/a.exe", WINDOWS)
        .write("in/pbrain-b.exe", WINDOWS);
    expect(
        &dir.brains_within(RunsOn::Farm, "directory = 'in'"),
        &[
            ("a", "broken: a.exe is a Windows program"),
            ("pbrain-b", "./pbrain-b.exe"),
        ],
    );
}

#[test]
fn names_that_only_look_like_a_course_sites_stay_apart() {
    let dir = TestDir::new();
    dir.write("in/bot_20250101_120000_a.py", "x")
        .write("in/bot_20250101_130000_a.py", "x");
    assert_eq!(dir.brains("directory = 'in'").len(), 2);
}

#[test]
fn a_lone_source_or_class_is_a_brain() {
    let dir = TestDir::new();
    dir.write("bot.c", C)
        .write("Bot.class", "a")
        .write("Bot$Node.class", "b");
    let loaded = dir.try_load("--game gomoku bot.c 'java Bot'", RunsOn::Farm);
    expect(
        &loaded.unwrap().tournament.brains,
        &[("bot", CC), ("Bot", "java Bot [Bot$Node.class, Bot.class]")],
    );
}
