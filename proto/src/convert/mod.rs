//! Conversions between core's types and messages. Making a message always works, and reading one
//! validates it.

mod commit;
mod coursework;
mod details;
mod extras;
mod game;
mod grades;
mod human_game;
mod referee_game;
mod seats;
mod tournament;
mod tuning;

use std::str::FromStr;
use std::time::Duration;

use matchfarm_core::input::suggest;
use strum::VariantNames;

/// Why a message cannot be converted to core's types.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConvertError(pub(crate) String);

impl From<ConvertError> for tonic::Status {
    fn from(error: ConvertError) -> Self {
        Self::invalid_argument(error.0)
    }
}

/// Unwraps a field that protobuf makes optional and matchfarm does not.
pub fn required<T>(field: Option<T>, name: &str) -> Result<T, ConvertError> {
    field.ok_or_else(|| ConvertError(format!("the message has no {name}")))
}

pub fn micros(duration: Duration) -> u64 {
    // Rounded up, so that no brain is charged less than it took.
    u64::try_from(duration.as_nanos().div_ceil(1000)).unwrap_or(u64::MAX)
}

fn word<T: FromStr>(text: &str, what: &str) -> Result<T, ConvertError> {
    let unknown = |_| ConvertError(format!("{text:.100} is no {what}"));
    text.parse().map_err(unknown)
}

/// Parses a word that a person typed, and suggests the nearest valid one if it is wrong.
fn choice<T: FromStr + VariantNames>(text: &str, what: &str) -> Result<T, ConvertError> {
    word(text, what).map_err(|ConvertError(unknown)| {
        ConvertError(format!("{unknown}; {}", suggest::hint(text, T::VARIANTS)))
    })
}

fn optional_word<T: FromStr>(text: Option<String>, what: &str) -> Result<Option<T>, ConvertError> {
    text.map(|text| word(&text, what)).transpose()
}
