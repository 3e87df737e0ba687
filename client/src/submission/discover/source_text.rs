//! Scans source code for what helps to find the program: `main`, imports, and reads of standard
//! input.
//!
//! These are heuristics, and not parsers.

use std::collections::HashSet;

use matchfarm_core::brains::brain::ProtocolKind;

use crate::submission::files::kinds::{self, Language};

/// Splits text with the syntax of C or Java into words and punctuation, without comments and
/// literals.
fn tokens(mut text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let through = |open: &str, close: &str| {
            let inside = text.strip_prefix(open)?;
            Some((inside.find(close)).map_or(text.len(), |at| open.len() + at + close.len()))
        };
        let skipped = (through("//", "\n").or_else(|| through("/*", "*/")))
            .or_else(|| through("\"\"\"", "\"\"\""))
            .or_else(|| matches!(first, '"' | '\'').then(|| literal_length(text, first)));
        let length = skipped.unwrap_or_else(|| match is_word(first) {
            true => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            false => first.len_utf8(),
        });
        let (token, rest) = text.split_at(length);
        if skipped.is_none() && !first.is_whitespace() {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

/// The length of the quoted literal that `text` begins with. An unclosed one ends with its line.
fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = text.char_indices().skip(1).find(|&(_, c)| {
        let ends = c == '\n' || c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}

/// Whether a file of C, C++, Go, Java or Rust defines `main`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MainFunction {
    Absent,
    /// It is inside an `#if`, as a module's self-test usually is.
    Conditional,
    Present,
}

pub(crate) fn main_in(text: &str) -> MainFunction {
    let (mut conditions, mut main) = (0usize, MainFunction::Absent);
    for three in tokens(text).windows(3) {
        match three {
            ["#", "if" | "ifdef" | "ifndef", _] => conditions += 1,
            ["#", "endif", _] => conditions = conditions.saturating_sub(1),
            [
                "int" | "signed" | "void" | "auto" | "func" | "fn",
                "main",
                "(",
            ] => match conditions {
                0 => return MainFunction::Present,
                _ => main = MainFunction::Conditional,
            },
            _ => {}
        }
    }
    main
}

/// The files that a text of C or C++ includes in quotes.
pub(crate) fn includes(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim_start);
    let directives = lines.filter_map(|line| line.strip_prefix("#include"));
    directives.filter_map(|rest| rest.split('"').nth(1))
}

/// What a Java file declares.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct JavaFile {
    /// The class after which the file must be named.
    pub public_class: Option<String>,
    /// The class that has `main`, with its package.
    pub main_class: Option<String>,
    /// The first class that it declares, with its package.
    pub first_class: Option<String>,
    /// The names of all its top-level classes.
    pub classes: Vec<String>,
    /// It needs a test library, which no worker has.
    pub is_test: bool,
}

impl JavaFile {
    pub(crate) fn read(text: &str) -> Self {
        let tokens = tokens(text);
        let mut file = Self::default();
        let (mut package, mut class) = (String::new(), "");
        let (mut depth, mut is_public) = (0usize, false);
        let mut rest = tokens.as_slice();
        while let [_, after @ ..] = rest {
            match (depth, rest) {
                (_, ["{", ..]) => depth += 1,
                (_, ["}", ..]) => depth = depth.saturating_sub(1),
                (0, ["package", ..]) if package.is_empty() => {
                    package.extend(after.iter().copied().take_while(|&token| token != ";"));
                    package.push('.');
                }
                (0, ["junit" | "testng", ".", ..]) => file.is_test = true,
                (0, ["public", ..]) => is_public = true,
                (0, ["class" | "enum" | "interface" | "record", name, ..])
                    if name.starts_with(char::is_alphabetic) =>
                {
                    class = name;
                    file.first_class
                        .get_or_insert_with(|| format!("{package}{class}"));
                    file.classes.push(class.to_owned());
                    if std::mem::take(&mut is_public) {
                        file.public_class.get_or_insert_with(|| class.to_owned());
                    }
                }
                (1, ["void", "main", "(", ..]) if file.main_class.is_none() => {
                    file.main_class = Some(format!("{package}{class}"));
                }
                _ => {}
            }
            rest = after;
        }
        file
    }
}

