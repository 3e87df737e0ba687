//! What an organiser adds to students' work: the harness that runs it, and the course's packages.
//!
//! The result is an ordinary [`Program`], so nothing that stores or ships brains knows of either.
//! These types are stored as JSON, so a new field needs a default and none may be renamed.

mod harness;
mod packages;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::harness::Harness;
pub use self::packages::{Packages, Python, Wheel, is_wheel, package_name};
use crate::brains::brain::{Brain, Program, ShippedFile, Source};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coursework {
    pub harnesses: Vec<Harness>,
    pub packages: Option<Packages>,
}

impl Coursework {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn for_entrants(&self) -> Option<&Harness> {
        self.harnesses.iter().find(|harness| harness.for_entrants)
    }

    /// The harness under which `brain` runs, if any.
    pub fn harness_of(&self, brain: &Brain) -> Option<&Harness> {
        let Source::Program(program) = &brain.source else {
            return None;
        };
        self.harnesses.iter().find(|harness| harness.runs(program))
    }

    pub fn files(&self) -> impl Iterator<Item = &ShippedFile> {
        let of_harnesses = self.harnesses.iter().flat_map(|it| &it.program.files);
        of_harnesses.chain(self.packages.iter().flat_map(|it| &it.wheels))
    }

    /// Makes an entrant's upload into the brain that is checked and plays.
    pub fn assign(&self, upload: &mut Brain) {
        if let Some(harness) = self.for_entrants() {
            harness.wrap(upload);
        }
        self.supply(upload);
    }

    /// Gives the course's packages to a brain that has any Python.
    pub fn supply(&self, brain: &mut Brain) {
        if let (Some(packages), Source::Program(program)) = (&self.packages, &mut brain.source) {
            packages.supply(program, brain.threads);
        }
    }
}

fn sort_files(program: &mut Program) {
    program
        .files
        .sort_by(|one, other| one.path.cmp(&other.path));
}
