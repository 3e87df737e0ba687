//! Finds the reason for a program's end in its standard error.

use matchfarm_core::input::list::abridged;

use super::diagnosis::{WINDOWS_ADVICE, excerpt, first_error};

/// How many lines at the end of a log are searched for a well-known cause.
const LAST_LINES: usize = 5;
/// More lines are searched for a missing package, since Node and Java print a stack trace after it.
const LAST_LINES_OF_TRACE: usize = 30;

/// What comes before the name of a missing package in Python, Node, Java, Ruby and Perl.
const NO_PACKAGE: &[&str] = &[
    "No module named ",
    "Cannot find module ",
    "Cannot find package ",
    "java.lang.NoClassDefFoundError: ",
    "cannot load such file -- ",
    "Can't locate ",
];

/// How the names of Python's modules for Windows begin.
const WINDOWS_MODULES: [&str; 5] = ["win32", "pywintypes", "msvcrt", "winreg", "winsound"];

const NOT_SHIPPED: &str = "no such file was shipped with the program; one that it opens by itself \
                           must be in the folder or archive that is given as the program";
const NO_CLASS: &str = "name the class's folder too, as in \"java -cp . Main\", and leave out \
                        \".class\"";
const DENIED: &str = "the sandbox may have denied it; see --allow-read";
const JAVA_REFUSALS: &[&str] = &[
    "Invalid or corrupt jarfile",
    "Unable to access jarfile",
    "no main manifest attribute",
    "Main method not found",
    "Main method is not static",
];

/// The cause that `log` shows, with advice. `is_one_file` says that the brain was shipped as a
/// single file, so a missing module may be one of its own.
pub(crate) fn cause_in(log: &str, is_confined: bool, is_one_file: bool) -> Option<String> {
    let mut last = log.lines().rev().take(LAST_LINES);
    last.find_map(|line| well_known(line, is_confined))
        .or_else(|| missing_package(log, is_one_file))
        .or_else(|| python_exception(log))
        .or_else(|| java_exception(log))
        .or_else(|| java_compiler_error(log))
        .or_else(|| {
            log.lines()
                .next_back()?
                .strip_prefix("error: ")
                .map(excerpt)
        })
}

/// Names a Python module that a brain with the course's `packages` could not import.
pub(crate) fn not_in_course(log: &str, packages: &[String]) -> Option<String> {
    let (_, name) = log.lines().next_back()?.split_once("No module named ")?;
    Some(format!(
        "{}; {} is neither among its own files nor in the course's packages, which are {}",
        python_exception(log)?,
        excerpt(name.trim_matches('\'')),
        abridged(packages, 12)
    ))
}

fn well_known(line: &str, is_confined: bool) -> Option<String> {
    let has = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    let advised = |advice| Some(format!("{} ({advice})", excerpt(line)));
    if let Some((_, library)) = line.split_once("error while loading shared libraries:") {
        Some(format!("a library is missing: {}", excerpt(library)))
    } else if has(&["version `GLIBC", "version `CXXABI"]) {
        Some(format!("a library is too old: {}", excerpt(line)))
    } else if has(&["Could not find or load main class"]) {
        advised(NO_CLASS)
    } else if has(&["UnsupportedClassVersionError"]) {
        Some(format!("this worker's Java is too old: {}", excerpt(line)))
    } else if has(&[": not found", "command not found"]) || has(JAVA_REFUSALS) {
        Some(excerpt(line))
    } else if is_confined && has(&["Permission denied"]) {
        advised(DENIED)
    } else if is_confined && has(&["Operation not permitted"]) {
        advised("the sandbox may have denied it")
    } else if has(&["No such file or directory"]) {
        advised(NOT_SHIPPED)
    } else {
        None
    }
}

/// Names the package that an interpreter could not load.
fn missing_package(log: &str, is_one_file: bool) -> Option<String> {
    let lines = log.lines().rev().take(LAST_LINES_OF_TRACE);
    // Python's fatal error is its last line. An earlier one is an error that the program survived.
    let is_final = |(index, line): &(usize, &str)| *index == 0 || !line.contains("No module named");
    lines.enumerate().filter(is_final).find_map(|(_, line)| {
        let in_lua = || line.strip_suffix(" not found:")?.split_once(": module ");
        let marked = NO_PACKAGE.iter().find_map(|mark| line.split_once(mark));
        let (_, rest) = marked.or_else(in_lua)?;
        let name = rest.split_whitespace().next()?.trim_matches(['\'', '"']);
        let absent = format!("{} is not installed on this worker", excerpt(name));
        let advice = match is_one_file {
            _ if WINDOWS_MODULES.iter().any(|it| name.starts_with(it)) => WINDOWS_ADVICE.to_owned(),
            _ if name.starts_with(['.', '/']) => NOT_SHIPPED.to_owned(),
            true => {
                format!("{absent}; if it is a file of the program's own, ship its whole folder")
            }
            false => format!("{absent}, and is not among the program's files"),
        };
        Some(format!("{} ({advice})", excerpt(line)))
    })
}

