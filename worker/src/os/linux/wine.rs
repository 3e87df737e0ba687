//! Where Wine keeps its files, and how to make a prefix small enough to copy for each process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::files::{self, Version, entries};

/// The folders of the files that Wine copies into a new prefix.
pub(crate) struct WineInstallation(BTreeSet<PathBuf>);

impl WineInstallation {
    /// A script that makes the prefix in its working folder, given Wine's command as its arguments.
    /// Wine's server writes the registry as it exits, and holds the pipe open until then.
    pub(crate) const BOOT: &str =
        r#"WINEDEBUG=-all "$@" wineboot --init 2>&1 | cat; test -s system.reg && test -s user.reg"#;

    /// `None` unless `runner` is Wine, in an installation of a known layout.
    pub(crate) fn around(runner: &Path) -> Option<Self> {
        runner
            .file_name()?
            .to_str()
            .filter(|it| it.starts_with("wine"))?;
        let mut folders = BTreeSet::new();
        // It is in `bin`, or in Debian also in `lib/wine`.
        for root in runner.canonicalize().ok()?.ancestors().skip(2).take(2) {
            let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
            for lib in ["lib", "lib64", &multiarch] {
                let found = entries(&root.join(lib).join("wine")).map(|it| it.path());
                let found = found.filter(|it| it.to_string_lossy().ends_with("-windows"));
                folders.extend(found.flat_map(fs::canonicalize));
            }
            if !folders.is_empty() {
                folders.insert(root.join("share/wine/nls"));
                return Some(Self(folders));
            }
        }
        None
    }

    /// This changes when Wine is upgraded, which replaces the files in these folders.
    pub(crate) fn version(&self) -> Vec<(&PathBuf, Option<Version>)> {
        let version = |folder| fs::metadata(folder).ok().map(|it| files::version(&it));
        self.0.iter().map(|it| (it, version(it))).collect()
    }

    /// Replaces the installation's files in `prefix` by links, and removes what ties it to the
    /// folder `home` in which it was made.
    pub(crate) fn make_portable(&self, prefix: &Path, home: &Path) -> io::Result<()> {
        let found: Vec<_> = WalkDir::new(prefix).into_iter().collect::<Result<_, _>>()?;
        for entry in found {
            let path = entry.path();
            if entry.path_is_symlink() && fs::read_link(path)?.starts_with(home) {
                fs::remove_file(path)?;
                fs::create_dir(path)?;
            } else if entry.file_type().is_file()
                && let Some(original) = self.original_of(path)?
            {
                fs::remove_file(path)?;
                files::symlink(original, path)?;
            }
        }
        // Debian's Wine names the folder of its server's socket here.
        let _ = fs::remove_file(prefix.join("wineserver"));
        // An update would write through the links.
        fs::write(prefix.join(".update-timestamp"), "disable\n")
    }

    fn original_of(&self, copy: &Path) -> io::Result<Option<PathBuf>> {
        let (name, length) = (copy.file_name().unwrap_or_default(), copy.metadata()?.len());
        for original in self.0.iter().map(|folder| folder.join(name)) {
            let is_as_long = original.metadata().is_ok_and(|it| it.len() == length);
            if is_as_long && fs::read(&original)? == fs::read(copy)? {
                return Ok(Some(original));
            }
        }
        Ok(None)
    }
}
