//! A definition as JSON, and as lines for the terminal and the tournament's page.

use std::io;

use matchfarm_core::brains::brain::{Brain, ShippedFile};
use matchfarm_core::brains::referee_package::RefereePackage;
use matchfarm_core::input::units::size_text;
use matchfarm_core::tournament::Openings;
use serde_json::{Value, json};

use super::keys::{self, Keys, is_set, keys};
use super::{Definition, commits};
use crate::output::{count, print_heading, print_line, safe_line};
use crate::report::preview::{REFEREES_TIME, leaves_time_to_referee};

/// At most this many of a brain's files are listed. JSON lists them all.
const MOST_FILES: usize = 8;
const LABEL_WIDTH: usize = "engine digest".len();

/// One setting, as it is shown to people.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fact {
    pub label: String,
    pub lines: Vec<String>,
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn pairs(entries: &Keys) -> impl Iterator<Item = String> {
    let entries = entries.iter().filter(|(_, value)| !value.is_null());
    entries.map(|(key, value)| format!("{key}={}", text(value)))
}

fn fact(key: &str, value: &Value) -> Fact {
    let lines = match (key, value) {
        ("command", Value::Array(words)) => {
            let words: Vec<String> = words.iter().map(text).collect();
            let quoted = shlex::try_join(words.iter().map(String::as_str));
            vec![quoted.unwrap_or_else(|_| words.join(" "))]
        }
        ("resign" | "draw", Value::Object(rule)) => vec![Vec::from_iter(pairs(rule)).join(",")],
        (_, Value::Object(entries)) => pairs(entries).collect(),
        (_, Value::Array(items)) => items.iter().map(text).collect(),
        _ => text(value).lines().map(str::to_owned).collect(),
    };
    let label = key.replace('_', " ");
    Fact { label, lines }
}

fn file_lines(files: &[ShippedFile]) -> Vec<String> {
    let line = |file: &ShippedFile| {
        let (path, size) = (&file.path, size_text(file.size));
        format!("{path} ({size}, {:.12})", file.digest)
    };
    let more = (files.len().checked_sub(MOST_FILES)).filter(|&more| more > 0);
    let more = more.map(|more| format!("and {}", count(more as u64, "more file")));
    let listed = files.iter().take(MOST_FILES).map(line);
    listed.chain(more).collect()
}

fn print_facts(facts: &[Fact]) -> io::Result<()> {
    for Fact { label, lines } in facts {
        let labels = std::iter::once(label.as_str()).chain(std::iter::repeat(""));
        for (label, line) in labels.zip(lines) {
            print_line(format_args!("  {label:LABEL_WIDTH$}  {}", safe_line(line)))?;
        }
    }
    Ok(())
}

impl Definition {
    fn settings(&self) -> Keys {
        let mut book = keys(json!({ "file": self.origin.book_path }));
        book.extend(keys::of_book(&self.origin));
        if let Openings::Book { digest } = &self.tournament.openings {
            book.insert("digest".into(), json!(digest));
        }
        let mut settings = keys::of_tournament(&self.tournament, &self.extras, book);
        settings["rated"] = json!(self.tournament.rated && !self.is_stopped);
        if self.is_seed_withheld {
            settings["seed"] = Value::Null;
        }
        if !self.has_settings() {
            let unknown = (settings.iter_mut())
                .filter(|(key, _)| !["name", "game", "format", "rated"].contains(&key.as_str()));
            unknown.for_each(|(_, value)| *value = Value::Null);
        }
        settings
    }

    /// A brain's settings, with its digests and its origin.
    fn brain(&self, brain: &Brain) -> Keys {
        let identity = self.identities.get(&brain.name);
        let identity = identity.cloned().unwrap_or_default();
        let origin = self.origin.brains.get(&brain.name);
        let extras = self.extras.of_brain(&brain.name);
        let harness = self.extras.coursework.harness_of(brain);
        let mut described = keys(json!({ "name": brain.name }));
        described.extend((identity.real_name.iter()).map(|it| ("real_name".into(), json!(it))));
        described.extend(commits::fields(extras.commit.as_ref()));
        described.extend(keys::of_brain(brain, extras));
        described["time"] = json!(self.tournament.conditions.time_for(brain));
        if self.referee().is_some() {
            // The referee decides what its brains read and write.
            described["protocol"] = Value::Null;
        }
        // A program that ships no file is identified by the digest of the engine on the workers.
        let digest = identity.digest.as_ref().or(identity.engine_digest.as_ref());
        described.extend(keys(json!({
            "given_name": identity.given_name,
            "digest": digest,
            "engine_digest": identity.engine_digest,
            "seed_rating": identity.seed_rating,
            "path": origin.and_then(|it| it.path.as_ref()),
            "harness": harness.and_then(|it| it.source.as_ref()),
            "module": harness.map(|it| &it.module),
            "choice": origin.and_then(|it| it.choice.as_ref()),
        })));
        described
    }

