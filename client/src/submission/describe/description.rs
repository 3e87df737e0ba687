//! The keys that describe a brain, in a `[[brain]]` table, a `brain.toml` or a flag.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use matchfarm_core::brains::brain::{LineEnding, ProtocolKind};
use matchfarm_core::brains::builtin;
use matchfarm_core::extras::BrainExtras;
use matchfarm_core::limits::{MAX_ANCHOR, MAX_THREADS};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::tournament::Entrants;

use super::address::Addresses;
use super::command::{Command, check_placeholders};
use crate::settings::{Place, Setting};
use crate::submission::files::kinds;

const MAX_OPTIONS: usize = 10_000;
const MAX_CAPACITY: u32 = 100_000;

/// The settings of one brain, or of several that share them. A later setting replaces an earlier
/// one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Description {
    pub name: Option<String>,
    pub builtin: Option<String>,
    pub address: Option<Addresses>,
    pub directory: Option<Setting>,
    pub entrants: bool,
    /// A file that was uploaded through the dashboard's form.
    pub upload: Option<UploadedFile>,
    pub command: Option<Command>,
    pub folder: Option<Setting>,
    /// The organiser's program that runs each submission, and the name that it knows that by.
    pub harness: Option<Setting>,
    pub module: Option<Setting>,
    pub git: Option<Setting>,
    /// The file that a commit's build gets as `EVALFILE`.
    pub network: Option<Setting>,
    /// The bench in a commit's message is to be ignored.
    pub has_no_bench: bool,
    pub build: Option<(String, Place)>,
    pub env: BTreeMap<String, String>,
    pub protocol: Option<ProtocolKind>,
    pub options: Vec<EngineOption>,
    pub time: Option<TimeControl>,
    pub threads: Option<u32>,
    pub requires: Vec<String>,
    pub restart: bool,
    pub line_ending: Option<LineEnding>,
    pub capacity: Option<u32>,
    pub reconnect: Option<bool>,
    pub extras: BrainExtras,
}

