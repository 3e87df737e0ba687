//! Recognises other tournament managers' configuration files, and explains what to write instead.

use std::path::Path;

use anyhow::Result;
use matchfarm_core::input::text;
use serde_json::Value;

use crate::settings::{Place, Setting};

/// A longer file is not a configuration file.
const MAX_SIZE: u64 = 4 << 20;

const ADVICE: &str = "write each engine as a [[brain]] of a tournament file, or as a --brain";

/// Refuses a brain whose command is just such a file. It would lose every game by `no-start`.
pub(crate) fn check_brain(brain: &Setting) -> Result<()> {
    let named = match brain.is_table() {
        true => brain.entries()?,
        false => vec![brain.clone()],
    };
    let is_path = |it: &&Setting| ["brain", "command", "folder"].contains(&it.key.as_str());
    named.iter().filter(is_path).try_for_each(|setting| {
        let Ok(typed) = setting.text() else {
            return Ok(());
        };
        let path = setting.place.resolve(typed);
        // A notebook is JSON too.
        let bytes = short_file(&path).filter(|_| !typed.to_lowercase().ends_with(".ipynb"));
        let bytes = bytes.unwrap_or_default();
        check(&path, &bytes, &setting.place)
    })
}

fn short_file(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok();
    metadata.filter(|it| it.is_file() && it.len() <= MAX_SIZE)?;
    std::fs::read(path).ok()
}

/// Refuses the file at `path`, which holds `bytes`, if it is another manager's.
pub(super) fn check(path: &Path, bytes: &[u8], place: &Place) -> Result<()> {
    let text = text::decode(bytes).unwrap_or_default();
    let Some((kind, example)) = recognise(path, &text) else {
        return Ok(());
    };
    let is_list = path.file_name().is_some_and(|name| name == "engines.json");
    let json: Value = serde_json::from_str(&text).unwrap_or_default();
    if let Some(name) = json[0]["name"].as_str().filter(|_| is_list) {
        let name = shlex::try_quote(name).unwrap_or_default();
        return Err(place.error(format!(
            "this is {kind}; in its folder, choose each engine by name in a [[brain]] or a --brain, \
             as in `--brain conf={name}`"
        )));
    }
    let example = example.unwrap_or_else(|| "command=./engine name=NAME".to_owned());
    Err(place.error(format!(
        "this is {kind}, which matchfarm does not read; {ADVICE}, as in \
         `--brain {example}`; docs/switching.md has the rest"
    )))
}

/// Describes the file. Also gives its first engine as the words of a `--brain`, where it can.
fn recognise(path: &Path, text: &str) -> Option<(&'static str, Option<String>)> {
    let has_extension = |it| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(it))
    };
    let has_line = |start| text.lines().any(|line| line.starts_with(start));
    let json: Value = serde_json::from_str(text).unwrap_or_default();
    let (cutechess, fastchess) = (&json[0], &json["engines"][0]);
    Some(if cutechess["command"].is_string() {
        let example = as_brain(cutechess, "command", "workingDirectory");
        ("a list of engines for cutechess", example)
    } else if fastchess["cmd"].is_string() {
        let example = as_brain(fastchess, "cmd", "dir");
        ("a configuration of fastchess", example)
    } else if text.starts_with("#!") {
        return None;
    } else if json.is_object() || json.is_array() || has_extension("json") {
        let kind = "JSON, such as cutechess and fastchess keep their engines in";
        (kind, None)
    } else if has_line("competition_type") && !has_extension("py") {
        ("a control file of gomill's ringmaster", None)
    } else if has_line("-participants ") {
        ("a tournament file of XBoard", None)
    } else {
        return None;
    })
}

fn as_brain(engine: &Value, command_key: &str, folder_key: &str) -> Option<String> {
    let text = |key| engine[key].as_str().filter(|it| !["", "."].contains(it));
    let keys = [
        ("command", command_key),
        ("folder", folder_key),
        ("name", "name"),
        ("protocol", "protocol"),
    ];
    let words = keys.into_iter().filter_map(|(ours, theirs)| {
        Some(format!("{ours}={}", shlex::try_quote(text(theirs)?).ok()?))
    });
    Some(words.collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}
