//! Numbers and dates as the pages write them.

use jiff::Timestamp;
use matchfarm_client::report::games::figure_text;
use maud::{Markup, html};

/// Writes a number with thousands separators: `12,345`.
pub(crate) fn number(value: u64) -> String {
    let mut text = value.to_string();
    for place in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// Writes a number with its noun: `1 game`, `12,345 games`.
pub(crate) fn count(value: u64, noun: &str) -> String {
    let plural = if value == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(value))
}

/// Writes a score in half points: `3½`.
pub(crate) fn points(value: f64) -> String {
    match (value as u64, value.fract() > 0.0) {
        (0, true) => "½".to_owned(),
        (whole, true) => format!("{}½", number(whole)),
        (whole, false) => number(whole),
    }
}

/// Writes the points of games with more than two seats, as precisely as the terminal does.
pub(crate) fn shared_points(value: f64) -> String {
    decimal(value, 3)
}

/// A referee's score or figure, with a true minus sign: `12`, `−0.25`.
pub(crate) fn score(value: f64) -> String {
    figure_text(value).replace('-', "−")
}

/// Writes a number with this many decimal places, or with an exponent if it is huge.
pub(crate) fn decimal(value: f64, places: usize) -> String {
    let digits = match value.abs() < 1e15 {
        true => format!("{:.places$}", value.abs()),
        false => format!("{:.2e}", value.abs()),
    };
    let is_negative = value < 0.0 && digits.contains(|digit| !matches!(digit, '0' | '.'));
    format!("{}{digits}", if is_negative { "−" } else { "" })
}

/// The decimal places that give the largest of a column's numbers about three digits.
pub(crate) fn places_for(values: impl Iterator<Item = f64>) -> usize {
    match values.map(f64::abs).fold(0.0, f64::max) {
        0.0 => 2,
        largest => (2.0 - largest.log10().floor()).clamp(1.0, 8.0) as usize,
    }
}

/// Writes a place: `1st`, `12th`.
pub(crate) fn ordinal(place: u32) -> String {
    let suffix = match (place % 10, place % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{place}{suffix}")
}

/// Rounded to a whole number, with its sign unless that is 0.
pub(crate) fn signed(value: f64) -> String {
    match value.round() as i64 {
        0 => "0".to_owned(),
        whole => format!("{whole:+}").replace('-', "−"),
    }
}

pub(crate) fn timestamp(milliseconds: i64) -> Markup {
    html! {
        @if let Ok(at) = Timestamp::from_millisecond(milliseconds) {
            time datetime=(format!("{at:.0}")) { (at.strftime("%F %R UTC")) }
        }
    }
}

/// A moment that `local-times.js` shows in the reader's time zone.
pub(crate) fn local_time(milliseconds: i64) -> Markup {
    html! { span data-local { (timestamp(milliseconds)) } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_for_people() {
        let numbers = [0, 999, 1000, 100_000, 1_234_567].map(number);
        assert_eq!(numbers, ["0", "999", "1,000", "100,000", "1,234,567"]);
        let halves = [0.0, 0.5, 3.0, 1000.5].map(points);
        assert_eq!(halves, ["0", "½", "3", "1,000½"]);
        assert_eq!(shared_points(56.25), "56.250");
        assert_eq!([-0.4, -12.6, 7.0].map(signed), ["0", "−13", "+7"]);
        let decimals = [-0.001, -2.5, 1.5e20].map(|value| decimal(value, 2));
        assert_eq!(decimals, ["0.00", "−2.50", "1.50e20"]);
        let places = [0.0, 0.042, -7.5, 3000.0].map(|value| places_for([value].into_iter()));
        assert_eq!(places, [2, 4, 2, 1]);
        assert_eq!([1, 2, 3, 12].map(ordinal), ["1st", "2nd", "3rd", "12th"]);
    }
}
