//! Brains that were written for Gomocup: their Windows calls, their lasting folder, and Wine.

use super::*;

const GOMOKU: &str = "run --game gomoku:size=9 --time 60s/move --startup 60s --slots 1";
const TEMPLATE: &str = include_str!("programs/template.c");
const NOTE: &str = "stand-in";

/// The counts of starts that [`TEMPLATE`] gave in the dialogues in `folder`, sorted.
fn starts(lab: &Lab, folder: &str) -> Vec<String> {
    let logs = WalkDir::new(lab.path(folder)).into_iter().flatten();
    let text = String::from_iter(logs.flat_map(|it| fs::read_to_string(it.path())));
    let counts = text
        .lines()
        .filter_map(|it| it.split_once("MESSAGE start "));
    let mut counts = Vec::from_iter(counts.map(|(_, count)| count.to_owned()));
    counts.sort();
    counts
}

#[test]
fn a_source_that_needs_windows_h_plays_and_a_portable_one_is_left_alone() {
    let lab = Lab::new();
    lab.write("bot/pisqpipe.c", TEMPLATE);
    let output = lab
        .run(format!("{GOMOKU} ./bot builtin:random"))
        .expect_code(0);
    assert!(output.stderr.contains(NOTE), "{output}");
    expect_no_forfeit(&lab, 2);

    lab.write(
        "portable.c",
        "#ifdef _WIN32\n#include <windows.h>\n#endif\nint main() {}\n",
    );
    let output = lab.run(format!("{GOMOKU} --dry-run ./portable.c builtin:random"));
    assert!(!output.stderr.contains(NOTE), "{output}");
}

#[test]
fn a_template_that_is_compiled_only_on_windows_plays_unless_there_is_another_program() {
    let lab = Lab::new();
    let template = TEMPLATE.replace("int main(", "int brain_turn(");
    lab.write(
        "bot/pisqpipe.c",
        format!("#ifdef _WIN32\n{template}#endif\n"),
    );
    let main = "int brain_turn(void);\nint main(void) { return brain_turn(); }\n";
    lab.write("bot/main.c", main);
    lab.ok(format!("{GOMOKU} ./bot builtin:random"));
    expect_no_forfeit(&lab, 2);

    lab.write("bot/linux.c", "const char *word = \"BEGIN\";\n");
    let output = lab.run(format!("{GOMOKU} --dry-run ./bot builtin:random"));
    assert!(!output.stderr.contains(NOTE), "{output}");
}

#[test]
fn a_brain_on_the_python_template_is_chosen_over_a_game_for_people() {
    let lab = Lab::new();
    let template = "import sys\ndef main():\n    return sys.stdin.readline() == \"begin\"\n";
    lab.write("bot/pisqpipe.py", template);
    lab.write("bot/example.py", "import pisqpipe as pp\npp.main()\n");
    lab.write("bot/gomoku.py", "print(input())\n");
    lab.run(format!("{GOMOKU} --dry-run ./bot builtin:random"))
        .expect_stderr("plays example.py, chosen over gomoku.py");
}

#[test]
#[ignore = "needs g++"]
fn the_template_compiles_as_cpp_with_only_the_sources_of_its_project() {
    let lab = Lab::new();
    lab.write("bot/pisqpipe.cpp", TEMPLATE);
    lab.write("bot/Depth.h", "#define DEPTH 3L\n");
    lab.write(
        "bot/search.cpp",
        "#include <windows.h>\n#include <algorithm>\n#include \"..\\bot\\depth.h\"\nusing namespace std;\n\
         __int64 depth() { char text[9]; sprintf_s(text, \"%d\", 1); return max(1, DEPTH) + min(1, 2); }\n",
    );
    lab.write("bot/window.cpp", "#include <commctrl.h>\n");
    let items = r#"<ClCompile Include="pisqpipe.cpp" /><ClCompile Include="Search.cpp" />"#;
    lab.write("bot/bot.vcxproj", items);
    lab.ok(format!("{GOMOKU} ./bot builtin:random"));
    expect_no_forfeit(&lab, 2);
}

