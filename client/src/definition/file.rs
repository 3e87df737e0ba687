//! Writes a tournament file that plays a stored tournament's games again.

use std::path::PathBuf;

use matchfarm_core::brains::brain::{Brain, Source};
use matchfarm_core::referee::time_control::TimeControl;
use matchfarm_core::rules::games::{self, stored};
use matchfarm_core::tournament::ratings::ladder::Rating;
use matchfarm_core::tournament::{Openings, formats, tuning};
use serde_json::{Value, json};

use super::Definition;
use super::keys::{self, Keys, is_set, keys, typed};
use super::sources::{BookPath, Sources};
use crate::deadline;
use crate::output::{safe_line, safe_text};

fn string(text: &str) -> String {
    // The name of an entrant's file may hold control characters, which must not reach a terminal.
    if safe_text(text) != text {
        let escape = |c: char| match c.is_ascii_alphanumeric() {
            true => c.to_string(),
            false => format!("\\U{:08X}", u32::from(c)),
        };
        let escaped: String = text.chars().map(escape).collect();
        return format!("\"\"\"{escaped}\"\"\"");
    }
    let quoted = toml::Value::from(text).to_string();
    // `lenient_toml` would take `\t` in a one-line string for part of a Windows path. It leaves
    // triple-quoted strings alone.
    match text.contains('\t') && quoted.starts_with('"') && !quoted.starts_with("\"\"\"") {
        true => format!("\"\"{quoted}\"\""),
        false => quoted,
    }
}

fn entry(key: &str, value: &Value) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let value = inline(value);
    match !key.is_empty() && key.chars().all(is_bare) {
        true => format!("{key} = {value}"),
        // A key cannot have triple quotes. JSON's escapes are also TOML's.
        false => format!("{} = {value}", json!(key)),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        // A seed may be too large for TOML's integers.
        Value::Number(number) if number.is_u64() && !number.is_i64() => format!("\"{number}\""),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            let lines = items.iter().map(|item| format!("    {},\n", inline(item)));
            format!("[\n{}]", lines.collect::<String>())
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| entry(key, value));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        other => other.to_string(),
    }
}

/// A TOML section: `heading`, then a line for each key that is not null.
fn section(heading: &str, keys: &Keys) -> String {
    let set = keys.iter().filter(|(_, value)| !value.is_null());
    let lines = set.map(|(key, value)| entry(key, value) + "\n");
    format!("{heading}\n{}", lines.collect::<String>())
}

impl Definition {
    /// The text of the tournament file. Its paths are those of `sources`.
    pub fn file(&self, sources: &Sources) -> String {
        let tournament = &self.tournament;
        let mut settings = keys::of_tournament(tournament, &self.extras, self.book_keys(sources));
        // In a file, it goes beside `entrants`.
        settings.shift_remove("module");
        let spec = &tournament.conditions.game;
        let rules = stored::text_for(spec);
        if rules.is_some() {
            settings.shift_remove("game");
        }
        // Any time that is written counts as given, and would replace a referee's own limits.
        let is_refereed = games::parse(spec).is_ok_and(|game| game.referee().is_some());
        if is_refereed && tournament.conditions.time == TimeControl::default() {
            settings.shift_remove("time");
        }
        // After the deadline the uploads are among the brains, and no more are wanted.
        let is_closed = self.extras.deadline.is_some_and(deadline::has_passed);
        settings.retain(|key, _| {
            !is_closed || !["open", "deadline", "protocol"].contains(&key.as_str())
        });
        let mut heading = format!("# Plays tournament {} again.\n", self.id);
        if tournament.rated {
            heading += "# Give --rated=false unless the ladder should count these games again.\n";
        }
        let mut sections = vec![section(&heading, &settings)];
        for (brain, paths) in tournament.brains.iter().zip(&sources.files) {
            if brain.dial_in().is_some() {
                let name = safe_line(&brain.name);
                sections.push(format!("# {name} dialled in, and is left out.\n"));
                continue;
            }
            let mut keys = self.brain_keys(brain, paths);
            // A tune's file has only the brain of which it plays two copies.
            let is_tune = formats::is_tune(&tournament.format);
            if is_tune {
                keys["name"] = json!(tuning::original_name(&brain.name));
            }
            let identity = self.identities.get(&brain.name);
            let heading = match identity.and_then(|it| it.real_name.as_ref()) {
                Some(real_name) => format!("[[brain]] # {}", safe_line(real_name)),
                None => "[[brain]]".to_owned(),
            };
            sections.push(section(&heading, &keys));
            if is_tune {
                break;
            }
        }
        if let Some(entrants) = tournament.entrants.as_ref().filter(|_| !is_closed) {
            let options: Keys = entrants
                .options
                .iter()
                .map(|(name, value)| (name.clone(), typed(value)))
                .collect();
            let mut table = keys(json!({
                "entrants": true,
                "options": options,
                "time": entrants.time,
                "threads": entrants.threads,
                "requires": entrants.requires,
                "restart": entrants.restart,
            }));
            if let Some(harness) = self.extras.coursework.for_entrants() {
                let program = &harness.program;
                table.extend(keys(json!({
                    "harness": sources.harness.as_ref().map(|it| it.to_string_lossy()),
                    "module": harness.module,
                    "command": program.command,
                    "build": program.build,
                    "env": program.env,
                    "protocol": harness.protocol,
                })));
            }
            table.retain(|key, value| is_set(key, value));
            sections.insert(
                sections.len().min(entrants.place + 1),
                section("[[brain]]", &table),
            );
        }
        if tournament.rated || !self.origin.seed_ratings.is_empty() {
            let heading = "# The ratings by which the draw was made.\n[seed_ratings]";
            sections.push(section(heading, &self.seed_ratings()));
        }
        if let Some(rules) = rules {
            let files = Vec::from_iter(sources.referee.iter().map(|it| it.to_string_lossy()));
            let files = Some(files).filter(|files| !files.is_empty());
            let game = keys(json!({ "spec": spec, "rules": *rules, "files": files }));
            sections.push(section("[game]", &game));
        }
        sections.join("\n")
    }

