//! Why a program did not start or how it died, in words for its author.

use std::io;
use std::path::Path;

use matchfarm_core::brains::protocols::excerpt_within;

pub(crate) fn exit_with(status: i32) -> String {
    format!("it exited with status {status}")
}

/// Why the system would not run a file that exists and is executable.
pub(crate) fn refusal(error: &io::Error) -> String {
    let hint = match error.kind() {
        io::ErrorKind::NotFound => "; the loader that it was linked with is not on this machine",
        _ => "",
    };
    format!("it cannot be started: {error}{hint}")
}

/// A line of a program's output, short enough for a message.
pub(crate) fn excerpt(line: &str) -> String {
    excerpt_within(line.trim(), 300).into_owned()
}

/// Removes from a log what comes from this worker: the path of the working folder, and Java's line
/// about the options that it was given.
pub(crate) fn tidied(log: &str, folder: &Path) -> String {
    let is_own = |line: &&str| !line.starts_with("Picked up JAVA_TOOL_OPTIONS: ");
    let own: String = log.split_inclusive('\n').filter(is_own).collect();
    own.replace(&format!("{}/", folder.display()), "")
}

/// The line of a failed build's output that is most likely to say what is wrong.
pub(crate) fn first_error(log: &str) -> Option<String> {
    let lines = || log.lines().filter(|line| !line.trim().is_empty());
    let marks = [
        "undefined reference",
        "cannot find -l",
        "error:",
        ": error ",
        "error[",
        "Error:",
    ];
    let error = lines().find(|line| marks.iter().any(|mark| line.contains(mark)));
    error.or_else(|| lines().next_back()).map(excerpt)
}

/// What to do about a source that needs more of Windows than matchfarm supplies.
pub(crate) const WINDOWS_ADVICE: &str = "only the Windows calls of Gomocup's templates work here; \
    leave out the others, or submit a 64-bit .exe, which plays on a worker with --exe-runner wine";

/// Whether a failed `build` lacked a header or a name that Windows has.
pub(crate) fn lacks_windows(build: &str, error: &str) -> bool {
    const HEADERS: [&str; 8] = [
        "windows", "conio", "intrin", "io", "direct", "process", "tchar", "winsock2",
    ];
    const UNKNOWN: [&str; 4] = [
        "not declared",
        "undeclared",
        "name a type",
        "undefined reference",
    ];
    let error = error.to_lowercase();
    HEADERS
        .iter()
        .any(|name| error.contains(&format!(" {name}.h: no such")))
        || build.contains("brain.windows") && UNKNOWN.iter().any(|it| error.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_of_a_build_is_preferred_to_its_last_line() {
        let log = "cc -Werror bot.c\nbot.c:1: error: one\nbot.c:2: error: two\nmake: Error 1\n";
        assert_eq!(first_error(log).unwrap(), "bot.c:1: error: one");
        assert_eq!(first_error("a\nno rule\n\n").unwrap(), "no rule");
        let log = "ld: cannot find -lgmp\ncollect2: error: ld returned 1 exit status\n";
        assert_eq!(first_error(log).unwrap(), "ld: cannot find -lgmp");
        assert_eq!(first_error(""), None);
    }

    #[test]
    fn a_tidied_log_has_relative_paths_and_no_java_options() {
        let log = "Picked up JAVA_TOOL_OPTIONS: -X\n  File \"/cache/7/work/bot.py\"\n";
        assert_eq!(
            tidied(log, Path::new("/cache/7/work")),
            "  File \"bot.py\"\n"
        );
    }
}
