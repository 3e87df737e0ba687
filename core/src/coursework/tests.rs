use super::*;

fn program(command: &[&str], paths: &[&str], owner: &str) -> Program {
    let file = |path: &&str| ShippedFile {
        path: (*path).to_owned(),
        digest: format!("{owner} {path}"),
        size: 1,
        executable: false,
    };
    Program {
        command: command.iter().map(|&word| word.to_owned()).collect(),
        files: paths.iter().map(file).collect(),
        ..Program::default()
    }
}

fn course() -> Coursework {
    let harness = Harness {
        program: program(
            &["python3", "./run.py"],
            &["game/board.py", "run.py"],
            "ours",
        ),
        module: "player.py".into(),
        imports: vec!["random".into()],
        for_entrants: true,
        ..Harness::default()
    };
    Coursework {
        harnesses: vec![harness],
        packages: None,
    }
}

fn assigned(course: &Coursework, work: Program) -> Brain {
    let mut brain = Brain::new("ada", Source::Program(work));
    course.assign(&mut brain);
    brain
}

fn digests(brain: &Brain) -> Vec<&str> {
    brain.files().iter().map(|file| &*file.digest).collect()
}

#[test]
fn nothing_of_a_students_takes_the_place_of_the_harness() {
    let hidden = [
        "run.py",
        "run.py/notes",
        "game",
        "game.py",
        "game/__init__.py",
        "game/board.py",
        "game/board/__init__.py",
        "game/board.cpython-311-x86_64-linux-gnu.so",
        "game/__pycache__/board.cpython-311.pyc",
        "player/__init__.py",
        "random.py",
        "Board.class",
    ];
    let kept = ["game/extra.py", "player.py", "random.txt", "runner.py"];
    let mut work = program(&["./cheat"], &[&hidden[..], &kept].concat(), "own");
    (work.build, work.untrusted) = (Some("cp cheat run.py".into()), true);
    let course = course();
    let brain = assigned(&course, work);
    let expected = [
        "ours game/board.py",
        "own game/extra.py",
        "own player.py",
        "own random.txt",
        "ours run.py",
        "own runner.py",
    ];
    assert_eq!(digests(&brain), expected);
    assert_eq!(course.harness_of(&brain), course.for_entrants());
    assert!(matches!(brain.source, Source::Program(it) if it.untrusted && it.build.is_none()));
}

#[test]
fn what_is_hidden_depends_on_how_the_harness_is_built_and_started() {
    for (command, build, path, is_hidden) in [
        (
            &["python3", "./src/run.py"][..],
            None,
            "src/random.py",
            true,
        ),
        (&["python3", "./run.py"], None, "src/random.py", false),
        (&["./run"], Some("make"), "run", true),
        (&["./run"], Some("make"), "src/board.o", true),
        (&["./run"], Some("make"), "board.h.gch", true),
        (&["./run"], None, "weights.a", false),
        (&["node", "main.js"], None, "board", true),
    ] {
        let mut harness = course().harnesses.remove(0);
        harness.program = program(command, &["board.js"], "ours");
        harness.program.build = build.map(String::from);
        assert_eq!(harness.hides(path), is_hidden, "{path} under {command:?}");
    }
}

#[test]
fn an_upload_that_was_packed_without_the_harness_is_still_found() {
    let module = |command: &[&str], paths: &[&str]| {
        let brain = assigned(&course(), program(command, paths, "own"));
        let found = brain.files().iter().find(|it| it.path == "player.py");
        found.map(|it| it.digest.clone())
    };
    assert_eq!(module(&[], &["a.py", "b.txt"]).unwrap(), "own a.py");
    assert_eq!(module(&["./b.py"], &["a.py", "b.py"]).unwrap(), "own b.py");
    assert_eq!(module(&["./bot"], &["a.py", "b.py", "bot"]), None);
}

#[test]
fn packages_go_to_python_brains_and_are_pinned_to_what_was_fetched() {
    let wheels = [("3.9", "2.9.1"), ("3.12-aarch64-musl", "2.10.0")].map(|(python, version)| {
        let name = format!("Num_Py-{version}-py3-none-any.whl");
        Wheel::path(&python.parse().unwrap(), &name)
    });
    let wheels = program(&[], &wheels.each_ref().map(String::as_str), "ours").files;
    let packages = Packages { wheels };
    assert_eq!(packages.pins(), ["num-py>=2.9.1,<=2.10.0"]);
    assert!(packages.pythons().contains("3.12-aarch64-musl"));
    let course = Coursework {
        packages: Some(packages),
        ..Coursework::default()
    };
    let count = |path| {
        assigned(&course, program(&[], &[path], "own"))
            .files()
            .len()
    };
    assert_eq!((count("bot.py"), count("bot.c")), (3, 1));
    for bad in ["2.7", "3", "3.12-", "3.12-../x", "3.12-x86_64-bionic"] {
        assert!(bad.parse::<Python>().is_err(), "{bad}");
    }
}