    fn book_keys(&self, sources: &Sources) -> Keys {
        let (Some(book), Openings::Book { digest }) = (&sources.book, &self.tournament.openings)
        else {
            return Keys::new();
        };
        let mut table = match book {
            BookPath::Stored(path) => {
                keys(json!({ "file": path.to_string_lossy(), "stored": true }))
            }
            BookPath::Original(path) => {
                let mut table = keys(json!({ "file": path.to_string_lossy() }));
                table.extend(keys::of_book(&self.origin));
                table
            }
        };
        table.insert("digest".into(), json!(digest));
        table
    }

    /// The rating by which each brain was seeded. Brains that had none get the default written out,
    /// because the ladder has rated them since.
    fn seed_ratings(&self) -> Keys {
        let rating = |brain: &Brain| {
            let identity = self.identities.get(&brain.name);
            let stored = identity.and_then(|it| it.seed_rating);
            let rating = stored.unwrap_or(Rating::default().rating);
            (brain.name.clone(), json!(rating))
        };
        let brains = self.tournament.brains.iter();
        let in_file = brains.filter(|brain| brain.dial_in().is_none());
        in_file.map(rating).collect()
    }

    fn brain_keys(&self, brain: &Brain, paths: &[PathBuf]) -> Keys {
        let mut table = keys::of_brain(brain, self.extras.of_brain(&brain.name));
        let options = brain.options.iter();
        table["options"] = options.map(|(name, value)| (name, typed(value))).collect();
        // `threads = 1` must be written out if there is a Threads option, which would otherwise set
        // it.
        let has_threads = (brain.options.iter()).any(|it| it.0.eq_ignore_ascii_case("threads"));
        table.retain(|key, value| is_set(key, value) || key == "threads" && has_threads);
        match &brain.source {
            Source::Program(_) => {
                let identity = self.identities.get(&brain.name);
                let installed = identity.and_then(|it| it.engine_digest.as_ref());
                let files = keys::own_files(brain).zip(paths).map(|(file, from)| {
                    json!({
                        "path": file.path,
                        "from": from.to_string_lossy(),
                        "executable": file.executable,
                        "digest": file.digest,
                    })
                });
                if let Some(harness) = self.extras.coursework.harness_of(brain) {
                    let own = harness.program.files.iter().map(|file| &*file.path);
                    table.insert("harness".into(), own.collect());
                    table.insert("module".into(), json!(harness.module));
                }
                table.insert("digest".into(), json!(installed));
                table.insert("files".into(), files.collect());
            }
            Source::Builtin(_) => {
                table.retain(|key, _| !["options", "line_ending"].contains(&key.as_str()));
            }
            Source::Remote(_) | Source::Broken(_) => {}
        }
        self.add_commit_keys(brain, !paths.is_empty(), &mut table);
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{Place, read_document};

    #[test]
    fn any_text_reads_back_unchanged() {
        for text in [
            "",
            "it's \"so\" \\n",
            "“curly” # True",
            "a\tb",
            "\n'''\"\"\"\\\n\"",
            "\u{1b}[2J\u{9b}\u{202e}",
        ] {
            let file = entry("command", &json!(text)) + "\n";
            assert_eq!(safe_text(&file), file);
            let read = read_document(file.as_bytes(), &Place::untrusted("file")).unwrap();
            assert_eq!(read[0].document().unwrap(), text, "{file}");
        }
    }
}
