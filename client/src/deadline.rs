//! Deadlines as people type them, and as they are shown in the reader's time zone.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{Span, Timestamp, ZonedDateTime};
use regex_lite::Regex;

use crate::error::bad_input;
use crate::output;

const EXAMPLE: &str =
    "write it like 2030-03-01 17:00, perhaps with a zone such as UTC, +01:00 or Europe/Berlin";
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^
        (?: (?<weekday> mon|tue|wed|thu|fri|sat|sun ) [a-z]* [.,]? \s )?
        (?<date> \d{1,4} [-./] \d{1,2} [-./] \d{1,4}
            | \d{1,2} (?:st|nd|rd|th|\.)? \s [a-z]+ [.,]? \s \d{4}
            | [a-z]+ \.? \s \d{1,2} (?:st|nd|rd|th)? ,? \s \d{4} )
        (?: (?: T | ,? \s (?:at\s)? )
            (?<hour> \d{1,2} ) (?: : (?<minute> \d\d ) (?: : (?<second> \d\d ) (?:\.\d+)? )? )?
            (?: \s? (?<half> [ap] ) \.? m \b \.? )? )?
        \s? (?<zone> .* ) $";
    Regex::new(pattern).expect("a valid pattern")
});

fn date(text: &str) -> Result<Date, String> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let number = |word: &str| {
        word.trim_end_matches(char::is_alphabetic)
            .parse::<i16>()
            .ok()
    };
    let month = |word: &str| {
        let named = (1..)
            .zip(MONTHS)
            .find(|(_, name)| word.len() >= 3 && name.starts_with(word));
        named.map(|(number, _)| number).or(number(word))
    };
    let (year, month_word, day) = match words[..] {
        [year, month, day] if year.len() == 4 && year.parse::<i16>().is_ok() => (year, month, day),
        [_, _, year] if year.len() != 4 => {
            return Err(format!("needs a year of four digits; {EXAMPLE}"));
        }
        [first, second, year] => match (number(first), number(second)) {
            (None, _) | (_, Some(13..)) => (year, first, second),
            (Some(one @ ..=12), Some(other)) if one != other && !text.contains('.') => {
                return Err(format!(
                    "is ambiguous; write {year}-{other:02}-{one:02} or {year}-{one:02}-{other:02}"
                ));
            }
            _ => (year, second, first),
        },
        _ => return Err(format!("is not a date; {EXAMPLE}")),
    };
    let small = |number: Option<i16>| i8::try_from(number?).ok();
    let date = || {
        Date::new(
            number(year)?,
            small(month(month_word))?,
            small(number(day))?,
        )
        .ok()
    };
    date().ok_or_else(|| "names a day that the calendar does not have".to_owned())
}

/// Reads `UTC`, `AoE`, an offset such as `+01:00` or `UTC-5`, or a name such as `Europe/Berlin`.
pub fn zone(text: &str) -> Option<TimeZone> {
    let text = text.trim_matches([' ', '[', ']', '(', ')']);
    let lower = text.to_lowercase().replace('−', "-");
    let offset = match lower
        .trim_start_matches("utc")
        .trim_start_matches("gmt")
        .trim()
    {
        "" | "z" => return Some(TimeZone::UTC),
        "aoe" => "-12",
        // The database also has `EST` and `CET`, whose summer time is not what people mean.
        name if name.contains('/') => return TimeZone::get(text).ok(),
        offset => offset,
    };
    let (sign, digits) = offset
        .split_at_checked(1)
        .filter(|(sign, _)| ["+", "-"].contains(sign))?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = (i32::from(hours) * 60 + i32::from(minutes)) * if sign == "-" { -60 } else { 60 };
    let offset = Offset::from_seconds(seconds)
        .ok()
        .filter(|_| hours <= 14 && minutes < 60);
    offset.map(TimeZone::fixed)
}

fn moment(text: &str, now: &ZonedDateTime) -> Result<Timestamp, String> {
    if text.eq_ignore_ascii_case("now") {
        return Ok(now.timestamp());
    }
    let from_now = text.strip_prefix('+').or(text.strip_prefix("in "));
    if let Some(span) = from_now.and_then(|span| span.parse::<Span>().ok()) {
        let later = now.checked_add(span).map_err(|_| "is too far away")?;
        return Ok(later.timestamp());
    }
    if let Ok(zoned) = text.parse::<ZonedDateTime>() {
        return Ok(zoned.timestamp());
    }
    let parts = PARTS
        .captures(text)
        .ok_or_else(|| format!("is not a date and time; {EXAMPLE}"))?;
    let part = |name| parts.name(name).map(|part| part.as_str());
    let day = date(&parts["date"])?;
    let weekday = day.strftime("%A").to_string();
    if part("weekday").is_some_and(|typed| !typed.eq_ignore_ascii_case(&weekday[..3])) {
        return Err(format!("has the wrong weekday: {day} is a {weekday}"));
    }
    let [hour, minute, second] =
        ["hour", "minute", "second"].map(|name| part(name)?.parse::<i8>().ok());
    let is_pm = part("half").map(|half| half.eq_ignore_ascii_case("p"));
    let time = |hour| Time::new(hour, minute.unwrap_or(0), second.unwrap_or(0), 0).ok();
    let local = match (hour, is_pm) {
        (None, _) => Some(day.at(23, 59, 59, 0)),
        (Some(_), None) if minute.is_none() => {
            return Err(format!("has an unclear time of day; {EXAMPLE}"));
        }
        (Some(24), None) if time(0) == Some(Time::midnight()) => {
            day.tomorrow().ok().map(Into::into)
        }
        (Some(hour), None) => time(hour).map(|time| day.to_datetime(time)),
        (Some(hour @ 1..=12), Some(is_pm)) => {
            time(hour % 12 + 12 * i8::from(is_pm)).map(|time| day.to_datetime(time))
        }
        (Some(_), Some(_)) => None,
    };
    let local = local.ok_or("names a time that the clock does not have")?;

    let (typed, own) = (&parts["zone"], now.time_zone());
    let is_own = own
        .to_zoned_datetime(local)
        .is_ok_and(|it| it.strftime("%Z").to_string().eq_ignore_ascii_case(typed));
    let zone = match typed.is_empty() || is_own {
        true => own.clone(),
        false => zone(typed).ok_or_else(|| {
            format!("ends in {typed:?}, which is an unknown or ambiguous zone; {EXAMPLE}")
        })?,
    };
    let found = zone.to_ambiguous_timestamp(local);
    match found.offset() {
        AmbiguousOffset::Unambiguous { .. } => found
            .unambiguous()
            .map_err(|_| "is too far away".to_owned()),
        AmbiguousOffset::Gap { .. } => Err("is skipped when the clocks go forward".to_owned()),
        AmbiguousOffset::Fold { before, after } => Err(format!(
            "comes twice when the clocks go back; give the zone as {before} or {after}"
        )),
    }
}

