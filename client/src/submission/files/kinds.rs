//! Classifies files by name: source languages, archives, documents and junk.

use matchfarm_core::brains::executable::Header;

/// The file in which a submission says how it starts.
pub(crate) const OWN_SETTINGS: &str = "brain.toml";
/// The module with which referees are written in Python.
pub(crate) const KIT: &str = "matchfarm_kit.py";

const ARCHIVES: &[&str] = &[".zip", ".tar.gz", ".tgz", ".tar"];
const FOREIGN_ARCHIVES: &[&str] = &[
    ".rar", ".7z", ".tar.xz", ".tar.bz2", ".tar.zst", ".gz", ".xz", ".bz2", ".zst", ".txz", ".zipx",
];
const PROGRAMS: &[&str] = &[".exe", ".jar", ".class", ".out", ".bat", ".pyc"];
const LANGUAGES: &[(&str, Language)] = &[
    (".c", Language::C),
    (".cc", Language::Cpp),
    (".cpp", Language::Cpp),
    (".cxx", Language::Cpp),
    (".go", Language::Go),
    (".java", Language::Java),
    (".rs", Language::Rust),
    (".py", Language::Python),
    (".js", Language::NODE),
    (".mjs", Language::NODE),
    (".lua", Language::Run("lua")),
    (".pl", Language::Run("perl")),
    (".rb", Language::Run("ruby")),
    (".sh", Language::SHELL),
];
/// Source files in languages that have no default build, and so need a `brain.toml`.
const OTHER_SOURCES: &[&str] = &[
    ".ts", ".php", ".jl", ".r", ".cs", ".kt", ".hs", ".ml", ".pas", ".ipynb", ".scala", ".swift",
    ".dart", ".zig", ".nim", ".rkt", ".lisp", ".clj", ".ex", ".erl", ".fs", ".f90",
];
const OTHER_NATIVE_SOURCES: &[&str] = &[".hs", ".ml", ".pas", ".swift", ".zig", ".nim", ".f90"];
const C_HEADERS: &[&str] = &[".h", ".hh", ".hpp", ".hxx"];
/// Documents that no program reads.
const REPORTS: &[&str] = &[
    ".md",
    ".rst",
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".html",
    ".pptx",
    ".pages",
    "readme",
    "readme.txt",
    "license",
];
const OTHER_DOCUMENTS: &[&str] = &[
    ".txt", ".csv", ".xlsx", ".json", ".toml", ".yaml", ".yml", ".ini", ".log", ".png", ".jpg",
    ".db", "makefile", "notes", "~",
];
const ENGINE_DATA: &[&str] = &[
    ".toml", ".ini", ".cfg", ".conf", ".bin", ".dat", ".lz4", ".nnue", ".onnx", ".pb", ".pt",
    ".weights",
];
const INTERPRETERS: &[&str] = &[
    "python", "pypy", "java", "node", "nodejs", "deno", "bun", "sh", "bash", "dash", "ruby",
    "perl", "lua", "luajit", "php", "julia", "Rscript", "dotnet", "mono", "wine", "env",
];

/// A language that matchfarm can build and start without a `brain.toml`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cpp,
    Go,
    Java,
    Rust,
    Python,
    /// Another interpreted language, with the name of its interpreter.
    Run(&'static str),
}

impl Language {
    pub(crate) const NODE: Self = Self::Run("node");
    pub(crate) const SHELL: Self = Self::Run("sh");

    pub(crate) fn of(name: &str) -> Option<Self> {
        let found = LANGUAGES
            .iter()
            .find(|(suffix, _)| has_suffix(name, suffix));
        found.map(|&(_, language)| language)
    }

    pub(crate) fn is_compiled(self) -> bool {
        !matches!(self, Self::Python | Self::Run(_))
    }

    /// Whether it compiles to an executable.
    pub(crate) fn is_native(self) -> bool {
        self.is_compiled() && self != Self::Java
    }
}

/// Whether the header is that of a compiled program for Linux or Windows.
pub(crate) fn is_binary(header: &Header) -> bool {
    matches!(header, Header::Linux(_) | Header::Windows)
}

/// A file's language, from its suffix or else from its `#!` line.
pub(crate) fn language_of(path: &str, header: &Header) -> Option<Language> {
    let Header::Script(line) = header else {
        return Language::of(path);
    };
    let interpreter = line.iter().map(|word| file_name(word));
    let mut interpreter = interpreter.filter(|word| *word != "env" && !word.starts_with('-'));
    Language::of(path).or(match interpreter.next()? {
        "sh" | "bash" | "dash" | "zsh" => Some(Language::SHELL),
        name if name.starts_with("py") => Some(Language::Python),
        _ => LANGUAGES.iter().map(|&(_, it)| it).find(|language| {
            matches!(language, Language::Run(by) if line.iter().any(|it| file_name(it) == *by))
        }),
    })
}