#[test]
fn a_source_that_needs_more_of_windows_is_told_what_to_do() {
    let lab = Lab::new();
    for more in [
        "#include <conio.h>",
        "int beep(void) { return MessageBeep(0); }",
    ] {
        lab.write("bot.c", format!("{TEMPLATE}{more}\n"));
        lab.run(format!("{GOMOKU} --games 1 ./bot.c builtin:random"));
        expect_forfeit(&lab, "no-start", "--exe-runner wine");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_python_brain_gets_the_pywin32_calls_of_the_template() {
    let lab = Lab::new();
    let source = r#"
import sys
import pywintypes, win32api, win32console
import win32event as events
from win32process import beginthreadex

def think():
    while events.WaitForSingleObject(begun, events.INFINITE) == 0:
        print(free.pop(0), flush=True)
        events.SetEvent(done)

try:
    assert not win32console.GetStdHandle(win32console.STD_INPUT_HANDLE).GetConsoleMode()
except pywintypes.error:
    pass
begun, done = events.CreateEvent(None, 0, 0, None), events.CreateEvent(None, 1, 1, None)
beginthreadex(None, 0, think, (), 0)
for word, *rest in map(str.split, sys.stdin):
    started = win32api.GetTickCount()
    events.WaitForSingleObject(done, events.INFINITE)
    if word in ("START", "RESTART", "ABOUT"):
        free = [f"{x},{y}" for y in range(9) for x in range(9)]
        print('name="py"' if word == "ABOUT" else "OK", flush=True)
    elif word in ("BEGIN", "TURN"):
        free = [point for point in free if point not in rest]
        events.ResetEvent(done)
        events.SetEvent(begun)
"#;
    lab.write("bot.py", source);
    let output = lab
        .run(format!("{GOMOKU} ./bot.py builtin:random"))
        .expect_code(0);
    assert!(output.stderr.contains(NOTE), "{output}");
    expect_no_forfeit(&lab, 2);

    for (from, to, reason, cause) in [
        (
            "free.pop(0)",
            "win32api.Beep()",
            "crash",
            "win32api.Beep exists only on Windows",
        ),
        (
            "import sys",
            "import sys, win32file",
            "no-start",
            "--exe-runner wine",
        ),
    ] {
        lab.write("bot.py", source.replace(from, to));
        lab.run(format!("{GOMOKU} --games 1 ./bot.py builtin:random"));
        expect_forfeit(&lab, reason, cause);
    }
}

#[test]
fn a_lasting_folder_is_one_brains_own_and_is_kept_only_within_its_limit() {
    let lab = Lab::new();
    lab.write("a.c", TEMPLATE);
    lab.write("b.c", TEMPLATE);
    let play = |log: &str, flags: &str| {
        let line = format!("{GOMOKU} --games 3 --restart --log-dialogue {log} {flags} ./a.c ./b.c");
        (lab.run(line).expect_code(0).stderr, starts(&lab, log))
    };
    assert_eq!(play("none", "").1, [""; 0]);
    assert_eq!(
        play("kept", "--lasting-folder 1MB").1,
        ["1", "1", "2", "2", "3", "3"]
    );
    let (stderr, counts) = play("large", "--lasting-folder 1KB");
    assert_eq!(counts, ["1"; 6]);
    assert!(
        stderr.contains("its changes there are not kept"),
        "{stderr}"
    );

    let output = lab.run(format!(
        "{RUN} --lasting-folder 1MB builtin:random builtin:greedy"
    ));
    assert!(
        output.stderr.contains("lasting_folder has no effect"),
        "{output}"
    );
}

#[test]
#[ignore = "needs wine and x86_64-w64-mingw32-gcc"]
fn windows_programs_get_a_prepared_prefix_that_none_can_change() {
    let lab = Lab::new();
    // It exits if it finds an earlier process's marks, or can write to a library.
    let vandal = r#"
__attribute__((constructor)) static void leave_marks(void) {
    HKEY key;
    if (fopen("C:\\windows\\mark", "r") || !RegOpenKeyA(HKEY_CURRENT_USER, "Mark", &key)) exit(3);
    if (!fopen("C:\\windows\\mark", "w") || RegCreateKeyA(HKEY_CURRENT_USER, "Mark", &key)) exit(4);
    if (fopen("C:\\windows\\system32\\d3d9.dll", "r+")) exit(5);
}
"#;
    lab.write("bot.c", TEMPLATE.replace("Windows.h", "windows.h") + vandal);
    let mut compiler = lab.program("x86_64-w64-mingw32-gcc");
    assert!(
        compiler
            .args(["-o", "bot.exe", "bot.c"])
            .status()
            .unwrap()
            .success()
    );
    let flags = "--exe-runner wine --restart --lasting-folder 1MB --log-dialogue log";
    lab.ok(format!("{GOMOKU} {flags} ./bot.exe builtin:random"));
    expect_no_forfeit(&lab, 2);
    assert_eq!(starts(&lab, "log"), ["1", "2"]);
}