/// Reads a deadline as milliseconds since 1970. One without a zone is in that of `now`, and a date
/// alone means the last second of that day. An error begins with the text.
pub fn parse_at(text: &str, now: &ZonedDateTime) -> Result<i64, String> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let read = moment(&text, now).map_err(|why| format!("{text:?} {why}"))?;
    Ok(read.as_millisecond())
}

/// Like [`parse_at`], in this machine's time zone.
pub fn parse(text: &str) -> Result<i64, String> {
    parse_at(text, &ZonedDateTime::now())
}

/// Reads a command's deadline, where `none` is no deadline, and says how it was understood.
pub fn read_and_note(text: &str) -> anyhow::Result<Option<i64>> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    let read = parse(text).map_err(|why| bad_input(format!("the deadline {why}")))?;
    output::note(format_args!("That is {} here.", local_text(read)));
    Ok(Some(read))
}

pub fn has_passed(milliseconds: i64) -> bool {
    milliseconds <= Timestamp::now().as_millisecond()
}

/// A moment in this machine's time zone, such as `Fri 2030-03-01 17:00:00 +01:00`.
pub fn local_text(milliseconds: i64) -> String {
    let local = Timestamp::from_millisecond(milliseconds)
        .map(|it| it.to_zoned_datetime(TimeZone::system()));
    local.map_or_else(
        |_| milliseconds.to_string(),
        |it| it.strftime("%a %F %T %:z").to_string(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Central European time, as a rule, so that the test needs no database of zones.
    fn read(text: &str) -> Result<String, String> {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = "2030-01-10T12:00:00Z".parse::<Timestamp>().unwrap();
        let read = parse_at(text, &now.to_zoned_datetime(zone))?;
        Ok(Timestamp::from_millisecond(read).unwrap().to_string())
    }

    #[test]
    fn every_usual_spelling_gives_the_same_moment() {
        for text in [
            "2030-03-01T16:00:00Z",
            "2030-03-01t16:00:00.000z",
            "2030-03-01T17:00:00+01:00",
            "2030-03-01T17:00",
            " 2030-03-01\u{a0} 17:00 ",
            "2030-3-1 5pm",
            "2030/03/01 5:00 p.m.",
            "2030-03-01 16:00 UTC",
            "2030-03-01 11:00 UTC−5",
            "2030-03-01 21:30 +0530",
            "2030-03-01 4:00 AoE",
            "2030-03-01 17:00 CET",
            "01.03.2030 17:00",
            "1st Mar 2030 17:00",
            "Friday, 1 March 2030, 5:00\u{202f}PM",
            "March 1, 2030 at 5pm",
            "Fri 2030-03-01 17:00:00 +01:00",
        ] {
            let expected = "2030-03-01T16:00:00Z";
            assert_eq!(read(text).as_deref(), Ok(expected), "{text}");
        }
        for (text, expected) in [
            ("2030-07-01", "2030-07-01T21:59:59Z"),
            ("2030-07-01 AoE", "2030-07-02T11:59:59Z"),
            ("2/28/2030 24:00", "2030-02-28T23:00:00Z"),
            ("28/2/2030 12am", "2030-02-27T23:00:00Z"),
            ("now", "2030-01-10T12:00:00Z"),
            ("+90s", "2030-01-10T12:01:30Z"),
            ("in 2 days", "2030-01-12T12:00:00Z"),
        ] {
            assert_eq!(read(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn an_unclear_deadline_is_refused_with_its_cause() {
        for (text, cause) in [
            ("03/01/2030 17:00", "write 2030-01-03 or 2030-03-01"),
            ("1.3.30", "four digits"),
            ("2030-02-30", "calendar"),
            ("1 Foo 2030", "calendar"),
            ("2030-03-01 25:00", "clock"),
            ("2030-03-01 17pm", "clock"),
            ("2030-03-01 5", "unclear"),
            ("2030-03-01 17:00 CST", "ambiguous zone"),
            ("2030-03-01 17:00 Europe/Atlantis", "unknown"),
            ("Monday, 1 March 2030", "is a Friday"),
            ("2030-03-31 02:30", "skipped"),
            ("2030-10-27 02:30", "+02 or +01"),
            ("17:00", "not a date"),
            ("", "not a date"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
