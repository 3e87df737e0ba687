//! Chooses which of a submission's files is its program, and lists the others that could have been.
//!
//! `survey` lists the candidates and rates them. [`ProgramChooser::best`] then narrows them down,
//! one test at a time.

mod candidate;
pub(crate) mod gomocup;
pub(crate) mod harness;
pub(crate) mod hints;
mod imports;
pub(crate) mod referee;
mod survey;

use std::cmp::Reverse;

use anyhow::{Result, bail, ensure};
use matchfarm_core::brains::brain::ProtocolKind;
use matchfarm_core::brains::executable::Header;
use matchfarm_core::rules::game::Game;

use self::candidate::{Candidate, FileRank};
use self::harness::Harness;
use self::hints::FolderKind;
use crate::submission::files::kinds::{self, has_suffix};
use crate::submission::files::{FileTree, LocalFiles};
use crate::submission::listed_briefly;

pub(crate) struct ProgramChoice {
    pub path: String,
    /// The other files that could be the program.
    pub rivals: Vec<String>,
    /// It is a binary, or it reads its input and quotes a word of the protocol.
    pub plays: bool,
}

impl ProgramChoice {
    /// The warning for the organiser. `None` if there was no other candidate.
    pub(crate) fn sentence(&self) -> Option<String> {
        let rivals = listed_briefly(&self.rivals);
        (!self.rivals.is_empty()).then(|| format!("plays {}, chosen over {rivals}", self.path))
    }
}

pub(crate) struct ProgramChooser<'a> {
    pub files: &'a LocalFiles,
    pub game: &'a dyn Game,
    pub protocol: ProtocolKind,
    pub may_run_windows: bool,
    /// The program to choose is a referee, and no brain.
    pub seeks_referee: bool,
}

