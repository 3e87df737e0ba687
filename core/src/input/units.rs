//! Durations and sizes as people type and read them.

use std::time::Duration;

use super::suggest::{comma_hint, nearest};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {why}")]
pub struct UnitError {
    text: String,
    pub(crate) why: String,
}

const DAY: f64 = 24.0 * 3600.0;
const YEAR: f64 = 366.0 * DAY;

/// Long enough for any limit, and short enough that sums of durations cannot overflow.
#[doc(hidden)]
pub const LONGEST: Duration = Duration::from_secs(YEAR as u64);

/// The spellings of each unit, and its size in seconds or bytes.
type Units = &'static [(&'static str, f64)];

const CLOCK_UNITS: Units = &[
    ("us µs μs microsecond microseconds", 1e-6),
    ("ms msec msecs millisecond milliseconds", 1e-3),
    ("s sec secs second seconds", 1.0),
    ("min mins minute minutes", 60.0),
    ("h hr hrs hour hours", 3600.0),
    ("d day days", DAY),
];

const CALENDAR_UNITS: Units = &[
    ("w week weeks", 7.0 * DAY),
    ("mo month months", 31.0 * DAY),
    ("y year years", YEAR),
];

const SIZE_UNITS: Units = &[
    ("b byte bytes", 1.0),
    ("k kb ki kib kilobyte kilobytes", (1u64 << 10) as f64),
    ("m mb mi mib megabyte megabytes", (1u64 << 20) as f64),
    ("g gb gi gib gigabyte gigabytes", (1u64 << 30) as f64),
    ("t tb ti tib terabyte terabytes", (1u64 << 40) as f64),
];

/// A kind of quantity.
struct Scale {
    name: &'static str,
    examples: &'static str,
    units: &'static [Units],
}

const TIME: Scale = Scale {
    name: "a time",
    examples: "500ms, 10s or 2min",
    units: &[CLOCK_UNITS, &[("m", 60.0)]],
};

const AGE: Scale = Scale {
    name: "an age",
    examples: "12h, 90d, 6w or 1y",
    units: &[CLOCK_UNITS, CALENDAR_UNITS],
};

const SIZE: Scale = Scale {
    name: "a size",
    examples: "512MiB or 2GiB",
    units: &[SIZE_UNITS],
};

/// Splits `1.5 GiB` into 1.5 and `gib`.
fn split(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = text.split_at(end.unwrap_or(text.len()));
    Some((number.parse().ok()?, unit.trim().to_lowercase()))
}

impl Scale {
    fn spellings(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let units = self.units.iter().copied().flatten();
        units.flat_map(|&(words, factor)| words.split(' ').map(move |word| (word, factor)))
    }

    /// Only zero may go without a unit.
    fn amount(&self, text: &str) -> Option<f64> {
        let (number, unit) = split(text)?;
        match self.spellings().find(|(word, _)| *word == unit) {
            Some((_, factor)) => Some(number * factor),
            None => (number == 0.0 && unit.is_empty()).then_some(0.0),
        }
    }

    fn refuse(&self, text: &str, why: &str) -> UnitError {
        UnitError {
            text: text.to_owned(),
            why: format!("{why}; write {} as in {}", self.name, self.examples),
        }
    }

    fn read(&self, text: &str) -> Result<f64, UnitError> {
        self.amount(text).ok_or_else(|| match self.near_miss(text) {
            Some(why) => UnitError {
                text: text.to_owned(),
                why,
            },
            None if text.trim().starts_with(['-', '−']) => self.refuse(text, "is negative"),
            None if split(text).is_some_and(|(_, unit)| unit.is_empty()) => {
                self.refuse(text, "has no unit")
            }
            None => self.refuse(text, &format!("is not {}", self.name)),
        })
    }

    fn near_miss(&self, text: &str) -> Option<String> {
        comma_hint(text, |reading| self.amount(reading).is_some()).or_else(|| {
            // A unit of one or two letters gets no suggestion, since it is close to too many
            // others.
            let is_word = |unit: &str| unit.len() > 2 && unit.chars().all(char::is_alphabetic);
            let (number, unit) = split(text).filter(|(_, unit)| is_word(unit))?;
            let near = nearest(&unit, self.spellings().map(|(word, _)| word))?;
            let name = self.name;
            Some(format!("is not {name}; did you mean \"{number}{near}\"?"))
        })
    }
}

/// A time to the microsecond, unless it is negative or longer than a year.
pub(crate) fn from_seconds(seconds: f64) -> Option<Duration> {
    let fits = (0.0..=YEAR).contains(&seconds);
    fits.then(|| Duration::from_micros((seconds * 1e6).round() as u64))
}

