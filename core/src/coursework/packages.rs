//! A course's Python packages.
//!
//! A brain lists them among its files, as `FOLDER/PYTHON/NAME.whl`. A worker does not copy those to
//! the working folder, but installs the ones for its own Python.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::sort_files;
use crate::brains::brain::{Program, ShippedFile};

const FOLDER: &str = ".matchfarm-wheels";
/// With this file, pyenv would start another Python than the one that the wheels are for.
const PYENV_CHOICE: &str = ".python-version";
/// OpenMP, OpenBLAS and MKL all read it. Without it they start a thread for each core.
const THREADS: &str = "OMP_NUM_THREADS";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Packages {
    pub wheels: Vec<ShippedFile>,
}

/// What decides which wheels a Python can use. It is written as `3.11-x86_64`, with `-musl` or
/// `-glibc2.17` after that on a system without a recent glibc.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Python {
    pub minor: u32,
    pub machine: String,
    pub libc: Option<&'static str>,
}

impl Python {
    const MUSL: &str = "musl";
    const OLD_GLIBC: &str = "glibc2.17";
    /// The minor version of the oldest glibc that counts as recent.
    const RECENT_GLIBC: u32 = 28;
    /// A script that prints which Python runs it.
    pub const PROBE: &str = "\
import os, sys
try:
    glibc = int(os.confstr('CS_GNU_LIBC_VERSION').split('.')[1])
    libc = '' if glibc >= 28 else '-glibc2.17'
except (AttributeError, OSError, ValueError):
    libc = '-musl'
print('3.%d-%s%s' % (sys.version_info[1], os.uname().machine, libc))";

    /// The platform tags of the wheels that it can use, best first.
    pub fn platform_tags(&self) -> Vec<String> {
        let manylinux = |newest: u32| {
            let numbered = (5..=newest).rev().map(|it| format!("manylinux_2_{it}"));
            let named = ["manylinux2014", "manylinux2010", "manylinux1"];
            Vec::from_iter(numbered.chain(named.map(String::from)))
        };
        let systems = match self.libc {
            Some(Self::MUSL) => vec!["musllinux_1_2".into(), "musllinux_1_1".into()],
            Some(_) => manylinux(17),
            None => manylinux(Self::RECENT_GLIBC),
        };
        let systems = systems.into_iter().chain(["linux".to_owned()]);
        systems.map(|it| format!("{it}_{}", self.machine)).collect()
    }
}

impl fmt::Display for Python {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "3.{}-{}", self.minor, self.machine)?;
        self.libc.map_or(Ok(()), |libc| write!(out, "-{libc}"))
    }
}

impl FromStr for Python {
    type Err = String;

    /// Without a machine, it is this one's kind.
    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let mut parts = text.splitn(3, '-');
            let minor = parts.next()?.strip_prefix("3.")?.parse().ok()?;
            let machine = parts.next().unwrap_or(std::env::consts::ARCH).to_owned();
            let known = |libc| {
                [Self::MUSL, Self::OLD_GLIBC]
                    .into_iter()
                    .find(|it| *it == libc)
            };
            let libc = parts.next().map_or(Some(None), |it| known(it).map(Some))?;
            let is_word = machine
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_');
            (is_word && !machine.is_empty()).then_some(Self {
                minor,
                machine,
                libc,
            })
        };
        read().ok_or_else(|| format!("{text:?} is not a Python such as 3.12 or 3.12-aarch64"))
    }
}

/// The parts of a shipped wheel's path.
#[derive(Debug, Clone, Copy)]
pub struct Wheel<'a> {
    pub python: &'a str,
    pub file_name: &'a str,
    pub file: &'a ShippedFile,
}

/// Whether the path is in the folder that only the course's packages may use.
pub fn is_wheel(path: &str) -> bool {
    path.split('/').next() == Some(FOLDER)
}

/// A package's name as pip compares it.
pub fn package_name(text: &str) -> String {
    text.to_lowercase().replace(['_', '.'], "-")
}

impl<'a> Wheel<'a> {
    pub fn path(python: &Python, file_name: &str) -> String {
        format!("{FOLDER}/{python}/{file_name}")
    }

    pub fn among(files: &'a [ShippedFile]) -> impl Iterator<Item = Self> {
        files.iter().filter_map(|file| {
            let rest = file.path.strip_prefix(FOLDER)?.strip_prefix('/')?;
            let (python, file_name) = rest.split_once('/')?;
            Some(Self {
                python,
                file_name,
                file,
            })
        })
    }

    pub fn package(self) -> String {
        package_name(self.file_name.split('-').next().unwrap_or_default())
    }

    pub fn version(self) -> &'a str {
        self.file_name.split('-').nth(1).unwrap_or_default()
    }
}

impl Packages {
    pub fn names(&self) -> BTreeSet<String> {
        Wheel::among(&self.wheels).map(Wheel::package).collect()
    }

    /// The Pythons that the wheels are for.
    pub fn pythons(&self) -> BTreeSet<&str> {
        Wheel::among(&self.wheels).map(|it| it.python).collect()
    }

    /// A requirement for each package, which allows only the versions that were fetched.
    pub fn pins(&self) -> Vec<String> {
        let pin = |name: String| {
            let wheels = Wheel::among(&self.wheels).filter(|it| it.package() == name);
            let mut versions = Vec::from_iter(wheels.map(Wheel::version));
            let numbers = |it: &str| Vec::from_iter(it.split('.').map(|it| it.parse::<u64>().ok()));
            versions.sort_by_key(|it| numbers(it));
            match (versions[0], versions[versions.len() - 1]) {
                (oldest, newest) if oldest == newest => format!("{name}=={newest}"),
                (oldest, newest) => format!("{name}>={oldest},<={newest}"),
            }
        };
        self.names().into_iter().map(pin).collect()
    }

    pub(super) fn supply(&self, program: &mut Program, threads: u32) {
        let is_python = |word: &String| {
            (word.rsplit('/').next()).is_some_and(|name| name.starts_with("python"))
        };
        let has_source = program.files.iter().any(|file| file.path.ends_with(".py"));
        if !has_source && !program.command.iter().any(is_python) {
            return;
        }
        (program.files).retain(|file| !is_wheel(&file.path) && file.path != PYENV_CHOICE);
        program.files.extend_from_slice(&self.wheels);
        sort_files(program);
        (program.env.entry(THREADS.to_owned())).or_insert_with(|| threads.to_string());
    }
}