#[derive(Debug, Clone)]
pub struct EngineOption {
    pub name: String,
    pub value: String,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub struct UploadedFile {
    /// The file's name, as the sender gave it.
    pub name: String,
    /// The path at which its content has been saved on this machine.
    pub content: PathBuf,
}

impl UploadedFile {
    /// The name without folders. Some browsers send the whole path.
    pub(crate) fn own_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

/// The keys that say what plays. If a table has several, the one listed first here decides which
/// other keys the table may have.
const SOURCES: &[&str] = &[
    "entrants",
    "builtin",
    "address",
    "git",
    "directory",
    "folder",
    "command",
];
/// These lists are the subsets of `SOURCES` that other keys go with.
const NAMED: &[&str] = &[
    "builtin",
    "address",
    "directory",
    "folder",
    "command",
    "git",
];
const PROGRAMS: &[&str] = &["entrants", "directory", "folder", "command", "git"];
const ENGINES: &[&str] = &["address", "directory", "folder", "command", "git"];

const HARNESSED: &[&str] = &["entrants", "directory", "folder"];

struct BrainKey {
    name: &'static str,
    /// The keys of `SOURCES` beside which this key is allowed.
    goes_with: &'static [&'static str],
    set: fn(&mut Description, &Setting) -> Result<()>,
}

macro_rules! key {
    ($name:ident, $goes_with:expr, |$setting:ident| $value:expr) => {
        BrainKey {
            name: stringify!($name),
            goes_with: $goes_with,
            set: |description, $setting| {
                description.$name = $value.into();
                Ok(())
            },
        }
    };
}

const KEYS: &[BrainKey] = &[
    key!(name, NAMED, |it| it.name()?),
    key!(entrants, &["entrants"], |it| only_true(it)?),
    key!(builtin, &["builtin"], |it| it.parse(builtin::canonical)?),
    key!(address, &["address"], |it| it
        .parse_value(Addresses::parse)?),
    key!(directory, &["directory"], |it| it.clone()),
    key!(folder, &["folder"], |it| it.clone()),
    key!(harness, HARNESSED, |it| it.clone()),
    key!(module, HARNESSED, |it| it.clone()),
    key!(git, &["git"], |it| it.clone()),
    key!(network, &["git"], |it| it.clone()),
    BrainKey {
        name: "bench",
        goes_with: &["folder", "command", "git"],
        set: Description::set_bench,
    },
    key!(command, PROGRAMS, |it| Command::read(it)?),
    key!(build, PROGRAMS, |it| build(it)?),
    key!(env, PROGRAMS, |it| environment(it)?),
    key!(protocol, ENGINES, |it| it.choice::<ProtocolKind>()?),
    key!(line_ending, ENGINES, |it| it.choice::<LineEnding>()?),
    key!(time, SOURCES, |it| it.parse(str::parse::<TimeControl>)?),
    key!(threads, SOURCES, |it| it.number(1..=MAX_THREADS)?),
    key!(requires, SOURCES, |it| labels(it)?),
    key!(restart, SOURCES, |it| it.boolean()?),
    key!(capacity, &["address"], |it| it.number(1..=MAX_CAPACITY)?),
    key!(reconnect, &["address"], |it| it.boolean()?),
    BrainKey {
        name: "white_pov",
        goes_with: ENGINES,
        set: |description, it| it.boolean().map(|it| description.extras.white_pov = it),
    },
    BrainKey {
        name: "init",
        goes_with: ENGINES,
        set: Description::add_init_lines,
    },
    BrainKey {
        name: "anchor",
        goes_with: NAMED,
        set: |description, it| elo(it).map(|it| description.extras.anchor = Some(it)),
    },
    BrainKey {
        name: "pass",
        goes_with: NAMED,
        set: |description, it| share(it).map(|it| description.extras.pass = Some(it)),
    },
    BrainKey {
        name: "ponder",
        goes_with: ENGINES,
        set: |description, it| it.boolean().map(|it| description.extras.ponder = it),
    },
    BrainKey {
        name: "options",
        goes_with: &[
            "entrants",
            "address",
            "directory",
            "folder",
            "command",
            "git",
        ],
        set: Description::add_options,
    },
];

fn build(setting: &Setting) -> Result<(String, Place)> {
    let script = setting.script()?;
    check_placeholders(script.split_whitespace(), setting)?;
    Ok((script.to_owned(), setting.place.clone()))
}

/// Refuses `--option Hash=16,Threads=2`. Other flags take such lists, but here the engine would
/// get all after `Hash=` as one value.
fn check_single_option(setting: &Setting) -> Result<()> {
    let Some((name, value)) = setting.text().ok().and_then(|text| text.split_once('=')) else {
        return Ok(());
    };
    let is_list = value.split_once(',').is_some_and(|(first, others)| {
        !first.contains(['=', '"']) && others.split(',').all(|other| other.contains('='))
    });
    match is_list {
        true => Err(setting.error(format!(
            "give each option an --option of its own; if {value:?} is all one value, \
             write '{name}=\"{value}\"'"
        ))),
        false => Ok(()),
    }
}

fn only_true(setting: &Setting) -> Result<bool> {
    match setting.boolean()? {
        true => Ok(true),
        false => Err(setting.error(format!("{} can only be true; remove it", setting.key))),
    }
}

/// Reads `0.6`, `0,6` or `60%`.
fn elo(setting: &Setting) -> Result<f64> {
    let elo = setting.scalar()?.trim().parse::<f64>().ok();
    let wrong = || {
        setting.error(format!(
            "anchor is an Elo from -{MAX_ANCHOR} to {MAX_ANCHOR}"
        ))
    };
    elo.filter(|it| it.abs() <= MAX_ANCHOR).ok_or_else(wrong)
}

fn share(setting: &Setting) -> Result<f64> {
    let typed = setting.scalar()?;
    let text = typed.trim().replace(',', ".");
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|it: f64| it / 100.0),
        None => text.parse(),
    };
    let share = share.ok().filter(|&it| it > 0.0 && it <= 1.0);
    share.ok_or_else(|| {
        setting.error(format!(
            "{} is a share of the points above 0 and at most 1, such as 0.6 or \"60%\", not {typed:?}",
            setting.key
        ))
    })
}

fn labels(setting: &Setting) -> Result<Vec<String>> {
    setting.items().iter().map(Setting::name).collect()
}

fn environment(setting: &Setting) -> Result<BTreeMap<String, String>> {
    let variable = |entry: Setting| {
        if entry.key.is_empty() || entry.key.contains(|c: char| c == '=' || c.is_control()) {
            return Err(entry.error(format!("{:?} cannot be a variable's name", entry.key)));
        }
        let value = entry.scalar()?;
        Ok((entry.key, value))
    };
    setting.entries()?.into_iter().map(variable).collect()
}