impl ProgramChooser<'_> {
    /// Chooses an executable, a script, a `.jar`, or the source file that has `main`.
    pub(crate) fn program(&self, tree: &FileTree) -> Result<ProgramChoice> {
        let mut found = self.candidates(tree)?;
        if self.seeks_referee {
            referee::narrow(&mut found, self.files)?;
        }
        if found.is_empty() {
            let names: Vec<&str> = tree.paths().take(4).collect();
            ensure!(!names.is_empty(), "it holds no files");
            ensure!(
                !tree.paths().any(kinds::is_source),
                "its language has no usual build; give build and command in a brain.toml"
            );
            bail!(
                "it holds no executable, and no source file of a known language (it has {})",
                names.join(", ")
            );
        }
        self.one_of(&found, tree)
    }

    /// Every file that could be the program.
    pub(crate) fn programs(&self, tree: &FileTree) -> Result<Vec<String>> {
        let found = self.candidates(tree)?;
        let programs = found.iter().filter(|it| it.is_plausible());
        Ok(programs.map(|it| it.path.to_owned()).collect())
    }

    /// The source files that `program` imports or calls, directly or through others.
    pub(crate) fn used_by(&self, tree: &FileTree, program: &str) -> Result<Vec<String>> {
        let found = self.candidates(tree)?;
        let used = imports::used_by(&found, program).into_iter();
        Ok(used.map(str::to_owned).collect())
    }

    /// Chooses the file that `{file}` stands for. In order of preference, that is the file which
    /// defines what the harness calls, the program, the only source file, or the only file.
    pub(crate) fn file(
        &self,
        tree: &FileTree,
        is_built: bool,
        harness: &Harness,
    ) -> Result<ProgramChoice> {
        let own = harness.own_files(tree, self.files)?;
        let mut found = self.candidates(&own)?;
        if is_built {
            keep_best(&mut found, |it| kinds::is_source(it.path));
        }
        let called = self.called_by(harness, &found)?;
        if !called.is_empty() {
            let mut choice = self.one_of(&called, tree)?;
            if hints::seems_bundled(&choice.path) {
                // The choice may be a bundled example, while the author's own file has the function
                // under a wrong name. The author's files are therefore reported as rivals.
                let uses_choice = |path| imports::used_by(&found, path).contains(&&*choice.path);
                let is_called = |path| called.iter().any(|it| it.path == path);
                let others = found.iter().filter(|it| it.is_main_work());
                let others = others.filter(|it| !is_called(it.path) && !uses_choice(it.path));
                let others: Vec<String> = others.map(|it| it.path.to_owned()).collect();
                choice.rivals.extend(others);
            }
            return Ok(choice);
        }
        if found.is_empty() {
            let others = own.visible().filter(|(path, _)| !kinds::is_document(path));
            found.extend(
                others.map(|(path, stored)| Candidate::new(path, stored, FileRank::OtherScript)),
            );
            keep_best(&mut found, |it| kinds::is_source(it.path));
        }
        ensure!(
            !found.is_empty(),
            "it holds no file of its own for {{file}} to stand for"
        );
        self.one_of(&found, tree)
    }

    /// The files that define something which the harness uses.
    fn called_by<'a>(
        &self,
        harness: &Harness,
        all: &[Candidate<'a>],
    ) -> Result<Vec<Candidate<'a>>> {
        let (mut called, mut used) = (Vec::new(), Vec::new());
        for it in all.iter().filter(|it| !hints::is_test_or_build(it.path)) {
            if harness.calls(it.path, &self.files.text(it.stored)?) {
                called.push(it.as_called());
                used.extend(imports::used_by(all, it.path));
            }
        }
        for it in &mut called {
            it.is_module = used.contains(&it.path) && !hints::has_usual_name(it.path);
        }
        Ok(called)
    }

    fn one_of(&self, all: &[Candidate], tree: &FileTree) -> Result<ProgramChoice> {
        let chosen = match self.best(all)[..] {
            [only] if only.stored.size == 0 => bail!("{} is empty", only.path),
            [only] => only,
            // None has a `main`. The compiler's error will explain that better than we could.
            [first, ..] if first.rank == FileRank::SourceWithoutMain => first,
            ref several => {
                let paths: Vec<&str> = several.iter().map(|it| it.path).collect();
                bail!(
                    "it holds {} files that could be its program ({}); call the right one main, \
                     or give a command in a brain.toml",
                    several.len(),
                    listed_briefly(&paths)
                )
            }
        };
        let rivals = all.iter().filter(|it| it.is_rival_of(chosen));
        // An archive beside other work is not unpacked, and may hold the version that was meant.
        let archives = tree.paths().filter(|it| {
            kinds::is_archive(it) && !kinds::is_compressed_data(it) && !it.contains('/')
        });
        let rivals = rivals.map(|it| it.path).chain(archives);
        let rivals = rivals.chain(unbuilt_rivals(chosen, tree));
        let notebook = format!("{}.ipynb", kinds::stem(chosen.path));
        let rivals = rivals.filter(|it| *it != chosen.path && *it != notebook);
        Ok(ProgramChoice {
            path: chosen.path.to_owned(),
            rivals: rivals.map(str::to_owned).collect(),
            plays: chosen.signs.plays(),
        })
    }

    /// Narrows down the candidates. Each step keeps those that do best by one test, so earlier
    /// tests count for more. docs/submissions.md lists the steps.
    fn best<'a, 'tree>(&self, all: &'a [Candidate<'tree>]) -> Vec<&'a Candidate<'tree>> {
        let name = |it: &Candidate| kinds::plain_name(it.path);
        let mut found: Vec<&Candidate> = all.iter().collect();
        keep_best(&mut found, |it| it.rank.min(FileRank::Foreign));
        keep_best(&mut found, |it| !hints::is_side_work(it.path));
        keep_best(&mut found, |it| it.purpose);
        // A brain on Gomocup's template often keeps the name `example`, which the next step dislikes.
        let uses_template = |it: &&Candidate| it.imports.uses.contains(kinds::GOMOCUP_TEMPLATE);
        let is_python = |it: &&Candidate| it.language == Some(kinds::Language::Python);
        if found.iter().all(is_python) && found.iter().any(uses_template) {
            keep_best(&mut found, |it| it.signs.plays());
        }
        keep_best(&mut found, |it| Reverse(hints::spare_words(it.path)));
        keep_best(&mut found, |it| it.is_declared && it.signs.reads_input);
        keep_best(&mut found, |it| {
            let is_likely = it.signs.reads_input || hints::has_usual_name(it.path);
            is_likely && hints::location(it.path) != FolderKind::Elsewhere
        });
        keep_best(&mut found, |it| it.signs.reads_input);
        keep_best(&mut found, |it| it.signs.plays());
        keep_best(&mut found, |it| it.is_declared);
        keep_best(&mut found, |it| !hints::has_doubtful_word(it.path));

        keep_best(&mut found, |it| (it.rank, it.main));
        keep_best(&mut found, |it| it.stored.header != Header::Windows);
        keep_best(&mut found, |it| {
            it.rank == FileRank::Source || !it.path.contains('/')
        });
        let is_gomocup =
            |it: &&Candidate| gomocup::is_entry(it.path) || has_suffix(it.path, ".exe");
        if let Some(fit) = gomocup::fit_for(self.game)
            && found.iter().all(is_gomocup)
        {
            keep_best(&mut found, |it| fit(&name(it)));
            found.truncate(1);
        }
        keep_best(&mut found, |it| hints::is_called_main(it.path));
        keep_best(&mut found, |it| (!it.is_module, it.stored.size > 0));
        keep_best(&mut found, |it| !it.path.contains('/'));
        keep_best(&mut found, |it| it.stored.header.is_program());
        keep_best(&mut found, |it| hints::has_usual_name(it.path));
        found
    }
}

/// The rivals among sources that would need a `brain.toml`. They may be the author's work, and
/// `chosen` only a bundled opponent. There are none if `chosen` looks like their build.
fn unbuilt_rivals<'a>(chosen: &Candidate, tree: &'a FileTree) -> Vec<&'a str> {
    let is_unbuilt = |it: &&str| kinds::needs_own_build(it) && !hints::is_side_work(it);
    let mut sources: Vec<&str> = tree.paths().filter(is_unbuilt).collect();
    if !hints::seems_bundled(chosen.path) {
        let is_its_build = hints::location(chosen.path) == FolderKind::Output
            || (sources.iter()).any(|it| kinds::plain_name(it) == kinds::plain_name(chosen.path));
        // Beside the author's own program, a notebook is only a report.
        sources
            .retain(|it| !is_its_build && !hints::seems_bundled(it) && !has_suffix(it, ".ipynb"));
    }
    sources
}

fn keep_best<C, T: Ord>(found: &mut Vec<C>, merit: impl Fn(&C) -> T) {
    let best = found.iter().map(&merit).max();
    found.retain(|candidate| Some(merit(candidate)) == best);
}
