//! Lists a submission's candidates, and rates each in the light of the others.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use matchfarm_core::brains::executable::{Header, is_library};

use super::candidate::{Candidate, FileRank, Purpose};
use super::hints::{self, FolderKind};
use super::{ProgramChooser, gomocup, imports};
use crate::submission::discover::build_files::Project;
use crate::submission::discover::source_text::BrainSigns;
use crate::submission::files::kinds::{self, Language, has_suffix};
use crate::submission::files::{FileTree, StoredFile};

impl ProgramChooser<'_> {
    pub(super) fn candidates<'a>(&self, tree: &'a FileTree) -> Result<Vec<Candidate<'a>>> {
        let (mut found, mut headers) = (Vec::new(), Vec::new());
        for (path, stored) in tree.visible() {
            let rank = self.rank(path, stored);
            if rank.is_none() && !kinds::is_c_header(path) {
                continue;
            }
            let mut it = Candidate::new(path, stored, rank.unwrap_or(FileRank::SourceWithoutMain));
            match it.is_binary() {
                true => it.signs = BrainSigns::ALL,
                false => it.read(&self.files.text(stored)?, self.protocol),
            }
            // A referee chooses the lines of its game, so there is no word to look for.
            it.signs.names_protocol |= self.seeks_referee || self.game.referee().is_some();
            match rank {
                Some(_) => found.push(it),
                None => headers.push(it),
            }
        }
        // Headers are never the program, but they may hold the code that reads its input.
        let count = found.len();
        found.append(&mut headers);
        imports::pass_on_signs(&mut found);
        found.truncate(count);
        imports::mark_modules(&mut found);

        let project = Project::read(tree, self.files)?;
        let declares_any = found.iter().any(|it| project.declares(it.path));
        for it in &mut found {
            if gomocup::is_entry(it.path) && !it.is_module {
                (it.signs, it.runs) = (BrainSigns::ALL, true);
            }
            // A binary may have been built from the declared source, and a shell script may start
            // it. Both therefore count as declared.
            let may_stand_for_it = declares_any && (it.is_binary() || it.is_shell());
            it.is_declared = may_stand_for_it || project.declares(it.path);
            it.purpose = match it.is_binary() {
                true => it.purpose_of_binary(),
                false => it.purpose_of_text(),
            };
        }
        mark_bundled(&mut found, &project);
        mark_earlier_copies(&mut found, &project);
        Ok(found)
    }

    fn rank(&self, path: &str, stored: &StoredFile) -> Option<FileRank> {
        let by_depth = |top, below| if path.contains('/') { below } else { top };
        let is_foreign =
            |header: &Header| header.obstacle_on(std::env::consts::ARCH, false).is_some();
        Some(match (Language::of(path), &stored.header) {
            _ if is_library(path) => return None,
            (Some(Language::Python), _) => by_depth(FileRank::InterpretedAtTop, FileRank::Source),
            (Some(language), _) if language.is_compiled() => FileRank::Source,
            _ if has_suffix(path, ".jar") => {
                by_depth(FileRank::InterpretedAtTop, FileRank::ReadyInFolder)
            }
            (_, Header::Windows) if self.may_run_windows && gomocup::is_entry(path) => {
                FileRank::Gomocup
            }
            (_, header) if is_foreign(header) => FileRank::Foreign,
            (_, Header::Linux(_) | Header::Script(_)) if gomocup::is_entry(path) => {
                FileRank::Gomocup
            }
            (_, Header::Linux(_) | Header::Script(_)) => {
                by_depth(FileRank::ExecutableAtTop, FileRank::ReadyInFolder)
            }
            (Some(_), _) => FileRank::OtherScript,
            (_, Header::Unfit(_)) => FileRank::MeantToRun,
            _ if stored.executable && !kinds::is_document(path) && !kinds::is_source(path) => {
                FileRank::MeantToRun
            }
            _ => return None,
        })
    }
}

/// Marks the binaries that should lose to the author's sources. Normally a binary at the top or in
/// a folder such as `bin` is taken to be the author's build, and wins. It loses if the author's
/// brain is a script with another name, or if the project can be built afresh.
fn mark_bundled(found: &mut [Candidate], project: &Project) {
    let own: Vec<&Candidate> = (found.iter())
        .filter(|it| !it.is_binary() && it.is_plausible() && !hints::is_side_work(it.path))
        .collect();
    let is_compiled = own.iter().any(|it| it.is_compiled());
    let has_java = own.iter().any(|it| it.language == Some(Language::Java));
    let mut playing = own.iter().filter(|it| it.is_compiled() && it.signs.plays());
    let is_native = !has_java && playing.any(|it| !hints::seems_bundled(it.path));
    let scripts = own.iter().filter(|it| {
        let is_placed_well = hints::location(it.path) != FolderKind::Elsewhere;
        it.signs.plays() && !it.is_shell() && is_placed_well && hints::spare_words(it.path) == 0
    });
    let scripts: HashSet<String> = scripts.map(|it| kinds::plain_name(it.path)).collect();
    // An entry on Gomocup's Python template comes packed as an .exe, with the packages it needs.
    let mut imports = found.iter().flat_map(|it| &it.imports.uses);
    let needs_windows = imports.any(|name| name.starts_with("win32"));

    for binary in found.iter_mut().filter(|it| it.is_binary()) {
        let is_windows = binary.stored.header == Header::Windows;
        let is_bundled = match is_compiled {
            true if has_suffix(binary.path, ".jar") && is_native => true,
            true => project.builds_offline && !is_windows,
            false if scripts.is_empty() || is_windows && needs_windows => false,
            false => !scripts.contains(&kinds::plain_name(binary.path)),
        };
        if is_bundled {
            binary.purpose = binary.purpose.min(Purpose::Bundled);
        }
    }
}

/// Marks out-of-date copies of scripts. A Makefile may copy `bot.py` to `bot`, and if the two
/// differ, `bot` is the older.
fn mark_earlier_copies(found: &mut [Candidate], project: &Project) {
    let originals = found
        .iter()
        .filter(|it| kinds::is_source(it.path) && it.is_plausible());
    let originals: HashMap<String, &StoredFile> = originals
        .map(|it| (kinds::plain_name(it.path), it.stored))
        .collect();
    let is_made = |it: &Candidate| !it.is_binary() && project.makes(it.path);
    for copy in found.iter_mut().filter(|it| is_made(it)) {
        let original = originals.get(&copy.path.to_lowercase());
        if original.is_some_and(|it| it.digest != copy.stored.digest) {
            copy.purpose = copy.purpose.min(Purpose::Bundled);
        }
    }
}