fn without_suffix<'a>(name: &'a str, suffixes: &[&str]) -> Option<&'a str> {
    suffixes.iter().find_map(|suffix| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(stem)
    })
}

fn has_any_suffix(name: &str, suffixes: &[&str]) -> bool {
    without_suffix(name, suffixes).is_some()
}

/// Whether `name` ends in `suffix`, in any letter case.
pub(crate) fn has_suffix(name: &str, suffix: &str) -> bool {
    has_any_suffix(name, &[suffix])
}

/// Whether the name is an archive's, even of a format that cannot be unpacked.
pub(crate) fn is_archive(name: &str) -> bool {
    has_any_suffix(name, ARCHIVES) || is_foreign_archive(name)
}

/// Whether the name is that of an archive that cannot be unpacked, such as a `.rar`.
pub(crate) fn is_foreign_archive(name: &str) -> bool {
    !has_any_suffix(name, ARCHIVES) && has_any_suffix(name, FOREIGN_ARCHIVES)
}

/// Whether this is a single compressed data file, such as `weights.bin.gz`. That is not a
/// submission.
pub(crate) fn is_compressed_data(name: &str) -> bool {
    let inner = without_suffix(name, &[".gz", ".xz", ".bz2", ".zst"]);
    inner.is_some_and(|inner| !is_code(inner))
}

/// Whether this is a source file that has a default build with a compiler.
pub(crate) fn is_compiled(name: &str) -> bool {
    Language::of(name).is_some_and(Language::is_compiled)
}

pub(crate) fn is_source(name: &str) -> bool {
    Language::of(name).is_some() || has_any_suffix(name, OTHER_SOURCES)
}

/// Whether this is a source file in a language that has no default build.
pub(crate) fn needs_own_build(name: &str) -> bool {
    has_any_suffix(name, OTHER_SOURCES)
}

/// Whether this is a source file without a default build, in a language that compiles to an
/// executable.
pub(crate) fn is_other_native_source(name: &str) -> bool {
    has_any_suffix(name, OTHER_NATIVE_SOURCES)
}

pub(crate) fn is_c_header(name: &str) -> bool {
    has_any_suffix(name, C_HEADERS)
}

/// The name of the file of Gomocup's templates that talks to the manager.
pub(crate) const GOMOCUP_TEMPLATE: &str = "pisqpipe";

pub(crate) fn is_gomocup_template(path: &str) -> bool {
    plain_name(path) == GOMOCUP_TEMPLATE && is_source(path)
}

pub(crate) fn is_report(name: &str) -> bool {
    has_any_suffix(name, REPORTS)
}

pub(crate) fn is_document(name: &str) -> bool {
    is_report(name) || has_any_suffix(name, OTHER_DOCUMENTS)
}

/// Whether a file is of a kind in which engines keep their settings or weights.
pub(crate) fn is_engine_data(name: &str) -> bool {
    let is_data = has_any_suffix(name, ENGINE_DATA) || is_compressed_data(name);
    is_data && name != "Cargo.toml"
}

pub(crate) fn is_makefile(path: &str) -> bool {
    ["Makefile", "makefile", "GNUmakefile"].contains(&file_name(path))
}

pub(crate) fn is_own_settings(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case(OWN_SETTINGS)
}

/// The name without the suffix of a program, source file or archive. `bot-1.2` stays whole.
pub(crate) fn stem(name: &str) -> &str {
    let kinds = [ARCHIVES, FOREIGN_ARCHIVES, PROGRAMS, OTHER_SOURCES];
    let stem = kinds.iter().find_map(|kind| without_suffix(name, kind));
    let stem = stem.or_else(|| Some(name.rsplit_once('.')?.0).filter(|_| is_source(name)));
    stem.filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// `bot` for `src/Bot.java`.
pub(crate) fn plain_name(path: &str) -> String {
    stem(file_name(path)).to_lowercase()
}

/// Whether the name is that of a program, source file or archive.
pub(crate) fn is_code(name: &str) -> bool {
    stem(name) != name
}

/// Whether archivers, file managers or version control leave a file of this name. It is never
/// shipped.
pub(crate) fn is_junk(name: &str) -> bool {
    let junk = [
        "__MACOSX",
        "__pycache__",
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
        ".git",
        ".hg",
        ".svn",
    ];
    junk.contains(&name) || name.starts_with("._")
}

/// Whether some part of a path with `/` between its parts starts with a dot.
pub(crate) fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}

/// The last part of a path with `/` between its parts.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder of a path. It is empty for a file at the top.
pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether a command's first word is `python3`, `/usr/bin/java`, `venv/bin/python` or the like.
pub(crate) fn is_interpreter(word: &str) -> bool {
    let name = file_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let folder = word.rsplit('/').nth(1);
    INTERPRETERS.contains(&name) && matches!(folder, None | Some("bin" | "shims"))
}
