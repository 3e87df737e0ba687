//! Makes Python source of a Jupyter notebook, or of a script that was exported from one.

use std::collections::BTreeMap;
use std::io::BufReader;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::kinds::{self, has_suffix};
use super::local_files::LocalFiles;
use super::tree::{FileTree, inner_path, join};

pub(crate) const SUFFIX: &str = ".ipynb";
/// The magics that run the Python which follows them.
const WRAPPERS: [&str; 3] = ["time", "capture", "prun"];
/// Statements that work only in a notebook.
const NOTEBOOK_ONLY: [&str; 12] = [
    "get_ipython()",
    "display(",
    "from google.colab",
    "import google.colab",
    "drive.mount(",
    "files.upload(",
    "files.download(",
    "from IPython",
    "import piplite",
    "await piplite.",
    "import micropip",
    "await micropip.",
];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Option<CellText>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CellText {
    Whole(String),
    Lines(Vec<String>),
}

/// Tells where Python's statements begin, since `%` and `!` may also start a line inside one.
#[derive(Default)]
struct Scanner {
    brackets: usize,
    quote: Option<&'static str>,
    is_continued: bool,
}

impl Scanner {
    fn is_inside_statement(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.is_continued
    }

    fn read(&mut self, line: &str) {
        let mut rest = line;
        self.is_continued = false;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            let opening = ["\"\"\"", "'''", "\"", "'"];
            let opening = opening.into_iter().find(|it| rest.starts_with(it));
            match (self.quote, first) {
                (_, '\\') => {
                    self.is_continued = rest.len() == 1;
                    length += rest[1..].chars().next().map_or(0, char::len_utf8);
                }
                (Some(quote), _) if rest.starts_with(quote) => {
                    (self.quote, length) = (None, quote.len());
                }
                (Some(_), _) => {}
                (None, '#') => break,
                (None, '(' | '[' | '{') => self.brackets += 1,
                (None, ')' | ']' | '}') => self.brackets = self.brackets.saturating_sub(1),
                (None, _) => (self.quote, length) = (opening, opening.map_or(length, str::len)),
            }
            rest = &rest[length..];
        }
        self.quote = (self.quote).filter(|quote| quote.len() == 3 || self.is_continued);
    }
}

/// Whether a statement is a magic, a shell escape or a request for help, as in `sorted?`.
fn is_ipython(statement: &str) -> bool {
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_., ".contains(c))
    };
    let assigned = statement.split_once('=').filter(|(to, _)| is_name(to));
    let value = assigned.map_or(statement, |(_, value)| value.trim_start());
    value.starts_with(['%', '!', '?'])
        || statement
            .strip_suffix('?')
            .is_some_and(|it| is_name(it.trim_end_matches('?')))
}

/// Turns into comments what only a notebook can run. Every line keeps its number.
fn plain_python(code: &str) -> String {
    let (mut scanner, mut plain) = (Scanner::default(), String::new());
    // The last statement was left out, and its further lines are Python's or the shell's.
    let (mut drops_python, mut drops_shell) = (false, false);
    for line in code.lines() {
        let statement = line.trim();
        let indent = &line[..line.len() - line.trim_start().len()];
        let left_out = || format!("{indent}pass  # {statement}");
        let line = if drops_shell {
            drops_shell = line.ends_with('\\');
            format!("# {line}")
        } else if scanner.is_inside_statement() {
            scanner.read(line);
            format!("{}{line}", if drops_python { "# " } else { "" })
        } else if let Some(timed) = statement.strip_prefix("%time ") {
            scanner.read(timed);
            drops_python = false;
            format!("{indent}{}", timed.trim_start())
        } else if is_ipython(statement) {
            drops_shell = line.ends_with('\\');
            left_out()
        } else {
            scanner.read(line);
            let value = statement
                .split_once(" = ")
                .filter(|(to, _)| !to.contains(['(', '#', ':']));
            let is_upload = value.is_some_and(|(_, value)| value.starts_with("files.upload("));
            let is_own = statement.starts_with("display(") && code.contains("def display(");
            let is_foreign = NOTEBOOK_ONLY.iter().any(|it| statement.starts_with(it));
            drops_python = is_upload || is_foreign && !is_own;
            if drops_python {
                left_out()
            } else {
                line.to_owned()
            }
        };
        plain.extend([&line, "\n"]);
    }
    plain
}