/// Each dotted name in the `import` lines of a Python text: `a.b` and `c` for `from a.b import c`.
pub(crate) fn python_imports(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim_start);
    let imports =
        lines.filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    let words = imports.flat_map(|line| line.split('#').take(1));
    words.flat_map(|line| {
        line.split([' ', ',', '(', ')'])
            .filter(|word| !word.is_empty())
    })
}

/// Whether a Python text has a statement at its top level that is more than a definition.
pub(crate) fn python_runs(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let first = line.split(|c| !is_word(c)).next().unwrap_or_default();
        let is_definition = matches!(first, "" | "def" | "async" | "class" | "import" | "from");
        let is_block = matches!(first, "if" | "for" | "while" | "with");
        !is_definition && (is_block || !line.contains('=') || line.ends_with([':', ')']))
    })
}

/// The names that a script defines at its top level, with `def`, `class` or `function`.
pub(crate) fn definitions(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let keywords = ["def ", "class ", "function ", "export function "];
        let rest = keywords.iter().find_map(|it| line.strip_prefix(it))?;
        words(rest).next()
    })
}

/// The names that Python code defines at its top level with `from a import b as f` or `f = lambda`.
pub(crate) fn aliases(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| match line.starts_with("from ") {
            true => words(line.split_once(" as ")?.1).next(),
            false => Some(line.split_once(" = lambda")?.0),
        })
}

/// The identifiers of a text, also those in its comments and literals.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty())
}

/// The names of the functions that C, C++ or Go code declares at its top level, in lower case.
pub(crate) fn functions(text: &str) -> Vec<String> {
    let (mut depth, mut names) = (0usize, Vec::new());
    for pair in tokens(text).windows(2) {
        match pair {
            ["{", _] => depth += 1,
            ["}", _] => depth = depth.saturating_sub(1),
            [name, "("] if depth == 0 && name.starts_with(char::is_alphabetic) => {
                names.push(name.to_lowercase());
            }
            _ => {}
        }
    }
    names.retain(|name| !["main", "func", "import"].contains(&&**name));
    names
}

/// The text of Java's `main`, or of what Python runs only when the file is not imported.
pub(crate) fn main_body(text: &str) -> String {
    if let Some((_, rest)) = text.split_once("void main") {
        let mut depth = 0;
        let end = rest.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == '}' && depth == 0
        });
        return rest[..end.unwrap_or(rest.len())].to_owned();
    }
    let Some((_, guarded)) = text.split_once("__main__") else {
        return String::new();
    };
    let function = text.split_once("def main(").map_or("", |(_, rest)| rest);
    let body = function.lines().skip(1);
    let body = body.take_while(|line| !line.starts_with(char::is_alphabetic));
    body.chain([guarded]).collect()
}

/// The names by which a text may refer to other files, in lower case.
pub(crate) fn names_used(path: &str, text: &str, language: Option<Language>) -> HashSet<String> {
    let files_in = |line: &str| {
        let parts = line.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        parts.map(kinds::plain_name).collect::<Vec<_>>()
    };
    let lines = text.lines().map(str::trim_start);
    match language {
        Some(Language::Python) => {
            let names = python_imports(text).flat_map(|name| name.split('.'));
            names.map(str::to_lowercase).collect()
        }
        Some(Language::SHELL) => {
            // A script that pipes text into a program tests it.
            let starts = |line: &&str| {
                !line.starts_with('#') && !line.contains(" | ") && !line.contains(" <")
            };
            lines.filter(starts).flat_map(files_in).collect()
        }
        _ if language.is_some_and(Language::is_compiled) || kinds::is_c_header(path) => {
            let included = includes(text).filter_map(|it| kinds::file_name(it).split('.').next());
            // A package's programs reach its `lib.rs` by the package's name.
            let library = (language == Some(Language::Rust)).then_some("lib");
            let names = tokens(text).into_iter().chain(included).chain(library);
            names.map(str::to_lowercase).collect()
        }
        _ => {
            let keywords = ["require", "import", "from ", "dofile", "use "];
            let loads = |line: &&str| keywords.iter().any(|it| line.contains(it));
            let quoted = lines
                .filter(loads)
                .filter_map(|it| it.split(['"', '\'']).nth(1));
            quoted.flat_map(files_in).collect()
        }
    }
}