    fn brains(&self) -> &[Brain] {
        match self.has_settings() {
            true => &self.tournament.brains,
            false => &[],
        }
    }

    pub fn document(&self) -> Value {
        let brain = |brain: &Brain| {
            let mut described = self.brain(brain);
            described.insert("files".into(), json!(brain.files()));
            described
        };
        let mut document = keys(json!({ "id": self.id }));
        document.extend(self.settings());
        let referee = self.referee().map(|RefereePackage { title, program, .. }| {
            json!({"title": title, "command": program.command, "build": program.build, "files": program.files})
        });
        document.insert("referee".into(), json!(referee));
        document.insert("brains".into(), self.brains().iter().map(brain).collect());
        document.insert("warnings".into(), json!(self.origin.warnings));
        document.into()
    }

    /// The settings of the whole tournament, except its name.
    pub fn facts(&self) -> Vec<Fact> {
        let mut settings = self.settings();
        settings.shift_remove("name");
        if settings.shift_remove("rated") == Some(json!(false)) {
            settings["ladder"] = json!("none: unrated");
        }
        if self.has_settings() && leaves_time_to_referee(&self.tournament) {
            settings["time"] = json!(format!(
                "{REFEREES_TIME}, or else {}",
                self.tournament.conditions.time
            ));
        }
        let set = settings.iter().filter(|(_, value)| !value.is_null());
        let mut facts: Vec<Fact> = set.map(|(key, value)| fact(key, value)).collect();
        if let Some(RefereePackage { title, program, .. }) = self.referee() {
            let mut lines = vec![title];
            lines.extend(program.build.map(|build| format!("built by {build}")));
            let command = fact("command", &json!(program.command)).lines.concat();
            lines.extend((!command.is_empty()).then(|| format!("started by {command}")));
            lines.extend(file_lines(&program.files));
            facts.push(fact("referee", &json!(lines)));
        }
        facts
    }

    /// Each brain's name and settings, in the order of the tournament's list.
    pub fn brain_facts(&self, wanted: impl Fn(&str) -> bool) -> Vec<(&str, Vec<Fact>)> {
        let brains = self.brains().iter().filter(|brain| wanted(&brain.name));
        brains.map(|it| (&*it.name, self.facts_of(it))).collect()
    }

    fn facts_of(&self, brain: &Brain) -> Vec<Fact> {
        let mut described = self.brain(brain);
        described["name"] = Value::Null;
        described["time"] = json!(brain.time);
        let rating = described["seed_rating"].as_f64();
        described["seed_rating"] = json!(rating.map(|it| it.round() as i64));
        if described["engine_digest"] == described["digest"] {
            described["engine_digest"] = Value::Null;
        }
        described.insert(
            "files".into(),
            json!(file_lines(&Vec::from_iter(keys::own_files(brain).cloned()))),
        );
        let set = described.iter().filter(|(key, value)| is_set(key, value));
        set.map(|(key, value)| fact(key, value)).collect()
    }

    pub fn print(&self) -> io::Result<()> {
        let title = format!("{} (tournament {})", self.tournament.name, self.id);
        print_heading(&title)?;
        let mut facts = self.facts();
        if let Some(fact) = facts.iter_mut().find(|fact| fact.label == "deadline") {
            fact.lines = Vec::from_iter(self.extras.deadline.map(crate::deadline::local_text));
        }
        print_facts(&facts)?;
        for (name, facts) in self.brain_facts(|_| true) {
            print_line("")?;
            print_heading(name)?;
            print_facts(&facts)?;
        }
        Ok(())
    }
}