/// Reads `500ms`, `0.5 s`, `2min` or `1h`.
pub fn parse_duration(text: &str) -> Result<Duration, UnitError> {
    from_seconds(TIME.read(text)?).ok_or_else(|| TIME.refuse(text, "is more than a year"))
}

/// Reads `90d`, `2 weeks` or `1y`, and shorter times. `6m` could be months or minutes, so it is
/// refused.
pub fn parse_age(text: &str) -> Result<Duration, UnitError> {
    Duration::try_from_secs_f64(AGE.read(text)?).map_err(|_| AGE.refuse(text, "is out of range"))
}

/// Spells a duration so that [`parse_duration`] reads it back, to the microsecond.
pub fn duration_text(duration: Duration) -> String {
    let micros = duration.as_micros() as f64;
    if duration < Duration::from_secs(1) {
        format!("{}ms", micros / 1e3)
    } else {
        format!("{}s", micros / 1e6)
    }
}

/// Reads `1GiB`, `1 GB` or `1024M`, which are all the same: memory is sold in powers of two.
pub fn parse_size(text: &str) -> Result<u64, UnitError> {
    let bytes = SIZE.read(text)?.round();
    if !(1.0..=(1u64 << 50) as f64).contains(&bytes) {
        return Err(SIZE.refuse(text, "is out of range"));
    }
    Ok(bytes as u64)
}

/// A size for messages, to one decimal.
pub fn size_text(bytes: u64) -> String {
    for (shift, unit) in [(30, "GiB"), (20, "MiB"), (10, "KiB")] {
        if bytes >= 1 << shift {
            let tenths = (bytes as f64 / (1u64 << shift) as f64 * 10.0).round();
            return format!("{} {unit}", tenths / 10.0);
        }
    }
    format!("{bytes} B")
}

/// Milliseconds since 1970 as a moment in UTC, such as `2030-03-01 16:00:00 UTC`.
#[doc(hidden)]
pub fn moment_text(milliseconds: i64) -> String {
    match jiff::Timestamp::from_millisecond(milliseconds) {
        Ok(moment) => moment.strftime("%F %T UTC").to_string(),
        Err(_) => format!("{milliseconds}ms after 1970"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_never_taken_for_less_than_was_meant() {
        for (text, hours) in [
            ("0", 0),
            ("12h", 12),
            ("1.5 Days", 36),
            ("2w", 336),
            ("2y", 17_568),
        ] {
            assert_eq!(parse_age(text), Ok(Duration::from_hours(hours)), "{text}");
        }
        for text in [
            "6m",
            "6M",
            "30",
            "-1d",
            "d",
            "",
            &format!("{}y", "9".repeat(30)),
        ] {
            assert!(parse_age(text).is_err(), "{text}");
        }
    }

    #[test]
    fn spellings_of_one_quantity_agree() {
        for text in [
            "500ms",
            "500 MS",
            "0.5s",
            ".5 seconds",
            "500000us",
            " 500\u{a0}ms ",
        ] {
            assert_eq!(
                parse_duration(text),
                Ok(Duration::from_millis(500)),
                "{text}"
            );
        }
        for text in [
            "1GiB",
            "1 GB",
            "1024M",
            "1g",
            "1 gib",
            "1Gi",
            "1024 Megabytes",
        ] {
            assert_eq!(parse_size(text), Ok(1 << 30), "{text}");
        }
        assert_eq!(duration_text(Duration::from_micros(600)), "0.6ms");
        assert_eq!(duration_text(Duration::from_millis(1500)), "1.5s");
        assert_eq!(size_text(3 << 29), "1.5 GiB");
    }

    #[test]
    fn each_mistake_is_named() {
        let endless = "9".repeat(400);
        for (text, expected) in [
            ("", "is not a time; write a time as in"),
            ("10", "has no unit"),
            ("-1s", "is negative"),
            ("0,5 s", "did you mean \"0.5 s\"?"),
            ("1,500ms", "did you mean \"1.500ms\" or \"1500ms\"?"),
            ("5 sekonds", "did you mean \"5seconds\"?"),
            ("1h30m", "is not a time; write"),
            ("nan s", "is not a time"),
            ("1e3ms", "is not a time"),
            ("367d", "is more than a year"),
            (&format!("{endless}us"), "is more than a year"),
        ] {
            let message = parse_duration(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
        for (text, expected) in [
            ("512", "has no unit"),
            ("0MB", "is out of range"),
            ("-1G", "is negative"),
            ("1,5GB", "did you mean \"1.5GB\"?"),
            ("2 GBi", "did you mean \"2gb\"?"),
            ("1 parsec", "is not a size; write a size as in"),
            (&format!("{endless}b"), "is out of range"),
        ] {
            let message = parse_size(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
