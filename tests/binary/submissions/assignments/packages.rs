//! A course's packages. pip fetches them from a folder that the test fills.

use super::uploads::{hand_in, wait_for_win_or_loss};
use super::{SETTINGS, forfeits};
use crate::dashboard::Dashboard;
use crate::harness::{Lab, Process, items, repository_text, wait_until};

const MAKE_WHEEL: &str = r#"
import zipfile
for name, needs in [("course_kit", "Requires-Dist: helper\n"), ("helper", "")]:
    with zipfile.ZipFile(f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}-1.0.data/purelib/{name}.py", "ANSWER = 42\n")
        wheel.writestr("in_both/__init__.py", "")
        info = f"{name}-1.0.dist-info/"
        wheel.writestr(info + "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(info + "RECORD", "")
with zipfile.ZipFile("source-1.0.zip", "w") as source:
    source.writestr("source/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "make"\nbackend-path = ["."]')
    source.writestr("source/make.py", """import os
def prepare_metadata_for_build_wheel(folder, settings=None):
    os.mkdir(folder + "/source-1.0.dist-info")
    with open(folder + "/source-1.0.dist-info/METADATA", "w") as file:
        print("Metadata-Version: 2.1", "Name: source", "Version: 1.0", sep=os.linesep, file=file)
    return "source-1.0.dist-info"
""")
"#;

/// Writes a brain that runs `prologue` and then plays at random.
fn write_brain(lab: &Lab, path: &str, prologue: &str) {
    let starter = repository_text("examples/brains/starter.py");
    lab.write(path, format!("{prologue}\n{starter}"));
}

fn course() -> Lab {
    let lab = Lab::new();
    let made = Process::start(lab.program("python3").args(["-c", MAKE_WHEEL]), "").wait();
    made.expect_code(0);
    lab.write(
        "requirements.txt",
        "--no-index\n--find-links .\ncourse-kit\n",
    );
    let brains = "[[brain]]\ndirectory = \"class\"\n[[brain]]\nbuiltin = \"random\"\n";
    lab.write(
        "cup.toml",
        format!("{SETTINGS}requirements = \"requirements.txt\"\n{brains}"),
    );
    let prologue = "import course_kit, os\nassert os.environ['OMP_NUM_THREADS'] == '1'\n\
                    try: open(course_kit.__file__, 'a'); os._exit(7)\nexcept OSError: pass";
    write_brain(&lab, "class/ada.py", prologue);
    lab
}

#[test]
#[ignore = "needs Python with pip"]
fn packages_are_installed_once_and_a_students_own_list_fetches_nothing() {
    let lab = course();
    write_brain(
        &lab,
        "class/ben/bot.py",
        "import course_kit, no_such_package",
    );
    lab.write(
        "class/ben/requirements.txt",
        "Course_Kit\nno-such-package==2\n",
    );
    let run = lab.run("run cup.toml --json").expect_code(0);
    let lacks =
        "ben: its requirements.txt asks for no-such-package, which the course's packages lack";
    let document = run.expect_stderr(lacks).json();
    assert_eq!(
        (forfeits(&document, "ada"), forfeits(&document, "ben")),
        (0, 4)
    );
    let causes = lab.run("incidents --once");
    causes.expect_stdout("nor in the course's packages, which are course-kit");
    let installed = lab.data().with_file_name("cache").join("packages");
    assert_eq!(installed.read_dir().unwrap().count(), 1);
    let file = lab.ok("show --toml");
    assert!(
        file.contains("requirements = [\"course-kit==1.0\", \"helper==1.0\"]")
            && !file.contains(".whl"),
        "{file}"
    );

    lab.write("requirements.txt", "--no-index\nno-such-package\n");
    let refused = lab.run("run cup.toml").expect_code(2);
    refused.expect_stderr("No matching distribution found for no-such-package");
    lab.write("requirements.txt", "--no-index\n./source-1.0.zip\n");
    let refused = lab.run("run cup.toml").expect_code(2);
    refused.expect_stderr("source-1.0.zip is not a wheel");
}

#[test]
#[ignore = "needs Python with pip"]
fn a_failed_install_forfeits_nothing() {
    let lab = course();
    let cache = lab.data().with_file_name("cache");
    std::fs::create_dir_all(&cache).unwrap();
    std::fs::write(cache.join("packages"), "in the way").unwrap();
    lab.run("run cup.toml").expect_stderr("the worker cannot");
    assert_eq!(lab.json("standings")["games_played"], 0);
    std::fs::remove_file(cache.join("packages")).unwrap();
    assert_eq!(forfeits(&lab.json("resume 1"), "ada"), 0);
}

#[test]
#[ignore = "needs Python with pip"]
fn a_worker_gets_only_the_games_for_whose_packages_it_has_the_python() {
    let lab = course();
    let _coordinator = lab.coordinator();
    lab.ok("run --detach cup.toml --python 3.8-riscv64");
    let _worker = lab.worker(&lab.token("worker"), "w", 1);
    lab.wait_for_workers(1);
    wait_until("the tournament says what it waits for", || {
        let status = lab.json("status");
        let waiting = items(&status)[0]["waiting"].as_str().unwrap_or_default();
        waiting.contains("packages only for Python 3.8-riscv64")
    });
    assert_eq!(forfeits(&lab.json("run cup.toml"), "ada"), 0);
}

#[test]
#[ignore = "needs Python with pip"]
fn an_upload_is_checked_and_played_with_the_packages_on_another_machine() {
    let lab = course();
    let dashboard = Dashboard::start(&lab, "");
    let machine = Lab::new();
    let _worker = machine.worker(&lab.token("worker"), "w", 1);
    lab.wait_for_workers(1);
    let open = "run --open --detach --game tictactoe --format league --time 60s/move";
    lab.ok(format!(
        "{open} --requirements requirements.txt builtin:random"
    ));
    let (ann, term) = (dashboard.signed_in("entrant", "ann"), ("tournament", "1"));
    hand_in(
        &ann,
        term,
        ("a.py", "import scipy_x"),
        "which are course-kit",
    );
    hand_in(
        &ann,
        term,
        ("a.py", &lab.read("class/ada.py")),
        "You play as",
    );
    wait_for_win_or_loss(&lab, "ann");
}