fn key_for(setting: &Setting) -> Result<&'static BrainKey> {
    let key = KEYS.iter().find(|key| key.name == setting.key);
    key.ok_or_else(|| setting.unknown_key(&KEYS.iter().map(|key| key.name).collect::<Vec<_>>()))
}

impl Description {
    pub(crate) fn has_key(name: &str) -> bool {
        KEYS.iter().any(|key| key.name == name)
    }

    pub(crate) fn set(&mut self, setting: &Setting) -> Result<()> {
        (key_for(setting)?.set)(self, setting)
    }

    /// Applies one brain's `settings` over these defaults. `brain` is the table or `BRAIN` that
    /// they came from, and is blamed if none of them says what plays.
    pub(crate) fn with(&self, settings: &[Setting], brain: &Setting) -> Result<Self> {
        let mut description = self.clone();
        for setting in settings {
            description.set(setting)?;
        }
        let is_given = |name: &&str| settings.iter().any(|setting| setting.key == *name);
        let Some(source) = SOURCES.iter().copied().find(is_given) else {
            return Err(brain.error(format!(
                "a brain needs one of {}, or entrants = true",
                NAMED.join(", ")
            )));
        };
        for setting in settings {
            let is_for_harness = setting.key == "protocol" && description.harness.is_some();
            if !key_for(setting)?.goes_with.contains(&source) && !is_for_harness {
                return Err(setting.error(format!("{} does not go with {source}", setting.key)));
            }
        }
        Ok(description)
    }

    fn add_init_lines(&mut self, setting: &Setting) -> Result<()> {
        for item in setting.items() {
            let lines = item.script()?.lines().map(str::to_owned);
            self.extras.init.extend(lines);
        }
        Ok(())
    }

    fn set_bench(&mut self, setting: &Setting) -> Result<()> {
        self.extras.bench = setting.unless_none(|it| it.number(1..=i64::MAX as u64))?;
        self.has_no_bench = self.extras.bench.is_none();
        Ok(())
    }

    fn add_options(&mut self, setting: &Setting) -> Result<()> {
        let entries = setting.entries()?;
        check_single_option(setting)?;
        if entries.len() > MAX_OPTIONS {
            return Err(setting.error(format!("a brain takes at most {MAX_OPTIONS} options")));
        }
        for entry in entries {
            if entry.key.trim().is_empty() || entry.key.contains(char::is_control) {
                return Err(entry.error(format!("{:?} cannot be an option's name", entry.key)));
            }
            if let Some(name) = entry.key.strip_prefix("option.") {
                return Err(entry.error(format!("write {name}, without \"option.\" before it")));
            }
            let option = EngineOption {
                value: entry.scalar()?,
                name: entry.key,
                place: entry.place,
            };
            let mut earlier = self.options.iter_mut();
            match earlier.find(|earlier| earlier.name.eq_ignore_ascii_case(&option.name)) {
                Some(earlier) => *earlier = option,
                None => self.options.push(option),
            }
        }
        Ok(())
    }

    /// Whether the command is only the path of an archive, which may hold one brain or a whole
    /// class.
    pub(crate) fn is_bare_archive(&self) -> bool {
        (self.command.as_ref())
            .is_some_and(|it| it.arguments.is_empty() && kinds::is_archive(&it.program))
    }

    /// Whether the command or the build has `text` in it.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        (self.command.as_ref()).is_some_and(|command| command.mentions(text))
            || (self.build.as_ref()).is_some_and(|(build, _)| build.contains(text))
    }

    /// The cores that a program's `Threads` option asks for.
    pub(crate) fn threads_option(&self) -> Option<u32> {
        let mut options = self.options.iter();
        let option = options.find(|option| option.name.eq_ignore_ascii_case("threads"))?;
        let threads: u32 = option.value.trim().parse().ok()?;
        Some(threads.clamp(1, MAX_THREADS))
    }

    /// The settings for uploaded entries (`entrants = true`). `place` is the number of brains
    /// before them.
    pub(crate) fn for_entrants(&self, place: usize) -> Entrants {
        Entrants {
            place,
            options: self.plain_options(),
            time: self.time,
            threads: self.threads.or(self.threads_option()).unwrap_or(1),
            requires: self.requires.clone(),
            restart: self.restart,
        }
    }

    /// The options as they were written. Unlike a packed program's, their values are not taken for
    /// paths.
    pub(crate) fn plain_options(&self) -> Vec<(String, String)> {
        let options = self.options.iter();
        options
            .map(|it| (it.name.clone(), it.value.clone()))
            .collect()
    }
}