/// Whether a text seems to read standard input, as every brain must.
pub(crate) fn reads_input(text: &str, language: Option<Language>) -> bool {
    let ways: &[&str] = match language {
        Some(Language::Python) => &[
            "input(",
            "sys.stdin",
            "import stdin",
            "open(0",
            "read(0",
            "dup(0",
        ],
        Some(Language::Java) => &["System.in", "System.console"],
        Some(Language::Go) => &["os.Stdin", "fmt.Scan"],
        // `exec` hands the input to another program.
        Some(Language::SHELL) => &["read ", "exec "],
        Some(Language::Run(_)) => &[
            "STDIN",
            "(<>)",
            "gets",
            "io.read",
            "io.lines",
            "readFileSync(0",
        ],
        _ => &[
            "scanf", "getchar", "cin >>", "cin>>", "(cin", "::cin", "read(0", "STDIN",
        ],
    };
    // A test driver writes to its child's `process.stdin`, which does not count.
    let has_stdin = text.matches("stdin").count() > text.matches("stdin.write").count();
    has_stdin && !text.contains("subprocess") || ways.iter().any(|way| text.contains(way))
}

/// The evidence in a file's text that it is a brain.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct BrainSigns {
    pub reads_input: bool,
    /// It has a word of the protocol in quotes. An interactive game for people reads input too, but
    /// has no such word.
    pub names_protocol: bool,
}

impl BrainSigns {
    pub(crate) const ALL: Self = Self {
        reads_input: true,
        names_protocol: true,
    };

    pub(crate) fn of(text: &str, language: Option<Language>, protocol: ProtocolKind) -> Self {
        let word = match protocol {
            ProtocolKind::Native => "hello",
            // In lower case the whole literal must match, so that "begin search" does not.
            ProtocolKind::Gomocup if text.contains("\"begin\"") || text.contains("'begin'") => {
                "begin"
            }
            ProtocolKind::Gomocup => "BEGIN",
            ProtocolKind::Uci => "uciok",
            ProtocolKind::Xboard => "protover",
            ProtocolKind::Gtp => "genmove",
            ProtocolKind::Nboard => "nboard",
            ProtocolKind::Hub => "hub",
        };
        let is_named = |word: &str| match language == Some(Language::SHELL) {
            true => words(text).any(|it| it == word),
            false => ['"', '\'']
                .iter()
                .any(|quote| text.contains(&format!("{quote}{word}"))),
        };
        Self {
            reads_input: reads_input(text, language),
            names_protocol: is_named(word) || is_named(&word.to_uppercase()),
        }
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            reads_input: self.reads_input || other.reads_input,
            names_protocol: self.names_protocol || other.names_protocol,
        }
    }

    /// Whether it both reads input and names the protocol.
    pub(crate) fn plays(self) -> bool {
        self == Self::ALL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_main_counts() {
        for (text, expected) in [
            ("int\nmain (void) {}", MainFunction::Present),
            (
                "char q = '\"'; /* é */ int main() {}",
                MainFunction::Present,
            ),
            ("#ifdef A\n#endif\nint main() {}", MainFunction::Present),
            (
                "#ifdef TEST\nint main() {}\n#endif",
                MainFunction::Conditional,
            ),
            ("// int main() {}\n/* int main( */", MainFunction::Absent),
            (
                "puts(\"\\\" int main(\"); int domain();",
                MainFunction::Absent,
            ),
            ("/* é", MainFunction::Absent),
        ] {
            assert_eq!(main_in(text), expected, "{text}");
        }
    }

    #[test]
    fn the_main_class_need_not_be_the_public_one() {
        let text = "package edu . x; // class No {\n\
            public final class Board { char c = '{'; class Cell {} }\n\
            class Bot { static class Node {} public static void main(String[] a) {} }";
        let expected = JavaFile {
            public_class: Some("Board".into()),
            main_class: Some("edu.x.Bot".into()),
            first_class: Some("edu.x.Board".into()),
            classes: vec!["Board".into(), "Bot".into()],
            is_test: false,
        };
        assert_eq!(JavaFile::read(text), expected);
        assert!(JavaFile::read("import org.junit.Test; class T {}").is_test);
    }
}
