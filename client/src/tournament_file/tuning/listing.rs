//! Reads a list of parameters: OpenBench's or fishtest's lines, weather-factory's JSON, or names.

use std::fmt;

use anyhow::Result;
use matchfarm_core::input::text;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::settings::{Place, Setting};
use crate::tournament_file::read_limited;

const MAX_FILE: u64 = 1 << 20;
const FORMS: &str = "write `name, int, start, min, max, c_end, r_end` as for OpenBench, the same \
    without the type as for fishtest, `name, start`, or only the name";

/// One parameter, as far as the list describes it.
#[derive(Debug, Clone)]
pub(super) struct Listed {
    pub name: String,
    pub start: Option<f64>,
    /// `None` leaves it to the engine's declaration.
    pub range: Option<Range>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub is_whole: bool,
    pub min: f64,
    pub max: f64,
    pub c_end: Option<f64>,
    pub r_end: Option<f64>,
}

/// Reads the setting `parameters`: the path of a file, or the lines themselves.
pub(super) fn read(setting: &Setting) -> Result<Vec<Listed>> {
    let place = &setting.place;
    let listed = if setting.is_list() {
        let line = |item: &Setting| read_line(item.text()?, &item.place);
        let lines = setting.items().iter().map(line);
        lines.filter_map(Result::transpose).collect::<Result<_>>()?
    } else if setting.word()?.contains('\n') {
        read_text(setting.word()?, |_| place.clone())?
    } else {
        read_file(setting)?
    };
    match listed.is_empty() {
        true => Err(setting.error(format!("no parameter is listed; {FORMS}"))),
        false => Ok(listed),
    }
}

fn read_file(setting: &Setting) -> Result<Vec<Listed>> {
    let place = Place::new(setting.text()?, &setting.place.folder);
    let bytes = read_limited(&setting.path()?, MAX_FILE, "a list of parameters", &place)?;
    let text = text::decode(&bytes).map_err(|error| place.error(error))?;
    read_text(&text, |line| {
        line.map_or(place.clone(), |it| place.at_line(it))
    })
}

fn read_text(text: &str, place_of: impl Fn(Option<usize>) -> Place) -> Result<Vec<Listed>> {
    if text
        .lines()
        .any(|line| line.trim_start().starts_with(['{', '[']))
    {
        return read_json(text, &place_of(None));
    }
    let lines = (1..).zip(text.lines());
    let listed = lines.map(|(number, line)| read_line(line, &place_of(Some(number))));
    listed.filter_map(Result::transpose).collect()
}

/// A line's fields, without a comment or the empty cells that a spreadsheet adds at the end.
fn fields(line: &str) -> Vec<String> {
    let line = line.trim();
    let after_name = match line.starts_with('"') {
        true => line.rfind('"').unwrap_or(0),
        false => 0,
    };
    let starts_word = |at: usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let marks = line.match_indices('#').chain(line.match_indices("//"));
    let comments = marks
        .map(|(at, _)| at)
        .filter(|&at| at >= after_name && starts_word(at));
    let line = &line[..comments.min().unwrap_or(line.len())];
    let split = |separator| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).delimiter(separator);
        let record = reader.from_reader(line.as_bytes()).into_records().next();
        let record = record.and_then(Result::ok).unwrap_or_default();
        Vec::from_iter(record.iter().map(text::normal_name))
    };
    // Commas come last, since beside another separator they are decimal commas.
    let mut splits = [b';', b'\t', b','].into_iter().map(split);
    let is_split = |fields: &Vec<String>| fields.len() > 1 && !fields[0].ends_with(',');
    let mut fields = splits.find(is_split).unwrap_or_else(|| split(b','));
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

/// The name of an option, and any start, from a line of UCI or from `name = start`.
fn pasted_option(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let parts = if let Some(declared) = line.strip_prefix("option name ") {
        vec![declared.split_once(" type ")?.0]
    } else {
        let (name, start) = match line.strip_prefix("setoption name ") {
            Some(set) => set.split_once(" value ")?,
            None => line.trim_start_matches("option.").split_once('=')?,
        };
        let is_plain = !name.contains(['#', '/', ',', ';', '\t']);
        (is_plain && start.trim().parse::<f64>().is_ok()).then(|| vec![name, start])?
    };
    Some(parts.into_iter().map(text::normal_name).collect())
}