/// A traceback ends with the innermost `File "bot.py", line 7`, indented source, and the exception.
fn python_exception(log: &str) -> Option<String> {
    let mut lines = log.lines().rev();
    let exception = lines.next().filter(|line| !line.starts_with(' '))?;
    let indented = lines.take_while(|line| line.starts_with(' '));
    let mut frames = indented.filter_map(|line| line.trim_start().strip_prefix("File \""));
    // The brain's own files have relative paths, unlike those of a library that it called.
    let own = frames.clone().find(|frame| !frame.starts_with(['/', '<']));
    let frame = own.or_else(|| frames.next())?;
    let (file, rest) = frame.split_once("\", line ")?;
    let number = rest.split(',').next()?;
    let location = format!("{}, line {number}", file.trim_start_matches("./"));
    Some(format!("{} ({})", excerpt(exception), excerpt(&location)))
}

/// The exception, and the innermost frame of the brain's own code. Frames of Java's library begin
/// with their module and a `/`.
fn java_exception(log: &str) -> Option<String> {
    let (_, trace) = log.rsplit_once("Exception in thread \"main\" ")?;
    let mut lines = trace.lines();
    let exception = excerpt(lines.next()?);
    let own = lines.find(|line| line.trim_start().starts_with("at ") && !line.contains('/'));
    Some(match own.and_then(|frame| frame.split(['(', ')']).nth(1)) {
        Some(location) => format!("{exception} ({})", excerpt(location)),
        None => exception,
    })
}

/// The first compiler error from `java Bot.java`, which compiles at every start.
fn java_compiler_error(log: &str) -> Option<String> {
    let has_failed = log.trim_end().ends_with("error: compilation failed");
    first_error(log).filter(|_| has_failed)
}

#[cfg(test)]
mod tests {
    use matchfarm_property::{check, damaged};

    use super::*;

    const NO_LIBRARY: &str = "./bot: error while loading shared libraries: libx.so: cannot open\n";
    const PYTHON: &str = "Traceback (most recent call last):
  File \"./bot.py\", line 30, in <module>
    main()
  File \"./bot.py\", line 7, in choose
    1 / 0
    ~~^~~
ZeroDivisionError: division by zero
";
    const NODE: &str =
        "Error: Cannot find module 'lodash'\nRequire stack:\n- bot.js\n at a\n at b\n}\n";
    const JAVA_LIBRARY: &str =
        "Exception in thread \"main\" java.lang.NoClassDefFoundError: com/x/Gson
Caused by: java.lang.ClassNotFoundException: com.x.Gson
";
    const JAVA: &str = "Exception in thread \"main\" java.lang.IndexOutOfBoundsException: Index 9
\tat java.base/java.util.ArrayList.get(ArrayList.java:427)
\tat Bot.choose(Bot.java:12)
\tat Bot.main(Bot.java:40)
";

    #[test]
    fn well_known_causes_are_found_at_the_end_of_a_log() {
        let buried = format!("{NO_LIBRARY}1\n2\n3\n4\n5\n");
        let survived = format!("{PYTHON}thinking\n");
        for (log, is_confined, expected) in [
            (NO_LIBRARY, false, Some("a library is missing: libx.so")),
            ("run.sh: 2: ruby: not found", false, Some("ruby: not found")),
            ("/opt/net: Permission denied", true, Some("--allow-read")),
            ("/opt/net: Permission denied", false, None),
            (
                "connect: Operation not permitted",
                true,
                Some("may have denied it)"),
            ),
            (
                "cat: net.bin: No such file or directory",
                true,
                Some("no such file was shipped"),
            ),
            (
                "ModuleNotFoundError: No module named 'numpy'",
                true,
                Some("(numpy is not installed"),
            ),
            ("No module named 'numba'\nthinking", true, None),
            (NODE, true, Some("(lodash is not installed")),
            (
                "Error: Cannot find module './board'",
                true,
                Some("no such file was shipped"),
            ),
            (
                "lua: bot.lua:1: module 'lpeg' not found:\n\tno file './lpeg.lua'",
                true,
                Some("(lpeg is not installed"),
            ),
            (JAVA_LIBRARY, true, Some("(com/x/Gson is not installed")),
            (
                "Error: Could not find or load main class Bot",
                true,
                Some("java -cp . Main"),
            ),
            (PYTHON, true, Some("division by zero (bot.py, line 7)")),
            (JAVA, true, Some("Index 9 (Bot.java:12)")),
            (
                "Error: Invalid or corrupt jarfile a.jar",
                true,
                Some("corrupt"),
            ),
            (
                "no main manifest attribute, in a.jar",
                true,
                Some("manifest"),
            ),
            (
                "\tjava.lang.UnsupportedClassVersionError: Bot",
                true,
                Some("too old"),
            ),
            (&buried, true, None),
            (&survived, true, None),
        ] {
            let cause = cause_in(log, is_confined, false);
            assert_eq!(cause.is_some(), expected.is_some(), "{log}");
            assert!(cause.unwrap_or_default().contains(expected.unwrap_or("")));
        }
    }

    #[test]
    fn only_a_brain_of_one_file_is_told_to_give_its_folder() {
        let log = "ModuleNotFoundError: No module named 'board'";
        for is_one_file in [false, true] {
            let cause = cause_in(log, true, is_one_file).unwrap();
            assert_eq!(cause.contains("folder"), is_one_file, "{cause}");
        }
    }

    #[test]
    fn no_log_puts_a_control_character_in_a_message() {
        for log in [NO_LIBRARY, PYTHON, JAVA] {
            check(1000, damaged(log.as_bytes(), &["\x1b", "\r"]), |bytes| {
                let cause =
                    cause_in(&String::from_utf8_lossy(&bytes), true, true).unwrap_or_default();
                assert!(!cause.contains(char::is_control), "{cause:?}");
            });
        }
    }
}