/// The notebook's code, and the files that its `%%writefile` cells write.
fn read(notebook: Notebook) -> (String, BTreeMap<String, String>) {
    let (mut code, mut written) = (String::new(), BTreeMap::<_, String>::new());
    let cells = notebook
        .cells
        .into_iter()
        .filter(|it| it.cell_type == "code");
    for (number, cell) in (1..).zip(cells) {
        let text = match cell.source {
            Some(CellText::Whole(text)) => text,
            Some(CellText::Lines(lines)) => lines.concat(),
            None => continue,
        };
        let mut body = &*text;
        if let Some(magic) = text.trim_start().strip_prefix("%%") {
            let (first, rest) = magic.split_once('\n').unwrap_or((magic, ""));
            body = rest;
            match Vec::from_iter(first.split_whitespace())[..] {
                [name, ..] if WRAPPERS.contains(&name) => {}
                ["writefile" | "file", ref flags @ .., path] => {
                    let path = inner_path(path).unwrap_or(kinds::file_name(path).to_owned());
                    let file = written.entry(path).or_default();
                    if flags.is_empty() {
                        file.clear();
                    }
                    file.extend([rest, "\n"]);
                    continue;
                }
                _ => continue,
            }
        }
        code += &format!("# Code cell {number}\n{body}\n\n");
    }
    // Python allows these only at the top of a file, and a notebook in any cell.
    let is_future =
        |line: &&str| line.starts_with("from __future__ import ") && !line.contains('(');
    let (future, others): (Vec<_>, Vec<_>) = code.lines().partition(is_future);
    (plain_python(&[future, others].concat().join("\n")), written)
}

/// Adds `NAME.py` beside each notebook that has none, and returns the paths of what it added.
/// A notebook that cannot be read is an error only if there is no other Python.
pub(crate) fn convert(tree: &mut FileTree, files: &mut LocalFiles) -> Result<Vec<String>> {
    let notebooks = tree.visible().filter(|(path, _)| has_suffix(path, SUFFIX));
    let notebooks = Vec::from_iter(notebooks.map(|(path, it)| (path.to_owned(), it.clone())));
    let (mut added, mut damage) = (Vec::new(), Ok(()));
    for (path, stored) in notebooks {
        let parsed = serde_json::from_reader(BufReader::new(files.reader(&stored)?));
        let (code, written) = match parsed {
            Ok(notebook) => read(notebook),
            Err(error) => {
                damage = Err(error).context(format!("{path} cannot be read as a notebook"));
                continue;
            }
        };
        let written = written
            .into_iter()
            .map(|(name, it)| (join(kinds::folder(&path), &name), it));
        for (path, text) in written.chain([(format!("{}.py", kinds::stem(&path)), code)]) {
            if !text.trim().is_empty() && !tree.has(&path) {
                tree.insert(path.clone(), files.add(text.as_bytes())?)?;
                added.push(path);
            }
        }
    }
    if !tree.paths().any(|path| has_suffix(path, ".py")) {
        damage?;
        let has_notebook = tree.paths().any(|path| has_suffix(path, SUFFIX));
        ensure!(!has_notebook, "its notebook has no code");
    }
    Ok(added)
}

/// The plain Python of a script, if Colab or Jupyter exported it and left their own lines in it.
pub(super) fn plain_export(text: &str) -> Option<String> {
    let is_export = text.contains("Automatically generated by Colab") || text.contains("\n# In[");
    let plain = is_export.then(|| plain_python(text))?;
    plain.lines().ne(text.lines()).then_some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_python_cannot_run_is_left_out() {
        let code = "!pip install a \\\n  b\nif x:\n    %cd it's\n%time y = f()\nnames = !ls\nlen?\n\
                    drive.mount(\n  'x')\nz = (7\n  % 3\n  != 1)\ns = '''\n!kept\n'''\nw = 1  # why?\n";
        let plain = "pass  # !pip install a \\\n#   b\nif x:\n    pass  # %cd it's\ny = f()\n\
                     pass  # names = !ls\npass  # len?\npass  # drive.mount(\n#   'x')\n\
                     z = (7\n  % 3\n  != 1)\ns = '''\n!kept\n'''\nw = 1  # why?\n";
        assert_eq!(plain_python(code), plain);
        assert_eq!(plain_export(code), None);
    }

    #[test]
    fn cell_magics_are_followed() {
        let cells = [
            "%%bash\nls",
            "%%time\nx = 1",
            "%%writefile agent.py\nold",
            "%%writefile agent.py\na = 1",
            "%%writefile -a agent.py\nb = 2",
        ];
        let cells = cells.map(|text| Cell {
            cell_type: "code".into(),
            source: Some(CellText::Whole(text.into())),
        });
        let (code, written) = read(Notebook {
            cells: cells.into(),
        });
        assert_eq!(code.trim(), "# Code cell 2\nx = 1");
        assert_eq!(written["agent.py"], "a = 1\nb = 2\n");
    }
}