/// `None` for a line with nothing on it, and for a heading.
pub(super) fn read_line(line: &str, place: &Place) -> Result<Option<Listed>> {
    let fields = pasted_option(line).unwrap_or_else(|| fields(line));
    let Some((name, rest)) = fields.split_first() else {
        return Ok(None);
    };
    if name.is_empty() {
        return Err(place.error(format!("the first field must be a name; {FORMS}")));
    }
    let rest: Vec<&str> = rest.iter().map(String::as_str).collect();
    let has = |word: &str| rest.iter().any(|it| it.to_lowercase().starts_with(word));
    if has("min") && has("max") {
        return check_heading(&rest)
            .map(|()| None)
            .map_err(|why| place.error(why));
    }
    let number = |what: &str, text: &str| {
        let number = text.parse::<f64>().ok().filter(|it| it.is_finite());
        number.ok_or_else(|| {
            let advice = match text.contains(',') && text.replace(',', "").parse::<f64>().is_ok() {
                true => "write it with a decimal point, and without commas",
                false => FORMS,
            };
            place.error(format!(
                "the {what} of {name:?} is {text:?}, not a number; {advice}"
            ))
        })
    };
    let is_whole = match rest.first().map(|it| it.to_lowercase()).as_deref() {
        Some("int") => Some(true),
        Some("float") => Some(false),
        _ => None,
    };
    let (start, range) = match (is_whole, &rest[..]) {
        (None, []) => (None, None),
        (None, [start]) => (Some(number("start", start)?), None),
        (Some(_), [_, start, min, max, c_end, r_end]) | (None, [start, min, max, c_end, r_end]) => {
            let start = number("start", start)?;
            let range = Range {
                is_whole: is_whole.unwrap_or(true),
                min: number("min", min)?,
                max: number("max", max)?,
                c_end: Some(number("c_end", c_end)?),
                r_end: Some(number("r_end", r_end)?),
            };
            (Some(start), Some(range))
        }
        (None, [kind, _, _, _, _, _]) => {
            return Err(place.error(format!(
                "the type of {name:?} is int or float, not {kind:?}"
            )));
        }
        _ => {
            let count = fields.len();
            return Err(place.error(format!("{name:?} has {count} fields; {FORMS}")));
        }
    };
    Ok(Some(Listed {
        name: name.clone(),
        start,
        range,
        place: place.clone(),
    }))
}

/// Fields are read by their position, so a heading that shows another order must not be skipped.
fn check_heading(titles: &[&str]) -> Result<(), String> {
    let last = titles.iter().rev().zip(["r", "c", "max", "min"]);
    match last
        .filter(|(title, start)| title.to_lowercase().starts_with(start))
        .count()
    {
        4 => Ok(()),
        _ => Err(format!(
            "this heading has other columns, or another order; {FORMS}"
        )),
    }
}

/// The entries of a JSON object. Unlike a map, it keeps a name that is given twice.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with an entry for each parameter")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn read_json(text: &str, place: &Place) -> Result<Vec<Listed>> {
    const KEYS: &str = "weather-factory's config.json gives each parameter a value, a min_value, \
        a max_value and a step";
    let mut reader = serde_json::Deserializer::from_str(text);
    let entries = reader
        .deserialize_map(Entries)
        .and_then(|it| reader.end().map(|()| it));
    let entries = entries.map_err(|error| place.error(format!("this JSON is wrong: {error}")))?;
    let read = |(name, entry): (String, Value)| {
        let number = |key: &str| {
            let in_quotes = || entry[key].as_str()?.trim().parse().ok();
            let number = entry[key].as_f64().or_else(in_quotes);
            number
                .ok_or_else(|| place.error(format!("{name:?} has no number as its {key}; {KEYS}")))
        };
        let start = Some(number("value")?);
        let range = Some(Range {
            is_whole: true,
            min: number("min_value")?,
            max: number("max_value")?,
            c_end: Some(number("step")?),
            r_end: None,
        });
        Ok(Listed {
            name: text::normal_name(&name),
            start,
            range,
            place: place.clone(),
        })
    };
    entries.into_iter().map(read).collect()
}
